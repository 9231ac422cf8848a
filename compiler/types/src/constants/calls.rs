//! Calls: of the program's own functions, of built-ins and of libraries.

use smallvec::SmallVec;
use toolc_syntax::{Body, Element, Expr, ExprKind, Name, Tagged, Type};

use super::members::returns_argument;
use super::{Closure, Evaluator, Kind, Known, Lazy, Library, Scope, Subject, Value};
use crate::Site;
use crate::libraries::Call;

/// A call whose callee has been evaluated.
struct Pending<'v> {
    callee: &'v Expr,
    /// The receiver of a method, with the name if that is known.
    method: Option<(Value<'v>, Known<'v, Name>)>,
    /// Unknown for a method of a schema, an array or a string.
    function: Value<'v>,
    name_site: Site,
    site: Site,
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// A call, a tagged template or a `new`.
    pub(super) fn call(&self, expr: &'v Expr, scope: Scope) -> Value<'v> {
        let site = scope.site(expr.id);
        let result = self.in_run(site, || {
            let result = match &expr.kind {
                ExprKind::Call { callee, arguments, type_arguments, is_optional } => {
                    let receiver = self.receiver(callee, scope.eager());
                    if let Some(made) = receiver.as_ref().and_then(|it| self.schema_call(it, expr, scope)) {
                        return made;
                    }
                    let pending = self.callee(callee, receiver, scope.eager(), site);
                    self.plain_call(pending, arguments, type_arguments.first(), *is_optional, scope)
                }
                ExprKind::Tagged(tagged) => self.tagged(tagged, scope.eager(), site),
                ExprKind::New { callee, arguments } => self.construct(callee, arguments, scope.eager(), site),
                _ => Err(Value::unknown(site)),
            };
            result.unwrap_or_else(|unknown| unknown)
        });
        self.as_written(result, expr, scope)
    }

    /// For a config or a route, keeps a call with an unknown result as a call. Its readers can then look through a
    /// wrapper, and an error points at a factory's call rather than into its body.
    fn as_written(&self, result: Value<'v>, call: &'v Expr, scope: Scope) -> Value<'v> {
        let site = scope.site(call.id);
        match (&call.kind, &result.kind) {
            (ExprKind::Call { callee, arguments, .. }, Kind::Unknown | Kind::Call { .. })
                if self.subject == Subject::Settings && scope.is_lazy() && self.limit().is_none() =>
            {
                let callee = Lazy::written(callee, scope);
                self.elements(arguments, scope)
                    .map_or(result, |arguments| Value { site, kind: Kind::Call { callee, arguments } })
            }
            _ => result,
        }
    }

    #[inline(always)]
    fn receiver(&self, callee: &'v Expr, scope: Scope) -> Option<Value<'v>> {
        let (object, _) = callee.uncast().as_member()?;
        Some(self.last_library(object, scope).unwrap_or_else(|| self.evaluate(object, scope)))
    }

    /// `z.name(…)` or `schema.name(…)`, as nearly every call in a schema is. It leaves out the steps of
    /// [`Self::plain_call`] that concern only other calls, and gives `None` for those.
    fn schema_call(&self, receiver: &Value<'v>, call: &'v Expr, scope: Scope) -> Option<Value<'v>> {
        let ExprKind::Call { callee, arguments, type_arguments, .. } = &call.kind else { return None };
        let (_, index @ Expr { kind: ExprKind::String(name), .. }) = callee.as_member()? else { return None };
        let is_plain = match &receiver.kind {
            Kind::Library(Library::Read(reader), path) => {
                path.is_empty() && !reader.rules().own_names.contains(&&**name)
            }
            other => matches!(other, Kind::Schema(_)),
        };
        if !is_plain
            || self.survey.is_some() && super::survey::minds_call(name)
            || arguments.iter().any(|it| it.is_spread)
        {
            return None;
        }
        let mut given = SmallVec::<[_; 2]>::new();
        arguments.iter().for_each(|argument| given.push(self.operand(&argument.value, scope.lazy_if_possible())));
        if !scope.lazy_if_possible().is_lazy() {
            self.lend(&given);
        }
        let own = Call { name, arguments: &given, type_argument: type_arguments.first(), site: scope.site(index.id) };
        let made = match receiver.kind {
            Kind::Schema(schema) => self.schema_method(schema, own),
            Kind::Library(library, _) => self.library_function(library, own).unwrap_or_else(|| {
                let function = Value { site: scope.site(callee.id), kind: Kind::Library(library, name.clone()) };
                let callee = self.remembered(callee, function, Some(receiver.clone()), scope);
                Value { site: scope.site(call.id), kind: Kind::Call { callee, arguments: given.to_vec() } }
            }),
            _ => return None,
        };
        Some(if let Kind::Schema(_) = made.kind { made } else { self.adopted(made) })
    }

    fn callee(&self, callee: &'v Expr, receiver: Option<Value<'v>>, scope: Scope, site: Site) -> Pending<'v> {
        let Some(((_, index), receiver)) = callee.uncast().as_member().zip(receiver) else {
            let function = self.evaluate(callee, scope);
            return Pending { callee, method: None, function, name_site: scope.site(callee.id), site };
        };
        let name = if let ExprKind::String(name) = &index.kind {
            Ok(name.clone())
        } else {
            self.text(self.evaluate(index, scope))
        };
        let function = match (&name, &receiver.kind) {
            (_, Kind::Schema(_)) | (Err(_), _) => Value::unknown(scope.site(callee.id)),
            (Ok(name), _) => self.read(receiver.clone(), name, scope.site(callee.id)),
        };
        Pending { callee, method: Some((receiver, name)), function, name_site: scope.site(index.id), site }
    }

    fn plain_call(
        &self,
        pending: Pending<'v>,
        arguments: &'v [Element],
        type_argument: Option<&'v Type>,
        is_optional: bool,
        scope: Scope,
    ) -> Known<'v, Value<'v>> {
        let Pending { function, site, .. } = &pending;
        let receiver = pending.method.as_ref().map(|method| &method.0);
        if is_optional && (function.is_nullish() || receiver.is_some_and(Value::is_nullish)) {
            return Ok(Value::undefined(*site));
        }
        let is_schema_call = matches!(receiver, Some(Value { kind: Kind::Schema(_), .. }))
            || matches!(function.kind, Kind::Library(..)) && !returns_argument(function);
        let may_change = receiver.is_some_and(|it| matches!(it.kind, Kind::Cell(_) | Kind::String(_)))
            || matches!(function.kind, Kind::Function(_) | Kind::Global(_));
        let inner = match &function.kind {
            Kind::Global(name) if name == "Object.freeze" && scope.is_lazy() => {
                return self.frozen(arguments, scope, *site);
            }
            _ if is_schema_call => scope.lazy_if_possible(),
            _ if may_change => scope.eager(),
            _ => scope,
        };
        let outer = self.run().doubt;
        if is_optional && function.is_unknown() && receiver.is_none_or(Value::is_unknown) {
            self.begin_doubt(function.site);
        }
        let arguments = self.elements(arguments, inner);
        self.set_doubt(outer);
        if self.survey.is_some()
            && let Some(result) =
                self.surveyed_call(pending.callee, receiver, function, arguments.as_deref().ok(), scope, *site)
        {
            return Ok(result);
        }
        let arguments = arguments.inspect_err(|_| self.abandon(&pending, &[]))?;
        Ok(self.finish(pending, arguments, type_argument, scope))
    }

    /// A frozen literal stays as lazy as any other.
    fn frozen(&self, arguments: &'v [Element], scope: Scope, site: Site) -> Known<'v, Value<'v>> {
        let [Element { is_spread: false, value: argument }] = arguments else { return Err(Value::unknown(site)) };
        let value = self.outside_runs(|| self.evaluate(argument, scope));
        if let (ExprKind::Array(_) | ExprKind::Object(_), &Kind::Cell(id)) = (&argument.uncast().kind, &value.kind) {
            self.with_cell(id, |cell| cell.is_frozen = true);
        }
        Ok(value)
    }

    fn tagged(&self, Tagged { tag, texts, holes }: &'v Tagged, scope: Scope, site: Site) -> Known<'v, Value<'v>> {
        let pending = self.callee(tag, self.receiver(tag, scope), scope, site);
        let cooked = |text: &Option<Name>| text.clone().map_or(Kind::Undefined, Kind::String);
        let list =
            self.new_array(texts.iter().map(|it| self.keep(Value { site, kind: cooked(&it.0) })).collect(), site);
        let raw = self.keep(self.new_array(texts.iter().map(|it| self.keep_text(&it.1, site)).collect(), site));
        if let Kind::Cell(id) = list.kind {
            self.with_cell(id, |cell| (cell.raw, cell.is_frozen) = (Some(raw), true));
        }
        let list = self.keep(if texts.is_empty() { Value::unknown(site) } else { list });
        let arguments = [list].into_iter().chain(holes.iter().map(|hole| self.operand(hole, scope)));
        Ok(self.finish(pending, arguments.collect(), None, scope))
    }

    fn construct(&self, callee: &'v Expr, arguments: &'v [Element], scope: Scope, site: Site) -> Known<'v, Value<'v>> {
        let class = self.evaluate(callee, scope);
        let is_built_in = matches!(class.kind, Kind::Global(_));
        let arguments = self.elements(arguments, if is_built_in { scope } else { scope.lazy_if_possible() });
        self.escape(&class, site);
        let arguments = arguments?;
        if self.survey.is_some()
            && let Some(made) = (self.surveyed_instance(&class, &arguments, site))
                .or_else(|| self.surveyed_call(callee, None, &class, Some(&arguments), scope, site))
        {
            return Ok(made);
        }
        // An empty map at the top level is there to be filled, perhaps by code that is not followed.
        if let Kind::Global(name) = &class.kind
            && !(name == "Map" && arguments.is_empty() && scope.frame().is_none())
            && let Ok(Some(made)) = self.built_in_instance(name, &arguments, site)
        {
            return Ok(made);
        }
        if matches!(class.kind, Kind::Library(library, _) if library.is_framework()) {
            self.lend(&arguments);
            return Ok(Value {
                site,
                kind: Kind::Call { callee: self.remembered(callee, class, None, scope), arguments },
            });
        }
        self.escape_all(&arguments, site);
        Ok(Value { site, kind: Kind::New { callee: self.remembered(callee, class, None, scope) } })
    }

    fn finish(
        &self,
        pending: Pending<'v>,
        arguments: Vec<Lazy<'v>>,
        type_argument: Option<&'v Type>,
        scope: Scope,
    ) -> Value<'v> {
        let Pending { function, site, name_site, .. } = &pending;
        let call = |name| Call { name, arguments: &arguments, type_argument, site: *name_site };
        let outcome = match (&pending.method, &function.kind) {
            (Some((Value { kind: Kind::Schema(schema), .. }, Ok(name))), _) => {
                self.lend(&arguments);
                return self.adopted(self.schema_method(*schema, call(name)));
            }
            (_, Kind::Library(library, name)) => {
                self.lend(&arguments);
                self.library_function(*library, call(name)).map(|value| self.adopted(value))
            }
            (_, Kind::Sdk(Some(name))) if name == "agent" => Some(self.agent(arguments.first().copied(), scope, *site)),
            (_, Kind::Sdk(_)) => None,
            (_, &Kind::Broken(file)) => Some(Value { site: *site, kind: Kind::Broken(file) }),
            (method, _) => {
                let this = method.as_ref().map_or(Value::undefined(*site), |method| method.0.clone());
                let name = method.as_ref().and_then(|method| method.1.as_deref().ok());
                let outcome = self.followed(function, this, name, &arguments, *site);
                if !matches!(outcome, Ok(Some(_))) {
                    self.abandon(&pending, &arguments);
                }
                outcome.unwrap_or_else(Some)
            }
        };
        let Pending { callee, function, method, site, .. } = pending;
        outcome.unwrap_or_else(|| {
            let callee = self.remembered(callee, function, method.map(|method| method.0), scope);
            Value { site, kind: Kind::Call { callee, arguments } }
        })
    }

    /// `None` for a function that is not followed.
    fn followed(
        &self,
        function: &Value<'v>,
        this: Value<'v>,
        method: Option<&str>,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, Option<Value<'v>>> {
        match (&function.kind, method) {
            (&Kind::Function(Some(closure)), _) => Ok(self.enter_function(closure, this, arguments, site)),
            (Kind::Global(name), _) => self.built_in_function(name, arguments, site),
            (_, Some(name)) => self.built_in_method(&this, name, arguments, site),
            _ => Ok(None),
        }
    }

    /// Makes unknown whatever a call that is not followed may change.
    fn abandon(&self, pending: &Pending<'v>, arguments: &[Lazy<'v>]) {
        let site = pending.site;
        if matches!(&pending.function.kind, Kind::Global(name) if super::builtins::only_reads(name)) {
            return;
        }
        let calls_back = || arguments.iter().any(|&it| matches!(self.load(it).kind, Kind::Function(_)));
        match &pending.method {
            Some((receiver @ Value { kind: Kind::Cell(id), .. }, Ok(name)))
                if self.is_array(*id) && super::builtins::is_reading_method(name) && !calls_back() =>
            {
                self.escape_parts(receiver, site);
            }
            Some((receiver, _)) => self.escape(receiver, site),
            None => {}
        }
        self.escape(&pending.function, site);
        self.escape_all(arguments, site);
    }

    /// `callee` for a reader. Evaluating it again would repeat a whole chain of calls, and its effects.
    fn remembered(&self, callee: &'v Expr, function: Value<'v>, receiver: Option<Value<'v>>, scope: Scope) -> Lazy<'v> {
        let scope = if scope.frame().is_some() { self.open(scope, []) } else { scope.lazy_if_possible() };
        self.remember(callee, scope, function);
        if let Some(((object, _), receiver)) = callee.as_member().zip(receiver) {
            self.remember(object, scope, receiver);
        }
        Lazy::written(callee, scope)
    }

    /// An agent is told from others by the top-level call that makes it, so that call may make only one.
    fn agent(&self, config: Option<Lazy<'v>>, scope: Scope, site: Site) -> Value<'v> {
        let run = self.run();
        let site = if scope.frame().is_some() { run.site.unwrap_or(site) } else { site };
        if scope.frame().is_some() {
            self.update_run(|run| run.has_agent = true);
            if run.has_agent {
                self.spoil(site);
            }
        }
        Value { site, kind: Kind::Agent(config) }
    }

    /// Calls a function that the evaluator has in hand, such as a callback. A run must be under way.
    pub(super) fn invoke(
        &self,
        function: &Value<'v>,
        this: Value<'v>,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Value<'v> {
        if let Kind::Library(library, name) = &function.kind {
            self.lend(arguments);
            let made = self.library_function(*library, Call { name, arguments, type_argument: None, site });
            return made.map_or(Value::unknown(site), |value| self.adopted(value));
        }
        self.followed(function, this.clone(), None, arguments, site).ok().flatten().unwrap_or_else(|| {
            [function, &this].into_iter().for_each(|value| self.escape(value, site));
            self.escape_all(arguments, site);
            Value::unknown(site)
        })
    }

    fn enter_function(
        &self,
        closure: Closure<'v>,
        this: Value<'v>,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Option<Value<'v>> {
        let key = (std::ptr::from_ref(closure.signature), closure.scope);
        // What it reads can't change, unless the run that made it is still under way.
        let is_bare = arguments.is_empty()
            && !matches!(this.kind, Kind::Cell(_))
            && closure.scope.frame().is_none_or(|frame| self.frames.borrow()[frame].run != self.run().id);
        if is_bare && let Some(result) = self.bare_results.borrow().get(&key) {
            return Some(result.clone());
        }
        let body = self.body(closure).filter(|body| (!body.is_async || self.survey.is_some()) && !body.is_generator)?;
        // Nothing known would end such a recursion.
        if self.run().doubt.is_some() && self.runs.stack.borrow().contains(&key.0) {
            return None;
        }
        self.note_call(closure, body);
        self.runs.stack.borrow_mut().push(key.0);
        let result = self.nested(site, || {
            let scope = self.prepare(closure, body, this, Ok(arguments), site);
            Ok(self.execute(&body.block.statements, scope, site))
        });
        self.runs.stack.borrow_mut().pop();
        if is_bare && matches!(result.kind, Kind::Schema(_)) && self.run().is_sound() && self.limit().is_none() {
            self.bare_results.borrow_mut().insert(key, result.clone());
        }
        Some(result)
    }

    /// What a function gives whatever it is called with, or would if it were not `async`.
    pub(crate) fn result_for_any_arguments(&self, closure: Closure<'v>, site: Site) -> Option<Value<'v>> {
        let (body, unknown) = (self.body(closure).filter(|body| !body.is_generator)?, Value::unknown(site));
        Some(self.in_run(site, || {
            let scope = self.prepare(closure, body, unknown.clone(), Err(&unknown), site);
            self.execute(&body.block.statements, scope, site)
        }))
    }

    /// Binds the parameters, and gives the scope of the statements.
    pub(super) fn prepare(
        &self,
        closure: Closure<'v>,
        body: &'v Body,
        this: Value<'v>,
        arguments: Result<&[Lazy<'v>], &Value<'v>>,
        site: Site,
    ) -> Scope {
        let own = body.own_name.as_deref().map(|name| (name, Value { site, kind: Kind::Function(Some(closure)) }));
        let implicit = own.into_iter().chain((!body.is_arrow).then_some(("this", this)));
        let scope =
            self.open(closure.scope, body.names.iter().map(Name::as_str).chain(implicit.clone().map(|it| it.0)));
        for ((_, value), index) in implicit.zip(body.names.len()..) {
            self.set_variable((scope.frame().unwrap_or_default(), index), value, true, site);
        }
        self.bind_elements(&body.parameters, arguments, scope, true);
        self.open_block(scope, &body.block.names)
    }

    /// Whether a statement can be passed over: it calls a top-level function, and gives it nothing of this run's.
    pub(super) fn touches_nothing(&self, statement: &'v Expr, scope: Scope) -> bool {
        let ExprKind::Call { callee, arguments, .. } = &statement.kind else { return false };
        let is_outside = |name| self.local(scope, name).is_none();
        let is_inert = |value: &'v Expr| match &value.uncast().kind {
            ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Boolean(_) | ExprKind::Null => true,
            _ => root(value)
                .is_some_and(|name| is_outside(name) || self.peek(value, scope).is_some_and(|it| it.text().is_some())),
        };
        root(callee).is_some_and(is_outside)
            && arguments.iter().all(|argument| is_inert(&argument.value))
            && !self.may_lead(statement)
    }

    /// The value of a path, unless reading it would run code.
    fn peek(&self, path: &'v Expr, scope: Scope) -> Option<Value<'v>> {
        let Some((object, index)) = path.uncast().as_member() else { return Some(self.evaluate(path, scope)) };
        let (Kind::Cell(id), ExprKind::String(name)) = (self.peek(object, scope)?.kind, &index.kind) else {
            return None;
        };
        let field = self.field(id, name, scope.site(path.id)).ok()?;
        field.filter(|field| field.getter().is_none()).map(|field| self.load(field))
    }

    /// The result of calling `function`, for a reader.
    pub(crate) fn apply(&self, function: Lazy<'v>, arguments: &[Lazy<'v>]) -> Value<'v> {
        let (site, function) = (function.site(), self.load(function));
        self.view(self.in_run(site, || self.invoke(&function, Value::undefined(site), arguments, site)))
    }

    /// What a function gives for any arguments, and the scope of its statements after that.
    pub(crate) fn with_any_arguments(&self, closure: Closure<'v>) -> Option<(Value<'v>, Scope)> {
        let body = self.body(closure).filter(|body| !body.is_async && !body.is_generator)?;
        let (site, mut scope) = (closure.scope.site(closure.signature.body?), closure.scope);
        let unknown = Value::unknown(closure.signature.parameters.first().map_or(site, |it| closure.scope.site(it.id)));
        let result = self.in_run(site, || {
            scope = self.prepare(closure, body, unknown.clone(), Err(&unknown), site);
            self.execute(&body.block.statements, scope, site)
        });
        Some((self.view(result), scope))
    }
}

/// The variable that `a.b.c` starts from.
fn root(path: &Expr) -> Option<&str> {
    match path.uncast().as_member() {
        Some((object, index)) => root(object).filter(|_| matches!(index.kind, ExprKind::String(_))),
        None => path.uncast().as_variable().filter(|&name| name != "arguments"),
    }
}

//! Classes that define or register tools. An instance has its methods, and the fields that keep their first values.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolc_syntax::{
    AliasTarget, Body, Class, Code, Expr, ExprKind, Key, MemberKind, Pattern, Property, Signature, Stance, Stmt,
    visit_expr, visit_statements,
};

use super::callees::origin;
use super::leads::{may_define, written_name};
use super::{Pending, Survey};
use crate::constants::changes::changed_by;
use crate::constants::heap::{Cause, CellId, Contents};
use crate::constants::{Closure, Evaluator, Kind, Lazy, Member, Object, Scope, Value};
use crate::definition::{FUNCTION_KEYS, PART_KEYS};
use crate::{FileId, Site, ToolForm};

/// A longer chain of bases may be a circle.
const MOST_BASES: usize = 16;

#[derive(Default)]
pub(super) struct Classes<'v> {
    /// By the site of the value that stands for each.
    defined: FxHashMap<Site, Defined<'v>>,
    changing: FxHashMap<*const Class, Rc<FxHashSet<&'v str>>>,
    pub statics: FxHashMap<(*const Class, Scope), CellId>,
    /// The instances that no code has made.
    supposed: FxHashSet<CellId>,
}

#[derive(Clone, Copy)]
pub(super) struct Defined<'v> {
    pub class: &'v Class,
    pub scope: Scope,
    pub site: Site,
}

impl<'v> Defined<'v> {
    /// The same in a file's outline and in its code.
    pub fn identity(self) -> Site {
        self.class.members.iter().chain(&self.class.statics).next().map_or(self.site, |it| self.scope.site(it.id))
    }

    pub fn closure(self, signature: &'v Signature) -> Closure<'v> {
        Closure { signature, scope: self.scope }
    }

    fn constructor(self) -> Option<Closure<'v>> {
        self.class.members.iter().find_map(|member| match &member.kind {
            MemberKind::Construct { signature, has_body: true } => Some(self.closure(signature)),
            _ => None,
        })
    }
}

/// The `a` of `this.a`.
fn own_field(expr: &Expr) -> Option<&str> {
    expr.uncast().as_member().filter(|it| it.0.uncast().kind == ExprKind::This).and(written_name(expr))
}

/// The two sides of `this.a = b`.
fn initialization(statement: &Stmt) -> Option<(&Expr, &Expr)> {
    let Stmt::Expr(Expr { kind: ExprKind::Assign { operator: None, target, value }, .. }) = statement else {
        return None;
    };
    let Pattern::Target(target) = &**target else { return None };
    own_field(target).map(|_| (target, &**value))
}

/// The arguments of `super(…)`.
fn super_arguments(statement: &Stmt) -> Option<&[Expr]> {
    let Stmt::Expr(Expr { kind: ExprKind::Other(parts), .. }) = statement else { return None };
    parts.split_first().filter(|it| it.0.kind == ExprKind::This).map(|it| it.1)
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The value of a class.
    pub(in crate::constants) fn note_class(&self, class: &'v Class, scope: Scope, site: Site) -> Value<'v> {
        if let Some(survey) = &self.survey {
            let defined = Defined { class, scope, site };
            survey.classes.borrow_mut().defined.insert(site, defined);
            if self.watching().is_some() {
                class.effects.iter().for_each(|decorator| drop(self.evaluate(decorator, scope)));
            }
            if let Some(survey) = self.watching().filter(|survey| self.matters(survey, &self.lineage(defined))) {
                survey.put_off(Pending::Class(defined));
            }
        }
        Value { site, kind: Kind::Function(None) }
    }

    pub(super) fn class_of(&self, value: &Value<'v>) -> Option<Defined<'v>> {
        let survey = self.survey.as_ref().filter(|_| matches!(value.kind, Kind::Function(None)))?;
        survey.classes.borrow().defined.get(&value.site).copied()
    }

    /// The class and its bases, as far as they are the project's own.
    pub(super) fn lineage(&self, class: Defined<'v>) -> Vec<Defined<'v>> {
        let base = |it: &Defined<'v>| self.class_of(&self.evaluate(&it.class.extends.as_ref()?.0, it.scope));
        std::iter::successors(Some(class), base).take(MOST_BASES).collect()
    }

    fn matters(&self, survey: &Survey<'v>, lineage: &[Defined<'v>]) -> bool {
        lineage.iter().any(|&it| {
            let mut leads =
                may_define(it.class) || it.class.methods().any(|own| self.is_leading(survey, it.closure(own.0)));
            for member in it.class.members.iter().chain(&it.class.statics) {
                if let MemberKind::Property { initializer: Some(value), .. } = &member.kind {
                    leads |= self.has_site(value, it.scope);
                }
            }
            leads
        })
    }

    /// Whether a field's value has a leading function or makes a tool.
    fn has_site(&self, value: &'v Expr, scope: Scope) -> bool {
        let (Some(survey), mut found) = (self.survey.as_deref(), false) else { return false };
        visit_expr(value, Stance::Other, &mut |expr, stance| {
            found |= written_name(expr).is_some_and(super::sites::is_site_name)
                || stance == Stance::Named("description")
                || expr
                    .functions(stance)
                    .into_iter()
                    .any(|it| self.is_leading(survey, Closure { signature: it.0, scope }));
        });
        found
    }

    /// `new class(…)`
    pub(in crate::constants) fn surveyed_instance(
        &self,
        class: &Value<'v>,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Option<Value<'v>> {
        let (survey, lineage) = (self.survey.as_deref()?, self.lineage(self.class_of(class)?));
        if !self.matters(survey, &lineage) {
            return None;
        }
        self.watching().iter().for_each(|it| it.found.borrow_mut().entered.push(lineage[0].identity()));
        Some(self.nested(site, || Ok(self.instance(&lineage, Ok(arguments), site))))
    }

    /// Makes an instance with unknown arguments, and calls each of its leading methods.
    pub(super) fn assume_instance(&self, survey: &Survey<'v>, class: Defined<'v>) {
        let lineage = self.lineage(class);
        survey.assumed.borrow_mut().push(class.identity());
        let (assumed, this) =
            (survey.assumed.borrow().clone(), self.instance(&lineage, Err(&Value::unknown(class.site)), class.site));
        let mut names = FxHashSet::default();
        for owner in lineage {
            for (signature, stance) in owner.class.methods() {
                let (closure, Stance::Named(name)) = (owner.closure(signature), stance) else { continue };
                let is_called =
                    self.body(closure).is_some_and(|body| survey.called.borrow().contains(&(body, owner.scope)));
                if super::sites::is_site_name(name) && self.calls_inherited(closure, name) {
                    self.note_override(closure, owner.scope.site(signature.body.unwrap_or_default()));
                }
                if names.insert(name) && self.is_leading(survey, closure) && !is_called {
                    let is_static = owner.class.statics.iter().any(|it| toolc_syntax::Named::name(it) == Some(name));
                    let this =
                        if is_static { Value { site: class.site, kind: Kind::Function(None) } } else { this.clone() };
                    self.forget_spoil();
                    self.in_doubt(class.site, || self.assume_call(survey, closure, Some(this)));
                    survey.assumed.replace(assumed.clone());
                }
            }
        }
    }

    fn instance(&self, lineage: &[Defined<'v>], arguments: Result<&[Lazy<'v>], &Value<'v>>, site: Site) -> Value<'v> {
        let class = Value { site: lineage[0].site, kind: Kind::Function(None) };
        let id = self.with_methods(lineage, false, site);
        self.put_field(id, "constructor", site, class.clone());
        let changing =
            lineage.iter().flat_map(|&it| Vec::from_iter(self.changing_fields(it).iter().copied())).collect();
        self.initialize(lineage, id, arguments, &changing, site);
        let this = Value { site, kind: Kind::Cell(id) };
        let Some(survey) = self.watching() else { return this };
        survey.classes.borrow_mut().supposed.extend(arguments.is_err().then_some(id));
        survey.found.borrow_mut().entered.extend(lineage[1..].iter().map(|it| it.identity()));
        // A static member fills in for one that the instance lacks.
        let mut members = Vec::new();
        for &key in PART_KEYS.into_iter().flatten().chain(&FUNCTION_KEYS) {
            let both = [id, self.statics(lineage)].map(|id| self.as_written_in(id, key, site));
            let is_known = |it: &&(Site, Value, _)| !it.1.is_unknown();
            if let Some((at, value, doubt)) = both.iter().flatten().find(is_known).or(both.iter().flatten().next()) {
                members.push(Member::Field { name: key.into(), key: *at, doc: None, value: self.keep(value.clone()) });
                members.extend(doubt.map(|cause| Member::Conditional { name: key.into(), cause }));
            }
        }
        let object = Object(members);
        let parts = || self.snapshot(&Value { site, kind: Kind::Object(object.clone()) });
        if lineage[0].class.is_abstract {
            return this;
        } else if self.written_form(&object) == Some(ToolForm::Written) {
            self.sight(ToolForm::Written, site, parts());
        } else if self.written(&object, "_call").is_some() && self.is_langchain_text_tool(lineage) {
            self.sight(ToolForm::Written, site, self.as_langchain_has_it(parts()));
        }
        this
    }

    /// Returns whether `id` is an instance. One with a top-level name in `file` is not traced, so it keeps only its
    /// methods, unless it stays in that file. Then it also keeps each primitive or schema that no text there assigns.
    pub(in crate::constants) fn mind_instance(&self, file: FileId, variable: &str, id: CellId) -> bool {
        let site = self.with_cell(id, |cell| cell.site);
        let is_object = self.with_cell(id, |cell| matches!(cell.contents, Contents::Object(_)));
        let class = is_object.then(|| self.last_known(id, "constructor", site).ok()?).flatten();
        if class.is_none_or(|it| self.class_of(&self.load(it)).is_none()) {
            return false;
        }
        let is_private = is_only_a_receiver(self.host.code(file), variable);
        for (name, field) in self.parts(id).into_iter().filter(|it| it.1.getter().is_none()) {
            let value = self.load(field);
            let is_safe = || {
                is_private && !matches!(value.kind, Kind::Cell(_)) && self.host.member_changers(file, &name).is_empty()
            };
            if !value.may_be_function() && !is_safe() {
                self.lose(id, Some(&name), false, Cause { unknown: field.site(), change: None });
            }
        }
        true
    }

    fn is_langchain_text_tool(&self, lineage: &[Defined<'v>]) -> bool {
        let base =
            lineage.last().and_then(|it| origin(self.host, it.scope.file, it.class.extends.as_ref()?.0.as_variable()?));
        base.is_some_and(|(specifier, name)| specifier.contains("langchain") && name == "Tool")
    }

    /// What rests on a member of an instance that no code has made may be otherwise for a real one.
    pub(super) fn note_member(&self, id: CellId, name: &str, site: Site) {
        let Some(survey) = self.watching().filter(|survey| survey.classes.borrow().supposed.contains(&id)) else {
            return;
        };
        let is_known = |it: Lazy<'v>| it.getter().is_some() || !self.load(it).is_unknown();
        if self.field(id, name, site).is_ok_and(|it| it.is_some_and(is_known))
            && !survey.members_read.borrow().contains(&name.into())
        {
            survey.members_read.borrow_mut().push(name.into());
        }
    }

    /// The place of a field's key and its first value, with what may change that.
    fn as_written_in(&self, id: CellId, name: &str, site: Site) -> Option<(Site, Value<'v>, Option<Site>)> {
        let Contents::Object(object) = self.contents(id) else { return None };
        let (_, key, value) = object.fields().into_iter().find(|field| field.0 == name)?;
        Some(match self.field(id, name, site) {
            Err(cause) if value.getter().is_none() => (key, self.load(value), Some(cause.site)),
            _ => (key, self.read(Value { site, kind: Kind::Cell(id) }, name, key), None),
        })
    }

    /// An object that no run owns, so that it stays known when it is handed on.
    pub(super) fn with_methods(&self, lineage: &[Defined<'v>], is_static: bool, site: Site) -> CellId {
        let mut members = vec![Member::Unknown(site)];
        for owner in lineage.iter().rev() {
            for member in if is_static { &owner.class.statics } else { &owner.class.members } {
                let at = owner.scope.site(member.id);
                let (name, value) = match &member.kind {
                    MemberKind::Method { key: Key::Name(name), signature, has_body: true } => {
                        (name, self.keep(Value { site: at, kind: Kind::Function(Some(owner.closure(signature))) }))
                    }
                    MemberKind::Getter { key: Key::Name(name), .. } => {
                        let getter = owner.class.accessors.iter().find_map(|it| match it {
                            Property::Field { key: Key::Name(own), value, .. } if own == name => {
                                matches!(value.kind, ExprKind::Getter(_)).then_some(value)
                            }
                            _ => None,
                        });
                        let Some(getter) = getter else { continue };
                        (name, Lazy::written(getter, owner.scope))
                    }
                    _ => continue,
                };
                members.push(Member::Field { name: name.clone(), key: at, doc: None, value });
            }
        }
        let id = self.allocate(Contents::Object(Object(members)), site);
        self.with_cell(id, |cell| cell.run = 0);
        id
    }

    pub(super) fn put_field(&self, id: CellId, name: &str, key: Site, value: Value<'v>) {
        self.put_member(id, Member::Field { name: name.into(), key, doc: None, value: self.keep(value) });
    }

    fn put_member(&self, id: CellId, member: Member<'v>) {
        self.with_cell(id, |cell| {
            if let Contents::Object(object) = &mut cell.contents {
                object.0.push(member);
            }
        });
    }

    fn with_this(&self, parent: Scope, this: Value<'v>) -> Scope {
        let (scope, site) = (self.open(parent, ["this"]), this.site);
        self.set_variable((scope.frame().unwrap_or_default(), 0), this, true, site);
        scope
    }

    /// Follows the constructor of `lineage[0]`. Unless it leads to a tool, only what sets the fields is followed.
    fn initialize(
        &self,
        lineage: &[Defined<'v>],
        id: CellId,
        arguments: Result<&[Lazy<'v>], &Value<'v>>,
        changing: &FxHashSet<&'v str>,
        site: Site,
    ) {
        let Some((&class, bases)) = lineage.split_first() else { return };
        let this = Value { site, kind: Kind::Cell(id) };
        let put = |name: &str, key, value: Value<'v>| {
            // Other code may give a value to a field that starts without one.
            let is_unset =
                value.is_nullish() && !PART_KEYS.into_iter().flatten().chain(&FUNCTION_KEYS).any(|&key| key == name);
            let is_empty_map = matches!(value.kind, Kind::Cell(id) if self.is_map(id) && self.parts(id).is_empty());
            self.put_field(id, name, key, value);
            if is_unset || is_empty_map || changing.contains(name) || changing.contains(ANY_FIELD) {
                self.put_member(id, Member::Conditional { name: name.into(), cause: key });
            }
        };
        // The caller may have the value too, and would not see what the methods do to it.
        let given = |name: &str, value: Value<'v>| {
            if changing.contains(name) {
                self.escape(&value, site);
            }
            value
        };
        let constructor = class.constructor().and_then(|closure| Some((closure, self.body(closure)?)));
        let (scope, statements) = match constructor {
            Some((closure, body)) => {
                (self.prepare(closure, body, this.clone(), arguments, site), &*body.block.statements)
            }
            None => (class.scope, &[][..]),
        };
        let start = statements.iter().position(|it| super_arguments(it).is_some());
        let follow_declarations = |statement: &'v Stmt| {
            if let Stmt::Declare { .. } = statement {
                self.execute(std::slice::from_ref(statement), scope, site);
            }
        };
        statements[..start.unwrap_or(0)].iter().for_each(follow_declarations);
        match start.and_then(|it| super_arguments(&statements[it])) {
            // The syntax does not tell `super(...rest)` from `super(rest)`.
            Some([only]) if only.as_variable().is_some_and(|it| it == "arguments" || has_rest(constructor, it)) => {
                self.initialize(bases, id, arguments, changing, site);
            }
            Some(written) => {
                let given: Vec<_> = written.iter().map(|it| self.operand(it, scope)).collect();
                self.initialize(bases, id, Ok(&given), changing, site);
            }
            None => self.initialize(bases, id, arguments, changing, site),
        }
        let own = self.with_this(class.scope, this);
        for member in &class.class.members {
            let MemberKind::Property { key: Key::Name(name), initializer, .. } = &member.kind else { continue };
            let parameters = constructor.iter().flat_map(|it| &it.0.signature.parameters);
            let is_parameter = parameters
                .into_iter()
                .any(|it| it.name.as_ref() == Some(name) && it.default.is_some() == initializer.is_some());
            let key = class.scope.site(member.id);
            match initializer {
                _ if is_parameter => put(name, key, given(name, self.name(scope, name, key))),
                Some(value) => put(name, key, self.evaluate(value, own)),
                None if changing.contains(name.as_str()) => put(name, key, Value::unknown(key)),
                None => {}
            }
        }
        let is_leading = constructor.zip(self.watching()).is_some_and(|(it, survey)| self.is_leading(survey, it.0));
        for statement in &statements[start.map_or(0, |it| it + 1)..] {
            match initialization(statement) {
                Some((target, value)) => {
                    let name = own_field(target).unwrap_or_default();
                    put(name, scope.site(target.id), given(name, self.evaluate(value, scope)));
                }
                None if is_leading || !matches!(statement, Stmt::Expr(Expr { kind: ExprKind::Call { .. }, .. })) => {
                    self.execute(std::slice::from_ref(statement), scope, site);
                }
                // It may still change a variable that it is given.
                None => visit_statements(std::slice::from_ref(statement), &mut |expr, _| {
                    if let Some(name) = expr.as_variable().filter(|name| self.local(scope, name).is_some()) {
                        self.escape(&self.name(scope, name, site), scope.site(expr.id));
                    }
                }),
            }
        }
    }

    /// The fields that any code of the class may change, other than by a plain statement of its constructor.
    pub(super) fn changing_fields(&self, class: Defined<'v>) -> Rc<FxHashSet<&'v str>> {
        let Some(survey) = &self.survey else { return Rc::default() };
        if let Some(known) = survey.classes.borrow().changing.get(&std::ptr::from_ref(class.class)) {
            return known.clone();
        }
        let mut fields = FxHashSet::default();
        let initializers = class.class.members.iter().filter_map(|member| match &member.kind {
            MemberKind::Property { initializer, .. } => initializer.as_deref(),
            _ => None,
        });
        for value in initializers {
            visit_expr(value, Stance::Other, &mut |expr, _| self.find_changes(expr, class.scope, &mut fields));
        }
        for (signature, stance) in class.class.methods() {
            let statements = self.body(class.closure(signature)).into_iter().flat_map(|body| &body.block.statements);
            for statement in statements {
                let visit = &mut |expr, _| self.find_changes(expr, class.scope, &mut fields);
                match initialization(statement).filter(|_| stance == Stance::Other) {
                    Some((_, value)) => visit_expr(value, Stance::Other, visit),
                    None => visit_statements(std::slice::from_ref(statement), visit),
                }
            }
        }
        let fields = Rc::new(fields);
        survey.classes.borrow_mut().changing.insert(class.class, fields.clone());
        fields
    }

    fn find_changes(&self, expr: &'v Expr, scope: Scope, fields: &mut FxHashSet<&'v str>) {
        let changed = changed_by(expr).filter(|it| it.kind != ExprKind::This || !is_called_on(expr, it));
        let mut path = std::iter::successors(changed, |it| Some(it.uncast().as_member()?.0));
        fields.extend(path.find_map(|it| own_field(it).or((it.uncast().kind == ExprKind::This).then_some(ANY_FIELD))));
        for (signature, _) in expr.functions(Stance::Other) {
            let statements = self.body(Closure { signature, scope }).map_or(&[][..], |body| &body.block.statements);
            visit_statements(statements, &mut |expr, _| self.find_changes(expr, scope, fields));
        }
    }
}

/// Stands for every field, after `Object.assign(this, …)` or `this[key] = …`.
const ANY_FIELD: &str = "*";

/// Whether `call` is that of a method of `receiver`, such as the class's own `add`.
fn is_called_on(call: &Expr, receiver: &Expr) -> bool {
    matches!(&call.kind, ExprKind::Call { callee, .. } if callee.as_member().is_some_and(|it| std::ptr::eq(it.0, receiver)))
}

/// Whether a top-level name is not exported, and stands only before a member.
fn is_only_a_receiver(code: &Code, name: &str) -> bool {
    let (mut mentions, mut receivers) = (0, 0);
    for &position in code.mentioning(name) {
        code.visit_deeply(position as usize, &mut |expr, _| {
            mentions += usize::from(expr.as_variable() == Some(name));
            receivers += usize::from(expr.as_member().is_some_and(|it| it.0.uncast().as_variable() == Some(name)));
        });
    }
    mentions == receivers && !code.exports.iter().any(|it| matches!(&it.1, AliasTarget::Local(local) if local == name))
}

fn has_rest(constructor: Option<(Closure, &Body)>, name: &str) -> bool {
    let last = constructor.and_then(|it| it.0.signature.parameters.last());
    last.is_some_and(|it| it.arity == toolc_syntax::Arity::Rest && it.name.as_deref() == Some(name))
}

//! From a tool's file to the function that it exports, and the type of that function's first parameter.

use toolc_syntax::{AliasTarget, Arity, MemberKind, Signature, Type, TypeKind};

use crate::constants::{self, Value};
use crate::eval::env::{Binding, Env};
use crate::eval::faults::EvalResult;
use crate::eval::model::{Kind, TupleSlot, Ty};
use crate::eval::names::Meaning;
use crate::eval::notes::Noted;
use crate::eval::signature::{Callable, Role};
use crate::eval::{Evaluator, List};
use crate::{CallForm, Definition, Export, FaultKind, FileId, Input, Invocation, Origin, Site, ToolSource};

const EXPORT_HELP: &str = "export the tool as `export default async (input: { … }) => …`";

#[derive(Clone)]
pub(super) struct ToolFunction<'e> {
    pub call: Invocation,
    /// The first overload. `None` where only the value of the function is known, and not its type.
    pub callable: Option<Callable<'e>>,
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn tool_function(
        &mut self,
        source: &ToolSource<'e>,
        has_schema: bool,
    ) -> EvalResult<'e, ToolFunction<'e>> {
        let (file, definition) = (source.file, source.definition.as_ref());
        let env = self.file_env(file)?;
        let Export::Found(home, alias) = self.host.export(file, source.path.first().map_or("default", |it| it)) else {
            return Err(self.fault(FaultKind::NoTool, "this file has no default export", EXPORT_HELP));
        };
        let env = if home == file { env } else { self.file_env(home)? };
        let export = Site { file: home, node: alias.id };
        let result = match definition.map(|it| (it, it.form)) {
            Some((definition, CallForm::AiSdk | CallForm::LangChain | CallForm::Mastra { .. })) => {
                self.framework_function(definition, has_schema)
            }
            Some((definition, CallForm::Method(key))) if self.lacks_checker => {
                // Its type knows of overloads and wrappers, but not which element of an array it is.
                let keys = source.path.iter().skip(1).map(|key| key.as_str()).chain([key]);
                match (!has_schema).then(|| self.callables_at(&alias.target, env, keys)) {
                    Some(Ok(callables)) if !callables.is_empty() => {
                        Ok(self.typed_function(&callables, definition.form, export))
                    }
                    _ => self.written_function(definition, key, export),
                }
            }
            _ => match self.default_export(&alias.target, env).and_then(|ty| self.signatures(ty, definition.is_some()))
            {
                Ok((callables, form)) => Ok(self.typed_function(&callables, form, export)),
                // With a schema the input type is not needed, so a small function that makes the tool is no obstacle.
                Err(fault) if has_schema => self.made_function(file, definition).ok_or(fault),
                Err(fault) => Err(fault),
            },
        };
        self.at(env, alias.id, result)
    }

    fn callables_at(
        &mut self,
        export: &'e AliasTarget,
        env: Env,
        keys: impl Iterator<Item = &'e str>,
    ) -> EvalResult<'e, List<Callable<'e>>> {
        let mut ty = self.default_export(export, env)?;
        for key in keys {
            let is_object = matches!(self.kind(ty), Kind::Object(_) | Kind::Intersection(_));
            let Some(property) = is_object.then(|| self.property(ty, key)).transpose()?.flatten() else {
                return Ok(List::new());
            };
            ty = self.property_type(property)?;
        }
        self.callables(ty, false)
    }

    /// From the function itself. The types of one that another function has made may name that one's parameters.
    fn written_function(
        &mut self,
        definition: &Definition<'e>,
        key: &str,
        export: Site,
    ) -> EvalResult<'e, ToolFunction<'e>> {
        let function = definition.members.get_written(key).ok().flatten().map(|it| self.constants.force(it));
        let input = match function {
            Some(Value { kind: constants::Kind::Function(Some(closure)), .. }) if closure.scope.frame().is_none() => {
                let callable = Callable::new(closure.signature, self.file_env(closure.scope.file)?, Role::Method);
                return Ok(self.typed_function(&[callable], definition.form, export));
            }
            Some(Value { kind: constants::Kind::Function(Some(closure)), .. }) => presence(closure.signature),
            Some(other) if !other.may_be_function() => {
                let fault = self.fault(
                    FaultKind::BadTool,
                    format!("this tool's `{key}` is {}", other.noun()),
                    "make it a function",
                );
                return Err(self.placed(fault, other.site));
            }
            _ => Input::Required,
        };
        Ok(ToolFunction {
            call: Invocation { form: definition.form, input, signatures: 1, origin: None },
            callable: None,
        })
    }

    fn typed_function(&self, callables: &[Callable<'e>], form: CallForm, export: Site) -> ToolFunction<'e> {
        let first = callables[0];
        let parameter = first.signature.0.parameters.first();
        let node = parameter.map(|parameter| parameter.ty.as_ref().map_or(parameter.id, |ty| ty.id));
        // If the parameter is a wrapper's, diagnostics point at the tool's export instead.
        let site = |node| if self.binds_pending(first.env) { Some(export) } else { self.site(first.env, node) };
        let origin = node.and_then(site).map(Origin::Node);
        let call = Invocation { form, input: presence(first.signature.0), signatures: callables.len() as u32, origin };
        ToolFunction { call, callable: Some(first) }
    }

    fn made_function(&self, file: FileId, definition: Option<&Definition<'e>>) -> Option<ToolFunction<'e>> {
        let (form, function) = match definition {
            Some(definition) => (definition.form, self.constants.force(definition.members.get("run").ok()??)),
            None => (CallForm::Function, self.constants.export(file, "default")?.1),
        };
        let constants::Kind::Function(Some(closure)) = function.kind else { return None };
        Some(ToolFunction {
            call: Invocation { form, input: presence(closure.signature), signatures: 1, origin: None },
            callable: None,
        })
    }

    fn framework_function(&self, definition: &Definition<'e>, has_schema: bool) -> EvalResult<'e, ToolFunction<'e>> {
        let refusal = |message, help, site| Err(self.placed(self.fault(FaultKind::BadTool, message, help), site));
        // An unknown setting could be `needsApproval`, which must not be dropped.
        if let Some(site) = definition.members.doubt().filter(|_| definition.form == CallForm::AiSdk || !has_schema) {
            let message = "this tool's settings can't be known without running the code";
            return refusal(message, "write them out in the call of `tool`", site);
        }
        if definition.form != CallForm::LangChain && matches!(definition.members.get("execute"), Ok(None)) {
            return refusal(
                "this tool has no `execute`, so nothing could run it",
                "add an `execute` function",
                definition.site,
            );
        }
        let help = "add one, such as `z.object({})`";
        let input = match definition.form {
            _ if has_schema => Input::Required,
            CallForm::AiSdk => return refusal("this tool has no `inputSchema`", help, definition.site),
            CallForm::LangChain => {
                return refusal("this tool has no `schema`, so it takes a string", help, definition.site);
            }
            _ => Input::Absent,
        };
        Ok(ToolFunction {
            call: Invocation { form: definition.form, input, signatures: 1, origin: None },
            callable: None,
        })
    }

    fn default_export(&mut self, target: &'e AliasTarget, env: Env) -> EvalResult<'e, Ty> {
        let (start, path) = match target {
            AliasTarget::Local(name) => (self.resolve_name(name, env, Meaning::Value)?, &[][..]),
            AliasTarget::Path(path) if let [first, rest @ ..] = &**path => {
                (self.resolve_name(first, env, Meaning::Value)?, rest)
            }
            _ => match self.follow(target, "default", env, Meaning::Value)? {
                Some(found) => (found, &[][..]),
                None => return self.decline("this default export"),
            },
        };
        Ok(self.value_at(start, path)?.ty)
    }

    fn signatures(&mut self, exported: Ty, is_known: bool) -> EvalResult<'e, (List<Callable<'e>>, CallForm)> {
        let callables = self.callables(exported, false)?;
        if !callables.is_empty() {
            return Ok((callables, CallForm::Function));
        }
        let mut last = exported;
        if let Kind::Object(_) | Kind::Intersection(_) = self.kind(exported) {
            if self.property(exported, "invoke")?.is_some() {
                return self.decline("a default export with an `invoke` method");
            }
            if !is_known && self.property(exported, "schema")?.is_some() {
                return self.decline("the `schema` of a tool that is known only by its type");
            }
            if let Some(run) = self.property(exported, "run")? {
                last = self.property_type(run)?;
                let callables = self.callables(last, false)?;
                if !callables.is_empty() {
                    return Ok((callables, CallForm::RUN));
                }
            }
        }
        if let Kind::Any | Kind::Union(_) | Kind::Builtin(..) = self.kind(last) {
            return self.decline(format_args!("a tool of type `{}`", self.display(last)));
        }
        let message = "the default export is neither a function nor an object with a `run` function";
        Err(self.fault(FaultKind::NoTool, message, EXPORT_HELP))
    }

    /// Corrects `call` if the parameters are given by a tuple.
    pub(super) fn input(
        &mut self,
        tool_function: &ToolFunction<'e>,
        call: &mut Option<Invocation>,
    ) -> EvalResult<'e, Noted> {
        let Some(callable) = tool_function.callable else {
            let takes_nothing = self.lacks_checker && tool_function.call.input == Input::Absent;
            return if takes_nothing { Ok(Ty::EMPTY_OBJECT.into()) } else { self.decline("the input of this tool") };
        };
        let Some(parameter) = callable.signature.0.parameters.first() else { return Ok(Ty::EMPTY_OBJECT.into()) };
        let callable = Callable { env: self.widest_env(callable, parameter.ty.as_ref())?, ..callable };
        if parameter.arity != Arity::Rest {
            let input = self.parameter_type(callable, 0, parameter)?;
            let input = self.force_noted(input)?;
            return Ok(if parameter.arity == Arity::Optional { input.on(self.optional(input.ty)?) } else { input });
        }
        let first = self.parameters(callable)?.first();
        let input = first
            .map_or(Input::Absent, |it| if it.slot == TupleSlot::Required { Input::Required } else { Input::Optional });
        *call = Some(Invocation { input, ..tool_function.call });
        first.map_or(Ok(Ty::EMPTY_OBJECT.into()), |first| self.force_noted(first.ty))
    }

    /// A generic tool takes whatever its constraints allow.
    fn widest_env(&mut self, callable: Callable<'e>, input: Option<&'e Type>) -> EvalResult<'e, Env> {
        let parameters = &callable.signature.0.type_parameters;
        let (Some(input), false) = (input, parameters.is_empty()) else { return Ok(callable.env) };
        let names: List<&str> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let mut env = callable.env;
        for parameter in parameters {
            if self.mentions(input).names.contains(&parameter.name.as_str()) {
                let constraint = parameter.constraint.as_ref();
                if !self.only_holds(input, &names) || constraint.is_some_and(|it| self.mentions_any(it, &names)) {
                    return self.decline("an input type that is computed from the tool's type parameters");
                }
                let ty = constraint
                    .map_or(Ok(Ty::UNKNOWN.into()), |constraint| self.evaluate_noted(constraint, callable.env))?;
                env = self.bind(env, Binding::new(&parameter.name, ty));
            }
        }
        Ok(env)
    }

    fn mentions_any(&mut self, node: &'e Type, names: &[&str]) -> bool {
        self.mentions(node).names.iter().any(|name| names.contains(name))
    }

    /// Whether `names` occur in `node` only as the types of fields and elements.
    fn only_holds(&mut self, node: &'e Type, names: &[&str]) -> bool {
        match &node.kind {
            TypeKind::Array(inner) | TypeKind::Readonly(inner) => self.only_holds(inner, names),
            TypeKind::Union(members) => members.iter().all(|member| self.only_holds(member, names)),
            TypeKind::Object(members) => members.iter().all(|member| {
                matches!(&member.kind, MemberKind::Property { ty: Some(ty), .. } if self.only_holds(ty, names))
            }),
            _ => crate::eval::mentions::bare_name(node).is_some() || !self.mentions_any(node, names),
        }
    }
}

fn presence(signature: &Signature) -> Input {
    match signature.parameters.first().map(|parameter| parameter.arity) {
        None => Input::Absent,
        Some(Arity::Required) => Input::Required,
        Some(Arity::Optional | Arity::Rest) => Input::Optional,
    }
}

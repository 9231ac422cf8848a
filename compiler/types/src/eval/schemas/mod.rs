//! From zod's schemas to types, so that `z.infer` can stand anywhere and one walk makes every shape.

mod intersections;
mod objects;
mod references;

use std::sync::{Arc, LazyLock};

use toolc_syntax::ExprKind;

use super::builtins::Builtin;
use super::lazy::{Derivation, Lazy, Task};
use super::model::{Element, Kind, Object, Ref, Slot, Ty};
use super::names::Named;
use super::notes::Noted;
use super::stop::Outcome;
use super::{Evaluator, List};
use crate::constants::{self, Value};
use crate::libraries::{Dialect, Effect, Form, Literals, Schema, SchemaId, Side, Wrapper};
use crate::{Facets, Fault, FaultKind, Origin, Site};

static LISTED: LazyLock<Arc<Facets>> = LazyLock::new(|| Arc::new(Facets { is_listed: true, ..Facets::default() }));

const READABLE: &str = "build it from zod's own functions, constants, and functions that only return a schema";

impl<'e> Evaluator<'e, '_> {
    pub(super) fn schema_type(&mut self, id: SchemaId, side: Side) -> Outcome<'e, Noted> {
        self.once_noted(Task::Schema(id, side), |it| {
            let schema = it.constants.schemas.get(id);
            it.report_losses(&schema, side);
            it.report_mistakes(&schema, side)?;
            let outcome = it.nested(|it| it.form_type(id, &schema, side));
            let noted = it.at_site(schema.site, outcome)?;
            Ok(match &schema.facets {
                // Nothing fills in the default of an output, which has it already.
                Some(facets)
                    if side == Side::Output
                        && matches!(schema.form, Form::Wrapped(Wrapper::Default | Wrapper::Catch, _)) =>
                {
                    let mut facets = Facets::clone(facets);
                    facets.annotations.remove("default");
                    it.faceted(noted, Arc::new(facets))
                }
                Some(facets) => it.faceted(noted, facets.clone()),
                None => noted,
            })
        })
    }

    fn report_losses(&mut self, schema: &Schema<'e>, side: Side) {
        for gap in &schema.gaps {
            self.warn(Fault::new(FaultKind::UnreadSchema, &*gap.message, READABLE).at(gap.site));
        }
        for &(effect, site) in schema.effects.iter().filter(|_| side != Side::Sent) {
            let what = match effect {
                Effect::Default => "fills in this default",
                Effect::Refinement | Effect::Guard => "makes this check",
                Effect::Transform => "applies this transform",
                Effect::Coercion => "converts this value",
            };
            let message = format!("nothing {what}, since the schema is only used as a type");
            let help = "export the input's schema as `schema`, and toolc runs it on each call";
            self.warn(Fault::new(FaultKind::UnrunSchema, message, help).at(site));
        }
    }

    fn report_mistakes(&mut self, schema: &Schema<'e>, side: Side) -> Outcome<'e, ()> {
        for mistake in &schema.mistakes {
            match mistake.kind {
                // An output shows no default.
                FaultKind::NotSendable if side == Side::Output => {}
                FaultKind::NotSendable => self.warn(mistake.clone()),
                // The file of a schema that is only a type may never be loaded.
                FaultKind::BadSchema if side != Side::Sent => {
                    self.warn(Fault { kind: FaultKind::UnreadSchema, ..mistake.clone() });
                }
                kind => {
                    let site = if let Some(Origin::Node(site)) = mistake.origin { site } else { schema.site };
                    return Err(self.placed(self.stop(kind, &mistake.message, &mistake.help), site));
                }
            }
        }
        Ok(())
    }

    fn part_type(&mut self, whole: &Schema<'e>, part: constants::Lazy<'e>, side: Side) -> Outcome<'e, Noted> {
        self.schema_type(self.constants.schema_at(part, whole.dialect), side)
    }

    fn deferred_part(&mut self, whole: &Schema<'e>, part: constants::Lazy<'e>, side: Side) -> Lazy<'e> {
        self.shared(Derivation::Schema(self.constants.schema_at(part, whole.dialect), side))
    }

    fn form_type(&mut self, id: SchemaId, schema: &Schema<'e>, side: Side) -> Outcome<'e, Noted> {
        if side == Side::Output && schema.effects.iter().any(|it| it.0 == Effect::Guard) {
            return self.decline("the output of a type guard");
        }
        let ty = match &schema.form {
            Form::Unread(cause) => return self.unread(cause, "this schema", side),
            Form::Undefined | Form::Void if side == Side::Sent => Ty::NEVER,
            Form::Coerced(form) => return self.coerced_type(id, schema, form, side),
            // TypeScript's `any` swallows what it is intersected with, and zod's does not.
            Form::Any if side == Side::Sent => Ty::UNKNOWN,
            Form::Any => Ty::ANY,
            Form::Unknown => Ty::UNKNOWN,
            Form::Never => Ty::NEVER,
            Form::Null => Ty::NULL,
            Form::Undefined => Ty::UNDEFINED,
            Form::Void => Ty::VOID,
            Form::Boolean => Ty::BOOLEAN,
            Form::Number => Ty::NUMBER,
            Form::String => Ty::STRING,
            Form::Foreign(name) => self.foreign_type(name, side)?,
            Form::Literals(literals) => return self.literals_type(literals, side),
            Form::Template(parts) => return self.template_type(schema, parts, side),
            &Form::Array(element) => {
                let element = self.deferred_part(schema, element, side);
                self.intern(Kind::Array { element, readonly: false })
            }
            Form::Tuple { elements, rest } => self.tuple_type(schema, elements, *rest, side)?,
            Form::Object { .. } => self.object(Object::Validated(id, side)),
            &Form::Record { key, .. } => return self.record_type(id, schema, key, side),
            Form::Union(members) => {
                let members = self.each(members.iter(), |it, &member| it.part_type(schema, member, side))?;
                return self.listed_union(&members);
            }
            &Form::Intersection(left, right) => {
                return match &self.intersections(schema, left, right, side)?[..] {
                    &[only] => Ok(only),
                    members => self.listed_union(members),
                };
            }
            &Form::Wrapped(wrapper, inner) => return self.wrapped_type(schema, wrapper, inner, side),
            Form::Transform if side == Side::Output => return self.decline("the output of a transform"),
            Form::Transform => Ty::UNKNOWN,
            &Form::Pipe(first, second) => {
                let shown = match side {
                    Side::Sent => self.constants.sent_half(schema, first, second),
                    Side::Input => first,
                    Side::Output => second,
                };
                return self.part_type(schema, shown, side);
            }
            &Form::Deferred(function) => return self.schema_type(self.constants.deferred(schema, function), side),
            &Form::Custom { ty, has_test } => return self.custom_type(schema, ty, has_test, side),
        };
        Ok(ty.into())
    }

    /// An exported schema checks whatever a model sends here. A type does not, so the checker must say what it is.
    fn unread(&mut self, cause: &Value<'e>, subject: &str, side: Side) -> Outcome<'e, Noted> {
        if let constants::Kind::Broken(file) = cause.kind {
            return self.broken(file);
        }
        let loss =
            if side == Side::Sent { "the schema shows any value here" } else { "its bounds and descriptions are lost" };
        let message = format!("{subject} can't be known without running the code, so {loss}");
        self.warn(Fault::new(FaultKind::UnreadSchema, message, READABLE).at(cause.site));
        if side == Side::Sent { Ok(Ty::UNKNOWN.into()) } else { self.at_site(cause.site, self.decline(subject)) }
    }

    /// A member stays though a wider one covers it: `z.enum([…]).or(z.string())` suggests its values.
    fn listed_union(&mut self, members: &[Noted]) -> Outcome<'e, Noted> {
        let is_wide = |&ty: &Ty| matches!(ty, Ty::ANY | Ty::UNKNOWN | Ty::STRING | Ty::NUMBER);
        if !members.iter().any(|member| self.alternatives(member.ty).iter().any(is_wide)) {
            return self.noted_union(members);
        }
        let members: List<_> = members.iter().map(|&member| self.faceted(member, LISTED.clone())).collect();
        self.noted_union(&members)
    }

    fn wrapped_type(
        &mut self,
        schema: &Schema<'e>,
        wrapper: Wrapper,
        inner: constants::Lazy<'e>,
        side: Side,
    ) -> Outcome<'e, Noted> {
        let inner = self.part_type(schema, inner, side)?;
        match (wrapper, side) {
            (Wrapper::Nullable, _) if inner.ty.is_top() => self.listed_union(&[inner, Ty::NULL.into()]),
            (Wrapper::Nullable, _) => self.noted_union(&[inner, Ty::NULL.into()]),
            // Whether a field may be left out is asked of the schema, and JSON has no `undefined`.
            (_, Side::Sent) => Ok(inner),
            (Wrapper::Optional, _) | (Wrapper::Default, Side::Input) => {
                self.noted_union(&[inner, Ty::UNDEFINED.into()])
            }
            (Wrapper::NonOptional | Wrapper::Default, _) => {
                Ok(inner.on(self.filter_union(inner.ty, |it| it != Ty::UNDEFINED)?))
            }
            (Wrapper::Catch, Side::Input) if schema.dialect == Dialect::Three => Ok(Ty::UNKNOWN.into()),
            (Wrapper::Catch, _) => Ok(inner),
        }
    }

    /// A model is asked for the JSON that stands for such a value, though much else would be converted.
    fn coerced_type(&mut self, id: SchemaId, schema: &Schema<'e>, form: &Form<'e>, side: Side) -> Outcome<'e, Noted> {
        let mut facets = Facets::default();
        let ty = match (form, side) {
            (_, Side::Input) if schema.dialect == Dialect::Four => {
                return self.decline("the input of a coercion, which its type argument may set,");
            }
            (Form::Foreign(name), Side::Sent) if name == "Date" => {
                facets.bounds.string.formats.push("date-time".into());
                Ty::STRING
            }
            (Form::Foreign(_), Side::Sent) => {
                facets.bounds.number.is_integer = true;
                Ty::NUMBER
            }
            _ => return self.form_type(id, &Schema::new(schema.dialect, schema.site, form.clone()), side),
        };
        Ok(self.faceted(ty.into(), Arc::new(facets)))
    }

    fn foreign_type(&mut self, name: &str, side: Side) -> Outcome<'e, Ty> {
        static NAN: Builtin = Builtin::opaque("NaN");
        static INSTANCE: Builtin = Builtin::opaque("class instance");
        let builtin = match (name, Builtin::named(name)) {
            ("bigint", _) => return Ok(Ty::BIGINT),
            ("symbol", _) => return Ok(Ty::SYMBOL),
            ("NaN", _) if side != Side::Sent => return Ok(Ty::NUMBER),
            ("NaN", _) => &NAN,
            (_, Some(builtin)) if builtin.has_methods && name != "Object" => builtin,
            _ if side == Side::Sent => &INSTANCE,
            _ => return self.decline(format_args!("an instance of `{name}`")),
        };
        Ok(self.intern(Kind::Builtin(Ref(builtin), &[])))
    }

    fn literals_type(&mut self, literals: &Literals<'e>, side: Side) -> Outcome<'e, Noted> {
        if side != Side::Sent
            && let Some(Named::Entity(entity)) = literals.source.and_then(|source| self.named_constant(source))
            && entity.is_enum()
        {
            return self.enum_type(entity).map(Noted::from);
        }
        self.spend(literals.values.len())?;
        let mut members = List::new();
        for &(_, literal) in &literals.values {
            let value = self.constants.force(literal);
            members.push(match &value.kind {
                _ if side != Side::Sent
                    && let Some(Named::EnumMember(member)) = self.named_constant(literal) =>
                {
                    member
                }
                constants::Kind::String(text) => self.string(self.arena.alloc_str(text)),
                &constants::Kind::Number(number) => self.number(number),
                &constants::Kind::Boolean(flag) => Ty::boolean(flag),
                constants::Kind::Null => Ty::NULL,
                constants::Kind::Undefined if side == Side::Sent => Ty::NEVER,
                constants::Kind::Undefined => Ty::UNDEFINED,
                _ => return self.unread(&value, "this value", side),
            });
        }
        self.union(&members).map(Noted::from)
    }

    /// What a constant is to the type level, where an enum's member is more than its value.
    fn named_constant(&mut self, constant: constants::Lazy<'e>) -> Option<Named<'e>> {
        let expr = constant.expr().filter(|it| matches!(it.kind, ExprKind::Identifier(_) | ExprKind::Member { .. }))?;
        let env = self.file_env(constant.site().file).ok()?;
        self.named_value(expr, env).ok()?
    }

    fn template_type(&mut self, schema: &Schema<'e>, parts: &[constants::Lazy<'e>], side: Side) -> Outcome<'e, Noted> {
        let mut facets = Facets::default();
        match self.constants.template_pattern(parts) {
            Some(pattern) => facets.bounds.string.patterns.push(format!("^{pattern}$").into()),
            None => {
                let message = "this template can't be known without running the code, so the schema leaves it out";
                self.warn(Fault::new(FaultKind::UnreadSchema, message, READABLE).at(schema.site));
            }
        }
        if side == Side::Sent {
            return Ok(self.faceted(Ty::STRING.into(), Arc::new(facets)));
        }
        let holes = self.each(parts, |it, &part| match it.constants.force(part).text() {
            Some(text) => Ok(it.string(it.arena.alloc_str(&text)).into()),
            None => it.part_type(schema, part, side),
        })?;
        let empty = self.string("");
        let types = self
            .each(&holes, |it, hole| it.map_union(hole.ty, |_, ty| Ok(if ty == Ty::UNDEFINED { empty } else { ty })))?;
        let ty = self.template(&vec![""; types.len() + 1], &types)?.into();
        // The type says it all, unless a part has bounds.
        Ok(if holes.iter().all(|hole| hole.is_plain()) { ty } else { self.faceted(ty, Arc::new(facets)) })
    }

    fn tuple_type(
        &mut self,
        schema: &Schema<'e>,
        elements: &[constants::Lazy<'e>],
        rest: Option<constants::Lazy<'e>>,
        side: Side,
    ) -> Outcome<'e, Ty> {
        let may_end = |&element: &constants::Lazy<'e>| {
            schema.dialect == Dialect::Four && self.constants.may_be_absent(&self.constants.part(schema, element), side)
        };
        let required = elements.iter().rposition(|element| !may_end(element)).map_or(0, |last| last + 1);
        let slots =
            (0..elements.len()).map(|position| if position < required { Slot::Required } else { Slot::Optional });
        let parts = elements.iter().copied().zip(slots).chain(rest.map(|rest| (rest, Slot::Rest)));
        let elements: List<_> =
            parts.map(|(part, slot)| Element { ty: self.deferred_part(schema, part, side), slot }).collect();
        self.tuple(&elements, false)
    }

    fn custom_type(
        &mut self,
        schema: &Schema<'e>,
        ty: Option<&'e toolc_syntax::Type>,
        has_test: bool,
        side: Side,
    ) -> Outcome<'e, Noted> {
        let written = ty.map(|ty| self.file_env(schema.site.file).and_then(|env| self.evaluate_noted(ty, env)));
        match written {
            Some(Err(stop)) if side == Side::Sent && stop.kind == FaultKind::Declined => {}
            Some(outcome) => return outcome,
            None if schema.dialect == Dialect::Three && side != Side::Sent => return Ok(Ty::ANY.into()),
            None if side != Side::Sent || !has_test => return Ok(Ty::UNKNOWN.into()),
            None => {}
        }
        let message = "only its function knows what `z.custom` accepts, so the schema shows any value here";
        let help = "state the type, as in `z.custom<string>(…)`, or use `refine` on a schema of that type";
        self.warn(Fault::new(FaultKind::UnreadSchema, message, help).at(schema.site));
        Ok(Ty::UNKNOWN.into())
    }

    fn at_site<T>(&self, site: Site, outcome: Outcome<'e, T>) -> Outcome<'e, T> {
        outcome.map_err(|stop| self.placed(stop, site))
    }
}

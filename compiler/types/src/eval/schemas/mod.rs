//! From the schemas of libraries to types, so that an inferred type can stand anywhere and one walk makes every shape.

mod intersections;
mod literals;
mod losses;
mod objects;
mod records;
mod references;

use std::sync::{Arc, LazyLock};

pub(super) use self::losses::{excuse_losses, unenforced_bounds};
use super::builtins::Builtin;
use super::faults::EvalResult;
use super::lazy::{Derivation, Lazy, Task};
use super::model::{Element, Kind, Object, Ref, TupleSlot, Ty};
use super::notes::Noted;
use super::{Evaluator, List};
use crate::constants;
use crate::libraries::{Effect, Form, Presence, Schema, SchemaId, Side, Wrapper};
use crate::{Facets, Fault, FaultKind, Site};

static LISTED: LazyLock<Arc<Facets>> = LazyLock::new(|| Arc::new(Facets { is_listed: true, ..Facets::default() }));

impl<'e> Evaluator<'e, '_> {
    pub(super) fn schema_type(&mut self, id: SchemaId, side: Side) -> EvalResult<'e, Noted> {
        self.once_noted(Task::Schema(id, side), |it| {
            let schema = it.constants.schemas.get(id);
            it.report_losses(&schema, side);
            it.report_mistakes(&schema, side)?;
            let result = it.nested(|it| it.form_type(id, &schema, side));
            let noted = it.at_site(schema.site, result)?;
            Ok(match &schema.facets {
                // An output's default is not shown, since the value has been filled in by then. A library does list it.
                Some(facets)
                    if side == Side::Output
                        && !it.constants.is_surveying()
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

    fn part_type(&mut self, whole: &Schema<'e>, part: constants::Lazy<'e>, side: Side) -> EvalResult<'e, Noted> {
        self.schema_type(self.constants.schema_at(part, whole.reader), side)
    }

    fn deferred_part(&mut self, whole: &Schema<'e>, part: constants::Lazy<'e>, side: Side) -> Lazy<'e> {
        self.shared(Derivation::Schema(self.constants.schema_at(part, whole.reader), side))
    }

    fn form_type(&mut self, id: SchemaId, schema: &Schema<'e>, side: Side) -> EvalResult<'e, Noted> {
        if side == Side::Output && !self.is_guide && schema.effects.iter().any(|it| it.0 == Effect::Guard) {
            return self.decline("the output of a type guard");
        }
        let ty = match &schema.form {
            Form::Unread(cause) => return self.unread(cause, "this schema", side),
            Form::Undefined | Form::Void if side == Side::Sent => Ty::NEVER,
            Form::Coerced(form) => return self.coerced_type(id, schema, form, side),
            // TypeScript's `any` swallows what it is intersected with, and a schema's does not.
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
            Form::Literals(literals) => return self.literals_type(schema, literals, side),
            Form::Template(parts) => return self.template_type(schema, parts, side),
            &Form::Array(element) => {
                let element = self.deferred_part(schema, element, side);
                self.intern(Kind::Array { element, readonly: false })
            }
            Form::Tuple { elements, rest } => self.tuple_type(schema, elements, *rest, side)?,
            Form::Object { .. } => self.object(Object::Validated(id, side)),
            Form::Record { .. } => return self.record_type(id, schema, side),
            Form::Union(members) => {
                let members = self.each(members.iter(), |it, &member| it.part_type(schema, member, side))?;
                let union = self.listed_union(&members)?;
                return Ok(self.in_written_order(schema, union));
            }
            &Form::Intersection(left, right) => {
                return match &self.intersections(schema, left, right, side)?[..] {
                    &[only] => Ok(only),
                    members => self.listed_union(members),
                };
            }
            &Form::Wrapped(wrapper, inner) => return self.wrapped_type(schema, wrapper, inner, side),
            Form::Transform if side == Side::Output && !self.is_guide => {
                return self.decline("the output of a transform");
            }
            Form::Transform => Ty::UNKNOWN,
            &Form::Pipe(first, second) if side == Side::Sent => {
                let stages = self.constants.sent_stages(schema, first, second);
                let stages = self.each(stages, |it, stage| it.part_type(schema, stage, side))?;
                return if let [only] = stages[..] { Ok(only) } else { self.noted_intersection(&stages) };
            }
            &Form::Pipe(first, second) => {
                return self.part_type(schema, if side == Side::Input { first } else { second }, side);
            }
            &Form::Deferred(function) => return self.schema_type(self.constants.deferred(schema, function), side),
            &Form::Custom { ty, has_test } => return self.custom_type(schema, ty, has_test, side),
        };
        Ok(ty.into())
    }

    /// A member stays though a wider one covers it: an enum beside any string suggests its values.
    fn listed_union(&mut self, members: &[Noted]) -> EvalResult<'e, Noted> {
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
    ) -> EvalResult<'e, Noted> {
        let inner = self.part_type(schema, inner, side)?;
        match (wrapper, side) {
            (Wrapper::NullDefault, Side::Output) => Ok(inner),
            (Wrapper::NonNull, Side::Sent) if inner.ty.is_top() => {
                self.union(&[Ty::STRING, Ty::NUMBER, Ty::BOOLEAN, Ty::NON_PRIMITIVE]).map(|ty| inner.on(ty))
            }
            (Wrapper::NonNull, _) => Ok(inner.on(self.filter_union(inner.ty, |it| it != Ty::NULL)?)),
            (Wrapper::Nullable | Wrapper::NullDefault, _) if inner.ty.is_top() => {
                self.listed_union(&[inner, Ty::NULL.into()])
            }
            (Wrapper::Nullable | Wrapper::NullDefault, _) => self.noted_union(&[inner, Ty::NULL.into()]),
            // Whether a field may be left out is asked of the schema, and JSON has no `undefined`.
            (_, Side::Sent) => Ok(inner),
            (Wrapper::Optional, _) | (Wrapper::Default, Side::Input) => {
                self.noted_union(&[inner, Ty::UNDEFINED.into()])
            }
            // Such a library does not look into the schema that it wraps.
            (Wrapper::Default, _) if schema.rules().presence == Presence::Outermost => Ok(inner),
            (Wrapper::NonOptional | Wrapper::Default, _) => {
                Ok(inner.on(self.filter_union(inner.ty, |it| it != Ty::UNDEFINED)?))
            }
            (Wrapper::CatchAny, Side::Input) => Ok(Ty::UNKNOWN.into()),
            (Wrapper::Catch | Wrapper::CatchAny | Wrapper::Demanded | Wrapper::ExactOptional, _) => Ok(inner),
        }
    }

    /// A model is asked for the JSON that stands for such a value, though much else would be converted.
    fn coerced_type(
        &mut self,
        id: SchemaId,
        schema: &Schema<'e>,
        form: &Form<'e>,
        side: Side,
    ) -> EvalResult<'e, Noted> {
        let mut facets = Facets::default();
        let ty = match (form, side) {
            (_, Side::Input) if !schema.rules().has_loose_types && !self.is_guide => {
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
            _ => return self.form_type(id, &Schema::new(schema.reader, schema.site, form.clone()), side),
        };
        Ok(self.faceted(ty.into(), Arc::new(facets)))
    }

    fn foreign_type(&mut self, name: &str, side: Side) -> EvalResult<'e, Ty> {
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

    fn template_type(
        &mut self,
        schema: &Schema<'e>,
        parts: &[constants::Lazy<'e>],
        side: Side,
    ) -> EvalResult<'e, Noted> {
        let mut facets = Facets::default();
        match self.constants.template_pattern(parts) {
            Some(pattern) => facets.bounds.string.patterns.push(format!("^{pattern}$").into()),
            None => {
                let message = "this template can't be known without running the code, so the schema leaves it out";
                self.report_unknown(message, schema.site, side);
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
    ) -> EvalResult<'e, Ty> {
        let may_end = |&element: &constants::Lazy<'e>| {
            schema.rules().has_optional_elements
                && self.constants.may_be_absent(&self.constants.part(schema, element), side)
        };
        let required = elements.iter().rposition(|element| !may_end(element)).map_or(0, |last| last + 1);
        let slots = (0..elements.len())
            .map(|position| if position < required { TupleSlot::Required } else { TupleSlot::Optional });
        let parts = elements.iter().copied().zip(slots).chain(rest.map(|rest| (rest, TupleSlot::Rest)));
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
    ) -> EvalResult<'e, Noted> {
        let written = ty.map(|ty| self.file_env(schema.site.file).and_then(|env| self.evaluate_noted(ty, env)));
        match written {
            Some(Err(fault)) if side == Side::Sent && fault.kind == FaultKind::Declined => {}
            Some(result) => return result,
            None if schema.rules().has_loose_types && side != Side::Sent => return Ok(Ty::ANY.into()),
            None if side != Side::Sent || !has_test => return Ok(Ty::UNKNOWN.into()),
            None => {}
        }
        let message = "only its function knows what this schema accepts, so the schema shows any value here";
        let help = "state the type, as in `custom<string>(…)`, or add the check to a schema of that type";
        self.warn(Fault::new(FaultKind::UnreadSchema, message, help).at(schema.site));
        Ok(Ty::UNKNOWN.into())
    }

    fn at_site<T>(&self, site: Site, result: EvalResult<'e, T>) -> EvalResult<'e, T> {
        result.map_err(|fault| self.placed(fault, site))
    }
}

//! The members of a library's objects.

use crate::constants::Member;
use crate::eval::faults::EvalResult;
use crate::eval::lazy::{Derivation, Lazy};
use crate::eval::members::{Collector, IndexSignature, Members, Property, PropertySource};
use crate::eval::model::{Kind, Object, Ref, Ty};
use crate::eval::{Evaluator, List};
use crate::libraries::{Form, Schema, SchemaId, Side};

impl<'e> Evaluator<'e, '_> {
    pub(in crate::eval) fn schema_members(&mut self, id: SchemaId, side: Side) -> EvalResult<'e, Members<'e>> {
        let schema = self.constants.schemas.get(id);
        let mut collector = Collector::default();
        match &schema.form {
            Form::Object { fields, rest } => {
                for member in &fields.0 {
                    self.declare_field(&mut collector, &schema, member, side)?;
                }
                // Every object is shown as closed. To say so here makes it refuse the other side of an intersection.
                let stays_closed = side == Side::Sent && !schema.rules().shares_fields;
                let rest = rest
                    .filter(|&rest| stays_closed || !matches!(self.constants.part(&schema, rest).form, Form::Never));
                // The type of a JSON Schema's object has only its fields.
                let rest = rest.filter(|_| side == Side::Sent || !schema.rules().is_json);
                if let (Some(rest), []) = (rest, &collector.indexes[..]) {
                    let value = self.deferred_part(&schema, rest, side);
                    collector.indexes.push(IndexSignature { key: Ty::STRING, value, readonly: false });
                }
            }
            Form::Record { .. } => self.declare_keys(&mut collector, &schema, side)?,
            _ => {}
        }
        self.finish(&collector, |_, group| Ok(group[0]))
    }

    fn declare_field(
        &mut self,
        collector: &mut Collector<'e>,
        object: &Schema<'e>,
        member: &Member<'e>,
        side: Side,
    ) -> EvalResult<'e, ()> {
        let cause = match *member {
            Member::Field { ref name, key, doc, value } => {
                let field = self.constants.schema_at(value, object.reader);
                let ty = self.shared(Derivation::Schema(field, side));
                collector.properties.push(Property {
                    optional: self.constants.may_be_absent(&self.constants.schemas.get(field), side),
                    sources: self.source_at(key, doc, ty),
                    ..Property::new(self.arena.alloc_str(name), ty)
                });
                return Ok(());
            }
            Member::Conditional { cause, .. } | Member::Unknown(cause) => cause,
        };
        let loss = if side == Side::Sent {
            "the schema takes any value for them"
        } else {
            "their bounds and descriptions are lost"
        };
        let message = format!("these fields can't be known without running the code, so {loss}");
        self.report_unknown(message, cause, side);
        let any = Lazy::Ready(Ty::UNKNOWN);
        match member.name() {
            _ if side != Side::Sent => return self.at_site(cause, self.decline("this object")),
            Some(name) => {
                collector.properties.push(Property { optional: true, ..Property::new(self.arena.alloc_str(name), any) })
            }
            None => collector.indexes.push(IndexSignature { key: Ty::STRING, value: any, readonly: false }),
        }
        Ok(())
    }

    /// Whether a schema declares `property` of `object`, and with it each index signature that `object` has.
    pub(in crate::eval) fn is_beside_index(&mut self, object: Ty, property: &Property<'e>) -> bool {
        let is_of_schema = |source: &PropertySource| matches!(source.ty, Lazy::Derived(Ref(Derivation::Schema(..))));
        match self.kind(object) {
            Kind::Object(Object::Validated(..)) => true,
            Kind::Intersection(parts) => parts.iter().all(|&part| match self.members(part) {
                Ok(members) if !members.indexes.is_empty() => {
                    members.property(property.name).is_some_and(|own| self.is_beside_index(part, &own))
                }
                _ => true,
            }),
            _ => property.sources.iter().any(is_of_schema),
        }
    }

    /// The `members` of an exported object, which keep their author's order.
    pub(in crate::eval) fn written_order(&self, ty: Ty, members: &Members<'e>) -> Option<List<&'e Property<'e>>> {
        let Kind::Object(Object::Validated(id, Side::Sent)) = self.kind(ty) else { return None };
        let Form::Object { fields, .. } = &self.constants.schemas.get(id).form else { return None };
        let all = members.properties;
        let property = |name: &str| Some(&all[all.binary_search_by(|property| property.name.cmp(name)).ok()?]);
        Some(fields.0.iter().filter_map(|member| property(member.name()?)).collect())
    }
}

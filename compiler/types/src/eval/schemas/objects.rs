//! The members of zod's objects and records.

use std::sync::Arc;

use super::READABLE;
use crate::constants::{self, Member};
use crate::eval::Evaluator;
use crate::eval::lazy::{Derivation, Lazy};
use crate::eval::members::{Collector, IndexSignature, Members, Property};
use crate::eval::model::{Kind, Object, Ty};
use crate::eval::notes::Noted;
use crate::eval::stop::Outcome;
use crate::facets::Keys;
use crate::libraries::{Form, Schema, SchemaId, Side, Wrapper};
use crate::{Facets, Fault, FaultKind};

impl<'e> Evaluator<'e, '_> {
    pub(in crate::eval) fn schema_members(&mut self, id: SchemaId, side: Side) -> Outcome<'e, Members<'e>> {
        let schema = self.constants.schemas.get(id);
        let mut collector = Collector::default();
        match &schema.form {
            Form::Object { fields, rest } => {
                for member in &fields.0 {
                    self.declare_field(&mut collector, &schema, member, side)?;
                }
                let rest = rest.filter(|&rest| !matches!(self.constants.part(&schema, rest).form, Form::Never));
                if let (Some(rest), []) = (rest, &collector.indexes[..]) {
                    let value = self.deferred_part(&schema, rest, side);
                    collector.indexes.push(IndexSignature { key: Ty::STRING, value, readonly: false });
                }
            }
            &Form::Record { key, value, is_partial } => {
                let keys = key.map_or(Ok(Ty::STRING.into()), |key| self.part_type(&schema, key, side))?.ty;
                let value = self.deferred_part(&schema, value, side);
                self.declare_keys(&mut collector, keys, value, is_partial, side)?;
            }
            _ => {}
        }
        self.finish(collector, |_, group| Ok(group[0]))
    }

    fn declare_field(
        &mut self,
        collector: &mut Collector<'e>,
        object: &Schema<'e>,
        member: &Member<'e>,
        side: Side,
    ) -> Outcome<'e, ()> {
        let cause = match *member {
            Member::Field { ref name, key, doc, value } => {
                let field = self.constants.schema_at(value, object.dialect);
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
        self.warn(Fault::new(FaultKind::UnreadSchema, message, READABLE).at(cause));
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

    /// An exported record keeps the spelling that zod gives it, with `propertyNames`.
    fn declare_keys(
        &mut self,
        collector: &mut Collector<'e>,
        keys: Ty,
        value: Lazy<'e>,
        is_partial: bool,
        side: Side,
    ) -> Outcome<'e, ()> {
        for &key in self.alternatives(keys) {
            let key = match self.key_name(key) {
                Some(_) if side == Side::Sent => Ty::STRING,
                Some(name) => {
                    collector.properties.push(Property {
                        key: Some(key),
                        optional: is_partial,
                        ..Property::new(name, value)
                    });
                    continue;
                }
                None if key.is_top() => Ty::STRING,
                None if self.is_index_key(key) => key,
                None => return self.decline(format_args!("a record with the key `{}`", self.display(key))),
            };
            if collector.indexes.iter().all(|index| index.key != key) {
                collector.indexes.push(IndexSignature { key, value, readonly: false });
            }
        }
        Ok(())
    }

    pub(super) fn record_type(
        &mut self,
        id: SchemaId,
        schema: &Schema<'e>,
        key: Option<constants::Lazy<'e>>,
        side: Side,
    ) -> Outcome<'e, Noted> {
        let record = Noted::from(self.object(Object::Validated(id, side)));
        let (Some(key), &Form::Record { value, is_partial, .. }) = (key, &schema.form) else { return Ok(record) };
        let keys = self.part_type(schema, key, side)?.ty;
        let names: Option<Vec<_>> =
            self.alternatives(keys).iter().map(|&key| Some(self.key_name(key)?.into())).collect();
        let keys = match names {
            Some(names) if side == Side::Sent => {
                let are_required =
                    !is_partial && !self.constants.may_be_absent(&self.constants.part(schema, value), side);
                Keys::Listed { names, are_required }
            }
            None if self.kind(keys) == Kind::String => match self.key_bounds(schema, key, side) {
                Some(bounds) => Keys::Bounded(bounds),
                None => return Ok(record),
            },
            _ => return Ok(record),
        };
        let mut facets = Facets::default();
        facets.bounds.object.keys = Some(Box::new(keys));
        Ok(self.faceted(record, Arc::new(facets)))
    }

    fn key_bounds(
        &self,
        record: &Schema<'e>,
        key: constants::Lazy<'e>,
        side: Side,
    ) -> Option<crate::facets::StringBounds> {
        let mut key = self.constants.part(record, key);
        let mut bounds = crate::facets::StringBounds::default();
        loop {
            key.facets.iter().for_each(|facets| bounds.narrow(&facets.bounds.string));
            key = match key.form {
                Form::Pipe(first, _) if side != Side::Output => self.constants.part(&key, first),
                Form::Wrapped(Wrapper::NonOptional | Wrapper::Catch, inner) | Form::Pipe(_, inner) => {
                    self.constants.part(&key, inner)
                }
                Form::Template(ref parts) => {
                    bounds.patterns.extend(self.constants.template_pattern(parts).map(|it| format!("^{it}$").into()));
                    break;
                }
                _ => break,
            };
        }
        (bounds != Default::default()).then_some(bounds)
    }

    /// The place of each field of an exported object, which keeps its author's order.
    pub(in crate::eval) fn written_order(&self, ty: Ty) -> Option<rustc_hash::FxHashMap<toolc_syntax::Name, usize>> {
        let Kind::Object(Object::Validated(id, Side::Sent)) = self.kind(ty) else { return None };
        let Form::Object { fields, .. } = &self.constants.schemas.get(id).form else { return None };
        Some(fields.0.iter().filter_map(|member| member.name().cloned()).zip(0..).collect())
    }
}

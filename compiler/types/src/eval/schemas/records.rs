//! A library's records, and what they ask of their keys.

use std::sync::Arc;

use crate::eval::Evaluator;
use crate::eval::faults::EvalResult;
use crate::eval::lazy::Lazy;
use crate::eval::members::{Collector, IndexSignature, Property};
use crate::eval::model::{Object, Ty};
use crate::eval::notes::Noted;
use crate::facets::{Keys, NumberBounds, StringBounds};
use crate::libraries::{Coverage, Form, Schema, SchemaId, Side};
use crate::{Facets, Fault, FaultKind};

impl<'e> Evaluator<'e, '_> {
    /// An exported record keeps the spelling that libraries give it, with `propertyNames`.
    pub(super) fn declare_keys(
        &mut self,
        collector: &mut Collector<'e>,
        record: &Schema<'e>,
        side: Side,
    ) -> EvalResult<'e, ()> {
        let Form::Record { value, keys: coverage, .. } = record.form else { return Ok(()) };
        let (keys, value) = (self.key_type_of(record, side)?, self.deferred_part(record, value, side));
        let is_open = coverage == Coverage::Loose && side == Side::Sent;
        let may_lack = side == Side::Sent && !self.requires_keys(record, side) || coverage == Coverage::Some;
        for &key in self.alternatives(keys) {
            let key = match self.key_name(key) {
                Some(_) if side == Side::Sent && !is_open => Ty::STRING,
                Some(name) => {
                    collector.properties.push(Property {
                        key: Some(key),
                        optional: may_lack,
                        ..Property::new(name, value)
                    });
                    continue;
                }
                None if key == Ty::NEVER => continue,
                None if key.is_top() => Ty::STRING,
                None if self.is_index_key(key) => key,
                None => return self.decline(format_args!("a record with the key `{}`", self.display(key))),
            };
            if collector.indexes.iter().all(|index| index.key != key) {
                collector.indexes.push(IndexSignature { key, value, readonly: false });
            }
        }
        if is_open && collector.indexes.is_empty() {
            collector.indexes.push(IndexSignature {
                key: Ty::STRING,
                value: Lazy::Ready(Ty::UNKNOWN),
                readonly: false,
            });
        }
        Ok(())
    }

    fn key_type_of(&mut self, record: &Schema<'e>, side: Side) -> EvalResult<'e, Ty> {
        let Form::Record { key: Some(key), .. } = record.form else { return Ok(Ty::STRING) };
        let keys = self.part_type(record, key, side)?.ty;
        let converts = matches!(self.constants.part(record, key).form, Form::Coerced(_));
        if side != Side::Sent || record.rules().has_numeric_keys || converts {
            return Ok(keys);
        }
        let texts =
            self.map_union(keys, |it, key| Ok(if it.primitive(key) == Some(Ty::NUMBER) { Ty::NEVER } else { key }))?;
        if texts != keys {
            let message =
                format!("this {} takes no number as a key, since the keys of JSON are texts", record.rules().name);
            self.warn(Fault::new(FaultKind::NotSendable, message, "accept a text of digits").at(key.site()));
        }
        Ok(texts)
    }

    fn requires_keys(&self, record: &Schema<'e>, side: Side) -> bool {
        matches!(record.form, Form::Record { value, keys, .. }
            if keys != Coverage::Some && !self.constants.may_be_absent(&self.constants.part(record, value), side))
    }

    pub(super) fn record_type(&mut self, id: SchemaId, schema: &Schema<'e>, side: Side) -> EvalResult<'e, Noted> {
        let record = Noted::from(self.object(Object::Validated(id, side)));
        let Some(keys) = self.key_facet(schema, side)? else { return Ok(record) };
        let mut facets = Facets::default();
        facets.bounds.object.keys = Some(Box::new(keys));
        Ok(self.faceted(record, Arc::new(facets)))
    }

    /// What the index signatures of a record leave unsaid.
    pub(super) fn key_facet(&mut self, record: &Schema<'e>, side: Side) -> EvalResult<'e, Option<Keys>> {
        let Form::Record { key: Some(key), keys: coverage, .. } = record.form else { return Ok(None) };
        let (keys, is_loose) = (self.key_type_of(record, side)?, coverage == Coverage::Loose);
        let names: Option<Vec<_>> =
            self.alternatives(keys).iter().map(|&key| Some(self.key_name(key)?.into())).collect();
        if let Some(names) = names {
            let are_required = self.requires_keys(record, side);
            let is_said = side != Side::Sent || is_loose || names.is_empty();
            return Ok((!is_said).then_some(Keys::Listed { names, are_required }));
        }
        let bounds = self.constants.key_bounds(record, key, side);
        let keys = match keys {
            // The type of a loose record holds every key to the value.
            _ if is_loose && side != Side::Sent => return Ok(None),
            Ty::STRING if bounds.string == StringBounds::default() => return Ok(None),
            Ty::STRING if is_loose => bounds.string.as_pattern().map(Keys::Matching),
            Ty::STRING => Some(Keys::Bounded(bounds.string)),
            Ty::NUMBER if bounds.number == NumberBounds::default() => return Ok(None),
            Ty::NUMBER => {
                let only = |pattern| Keys::Bounded(StringBounds { patterns: vec![pattern], ..Default::default() });
                bounds.number.as_pattern().map(only)
            }
            _ => return Ok(None),
        };
        if keys.is_none() {
            let message = "JSON Schema has no pattern for these keys, so the schema leaves their bounds out";
            self.report_unknown(message, key.site(), side);
        }
        Ok(keys)
    }
}

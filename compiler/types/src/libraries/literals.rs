//! Enums and literals.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolc_syntax::{Doc, ExprKind, Name};

use super::{Form, Reader, Schema};
use crate::Site;
use crate::constants::{Evaluator, Kind, Known, Lazy, Member, Value};

pub(crate) struct Literals<'v> {
    /// Each with the key that the enum has for it.
    pub values: Vec<(Name, Lazy<'v>)>,
    /// The object that lists them, which may be one of TypeScript's enums.
    pub source: Option<Lazy<'v>>,
    /// The comments of that object's members, by their keys.
    pub docs: FxHashMap<Name, (Site, &'v Arc<Doc>)>,
}

impl<'v> Literals<'v> {
    pub(super) fn of(values: impl IntoIterator<Item = Lazy<'v>>) -> Form<'v> {
        Self::keyed(values.into_iter().map(|value| (Name::default(), value)).collect())
    }

    pub(super) fn keyed(values: Vec<(Name, Lazy<'v>)>) -> Form<'v> {
        Form::Literals(Rc::new(Literals { values, source: None, docs: FxHashMap::default() }))
    }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// `listed` is an array or an object of the values. Of an enum whose values can't be known, a string remains.
    pub(super) fn enumeration(&self, reader: Reader, listed: Lazy<'v>, site: Site) -> Schema<'v> {
        let is_named = |it: &toolc_syntax::Expr| matches!(it.kind, ExprKind::Identifier(_) | ExprKind::Member { .. });
        let form = match self.force(listed) {
            Value { kind: Kind::Array(values), .. } => {
                let keyed = values.into_iter().map(|value| Ok((self.text(self.force(value))?, value)));
                keyed.collect::<Known<Vec<_>>>().map(Literals::keyed)
            }
            object @ Value { kind: Kind::Object(_), .. } => match self.enum_values(object, listed) {
                Ok(literals) => Ok(Form::Literals(Rc::new(literals))),
                Err(cause) => return Schema::unread(reader, cause),
            },
            // It may be one of TypeScript's enums, with numbers.
            other if listed.expr().is_some_and(is_named) => return Schema::unread(reader, other),
            other => Err(other),
        };
        form.map(|form| Schema::new(reader, site, form)).unwrap_or_else(|cause| {
            let mut string = Schema::new(reader, site, Form::String);
            string.lacks("this enum's list of values", cause.site);
            string
        })
    }

    fn enum_values(&self, object: Value<'v>, source: Lazy<'v>) -> Known<'v, Literals<'v>> {
        let members = if let Kind::Object(object) = &object.kind { &object.0[..] } else { &[] };
        let docs = members.iter().filter_map(|member| match member {
            Member::Field { name, key, doc, .. } => Some((name.clone(), (*key, (*doc)?))),
            _ => None,
        });
        let (docs, mut values) = (docs.collect(), self.entries(object)?);
        // A numeric enum lists each name under its number too.
        let numbers = values.iter().map(|&(_, value)| self.force(value));
        let numbers: FxHashSet<_> =
            numbers.filter(|value| matches!(value.kind, Kind::Number(_))).filter_map(|value| value.text()).collect();
        values.retain(|(key, _)| !numbers.contains(key));
        Ok(Literals { values, source: Some(source), docs })
    }

    /// The texts of the literals that `schema` lists, itself or in the members of a union, as they are written.
    pub(crate) fn listed_texts(&self, schema: &Schema<'v>, texts: &mut Vec<Name>) {
        let parts = match &schema.form {
            Form::Literals(literals) => {
                return texts.extend(literals.values.iter().filter_map(|it| self.force(it.1).text()));
            }
            Form::Wrapped(_, inner) => std::slice::from_ref(inner),
            Form::Union(members) => members,
            _ => return,
        };
        self.verdict(schema.site, || {
            parts.iter().for_each(|&part| self.listed_texts(&self.part(schema, part), texts));
            true
        });
    }
}

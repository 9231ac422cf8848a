//! Making the fields of one object schema from those of another.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use toolc_syntax::Name;

use super::{Form, Literals};
use crate::Site;
use crate::constants::{Evaluator, Kind, Known, Lazy, Member, Object, Value};

/// The fields that a change concerns.
pub(super) enum Mask {
    All,
    Only(FxHashSet<Name>),
}

impl Mask {
    fn has(&self, name: &str) -> bool {
        match self {
            Mask::All => true,
            Mask::Only(names) => names.contains(name),
        }
    }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn fields_in(&self, shape: Option<&Lazy<'v>>) -> Known<'v, Rc<Object<'v>>> {
        match shape.map(|&shape| self.force(shape)) {
            None => Ok(Rc::default()),
            Some(Value { kind: Kind::Object(fields), .. }) => Ok(Rc::new(fields.settled())),
            Some(other) => Err(other.unusable()),
        }
    }

    /// The fields that an array names.
    pub(super) fn listed_mask(&self, names: Value<'v>) -> Known<'v, Mask> {
        self.array(names)?.into_iter().map(|name| self.text(self.force(name))).collect::<Known<_>>().map(Mask::Only)
    }

    pub(super) fn field_names(&self, fields: &Object<'v>, site: Site) -> Known<'v, Form<'v>> {
        let names = self.entries(Value { site, kind: Kind::Object(fields.clone()) })?.into_iter();
        let values = names.map(|(name, _)| (name.clone(), self.keep(Value { site, kind: Kind::String(name) })));
        Ok(Literals::keyed(values.collect()))
    }
}

/// The fields in `mask` if it `keeps` them, and otherwise the others.
pub(super) fn picked<'v>(fields: &Object<'v>, mask: &Mask, keeps: bool) -> Rc<Object<'v>> {
    let is_kept = |member: &&Member<'v>| member.name().is_none_or(|name| mask.has(name) == keeps);
    Rc::new(Object(fields.0.iter().filter(is_kept).cloned().collect()))
}

pub(super) fn changed<'v>(fields: &Object<'v>, mask: &Mask, change: impl Fn(Lazy<'v>) -> Lazy<'v>) -> Rc<Object<'v>> {
    let mut fields = fields.clone();
    for member in &mut fields.0 {
        if let Member::Field { name, value, .. } = member
            && mask.has(name)
        {
            *value = change(*value);
        }
    }
    Rc::new(fields)
}

//! A schema that is itself JSON may be spread into an object, beside further keywords.

use super::{Form, Schema, SchemaId};
use crate::Site;
use crate::constants::{Evaluator, Kind, Lazy, Member, Object, Value};

/// The field in which such an object holds the schema. Its other fields can't be listed.
const WHOLE: &str = "~spread";

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// What `...schema` copies into an object.
    pub(crate) fn spread_schema(&self, id: SchemaId, site: Site) -> Vec<Member<'v>> {
        let schema = self.schemas.get(id);
        // Whether a copy is optional too depends on the version.
        let is_kept = schema.rules().is_json && !matches!(schema.form, Form::Wrapped(..));
        [Member::Unknown(site)]
            .into_iter()
            .chain(is_kept.then(|| Member::field(WHOLE, Lazy::schema(site, id))))
            .collect()
    }

    /// The schema that `object` is, if it starts with such a spread.
    pub(crate) fn spread_copy(&self, object: &Object<'v>, site: Site) -> Option<Schema<'v>> {
        let [Member::Unknown(_), Member::Field { name, value, .. }, keywords @ ..] = &object.0[..] else { return None };
        if name != WHOLE || keywords.iter().any(|member| member.name().is_some_and(|name| name == WHOLE)) {
            return None;
        }
        let Kind::Schema(id) = self.force(*value).kind else { return None };
        let keywords = self.keep(Value { site, kind: Kind::Object(Object(keywords.to_vec())) });
        Some(self.with_keywords(Schema::clone(&self.schemas.get(id)), keywords))
    }
}

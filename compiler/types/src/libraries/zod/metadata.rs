//! The ways to give a schema metadata other than `.describe(…)` and `.meta(…)`.

use crate::constants::{Evaluator, Kind, Lazy, Library};
use crate::libraries::{Schema, SchemaId};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// zod's JSON Schema reads no other registry.
    pub(super) fn is_global_registry(&self, registry: Lazy<'v>) -> bool {
        matches!(self.force(registry).kind, Kind::Library(Library::Read(_), name) if name == "globalRegistry")
    }

    /// A registry holds the schema itself, so the metadata shows wherever that is used.
    pub(super) fn register(&self, id: SchemaId, metadata: Lazy<'v>) {
        let mut schema = Schema::clone(&self.schemas.get(id));
        self.add_metadata(&mut schema, metadata, &[]);
        self.schemas.replace(id, schema);
    }

    /// The method that zod-to-openapi adds. Only its description is meant for a JSON Schema.
    pub(super) fn add_openapi(&self, schema: &mut Schema<'v>, metadata: Lazy<'v>) {
        if let Kind::Object(metadata) = self.force(metadata).kind
            && let Ok(Some(description)) = metadata.get_written("description")
        {
            self.describe(schema, description);
        }
    }
}

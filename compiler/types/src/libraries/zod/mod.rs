//! The zod reader: what zod 3, zod 4 and zod/mini would build from a chain of calls.

mod checks;
mod constructors;
mod formats;
mod metadata;
mod methods;
mod mistakes;
mod objects;

use super::{Call, Dialect, Effect, Form, Gap, Literals, Schema, SchemaId, Wrapper, regex};

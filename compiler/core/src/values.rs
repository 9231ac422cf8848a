//! The constant evaluator, as the model uses it: its values live as long as the database.

pub(crate) use toolc_types::constants::{Kind, Lazy, Object, Value};

pub(crate) type Evaluator<'host, 'db> = toolc_types::constants::Evaluator<'host, 'db, 'db>;

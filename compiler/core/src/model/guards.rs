//! The guards of a whole app. Each route's module lists them, so that no host can be wired up without one.

use std::collections::BTreeMap;

use toolc_macros::query;

use super::config::config;
use super::entry_points::{auth, middleware};
use super::permissions::stored_rules;
use crate::disk::db::Db;
use crate::program::project::Project;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct AppGuards {
    /// As `runtime/facts.ts` names them. A file that has an error counts.
    pub(crate) names: Vec<String>,
    /// The deny rules of `permissions.json`, for a bundle that runs where that file is not.
    pub(crate) stored_denies: BTreeMap<String, Vec<String>>,
}

#[query(fact)]
pub(crate) fn app_guards(db: &dyn Db, project: Project) -> AppGuards {
    let files = [("auth", auth(db, project)), ("middleware", middleware(db, project))];
    let files = files.into_iter().filter(|(_, file)| *file != Ok(None)).map(|(name, _)| name.to_owned());
    let text = stored_rules(db, project).text(db).as_deref().unwrap_or_default();
    let stored: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
    let denies: BTreeMap<String, Vec<String>> = serde_json::from_value(stored["deny"].clone()).unwrap_or_default();
    AppGuards {
        names: files.chain(config(db, project).iter().flat_map(|it| it.guards.clone())).collect(),
        stored_denies: denies.into_iter().filter(|(_, rules)| !rules.is_empty()).collect(),
    }
}

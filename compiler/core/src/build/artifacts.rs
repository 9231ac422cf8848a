//! The files that `typegen` and `build` keep in `.b4/`.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::outputs::Writer;
use crate::build::app::{App, CompiledRoute};
use crate::disk::db::Database;
use crate::render::declarations;

const MANIFEST: &str = "tools.json";

/// Brings every artifact up to date, except those of routes with an error, and removes what is no longer needed.
pub(crate) fn write_all(db: &Database, app: &App, writer: &Writer) {
    let (declarations_db, manifests_db) = (db.clone(), db.clone());
    rayon::join(
        move || declarations::write(&declarations_db, app, writer),
        move || manifests_db.map(&app.routes, |_, route| write_manifest(app, route, writer)),
    );
    if !app.may_miss_routes {
        let live =
            app.routes.iter().filter(|route| !app.shared.is_empty() || !route.local.is_empty() || !app.is_sound(route));
        writer.remove_others("routes", &live.map(|it| it.route.slug.as_str()).collect(), MANIFEST);
    }
}

pub(crate) fn write_manifest(app: &App, route: &CompiledRoute, writer: &Writer) {
    let tools = app.tools_of(route);
    if tools.is_empty() || !app.is_sound(route) {
        return;
    }
    let mut hasher = DefaultHasher::new();
    tools.iter().for_each(|tool| tool.digest.hash(&mut hasher));
    writer.put_rendered(&format!("routes/{}/{MANIFEST}", route.route.slug), hasher.finish(), || {
        let mut text = String::with_capacity(tools.iter().map(|tool| tool.entry.len() + 2).sum::<usize>() + 3);
        for (index, tool) in tools.iter().enumerate() {
            text.extend([if index == 0 { "{\n" } else { ",\n" }, &tool.entry]);
        }
        text + "\n}\n"
    });
}

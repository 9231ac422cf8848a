//! The digest of each kind of fact. It covers all that a reader can learn from the query of that name.

use super::units::Context;
use crate::disk::{Dir, File, entry_kind};
use crate::model::config::config;
use crate::model::guards::app_guards;
use crate::model::route::shared_tools;
use crate::program::ambient::Ambients;
use crate::program::modules::{
    barrel_files, barrel_names, body, declaration, export, file_kind, has_statements, precedes, surface,
};
use crate::program::project::Project;
use crate::program::reach::package_digest;
use crate::program::resolve::{lookup_folder, resolve_in};
use crate::program::tsconfig::tsconfig;
use crate::record::{Fact, PathId, digest};

pub(super) fn digest_of(cx: Context, fact: &Fact) -> u64 {
    let db = cx.db;
    let project = |app: &PathId| Project::with_id(db, *app);
    let (file, dir) = (|id: &PathId| File::with_id(db, *id), |id: &PathId| Dir::with_id(db, *id));
    match fact {
        Fact::Entry(folder, name) => digest(&entry_kind(db, dir(folder), name.clone())),
        Fact::Flavour(app) => digest(project(app).flavour(db).name),
        Fact::Tsconfig(app) => digest(tsconfig(db, project(app))),
        Fact::LookupFolder(app, folder) => digest(&lookup_folder(db, project(app), dir(folder)).key(db)),
        Fact::Resolved(app, folder, format, specifier) => {
            digest(&resolve_in(db, project(app), dir(folder), *format, specifier.clone()))
        }
        Fact::Package(entry) => package_digest(db, file(entry)),
        Fact::FileKind(id) => digest(&file_kind(db, file(id))),
        Fact::HasStatements(id) => digest(&has_statements(db, file(id))),
        Fact::Declaration(id, name) => digest(declaration(db, file(id), name.clone())),
        &Fact::Body(id, item, index) => digest(body(db, file(&id), toolc_syntax::NodeId { item, index })),
        Fact::Precedes(id, first, second) => digest(&precedes(db, file(id), *first, *second)),
        Fact::Surface(id) => digest(surface(db, file(id))),
        Fact::Export(app, id, name) => digest(export(db, project(app), file(id), name.clone())),
        Fact::BarrelFiles(app, id) => barrel_files(db, project(app), file(id)).files_digest,
        Fact::BarrelNames(app, id) => barrel_names(db, project(app), file(id)).names_digest,
        Fact::Ambient(app, name) => digest(&Ambients::of(db, project(app)).get(name)),
        Fact::Config(app) => digest(config(db, project(app))),
        Fact::Guards(app) => digest(app_guards(db, project(app))),
        Fact::SharedFiles(app) => {
            let tools = shared_tools(db, project(app));
            digest(&(Vec::from_iter(tools.files.iter().map(|file| file.key(db))), &tools.diagnostics))
        }
        Fact::Answer(app, tool) => digest(&cx.answer(*app, *tool).map(|answer| answer.map(|(_, digest)| digest))),
    }
}

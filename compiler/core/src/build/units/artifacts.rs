//! The files of `typegen`: manifests and declarations. A route with an error keeps its old files.

use super::Work;
use crate::build::compiled::{app, compiled_route, layout, members};
use crate::build::lists::Tally;
use crate::build::writer::{MANIFESTS, Mode, Writer};
use crate::diagnostics::Code;
use crate::disk::{Dir, Listed, depend_on};
use crate::record::{Look, Signal};
use crate::render::declarations::{Declarations, is_spare_shard};
use crate::render::manifest::manifest;

fn manifest_name(slug: &str) -> String {
    format!("{MANIFESTS}/{slug}/tools.json")
}

impl Work<'_> {
    pub(super) fn write(&mut self, mode: Mode, write: impl FnOnce(&mut Writer)) {
        let mut writer = Writer::new(self.db, self.project.output_dir(self.db), mode, &self.session.restores);
        write(&mut writer);
        let has_failed = writer.diagnostics.iter().any(|it| it.code == Code::Unwritable);
        self.count(Tally::FailedWrite, has_failed);
        // Only a unit that found a difference depends on the goal. Correct files are correct under any goal.
        if !writer.diagnostics.is_empty() {
            depend_on(self.db, if has_failed { Signal::NextBuild } else { Signal::Goal });
        }
        self.report(&writer.diagnostics);
        self.output.written = writer.log;
    }

    fn write_artifacts(&mut self, write: impl FnOnce(&mut Writer)) {
        self.write(self.turn.map_or(Mode::Compare, Mode::Write), write);
    }

    pub(super) fn manifest(&mut self, dir: Dir) {
        let (app, route) = (app(self.db, self.project), compiled_route(self.db, self.project, dir));
        if app.is_sound(route) {
            let (name, tools) = (manifest_name(&route.route.slug), app.tools_of(route));
            self.write_artifacts(|writer| match &tools[..] {
                [] => writer.remove_with_folder(&name),
                tools => writer.put(&name, &manifest(tools)),
            });
        }
    }

    /// Removes the manifests of routes that are gone, and spare shards.
    pub(super) fn sweep(&mut self) {
        let (db, slugs, layout) = (self.db, self.project.slugs(), layout(self.db, self.project));
        db.disk().look_afresh(Look::Stat, &self.project.output_dir(db).join(MANIFESTS));
        // It depends only on removed routes, so that adding one does not rerun it over all the others.
        depend_on(db, slugs.losses());
        if layout.may_miss_routes {
            return;
        }
        let is_live = |slug: &&String| db.inventory().givers(&slugs.gift(db.keys(), slug)) > 0;
        self.write_artifacts(|writer| {
            for slug in writer.list(MANIFESTS, Listed::Folder).iter().filter(|slug| !is_live(slug)) {
                writer.remove_with_folder(&manifest_name(slug));
            }
            for name in writer.list("", Listed::File).iter().filter(|name| is_spare_shard(name, layout.shards)) {
                writer.remove(name);
            }
        });
    }

    /// In a small app the main files hold every route's members, and in a large one they refer to the shards.
    pub(super) fn declarations(&mut self, shard: Option<u32>) {
        let (db, project) = (self.db, self.project);
        let (app, layout) = (app(db, project), layout(db, project));
        let mut dirs = project.declared_routes(shard).entries(db);
        dirs.sort_by_key(|dir| dir.path(db).as_str());
        let members = dirs.into_iter().map(|dir| members(db, project, dir).clone());
        let mut declarations = Declarations::new(app, members.collect(), layout.shards, shard);
        self.write_artifacts(|writer| {
            let names = declarations.file_names();
            // Every route refers to the shared tools, so an error among those touches them all.
            let has_shared_error = !app.shared_errors.is_empty() || app.shared.iter().any(|tool| tool.call.is_none());
            if (layout.may_miss_routes || has_shared_error) && writer.has(&names[0]) {
                return;
            } else if declarations.has_errors() {
                declarations.keep_old(&names.map(|name| writer.old_text(&name)).concat());
            }
            for (name, text) in declarations.files(db) {
                match text {
                    Some(text) => writer.put(&name, &text),
                    None => writer.remove(&name),
                }
            }
        });
    }
}

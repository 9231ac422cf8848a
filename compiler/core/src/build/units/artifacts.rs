//! The files of `typegen`: manifests and declarations. A route with an error keeps those that it has.

use std::sync::Arc;

use super::{Context, Retry, Work};
use crate::build::writer::{MANIFESTS, Mode, Writer};
use crate::diagnostics::Code;
use crate::disk::{Dir, Listed};
use crate::model::route::slug_key;
use crate::program::project::Project;
use crate::record::{Job, Look};
use crate::render::declarations::{Declarations, has_shard, is_spare_shard, shard_of};
use crate::render::manifest::manifest;
use crate::render::route_members::{Members, route_members};

fn manifest_name(slug: &str) -> String {
    format!("{MANIFESTS}/{slug}/tools.json")
}

impl Work<'_> {
    pub(super) fn write(&mut self, mode: Mode, write: impl FnOnce(&mut Writer)) {
        let mut writer = Writer::new(&self.db.disk, self.project.output_dir(self.db), mode, &self.cx.session.restores);
        write(&mut writer);
        let has_failed = writer.diagnostics.iter().any(|it| it.code == Code::Unwritable);
        let retry = if has_failed { Retry::Soon } else { Retry::NextRun };
        self.outcome.retry = (!writer.diagnostics.is_empty()).then_some(retry);
        self.report(&writer.diagnostics);
        self.outcome.written = writer.log;
        self.outcome.digest = Some(0);
    }

    fn write_artifacts(&mut self, write: impl FnOnce(&mut Writer)) {
        self.write(self.turn.map_or(Mode::Compare, Mode::Write), write);
    }

    pub(super) fn manifest(&mut self, dir: Dir) {
        let (app, route) = (self.cx.app(self.project), self.cx.route(self.project, dir));
        if app.is_sound(&route) {
            let (name, tools) = (manifest_name(&route.route.slug), app.tools_of(&route));
            self.write_artifacts(|writer| match &tools[..] {
                [] => writer.remove_with_folder(&name),
                tools => writer.put(&name, &manifest(tools)),
            });
        }
    }

    /// Removes the manifests of routes that are gone, and spare shards. It also runs whenever a route has gone.
    pub(super) fn sweep(&mut self) {
        let (app, layout, inventory) = (self.unit.app, self.cx.layout(self.project), &self.cx.session.inventory);
        self.db.disk.look_afresh(Look::Stat, &self.project.output_dir(self.db).join(MANIFESTS));
        if layout.may_miss_routes {
            return;
        }
        let is_live = |slug: &str| inventory.routes_with_slug(app, slug_key(slug)).any(|route| route.slug == slug);
        self.write_artifacts(|writer| {
            for slug in writer.list(MANIFESTS, Listed::Folder).iter().filter(|slug| !is_live(slug)) {
                writer.remove_with_folder(&manifest_name(slug));
            }
            for name in writer.list("", Listed::File).iter().filter(|name| is_spare_shard(name, layout.shards)) {
                writer.remove(name);
            }
        });
    }

    pub(super) fn members(&mut self, dir: Dir) {
        let members = self.cx.compute_members(self.project, dir);
        self.need([match self.cx.layout(self.project).shards {
            1 => Job::Declarations,
            shards => Job::Shard(shard_of(&members.pathname, shards)),
        }]);
        self.set_digest(&members);
        self.set_value(members);
    }

    /// The main files. In a small app they hold every route's members, and in a large one they refer to the shards.
    pub(super) fn declarations(&mut self) {
        self.write_declarations(None);
    }

    pub(super) fn shard(&mut self, index: u32) {
        // A spare one lives on while a route that has not run again still names it.
        if has_shard(self.cx.layout(self.project).shards, index) {
            self.write_declarations(Some(index));
        }
    }

    fn write_declarations(&mut self, shard: Option<u32>) {
        let (cx, db, project) = (self.cx, self.db, self.project);
        let (app, layout) = (cx.app(project), cx.layout(project));
        let dirs =
            self.owners().into_iter().filter_map(|(_, job)| if let Job::Members(id) = job { Some(id) } else { None });
        let mut dirs: Vec<_> = dirs.collect();
        dirs.sort_by_key(|&dir| db.disk.path(dir));
        let members = dirs.into_iter().map(|dir| {
            cx.value(Job::Members(dir).of(self.unit.app), || cx.compute_members(project, Dir::with_id(db, dir)))
        });
        let mut declarations = Declarations::new(&app, members.collect(), layout.shards, shard);
        self.write_artifacts(|writer| {
            let names = declarations.file_names();
            // Every route refers to the shared tools, so an error among those touches them all.
            let is_frozen = layout.may_miss_routes || app.shared.iter().any(|tool| tool.call.is_none());
            if is_frozen && writer.has(&names[0]) {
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

impl Context<'_> {
    fn compute_members(self, project: Project, dir: Dir) -> Arc<Members> {
        Arc::new(route_members(self.db, &self.app(project), &self.route(project, dir)))
    }
}

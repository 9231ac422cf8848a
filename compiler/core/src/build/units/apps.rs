//! Which apps there are, and whether their settings can be used.

use camino::Utf8Path;

use super::Work;
use crate::build::inventory::Kept;
use crate::diagnostics::{Code, Diagnostic};
use crate::disk::db::Db;
use crate::disk::{Dir, packages};
use crate::flavour::B4;
use crate::model::config::usable_config;
use crate::model::discover::{app_around, folders_to_search, is_app, no_app_below};
use crate::record::{Job, PathId};
use crate::render::finding::Finding;

const LOCK_FILES: [&str; 5] = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"];

impl Work<'_> {
    /// The root of the record. It gathers the apps that the search finds, to say so if there is none.
    pub(super) fn workspace(&mut self) {
        let (db, session) = (self.db, self.cx.session);
        if let Err(diagnostic) = self.find_apps(&session.options.cwd) {
            self.outcome.findings.push(Finding::new(db, &session.options.cwd, B4, &diagnostic));
        }
        for root in &session.included {
            if let Some(project) = app_around(db, root).ok().filter(|project| project.root(db) == root) {
                self.need_unit(Job::App.of(project.id(db)));
            }
        }
        self.set_digest(&());
    }

    fn find_apps(&mut self, cwd: &Utf8Path) -> Result<(), Diagnostic> {
        let disk = self.db.disk();
        if !cwd.is_absolute() || !disk.exists(cwd) || !disk.system.stat(cwd).is_ok_and(|stat| stat.is_dir) {
            return Err(Diagnostic::new(Code::NoApp, format!("`{cwd}` is not a folder")).help("correct `--cwd`"));
        }
        if self.cx.session.options.workspace {
            self.need([Job::Search]);
            return if self.owners().is_empty() { Err(no_app_below(cwd)) } else { Ok(()) };
        }
        let root = app_around(self.db, cwd)?.id(self.db);
        self.need_unit(Job::App.of(root));
        self.outcome.kept = Some(Kept::Main(root));
        Ok(())
    }

    /// One folder of a workspace, which may be an app.
    pub(super) fn search(&mut self) {
        let (db, cwd) = (self.db, &self.cx.session.options.cwd);
        let dir = Dir::with_id(db, self.unit.app);
        if is_app(db, dir) {
            self.need([Job::App]);
            self.need_unit(Job::Workspace.of(db.disk.id(cwd)));
        }
        folders_to_search(db, cwd, dir).iter().for_each(|path| self.need_unit(Job::Search.of(db.disk.id(path))));
        self.set_digest(&());
    }

    /// With broken settings it needs nothing, and so no artifact is touched.
    pub(super) fn app(&mut self) {
        let db = self.db;
        // An install can swap a package behind an unchanged path. The lock file says when.
        let mut lock_files = self.project.root(db).ancestors().flat_map(|it| LOCK_FILES.map(|name| it.join(name)));
        lock_files.any(|path| packages(db).follow_lock_file(&path));

        let app_dir: Result<PathId, _> = usable_config(db, self.project).map(|config| db.disk.id(&config.app_dir));
        self.outcome.kept = Some(Kept::App { is_configured: app_dir.is_ok() });
        self.set_digest(&());
        self.need([Job::LoadChecks]);
        match app_dir {
            Err(diagnostic) => self.report([&diagnostic]),
            Ok(app_dir) => {
                self.need([Job::Ambients, Job::RouteFolder(app_dir), Job::SharedFolder, Job::Layout, Job::RouteList]);
                self.need([Job::Shared, Job::AppChecks, Job::DeployChecks(None)]);
                self.need([Job::Sweep, Job::Declarations, Job::Deployment]);
            }
        }
    }
}

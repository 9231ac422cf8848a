//! Which apps there are, and whether their settings can be used.

use camino::Utf8Path;

use super::Work;
use crate::build::lists::Trait;
use crate::diagnostics::{Code, Diagnostic};
use crate::disk::{Dir, depend_on, packages};
use crate::flavour::B4;
use crate::model::config::{config_file, usable_config};
use crate::model::discover::{app_around, folders_to_search, is_app, no_app_below};
use crate::program::project::Project;
use crate::record::{Job, Signal};
use crate::render::located::LocatedDiagnostic;

const LOCK_FILES: [&str; 5] = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"];

impl Work<'_> {
    /// The root of the record.
    pub(super) fn workspace(&mut self) {
        let (db, session) = (self.db, self.session);
        if let Err(diagnostic) = self.find_apps(&session.options.cwd) {
            self.output.diagnostics.push(LocatedDiagnostic::new(db, &session.options.cwd, B4, &diagnostic));
        }
        depend_on(db, Signal::Included);
        for root in &session.included {
            if let Some(project) = app_around(db, root).ok().filter(|project| project.root(db) == root) {
                self.need_unit(Job::App.of(project));
            }
        }
    }

    fn find_apps(&mut self, cwd: &Utf8Path) -> Result<(), Diagnostic> {
        let (db, dir) = (self.db, self.project.dir());
        if !cwd.is_absolute() || !db.disk().exists(cwd) || !db.system().stat(cwd).is_ok_and(|stat| stat.is_dir) {
            return Err(Diagnostic::new(Code::NoApp, format!("`{cwd}` is not a folder")).help("correct `--cwd`"));
        }
        if self.session.options.workspace {
            self.need([Job::Search]);
            return if dir.apps_below().len(db) == 0 { Err(no_app_below(cwd)) } else { Ok(()) };
        }
        let project = app_around(db, cwd)?;
        self.need_unit(Job::App.of(project));
        self.give(dir.app_around(), &project);
        Ok(())
    }

    /// One folder of a workspace, which may be an app.
    pub(super) fn search(&mut self, dir: Dir) {
        let (db, cwd) = (self.db, &self.session.options.cwd);
        if is_app(db, dir) {
            self.need([Job::App]);
            self.give(self.session.cwd(db).apps_below(), &Project(dir.0));
        }
        folders_to_search(db, cwd, dir).iter().for_each(|path| self.need_unit(Job::Search.of(Project::at(db, path))));
    }

    /// If the app's settings are broken, this starts no further units, so no artifact is touched.
    pub(super) fn app(&mut self) {
        let (db, project) = (self.db, self.project);
        // An install can swap a package behind an unchanged path. The lock file says when.
        let mut lock_files = project.root(db).ancestors().flat_map(|it| LOCK_FILES.map(|name| it.join(name)));
        lock_files.any(|path| packages(db).follow_lock_file(&path));

        self.give(self.session.cwd(db).apps(), &project);
        self.need([Job::LoadChecks]);
        match usable_config(db, project) {
            Err(diagnostic) => self.report([&diagnostic]),
            Ok(config) => {
                config_file(db, project).into_iter().for_each(|file| self.report_ignores(file));
                self.give(project.traits(), &Trait::UsableSettings);
                self.need([Job::Ambients, Job::RouteFolder(Dir::at(db, &config.app_dir)), Job::SharedFolder]);
                self.need([Job::Layout, Job::Checker, Job::AppChecks, Job::DeployChecks(None)]);
                self.need([Job::Sweep, Job::Declarations(None), Job::Deployment]);
                // Few apps state the result type of every tool.
                if config.has_output_schemas {
                    self.expect_checker();
                }
            }
        }
    }
}

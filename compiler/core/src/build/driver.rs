//! The one way into the compiler, for the CLI, the watcher and the plugins: apply changes, then build.

use std::mem;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

use crate::build::app::{App, Session};
use crate::build::artifacts::{self};
use crate::build::checker::Checker;
use crate::build::outputs::{Output, WriterLog};
use crate::build::stamp::Stamp;
use crate::build::{AppSummary, Build, Goal, Options};
use crate::diagnostics::{Code, Diagnostic};
use crate::disk::db::{Database, Runs, on_pool};
use crate::disk::{self, Changes, EntryKind, Folders, Look, real_path};
use crate::flavour::B4;
use crate::model::discover::{AppRoot, app_around, apps_below};
use crate::model::tool::Engine;
use crate::render::deployment::Deployment;
use crate::render::report::reports;
use crate::text::relative;

pub struct Driver {
    pub(crate) db: Database,
    pub(crate) options: Options,
    pub(crate) checker: Checker,
    pub(crate) apps: Vec<Built>,
    no_app: Option<Diagnostic>,
    /// The roots of apps to build besides those that the options name.
    included: Vec<Utf8PathBuf>,
    changes: Changes,
    /// The goal of the last build, if what it left can be revised.
    settled_goal: Option<Goal>,
    /// With the number of paths that had been read when they were listed.
    folders: Option<(usize, Arc<Folders>)>,
    are_folders_reported: bool,
    is_last_build: bool,
}

pub(crate) struct Built {
    pub(crate) app: App,
    summary: AppSummary,
}

impl Driver {
    pub fn new(mut options: Options) -> Driver {
        options.cwd = real_path(&options.cwd).unwrap_or(options.cwd);
        let (checker, apps, changes) = Default::default();
        Driver {
            db: Database::new(),
            options,
            checker,
            apps,
            no_app: None,
            included: Vec::new(),
            changes,
            settled_goal: None,
            folders: None,
            are_folders_reported: false,
            is_last_build: false,
        }
    }

    /// The working directory, as a real path.
    pub fn cwd(&self) -> &Utf8Path {
        &self.options.cwd
    }

    /// The root of the app at or above `folder`, whether or not it is one that is built.
    pub fn app_root_around(&self, folder: &Utf8Path) -> Option<Utf8PathBuf> {
        app_around(&self.db, folder).ok().map(|root| root.path)
    }

    /// From the next build on, builds the app at `root` too, for as long as there is one. Returns whether it is new.
    pub fn include_app(&mut self, root: &Utf8Path) -> bool {
        let is_new = self.included.iter().all(|known| known != root);
        if is_new {
            self.included.push(root.to_owned());
            self.settled_goal = None;
        }
        is_new
    }

    /// For a process that builds once: returns from the stamp file if nothing has changed, and otherwise leaves one.
    pub fn typegen_once(&mut self) -> Build {
        if !self.options.cache {
            return self.build_once(Goal::TYPEGEN);
        }
        on_pool(move || {
            let stamp = self.discover().ok().map(|roots| Stamp::new(&self.options, &roots));
            if let Some(apps) = stamp.as_ref().and_then(Stamp::unchanged) {
                return Build { apps, cached: true, ..Build::default() };
            }
            let build = self.build_once(Goal::TYPEGEN);
            if let Some(stamp) = stamp.filter(|_| build.diagnostics.is_empty()) {
                stamp.save(&self.db, self.apps.iter().map(|built| &*built.app.outputs), &build.apps);
            }
            build
        })
    }

    /// Like [`Self::build`], but keeps less for a next build, and so is quicker.
    pub fn build_once(&mut self, goal: Goal) -> Build {
        self.is_last_build = true;
        self.build(goal)
    }

    pub fn build(&mut self, goal: Goal) -> Build {
        on_pool(move || {
            self.db.runs.lock().clear();
            let changes = mem::take(&mut self.changes);
            let is_local = !changes.is_structural && self.settled_goal == Some(goal);
            if !is_local {
                self.find_apps();
                self.folders = None;
            }
            let logs = self.build_apps(goal, is_local.then_some(&changes));
            // A failed write is tried again by the next survey.
            self.settled_goal = logs.iter().all(|log| log.diagnostics.is_empty()).then_some(goal);
            self.report(&changes, &logs)
        })
    }

    /// `toolc build`: checks, and only if no app has an error writes the artifacts and the entries.
    pub fn build_entries(&mut self, clean: bool) -> Build {
        let checked = self.build_once(Goal::CHECK);
        on_pool(move || {
            for Built { app, summary } in self.apps.iter_mut().filter(|built| built.app.is_configured) {
                let found = app.deployment_checks(&self.db);
                summary.errors |= found.iter().any(Diagnostic::is_error);
                app.diagnostics.extend(found);
            }
            let Driver { db, apps, .. } = &*self;
            let has_errors = checked.has_errors() || apps.iter().any(|built| built.summary.errors);
            let plans: Vec<_> = apps.iter().map(|built| Deployment::plan(db, &built.app)).collect();
            let may_write = !has_errors && plans.iter().all(Result::is_ok);
            let logs = apps.iter().zip(plans).map(|(Built { app, .. }, plan)| match plan {
                Ok(plan) if may_write => {
                    let writer = app.outputs.writer(Output::Write);
                    artifacts::write_all(db, app, &writer);
                    plan.write(db, &writer, clean);
                    writer.finish()
                }
                plan => WriterLog { diagnostics: Vec::from_iter(plan.err()), ..WriterLog::default() },
            });
            let build = self.report(&Changes::default(), &logs.collect::<Vec<_>>());
            self.settled_goal = None;
            build
        })
    }

    fn discover(&self) -> Result<Vec<AppRoot>, Diagnostic> {
        let cwd = self.cwd();
        if !cwd.is_absolute() || !cwd.is_dir() {
            return Err(Diagnostic::new(Code::NoApp, format!("`{cwd}` is not a folder")).help("correct `--cwd`"));
        }
        if self.options.workspace {
            apps_below(&self.db, cwd)
        } else {
            app_around(&self.db, cwd).map(|root| vec![root])
        }
    }

    fn find_apps(&mut self) {
        let roots = self.discover();
        self.no_app = roots.as_ref().err().cloned();
        let mut old = mem::take(&mut self.apps);
        let mut roots = roots.unwrap_or_default();
        for folder in &self.included {
            let root = app_around(&self.db, folder).ok();
            roots.extend(root.filter(|root| root.path == *folder && !roots.contains(root)));
        }
        for root in roots {
            let known = old.iter().position(|built| built.app.root == root).map(|index| old.swap_remove(index));
            self.apps
                .push(known.unwrap_or_else(|| Built { app: App::new(&self.db, root), summary: AppSummary::default() }));
        }
    }

    fn build_apps(&mut self, goal: Goal, local_changes: Option<&Changes>) -> Vec<WriterLog> {
        let mut session = Session {
            checker: self.options.checker.then_some(&mut self.checker),
            is_last_build: self.is_last_build,
            reads_cache: self.options.cache,
            writes_cache: self.options.cache && goal.output == Output::Write,
        };
        let db = &mut self.db;
        let logs = self.apps.iter_mut().map(|Built { app, summary }| {
            let revised = local_changes.and_then(|changes| app.revise(db, &changes.edited));
            if revised.as_ref().is_some_and(Vec::is_empty) {
                return WriterLog::default();
            }
            let outputs = app.outputs.clone();
            let writer = outputs.writer(goal.output);
            if let Some(routes) = revised {
                db.map(&routes, |_, &index| artifacts::write_manifest(app, &app.routes[index], &writer));
                return writer.finish();
            }
            app.survey(db, &mut session);
            if app.is_configured && goal.output != Output::Skip {
                artifacts::write_all(db, app, &writer);
            }
            if goal.checks {
                app.add_checks(db);
            }
            if goal == Goal::CHECK {
                app.add_load_checks(db);
            }
            *summary = summarize(db, app);
            writer.finish()
        });
        logs.collect()
    }

    fn report(&self, changes: &Changes, logs: &[WriterLog]) -> Build {
        let cwd = self.cwd();
        let of_apps = self.apps.iter().zip(logs).flat_map(|(Built { app, .. }, log)| {
            app.diagnostics.iter().chain(&log.diagnostics).map(|diagnostic| (app.root.flavour, diagnostic))
        });
        let names = |paths: &mut dyn Iterator<Item = &Utf8PathBuf>| {
            let mut names: Vec<_> = paths.map(|path| relative(path, cwd)).collect();
            names.sort_unstable();
            names.dedup();
            names
        };
        let summaries = self.apps.iter().zip(logs).map(|(Built { summary, .. }, log)| AppSummary {
            errors: summary.errors || !log.diagnostics.is_empty(),
            ..summary.clone()
        });
        Build {
            apps: summaries.collect(),
            diagnostics: reports(&self.db, cwd, self.no_app.iter().map(|diagnostic| (B4, diagnostic)).chain(of_apps)),
            changed: names(&mut changes.paths.iter()),
            written: names(&mut logs.iter().flat_map(|log| &log.written)),
            removed: names(&mut logs.iter().flat_map(|log| &log.removed)),
            recompiled: self.db.runs.count("tool"),
            cached: false,
        }
    }

    /// Takes up whatever has changed at these absolute paths. Returns whether a build is due.
    pub fn apply(&mut self, paths: &[Utf8PathBuf]) -> bool {
        on_pool(move || {
            let folders = self.source_folders();
            let mut sources = Vec::new();
            for path in paths {
                match self.apps.iter().map(|built| &built.app.outputs).find(|outputs| path.starts_with(&outputs.dir)) {
                    Some(outputs) => self.changes.is_structural |= outputs.notice(path),
                    None => sources.extend(folders.links_to(path).iter().chain([path]).cloned()),
                }
            }
            disk::refresh(&mut self.db, &sources, &folders, &mut self.changes);
            self.is_due()
        })
    }

    /// Compares all that was read or written with the disk. Returns whether a build is due.
    pub fn rescan(&mut self) -> bool {
        on_pool(move || {
            disk::rescan(&mut self.db, &mut self.changes);
            for Built { app, .. } in &self.apps {
                self.changes.is_structural |= app.outputs.notice(&app.outputs.dir);
            }
            self.is_due()
        })
    }

    fn is_due(&self) -> bool {
        self.changes.is_structural || !self.changes.edited.is_empty()
    }

    fn source_folders(&mut self) -> Arc<Folders> {
        let paths_read = self.db.disk.len();
        let known = self.folders.take().filter(|(count, _)| *count == paths_read);
        self.are_folders_reported &= known.is_some();
        self.folders.insert(known.unwrap_or_else(|| (paths_read, Arc::new(Folders::of(&self.db))))).1.clone()
    }

    /// Every folder in which a change can matter, artifacts' included, if they may differ from the last answer.
    /// Some may not exist.
    pub fn folders_to_watch(&mut self) -> Option<Vec<Utf8PathBuf>> {
        let sources = self.source_folders();
        if mem::replace(&mut self.are_folders_reported, true) {
            return None;
        }
        let outputs = self.apps.iter().flat_map(|Built { app, .. }| {
            let manifests = app.outputs.dir.join("routes");
            let routes: Vec<_> = app.routes.iter().map(|it| manifests.join(&it.route.slug)).collect();
            [app.outputs.dir.clone(), manifests].into_iter().chain(routes)
        });
        Some(sources.iter().map(Utf8Path::to_owned).chain(outputs).collect())
    }

    /// Every file that was read and every folder that was listed, with those that were looked for in vain.
    pub fn files_and_folders_read(&self) -> (Vec<Utf8PathBuf>, Vec<Utf8PathBuf>) {
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        self.db.disk.for_each_seen(|look, path, _| {
            let path = Utf8Path::new(path);
            let is_file = match look {
                Look::Text | Look::Stat => true,
                Look::Listing => false,
                Look::Presence if path.exists() => return,
                Look::Presence => {
                    matches!(path.extension(), Some("ts" | "tsx" | "mts" | "cts" | "js" | "mjs" | "cjs" | "json"))
                }
            };
            if is_file { &mut files } else { &mut folders }.push(path.into());
        });
        (files, folders)
    }

    /// Ends the checker's process, and waits for it. The next build that needs one starts another.
    pub fn stop_checker(&mut self) {
        self.checker = Checker::default();
    }

    /// A handle with which another thread can follow a build.
    pub fn progress(&self) -> Progress {
        Progress(self.db.runs.clone())
    }
}

pub struct Progress(Arc<Runs>);

impl Progress {
    pub fn tools_compiled(&self) -> usize {
        self.0.count("tool")
    }
}

fn summarize(db: &Database, app: &App) -> AppSummary {
    let compiled = || app.tools().filter(|tool| tool.diagnostics.is_empty());
    let routes = || app.routes.iter().map(|it| &it.route).filter(|route| route.entry.is_some());
    AppSummary {
        root: app.root.path.clone(),
        flavour: app.root.flavour.name.into(),
        output_dir: app.outputs.dir.clone(),
        routes: app.routes.len(),
        stateful_routes: routes().filter(|route| route.dir.kind_of(db, "state.ts") == Some(EntryKind::File)).count(),
        tools: compiled().count(),
        checker_tools: compiled().filter(|tool| tool.engine == Engine::Checker).count(),
        errors: app.diagnostics.iter().any(Diagnostic::is_error),
    }
}

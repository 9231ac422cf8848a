//! A project written from one string, with a driver that is told of each edit.

use std::collections::BTreeMap;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;
use tempfile::TempDir;

use crate::disk::{Os, System};
use crate::text::relative;
use crate::{Build, Driver, Explanation, Goal, Options, Role};

pub(crate) struct Fixture {
    pub(crate) root: Utf8PathBuf,
    pub(crate) driver: Driver,
    _folder: TempDir,
}

impl Fixture {
    /// `//- /path` opens each file of `text`. An ES module `package.json` is there unless `text` has its own.
    pub(crate) fn new(text: &str) -> Fixture {
        Fixture::with(text, |_| {})
    }

    /// The checker is off unless `adjust` turns it on.
    pub(crate) fn with(text: &str, adjust: impl FnOnce(&mut Options)) -> Fixture {
        let folder = tempfile::Builder::new().prefix("toolc test é ").tempdir().unwrap();
        let root = Os.real_path(Utf8Path::from_path(folder.path()).unwrap()).unwrap();
        let mut options = Options { cwd: root.clone(), workspace: false, checker: false, cache: true };
        write_file(&root.join("package.json"), r#"{ "type": "module" }"#);
        for file in text.split("//- /").skip(1) {
            let (path, text) = file.split_once('\n').unwrap_or((file, ""));
            write_file(&root.join(path), text);
        }
        adjust(&mut options);
        Fixture { root, driver: Driver::new(options), _folder: folder }
    }

    pub(crate) fn write(&mut self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        let hint = hint_for(&path);
        write_file(&path, contents);
        self.driver.apply(&[hint]);
    }

    pub(crate) fn replace(&mut self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} has no {from:?}");
        self.write(path, text.replace(from, to));
    }

    pub(crate) fn remove(&mut self, path: &str) {
        let path = self.root.join(path);
        if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) }.unwrap();
        self.driver.apply(&[path]);
    }

    pub(crate) fn rename(&mut self, from: &str, to: &str) {
        let (from, to) = (self.root.join(from), self.root.join(to));
        let hint = hint_for(&to);
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::rename(&from, &to).unwrap();
        self.driver.apply(&[from, hint]);
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub(crate) fn exists(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    pub(crate) fn build(&mut self) -> Build {
        self.driver.build(Goal::TYPEGEN)
    }

    /// Forgets all that the driver knows, as a new process would.
    pub(crate) fn restart(&mut self) {
        self.driver = Driver::on(self.driver.db.system().clone(), self.driver.session.options.clone());
    }

    /// As a process that builds once.
    pub(crate) fn once(&mut self, goal: Goal) -> Build {
        self.restart();
        self.driver.build_once(goal)
    }

    pub(crate) fn typegen_once(&mut self) -> Build {
        self.once(Goal::TYPEGEN)
    }

    pub(crate) fn build_entries(&mut self, clean: bool) -> Build {
        if clean {
            self.driver.clean_build_folder();
        }
        self.driver.build(Goal::BUILD)
    }

    /// Builds, and fails on any diagnostic.
    #[track_caller]
    pub(crate) fn build_ok(&mut self) -> Build {
        let build = self.build();
        assert!(build.diagnostics.is_empty(), "{}", self.render(&build));
        build
    }

    /// The diagnostics of a build, as a terminal without colour shows them.
    pub(crate) fn diagnostics(&mut self, goal: Goal) -> String {
        let build = self.driver.build(goal);
        self.render(&build)
    }

    pub(crate) fn render(&self, build: &Build) -> String {
        let texts: Vec<_> =
            build.diagnostics.iter().map(|it| anstream::adapter::strip_str(&it.rendered).to_string()).collect();
        texts.join("\n\n").replace(self.root.as_str(), "<root>")
    }

    /// The files for which `query` ran in the last build.
    pub(crate) fn reran(&self, query: &str) -> Vec<String> {
        let db = &self.driver.db;
        let mut files: Vec<_> = db
            .runs()
            .0
            .all()
            .flat_map(|runs| runs.clone())
            .filter(|run| run.0 == query)
            .map(|run| relative(run.1.path(db), &self.root))
            .collect();
        files.sort();
        files
    }

    pub(crate) fn manifest(&self, slug: &str) -> Value {
        serde_json::from_str(&self.read(&format!(".b4/routes/{slug}/tools.json"))).unwrap()
    }

    pub(crate) fn tool_names(&self, slug: &str) -> Vec<String> {
        self.manifest(slug).as_object().unwrap().keys().cloned().collect()
    }

    /// Everything in `.b4` but the caches. A folder has no text.
    pub(crate) fn artifacts(&self) -> BTreeMap<String, String> {
        let mut found = BTreeMap::new();
        let mut folders = vec![self.root.join(".b4"), self.root.join("apps/other/.b4")];
        while let Some(folder) = folders.pop() {
            for path in folder.read_dir_utf8().into_iter().flatten().map(|entry| entry.unwrap().into_path()) {
                if path.ends_with("cache") {
                    continue;
                }
                found.insert(relative(&path, &self.root), fs::read_to_string(&path).unwrap_or_default());
                if path.is_dir() {
                    folders.push(path);
                }
            }
        }
        found.retain(|name, _| !name.ends_with(".b4/routes"));
        found
    }
}

pub(crate) fn write_file(path: &Utf8Path, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// All that a watcher hears when `path` is written: the topmost folder that has to be made for it, or else itself.
fn hint_for(path: &Utf8Path) -> Utf8PathBuf {
    path.ancestors().find(|path| path.parent().is_some_and(Utf8Path::exists)).unwrap().to_owned()
}

/// The `index.ts` of an agent route under `src/app`, with `settings` beside the model. `before` may import.
pub(crate) fn agent_route(dir: &str, before: &str, settings: &str) -> String {
    format!(
        "//- /src/app/{dir}/index.ts\nimport {{ agent }} from \"@b4run/sdk\"\n{before}\n\
         export default agent({{ model: \"m\", {settings} }})\n"
    )
}

/// A described tool for each name.
pub(crate) fn tool_files(folder: &str, names: &[&str]) -> String {
    names.iter().map(|name| format!("//- /{folder}/{name}.ts\n/** Does it. */\nexport default () => 1\n")).collect()
}

impl Fixture {
    /// The route after a `check` of the app, or its rendered errors.
    pub(crate) fn try_explain(&mut self, pathname: &str, role: Option<Role>) -> Result<Explanation, String> {
        self.driver.build(Goal::CHECK);
        let route = self.driver.app_views().next().unwrap().route(pathname);
        route
            .and_then(|it| it.explain(role))
            .map_err(|diagnostics| self.render(&Build { diagnostics, ..Build::default() }))
    }

    #[track_caller]
    pub(crate) fn explain(&mut self, pathname: &str) -> Explanation {
        self.try_explain(pathname, None).unwrap_or_else(|errors| panic!("{errors}"))
    }

    /// The names of the route's tools after its scope, between spaces.
    #[track_caller]
    pub(crate) fn offered(&mut self, pathname: &str) -> String {
        self.explain(pathname).tools.into_iter().map(|tool| tool.name).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn check_codes(&mut self) -> Vec<String> {
        self.driver.build(Goal::CHECK).diagnostics.iter().map(|it| it.code.clone()).collect()
    }
}

//! Replaces the tools that the native evaluator declined with the checker's answers.

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;
use toolc_types::Checked;

use super::{App, Session};
use crate::build::checker::{Checker, CheckerError, Request};
use crate::diagnostics::Code;
use crate::disk::db::{Database, Db};
use crate::disk::{Dir, File, Look};
use crate::model::config::wants_output_schemas;
use crate::model::tool::Tool;

impl App {
    pub(super) fn ask_checker(&mut self, db: &Database, session: &mut Session) {
        let declined: Vec<_> = self.tools().filter(|tool| tool.is_declined).map(|tool| tool.file).collect();
        if declined.is_empty() {
            return;
        }
        let cache = (session.reads_cache, session.writes_cache);
        let answers = session.checker.as_deref_mut().map(|checker| self.derive_with(db, checker, &declined, cache));
        let project = self.project;
        let (answers, failure) = match answers {
            Some(Ok(answers)) => (declined.into_iter().zip(answers).collect(), None),
            Some(Err(error)) => (Vec::new(), Some(error)),
            None => (Vec::new(), None),
        };
        let checked = db.map_short(&answers, |db, (file, checked): &(File, Checked)| {
            (*file, Arc::new(Tool::from_checker(db, project, *file, checked)))
        });
        let checked: FxHashMap<_, _> = checked.into_iter().collect();
        let tools = self.shared.iter_mut().chain(self.routes.iter_mut().flat_map(|route| &mut route.local));
        for tool in tools.filter(|tool| tool.is_declined) {
            *tool = checked.get(&tool.file).cloned().unwrap_or_else(|| Arc::new(unanswered(tool, failure.as_ref())));
        }
    }

    /// The checker's answers for `tools`. What it read becomes part of what the build has read.
    pub(crate) fn derive_with(
        &self,
        db: &Database,
        checker: &mut Checker,
        tools: &[File],
        (reads_cache, write_cache): (bool, bool),
    ) -> Result<Vec<Checked>, CheckerError> {
        let paths = |files: &[File]| files.iter().map(|file| file.path(db).to_owned()).collect::<Vec<Utf8PathBuf>>();
        let project = self.project;
        let mut ambient = project.ambient_files(db).clone();
        ambient.retain(|file| !tools.contains(file));
        ambient.iter().chain(tools).for_each(|&file| _ = db.structural().insert(file));
        let cache_file = self.outputs.cache_dir().join("checker");
        let request = Request {
            root: &self.root.path,
            compiler_options: &project.tsconfig(db).options,
            ambient_files: &paths(&ambient),
            tools: &paths(tools),
            wants_outputs: wants_output_schemas(db, project),
            cache_file: reads_cache.then_some(&cache_file),
            write_cache,
        };
        loop {
            let answers = checker.derive(&request, &|path| File::at(db, path).id(db))?;
            let known = db.disk.len();
            db.map_short(&answers.files, |db, path| follow(db, path));
            answers.missing.iter().for_each(|path| db.disk.probes.record(Look::Presence, path));
            // A file first seen only now may have changed since the checker read it. Asking again settles that.
            if db.disk.len() == known {
                return Ok(answers.tools);
            }
        }
    }
}

fn follow(db: &Database, path: &Utf8Path) {
    if path.is_dir() {
        Dir::at(db, path);
    } else {
        db.structural().insert(File::at(db, path));
    }
}

/// Says, at each construct that was declined, why the checker gave no answer.
fn unanswered(tool: &Tool, failure: Option<&CheckerError>) -> Tool {
    let mut tool = tool.clone();
    for diagnostic in tool.diagnostics.iter_mut().filter(|it| it.code == Code::NeedsChecker) {
        let way_out = match failure {
            Some(CheckerError { cause, help }) => format!("{cause}\n{help}"),
            None => "leave out `--no-checker`, so that TypeScript's checker answers".into(),
        };
        diagnostic.help =
            if diagnostic.help.is_empty() { way_out } else { format!("{way_out}\nor {}", diagnostic.help) };
    }
    tool
}

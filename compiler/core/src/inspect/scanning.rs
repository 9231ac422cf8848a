//! What a scan takes from the compiler: its disk, its threads, the tools of an app, and frames for its diagnostics.

use std::ops::Range;

use camino::Utf8PathBuf;

use crate::build::compiled::whole_app;
pub use crate::diagnostics::Code;
use crate::diagnostics::{Diagnostic, Place};
use crate::disk::File;
pub use crate::disk::db::on_pool;
pub use crate::disk::{Listed, Lock, Os, Removal, Stat, System};
use crate::render::ignores::ignore_diagnostics;
use crate::render::located::{AffectedTool, LocatedDiagnostic, Reach, bytes_of};
use crate::render::rendered::{RenderedDiagnostic, render_located};
use crate::{AppView, Driver, flavour};

/// A diagnostic whose place is a file, or bytes of one.
pub struct ScanDiagnostic {
    pub code: Code,
    pub message: String,
    pub help: String,
    pub place: Option<(Utf8PathBuf, Option<Range<usize>>)>,
    pub tool: Option<AffectedTool>,
}

pub struct CompiledTool {
    pub name: String,
    pub path: Utf8PathBuf,
    /// Its member of `tools.json`.
    pub entry: String,
    /// What keeps that from being whole.
    pub diagnostics: Vec<ScanDiagnostic>,
}

impl Driver {
    /// With those of the `toolc-ignore` comments in `commented`, for [`crate::apply_ignores`].
    pub fn render(&self, diagnostics: &[ScanDiagnostic], commented: &[Utf8PathBuf]) -> Vec<RenderedDiagnostic> {
        let locate = |diagnostic| LocatedDiagnostic::new(&self.db, self.cwd(), flavour::B4, &diagnostic);
        let comments = commented.iter().flat_map(|path| ignore_diagnostics(&self.db, File::at(&self.db, path)));
        render_located(comments.map(locate).chain(diagnostics.iter().map(|it| {
            let place = it.place.clone().map(|(path, range)| match range {
                Some(range) => Place::Range(File::at(&self.db, &path).id(), range),
                None => Place::Path(path),
            });
            let diagnostic = Diagnostic { place, ..Diagnostic::new(it.code, &it.message).help(&it.help) };
            let reach = it.tool.clone().map(|tool| Reach { tool, input: None });
            LocatedDiagnostic { reach, ..locate(diagnostic) }
        })))
    }
}

impl AppView<'_> {
    pub fn compiled_tools(self) -> Vec<CompiledTool> {
        self.driver.query(|db| {
            let diagnostic = |it: &Diagnostic| {
                let place =
                    it.place.as_ref().map(|place| bytes_of(db, place)).map(|(path, range)| (path.into(), range));
                let (message, help) = (it.message.clone(), it.help.clone());
                ScanDiagnostic { code: Code::IncompleteTool, message, help, place, tool: None }
            };
            let app = whole_app(db, self.project);
            let tools = app.tools().filter(|tool| tool.call.is_some() || tool.is_declined).map(|tool| {
                let diagnostics = tool.diagnostics.iter().chain(tool.warnings.iter().filter(|_| tool.hides_schema()));
                let (name, path, entry) = (tool.name.to_string(), tool.file.path(db).into(), tool.entry.to_string());
                CompiledTool { name, path, entry, diagnostics: diagnostics.map(diagnostic).collect() }
            });
            tools.collect()
        })
    }
}

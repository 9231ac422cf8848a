//! Files in a `tools` folder that look like tools, and are not taken as such.

use toolc_types::ToolSource;

use crate::diagnostics::{Code, Diagnostic};
use crate::disk::db::Db;
use crate::disk::{Dir, EntryKind, File};
use crate::program::host::FileHost;
use crate::program::project::Project;
use crate::text::{SOURCE_EXTENSIONS, relative};
use crate::values::{Evaluator, Kind, Value};

const MOST_WRAPPERS: u8 = 3;

/// The file's name without its extension, unless that says that it holds types or tests.
pub(crate) fn source_stem(name: &str) -> Option<&str> {
    let stem =
        SOURCE_EXTENSIONS.iter().find_map(|it| name.strip_suffix(it)?.strip_suffix('.')).filter(|it| !it.is_empty())?;
    (![".d", ".test", ".spec"].iter().any(|suffix| stem.ends_with(suffix))).then_some(stem)
}

/// A warning for each. Below a route's `tools`, a folder with an `index.ts` is a route of its own.
pub(crate) fn skipped_tools(db: &dyn Db, project: Project, tools: Dir, is_local: bool) -> Vec<Diagnostic> {
    let (mut warnings, mut pending) = (Vec::new(), vec![tools]);
    while let Some(dir) = pending.pop() {
        for entry in dir.entries(db).iter().filter(|entry| entry.kind == EntryKind::File && entry.is_utf8) {
            let Some(stem) = source_stem(&entry.name).filter(|stem| !stem.starts_with('_')) else { continue };
            let is_skipped = match entry.name.ends_with(".ts") {
                true => dir != tools,
                // With a `.ts` file of its name beside it, it is that file's output.
                false => dir.kind_of(db, &format!("{stem}.ts")).is_none(),
            };
            let file = is_skipped.then(|| dir.file(db, &entry.name)).flatten();
            warnings.extend(file.and_then(|file| warning(db, project, tools, file, stem)));
        }
        let names = dir.folders(db).filter(|name| !name.starts_with(['_', '.']) && *name != "node_modules");
        let folders = names.filter_map(|name| dir.subdir(db, name));
        pending.extend(folders.filter(|folder| !is_local || folder.kind_of(db, "index.ts").is_none()));
    }
    warnings
}

pub(crate) fn warning(db: &dyn Db, project: Project, tools: Dir, file: File, stem: &str) -> Option<Diagnostic> {
    let host = FileHost::new(db, project, file);
    let (evaluator, reader) = (Evaluator::new(&host), Evaluator::for_tool(&host));
    let site = match reader.tool_source(host.home, &[]) {
        // Other tool files may export its definitions.
        ToolSource { found: None, .. } => return None,
        ToolSource { found: Some((site, _)), definition: Some(definition), .. } if definition.is_tool() => site,
        _ => evaluator.export(host.home, "default").filter(|it| looks_like_a_tool(&evaluator, &it.1, MOST_WRAPPERS))?.0,
    };
    let name = relative(file.path(db), tools.path(db));
    let (reason, help) = match name.rsplit_once('/') {
        Some((folder, _)) => {
            let stem = if stem == "index" { folder.rsplit('/').next().unwrap_or(stem) } else { stem };
            ("it is in a subfolder", format!("move it to `tools/{stem}.ts`, or re-export its default from there"))
        }
        None => ("it is not a `.ts` file", format!("rename it to `{stem}.ts`")),
    };
    let help = help + "\nif it is no tool, start its name or its folder's with `_`";
    let message = format!("`{name}` looks like a tool, and is skipped because {reason}");
    Some(Diagnostic::new(Code::SkippedTool, message).at(site).help(help))
}

/// A function, an object with `run`, or a call that wraps one of those.
fn looks_like_a_tool<'db>(evaluator: &Evaluator<'_, 'db>, value: &Value<'db>, wrappers: u8) -> bool {
    match &value.kind {
        Kind::Function(_) => true,
        Kind::Object(_) => matches!(evaluator.member(value.clone(), "run", value.site).kind, Kind::Function(_)),
        Kind::Call { arguments, .. } if wrappers > 0 => {
            arguments.iter().any(|&argument| looks_like_a_tool(evaluator, &evaluator.force(argument), wrappers - 1))
        }
        _ => false,
    }
}

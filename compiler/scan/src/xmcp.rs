//! The files that xmcp makes tools of.

use camino::{Utf8Path, Utf8PathBuf};
use toolc_core::join;
use toolc_core::scanning::{Code, ScanDiagnostic};
use toolc_types::{FileId, Surveyor};

use crate::program::Program;

/// Those in its folder of tools, and any other whose metadata is typed as a tool's.
pub fn tool_files(program: &Program, surveyor: &Surveyor, diagnostics: &mut Vec<ScanDiagnostic>) -> Vec<FileId> {
    let packages = program.packages.folders.iter().filter_map(|folder| program.packages.at(folder));
    let packages = packages.filter(|it| it.dependency("xmcp").is_some());
    let folders: Vec<_> = packages.flat_map(|it| tool_folders(program, surveyor, &it.folder, diagnostics)).collect();
    let mut files: Vec<_> =
        folders.iter().flat_map(|it| program.paths_below(it)).map(|it| program.file_at(it)).collect();
    let is_typed =
        |file: &FileId| ["ToolMetadata", "xmcp"].iter().all(|word| program.source(*file).text.contains(word));
    let typed: Vec<_> =
        program.candidates.iter().copied().filter(|file| is_typed(file) && !files.contains(file)).collect();
    files.extend(typed);
    files
}

fn tool_folders(
    program: &Program,
    surveyor: &Surveyor,
    package: &Utf8Path,
    diagnostics: &mut Vec<ScanDiagnostic>,
) -> Vec<Utf8PathBuf> {
    let configs = ["xmcp.config.ts", "xmcp.config.json"].map(|name| package.join(name));
    let config = configs.iter().find(|path| program.system.stat(path).is_ok());
    match config.and_then(|path| surveyor.setting(program.file_at(path), &["paths", "tools"])) {
        Some(Ok(serde_json::Value::String(folder))) => return vec![join(package, &folder)],
        Some(Ok(serde_json::Value::Bool(false))) => return Vec::new(),
        Some(Err(site)) => diagnostics.push(ScanDiagnostic {
            code: Code::UnknownTool,
            message: "xmcp's folder of tools can't be known without running the code".into(),
            help: "write `paths.tools` as a constant".into(),
            place: Some(program.place(site)),
            tool: None,
        }),
        _ => {}
    }
    vec![package.join("src").join("tools"), package.join("tools")]
}

//! toolc's own apps, whose tools the compiler gives.

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value as Json, json};
use toolc_core::scanning::{Code, ScanDiagnostic, System};
use toolc_core::{Driver, Goal, Options, relative};
use toolc_types::SchemaGap;

use crate::program::Program;
use crate::{Origin, Tool};

const SDKS: [&str; 3] = ["toolc", "@b4run/sdk", "@dawn-ai/sdk"];
const CONFIGS: [&str; 2] = ["b4.config.ts", "dawn.config.ts"];

/// Many packages have a `src/tools`. One is an app if it says so. One without another tool also is, if the scan is of
/// that package or its workspace depends on toolc.
fn roots(program: &Program, paths: &[Utf8PathBuf], has_tools: impl Fn(&Utf8Path) -> bool) -> Vec<Utf8PathBuf> {
    let named: Vec<_> = paths.iter().filter_map(|path| Some(program.packages.at(path)?.folder.clone())).collect();
    let is_app = |folder: &Utf8PathBuf| {
        let has = |name| program.paths_below(&folder.join("src").join(name)).next().is_some();
        let has_config = || CONFIGS.iter().any(|name| program.system.stat(&folder.join(name)).is_ok());
        let has_sdk =
            || program.packages.at(folder).is_some_and(|it| SDKS.iter().any(|name| it.dependency(name).is_some()));
        let is_meant = || named.contains(folder) || SDKS.iter().any(|it| program.packages.is_dependency(folder, it));
        (has("tools") || has("app")) && has_sdk() || has_config() || has("tools") && is_meant() && !has_tools(folder)
    };
    let mut folders: Vec<_> = program.packages.folders.iter().chain(&named).cloned().collect();
    folders.sort();
    folders.dedup();
    folders.into_iter().filter(is_app).collect()
}

/// The compiler's help may name a flag that a scan lacks.
fn for_scan(help: &str) -> String {
    let line = |it| if str::contains(it, "--no-checker") { "a scan runs no checker; `toolc check` does" } else { it };
    Vec::from_iter(help.lines().map(line)).join("\n")
}

pub fn add_apps(
    system: Arc<dyn System>,
    program: &Program,
    paths: &[Utf8PathBuf],
    tools: &mut Vec<Tool>,
    diagnostics: &mut Vec<ScanDiagnostic>,
) -> Driver {
    let mut driver =
        Driver::on(system, Options { cwd: program.cwd.into(), workspace: false, checker: false, cache: false });
    let unfollowed = diagnostics.iter().filter(|it| it.code == Code::UnknownTool).filter_map(|it| it.place.as_ref());
    let places = unfollowed.chain(tools.iter().map(|tool| &tool.origin.place));
    let roots = roots(program, paths, |folder| places.clone().any(|place| place.0.starts_with(folder)));
    if roots.is_empty() {
        return driver;
    }
    roots.iter().for_each(|root| _ = driver.include_app(root));
    driver.build(Goal::INSPECT);
    let apps = driver.app_views().filter(|app| roots.iter().any(|root| root == app.root()));
    let compiled = apps.flat_map(|app| app.compiled_tools().into_iter().map(move |tool| (app.root(), tool)));
    let compiled: Vec<_> = compiled.filter(|it| paths.iter().any(|path| it.1.path.starts_with(path))).collect();
    let files: FxHashSet<_> = compiled.iter().map(|it| relative(&it.1.path, program.cwd)).collect();
    let surveyed = tools.extract_if(.., |tool| files.contains(&tool.file));
    let surveyed: FxHashMap<_, _> = surveyed.map(|it| ((it.origin.place.0, it.name), it.origin.place.1)).collect();
    diagnostics.retain(|diagnostic| diagnostic.tool.as_ref().is_none_or(|tool| !files.contains(&tool.file)));
    let raw = |json: &Json| serde_json::value::to_raw_value(json).expect("it is JSON").into();
    for (root, compiled) in compiled {
        let entry: Json = serde_json::from_str(&format!("{{{}}}", compiled.entry)).unwrap_or_default();
        let (entry, source) = (&entry[&compiled.name], program.source(program.file_at(&compiled.path)));
        let default = || source.text.find("export default").map(|start| start..start + "export default".len());
        let export = surveyed.get(&(compiled.path.clone(), compiled.name.clone())).cloned().unwrap_or_else(default);
        let tool = Tool {
            file: relative(&compiled.path, program.cwd),
            line: source.line(export.as_ref().map_or(0, |it| it.start)),
            title: entry["title"].as_str().map(str::to_owned),
            description: entry["description"].as_str().unwrap_or_default().into(),
            parameters: raw(entry.get("parameters").unwrap_or(&json!({ "type": "object" }))),
            output_schema: entry.get("outputSchema").map(raw),
            annotations: entry.get("annotations").cloned(),
            is_complete: compiled.diagnostics.is_empty(),
            tokens: 0,
            origin: Origin {
                package: relative(root, program.cwd),
                place: (compiled.path, export),
                fields: Vec::new(),
                gaps: Vec::from_iter(entry.get("parameters").is_none().then(SchemaGap::everywhere)),
                is_schema_whole: compiled.diagnostics.is_empty(),
                is_compiled: true,
            },
            name: compiled.name,
        };
        diagnostics.extend(compiled.diagnostics.into_iter().map(|diagnostic| ScanDiagnostic {
            tool: tool.affected(None),
            help: for_scan(&diagnostic.help),
            ..diagnostic
        }));
        tools.push(tool);
    }
    driver
}

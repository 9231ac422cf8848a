//! Imports of a package from within itself, through `imports` or its own name.
//!
//! Those often point into `outDir`, which holds the last build or nothing. tsc takes the source instead.

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Map, Value};

use super::{Lookup, Typing};
use crate::disk::{Dir, File};
use crate::text::{join, star_match};

impl Lookup<'_> {
    /// The source of the output that `specifier` names, if it names one.
    pub(super) fn own_source(&self, specifier: &str, conditions: &[String]) -> Option<Utf8PathBuf> {
        let outputs: Vec<_> = ["declarationDir", "outDir"].iter().filter_map(|it| self.tsconfig.string(it)).collect();
        if outputs.is_empty() || self.folder.iter().any(|name| name == "node_modules") {
            return None;
        }
        let (package, text) = self.folder.ancestors().find_map(|folder| {
            Some((folder, File::at(self.db, &folder.join("package.json")).text(self.db).as_ref().ok()?))
        })?;
        let manifest: Value = serde_json::from_str(text).ok().filter(|_| self.tsconfig.folder.starts_with(package))?;
        let (entry, star) = entry(&manifest, specifier)?;
        let mut targets = Vec::new();
        collect_targets(entry, conditions, &mut targets);
        let paths = targets.into_iter().map(|target| join(package, &target.replace('*', &star)));
        let sources = paths.map_while(|path| {
            let rest = outputs.iter().find_map(|output| path.strip_prefix(output).ok())?;
            Some(Utf8Path::new(self.tsconfig.string("rootDir")?).join(rest))
        });
        sources.into_iter().find_map(|path| {
            let name =
                [(".d.ts", ".js"), (".d.mts", ".mjs"), (".d.cts", ".cjs")].iter().find_map(|(declaration, script)| {
                    Some(path.file_name()?.strip_suffix(declaration)?.to_owned() + script)
                });
            self.file_in(Dir::at(self.db, path.parent()?), name.as_deref().or(path.file_name())?, Typing::Typed)
        })
    }
}

/// The entry of `imports` or `exports` for `specifier`, and what its `*` stands for.
fn entry<'a>(manifest: &'a Value, specifier: &str) -> Option<(&'a Value, String)> {
    if specifier.starts_with('#') {
        return best_match(manifest["imports"].as_object()?, specifier);
    }
    let rest = specifier.strip_prefix(manifest["name"].as_str()?)?;
    match manifest["exports"].as_object().filter(|map| map.keys().any(|key| key.starts_with('.'))) {
        Some(subpaths) => best_match(subpaths, &format!(".{rest}")),
        None => rest.is_empty().then(|| (&manifest["exports"], String::new())),
    }
}

fn best_match<'a>(entries: &'a Map<String, Value>, name: &str) -> Option<(&'a Value, String)> {
    let matches = entries.iter().filter_map(|(key, entry)| Some((star_match(key, name)?, key.len(), entry)));
    matches.max_by_key(|&((rank, _), length, _)| (rank, length)).map(|((_, star), _, entry)| (entry, star.to_owned()))
}

/// In the order in which they are tried.
fn collect_targets<'a>(entry: &'a Value, conditions: &[String], targets: &mut Vec<&'a str>) {
    match entry {
        Value::String(target) => targets.push(target),
        Value::Array(entries) => entries.iter().for_each(|entry| collect_targets(entry, conditions, targets)),
        Value::Object(entries) => {
            let applies = |name: &String| name == "types" || name == "default" || conditions.contains(name);
            entries.iter().filter(|it| applies(it.0)).for_each(|it| collect_targets(it.1, conditions, targets));
        }
        _ => {}
    }
}

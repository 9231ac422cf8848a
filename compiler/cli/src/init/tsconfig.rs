//! Brings the generated declarations into the project's TypeScript program, and leaves every other file in it.

use std::path::PathBuf;

use camino::{Utf8Path, Utf8PathBuf};
use jsonc_parser::cst::CstInputValue;
use oxc_resolver::{ResolveOptions, Resolver};
use serde_json::{Value, json};
use toolc_core::{join, relative};

use super::Plan;
use super::json::JsonFile;

impl Plan {
    pub(super) fn tsconfig(&mut self, root: &Utf8Path, declarations: &str) -> Result<(), String> {
        let path = root.join("tsconfig.json");
        let Some(top) = JsonFile::read(&path)? else {
            self.create(path, &format!("{:#}\n", new_tsconfig(root, declarations)));
            return Ok(());
        };
        let Some(file) = governing(top)? else {
            self.notes.push(format!("add \"{declarations}\" to the `include` of the tsconfig that covers src/"));
            return Ok(());
        };
        let resolved = Resolver::new(ResolveOptions::default())
            .resolve_tsconfig(&file.path)
            .map_err(|error| format!("cannot read {}: {error}", file.path))?;
        let from_root = |paths: &Option<Vec<PathBuf>>| -> Option<Vec<String>> {
            let paths = paths.as_ref()?.iter().filter_map(|path| path.to_str());
            Some(paths.map(|path| relative(&join(root, path), root)).collect())
        };
        let (include, files) = (from_root(&resolved.include), from_root(&resolved.files));
        let (folder, _) = declarations.split_once('/').unwrap_or_default();
        let covering = [declarations.to_owned(), format!("{folder}/*.d.ts"), format!("{folder}/**/*")];
        if include.iter().chain(&files).flatten().any(|pattern| covering.contains(pattern)) {
            return Ok(());
        }

        if let Some(own) = file.object.array_value("include") {
            own.append(declarations.into());
        } else if file.object.get("include").is_some() || !resolved.diagnostics().is_empty() {
            self.notes.push(format!("add \"{declarations}\" to the `include` of {}", relative(&file.path, root)));
            return Ok(());
        } else {
            // An `include` replaces the inherited or the default one, so it has to repeat it.
            let default = if files.is_none() { vec!["**/*".to_owned()] } else { Vec::new() };
            let implied = include.unwrap_or(default);
            let patterns = implied.iter().map(|it| if it.is_empty() { "." } else { it }).chain([declarations]);
            file.object.append("include", CstInputValue::Array(patterns.map(Into::into).collect()));
        }
        self.update(&file);
        Ok(())
    }
}

/// A tsconfig further up has governed the folder so far, and its options stay in force.
fn new_tsconfig(root: &Utf8Path, declarations: &str) -> Value {
    let include = ["src", declarations];
    match root.ancestors().skip(1).map(|folder| folder.join("tsconfig.json")).find(|path| path.is_file()) {
        Some(base) => json!({ "extends": relative(&base, root), "include": include }),
        None => json!({
            "compilerOptions":
                { "strict": true, "target": "es2023", "module": "nodenext", "skipLibCheck": true, "noEmit": true },
            "include": include,
        }),
    }
}

/// `top` itself, or where it only refers to others, the one beside it that includes `src`.
fn governing(top: JsonFile) -> Result<Option<JsonFile>, String> {
    let list = |file: &JsonFile, name| -> Vec<Value> {
        let elements = file.object.array_value(name).map(|array| array.elements()).unwrap_or_default();
        elements.iter().filter_map(|element| element.to_serde_value()).collect()
    };
    let references = list(&top, "references");
    let has_lists = ["files", "include"].iter().any(|name| top.object.get(name).is_some());
    if references.is_empty() || !has_lists || !list(&top, "files").is_empty() || !list(&top, "include").is_empty() {
        return Ok(Some(top));
    }
    let root = top.path.parent().unwrap_or(&top.path);
    let paths: Vec<Utf8PathBuf> = references.iter().filter_map(|it| Some(join(root, it["path"].as_str()?))).collect();
    for path in paths.iter().filter(|path| path.parent() == Some(root) && path.is_file()) {
        let is_in_src =
            |pattern: &Value| pattern.as_str().is_some_and(|it| join(root, it).starts_with(root.join("src")));
        if let Some(file) = JsonFile::read(path)?.filter(|file| list(file, "include").iter().any(is_in_src)) {
            return Ok(Some(file));
        }
    }
    Ok(None)
}

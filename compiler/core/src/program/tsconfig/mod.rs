//! Reads the tsconfig that governs an app, with its `extends` chain.

mod files;

use camino::{Utf8Path, Utf8PathBuf};
use jsonc_parser::common::Ranged;
use jsonc_parser::{ParseOptions, ast};
use serde_json::{Map, Value};
use toolc_macros::query;
use toolc_syntax::Dialect;

pub(crate) use self::files::FileSet;
use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::Db;
use crate::disk::{Failure, File, packages};
use crate::program::broken::unreadable_file;
use crate::program::project::Project;
use crate::text::join;

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub(crate) struct TsConfig {
    /// Where type roots are sought from.
    pub(crate) folder: Utf8PathBuf,
    /// The merged `compilerOptions`, with every path made absolute.
    pub(crate) options: Map<String, Value>,
    pub(crate) files: FileSet,
    pub(crate) exact_optional_property_types: bool,
    pub(crate) strict_function_types: bool,
}

impl TsConfig {
    pub(crate) fn string(&self, option: &str) -> Option<&str> {
        self.options.get(option)?.as_str()
    }

    pub(crate) fn strings(&self, option: &str) -> impl Iterator<Item = &str> {
        strings(self.options.get(option))
    }

    /// Whether TypeScript takes the file for a module even if it imports and exports nothing.
    pub(crate) fn forces_module(&self, path: &Utf8Path) -> bool {
        let is_node = self.string("module").is_some_and(|module| module.to_ascii_lowercase().starts_with("node"));
        let detection = self.string("moduleDetection").unwrap_or(if is_node { "force" } else { "auto" });
        Dialect::of(path.as_str()) != Dialect::Declaration
            && match detection.to_ascii_lowercase().as_str() {
                "force" => true,
                "legacy" => false,
                _ => matches!(path.extension(), Some("mts" | "cts")),
            }
    }
}

pub(crate) fn strings(list: Option<&Value>) -> impl Iterator<Item = &str> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

/// The nearest `tsconfig.json` at or above `root`. If it only refers to others, the one of those that covers `src`.
#[query(fact)]
pub(crate) fn tsconfig(db: &dyn Db, project: Project) -> Result<TsConfig, Diagnostic> {
    let root = project.root(db);
    let mut candidates = root.ancestors().map(|folder| File::at(db, &folder.join("tsconfig.json")));
    let Some(file) = candidates.find(|file| *file.text(db) != Err(Failure::Missing)) else {
        return Ok(Merged::default().finish(root));
    };
    let merged = Merger::read(db, file)?;
    let references = merged.references.clone();
    let nearest = merged.finish(file.folder(db));
    let sample = root.join("src/tools/tool.ts");
    if nearest.files.includes(&sample) {
        return Ok(nearest);
    }
    let mut referenced = references.into_iter().filter_map(|path| {
        let file = File::at(db, &if path.extension() == Some("json") { path } else { path.join("tsconfig.json") });
        Some(Merger::read(db, file).ok()?.finish(file.folder(db)))
    });
    Ok(referenced.find(|it| it.files.includes(&sample)).unwrap_or(nearest))
}

#[derive(Default)]
struct Merged {
    options: Map<String, Value>,
    /// The folder of the file that set `paths`.
    paths_folder: Utf8PathBuf,
    /// `files`, `include` and `exclude`.
    lists: Map<String, Value>,
    references: Vec<Utf8PathBuf>,
}

impl Merged {
    fn finish(mut self, folder: &Utf8Path) -> TsConfig {
        let base = self.options.get("baseUrl").and_then(Value::as_str).map_or(self.paths_folder, Utf8PathBuf::from);
        if let Some(Value::Object(paths)) = self.options.get_mut("paths") {
            paths.values_mut().for_each(|targets| make_absolute(targets, &base, folder));
        }
        // The checker's own tsconfig lies elsewhere, and would give another default.
        self.options.entry("rootDir").or_insert(folder.as_str().into());
        TsConfig {
            folder: folder.to_owned(),
            files: FileSet::new(folder, &self.lists, &self.options),
            strict_function_types: self.options.get("strictFunctionTypes").or(self.options.get("strict"))
                != Some(&Value::Bool(false)),
            exact_optional_property_types: self.options.get("exactOptionalPropertyTypes") == Some(&Value::Bool(true)),
            options: self.options,
        }
    }
}

struct Merger<'db> {
    db: &'db dyn Db,
    /// The files being read, outermost first.
    chain: Vec<File>,
    files_read: usize,
    merged: Merged,
}

const MAX_FILES_READ: usize = 100;

impl Merger<'_> {
    fn read(db: &dyn Db, file: File) -> Result<Merged, Diagnostic> {
        let mut reader = Merger { db, chain: Vec::new(), files_read: 0, merged: Merged::default() };
        reader.merge(file).map(|()| reader.merged)
    }

    fn merge(&mut self, file: File) -> Result<(), Diagnostic> {
        let db = self.db;
        let Some(object) = parse_object(db, file)? else { return Ok(()) };
        self.chain.push(file);
        self.files_read += 1;
        match object.get("extends").map(|property| &property.value) {
            Some(ast::Value::Array(bases)) => bases.elements.iter().try_for_each(|base| self.extend(file, base))?,
            Some(ast::Value::NullKeyword(_)) | None => {}
            Some(base) => self.extend(file, base)?,
        }
        let (folder, config_dir) = (file.folder(db), self.chain[0].folder(db));
        self.merged.references.clear();
        for property in object.properties {
            match (property.name.as_str(), property.value) {
                ("compilerOptions", ast::Value::Object(options)) => {
                    for option in options.properties {
                        let name = option.name.as_str();
                        check_type(file, name, &option.value)?;
                        let mut value = Value::from(option.value);
                        match name {
                            "baseUrl" | "rootDirs" | "typeRoots" | "outDir" | "rootDir" | "declarationDir" => {
                                make_absolute(&mut value, folder, config_dir);
                            }
                            "paths" => self.merged.paths_folder = folder.to_owned(),
                            _ => {}
                        }
                        set(&mut self.merged.options, name, value);
                    }
                }
                (name @ ("files" | "include" | "exclude"), list) => {
                    check_type(file, name, &list)?;
                    let mut list = Value::from(list);
                    make_absolute(&mut list, folder, config_dir);
                    set(&mut self.merged.lists, name, list);
                }
                ("references", ast::Value::Array(references)) => {
                    let paths = references.elements.iter().filter_map(|it| it.as_object()?.get_string("path"));
                    self.merged.references = paths.map(|path| join(folder, &path.value)).collect();
                }
                (name, value) => check_type(file, name, &value)?,
            }
        }
        self.chain.pop();
        Ok(())
    }

    fn extend(&mut self, file: File, base: &ast::Value) -> Result<(), Diagnostic> {
        let db = self.db;
        let fault =
            |message: String, help: &str| Diagnostic::new(Code::BadTsconfig, message).at(place(file, base)).help(help);
        let Some(specifier) = base.as_string_lit().map(|it| it.value.replace('\\', "/")) else {
            return Err(fault("`extends` must be a string or an array of strings".into(), "name a tsconfig file"));
        };
        let found = if specifier.starts_with('.') || Utf8Path::new(&specifier).is_absolute() {
            let path = join(file.folder(db), &specifier);
            let candidates = [path.clone(), format!("{path}.json").into()];
            candidates.iter().map(|path| File::at(db, path)).find(|file| file.text(db).is_ok())
        } else {
            packages(db).tsconfig(file.folder(db), &specifier).map(|path| File::at(db, &path))
        };
        match found {
            None => Err(fault(
                format!("cannot find the tsconfig `{specifier}`"),
                "correct the path, or install the package that holds it",
            )),
            Some(base) if self.chain.contains(&base) || self.files_read > MAX_FILES_READ => Err(fault(
                format!("`extends` is circular: `{specifier}` leads back to this file"),
                "remove one `extends` of the circle",
            )),
            Some(base) => self.merge(base),
        }
    }
}

/// Parses JSON with comments and trailing commas. An empty file gives `None`.
fn parse_object(db: &dyn Db, file: File) -> Result<Option<ast::Object<'_>>, Diagnostic> {
    let text = file.text(db).as_ref().map_err(|failure| unreadable_file(file.path(db), failure))?;
    let name = file.path(db).file_name().unwrap_or_default();
    let fault = |cause: String, at| {
        Diagnostic::new(Code::BadTsconfig, format!("`{name}` is not valid: {cause}"))
            .at(at)
            .help("correct the JSON here")
    };
    let options =
        ParseOptions { allow_missing_commas: false, allow_loose_object_property_names: false, ..Default::default() };
    match jsonc_parser::parse_to_ast(text, &Default::default(), &options) {
        Ok(parsed) => match parsed.value {
            None => Ok(None),
            Some(ast::Value::Object(object)) => Ok(Some(object)),
            Some(other) => Err(fault("it must hold an object".into(), place(file, &other))),
        },
        Err(error) => Err(fault(error.kind().to_string(), place(file, &error.range()))),
    }
}

/// `None` if the file is missing or malformed.
pub(crate) fn json_of(db: &dyn Db, file: File) -> Option<ast::Value<'_>> {
    jsonc_parser::parse_to_ast(file.text(db).as_ref().ok()?, &Default::default(), &Default::default()).ok()?.value
}

pub(crate) fn place(file: File, json: &impl Ranged) -> Place {
    Place::Range(file.id(), json.start()..json.end())
}

/// Checks the settings that decide what an import means. Ignoring a malformed one could pick the wrong type.
fn check_type(file: File, name: &str, value: &ast::Value) -> Result<(), Diagnostic> {
    let is_list = |value: &ast::Value| {
        value.as_array().is_some_and(|it| it.elements.iter().all(|it| it.as_string_lit().is_some()))
    };
    let (fits, expected) = match name {
        "compilerOptions" => (value.as_object().is_some(), "an object"),
        "baseUrl" | "module" | "moduleResolution" => (value.as_string_lit().is_some(), "a string"),
        "files" | "include" | "exclude" | "rootDirs" | "types" | "typeRoots" | "customConditions"
        | "moduleSuffixes" => (is_list(value), "an array of strings"),
        "paths" => (
            value.as_object().is_some_and(|paths| paths.properties.iter().all(|targets| is_list(&targets.value))),
            "an object whose values are arrays of strings",
        ),
        _ => return Ok(()),
    };
    if fits || value.as_null_keyword().is_some() {
        return Ok(());
    }
    let diagnostic = Diagnostic::new(Code::BadTsconfig, format!("`{name}` must be {expected}"));
    Err(diagnostic.at(place(file, value)).help("correct the value, or remove the setting"))
}

/// `null` takes back an inherited setting.
fn set(settings: &mut Map<String, Value>, name: &str, value: Value) {
    if value.is_null() {
        settings.shift_remove(name);
    } else {
        settings.insert(name.to_owned(), value);
    }
}

fn make_absolute(value: &mut Value, folder: &Utf8Path, config_dir: &Utf8Path) {
    match value {
        Value::String(path) => {
            let written = path.replace('\\', "/");
            *path = match written.strip_prefix("${configDir}") {
                Some(rest) => join(config_dir, rest.trim_start_matches('/')),
                None => join(folder, &written),
            }
            .into_string();
        }
        Value::Array(paths) => paths.iter_mut().for_each(|path| make_absolute(path, folder, config_dir)),
        _ => {}
    }
}

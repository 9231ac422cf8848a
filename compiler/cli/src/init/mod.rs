//! Sets a folder up for toolc.
//!
//! Every edit is planned before any is made, so a file that cannot be understood leaves the folder as it was. An edit
//! only adds text, and a second run plans nothing.

mod json;
#[cfg(test)]
mod tests;
mod tsconfig;

use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use ignore::WalkBuilder;
use ignore::gitignore::GitignoreBuilder;
use serde_json::json;
use toolc_core::scanning::{Os, System};
use toolc_core::{B4, FLAVOURS};

use self::json::JsonFile;

pub const EXAMPLE_PATH: &str = "src/tools/greet.ts";

const EXAMPLE: &str = r#"/** Greet someone by name. */
export default async (input: {
  /** Who to greet. */
  name: string
  language?: "en" | "es"
}) => ({ greeting: `${input.language === "es" ? "Hola" : "Hello"}, ${input.name}!` })
"#;

#[derive(Debug, Default)]
pub struct Plan {
    pub root: Utf8PathBuf,
    pub edits: Vec<Edit>,
    /// What is left for the user to do.
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub struct Edit {
    pub path: Utf8PathBuf,
    pub is_new: bool,
    contents: Vec<u8>,
}

pub fn plan(folder: &Utf8Path) -> Result<Plan, String> {
    let root = Os.real_path(folder).ok().filter(|root| root.is_dir()).ok_or(format!("`{folder}` is not a folder"))?;
    let root = root.as_path();
    let flavour = FLAVOURS.into_iter().find(|flavour| root.join(flavour.config_file).exists()).unwrap_or(B4);
    let mut plan = Plan { root: root.into(), ..Plan::default() };
    plan.package(root)?;
    if root.join(EXAMPLE_PATH).symlink_metadata().is_err() {
        plan.create(root.join(EXAMPLE_PATH), EXAMPLE);
    }
    plan.tsconfig(root, &format!("{}/{}.generated.d.ts", flavour.output_dir, flavour.name))?;
    plan.gitignore(root, flavour.output_dir)?;
    Ok(plan)
}

impl Edit {
    pub fn apply(&self) -> Result<(), String> {
        let write = || {
            // A linked file stays linked.
            let target = if self.is_new { self.path.clone() } else { Os.real_path(&self.path)? };
            let folder = target.parent().unwrap_or(&target);
            fs::create_dir_all(folder)?;
            if self.is_new {
                return io::Write::write_all(&mut fs::File::create_new(target)?, &self.contents);
            }
            let mut replacement = tempfile::NamedTempFile::new_in(folder)?;
            io::Write::write_all(&mut replacement, &self.contents)?;
            replacement.as_file().set_permissions(target.metadata()?.permissions())?;
            replacement.persist(&target).map(drop).map_err(io::Error::from)
        };
        write().map_err(|error| format!("cannot write {}: {error}", self.path))
    }
}

impl Plan {
    fn create(&mut self, path: Utf8PathBuf, text: &str) {
        self.edits.push(Edit { path, is_new: true, contents: text.into() });
    }

    fn update(&mut self, file: &JsonFile) {
        self.edits.push(Edit { path: file.path.clone(), is_new: false, contents: file.text().into() });
    }

    /// `npm install` in an empty folder leaves a package with no `type`. One that has code keeps its module system.
    fn package(&mut self, root: &Utf8Path) -> Result<(), String> {
        let path = root.join("package.json");
        let is_module = match JsonFile::read(&path)? {
            None => {
                let is_module = !has_code(root);
                let package =
                    if is_module { json!({ "private": true, "type": "module" }) } else { json!({ "private": true }) };
                self.create(path, &format!("{package:#}\n"));
                is_module
            }
            Some(package) => match package.object.get("type") {
                Some(kind) => kind.value().and_then(|it| it.to_serde_value()).is_some_and(|it| it == "module"),
                None if has_code(root) => false,
                None => {
                    package.object.append("type", "module".into());
                    self.update(&package);
                    true
                }
            },
        };
        if !is_module {
            self.notes.push("set \"type\": \"module\" in package.json, which `check` and `build` need".into());
        }
        Ok(())
    }

    fn gitignore(&mut self, root: &Utf8Path, output_dir: &str) -> Result<(), String> {
        let path = root.join(".gitignore");
        let Some(mut contents) = read(&path, |path| fs::read(path))? else {
            self.create(path, &format!("node_modules/\n{output_dir}/\n"));
            return Ok(());
        };
        let mut rules = GitignoreBuilder::new(root);
        rules.add(&path);
        // If the user's rules already hide the output, as `.b4/*` with `!.b4/permissions.json` does, a new line could
        // undo them.
        let sample = format!("{output_dir}/routes");
        if rules.build().is_ok_and(|rules| rules.matched_path_or_any_parents(sample, true).is_ignore()) {
            return Ok(());
        }
        let newline = if contents.contains(&b'\r') { "\r\n" } else { "\n" };
        let separator = if contents.is_empty() || contents.ends_with(b"\n") { "" } else { newline };
        contents.extend(format!("{separator}{output_dir}/{newline}").bytes());
        self.edits.push(Edit { path, is_new: false, contents });
        Ok(())
    }
}

fn has_code(root: &Utf8Path) -> bool {
    let walk = WalkBuilder::new(root).parents(false).filter_entry(|entry| entry.file_name() != "node_modules").build();
    walk.flatten().any(|entry| {
        entry.path().extension().is_some_and(|it| ["js", "jsx", "ts", "tsx"].iter().any(|known| it == *known))
    })
}

/// A missing file gives `None`.
fn read<T>(path: &Utf8Path, read: impl Fn(&Utf8Path) -> io::Result<T>) -> Result<Option<T>, String> {
    match read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).map_err(|error| format!("cannot read {path}: {error}")),
    }
}

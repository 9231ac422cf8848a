//! Reads every source below some paths once, in parallel.

use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use camino::{Utf8Path, Utf8PathBuf};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;
use toolc_core::scanning::{Code, Listed, ScanDiagnostic, System};

use crate::signs;

pub const MOST_BYTES: u64 = 4 << 20;
const EXTENSIONS: [&str; 8] = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];

#[derive(Default)]
pub struct Walked {
    /// By path.
    pub files: Vec<Walk>,
    /// The folders that have a `package.json`.
    pub packages: Vec<Utf8PathBuf>,
    pub diagnostics: Vec<ScanDiagnostic>,
}

pub struct Walk {
    pub path: Utf8PathBuf,
    /// See [`signs::specifiers`].
    pub specifiers: Box<str>,
    /// Only of a file that may have a site.
    pub text: Option<String>,
    pub may_have_ignores: bool,
}

/// The `.gitignore` files that apply in a folder, from the innermost.
struct Rules(Gitignore, Option<Arc<Rules>>);

struct Walker<'a> {
    system: &'a dyn System,
    cwd: &'a Utf8Path,
    /// `None` if only the packages are wanted.
    files_read: Option<&'a AtomicUsize>,
    found: Mutex<Walked>,
}

pub fn walk(system: &dyn System, cwd: &Utf8Path, paths: &[Utf8PathBuf], files_read: &AtomicUsize) -> Walked {
    let walker = Walker { system, cwd, files_read: Some(files_read), found: Mutex::default() };
    for path in paths {
        match system.stat(path) {
            Ok(stat) if stat.is_dir => walker.folder(path, walker.rules_above(path)),
            Ok(_) => walker.add(vec![walker.file(path.clone())]),
            Err(_) => {}
        }
    }
    let mut walked = walker.found.into_inner().expect("no thread has panicked");
    walked.files.par_sort_unstable_by(|left, right| left.path.as_str().cmp(right.path.as_str()));
    walked.files.dedup_by(|left, right| left.path.as_str() == right.path.as_str());
    walked.packages.sort_unstable();
    walked.packages.dedup();
    walked
}

/// The folders below `root` that have a `package.json`.
pub fn packages_below(system: &dyn System, root: &Utf8Path) -> Vec<Utf8PathBuf> {
    let walker = Walker { system, cwd: root, files_read: None, found: Mutex::default() };
    walker.folder(root, walker.rules_above(root));
    let mut packages = walker.found.into_inner().expect("no thread has panicked").packages;
    packages.sort_unstable();
    packages
}

/// As UTF-8 without a byte order mark.
fn unmarked(bytes: Vec<u8>) -> Vec<u8> {
    let marked = encoding_rs::Encoding::for_bom(&bytes);
    marked.map(|(encoding, _)| encoding.decode(&bytes).0.into_owned().into_bytes()).unwrap_or(bytes)
}

/// Bytes that are not UTF-8 are replaced, as Node does.
fn decoded(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

pub fn read(system: &dyn System, path: &Utf8Path, most_bytes: u64) -> io::Result<String> {
    Ok(decoded(unmarked(system.read(path, most_bytes)?.0)))
}

pub fn unreadable(path: &Utf8Path, error: &io::Error) -> ScanDiagnostic {
    match error.kind() {
        ErrorKind::FileTooLarge => skipped(path, format!("is larger than {} MB", MOST_BYTES >> 20), SCAN_THE_SOURCE),
        _ => skipped(path, format!("can't be read: {error}"), "check its permissions"),
    }
}

const SCAN_THE_SOURCE: &str = "scan the source that it was built from, and list it in `.gitignore`";

pub fn skipped(path: &Utf8Path, predicate: impl std::fmt::Display, help: &str) -> ScanDiagnostic {
    let message = format!("`{}` is passed over, since it {predicate}", path.file_name().unwrap_or_default());
    ScanDiagnostic { code: Code::SkippedFile, message, help: help.into(), place: Some((path.into(), None)), tool: None }
}

fn is_source(name: &str) -> bool {
    let Some((stem, extension)) = name.rsplit_once('.') else { return false };
    let kind = stem.rsplit_once('.').map(|it| it.1);
    EXTENSIONS.contains(&extension) && !matches!(kind, Some("d" | "test" | "spec" | "test-d" | "e2e" | "bench"))
}

/// Whether a folder holds no sources to scan. `tools/test` is scanned, since it may hold tools that run tests.
fn is_skipped_folder(parent: &Utf8Path, name: &str) -> bool {
    name.starts_with('.')
        || matches!(name, "node_modules" | "__tests__" | "__test__" | "__mocks__" | "__fixtures__")
        || matches!(name, "test" | "tests" | "e2e") && !parent.ends_with("tools")
}

impl Walker<'_> {
    fn rules_in(&self, folder: &Utf8Path, outer: Option<Arc<Rules>>) -> Option<Arc<Rules>> {
        let Ok(text) = read(self.system, &folder.join(".gitignore"), MOST_BYTES) else { return outer };
        let mut builder = GitignoreBuilder::new(folder);
        // Git passes over a malformed pattern too.
        text.lines().for_each(|line| _ = builder.add_line(None, line));
        Some(Arc::new(Rules(builder.build().unwrap_or_else(|_| Gitignore::empty()), outer)))
    }

    fn rules_above(&self, folder: &Utf8Path) -> Option<Arc<Rules>> {
        let is_top = |folder: &&Utf8Path| self.system.stat(&folder.join(".git")).is_ok();
        let top = folder.ancestors().find(is_top).unwrap_or(self.cwd);
        let above: Vec<_> = folder.ancestors().skip(1).take_while(|it| it.starts_with(top)).collect();
        above.into_iter().rev().fold(None, |outer, folder| self.rules_in(folder, outer))
    }

    fn folder(&self, folder: &Utf8Path, outer: Option<Arc<Rules>>) {
        let entries = match self.system.list(folder) {
            Ok(entries) => entries,
            Err(error) => return self.add(vec![Err(unreadable(folder, &error))]),
        };
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        let rules = if has(".gitignore") { self.rules_in(folder, outer) } else { outer };
        if has("package.json") {
            self.found.lock().expect("no thread has panicked").packages.push(folder.into());
        }
        let found = entries.par_iter().with_min_len(8).filter_map(|(name, listed)| {
            let (name, is_folder) = (name.to_str()?, *listed == Listed::Folder);
            if if is_folder { is_skipped_folder(folder, name) } else { self.files_read.is_none() || !is_source(name) } {
                return None;
            }
            let path = folder.join(name);
            let verdicts = std::iter::successors(rules.as_deref(), |it| it.1.as_deref());
            if verdicts
                .map(|it| it.0.matched(&path, is_folder))
                .find(|it| !it.is_none())
                .is_some_and(|it| it.is_ignore())
            {
                return None;
            }
            // A link may lead to a pipe, which would never end.
            let is_file = *listed == Listed::File || !is_folder && self.system.stat(&path).is_ok_and(|it| it.is_file);
            if is_folder { Some(Err(path)) } else { is_file.then(|| Ok(self.file(path))) }
        });
        let (files, folders): (Vec<_>, Vec<_>) = found.collect::<Vec<_>>().into_iter().partition(Result::is_ok);
        self.add(files.into_iter().flatten().collect());
        folders.into_par_iter().filter_map(Result::err).for_each(|folder| self.folder(&folder, rules.clone()));
    }

    fn file(&self, path: Utf8PathBuf) -> Result<Walk, ScanDiagnostic> {
        let bytes = unmarked(self.system.read(&path, MOST_BYTES).map_err(|error| unreadable(&path, &error))?.0);
        if path.as_str().ends_with("js") && (path.as_str().ends_with(".min.js") || signs::is_minified(&bytes)) {
            return Err(skipped(&path, "is minified", SCAN_THE_SOURCE));
        }
        let own_path = path.as_str().strip_prefix(self.cwd.as_str()).unwrap_or(path.as_str());
        let has_site = signs::may_have_site(&bytes, own_path.contains("tool") || own_path.contains("Tool"));
        let may_have_ignores = toolc_syntax::may_have_ignores(&bytes);
        Ok(Walk {
            specifiers: signs::specifiers(&bytes),
            may_have_ignores,
            text: has_site.then(|| decoded(bytes)),
            path,
        })
    }

    fn add(&self, files: Vec<Result<Walk, ScanDiagnostic>>) {
        self.files_read.inspect(|count| _ = count.fetch_add(files.len(), Ordering::Relaxed));
        let mut found = self.found.lock().expect("no thread has panicked");
        for file in files {
            match file {
                Ok(file) => found.files.push(file),
                Err(diagnostic) => found.diagnostics.push(diagnostic),
            }
        }
    }
}

//! Writes files in an app's output folder: whole or not at all, and only if their bytes change.
//!
//! A lock file keeps two toolc processes apart for the length of a build. So each temp file can have a fixed name, and
//! one that a killed process left behind is reused rather than kept forever.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use dashmap::DashMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::Stat;

/// What a build does with the artifacts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Write,
    /// Reports those that differ from the disk as errors.
    Compare,
    Skip,
}

/// What is known to be in the output folder.
pub(crate) struct Outputs {
    pub(crate) dir: Utf8PathBuf,
    files: DashMap<Box<str>, Known, FxBuildHasher>,
}

#[derive(Clone, Copy, Default)]
struct Known {
    digest: u64,
    stat: Option<Stat>,
    is_tampered: bool,
    /// How often another program has changed it since its sources last changed.
    overwrites: u8,
}

/// Past this, a watcher leaves a file to the program that keeps rewriting it, until the sources change.
const MAX_RESTORES: u8 = 3;

impl Outputs {
    pub(crate) fn new(dir: Utf8PathBuf) -> Outputs {
        Outputs { dir, files: DashMap::default() }
    }

    pub(crate) fn cache_dir(&self) -> Utf8PathBuf {
        self.dir.join("cache")
    }

    /// Waits for other toolc processes to finish with this app.
    pub(crate) fn writer(&self, output: Output) -> Writer<'_> {
        let lock = || {
            let file = creating_folder(&self.cache_dir().join("lock"), |path| {
                File::options().append(true).create(true).open(path)
            })?;
            file.lock().map(|()| file)
        };
        // A folder that can't be locked may still be up to date. If it isn't, the write says what is wrong.
        let lock = (output == Output::Write).then(lock).and_then(Result::ok);
        Writer { outputs: self, output, lock, log: Mutex::default() }
    }

    /// Looks at the artifacts at or below `path`, and returns whether one has to be restored.
    pub(crate) fn notice(&self, path: &Utf8Path) -> bool {
        if let Some(mut known) = self.files.get_mut(path.as_str()) {
            return known.notice(path);
        }
        let is_temp = path.file_name().is_some_and(|name| name.ends_with(".tmp"));
        if is_temp || path.starts_with(self.cache_dir()) {
            return false;
        }
        let below = self.files.par_iter_mut().filter(|file| file.key().starts_with(path.as_str()));
        let noticed = below.map(|mut file| {
            let (path, known) = file.pair_mut();
            known.notice(Utf8Path::new(path))
        });
        noticed.reduce(|| false, |left, right| left || right)
    }

    /// Each artifact, with its stat data when it was last known to be right.
    pub(crate) fn stats(&self) -> Vec<(Utf8PathBuf, Option<Stat>)> {
        self.files.iter().map(|file| (file.key().as_ref().into(), file.stat)).collect()
    }
}

impl Known {
    fn notice(&mut self, path: &Utf8Path) -> bool {
        let stat = Stat::of(path);
        if stat == self.stat {
            return false;
        }
        (self.stat, self.is_tampered) = (stat, true);
        self.overwrites = if stat.is_none() { 0 } else { self.overwrites.saturating_add(1) };
        self.overwrites <= MAX_RESTORES
    }
}

/// One build's access to the output folder. Names are relative to that folder.
pub(crate) struct Writer<'a> {
    outputs: &'a Outputs,
    output: Output,
    lock: Option<File>,
    log: Mutex<WriterLog>,
}

#[derive(Default)]
pub(crate) struct WriterLog {
    pub(crate) written: Vec<Utf8PathBuf>,
    pub(crate) removed: Vec<Utf8PathBuf>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Writer<'_> {
    pub(crate) fn finish(self) -> WriterLog {
        self.log.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the file holds now, or nothing.
    pub(crate) fn old_text(&self, name: &str) -> String {
        fs::read_to_string(self.outputs.dir.join(name)).unwrap_or_default()
    }

    pub(crate) fn put(&self, name: &str, text: String) {
        self.put_rendered(name, xxh3_64(text.as_bytes()), || text);
    }

    /// Calls `render` only if the file isn't known to hold the text that `digest` stands for.
    pub(crate) fn put_rendered(&self, name: &str, digest: u64, render: impl FnOnce() -> String) {
        let path = self.path(name);
        let known = self.outputs.files.get(path.as_str()).map(|known| *known).filter(|known| known.digest == digest);
        if self.output == Output::Skip || known.is_some_and(|known| !known.is_tampered) {
            return;
        }
        let text = render();
        let old = Stat::of(&path).filter(|stat| stat.size() == text.len() as u64);
        let stat = match old.filter(|_| fs::read(&path).is_ok_and(|old| old == text.as_bytes())) {
            Some(stat) => stat,
            None if self.output == Output::Compare => {
                return self.stale(&path, if path.exists() { "is out of date" } else { "is missing" });
            }
            None => match self.replace(&path, text.as_bytes()) {
                Ok(stat) => {
                    self.log(|log| log.written.push(path.clone()));
                    stat
                }
                Err(error) => {
                    self.outputs.files.remove(path.as_str());
                    return self.fail("write", &error);
                }
            },
        };
        let overwrites = known.map_or(0, |known| known.overwrites);
        self.outputs
            .files
            .insert(path.as_str().into(), Known { digest, stat: Some(stat), is_tampered: false, overwrites });
    }

    /// Writes a file that is no artifact. Without a cache the next run is slower, and no less right.
    pub(crate) fn put_cache(&self, name: &str, bytes: &[u8]) {
        _ = self.replace(&self.outputs.cache_dir().join(name), bytes);
    }

    pub(crate) fn remove(&self, name: &str) {
        let path = self.path(name);
        self.outputs.files.insert(path.as_str().into(), Known::default());
        match self.output {
            Output::Compare if path.is_file() => self.stale(&path, "is no longer needed"),
            Output::Compare | Output::Skip => {}
            Output::Write => match fs::remove_file(&path) {
                Ok(()) => self.log(|log| log.removed.push(path)),
                Err(_) if !path.is_file() => {}
                Err(error) => self.fail("remove a file", &error),
            },
        }
    }

    /// Removes `file` from each folder in `parent` that is not `live`, and then the folder if that leaves it empty.
    pub(crate) fn remove_others(&self, parent: &str, live: &FxHashSet<&str>, file: &str) {
        let parent_path = self.path(parent);
        for folder in parent_path.read_dir_utf8().into_iter().flatten().flatten() {
            if live.contains(folder.file_name()) || !folder.file_type().is_ok_and(|it| it.is_dir()) {
                continue;
            }
            self.remove(&format!("{parent}/{}/{file}", folder.file_name()));
            if self.output == Output::Write {
                _ = fs::remove_file(self.temp_path(&folder.path().join(file)));
                _ = fs::remove_dir(folder.path());
            }
        }
        let is_gone = |path: &str| {
            let folder = Utf8Path::new(path).parent().filter(|folder| folder.parent() == Some(&parent_path));
            folder.and_then(Utf8Path::file_name).is_some_and(|name| !live.contains(name))
        };
        self.outputs.files.retain(|path, _| !is_gone(path));
    }

    /// Removes the files in `folder` that start with `mark` and are not `live`.
    pub(crate) fn remove_marked(&self, folder: &str, mark: &str, live: &FxHashSet<String>) {
        let files = self.path(folder).read_dir_utf8().into_iter().flatten().flatten();
        for name in files.filter(|it| it.path().is_file()).map(|it| format!("{folder}/{}", it.file_name())) {
            if !live.contains(&name) && self.old_text(&name).starts_with(mark.trim_end()) {
                self.remove(&name);
            }
        }
    }

    pub(crate) fn remove_folder(&self, name: &str) {
        let path = self.path(name);
        self.outputs.files.retain(|file, _| !Utf8Path::new(file).starts_with(&path));
        match fs::remove_dir_all(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound => self.fail("remove a folder", &error),
            _ => {}
        }
    }

    fn path(&self, name: &str) -> Utf8PathBuf {
        let mut path = self.outputs.dir.clone();
        path.extend(name.split('/'));
        path
    }

    fn temp_path(&self, path: &Utf8Path) -> Utf8PathBuf {
        if self.lock.is_some() { format!("{path}.tmp") } else { format!("{path}.{}.tmp", std::process::id()) }.into()
    }

    fn replace(&self, path: &Utf8Path, bytes: &[u8]) -> io::Result<Stat> {
        let temp = self.temp_path(path);
        let mut file = creating_folder(&temp, |temp| File::create(temp))?;
        let written = file.write_all(bytes).and_then(|()| fs::rename(&temp, path));
        written.inspect_err(|_| _ = fs::remove_file(&temp))?;
        Ok(Stat::from(&file.metadata()?))
    }

    fn stale(&self, path: &Utf8Path, state: &str) {
        let diagnostic = Diagnostic::new(Code::Stale, format!("`{}` {state}", path.file_name().unwrap_or_default()));
        self.log(|log| log.diagnostics.push(diagnostic.at(Place::path(path)).help("run `toolc typegen`")));
    }

    /// Names the folder rather than the file, so that a full disk is reported once.
    fn fail(&self, action: &str, error: &io::Error) {
        let help = match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "free some space, and run again",
            ErrorKind::InvalidFilename => "shorten the names of the routes' folders",
            _ => "make it a folder that you can write to, with no file in the way of a folder or the reverse",
        };
        let message = format!("cannot {action} in `{}`: {error}", self.outputs.dir.file_name().unwrap_or_default());
        let diagnostic = Diagnostic::new(Code::Unwritable, message).at(Place::path(&self.outputs.dir)).help(help);
        self.log(|log| log.diagnostics.push(diagnostic));
    }

    fn log(&self, add: impl FnOnce(&mut WriterLog)) {
        add(&mut self.log.lock().unwrap_or_else(PoisonError::into_inner));
    }
}

fn creating_folder(path: &Utf8Path, open: impl Fn(&Utf8Path) -> io::Result<File>) -> io::Result<File> {
    match (open(path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(folder).and_then(|()| open(path))
        }
        (result, _) => result,
    }
}

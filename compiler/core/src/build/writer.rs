//! Writes files in an app's output folder: whole or not at all, and only if their bytes change.
//!
//! Each artifact is an input of the unit that writes it, so one that is deleted or overwritten makes that unit dirty.
//!
//! A lock file keeps two toolc processes apart while they write. So each temp file can have a fixed name, and one that
//! a killed process left behind is reused rather than kept forever.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::Database;
use crate::disk::{Found, Listed, Lock, Removal, Seen};
use crate::record::{Input, Look, PathId};
use crate::text::child;

pub(super) const MANIFESTS: &str = "routes";

pub(super) fn cache_dir(output_dir: &Utf8Path) -> Utf8PathBuf {
    output_dir.join("cache")
}

/// The lock on an output folder, held while writing.
pub(super) struct Turn {
    lock: Option<Lock>,
    /// Where the manifests go while their folder does not exist yet.
    draft: Option<Utf8PathBuf>,
}

impl Turn {
    /// Waits for other toolc processes. A folder that can't be locked may still be up to date, or lie on a disk that
    /// has no locks. Otherwise the write says what is wrong.
    pub(super) fn take(db: &Database, output_dir: &Utf8Path) -> Turn {
        Turn { lock: db.system().lock(&cache_dir(output_dir).join("lock")).ok(), draft: None }
    }

    /// Runs `write`. An app's first manifests are put in place together, which spares a temp file for each.
    pub(super) fn with_draft<T>(mut self, db: &Database, output_dir: &Utf8Path, write: impl Fn(&Turn) -> T) -> T {
        let (system, draft, folder) = (db.system(), cache_dir(output_dir).join(MANIFESTS), output_dir.join(MANIFESTS));
        let is_missing = |path| system.stat(path).is_err_and(|error| error.kind() == ErrorKind::NotFound);
        // A killed process may have left one.
        _ = system.remove(&draft, Removal::WholeFolder);
        if self.lock.is_some() && is_missing(&folder) && is_missing(&draft) {
            self.draft = Some(draft.clone());
            let result = write(&self);
            if is_missing(&draft) || system.rename(&draft, &folder).is_ok() {
                return result;
            }
            _ = system.remove(&draft, Removal::WholeFolder);
            self.draft = None;
        }
        write(&self)
    }

    fn temp_path(&self, path: &Utf8Path) -> Utf8PathBuf {
        if self.lock.is_some() { format!("{path}.tmp") } else { format!("{path}.{}.tmp", std::process::id()) }.into()
    }
}

/// Records the manifests' folder as it is now, so that only other programs' changes to it start a build.
pub(super) fn settle_manifests_folder(db: &Database, output_dir: &Utf8Path) {
    db.disk().look_afresh(Look::Stat, &output_dir.join(MANIFESTS));
}

/// Writes files that are no artifacts, if the cache's folder is there. Without it the next run is slower, and as right.
pub(super) fn put_cache(db: &Database, output_dir: &Utf8Path, files: &[(String, Vec<&[u8]>)]) {
    let folder = cache_dir(output_dir);
    if db.system().stat(&folder).is_ok() {
        let turn = Turn::take(db, output_dir);
        db.map(files, |db, (name, parts)| {
            let path = folder.join(name);
            // Renaming over a file makes ext4 flush it to the disk, which is too slow for a cache.
            _ = db.system().remove(&path, Removal::File);
            _ = db.system().replace(&path, &turn.temp_path(&path), parts);
        });
    }
}

/// What to do with a file that is not as it should be.
#[derive(Clone, Copy)]
pub(super) enum Mode<'a> {
    Write(&'a Turn),
    /// Reports each as an error.
    Compare,
    /// Warns, once for all of them, that `toolc build` has to run again.
    Mention,
}

/// For each artifact: what was last written, when, and how often in a row that undid another program's write.
#[derive(Default)]
pub(super) struct Restores(DashMap<PathId, (Found, Instant, u8), FxBuildHasher>);

/// After this many restores in quick succession, the file is left to the program that keeps rewriting it.
const MAX_RESTORES: u8 = 3;
const SOON: Duration = Duration::from_secs(10);

impl Restores {
    fn allows(&self, file: PathId, wanted: Found, found: Found) -> bool {
        let mut last = self.0.entry(file).or_insert((Found::Nothing, Instant::now(), 0));
        let is_again = last.0 == wanted && found != Found::Nothing && last.1.elapsed() < SOON;
        *last = (wanted, Instant::now(), if is_again { last.2.saturating_add(1) } else { 0 });
        last.2 <= MAX_RESTORES
    }
}

#[derive(Default)]
pub(super) struct WriterLog {
    pub(super) written: Vec<Utf8PathBuf>,
    pub(super) removed: Vec<Utf8PathBuf>,
}

impl WriterLog {
    /// Returns whether `more` has anything.
    pub(super) fn append(&mut self, more: WriterLog) -> bool {
        let has_any = !more.written.is_empty() || !more.removed.is_empty();
        self.written.extend(more.written);
        self.removed.extend(more.removed);
        has_any
    }
}

/// One unit's access to the output folder. Names are relative to that folder.
pub(super) struct Writer<'a> {
    db: &'a Database,
    dir: Utf8PathBuf,
    mode: Mode<'a>,
    restores: &'a Restores,
    pub(super) log: WriterLog,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(db: &'a Database, dir: Utf8PathBuf, mode: Mode<'a>, restores: &'a Restores) -> Writer<'a> {
        Writer { db, dir, mode, restores, log: WriterLog::default(), diagnostics: Vec::new() }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.db.disk().look_afresh(Look::Written, &self.path(name)) != Found::Nothing
    }

    /// What the file holds now, or nothing.
    pub(super) fn old_text(&self, name: &str) -> String {
        let bytes = self.db.system().read(&self.path(name), u64::MAX).map(|(bytes, _)| bytes);
        bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default()
    }

    /// The names of the files, or of the folders, in `folder`.
    pub(super) fn list(&self, folder: &str, wanted: Listed) -> Vec<String> {
        let entries = self.db.system().list(&self.path(folder)).unwrap_or_default().into_iter();
        entries.filter(|(_, kind)| *kind == wanted).filter_map(|(name, _)| name.into_string().ok()).collect()
    }

    pub(super) fn put(&mut self, name: &str, text: &str) {
        let (path, parts) = (self.path(name), &[text.as_bytes()]);
        let draft = match (self.mode, name.split_once('/')) {
            (Mode::Write(turn), Some((MANIFESTS, rest))) => turn.draft.as_ref().map(|draft| child(draft, rest)),
            _ => None,
        };
        let (disk, wanted) = (self.db.disk(), Found::bytes(text.as_bytes()));
        let found = if draft.is_some() {
            disk.note_absence(Look::Written, &path)
        } else {
            disk.look_afresh(Look::Written, &path)
        };
        if found == wanted {
            return;
        }
        let id = self.db.disk().id(&path);
        let Mode::Write(turn) = self.mode else {
            return self.stale(&path, if found == Found::Nothing { "is missing" } else { "is out of date" });
        };
        if matches!(found, Found::Something(_) | Found::Nothing) && !self.restores.allows(id, wanted, found) {
            let message = format!("another program keeps overwriting `{}`", path.file_name().unwrap_or_default());
            let help = "stop that program, or run the same version of toolc in both; then delete the file";
            return self.diagnostics.push(Diagnostic::new(Code::Contested, message).at(Place::path(path)).help(help));
        }
        let system = self.db.system();
        match draft.map_or_else(|| system.replace(&path, &turn.temp_path(&path), parts), |it| system.create(&it, parts))
        {
            Ok(stat) => {
                self.db.disk().set_seen(Input(Look::Written, id), Seen::written(wanted, stat));
                self.log.written.push(path);
            }
            Err(error) => {
                self.restores.0.remove(&id);
                self.fail("write", &error);
            }
        }
    }

    pub(super) fn remove(&mut self, name: &str) {
        let path = self.path(name);
        if !matches!(self.db.disk().look_afresh(Look::Written, &path), Found::Something(_)) {
            return;
        } else if !matches!(self.mode, Mode::Write(_)) {
            return self.stale(&path, "is no longer needed");
        }
        match self.db.system().remove(&path, Removal::File) {
            Err(error) if error.kind() != ErrorKind::NotFound => self.fail("remove a file", &error),
            _ => {
                self.db.disk().set_seen(Input(Look::Written, self.db.disk().id(&path)), Seen::NOTHING);
                self.log.removed.push(path);
            }
        }
    }

    /// Removes a file, and then its folder if that leaves it empty.
    pub(super) fn remove_with_folder(&mut self, name: &str) {
        self.remove(name);
        let path = self.path(name);
        if let (Some(folder), Mode::Write(turn)) = (path.parent(), self.mode) {
            _ = self.db.system().remove(&turn.temp_path(&path), Removal::File);
            _ = self.db.system().remove(folder, Removal::EmptyFolder);
        }
    }

    pub(super) fn remove_folder(&mut self, name: &str) {
        match self.db.system().remove(&self.path(name), Removal::WholeFolder) {
            Err(error) if error.kind() != ErrorKind::NotFound => self.fail("remove a folder", &error),
            _ => {}
        }
    }

    fn path(&self, name: &str) -> Utf8PathBuf {
        let mut path = self.dir.clone();
        path.extend(name.split('/').filter(|part| !part.is_empty()));
        path
    }

    pub(super) fn mention_stale_build(&mut self) {
        let diagnostic = Diagnostic::new(Code::StaleBuild, "the built modules are older than the sources");
        let help = "run `toolc build`, keep them current with `toolc build --watch`, or delete the folder";
        self.diagnostics.push(diagnostic.at(Place::path(self.path("build"))).help(help));
    }

    fn stale(&mut self, path: &Utf8Path, state: &str) {
        if matches!(self.mode, Mode::Mention) {
            return self.mention_stale_build();
        }
        let diagnostic = Diagnostic::new(Code::Stale, format!("`{}` {state}", path.file_name().unwrap_or_default()));
        self.diagnostics.push(diagnostic.at(Place::path(path)).help("run `toolc typegen`"));
    }

    /// Names the folder rather than the file, so that a full disk is reported once.
    fn fail(&mut self, action: &str, error: &io::Error) {
        let help = match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "free some space, and run again",
            ErrorKind::InvalidFilename => "shorten the names of the routes' folders",
            _ => "make it a folder that you can write to, with no file in the way of a folder or the reverse",
        };
        let message = format!("cannot {action} in `{}`: {error}", self.dir.file_name().unwrap_or_default());
        self.diagnostics.push(Diagnostic::new(Code::Unwritable, message).at(Place::path(&self.dir)).help(help));
    }
}

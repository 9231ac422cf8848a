//! Decides when the events so far are worth a build: at once after a finished save, and after a pause in a storm.

use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use notify::EventKind;
use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind, RenameMode};
use rustc_hash::FxHashSet;
use toolc_core::{Driver, is_output_dir};

#[derive(Default)]
pub(super) struct Batch {
    started: Option<Instant>,
    paths: FxHashSet<Utf8PathBuf>,
    /// Sources in the middle of a save: truncated and not yet closed, or moved away and not yet back.
    unfinished: FxHashSet<Utf8PathBuf>,
    sources: usize,
    has_lost_events: bool,
    /// Something is removing artifacts, and would fail if they came back before it is done.
    is_clearing: bool,
}

/// As of `.b4/routes/<slug>/tools.json`.
const OUTPUT_DEPTH: usize = 4;
/// More paths than a save touches, with its temp and backup files.
const STORM: usize = 8;
const PAUSE: Duration = Duration::from_millis(20);
const LONGEST_WAIT: Duration = Duration::from_millis(500);
const PAUSE_IN_CLEARING: Duration = Duration::from_millis(150);
const LONGEST_CLEARING: Duration = Duration::from_secs(10);

impl Batch {
    pub(super) fn add(&mut self, kind: EventKind, paths: Vec<Utf8PathBuf>) {
        let is_unfinished = match kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Modify(ModifyKind::Name(RenameMode::To)) => Some(false),
            EventKind::Access(_) => return,
            EventKind::Create(CreateKind::File)
            | EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any | ModifyKind::Name(RenameMode::From))
            | EventKind::Remove(_) => Some(true),
            _ => None,
        };
        for path in paths {
            self.started.get_or_insert_with(Instant::now);
            // The app may itself lie below a folder of that name.
            let is_source = !path.iter().rev().take(OUTPUT_DEPTH).any(is_output_dir);
            self.is_clearing |= !is_source && matches!(kind, EventKind::Remove(_));
            match is_unfinished {
                Some(true) if is_source && matches!(path.extension(), Some("ts" | "json")) => {
                    _ = self.unfinished.insert(path.clone())
                }
                Some(false) => _ = self.unfinished.remove(&path),
                _ => {}
            }
            self.sources += usize::from(self.paths.insert(path) && is_source);
        }
    }

    pub(super) fn add_lost_events(&mut self) {
        self.started.get_or_insert_with(Instant::now);
        self.has_lost_events = true;
    }

    /// How long to wait for one more event. `None` means that there is nothing to do until one comes.
    pub(super) fn patience(&self) -> Option<Duration> {
        if self.is_clearing {
            return Some(PAUSE_IN_CLEARING.min(LONGEST_CLEARING.saturating_sub(self.started?.elapsed())));
        }
        let time_left = LONGEST_WAIT.saturating_sub(self.started?.elapsed());
        Some(if self.is_storm() || !self.unfinished.is_empty() { PAUSE.min(time_left) } else { Duration::ZERO })
    }

    fn is_storm(&self) -> bool {
        self.has_lost_events || self.sources > STORM
    }

    /// Other systems than Linux drop events in a storm without saying so.
    pub(super) fn apply_to(self, driver: &mut Driver) -> bool {
        let may_have_lost_events = self.has_lost_events || (self.is_storm() && !cfg!(target_os = "linux"));
        if may_have_lost_events { driver.rescan() } else { driver.apply(&Vec::from_iter(self.paths)) }
    }
}

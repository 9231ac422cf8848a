//! Decides when the events so far are worth a build: at once after a finished save, and after a pause in a storm.

use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use notify::EventKind;
use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind, RenameMode};
use rustc_hash::FxHashSet;
use toolc_core::{Driver, is_output_dir};

#[derive(Default)]
pub(super) struct Batch {
    started: Option<Instant>,
    paths: FxHashSet<Utf8PathBuf>,
    /// Sources in the middle of a save: truncated and not yet closed, or set aside as a backup and not yet replaced.
    unfinished: FxHashSet<Utf8PathBuf>,
    /// Sources that were deleted or moved, and have not come back.
    gone: FxHashSet<Utf8PathBuf>,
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
/// Enough for a program that deletes a file and writes it again, as git does, to begin the second step.
const GLANCE: Duration = Duration::from_millis(1);
const LONGEST_WAIT: Duration = Duration::from_millis(500);
const PAUSE_IN_CLEARING: Duration = Duration::from_millis(150);
const LONGEST_CLEARING: Duration = Duration::from_secs(10);

/// What an event says of a save.
#[derive(Clone, Copy)]
enum Step {
    Writing,
    Finished,
    Gone,
    /// It has both names, and follows an event for each.
    Renamed,
    Other,
}

impl Step {
    /// `None` for a mere read, such as toolc's own.
    fn of(kind: EventKind) -> Option<Step> {
        use EventKind::{Access, Create, Modify, Remove};
        Some(match kind {
            Access(AccessKind::Close(AccessMode::Write)) | Modify(ModifyKind::Name(RenameMode::To)) => Step::Finished,
            Access(_) => return None,
            Create(CreateKind::File) | Modify(ModifyKind::Data(_) | ModifyKind::Any) => Step::Writing,
            Remove(_) | Modify(ModifyKind::Name(RenameMode::From)) => Step::Gone,
            Modify(ModifyKind::Name(RenameMode::Both)) => Step::Renamed,
            _ => Step::Other,
        })
    }
}

fn has_source_name(path: &Utf8Path) -> bool {
    matches!(path.extension(), Some("ts" | "json"))
}

impl Batch {
    pub(super) fn add(&mut self, kind: EventKind, paths: Vec<Utf8PathBuf>) {
        let Some(step) = Step::of(kind) else { return };
        if let (Step::Renamed, [from, .., to]) = (step, &paths[..]) {
            self.follow_rename(from, to);
        }
        for path in paths {
            self.started.get_or_insert_with(Instant::now);
            // The app may itself lie below a folder of that name.
            let is_artifact = path.iter().rev().take(OUTPUT_DEPTH).any(is_output_dir);
            if is_artifact {
                self.is_clearing |= matches!(kind, EventKind::Remove(_));
            } else if has_source_name(&path) {
                self.follow_save(step, &path);
            }
            self.sources += usize::from(self.paths.insert(path) && !is_artifact);
        }
    }

    fn follow_save(&mut self, step: Step, path: &Utf8PathBuf) {
        match step {
            Step::Writing => _ = self.unfinished.insert(path.clone()),
            Step::Gone => _ = self.gone.insert(path.clone()),
            Step::Finished => {
                self.unfinished.remove(path);
                self.gone.remove(path);
            }
            Step::Renamed | Step::Other => {}
        }
    }

    /// Under another source's name, a file has arrived. Under a name such as `tool.ts~`, an editor has set it aside.
    fn follow_rename(&mut self, from: &Utf8Path, to: &Utf8Path) {
        if let Some(from) = self.gone.take(from)
            && !has_source_name(to)
        {
            self.unfinished.insert(from);
        }
    }

    pub(super) fn add_lost_events(&mut self) {
        self.started.get_or_insert_with(Instant::now);
        self.has_lost_events = true;
    }

    /// How long to wait for one more event. `None` means that there is nothing to do until one comes.
    pub(super) fn patience(&self) -> Option<Duration> {
        let longest = if self.is_clearing { LONGEST_CLEARING } else { LONGEST_WAIT };
        Some(self.pause().min(longest.saturating_sub(self.started?.elapsed())))
    }

    fn pause(&self) -> Duration {
        if self.is_clearing {
            PAUSE_IN_CLEARING
        } else if self.is_storm() || !self.unfinished.is_empty() {
            PAUSE
        } else if !self.gone.is_empty() {
            GLANCE
        } else {
            Duration::ZERO
        }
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

#[cfg(test)]
mod tests {
    use notify::event::{DataChange, RemoveKind};

    use super::*;

    const CREATED: EventKind = EventKind::Create(CreateKind::File);
    const WRITTEN: EventKind = EventKind::Modify(ModifyKind::Data(DataChange::Any));
    const CLOSED: EventKind = EventKind::Access(AccessKind::Close(AccessMode::Write));
    const DELETED: EventKind = EventKind::Remove(RemoveKind::File);

    fn events(kinds: &[EventKind], path: &str) -> Vec<(EventKind, Vec<Utf8PathBuf>)> {
        kinds.iter().map(|&kind| (kind, vec![path.into()])).collect()
    }

    fn rename(from: &str, to: &str) -> Vec<(EventKind, Vec<Utf8PathBuf>)> {
        let halves = [(RenameMode::From, &[from][..]), (RenameMode::To, &[to]), (RenameMode::Both, &[from, to])];
        let event = |(mode, paths): (_, &[&str])| {
            (EventKind::Modify(ModifyKind::Name(mode)), paths.iter().map(Utf8PathBuf::from).collect())
        };
        halves.map(event).into()
    }

    fn pause_after(events: &[Vec<(EventKind, Vec<Utf8PathBuf>)>]) -> Duration {
        let mut batch = Batch::default();
        events.concat().into_iter().for_each(|(kind, paths)| batch.add(kind, paths));
        batch.pause()
    }

    #[test]
    fn only_a_save_that_is_under_way_is_waited_for() {
        assert_eq!(pause_after(&[events(&[WRITTEN], "a.ts")]), PAUSE);
        assert_eq!(pause_after(&[events(&[WRITTEN, CLOSED], "a.ts")]), Duration::ZERO);
        assert_eq!(pause_after(&[rename("a.ts", "b.ts")]), Duration::ZERO);
        assert_eq!(pause_after(&[rename("a.tmp", "a.ts")]), Duration::ZERO);
        assert_eq!(pause_after(&[rename("a.ts", "a.ts~")]), PAUSE);
        assert_eq!(pause_after(&[rename("a.ts", "a.ts~"), events(&[CREATED, CLOSED], "a.ts")]), Duration::ZERO);
        assert_eq!(pause_after(&[events(&[DELETED], "a.ts")]), GLANCE);
        assert_eq!(pause_after(&[events(&[DELETED, CREATED], "a.ts")]), PAUSE);
    }
}

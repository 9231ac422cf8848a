//! Waits until something that a build read or wrote has changed.
//!
//! Events are only hints: the driver reads each path again and decides. A change during a build waits in the queue,
//! and so follows it.

mod batch;
mod watches;

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use toolc_core::Driver;

use self::batch::Batch;
use self::watches::Watches;
use crate::output;

/// `M` is whatever else the caller waits for.
pub struct Watcher<M> {
    sender: Sender<Signal<M>>,
    receiver: Receiver<Signal<M>>,
    /// `None` when polling.
    watches: Option<Watches>,
    batch: Batch,
    /// Messages that came during [`Self::settle`].
    held: VecDeque<M>,
    /// The folders whose watch began after they were read. A change in between raised no event, so they are checked
    /// again.
    newly_watched: Vec<Utf8PathBuf>,
    poll_interval: Duration,
}

enum Signal<M> {
    Event(notify::Result<notify::Event>),
    Message(M),
}

pub enum Wake<M> {
    BuildIsDue,
    /// Nothing has changed, but it is time to try a failed write again.
    RetryIsDue,
    Message(M),
}

const SHORTEST_POLL: Duration = Duration::from_millis(100);
const PAUSE_BETWEEN_POLLS: Duration = Duration::from_millis(20);
const MOST_POLLS_IN_A_STORM: usize = 25;
/// A failed write is retried on a timer, since no event says that a disk has room again.
const RETRY: Duration = Duration::from_secs(1);

impl<M: Send + 'static> Watcher<M> {
    pub fn new(poll: bool) -> Self {
        let (sender, receiver) = mpsc::channel();
        let events = sender.clone();
        let watches = (!poll).then(|| Watches::new(move |event| _ = events.send(Signal::Event(event))));
        let watches = watches.and_then(|watches| watches.inspect_err(announce_polling).ok());
        Watcher {
            sender,
            receiver,
            watches,
            batch: Batch::default(),
            held: VecDeque::new(),
            newly_watched: Vec::new(),
            poll_interval: SHORTEST_POLL,
        }
    }

    /// A function with which another thread can end [`Self::wait`].
    pub fn messenger(&self) -> impl Fn(M) + Send + use<M> {
        let sender = self.sender.clone();
        move |message| _ = sender.send(Signal::Message(message))
    }

    /// Call this after each build, to watch what it read.
    pub fn follow(&mut self, driver: &mut Driver) {
        let Some(watches) = &mut self.watches else { return };
        match watches.update(driver.new_folders_to_watch()) {
            Ok(added) => self.newly_watched.extend(added),
            Err(error) => {
                announce_polling(&error);
                self.watches = None;
            }
        }
    }

    pub fn wait(&mut self, driver: &mut Driver) -> Wake<M> {
        let retry = driver.has_failed_writes().then(|| Instant::now() + RETRY);
        loop {
            while !self.newly_watched.is_empty() {
                if driver.apply(&std::mem::take(&mut self.newly_watched)) {
                    return Wake::BuildIsDue;
                }
                self.follow(driver);
            }
            if let Some(message) = self.held.pop_front() {
                return Wake::Message(message);
            }
            let patience = if self.watches.is_some() { self.batch.patience() } else { Some(self.poll_interval) };
            let patience = patience.or(retry.map(|time| time.saturating_duration_since(Instant::now())));
            match patience.map_or_else(|| Ok(self.receiver.recv()?), |patience| self.receiver.recv_timeout(patience)) {
                Ok(Signal::Message(message)) => return Wake::Message(message),
                Ok(Signal::Event(event)) => self.take(event),
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {
                    if self.catch_up(driver) {
                        return Wake::BuildIsDue;
                    } else if retry.is_some_and(|time| time <= Instant::now()) {
                        return Wake::RetryIsDue;
                    }
                    // A folder that was made again as it was needs no build, but it needs its watch.
                    self.follow(driver);
                }
            }
        }
    }

    /// Lets a save or a storm that has begun come to its end, and applies it. Returns whether a build is due.
    pub fn settle(&mut self, driver: &mut Driver) -> bool {
        while let Some(patience) = self.batch.patience() {
            match self.receiver.recv_timeout(patience) {
                Ok(Signal::Message(message)) => self.held.push_back(message),
                Ok(Signal::Event(event)) => self.take(event),
                Err(_) => return std::mem::take(&mut self.batch).apply_to(driver),
            }
        }
        false
    }

    fn take(&mut self, event: notify::Result<notify::Event>) {
        let Some(watches) = &mut self.watches else { return };
        match event {
            Ok(event) if !event.need_rescan() => self.batch.add(event.kind, watches.paths_of(&event)),
            _ => {
                watches.forget_all();
                self.batch.add_lost_events();
            }
        }
    }

    fn catch_up(&mut self, driver: &mut Driver) -> bool {
        if self.watches.is_some() {
            return std::mem::take(&mut self.batch).apply_to(driver);
        }
        let started = Instant::now();
        let is_due = driver.rescan();
        // Polling a large workspace must leave the machine mostly idle.
        self.poll_interval = SHORTEST_POLL.max(started.elapsed() * 10);
        if is_due {
            poll_until_at_rest(driver);
        }
        is_due
    }
}

/// Polls until nothing more changes, so that no build starts in the middle of a removal or a checkout.
fn poll_until_at_rest(driver: &mut Driver) {
    for _ in 0..MOST_POLLS_IN_A_STORM {
        let known = driver.pending_changes();
        std::thread::sleep(PAUSE_BETWEEN_POLLS);
        if !driver.rescan() || driver.pending_changes() == known {
            return;
        }
    }
}

fn announce_polling(error: &notify::Error) {
    let cause = match error.kind {
        notify::ErrorKind::MaxFilesWatch => "the system's limit on watches is reached".into(),
        _ => format!("the system can't watch the files ({})", toolc_core::printable(&error.to_string())),
    };
    output::remark(format_args!("toolc polls for changes, because {cause}"));
}

//! The record on disk, from which a one-shot run goes on where the last one stopped.
//!
//! It is two files. An unchanged run reads only the first, which has the paths and what was seen at each. The second has
//! the keys, the graph and the lists. Each is a run of pieces, after their lengths and a checksum of the pieces, the
//! executable and the options. So a file that is damaged, foreign or from another run just fails to match.

use std::env;
use std::sync::Arc;

use bytes::Bytes;
use camino::{Utf8Path, Utf8PathBuf};
use twox_hash::XxHash3_64;

use super::session::Session;
use super::writer::{cache_dir, put_cache};
use super::{AppSummary, Build, Goal, Options};
use crate::disk::StoredPaths;
use crate::disk::db::Database;
use crate::model::discover::{app_around, first_app_below};
use crate::record::{Graph, Id, Input, Inventory, Keys, Pieces, Signal, Table, digest};
use crate::render::located::LocatedDiagnostic;

pub(super) struct Store {
    /// Of the first app, in whose cache the files live.
    output_dir: Utf8PathBuf,
    name: &'static str,
    key: String,
}

/// The goal, what the run reported if it had no diagnostics, and the checksum of the second file.
type Summary = (Option<Goal>, Option<Vec<AppSummary>>, u64);

impl Store {
    /// `None` if there is no app, or the options want no cache.
    pub(super) fn find(db: &Database, options: &Options) -> Option<Store> {
        // The search has a database of its own, since the record can only be loaded into one that has no paths yet.
        let (db, cwd) =
            (&Database::new(db.system().clone()), Some(&options.cwd).filter(|cwd| options.cache && cwd.is_absolute())?);
        let app = if options.workspace { first_app_below(db, cwd, cwd) } else { app_around(db, cwd).ok() }?;
        let executable = env::current_exe().ok().and_then(|path| db.system().stat(Utf8Path::from_path(&path)?).ok());
        Some(Store {
            output_dir: app.output_dir(db),
            name: if options.workspace { "workspace-record" } else { "record" },
            key: format!("{:?}", (env!("CARGO_PKG_VERSION"), executable, options)),
        })
    }

    /// Loads the record into a new session, and marks dirty what has changed since. If nothing has changed and the
    /// caller needs only the summary, it returns the stored result instead.
    pub(super) fn load(&self, db: &mut Database, session: &mut Session, only_goal: Option<Goal>) -> Option<Build> {
        let (mut pieces, _) = self.read(db, "")?;
        let (last_goal, apps, checksum): Summary = pieces.take();
        let paths = StoredPaths::compare(&**db.system(), &mut pieces);
        let changed = Vec::from_iter(paths.changes());
        let is_same_goal = only_goal.is_some_and(|goal| last_goal == Some(goal) && goal.output.writes());
        if let Some(apps) = apps.filter(|_| is_same_goal && changed.is_empty()) {
            return Some(Build { apps, cached: true, ..Build::default() });
        }

        let (mut pieces, _) = self.read(db, "-graph").filter(|(_, own)| *own == checksum)?;
        let keys = Arc::new(Keys(Table::restore(&mut pieces)));
        (session.graph, session.goal) = (Graph::restore(keys.clone(), &mut pieces), last_goal);
        let disk = paths.into_disk(db.system().clone(), keys);
        *db = Database::with(disk, Inventory::restore(&mut pieces), db.runs().clone());
        let (probes, posted): (Vec<Input>, Vec<(Id, _, Vec<LocatedDiagnostic>)>) = pieces.take();
        posted.into_iter().for_each(|(id, unit, diagnostics)| _ = session.board.post(id, unit, diagnostics));
        probes.into_iter().for_each(|input| db.packages().add_probe(input));
        if changed.iter().any(|&input| db.packages().is_probe(input)) {
            db.packages().forget();
            session.graph.mark_readers(db.keys().id(Signal::Packages));
        }
        changed.into_iter().for_each(|input| _ = session.graph.mark_readers(db.keys().id(input)));
        None
    }

    /// Only a run that writes artifacts makes the folder. Without it, nothing is saved.
    pub(super) fn save(&self, db: &Database, session: &Session, goal: Goal, build: &Build) {
        let (keys, packages, graph) = (db.keys(), db.packages(), &session.graph);
        // Digests contain path ids, so an id can't be reused. Once most are unused, the record is emptied to start
        // afresh.
        if db.disk().path_count() + keys.0.len() > 3 * (graph.live_count() + packages.probes().len()) + 2000 {
            return put_cache(db, &self.output_dir, &[(self.name.into(), Vec::new())]);
        }
        let [mut first, mut second] = [(); 2].map(|()| Pieces::default());
        db.disk().store(&mut first, |input| graph.is_live(keys.id(input)) || packages.is_probe(input));
        keys.0.store(&mut second, |_, key| key);
        graph.store(&mut second);
        db.inventory().store(&mut second);
        second.put(&(packages.probes(), Vec::from_iter(session.board.posted())));
        let checksum = self.seal(&mut second);
        first.put::<Summary>(&(Some(goal), build.diagnostics.is_empty().then(|| build.apps.clone()), checksum));
        first.0.rotate_right(1);
        self.seal(&mut first);
        let files = [("-graph", &second), ("", &first)];
        let files =
            files.map(|(end, pieces)| (format!("{}{end}", self.name), pieces.0.iter().map(|it| &it[..]).collect()));
        put_cache(db, &self.output_dir, &files);
    }

    fn checksum(&self, pieces: &Pieces) -> u64 {
        digest(&(&self.key, Vec::from_iter(pieces.0.iter().map(|piece| XxHash3_64::oneshot(piece)))))
    }

    /// Puts the checksum and the lengths first.
    fn seal(&self, pieces: &mut Pieces) -> u64 {
        let checksum = self.checksum(pieces);
        pieces.put(&(checksum, Vec::from_iter(pieces.0.iter().map(Bytes::len))));
        pieces.0.rotate_right(1);
        checksum
    }

    fn read(&self, db: &Database, ending: &str) -> Option<(Pieces, u64)> {
        let path = cache_dir(&self.output_dir).join(format!("{}{ending}", self.name));
        let bytes = Bytes::from(db.system().read(&path, u64::MAX).ok()?.0);
        let ((checksum, lengths), rest): ((u64, Vec<usize>), _) = postcard::take_from_bytes(&bytes).ok()?;
        let mut rest = bytes.slice_ref(rest);
        let pieces = lengths.into_iter().map(|length| (length <= rest.len()).then(|| rest.split_to(length)));
        let pieces = Pieces(pieces.collect::<Option<_>>()?);
        (self.checksum(&pieces) == checksum).then_some((pieces, checksum))
    }
}

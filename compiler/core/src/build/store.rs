//! The record on disk, from which a one-shot run goes on where the last one stopped.
//!
//! The file ends in a checksum of its contents, the executable and the options, so a damaged or foreign one just fails
//! to match. An unchanged run decodes only its paths and inputs.

use std::env;

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;
use twox_hash::XxHash3_64;

use super::session::Session;
use super::writer::{cache_dir, put_cache};
use super::{AppSummary, Build, Goal, Options};
use crate::disk::db::Database;
use crate::disk::{OpenFolders, Seen, look_again};
use crate::model::discover::{app_around, first_app_below};
use crate::record::{Gift, Id, Input, Key, Look, Signal, digest};
use crate::render::located::LocatedDiagnostic;

pub(super) struct Store {
    /// Of the first app, in whose cache the file lives.
    output_dir: Utf8PathBuf,
    name: &'static str,
    key: String,
}

/// The parts of the file. Each is a run of encoded items, so parts are written and read on several threads, and no list
/// of items is ever held.
#[derive(Serialize, Deserialize)]
struct Parts<'a> {
    goal: Goal,
    /// What the run reported, if it had no diagnostics.
    apps: Option<Vec<AppSummary>>,
    #[serde(borrow)]
    paths: Part<'a>,
    inputs: Part<'a>,
    /// These two are in the order of their ids.
    keys: Part<'a>,
    nodes: Part<'a>,
    gifts: Part<'a>,
    diagnostics: Part<'a>,
}

type Part<'a> = &'a Bytes;

/// With whether it is a probe of the package resolver.
type StoredInput = (Input, Seen, bool);

/// `bytes` is a generous guess at the size, since memory that is never written costs nothing.
fn encode<T: Serialize>(bytes: usize, items: impl Iterator<Item = T>) -> Vec<u8> {
    let extend = |encoded, item| postcard::to_extend(&item, encoded).expect("these types encode");
    items.fold(Vec::with_capacity(bytes), extend)
}

fn decode<'a, T: Deserialize<'a>>(part: Part<'a>) -> impl Iterator<Item = T> {
    let mut rest: &[u8] = part;
    std::iter::from_fn(move || {
        let item;
        (item, rest) =
            postcard::take_from_bytes(Some(rest).filter(|rest| !rest.is_empty())?).expect("the checksum held");
        Some(item)
    })
}

impl Store {
    /// `None` if there is no app.
    pub(super) fn find(db: &Database, options: &Options) -> Option<Store> {
        // The search must not number any path of the database that the store is loaded into.
        let (db, cwd) = (&Database::new(db.system().clone()), Some(&options.cwd).filter(|cwd| cwd.is_absolute())?);
        let app = if options.workspace { first_app_below(db, cwd, cwd) } else { app_around(db, cwd).ok() }?;
        let executable = env::current_exe().ok().and_then(|path| db.system().stat(Utf8Path::from_path(&path)?).ok());
        Some(Store {
            output_dir: app.output_dir(db),
            name: if options.workspace { "workspace-record" } else { "record" },
            key: format!("{:?}", (env!("CARGO_PKG_VERSION"), executable, options)),
        })
    }

    /// Fills a new session, and makes dirty what has changed since. Where a run would do nothing, and nobody will
    /// look at its apps, it returns that run's result instead.
    pub(super) fn load(&self, db: &Database, session: &mut Session, goal: Goal) -> Option<Build> {
        let system = &**db.system();
        let (bytes, _) = system.read(&cache_dir(&self.output_dir).join(self.name), u64::MAX).ok()?;
        let (contents, _) = bytes.split_last_chunk().filter(|(contents, sum)| self.checksum(contents) == **sum)?;
        let parts: Parts = postcard::from_bytes(contents).ok()?;
        let paths: Vec<&Utf8Path> = decode(parts.paths).collect();
        let mut inputs: Vec<StoredInput> = decode(parts.inputs).collect();
        let changed = inputs.par_iter_mut().with_min_len(32).map_init(OpenFolders::default, |folders, stored| {
            let (input, old, is_probe) = *stored;
            let path = paths[input.1.0 as usize];
            if input.0 != Look::Text || !old.has_same_stat_among(system, folders, path) {
                stored.1 = look_again(system, input.0, path, old);
            }
            (old.found != stored.1.found).then_some((input, is_probe))
        });
        let changed: Vec<_> = changed.flatten_iter().collect();
        if let Some(apps) =
            parts.apps.clone().filter(|_| parts.goal == goal && goal.output.writes() && changed.is_empty())
        {
            return Some(Build { apps, cached: true, ..Build::default() });
        }

        restore(db, session, &parts, &paths, &inputs);
        if changed.iter().any(|&(_, is_probe)| is_probe) {
            session.graph.mark_readers(db.keys().id(Signal::Packages));
        } else {
            let probes = inputs.iter().filter(|(.., is_probe)| *is_probe);
            probes.for_each(|(input, ..)| db.packages().add_probe(*input));
        }
        changed.into_iter().for_each(|(input, _)| _ = session.graph.mark_readers(db.keys().id(input)));
        None
    }

    /// Only a run that writes artifacts makes the folder. Without it, nothing is saved.
    pub(super) fn save(&self, db: &Database, session: &Session, goal: Goal, build: &Build) {
        let (disk, keys, packages, graph) = (db.disk(), db.keys(), db.packages(), &session.graph);
        // Digests hold the numbers of paths, so none is ever reused. Once most are unused, the next run starts afresh.
        if disk.path_count() > graph.live_count() + packages.probes().len() + 1000 {
            return put_cache(db, &self.output_dir, self.name, &[]);
        }
        let inventory = &*db.inventory();
        let is_kept = |&id: &Id| graph.is_live(id) || (matches!(keys.get(id), Key::List(_)) && inventory.len(id) > 0);
        let kept: Vec<_> = (0..keys.len() as u32).map(Id).filter(is_kept).collect();
        let mut numbers = vec![Id(0); keys.len()];
        kept.iter().zip(0..).for_each(|(id, number)| numbers[id.0 as usize] = Id(number));
        let renumber = |id: Id| numbers[id.0 as usize];

        let room = kept.len() * 32;
        let names = || {
            let read = kept.iter().filter_map(|&id| match keys.get(id) {
                Key::Input(input) if !packages.is_probe(*input) => Some((*input, false)),
                _ => None,
            });
            let inputs = read.chain(packages.probes().into_iter().map(|input| (input, true)));
            let inputs = inputs.filter_map(|(input, is_probe)| Some((input, disk.seen(input)?, is_probe)));
            [encode(room, disk.paths()), encode(room, inputs), encode(room, kept.iter().map(|&id| keys.get(id)))]
        };
        let results = || {
            let gifts = inventory.gifts().map(|(id, gifts)| {
                (renumber(id), Vec::from_iter(gifts.iter().map(|Gift(list, it)| (renumber(*list), Bytes::new(it)))))
            });
            let diagnostics = session.board.posted().map(|(id, _, diagnostics)| (renumber(id), diagnostics));
            let mut nodes = Vec::with_capacity(room);
            kept.iter().for_each(|&id| graph.store(id, renumber, &mut nodes));
            (nodes, [encode(room, gifts), encode(0, diagnostics)])
        };
        let (names, (nodes, results)) = rayon::join(names, results);
        let nodes = Bytes::new(bytemuck::cast_slice(&nodes));
        let size = nodes.len() + names.iter().chain(&results).map(Vec::len).sum::<usize>();
        let ([paths, inputs, keys], [gifts, diagnostics]) =
            (names.each_ref().map(|it| Bytes::new(it)), results.each_ref().map(|it| Bytes::new(it)));
        let apps = build.diagnostics.is_empty().then(|| build.apps.clone());
        let parts = Parts { goal, apps, paths, inputs, keys, nodes, gifts, diagnostics };
        if let Ok(mut bytes) = postcard::to_extend(&parts, Vec::with_capacity(size + (1 << 16))) {
            bytes.extend(self.checksum(&bytes));
            put_cache(db, &self.output_dir, self.name, &bytes);
        }
    }

    fn checksum(&self, contents: &[u8]) -> [u8; 8] {
        digest(&(&self.key, XxHash3_64::oneshot(contents))).to_le_bytes()
    }
}

fn restore(db: &Database, session: &mut Session, parts: &Parts, paths: &[&Utf8Path], inputs: &[StoredInput]) {
    let (disk, inventory, graph) = (db.disk(), &mut *db.inventory_mut(), &mut session.graph);
    rayon::scope(|scope| {
        scope.spawn(|_| disk.keys.restore(decode(parts.keys)));
        scope.spawn(|_| {
            disk.restore_paths(paths);
            inputs.iter().for_each(|&(input, seen, _)| disk.set_seen(input, seen));
        });
        scope.spawn(|_| {
            for (id, gifts) in decode::<(Id, Vec<(Id, &[u8])>)>(parts.gifts) {
                inventory.replace(id, gifts.into_iter().map(|(list, it)| Gift(list, it.into())).collect(), |_, _| {});
            }
        });
        graph.restore(parts.nodes);
    });
    for (id, diagnostics) in decode::<(Id, Vec<LocatedDiagnostic>)>(parts.diagnostics) {
        session.board.post(id, disk.keys.unit(id).expect("only units post diagnostics"), diagnostics);
    }
    session.goal = Some(parts.goal);
}

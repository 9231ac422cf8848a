//! The record on disk, from which a one-shot run goes on where the last one stopped.
//!
//! The file ends in a checksum of its contents, the executable and the options, so a damaged or foreign one just fails
//! to match. An unchanged run decodes only its paths and inputs.

use std::sync::Arc;
use std::{env, mem};

use camino::{Utf8Path, Utf8PathBuf};
use postcard::ser_flavors::{Flavor, StdVec};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;
use xxhash_rust::xxh3::Xxh3Default;

use super::inventory::Kept;
use super::session::Session;
use super::writer::{cache_dir, put_cache};
use super::{AppSummary, Build, Goal, Options};
use crate::disk::db::{Database, Db};
use crate::disk::{Seen, System, look_again};
use crate::model::discover::{app_around, first_app_below};
use crate::record::{Edges, Id, Input, Key};
use crate::render::finding::Finding;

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
    /// What the run reported, if it had no diagnostics.
    result: Option<(Goal, Vec<AppSummary>)>,
    #[serde(borrow)]
    paths: Part<'a>,
    inputs: Part<'a>,
    keys: Part<'a>,
    nodes: Part<'a>,
    kept: Part<'a>,
    findings: Part<'a>,
}

type Part<'a> = &'a Bytes;

/// With whether it is a probe of the package resolver.
type StoredInput = (Input, Seen, bool);

/// With whether it is live, and whether dirty.
type StoredNode = (Id, Edges, bool, bool);

fn encode<T: Serialize>(items: impl Iterator<Item = T>) -> Vec<u8> {
    let mut serializer = postcard::Serializer { output: StdVec::new() };
    items.for_each(|item| item.serialize(&mut serializer).expect("these types encode"));
    serializer.output.finalize().unwrap_or_default()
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
    pub(super) fn find(system: &Arc<dyn System>, options: &Options) -> Option<Store> {
        // The search must not number any path of the database that the store is loaded into.
        let (db, cwd) = (&Database::new(system.clone()), Some(&options.cwd).filter(|cwd| cwd.is_absolute())?);
        let app = if options.workspace { first_app_below(db, cwd, cwd) } else { app_around(db, cwd).ok() }?;
        let executable = env::current_exe().ok().and_then(|path| system.stat(Utf8Path::from_path(&path)?).ok());
        Some(Store {
            output_dir: app.output_dir(db),
            name: if options.workspace { "workspace-record" } else { "record" },
            key: format!("{:?}", (env!("CARGO_PKG_VERSION"), executable, options)),
        })
    }

    /// Fills a new session, and makes dirty what has changed since. Where a run would do nothing, and nobody will
    /// look at its apps, it returns that run's result instead.
    pub(super) fn load(&self, db: &Database, session: &mut Session, goal: Goal) -> Option<Build> {
        let system = &*db.disk.system;
        let (bytes, _) = system.read(&cache_dir(&self.output_dir).join(self.name), u64::MAX).ok()?;
        let (contents, _) = bytes.split_last_chunk().filter(|(contents, sum)| self.checksum(contents) == **sum)?;
        let parts: Parts = postcard::from_bytes(contents).ok()?;
        let paths: Vec<&Utf8Path> = decode(parts.paths).collect();
        let mut inputs: Vec<StoredInput> = decode(parts.inputs).collect();
        let changed = inputs.par_iter_mut().with_min_len(32).filter_map(|(input, seen, is_probe)| {
            let old = mem::replace(seen, look_again(system, input.0, paths[input.1.0 as usize], *seen));
            (old.found != seen.found).then_some((*input, *is_probe))
        });
        let changed: Vec<_> = changed.collect();
        if let Some((stored_goal, apps)) = &parts.result
            && *stored_goal == goal
            && goal.output.writes()
            && changed.is_empty()
        {
            return Some(Build { apps: apps.clone(), cached: true, ..Build::default() });
        }

        restore(db, session, &parts, &paths, &inputs);
        if changed.iter().any(|&(_, is_probe)| is_probe) {
            session.graph.mark_readers(db.keys().id(Key::Packages));
        } else {
            let probes = inputs.iter().filter(|(.., is_probe)| *is_probe);
            probes.for_each(|(input, ..)| db.packages.restore_probe(*input));
        }
        changed.into_iter().for_each(|(input, _)| _ = session.graph.mark_readers(db.keys().id(input)));
        None
    }

    /// Only a run that writes artifacts makes the folder. Without it, nothing is saved.
    pub(super) fn save(&self, db: &Database, session: &Session, goal: Goal, build: &Build) {
        let (disk, keys, packages, graph) = (&*db.disk, db.keys(), &*db.packages, &session.graph);
        // Numbers are never reused. Once most are of things that are gone, the next run starts afresh.
        if keys.len() > graph.nodes().count() * 2 + 1000 {
            return put_cache(disk, &self.output_dir, self.name, &[]);
        }
        let is_retried = |id| session.retries.contains_key(&id);
        let names = || {
            let read = graph.nodes().filter_map(|(id, ..)| match keys.get(id) {
                Key::Input(input) if !packages.is_probe(*input) => Some((*input, false)),
                _ => None,
            });
            let inputs = read.chain(packages.probes().into_iter().map(|input| (input, true)));
            let inputs = inputs.filter_map(|(input, is_probe)| Some((input, disk.seen(input)?, is_probe)));
            [encode(disk.paths()), encode(inputs), encode(keys.all())]
        };
        let results = || {
            let nodes = graph.nodes().map(|(id, edges, is_live, dirty)| (id, edges, is_live, dirty || is_retried(id)));
            let findings = session.board.posted().filter(|(id, ..)| !is_retried(*id)).map(|(id, _, found)| (id, found));
            [encode(nodes), encode(session.inventory.all_kept()), encode(findings)]
        };
        let (names, results) = rayon::join(names, results);
        let size: usize = names.iter().chain(&results).map(Vec::len).sum();
        let [[paths, inputs, keys], [nodes, kept, findings]] =
            [&names, &results].map(|parts| parts.each_ref().map(|bytes| Bytes::new(bytes)));
        let result = build.diagnostics.is_empty().then(|| (goal, build.apps.clone()));
        let parts = Parts { result, paths, inputs, keys, nodes, kept, findings };
        if let Ok(mut bytes) = postcard::to_extend(&parts, Vec::with_capacity(size + (1 << 16))) {
            bytes.extend(self.checksum(&bytes));
            put_cache(disk, &self.output_dir, self.name, &bytes);
        }
    }

    fn checksum(&self, contents: &[u8]) -> [u8; 16] {
        let mut hasher = Xxh3Default::new();
        hasher.update(self.key.as_bytes());
        hasher.update(contents);
        hasher.digest128().to_le_bytes()
    }
}

fn restore(db: &Database, session: &mut Session, parts: &Parts, paths: &[&Utf8Path], inputs: &[StoredInput]) {
    let (disk, graph) = (&*db.disk, &mut session.graph);
    let restore_names = || {
        paths.iter().for_each(|path| _ = disk.id(path));
        inputs.iter().for_each(|&(input, seen, _)| disk.set_seen(input, seen));
        decode::<Key>(parts.keys).for_each(|key| _ = disk.keys.id(key));
    };
    let restore_nodes = || {
        let mut dirty = Vec::new();
        for (id, edges, is_live, is_dirty) in decode::<StoredNode>(parts.nodes) {
            graph.restore(id, edges, is_live);
            if is_dirty {
                dirty.push(id);
            }
        }
        dirty
    };
    let ((), dirty) = rayon::join(restore_names, restore_nodes);
    dirty.into_iter().for_each(|id| graph.mark(id, None));

    let unit = |id| disk.keys.unit(id).expect("only units leave results");
    for (id, findings) in decode::<(Id, Vec<Finding>)>(parts.findings) {
        session.board.post(id, unit(id), findings);
    }
    for (id, kept) in decode::<(Id, Kept)>(parts.kept) {
        session.inventory.set(id, unit(id), Some(kept));
        session.unpublished.insert(unit(id).app);
    }
}

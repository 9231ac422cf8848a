//! The record on disk, from which a one-shot run goes on where the last one stopped.
//!
//! The file ends in a checksum of its contents, the executable and the options, so a damaged or foreign one just fails
//! to match. Its head lists the inputs, and is all that an unchanged run decodes.

use std::env;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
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

#[derive(Serialize, Deserialize)]
struct Head<'a> {
    #[serde(borrow)]
    paths: Vec<&'a str>,
    /// Each with whether it is a probe of the package resolver.
    inputs: Vec<(Input, Seen, bool)>,
    /// What the run reported, if it had no diagnostics.
    result: Option<(Goal, Vec<AppSummary>)>,
}

/// It holds references when it is written, and values when it is read.
#[derive(Serialize, Deserialize)]
struct Body<K, E, S, F> {
    keys: Vec<K>,
    /// Each with whether it is live, and whether dirty.
    nodes: Vec<(Id, E, bool, bool)>,
    kept: Vec<(Id, S)>,
    findings: Vec<(Id, F)>,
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
        let (head, body): (Head, _) = postcard::take_from_bytes(contents).ok()?;
        let now = head.inputs.par_iter().with_min_len(32).map(|&(Input(look, id), seen, _)| {
            look_again(system, look, Utf8Path::new(head.paths[id.0 as usize]), seen)
        });
        let now: Vec<_> = now.collect();
        let changed = || head.inputs.iter().zip(&now).filter(|(old, now)| old.1.found != now.found).map(|(old, _)| old);
        if let Some((_, apps)) = head.result.filter(|it| it.0 == goal && goal.output.writes() && changed().count() == 0)
        {
            return Some(Build { apps, cached: true, ..Build::default() });
        }

        let body: Body<Key, Edges, Kept, Vec<Finding>> = postcard::from_bytes(body).ok()?;
        let (disk, are_probes_valid) = (&*db.disk, changed().all(|(.., is_probe)| !is_probe));
        let restore_disk = || {
            head.paths.iter().for_each(|path| _ = disk.id(Utf8Path::new(path)));
            head.inputs.iter().zip(&now).for_each(|((input, ..), seen)| disk.set_seen(*input, *seen));
        };
        rayon::join(restore_disk, || body.keys.into_iter().for_each(|key| _ = disk.keys.id(key)));
        let probes = head.inputs.iter().filter(|(.., is_probe)| *is_probe && are_probes_valid);
        probes.for_each(|(input, ..)| db.packages.restore_probe(*input));
        for (id, edges, is_live, is_dirty) in body.nodes {
            session.graph.restore(id, edges, is_live, is_dirty);
        }
        let unit = |id| disk.keys.unit(id).expect("only units leave results");
        body.findings.into_iter().for_each(|(id, findings)| session.board.post(id, unit(id), findings));
        for (id, kept) in body.kept {
            session.inventory.set(id, unit(id), Some(kept));
            session.unpublished.insert(unit(id).app);
        }

        let packages = (!are_probes_valid).then_some(Key::Packages);
        for key in changed().map(|(input, ..)| Key::Input(*input)).chain(packages) {
            session.graph.mark_readers(disk.keys.id(key));
        }
        None
    }

    /// Only a run that writes artifacts makes the folder. Without it, nothing is saved.
    pub(super) fn save(&self, db: &Database, session: &Session, goal: Goal, build: &Build) {
        let (disk, keys) = (&*db.disk, db.keys());
        let is_retried = |id| session.retries.contains_key(&id);
        let nodes =
            session.graph.nodes().map(|(id, edges, is_live, dirty)| (id, edges, is_live, dirty || is_retried(id)));
        let body = Body {
            keys: (0..keys.len() as u32).map(|id| keys.get(Id(id))).collect(),
            nodes: nodes.collect(),
            kept: session.inventory.all_kept().collect(),
            findings: session.board.posted().filter(|it| !is_retried(it.0)).map(|it| (it.0, it.2)).collect(),
        };
        // Numbers are never reused. Once most are of things that are gone, the next run starts afresh.
        if body.keys.len() > body.nodes.len() * 2 + 1000 {
            return put_cache(disk, &self.output_dir, self.name, &[]);
        }
        let packages = &*db.packages;
        let head = || {
            let read = body.nodes.iter().filter_map(|(id, ..)| match keys.get(*id) {
                Key::Input(input) if !packages.is_probe(*input) => Some((*input, false)),
                _ => None,
            });
            let inputs = read.chain(packages.probes().into_iter().map(|input| (input, true)));
            postcard::to_stdvec(&Head {
                paths: disk.paths().collect(),
                inputs: inputs.filter_map(|(input, is_probe)| Some((input, disk.seen(input)?, is_probe))).collect(),
                result: build.diagnostics.is_empty().then(|| (goal, build.apps.clone())),
            })
        };
        if let (Ok(mut bytes), Ok(body)) = rayon::join(head, || postcard::to_stdvec(&body)) {
            bytes.extend(body);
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

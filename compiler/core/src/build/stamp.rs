//! The stamp file, which lets an unchanged one-shot run return without compiling.
//!
//! It records each path that the last error-free run read, failed to find or wrote. Stat data settles most of them,
//! and SHA-256 the rest. It ends in a digest of its contents, the executable and the options, so a damaged or foreign
//! stamp just fails to match.

use std::{env, fs};

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::build::outputs::{Output, Outputs};
use crate::build::{AppSummary, Options};
use crate::disk::db::Database;
use crate::disk::{Look, Seen, Stat};
use crate::model::discover::AppRoot;

pub(crate) struct Stamp {
    /// Of the first app, in whose cache the stamp lives.
    outputs: Outputs,
    name: &'static str,
    key: String,
}

#[derive(Serialize, Deserialize)]
struct Contents<'a> {
    #[serde(borrow)]
    inputs: Vec<(Look, &'a str, Seen)>,
    outputs: Vec<(Utf8PathBuf, Option<Stat>)>,
    apps: Vec<AppSummary>,
}

impl Stamp {
    pub(crate) fn new(options: &Options, roots: &[AppRoot]) -> Stamp {
        let executable = env::current_exe().ok().and_then(|path| Stat::of(Utf8Path::from_path(&path)?));
        Stamp {
            outputs: Outputs::new(roots[0].path.join(roots[0].flavour.output_dir)),
            name: if options.workspace { "workspace-stamp" } else { "stamp" },
            key: format!("{:?}", (env!("CARGO_PKG_VERSION"), executable, options.checker, roots)),
        }
    }

    /// What the last run reported, if a run now would do the same and write nothing.
    pub(crate) fn unchanged(&self) -> Option<Vec<AppSummary>> {
        let bytes = fs::read(self.outputs.cache_dir().join(self.name)).ok()?;
        let (body, digest) = bytes.split_last_chunk()?;
        let contents: Contents =
            Some(body).filter(|body| self.digest(body) == *digest).and_then(|it| postcard::from_bytes(it).ok())?;
        let is_unchanged =
            contents.inputs.par_iter().all(|(look, path, seen)| look.is_unchanged(Utf8Path::new(path), seen))
                && contents.outputs.par_iter().all(|(path, stat)| Stat::of(path) == *stat);
        is_unchanged.then_some(contents.apps)
    }

    pub(crate) fn save<'a>(&self, db: &Database, outputs: impl Iterator<Item = &'a Outputs>, apps: &[AppSummary]) {
        let mut seen = Vec::with_capacity(db.disk.len());
        db.disk.for_each_seen(|look, path, it| seen.push((look, path.to_owned(), *it)));
        // A stale manifest that turns up later changes the folder that holds them.
        let with_folder = |outputs: &Outputs| {
            let routes = outputs.dir.join("routes");
            outputs.stats().into_iter().chain([(routes.clone(), Stat::of(&routes))])
        };
        let contents = Contents {
            inputs: seen.iter().map(|(look, path, seen)| (*look, path.as_str(), *seen)).collect(),
            outputs: outputs.flat_map(with_folder).collect(),
            apps: apps.into(),
        };
        if let Ok(mut bytes) = postcard::to_stdvec(&contents) {
            bytes.extend(self.digest(&bytes));
            self.outputs.writer(Output::Write).put_cache(self.name, &bytes);
        }
    }

    fn digest(&self, body: &[u8]) -> [u8; 32] {
        Sha256::new().chain_update(&self.key).chain_update(body).finalize().into()
    }
}

//! One app's answers, with what they were computed from. It is kept in memory and in the cache file.
//!
//! The child names the paths that TypeScript looked at. Each is remembered by what the disk layer finds there, which
//! also makes it an input of the unit that asks. If a path changed while TypeScript was at work, it may have seen
//! something else, so the next build counts that path as changed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::protocol::{Answer, Previous, Update};
use crate::disk::db::Database;
use crate::disk::{Disk, Found, Stat, look_again};
use crate::record::{Input, Look};

#[derive(Default, Serialize, Deserialize)]
pub struct Memo {
    /// A hash of all that is not a file: the versions, the options and the like.
    pub key: String,
    pub answers: BTreeMap<String, Answer>,
    inputs: Vec<(Utf8PathBuf, Look, Found)>,
    /// What else the child has learned. Only it reads this.
    state: String,
}

impl Memo {
    pub fn new(key: String) -> Memo {
        Memo { key, ..Memo::default() }
    }

    /// What still holds. `None` if there are no answers, or a file has gone, so that imports may lead elsewhere.
    pub fn previous(&self, disk: &Disk) -> Option<Previous<'_>> {
        let mut changed = Vec::new();
        for (path, look, expected) in &self.inputs {
            match disk.look(*look, path) {
                found if found == *expected && found != Found::InFlux => {}
                Found::Nothing => return None,
                _ => changed.push(path.as_str()),
            }
        }
        // A package can import a file of the app, which the child's import graph does not show.
        let holds = |answer: &Answer| !answer.files.iter().any(|file| changed.contains(&file.as_str()));
        let tools = self.answers.iter().filter(|(_, answer)| holds(answer)).map(|(tool, _)| tool.as_str()).collect();
        (!self.answers.is_empty()).then_some(Previous { tools, changed, state: &self.state })
    }

    /// Takes in the reply to a request for `tools`, which was sent at the time `asked`.
    pub fn apply(&mut self, db: &Database, update: Update, tools: &[Utf8PathBuf], asked: SystemTime) {
        let mut kept = std::mem::replace(&mut self.answers, update.answers);
        for (tool, answer) in tools.iter().filter_map(|tool| kept.remove_entry(tool.as_str())) {
            self.answers.entry(tool).or_insert(answer);
        }
        self.state = update.state;
        if let Some(lookups) = update.lookups {
            // What the child knows of a path is enough to tell whether it has come or gone since.
            let inputs = |paths: Vec<_>, look, found| paths.into_iter().map(move |path| (path, look, found));
            self.inputs = inputs(lookups.read, Look::Text, Found::Something(0))
                .chain(inputs(lookups.sought, Look::Text, Found::InFlux))
                .chain(inputs(lookups.listed, Look::Listing, Found::Something(0)))
                .chain(inputs(lookups.missing_folders, Look::Presence, Found::Nothing))
                .collect();
        }

        let disk = db.disk();
        let mut writes = Writes { during: asked..SystemTime::now(), is_moved_link: FxHashMap::default() };
        for (path, look, expected) in &mut self.inputs {
            let earlier = disk.seen(Input(*look, disk.id(path)));
            let found = disk.look(*look, path);
            let is_steady = match (*expected, found) {
                (Found::Nothing | Found::InFlux, Found::Nothing) => true,
                (Found::Nothing, _) | (_, Found::Nothing) => false,
                _ => {
                    earlier.is_none_or(|seen| look_again(&**db.system(), *look, path, seen).found == found)
                        && !writes.touched(path)
                }
            };
            if !is_steady {
                disk.doubt(*look, path);
            }
            *expected = if is_steady { found } else { Found::InFlux };
        }
    }

    /// None if the bytes are damaged, or were written under another key.
    pub fn from_bytes(bytes: &[u8], key: &str) -> Option<Memo> {
        let (seal, body) = bytes.split_at_checked(64)?;
        (seal == sha256(&[key.as_bytes(), body]).as_bytes()).then(|| postcard::from_bytes(body).ok())?
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).unwrap_or_default();
        [sha256(&[self.key.as_bytes(), &body]).as_bytes(), &body].concat()
    }
}

/// Finds by their timestamps the changes that were undone again, and those to a path that no look preceded.
struct Writes {
    during: Range<SystemTime>,
    is_moved_link: FxHashMap<Utf8PathBuf, bool>,
}

impl Writes {
    /// Whether `path` was written, or a link on the way to it was pointed elsewhere.
    fn touched(&mut self, path: &Utf8Path) -> bool {
        let is_new = |metadata| Stat::from(metadata).changed_during(&self.during);
        for link in path.ancestors() {
            let is_moved = match self.is_moved_link.get(link) {
                Some(&is_moved) => is_moved,
                None => {
                    let is_moved = link.symlink_metadata().is_ok_and(|it| it.is_symlink() && is_new(it));
                    *self.is_moved_link.entry(link.into()).or_insert(is_moved)
                }
            };
            if is_moved {
                return true;
            }
        }
        path.metadata().is_ok_and(is_new)
    }
}

pub fn sha256(parts: &[&[u8]]) -> String {
    let digest = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

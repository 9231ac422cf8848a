//! One app's answers, with what they were computed from. It is kept in memory and in the cache file.
//!
//! The child names the paths that TypeScript looked at. Each is remembered by what the disk layer finds there, which
//! also makes it an input of the unit that asks. If a path changed while TypeScript was at work, it may have seen
//! something else, so the next build counts that path as changed.

use std::collections::BTreeMap;
use std::time::SystemTime;

use camino::Utf8PathBuf;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::protocol::{Answer, Previous, Update};
use crate::disk::db::Database;
use crate::disk::{Disk, Found, Writes, look_again};
use crate::record::{Input, Look, digest};

#[derive(Default, Serialize, Deserialize)]
pub struct Memo {
    /// A hash of all that is not a file: the versions, the options and the like.
    pub key: u64,
    pub answers: BTreeMap<String, Answer>,
    inputs: Vec<(Utf8PathBuf, Look, Found)>,
    /// What else the child has learned. Only it reads this.
    state: String,
}

impl Memo {
    pub fn new(key: u64) -> Memo {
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
        if !update.keeps_lookups {
            self.inputs.clear();
        }
        // What the child knows of a path is enough to tell whether it has come or gone since.
        let (lookups, is_there, is_unknown) = (update.lookups, Found::Something(0), Found::InFlux);
        let inputs = |paths: Vec<Utf8PathBuf>, look, found| paths.into_iter().map(move |path| (path, look, found));
        let all = inputs(lookups.read, Look::Text, is_there)
            .chain(inputs(lookups.sought, Look::Text, is_unknown))
            .chain(inputs(lookups.listed, Look::Listing, is_there))
            .chain(inputs(lookups.folders, Look::Presence, is_there))
            .chain(inputs(lookups.missing_folders, Look::Presence, Found::Nothing));
        let mut fresh = Vec::from_iter(all);
        if !fresh.is_empty() {
            let known: FxHashSet<_> = self.inputs.iter().map(|(path, look, _)| (path.as_str(), *look)).collect();
            fresh.retain(|(path, look, _)| !known.contains(&(path.as_str(), *look)));
        }
        self.inputs.append(&mut fresh);

        let disk = db.disk();
        let mut writes = Writes::since(asked);
        for (path, look, expected) in &mut self.inputs {
            let earlier = disk.seen(Input(*look, disk.id(path)));
            let found = disk.look(*look, path);
            let is_steady = match (*expected, found) {
                (Found::Nothing | Found::InFlux, Found::Nothing) => true,
                (Found::Nothing, _) | (_, Found::Nothing) => false,
                _ => {
                    earlier.is_none_or(|seen| look_again(&**db.system(), *look, path, seen).found == found)
                        && !writes.touched(path, *look)
                }
            };
            if !is_steady {
                disk.doubt(*look, path);
            }
            *expected = if is_steady { found } else { Found::InFlux };
        }
    }

    /// None if the bytes are damaged, or were written under another key.
    pub fn from_bytes(bytes: &[u8], key: u64) -> Option<Memo> {
        let (seal, body) = bytes.split_first_chunk()?;
        (*seal == digest(&(key, body)).to_le_bytes()).then(|| postcard::from_bytes(body).ok())?
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).unwrap_or_default();
        [&digest(&(self.key, &body)).to_le_bytes()[..], &body].concat()
    }
}

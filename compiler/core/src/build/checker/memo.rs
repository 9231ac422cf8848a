//! One app's answers, with what they were computed from. It is kept in memory and in the cache file.
//!
//! Hashes come from the child, which takes them of the very bytes that it checks. They are held against what the disk
//! layer has seen, which also makes those files inputs of the unit that asks.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::protocol::{Answer, Previous, Update};
use crate::disk::{Disk, Found};
use crate::record::Look;

#[derive(Default, Serialize, Deserialize)]
pub struct Memo {
    /// A hash of all that is not a file: the versions, the options and the like.
    pub key: String,
    pub answers: BTreeMap<String, Answer>,
    files: BTreeMap<String, String>,
    /// Those of `files` that are folders, with their listings.
    folders: BTreeMap<String, Found>,
    missing: BTreeSet<String>,
    context: String,
}

pub enum Change {
    /// The content of these files, if any.
    Edited(Vec<String>),
    /// A file has come or gone, so imports may lead elsewhere.
    Structural,
}

impl Memo {
    pub fn new(key: String) -> Memo {
        Memo { key, ..Memo::default() }
    }

    /// What differs on the disk from what the answers were computed from.
    pub fn change(&self, disk: &Disk) -> Change {
        let mut has_come_or_gone = self.missing.iter().filter(|path| disk.exists(Utf8Path::new(path))).count() > 0;
        let mut edited = Vec::new();
        for (path, hash) in &self.files {
            let (look, expected) = self.folders.get(path).map_or((Look::Text, text(hash)), |it| (Look::Listing, *it));
            match disk.look(look, Utf8Path::new(path)) {
                Found::Nothing => has_come_or_gone = true,
                found if found != expected => edited.push(path.clone()),
                _ => {}
            }
        }
        if has_come_or_gone { Change::Structural } else { Change::Edited(edited) }
    }

    pub fn previous<'a>(&'a self, changed: &'a [String]) -> Previous<'a> {
        // A package can import a file of the app, which the child's import graph does not show.
        let holds = |answer: &Answer| !answer.files.iter().any(|file| changed.contains(file));
        Previous {
            tools: self.answers.iter().filter(|(_, answer)| holds(answer)).map(|(tool, _)| tool.as_str()).collect(),
            files: self.files.iter().map(|(path, hash)| (path.as_str(), hash.as_str())).collect(),
            changed,
            context: &self.context,
        }
    }

    /// Takes in the reply to a request for `tools`. Where the child has seen something else than this build, the path
    /// changed in between, and the next look at it has to count as a change.
    pub fn apply(&mut self, disk: &Disk, update: Update, tools: &[Utf8PathBuf]) {
        let mut kept = std::mem::replace(&mut self.answers, update.answers);
        for (tool, answer) in tools.iter().filter_map(|tool| kept.remove_entry(tool.as_str())) {
            self.answers.entry(tool).or_insert(answer);
        }
        self.folders.clear();
        for (name, hash) in &update.files {
            let path = Utf8Path::new(name);
            match disk.look(Look::Text, path) {
                Found::Unreadable(_) if disk.system.stat(path).is_ok_and(|stat| stat.is_dir) => {
                    self.folders.insert(name.clone(), disk.look(Look::Listing, path));
                }
                Found::Unreadable(_) => {}
                found if found != text(hash) => disk.doubt(Look::Text, path),
                _ => {}
            }
        }
        for name in &update.missing {
            if disk.exists(Utf8Path::new(name)) && !self.missing.contains(name) {
                disk.doubt(Look::Presence, Utf8Path::new(name));
            }
        }
        (self.files, self.missing, self.context) = (update.files, update.missing.into_iter().collect(), update.context);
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

/// What the disk layer finds in a file with this SHA-256.
fn text(hash: &str) -> Found {
    hash.get(..16).and_then(|start| u64::from_str_radix(start, 16).ok()).map_or(Found::InFlux, Found::Something)
}

pub fn sha256(parts: &[&[u8]]) -> String {
    let digest = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

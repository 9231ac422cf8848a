//! One app's answers, with what they were computed from. It is kept in memory and in the cache file.
//!
//! The child gives the SHA-256 of the very bytes that it checks. A file that still has those is remembered by what the
//! disk layer finds there, which also makes it an input of the unit that asks.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::protocol::{Answer, Previous, Update};
use crate::disk::db::Database;
use crate::disk::{Disk, Found};
use crate::record::Look;

#[derive(Default, Serialize, Deserialize)]
pub struct Memo {
    /// A hash of all that is not a file: the versions, the options and the like.
    pub key: String,
    pub answers: BTreeMap<String, Answer>,
    /// Files and folders, each with the child's hash.
    files: BTreeMap<String, (String, Look, Found)>,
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
        for (path, &(_, look, expected)) in &self.files {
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
            files: self.files.iter().map(|(path, (hash, ..))| (path.as_str(), hash.as_str())).collect(),
            changed,
            context: &self.context,
        }
    }

    /// Takes in the reply to a request for `tools`. Where the child has seen something else than this build, the path
    /// changed in between, and the next look at it has to count as a change.
    pub fn apply(&mut self, db: &Database, update: Update, tools: &[Utf8PathBuf]) {
        let mut kept = std::mem::replace(&mut self.answers, update.answers);
        for (tool, answer) in tools.iter().filter_map(|tool| kept.remove_entry(tool.as_str())) {
            self.answers.entry(tool).or_insert(answer);
        }
        let (disk, known) = (db.disk(), std::mem::take(&mut self.files));
        for (name, hash) in update.files {
            let path = Utf8Path::new(&name);
            let is_same = |found| {
                let as_read =
                    || db.system().read(path, u64::MAX).ok().map(|(it, _)| (sha256(&[&it]), Found::bytes(&it)));
                known.get(&name).is_some_and(|old| old.0 == hash && old.2 == found)
                    || as_read() == Some((hash.clone(), found))
            };
            let (look, found) = match disk.look(Look::Text, path) {
                Found::Unreadable(_) if db.system().stat(path).is_ok_and(|stat| stat.is_dir) => {
                    (Look::Listing, disk.look(Look::Listing, path))
                }
                Found::Unreadable(_) => (Look::Text, Found::InFlux),
                found if is_same(found) => (Look::Text, found),
                _ => {
                    disk.doubt(Look::Text, path);
                    (Look::Text, Found::Nothing)
                }
            };
            self.files.insert(name, (hash, look, found));
        }
        for name in &update.missing {
            if disk.exists(Utf8Path::new(name)) && !self.missing.contains(name) {
                disk.doubt(Look::Presence, Utf8Path::new(name));
            }
        }
        (self.missing, self.context) = (update.missing.into_iter().collect(), update.context);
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

pub fn sha256(parts: &[&[u8]]) -> String {
    let digest = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

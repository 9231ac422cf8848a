//! One app's answers, with what they were computed from. It is kept in memory and in the cache file.
//!
//! Hashes come from the child, which takes them of the very bytes that it checks. Stat data only saves hashing again.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::protocol::{Answer, Previous, Update};

/// A file this young can change again without a new time, on the coarsest file system.
const TIMESTAMP_GRANULARITY: Duration = Duration::from_secs(2);

#[derive(Default, Serialize, Deserialize)]
pub struct Memo {
    /// A hash of all that is not a file: the versions, the options and the like.
    pub key: String,
    pub answers: BTreeMap<String, Answer>,
    files: BTreeMap<String, Stamp>,
    missing: Vec<String>,
    context: String,
}

#[derive(Serialize, Deserialize)]
struct Stamp {
    hash: String,
    /// Present once the file is old enough for equal data to mean equal bytes.
    stat: Option<Stat>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Stat {
    length: u64,
    modified: SystemTime,
    /// The inode and its change time, which catch a file that is put in place with an old `modified`.
    identity: (u64, i64, i64),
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
    pub fn change(&mut self) -> Change {
        if self.missing.iter().any(|path| Utf8Path::new(path).exists()) {
            return Change::Structural;
        }
        let settled_by = SystemTime::now() - TIMESTAMP_GRANULARITY;
        let mut edited = Vec::new();
        for (path, stamp) in &mut self.files {
            let Ok(stat) = Stat::of(path) else { return Change::Structural };
            if stamp.stat == Some(stat) {
                continue;
            }
            match hash_on_disk(path) {
                Ok(hash) if hash == stamp.hash => stamp.stat = stat.settled(settled_by),
                Ok(_) => edited.push(path.clone()),
                Err(_) => return Change::Structural,
            }
        }
        Change::Edited(edited)
    }

    pub fn previous<'a>(&'a self, changed: &'a [String]) -> Previous<'a> {
        // A package can import a file of the app, which the child's import graph does not show.
        let holds = |answer: &Answer| !answer.files.iter().any(|file| changed.contains(file));
        Previous {
            tools: self.answers.iter().filter(|(_, answer)| holds(answer)).map(|(tool, _)| tool.as_str()).collect(),
            files: self.files.iter().map(|(path, stamp)| (path.as_str(), stamp.hash.as_str())).collect(),
            changed,
            context: &self.context,
        }
    }

    /// Takes in the reply to a request for `tools` that was sent at `asked`.
    pub fn apply(&mut self, update: Update, tools: &[Utf8PathBuf], asked: SystemTime) {
        let mut kept = std::mem::replace(&mut self.answers, update.answers);
        for (tool, answer) in tools.iter().filter_map(|tool| kept.remove_entry(tool.as_str())) {
            self.answers.entry(tool).or_insert(answer);
        }
        let files = update.files.into_iter().map(|(path, hash)| {
            let stamp = self.files.remove(&path).filter(|stamp| stamp.hash == hash).unwrap_or_else(|| {
                let stat = Stat::of(&path).ok().and_then(|stat| stat.settled(asked - TIMESTAMP_GRANULARITY));
                Stamp { hash, stat }
            });
            (path, stamp)
        });
        self.files = files.collect();
        (self.missing, self.context) = (update.missing, update.context);
    }

    pub fn files(&self) -> Vec<Utf8PathBuf> {
        self.files.keys().map(Into::into).collect()
    }

    pub fn missing(&self) -> Vec<Utf8PathBuf> {
        self.missing.iter().map(Into::into).collect()
    }

    /// None if the file is absent, damaged or written under another key.
    pub fn load(path: &Utf8Path, key: &str) -> Option<Memo> {
        let bytes = fs::read(path).ok()?;
        let (seal, body) = bytes.split_at_checked(64)?;
        (seal == sha256(&[key.as_bytes(), body]).as_bytes()).then(|| postcard::from_bytes(body).ok())?
    }

    pub fn save(&self, path: &Utf8Path) -> io::Result<()> {
        let body = postcard::to_stdvec(self).map_err(io::Error::other)?;
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(sha256(&[self.key.as_bytes(), &body]).as_bytes())?;
        file.write_all(&body)?;
        file.persist(path)?;
        Ok(())
    }
}

impl Stat {
    fn of(path: &str) -> io::Result<Stat> {
        let metadata = fs::metadata(path)?;
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = (0, 0, 0);
        Ok(Stat { length: metadata.len(), modified: metadata.modified()?, identity })
    }

    /// This, if the file was last touched before `time`.
    fn settled(self, time: SystemTime) -> Option<Stat> {
        let changed = SystemTime::UNIX_EPOCH + Duration::from_secs(self.identity.1.unsigned_abs());
        (self.modified.max(changed) < time).then_some(self)
    }
}

fn hash_on_disk(path: &str) -> io::Result<String> {
    let Ok(entries) = fs::read_dir(path) else { return Ok(sha256(&[&fs::read(path)?])) };
    let mut names = entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(sha256(&names.iter().flat_map(|name| [name.as_encoded_bytes(), b"\n"]).collect::<Vec<_>>()))
}

pub fn sha256(parts: &[&[u8]]) -> String {
    let digest = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

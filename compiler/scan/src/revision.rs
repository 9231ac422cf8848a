//! A git revision as a disk. The installed packages and what git ignores lie beside its files as they are now,
//! since no revision has them. Nothing can be written.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;
use toolc_core::scanning::{Listed, Lock, Os, Removal, Stat, System};
use toolc_core::{join, relative};

const MOST_LINKS: usize = 32;

pub struct Revision {
    root: Utf8PathBuf,
    entries: FxHashMap<Utf8PathBuf, TreeEntry>,
    /// The ignored files that have been read.
    borrowed: Mutex<BTreeSet<Utf8PathBuf>>,
    /// `git cat-file --batch`
    reader: Mutex<(Child, BufReader<ChildStdout>)>,
}

enum TreeEntry {
    File {
        object: String,
        size: u64,
    },
    Link(Utf8PathBuf),
    Folder(BTreeMap<String, Listed>),
    /// A file or a folder on the disk, such as generated code.
    Ignored,
}

fn git(folder: &Utf8Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).stdin(Stdio::null());
    command
}

/// `None` if git refuses.
fn output(folder: &Utf8Path, arguments: &[&str]) -> Result<Option<String>, String> {
    let output = git(folder).args(arguments).output().map_err(|error| format!("cannot run git: {error}"))?;
    Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned()))
}

impl Revision {
    /// `name` is a branch, a tag or a commit of the repository around `cwd`.
    pub fn open(cwd: &Utf8Path, name: &str) -> Result<Revision, String> {
        let cwd = &Os.real_path(cwd).map_err(|error| format!("cannot open {cwd}: {error}"))?;
        let up = output(cwd, &["rev-parse", "--show-cdup"])?.ok_or(format!("{cwd} is not in a git repository"))?;
        let (root, tree) = (join(cwd, up.trim()), format!("{name}^{{tree}}"));
        let tree = output(cwd, &["rev-parse", "--verify", "--quiet", "--end-of-options", &tree])?;
        let tree = tree.ok_or(format!("git has no revision `{name}`; a shallow clone has to fetch it first"))?;
        let listing = output(&root, &["ls-tree", "-r", "-t", "-l", "-z", tree.trim()])?;
        let listing = listing.ok_or(format!("git cannot list the files of `{name}`"))?;
        let reader = git(&root).args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = reader.map_err(|error| format!("cannot run git: {error}"))?;
        let stdout = BufReader::new(child.stdout.take().expect("it is piped"));
        let entries = FxHashMap::from_iter([(root.clone(), TreeEntry::Folder(BTreeMap::new()))]);
        let mut revision = Revision { root, entries, borrowed: Mutex::default(), reader: Mutex::new((child, stdout)) };
        for (facts, path) in listing.split('\0').filter_map(|line| line.split_once('\t')) {
            revision.add(facts, path).map_err(|error| format!("git cannot read {path}: {error}"))?;
        }
        let arguments = ["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"];
        let ignored = output(&revision.root, &arguments)?.ok_or("git cannot list the files that it ignores")?;
        ignored.split_terminator('\0').for_each(|path| revision.add_ignored(path));
        Ok(revision)
    }

    /// Whether `path` is one of the ignored files that have been read.
    pub fn borrows(&self, path: &Utf8Path) -> bool {
        self.borrowed.lock().expect("no thread has panicked").contains(path)
    }

    /// Tells of those files, since a change to them can't be seen.
    pub fn caveat(&self) -> Option<String> {
        let borrowed = self.borrowed.lock().expect("no thread has panicked");
        let first = relative(borrowed.first()?, &self.root);
        let others = if borrowed.len() > 1 { format!(" and {} more", borrowed.len() - 1) } else { String::new() };
        Some(format!("note: the base is read with today's version of what git ignores: {first}{others}"))
    }

    fn add_ignored(&mut self, path: &str) {
        let path = join(&self.root, path.trim_end_matches('/'));
        let (Some(name), Some(parent)) = (path.file_name(), path.parent()) else { return };
        // Artifacts describe the working tree.
        let is_wanted = !matches!(name, "node_modules" | ".b4" | ".dawn") && !self.entries.contains_key(&path);
        if let Some(TreeEntry::Folder(names)) = self.entries.get_mut(parent).filter(|_| is_wanted) {
            let listed = if path.is_dir() { Listed::Folder } else { Listed::File };
            names.insert(name.into(), if path.is_symlink() { Listed::Link } else { listed });
            self.entries.insert(path, TreeEntry::Ignored);
        }
    }

    /// A folder is listed before what it holds.
    fn add(&mut self, facts: &str, path: &str) -> io::Result<()> {
        let path = join(&self.root, path);
        let (listed, entry) = match Vec::from_iter(facts.split_whitespace())[..] {
            ["120000", _, object, _] => {
                (Listed::Link, TreeEntry::Link(String::from_utf8_lossy(&self.blob(object)?).into_owned().into()))
            }
            [_, "blob", object, size] => {
                (Listed::File, TreeEntry::File { object: object.into(), size: size.parse().unwrap_or(0) })
            }
            _ => (Listed::Folder, TreeEntry::Folder(BTreeMap::new())),
        };
        if let Some(TreeEntry::Folder(names)) = path.parent().and_then(|parent| self.entries.get_mut(parent)) {
            names.insert(path.file_name().unwrap_or_default().into(), listed);
        }
        self.entries.insert(path, entry);
        Ok(())
    }

    fn blob(&self, object: &str) -> io::Result<Vec<u8>> {
        let (child, stdout) = &mut *self.reader.lock().expect("no thread has panicked");
        child.stdin.as_mut().expect("it is piped").write_all(format!("{object}\n").as_bytes())?;
        let mut header = String::new();
        stdout.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
        let mut bytes = vec![0; size.ok_or(io::Error::other("git lacks its contents"))? + "\n".len()];
        stdout.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }

    fn is_on_disk(&self, path: &Utf8Path) -> bool {
        !path.strip_prefix(&self.root).is_ok_and(|it| it.iter().all(|name| name != "node_modules" && name != ".git"))
    }

    /// Where `path` leads, with its entry unless it is on the disk. An installed link may lead back into the revision.
    fn locate(&self, path: &Utf8Path) -> io::Result<(Utf8PathBuf, Option<&TreeEntry>)> {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            if self.is_on_disk(&path) {
                let real = path
                    .ancestors()
                    .find_map(|it| Some(join(&Os.real_path(it).ok()?, path.strip_prefix(it).ok()?.as_str())));
                match real.filter(|real| !self.is_on_disk(real)) {
                    Some(real) => path = real,
                    None => return Ok((path, None)),
                }
            }
            match path.ancestors().find_map(|it| Some((it, self.entries.get(it)?))) {
                Some((link, TreeEntry::Link(target))) => {
                    let rest = path.strip_prefix(link).unwrap_or(&path).as_str();
                    path = join(&join(link.parent().unwrap_or(link), target.as_str()), rest);
                }
                Some((_, TreeEntry::Ignored)) => return Ok((path, None)),
                Some((found, entry)) if found == path => return Ok((path, Some(entry))),
                _ => break,
            }
        }
        Err(ErrorKind::NotFound.into())
    }
}

impl Drop for Revision {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.reader.get_mut().map(|reader| reader.0.wait());
    }
}

impl System for Revision {
    fn stat(&self, path: &Utf8Path) -> io::Result<Stat> {
        match self.locate(path)? {
            (path, None) => Os.stat(&path),
            (_, Some(entry)) => Ok(Stat::unchanging(matches!(entry, TreeEntry::Folder(_)))),
        }
    }

    fn read_link(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        match self.entries.get(path) {
            Some(TreeEntry::Link(target)) => Ok(target.clone()),
            _ if self.is_on_disk(path) || matches!(self.locate(path), Ok((_, None))) => Os.read_link(path),
            _ => Err(ErrorKind::InvalidInput.into()),
        }
    }

    fn real_path(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        self.locate(path).and_then(|(path, entry)| if entry.is_some() { Ok(path) } else { Os.real_path(&path) })
    }

    fn read(&self, path: &Utf8Path, most_bytes: u64) -> io::Result<(Vec<u8>, Stat)> {
        match self.locate(path)? {
            (path, None) => Os.read(&path, most_bytes).inspect(|_| {
                let borrowed = Some(path).filter(|it| !self.is_on_disk(it));
                self.borrowed.lock().expect("no thread has panicked").extend(borrowed);
            }),
            (_, Some(TreeEntry::File { size, .. })) if *size > most_bytes => Err(ErrorKind::FileTooLarge.into()),
            (_, Some(TreeEntry::File { object, .. })) => Ok((self.blob(object)?, Stat::unchanging(false))),
            _ => Err(ErrorKind::IsADirectory.into()),
        }
    }

    fn list(&self, path: &Utf8Path) -> io::Result<Vec<(OsString, Listed)>> {
        match self.locate(path)? {
            (path, None) => Os.list(&path),
            (path, Some(TreeEntry::Folder(names))) => {
                let is_installed = !names.contains_key("node_modules") && path.join("node_modules").is_dir();
                let installed = is_installed.then(|| ("node_modules".into(), Listed::Folder));
                Ok(names.iter().map(|(name, listed)| (name.into(), *listed)).chain(installed).collect())
            }
            _ => Err(ErrorKind::NotADirectory.into()),
        }
    }

    fn replace(&self, _: &Utf8Path, _: &Utf8Path, _: &[&[u8]]) -> io::Result<Stat> {
        Err(ErrorKind::ReadOnlyFilesystem.into())
    }

    fn remove(&self, _: &Utf8Path, _: Removal) -> io::Result<()> {
        Err(ErrorKind::ReadOnlyFilesystem.into())
    }

    fn lock(&self, _: &Utf8Path) -> io::Result<Lock> {
        Err(ErrorKind::ReadOnlyFilesystem.into())
    }
}

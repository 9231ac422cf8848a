//! The names of the record's nodes. They mean the same in every run that shares a record.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use toolc_types::FileId;

use super::inventory::Topic;
use super::{Call, Cursor, Table};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident($inner:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub(crate) struct $name(pub(crate) $inner);
    )*};
}

ids! {
    /// A path, by its place in the disk's table. Their order differs from one clean build to the next.
    PathId(u32);
    /// These three only name a path. Nothing is read until their contents are asked for.
    File(PathId);
    Dir(PathId);
    /// One app. It goes by its root folder.
    Project(PathId);
    /// A key, by its place in this process's table.
    Id(u32);
}

impl From<FileId> for File {
    fn from(file: FileId) -> File {
        File(PathId(file.0))
    }
}

#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub(crate) enum Key {
    Input(Input),
    Signal(Signal),
    List(Topic),
    /// It changes only when that list loses an entry.
    Loss(Topic),
    Query(Call),
    Unit(Unit),
}

/// These two are inlined where the kind of key is known, which derived ones are not.
impl Hash for Key {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Key::Input(it) => it.hash(state),
            Key::Signal(it) => it.hash(state),
            Key::List(it) | Key::Loss(it) => it.hash(state),
            Key::Query(it) => it.hash(state),
            Key::Unit(it) => it.hash(state),
        }
    }
}

impl PartialEq for Key {
    #[inline(always)]
    fn eq(&self, other: &Key) -> bool {
        match (self, other) {
            (Key::Input(own), Key::Input(other)) => own == other,
            (Key::Signal(own), Key::Signal(other)) => own == other,
            (Key::List(own), Key::List(other)) | (Key::Loss(own), Key::Loss(other)) => own == other,
            (Key::Query(own), Key::Query(other)) => own == other,
            (Key::Unit(own), Key::Unit(other)) => own == other,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Input(pub(crate) Look, pub(crate) PathId);

/// A way of looking at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::VariantArray)]
pub(crate) enum Look {
    Text,
    Listing,
    /// Whether something is there, of what kind, and where it leads if it is a link.
    Presence,
    /// For what is never read, such as a lock file: any change of its stat data counts.
    Stat,
    /// The bytes of an artifact.
    Written,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Signal {
    /// All that the package resolver has looked at. Its cache hides which lookup needed what.
    Packages,
    Goal,
    /// It changes with every build. A unit reads it after a failure that may pass, in order to try again.
    NextBuild,
    /// The apps that a plugin asks for, besides those that the options name.
    Included,
    /// The build folder is to be emptied.
    Clean,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Unit {
    /// A job that belongs to no app has the path that it works on here.
    pub(crate) app: Project,
    pub(crate) job: Job,
}

/// `build/units` says what each one does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Job {
    Workspace,
    Search,
    App,
    SourceFolder(Dir),
    Source(File),
    Foreign,
    Ambients,
    RouteFolder(Dir),
    SharedFolder,
    Layout,
    ImpliedRoute,
    /// By the digest of the slug as a case-insensitive disk sees it.
    Slug(u64),
    Tool(File),
    Checker,
    Checked(File),
    Skipped,
    Route(Dir),
    AppChecks,
    LoadChecks,
    RouteChecks(Dir),
    ToolChecks(File),
    Syntax(File),
    /// Of the app's own files, or of a route.
    DeployChecks(Option<Dir>),
    Sweep,
    /// The main files, or a shard.
    Declarations(Option<u32>),
    Manifest(Dir),
    Deployment,
    Entry(Dir),
}

/// The order of a build. The dirty nodes of the earliest stage run together. No node reads a fact of a later stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stage {
    Facts,
    Apps,
    Sources,
    Ambients,
    Folders,
    Layout,
    Tools,
    Checker,
    Checked,
    Shared,
    Routes,
    Checks,
    Syntax,
    DeployChecks,
    Members,
    /// Removal comes before writing: a case-insensitive disk takes a route's old name for its new one.
    Removal,
    Artifacts,
}

impl Job {
    pub(crate) fn of(self, app: Project) -> Unit {
        Unit { app, job: self }
    }

    pub(crate) fn stage(self) -> Stage {
        match self {
            Job::Workspace | Job::Search | Job::App => Stage::Apps,
            Job::SourceFolder(_) | Job::Source(_) | Job::Foreign => Stage::Sources,
            Job::Ambients => Stage::Ambients,
            Job::RouteFolder(_) | Job::SharedFolder | Job::ImpliedRoute => Stage::Folders,
            Job::Layout | Job::Slug(_) => Stage::Layout,
            Job::Tool(_) => Stage::Tools,
            Job::Checker => Stage::Checker,
            Job::Checked(_) => Stage::Checked,
            Job::Skipped | Job::Route(_) => Stage::Routes,
            Job::AppChecks | Job::LoadChecks | Job::RouteChecks(_) | Job::ToolChecks(_) => Stage::Checks,
            Job::Syntax(_) => Stage::Syntax,
            Job::DeployChecks(_) => Stage::DeployChecks,
            Job::Sweep | Job::Deployment => Stage::Removal,
            Job::Declarations(_) | Job::Manifest(_) | Job::Entry(_) => Stage::Artifacts,
        }
    }
}

impl Key {
    /// Files are mostly taken in the order of their numbers, so those serve as their keys' places in the table.
    #[inline(always)]
    fn place(&self) -> u32 {
        match self {
            Key::Input(Input(_, path)) | Key::List(Topic(_, path, 0)) => path.0,
            Key::Unit(Unit { job: Job::Source(File(path)) | Job::Tool(File(path)), .. }) => path.0,
            Key::Query(call) => call.place(),
            _ => FxBuildHasher.hash_one(self) as u32 % 2048,
        }
    }
}

#[derive(Default)]
pub(crate) struct Keys(pub(crate) Table<Key>);

impl Keys {
    #[inline(always)]
    pub(crate) fn id(&self, key: impl Into<Key>) -> Id {
        let key = key.into();
        Id(self.0.number(&key, || key.place(), || key.clone()))
    }

    pub(crate) fn get(&self, id: Id) -> &Key {
        self.0.get(id.0)
    }

    pub(crate) fn unit(&self, id: Id) -> Option<Unit> {
        if let Key::Unit(unit) = self.get(id) { Some(*unit) } else { None }
    }

    pub(crate) fn call(&self, id: Id) -> &Call {
        let Key::Query(call) = self.get(id) else { unreachable!("only a query has arguments") };
        call
    }

    /// Those that `cursor` has not seen yet.
    pub(crate) fn inputs(&self, cursor: &mut Cursor) -> impl Iterator<Item = Input> + use<'_> {
        self.0.added(cursor).into_iter().filter_map(|key| if let Key::Input(it) = key { Some(*it) } else { None })
    }
}

macro_rules! into_key {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Key {
            fn from(value: $from) -> Key {
                Key::$variant(value)
            }
        }
    )*};
}

into_key!(Input => Input, Signal => Signal, Call => Query, Unit => Unit);

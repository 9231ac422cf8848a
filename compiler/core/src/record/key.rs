//! The names of the record's nodes. They mean the same in the next run, which is what lets the record be stored.

use serde::{Deserialize, Serialize};
use toolc_syntax::Name;
use toolc_types::FileId;

use super::Table;

/// A path, by its place in the disk's table. An app goes by its root, and a route by its folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct PathId(pub(crate) u32);

impl From<FileId> for PathId {
    fn from(file: FileId) -> PathId {
        PathId(file.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Key {
    Input(Input),
    /// All that the package resolver has looked at. Its cache hides which lookup needed what.
    Packages,
    /// Which routes of an app export the subagent with this digest.
    Exporters(PathId, u64),
    Fact(Fact),
    Unit(Unit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Input(pub(crate) Look, pub(crate) PathId);

/// A way of looking at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

impl Look {
    pub(crate) const ALL: [Look; 5] = [Look::Text, Look::Listing, Look::Presence, Look::Stat, Look::Written];
}

/// Each stands for the query of its name. Where there is an app, it comes first.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Fact {
    Entry(PathId, #[serde(with = "name")] Name),
    Flavour(PathId),
    Tsconfig(PathId),
    LookupFolder(PathId, PathId),
    Resolved(PathId, PathId, Option<Format>, #[serde(with = "name")] Name),
    Package(PathId),
    FileKind(PathId),
    HasStatements(PathId),
    Declaration(PathId, #[serde(with = "name")] Name),
    Body(PathId, u32, u32),
    Precedes(PathId, u32, u32),
    Surface(PathId),
    Export(PathId, PathId, #[serde(with = "name")] Name),
    /// A barrel's files, and which of them wins where several export one name.
    BarrelFiles(PathId, PathId),
    BarrelNames(PathId, PathId),
    Ambient(PathId, #[serde(with = "name")] Name),
    Config(PathId),
    Guards(PathId),
    SharedFiles(PathId),
    /// The checker's, for one tool.
    Answer(PathId, PathId),
}

/// What a file's extension says that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Format {
    Module,
    CommonJs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Unit {
    pub(crate) app: PathId,
    pub(crate) job: Job,
}

/// `build/units` says what each one does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Job {
    Workspace,
    Search,
    App,
    SourceFolder(PathId),
    Source(PathId),
    Ambients,
    RouteFolder(PathId),
    SharedFolder,
    Layout,
    ImpliedRoute,
    RouteList,
    /// By the digest of the slug as a case-insensitive disk sees it.
    Slug(u64),
    Tool(PathId),
    Checker,
    Checked(PathId),
    Shared,
    Route(PathId),
    AppChecks,
    LoadChecks,
    RouteChecks(PathId),
    ToolChecks(PathId),
    Syntax(PathId),
    /// Of the app's own files, or of a route.
    DeployChecks(Option<PathId>),
    Members(PathId),
    Sweep,
    Declarations,
    Shard(u32),
    Manifest(PathId),
    Plan,
    Deployment,
    Entry(PathId),
}

/// The order of a build. The dirty nodes of the earliest stage run together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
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
    pub(crate) fn of(self, app: PathId) -> Unit {
        Unit { app, job: self }
    }

    pub(crate) fn stage(self) -> Stage {
        match self {
            Job::Workspace | Job::Search | Job::App => Stage::Apps,
            Job::SourceFolder(_) | Job::Source(_) => Stage::Sources,
            Job::Ambients => Stage::Ambients,
            Job::RouteFolder(_) | Job::SharedFolder | Job::ImpliedRoute => Stage::Folders,
            Job::Layout | Job::RouteList | Job::Slug(_) => Stage::Layout,
            Job::Tool(_) => Stage::Tools,
            Job::Checker => Stage::Checker,
            Job::Checked(_) => Stage::Checked,
            Job::Shared => Stage::Shared,
            Job::Route(_) => Stage::Routes,
            Job::AppChecks | Job::LoadChecks | Job::RouteChecks(_) | Job::ToolChecks(_) => Stage::Checks,
            Job::Syntax(_) => Stage::Syntax,
            Job::DeployChecks(_) => Stage::DeployChecks,
            Job::Members(_) | Job::Plan => Stage::Members,
            Job::Sweep | Job::Deployment => Stage::Removal,
            Job::Declarations | Job::Shard(_) | Job::Manifest(_) | Job::Entry(_) => Stage::Artifacts,
        }
    }

    /// Whether it works on the units that need it, and so runs again when one of them comes, goes or changes.
    pub(crate) fn gathers(self) -> bool {
        matches!(
            self,
            Job::Workspace
                | Job::Ambients
                | Job::Layout
                | Job::RouteList
                | Job::Slug(_)
                | Job::Checker
                | Job::Declarations
                | Job::Shard(_)
        )
    }
}

/// A key, by its place in this process's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Id(pub(crate) u32);

#[derive(Default)]
pub(crate) struct Keys(Table<Key>);

impl Keys {
    pub(crate) fn id(&self, key: impl Into<Key>) -> Id {
        let key = key.into();
        Id(self.0.number(&key, || key.clone()))
    }

    pub(crate) fn get(&self, id: Id) -> &Key {
        self.0.get(id.0)
    }

    pub(crate) fn unit(&self, id: Id) -> Option<Unit> {
        if let Key::Unit(unit) = self.get(id) { Some(*unit) } else { None }
    }

    /// In the order of their ids.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Key> {
        self.0.values()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }
}

impl From<Input> for Key {
    fn from(input: Input) -> Key {
        Key::Input(input)
    }
}

impl From<Fact> for Key {
    fn from(fact: Fact) -> Key {
        Key::Fact(fact)
    }
}

impl From<Unit> for Key {
    fn from(unit: Unit) -> Key {
        Key::Unit(unit)
    }
}

mod name {
    use serde::{Deserialize, Deserializer, Serializer};
    use toolc_syntax::Name;

    pub fn serialize<S: Serializer>(name: &Name, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(name)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Name, D::Error> {
        <&str>::deserialize(deserializer).map(Name::new)
    }
}

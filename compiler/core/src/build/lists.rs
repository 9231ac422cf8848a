//! The lists that units add their results to, and that other units and queries read.

use serde::{Deserialize, Serialize};

use crate::disk::{Dir, File};
use crate::model::route::RouteSummary;
use crate::program::project::Project;
use crate::program::reach::Links;
use crate::record::{List, Subject};

/// What an app's summary counts.
#[derive(Serialize, Deserialize)]
pub(crate) enum Tally {
    StatefulRoute,
    Tool,
    CheckerTool,
    FailedWrite,
}

/// A property of an app. It holds as long as at least one unit gives it.
#[derive(Serialize, Deserialize)]
pub(crate) enum Trait {
    /// A config and a tsconfig that can be used. Otherwise no artifact is touched.
    UsableSettings,
    RouteFolder,
    /// An error that kept part of a folder from being seen.
    Gap,
}

/// These belong to the working directory.
impl Dir {
    /// The apps that are built.
    pub(super) fn apps(self) -> List<Project> {
        List::new(Subject::Apps, self.0, 0)
    }

    pub(super) fn apps_below(self) -> List<Project> {
        List::new(Subject::FoundApps, self.0, 0)
    }

    pub(super) fn app_around(self) -> List<Project> {
        List::new(Subject::MainApp, self.0, 0)
    }
}

impl File {
    /// What a file outside the tsconfig imports and declares. The list has one entry.
    pub(super) fn links(self) -> List<Links> {
        List::new(Subject::Links, self.0, 0)
    }
}

impl Project {
    /// The files outside the tsconfig that its own files import or reference directly.
    pub(super) fn outside_files(self) -> List<File> {
        List::new(Subject::Sources, self.0, 0)
    }

    pub(crate) fn route_list(self) -> List<RouteSummary> {
        List::new(Subject::Routes, self.0, 0)
    }

    pub(super) fn slugs(self) -> List<String> {
        List::new(Subject::Slugs, self.0, 0)
    }

    /// The routes whose slugs would be one folder on a case-insensitive disk.
    pub(super) fn namesakes(self, slug_key: u64) -> List<RouteSummary> {
        List::new(Subject::Namesakes, self.0, slug_key)
    }

    /// The pathnames of the routes that can dispatch to `child`.
    pub(crate) fn parents(self, child: Dir) -> List<String> {
        List::new(Subject::Parents, self.0, child.0.0.into())
    }

    /// The routes that the main declarations have, or those of a shard.
    pub(super) fn declared_routes(self, shard: Option<u32>) -> List<Dir> {
        List::new(Subject::Shard, self.0, shard.map_or(u64::MAX, u64::from))
    }

    /// The tools for which the checker is wanted.
    pub(super) fn declined(self) -> List<File> {
        List::new(Subject::Declined, self.0, 0)
    }

    /// The checker's encoded answer for `tool`. The list is empty if the checker was not asked.
    pub(super) fn answer(self, tool: File) -> List<Result<serde_bytes::ByteBuf, super::checker::CheckerError>> {
        List::new(Subject::Answer, self.0, tool.0.0.into())
    }

    pub(super) fn traits(self) -> List<Trait> {
        List::new(Subject::Traits, self.0, 0)
    }

    pub(super) fn tallies(self) -> List<Tally> {
        List::new(Subject::Tallies, self.0, 0)
    }
}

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

/// Each list is a method of what it belongs to. `part` tells apart the lists that one owner has of one subject.
macro_rules! lists {
    ($($(#[$doc:meta])* $owner:ident.$name:ident($($key:ident: $ty:ty => $part:expr)?): $subject:ident<$entry:ty>;)*) => {$(
        impl $owner {
            $(#[$doc])*
            pub(crate) fn $name(self $(, $key: $ty)?) -> List<$entry> {
                List::new(Subject::$subject, self.0, 0 $(+ $part)?)
            }
        }
    )*};
}

lists! {
    /// The apps that are built. These three belong to the working directory.
    Dir.apps(): Apps<Project>;
    Dir.apps_below(): FoundApps<Project>;
    Dir.app_around(): MainApp<Project>;

    /// What a file outside the tsconfig imports and declares. The list has one entry.
    File.links(): Links<Links>;
    /// The files outside the tsconfig that its own files import or reference directly.
    Project.outside_files(): Sources<File>;

    Project.route_list(): Routes<RouteSummary>;
    Project.slugs(): Slugs<String>;
    /// The routes whose slugs would be one folder on a case-insensitive disk.
    Project.namesakes(slug_key: u64 => slug_key): Namesakes<RouteSummary>;
    /// The pathnames of the routes that can dispatch to `child`.
    Project.parents(child: Dir => u64::from(child.0.0)): Parents<String>;
    /// The routes that the main declarations have, or those of a shard.
    Project.declared_routes(shard: Option<u32> => shard.map_or(u64::MAX, u64::from)): Shard<Dir>;

    /// The tools for which the checker is wanted.
    Project.declined(): Declined<File>;
    /// The checker's encoded answer for `tool`. The list is empty if the checker was not asked.
    Project.answer(tool: File => u64::from(tool.0.0)): Answer<Result<serde_bytes::ByteBuf, super::checker::CheckerError>>;

    Project.traits(): Traits<Trait>;
    Project.tallies(): Tallies<Tally>;
}

//! Which tools a route offers.

mod capabilities;

use toolc_syntax::Name;

pub(crate) use self::capabilities::Capability;
use crate::db::Db;
use crate::project::Project;
use crate::route::{Route, RouteKind, tool_name};

/// What a route's declarations list, beside its authored tools.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Offer {
    pub(crate) withheld: Vec<Name>,
    pub(crate) capabilities: Vec<&'static Capability>,
}

pub(crate) fn offer(db: &dyn Db, project: Project, route: &Route, kind: RouteKind, shared: &[Name]) -> Offer {
    if kind != RouteKind::Agent {
        return Offer::default();
    }
    let is_authored = |name: &str| {
        shared.iter().any(|it| it == name) || route.tools.files.iter().any(|&it| tool_name(db, it) == name)
    };
    let active = capabilities::active(db, project, route.dir);
    Offer { withheld: Vec::new(), capabilities: active.into_iter().filter(|it| !is_authored(&it.name)).collect() }
}

//! The little that is kept of units' results from run to run, with totals that never need a walk over the app.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::model::route::{RouteSummary, slug_key};
use crate::record::{Id, Job, PathId, Unit, digest};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kept {
    /// Of the workspace: the app around the working directory.
    Main(PathId),
    App {
        /// False if the config or the tsconfig is broken. No artifact is then touched.
        is_configured: bool,
    },
    /// Files that may hold ambient declarations.
    Ambient(Vec<PathId>),
    Folder {
        route: Option<Box<RouteSummary>>,
        /// A digest of the subagent that the route exports, with the route's folder.
        export: Option<(u64, PathId)>,
        /// An error kept part of it from being seen.
        has_gap: bool,
    },
    /// A tool that compiled.
    Tool { by_checker: bool },
}

#[derive(Default)]
pub(crate) struct Inventory {
    kept: FxHashMap<Id, Kept>,
    apps: FxHashMap<PathId, Listing>,
    main: Option<PathId>,
}

#[derive(Default)]
struct Listing {
    /// `None` while it is no app.
    is_configured: Option<bool>,
    totals: Totals,
    /// The units of the routes, after the digest of their slugs.
    routes: BTreeSet<(u64, Id)>,
    exporters: BTreeSet<(u64, PathId)>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    pub(crate) routes: usize,
    pub(crate) implied_routes: usize,
    pub(crate) stateful_routes: usize,
    pub(crate) gaps: usize,
    pub(crate) tools: usize,
    pub(crate) checker_tools: usize,
    /// Of all the routes' summaries, in any order.
    pub(crate) routes_digest: u64,
}

impl Inventory {
    /// Returns what was kept before.
    pub(super) fn set(&mut self, id: Id, unit: Unit, kept: Option<Kept>) -> Option<Kept> {
        let old = self.kept.remove(&id);
        if old != kept {
            old.iter().for_each(|old| self.count(id, unit, old, false));
            kept.iter().for_each(|new| self.count(id, unit, new, true));
        }
        self.kept.extend(kept.map(|kept| (id, kept)));
        old
    }

    fn count(&mut self, id: Id, unit: Unit, kept: &Kept, is_added: bool) {
        let app = self.apps.entry(unit.app).or_default();
        let step = |total: &mut usize, applies: bool| match (applies, is_added) {
            (true, true) => *total += 1,
            (true, false) => *total -= 1,
            (false, _) => {}
        };
        match kept {
            Kept::Main(root) => self.main = is_added.then_some(*root),
            Kept::App { is_configured } => app.is_configured = is_added.then_some(*is_configured),
            Kept::Ambient(_) => {}
            Kept::Folder { has_gap, export, .. } => {
                step(&mut app.totals.gaps, *has_gap);
                if let Some(export) = export {
                    _ = if is_added { app.exporters.insert(*export) } else { app.exporters.remove(export) };
                }
            }
            Kept::Tool { by_checker } => {
                step(&mut app.totals.tools, true);
                step(&mut app.totals.checker_tools, *by_checker);
            }
        }
        if let Some(route) = kept.route() {
            step(&mut app.totals.routes, true);
            step(&mut app.totals.implied_routes, unit.job == Job::ImpliedRoute);
            step(&mut app.totals.stateful_routes, route.has_state);
            app.totals.routes_digest ^= digest(route);
            let key = (slug_key(&route.slug), id);
            _ = if is_added { app.routes.insert(key) } else { app.routes.remove(&key) };
        }
    }

    pub(super) fn kept(&self, id: Id) -> Option<&Kept> {
        self.kept.get(&id)
    }

    pub(super) fn all_kept(&self) -> impl Iterator<Item = (Id, &Kept)> {
        self.kept.iter().map(|(id, kept)| (*id, kept))
    }

    /// Each with whether it is the app around the working directory.
    pub(super) fn apps(&self) -> impl Iterator<Item = (PathId, bool)> {
        let apps = self.apps.iter().filter(|(_, app)| app.is_configured.is_some());
        apps.map(|(root, _)| (*root, self.main == Some(*root)))
    }

    pub(crate) fn is_configured(&self, app: PathId) -> bool {
        self.apps.get(&app).is_some_and(|app| app.is_configured == Some(true))
    }

    pub(crate) fn totals(&self, app: PathId) -> Totals {
        self.apps.get(&app).map(|app| app.totals).unwrap_or_default()
    }

    pub(super) fn exporters(&self, app: PathId) -> Vec<(u64, PathId)> {
        self.apps.get(&app).into_iter().flat_map(|app| &app.exporters).copied().collect()
    }

    /// In no order.
    pub(super) fn routes(&self, app: PathId) -> impl Iterator<Item = &RouteSummary> {
        self.routes_between(app, 0, u64::MAX)
    }

    /// Those whose slugs a case-insensitive disk takes for the same, in no order.
    pub(crate) fn routes_with_slug(&self, app: PathId, key: u64) -> impl Iterator<Item = &RouteSummary> {
        self.routes_between(app, key, key)
    }

    fn routes_between(&self, app: PathId, first: u64, last: u64) -> impl Iterator<Item = &RouteSummary> {
        let ids = self.apps.get(&app).into_iter().flat_map(move |it| it.routes.range((first, Id(0))..=(last, Id(!0))));
        ids.filter_map(|(_, id)| self.kept[id].route())
    }
}

impl Kept {
    pub(super) fn exported_target(&self) -> Option<u64> {
        if let Kept::Folder { export, .. } = self { export.map(|(target, _)| target) } else { None }
    }

    pub(super) fn route(&self) -> Option<&RouteSummary> {
        if let Kept::Folder { route, .. } = self { route.as_deref() } else { None }
    }
}

//! The short way after an edit: recompile the tools that read the file, and rewrite their routes' manifests.

use rustc_hash::FxHashMap;
use toolc_types::FileId;

use super::App;
use crate::disk::File;
use crate::disk::db::Database;
use crate::model::tool::{Tool, tool};

/// For each file, the tools that have read it at some time since the last survey.
pub(super) type Readers = FxHashMap<FileId, Vec<Slot>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot {
    /// `None` for a shared tool.
    route: Option<u32>,
    tool: u32,
}

impl App {
    /// Returns the indexes of the routes whose manifests changed, or `None` if more did and the app needs a survey.
    pub(crate) fn revise(&mut self, db: &Database, edited: &[File]) -> Option<Vec<usize>> {
        let mut readers = self.readers.take().unwrap_or_else(|| self.index_readers());
        let mut slots: Vec<_> = edited.iter().filter_map(|file| readers.get(&file.id(db))).flatten().copied().collect();
        slots.sort_unstable();
        slots.dedup();
        let project = self.project;
        let files: Vec<_> = slots.iter().map(|&slot| self.tool_in(slot).file).collect();
        let fresh = db.map_short(&files, |db, &file| tool(db, project, file).clone());

        let mut changed = Vec::new();
        for (slot, fresh) in slots.into_iter().zip(fresh) {
            let old = self.tool_in(slot);
            if !differs_only_in_manifest(old, &fresh) {
                return None;
            }
            if old.digest != fresh.digest {
                changed.push(slot.route);
            }
            for file in fresh.reads.iter().filter(|file| !old.reads.contains(file)) {
                let slots = readers.entry(*file).or_default();
                slots.extend(Some(slot).filter(|slot| !slots.contains(slot)));
            }
            *old = fresh;
        }
        self.readers = Some(readers);
        changed.dedup();
        let routes = changed.into_iter().map(|route| route.map(|index| index as usize)).collect::<Option<_>>();
        Some(routes.unwrap_or_else(|| (0..self.routes.len()).collect()))
    }

    fn tool_in(&mut self, slot: Slot) -> &mut std::sync::Arc<Tool> {
        let tools = slot.route.map_or(&mut self.shared, |route| &mut self.routes[route as usize].local);
        &mut tools[slot.tool as usize]
    }

    fn index_readers(&self) -> Readers {
        let mut readers = Readers::default();
        let local = self.routes.iter().zip(0..).map(|(route, index)| (Some(index), &route.local));
        for (route, tools) in [(None, &self.shared)].into_iter().chain(local) {
            for (tool, index) in tools.iter().zip(0..) {
                tool.reads.iter().for_each(|file| readers.entry(*file).or_default().push(Slot { route, tool: index }));
            }
        }
        readers
    }
}

/// Declarations and diagnostics are assembled for the whole app, so a change in what they take needs a survey.
fn differs_only_in_manifest(old: &Tool, new: &Tool) -> bool {
    let form = |tool: &Tool| tool.call.map(|call| (call.form, call.input, call.signatures));
    !new.is_declined
        && (form(old), old.engine, old.exported) == (form(new), new.engine, new.exported)
        && (&old.diagnostics, &old.warnings, &old.extras) == (&new.diagnostics, &new.warnings, &new.extras)
}

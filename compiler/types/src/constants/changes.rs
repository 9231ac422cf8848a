//! Arrays and objects that code changes after they are made. Their initializers say nothing sure.

use std::ops::Range;

use toolc_syntax::{Change, ChangeKind, Name};

use super::{Evaluator, Kind, Member, Subject, Value};
use crate::{FileId, Site};

/// Deep enough to go from a map of descriptors to an entry of `approve`.
const MAX_DEPTH: u32 = 5;

/// A change, with the value that it is made to.
#[derive(Clone, Debug, PartialEq)]
pub struct Changed {
    value: Site,
    /// `None` if any part may change.
    key: Option<Name>,
    pub file: FileId,
    pub range: Range<usize>,
}

impl<'host, 'h: 'v, 'v> Evaluator<'host, 'h, 'v> {
    /// An evaluator to which changed values are unknown, if any of `files` changes any. Those are the files read so far.
    pub fn minding_changes(&self, files: &[FileId]) -> Option<Self> {
        if !self.has_read_named_object.get() {
            return None;
        }
        let (mut changed, fresh) = (Vec::new(), Self::new(self.host));
        for &file in files {
            for change in &self.host.changes(file).list {
                fresh.find_targets(file, change, &mut changed);
            }
        }
        (!changed.is_empty()).then(|| Evaluator { changed: changed.into(), ..Self::new(self.host) })
    }

    /// A tool's exports are made as its modules load, so only a file with statements can change what goes into them.
    /// That spares every other file a second parse.
    pub(super) fn minding_changes_to(&self, file: FileId, name: &str, value: Value<'v>) -> Value<'v> {
        if self.subject != Subject::Tool || !self.host.has_statements(file) {
            return value;
        }
        let (mut found, fresh) = (Vec::new(), Self::new(self.host));
        for change in self.host.changes(file).list.iter().filter(|change| change.path[0] == name) {
            fresh.find_targets(file, change, &mut found);
        }
        found.retain(|change| !self.changed.borrow().contains(change));
        self.changed.borrow_mut().extend(found);
        self.doubting_changes(value)
    }

    fn find_targets(&self, file: FileId, change: &Change, found: &mut Vec<Changed>) {
        let (key, depth) = match &change.kind {
            ChangeKind::Field(key) => (Some(key.clone()), 0),
            ChangeKind::Whole => (None, 0),
            ChangeKind::Within => (None, MAX_DEPTH),
            ChangeKind::PassedTo(callee) if self.may_change_arguments(file, callee) => (None, MAX_DEPTH),
            ChangeKind::PassedTo(_) => return,
        };
        let mut pending = vec![(self.at_path(file, &change.path, Site { file, node: Default::default() }), depth)];
        while let Some((value, depth)) = pending.pop() {
            let value = self.settings_of(value);
            let parts = match &value.kind {
                Kind::Array(elements) => elements.clone(),
                Kind::Object(object) => object.fields().into_iter().map(|field| field.2).collect(),
                _ => continue,
            };
            pending.extend(parts.into_iter().filter(|_| depth > 0).map(|part| (self.force(part), depth - 1)));
            found.push(Changed { value: value.site, key: key.clone(), file, range: change.range.clone() });
        }
    }

    /// A package's function is trusted not to. One of the app's own is, unless its file changes some parameter.
    fn may_change_arguments(&self, file: FileId, callee: &[Name]) -> bool {
        let callee = self.at_path(file, callee, Site { file, node: Default::default() });
        matches!(callee.kind, Kind::Function(_)) && self.host.changes(callee.site.file).changes_a_parameter
    }

    /// Takes from an array or an object whatever a change puts in doubt.
    pub(super) fn doubting_changes(&self, mut value: Value<'v>) -> Value<'v> {
        let cause = value.site;
        for change in self.changed.borrow().iter().filter(|change| change.value == cause) {
            match (&mut value.kind, change.key.clone()) {
                (Kind::Object(object), Some(name)) => object.0.push(Member::Conditional { name, cause }),
                (Kind::Object(object), None) => object.0.push(Member::Unknown(cause)),
                (Kind::Array(_), _) => value.kind = Kind::Unknown,
                _ => {}
            }
        }
        value
    }

    pub fn change_to(&self, value: Site) -> Option<Changed> {
        self.changed.borrow().iter().find(|change| change.value == value).cloned()
    }
}

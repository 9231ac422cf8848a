//! Arrays and objects that code changes after they are made. Their initializers say nothing sure.

use std::ops::Range;

use toolc_syntax::{Change, ChangeKind, Changes, Dialect, Name};
use toolc_types::{FileId, Site};

use super::{Evaluator, Kind, Member, Value};
use crate::disk::File;
use crate::disk::db::Db;

/// A change, with the value that it is made to.
#[derive(Debug)]
pub(crate) struct Changed {
    pub(crate) value: Site,
    /// `None` if any part may change.
    key: Option<Name>,
    pub(crate) file: FileId,
    pub(crate) range: Range<usize>,
}

/// Parses the file again, since an outline has no statements and no function bodies.
#[salsa::tracked]
fn changes_in(db: &dyn Db, file: File) -> Changes {
    toolc_syntax::changes(file.text(db).as_deref().unwrap_or_default(), Dialect::of(file.path(db).as_str()))
}

impl<'host, 'db> Evaluator<'host, 'db> {
    /// An evaluator to which changed values are unknown, if the files read so far change any.
    pub(crate) fn minding_changes(&self) -> Option<Evaluator<'host, 'db>> {
        if !self.has_read_named_object.get() {
            return None;
        }
        let (mut changed, fresh) = (Vec::new(), Evaluator::new(self.host));
        for file in self.host.reads() {
            for change in &changes_in(self.host.db, self.host.read(file)).list {
                fresh.find_targets(file, change, &mut changed);
            }
        }
        (!changed.is_empty()).then(|| Evaluator { changed, ..Evaluator::new(self.host) })
    }

    fn at_path(&self, file: FileId, path: &[Name]) -> Value<'db> {
        let site = Site { file, node: Default::default() };
        path[1..].iter().fold(self.name(file, &path[0], site), |object, name| self.member(object, name, site))
    }

    fn find_targets(&self, file: FileId, change: &Change, found: &mut Vec<Changed>) {
        let (key, depth) = match &change.kind {
            ChangeKind::Field(key) => (Some(key.clone()), 0),
            ChangeKind::Whole => (None, 0),
            ChangeKind::Within => (None, MAX_DEPTH),
            ChangeKind::PassedTo(callee) if self.may_change_arguments(file, callee) => (None, MAX_DEPTH),
            ChangeKind::PassedTo(_) => return,
        };
        let mut pending = vec![(self.at_path(file, &change.path), depth)];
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
        let Value { site, kind: Kind::Function } = self.at_path(file, callee) else { return false };
        changes_in(self.host.db, self.host.read(site.file)).changes_a_parameter
    }

    /// Takes from a fresh array or object whatever a change puts in doubt.
    pub(super) fn doubting_changes(&self, mut value: Value<'db>) -> Value<'db> {
        let cause = value.site;
        for change in self.changed.iter().filter(|change| change.value == cause) {
            match (&mut value.kind, change.key.clone()) {
                (Kind::Object(object), Some(name)) => object.0.push(Member::Conditional { name, cause }),
                (Kind::Object(object), None) => object.0.push(Member::Unknown(cause)),
                (Kind::Array(_), _) => value.kind = Kind::Unknown,
                _ => {}
            }
        }
        value
    }

    pub(crate) fn change_to(&self, value: Site) -> Option<&Changed> {
        self.changed.iter().find(|change| change.value == value)
    }
}

/// Deep enough to go from a map of descriptors to an entry of `approve`.
const MAX_DEPTH: u32 = 5;

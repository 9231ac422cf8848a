//! Arrays, objects and sets, which have identities and can change.

use toolc_syntax::{Name, NamedList, Property};

use super::runs::Exposure;
use super::{Evaluator, Kind, Known, Lazy, Member, Object, Scope, Value};
use crate::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CellId(pub(super) u32);

pub(super) struct Cell<'v> {
    pub site: Site,
    pub contents: Contents<'v>,
    /// The run that made it, and that alone may change it. 0 for none.
    pub run: u32,
    /// Why nothing is known of its contents.
    pub lost: Option<Cause>,
    /// The fields that may have been set or deleted.
    pub doubts: Vec<(Name, Cause)>,
    pub exposure: Exposure,
    pub is_frozen: bool,
    /// It is frozen, and what it holds has escaped.
    pub has_escaped: bool,
    /// Writing to it may run code.
    pub has_accessors: bool,
    /// It is a copy of something that a schema holds, so comparing its identity tells nothing.
    pub is_copy: bool,
    /// It is a set of the pairs of a `Map`.
    pub is_map: bool,
    /// `raw`, on the texts that a tag is given.
    pub raw: Option<Lazy<'v>>,
}

#[derive(Clone, Copy)]
pub(super) struct Cause {
    /// The part that can't be known.
    pub unknown: Site,
    /// The code that may make the change, if the value is otherwise known.
    pub change: Option<Site>,
}

#[derive(Clone)]
pub(super) enum Contents<'v> {
    Array(Vec<Lazy<'v>>),
    Set(Vec<Lazy<'v>>),
    /// An array that has at most these elements, in any order. Only a survey makes one.
    Possible(Vec<Lazy<'v>>),
    Object(Object<'v>),
    /// A long literal, of which one field can be read without a look at the others.
    Indexed(&'v NamedList<Property>, Scope),
    Enum(Scope),
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn allocate(&self, contents: Contents<'v>, site: Site) -> CellId {
        let bytes = match &contents {
            Contents::Array(elements) | Contents::Set(elements) | Contents::Possible(elements) => {
                size_of_val(&elements[..])
            }
            Contents::Object(object) => size_of_val(&object.0[..]),
            Contents::Indexed(..) | Contents::Enum(_) => 0,
        };
        self.hold(size_of::<Cell>() + bytes, site);
        let (lost, doubts, exposure, is_frozen, has_escaped, has_accessors, is_copy, is_map, raw) = Default::default();
        let (mut heap, run) = (self.heap.borrow_mut(), self.run().id);
        if heap.is_empty() {
            heap.reserve(12);
        }
        heap.push(Cell {
            site,
            contents,
            run,
            lost,
            doubts,
            exposure,
            is_frozen,
            has_escaped,
            has_accessors,
            is_copy,
            is_map,
            raw,
        });
        CellId(heap.len() as u32 - 1)
    }

    pub(super) fn new_array(&self, elements: Vec<Lazy<'v>>, site: Site) -> Value<'v> {
        Value { site, kind: Kind::Cell(self.allocate(Contents::Array(elements), site)) }
    }

    pub(super) fn new_object(&self, members: Vec<Member<'v>>, site: Site) -> Value<'v> {
        Value { site, kind: Kind::Cell(self.allocate(Contents::Object(Object(members)), site)) }
    }

    /// `use_it` must not evaluate anything.
    pub(super) fn with_cell<T>(&self, id: CellId, use_it: impl FnOnce(&mut Cell<'v>) -> T) -> T {
        use_it(&mut self.heap.borrow_mut()[id.0 as usize])
    }

    /// Makes a new cell for the contents of an array or an object that a reader hands back.
    pub(super) fn adopted(&self, value: Value<'v>) -> Value<'v> {
        let contents = match value.kind {
            Kind::Array(elements) => Contents::Array(elements),
            Kind::Object(object) => Contents::Object(object),
            _ => return value,
        };
        let id = self.allocate(contents, value.site);
        self.with_cell(id, |cell| (cell.is_copy, cell.run) = (true, 0));
        Value { site: value.site, kind: Kind::Cell(id) }
    }

    /// As they were last known, with each member spelled out.
    pub(super) fn contents(&self, id: CellId) -> Contents<'v> {
        match self.with_cell(id, |cell| cell.contents.clone()) {
            Contents::Indexed(properties, scope) => Contents::Object(Object(self.members(properties, scope))),
            Contents::Enum(scope) => Contents::Object(self.enum_object(scope)),
            plain => plain,
        }
    }

    /// The elements or the fields as they were last known, each with its key.
    pub(super) fn parts(&self, id: CellId) -> Vec<(Name, Lazy<'v>)> {
        let parts: Vec<_> = match self.contents(id) {
            Contents::Array(elements) | Contents::Set(elements) | Contents::Possible(elements) => {
                elements.into_iter().enumerate().map(|(at, it)| (at.to_string().into(), it)).collect()
            }
            Contents::Object(object) => object.fields().into_iter().map(|it| (it.0.clone(), it.2)).collect(),
            Contents::Indexed(..) | Contents::Enum(_) => Vec::new(),
        };
        let site = self.with_cell(id, |cell| cell.site);
        self.spend(parts.len(), site).map_or(Vec::new(), |()| parts)
    }

    /// `value` as a reader sees it: with what is known of its contents now.
    pub(crate) fn view(&self, value: Value<'v>) -> Value<'v> {
        let id = match value.kind {
            Kind::Cell(id) => id,
            Kind::Global(_) => return Value::unknown(value.site),
            _ => return value,
        };
        let (lost, doubts) = self.with_cell(id, |cell| (cell.lost, cell.doubts.clone()));
        let (length, kind) = match (self.contents(id), lost) {
            (Contents::Array(elements), None) => (elements.len(), Kind::Array(elements)),
            (Contents::Object(Object(mut members)), _) => {
                let doubted = |(name, cause): (Name, Cause)| Member::Conditional { name, cause: cause.unknown };
                if let Some(cause) = lost {
                    let names: Vec<_> = members.iter().filter_map(Member::name).cloned().collect();
                    members.extend(names.into_iter().map(|name| doubted((name, cause))));
                    members.push(Member::Unknown(cause.unknown));
                }
                members.extend(doubts.into_iter().map(doubted));
                (members.len(), Kind::Object(Object(members)))
            }
            _ => return Value::unknown(lost.map_or(value.site, |cause| cause.unknown)),
        };
        self.spend(length / 16, value.site).map_or_else(|unknown| unknown, |()| Value { site: value.site, kind })
    }

    /// Looks at the elements of an array or a set, without a copy.
    pub(super) fn with_elements<T>(&self, value: &Value<'v>, use_them: impl FnOnce(&[Lazy<'v>]) -> T) -> Known<'v, T> {
        let Kind::Cell(id) = value.kind else { return Err(value.clone().unusable()) };
        self.with_cell(id, |cell| match (&cell.contents, cell.lost) {
            (_, Some(cause)) => Err(Value::unknown(cause.unknown)),
            (Contents::Array(elements) | Contents::Set(elements), None) => Ok(use_them(elements)),
            _ => Err(Value::unknown(value.site)),
        })
    }

    pub(super) fn is_array(&self, id: CellId) -> bool {
        self.with_cell(id, |cell| matches!(cell.contents, Contents::Array(_)))
    }

    pub(super) fn is_set(&self, id: CellId) -> bool {
        self.with_cell(id, |cell| matches!(cell.contents, Contents::Set(_)))
    }

    /// The code that may change the array or the object which is made at `value`.
    pub fn change_to(&self, value: Site) -> Option<Site> {
        let heap = self.heap.borrow();
        let mut causes = heap.iter().flat_map(|cell| cell.lost.iter().chain(cell.doubts.iter().map(|it| &it.1)));
        causes.find_map(|cause| cause.change.filter(|_| cause.unknown == value))
    }
}

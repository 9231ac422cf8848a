//! A query with its arguments, as a key that can be stored. `#[query]` packs and unpacks them.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use toolc_syntax::{Name, NodeId};

use super::{Dir, File, Id, PathId, Project, Table};

/// There is room for three numbers and one name.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub(crate) struct Call {
    #[serde(with = "postcard::fixint::le")]
    pub(crate) query: u32,
    numbers: [u32; 3],
    name: Name,
}

/// Most calls have no name, and the table is asked several times for each tool.
impl Hash for Call {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [first, second, third] = self.numbers.map(u64::from);
        state.write_u64(u64::from(self.query) << 32 | first);
        state.write_u64(second << 32 | third);
        if !self.name.is_empty() {
            state.write(self.name.as_bytes());
        }
    }
}

impl PartialEq for Call {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let have_no_names = self.name.is_empty() && other.name.is_empty();
        self.query == other.query && self.numbers == other.numbers && (have_no_names || self.name == other.name)
    }
}

/// A call that is being packed.
pub(crate) struct Packing {
    call: Call,
    count: usize,
}

impl Call {
    pub(crate) fn of(query: u32) -> Packing {
        Packing { call: Call { query, numbers: [0; 3], name: Name::default() }, count: 0 }
    }

    /// That of its file or its folder, which are numbered after their app. A barrel's many names are spread a little.
    #[inline(always)]
    pub(super) fn place(&self) -> u32 {
        let spread = self.name.bytes().rev().take(2).fold(0, |spread, byte| spread * 5 + u32::from(byte));
        self.numbers.into_iter().fold(0, u32::max) ^ (spread % 32)
    }

    pub(crate) fn arguments(&self) -> Arguments<'_> {
        Arguments { numbers: self.numbers.iter(), name: &self.name }
    }
}

impl Packing {
    pub(crate) fn with<'a>(mut self, argument: impl Argument<'a>) -> Packing {
        argument.put(&mut self);
        self
    }
}

impl From<Packing> for super::Key {
    fn from(packing: Packing) -> Self {
        packing.call.into()
    }
}

#[derive(Default)]
pub(crate) struct Calls(Table<Call>);

impl Calls {
    #[inline(always)]
    pub(crate) fn id(&self, Packing { call, .. }: Packing) -> Id {
        Id(self.0.number(&call, || call.place(), || call.clone()))
    }

    pub(crate) fn get(&self, id: Id) -> &Call {
        self.0.get(id.0)
    }
}

pub(crate) struct Arguments<'a> {
    numbers: std::slice::Iter<'a, u32>,
    name: &'a str,
}

/// What the log shows of an argument.
pub(crate) enum Shown {
    Path(PathId),
    Name(Name),
    Nothing,
}

pub(crate) trait Argument<'a>: Sized {
    fn put(self, packing: &mut Packing);
    fn take(arguments: &mut Arguments<'a>) -> Self;
    fn shown(self) -> Shown {
        Shown::Nothing
    }
}

impl<'a> Argument<'a> for u32 {
    fn put(self, packing: &mut Packing) {
        packing.call.numbers[packing.count] = self;
        packing.count += 1;
    }

    fn take(arguments: &mut Arguments) -> Self {
        arguments.numbers.next().copied().unwrap_or_default()
    }
}

impl<'a> Argument<'a> for &'a str {
    fn put(self, packing: &mut Packing) {
        packing.call.name = Name::new(self);
    }

    fn take(arguments: &mut Arguments<'a>) -> Self {
        arguments.name
    }

    fn shown(self) -> Shown {
        Shown::Name(self.into())
    }
}

/// Each type is given with the numbers that stand for it, the way back from those, and what the log shows.
macro_rules! arguments {
    ($($ty:ty: |$it:ident| [$($number:expr),*], |$next:ident| $back:expr, $shown:expr;)*) => {$(
        impl<'a> $crate::record::Argument<'a> for $ty {
            fn put(self, packing: &mut Packing) {
                let $it = self;
                $(u32::put($number, packing);)*
            }

            fn take(arguments: &mut Arguments) -> Self {
                let mut $next = || u32::take(arguments);
                $back
            }

            fn shown(self) -> Shown {
                $shown(self)
            }
        }
    )*};
}

arguments! {
    File: |it| [it.0.0], |next| File(PathId(next())), |it: File| Shown::Path(it.0);
    Dir: |it| [it.0.0], |next| Dir(PathId(next())), |it: Dir| Shown::Path(it.0);
    Project: |it| [it.0.0], |next| Project(PathId(next())), |_| Shown::Nothing;
    Option<Project>: |it| [it.map_or(0, |it| it.0.0 + 1)], |next| next().checked_sub(1).map(|it| Project(PathId(it))), |_| Shown::Nothing;
    bool: |it| [it.into()], |next| next() == 1, |_| Shown::Nothing;
    Option<bool>: |it| [it.map_or(0, |it| 1 + u32::from(it))], |next| next().checked_sub(1).map(|it| it == 1), |_| Shown::Nothing;
    NodeId: |it| [it.item, it.index], |next| NodeId { item: next(), index: next() }, |_| Shown::Nothing;
    u64: |it| [it as u32, (it >> 32) as u32], |next| u64::from(next()) | u64::from(next()) << 32, |_| Shown::Nothing;
}

//! Tests of the whole compiler, through a driver on a real temp folder.

mod fixture;

pub(crate) use self::fixture::Fixture;

//! Constructors that keep types in the normal forms that TypeScript gives them.

mod intersection;
mod template;
mod tuple;
mod union;

pub(super) use self::template::numeric_name;
pub(super) use self::tuple::{fixed_length, least_length};

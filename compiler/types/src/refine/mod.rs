//! Passes from shape to shape, which both engines' results go through.

mod brands;
mod comments;
mod index_bounds;
mod indexes;
mod overlay;
mod parameters;
mod prune;
mod results;

pub(crate) use self::brands::{is_brand_name, settle_brands, settle_named_brands};
pub(crate) use self::comments::subordinate_comments;
pub(crate) use self::indexes::hold_keys_to_indexes;
pub(crate) use self::overlay::Overlay;
pub(crate) use self::parameters::add_parameter_comments;
pub(crate) use self::prune::{Leniency, prune};
pub(crate) use self::results::{stringify, unwrap_result};

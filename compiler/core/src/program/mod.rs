//! What a name means: the tsconfig, resolution, modules and ambient declarations. It knows no routes or tools.

pub(crate) mod ambient;
pub(crate) mod barrels;
pub(crate) mod broken;
mod changes;
pub(crate) mod host;
pub(crate) mod installed;
mod meaning;
pub(crate) mod modules;
pub(crate) mod positions;
pub(crate) mod project;
pub(crate) mod reach;
pub(crate) mod resolve;
pub(crate) mod tsconfig;

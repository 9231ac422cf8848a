//! What an app is: its config, layout, routes, tools and scopes. It knows no output, and never starts Node.

pub(crate) mod app;
pub(crate) mod config;
pub(crate) mod discover;
pub(crate) mod entry_points;
pub(crate) mod guards;
pub(crate) mod layout;
pub(crate) mod left_out;
pub(crate) mod next;
pub(crate) mod passed_over;
pub(crate) mod permissions;
pub(crate) mod route;
pub(crate) mod scope;
pub(crate) mod skipped;
pub(crate) mod tool;
pub(crate) mod tool_files;

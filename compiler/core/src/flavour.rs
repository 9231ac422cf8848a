//! Everything that differs between B4 and Dawn, its former name.

use std::path::is_separator;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Flavour {
    /// As in `b4:routes` and `b4.generated.d.ts`.
    pub name: &'static str,
    pub config_file: &'static str,
    pub output_dir: &'static str,
    pub(crate) type_prefix: &'static str,
    pub(crate) code_prefix: &'static str,
    pub(crate) sdk: &'static str,
    /// Dawn has no scenarios and no auth declarations.
    pub(crate) augments_sdk: bool,
    /// Dawn passes over an `index.ts` that is no kind of route.
    pub(crate) skips_kindless_routes: bool,
    /// B4 keeps the prefix `client_` for the tools that a client runs.
    pub(crate) has_client_tools: bool,
    pub(crate) needs_esm: bool,
}

pub const B4: &Flavour = &Flavour {
    name: "b4",
    config_file: "b4.config.ts",
    output_dir: ".b4",
    type_prefix: "B4",
    code_prefix: "B4_",
    sdk: "@b4run/sdk",
    augments_sdk: true,
    skips_kindless_routes: false,
    has_client_tools: true,
    needs_esm: true,
};

const DAWN: &Flavour = &Flavour {
    name: "dawn",
    config_file: "dawn.config.ts",
    output_dir: ".dawn",
    type_prefix: "Dawn",
    code_prefix: "DAWN_",
    sdk: "@dawn-ai/sdk",
    augments_sdk: false,
    skips_kindless_routes: true,
    has_client_tools: false,
    needs_esm: false,
};

/// In order of precedence.
pub const FLAVOURS: [&Flavour; 2] = [B4, DAWN];

pub fn is_output_dir(name: &str) -> bool {
    FLAVOURS.iter().any(|flavour| flavour.output_dir == name)
}

pub(crate) fn has_output_dir(path: &str) -> bool {
    // Each starts with a dot, and a path has few of those.
    let starts = memchr::memchr_iter(b'.', path.as_bytes()).filter(|&at| at == 0 || path[..at].ends_with(is_separator));
    starts.filter_map(|at| path[at..].split(is_separator).next()).any(is_output_dir)
}

/// Whether `specifier` names a package that exports `agent`.
pub(crate) fn is_sdk(specifier: &str) -> bool {
    specifier == "toolc" || FLAVOURS.iter().any(|flavour| flavour.sdk == specifier)
}

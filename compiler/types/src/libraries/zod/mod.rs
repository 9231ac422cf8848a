//! The zod reader: what zod 3, zod 4 and zod/mini would build from a chain of calls.

mod checks;
mod constructors;
mod discriminators;
mod exclusive;
mod formats;
mod metadata;
mod methods;
mod objects;

use super::{Presence, Reader, Rules, Side};

/// zod/mini is zod 4 with functions in place of methods.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Three,
    Four,
}

pub(super) const RULES: Rules = Rules {
    name: "zod",
    own_names: &["z", "default", "core"],
    inferring_types: &[
        ("infer", Side::Output),
        ("output", Side::Output),
        ("TypeOf", Side::Output),
        ("Infer", Side::Output),
        ("input", Side::Input),
    ],
    annotations: &[("ZodType", 1, 0), ("ZodMiniType", 1, 0), ("$ZodType", 1, 0)],
    object_annotation: Some("ZodObject"),
    wrapping_methods: &["optional", "nullable", "nullish", "default", "describe", "meta", "array"],
    presence: Presence::Wrappers,
    has_loose_types: false,
    has_optional_elements: true,
    has_numeric_keys: true,
    shares_fields: true,
    is_json: false,
};
const BEFORE_4_3: Rules = Rules { has_numeric_keys: false, shares_fields: false, ..RULES };
const BEFORE_4: Rules = Rules {
    annotations: &[("ZodType", 2, 0)],
    presence: Presence::Undefined,
    has_loose_types: true,
    has_optional_elements: false,
    ..BEFORE_4_3
};

pub(super) fn rules(version: (u8, u8)) -> &'static Rules {
    match version {
        (..4, _) => &BEFORE_4,
        (4, ..3) => &BEFORE_4_3,
        _ => &RULES,
    }
}

/// zod 3.25 has zod 4 in folders of its own, and zod 4 keeps zod 3 in one.
pub(super) fn version_read(installed: (u8, u8), path: &str) -> Option<(u8, u8)> {
    let lies_in = |folders: &[&str]| path.split('/').any(|folder| folders.contains(&folder));
    match installed.0 {
        3 if lies_in(&["v4", "v4-mini", "mini"]) => Some((4, 0)),
        4 if lies_in(&["v3"]) => Some((3, 25)),
        3 | 4 => Some(installed),
        _ => None,
    }
}

impl Reader {
    fn dialect(self) -> Dialect {
        if self.version.0 < 4 { Dialect::Three } else { Dialect::Four }
    }
}

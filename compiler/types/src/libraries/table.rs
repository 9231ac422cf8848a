//! The libraries whose exports are known by name, so that their declarations need not be read.

use toolc_syntax::Name;

use super::{Call, Dialect};
use crate::Package;
use crate::constants::{Evaluator, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    Zod(Dialect),
    AiSdk,
    /// Another schema library. Only its types can be read.
    Other(&'static str),
}

const OTHERS: [&str; 6] = ["valibot", "arktype", "@sinclair/typebox", "typebox", "yup", "superstruct"];

impl Library {
    pub(crate) fn of(package: Package) -> Option<Library> {
        let lies_in = |folders: &[&str]| package.path.split('/').any(|folder| folders.contains(&folder));
        Some(match package.name {
            "zod" if lies_in(&["v3"]) => Library::Zod(Dialect::Three),
            // zod 3.25 has zod 4 in these folders.
            "zod" if lies_in(&["v4", "v4-mini", "mini"]) => Library::Zod(Dialect::Four),
            "zod" if package.version.starts_with("3.") => Library::Zod(Dialect::Three),
            "zod" | "@zod/mini" if package.version.starts_with("4.") => Library::Zod(Dialect::Four),
            "ai" | "@ai-sdk/provider-utils" => Library::AiSdk,
            name => Library::Other(OTHERS.into_iter().find(|&other| other == name)?),
        })
    }

    /// The path of `outer.name`.
    pub(crate) fn member(self, outer: &str, name: &str) -> Name {
        match (self, outer, name) {
            // zod exports itself under these names.
            (Library::Zod(_), "", "z" | "default" | "core") => Name::default(),
            (_, "", _) => name.into(),
            _ => Name::from_iter([outer, ".", name]),
        }
    }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// Hands the call of a library's function to its reader. `None` if it makes no schema, or is not known.
    pub(crate) fn library_function(&self, library: Library, call: Call<'_, 'v>) -> Option<Value<'v>> {
        match library {
            Library::Zod(dialect) => self.zod_function(dialect, call),
            Library::AiSdk | Library::Other(_) => None,
        }
    }
}

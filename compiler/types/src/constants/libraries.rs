//! The libraries whose exports are known by name, so that their declarations need not be read.

use toolc_syntax::Name;

use super::{Evaluator, Kind, Subject, Value};
use crate::zod::Dialect;
use crate::{FileId, Package, Site};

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
    pub(super) fn member(self, outer: &str, name: &str) -> Name {
        match (self, outer, name) {
            // zod exports itself under these names.
            (Library::Zod(_), "", "z" | "default" | "core") => Name::default(),
            (_, "", _) => name.into(),
            _ => Name::from_iter([outer, ".", name]),
        }
    }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The library that `file` belongs to, as a module.
    pub(super) fn library(&self, file: FileId, site: Site) -> Option<Value<'v>> {
        if self.subject != Subject::Tool {
            return None;
        }
        Some(Value { site, kind: Kind::Library(Library::of(self.host.package(file)?)?, Name::default()) })
    }

    /// The library and the name of the function that `value` is a call of, with the arguments.
    pub fn library_call<'a>(&self, value: &'a Value<'v>) -> Option<(Library, Name, &'a [super::Lazy<'v>])> {
        let Kind::Call { callee, arguments } = &value.kind else { return None };
        let Kind::Library(library, name) = self.force(*callee).kind else { return None };
        Some((library, name, arguments))
    }

    /// The library other than zod that made `value`, by a call or a chain of calls.
    pub(crate) fn other_library(&self, value: &Value<'v>) -> Option<&'static str> {
        match (&value.kind, self.library_call(value)) {
            (&Kind::Library(Library::Other(name), _), _) | (_, Some((Library::Other(name), ..))) => Some(name),
            _ => None,
        }
    }
}

//! The libraries whose exports are known by name, so that their declarations need not be read. No other file outside
//! a reader's own folder names one.

use toolc_syntax::Name;

use super::{Call, Rules, SchemaId, Side, typebox, valibot, zod};
use crate::constants::{Evaluator, Value};
use crate::{Package, Site};

/// For messages that suggest a library.
pub(crate) const READ_LIBRARIES: &str = "zod, valibot or TypeBox";
pub(crate) const DATE_HELP: &str =
    "accept a `string` with `@format date-time`, or export a zod `schema` with `z.coerce.date()`";
pub(crate) const CONVERSION_HELP: &str = "accept what JSON has and convert it, as `z.coerce.date()` does";

/// The AI SDK's functions that hand on the schema which they are given.
pub(crate) const SCHEMA_ADAPTERS: [&str; 3] = ["zodSchema", "jsonSchema", "asSchema"];

const UNREAD_LIBRARIES: [&str; 3] = ["arktype", "yup", "superstruct"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    Read(Reader),
    AiSdk,
    /// Of these two, only what makes a tool is known.
    LangChain,
    Mastra {
        is_old: bool,
    },
    /// Another schema library. Only its types can be read.
    Other(&'static str),
}

/// A library whose schemas are read, in the version that is installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reader {
    family: Family,
    /// Major and minor.
    pub(super) version: (u8, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Family {
    Zod,
    Valibot,
    TypeBox,
}

impl Library {
    pub fn of(package: Package) -> Option<Library> {
        let (family, read): (_, fn(_, &str) -> _) = match package.name {
            "zod" | "@zod/mini" => (Family::Zod, zod::version_read),
            "valibot" | "@valibot/valibot" => (Family::Valibot, valibot::version_read),
            "typebox" | "@sinclair/typebox" => (Family::TypeBox, typebox::version_read),
            "ai" | "@ai-sdk/provider-utils" => return Some(Library::AiSdk),
            "langchain" | "@langchain/core" => return Some(Library::LangChain),
            "@mastra/core" => return Some(Library::Mastra { is_old: package.version.starts_with("0.") }),
            name => return UNREAD_LIBRARIES.into_iter().find(|&other| other == name).map(Library::Other),
        };
        let mut numbers = package.version.split('.').map(|number| number.parse().unwrap_or(u8::MAX));
        let installed = Reader { family, version: (numbers.next()?, numbers.next()?) };
        Some(match read(installed.version, package.path) {
            Some(version) => Library::Read(Reader { family, version }),
            None => Library::Other(installed.rules().name),
        })
    }

    pub(crate) fn is_framework(self) -> bool {
        matches!(self, Library::LangChain | Library::Mastra { .. })
    }

    /// Whether `outer.name` is known.
    pub(crate) fn has(self, outer: &str, name: &str) -> bool {
        match self {
            Library::LangChain => outer.is_empty() && matches!(name, "tool" | "DynamicStructuredTool" | "DynamicTool"),
            Library::Mastra { .. } => outer.is_empty() && matches!(name, "createTool" | "Tool"),
            _ => true,
        }
    }

    /// The path of `outer.name`.
    pub(crate) fn member(self, outer: &str, name: &str) -> Name {
        match (self, outer) {
            (Library::Read(reader), "") if reader.rules().own_names.contains(&name) => Name::default(),
            (_, "") => name.into(),
            _ => Name::from_iter([outer, ".", name]),
        }
    }
}

impl Reader {
    /// For an object without fields, which every library reads alike.
    pub(crate) const ANY: Reader = Reader { family: Family::Zod, version: (4, 0) };

    pub(crate) fn rules(self) -> &'static Rules {
        match self.family {
            Family::Zod => zod::rules(self.version),
            Family::Valibot => &valibot::RULES,
            Family::TypeBox => &typebox::RULES,
        }
    }
}

/// Whether some library has a type of this name that gives the values of a schema.
pub(crate) fn may_infer(name: &str) -> bool {
    [&zod::RULES, &valibot::RULES, &typebox::RULES].iter().any(|rules| rules.inferred_side(name).is_some())
}

impl Rules {
    pub(crate) fn inferred_side(&self, name: &str) -> Option<Side> {
        self.inferring_types.iter().find_map(|&(known, side)| (known == name).then_some(side))
    }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// Hands the call of a library's function to its reader. `None` if it makes no schema, or is not known.
    pub(crate) fn library_function(&self, library: Library, call: Call<'_, 'v>) -> Option<Value<'v>> {
        let Library::Read(reader) = library else { return None };
        match reader.family {
            Family::Zod => self.zod_function(reader, call),
            Family::Valibot => self.valibot_function(reader, call),
            Family::TypeBox => self.typebox_function(reader, call),
        }
    }

    pub(crate) fn schema_method(&self, id: SchemaId, call: Call<'_, 'v>) -> Value<'v> {
        match self.schemas.get(id).reader.family {
            Family::Zod => self.zod_method(id, call),
            Family::Valibot => Value::unknown(call.site),
            Family::TypeBox => self.typebox_method(id, call),
        }
    }

    /// `schema.name`
    pub(crate) fn schema_member(&self, id: SchemaId, name: &str, site: Site) -> Value<'v> {
        let schema = self.schemas.get(id);
        match schema.reader.family {
            Family::Zod => self.zod_member(&schema, name, site),
            Family::Valibot => self.valibot_member(&schema, name, site),
            Family::TypeBox => self.typebox_member(&schema, name, site),
        }
    }
}

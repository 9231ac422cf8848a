//! Why a tool has no schema, or what its schema lacks.

use serde::{Deserialize, Serialize};

use crate::{FileId, Site};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    /// The cause, in the author's terms. It names neither the tool nor the field path, so that tools can share it.
    pub message: String,
    pub help: String,
    /// Where the cause is written.
    pub origin: Option<Origin>,
    /// From the tool's input to the field concerned.
    pub path: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FaultKind {
    /// The native evaluator is not certain. The checker may be.
    Declined,
    /// This file is unreadable or has a syntax error, which its host reports.
    Broken(FileId),
    UnresolvedImport,
    /// Includes a name that a module does not export.
    UnresolvedName,
    NotJson,
    /// The input is not an object or a union of objects.
    BadRoot,
    /// TypeScript itself rejects the type: it is circular, or has the wrong number of arguments, or the like.
    InvalidType,
    /// A JSDoc constraint is malformed, or a bound contradicts another.
    BadConstraint,
    /// The type expands without end, or passes a limit.
    TooLarge,
    /// There is no default export, or it is neither a function nor an object with a `run` function.
    NoTool,
    /// An export is meant as a tool, but toolc can't call it.
    BadTool,
    /// An export may be a tool, and is not taken for one.
    SkippedTool,
    /// An exported schema is none that toolc can run.
    BadSchema,
    /// A schema that is only used as a type may have a bound that can't be known.
    UnknownBound,

    // The rest are warnings.
    /// A JSDoc tag has no effect where it stands.
    IgnoredTag,
    /// A part of a library's schema can't be known.
    UnreadSchema,
    /// All of a library's schema is known, but it refuses more than a JSON Schema can.
    LooseSchema,
    /// A schema that is only used as a type does something that takes running it.
    UnrunSchema,
    /// An exported schema is another library's, or exists only at run time.
    UnseenSchema,
    /// Leaving out what has no JSON form has made a field useless, or changed a library's schema.
    NotSendable,
    /// The tool's function has a parameter that no host fills.
    BadContext,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, message: impl Into<String>, help: impl Into<String>) -> Fault {
        Fault { kind, message: message.into(), help: help.into(), origin: None, path: Vec::new() }
    }

    pub(crate) fn at(self, site: Site) -> Fault {
        Fault { origin: Some(Origin::Node(site)), ..self }
    }
}

impl Origin {
    pub(crate) fn file(self) -> FileId {
        match self {
            Origin::Node(Site { file, .. }) | Origin::Range { file, .. } => file,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Node(Site),
    /// Offsets in bytes, as the checker reports places.
    Range {
        file: FileId,
        start: u32,
        end: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Step {
    Field(toolc_syntax::Name),
    /// An element of an array or a tuple.
    Element,
    /// A value under an index signature.
    Entry,
}

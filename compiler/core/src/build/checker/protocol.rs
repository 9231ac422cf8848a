//! The messages to and from the checker's process. `compiler/node/checker/protocol.ts` documents each part.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use toolc_syntax::Name;
use toolc_types::{Decoration, FaultKind, Hole, Index, Input, SchemaKind, ShapeId, Step};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Request<'a> {
    pub root: &'a Utf8Path,
    /// As in a tsconfig.json of any version, with absolute paths.
    pub compiler_options: &'a Map<String, Value>,
    /// The files that take effect without being imported.
    pub ambient_files: &'a [Utf8PathBuf],
    pub tools: &'a [Utf8PathBuf],
    /// The result type of every tool, and not only of those that have an `outputSchema`.
    pub wants_outputs: bool,
    /// The app's, in whose cache the answers are kept. `None` keeps none.
    #[serde(skip)]
    pub output_dir: Option<&'a Utf8Path>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Message<'a> {
    #[serde(flatten)]
    pub request: &'a Request<'a>,
    pub is_one_shot: bool,
    pub previous: Option<Previous<'a>>,
}

#[derive(Serialize)]
pub struct Previous<'a> {
    pub tools: Vec<&'a str>,
    pub changed: Vec<&'a str>,
    pub state: &'a str,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reply {
    NoTypeScript(String),
    Update(Update),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Update {
    pub answers: BTreeMap<String, Answer>,
    pub lookups: Lookups,
    pub keeps_lookups: bool,
    pub state: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lookups {
    pub read: Vec<Utf8PathBuf>,
    pub sought: Vec<Utf8PathBuf>,
    pub listed: Vec<Utf8PathBuf>,
    pub folders: Vec<Utf8PathBuf>,
    pub missing_folders: Vec<Utf8PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub files: Vec<String>,
    pub call: Option<Call>,
    pub schema: Option<SchemaKind>,
    pub input: Graph,
    pub output: Option<Output>,
}

#[derive(Serialize, Deserialize)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub faults: Vec<Fault>,
}

#[derive(Serialize, Deserialize)]
pub struct Output {
    pub schema: Option<SchemaKind>,
    pub graph: Graph,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Place {
    pub file: usize,
    pub start: u32,
    pub end: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    pub is_run_object: bool,
    pub input: Input,
    pub signatures: u32,
    pub origin: Option<Place>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Node {
    Any,
    Never,
    Undefined,
    Null,
    Boolean,
    Number,
    String,
    NonPrimitive,
    BooleanLiteral(bool),
    NumberLiteral(String),
    StringLiteral(Name),
    Template { texts: Vec<Name>, holes: Vec<Hole> },
    NotJson { name: String, method: Option<Name> },
    Decorated { value: ShapeId, name: String, members: Vec<Decoration> },
    Array(ShapeId),
    Tuple { elements: Vec<ShapeId>, required: u32, rest: Option<ShapeId> },
    Object { fields: Vec<Field>, indexes: Vec<Index> },
    Union(Vec<ShapeId>),
}

#[derive(Serialize, Deserialize)]
pub struct Field {
    pub name: Name,
    pub optional: bool,
    pub shape: ShapeId,
    pub declarations: Vec<Declaration>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Declaration {
    pub place: Place,
    pub gap: Option<String>,
    pub case: u32,
    pub is_moved: bool,
    pub is_lent: bool,
    pub is_schema: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    pub help: String,
    pub origin: Option<Place>,
    pub path: Vec<Step>,
}

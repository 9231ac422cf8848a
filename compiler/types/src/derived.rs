//! What is learned of a tool.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::{Fault, Origin, Shape, Site, Step};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Derived {
    /// Known even where the input type is at fault.
    pub call: Option<Invocation>,
    pub parameters: Result<Parameters, Vec<Fault>>,
    pub exported: Option<Exported>,
    /// `None` unless the tool has an `outputSchema`, or one was asked for and its result is a value.
    pub output: Option<Result<Parameters, Vec<Fault>>>,
    /// The checker gave the type of the input.
    pub is_checked: bool,
    pub warnings: Vec<Fault>,
    pub left_out: Vec<LeftOut>,
}

/// A schema, before it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parameters {
    Shape(Shape),
    /// A JSON Schema that the tool spells out.
    Written(Json),
    /// Only running the tool's schema tells.
    Unseen,
}

/// The schema that a tool validates its calls with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Exported {
    pub site: Site,
    /// The member of the definition that holds it. With `None`, it is the export `schema`.
    pub member: Option<&'static str>,
    pub reading: Reading,
}

/// How much of an exported schema is in [`Derived::parameters`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    Whole,
    /// A warning names each part that is missing.
    Partial,
    /// At most its type.
    TypeOnly,
}

/// A field or a member of a union that has no JSON value, and that a model need not send.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeftOut {
    pub path: Vec<Step>,
    /// Of the type.
    pub name: String,
}

/// How a tool is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Invocation {
    pub form: CallForm,
    pub input: Input,
    /// More than one if the function is overloaded.
    pub signatures: u32,
    /// The type of the first parameter, where it is written.
    pub origin: Option<Origin>,
}

/// What the tool is exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallForm {
    Function,
    /// An object, whose member of this name is the function.
    Method(&'static str),
    /// A tool of the AI SDK, whose `execute` is the function.
    AiSdk,
    LangChain,
    /// Before version 1, `execute` finds its input under `context`.
    Mastra {
        is_old: bool,
    },
}

impl CallForm {
    pub const RUN: CallForm = CallForm::Method("run");

    /// The member that has the function.
    pub fn function_key(self) -> Option<&'static str> {
        match self {
            CallForm::Function => None,
            CallForm::Method(key) => Some(key),
            CallForm::LangChain => Some("func"),
            CallForm::AiSdk | CallForm::Mastra { .. } => Some("execute"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Input {
    Absent,
    Optional,
    Required,
}

/// What TypeScript's checker says of a tool. It sees types and the comments of fields, and [`crate::derive`] adds
/// all else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checked {
    pub call: Option<Invocation>,
    /// The input of the exported schema if that has a type, and otherwise the first parameter.
    pub shape: Result<Shape, Vec<Fault>>,
    pub schema: Option<SchemaKind>,
    pub output: Option<CheckedOutput>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckedOutput {
    pub shape: Result<Shape, Vec<Fault>>,
    /// It is the function's result type, since there is no `outputSchema` or that has no type.
    pub is_result: bool,
    /// The `outputSchema` is not a schema.
    pub is_invalid: bool,
}

/// What to derive beside a tool's input.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Which of the file's tools. See [`crate::ToolSource::path`].
    pub path: &'a [toolc_syntax::Name],
    /// What another evaluator has found there.
    pub source: Option<&'a crate::ToolSource<'a>>,
    /// A schema of the result, even if the tool has no `outputSchema`.
    pub wants_output: bool,
    /// It answers for what the native evaluator declines.
    pub checked: Option<&'a Checked>,
    /// The checker's input type counts even where the native evaluator has one.
    pub prefers_checker: bool,
}

/// What the type of an exported schema shows it to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SchemaKind {
    /// A Standard Schema, or an object of them.
    Standard,
    /// One that offers a JSON Schema too.
    StandardWithJson,
    Json,
    /// Made by the AI SDK. It has a JSON Schema, and only an output type.
    AiSdk,
    Invalid,
}

impl Derived {
    pub(crate) fn new(call: Option<Invocation>, parameters: Result<Parameters, Vec<Fault>>) -> Derived {
        let (warnings, left_out) = Default::default();
        Derived { call, parameters, exported: None, output: None, is_checked: false, warnings, left_out }
    }

    pub fn shape(&self) -> Option<&Shape> {
        if let Ok(Parameters::Shape(shape)) = &self.parameters { Some(shape) } else { None }
    }
}

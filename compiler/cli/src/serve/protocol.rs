//! What crosses the pipe: one JSON object a line, each way.

use std::io::{BufRead, Read};

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolc_core::{Build, RenderedDiagnostic};

use super::hosted::{HostRequest, Hosted};

/// Rises with each change that an older client would misread.
const PROTOCOL: u32 = 1;

/// Room for the paths of 100,000 changed files.
const MAX_LINE_BYTES: usize = 32 << 20;

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "camelCase", deny_unknown_fields)]
pub enum Request {
    /// Compares everything with the disk, and builds.
    Build {},
    /// Looks only at these paths, and builds if they matter.
    Apply {
        paths: Vec<Utf8PathBuf>,
    },
    Load {
        specifier: String,
    },
    /// The root of the app around each folder.
    FindApps {
        folders: Vec<Utf8PathBuf>,
    },
    Inputs {},
    Host(HostRequest),
    /// From the first build on, builds on each change and sends the result as an event.
    Watch(Watch),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Watch {
    #[serde(default)]
    pub poll: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Message {
    Ready {
        event: &'static str,
        protocol: u32,
        version: &'static str,
    },
    /// A build that no request asked for.
    Built {
        event: &'static str,
        build: Built,
    },
    Result {
        id: Value,
        result: Answer,
    },
    Error {
        id: Value,
        error: String,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Built(Built),
    Null,
    Roots(Vec<Option<Utf8PathBuf>>),
    Hosted(Box<Hosted>),
    Loaded {
        #[serde(skip_serializing_if = "Option::is_none")]
        code: Option<String>,
        diagnostics: Vec<RenderedDiagnostic>,
    },
    Inputs {
        files: Vec<Utf8PathBuf>,
        folders: Vec<Utf8PathBuf>,
    },
}

#[derive(Serialize)]
pub struct Built {
    #[serde(flatten)]
    pub build: Build,
    /// The modules, among those loaded, that would now load differently.
    pub invalidated: Vec<String>,
}

impl Message {
    pub const READY: Message =
        Message::Ready { event: "ready", protocol: PROTOCOL, version: env!("CARGO_PKG_VERSION") };
}

/// The request's id, as far as it can be read, and the request or what is wrong with it.
pub fn parse(line: &[u8]) -> (Value, Result<Request, String>) {
    if line.len() > MAX_LINE_BYTES {
        return (Value::Null, Err(format!("a request can't be longer than {} MiB", MAX_LINE_BYTES >> 20)));
    }
    match serde_json::from_slice::<serde_json::Map<String, Value>>(line) {
        Ok(mut fields) => {
            let id = fields.remove("id").unwrap_or_default();
            (id, serde_json::from_value(fields.into()).map_err(|error| format!("the request is malformed: {error}")))
        }
        Err(error) => (Value::Null, Err(format!("the line is not a JSON object: {error}"))),
    }
}

/// The next line, or `None` at the end. Of a line past the limit it keeps only enough to be refused.
pub fn read_line(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    input.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line).ok().filter(|&length| length > 0)?;
    if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n').ok()?;
    }
    Some(line)
}

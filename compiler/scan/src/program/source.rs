//! One file, with what has been parsed of it.

use std::io;
use std::ops::Range;
use std::sync::OnceLock;

use camino::Utf8PathBuf;
use rustc_hash::{FxHashMap, FxHashSet};
use toolc_core::scanning::ScanDiagnostic;
use toolc_syntax::{Body, Code, Dialect, Name, NodeId, Outline, Spans, SyntaxError};
use toolc_types::makes_other_thing;

use crate::signs;
use crate::walk::{skipped, unreadable};

/// It makes a module of a JSON file.
const JSON_PREFIX: &str = "export default ";

#[derive(Default)]
pub struct Source {
    pub path: Utf8PathBuf,
    pub text: String,
    pub(super) installed: Option<Installed>,
    failure: Option<io::Error>,
    outline: OnceLock<Result<(Outline, Spans), SyntaxError>>,
    code: OnceLock<(Code, Option<SyntaxError>)>,
    /// The bodies in `code`, by their bytes.
    bodies: OnceLock<FxHashMap<Range<usize>, NodeId>>,
    line_starts: OnceLock<Vec<usize>>,
    may_load_modules: OnceLock<bool>,
    may_reexport: OnceLock<bool>,
    may_make_other_things: OnceLock<bool>,
    changed_members: OnceLock<FxHashSet<Name>>,
}

/// A module of a package that is not the repository's own.
pub(super) struct Installed {
    pub name: String,
    pub version: String,
    pub path: String,
}

impl Source {
    pub(super) fn new(path: Utf8PathBuf, text: io::Result<String>) -> Source {
        let (mut text, failure) = text.map_or_else(|error| (String::new(), Some(error)), |text| (text, None));
        if path.extension() == Some("json") && failure.is_none() {
            text.insert_str(0, JSON_PREFIX);
        }
        Source { path, text, failure, ..Source::default() }
    }

    pub(super) fn of_package(installed: Installed) -> Source {
        let key = format!("{}@{}/{}?", installed.name, installed.version, installed.path);
        Source { installed: Some(installed), ..Source::new(key.into(), Ok(String::new())) }
    }

    /// JavaScript may have JSX under any extension, and has none of the syntax that JSX rules out.
    fn dialect(&self) -> Dialect {
        if self.is_typescript() { Dialect::of(self.path.as_str()) } else { Dialect::Tsx }
    }

    pub fn is_typescript(&self) -> bool {
        self.path.extension().is_some_and(|it| it.contains("ts"))
    }

    fn located(&self) -> Option<&(Outline, Spans)> {
        let located = self.outline.get_or_init(|| toolc_syntax::parse_and_locate(&self.text, self.dialect()));
        located.as_ref().ok().filter(|_| self.failure.is_none())
    }

    /// `None` if the file is broken.
    pub fn outline(&self) -> Option<&Outline> {
        self.located().map(|it| &it.0)
    }

    /// Empty if the file is broken.
    pub fn code(&self) -> &Code {
        let parsed = self.code.get_or_init(|| {
            let code = toolc_syntax::code(&self.text, self.dialect());
            let error = code.statements.is_empty().then(|| toolc_syntax::syntax_error(&self.text, self.dialect()));
            (code, error.flatten())
        });
        &parsed.0
    }

    /// A function has one body, whether the outline or the code leads to it.
    pub(super) fn body(&self, id: NodeId) -> Option<&Body> {
        let code = self.code();
        let bodies =
            self.bodies.get_or_init(|| code.bodies.keys().filter_map(|&id| Some((code.spans.get(id)?, id))).collect());
        Some(&code.bodies[bodies.get(&self.span(id)?)?])
    }

    pub(super) fn span(&self, node: NodeId) -> Option<Range<usize>> {
        if Code::has(node) { &self.code().spans } else { &self.located()?.1 }.get(node)
    }

    pub(super) fn on_disk(&self, span: Range<usize>) -> Range<usize> {
        let shift = if self.path.extension() == Some("json") { JSON_PREFIX.len() } else { 0 };
        span.start.saturating_sub(shift)..span.end.saturating_sub(shift)
    }

    pub(super) fn may_reexport(&self) -> bool {
        *self.may_reexport.get_or_init(|| self.text.contains("export *") || self.text.contains("export {"))
    }

    pub(super) fn may_load_modules(&self) -> bool {
        *self.may_load_modules.get_or_init(|| self.text.contains("import(") || self.text.contains("require("))
    }

    /// Whether its text may assign a member of this name, from outside the member's class.
    pub fn may_change(&self, member: &str) -> bool {
        let members = self.changed_members.get_or_init(|| signs::changed_members(&self.text));
        members.contains(member) || members.contains(signs::ANY_MEMBER)
    }

    /// Whether its text may make a prompt, a step or their like.
    pub fn may_make_other_things(&self) -> bool {
        *self.may_make_other_things.get_or_init(|| {
            let calls = memchr::memchr_iter(b'(', self.text.as_bytes()).map(|at| &self.text[..at]);
            calls.map(|it| &it[it.trim_end_matches(char::is_alphanumeric).len()..]).any(makes_other_thing)
        })
    }

    /// Whether its text may derive a class from the one that is declared as `class`, under whatever name.
    pub fn may_extend(&self, class: &str) -> bool {
        let has = |text: &str| memchr::memmem::find(self.text.as_bytes(), text.as_bytes()).is_some();
        has("extends ") && (class == "default" || has(&format!("extends {class}")) || has(&format!("{class} as ")))
    }

    /// From 1.
    pub fn line(&self, offset: usize) -> usize {
        let starts = self.line_starts.get_or_init(|| memchr::memchr_iter(b'\n', self.text.as_bytes()).collect());
        starts.partition_point(|&end| end < offset) + 1
    }

    pub(super) fn diagnostic(&self) -> Option<ScanDiagnostic> {
        if let Some(error) = &self.failure {
            return Some(unreadable(&self.path, error));
        }
        let in_code = self.code.get().and_then(|it| it.1.as_ref());
        let error = in_code.or_else(|| self.outline.get()?.as_ref().err())?;
        let diagnostic = skipped(&self.path, format_args!("can't be parsed: {}", error.message), "correct its syntax");
        Some(ScanDiagnostic { place: Some((self.path.clone(), Some(self.on_disk(error.range.clone())))), ..diagnostic })
    }
}

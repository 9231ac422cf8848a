//! `check --verify`: the checker's opinion of every tool that the native evaluator answered.

use serde::Serialize;
use serde_json::Value;
use toolc_types::{CallForm, Options, Step, locate};

use crate::build::Build;
use crate::build::checker::{Checker, CheckerError, decode_answer};
use crate::build::compiled::whole_app;
use crate::build::driver::Driver;
use crate::build::units::ask_checker;
use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::Database;
use crate::model::tool::{Engine, Tool, field_path, input_place};
use crate::program::host::FileHost;
use crate::program::project::Project;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Verification {
    /// The tools that both engines judged.
    pub compared: usize,
    /// Those of them on which they disagree.
    pub different: usize,
    /// The tools with nothing to compare: they need the checker, export their schema, or read a broken file.
    pub skipped: usize,
}

impl Driver {
    /// Compares the engines on the apps of `build`, which must be the last one, and adds each difference to it.
    pub fn verify(&self, build: &mut Build) -> Verification {
        // A new checker, so that no cached answer is trusted.
        let (mut checker, mut verification) = (Checker::default(), Verification::default());
        for (view, summary) in self.app_views().zip(&mut build.apps) {
            let project = view.project;
            let found = self.query(|db| verify_app(db, project, &mut checker, &mut verification));
            let found = found.unwrap_or_else(|error| {
                let message = format!("`--verify` has no second opinion: {}", error.cause);
                vec![Diagnostic::new(Code::NeedsChecker, message).help(error.help)]
            });
            summary.errors |= !found.is_empty();
            build.diagnostics.extend(view.render_all(&found));
        }
        verification
    }
}

fn verify_app(
    db: &Database,
    project: Project,
    checker: &mut Checker,
    verification: &mut Verification,
) -> Result<Vec<Diagnostic>, CheckerError> {
    let app = whole_app(db, project);
    let is_broken = |tool: &Tool| tool.diagnostics.iter().any(|it| matches!(it.code, Code::Syntax | Code::Unreadable));
    let is_native =
        |tool: &Tool| tool.engine == Engine::Native && tool.suits_checker && !tool.is_declined && !is_broken(tool);
    let tools: Vec<&Tool> = app.tools().map(|tool| &**tool).filter(|tool| is_native(tool)).collect();
    verification.skipped += app.tools().count() - tools.len();

    let files: Vec<_> = tools.iter().map(|tool| tool.file).collect();
    let answers = ask_checker(db, project, checker, &files, false)?;
    let pairs: Vec<_> = tools.into_iter().zip(answers).collect();

    let differences = db.map_short(&pairs, |db, (native, answer)| {
        let answer = &decode_answer(db, project, native.file, answer);
        let options = Options { checked: Some(answer), prefers_checker: true, ..Options::default() };
        let checked = Tool::new(FileHost::new(db, project, native.file), native.file, options);
        let Difference { path, native: ours, checker: theirs } = Difference::between(native, &checked)?;
        let input = input_place(db, native.file, None, native.call);
        let field = answer.shape.as_ref().ok().and_then(|shape| locate(shape, &path));
        let place = field.map_or_else(|| input.clone(), Place::from);
        let message = format!("the engines disagree on `{}` of `{}`", field_path(&path), native.name);
        let help = format!("native:  {ours}\nchecker: {theirs}\n{ADVICE}");
        let diagnostic = Diagnostic::new(Code::EnginesDisagree, message).at(place).help(help);
        Some(diagnostic.affecting(native.file.id(), Some((field_path(&path), input))))
    });
    let differences: Vec<_> = differences.into_iter().flatten().collect();
    verification.compared += pairs.len();
    verification.different += differences.len();
    Ok(differences)
}

const ADVICE: &str = "if `tsc --noEmit` passes, this is a bug in toolc: report it, and spell the type another way";

/// The first place where the engines differ, and what each says there.
#[derive(Debug, PartialEq)]
pub(crate) struct Difference {
    pub(crate) path: Vec<Step>,
    pub(crate) native: String,
    pub(crate) checker: String,
}

impl Difference {
    /// Two refusals agree, whatever their wording.
    fn between(native: &Tool, checked: &Tool) -> Option<Difference> {
        let sides = |say: fn(&Tool) -> String| {
            let (native, checker) = (say(native), say(checked));
            (native != checker).then_some(Difference { path: Vec::new(), native, checker })
        };
        match (native.parameters(), checked.parameters()) {
            (None, None) => None,
            (Some(ours), Some(theirs)) if ours == theirs => sides(call_form),
            (Some(ours), Some(theirs)) => Some(Difference::of_schemas(ours, theirs)),
            _ => sides(result_of),
        }
    }

    pub(crate) fn of_schemas(native: &str, checker: &str) -> Difference {
        let mut path = Vec::new();
        let (native, checker) = match (serde_json::from_str(native), serde_json::from_str(checker)) {
            (Ok(native), Ok(checker)) => {
                let (native, checker) = narrow(&native, &checker, &mut path);
                (native.to_string(), checker.to_string())
            }
            // It is nested too deep for the parser.
            _ => (native.split_whitespace().collect(), checker.split_whitespace().collect()),
        };
        let shared = native.chars().zip(checker.chars()).take_while(|(left, right)| left == right).count();
        Difference { path, native: excerpt(&native, shared), checker: excerpt(&checker, shared) }
    }
}

fn result_of(tool: &Tool) -> String {
    let error = tool.diagnostics.last().filter(|_| tool.parameters().is_none());
    error.map_or_else(|| "a schema".into(), |error| format!("an error: {}", error.message))
}

/// All that the declarations take from a call.
fn call_form(tool: &Tool) -> String {
    let Some(call) = tool.call else { return "no function".into() };
    let subject = if call.form == CallForm::RUN { "a `run` function" } else { "a function" };
    format!("{subject}, input {:?}, signatures {}", call.input, call.signatures).to_lowercase()
}

/// Descends to the smallest pair of subschemas that differ.
fn narrow<'a>(left: &'a Value, right: &'a Value, path: &mut Vec<Step>) -> (&'a Value, &'a Value) {
    let (ours, theirs) = (subschemas(left), subschemas(right));
    if ours.iter().map(|it| &it.0).eq(theirs.iter().map(|it| &it.0)) {
        // Texts are compared, because equal values can list their fields in different orders.
        let text = Value::to_string;
        let differing = ours.into_iter().zip(theirs).find(|(ours, theirs)| text(ours.1) != text(theirs.1));
        if let Some(((step, left), (_, right))) = differing {
            path.extend(step);
            return narrow(left, right, path);
        }
    }
    (left, right)
}

fn subschemas(schema: &Value) -> Vec<(Option<Step>, &Value)> {
    let list = |keyword| schema[keyword].as_array().into_iter().flatten();
    let one = |keyword| schema.get(keyword).filter(|value: &&Value| value.is_object());
    let fields = schema["properties"].as_object().into_iter().flatten();
    (fields.map(|(name, field)| (Some(Step::Field(name.into())), field)))
        .chain(list("prefixItems").chain(one("items")).map(|element| (Some(Step::Element), element)))
        .chain(one("additionalProperties").map(|entry| (Some(Step::Entry), entry)))
        .chain(list("anyOf").map(|branch| (None, branch)))
        .collect()
}

/// As much of `text` as fits a message, around the character at `focus`.
fn excerpt(text: &str, focus: usize) -> String {
    const WIDTH: usize = 160;
    let start = if focus < WIDTH * 2 / 3 { 0 } else { focus - WIDTH / 2 };
    let shown: String = text.chars().skip(start).take(WIDTH).collect();
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{shown}{}", dots(start > 0), dots(text.chars().count() > start + WIDTH))
}

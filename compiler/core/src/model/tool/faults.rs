//! From the evaluator's faults to diagnostics.

use toolc_types::{Fault, FaultKind, Host, Step};

use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::File;
use crate::program::broken::broken_file;
use crate::program::host::FileHost;
use crate::text::{property, quote};

/// `input` is where the tool's input is declared, if it has a function.
pub(super) fn diagnose(host: &FileHost, input: Option<&Place>, fault: &Fault) -> Diagnostic {
    let code = match fault.kind {
        FaultKind::Broken(file) => return broken_file(host.db, File::from(file)).affecting(host.home, None),
        FaultKind::Declined => Code::NeedsChecker,
        FaultKind::UnresolvedImport => Code::UnresolvedImport,
        FaultKind::UnresolvedName => Code::UnresolvedName,
        FaultKind::NotJson => Code::NotJson,
        FaultKind::BadRoot => Code::BadRoot,
        FaultKind::InvalidType => Code::InvalidType,
        FaultKind::BadConstraint => Code::BadConstraint,
        FaultKind::TooLarge => Code::TooLarge,
        FaultKind::NoTool | FaultKind::BadTool => Code::ToolShape,
        FaultKind::SkippedTool => Code::SkippedTool,
        FaultKind::BadSchema => Code::BadSchema,
        FaultKind::IgnoredTag => Code::IgnoredTag,
        FaultKind::UnknownBound => Code::UnknownBound,
        FaultKind::UnreadSchema | FaultKind::LooseSchema => Code::UnreadSchema,
        FaultKind::UnrunSchema => Code::UnrunSchema,
        FaultKind::UnseenSchema => Code::UnseenSchema,
        FaultKind::NotSendable => Code::NotSendable,
        FaultKind::BadContext => Code::BadContext,
    };
    let place = fault.origin.map(Place::from).or(input.cloned());
    let place = place.unwrap_or_else(|| Place::path(File::from(host.home).path(host.db)));
    let diagnostic = Diagnostic::new(code, &fault.message).at(place).help(&fault.help);
    let has_field = !fault.path.is_empty()
        || diagnostic.is_error() && !matches!(code, Code::ToolShape | Code::BadSchema | Code::UnknownBound);
    diagnostic.affecting(host.home, input.filter(|_| has_field).map(|input| (field_path(&fault.path), input.clone())))
}

/// A tool works without an output schema, so most of what keeps it from one is only a warning.
pub(super) fn diagnose_output(host: &FileHost, faults: &[Fault]) -> Vec<Diagnostic> {
    let is_fatal =
        |fault: &&Fault| matches!(fault.kind, FaultKind::Declined | FaultKind::BadSchema | FaultKind::Broken(_));
    let export = host.value_export(host.home, "outputSchema").or_else(|| host.value_export(host.home, "default"));
    let placed =
        |fault: &Fault| Fault { origin: fault.origin.or(export.map(toolc_types::Origin::Node)), ..fault.clone() };
    if faults.iter().any(|fault| is_fatal(&fault)) {
        return faults.iter().filter(is_fatal).map(|fault| diagnose(host, None, &placed(fault))).collect();
    }
    let warning = |fault: &Fault| {
        let cause = fault.message.replace("a model cannot send", "JSON has no form for");
        let field =
            if fault.path.is_empty() { String::new() } else { format!(", at `{}`", spelled("result", &fault.path)) };
        let message = format!("this tool gets no output schema: {cause}{field}");
        let help = "return plain data of a known type, or export an `outputSchema`".into();
        Diagnostic { code: Code::NoOutputSchema, message, help, ..diagnose(host, None, &placed(fault)) }
    };
    faults.iter().take(1).map(warning).collect()
}

pub(crate) fn field_path(steps: &[Step]) -> String {
    spelled("input", steps)
}

fn spelled(root: &str, steps: &[Step]) -> String {
    const LONGEST: usize = 20;
    let mut path = root.to_owned();
    for step in steps.iter().take(LONGEST) {
        match step {
            Step::Field(name) if property(name) == name.as_str() => path.extend([".", name]),
            Step::Field(name) => path.extend(["[", &quote(name), "]"]),
            Step::Element => path += "[]",
            Step::Entry => path += "[key]",
        }
    }
    if steps.len() > LONGEST { path + "…" } else { path }
}

//! `// toolc-ignore CODE` comments. A warning is marked with the comment that accepts it, and each comment is posted
//! as an `idle-ignore` with the same mark. [`apply_ignores`] then drops the pairs, so no unit has to know of another.

use rustc_hash::FxHashSet;
use toolc_macros::query;
use toolc_syntax::Ignore;

use super::rendered::RenderedDiagnostic;
use crate::diagnostics::{Code, Diagnostic, Place, Severity, did_you_mean};
use crate::disk::File;
use crate::disk::db::Db;

/// The offset of a comment's code in its file, and that code.
pub type IgnoreMark = (usize, Code);

#[query]
fn ignores(db: &dyn Db, file: File) -> Vec<Ignore> {
    toolc_syntax::ignores(file.text(db).as_deref().unwrap_or_default())
}

/// The mark of a diagnostic that starts at `offset`.
pub(super) fn mark(db: &dyn Db, file: File, offset: usize, code: Code) -> Option<IgnoreMark> {
    ignores(db, file).iter().find_map(|it| match code {
        Code::IdleIgnore => Code::named(&it.code).filter(|_| it.range.start == offset).map(|named| (offset, named)),
        _ => (it.covers.contains(&offset) && !it.is_in_doc && it.code == code.bare_name())
            .then_some((it.range.start, code)),
    })
}

/// A diagnostic for each code in the comments of `file`.
pub(crate) fn ignore_diagnostics(db: &dyn Db, file: File) -> impl Iterator<Item = Diagnostic> {
    let may_have = file.text(db).as_ref().is_ok_and(|text| toolc_syntax::may_have_ignores(text.as_bytes()));
    let comments = may_have.then(|| ignores(db, file)).into_iter().flatten();
    comments.map(move |Ignore { code: name, range, is_in_doc, .. }| {
        const USAGE: &str = "write `// toolc-ignore CODE reason` above the line of a warning, or at its end";
        const FIX: &str = "remove the comment, and fix the cause";
        let bad = |reason: &str| Diagnostic::new(Code::BadIgnore, format!("this comment has no effect: {reason}"));
        let diagnostic = match Code::named(name) {
            _ if *is_in_doc => bad("it is in a doc comment").help(USAGE),
            None if name.is_empty() => bad("it names no code").help(USAGE),
            None => bad(&format!("there is no code `{name}`"))
                .help(did_you_mean(name, &Code::IGNORABLE.map(Code::bare_name)).unwrap_or(USAGE.into())),
            Some(code) if code.severity() == Severity::Error => bad(&format!("`{name}` is an error")).help(FIX),
            Some(code) if !Code::IGNORABLE.contains(&code) => bad(&format!("`{name}` can't be accepted"))
                .help(format!("{FIX}: a warning about a guard, an artifact or such a comment always shows")),
            Some(_) => {
                Diagnostic::new(Code::IdleIgnore, format!("there is no `{name}` here that a comment can accept"))
                    .help("remove the comment, or move it to the line where the warning starts")
            }
        };
        diagnostic.at(Place::Range(file.id(), range.clone()))
    })
}

/// Takes out the accepted warnings and their comments. Returns the unused comments whose codes were not looked for.
pub fn apply_ignores(all: &mut Vec<RenderedDiagnostic>, was_sought: impl Fn(Code) -> bool) -> Vec<RenderedDiagnostic> {
    let key = |it: &RenderedDiagnostic| Some((it.ignore?, it.location.as_ref()?.absolute_path.clone()));
    let used: FxHashSet<_> = all.iter().filter(|it| it.is_accepted()).filter_map(key).collect();
    // An error may hide the warning that a comment is for.
    let has_errors = all.iter().any(|it| it.severity == Severity::Error);
    all.retain(|it| key(it).is_none_or(|key| !has_errors && !used.contains(&key)));
    all.extract_if(.., |it| it.ignore.is_some_and(|(_, code)| !was_sought(code))).collect()
}

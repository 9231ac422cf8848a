//! Diagnostics about a file as a whole.

use camino::Utf8Path;

use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::Db;
use crate::disk::{Failure, File, MAX_FILE_BYTES};
use crate::program::modules::syntax_error;

const SPLIT_IT: &str =
    "split the file, or move what is generated into one that the tsconfig excludes and nothing imports";

pub(crate) fn unreadable_file(path: &Utf8Path, failure: &Failure) -> Diagnostic {
    let name = path.file_name().unwrap_or(path.as_str());
    let (code, message, help) = match failure {
        Failure::Missing => (Code::Unreadable, format!("`{name}` leads nowhere"), "restore it, or remove the link"),
        Failure::NotText(_) => {
            (Code::Unreadable, format!("`{name}` is not UTF-8 text"), "save it as UTF-8, or remove it")
        }
        Failure::Unreadable(cause) => {
            (Code::Unreadable, format!("cannot read `{name}`: {cause}"), "check its permissions")
        }
        Failure::TooLarge => (Code::TooLarge, format!("`{name}` is larger than {} MB", MAX_FILE_BYTES >> 20), SPLIT_IT),
    };
    Diagnostic::new(code, message).at(Place::path(path)).help(help)
}

/// Why `file` has no outline, or why a `package.json` was of no use.
pub(crate) fn broken_file(db: &dyn Db, file: File) -> Diagnostic {
    let text = match file.text(db) {
        Ok(text) => text,
        Err(failure) => return unreadable_file(file.path(db), failure),
    };
    if file.path(db).extension() == Some("json") {
        return malformed_json(db, file, text);
    }
    match syntax_error(db, file) {
        Some(error) => {
            let (code, help) =
                if error.is_limit { (Code::TooLarge, SPLIT_IT) } else { (Code::Syntax, "correct the syntax here") };
            Diagnostic::new(code, &error.message).at(Place::Range(file.id(), error.range.clone())).help(help)
        }
        None => unreadable_file(file.path(db), &Failure::NotText(String::new())),
    }
}

fn malformed_json(db: &dyn Db, file: File, text: &str) -> Diagnostic {
    let name = file.path(db).file_name().unwrap_or_default();
    let (cause, place) = match serde_json::from_str::<serde_json::Value>(text) {
        Ok(_) => ("it must hold an object".into(), Place::Range(file.id(), 0..1)),
        Err(error) => (error.to_string(), json_error_place(file, text, &error)),
    };
    Diagnostic::new(Code::Syntax, format!("`{name}` is not valid JSON: {cause}"))
        .at(place)
        .help("correct it: Node allows no comment or trailing comma here")
}

pub(crate) fn json_error_place(file: File, text: &str, error: &serde_json::Error) -> Place {
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = (line_start + error.column().saturating_sub(1)).min(text.len());
    Place::Range(file.id(), at..at + 1)
}

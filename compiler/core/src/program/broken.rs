//! Diagnostics about a file as a whole.

use camino::Utf8Path;

use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::Db;
use crate::disk::{Failure, File, MAX_FILE_BYTES};
use crate::program::modules::spans;

const SPLIT_IT: &str = "split the file, or move what is generated into one that no tool's input imports";

pub(crate) fn unreadable_file(path: &Utf8Path, failure: &Failure) -> Diagnostic {
    let name = path.file_name().unwrap_or(path.as_str());
    let (code, message, help) = match failure {
        Failure::Missing => (Code::Unreadable, format!("`{name}` leads nowhere"), "restore it, or remove the link"),
        Failure::NotText => (Code::Unreadable, format!("`{name}` is not UTF-8 text"), "save it as UTF-8, or remove it"),
        Failure::Unreadable(cause) => {
            (Code::Unreadable, format!("cannot read `{name}`: {cause}"), "check its permissions")
        }
        Failure::TooLarge => (Code::TooLarge, format!("`{name}` is larger than {} MB", MAX_FILE_BYTES >> 20), SPLIT_IT),
    };
    Diagnostic::new(code, message).at(Place::path(path)).help(help)
}

/// Why `file` has no outline.
pub(crate) fn broken_file(db: &dyn Db, file: File) -> Diagnostic {
    if let Err(failure) = file.text(db) {
        return unreadable_file(file.path(db), failure);
    }
    match spans(db, file) {
        Err(error) => {
            let (code, help) =
                if error.is_limit { (Code::TooLarge, SPLIT_IT) } else { (Code::Syntax, "correct the syntax here") };
            Diagnostic::new(code, &error.message).at(Place::range(file.id(db), error.range.clone())).help(help)
        }
        Ok(_) => unreadable_file(file.path(db), &Failure::NotText),
    }
}

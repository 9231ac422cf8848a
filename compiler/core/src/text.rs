//! Names and paths as artifacts and messages spell them.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::LazyLock;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use icu_collator::CollatorBorrowed;

/// JavaScript's `localeCompare`, by which B4 sorts routes and tools.
pub(crate) fn locale_order(left: &str, right: &str) -> Ordering {
    static COLLATOR: LazyLock<CollatorBorrowed<'static>> = LazyLock::new(|| {
        CollatorBorrowed::try_new(Default::default(), Default::default()).expect("the root collation is compiled in")
    });
    // Among letters and digits, the collation is the order of ASCII with case ignored. Most names need no more.
    let is_plain = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let fold = |byte: u8| byte.to_ascii_lowercase();
    let quick = if is_plain(left) && is_plain(right) {
        left.bytes().map(fold).cmp(right.bytes().map(fold))
    } else {
        Ordering::Equal
    };
    quick.then_with(|| COLLATOR.compare(left, right)).then_with(|| left.cmp(right))
}

/// A name as the disks of macOS and Windows compare it, with case and Unicode form ignored.
pub(crate) fn folded(name: &str) -> String {
    icu_normalizer::ComposingNormalizerBorrowed::new_nfc().normalize(&name.to_lowercase()).into_owned()
}

/// A string literal of JSON and TypeScript.
pub(crate) fn quote(text: &str) -> String {
    serde_json::to_string(text).expect("a string is JSON")
}

/// A property name of TypeScript, quoted only if it has to be.
pub(crate) fn property(name: &str) -> Cow<'_, str> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$');
    if is_plain && name.starts_with(|first: char| !first.is_ascii_digit()) { name.into() } else { quote(name).into() }
}

/// Shows control characters as escapes, so that a name can't steer a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    text.chars().map(|c| if c.is_control() { c.escape_debug().to_string() } else { c.to_string() }).collect()
}

/// `path` as seen from `base`, with `/` on every platform.
pub fn relative(path: &Utf8Path, base: &Utf8Path) -> String {
    let inside = path.as_str().strip_prefix(base.as_str()).and_then(|rest| rest.strip_prefix(std::path::is_separator));
    let path = match inside {
        Some(rest) => rest.to_owned(),
        None => pathdiff::diff_utf8_paths(path, base).unwrap_or_else(|| path.to_owned()).into_string(),
    };
    if cfg!(windows) { path.replace('\\', "/") } else { path }
}

/// Joins `path` to `base` and folds away `.` and `..`, as TypeScript does, without asking the disk.
pub fn join(base: &Utf8Path, path: &str) -> Utf8PathBuf {
    let mut joined = base.to_owned();
    for component in Utf8Path::new(path).components() {
        match component {
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir => drop(joined.pop()),
            other => joined.push(other),
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_sort_as_locale_compare_does() {
        let mut names = ["b", "Z", "a-b", "é", "A", "_x", "a", "aB", "10", "9"];
        names.sort_by(|left, right| super::locale_order(left, right));
        assert_eq!(names, ["_x", "10", "9", "a", "A", "a-b", "aB", "b", "é", "Z"]);
    }
}

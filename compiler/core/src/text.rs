//! Names and paths as artifacts and messages spell them.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::LazyLock;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use icu_collator::CollatorBorrowed;

pub(crate) const SOURCE_EXTENSIONS: [&str; 8] = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];

/// JavaScript's `localeCompare`, by which B4 sorts routes and tools.
pub(crate) fn locale_order(left: &str, right: &str) -> Ordering {
    static COLLATOR: LazyLock<CollatorBorrowed<'static>> = LazyLock::new(|| {
        CollatorBorrowed::try_new(Default::default(), Default::default()).expect("the root collation is compiled in")
    });
    // Among letters and digits, the collation is the order of ASCII with case ignored. Most names need no more.
    let quick = match left.bytes().zip(right.bytes()).find(|(left, right)| left != right) {
        None => return left.len().cmp(&right.len()),
        Some((left, right)) if left.is_ascii_alphanumeric() && right.is_ascii_alphanumeric() => {
            left.to_ascii_lowercase().cmp(&right.to_ascii_lowercase())
        }
        Some(_) => Ordering::Equal,
    };
    quick.then_with(|| COLLATOR.compare(left, right)).then_with(|| left.cmp(right))
}

/// A name as the disks of macOS and Windows compare it, with case and Unicode form ignored.
pub(crate) fn folded(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    icu_normalizer::ComposingNormalizerBorrowed::new_nfc().normalize(&name.to_lowercase()).into_owned()
}

/// A string literal of JSON and TypeScript.
pub(crate) fn quote(text: &str) -> String {
    let mut json = String::new();
    toolc_types::push_quoted(&mut json, text);
    json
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

/// What follows `folder` in `path`, if the two are spelled alike. It is several times quicker than `strip_prefix`.
pub(crate) fn below<'a>(folder: &Utf8Path, path: &'a Utf8Path) -> Option<&'a str> {
    let rest = path.as_str().strip_prefix(folder.as_str().trim_end_matches(std::path::is_separator))?;
    (rest.is_empty() || rest.starts_with(std::path::is_separator)).then_some(rest)
}

pub(crate) fn is_within(path: &Utf8Path, folder: &Utf8Path) -> bool {
    below(folder, path).is_some()
}

/// What the `*` of `pattern` stands for in `name`, after a rank that is higher for a more specific pattern.
pub(crate) fn star_match<'a>(pattern: &str, name: &'a str) -> Option<(usize, &'a str)> {
    let Some((prefix, suffix)) = pattern.split_once('*') else { return (pattern == name).then_some((usize::MAX, "")) };
    Some((prefix.len(), name.strip_prefix(prefix)?.strip_suffix(suffix)?))
}

/// As `join` of `Utf8Path`, for the name of an entry, and several times quicker.
pub(crate) fn child(folder: &Utf8Path, name: &str) -> Utf8PathBuf {
    let separator = if folder.as_str().ends_with(std::path::is_separator) { "" } else { std::path::MAIN_SEPARATOR_STR };
    let mut path = String::with_capacity(folder.as_str().len() + 1 + name.len());
    path.extend([folder.as_str(), separator, name]);
    path.into()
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

//! Finds the private functions that a file only calls. Most tools have some, and few schemas depend on one.

use memchr::memmem;

use crate::block_end::block_end;
use crate::sketch::is_in_word;

/// The name of the function that is declared at `start`, and the offset of its last `}`.
///
/// `None` unless it is plainly written: on lines of its own, and with nothing in its signature that could hide a bracket.
pub(crate) fn helper_at(text: &str, start: usize, has_jsx: bool) -> Option<(&str, usize)> {
    let rest = text.get(start..)?;
    let rest = rest.strip_prefix("async ").unwrap_or(rest).strip_prefix("function ")?;
    let (name, rest) = rest.split_at(rest.bytes().take_while(|&byte| byte.is_ascii() && is_in_word(byte)).count());
    let parameters = rest.strip_prefix('(').filter(|_| !name.is_empty())?;
    let close = parameters.bytes().position(|byte| matches!(byte, b'(' | b')' | b'/' | b'`' | b'"' | b'\''))?;
    let after = parameters[close..].strip_prefix(')')?;
    let length = after.bytes().take_while(|&byte| is_in_word(byte) || b" :<>[],.|".contains(&byte)).count();
    let result = after[..length].trim_ascii();
    // Otherwise the brace may open a type.
    let is_whole =
        result.ends_with(['>', ']']) || result.strip_prefix(": ").is_some_and(|it| it.bytes().all(is_in_word));
    let open = text.len() - after.len() + length;
    if text.as_bytes().get(open) != Some(&b'{') || !(result.is_empty() || is_whole) || result.ends_with("keyof") {
        return None;
    }
    // One that is mentioned in any other way is likely to be needed.
    let bytes = text.as_bytes();
    let is_harmless = |at: usize| bytes.get(at + name.len()).is_some_and(|&next| next == b'(' || is_in_word(next));
    if !memmem::find_iter(bytes, name).all(is_harmless) {
        return None;
    }
    let end = block_end(bytes, open, has_jsx).ok()?;
    matches!(bytes.get(end + 1), None | Some(b'\n' | b'\r')).then_some((name, end))
}

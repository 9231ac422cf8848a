//! Regular expressions for template literal types and numeric keys.

use toolc_syntax::Name;

use crate::Hole;

/// The keys that JavaScript prints for finite numbers.
pub(super) const NUMERIC_KEY: &str = concat!(
    r"^(?:0|-?(?:0\.0{0,5}[1-9](?:\d*[1-9])?|[1-9]\d{0,20}(?:\.\d*[1-9])?",
    r"|[1-9](?:\.\d*[1-9])?e(?:\+(?:2[1-9]|[3-9]\d|[1-3]\d\d)|-(?:[7-9]|[1-9]\d|[1-3]\d\d))))$"
);

const OTHER_BASES: &str = "0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+";

/// TypeScript never backtracks: a hole ends where the text after it first occurs, or after one character if another
/// hole follows at once.
pub(crate) fn template_pattern(texts: &[Name], holes: &[Hole]) -> String {
    let mut pattern = String::from("^");
    for (position, text) in texts.iter().enumerate() {
        pattern.push_str(&escape(text));
        let Some(hole) = holes.get(position) else { break };
        let later = &holes[position + 1..];
        let delimiter = texts.get(position + 1).filter(|_| !later.is_empty()).map(Name::as_str);
        let backtracking_is_harmless = later.iter().all(|&hole| hole == Hole::String)
            && !texts[position + 1..holes.len()].iter().any(Name::is_empty);
        pattern.push_str(&match (hole, delimiter) {
            (Hole::String, Some("")) => r"[\s\S]".into(),
            (_, Some("")) => r"\d".into(),
            (Hole::String, Some(delimiter)) if !backtracking_is_harmless => match delimiter.chars().count() {
                1 => format!("[^{}]*", escape(delimiter)),
                _ => format!(r"(?:(?!{})[\s\S])*", escape(delimiter)),
            },
            (Hole::String, _) => r"[\s\S]*".into(),
            (Hole::Number, _) => {
                let digits = if delimiter == Some(".") { r"\d+" } else { r"(?:\d+(?:\.\d*)?|\.\d+)" };
                let sign = match delimiter {
                    Some("-") => r"\+?",
                    Some("+") => "-?",
                    _ => "[+-]?",
                };
                let number = format!(r"(?:{sign}{digits}(?:[eE]{sign}\d+)?|{OTHER_BASES})");
                // TypeScript converts the text as `Number` does, which skips spaces and makes 0 of them alone.
                match delimiter.and_then(|text| text.chars().next()).filter(|first| first.is_whitespace()) {
                    Some(_) => number,
                    None => format!(r"(?:\s*{number}\s*|\s+)"),
                }
            }
            (Hole::BigInt, _) => {
                format!(r"{}(?:0|[1-9]\d*|{OTHER_BASES})", if delimiter == Some("-") { "" } else { "-?" })
            }
        });
    }
    pattern + "$"
}

fn escape(text: &str) -> String {
    regress::escape(text)
}

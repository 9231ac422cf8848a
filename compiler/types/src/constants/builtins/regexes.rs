//! Searching a string, for a plain string or a regular expression.

use std::ops::Range;

use toolc_syntax::Name;

use crate::Site;
use crate::constants::limits::BYTES_A_STEP;
use crate::constants::{Evaluator, Kind, Known, Lazy, Value};

/// The engine backtracks and can't be stopped, so its worst case is added up beforehand.
const MOST_COMPARISONS: f64 = 1e8;

/// The bytes of the whole match, and then of each group.
type Match = Vec<Option<Range<usize>>>;

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// `RegExp(pattern, flags)`
    pub(super) fn regex(&self, pattern: Value<'v>, arguments: &[Lazy<'v>]) -> Known<'v, Kind<'v>> {
        let (source, flags) = match pattern.kind {
            Kind::Regex { source, flags } => (source, flags),
            Kind::Undefined => return Err(pattern.unusable()),
            _ => (self.text(pattern)?, Name::default()),
        };
        Ok(Kind::Regex { source, flags: self.given(arguments, 1).map_or(Ok(flags), |flags| self.text(flags))? })
    }

    /// All of them with the flag `g`, and otherwise the first.
    pub(super) fn matches(&self, source: &str, flags: &str, text: &str, site: Site) -> Known<'v, Vec<Match>> {
        // Without `u`, JavaScript sees two characters in a surrogate pair. Its rules for case are odd beyond ASCII.
        let is_plain = |text: &str| match () {
            _ if flags.contains('i') => text.is_ascii(),
            _ => flags.contains('u') || text.chars().all(|character| character.len_utf16() == 1),
        };
        self.spend(source.len() * (1 + text.len() / BYTES_A_STEP) + text.len(), site)?;
        let comparisons = self.budget.matching.get() + worst_case(source, flags, text).unwrap_or(f64::INFINITY);
        let is_safe = comparisons < MOST_COMPARISONS && flags.chars().all(|flag| "gimsu".contains(flag));
        let regex =
            (is_safe && is_plain(text) && is_plain(source)).then(|| regress::Regex::with_flags(source, flags).ok());
        let regex = regex.flatten().ok_or(Value::unknown(site))?;
        self.budget.matching.set(comparisons);
        let found = regex.find_iter(text).take(if flags.contains('g') { usize::MAX } else { 1 });
        Ok(found.map(|found| found.groups().collect()).collect())
    }

    fn occurrences(&self, text: &str, pattern: Value<'v>, takes_all: bool, site: Site) -> Known<'v, Vec<Match>> {
        if let Kind::Regex { source, flags } = &pattern.kind {
            return self.matches(source, &if takes_all { format!("{flags}g") } else { flags.to_string() }, text, site);
        }
        let wanted = self.text(pattern)?;
        // JavaScript finds the empty string even inside a surrogate pair.
        if wanted.is_empty() && text.chars().any(|character| character.len_utf16() > 1) {
            return Err(Value::unknown(site));
        }
        self.spend(text.len(), site)?;
        let found = text.match_indices(&*wanted).take(if takes_all { usize::MAX } else { 1 });
        Ok(found.map(|(start, _)| vec![Some(start..start + wanted.len())]).collect())
    }

    pub(super) fn replaced(&self, text: &str, takes_all: bool, arguments: &[Lazy<'v>], site: Site) -> Known<'v, Name> {
        let (replacement, mut result, mut end) = (self.load(arguments[1]), Name::default(), 0);
        for found in self.occurrences(text, self.load(arguments[0]), takes_all, site)? {
            let whole = found[0].clone().unwrap_or_default();
            let part = match &replacement.kind {
                Kind::Function(Some(closure)) if closure.signature.parameters.len() <= found.len() => {
                    let is_rest = closure.signature.parameters.iter().any(|it| it.arity == toolc_syntax::Arity::Rest);
                    let groups =
                        Some(self.groups(text, &found, site)).filter(|_| !is_rest).ok_or(Value::unknown(site))?;
                    self.text(self.invoke(&replacement, Value::undefined(site), &groups, site))?
                }
                _ => substituted(&self.text(replacement.clone())?, text, &found).ok_or(Value::unknown(site))?,
            };
            self.reserve(part.len(), site)?;
            result.extend([&text[end..whole.start], &part]);
            end = whole.end;
        }
        Ok(result + &text[end..])
    }

    pub(super) fn split(&self, text: &str, separator: Value<'v>, site: Site) -> Known<'v, Value<'v>> {
        if matches!(&separator.kind, Kind::String(it) if it.is_empty()) && text.chars().all(|it| it.len_utf16() == 1) {
            return Ok(self.new_array(self.iterated(&Value { site, kind: Kind::String(text.into()) })?, site));
        }
        if matches!(separator.kind, Kind::Undefined) {
            return Err(separator.unusable());
        }
        let (mut parts, mut end) = (Vec::new(), 0);
        for found in self.occurrences(text, separator, true, site)? {
            let whole = found[0].clone().filter(|whole| !whole.is_empty()).ok_or(Value::unknown(site))?;
            parts.push(self.keep_text(&text[end..whole.start], site));
            parts.extend(self.groups(text, &found[1..], site));
            end = whole.end;
        }
        parts.push(self.keep_text(&text[end..], site));
        Ok(self.new_array(parts, site))
    }

    /// `text.match(pattern)`
    pub(super) fn matched(&self, text: &str, pattern: Value<'v>, site: Site) -> Known<'v, Value<'v>> {
        let Kind::Regex { source, flags } = &pattern.kind else { return Err(pattern.unusable()) };
        let found = self.matches(source, flags, text, site)?;
        let parts: Match = match found.first() {
            None => return Ok(Value { site, kind: Kind::Null }),
            Some(_) if flags.contains('g') => found.iter().map(|groups| groups[0].clone()).collect(),
            Some(groups) => groups.clone(),
        };
        Ok(self.new_array(self.groups(text, &parts, site), site))
    }

    fn groups(&self, text: &str, groups: &[Option<Range<usize>>], site: Site) -> Vec<Lazy<'v>> {
        let kind =
            |group: &Option<Range<usize>>| group.clone().map_or(Kind::Undefined, |it| Kind::String(text[it].into()));
        groups.iter().map(|group| self.keep(Value { site, kind: kind(group) })).collect()
    }
}

/// `replacement` with its `$$`, `$&` and `$1` to `$9` filled in. `None` if it has any other.
fn substituted(replacement: &str, text: &str, found: &Match) -> Option<Name> {
    let (mut result, mut characters) = (Name::default(), replacement.chars().peekable());
    while let Some(character) = characters.next() {
        let group = match (character, characters.next_if(|_| character == '$')) {
            (_, None | Some('$')) => {
                result.push(character);
                continue;
            }
            (_, Some('&')) => 0,
            (_, Some(digit @ '1'..='9')) if !characters.peek().is_some_and(char::is_ascii_digit) => {
                digit.to_digit(10)?
            }
            _ => return None,
        };
        result.push_str(found.get(group as usize)?.clone().map_or("", |range| &text[range]));
    }
    Some(result)
}

/// A bound on the comparisons that a search of `text` takes. `None` with a repeated group or a long escape.
fn worst_case(source: &str, flags: &str, text: &str) -> Option<f64> {
    let (mut ways, mut atom, mut is_in_class) = (text.len() as f64 + 1.0, 0, false);
    let mut characters = source.char_indices();
    while let Some((at, character)) = characters.next() {
        let is_outside = !is_in_class;
        match character {
            '\\' if matches!(characters.next()?.1, '1'..='9' | 'k' | 'u' | 'x' | 'p' | 'P' | 'c') && is_outside => {
                return None;
            }
            '[' | ']' => is_in_class = character == '[',
            _ if is_in_class => {}
            // It repeats no more often than the longest run of what it matches. A lone `)` does not compile.
            '*' | '+' | '{' => {
                let run = regress::Regex::with_flags(&format!("{}+", &source[atom..at]), flags).ok()?;
                ways *= run.find_iter(text).map(|found| found.range().len()).max().unwrap_or(0) as f64 + 1.0;
            }
            '?' | '|' => ways *= 2.0,
            _ => {}
        }
        atom = if is_outside { at } else { atom };
    }
    Some(ways * source.len() as f64)
}

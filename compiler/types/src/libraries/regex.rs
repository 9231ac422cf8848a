//! From a regular expression with flags to a JSON Schema pattern, which has none and is read with the `u` flag.

use std::cell::RefCell;
use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::str::Chars;

use rustc_hash::FxHashSet;
use toolc_syntax::Name;

const SYNTAX: &str = r"^$\.*+?()[]{}|/";
const SURROGATES: RangeInclusive<u32> = 0xD800..=0xDFFF;
/// The properties that take a letter in both cases or in neither.
const CASELESS: [&str; 10] = ["L}", "Letter}", "Alphabetic}", "N", "P", "S", "Z", "sc", "E", "White_Space}"];
const LINE_BREAK: &str = r"[\n\r\u2028\u2029]";

/// `None` if no pattern accepts the same strings.
pub(super) fn portable(source: &str, flags: &str) -> Option<Name> {
    let mut rewriter = Rewriter { rest: source.chars().peekable(), flags, pattern: String::new() };
    rewriter.sequence()?;
    let pattern = if flags.contains('y') { format!("^(?:{})", rewriter.pattern) } else { rewriter.pattern };
    let has_set_notation = flags.contains('v') && ["&&", "--", "[["].iter().any(|it| source.contains(it));
    (!has_set_notation && is_valid(&pattern)).then(|| pattern.into())
}

/// Every tool that uses a shared schema asks about its patterns again, and compiling one is slow.
fn is_valid(pattern: &str) -> bool {
    const MOST_REMEMBERED: usize = 1000;
    thread_local!(static VALID: RefCell<FxHashSet<Name>> = RefCell::default());
    VALID.with_borrow_mut(|valid| {
        if valid.contains(pattern) {
            return true;
        }
        let is_valid = regress::Regex::with_flags(pattern, "u").is_ok();
        if is_valid && valid.len() < MOST_REMEMBERED {
            valid.insert(pattern.into());
        }
        is_valid
    })
}

struct Rewriter<'a> {
    rest: Peekable<Chars<'a>>,
    flags: &'a str,
    pattern: String,
}

/// What an escape stands for.
enum Atom {
    Character(char),
    /// A character or a surrogate by its number, as it is written.
    Numbered(u32, String),
    /// A class such as `\d`, or anything else that is copied as it is.
    Verbatim(String),
}

impl Atom {
    fn number(&self) -> Option<u32> {
        match *self {
            Atom::Character(character) => Some(character.into()),
            Atom::Numbered(number, _) => Some(number),
            Atom::Verbatim(_) => None,
        }
    }
}

impl Rewriter<'_> {
    fn sequence(&mut self) -> Option<()> {
        while let Some(next) = self.rest.next() {
            match next {
                '\\' => match self.escape(false)? {
                    Atom::Character(character) => self.character(character)?,
                    Atom::Numbered(number, _) if !self.is_unicode() && SURROGATES.contains(&number) => {
                        self.pair(number)?
                    }
                    Atom::Numbered(number, text) => match char::from_u32(number).and_then(|it| self.other_case(it)) {
                        Some(other) => self.pattern += &format!("[{text}{other}]"),
                        None => self.pattern += &text,
                    },
                    Atom::Verbatim(text) => self.pattern += &text,
                },
                '[' => self.class()?,
                '(' => self.group()?,
                '{' => self.brace(),
                '.' if self.flags.contains('s') => self.pattern += r"[\s\S]",
                '^' if self.flags.contains('m') => self.pattern += &format!("(?<=^|{LINE_BREAK})"),
                '$' if self.flags.contains('m') => self.pattern += &format!("(?=$|{LINE_BREAK})"),
                '.' | '^' | '$' | '*' | '+' | '?' | ')' | '|' | '/' => self.pattern.push(next),
                other => self.character(other)?,
            }
        }
        Some(())
    }

    fn is_unicode(&self) -> bool {
        self.flags.contains(['u', 'v'])
    }

    fn character(&mut self, character: char) -> Option<()> {
        // Without the `u` flag, a quantifier would repeat only its second half.
        if character.len_utf16() > 1 && !self.is_unicode() && self.rest.peek().is_some_and(|it| "*+?{".contains(*it)) {
            return None;
        }
        match self.other_case(character) {
            Some(other) => self.pattern.extend(['[', character, other, ']']),
            None => self.literal(character, SYNTAX),
        }
        Some(())
    }

    /// With the `u` flag, only two surrogates together match anything in a text.
    fn pair(&mut self, first: u32) -> Option<()> {
        let second = self.class_atom()?.number()?;
        self.character(char::decode_utf16([first as u16, u16::try_from(second).ok()?]).next()?.ok()?)
    }

    fn literal(&mut self, character: char, special: &str) {
        if special.contains(character) {
            self.pattern.push('\\');
        }
        self.pattern.push(character);
    }

    fn other_case(&self, character: char) -> Option<char> {
        let mut cases = character.to_uppercase().chain(character.to_lowercase()).filter(|&it| it != character);
        // Without the `u` flag, no other letter matches one of ASCII.
        let is_reached = |other: &char| self.is_unicode() || character.is_ascii() || !other.is_ascii();
        cases.next().filter(|other| self.flags.contains('i') && cases.next().is_none() && is_reached(other))
    }

    fn until(&mut self, end: char) -> Option<String> {
        let mut text = String::new();
        while !text.ends_with(end) {
            text.push(self.rest.next()?);
        }
        Some(text)
    }

    fn group(&mut self) -> Option<()> {
        self.pattern.push('(');
        let mut ahead = self.rest.clone();
        match [ahead.next(), ahead.next(), ahead.next()] {
            [Some('?'), Some('<'), Some(first)] if first != '=' && first != '!' => {
                let name = self.until('>')?;
                self.pattern += &name;
            }
            // Modifiers, as in `(?i:…)`, are newer than many validators.
            [Some('?'), Some(kind), _] if !":=!<".contains(kind) => return None,
            _ => {}
        }
        Some(())
    }

    /// Without the `u` flag, a brace that opens no quantifier stands for itself.
    fn brace(&mut self) {
        let inside: String = self.rest.clone().take_while(|&it| it.is_ascii_digit() || it == ',').collect();
        let is_closed = self.rest.clone().nth(inside.len()) == Some('}');
        if is_closed && inside.starts_with(|it: char| it.is_ascii_digit()) && inside.matches(',').count() < 2 {
            self.pattern.push('{');
            self.pattern.extend(self.rest.by_ref().take(inside.len() + 1));
        } else {
            self.pattern += r"\{";
        }
    }

    fn escape(&mut self, is_in_class: bool) -> Option<Atom> {
        let (kind, is_unicode) = (self.rest.next()?, self.is_unicode());
        let payload = match kind {
            'u' if self.rest.peek() == Some(&'{') => self.until('}').filter(|_| is_unicode)?,
            'p' | 'P' if is_unicode => {
                let name = self.until('}')?;
                let is_caseless = CASELESS.iter().any(|start| name.get(1..).is_some_and(|it| it.starts_with(start)));
                (is_caseless || !self.flags.contains('i')).then_some(name)?
            }
            // A repeated group would have to match in either case.
            'k' | '1'..='9' if self.flags.contains('i') => return None,
            'k' if !is_in_class => self.until('>')?,
            'u' => self.rest.by_ref().take(4).collect(),
            'x' => self.rest.by_ref().take(2).collect(),
            'c' => self.rest.next()?.into(),
            '0'..='9' | 'd' | 'D' | 'w' | 'W' | 's' | 'S' | 'b' | 'B' | 'f' | 'n' | 'r' | 't' | 'v' => String::new(),
            other => return Some(Atom::Character(other)),
        };
        let number = match kind {
            'u' | 'x' => u32::from_str_radix(payload.trim_matches(['{', '}']), 16).ok(),
            _ => ['0', 't', 'n', 'v', 'f', 'r']
                .into_iter()
                .zip([0, 9, 10, 11, 12, 13])
                .find(|it| it.0 == kind)
                .map(|it| it.1),
        };
        let text = format!("\\{kind}{payload}");
        Some(match number {
            Some(number) => Atom::Numbered(number, text),
            None => Atom::Verbatim(text),
        })
    }

    fn class_atom(&mut self) -> Option<Atom> {
        match self.rest.next()? {
            '\\' => self.escape(true),
            other => Some(Atom::Character(other)),
        }
    }

    fn class(&mut self) -> Option<()> {
        self.pattern.push('[');
        self.pattern.extend(self.rest.next_if_eq(&'^'));
        let is_set = |atom: &Atom| matches!(atom, Atom::Verbatim(text) if text[1..].starts_with(['d', 'D', 'w', 'W', 's', 'S', 'p', 'P']));
        while self.rest.next_if_eq(&']').is_none() {
            let first = self.class_atom()?;
            if matches!(first, Atom::Character('-')) && self.rest.peek() == Some(&']') {
                self.pattern.push('-');
                continue;
            }
            let mut ahead = self.rest.clone();
            if ahead.next() != Some('-') || ahead.next() == Some(']') {
                self.class_members(&first, None)?;
                continue;
            }
            self.rest.next();
            let last = self.class_atom()?;
            if is_set(&first) || is_set(&last) {
                [first, Atom::Character('-'), last].iter().try_for_each(|atom| self.class_members(atom, None))?;
            } else {
                self.class_members(&first, Some(&last))?;
            }
        }
        self.pattern.push(']');
        Some(())
    }

    /// Writes one member of a class or a range of them, and under the `i` flag their other case.
    fn class_members(&mut self, first: &Atom, last: Option<&Atom>) -> Option<()> {
        self.class_range(first, last);
        let (Some(low), Some(high)) = (first.number(), last.unwrap_or(first).number()) else { return Some(()) };
        if !self.is_unicode() && high >= *SURROGATES.start() && (low <= *SURROGATES.end() || high > 0xFFFF) {
            // It took the characters beyond U+FFFF half by half. A pattern can take them whole, but only all or none.
            (low <= *SURROGATES.start() && (*SURROGATES.end()..=0xFFFF).contains(&high)).then_some(())?;
            self.pattern += r"\u{10000}-\u{10FFFF}";
        }
        if !self.flags.contains('i') {
            return Some(());
        }
        let mut others: Vec<char> = (low..=high).filter_map(|it| self.other_case(char::from_u32(it)?)).collect();
        others.retain(|&other| !(low..=high).contains(&other.into()));
        others.sort_unstable();
        for run in others.chunk_by(|&left, &right| left as u32 + 1 == right as u32) {
            let last = run[1..].last().map(|&last| Atom::Character(last));
            self.class_range(&Atom::Character(run[0]), last.as_ref());
        }
        Some(())
    }

    fn class_range(&mut self, first: &Atom, last: Option<&Atom>) {
        for (position, atom) in [first].into_iter().chain(last).enumerate() {
            self.pattern += if position > 0 { "-" } else { "" };
            match atom {
                Atom::Character(character) => self.literal(*character, r"\]-^["),
                Atom::Numbered(_, text) | Atom::Verbatim(text) => self.pattern += text,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::portable;

    #[test]
    fn a_pattern_that_needs_no_change_stays_as_it_is() {
        for source in [r"^[a-z0-9_-]+$", r"^(?<year>\d{4})-\d{1,2}(?!x)\.\/$", r"^[^\s@]+@\u00e9|b*?$"] {
            assert_eq!(portable(source, "").as_deref(), Some(source));
        }
    }

    #[test]
    fn what_the_u_flag_would_refuse_is_respelled() {
        assert_eq!(portable(r"^[\w-\.]+\@\-{a}]$", "").as_deref(), Some(r"^[\w\-.]+@-\{a\}\]$"));
    }

    #[test]
    fn flags_are_spelled_out() {
        assert_eq!(portable(r"^é[^a-f\d]\b(?<Name>x)$", "gi").as_deref(), Some(r"^[éÉ][^a-fA-F\d]\b(?<Name>[xX])$"));
        assert_eq!(portable("a.[.]", "sy").as_deref(), Some(r"^(?:a[\s\S][.])"));
        assert_eq!(portable(r"(a)\1", "i"), None);
    }

    #[test]
    fn a_pattern_takes_what_its_regular_expression_does() {
        let texts = ["", "a", "A", "é", "É", "ÿ", "Ÿ", "😀", "a😀", "😁", "\n", "J", "1"];
        for (source, flags, taken) in [
            (r"^[a-z\u00e0-\u00ff]$", "i", "a A é É ÿ Ÿ J"),
            (r"^\xe9|\u0041$", "i", "a A é É"),
            (r"^\u{e9}$", "iu", "é É"),
            (r"^\p{L}$", "iu", "a A é É ÿ Ÿ J"),
            (r"^[^\ud800-\udfff\n]+$", "", "a A é É ÿ Ÿ J 1"),
            (r"^[\u00ff-\uffff]+$", "", "ÿ Ÿ 😀 😁"),
            (r"^[^\0-\x7f]+$", "", "é É ÿ Ÿ 😀 😁"),
            (r"\ud83d\ude00", "", "😀 a😀"),
        ] {
            let pattern = regress::Regex::with_flags(&portable(source, flags).unwrap(), "u").unwrap();
            let found: Vec<_> = texts.into_iter().filter(|text| pattern.find(text).is_some()).collect();
            assert_eq!(found.join(" "), taken, "{source}");
        }
    }

    #[test]
    fn half_a_character_and_one_case_of_a_property_have_no_pattern() {
        for (source, flags) in
            [(r"\ud83d[\ude00-\ude4f]", ""), (r"[\ud800-\udbff]", ""), ("[😀]", ""), ("😀+", ""), (r"\p{Lu}", "iu")]
        {
            assert_eq!(portable(source, flags), None, "{source}");
        }
    }
}

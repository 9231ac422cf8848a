//! Template literal types: building them, and matching strings against them.

use toolc_syntax::Number;

use crate::eval::faults::{EvalResult, TypeLimit};
use crate::eval::model::{Kind, Ty};
use crate::eval::unlisted::Unlisted;
use crate::eval::{Evaluator, List};

impl<'e> Evaluator<'e, '_> {
    pub(in crate::eval) fn template(&mut self, texts: &[&str], holes: &[Ty]) -> EvalResult<'e, Ty> {
        let choices: List<&[Ty]> = holes.iter().map(|&hole| self.alternatives(hole)).collect();
        let count = choices.iter().fold(1usize, |count, choice| count.saturating_mul(choice.len()));
        self.within(TypeLimit::TemplateMembers, count)?;
        let members = self.each(0..count, |it, mut rank| {
            let pick = |choice: &&[Ty]| {
                let picked = choice[rank % choice.len()];
                rank /= choice.len();
                picked
            };
            it.single_template(texts, &choices.iter().map(pick).collect::<List<_>>())
        })?;
        self.union(&members)
    }

    fn single_template(&mut self, written: &[&str], parts: &[Ty]) -> EvalResult<'e, Ty> {
        let (mut texts, mut holes, mut text) = (List::new(), List::new(), String::from(written[0]));
        for (&part, after) in parts.iter().zip(&written[1..]) {
            match (self.spelling(part), self.kind(part)) {
                (Some(spelling), _) => text.push_str(spelling),
                (_, Kind::Template { texts: inner_texts, holes: inner_holes }) => {
                    text.push_str(inner_texts[0]);
                    for &next in &inner_texts[1..] {
                        texts.push(self.text(std::mem::replace(&mut text, next.into())));
                    }
                    holes.extend_from_slice(inner_holes);
                }
                (_, kind) => {
                    let is_open = matches!(self.unbranded(part), Ty::STRING | Ty::NUMBER | Ty::BIGINT | Ty::ANY);
                    if !is_open && !matches!(kind, Kind::Variable(_)) {
                        return self.decline(format_args!("`{}` inside a template literal type", self.display(part)));
                    }
                    texts.push(self.text(std::mem::take(&mut text)));
                    holes.push(part);
                }
            }
            text.push_str(after);
            self.within(TypeLimit::StringBytes, text.len() + holes.len())?;
        }
        texts.push(self.text(text));
        self.spend(1 + parts.len() / 8 + texts.iter().map(|text| 16 + text.len()).sum::<usize>() / 64)?;
        Ok(match texts[..] {
            [only] => self.string(only),
            _ if texts.iter().all(|text| text.is_empty()) && holes.iter().all(|&hole| hole == Ty::STRING) => Ty::STRING,
            _ => self.intern(Kind::Template { texts: self.slice(&texts), holes: self.slice(&holes) }),
        })
    }

    /// How a literal reads inside a string.
    pub(in crate::eval) fn spelling(&self, ty: Ty) -> Option<&'e str> {
        Some(match self.value_kind(ty) {
            Kind::StringLiteral(text) | Kind::BigIntLiteral(text) => text,
            Kind::NumberLiteral(number) => self.text(number),
            Kind::BooleanLiteral(true) => "true",
            Kind::BooleanLiteral(false) => "false",
            Kind::Null => "null",
            Kind::Undefined | Kind::Missing => "undefined",
            _ => return None,
        })
    }

    /// `name` is that of one of the four utility types.
    pub(in crate::eval) fn change_case(&mut self, name: &str, ty: Ty) -> EvalResult<'e, Ty> {
        let is_whole = name.ends_with("case");
        let (text, rest) = match self.kind(ty) {
            Kind::Template { texts, holes } if !is_whole && !texts[0].is_empty() => (texts[0], Some((texts, holes))),
            Kind::String => return Ok(self.intern(Kind::Unlisted(Unlisted::case(self.text(name))))),
            _ => match self.value_kind(ty) {
                Kind::StringLiteral(text) => (text, None),
                _ => return self.decline(format_args!("`{name}<{}>`", self.display(ty))),
            },
        };
        self.spend(text.len() / 32)?;
        let (head, tail) = text.split_at(if is_whole { text.len() } else { text.ceil_char_boundary(1) });
        // Versions of TypeScript differ on the letters whose other case is not simply one letter.
        let is_simple = |it: char| it.to_uppercase().len() == 1 && it.to_lowercase().len() == 1 && it.len_utf16() == 1;
        if !head.chars().all(|character| is_simple(character) && character != 'Σ') {
            return self.decline(format_args!("`{name}<{}>`", self.display(ty)));
        }
        let head = if matches!(name, "Uppercase" | "Capitalize") { head.to_uppercase() } else { head.to_lowercase() };
        let changed = self.text(head + tail);
        match rest {
            Some((texts, holes)) => self.template(&[&[changed], &texts[1..]].concat(), holes),
            None => Ok(self.string(changed)),
        }
    }

    pub(in crate::eval) fn matches_template(&mut self, source: Ty, template: Ty) -> EvalResult<'e, bool> {
        let Kind::Template { texts, holes } = self.kind(template) else { return Ok(false) };
        let Some(pieces) = self.split(source, texts)? else { return Ok(false) };
        self.all(pieces.into_iter().zip(holes), |it, (piece, &hole)| it.fills(piece, hole))
    }

    fn fills(&mut self, piece: Ty, hole: Ty) -> EvalResult<'e, bool> {
        match (self.kind(piece), hole) {
            _ if piece == hole => Ok(true),
            (_, Ty::STRING | Ty::ANY) => Ok(true),
            (Kind::StringLiteral(text), Ty::NUMBER) if text.is_ascii() => Ok(is_number(text)),
            (Kind::StringLiteral(text), Ty::BIGINT)
                if !text.starts_with(|it: char| it.is_ascii_digit() || it == '-') =>
            {
                Ok(false)
            }
            (Kind::Template { texts: ["", ""], holes: &[inner] }, _) => self.is_assignable(inner, hole),
            (Kind::Template { .. } | Kind::String, Ty::NUMBER | Ty::BIGINT) => Ok(false),
            _ => self.decline(format_args!("matching `{}` in a template literal type", self.display(hole))),
        }
    }

    /// The pieces of `source` that fall between `texts`. Like TypeScript, this never backtracks.
    pub(in crate::eval) fn split(&mut self, source: Ty, texts: &[&str]) -> EvalResult<'e, Option<List<Ty>>> {
        let (mut own, holes): (List<&'e str>, &[Ty]) = match self.value_kind(source) {
            Kind::StringLiteral(text) => ([text][..].into(), &[]),
            Kind::Template { texts: own, holes } if own == texts => {
                return self.each(holes, |it, &hole| it.template(&["", ""], &[hole])).map(Some);
            }
            Kind::Template { texts: own, holes } => (own.into(), holes),
            _ => return Ok(None),
        };
        self.spend(1 + own.iter().map(|text| 1 + text.len()).sum::<usize>() / 64 + texts.len() / 4)?;
        let Some(start) = own[0].strip_prefix(texts[0]) else { return Ok(None) };
        own[0] = start;
        let Some(end) = own[holes.len()].strip_suffix(texts[texts.len() - 1]) else { return Ok(None) };
        own[holes.len()] = end;

        // What is left to split starts with `own[first]`.
        let (mut pieces, mut first) = (List::new(), 0);
        for delimiter in &texts[1..texts.len() - 1] {
            let cut = match own[first].chars().next() {
                _ if !delimiter.is_empty() => (first..own.len()).find_map(|at| Some((at, own[at].find(delimiter)?))),
                Some(wide) if wide.len_utf16() > 1 => return self.decline("splitting a surrogate pair"),
                Some(next) => Some((first, next.len_utf8())),
                None => (first < holes.len()).then_some((first + 1, 0)),
            };
            let Some((last, offset)) = cut else { return Ok(None) };
            let rest = &own[last][offset + delimiter.len()..];
            own[last] = &own[last][..offset];
            pieces.push(self.piece(&own[first..=last], &holes[first..last])?);
            (first, own[last]) = (last, rest);
        }
        pieces.push(self.piece(&own[first..], &holes[first..])?);
        Ok(Some(pieces))
    }

    fn piece(&mut self, texts: &[&'e str], holes: &[Ty]) -> EvalResult<'e, Ty> {
        if let [text] = *texts { Ok(self.string(text)) } else { self.template(texts, holes) }
    }
}

/// Whether JavaScript's `+text` is finite, and `text` is not empty.
fn is_number(text: &str) -> bool {
    let digits = text.trim_matches([' ', '\t', '\n', '\r', '\x0b', '\x0c']);
    let radix = match digits.get(..2) {
        Some("0x" | "0X") => 16,
        Some("0o" | "0O") => 8,
        Some("0b" | "0B") => 2,
        _ => return !text.is_empty() && (digits.is_empty() || digits.parse().is_ok_and(f64::is_finite)),
    };
    digits.len() > 2 && digits[2..].chars().all(|digit| digit.is_digit(radix))
}

/// The number that prints as `name`.
pub(in crate::eval) fn numeric_name(name: &str) -> Option<f64> {
    name.parse().ok().filter(|&value| Number::new(value).to_string() == name)
}

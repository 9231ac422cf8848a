//! Patterns and formats of strings.

use toolc_syntax::Name;

use super::{Effect, Form, Schema};
use crate::Site;
use crate::constants::{Evaluator, Kind, Value};
use crate::facets::add_new;

pub(super) const MINUTES: &str = r"(?:[01]\d|2[0-3]):[0-5]\d";
pub(super) const HEX: &str = "[0-9a-fA-F]";
pub(super) const IPV4: &str = r"(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)";
/// Eight groups, or at most seven around one `::`.
pub(super) const IPV6: &str = concat!(
    r"(?:(?:[0-9a-fA-F]{1,4}:){7}[0-9a-fA-F]{1,4}|(?!(?::*[0-9a-fA-F]+(?![0-9a-fA-F])){8})",
    r"(?:[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{1,4})*)?::(?:[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{1,4})*)?)"
);
pub(super) const LABEL: &str = r"[A-Za-z\d](?:[A-Za-z\d-]{0,61}[A-Za-z\d])?";

/// What one check asks of a string.
#[derive(Default)]
pub(super) struct Format {
    pub name: Option<Name>,
    /// For the whole string.
    pub pattern: Option<String>,
    /// The library also checks what no pattern can, such as a checksum.
    pub is_refined: bool,
}

impl Format {
    pub fn named(name: &str, pattern: impl Into<String>) -> Format {
        Format { name: Some(name.into()), ..Format::nameless(pattern) }
    }

    pub fn nameless(pattern: impl Into<String>) -> Format {
        Format { pattern: Some(pattern.into()), ..Format::default() }
    }

    pub fn refined(self) -> Format {
        Format { is_refined: true, ..self }
    }
}

impl Schema<'_> {
    /// `name` is that of a check which changes the text.
    pub(super) fn note_rewrite(&mut self, name: &str) {
        self.is_trimmed |= name == "trim";
        if let "toUpperCase" | "toLowerCase" = name {
            self.is_upper_case = Some(name == "toUpperCase");
        }
    }

    /// `site` is that of the check.
    pub(super) fn add_format(&mut self, Format { name, pattern, is_refined }: Format, site: Site) {
        if is_refined {
            self.effects.push((Effect::Unstated, site));
        }
        let bounds = &mut self.facets().bounds.string;
        if let Some(name) = name.filter(|name| !bounds.formats.contains(name)) {
            bounds.formats.insert(0, name);
        }
        if let Some(pattern) = pattern {
            add_new(&mut bounds.patterns, Name::from_iter(["^", &pattern, "$"]));
        }
    }

    /// `None` stands for a regular expression that has no pattern.
    pub(super) fn add_pattern(&mut self, pattern: Option<Name>, site: Site) {
        match pattern {
            Some(pattern) => add_new(&mut self.facets().bounds.string.patterns, pattern),
            None => self.leaves_out("JSON Schema has no pattern for this regular expression", site, true),
        }
    }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn add_regex(&self, schema: &mut Schema<'v>, regex: Value<'v>) {
        let Kind::Regex { source, flags } = &regex.kind else { return schema.lacks("this pattern", regex.site) };
        if !flags.contains('i') && schema.is_upper_case.is_some_and(|is_upper| needs_other_case(source, is_upper)) {
            schema.effects.push((Effect::Unstated, regex.site));
        }
        schema.add_pattern(super::regex::portable(source, flags), regex.site);
    }

    /// Makes `string` take an IP address of either version.
    pub(super) fn either_address(&self, string: &mut Schema<'v>, site: Site) {
        let of = |name, pattern| {
            let mut address = Schema::new(string.reader, site, Form::String);
            address.add_format(Format::named(name, pattern), site);
            self.schemas.lazy(address)
        };
        string.form = Form::Union([of("ipv4", IPV4), of("ipv6", IPV6)].into());
    }
}

/// Whether a regular expression spells a letter only in the case that the text has lost.
fn needs_other_case(source: &str, is_upper: bool) -> bool {
    let mut is_escaped = false;
    let letters = source.bytes().filter(|&byte| {
        let is_letter = !is_escaped && byte.is_ascii_alphabetic();
        is_escaped = !is_escaped && byte == b'\\';
        is_letter
    });
    let (kept, lost): (Vec<_>, Vec<_>) = letters.partition(|letter| letter.is_ascii_uppercase() == is_upper);
    lost.iter().any(|letter| !kept.iter().any(|it| it.eq_ignore_ascii_case(letter)))
}

/// `version` matches the digit of the version. A UUID that only repeats one of `extremes` passes too.
pub(super) fn uuid_pattern(version: &str, extremes: &str) -> String {
    let usual = format!("{HEX}{{8}}-{HEX}{{4}}-{version}{HEX}{{3}}-[89abAB]{HEX}{{3}}-{HEX}{{12}}");
    let others: String = extremes.chars().map(|it| format!("|{it}{{8}}(?:-{it}{{4}}){{3}}-{it}{{12}}")).collect();
    if others.is_empty() { usual } else { format!("(?:{usual}{others})") }
}

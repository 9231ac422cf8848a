//! The checks of strings. Each has a pattern, and a format only where the standard one takes all that valibot does.

use crate::constants::{Evaluator, Known};
use crate::libraries::strings::{Format, HEX, IPV4, IPV6, LABEL, MINUTES, uuid_pattern};
use crate::libraries::{Call, Form, Schema};

/// valibot gives every month 31 days.
const DATE: &str = r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])";
const SECONDS: &str = r":[0-5]\d";

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// Returns whether a pattern or a format can say what `call` asks.
    pub(super) fn add_valibot_format(&self, schema: &mut Schema<'v>, call: Call<'_, 'v>) -> bool {
        match call.name {
            "regex" => self.add_regex(schema, self.first_argument(call)),
            // Of an array, these ask for an element.
            "includes" | "excludes" if !matches!(schema.form, Form::String) => return false,
            "ip" if matches!(schema.form, Form::String) => self.either_address(schema, call.site),
            "startsWith" | "endsWith" | "includes" | "excludes" | "hash" => match self.given_pattern(call) {
                Ok(pattern) => schema.add_pattern(Some(pattern.into()), call.site),
                Err(cause) => schema.lacks_argument(call, cause.site),
            },
            name => match format(name, schema.reader.version) {
                Some(format) => schema.add_format(format, call.site),
                None => return false,
            },
        }
        true
    }

    fn given_pattern(&self, call: Call<'_, 'v>) -> Known<'v, String> {
        let argument = self.first_argument(call);
        if call.name == "hash" {
            let lengths = self.array(argument)?.into_iter().map(|name| {
                let name = self.force(name);
                hash_digits(&self.text(name.clone())?).map(|digits| format!("{HEX}{{{digits}}}")).ok_or(name)
            });
            return Ok(format!("^(?:{})$", lengths.collect::<Known<Vec<_>>>()?.join("|")));
        }
        let text = regress::escape(&self.text(argument)?);
        Ok(match call.name {
            "startsWith" => format!("^{text}"),
            "endsWith" => format!("{text}$"),
            "excludes" => format!(r"^(?![\s\S]*{text})"),
            _ => text,
        })
    }
}

fn hash_digits(algorithm: &str) -> Option<u32> {
    Some(match algorithm {
        "crc32" | "crc32b" | "adler32" => 8,
        "md4" | "md5" => 32,
        "sha1" => 40,
        // The others end in their number of bits.
        _ => algorithm.trim_start_matches(char::is_alphabetic).parse::<u32>().ok()? / 4,
    })
}

fn format(name: &str, version: (u8, u8)) -> Option<Format> {
    let pairs = |count: usize, between: &str| format!("(?:{HEX}{{2}}{between}){{{}}}{HEX}{{2}}", count - 1);
    let quads = |count: usize, between: &str| format!("(?:{HEX}{{4}}{between}){{{}}}{HEX}{{4}}", count - 1);
    let mac48 = || [pairs(6, ":"), pairs(6, "-"), quads(3, r"\.")].join("|");
    let mac64 = || [pairs(8, ":"), pairs(8, "-"), quads(4, r"\."), quads(4, ":")].join("|");
    let pattern = |pattern: &str| Format::nameless(pattern);
    Some(match name {
        "email" => Format::named("email", r"[\w+-]+(?:\.[\w+-]+)*@[A-Za-z\d]+(?:[.-][A-Za-z\d]+)*\.[A-Za-z]{2,}"),
        "rfcEmail" => pattern(&format!(r"[\w.!#$%&'*+/=?^`{{|}}~-]+@{LABEL}(?:\.{LABEL})*")),
        "url" => Format { name: Some("uri".into()), ..Format::default() },
        "domain" => pattern(&format!(r"(?=.{{1,253}}$)(?:(?![Xx][Nn]--){LABEL}\.)+[A-Za-z]{{2,63}}")),
        "uuid" if version < (1, 6) => Format::named("uuid", format!("{HEX}{{8}}(?:-{HEX}{{4}}){{3}}-{HEX}{{12}}")),
        "uuid" => Format::named("uuid", uuid_pattern("[1-8]", "0fF")),
        "ulid" if version < (1, 5) => pattern("[0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{26}"),
        "ulid" => pattern("[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}"),
        "cuid2" => pattern("[a-z][0-9a-z]*"),
        "ksuid" => pattern("[0-9A-Za-z]{27}"),
        "nanoid" => pattern(r"[\w-]+"),
        "slug" => pattern("[0-9a-z]+(?:[_-][0-9a-z]+)*"),
        "ipv4" => Format::named("ipv4", IPV4),
        "ipv6" => Format::named("ipv6", IPV6),
        "mac48" => pattern(&format!("(?:{})", mac48())),
        "mac64" => pattern(&format!("(?:{})", mac64())),
        "mac" => pattern(&format!("(?:{}|{})", mac48(), mac64())),
        "digits" => pattern(r"\d+"),
        "decimal" => pattern(r"[+-]?(?:\d+(?:\.\d+)?|\.\d+)"),
        "octal" => pattern("(?:0[oO])?[0-7]+"),
        "hexadecimal" => pattern(&format!("(?:0[hHxX])?{HEX}+")),
        "hexColor" => pattern(&format!("#(?:{HEX}{{3,4}}|{HEX}{{6}}|{HEX}{{8}})")),
        "base64" => pattern(r"(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?"),
        "bic" => pattern(r"[A-Z]{6}(?!00)[A-Z\d]{2}(?:[A-Z\d]{3})?"),
        "trimmed" => pattern(r"(?:\S(?:[\s\S]*\S)?)?"),
        "isoDate" => Format::named("date", DATE),
        "isoTime" => pattern(MINUTES),
        "isoTimeSecond" => pattern(&format!("{MINUTES}{SECONDS}")),
        "isoDateTime" => pattern(&format!("{DATE}[T ]{MINUTES}")),
        "isoDateTimeSecond" => pattern(&format!("{DATE}[T ]{MINUTES}{SECONDS}")),
        "isoTimestamp" => {
            let zone = r"(?:Z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)";
            Format::named("date-time", format!(r"{DATE}[T ]{MINUTES}{SECONDS}(?:\.\d{{1,9}})?{zone}"))
        }
        "isoWeek" => pattern(r"\d{4}-W(?:0[1-9]|[1-4]\d|5[0-3])"),
        _ => return None,
    })
}

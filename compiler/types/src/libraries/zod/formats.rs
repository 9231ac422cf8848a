//! The checks of strings. A format keeps the name that zod gives it, and has a pattern for what zod accepts, since
//! that is often less than the standard format of that name.

use super::Dialect;
use crate::constants::{Evaluator, Kind, Known, Value};
use crate::facets::add_new;
use crate::libraries::strings::{Format, HEX, IPV4, IPV6, LABEL, MINUTES, uuid_pattern};
use crate::libraries::{Call, Effect, Reader, Schema};
use crate::schema::is_standard_format;

const DATE: &str = concat!(
    r"(?:\d{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)",
    r"|(?:\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-02-29)"
);
const DURATION: &str =
    r"P(?:\d+W|(?=\d|T\d)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=\d)(?:\d+H)?(?:\d+M)?(?:\d+(?:[.,]\d+)?S)?)?)";
const EMAIL: &str = r"(?:[\w'+-]+\.)*[\w'+-]*[\w+-]@(?:[A-Za-z\d][A-Za-z\d-]*\.)+[A-Za-z]{2,}";

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// Returns whether `call` is a check of strings.
    pub(super) fn add_string_check(&self, schema: &mut Schema<'v>, call: Call<'_, 'v>) -> bool {
        let (format, before, after) = match call.name {
            "regex" => {
                // A scan shows what zod 4 lists, and there a pattern takes the place of a format.
                if self.is_surveying() && schema.reader.dialect() == Dialect::Four {
                    schema.facets().bounds.string.formats.clear();
                }
                self.add_regex(schema, self.first_argument(call));
                return true;
            }
            "lowercase" | "uppercase" => {
                let other = if call.name == "lowercase" { "[^A-Z]*" } else { "[^a-z]*" };
                add(schema, Format::named(call.name, other), call);
                return true;
            }
            "startsWith" => ("starts_with", "^", ""),
            "endsWith" => ("ends_with", "", "$"),
            "includes" => ("includes", "", ""),
            _ => return self.add_zod_format(schema, call),
        };
        let pattern = || -> Known<'v, String> {
            let text = self.text(self.first_argument(call))?;
            let before = match self.option(call.arguments.get(1), "position")? {
                Some(position) if call.name == "includes" => format!(r"^[\s\S]{{{},}}", self.count_in(position)?),
                _ => before.into(),
            };
            Ok([before, regress::escape(&text), after.into()].concat())
        };
        match pattern() {
            Ok(pattern) => {
                add_new(&mut schema.facets().bounds.string.patterns, pattern.into());
                add(schema, Format { name: Some(format.into()), ..Format::default() }, call);
            }
            Err(cause) => schema.lacks_argument(call, cause.site),
        }
        true
    }

    /// Returns whether `call` is a format, which in zod 4 also stands alone, as in `z.email()`.
    pub(super) fn add_zod_format(&self, schema: &mut Schema<'v>, call: Call<'_, 'v>) -> bool {
        let own_pattern = match call.name {
            "email" => self.option(call.arguments.first(), "pattern").unwrap_or_else(Some),
            "stringFormat" => call.arguments.get(1).map(|&it| self.force(it)),
            _ => None,
        };
        match (self.zod_format(schema.reader, call), own_pattern) {
            (Ok(None), _) => return false,
            (Ok(Some(format)), Some(Value { kind: Kind::Function(_), .. })) => {
                add(schema, format, call);
                schema.effects.push((Effect::Refinement, call.site));
            }
            (Ok(Some(format)), Some(pattern)) => {
                add(schema, Format { pattern: None, ..format }, call);
                self.add_regex(schema, pattern);
            }
            (Ok(Some(Format { name: None, .. })), _) if call.name == "ip" => self.either_address(schema, call.site),
            (Ok(Some(format)), None) => add(schema, format, call),
            (Err(cause), _) => schema.lacks(format_args!("the format of `{}`", call.name), cause.site),
        }
        true
    }

    fn zod_format(&self, reader: Reader, call: Call<'_, 'v>) -> Known<'v, Option<Format>> {
        let options = call.arguments.get(usize::from(call.name == "hash"));
        let word = |name| self.option(options, name)?.map(|value| self.text(value)).transpose();
        let first = || self.text(self.first_argument(call));
        let is_before = |version| reader.version < version;
        let uuid = |version: Option<&str>| {
            let digit = version.and_then(|it| it.strip_prefix('v')).filter(|digit| digit.parse::<u8>().is_ok());
            let extremes = if is_before((4, 1)) { "0" } else { "0f" };
            Format::named("uuid", uuid_pattern(digit.unwrap_or("[1-8]"), if digit.is_some() { "" } else { extremes }))
        };
        let named = |pattern: &str| Format::named(call.name, pattern);
        let cidr4 = || format!(r"{IPV4}/(?:3[0-2]|[12]?\d)");
        let cidr6 = || format!(r"{IPV6}/(?:12[0-8]|1[01]\d|[1-9]?\d)");
        Ok(Some(match (call.name, reader.dialect()) {
            ("email", _) if is_before((3, 23)) => named(&EMAIL.replace('\'', "")),
            ("email", _) => named(EMAIL),
            ("url", _) => {
                let is_narrowed = self.option(options, "protocol")?.or(self.option(options, "hostname")?).is_some();
                Format { name: Some("uri".into()), pattern: None, is_refined: is_narrowed }
            }
            ("httpUrl", _) => {
                Format::named("uri", format!(r"https?://(?:[^/?#@]*@)?(?:{LABEL}\.)+[A-Za-z]{{2,63}}(?:[:/?#].*)?"))
            }
            ("guid", _) | ("uuid", Dialect::Three) => {
                Format::named("uuid", format!("{HEX}{{8}}(?:-{HEX}{{4}}){{3}}-{HEX}{{12}}"))
            }
            ("uuid", _) => uuid(word("version")?.as_deref()),
            ("uuidv4" | "uuidv6" | "uuidv7", _) => uuid(call.name.strip_prefix("uuid")),
            ("cuid", _) if is_before((4, 4)) => named(r"[cC][^\s-]{8,}"),
            ("cuid", _) => named("[cC][0-9a-z]{6,}"),
            ("cuid2", _) if is_before((3, 23)) => named("[a-z][0-9a-z]*"),
            ("cuid2", _) => named("[0-9a-z]+"),
            ("ulid", _) if is_before((3, 24)) => named("[0-9A-HJKMNP-TV-Z]{26}"),
            ("ulid", _) if is_before((4, 5)) => named("[0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{26}"),
            ("ulid", _) => named("[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}"),
            ("xid", _) => named("[0-9a-vA-V]{20}"),
            ("ksuid", _) => named("[0-9A-Za-z]{27}"),
            ("nanoid", _) => {
                let length = self.option(options, "length")?.map_or(Ok(21), |length| self.count_in(length))?;
                named(&format!(r"[\w-]{{{length}}}"))
            }
            ("emoji", _) if is_before((4, 6)) => named(r"[\p{Extended_Pictographic}\p{Emoji_Component}]+"),
            ("emoji", _) => named(
                r"(?=.*[\p{Extended_Pictographic}\p{Regional_Indicator}\u20E3])[\p{Extended_Pictographic}\p{Emoji_Component}]+",
            ),
            ("base64", _) => named(r"(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?"),
            ("base64url", Dialect::Three) => named(r"(?:[\w-]{4})*(?:[\w-]{2}(?:==)?|[\w-]{3}=?)?"),
            ("base64url", _) => named(r"(?:[\w-]{4})*(?:[\w-]{2,3})?"),
            ("hex", _) => named(&format!("{HEX}*")),
            ("hash", _) => {
                hash(&first()?, word("enc")?.as_deref().unwrap_or("hex")).ok_or(Value::unknown(call.site))?
            }
            // The header is a JSON object with `alg`, in base64.
            ("jwt", _) => named(r"e[wy][\w-]{10,}\.[\w-]*\.[\w-]*").refined(),
            ("e164", _) if is_before((4, 3)) => named(r"\+\d{7,15}"),
            ("e164", _) => named(r"\+[1-9]\d{6,14}"),
            ("creditCard", _) => Format::named("credit_card", r"\d(?:[ -]?\d){11,18}").refined(),
            ("iban", _) => named(r"[A-Z]{2}\d\d[A-Z\d]{11,30}").refined(),
            ("currencyCode", _) => Format::named("currency_code", "[A-Z]{3}").refined(),
            ("hostname", _) => named(&format!(r"(?=.{{1,253}}\.?$){LABEL}(?:\.{LABEL})*\.?")),
            ("mac", _) => {
                let between = regress::escape(word("delimiter")?.as_deref().unwrap_or(":"));
                let address = |digit| format!("(?:{digit}{{2}}{between}){{5}}{digit}{{2}}");
                named(&format!("(?:{}|{})", address("[0-9A-F]"), address("[0-9a-f]")))
            }
            ("ipv4", _) => named(IPV4),
            ("ipv6", _) => named(IPV6),
            ("cidrv4", _) => named(&cidr4()),
            ("cidrv6", _) => named(&cidr6()),
            ("ip" | "cidr", _) => match (call.name, word("version")?.as_deref()) {
                ("ip", Some("v4")) => Format::named("ipv4", IPV4),
                ("ip", Some(_)) => Format::named("ipv6", IPV6),
                ("ip", None) => Format::default(),
                (_, Some("v4")) => Format::nameless(cidr4()),
                (_, Some(_)) => Format::nameless(cidr6()),
                (_, None) => Format::nameless(format!("(?:{}|{})", cidr4(), cidr6())),
            },
            ("date", _) => named(DATE),
            // The standard `time` has an offset, which zod refuses.
            ("time", _) => Format::nameless(time(self.precision(call)?, is_before((3, 24)))),
            ("datetime", _) => self.datetime(reader, call)?,
            // zod 3 also takes signs, fractions of any unit, and weeks beside other units. The standard format does not.
            ("duration", _) => named(DURATION),
            ("stringFormat", _) => Format { name: Some(first()?), ..Format::default() },
            _ => return Ok(None),
        }))
    }

    fn datetime(&self, reader: Reader, call: Call<'_, 'v>) -> Known<'v, Format> {
        let is_set = |name| self.option(call.arguments.first(), name)?.map_or(Ok(false), Self::truth);
        let precision = self.precision(call)?;
        let offset = if reader.dialect() == Dialect::Three { r"\d\d:?\d\d" } else { MINUTES };
        let zone = if is_set("offset")? { format!("(?:Z|[+-]{offset})") } else { "Z".into() };
        let zoned = time(precision, !((3, 24)..(4, 5)).contains(&reader.version)) + &zone;
        let is_local = is_set("local")? && reader.version >= (3, 23);
        let pattern = match is_local {
            true => format!("{DATE}T(?:{zoned}|{})", time(precision, reader.version < (3, 24))),
            false => format!("{DATE}T{zoned}"),
        };
        // The standard `date-time` has seconds and a zone.
        let is_standard = precision != Some(-1) && (!is_local || reader.dialect() == Dialect::Three);
        Ok(if is_standard { Format::named("date-time", pattern) } else { Format::nameless(pattern) })
    }

    fn precision(&self, call: Call<'_, 'v>) -> Known<'v, Option<i32>> {
        const NAMES: [(&str, i32); 4] = [("Minute", -1), ("Second", 0), ("Millisecond", 3), ("Microsecond", 6)];
        let Some(precision) = self.option(call.arguments.first(), "precision")? else { return Ok(None) };
        match &precision.kind {
            Kind::Null => Ok(None),
            &Kind::Number(digits) if digits >= -1.0 => Ok(Some(digits as i32)),
            Kind::Library(_, path) if let Some(name) = path.strip_prefix("TimePrecision.") => {
                Ok(NAMES.into_iter().find_map(|(known, digits)| (known == name).then_some(digits)))
            }
            _ => Err(precision),
        }
    }

    fn count_in(&self, value: Value<'v>) -> Known<'v, u32> {
        if let Kind::Number(count) = value.kind { Ok(count as u32) } else { Err(value) }
    }
}

/// zod 3 has no JSON Schema of its own, and so no names beyond the standard ones.
fn add(schema: &mut Schema, mut format: Format, call: Call) {
    format.name.take_if(|name| schema.reader.dialect() == Dialect::Three && !is_standard_format(name));
    schema.add_format(format, call.site);
}

fn hash(algorithm: &str, encoding: &str) -> Option<Format> {
    let sizes = [("md5", 16), ("sha1", 20), ("sha256", 32), ("sha384", 48), ("sha512", 64)];
    let (_, bytes): (_, usize) = sizes.into_iter().find(|&(name, _)| name == algorithm)?;
    let digits = (bytes * 4).div_ceil(3);
    let pattern = match encoding {
        "hex" => format!("{HEX}{{{}}}", bytes * 2),
        "base64" => format!(r"[A-Za-z\d+/]{{{digits}}}{}", "=".repeat(digits.next_multiple_of(4) - digits)),
        _ => format!(r"[\w-]{{{digits}}}"),
    };
    Some(Format::named(&format!("{algorithm}_{encoding}"), pattern))
}

/// `precision` counts the digits of a second, and is -1 for a time without seconds.
fn time(precision: Option<i32>, has_seconds: bool) -> String {
    let seconds = match precision {
        Some(..0) => String::new(),
        Some(0) => r":[0-5]\d".into(),
        Some(digits) => format!(r":[0-5]\d\.\d{{{digits}}}"),
        None if has_seconds => r":[0-5]\d(?:\.\d+)?".into(),
        None => r"(?::[0-5]\d(?:\.\d+)?)?".into(),
    };
    MINUTES.to_owned() + &seconds
}

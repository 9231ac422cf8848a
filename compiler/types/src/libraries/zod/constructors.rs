//! zod's functions, such as `z.string()` and `z.object(…)`.

use std::rc::Rc;

use super::Dialect;
use crate::constants::{Evaluator, Kind, Known, Lazy, Value};
use crate::libraries::{Call, Coverage, Effect, Form, Literals, Reader, Schema, Wrapper};

/// They take a schema, and do what its method of that name does. zod/mini has them in place of the methods.
const AS_METHODS: &str = "optional exactOptional nullable nullish nonoptional _default prefault catch readonly array \
    pipe keyof extend safeExtend merge pick omit partial exactPartial required catchall deepPartial promise clone";

const TRUE_WORDS: [&str; 6] = ["true", "1", "yes", "on", "y", "enabled"];
const FALSE_WORDS: [&str; 6] = ["false", "0", "no", "off", "n", "disabled"];

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// `None` for a function that makes no schema, such as a check, and for one that the reader doesn't know.
    pub(in crate::libraries) fn zod_function(&self, reader: Reader, call: Call<'_, 'v>) -> Option<Value<'v>> {
        if let ("globalRegistry.add", &[schema, metadata]) = (call.name, call.arguments) {
            self.register(self.schema_at(schema, reader), metadata);
            return None;
        }
        let mut schema = match self.constructed(reader, call) {
            Ok(Some(schema)) => schema,
            Err(cause) => Schema::unread(reader, cause),
            Ok(None) => {
                let (&receiver, arguments) = call.arguments.split_first()?;
                let name = AS_METHODS.split_whitespace().find(|&name| name == call.name)?.trim_start_matches('_');
                let made = self.schema_method(self.schema_at(receiver, reader), Call { name, arguments, ..call });
                let Kind::Schema(id) = made.kind else { return Some(made) };
                if name != "array" || arguments.is_empty() {
                    return Some(made);
                }
                Schema::clone(&self.schemas.get(id))
            }
        };
        self.read_options(&mut schema, call);
        Some(self.schemas.value(schema))
    }

    fn constructed(&self, reader: Reader, call: Call<'_, 'v>) -> Known<'v, Option<Schema<'v>>> {
        let new = |form| Schema::new(reader, call.site, form);
        let made = |form| self.schemas.lazy(new(form));
        let foreign = |name: &str| Form::Foreign(name.into());
        let coerced = |form| new(Form::Coerced(Rc::new(form))).with(Effect::Coercion, call.site);
        let is_schema = |&part: &Lazy<'v>| matches!(self.force(part).kind, Kind::Schema(_));
        let form = match (call.name, call.arguments) {
            ("string", _) => Form::String,
            ("number", _) => Form::Number,
            ("boolean", _) => Form::Boolean,
            ("null", _) => Form::Null,
            ("undefined", _) => Form::Undefined,
            ("void", _) => Form::Void,
            ("any", _) => Form::Any,
            ("unknown", _) => Form::Unknown,
            ("never", _) => Form::Never,
            ("ostring", _) => Form::Wrapped(Wrapper::Optional, made(Form::String)),
            ("onumber", _) => Form::Wrapped(Wrapper::Optional, made(Form::Number)),
            ("oboolean", _) => Form::Wrapped(Wrapper::Optional, made(Form::Boolean)),
            ("bigint" | "int64" | "uint64", _) => foreign("bigint"),
            ("symbol", _) => foreign("symbol"),
            ("nan", _) => foreign("NaN"),
            ("date", _) => foreign("Date"),
            ("map", _) => foreign("Map"),
            ("set", _) => foreign("Set"),
            ("file", _) => foreign("File"),
            ("function", _) => foreign("Function"),
            ("instanceof", &[class, ..]) => Form::instance(class),
            ("coerce.string", _) => return Ok(Some(coerced(Form::String))),
            ("coerce.number", _) => return Ok(Some(coerced(Form::Number))),
            ("coerce.boolean", _) => return Ok(Some(coerced(Form::Boolean))),
            ("coerce.bigint", _) => return Ok(Some(coerced(foreign("bigint")))),
            ("coerce.date", _) => return Ok(Some(coerced(foreign("Date")))),
            ("literal", &[value, ..]) => self.literal_form(value),
            ("enum" | "nativeEnum", &[values, ..]) => return Ok(Some(self.enumeration(reader, values, call.site))),
            ("templateLiteral", &[parts, ..]) => Form::Template(self.schema_list(parts)?),
            ("object", _) => Form::Object { fields: self.fields_in(call.arguments.first())?, rest: None },
            ("strictObject", _) => {
                Form::Object { fields: self.fields_in(call.arguments.first())?, rest: Some(made(Form::Never)) }
            }
            ("looseObject", _) => {
                Form::Object { fields: self.fields_in(call.arguments.first())?, rest: Some(made(Form::Unknown)) }
            }
            ("late.object", &[shape, ..]) => {
                Form::Object { fields: self.fields_in(Some(&self.keep(self.apply(shape, &[]))))?, rest: None }
            }
            ("array", &[element]) => Form::Array(element),
            ("tuple", [elements, others @ ..]) => Form::Tuple {
                elements: self.schema_list(*elements)?,
                rest: others
                    .first()
                    .copied()
                    .filter(|rest| !matches!(self.force(*rest).kind, Kind::Object(_) | Kind::String(_))),
            },
            ("record" | "partialRecord" | "looseRecord", &[key, value, ..])
                if reader.dialect() == Dialect::Four || is_schema(&value) =>
            {
                let is_listed = || matches!(self.schemas.get(self.schema_at(key, reader)).form, Form::Literals(_));
                let keys = match call.name {
                    "looseRecord" if reader.version >= (4, 5) || !is_listed() => Coverage::Loose,
                    name if name == "partialRecord" || reader.dialect() == Dialect::Three => Coverage::Some,
                    _ => Coverage::All,
                };
                Form::Record { key: Some(key), value, keys }
            }
            ("record", &[value, ..]) => Form::Record { key: None, value, keys: Coverage::Some },
            ("union", &[members, ..]) => Form::Union(self.schema_list(members)?),
            ("discriminatedUnion", &[key, options, ref settings @ ..]) => {
                let falls_back = self.option(settings.first(), "unionFallback")?.is_some();
                let options = self.array(self.force(options))?;
                return Ok(Some(self.discriminated(new(Form::Never), key, options, falls_back)));
            }
            ("xor", &[members, ..]) => {
                let members = self.array(self.force(members))?;
                let union = new(Form::Union(members[..].into()));
                // The schema takes a value that fits two options, and zod does not.
                let effect = if self.are_disjoint(&union, &members) { Effect::Refinement } else { Effect::Unstated };
                return Ok(Some(union.with(effect, call.site)));
            }
            ("intersection", &[left, right, ..]) => Form::Intersection(left, right),
            ("lazy", &[function]) => Form::Deferred(function),
            ("transform", [_]) => return Ok(Some(new(Form::Transform).with(Effect::Transform, call.site))),
            ("preprocess", &[_, schema, ..]) => {
                return Ok(Some(new(Form::Pipe(made(Form::Transform), schema)).with(Effect::Transform, call.site)));
            }
            ("pipeline", &[first, second]) => Form::Pipe(first, second),
            ("codec", &[first, second, ..]) => {
                return Ok(Some(new(Form::Pipe(first, second)).with(Effect::Transform, call.site)));
            }
            ("stringbool", options) => {
                let form = Form::Pipe(made(self.boolean_words(options.first(), call)?), made(Form::Boolean));
                return Ok(Some(new(form).with(Effect::Transform, call.site)));
            }
            ("success", &[schema]) => {
                return Ok(Some(new(Form::Pipe(schema, made(Form::Boolean))).with(Effect::Transform, call.site)));
            }
            ("custom", arguments) => {
                let (ty, has_test) = (call.type_argument, !arguments.is_empty());
                let mut schema = new(Form::Custom { ty, has_test });
                schema.effects.extend(arguments.first().map(|_| (Effect::Refinement, call.site)));
                return Ok(Some(schema));
            }
            ("json", _) => return Ok(Some(self.any_json(reader, call))),
            _ => return Ok(self.formatted(reader, call)),
        };
        Ok(Some(new(form)))
    }

    /// A string or a number of one format, such as `z.email()` or `z.int32()`.
    fn formatted(&self, reader: Reader, call: Call<'_, 'v>) -> Option<Schema<'v>> {
        let mut number = Schema::new(reader, call.site, Form::Number);
        if super::checks::add_number_format(&mut number, call.name) {
            return Some(number);
        }
        let mut string = Schema::new(reader, call.site, Form::String);
        let name = call.name.strip_prefix("iso.").unwrap_or(call.name);
        self.add_zod_format(&mut string, Call { name, ..call }).then_some(string)
    }

    /// zod 3 takes a description among the options of any constructor.
    fn read_options(&self, schema: &mut Schema<'v>, call: Call<'_, 'v>) {
        let skipped = match call.name {
            _ if schema.reader.dialect() == Dialect::Four => return,
            "object" | "strictObject" | "nativeEnum" | "literal" | "lazy" | "custom" => 1,
            _ => 0,
        };
        let Some(&options) = call.arguments.get(skipped..).and_then(<[_]>::last) else { return };
        if let Kind::Object(options) = self.force(options).kind
            && let Ok(Some(description)) = options.get_written("description")
        {
            self.describe(schema, description);
        }
    }

    fn literal_form(&self, value: Lazy<'v>) -> Form<'v> {
        Literals::of(if let Kind::Array(values) = self.force(value).kind { values } else { vec![value] })
    }

    fn boolean_words(&self, options: Option<&Lazy<'v>>, call: Call<'_, 'v>) -> Known<'v, Form<'v>> {
        let mut values = Vec::new();
        for (name, usual) in [("truthy", TRUE_WORDS), ("falsy", FALSE_WORDS)] {
            let word = |word: &str| self.keep(Value { site: call.site, kind: Kind::String(word.into()) });
            values.extend(match self.option(options, name)? {
                Some(words) => self.array(words)?,
                None => usual.map(word).into(),
            });
        }
        Ok(Literals::of(values))
    }

    /// The union that `z.json()` is, which holds itself.
    fn any_json(&self, reader: Reader, call: Call<'_, 'v>) -> Schema<'v> {
        let new = |form| Schema::new(reader, call.site, form);
        self.schemas.recursive(reader, call.site, |whole| {
            let record = Form::Record { key: None, value: whole, keys: Coverage::Some };
            let members = [Form::String, Form::Number, Form::Boolean, Form::Null, Form::Array(whole), record];
            new(Form::Union(members.map(|form| self.schemas.lazy(new(form))).into()))
        })
    }
}

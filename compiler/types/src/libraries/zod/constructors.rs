//! zod's functions, such as `z.string()` and `z.object(…)`.

use std::rc::Rc;

use toolc_syntax::ExprKind;

use super::{Call, Dialect, Effect, Form, Literals, Schema, Wrapper};
use crate::constants::{Evaluator, Kind, Known, Lazy, Object, Value};

/// They take a schema, and do what its method of that name does. zod/mini has them in place of the methods.
const AS_METHODS: &str = "optional exactOptional nullable nullish nonoptional _default prefault catch readonly array \
    pipe keyof extend safeExtend merge pick omit partial exactPartial required catchall deepPartial promise clone";

const TRUE_WORDS: [&str; 6] = ["true", "1", "yes", "on", "y", "enabled"];
const FALSE_WORDS: [&str; 6] = ["false", "0", "no", "off", "n", "disabled"];

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// `None` for a function that makes no schema, such as a check, and for one that the reader doesn't know.
    pub(crate) fn zod_function(&self, dialect: Dialect, call: Call<'_, 'v>) -> Option<Value<'v>> {
        let mut schema = match self.constructed(dialect, call) {
            Ok(Some(schema)) => schema,
            Err(cause) => Schema::unread(dialect, cause),
            Ok(None) => {
                let (&receiver, arguments) = call.arguments.split_first()?;
                let name = AS_METHODS.split_whitespace().find(|&name| name == call.name)?.trim_start_matches('_');
                let made = self.schema_method(self.schema_at(receiver, dialect), Call { name, arguments, ..call });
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

    fn constructed(&self, dialect: Dialect, call: Call<'_, 'v>) -> Known<'v, Option<Schema<'v>>> {
        let new = |form| Schema::new(dialect, call.site, form);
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
            ("instanceof", [class, ..]) => match class.expr().map(|class| &class.kind) {
                Some(ExprKind::Identifier(name)) => foreign(name),
                _ => foreign("Object"),
            },
            ("coerce.string", _) => return Ok(Some(coerced(Form::String))),
            ("coerce.number", _) => return Ok(Some(coerced(Form::Number))),
            ("coerce.boolean", _) => return Ok(Some(coerced(Form::Boolean))),
            ("coerce.bigint", _) => return Ok(Some(coerced(foreign("bigint")))),
            ("coerce.date", _) => return Ok(Some(coerced(foreign("Date")))),
            ("literal", &[value, ..]) => self.literal(value),
            ("enum" | "nativeEnum", &[values, ..]) => return Ok(Some(self.enumeration(new(Form::String), values))),
            ("templateLiteral", &[parts, ..]) => Form::Template(self.array(self.force(parts))?.into()),
            ("object" | "strictObject", _) => Form::Object { fields: self.shape(call.arguments.first())?, rest: None },
            ("looseObject", _) => {
                Form::Object { fields: self.shape(call.arguments.first())?, rest: Some(made(Form::Unknown)) }
            }
            ("late.object", &[shape, ..]) => {
                Form::Object { fields: self.shape(Some(&self.keep(self.apply(shape, &[]))))?, rest: None }
            }
            ("array", &[element]) => Form::Array(element),
            ("tuple", [elements, others @ ..]) => Form::Tuple {
                elements: self.array(self.force(*elements))?.into(),
                rest: others
                    .first()
                    .copied()
                    .filter(|rest| !matches!(self.force(*rest).kind, Kind::Object(_) | Kind::String(_))),
            },
            ("record" | "partialRecord" | "looseRecord", &[key, value, ..])
                if dialect == Dialect::Four || is_schema(&value) =>
            {
                Form::Record {
                    key: Some(key),
                    value,
                    is_partial: call.name == "partialRecord" || dialect == Dialect::Three,
                }
            }
            ("record", &[value, ..]) => Form::Record { key: None, value, is_partial: true },
            ("union", &[members, ..]) => Form::Union(self.array(self.force(members))?.into()),
            ("discriminatedUnion", &[key, options, ..]) => {
                let options = self.array(self.force(options))?;
                let mut union = new(Form::Union(options.as_slice().into()));
                self.check_discriminator(&mut union, key, &options);
                return Ok(Some(union));
            }
            ("xor", &[members, ..]) => {
                let members = self.array(self.force(members))?;
                return Ok(Some(new(Form::Union(members.into())).with(Effect::Refinement, call.site)));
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
                let mut schema = new(Form::Custom { ty: call.type_argument, has_test: !arguments.is_empty() });
                schema.effects.extend(arguments.first().map(|_| (Effect::Refinement, call.site)));
                return Ok(Some(schema));
            }
            ("json", _) => self.any_json(dialect, call),
            _ => return Ok(self.formatted(dialect, call)),
        };
        Ok(Some(new(form)))
    }

    /// A string or a number of one format, such as `z.email()` or `z.int32()`.
    fn formatted(&self, dialect: Dialect, call: Call<'_, 'v>) -> Option<Schema<'v>> {
        let mut number = Schema::new(dialect, call.site, Form::Number);
        if super::checks::add_number_format(&mut number, call.name) {
            return Some(number);
        }
        let mut string = Schema::new(dialect, call.site, Form::String);
        let name = call.name.strip_prefix("iso.").unwrap_or(call.name);
        self.add_format(&mut string, Call { name, ..call }).then_some(string)
    }

    /// zod 3 takes a description among the options of any constructor.
    fn read_options(&self, schema: &mut Schema<'v>, call: Call<'_, 'v>) {
        let skipped = match call.name {
            _ if schema.dialect == Dialect::Four => return,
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

    pub(super) fn shape(&self, shape: Option<&Lazy<'v>>) -> Known<'v, Rc<Object<'v>>> {
        match shape.map(|&shape| self.force(shape)) {
            None => Ok(Rc::default()),
            Some(Value { kind: Kind::Object(fields), .. }) => Ok(Rc::new(fields.settled())),
            Some(other) => Err(other.unusable()),
        }
    }

    fn literal(&self, value: Lazy<'v>) -> Form<'v> {
        let values = if let Kind::Array(values) = self.force(value).kind { values } else { vec![value] };
        let values = values.into_iter().map(|value| (Default::default(), value)).collect();
        Form::Literals(Rc::new(Literals { values, source: None }))
    }

    /// `schema` is a string, which is what remains of an enum whose values can't be known.
    fn enumeration(&self, mut schema: Schema<'v>, listed: Lazy<'v>) -> Schema<'v> {
        let values = match self.force(listed) {
            Value { kind: Kind::Array(values), .. } => {
                let keyed = values.into_iter().map(|value| Ok((self.text(self.force(value))?, value)));
                keyed.collect::<Known<Vec<_>>>().map(|values| Literals { values, source: None })
            }
            object @ Value { kind: Kind::Object(_), .. } => match self.entries(object) {
                Ok(entries) => Ok(Literals { values: self.without_reverse_keys(entries), source: Some(listed) }),
                Err(cause) => return Schema::unread(schema.dialect, cause),
            },
            // It may be one of TypeScript's enums, with numbers.
            other
                if listed
                    .expr()
                    .is_some_and(|it| matches!(it.kind, ExprKind::Identifier(_) | ExprKind::Member { .. })) =>
            {
                return Schema::unread(schema.dialect, other);
            }
            other => Err(other),
        };
        match values {
            Ok(values) => schema.form = Form::Literals(Rc::new(values)),
            Err(cause) => schema.lacks("this enum's list of values", cause.site),
        }
        schema
    }

    /// A numeric enum lists each name under its number too.
    fn without_reverse_keys(
        &self,
        mut entries: Vec<(toolc_syntax::Name, Lazy<'v>)>,
    ) -> Vec<(toolc_syntax::Name, Lazy<'v>)> {
        let values = entries.iter().map(|&(_, value)| self.force(value));
        let numbers: rustc_hash::FxHashSet<_> =
            values.filter(|value| matches!(value.kind, Kind::Number(_))).filter_map(|value| value.text()).collect();
        entries.retain(|(key, _)| !numbers.contains(key));
        entries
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
        let values = values.into_iter().map(|value| (Default::default(), value)).collect();
        Ok(Form::Literals(Rc::new(Literals { values, source: None })))
    }

    /// The setting `name` among `options`, which may also be just a message.
    pub(super) fn option(&self, options: Option<&Lazy<'v>>, name: &str) -> Known<'v, Option<Value<'v>>> {
        let setting = match options.map(|&options| self.force(options)) {
            Some(Value { kind: Kind::Object(options), .. }) => options.get(name).map_err(Value::unknown)?,
            _ => None,
        };
        Ok(setting.map(|it| self.force(it)).filter(|it| !matches!(it.kind, Kind::Undefined)))
    }

    /// The union that `z.json()` is, which holds itself.
    fn any_json(&self, dialect: Dialect, call: Call<'_, 'v>) -> Form<'v> {
        let leaves = [Form::String, Form::Number, Form::Boolean, Form::Null];
        // It is added after its members.
        let whole = Lazy::schema(call.site, super::SchemaId(self.schemas.next().0 + leaves.len() as u32 + 2));
        let containers = [Form::Array(whole), Form::Record { key: None, value: whole, is_partial: true }];
        let members = leaves.into_iter().chain(containers);
        let union = Form::Union(members.map(|form| self.schemas.lazy(Schema::new(dialect, call.site, form))).collect());
        self.schemas.add(Schema::new(dialect, call.site, union.clone()));
        union
    }
}

//! The valibot reader. Each of its functions makes a schema, or an action for a pipe.

mod actions;
mod formats;

use super::objects::{Mask, changed, picked};
use super::{Call, Coverage, Effect, Form, Literals, Presence, Reader, Rules, Schema, Side, Wrapper};
use crate::Site;
use crate::constants::{Evaluator, Kind, Known, Lazy, Member, Object, Value};

pub(super) const RULES: Rules = Rules {
    name: "valibot",
    own_names: &[],
    inferring_types: &[("InferOutput", Side::Output), ("InferInput", Side::Input)],
    annotations: &[("BaseSchema", 0, 1), ("BaseSchemaAsync", 0, 1)],
    object_annotation: None,
    wrapping_methods: &[],
    presence: Presence::Outermost,
    has_loose_types: false,
    has_optional_elements: false,
    has_numeric_keys: false,
    shares_fields: false,
    is_json: false,
};

/// Before 1.0, its schemas were no Standard Schemas.
pub(super) fn version_read(installed: (u8, u8), _path: &str) -> Option<(u8, u8)> {
    (installed.0 == 1).then_some(installed)
}

/// An asynchronous function takes the same values as its twin.
fn without_async<'a, 'v>(call: Call<'a, 'v>) -> Call<'a, 'v> {
    Call { name: call.name.strip_suffix("Async").unwrap_or(call.name), ..call }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn valibot_function(&self, reader: Reader, call: Call<'_, 'v>) -> Option<Value<'v>> {
        let call = without_async(call);
        let entries = match (call.name, call.arguments) {
            ("config" | "message" | "cache", &[schema, ..]) => return Some(self.force(schema)),
            ("unwrap", &[schema]) => {
                return Some(self.valibot_member(&self.copy_of(schema, reader), "wrapped", call.site));
            }
            ("entriesFromList", &[keys, schema]) => self.array(self.force(keys)).and_then(|keys| {
                keys.into_iter().map(|key| Ok(Member::field(self.text(self.force(key))?, schema))).collect()
            }),
            ("entriesFromObjects", &[objects]) => self.schema_list(objects).map(|objects| {
                let members = objects.iter().flat_map(|&object| match self.copy_of(object, reader).form {
                    Form::Object { fields, .. } => fields.0.clone(),
                    _ => vec![Member::Unknown(object.site())],
                });
                members.collect()
            }),
            _ => {
                let schema =
                    self.valibot_schema(reader, call).unwrap_or_else(|cause| Some(Schema::unread(reader, cause)));
                return Some(self.schemas.value(schema?));
            }
        };
        Some(
            entries
                .map_or_else(Value::unusable, |members| Value { site: call.site, kind: Kind::Object(Object(members)) }),
        )
    }

    fn valibot_schema(&self, reader: Reader, call: Call<'_, 'v>) -> Known<'v, Option<Schema<'v>>> {
        let new = |form| Schema::new(reader, call.site, form);
        let made = |form| self.schemas.lazy(new(form));
        let object = |rest| Ok(Form::Object { fields: self.fields_in(call.arguments.first())?, rest });
        let tuple = |elements, rest| Ok(Form::Tuple { elements: self.schema_list(elements)?, rest });
        let form = match (call.name, call.arguments) {
            ("string", _) => Form::String,
            ("number", _) => Form::Number,
            ("boolean", _) => Form::Boolean,
            ("null" | "null_", _) => Form::Null,
            ("undefined" | "undefined_", _) => Form::Undefined,
            ("void" | "void_", _) => Form::Void,
            ("any", _) => Form::Any,
            ("unknown", _) => Form::Unknown,
            ("never", _) => Form::Never,
            ("bigint" | "symbol", _) => Form::Foreign(call.name.into()),
            ("nan", _) => Form::Foreign("NaN".into()),
            ("date" | "map" | "set" | "file" | "blob" | "promise" | "function" | "function_", _) => Form::Foreign(
                format!("{}{}", call.name[..1].to_uppercase(), call.name[1..].trim_end_matches('_')).into(),
            ),
            ("instance", &[class, ..]) => Form::instance(class),
            ("literal", &[value, ..]) => Literals::of([value]),
            ("picklist" | "enum" | "enum_", &[values, ..]) => {
                return Ok(Some(self.enumeration(reader, values, call.site)));
            }
            ("object", _) => object(None)?,
            ("strictObject", _) => object(Some(made(Form::Never)))?,
            ("looseObject", _) => object(Some(made(Form::Unknown)))?,
            ("objectWithRest", &[_, rest, ..]) => object(Some(rest))?,
            ("record", &[key, value, ..]) => Form::Record { key: Some(key), value, keys: Coverage::Some },
            ("array", &[element, ..]) => Form::Array(element),
            ("tuple" | "strictTuple", &[elements, ..]) => tuple(elements, None)?,
            ("looseTuple", &[elements, ..]) => tuple(elements, Some(made(Form::Unknown)))?,
            ("tupleWithRest", &[elements, rest, ..]) => tuple(elements, Some(rest))?,
            ("union", &[members, ..]) | ("variant", &[_, members, ..]) => Form::Union(self.schema_list(members)?),
            ("intersect", &[members, ..]) => self.intersection_of(&self.schema_list(members)?, &new(Form::Never)),
            ("lazy", &[function]) => Form::Deferred(function),
            ("custom", _) => {
                return Ok(Some(
                    new(Form::Custom { ty: call.type_argument, has_test: true }).with(Effect::Refinement, call.site),
                ));
            }
            ("optional" | "exactOptional" | "nullable" | "nullish" | "undefinedable", &[inner, ref default @ ..]) => {
                return Ok(Some(self.valibot_wrapper(reader, inner, default.first().copied(), call)));
            }
            ("nonOptional", &[inner, ..]) => Form::Wrapped(Wrapper::NonOptional, inner),
            ("nonNullable", &[inner, ..]) => Form::Wrapped(Wrapper::NonNull, inner),
            ("nonNullish", &[inner, ..]) => {
                Form::Wrapped(Wrapper::NonOptional, made(Form::Wrapped(Wrapper::NonNull, inner)))
            }
            ("fallback", &[inner, value]) => {
                return Ok(Some(self.defaulted(new(Form::Wrapped(Wrapper::Catch, inner)), value, false)));
            }
            ("pipe", &[first, ref items @ ..]) => return Ok(Some(self.valibot_pipe(reader, first, items))),
            ("pick" | "omit" | "partial" | "required" | "keyof", &[source, ..]) => {
                self.valibot_object(reader, source, call)?
            }
            _ => return Ok(None),
        };
        Ok(Some(new(form)))
    }

    /// A default stands in for each of the values that the wrapper adds, and is parsed in its turn.
    fn valibot_wrapper(
        &self,
        reader: Reader,
        inner: Lazy<'v>,
        default: Option<Lazy<'v>>,
        call: Call<'_, 'v>,
    ) -> Schema<'v> {
        let new = |form| Schema::new(reader, call.site, form);
        let default = default.filter(|&default| !matches!(self.force(default).kind, Kind::Undefined));
        let replaces_null = default.is_some_and(|default| !matches!(self.force(default).kind, Kind::Null));
        let nullable =
            || new(Form::Wrapped(if replaces_null { Wrapper::NullDefault } else { Wrapper::Nullable }, inner));
        let inner = match call.name {
            // Neither lets a field be left out, which is what a shown default would invite.
            "nullable" if replaces_null => return nullable().with(Effect::Default, call.site),
            "nullable" => return nullable(),
            "undefinedable" if default.is_some() => {
                let filled = self.schemas.lazy(new(Form::Wrapped(Wrapper::Default, inner)));
                return new(Form::Union([filled].into())).with(Effect::Default, call.site);
            }
            "undefinedable" => return new(Form::Union([inner, self.schemas.lazy(new(Form::Undefined))].into())),
            "nullish" => self.schemas.lazy(nullable()),
            _ => inner,
        };
        match default {
            Some(default) => self.defaulted(new(Form::Wrapped(Wrapper::Default, inner)), default, true),
            None if call.name == "exactOptional" => new(Form::Wrapped(Wrapper::ExactOptional, inner)),
            None => new(Form::Wrapped(Wrapper::Optional, inner)),
        }
    }

    fn valibot_object(&self, reader: Reader, source: Lazy<'v>, call: Call<'_, 'v>) -> Known<'v, Form<'v>> {
        let object = self.copy_of(source, reader);
        // A pipe would go on running the schema that it was given.
        let is_plain = object.facets.is_none() && object.effects.is_empty() && object.gaps.is_empty();
        let (Form::Object { fields, rest }, true) = (&object.form, is_plain || call.name == "keyof") else {
            return Err(Value::unknown(source.site()));
        };
        self.spend(fields.0.len(), call.site)?;
        let mask = || match call.arguments.get(1).map(|&keys| self.force(keys)) {
            // In their place, `required` may have a message.
            None | Some(Value { kind: Kind::String(_) | Kind::Function(_) | Kind::Undefined, .. }) => Ok(Mask::All),
            Some(keys) => self.listed_mask(keys),
        };
        let wrapped =
            |wrapper| move |field| self.schemas.lazy(Schema::new(reader, call.site, Form::Wrapped(wrapper, field)));
        let fields = match call.name {
            "keyof" => return self.field_names(fields, call.site),
            "partial" => changed(fields, &mask()?, wrapped(Wrapper::Optional)),
            "required" => changed(fields, &mask()?, wrapped(Wrapper::NonOptional)),
            name => picked(fields, &mask()?, name == "pick"),
        };
        Ok(Form::Object { fields, rest: *rest })
    }

    pub(super) fn valibot_member(&self, schema: &Schema<'v>, name: &str, site: Site) -> Value<'v> {
        let kind = match (name, &schema.form) {
            ("entries", Form::Object { fields, .. }) => Kind::Object(Object::clone(fields)),
            ("options", Form::Union(parts)) | ("items", Form::Tuple { elements: parts, .. }) => {
                Kind::Array(parts.to_vec())
            }
            ("options", Form::Literals(literals)) => Kind::Array(literals.values.iter().map(|it| it.1).collect()),
            ("literal", Form::Literals(literals)) if let [(_, only)] = literals.values[..] => return self.force(only),
            // `nullish` is two wrappers here, which the first made at the same place.
            ("wrapped", &Form::Wrapped(_, inner)) if inner.site() == schema.site => {
                return self.valibot_member(&self.part(schema, inner), name, site);
            }
            ("wrapped", &Form::Wrapped(_, part))
            | ("item", &Form::Array(part))
            | ("key", &Form::Record { key: Some(part), .. })
            | ("value", &Form::Record { value: part, .. }) => return self.force(part),
            _ => Kind::Unknown,
        };
        Value { site, kind }
    }
}

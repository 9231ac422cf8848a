//! The TypeBox reader, for `typebox` 1 and `@sinclair/typebox` 0. The last argument of a function has more keywords.

mod objects;

use super::{Call, Effect, Form, Gap, Literals, Presence, Reader, Rules, Schema, SchemaId, Side, Wrapper};
use crate::Site;
use crate::constants::{Evaluator, Kind, Known, Lazy, Object, Value};
use crate::facets::Bounds;

pub(super) const RULES: Rules = Rules {
    name: "TypeBox",
    own_names: &["Type", "default"],
    inferring_types: &[
        ("Static", Side::Input),
        ("StaticEncode", Side::Input),
        ("StaticParse", Side::Input),
        ("StaticDecode", Side::Output),
    ],
    annotations: &[],
    object_annotation: None,
    wrapping_methods: &[],
    presence: Presence::Outermost,
    has_loose_types: false,
    has_optional_elements: false,
    has_numeric_keys: true,
    shares_fields: false,
    is_json: true,
};

pub(super) fn version_read(installed: (u8, u8), _path: &str) -> Option<(u8, u8)> {
    ((0, 32)..(2, 0)).contains(&installed).then_some(installed)
}

impl Reader {
    /// Whether it is `@sinclair/typebox`.
    fn is_first_edition(self) -> bool {
        self.version.0 == 0
    }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn typebox_function(&self, reader: Reader, call: Call<'_, 'v>) -> Option<Value<'v>> {
        if let ("Ref", [_, ..]) = (call.name, call.arguments) {
            let named = self.schemas.named.borrow().get(&self.first_argument(call).text()?).copied();
            let target = named??;
            // The target is being made, so it is read only when something reaches it.
            let mut reference = Schema::new(reader, call.site, Form::Union([target].into()));
            call.arguments.get(1).into_iter().for_each(|&options| self.add_options(&mut reference, options));
            return Some(self.schemas.value(reference));
        }
        let schema = match self.typebox_schema(reader, call) {
            Ok(made) => {
                let (mut schema, used) = made?;
                call.arguments.get(used).into_iter().for_each(|&options| self.add_options(&mut schema, options));
                schema
            }
            Err(cause) => Schema::unread(reader, cause),
        };
        Some(self.schemas.value(schema))
    }

    /// With the position of its options among the arguments.
    fn typebox_schema(&self, reader: Reader, call: Call<'_, 'v>) -> Known<'v, Option<(Schema<'v>, usize)>> {
        const NO_OPTIONS: usize = usize::MAX;
        let new = |form| Schema::new(reader, call.site, form);
        let copy = |part| self.copy_of(part, reader);
        Ok(Some(match (call.name, call.arguments) {
            (name, _) if let Some(leaf) = leaf(reader, name, call.site) => (leaf, 0),
            ("Literal", &[value, ..]) => (new(Literals::of([value])), 1),
            ("Enum", &[values, ..]) => (self.enumeration(reader, values, call.site), 1),
            ("Array", &[element, ..]) => (new(Form::Array(element)), 1),
            ("Tuple", &[elements, ..]) => (new(Form::Tuple { elements: self.schema_list(elements)?, rest: None }), 1),
            ("Object", [fields, ..]) => (new(Form::Object { fields: self.fields_in(Some(fields))?, rest: None }), 1),
            ("Record", &[key, value, ..]) => (new(self.typebox_record(reader, key, value, call)?), 2),
            ("Union" | "Intersect", &[members, ..]) => match &*self.schema_list(members)? {
                &[only] if reader.is_first_edition() => (copy(only), 1),
                members if call.name == "Union" => (new(Form::Union(members.into())), 1),
                members => (new(self.intersection_of(members, &new(Form::Never))), 1),
            },
            ("TemplateLiteral", &[parts, ..]) => (new(Form::Template(self.schema_list(parts)?)), 1),
            ("Optional", &[inner, flag]) if !Self::truth(self.force(flag))? => {
                (new(Form::Wrapped(Wrapper::NonOptional, inner)), NO_OPTIONS)
            }
            ("Optional" | "ReadonlyOptional", &[inner, ..]) => {
                (new(Form::Wrapped(Wrapper::ExactOptional, inner)), NO_OPTIONS)
            }
            ("Readonly" | "Immutable", &[inner, ..]) => (copy(inner), NO_OPTIONS),
            ("ReadonlyObject" | "ReadonlyType", &[inner, ..]) => (copy(inner), 1),
            ("Refine", &[inner, ..]) => (copy(inner).with(Effect::Refinement, call.site), NO_OPTIONS),
            ("Transform" | "Codec" | "Decode" | "Encode", &[inner, ..]) => {
                let mut codec = new(Form::Pipe(inner, self.schemas.lazy(new(Form::Transform))));
                let message = "nothing decodes this value: a call is only held against the JSON Schema".into();
                codec.gaps.push(Gap { site: call.site, message, narrows: false });
                (codec, NO_OPTIONS)
            }
            ("With" | "Options", &[inner, options]) => (self.with_keywords(copy(inner), options), NO_OPTIONS),
            ("Unsafe", &[written]) => (self.unsafe_schema(reader, written, call.site)?, NO_OPTIONS),
            ("Recursive", &[make, ..]) => {
                let made = |this| Schema::clone(&self.schemas.get(self.as_schema(self.apply(make, &[this]), reader)));
                (self.schemas.recursive(reader, call.site, made), 1)
            }
            ("Cyclic", &[definitions, name, ..]) => {
                let (definitions, name) = (self.entries(self.force(definitions))?, self.text(self.force(name))?);
                for (name, schema) in definitions.iter().cloned() {
                    self.schemas.named.borrow_mut().entry(name).and_modify(|it| *it = None).or_insert(Some(schema));
                }
                let root = definitions.into_iter().find(|it| it.0 == name).ok_or(Value::unknown(call.site))?;
                (new(Form::Union([root.1].into())), 2)
            }
            _ => return self.typebox_derived(reader, call),
        }))
    }

    /// The builder of a codec, which is the schema already.
    pub(super) fn typebox_method(&self, id: SchemaId, call: Call<'_, 'v>) -> Value<'v> {
        let is_builder = matches!((call.name, &self.schemas.get(id).form), ("Decode" | "Encode", Form::Pipe(..)));
        Value { site: call.site, kind: if is_builder { Kind::Schema(id) } else { Kind::Unknown } }
    }

    pub(super) fn typebox_member(&self, schema: &Schema<'v>, name: &str, site: Site) -> Value<'v> {
        let kind = match (name, &schema.form) {
            // Being optional is a mark on the schema itself.
            (_, &Form::Wrapped(_, inner)) => return self.member(self.force(inner), name, site),
            ("properties", Form::Object { fields, .. }) => Kind::Object(Object::clone(fields)),
            ("anyOf", Form::Union(parts)) | ("items", Form::Tuple { elements: parts, .. }) => {
                Kind::Array(parts.to_vec())
            }
            ("items", &Form::Array(element)) => return self.force(element),
            ("const", Form::Literals(literals)) if let [(_, only)] = literals.values[..] => return self.force(only),
            _ => Kind::Unknown,
        };
        Value { site, kind }
    }

    fn add_options(&self, schema: &mut Schema<'v>, options: Lazy<'v>) {
        let given = |name| self.option(Some(&options), name).ok().flatten();
        let mut taken = smallvec::SmallVec::<[&str; 2]>::new();
        match &mut schema.form {
            Form::Object { rest, .. } if let Some(other) = given("additionalProperties") => {
                let made = |form| self.schemas.lazy(Schema::new(schema.reader, other.site, form));
                *rest = Some(match other.kind {
                    Kind::Boolean(false) => made(Form::Never),
                    Kind::Boolean(true) => made(Form::Unknown),
                    _ => self.keep(other),
                });
                taken.push("additionalProperties");
            }
            Form::Record { keys, .. }
                if given("additionalProperties").is_some_and(|it| matches!(it.kind, Kind::Boolean(false))) =>
            {
                *keys = super::Coverage::All;
                taken.push("additionalProperties");
            }
            // Objects are shown as closed in any case.
            Form::Object { .. } | Form::Intersection(..)
                if given("unevaluatedProperties").is_some_and(|it| matches!(it.kind, Kind::Boolean(false))) =>
            {
                taken.push("unevaluatedProperties");
            }
            Form::String | Form::Number | Form::Unknown if let Some(values) = given("enum") => {
                let listed = self.enumeration(schema.reader, self.keep(values), schema.site);
                schema.gaps.extend(listed.gaps);
                schema.form = listed.form;
                taken.push("enum");
            }
            _ => {}
        }
        self.add_metadata(schema, options, &taken);
    }

    /// These options replace the schema's own, where others only add to them.
    pub(super) fn with_keywords(&self, mut schema: Schema<'v>, options: Lazy<'v>) -> Schema<'v> {
        if let (Kind::Object(given), Some(_)) = (self.force(options).kind, &schema.facets) {
            let bounds: &mut Bounds = &mut schema.facets().bounds;
            given
                .fields()
                .into_iter()
                .filter_map(|it| crate::facets::Keyword::named(it.0))
                .for_each(|it| it.clear(bounds));
        }
        self.add_options(&mut schema, options);
        schema
    }

    /// A schema with a type of its author's choice. It is another schema, or the JSON Schema of a primitive.
    fn unsafe_schema(&self, reader: Reader, written: Lazy<'v>, site: Site) -> Known<'v, Schema<'v>> {
        let mut keywords = match self.force(written) {
            Value { kind: Kind::Schema(_), .. } => return Ok(self.copy_of(written, reader)),
            Value { kind: Kind::Object(object), .. } if let Some(copy) = self.spread_copy(&object, site) => {
                return Ok(copy);
            }
            Value { kind: Kind::Object(keywords), .. } if keywords.doubt().is_none() => keywords,
            other => return Err(other.unusable()),
        };
        let name = match self.option(Some(&written), "type")?.map(|it| self.text(it)).transpose()?.as_deref() {
            None => "Unknown",
            Some("string") => "String",
            Some("number") => "Number",
            Some("integer") => "Integer",
            Some("boolean") => "Boolean",
            Some(_) => "",
        };
        let mut schema = leaf(reader, name, site).ok_or(Value::unknown(site))?;
        keywords.0.retain(|member| member.name().is_none_or(|name| name != "type"));
        self.add_options(&mut schema, self.keep(Value { site, kind: Kind::Object(keywords) }));
        Ok(schema)
    }
}

fn leaf<'v>(reader: Reader, name: &str, site: Site) -> Option<Schema<'v>> {
    let form = match name {
        "String" => Form::String,
        "Number" | "Integer" => Form::Number,
        "Boolean" => Form::Boolean,
        "Null" => Form::Null,
        "Undefined" => Form::Undefined,
        "Void" => Form::Void,
        "Any" => Form::Any,
        "Unknown" => Form::Unknown,
        "Never" => Form::Never,
        "BigInt" | "Symbol" => Form::Foreign(name.to_lowercase().into()),
        "Date" | "Uint8Array" => Form::Foreign(name.into()),
        _ => return None,
    };
    let mut schema = Schema::new(reader, site, form);
    if name == "Integer" {
        schema.facets().bounds.number.is_integer = true;
    }
    Some(schema)
}

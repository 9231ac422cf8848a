//! Where libraries disagree on what one [`Form`](super::Form) means. A reader states it here, as data.

use super::Side;

pub(crate) struct Rules {
    /// For messages.
    pub name: &'static str,
    /// The names under which the library exports itself.
    pub own_names: &'static [&'static str],
    /// The types that give the values of a schema, as in `Infer<typeof schema>`.
    pub inferring_types: &'static [(&'static str, Side)],
    /// The types that annotate any schema, each with the places of the input and the output among its arguments.
    pub annotations: &'static [(&'static str, usize, usize)],
    /// The type that annotates an object schema, whose first argument is the type of its fields' schemas.
    pub object_annotation: Option<&'static str>,
    /// The methods that wrap or describe any schema, even one that can't be read.
    pub wrapping_methods: &'static [&'static str],
    pub presence: Presence,
    /// A custom schema is `any` unless it states a type, and a coercion has the type of its result on both sides.
    pub has_loose_types: bool,
    /// The elements at the end of a tuple may be left out, as fields may.
    pub has_optional_elements: bool,
    /// A record's key is read as a number for a schema that wants one.
    pub has_numeric_keys: bool,
    /// A closed object in an intersection takes the fields of the other side.
    pub shares_fields: bool,
    /// A schema is itself a JSON Schema, and no Standard Schema.
    pub is_json: bool,
}

/// What lets a field be left out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Presence {
    /// Its outermost wrapper.
    Outermost,
    /// Any wrapper, also inside a union.
    Wrappers,
    /// That it takes `undefined`, as `any` does.
    Undefined,
}

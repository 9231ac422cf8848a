//! The zod reader: what zod 3, zod 4 and zod/mini would build from a chain of calls, without running any.
//!
//! A [`Schema`] is a value of the constant evaluator, and its parts are read only when something reaches them.
//! `eval/zod` makes a type of it. Whatever can't be known is a [`Gap`] of the one schema that it concerns.

mod presence;
mod regex;
mod table;
mod templates;
mod zod;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use toolc_syntax::{Name, Type};

pub use self::table::Library;
use crate::constants::{Evaluator, Kind, Lazy, Object, Value};
use crate::{Facets, Fault, Site};

/// zod/mini is zod 4 with functions in place of methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Three,
    Four,
}

/// Which of a schema's sets of values is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    /// The JSON that a model should send to an exported schema, which runs on each call.
    Sent,
    /// `z.input`
    Input,
    /// `z.infer` and `z.output`
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SchemaId(u32);

#[derive(Clone)]
pub(crate) struct Schema<'v> {
    pub site: Site,
    pub dialect: Dialect,
    pub form: Form<'v>,
    pub facets: Option<Arc<Facets>>,
    pub effects: Vec<(Effect, Site)>,
    pub gaps: Vec<Gap>,
    /// What is wrong with it as it is written, though all of it is known.
    pub mistakes: Vec<Fault>,
    /// Later checks see the text without the spaces around it.
    is_trimmed: bool,
}

#[derive(Clone)]
pub(crate) enum Form<'v> {
    /// Not a schema that the reader knows. It holds the value at fault.
    Unread(Rc<Value<'v>>),
    Any,
    Unknown,
    Never,
    Null,
    Undefined,
    Void,
    Boolean,
    Number,
    String,
    /// A type with no JSON form, by its name in TypeScript.
    Foreign(Name),
    /// Converts what it is given to a value of this form.
    Coerced(Rc<Form<'v>>),
    Literals(Rc<Literals<'v>>),
    Template(Rc<[Lazy<'v>]>),
    Array(Lazy<'v>),
    Tuple {
        elements: Rc<[Lazy<'v>]>,
        rest: Option<Lazy<'v>>,
    },
    /// `rest` takes the other keys.
    Object {
        fields: Rc<Object<'v>>,
        rest: Option<Lazy<'v>>,
    },
    Record {
        key: Option<Lazy<'v>>,
        value: Lazy<'v>,
        is_partial: bool,
    },
    Union(Rc<[Lazy<'v>]>),
    Intersection(Lazy<'v>, Lazy<'v>),
    Wrapped(Wrapper, Lazy<'v>),
    /// A function of the user's, from any value to one of an unknown type.
    Transform,
    Pipe(Lazy<'v>, Lazy<'v>),
    /// The function that makes the schema.
    Deferred(Lazy<'v>),
    /// `z.custom<T>(test)`
    Custom {
        ty: Option<&'v Type>,
        has_test: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wrapper {
    Optional,
    Nullable,
    NonOptional,
    Default,
    Catch,
}

pub(crate) struct Literals<'v> {
    /// Each with its key in `.enum`.
    pub values: Vec<(Name, Lazy<'v>)>,
    /// The object that lists them, which may be one of TypeScript's enums.
    pub source: Option<Lazy<'v>>,
}

/// What only running a schema can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Default,
    Refinement,
    /// A refinement whose function is a type guard, and so changes the output type.
    Guard,
    Transform,
    Coercion,
}

/// Something that the author wrote and that no schema will show.
#[derive(Clone)]
pub(crate) struct Gap {
    pub site: Site,
    pub message: Rc<str>,
}

/// A call of one of zod's functions or methods.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a, 'v> {
    pub name: &'a str,
    pub arguments: &'a [Lazy<'v>],
    pub type_argument: Option<&'v Type>,
    /// Of the name.
    pub site: Site,
}

pub(crate) struct Schemas<'v>(RefCell<Vec<Rc<Schema<'v>>>>);

impl Default for Schemas<'_> {
    fn default() -> Self {
        Schemas(RefCell::new(Vec::with_capacity(48)))
    }
}

impl<'v> Schemas<'v> {
    pub fn get(&self, id: SchemaId) -> Rc<Schema<'v>> {
        self.0.borrow()[id.0 as usize].clone()
    }

    fn next(&self) -> SchemaId {
        SchemaId(self.0.borrow().len() as u32)
    }

    pub fn add(&self, schema: Schema<'v>) -> SchemaId {
        let id = self.next();
        self.0.borrow_mut().push(Rc::new(schema));
        id
    }

    fn lazy(&self, schema: Schema<'v>) -> Lazy<'v> {
        Lazy::schema(schema.site, self.add(schema))
    }

    fn value(&self, schema: Schema<'v>) -> Value<'v> {
        Value { site: schema.site, kind: Kind::Schema(self.add(schema)) }
    }
}

impl<'v> Schema<'v> {
    pub fn new(dialect: Dialect, site: Site, form: Form<'v>) -> Self {
        Schema {
            site,
            dialect,
            form,
            facets: None,
            effects: Vec::new(),
            gaps: Vec::new(),
            mistakes: Vec::new(),
            is_trimmed: false,
        }
    }

    fn unread(dialect: Dialect, cause: Value<'v>) -> Self {
        Schema::new(dialect, cause.site, Form::Unread(Rc::new(cause)))
    }

    fn facets(&mut self) -> &mut Facets {
        Arc::make_mut(self.facets.get_or_insert_default())
    }

    fn with(mut self, effect: Effect, site: Site) -> Self {
        self.effects.push((effect, site));
        self
    }

    /// Whether a check may see another value than the one that was sent.
    fn is_rewritten(&self) -> bool {
        self.effects.iter().any(|&(effect, _)| effect == Effect::Transform)
    }

    /// `subject` is what can't be known, as in "the argument of `max`".
    fn lacks(&mut self, subject: impl std::fmt::Display, site: Site) {
        let message = format!("{subject} can't be known without running the code, so the schema leaves it out");
        self.gaps.push(Gap { site, message: message.into() });
    }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The schema that `part` is. `dialect` is that of the schema which holds it.
    pub(crate) fn schema_at(&self, part: Lazy<'v>, dialect: Dialect) -> SchemaId {
        self.as_schema(self.force(part), dialect)
    }

    pub(crate) fn as_schema(&self, value: Value<'v>, dialect: Dialect) -> SchemaId {
        const WRAPPERS: [&str; 7] = ["optional", "nullable", "nullish", "default", "describe", "meta", "array"];
        match &value.kind {
            Kind::Schema(id) => return *id,
            // In `unknown.optional().describe("…")`, only the receiver is unknown.
            Kind::Call { callee, arguments }
                if let Some((receiver, name)) = callee.as_member()
                    && WRAPPERS.contains(&name.as_str())
                    && self.other_library(&value).is_none() =>
            {
                let call = Call { name, arguments, type_argument: None, site: value.site };
                let wrapped =
                    self.nested(value.site, || Ok(self.schema_method(self.schema_at(receiver, dialect), call)));
                if let Kind::Schema(id) = wrapped.kind {
                    return id;
                }
            }
            _ => {}
        }
        self.schemas.add(Schema::unread(dialect, value))
    }

    /// The schema that `part` of `whole` is.
    pub(crate) fn part(&self, whole: &Schema<'v>, part: Lazy<'v>) -> Rc<Schema<'v>> {
        self.schemas.get(self.schema_at(part, whole.dialect))
    }

    /// What `z.preprocess` is given could be anything, so a model is shown what should come of it.
    pub(crate) fn sent_half(&self, pipe: &Schema<'v>, first: Lazy<'v>, second: Lazy<'v>) -> Lazy<'v> {
        if matches!(self.part(pipe, first).form, Form::Transform) { second } else { first }
    }

    /// What the function of `z.lazy` makes.
    pub(crate) fn deferred(&self, whole: &Schema<'v>, function: Lazy<'v>) -> SchemaId {
        self.as_schema(self.apply(function, &[]), whole.dialect)
    }
}

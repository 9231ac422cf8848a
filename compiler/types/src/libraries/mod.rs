//! Schemas as libraries build them, in one model, learned without running any call.
//!
//! A [`Schema`] is a value of the constant evaluator, and its parts are read only when something reaches them.
//! `eval/schemas` makes a type of it. Whatever can't be known is a [`Gap`] of the one schema that it concerns.
//! Each library has a reader in a folder of its own, which `table` names. The other files here serve them all.

mod bounds;
mod defaults;
mod keys;
mod literals;
mod metadata;
mod objects;
mod pipes;
mod presence;
mod regex;
mod rules;
mod spreads;
mod strings;
mod table;
mod templates;
mod typebox;
mod valibot;
mod zod;

use std::cell::RefCell;
use std::fmt::Display;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use toolc_syntax::{Name, Type};

pub(crate) use self::literals::Literals;
pub(crate) use self::rules::{Presence, Rules};
pub(crate) use self::table::{CONVERSION_HELP, DATE_HELP, READ_LIBRARIES, SCHEMA_ADAPTERS, may_infer};
pub use self::table::{Library, Reader};
use crate::constants::{Evaluator, Kind, Known, Lazy, Object, Value};
use crate::{Facets, Fault, FaultKind, Site};

/// Which of a schema's sets of values is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    /// The JSON that a model should send to an exported schema, which runs on each call.
    Sent,
    /// The type of what goes in.
    Input,
    /// The type of what comes out.
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SchemaId(u32);

#[derive(Clone)]
pub(crate) struct Schema<'v> {
    pub site: Site,
    pub reader: Reader,
    pub form: Form<'v>,
    pub facets: Option<Arc<Facets>>,
    pub effects: Vec<(Effect, Site)>,
    pub gaps: Vec<Gap>,
    /// What is wrong with it as it is written, though all of it is known.
    pub mistakes: Vec<Fault>,
    /// Later checks see the text without the spaces around it.
    is_trimmed: bool,
    /// Later checks see the text in upper case, or with `false` in lower case.
    is_upper_case: Option<bool>,
    /// One check gave both bounds of its length.
    has_exact_length: bool,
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
    /// `rest` takes the other keys. Without one they are dropped, or at least not asked for.
    Object {
        fields: Rc<Object<'v>>,
        rest: Option<Lazy<'v>>,
    },
    Record {
        key: Option<Lazy<'v>>,
        value: Lazy<'v>,
        keys: Coverage,
    },
    Union(Rc<[Lazy<'v>]>),
    Intersection(Lazy<'v>, Lazy<'v>),
    Wrapped(Wrapper, Lazy<'v>),
    /// A function of the user's, from any value to one of an unknown type.
    Transform,
    Pipe(Lazy<'v>, Lazy<'v>),
    /// The function that makes the schema.
    Deferred(Lazy<'v>),
    /// What a function of the user's takes, with the type that they state.
    Custom {
        ty: Option<&'v Type>,
        has_test: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wrapper {
    Optional,
    /// It may be missing, but its type has no `undefined`.
    ExactOptional,
    Nullable,
    NonOptional,
    NonNull,
    /// A model must send it, though its type says otherwise.
    Demanded,
    /// Has a value in place of a missing one.
    Default,
    /// Has a value in place of `null`.
    NullDefault,
    /// Has a value in place of an invalid one.
    Catch,
    /// Like `Catch`, and its input type is `unknown`.
    CatchAny,
}

/// How a record treats its keys.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Coverage {
    /// Each that is listed must be there.
    All,
    Some,
    /// Like `All`, but a key that doesn't fit passes with any value.
    Loose,
}

/// What only running a schema can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Default,
    Refinement,
    /// A check of the library's own that no keyword can state, such as a checksum.
    Unstated,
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
    /// It may rule out values, as a bound does. False for a description.
    pub narrows: bool,
}

/// A call of one of a library's functions or methods.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a, 'v> {
    pub name: &'a str,
    pub arguments: &'a [Lazy<'v>],
    pub type_argument: Option<&'v Type>,
    /// Of the name.
    pub site: Site,
}

#[derive(Default)]
pub(crate) struct Schemas<'v> {
    all: RefCell<Vec<Rc<Schema<'v>>>>,
    /// Those that others refer to by a name. `None` where two have one name.
    named: RefCell<FxHashMap<Name, Option<Lazy<'v>>>>,
}

impl<'v> Schemas<'v> {
    pub fn get(&self, id: SchemaId) -> Rc<Schema<'v>> {
        self.all.borrow()[id.0 as usize].clone()
    }

    pub fn add(&self, schema: Schema<'v>) -> SchemaId {
        let mut all = self.all.borrow_mut();
        // Most tools have no schema, and the others would grow the list several times.
        if all.is_empty() {
            all.reserve(48);
        }
        all.push(Rc::new(schema));
        SchemaId(all.len() as u32 - 1)
    }

    fn replace(&self, id: SchemaId, schema: Schema<'v>) {
        self.all.borrow_mut()[id.0 as usize] = Rc::new(schema);
    }

    /// A schema that holds itself. `make` must not read what it is given.
    fn recursive(&self, reader: Reader, site: Site, make: impl FnOnce(Lazy<'v>) -> Schema<'v>) -> Schema<'v> {
        let id = self.add(Schema::unread(reader, Value::unknown(site)));
        let schema = make(Lazy::schema(site, id));
        self.replace(id, schema.clone());
        schema
    }

    fn lazy(&self, schema: Schema<'v>) -> Lazy<'v> {
        Lazy::schema(schema.site, self.add(schema))
    }

    fn value(&self, schema: Schema<'v>) -> Value<'v> {
        Value { site: schema.site, kind: Kind::Schema(self.add(schema)) }
    }
}

impl<'v> Schema<'v> {
    pub fn new(reader: Reader, site: Site, form: Form<'v>) -> Self {
        Schema {
            site,
            reader,
            form,
            facets: None,
            effects: Vec::new(),
            gaps: Vec::new(),
            mistakes: Vec::new(),
            is_trimmed: false,
            is_upper_case: None,
            has_exact_length: false,
        }
    }

    fn unread(reader: Reader, cause: Value<'v>) -> Self {
        Schema::new(reader, cause.site, Form::Unread(Rc::new(cause)))
    }

    pub fn rules(&self) -> &'static Rules {
        self.reader.rules()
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

    /// `subject` is the bound that can't be known, as in "this pattern".
    fn lacks(&mut self, subject: impl Display, site: Site) {
        self.leaves_out(format_args!("{subject} can't be known without running the code"), site, true);
    }

    fn lacks_argument(&mut self, call: Call, site: Site) {
        self.lacks(format_args!("the argument of `{}`", call.name), site);
    }

    /// Like [`Self::lacks`], for a description or other metadata, which rules out no value.
    fn lacks_label(&mut self, subject: impl Display, site: Site) {
        self.leaves_out(format_args!("{subject} can't be known without running the code"), site, false);
    }

    fn leaves_out(&mut self, cause: impl Display, site: Site, narrows: bool) {
        self.gaps.push(Gap { site, message: format!("{cause}, so the schema leaves it out").into(), narrows });
    }

    /// `cause` is a clause, such as "this object has no field `a`".
    fn throws(&mut self, cause: impl Display, help: &str, site: Site) {
        let message = format!("{cause}, so {} throws", self.rules().name);
        self.mistakes.push(Fault::new(FaultKind::BadSchema, message, help).at(site));
    }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The schema that `part` is. `reader` is that of the schema which holds it.
    pub(crate) fn schema_at(&self, part: Lazy<'v>, reader: Reader) -> SchemaId {
        self.as_schema(self.force(part), reader)
    }

    pub(crate) fn as_schema(&self, value: Value<'v>, reader: Reader) -> SchemaId {
        match &value.kind {
            Kind::Schema(id) => return *id,
            Kind::Object(object) if let Some(copy) = self.spread_copy(object, value.site) => {
                return self.schemas.add(copy);
            }
            // In `unknown.optional().describe("…")`, only the receiver is unknown.
            Kind::Call { callee, arguments }
                if let Some((receiver, name)) = callee.as_member()
                    && reader.rules().wrapping_methods.contains(&name.as_str())
                    && self.other_library(&value).is_none() =>
            {
                let call = Call { name, arguments, type_argument: None, site: value.site };
                let wrapped =
                    self.nested(value.site, || Ok(self.schema_method(self.schema_at(receiver, reader), call)));
                if let Kind::Schema(id) = wrapped.kind {
                    return id;
                }
            }
            _ => {}
        }
        self.schemas.add(Schema::unread(reader, value))
    }

    /// The schema that `part` of `whole` is.
    pub(crate) fn part(&self, whole: &Schema<'v>, part: Lazy<'v>) -> Rc<Schema<'v>> {
        self.schemas.get(self.schema_at(part, whole.reader))
    }

    /// What the function of a [`Form::Deferred`] makes.
    pub(crate) fn deferred(&self, whole: &Schema<'v>, function: Lazy<'v>) -> SchemaId {
        self.as_schema(self.apply(function, &[]), whole.reader)
    }

    fn first_argument(&self, call: Call<'_, 'v>) -> Value<'v> {
        call.arguments.first().map_or(Value::unknown(call.site), |&first| self.force(first))
    }

    /// The setting `name` among `options`, which may also be just a message.
    fn option(&self, options: Option<&Lazy<'v>>, name: &str) -> Known<'v, Option<Value<'v>>> {
        let setting = match options.map(|&options| self.force(options)) {
            Some(Value { kind: Kind::Object(options), .. }) => options.get(name).map_err(Value::unknown)?,
            _ => None,
        };
        Ok(setting.map(|it| self.force(it)).filter(|it| !matches!(it.kind, Kind::Undefined)))
    }

    /// The schemas in the array `list`.
    fn schema_list(&self, list: Lazy<'v>) -> Known<'v, Rc<[Lazy<'v>]>> {
        Ok(self.array(self.force(list))?.into())
    }

    /// `like` gives the reader and the place.
    fn intersection_of(&self, parts: &[Lazy<'v>], like: &Schema<'v>) -> Form<'v> {
        let made = |form| self.schemas.lazy(Schema::new(like.reader, like.site, form));
        match *parts {
            [] => Form::Never,
            [only] => Form::Union([only].into()),
            [first, ref between @ .., last] => Form::Intersection(
                between.iter().fold(first, |left, &right| made(Form::Intersection(left, right))),
                last,
            ),
        }
    }

    /// A copy of the schema that `part` is, to be changed.
    fn copy_of(&self, part: Lazy<'v>, reader: Reader) -> Schema<'v> {
        Schema::clone(&self.schemas.get(self.schema_at(part, reader)))
    }

    /// Answers a question whose `test` asks it of parts, within the evaluator's limits. `None` past those.
    fn verdict(&self, site: Site, test: impl FnOnce() -> bool) -> Option<bool> {
        let verdict = self.nested(site, || Ok(Value { site, kind: Kind::Boolean(test()) }));
        if let Kind::Boolean(verdict) = verdict.kind { Some(verdict) } else { None }
    }
}

impl<'v> Form<'v> {
    /// The class that `class` names.
    fn instance(class: Lazy<'v>) -> Self {
        match class.expr().map(|class| &class.kind) {
            Some(toolc_syntax::ExprKind::Identifier(name)) => Form::Foreign(name.clone()),
            _ => Form::Foreign("Object".into()),
        }
    }
}

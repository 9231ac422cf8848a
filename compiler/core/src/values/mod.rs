//! The constant evaluator: what a value is, learned without running the code.
//!
//! Members of arrays and objects stay unevaluated until they are read, so an unknown part matters only to its reader,
//! and no import is followed that nobody needs.

mod changes;
mod eval;

use rustc_hash::FxHashSet;
use serde_json::Value as Json;
use toolc_syntax::{Expr, Name};
use toolc_types::{FileId, Site};

pub(crate) use self::eval::Evaluator;

#[derive(Clone, Debug)]
pub(crate) struct Value<'db> {
    /// Where the value is written, which also tells one object from another. For an unknown one, the part at fault.
    pub(crate) site: Site,
    pub(crate) kind: Kind<'db>,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind<'db> {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(Name),
    Array(Vec<Lazy<'db>>),
    Object(Object<'db>),
    Function,
    /// `import * as`
    Module(FileId),
    /// An export of the SDK, or with `None` the SDK itself. It is known by name, so it need not be installed.
    Sdk(Option<Name>),
    /// `agent(config)`
    Agent(Option<Lazy<'db>>),
    /// The result of any other call, which is unknown.
    Call {
        callee: Lazy<'db>,
        arguments: Vec<Lazy<'db>>,
    },
    /// `new callee(…)`, which is unknown.
    New {
        callee: Lazy<'db>,
    },
    /// The value comes from this file, which is unreadable or has a syntax error.
    Broken(FileId),
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lazy<'db> {
    pub(crate) file: FileId,
    pub(crate) expr: &'db Expr,
}

impl Lazy<'_> {
    pub(crate) fn site(self) -> Site {
        Site { file: self.file, node: self.expr.id }
    }
}

/// Members as they are written. A later one wins.
#[derive(Clone, Debug, Default)]
pub(crate) struct Object<'db>(pub(crate) Vec<Member<'db>>);

#[derive(Clone, Debug)]
pub(crate) enum Member<'db> {
    Field {
        name: Name,
        key: Site,
        value: Lazy<'db>,
    },
    /// A field of an object that is spread on an unknown condition, which is at `cause`.
    Conditional {
        name: Name,
        cause: Site,
    },
    /// A spread or a computed key that could set any field.
    Unknown(Site),
}

impl<'db> Object<'db> {
    /// The field called `name`, or as an error the place that keeps it from being known.
    pub(crate) fn get(&self, name: &str) -> Result<Option<Lazy<'db>>, Site> {
        Self::last(self.0.iter(), name)
    }

    /// Like [`Self::get`], but supposes that no unknown spread sets the field.
    pub(crate) fn get_written(&self, name: &str) -> Result<Option<Lazy<'db>>, Site> {
        Self::last(self.0.iter().filter(|member| !matches!(member, Member::Unknown(_))), name)
    }

    /// The fields that are sure to be there, each with its key and last value, in the order of those.
    pub(crate) fn fields(&self) -> Vec<(&Name, Site, Lazy<'db>)> {
        let mut seen = FxHashSet::default();
        let fields = self.0.iter().rev().filter_map(|member| match member {
            Member::Field { name, key, value } => seen.insert(name).then_some((name, *key, *value)),
            Member::Conditional { .. } | Member::Unknown(_) => None,
        });
        let mut fields: Vec<_> = fields.collect();
        fields.reverse();
        fields
    }

    /// A place that may add or replace fields.
    pub(crate) fn doubt(&self) -> Option<Site> {
        self.0.iter().find_map(|member| match member {
            Member::Field { .. } => None,
            Member::Conditional { cause, .. } | Member::Unknown(cause) => Some(*cause),
        })
    }

    fn last<'a>(
        members: impl DoubleEndedIterator<Item = &'a Member<'db>>,
        wanted: &str,
    ) -> Result<Option<Lazy<'db>>, Site>
    where
        'db: 'a,
    {
        let found = members.rev().find_map(|member| match member {
            Member::Field { name, value, .. } => (name == wanted).then_some(Ok(*value)),
            Member::Conditional { name, cause } => (name == wanted).then_some(Err(*cause)),
            Member::Unknown(cause) => Some(Err(*cause)),
        });
        found.transpose()
    }
}

impl Value<'_> {
    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self.kind, Kind::Unknown | Kind::Broken(_) | Kind::Call { .. } | Kind::New { .. })
    }

    pub(crate) fn may_be_function(&self) -> bool {
        self.is_unknown() || matches!(self.kind, Kind::Function | Kind::Sdk(_))
    }

    /// What kind of value it is, for a message.
    pub(crate) fn noun(&self) -> &'static str {
        match self.kind {
            Kind::Undefined => "missing",
            Kind::Null => "`null`",
            Kind::Boolean(_) => "a boolean",
            Kind::Number(_) => "a number",
            Kind::String(_) => "a string",
            Kind::Array(_) => "an array",
            Kind::Function => "a function",
            Kind::Agent(_) => "an agent",
            _ => "an object",
        }
    }

    fn is_truthy(&self) -> Option<bool> {
        match &self.kind {
            _ if self.is_unknown() => None,
            Kind::Undefined | Kind::Null => Some(false),
            Kind::Boolean(value) => Some(*value),
            Kind::Number(value) => Some(*value != 0.0 && !value.is_nan()),
            Kind::String(text) => Some(!text.is_empty()),
            _ => Some(true),
        }
    }

    /// What `String(value)` gives for a primitive.
    fn text(&self) -> Option<Name> {
        Some(match &self.kind {
            Kind::Undefined => "undefined".into(),
            Kind::Null => "null".into(),
            Kind::Boolean(value) => value.to_string().into(),
            Kind::Number(value) => toolc_syntax::Number::new(*value).to_string().into(),
            Kind::String(text) => text.clone(),
            _ => return None,
        })
    }
}

const MAX_JSON_DEPTH: usize = 100;

impl<'db> Evaluator<'_, 'db> {
    /// The value as JSON, if all of it is known and is JSON.
    pub(crate) fn json(&self, value: &Value<'db>) -> Option<Json> {
        self.json_within(value, MAX_JSON_DEPTH)
    }

    fn json_within(&self, value: &Value<'db>, depth: usize) -> Option<Json> {
        let inner = |lazy: &Lazy<'db>| self.json_within(&self.force(*lazy), depth.checked_sub(1)?);
        Some(match &value.kind {
            Kind::Null => Json::Null,
            Kind::Boolean(value) => Json::Bool(*value),
            Kind::Number(_) => serde_json::from_str(&value.text()?).ok()?,
            Kind::String(text) => text.as_str().into(),
            Kind::Array(elements) => elements.iter().map(inner).collect::<Option<_>>()?,
            Kind::Object(object) => {
                let fields = object.0.iter().map(|member| match member {
                    Member::Field { name, value, .. } => Some((name.to_string(), inner(value)?)),
                    Member::Conditional { .. } | Member::Unknown(_) => None,
                });
                Json::Object(fields.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}

//! Values, as far as they are known.

use rustc_hash::{FxHashMap, FxHashSet};
use toolc_syntax::{Doc, Expr, ExprKind, Name, Number};

use super::heap::CellId;
use super::{Closure, Library, Scope};
use crate::libraries::SchemaId;
use crate::{FileId, Site};

#[derive(Clone, Debug)]
pub struct Value<'v> {
    /// Where the value is written. For an unknown one, the part at fault.
    pub site: Site,
    pub kind: Kind<'v>,
}

#[derive(Clone, Debug)]
pub enum Kind<'v> {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(Name),
    Regex {
        source: Name,
        flags: Name,
    },
    Array(Vec<Lazy<'v>>),
    Object(Object<'v>),
    /// An array, an object or a set that has an identity. Readers never see one: they get its contents.
    Cell(CellId),
    /// A built-in such as `Object.keys`, by its path. To readers it is unknown.
    Global(Name),
    /// With `None`, a class.
    Function(Option<Closure<'v>>),
    /// `import * as`
    Module(FileId),
    /// An export of the SDK, or with `None` the SDK itself. It is known by name, so it need not be installed.
    Sdk(Option<Name>),
    /// `agent(config)`
    Agent(Option<Lazy<'v>>),
    /// An export of a known library, such as `coerce.number`, or with an empty path the library itself.
    Library(Library, Name),
    /// A schema that the reader of its library has made.
    Schema(SchemaId),
    /// The result of any other call, which is unknown.
    Call {
        callee: Lazy<'v>,
        arguments: Vec<Lazy<'v>>,
    },
    /// `new callee(…)`, which is unknown.
    New {
        callee: Lazy<'v>,
    },
    /// The value comes from this file, which is unreadable or has a syntax error.
    Broken(FileId),
    Unknown,
}

/// A value that is evaluated when it is read.
#[derive(Clone, Copy, Debug)]
pub struct Lazy<'v> {
    pub(super) site: Site,
    pub(super) source: Source<'v>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Source<'v> {
    Expr(&'v Expr, Scope),
    /// A position in the evaluator's list.
    Made(u32),
    Schema(SchemaId),
}

impl<'v> Lazy<'v> {
    pub(crate) fn written(expr: &'v Expr, scope: Scope) -> Self {
        Lazy { site: scope.site(expr.id), source: Source::Expr(expr, scope) }
    }

    pub(crate) fn schema(site: Site, id: SchemaId) -> Self {
        Lazy { site, source: Source::Schema(id) }
    }

    /// Whether both are the very same member.
    pub(crate) fn is(self, other: Lazy<'v>) -> bool {
        match (self.source, other.source) {
            (Source::Expr(own, scope), Source::Expr(other, its)) => std::ptr::eq(own, other) && scope == its,
            (Source::Made(own), Source::Made(other)) => own == other,
            (Source::Schema(own), Source::Schema(other)) => own == other,
            _ => false,
        }
    }

    /// The getter that it is the result of.
    pub(crate) fn getter(self) -> Option<Closure<'v>> {
        let Source::Expr(Expr { kind: ExprKind::Getter(signature), .. }, scope) = self.source else { return None };
        Some(Closure { signature, scope })
    }

    pub fn site(self) -> Site {
        self.site
    }

    /// The expression, if it is written outside any function.
    pub fn expr(self) -> Option<&'v Expr> {
        let Source::Expr(expr, scope) = self.source else { return None };
        (scope == Scope::of(scope.file)).then_some(expr)
    }

    /// The two sides of `receiver.name`.
    pub(crate) fn as_member(self) -> Option<(Lazy<'v>, &'v Name)> {
        let Source::Expr(expr, scope) = self.source else { return None };
        let (object, index) = expr.as_member()?;
        let ExprKind::String(name) = &index.kind else { return None };
        Some((Lazy::written(object, scope), name))
    }
}

/// Members as they are written. A later one wins.
#[derive(Clone, Debug, Default)]
pub struct Object<'v>(pub Vec<Member<'v>>);

#[derive(Clone, Debug)]
pub enum Member<'v> {
    Field {
        name: Name,
        key: Site,
        doc: Option<&'v std::sync::Arc<Doc>>,
        value: Lazy<'v>,
    },
    /// A field of an object that is spread on an unknown condition, which is at `cause`.
    Conditional {
        name: Name,
        cause: Site,
    },
    /// A spread or a computed key that could set any field.
    Unknown(Site),
}

impl<'v> Member<'v> {
    pub(crate) fn field(name: impl Into<Name>, value: Lazy<'v>) -> Self {
        Member::Field { name: name.into(), key: value.site, doc: None, value }
    }

    pub(crate) fn name(&self) -> Option<&Name> {
        match self {
            Member::Field { name, .. } | Member::Conditional { name, .. } => Some(name),
            Member::Unknown(_) => None,
        }
    }
}

impl<'v> Object<'v> {
    /// The field called `name`, or as an error the place that keeps it from being known.
    pub fn get(&self, name: &str) -> Result<Option<Lazy<'v>>, Site> {
        Self::last(self.0.iter(), name)
    }

    /// Like [`Self::get`], but supposes that no unknown spread sets the field.
    pub fn get_written(&self, name: &str) -> Result<Option<Lazy<'v>>, Site> {
        Self::last(self.0.iter().filter(|member| !matches!(member, Member::Unknown(_))), name)
    }

    /// The fields that are sure to be there, each with its key and last value, in the order of those.
    pub fn fields(&self) -> Vec<(&Name, Site, Lazy<'v>)> {
        let mut seen = FxHashSet::default();
        let fields = self.0.iter().rev().filter_map(|member| match member {
            Member::Field { name, key, value, .. } => seen.insert(name).then_some((name, *key, *value)),
            Member::Conditional { .. } | Member::Unknown(_) => None,
        });
        let mut fields: Vec<_> = fields.collect();
        fields.reverse();
        fields
    }

    /// With one member for each name: the last, in the place of the first, as JavaScript has it.
    pub(crate) fn settled(self) -> Self {
        const FEW: usize = 16;
        let is_repeat = |at: usize| self.0[..at].iter().any(|earlier| earlier.name() == self.0[at].name());
        if self.0.len() <= FEW && !(1..self.0.len()).any(is_repeat) {
            return self;
        }
        let (mut members, mut positions) = (Vec::with_capacity(self.0.len()), FxHashMap::default());
        for member in self.0 {
            match *positions.entry(member.name().cloned()).or_insert(members.len()) {
                new if new == members.len() => members.push(member),
                earlier => members[earlier] = member,
            }
        }
        Object(members)
    }

    /// A place that may add or replace fields.
    pub fn doubt(&self) -> Option<Site> {
        self.0.iter().find_map(|member| match member {
            Member::Field { .. } => None,
            Member::Conditional { cause, .. } | Member::Unknown(cause) => Some(*cause),
        })
    }

    fn last<'a>(
        members: impl DoubleEndedIterator<Item = &'a Member<'v>>,
        wanted: &str,
    ) -> Result<Option<Lazy<'v>>, Site>
    where
        'v: 'a,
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
    pub(crate) fn unknown(site: Site) -> Self {
        Value { site, kind: Kind::Unknown }
    }

    pub(super) fn undefined(site: Site) -> Self {
        Value { site, kind: Kind::Undefined }
    }

    pub(crate) fn is_nullish(&self) -> bool {
        matches!(self.kind, Kind::Undefined | Kind::Null)
    }

    /// What stands for an operand that is unknown, or of a kind that its operator can't use.
    pub(crate) fn unusable(self) -> Self {
        if matches!(self.kind, Kind::Broken(_)) { self } else { Value::unknown(self.site) }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.kind, Kind::Unknown | Kind::Broken(_) | Kind::Call { .. } | Kind::New { .. })
            || matches!(self.kind, Kind::Library(..) | Kind::Global(_))
    }

    pub fn may_be_function(&self) -> bool {
        self.is_unknown() || matches!(self.kind, Kind::Function(_) | Kind::Sdk(_))
    }

    /// What kind of value it is, for a message.
    pub fn noun(&self) -> &'static str {
        match self.kind {
            Kind::Undefined => "missing",
            Kind::Null => "`null`",
            Kind::Boolean(_) => "a boolean",
            Kind::Number(_) => "a number",
            Kind::String(_) => "a string",
            Kind::Regex { .. } => "a regular expression",
            Kind::Array(_) => "an array",
            Kind::Function(_) => "a function",
            Kind::Agent(_) => "an agent",
            Kind::Schema(_) => "a schema",
            _ => "an object",
        }
    }

    pub(crate) fn is_truthy(&self) -> Option<bool> {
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
    pub(crate) fn text(&self) -> Option<Name> {
        Some(match &self.kind {
            Kind::Undefined => "undefined".into(),
            Kind::Null => "null".into(),
            Kind::Boolean(value) => value.to_string().into(),
            Kind::Number(value) => Number::new(*value).to_string().into(),
            Kind::String(text) => text.clone(),
            _ => return None,
        })
    }
}

//! Reading the members of a value.

use toolc_syntax::{Expr, ExprKind, Name, Property};

use super::heap::{CellId, Contents};
use super::{Closure, Evaluator, Kind, Known, Lazy, Library, Member, Scope, Value};
use crate::Site;

/// What every object has, and no literal spells.
pub(super) fn is_inherited(name: &str) -> bool {
    matches!(name, "constructor" | "hasOwnProperty" | "isPrototypeOf" | "propertyIsEnumerable" | "valueOf")
        || matches!(name, "toString" | "toLocaleString" | "__proto__" | "__defineGetter__" | "__defineSetter__")
        || matches!(name, "__lookupGetter__" | "__lookupSetter__")
}

/// The position that `name` is the key of.
pub(super) fn as_index(name: &str) -> Option<usize> {
    let is_plain = name == "0" || name.starts_with(|first| matches!(first, '1'..='9'));
    name.parse::<u32>().ok().filter(|&index| is_plain && index != u32::MAX).map(|index| index as usize)
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// `object[name]`, written at `site`.
    pub fn member(&self, object: Value<'v>, name: &str, site: Site) -> Value<'v> {
        self.view(self.read(self.adopted(object), name, site))
    }

    /// An agent has the fields of its argument. Any other value stays as it is.
    pub fn settings_of(&self, value: Value<'v>) -> Value<'v> {
        self.view(self.unwrapped_agent(value))
    }

    pub(super) fn unwrapped_agent(&self, value: Value<'v>) -> Value<'v> {
        let Kind::Agent(Some(config)) = value.kind else { return value };
        self.nested(value.site, || Ok(self.unwrapped_agent(self.load(config))))
    }

    /// The array or the object that `value` is, or that a known function such as `agent` or `tool` has made it of.
    pub(super) fn cell_of(&self, value: &Value<'v>) -> Option<CellId> {
        let inner = match &value.kind {
            &Kind::Cell(id) => return Some(id),
            &Kind::Agent(config) => config?,
            Kind::Call { callee, arguments } if returns_argument(&self.load(*callee)) => {
                let is_last = matches!(self.load(*callee).kind, Kind::Library(Library::LangChain, _));
                *if is_last { arguments.last() } else { arguments.first() }?
            }
            _ => return None,
        };
        self.deeper(value.site, || Ok(self.cell_of(&self.load(inner)))).ok()?
    }

    pub(super) fn indexed(&self, object: Value<'v>, index: &'v Expr, scope: Scope, site: Site) -> Known<'v, Value<'v>> {
        if let ExprKind::String(name) = &index.kind {
            return Ok(self.read(object, name, site));
        }
        let name = self.text(self.evaluate(index, scope)).inspect_err(|_| self.escape_parts(&object, site))?;
        Ok(self.read(object, &name, site))
    }

    pub(super) fn read(&self, object: Value<'v>, name: &str, site: Site) -> Value<'v> {
        let object = self.unwrapped_agent(object);
        if self.survey.is_some()
            && let Some(member) = self.surveyed_member(&object, name, site)
        {
            return member;
        }
        let kind = match &object.kind {
            &Kind::Cell(id) => match self.field(id, name, site) {
                Ok(Some(field)) if let Some(getter) = field.getter() => return self.got(getter, object, field.site()),
                Ok(Some(field)) => return self.load(field),
                Ok(None) if is_inherited(name) => Kind::Unknown,
                Ok(None) => Kind::Undefined,
                Err(unknown) => return unknown,
            },
            Kind::String(text) => super::builtins::string_member(text, name),
            Kind::Regex { source, .. } if name == "source" => Kind::String(source.clone()),
            &Kind::Module(file) => return self.exported(file, name, site),
            Kind::Global(path) => super::builtins::global_member(path, name),
            Kind::Sdk(None) => Kind::Sdk(Some(name.into())),
            Kind::Library(library, path) if !library.has(path, name) => Kind::Unknown,
            Kind::Library(library, path) => Kind::Library(*library, library.member(path, name)),
            &Kind::Schema(schema) => return self.adopted(self.schema_member(schema, name, site)),
            Kind::Broken(_) => return object,
            _ if let Some(library) = self.other_library(&object) => Kind::Library(Library::Other(library), name.into()),
            _ => {
                self.escape_parts(&object, site);
                Kind::Unknown
            }
        };
        Value { site, kind }
    }

    /// The result of a getter.
    pub(super) fn got(&self, getter: Closure<'v>, this: Value<'v>, site: Site) -> Value<'v> {
        self.in_run(site, || self.invoke(&Value { site, kind: Kind::Function(Some(getter)) }, this, &[], site))
    }

    /// What a cell has under `name` itself.
    pub(super) fn field(&self, id: CellId, name: &str, site: Site) -> Known<'v, Option<Lazy<'v>>> {
        let doubt = self.with_cell(id, |cell| cell.doubts.iter().find(|it| it.0 == name).map(|it| it.1).or(cell.lost));
        doubt.map_or_else(|| self.last_known(id, name, site), |cause| Err(Value::unknown(cause.unknown)))
    }

    pub(super) fn last_known(&self, id: CellId, name: &str, site: Site) -> Known<'v, Option<Lazy<'v>>> {
        let heap = self.heap.borrow();
        let cell = &heap[id.0 as usize];
        match &cell.contents {
            Contents::Array(elements) | Contents::Set(elements) => {
                let is_array = matches!(cell.contents, Contents::Array(_));
                match as_index(name) {
                    Some(index) if is_array => Ok(elements.get(index).copied()),
                    _ if name == if is_array { "length" } else { "size" } => {
                        Ok(Some(self.keep_number(elements.len(), site)))
                    }
                    _ => cell.raw.filter(|_| name == "raw").map(Some).ok_or(Value::unknown(site)),
                }
            }
            Contents::Possible(_) => Err(Value::unknown(cell.site)),
            Contents::Object(object) => {
                self.spend(object.0.len() / 16, site)?;
                object.get(name).map_err(Value::unknown)
            }
            &Contents::Indexed(properties, scope) => Ok(match properties.candidates(name).next_back() {
                Some(Property::Field { value, .. }) => Some(Lazy::written(value, scope)),
                _ => None,
            }),
            &Contents::Enum(scope) => {
                drop(heap);
                self.enum_field(scope, name)
            }
        }
    }

    /// The fields of an object in JavaScript's order, which has the integer keys first.
    pub(crate) fn entries(&self, value: Value<'v>) -> Known<'v, Vec<(Name, Lazy<'v>)>> {
        let value = self.view(value);
        let Kind::Object(object) = value.kind else { return Err(value.unusable()) };
        self.spend(object.0.len(), value.site)?;
        let fields = object.settled().0.into_iter().map(|member| match member {
            Member::Field { name, value, .. } => Ok((name, value)),
            Member::Conditional { cause, .. } | Member::Unknown(cause) => Err(Value::unknown(cause)),
        });
        let mut fields = fields.collect::<Known<Vec<_>>>()?;
        fields.sort_by_key(|(name, _)| as_index(name).unwrap_or(usize::MAX));
        Ok(fields)
    }
}

/// Whether `function` is known to give back its argument, or a copy of it.
pub(super) fn returns_argument(function: &Value) -> bool {
    match &function.kind {
        Kind::Library(Library::AiSdk, name) => {
            matches!(&**name, "tool" | "dynamicTool" | "jsonSchema" | "zodSchema" | "asSchema")
        }
        Kind::Library(library, _) => library.is_framework(),
        other => matches!(other, Kind::Sdk(_)),
    }
}

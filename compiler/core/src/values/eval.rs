//! The rules of the constant evaluator, one kind of expression at a time.

use std::cell::Cell;

use toolc_syntax::{AliasTarget, DeclarationKind, Element, Expr, ExprKind, Key, Name, Property};
use toolc_types::{Export, FileId, FileKind, Host, Resolution, Site};

use super::changes::Changed;
use super::{Kind, Lazy, Member, Object, Value};
use crate::flavour::is_sdk;
use crate::program::host::FileHost;

/// Counts expressions, elements and bytes. Constants that double each other would otherwise never finish.
const FUEL: usize = 4_000_000;
const MAX_DEPTH: usize = 500;

pub(crate) struct Evaluator<'host, 'db> {
    pub(super) host: &'host FileHost<'db>,
    pub(super) fuel: Cell<usize>,
    pub(super) depth: Cell<usize>,
    /// Only what has a name can be changed later.
    pub(super) has_read_named_object: Cell<bool>,
    pub(super) changed: Vec<Changed>,
}

/// The error is the value that stopped the evaluation, and so is unknown.
type Known<'db, T> = Result<T, Value<'db>>;

fn unknown<'db>(site: Site) -> Value<'db> {
    Value { site, kind: Kind::Unknown }
}

/// An operand that is unknown, or of a kind that its operator can't use.
fn unusable(value: Value<'_>) -> Value<'_> {
    if matches!(value.kind, Kind::Broken(_)) { value } else { unknown(value.site) }
}

impl<'host, 'db> Evaluator<'host, 'db> {
    pub(crate) fn new(host: &'host FileHost<'db>) -> Self {
        Evaluator {
            host,
            fuel: Cell::new(FUEL),
            depth: Cell::new(0),
            has_read_named_object: Cell::new(false),
            changed: Vec::new(),
        }
    }

    /// What `file` exports under `name`, with the place of the export.
    pub(crate) fn export(&self, file: FileId, name: &str) -> Option<(Site, Value<'db>)> {
        let Export::Found(file, alias) = self.host.export(file, name) else { return None };
        let site = Site { file, node: alias.id };
        Some((site, self.follow(file, &alias.target, site)))
    }

    pub(crate) fn force(&self, lazy: Lazy<'db>) -> Value<'db> {
        self.nested(lazy.site(), || self.expression(lazy))
    }

    fn nested(&self, site: Site, evaluate: impl FnOnce() -> Known<'db, Value<'db>>) -> Value<'db> {
        if self.depth.get() >= MAX_DEPTH {
            self.fuel.set(0);
        }
        self.depth.set(self.depth.get() + 1);
        let value = self.spend(1, site).and_then(|()| evaluate());
        self.depth.set(self.depth.get() - 1);
        value.unwrap_or_else(|unknown| unknown)
    }

    fn spend(&self, cost: usize, site: Site) -> Known<'db, ()> {
        self.fuel.set(self.fuel.get().saturating_sub(cost));
        if self.fuel.get() == 0 { Err(unknown(site)) } else { Ok(()) }
    }

    pub(super) fn name(&self, file: FileId, name: &str, site: Site) -> Value<'db> {
        let Some(symbol) = self.host.local(file, name) else {
            return Value { site, kind: if name == "undefined" { Kind::Undefined } else { Kind::Unknown } };
        };
        let value = symbol.declarations.iter().find_map(|declaration| match &declaration.kind {
            DeclarationKind::Variable { is_const: true, initializer: Some(expr), .. } => {
                Some(self.force(Lazy { file, expr }))
            }
            DeclarationKind::Function { .. } | DeclarationKind::Class(_) => {
                Some(Value { site: Site { file, node: declaration.id }, kind: Kind::Function })
            }
            DeclarationKind::Import(target) => Some(self.follow(file, target, site)),
            DeclarationKind::Enum { members, .. } => {
                let members = members.iter().map(|member| {
                    let (name, key) = (member.name.clone(), Site { file, node: member.id });
                    match &member.initializer {
                        Some(expr) => Member::Field { name, key, value: Lazy { file, expr } },
                        None => Member::Conditional { name, cause: key },
                    }
                });
                Some(Value { site, kind: Kind::Object(Object(members.collect())) })
            }
            _ => None,
        });
        if name != "default"
            && matches!(value, Some(Value { kind: Kind::Array(_) | Kind::Object(_) | Kind::Agent(_), .. }))
        {
            self.has_read_named_object.set(true);
        }
        value.unwrap_or(unknown(site))
    }

    fn follow(&self, file: FileId, target: &AliasTarget, site: Site) -> Value<'db> {
        let module = |specifier: &str| match specifier {
            _ if is_sdk(specifier) => Value { site, kind: Kind::Sdk(None) },
            _ => match self.host.resolve(file, specifier) {
                Resolution::File(id) if self.host.kind(id) == FileKind::Broken => {
                    Value { site, kind: Kind::Broken(id) }
                }
                Resolution::File(id) => Value { site, kind: Kind::Module(id) },
                Resolution::Untyped | Resolution::Missing => unknown(site),
            },
        };
        self.nested(site, || {
            Ok(match target {
                AliasTarget::Local(name) => self.name(file, name, site),
                AliasTarget::Path(path) => path[1..]
                    .iter()
                    .fold(self.name(file, &path[0], site), |object, name| self.member(object, name, site)),
                AliasTarget::Export { specifier, name } => self.member(module(specifier), name, site),
                AliasTarget::Namespace { specifier } | AliasTarget::Require { specifier } => module(specifier),
            })
        })
    }

    /// An agent has the fields of its argument. Any other value stays as it is.
    pub(crate) fn settings_of(&self, value: Value<'db>) -> Value<'db> {
        let Kind::Agent(Some(config)) = value.kind else { return value };
        self.nested(value.site, || Ok(self.settings_of(self.force(config))))
    }

    /// `object[name]`, written at `site`.
    pub(crate) fn member(&self, object: Value<'db>, name: &str, site: Site) -> Value<'db> {
        let object = self.settings_of(object);
        match &object.kind {
            Kind::Object(fields) => match fields.get(name) {
                Ok(Some(value)) => self.force(value),
                Ok(None) => Value { site, kind: Kind::Undefined },
                Err(cause) => unknown(cause),
            },
            Kind::Array(elements) if name == "length" => Value { site, kind: Kind::Number(elements.len() as f64) },
            Kind::Array(elements) => name
                .parse()
                .ok()
                .and_then(|index: usize| elements.get(index))
                .map_or(unknown(site), |it| self.force(*it)),
            Kind::Module(file) => match self.host.export(*file, name) {
                Export::Found(file, alias) => {
                    self.has_read_named_object.set(true);
                    self.follow(file, &alias.target, site)
                }
                Export::Broken(file) => Value { site, kind: Kind::Broken(file) },
                Export::Missing | Export::Unsure => unknown(site),
            },
            Kind::Sdk(None) => Value { site, kind: Kind::Sdk(Some(name.into())) },
            Kind::Broken(_) => object,
            _ => unknown(site),
        }
    }

    fn expression(&self, lazy: Lazy<'db>) -> Known<'db, Value<'db>> {
        let (file, site) = (lazy.file, lazy.site());
        let force = |expr: &'db Expr| self.force(Lazy { file, expr });
        let kind = match &lazy.expr.kind {
            ExprKind::String(text) => Kind::String(text.clone()),
            ExprKind::Number(number) => Kind::Number(number.get()),
            ExprKind::Boolean(value) => Kind::Boolean(*value),
            ExprKind::Null => Kind::Null,
            ExprKind::Function(_) => Kind::Function,
            ExprKind::Template { texts, holes } => {
                let mut text = texts[0].clone();
                for (hole, after) in holes.iter().zip(&texts[1..]) {
                    text.extend([self.text(force(hole))?.as_str(), after]);
                }
                Kind::String(text)
            }
            ExprKind::Identifier(name) => return Ok(self.name(file, name, site)),
            ExprKind::Member { object, index } => {
                return Ok(self.member(force(object), &self.text(force(index))?, site));
            }
            ExprKind::Array(elements) => Kind::Array(self.elements(file, elements)?),
            ExprKind::Object(properties) => Kind::Object(self.object(file, properties)?),
            ExprKind::Call { callee, arguments } => return self.call(Lazy { file, expr: callee }, arguments, site),
            ExprKind::As { value, .. }
            | ExprKind::Satisfies { value, .. }
            | ExprKind::AsConst(value)
            | ExprKind::NonNull(value) => {
                return Ok(force(value));
            }
            ExprKind::Unary { operator: "!", operand } => Kind::Boolean(!Self::truth(force(operand))?),
            ExprKind::Binary { operator, operands } => {
                let apply = |left, right| self.binary(operator, left, Lazy { file, expr: right }, site);
                return operands[1..].iter().try_fold(force(&operands[0]), apply);
            }
            ExprKind::Conditional { test, then, otherwise } => {
                return Ok(force(if Self::truth(force(test))? { then } else { otherwise }));
            }
            ExprKind::New { callee, .. } => Kind::New { callee: Lazy { file, expr: callee } },
            ExprKind::Unary { .. } | ExprKind::Opaque => Kind::Unknown,
        };
        Ok(self.doubting_changes(Value { site, kind }))
    }

    fn truth(value: Value<'db>) -> Known<'db, bool> {
        value.is_truthy().ok_or_else(|| unusable(value))
    }

    fn text(&self, value: Value<'db>) -> Known<'db, Name> {
        let site = value.site;
        let text = value.text().ok_or_else(|| unusable(value))?;
        self.spend(text.len(), site).map(|()| text)
    }

    fn binary(&self, operator: &str, left: Value<'db>, right: Lazy<'db>, site: Site) -> Known<'db, Value<'db>> {
        let keeps_left = match operator {
            _ if left.is_unknown() => return Err(unusable(left)),
            "&&" => left.is_truthy() == Some(false),
            "||" => left.is_truthy() == Some(true),
            "??" => !matches!(left.kind, Kind::Undefined | Kind::Null),
            _ => {
                let right = self.force(right);
                let kind = match (operator, &left.kind, &right.kind) {
                    ("+", Kind::Number(left), Kind::Number(right)) => Kind::Number(left + right),
                    ("-", Kind::Number(left), Kind::Number(right)) => Kind::Number(left - right),
                    ("*", Kind::Number(left), Kind::Number(right)) => Kind::Number(left * right),
                    ("/", Kind::Number(left), Kind::Number(right)) => Kind::Number(left / right),
                    ("===" | "!==", Kind::String(left), Kind::String(right)) => {
                        Kind::Boolean((left == right) == (operator == "==="))
                    }
                    ("+", Kind::String(_), _) | ("+", _, Kind::String(_)) => {
                        Kind::String(self.text(left)? + &self.text(right)?)
                    }
                    _ if right.is_unknown() => return Err(unusable(right)),
                    _ => Kind::Unknown,
                };
                return Ok(Value { site, kind });
            }
        };
        Ok(if keeps_left { left } else { self.force(right) })
    }

    fn elements(&self, file: FileId, elements: &'db [Element]) -> Known<'db, Vec<Lazy<'db>>> {
        let mut all = Vec::new();
        for element in elements {
            let lazy = Lazy { file, expr: &element.value };
            all.extend(if element.is_spread { self.array(self.force(lazy))? } else { vec![lazy] });
        }
        Ok(all)
    }

    fn array(&self, value: Value<'db>) -> Known<'db, Vec<Lazy<'db>>> {
        let Kind::Array(elements) = value.kind else { return Err(unusable(value)) };
        self.spend(elements.len(), value.site).map(|()| elements)
    }

    fn object(&self, file: FileId, properties: &'db [Property]) -> Known<'db, Object<'db>> {
        let mut members = Vec::new();
        for property in properties {
            match property {
                Property::Spread(expr) => {
                    let spread = self.spread(Lazy { file, expr });
                    self.spend(spread.len(), Site { file, node: expr.id })?;
                    members.extend(spread);
                }
                Property::Field { id, key, value, .. } => {
                    let name = match key {
                        Key::Name(name) => Ok(name.clone()),
                        Key::Number(number) => Ok(number.to_string().into()),
                        Key::Computed(expr) => self.text(self.force(Lazy { file, expr })),
                    };
                    members.push(match name {
                        Ok(name) => {
                            Member::Field { name, key: Site { file, node: *id }, value: Lazy { file, expr: value } }
                        }
                        Err(cause) => Member::Unknown(cause.site),
                    });
                }
            }
        }
        Ok(Object(members))
    }

    fn spread(&self, lazy: Lazy<'db>) -> Vec<Member<'db>> {
        let value = self.settings_of(self.force(lazy));
        let cause = value.site;
        let branches: Vec<&Expr> = match (value.kind, &lazy.expr.kind) {
            (Kind::Object(object), _) => return object.0,
            (Kind::Undefined | Kind::Null | Kind::Boolean(_) | Kind::Number(_), _) => return Vec::new(),
            (Kind::Unknown, ExprKind::Conditional { then, otherwise, .. }) => vec![then, otherwise],
            (Kind::Unknown, ExprKind::Binary { operator: "&&", operands }) => operands.last().into_iter().collect(),
            _ => return vec![Member::Unknown(cause)],
        };
        let members = branches.into_iter().flat_map(|expr| self.spread(Lazy { file: lazy.file, expr }));
        let doubt = |member| match member {
            Member::Field { name, .. } => Member::Conditional { name, cause },
            other => other,
        };
        members.map(doubt).collect()
    }

    fn call(&self, callee: Lazy<'db>, arguments: &'db [Element], site: Site) -> Known<'db, Value<'db>> {
        let file = callee.file;
        let arguments = self.elements(file, arguments)?;
        if let ExprKind::Member { object, index } = &callee.expr.kind
            && let ExprKind::String(method) = &index.kind
            && let Some(value) = self.method(Lazy { file, expr: object }, method, &arguments, site)?
        {
            return Ok(value);
        }
        let kind = match self.force(callee).kind {
            Kind::Sdk(Some(name)) if name == "agent" => Kind::Agent(arguments.first().copied()),
            broken @ Kind::Broken(_) => broken,
            _ => Kind::Call { callee, arguments },
        };
        Ok(Value { site, kind })
    }

    /// The few built-in methods with which people write constants.
    fn method(
        &self,
        object: Lazy<'db>,
        method: &str,
        arguments: &[Lazy<'db>],
        site: Site,
    ) -> Known<'db, Option<Value<'db>>> {
        if matches!(&object.expr.kind, ExprKind::Identifier(name) if name == "Object")
            && self.host.local(object.file, "Object").is_none()
        {
            return Ok(arguments.first().filter(|_| method == "freeze").map(|argument| self.force(*argument)));
        }
        let kind = match (method, self.force(object).kind, arguments) {
            ("trim", Kind::String(text), []) => Kind::String(text.trim().into()),
            ("trimStart", Kind::String(text), []) => Kind::String(text.trim_start().into()),
            ("trimEnd", Kind::String(text), []) => Kind::String(text.trim_end().into()),
            ("join", Kind::Array(elements), [] | [_]) => {
                let separator = arguments.first().map_or(Ok(",".into()), |it| self.text(self.force(*it)))?;
                self.spend(separator.len() * elements.len(), site)?;
                let texts = elements.iter().map(|element| match self.force(*element) {
                    Value { kind: Kind::Undefined | Kind::Null, .. } => Ok(Name::default()),
                    value => self.text(value),
                });
                Kind::String(texts.collect::<Known<Vec<_>>>()?.join(&separator).into())
            }
            ("concat", Kind::Array(mut elements), _) => {
                for &argument in arguments {
                    let value = self.force(argument);
                    let is_spread = value.is_unknown() || matches!(value.kind, Kind::Array(_));
                    elements.extend(if is_spread { self.array(value)? } else { vec![argument] });
                }
                Kind::Array(elements)
            }
            _ => return Ok(None),
        };
        Ok(Some(self.doubting_changes(Value { site, kind })))
    }
}

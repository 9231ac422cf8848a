//! The rules of the constant evaluator, one kind of expression at a time.

use toolc_syntax::{Element, Expr, ExprKind, Key, Name, Property};

use super::{Closure, Evaluator, Kind, Known, Lazy, Member, Object, Scope, Value};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn evaluate(&self, expr: &'v Expr, scope: Scope) -> Value<'v> {
        self.nested(scope.site(expr.id), || self.expression(expr, scope))
    }

    fn expression(&self, expr: &'v Expr, scope: Scope) -> Known<'v, Value<'v>> {
        let site = scope.site(expr.id);
        let evaluate = |expr: &'v Expr| self.evaluate(expr, scope);
        let kind = match &expr.kind {
            ExprKind::String(text) => Kind::String(text.clone()),
            ExprKind::Number(number) => Kind::Number(number.get()),
            ExprKind::Boolean(value) => Kind::Boolean(*value),
            ExprKind::Null => Kind::Null,
            ExprKind::Regex { source, flags } => Kind::Regex { source: source.clone(), flags: flags.clone() },
            ExprKind::Function(signature) => Kind::Function(Some(Closure { signature, scope })),
            ExprKind::Getter(signature) => {
                return Ok(self.result_of(Closure { signature, scope }, &[]).unwrap_or(Value::unknown(site)));
            }
            ExprKind::Template { texts, holes } => {
                let mut text = texts[0].clone();
                for (hole, after) in holes.iter().zip(&texts[1..]) {
                    text.extend([self.text(evaluate(hole))?.as_str(), after]);
                }
                Kind::String(text)
            }
            ExprKind::Identifier(name) => return Ok(self.name(scope, name, site)),
            ExprKind::Member { object, index } => {
                let name = self.text(evaluate(index))?;
                match self.global_name(object, scope) {
                    Some(global) => super::builtins::global_member(global, &name),
                    None => return Ok(self.member(evaluate(object), &name, site)),
                }
            }
            ExprKind::Array(elements) => Kind::Array(self.elements(elements, scope)?),
            ExprKind::Object(properties) => Kind::Object(self.object(properties, scope)?),
            ExprKind::Call { callee, arguments, type_argument } => {
                return self.call(callee, arguments, type_argument.as_deref(), scope, site);
            }
            ExprKind::New { callee, arguments } => match self.global_name(callee, scope) {
                Some("RegExp") => self.regex(&self.elements(arguments, scope)?)?,
                _ => Kind::New { callee: Lazy::written(callee, scope) },
            },
            ExprKind::As { value, .. }
            | ExprKind::Satisfies { value, .. }
            | ExprKind::AsConst(value)
            | ExprKind::NonNull(value) => return Ok(evaluate(value)),
            ExprKind::Unary { operator, operand } => Self::unary(operator, evaluate(operand))?,
            ExprKind::Binary { operator, operands } => {
                let apply = |left, right| self.binary(operator, left, || evaluate(right), site);
                return operands[1..].iter().try_fold(evaluate(&operands[0]), apply);
            }
            ExprKind::Conditional { test, then, otherwise } => {
                return Ok(evaluate(if Self::truth(evaluate(test))? { then } else { otherwise }));
            }
            ExprKind::Opaque => Kind::Unknown,
        };
        Ok(self.doubting_changes(Value { site, kind }))
    }

    pub(crate) fn truth(value: Value<'v>) -> Known<'v, bool> {
        value.is_truthy().ok_or_else(|| value.unusable())
    }

    /// What `String(value)` gives for a primitive or an array.
    pub(crate) fn text(&self, value: Value<'v>) -> Known<'v, Name> {
        let site = value.site;
        let text = match (value.text(), &value.kind) {
            (Some(text), _) => text,
            (None, Kind::Array(elements)) => match self.nested(site, || self.joined(elements, ",", site)) {
                Value { kind: Kind::String(text), .. } => text,
                unknown => return Err(unknown),
            },
            (None, _) => return Err(value.unusable()),
        };
        self.spend(text.len(), site).map(|()| text)
    }

    pub(super) fn elements(&self, elements: &'v [Element], scope: Scope) -> Known<'v, Vec<Lazy<'v>>> {
        let mut all = Vec::with_capacity(elements.len());
        for Element { is_spread, value } in elements {
            if *is_spread {
                all.extend(self.array(self.evaluate(value, scope))?);
            } else {
                all.push(Lazy::written(value, scope));
            }
        }
        Ok(all)
    }

    pub(crate) fn array(&self, value: Value<'v>) -> Known<'v, Vec<Lazy<'v>>> {
        let Kind::Array(elements) = value.kind else { return Err(value.unusable()) };
        self.spend(elements.len(), value.site).map(|()| elements)
    }

    fn object(&self, properties: &'v [Property], scope: Scope) -> Known<'v, Object<'v>> {
        let mut members = Vec::with_capacity(properties.len());
        for property in properties {
            match property {
                Property::Spread(expr) => {
                    let spread = self.spread(expr, scope);
                    self.spend(spread.len(), scope.site(expr.id))?;
                    members.extend(spread);
                }
                Property::Field { id, key, value, doc } => {
                    let name = match key {
                        Key::Name(name) => Ok(name.clone()),
                        Key::Number(number) => Ok(number.to_string().into()),
                        Key::Computed(expr) => self.text(self.evaluate(expr, scope)),
                    };
                    let (key, doc, value) = (scope.site(*id), doc.as_ref(), Lazy::written(value, scope));
                    members.push(match name {
                        Ok(name) => Member::Field { name, key, doc, value },
                        Err(cause) => Member::Unknown(cause.site),
                    });
                }
            }
        }
        Ok(Object(members))
    }

    fn spread(&self, expr: &'v Expr, scope: Scope) -> Vec<Member<'v>> {
        let value = self.settings_of(self.evaluate(expr, scope));
        let cause = value.site;
        let branches: Vec<&Expr> = match (value.kind, &expr.kind) {
            (Kind::Object(object), _) => return object.0,
            (Kind::Undefined | Kind::Null | Kind::Boolean(_) | Kind::Number(_), _) => return Vec::new(),
            (Kind::Unknown, ExprKind::Conditional { then, otherwise, .. }) => vec![then, otherwise],
            (Kind::Unknown, ExprKind::Binary { operator: "&&", operands }) => operands.last().into_iter().collect(),
            _ => return vec![Member::Unknown(cause)],
        };
        let members = branches.into_iter().flat_map(|expr| self.spread(expr, scope));
        let doubt = |member| match member {
            Member::Field { name, .. } => Member::Conditional { name, cause },
            other => other,
        };
        members.map(doubt).collect()
    }
}

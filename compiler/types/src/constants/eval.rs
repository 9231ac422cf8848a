//! The rules of the constant evaluator, one kind of expression at a time.

use toolc_syntax::{Expr, ExprKind, Key, Name};

use super::{Closure, Evaluator, Kind, Known, Lazy, Scope, Value};
use crate::Site;

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn evaluate(&self, expr: &'v Expr, scope: Scope) -> Value<'v> {
        self.nested(scope.site(expr.id), || self.expression(expr, scope))
    }

    /// `expr` as a member or an argument.
    pub(super) fn operand(&self, expr: &'v Expr, scope: Scope) -> Lazy<'v> {
        if self.survey.is_some()
            && let Some(request) = self.surveyed_operand(expr, scope)
        {
            return request;
        }
        if scope.is_lazy() { Lazy::written(expr, scope) } else { self.keep(self.evaluate(expr, scope)) }
    }

    /// Keep its locals few: it is on the stack once for each level of the limit on depth.
    fn expression(&self, expr: &'v Expr, scope: Scope) -> Known<'v, Value<'v>> {
        let site = scope.site(expr.id);
        match &expr.kind {
            ExprKind::Identifier(name) => Ok(self.name(scope, name, site)),
            ExprKind::This => Ok(self.name(scope, "this", site)),
            ExprKind::Member { .. }
                if self.survey.is_some()
                    && let Some(it) = self.inherited(expr, scope) =>
            {
                Ok(it)
            }
            ExprKind::Member { object, index } => self.indexed(self.evaluate(object, scope), index, scope, site),
            ExprKind::Call { .. } | ExprKind::Tagged(_) | ExprKind::New { .. } => Ok(self.call(expr, scope)),
            ExprKind::As { .. } | ExprKind::Satisfies { .. } | ExprKind::AsConst(_) | ExprKind::NonNull(_) => {
                Ok(self.evaluate(expr.uncast(), scope))
            }
            ExprKind::Array(elements) => self.array_literal(elements, scope, site),
            ExprKind::Object(properties) => Ok(self.object_literal(properties, scope, site)),
            ExprKind::Template { texts, holes } => self.template(texts, holes, scope, site),
            ExprKind::Unary { operator, operand } => self.unary(operator, operand, scope, site),
            ExprKind::Binary { operator, operands } => self.chain(operator, operands, scope, site),
            ExprKind::Conditional { test, then, otherwise } => self.conditional(test, [then, otherwise], scope),
            ExprKind::Assign { operator, target, value } => self.assign(*operator, target, value, scope, site),
            ExprKind::Update { step, is_prefix, target } => self.update(*step, *is_prefix, target, scope, site),
            _ => Ok(self.leaf(expr, scope, site)),
        }
    }

    fn leaf(&self, expr: &'v Expr, scope: Scope, site: Site) -> Value<'v> {
        let kind = match &expr.kind {
            ExprKind::String(text) => Kind::String(text.clone()),
            ExprKind::Number(number) => Kind::Number(number.get()),
            ExprKind::Boolean(value) => Kind::Boolean(*value),
            ExprKind::Null => Kind::Null,
            ExprKind::Regex { source, flags } => Kind::Regex { source: source.clone(), flags: flags.clone() },
            ExprKind::Function(signature) => {
                if self.survey.is_some() {
                    self.note_function(Closure { signature, scope });
                }
                Kind::Function(Some(Closure { signature, scope }))
            }
            ExprKind::Class(class) if self.survey.is_some() => return self.note_class(class, scope, site),
            ExprKind::Import(loading) if self.survey.is_some() => return self.module(scope.file, &loading[1..], site),
            ExprKind::Getter(signature) => return self.got(Closure { signature, scope }, Value::unknown(site), site),
            ExprKind::Setter(signature) => {
                self.escape(&Value { site, kind: Kind::Function(Some(Closure { signature, scope })) }, site);
                Kind::Unknown
            }
            ExprKind::Class(_) if scope.frame().is_none() => Kind::Function(None),
            // Its members may do anything to the variables around it.
            ExprKind::Class(_) | ExprKind::Opaque => {
                self.spoil(site);
                Kind::Unknown
            }
            ExprKind::Other(parts) => {
                parts.iter().for_each(|part| self.perhaps_evaluate(part, scope, site));
                Kind::Unknown
            }
            _ => Kind::Unknown,
        };
        Value { site, kind }
    }

    /// For its effects, which only an expression that can see a variable has.
    pub(super) fn perhaps_evaluate(&self, expr: &'v Expr, scope: Scope, cause: Site) {
        if scope.frame().is_some() {
            self.perhaps(cause, || self.evaluate(expr, scope));
        }
    }

    fn conditional(&self, test: &'v Expr, branches: [&'v Expr; 2], scope: Scope) -> Known<'v, Value<'v>> {
        let is_true = Self::truth(self.evaluate(test, scope));
        if let (Err(unknown), Some(_)) = (&is_true, &self.survey) {
            return Ok(self.both(branches, scope, unknown.site));
        }
        let is_true = is_true.inspect_err(|unknown| {
            branches.into_iter().for_each(|branch| self.perhaps_evaluate(branch, scope, unknown.site));
        })?;
        Ok(self.evaluate(branches[usize::from(!is_true)], scope))
    }

    fn template(&self, texts: &[Name], holes: &'v [Expr], scope: Scope, site: Site) -> Known<'v, Value<'v>> {
        // An unknown hole must not keep the later ones from having their effects.
        let holes: Vec<_> = holes.iter().map(|hole| self.text(self.evaluate(hole, scope))).collect();
        let mut text = texts[0].clone();
        for (hole, after) in holes.into_iter().zip(&texts[1..]) {
            text.extend([hole?.as_str(), after]);
        }
        self.spend(text.len() / super::limits::BYTES_A_STEP, site)?;
        Ok(Value { site, kind: Kind::String(text) })
    }

    pub(super) fn key(&self, key: &'v Key, scope: Scope) -> Known<'v, Name> {
        match key {
            Key::Name(name) => Ok(name.clone()),
            Key::Number(number) => Ok(number.to_string().into()),
            Key::Computed(expr) => self.text(self.evaluate(expr, scope)),
        }
    }

    pub(crate) fn truth(value: Value<'v>) -> Known<'v, bool> {
        value.is_truthy().ok_or_else(|| value.unusable())
    }

    /// What `String(value)` gives for a primitive or an array.
    pub(crate) fn text(&self, value: Value<'v>) -> Known<'v, Name> {
        let site = value.site;
        let text = match value.kind {
            Kind::String(text) => text,
            _ if let Some(text) = value.text() => text,
            _ => self.deeper(site, || self.joined(&self.array(value)?, ",", site))?,
        };
        self.reserve(text.len(), site).map(|()| text)
    }

    pub(crate) fn array(&self, value: Value<'v>) -> Known<'v, Vec<Lazy<'v>>> {
        let value = self.view(value);
        let Kind::Array(elements) = value.kind else { return Err(value.unusable()) };
        self.spend(elements.len(), value.site).map(|()| elements)
    }

    /// What `...value` gives.
    pub(super) fn iterated(&self, value: &Value<'v>) -> Known<'v, Vec<Lazy<'v>>> {
        if let Kind::String(text) = &value.kind {
            self.spend(text.len(), value.site)?;
            return Ok(text.chars().map(|it| self.keep_text(it.encode_utf8(&mut [0; 4]), value.site)).collect());
        }
        let elements = self.with_elements(value, <[_]>::to_vec)?;
        self.spend(elements.len(), value.site).map(|()| elements)
    }

    pub(super) fn keep_text(&self, text: &str, site: Site) -> Lazy<'v> {
        self.keep(Value { site, kind: Kind::String(text.into()) })
    }

    pub(super) fn keep_number(&self, number: usize, site: Site) -> Lazy<'v> {
        self.keep(Value { site, kind: Kind::Number(number as f64) })
    }
}

//! Array and object literals, and lists of arguments.

use toolc_syntax::{Element, Expr, ExprKind, NamedList, Property};

use super::heap::Contents;
use super::{Evaluator, Kind, Known, Lazy, Member, Object, Scope, Value};
use crate::Site;

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn array_literal(&self, elements: &'v [Element], scope: Scope, site: Site) -> Known<'v, Value<'v>> {
        if self.survey.is_some() {
            return Ok(self.surveyed_array(elements, scope, site));
        }
        Ok(self.new_array(self.elements(elements, scope)?, site))
    }

    pub(super) fn elements(&self, elements: &'v [Element], scope: Scope) -> Known<'v, Vec<Lazy<'v>>> {
        let (mut all, mut unknown) = (Vec::with_capacity(elements.len()), None);
        for Element { is_spread, value } in elements {
            if !is_spread {
                all.push(self.operand(value, scope));
                continue;
            }
            let spread = self.evaluate(value, scope);
            match self.iterated(&spread) {
                Ok(more) => all.extend(more),
                Err(cause) => {
                    self.escape(&spread, cause.site);
                    unknown = unknown.or(Some(cause));
                }
            }
        }
        let Some(unknown) = unknown else { return Ok(all) };
        self.escape_all(&all, unknown.site);
        Err(unknown)
    }

    pub(super) fn object_literal(&self, properties: &'v NamedList<Property>, scope: Scope, site: Site) -> Value<'v> {
        if scope.is_lazy() && properties.is_indexed() && properties.candidates("__proto__").next().is_none() {
            return Value { site, kind: Kind::Cell(self.allocate(Contents::Indexed(properties, scope), site)) };
        }
        let id = self.allocate(Contents::Object(Object(self.members(properties, scope))), site);
        let is_accessor = |property: &Property| {
            matches!(
                property,
                Property::Field { value: Expr { kind: ExprKind::Getter(_) | ExprKind::Setter(_), .. }, .. }
            )
        };
        self.with_cell(id, |cell| cell.has_accessors = properties.iter().any(is_accessor));
        if self.survey.is_some() && !scope.is_lazy() {
            self.note_object(id, site);
        }
        Value { site, kind: Kind::Cell(id) }
    }

    pub(super) fn members(&self, properties: &'v [Property], scope: Scope) -> Vec<Member<'v>> {
        let mut members = Vec::with_capacity(properties.len());
        for property in properties {
            let (id, key, value, doc) = match property {
                Property::Field { id, key, value, doc } => (id, key, value, doc),
                Property::Spread(expr) => {
                    members.extend(self.spread(expr, scope));
                    continue;
                }
            };
            let (name, key) = (self.key(key, scope), scope.site(*id));
            let is_getter = matches!(value.kind, ExprKind::Getter(_));
            let value = if is_getter { Lazy::written(value, scope) } else { self.operand(value, scope) };
            members.push(match name {
                Ok(name) if name != "__proto__" => Member::Field { name, key, doc: doc.as_ref(), value },
                unusual => {
                    if self.survey.is_some() && !scope.is_lazy() && !is_getter {
                        self.note_key(&unusual, key, &self.load(value));
                    }
                    self.escape_all(&[value], key);
                    Member::Unknown(unusual.err().map_or(key, |cause| cause.site))
                }
            });
        }
        self.escape_hidden(&members);
        members
    }

    /// Lets the fields escape that an unknown member may replace: reading one gives an unknown value, which may be that
    /// field.
    pub(super) fn escape_hidden(&self, members: &[Member<'v>]) {
        let Some(last) = members.iter().rposition(|member| !matches!(member, Member::Field { .. })) else { return };
        for member in &members[..last] {
            if let Member::Field { value, key, .. } = member {
                self.escape_all(&[*value], *key);
            }
        }
    }

    fn spread(&self, expr: &'v Expr, scope: Scope) -> Vec<Member<'v>> {
        let (tests, branches): (&[Expr], [Option<&Expr>; 2]) = match &expr.uncast().kind {
            ExprKind::Conditional { test, then, otherwise } => {
                (std::slice::from_ref(test), [Some(then), Some(otherwise)])
            }
            ExprKind::Binary { operator: "&&", operands } => (&operands[..operands.len() - 1], [operands.last(), None]),
            _ => return self.own_members(self.evaluate(expr, scope)),
        };
        let test = self.chain("&&", tests, scope, scope.site(expr.id)).and_then(Self::truth);
        let cause = match test {
            Ok(is_true) => return branches[usize::from(!is_true)].map_or(Vec::new(), |it| self.spread(it, scope)),
            Err(unknown) => unknown.site,
        };
        let mut members = Vec::new();
        for branch in branches.into_iter().flatten() {
            self.perhaps(cause, || {
                members.extend(self.spread(branch, scope));
                Value::undefined(cause)
            });
        }
        let doubt = |member| match member {
            Member::Field { name, value, .. } => {
                self.escape_all(&[value], cause);
                Member::Conditional { name, cause }
            }
            other => other,
        };
        members.into_iter().map(doubt).collect()
    }

    /// What `...value` copies into an object.
    pub(super) fn own_members(&self, value: Value<'v>) -> Vec<Member<'v>> {
        let value = self.unwrapped_agent(value);
        let seen = self.view(value.clone());
        let mut members = match seen.kind {
            Kind::Object(object) if self.spend(object.0.len(), seen.site).is_ok() => object.0,
            Kind::Undefined | Kind::Null | Kind::Boolean(_) | Kind::Number(_) => Vec::new(),
            Kind::Schema(id) => {
                self.spread_conversion(id, seen.site).unwrap_or_else(|| self.spread_schema(id, seen.site))
            }
            _ => {
                self.escape(&value, seen.site);
                vec![Member::Unknown(seen.site)]
            }
        };
        // A copy has no getters. Outside a run they can wait, since what they read never changes.
        for member in members.iter_mut().filter(|_| self.run().id != 0) {
            if let Member::Field { value: field, .. } = member
                && let Some(getter) = field.getter()
            {
                *field = self.keep(self.got(getter, value.clone(), field.site()));
            }
        }
        members
    }
}

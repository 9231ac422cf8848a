//! The members that an instance does not hold itself: static ones, and those that `super` leads to.

use toolc_syntax::{Expr, ExprKind, Key, MemberKind, Property, Stance, visit_statements};

use super::classes::Defined;
use super::leads::written_name;
use crate::Site;
use crate::constants::changes::{changed_by, path_of};
use crate::constants::heap::CellId;
use crate::constants::{Closure, Evaluator, Kind, Lazy, Scope, Value};
use crate::definition::SCHEMA_KEYS;

/// The `a` of `super.a`.
pub(super) fn super_member(expr: &Expr) -> Option<&str> {
    let ExprKind::Other(parts) = &expr.uncast().as_member()?.0.kind else { return None };
    written_name(expr).filter(|_| matches!(**parts, [Expr { kind: ExprKind::This, .. }]))
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The value of `super.a`, if a base of the project's own has it.
    pub(in crate::constants) fn inherited(&self, expr: &'v Expr, scope: Scope) -> Option<Value<'v>> {
        let (name, site) = (super_member(expr)?, scope.site(expr.id));
        let this = self.name(scope, "this", site);
        let Kind::Cell(id) = this.kind else { return None };
        let lineage = self.lineage(self.class_of(&self.load(self.last_known(id, "constructor", site).ok()??))?);
        // The class whose method has been entered last.
        let owner = self.runs.stack.borrow().iter().rev().find_map(|&signature| {
            lineage.iter().position(|it| {
                let accessors = it.class.accessors.iter().flat_map(|accessor| match accessor {
                    Property::Field { value, .. } => value.functions(Stance::Other),
                    Property::Spread(_) => Vec::new(),
                });
                it.class.methods().chain(accessors).any(|own| std::ptr::eq(own.0, signature))
            })
        })?;
        let member = self.last_known(self.with_methods(&lineage[owner + 1..], false, site), name, site).ok()??;
        Some(member.getter().map_or_else(|| self.load(member), |getter| self.got(getter, this, site)))
    }

    pub(super) fn calls_inherited(&self, method: Closure<'v>, name: &str) -> bool {
        let mut found = false;
        let statements = self.body(method).map_or(&[][..], |body| &body.block.statements);
        visit_statements(statements, &mut |expr, _| found |= super_member(expr) == Some(name));
        found
    }

    pub(super) fn statics(&self, lineage: &[Defined<'v>]) -> CellId {
        let (class, survey) = (lineage[0], self.survey.as_deref());
        let key = (std::ptr::from_ref(class.class), class.scope);
        if let Some(id) = survey.and_then(|it| it.classes.borrow().statics.get(&key).copied()) {
            return id;
        }
        let id = self.with_methods(lineage, true, class.site);
        survey.iter().for_each(|it| _ = it.classes.borrow_mut().statics.insert(key, id));
        for owner in lineage.iter().rev() {
            for member in &owner.class.statics {
                if let MemberKind::Property { key: Key::Name(name), initializer: Some(value), .. } = &member.kind {
                    // Other code may fill a list or a record.
                    let is_empty = matches!(&value.uncast().kind, ExprKind::Array(it) if it.is_empty())
                        || matches!(&value.uncast().kind, ExprKind::Object(it) if it.is_empty())
                            && !SCHEMA_KEYS.contains(&name.as_str());
                    let key = owner.scope.site(member.id);
                    let cause = is_empty.then_some(key).or_else(|| self.change_to_static(*owner, name, key));
                    let value = cause.map_or_else(|| self.load(Lazy::written(value, owner.scope)), Value::unknown);
                    self.put_field(id, name, key, value);
                }
            }
        }
        id
    }

    /// `class.name`
    pub(in crate::constants) fn static_member(&self, class: &Value<'v>, name: &str, site: Site) -> Option<Value<'v>> {
        let id = self.statics(&self.lineage(self.class_of(class)?));
        Some(self.read(Value { site: class.site, kind: Kind::Cell(id) }, name, site))
    }

    /// Code that may change a static field, in the class or in a file that can name it.
    fn change_to_static(&self, owner: Defined<'v>, name: &str, key: Site) -> Option<Site> {
        let mut found = self.changing_fields(owner).contains(name).then_some(key);
        for file in self.host.member_changers(owner.scope.file, name) {
            let (code, scope) = (self.host.code(file), Scope::of(file));
            let is_class = |it: &'v Expr| {
                let class = it.uncast().as_variable().and_then(|it| self.class_of(&self.name(scope, it, key)));
                class.is_some_and(|class| self.lineage(class).iter().any(|it| it.identity() == owner.identity()))
            };
            let is_field =
                |it: &'v Expr| written_name(it) == Some(name) && it.as_member().is_some_and(|it| is_class(it.0));
            for block in code.statements.iter().chain(code.bodies.values().map(|it| &it.block)) {
                visit_statements(&block.statements, &mut |expr, _| {
                    if changed_by(expr).is_some_and(|it| path_of(it).any(is_field)) {
                        found.get_or_insert(scope.site(expr.id));
                    }
                });
            }
        }
        found
    }
}

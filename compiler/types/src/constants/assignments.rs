//! Assignments, and the patterns that take a value apart.

use toolc_syntax::{Expr, Key, Name, Pattern};

use super::frames::{Local, Slot};
use super::heap::{CellId, Contents};
use super::members::as_index;
use super::{Evaluator, Kind, Known, Lazy, Member, Scope, Value};
use crate::Site;

/// Where an assignment goes.
enum Place<'v> {
    Variable(Slot),
    Member(Value<'v>, Known<'v, Name>),
    /// A top-level name, whose changes are looked for elsewhere.
    Outside,
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn assign(
        &self,
        operator: Option<&str>,
        target: &'v Pattern,
        value: &'v Expr,
        scope: Scope,
        site: Site,
    ) -> Known<'v, Value<'v>> {
        let Pattern::Target(target) = target else {
            let value = self.evaluate(value, scope);
            self.bind(target, value.clone(), scope, false);
            return Ok(value);
        };
        let place = self.place(target, scope);
        let store = |value: Value<'v>| {
            self.store(&place, value.clone(), false, site);
            value
        };
        let Some(operator) = operator else { return Ok(store(self.evaluate(value, scope))) };
        let old = self.fetch(&place, site);
        if matches!(operator, "&&" | "||" | "??") {
            return self.logical(operator, old, scope, || store(self.evaluate(value, scope)));
        }
        let result = self.computed(operator, old, self.evaluate(value, scope));
        Ok(store(result.map_or_else(|unknown| unknown, |kind| Value { site, kind })))
    }

    pub(super) fn update(
        &self,
        step: i8,
        is_prefix: bool,
        target: &'v Expr,
        scope: Scope,
        site: Site,
    ) -> Known<'v, Value<'v>> {
        let place = self.place(target, scope);
        let old = Self::numeric(&self.fetch(&place, site));
        let value = |change: i8| old.clone().map(|old| Value { site, kind: Kind::Number(old + f64::from(change)) });
        self.store(&place, value(step).unwrap_or_else(|unknown| unknown), false, site);
        if is_prefix { value(step) } else { old.clone().map(|old| Value { site, kind: Kind::Number(old) }) }
    }

    pub(super) fn delete(&self, target: &'v Expr, scope: Scope, site: Site) {
        match self.place(target.uncast(), scope) {
            Place::Member(object, key) => self.write(&object, key, None, site),
            Place::Variable(_) | Place::Outside => {}
        }
    }

    fn place(&self, target: &'v Expr, scope: Scope) -> Place<'v> {
        if let Some((object, index)) = target.as_member() {
            return Place::Member(self.evaluate(object, scope), self.text(self.evaluate(index, scope)));
        }
        match target.as_variable().map(|name| self.local(scope, name)) {
            Some(Some(Local::Variable(slot))) => Place::Variable(slot),
            Some(_) => Place::Outside,
            None => {
                self.escape(&self.evaluate(target, scope), scope.site(target.id));
                Place::Outside
            }
        }
    }

    fn fetch(&self, place: &Place<'v>, site: Site) -> Value<'v> {
        match place {
            &Place::Variable(slot) => self.variable(slot, site),
            Place::Member(object, Ok(name)) => self.read(object.clone(), name, site),
            Place::Member(object, Err(unknown)) => {
                self.escape_parts(object, site);
                unknown.clone()
            }
            Place::Outside => Value::unknown(site),
        }
    }

    fn store(&self, place: &Place<'v>, value: Value<'v>, is_declaration: bool, site: Site) {
        match place {
            &Place::Variable(slot) => self.set_variable(slot, value, is_declaration, site),
            Place::Member(object, key) => self.write(object, key.clone(), Some(self.keep(value)), site),
            Place::Outside => self.escape(&value, site),
        }
    }

    /// Sets a member, or with `None` deletes it.
    pub(super) fn write(&self, object: &Value<'v>, key: Known<'v, Name>, value: Option<Lazy<'v>>, site: Site) {
        if self.survey.is_some() {
            self.note_write(object, &key, value, site);
        }
        let Some(id) = self.cell_of(object) else {
            // Writing to a schema or a regex makes it differ from the one that was evaluated.
            if matches!(object.kind, Kind::Schema(_) | Kind::Regex { .. }) {
                self.spoil(site);
            }
            self.escape(object, site);
            return self.escape_all(value.as_slice(), site);
        };
        let key = key.ok().filter(|key| key != "__proto__" && matches!(object.kind, Kind::Cell(_)));
        if self.permit_write(id, key.as_ref(), value.as_slice(), site).is_ok()
            && key.and_then(|key| self.put(id, key, value, site)).is_none()
        {
            self.escape_all(value.as_slice(), site);
            self.escape(&Value { site: object.site, kind: Kind::Cell(id) }, site);
        }
    }

    /// `None` if the result would be unusual, as an array with holes is.
    fn put(&self, id: CellId, key: Name, value: Option<Lazy<'v>>, site: Site) -> Option<()> {
        self.reserve(size_of::<Member>(), site).ok()?;
        self.with_cell(id, |cell| match &mut cell.contents {
            Contents::Array(elements) => {
                let index = as_index(&key).filter(|&index| index <= elements.len())?;
                elements.splice(index..elements.len().min(index + 1), [value?]);
                Some(())
            }
            Contents::Object(object) => {
                self.spend(object.0.len() / 16, site).ok()?;
                match value {
                    // Of two members with one name, the first gives the position and the last the value.
                    Some(value) => object.0.push(Member::Field { name: key, key: site, doc: None, value }),
                    None => object.0.retain(|member| member.name() != Some(&key)),
                }
                Some(())
            }
            _ => None,
        })
    }

    pub(super) fn bind(&self, pattern: &'v Pattern, value: Value<'v>, scope: Scope, is_declaration: bool) {
        let bind = |pattern, value: Value<'v>| {
            self.nested(value.site, || {
                self.bind(pattern, value.clone(), scope, is_declaration);
                Ok(value)
            });
        };
        match pattern {
            Pattern::Target(target) => {
                self.store(&self.place(target, scope), value, is_declaration, scope.site(target.id));
            }
            Pattern::Default { pattern, value: default } => match value.kind {
                Kind::Undefined => bind(pattern, self.evaluate(default, scope)),
                _ if value.is_unknown() => {
                    self.perhaps_evaluate(default, scope, value.site);
                    bind(pattern, value);
                }
                _ => bind(pattern, value),
            },
            Pattern::Array { id, .. } => {
                let elements = self.iterated(&value).inspect_err(|_| self.escape(&value, scope.site(*id)));
                self.bind_elements(pattern, elements.as_deref(), scope, is_declaration);
            }
            Pattern::Object { id, fields, rest } => {
                let site = scope.site(*id);
                let taken = self.bind_fields(fields, &value, scope, site, bind);
                if let Some(rest) = rest {
                    bind(rest, self.remainder(value, taken, site).unwrap_or_else(|unknown| unknown));
                }
            }
        }
    }

    pub(super) fn bind_elements(
        &self,
        pattern: &'v Pattern,
        values: Result<&[Lazy<'v>], &Value<'v>>,
        scope: Scope,
        is_declaration: bool,
    ) {
        let Pattern::Array { id, elements, rest } = pattern else { return };
        let site = scope.site(*id);
        for (position, element) in elements.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))) {
            let value = values.map(|values| values.get(position).map_or(Value::undefined(site), |&it| self.load(it)));
            self.bind(element, value.unwrap_or_else(Value::clone), scope, is_declaration);
        }
        if let Some(rest) = rest {
            let value = values.map(|it| self.new_array(it.get(elements.len()..).unwrap_or_default().to_vec(), site));
            self.bind(rest, value.unwrap_or_else(Value::clone), scope, is_declaration);
        }
    }

    /// Returns the names of the fields.
    fn bind_fields(
        &self,
        fields: &'v [(Key, Pattern)],
        object: &Value<'v>,
        scope: Scope,
        site: Site,
        bind: impl Fn(&'v Pattern, Value<'v>),
    ) -> Known<'v, Vec<Name>> {
        let names = fields.iter().map(|(key, pattern)| {
            let name = self.key(key, scope);
            bind(pattern, self.fetch(&Place::Member(object.clone(), name.clone()), site));
            name
        });
        Vec::from_iter(names).into_iter().collect()
    }

    fn remainder(&self, object: Value<'v>, taken: Known<'v, Vec<Name>>, site: Site) -> Known<'v, Value<'v>> {
        let taken = taken?;
        let mut members = self.own_members(object);
        members.retain(|member| member.name().is_none_or(|name| !taken.contains(name)));
        Ok(self.new_object(members, site))
    }
}

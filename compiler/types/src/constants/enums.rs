//! Enums. One member is read without a look at the others.

use toolc_syntax::{Declaration, DeclarationKind, EnumMember, NamedList};

use super::frames::Frame;
use super::heap::{CellId, Contents};
use super::{Evaluator, Kind, Known, Lazy, Member, Object, Scope, Value};
use crate::{FileId, Site};

/// The members of one declaration, and whether it is ambient.
type Members<'v> = (&'v NamedList<EnumMember>, bool);

fn members_of(declaration: &Declaration) -> Option<Members<'_>> {
    let DeclarationKind::Enum { members, is_ambient } = &declaration.kind else { return None };
    Some((members, *is_ambient))
}

pub(super) fn find<'v>(declarations: &[&'v Declaration], name: &str) -> Option<(Members<'v>, usize)> {
    let mut lists = declarations.iter().filter_map(|declaration| members_of(declaration));
    lists.find_map(|it| Some((it, it.0.positions(name).find(|&position| it.0[position].name == name)?)))
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The scope of an enum's initializers, and its object. In a namespace, only the members are known.
    fn enum_scope(&self, file: FileId, declarations: Vec<&'v Declaration>, is_sealed: bool) -> (Scope, CellId) {
        let first = declarations[0];
        if let Some(&known) = self.enums.borrow().get(&std::ptr::from_ref(first)) {
            return known;
        }
        let (parent, variables) = (Scope::of(file), Vec::new());
        let scope = self.enter(Frame { parent, variables, enumeration: declarations, is_sealed, run: 0 });
        let object = self.allocate(Contents::Enum(scope), scope.site(first.id));
        // TypeScript lets nothing write to one.
        self.with_cell(object, |cell| cell.is_frozen = true);
        *self.enums.borrow_mut().entry(first).or_insert((scope, object))
    }

    pub(super) fn enum_value(&self, file: FileId, declarations: &'v [Declaration], site: Site) -> Value<'v> {
        Value { site, kind: Kind::Cell(self.enum_scope(file, declarations.iter().collect(), false).1) }
    }

    /// The value of the member `name` of the enum that `declarations` make up.
    pub(crate) fn member_of_enum(
        &self,
        file: FileId,
        declarations: Vec<&'v Declaration>,
        is_at_top_level: bool,
        name: &str,
    ) -> Option<Value<'v>> {
        self.enum_member(self.enum_scope(file, declarations, !is_at_top_level).0, name)
    }

    fn declarations(&self, scope: Scope) -> Vec<&'v Declaration> {
        scope.frame().map(|frame| self.frames.borrow()[frame].enumeration.clone()).unwrap_or_default()
    }

    pub(super) fn enum_member(&self, scope: Scope, name: &str) -> Option<Value<'v>> {
        let (members, position) = find(&self.declarations(scope), name)?;
        Some(self.member_at(scope, members, position))
    }

    fn member_at(&self, scope: Scope, (members, is_ambient): Members<'v>, position: usize) -> Value<'v> {
        let EnumMember { id, distance, .. } = members[position];
        let given = members[position - distance as usize].initializer.as_ref();
        let kind = match given.map(|expr| self.load(Lazy::written(expr, scope))) {
            Some(value) if distance == 0 => return value,
            _ if is_ambient => Kind::Unknown,
            Some(Value { kind: Kind::Number(start), .. }) => Kind::Number(start + f64::from(distance)),
            Some(_) => Kind::Unknown,
            None => Kind::Number(distance.into()),
        };
        Value { site: scope.site(id), kind }
    }

    pub(super) fn enum_field(&self, scope: Scope, name: &str) -> Known<'v, Option<Lazy<'v>>> {
        match self.enum_member(scope, name) {
            Some(value) => Ok(Some(self.keep(value))),
            None => self.enum_object(scope).get(name).map_err(Value::unknown),
        }
    }

    /// As at run time, a numeric member is also listed under its value.
    pub(super) fn enum_object(&self, scope: Scope) -> Object<'v> {
        let mut fields = Vec::new();
        for declaration in self.declarations(scope) {
            if let DeclarationKind::Namespace(_) = declaration.kind {
                fields.insert(0, Member::Unknown(scope.site(declaration.id)));
            }
            let Some(members) = members_of(declaration) else { continue };
            for (position, EnumMember { id, name, doc, .. }) in members.0.iter().enumerate() {
                let (key, value) = (scope.site(*id), self.member_at(scope, members, position));
                let number = value.text().filter(|_| matches!(value.kind, Kind::Number(_)));
                // It may be a number.
                if value.is_unknown() {
                    fields.insert(0, Member::Unknown(value.site));
                }
                fields.push(Member::Field { name: name.clone(), key, doc: doc.as_ref(), value: self.keep(value) });
                fields.extend(number.map(|number| Member::field(number, self.keep_text(name, key))));
            }
        }
        Object(fields)
    }
}

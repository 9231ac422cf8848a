//! Unions.

use crate::eval::faults::{EvalResult, TypeLimit};
use crate::eval::model::{Kind, Ty};
use crate::eval::{Evaluator, List};

impl<'e> Evaluator<'e, '_> {
    pub(in crate::eval) fn union(&mut self, types: &[Ty]) -> EvalResult<'e, Ty> {
        if let [only] = *types {
            return Ok(only);
        }
        let mut members = List::new();
        for &ty in types {
            match self.kind(ty) {
                Kind::Union(inner) => {
                    self.spend(inner.len() / 16)?;
                    members.extend_from_slice(inner);
                }
                Kind::Never => {}
                _ => members.push(ty),
            }
        }
        members.sort_unstable();
        members.dedup();
        self.within(TypeLimit::UnionMembers, members.len())?;
        if let Some(&top) = members.first().filter(|first| first.is_top()) {
            return Ok(top);
        }
        let is_wide = |&member: &Ty| member <= Ty::SYMBOL || matches!(self.kind(member), Kind::Template { .. });
        if members.iter().any(is_wide) {
            self.drop_covered(&mut members)?;
        }
        Ok(self.sorted_union(&members))
    }

    /// Drops the literals that a wider member covers.
    fn drop_covered(&mut self, members: &mut List<Ty>) -> EvalResult<'e, ()> {
        let constants: List<Ty> = members.iter().copied().take_while(|&member| member <= Ty::SYMBOL).collect();
        members.retain(|&mut member| match self.primitive(member) {
            _ if member == Ty::MISSING && constants.contains(&Ty::UNDEFINED) => false,
            Some(Ty::VOID) | None => true,
            Some(primitive) => primitive == member || !constants.contains(&primitive),
        });
        let templates = members.iter().copied().filter(|&member| matches!(self.kind(member), Kind::Template { .. }));
        for template in templates.collect::<List<_>>() {
            self.spend(members.len() / 16)?;
            let mut kept = List::new();
            for &member in members.iter() {
                let is_text = matches!(self.value_kind(member), Kind::StringLiteral(_));
                if !is_text || !self.matches_template(member, template)? {
                    kept.push(member);
                }
            }
            *members = kept;
        }
        Ok(())
    }

    fn sorted_union(&mut self, members: &[Ty]) -> Ty {
        match *members {
            [] => Ty::NEVER,
            [only] => only,
            [Ty::FALSE, Ty::TRUE] => Ty::BOOLEAN,
            _ => self.intern(Kind::Union(self.slice(members))),
        }
    }

    pub(in crate::eval) fn map_union(
        &mut self,
        ty: Ty,
        mut map: impl FnMut(&mut Self, Ty) -> EvalResult<'e, Ty>,
    ) -> EvalResult<'e, Ty> {
        let members = self.alternatives(ty);
        self.spend(members.len())?;
        let mapped = self.each(members, |it, &member| map(it, member))?;
        if *mapped == *members { Ok(ty) } else { self.union(&mapped) }
    }

    pub(in crate::eval) fn filter_union(&mut self, ty: Ty, keep: impl Fn(Ty) -> bool) -> EvalResult<'e, Ty> {
        let members = self.alternatives(ty);
        self.spend(members.len() / 16)?;
        let kept: List<Ty> = members.iter().copied().filter(|&member| keep(member)).collect();
        Ok(if kept.len() == members.len() { ty } else { self.sorted_union(&kept) })
    }

    /// What `?` adds to a property or an element.
    pub(in crate::eval) fn absent(&self) -> Ty {
        if self.host.exact_optional_property_types() { Ty::MISSING } else { Ty::UNDEFINED }
    }

    pub(in crate::eval) fn optional(&mut self, ty: Ty) -> EvalResult<'e, Ty> {
        self.union(&[ty, self.absent()])
    }

    /// What `-?` leaves of an optional property.
    pub(in crate::eval) fn required(&mut self, ty: Ty) -> EvalResult<'e, Ty> {
        match self.absent() {
            Ty::MISSING => self.present(ty),
            _ => self.filter_union(ty, |member| !member.is_void_like()),
        }
    }

    /// The type of an optional property when it is there.
    pub(in crate::eval) fn present(&mut self, ty: Ty) -> EvalResult<'e, Ty> {
        self.filter_union(ty, |member| member != Ty::MISSING)
    }
}

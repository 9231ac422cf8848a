//! The notes that accompany a type: the comments of the aliases that it came through, and the facets of its schema.
//!
//! TypeScript forgets an alias at once, so a [`Ty`] can't hold these. They are computed along with it, and only the
//! walk to a shape reads them. Those of a field or an element stay with that part until it is evaluated.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use toolc_syntax::Doc;

use super::env::Env;
use super::faults::EvalResult;
use super::model::{Kind, Ref, Ty};
use super::{Evaluator, List};
use crate::libraries::{SchemaId, Side};
use crate::{Facets, Site, Subject};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Noted {
    pub ty: Ty,
    pub notes: Notes,
}

/// An interned [`Trail`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Notes(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Trail<'e> {
    /// The remark concerns the whole type, and comes before the inner ones.
    Remarked(Remark<'e>, Notes),
    /// The members of a union as it was written, sorted. None is a union, and one type may occur with different notes.
    Members(&'e [Noted]),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Remark<'e> {
    Comment(Said<'e>),
    /// A position in [`Trails::facets`].
    Facets(u32),
    FromPackage,
    /// A schema whose annotation states its type, and which lends that type its facets.
    Guide(SchemaId, Side),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Said<'e> {
    pub doc: Ref<'e, Arc<Doc>>,
    pub site: Site,
    pub subject: Subject,
    /// It was written for another type.
    pub is_moved: bool,
}

#[derive(Default)]
pub(super) struct Trails<'e> {
    all: Vec<Trail<'e>>,
    ids: FxHashMap<Trail<'e>, Notes>,
    pub facets: Vec<Arc<Facets>>,
}

impl From<Ty> for Noted {
    fn from(ty: Ty) -> Noted {
        Noted { ty, notes: Notes::default() }
    }
}

impl Noted {
    pub fn is_plain(self) -> bool {
        self.notes == Notes::default()
    }

    /// These notes, on a part of the type or on what a mapping makes of it.
    pub fn on(self, ty: Ty) -> Noted {
        Noted { ty, ..self }
    }
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn trail(&self, notes: Notes) -> Option<Trail<'e>> {
        Some(self.trails.all[notes.0.checked_sub(1)? as usize])
    }

    fn intern_trail(&mut self, trail: Trail<'e>) -> Notes {
        let Trails { all, ids, .. } = &mut self.trails;
        if all.is_empty() {
            all.reserve(14);
            ids.reserve(14);
        }
        *ids.entry(trail).or_insert_with(|| {
            all.push(trail);
            Notes(all.len() as u32)
        })
    }

    /// Outermost first, and without those of a union's members.
    fn remarks(&self, mut notes: Notes) -> List<Remark<'e>> {
        let mut remarks = List::new();
        while let Some(Trail::Remarked(remark, inner)) = self.trail(notes) {
            remarks.push(remark);
            notes = inner;
        }
        remarks
    }

    /// A remark counts once, or a recursive type would gather them without end.
    pub(super) fn remarked(&mut self, remark: Remark<'e>, noted: Noted) -> Noted {
        if self.remarks(noted.notes).contains(&remark) {
            return noted;
        }
        Noted { notes: self.intern_trail(Trail::Remarked(remark, noted.notes)), ..noted }
    }

    /// With the comment on the type or the declaration at `node`, if there is one.
    pub(super) fn documented(
        &mut self,
        noted: Noted,
        doc: Option<&'e Arc<Doc>>,
        (env, node): (Env, toolc_syntax::NodeId),
        subject: Subject,
    ) -> Noted {
        let doc = doc.filter(|doc| subject != Subject::Helper || !doc.tags.is_empty());
        let Some((doc, site)) = doc.and_then(|doc| Some((Ref(doc), self.site(env, node)?))) else { return noted };
        self.remarked(Remark::Comment(Said { doc, site, subject, is_moved: false }), noted)
    }

    pub(super) fn faceted(&mut self, noted: Noted, facets: Arc<Facets>) -> Noted {
        self.trails.facets.push(facets);
        self.remarked(Remark::Facets(self.trails.facets.len() as u32 - 1), noted)
    }

    /// Marks a union or an array that the app takes from a package, if it may hold what has no JSON value.
    pub(super) fn taken_from(&mut self, noted: Noted, declared: Option<Site>, env: Env) -> Noted {
        let is_plain_data = |&ty: &Ty| !matches!(self.primitive(ty), None | Some(Ty::BIGINT | Ty::SYMBOL));
        let is_foreign = |file| self.host.package(file).is_some();
        let applies = matches!(self.kind(noted.ty), Kind::Union(_) | Kind::Array { .. })
            && !self.alternatives(noted.ty).iter().all(is_plain_data)
            && declared.is_some_and(|site| is_foreign(site.file))
            && self.file_of(env).is_some_and(|file| !is_foreign(file));
        if applies { self.remarked(Remark::FromPackage, noted) } else { noted }
    }

    pub(super) fn noted_union(&mut self, members: &[Noted]) -> EvalResult<'e, Noted> {
        let ty = self.union(&members.iter().map(|member| member.ty).collect::<List<_>>())?;
        if members.iter().all(|member| member.is_plain()) {
            return Ok(ty.into());
        }
        let is_empty = |member: &&Noted| member.is_plain() && (member.ty.is_nullish() || member.ty == Ty::NEVER);
        let mut others = members.iter().filter(|member| !is_empty(member));
        if let (Some(only), None) = (others.next(), others.next()) {
            return Ok(only.on(ty));
        }
        let variants = self.each(members, |it, &member| it.variants(member))?;
        Ok(self.of_variants(ty, variants.into_iter().flatten().collect()))
    }

    pub(super) fn map_noted(
        &mut self,
        ty: Ty,
        mut map: impl FnMut(&mut Self, Ty) -> EvalResult<'e, Noted>,
    ) -> EvalResult<'e, Noted> {
        let members = self.alternatives(ty);
        self.spend(members.len())?;
        let mapped = self.each(members, |it, &member| map(it, member))?;
        let is_same = mapped.iter().copied().eq(members.iter().map(|&member| member.into()));
        if is_same { Ok(ty.into()) } else { self.noted_union(&mapped) }
    }

    pub(super) fn noted_intersection(&mut self, parts: &[Noted]) -> EvalResult<'e, Noted> {
        let ty = self.intersection(&parts.iter().map(|part| part.ty).collect::<List<_>>())?;
        self.with_all_notes(ty, parts)
    }

    /// `ty`, which is within each of `parts`, with the notes of them all. The first part's come first.
    pub(super) fn with_all_notes(&mut self, ty: Ty, parts: &[Noted]) -> EvalResult<'e, Noted> {
        let mut result = Noted::from(ty);
        for part in parts.iter().rev().filter(|part| !part.is_plain()) {
            let remarks = self.remarks(part.notes);
            let inner = remarks.iter().fold(part.notes, |notes, _| match self.trail(notes) {
                Some(Trail::Remarked(_, inner)) => inner,
                _ => notes,
            });
            if self.trail(inner).is_some() {
                result = self.crossed(Noted { ty, notes: inner }, result)?;
            }
            result = remarks.into_iter().rev().fold(result, |noted, remark| self.remarked(remark, noted));
        }
        Ok(result)
    }

    /// Each variant of `inner` under each that `outer` has for it.
    fn crossed(&mut self, outer: Noted, inner: Noted) -> EvalResult<'e, Noted> {
        if inner.is_plain() {
            return Ok(outer);
        }
        let mut crossed = Vec::new();
        for variant in self.variants(inner)? {
            for over in self.variants(outer.on(variant.ty))? {
                let remarks = self.remarks(over.notes).into_iter().rev();
                crossed.push(remarks.fold(variant.on(over.ty), |noted, remark| self.remarked(remark, noted)));
            }
        }
        Ok(self.of_variants(outer.ty, crossed))
    }

    fn of_variants(&mut self, ty: Ty, mut variants: Vec<Noted>) -> Noted {
        variants.sort_unstable();
        variants.dedup();
        match variants[..] {
            [only] => only.on(ty),
            _ => Noted { ty, notes: self.intern_trail(Trail::Members(self.slice(&variants))) },
        }
    }

    /// `member` of `union`, with the notes that concern it alone.
    pub(super) fn member_of(&mut self, union: Noted, member: Ty) -> EvalResult<'e, Noted> {
        if union.is_plain() || union.ty == member {
            return Ok(union.on(member));
        }
        let variants = self.variants(union.on(member))?;
        Ok(self.of_variants(member, variants.into_vec()))
    }

    /// The members of a type, each with all the notes that concern it. They include what a wider member swallowed,
    /// since `"none"` is not among the values of a string that must be an email address.
    pub(super) fn variants(&mut self, noted: Noted) -> EvalResult<'e, List<Noted>> {
        let members = self.alternatives(noted.ty);
        self.spend(members.len() / 4)?;
        match self.trail(noted.notes) {
            None => Ok(members.iter().map(|&member| member.into()).collect()),
            Some(Trail::Remarked(remark, notes)) => {
                let inner = self.nested(|it| it.variants(Noted { notes, ..noted }))?;
                Ok(inner.into_iter().map(|variant| self.remarked(remark, variant)).collect())
            }
            Some(Trail::Members(written)) => {
                let variants = self.each(members, |it, &member| it.written_as(member, written))?;
                Ok(variants.into_iter().flatten().collect())
            }
        }
    }

    fn written_as(&mut self, member: Ty, written: &'e [Noted]) -> EvalResult<'e, List<Noted>> {
        let of = |ty: Ty| &written[written.partition_point(|it| it.ty < ty)..written.partition_point(|it| it.ty <= ty)];
        let mut found: List<Noted> = of(member).into();
        if matches!(member, Ty::ANY | Ty::UNKNOWN | Ty::STRING | Ty::NUMBER) {
            self.spend(written.len() / 16)?;
            let is_swallowed =
                |it: &&Noted| it.ty != member && (member.is_top() || self.primitive(it.ty) == Some(member));
            found.extend(written.iter().filter(is_swallowed).copied());
        }
        if found.is_empty() {
            // An intersection has narrowed what was written.
            let parts = if let Kind::Intersection(parts) = self.kind(member) { parts } else { &[] };
            let wider = parts.iter().copied().chain(self.primitive(member)).flat_map(of);
            found.extend(wider.map(|it| it.on(member)).take(1));
            if found.is_empty() && !parts.is_empty() {
                self.spend(written.len() / 16)?;
                let is_within = |it: &&Noted| matches!(self.kind(it.ty), Kind::Intersection(own) if own.iter().all(|it| parts.contains(it)));
                found.extend(written.iter().find(is_within).map(|it| it.on(member)));
            }
        }
        Ok(if found.is_empty() { [member.into()][..].into() } else { found })
    }
}

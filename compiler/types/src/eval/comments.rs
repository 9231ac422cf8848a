//! The comments of a property, which may have several declarations, and those of an enum's members.

use toolc_syntax::{DeclarationKind, TypeKind};

use super::faults::EvalResult;
use super::lazy::Task;
use super::mapped::MappedType;
use super::members::{Property, PropertySource};
use super::mentions::{bare_name, descendants};
use super::model::{Ref, Ty};
use super::names::Entity;
use super::notes::{Noted, Remark, Said};
use super::{Evaluator, List};
use crate::Subject;

impl<'e> Evaluator<'e, '_> {
    /// The comments that apply to every value of `property`, in the order of their declarations. The first with a text
    /// gives the description.
    pub(super) fn comments(&mut self, property: &Property<'e>, subject: Subject) -> List<Said<'e>> {
        if property.sources.iter().all(|source| source.doc.is_none()) {
            return List::new();
        }
        let mut sources = List::new();
        sources.extend(property.sources.iter().filter(|source| source.doc.is_some()));
        sources.sort_by(|left, right| self.host.source_order(left.site, right.site));
        let has_cases = has_cases(property);
        let comments = sources.into_iter().filter_map(|source| {
            let subject = if has_cases && source.case != 0 { Subject::Case } else { subject };
            let doc = source.doc?;
            Some(Said {
                doc: Ref(doc),
                site: source.site,
                subject,
                is_moved: !doc.tags.is_empty() && self.is_moved(source, property),
            })
        });
        comments.collect()
    }

    fn is_moved(&mut self, source: &PropertySource<'e>, property: &Property<'e>) -> bool {
        let mut present = |ty| self.force(ty).and_then(|ty| self.filter_union(ty, |it| !it.is_nullish())).ok();
        source.ty != property.ty && present(source.ty) != present(property.ty)
    }

    /// Where `property` joins the members of a union, a value need only meet the tags of one of them.
    pub(super) fn by_cases(&mut self, property: &Property<'e>, value: Noted) -> EvalResult<'e, Noted> {
        if !has_cases(property) {
            return Ok(value);
        }
        let mut sources: List<_> = property.sources.iter().filter(|source| source.case != 0).collect();
        sources.sort_by_key(|source| source.case);
        let cases = self.each(sources.chunk_by(|left, right| left.case == right.case), |it, case| {
            let types = it.each(case, |it, source| it.force(source.ty))?;
            let mut noted = Noted::from(it.intersection(&types)?);
            for source in case {
                let said = source.doc.map(|doc| Said {
                    doc: Ref(doc),
                    site: source.site,
                    subject: Subject::Helper,
                    is_moved: false,
                });
                noted = said.map_or(noted, |said| it.remarked(Remark::Comment(said), noted));
            }
            Ok(noted)
        })?;
        let cases = self.noted_union(&cases)?;
        self.with_all_notes(value.ty, &[cases, value])
    }

    /// Gives `T["name"]` the comments of that field, unless a mapped type has changed the field's type.
    pub(super) fn with_comments(&mut self, property: &Property<'e>, value: Noted) -> EvalResult<'e, Noted> {
        if property.sources.iter().all(|source| source.doc.is_none() || self.is_moved(source, property))
            && !has_cases(property)
        {
            return Ok(value);
        }
        let value = self.by_cases(property, value)?;
        let comments = self.comments(property, Subject::Type).into_iter().rev();
        Ok(comments.fold(value, |noted, said| self.remarked(Remark::Comment(said), noted)))
    }

    /// An enum, with the comment of each member.
    pub(super) fn commented_enum(&mut self, owner: Entity<'e>) -> EvalResult<'e, Noted> {
        let ty = self.enum_type(owner)?;
        let members = owner.parts.iter().flat_map(|part| match &part.declaration.kind {
            DeclarationKind::Enum { members, .. } => members.iter().zip(std::iter::repeat(part.env)),
            _ => [].iter().zip(std::iter::repeat(part.env)),
        });
        self.once_noted(Task::CommentedEnum(owner), |it| {
            if members.clone().all(|(member, _)| member.doc.is_none()) {
                return Ok(ty.into());
            }
            let members = it.each(members, |it, (member, env)| {
                let ty = it.enum_member(owner, &member.name)?.unwrap_or(Ty::NEVER);
                Ok(it.documented(ty.into(), member.doc.as_ref(), (env, member.id), Subject::Type))
            })?;
            it.noted_union(&members)
        })
    }

    /// The `T` of the first `T[K]` in a mapped type's value. Its fields supply the comments where TypeScript no longer
    /// links the keys to their declarations, as in the types of Kysely and Drizzle.
    pub(super) fn lender(&mut self, mapped: &'e MappedType<'e>) -> Option<Ty> {
        let syntax = mapped.syntax.0;
        let object = descendants(syntax.value.as_ref()?).into_iter().find_map(|node| match &node.kind {
            TypeKind::Index { object, index } if bare_name(index) == Some(&syntax.parameter) => Some(&**object),
            _ => None,
        })?;
        bare_name(object)?;
        self.evaluate(object, mapped.env).ok().filter(|&ty| !ty.is_top() && ty != Ty::NEVER)
    }

    pub(super) fn lent_sources(&mut self, lender: Ty, name: &'e str) -> &'e [PropertySource<'e>] {
        let Ok(Some(property)) = self.common_property(lender, name) else { return &[] };
        let lent: List<_> = property.sources.iter().map(|&source| PropertySource { is_lent: true, ..source }).collect();
        self.slice(&lent)
    }
}

pub(super) fn has_cases(property: &Property) -> bool {
    property.sources.iter().any(|source| source.case != 0 && source.doc.is_some_and(|doc| !doc.tags.is_empty()))
}

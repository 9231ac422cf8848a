//! Why an evaluation stops short of a type.

use std::fmt::Display;

use toolc_syntax::NodeId;

use super::Evaluator;
use super::env::Env;
use crate::{Fault, FaultKind, Origin, Site, Step};

pub(super) type Outcome<'e, T> = Result<T, &'e Stop<'e>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Stop<'e> {
    pub kind: FaultKind,
    message: &'e str,
    help: &'e str,
    /// The innermost of the user's syntax that was being evaluated.
    pub site: Option<Site>,
}

impl Stop<'_> {
    pub fn fault(&self, nearest: Option<Origin>, path: Vec<Step>) -> Fault {
        let origin = self.site.map(Origin::Node).or(nearest);
        Fault { kind: self.kind, message: self.message.into(), help: self.help.into(), origin, path }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Limit {
    Steps,
    Depth,
    UnionMembers,
    TemplateMembers,
    TupleElements,
    StringBytes,
    ShapeDepth,
    ShapeTypes,
}

impl Limit {
    fn most(self) -> usize {
        match self {
            Limit::Steps => 3_000_000,
            Limit::Depth => 10_000,
            Limit::UnionMembers | Limit::TemplateMembers => 100_000,
            Limit::TupleElements => 10_000,
            Limit::StringBytes => 1_000_000,
            Limit::ShapeDepth => 200,
            Limit::ShapeTypes => 20_000,
        }
    }

    fn wording(self) -> (String, &'static str) {
        const RECURSION: &str =
            "a recursive type must end, or refer to itself with the same type arguments; otherwise use a smaller type";
        const SMALLER: &str = "accept a wider type, such as `string` or an array, and check the value in the tool";
        let most = self.most();
        match self {
            Limit::Steps => (format!("this type takes more than {most} steps to evaluate"), RECURSION),
            Limit::Depth => (format!("this type expands without end, or through more than {most} levels"), RECURSION),
            Limit::UnionMembers => (format!("this type is a union of more than {most} members"), SMALLER),
            Limit::TemplateMembers => (format!("this template literal type has more than {most} members"), SMALLER),
            Limit::TupleElements => (format!("this tuple type has more than {most} elements"), SMALLER),
            Limit::StringBytes => (format!("this string type is longer than {most} bytes"), SMALLER),
            Limit::ShapeDepth => {
                (format!("the input type expands without end, or is nested more than {most} levels deep"), RECURSION)
            }
            Limit::ShapeTypes => {
                (format!("the input type expands without end, or holds more than {most} types"), RECURSION)
            }
        }
    }
}

impl<'e> Evaluator<'e, '_> {
    #[cold]
    pub(super) fn stop(&self, kind: FaultKind, message: impl Display, help: impl Display) -> &'e Stop<'e> {
        self.arena.alloc(Stop { kind, message: self.text(message), help: self.text(help), site: None })
    }

    /// `construct` is a noun phrase.
    #[cold]
    pub(super) fn decline<T>(&self, construct: impl Display) -> Outcome<'e, T> {
        let message = format_args!("{construct} needs TypeScript's checker");
        Err(self.stop(FaultKind::Declined, message, "write the type out in full"))
    }

    #[cold]
    pub(super) fn invalid<T>(&self, message: impl Display, help: impl Display) -> Outcome<'e, T> {
        Err(self.stop(FaultKind::InvalidType, message, help))
    }

    #[inline]
    pub(super) fn within(&self, limit: Limit, amount: usize) -> Outcome<'e, ()> {
        if amount <= limit.most() { Ok(()) } else { Err(self.past(limit)) }
    }

    #[cold]
    fn past(&self, limit: Limit) -> &'e Stop<'e> {
        let (message, help) = limit.wording();
        self.stop(FaultKind::TooLarge, message, help)
    }

    /// Gives a stop its place, unless it has one.
    #[inline(always)]
    pub(super) fn at<T>(&self, env: Env, node: NodeId, outcome: Outcome<'e, T>) -> Outcome<'e, T> {
        outcome.map_err(|stop| self.site(env, node).map_or(stop, |site| self.placed(stop, site)))
    }

    #[cold]
    pub(super) fn placed(&self, stop: &'e Stop<'e>, site: Site) -> &'e Stop<'e> {
        if stop.site.is_some() { stop } else { self.arena.alloc(Stop { site: Some(site), ..*stop }) }
    }
}

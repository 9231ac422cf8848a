//! Why an evaluation gives no type: its faults and its limits.

use std::fmt::Display;

use toolc_syntax::NodeId;

use super::Evaluator;
use super::env::Env;
use crate::{Fault, FaultKind, Origin, Site, Step};

pub(super) type EvalResult<'e, T> = Result<T, &'e ArenaFault<'e>>;

/// A [`Fault`] while it is passed up through the evaluator: cheap to copy, and without a field path yet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ArenaFault<'e> {
    pub kind: FaultKind,
    message: &'e str,
    help: &'e str,
    /// The innermost of the user's syntax that was being evaluated.
    pub site: Option<Site>,
}

impl ArenaFault<'_> {
    pub fn to_fault(self, nearest: Option<Origin>, path: Vec<Step>) -> Fault {
        let origin = self.site.map(Origin::Node).or(nearest);
        Fault { kind: self.kind, message: self.message.into(), help: self.help.into(), origin, path }
    }
}

#[derive(Clone, Copy)]
pub(super) enum TypeLimit {
    Steps,
    Depth,
    UnionMembers,
    TemplateMembers,
    TupleElements,
    StringBytes,
    ShapeDepth,
    ShapeTypes,
}

impl TypeLimit {
    fn most(self) -> usize {
        match self {
            TypeLimit::Steps => 3_000_000,
            TypeLimit::Depth => 10_000,
            TypeLimit::UnionMembers | TypeLimit::TemplateMembers => 100_000,
            TypeLimit::TupleElements => 10_000,
            TypeLimit::StringBytes => 1_000_000,
            TypeLimit::ShapeDepth => 200,
            TypeLimit::ShapeTypes => 20_000,
        }
    }

    fn wording(self) -> (String, &'static str) {
        const RECURSION: &str =
            "a recursive type must end, or refer to itself with the same type arguments; otherwise use a smaller type";
        const SMALLER: &str = "accept a wider type, such as `string` or an array, and check the value in the tool";
        let most = self.most();
        match self {
            TypeLimit::Steps => (format!("this type takes more than {most} steps to evaluate"), RECURSION),
            TypeLimit::Depth => {
                (format!("this type expands without end, or through more than {most} levels"), RECURSION)
            }
            TypeLimit::UnionMembers => (format!("this type is a union of more than {most} members"), SMALLER),
            TypeLimit::TemplateMembers => (format!("this template literal type has more than {most} members"), SMALLER),
            TypeLimit::TupleElements => (format!("this tuple type has more than {most} elements"), SMALLER),
            TypeLimit::StringBytes => (format!("this string type is longer than {most} bytes"), SMALLER),
            TypeLimit::ShapeDepth => {
                (format!("the input type expands without end, or is nested more than {most} levels deep"), RECURSION)
            }
            TypeLimit::ShapeTypes => {
                (format!("the input type expands without end, or holds more than {most} types"), RECURSION)
            }
        }
    }
}

impl<'e> Evaluator<'e, '_> {
    #[cold]
    pub(super) fn fault(&self, kind: FaultKind, message: impl Display, help: impl Display) -> &'e ArenaFault<'e> {
        self.arena.alloc(ArenaFault { kind, message: self.text(message), help: self.text(help), site: None })
    }

    /// `construct` is a noun phrase.
    #[cold]
    pub(super) fn decline<T>(&self, construct: impl Display) -> EvalResult<'e, T> {
        let message = format_args!("{construct} needs TypeScript's checker");
        Err(self.fault(FaultKind::Declined, message, "write the type out in full"))
    }

    #[cold]
    pub(super) fn invalid<T>(&self, message: impl Display, help: impl Display) -> EvalResult<'e, T> {
        Err(self.fault(FaultKind::InvalidType, message, help))
    }

    #[inline]
    pub(super) fn within(&self, limit: TypeLimit, amount: usize) -> EvalResult<'e, ()> {
        if amount <= limit.most() { Ok(()) } else { Err(self.past(limit)) }
    }

    #[cold]
    fn past(&self, limit: TypeLimit) -> &'e ArenaFault<'e> {
        let (message, help) = limit.wording();
        self.fault(FaultKind::TooLarge, message, help)
    }

    /// Gives a fault its place, unless it has one.
    #[inline(always)]
    pub(super) fn at<T>(&self, env: Env, node: NodeId, result: EvalResult<'e, T>) -> EvalResult<'e, T> {
        result.map_err(|fault| self.site(env, node).map_or(fault, |site| self.placed(fault, site)))
    }

    #[cold]
    pub(super) fn placed(&self, fault: &'e ArenaFault<'e>, site: Site) -> &'e ArenaFault<'e> {
        if fault.site.is_some() { fault } else { self.arena.alloc(ArenaFault { site: Some(site), ..*fault }) }
    }
}

//! The changes that syntax alone shows.

use toolc_syntax::{Expr, ExprKind, Pattern};

const CHANGING_METHODS: [&str; 10] =
    ["push", "unshift", "pop", "shift", "splice", "sort", "set", "add", "delete", "clear"];

/// What `expr` assigns, deletes or adds to.
pub(in crate::constants) fn changed_by(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Assign { target, .. } if let Pattern::Target(target) = &**target => Some(target),
        ExprKind::Update { target, .. } | ExprKind::Unary { operator: "delete", operand: target } => Some(target),
        ExprKind::Call { callee, arguments, .. } => match callee.uncast().as_member()? {
            (_, Expr { kind: ExprKind::String(name), .. }) if name == "assign" => arguments.first().map(|it| &it.value),
            (receiver, Expr { kind: ExprKind::String(name), .. }) => {
                CHANGING_METHODS.contains(&&**name).then_some(receiver)
            }
            _ => None,
        },
        _ => None,
    }
}

/// `a.b.c`, `a.b` and `a`.
pub(in crate::constants) fn path_of(expr: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(expr.uncast()), |it| Some(it.as_member()?.0.uncast()))
}

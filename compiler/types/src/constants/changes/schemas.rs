//! Passing a schema on counts as a read, since it is immutable. Only a top-level statement of its file can add
//! metadata. One that is plain JSON may also be changed by the functions of its file, and by those that they call.

use toolc_syntax::{Expr, ExprKind, Pattern, Signature, Stance, Stmt, Symbol, visit_statements};

use super::{Change, Changes, changed_by, path_of};
use crate::constants::{Closure, Evaluator, Kind, Scope, Value};
use crate::{FileId, Site};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn schema_changes(&self, file: FileId, name: &str, is_json: bool) -> Changes {
        let (code, scope, mut changes) = (self.host.code(file), Scope::of(file), Changes::default());
        let is_it = |expr: &Expr| expr.uncast().as_variable() == Some(name);
        let is_part = |expr: &Expr| std::iter::successors(Some(expr), |it| Some(it.uncast().as_member()?.0)).any(is_it);
        for &position in code.mentioning(name) {
            let statements = &code.statements[position as usize].statements;
            let change = is_json.then(|| self.change_to_json(statements, vec![name], scope, &mut Vec::new())).flatten();
            changes.list.extend(change.map(|site| Change { path: Vec::new(), key: None, is_deep: true, site }));
            let [Stmt::Expr(statement)] = &*code.statements[position as usize].statements else { continue };
            let changed = match &statement.kind {
                ExprKind::Assign { target, .. } if let Pattern::Target(target) = &**target => target,
                ExprKind::Unary { operator: "delete", operand } => operand,
                ExprKind::Call { callee, arguments, .. } => {
                    let first = arguments.first().map(|argument| &argument.value);
                    let is_method = callee.as_member().is_some_and(|(object, _)| is_it(object));
                    if !is_method && !first.is_some_and(is_part) {
                        continue;
                    }
                    match (self.evaluate(callee, scope).kind, callee.as_member(), first) {
                        (Kind::Global(path), _, Some(first)) if path == "Object.assign" => first,
                        (function, method, _) => {
                            let is_added = matches!(function, Kind::Library(..)) && first.is_some_and(is_it);
                            let is_register =
                                |key: &Expr| matches!(&key.kind, ExprKind::String(it) if it == "register");
                            if is_added || method.is_some_and(|(object, key)| is_it(object) && is_register(key)) {
                                changes.registrations.push(position);
                            }
                            continue;
                        }
                    }
                }
                _ => continue,
            };
            if is_part(changed) {
                changes.list.push(Change {
                    path: Vec::new(),
                    key: None,
                    is_deep: true,
                    site: scope.site(statement.id),
                });
            }
        }
        changes
    }

    /// Where `statements` change what one of `names` holds. `entered` has each parameter that has been followed.
    fn change_to_json<'n>(
        &self,
        statements: &'v [Stmt],
        mut names: Vec<&'n str>,
        scope: Scope,
        entered: &mut Vec<(*const Signature, usize)>,
    ) -> Option<Site>
    where
        'v: 'n,
    {
        let mut found = None;
        visit_statements(statements, &mut |expr, stance| {
            let is_part =
                |it: &Expr| path_of(it).last().and_then(Expr::as_variable).is_some_and(|it| names.contains(&it));
            let is_rebinding = |it: &Expr| it.as_variable().is_some() && !matches!(expr.kind, ExprKind::Call { .. });
            if changed_by(expr).is_some_and(|it| is_part(it) && !is_rebinding(it)) {
                found = found.or(Some(scope.site(expr.id)));
            } else if let ExprKind::Call { callee, arguments, .. } = &expr.kind {
                for (position, _) in arguments.iter().enumerate().filter(|it| is_part(&it.1.value)) {
                    let function = callee.as_variable().map(|it| self.name(scope, it, scope.site(callee.id)).kind);
                    if let Some(Kind::Function(Some(closure @ Closure { signature, scope }))) = function
                        && let Some(parameter) = signature.parameters.get(position).and_then(|it| it.name.as_deref())
                        && let Some(body) = self.body(closure).filter(|_| !entered.contains(&(signature, position)))
                        && self.spend(1 + entered.len(), scope.site(expr.id)).is_ok()
                    {
                        entered.push((signature, position));
                        found = found.or(self.change_to_json(&body.block.statements, vec![parameter], scope, entered));
                    }
                }
            } else if let (Stance::Named(alias), true) = (stance, is_part(expr)) {
                names.push(alias);
            }
            for body in
                expr.functions(stance).into_iter().filter_map(|it| self.body(Closure { signature: it.0, scope }))
            {
                let seen =
                    Vec::from_iter(names.iter().copied().filter(|&name| body.names.iter().all(|own| own != name)));
                found = found.or_else(|| self.change_to_json(&body.block.statements, seen, scope, entered));
            }
        });
        found
    }

    pub(super) fn minding_statements(&self, file: FileId, symbol: &'v Symbol, schema: Value<'v>) -> Value<'v> {
        if !self.minds_changes || !self.host.has_statements(file) {
            return schema;
        }
        let changes = self.host.changes(file, &symbol.name);
        if !changes.registrations.is_empty() && self.minded.borrow_mut().insert(symbol) {
            let blocks =
                changes.registrations.iter().filter_map(|&it| self.host.code(file).statements.get(it as usize));
            for statement in blocks.flat_map(|block| &block.statements) {
                if let Stmt::Expr(call) = statement {
                    self.evaluate(call, Scope::of(file));
                }
            }
        }
        changes.list.first().map_or(schema, |change| Value::unknown(change.site))
    }
}

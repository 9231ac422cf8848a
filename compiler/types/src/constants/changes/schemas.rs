//! Passing a schema on counts as a read, since it is immutable. Only a top-level statement of its file can add
//! metadata.

use toolc_syntax::{Expr, ExprKind, Pattern, Stmt, Symbol};

use super::{Change, Changes};
use crate::FileId;
use crate::constants::{Evaluator, Kind, Scope, Value};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn schema_changes(&self, file: FileId, name: &str) -> Changes {
        let (code, scope, mut changes) = (self.host.code(file), Scope::of(file), Changes::default());
        let is_it = |expr: &Expr| expr.uncast().as_variable() == Some(name);
        let is_part = |expr: &Expr| std::iter::successors(Some(expr), |it| Some(it.uncast().as_member()?.0)).any(is_it);
        for &position in code.mentioning(name) {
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

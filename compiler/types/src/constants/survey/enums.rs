//! Enums as compilers write them in JavaScript: a function that fills in an object.

use toolc_syntax::{DeclarationKind, Element, Expr, ExprKind, Stmt, Symbol};

use crate::constants::{Evaluator, Scope, Value};
use crate::{FileId, Site};

/// The function of `(function (E) { … })(E || (E = {}))`, or of `((E2) => { … })(E || {})`.
fn filler<'v>(call: &'v Expr, name: &str) -> Option<&'v Expr> {
    let ExprKind::Call { callee, arguments, .. } = &call.kind else { return None };
    let [Element { value: Expr { kind: ExprKind::Binary { operator: "||", operands }, .. }, .. }] = &**arguments else {
        return None;
    };
    (matches!(callee.kind, ExprKind::Function(_)) && operands[0].as_variable() == Some(name)).then_some(callee)
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(in crate::constants) fn compiled_enum(
        &self,
        file: FileId,
        symbol: &'v Symbol,
        site: Site,
    ) -> Option<Value<'v>> {
        let survey = self.survey.as_ref()?;
        let DeclarationKind::Variable { is_const: false, initializer, .. } = &symbol.declarations[0].kind else {
            return None;
        };
        if let Some(known) = survey.enums.borrow().get(&std::ptr::from_ref(symbol)) {
            return known.clone();
        }
        survey.enums.borrow_mut().insert(symbol, None);
        let fillers: Vec<_> = match initializer {
            Some(call) => vec![filler(call, &symbol.name)?],
            None => {
                let code = self.host.code(file);
                let blocks = code.mentioning(&symbol.name).iter().map(|&it| &*code.statements[it as usize].statements);
                blocks
                    .filter_map(|it| if let [Stmt::Expr(call)] = it { filler(call, &symbol.name) } else { None })
                    .collect()
            }
        };
        fillers.first()?;
        let value = self.in_run(site, || {
            let object = self.new_object(Vec::new(), site);
            for filler in fillers {
                self.invoke(
                    &self.evaluate(filler, Scope::of(file)),
                    Value::undefined(site),
                    &[self.keep(object.clone())],
                    site,
                );
            }
            object
        });
        survey.enums.borrow_mut().insert(symbol, Some(value.clone()));
        Some(value)
    }
}

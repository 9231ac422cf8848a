//! A private function that only a tool's body calls can't shape its schema, so it stays out of the outline too.

use memchr::memmem;
use swc_common::{Span, Spanned};
use swc_ecma_ast::{self as ast, ModuleDecl, ModuleItem};

use super::Lowering;
use crate::parse::range;

/// Each function costs a search of the text, which pays only in a file of a usual size.
const MOST_BYTES_SEARCHED: usize = 1 << 15;

impl Lowering<'_> {
    pub(super) fn is_tools_helper(&self, item: &ModuleItem) -> bool {
        let (Some(body), Some(name)) = (&self.tool_body, private_function(item)) else { return false };
        let own = range(item.span());
        let mut mentions = memmem::find_iter(self.text.as_bytes(), name);
        self.text.len() <= MOST_BYTES_SEARCHED && mentions.all(|at| own.contains(&at) || body.contains(&at))
    }
}

fn private_function(item: &ModuleItem) -> Option<&str> {
    match item.as_stmt()?.as_decl()? {
        ast::Decl::Fn(function) => Some(&function.ident.sym),
        ast::Decl::Var(constants) if let [only] = &constants.decls[..] => {
            only.init.as_ref()?.as_arrow()?;
            Some(&only.name.as_ident()?.sym)
        }
        _ => None,
    }
}

pub(super) fn default_export_body(item: &ModuleItem) -> Option<Span> {
    match item.as_module_decl()? {
        ModuleDecl::ExportDefaultExpr(export) => Some(export.expr.as_arrow()?.body.span()),
        ModuleDecl::ExportDefaultDecl(export) => Some(export.decl.as_fn_expr()?.function.body.as_ref()?.span),
        _ => None,
    }
}

//! What a top-level name stands for, at the end of the imports and re-exports that lead to it.
//!
//! Many files import one name from one module, and they share the answer. If anything but plain named imports and
//! exports is on the way, the answer is the import itself, and the evaluators follow or report it.

use std::sync::Arc;

use toolc_macros::query;
use toolc_syntax::{AliasTarget, Declaration, DeclarationKind, Symbol};
use toolc_types::FileKind;

use super::ambient::{Ambients, ambients};
use super::modules::{find_export, kind_of, outline};
use super::project::Project;
use super::resolve::resolve;
use crate::disk::File;
use crate::disk::db::Db;

/// With the module that declares it.
pub(super) type Declared = (File, Arc<Symbol>);

/// A circle of imports ends here too.
const MOST_HOPS: usize = 32;

/// `None` if `file` neither declares nor imports the name.
#[query(fact)]
pub(super) fn meaning(db: &dyn Db, project: Project, file: File, name: &str) -> Option<Declared> {
    let symbol = outline(db, file).scope.locals.get(name)?;
    Some(imported(db, project, ambients(db, project), file, symbol).cloned().unwrap_or((file, symbol.clone())))
}

/// Where `symbol` leads, if it is an import that can be followed.
pub(super) fn imported<'db>(
    db: &'db dyn Db,
    project: Project,
    ambients: Ambients,
    file: File,
    symbol: &Symbol,
) -> Option<&'db Declared> {
    let (module, name) = next_module(db, project, ambients, file, import_target(symbol)?)?;
    exported(db, project, module, name).as_ref()
}

#[query(fact)]
fn exported(db: &dyn Db, project: Project, module: File, name: &str) -> Option<Declared> {
    let (ambients, mut module, mut name) = (ambients(db, project), module, name);
    for _ in 0..MOST_HOPS {
        let (file, alias) = find_export(db, project, module, name).ok()?;
        let (file, mut target) = (File::from(file), &alias.target);
        let outline = Some(outline(db, file)).filter(|it| kind_of(it) == FileKind::Module)?;
        if ambients.augmenting(db, name).is_some() {
            return None;
        }
        if let AliasTarget::Local(local) = target {
            let symbol = outline.scope.locals.get(local)?;
            if !symbol.declarations.iter().any(|it| matches!(it.kind, DeclarationKind::Import(_))) {
                return Some((file, symbol.clone()));
            }
            target = import_target(symbol)?;
        }
        (module, name) = next_module(db, project, ambients, file, target)?;
    }
    None
}

fn import_target(symbol: &Symbol) -> Option<&AliasTarget> {
    let [Declaration { kind: DeclarationKind::Import(target), .. }] = &symbol.declarations[..] else { return None };
    Some(target)
}

fn next_module<'a>(
    db: &dyn Db,
    project: Project,
    ambients: Ambients,
    from: File,
    target: &'a AliasTarget,
) -> Option<(File, &'a str)> {
    let AliasTarget::Export { specifier, name } = target else { return None };
    let module = resolve(db, project, from, specifier).file()?;
    (specifier.starts_with('.') || ambients.declaring_module(db, specifier).is_none()).then_some((module, name))
}

//! Who imports a module, going by the specifiers that the walk has noted.

use std::cell::RefCell;
use std::rc::Rc;

use camino::Utf8Path;
use rustc_hash::FxHashMap;
use toolc_core::join;
use toolc_syntax::{AliasTarget, Code, DeclarationKind, Name, Outline};
use toolc_types::FileId;
use toolc_types::constants::Importer;

use super::resolve::{is_relative, split_package};
use super::{Program, Source};

/// Enough for a user behind two barrels.
const MOST_LEVELS: usize = 3;
const MOST_DEPENDENTS: usize = 256;

/// Each with its specifier.
type Importers = Rc<[(FileId, Name)]>;

pub(super) struct Index {
    /// The positions of the walked files, by a digest of each word under which they may import something.
    by_word: FxHashMap<u64, Vec<u32>>,
    known: RefCell<FxHashMap<FileId, Importers>>,
}

fn digest(word: &str) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, word)
}

/// The last segment of a path, up to its first dot.
fn stem(path: &str) -> &str {
    let name = path.trim_end_matches('/').rsplit(['/', '\\']).next().unwrap_or(path);
    name.split('.').next().unwrap_or(name)
}

/// A package may export a file under any path, so its name counts too.
fn words(specifier: &str) -> impl Iterator<Item = &str> {
    let package = (!specifier.starts_with('.')).then(|| split_package(specifier).0);
    [stem(specifier)].into_iter().chain(package)
}

/// The imports of a file, each with its local name.
pub fn imports(outline: &Outline) -> impl Iterator<Item = (&Name, &AliasTarget)> {
    outline.scope.locals.iter().filter_map(|(name, symbol)| match &symbol.declarations[0].kind {
        DeclarationKind::Import(target) => Some((name, target)),
        _ => None,
    })
}

impl Program<'_> {
    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut by_word: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (position, file) in (0..).zip(&self.walked) {
                file.specifiers
                    .lines()
                    .flat_map(words)
                    .for_each(|it| by_word.entry(digest(it)).or_default().push(position));
            }
            Index { by_word, known: RefCell::default() }
        })
    }

    /// The files that import anything of `module`.
    fn module_importers(&self, module: FileId) -> Importers {
        let (index, path) = (self.index(), &self.source(module).path);
        if let Some(known) = index.known.borrow().get(&module) {
            return known.clone();
        }
        let (folder, package) = (path.parent().unwrap_or(path), self.packages.around(path));
        let mut wanted = vec![stem(path.as_str())];
        if wanted == ["index"] {
            wanted.extend([stem(folder.as_str()), ""]);
        }
        wanted.extend(package.as_ref().and_then(|package| package.name()));
        let mut positions: Vec<_> = wanted.iter().filter_map(|it| index.by_word.get(&digest(it))).flatten().collect();
        positions.sort_unstable();
        positions.dedup();
        let mut found = Vec::new();
        for file in positions.into_iter().map(|&position| &self.walked[position as usize]) {
            // A common name such as `types` is imported everywhere, and the disk need not be asked about each.
            let is_near = |specifier: &str| {
                let target = join(file.path.parent().unwrap_or(Utf8Path::new("")), specifier);
                target == folder || target.parent() == Some(folder)
            };
            for specifier in file.specifiers.lines().filter(|it| words(it).any(|word| wanted.contains(&word))) {
                let may_lead = !is_relative(specifier) || is_near(specifier);
                if may_lead && self.path_from(&file.path, specifier).is_some_and(|found| found == *path) {
                    found.push((self.file_at(&file.path), Name::from(specifier)));
                }
            }
        }
        found.sort_by(|left, right| (&self.source(left.0).path, &left.1).cmp(&(&self.source(right.0).path, &right.1)));
        found.dedup();
        index.known.borrow_mut().entry(module).or_insert(found.into()).clone()
    }

    /// `file`, and the nearest of the files that import it, directly or not. None of them is parsed for this.
    /// The search goes on only from those that `may_pass_on` what they import.
    pub fn dependents(&self, file: FileId, may_pass_on: impl Fn(&Source) -> bool) -> Vec<FileId> {
        let (mut found, mut level) = (vec![file], 0..1);
        for _ in 0..MOST_LEVELS {
            for position in level.clone() {
                if position > 0 && !may_pass_on(self.source(found[position])) {
                    continue;
                }
                for &(importer, _) in &*self.module_importers(found[position]) {
                    found.extend((!found.contains(&importer)).then_some(importer));
                }
                if found.len() > MOST_DEPENDENTS {
                    return found;
                }
            }
            level = level.end..found.len();
        }
        found
    }

    /// Whether any file that the walk has met imports from `package`.
    pub fn is_imported(&self, package: &str) -> bool {
        self.index().by_word.contains_key(&digest(package))
    }

    /// The files that may import the export `name` of `module`.
    pub fn importers(&self, module: FileId, name: &str) -> Vec<Importer> {
        let importer = |&(file, ref specifier): &(FileId, Name)| {
            let source = self.source(file);
            let outline = source.outline()?;
            let is_it = |target: &AliasTarget| match target {
                AliasTarget::Export { specifier: own, name: taken } => own == specifier && taken == name,
                other => other.specifier() == Some(specifier),
            };
            let locals: Vec<_> = imports(outline).filter(|it| is_it(it.1)).collect();
            let is_passed_on =
                outline.scope.stars.contains(specifier) || outline.scope.exports.iter().any(|it| is_it(&it.1.target));
            let is_loaded =
                || source.may_load_modules() && !source.code().mentioning(&Code::loading(specifier)).is_empty();
            let is_by_name =
                matches!(locals[..], [(local, AliasTarget::Export { .. })] if local == name) && !is_passed_on;
            (!locals.is_empty() || is_passed_on || is_loaded()).then(|| Importer {
                file,
                specifier: specifier.clone(),
                is_by_name,
            })
        };
        self.module_importers(module).iter().filter_map(importer).collect()
    }

    /// Each file that may hold the value of a top-level name of `file`, with the name that it has there.
    pub fn holders(&self, file: FileId, name: &Name, found: &mut Vec<(FileId, Name)>) {
        if found.contains(&(file, name.clone())) {
            return;
        }
        found.push((file, name.clone()));
        for (exported, target) in &self.source(file).code().exports {
            if matches!(target, AliasTarget::Local(local) if local == name) {
                self.export_holders(file, exported, found, &mut Vec::new());
            }
        }
    }

    fn export_holders(
        &self,
        module: FileId,
        name: &Name,
        found: &mut Vec<(FileId, Name)>,
        seen: &mut Vec<(FileId, Name)>,
    ) {
        if seen.contains(&(module, name.clone())) {
            return;
        }
        seen.push((module, name.clone()));
        for Importer { file, specifier, .. } in self.importers(module, name) {
            let Some(outline) = self.source(file).outline() else { continue };
            let is_it = |target: &AliasTarget| match target {
                AliasTarget::Export { specifier: own, name: taken } => *own == specifier && taken == name,
                other => other.specifier() == Some(&specifier),
            };
            imports(outline).filter(|it| is_it(it.1)).for_each(|(local, _)| self.holders(file, local, found));
            let passed_on = outline.scope.exports.iter().filter(|it| is_it(&it.1.target)).map(|it| it.0);
            let starred = (name != "default" && outline.scope.stars.contains(&specifier)).then_some(name);
            passed_on.chain(starred).for_each(|name| self.export_holders(file, name, found, seen));
            self.holders(file, &Code::loading(&specifier), found);
        }
    }
}

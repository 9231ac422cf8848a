//! Finds the file that a name comes from, behind `export *`.
//!
//! Searching a barrel for each name would take quadratic time, so its files are indexed. Indexing everything behind
//! each barrel would be quadratic too, where barrels re-export each other. So one index covers a *region*, which ends
//! at each large barrel and at intervals along a long chain. Those start regions of their own, which are shared.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolc_macros::query;
use toolc_syntax::{EXPORT_ASSIGNMENT, Name, Outline};
use toolc_types::Export;

use super::modules::outline;
use super::project::Project;
use super::resolve::{resolve, resolve_without_settings};
use crate::disk::File;
use crate::disk::db::Db;
use crate::record::digest;

/// A barrel with more stars is large, and a chain with more links is long.
const FEW: usize = 16;

/// The names that a file exports, apart from what they mean.
#[derive(Debug, Hash)]
pub(crate) struct Surface {
    pub(crate) names: Vec<Name>,
    /// Each with its file, if that can be found without an app's settings.
    pub(crate) stars: Vec<(Name, Option<File>)>,
    gaps: Gaps,
    names_digest: u64,
}

#[query(fact)]
pub(crate) fn surface(db: &dyn Db, file: File) -> Surface {
    let Outline { scope, is_broken, is_module, .. } = outline(db, file);
    let is_partial = !is_module || scope.exports.get(EXPORT_ASSIGNMENT).is_some();
    let names = Vec::from_iter(scope.exports.iter().map(|(name, _)| name.clone()));
    Surface {
        names_digest: digest(&names),
        names,
        stars: scope.stars.iter().map(|star| (star.clone(), resolve_without_settings(db, file, star))).collect(),
        gaps: Gaps { is_partial, broken: is_broken.then_some(file) },
    }
}

/// Why a barrel may export more than can be seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Gaps {
    is_partial: bool,
    broken: Option<File>,
}

impl Gaps {
    fn add(&mut self, more: Gaps) {
        *self = Gaps { is_partial: self.is_partial || more.is_partial, broken: self.broken.or(more.broken) };
    }
}

/// The first file that states `name`, among those that `export *` leads to from `barrel`.
pub(super) fn behind_stars(db: &dyn Db, project: Project, barrel: File, name: &str) -> Result<File, Export<'static>> {
    if name == "default" || name == EXPORT_ASSIGNMENT {
        return Err(Export::Missing);
    }
    // `Ok` is a file that states the name, and `Err` a region to search before it.
    let (mut gaps, mut visited, mut pending) = (Gaps::default(), FxHashSet::default(), vec![Err(barrel)]);
    while let Some(step) = pending.pop() {
        let start = match step {
            Ok(file) => return Ok(file),
            Err(start) if visited.insert(start) => start,
            Err(_) => continue,
        };
        // Apps share a region, unless their `moduleSuffixes` change where its imports lead.
        let shared = project.tsconfig(db).strings("moduleSuffixes").next().map(|_| project);
        let settings = if region_files(db, shared, start).0.needs_settings { Some(project) } else { shared };
        let region = &region_files(db, settings, start).0;
        let exits = match region.names.get(name) {
            Some(&(file, exits_before)) => {
                surface(db, file);
                pending.push(Ok(file));
                &region.exits[..exits_before]
            }
            None => {
                gaps.add(region_names(db, settings, start).0.gaps);
                &region.exits
            }
        };
        pending.extend(exits.iter().rev().map(|&exit| Err(exit)));
    }
    Err(gaps
        .broken
        .map_or(if gaps.is_partial { Export::Unsure } else { Export::Missing }, |it| Export::Broken(it.id())))
}

#[derive(Debug, Default, PartialEq, Eq)]
struct Region {
    /// Each with the number of exits that come before its file.
    names: FxHashMap<Name, (File, usize)>,
    /// Where other regions start.
    exits: Vec<File>,
    gaps: Gaps,
    needs_settings: bool,
    /// Of the files and exits, and of which file wins where several state one name.
    files_digest: u64,
    names_digest: u64,
}

/// A region, with a digest of only the part that the reader depends on.
struct Relied(Arc<Region>, u64);

impl Hash for Relied {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.1.hash(state);
    }
}

/// For a lookup that finds its name. The digest covers only the files, so a new name in another file reruns nothing.
#[query(fact)]
fn region_files(db: &dyn Db, settings: Option<Project>, start: File) -> Relied {
    let region = region(db, settings, start);
    Relied(region.clone(), region.files_digest)
}

/// For a lookup that finds nothing. The digest covers all the names.
#[query(fact)]
fn region_names(db: &dyn Db, settings: Option<Project>, start: File) -> Relied {
    let region = region(db, settings, start);
    Relied(region.clone(), region.names_digest)
}

/// What a region starts at, which decides how much it takes in.
#[derive(Clone, Copy)]
enum Kind {
    Large,
    /// One barrel in every few dozen, so that a long chain falls into stretches.
    Interval,
    /// There may be thousands of these that lead to the same files, so each copies only a few names.
    Small,
}

#[query]
fn region(db: &dyn Db, settings: Option<Project>, start: File) -> Arc<Region> {
    let (mut region, mut visited) = (Region::default(), FxHashSet::default());
    let (mut pending, mut files, mut contested) = (vec![(start, 0)], Vec::new(), Vec::new());
    let is_interval = |file: File, stars: &[_]| !stars.is_empty() && digest(&file).is_multiple_of(2 * FEW as u64);
    let kind = match &surface(db, start).stars {
        stars if stars.len() > FEW => Kind::Large,
        stars if is_interval(start, stars) => Kind::Interval,
        _ => Kind::Small,
    };
    while let Some((file, depth)) = pending.pop() {
        if !visited.insert(file) {
            continue;
        }
        let Surface { names, stars, gaps, names_digest } = surface(db, file);
        let is_exit = match kind {
            _ if file == start => false,
            Kind::Large => is_interval(file, stars) && depth > FEW,
            Kind::Interval => is_interval(file, stars) && depth > FEW || stars.len() > FEW || names.len() > FEW * FEW,
            Kind::Small => {
                is_interval(file, stars) || stars.len() > FEW || region.names.len() + names.len() > FEW * FEW
            }
        };
        if is_exit {
            region.exits.push(file);
            continue;
        }
        for name in names {
            let (winner, _) = *region.names.entry(name.clone()).or_insert((file, region.exits.len()));
            contested.extend((winner != file).then_some((name, winner)));
        }
        files.push(((file, region.exits.len()), names_digest));
        let mut targets = Vec::with_capacity(stars.len());
        for (specifier, target) in stars {
            match (settings, target) {
                (Some(project), _) => targets.extend(resolve(db, project, file, specifier).file()),
                (None, Some(target)) => targets.push(*target),
                (None, None) => return Region { needs_settings: true, ..Region::default() }.into(),
            }
        }
        region.gaps.add(Gaps { is_partial: gaps.is_partial || targets.len() < stars.len(), ..*gaps });
        if targets.len() > FEW {
            region.names.reserve(targets.len() * 4);
            visited.reserve(targets.len());
            db.prefetch(&targets, |db, &file| _ = surface(db, file));
        }
        pending.extend(targets.into_iter().rev().map(|target| (target, depth + 1)));
    }
    region.files_digest = digest(&(Vec::from_iter(files.iter().map(|(file, _)| file)), &region.exits, contested));
    region.names_digest = digest(&(files, region.gaps));
    region.into()
}

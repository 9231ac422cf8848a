//! The native evaluator: the type level of TypeScript, exactly or not at all.
//!
//! Types are evaluated under an environment that binds every type parameter, so no type is ever generic. The members
//! of objects and the elements of arrays stay unevaluated until something reads them, which is what makes recursive
//! types finite and huge interfaces cheap. All state lives for one tool, in one arena.

mod build;
mod builtins;
mod comments;
mod conditional;
mod describe;
mod display;
mod env;
mod evaluate;
mod faults;
mod infer;
mod instances;
mod keys;
mod lazy;
mod mapped;
mod members;
mod mentions;
mod model;
mod named;
mod names;
mod notes;
mod properties;
mod relate;
mod schemas;
mod shared;
mod signature;
mod substitution;
mod tool;
mod unlisted;
mod values;
mod walk;

use std::cell::Cell;

use bumpalo::Bump;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use toolc_syntax::Type;

use self::env::Envs;
use self::faults::{EvalResult, TypeLimit};
use self::lazy::{Derivation, Lazy, Memo, Task};
use self::mentions::Mentions;
use self::model::{Ref, Ty, Types};
use self::names::{Entity, Names};
use self::notes::Trails;
use self::relate::Relations;
use crate::{Fault, Host, constants};

pub use self::shared::shareable_shape;
pub use self::tool::{Naming, Sighting, Survey, Surveyor, derive};

/// Enough for most tools.
const ARENA_BYTES: usize = 28 << 10;

struct Evaluator<'e, 'h: 'e> {
    host: &'e dyn Host<'h>,
    arena: &'e Bump,
    constants: constants::Evaluator<'e, 'h, 'e>,
    trails: Trails<'e>,
    types: Types<'e>,
    envs: Envs<'e>,
    names: Names<'e>,
    relations: Relations,
    tasks: Map<'e, Task<'e>, &'e Cell<Option<Memo<'e>>>>,
    mentions: Map<'e, Ref<'e, Type>, Mentions<'e>>,
    derivations: Map<'e, Derivation<'e>, Lazy<'e>>,
    /// For syntax in the true branch of conditions that are not generic: the types that those check.
    checked_types: FxHashMap<Ref<'e, Type>, List<Ty>>,
    /// The inferred intersections of functions whose parts stand in TypeScript's order.
    ordered_overloads: FxHashSet<Ty>,
    /// The aliases whose syntax is being looked into.
    unfolding: Vec<Entity<'e>>,
    steps: usize,
    depth: usize,
    /// How many reads of members, elements and branches are under way. TypeScript may put such reads off for longer.
    indirections: u32,
    warnings: Vec<Fault>,
    /// Some type was inferred from a library's schema.
    uses_schema: bool,
    /// This evaluator only finds notes for the checker's shape. A part that it declines becomes `unknown`, and the rest
    /// goes on.
    is_guide: bool,
    /// The checker can't answer for this tool.
    lacks_checker: bool,
}

impl<'e, 'h: 'e> Evaluator<'e, 'h> {
    fn new(host: &'e dyn Host<'h>, arena: &'e Bump) -> Self {
        Self {
            host,
            arena,
            constants: constants::Evaluator::for_tool(host),
            trails: Trails::default(),
            types: Types::new(arena),
            envs: Envs::new(arena),
            names: Names::new(arena),
            relations: Relations::default(),
            tasks: map(arena, 28),
            mentions: map(arena, 3),
            derivations: map(arena, 0),
            checked_types: FxHashMap::default(),
            ordered_overloads: FxHashSet::default(),
            unfolding: Vec::new(),
            steps: 0,
            depth: 0,
            indirections: 0,
            warnings: Vec::new(),
            uses_schema: false,
            is_guide: false,
            lacks_checker: false,
        }
    }

    fn warn(&mut self, warning: Fault) {
        if !self.warnings.iter().rev().take(64).any(|known| *known == warning) {
            self.warnings.push(warning);
        }
    }

    /// Counts steps against the limit. Every loop and allocation calls this, so the limit bounds time and memory too.
    fn spend(&mut self, steps: usize) -> EvalResult<'e, ()> {
        self.steps += steps;
        self.within(TypeLimit::Steps, self.steps)
    }

    /// Every recursion passes through here.
    fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> EvalResult<'e, T>) -> EvalResult<'e, T> {
        self.spend(1)?;
        self.within(TypeLimit::Depth, self.depth)?;
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        result
    }

    fn indirectly<T>(&mut self, run: impl FnOnce(&mut Self) -> EvalResult<'e, T>) -> EvalResult<'e, T> {
        self.indirections += 1;
        let result = self.nested(run);
        self.indirections -= 1;
        result
    }

    fn slice<T: Copy>(&self, items: &[T]) -> &'e [T] {
        self.arena.alloc_slice_copy(items)
    }

    fn each<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut each: impl FnMut(&mut Self, I) -> EvalResult<'e, T>,
    ) -> EvalResult<'e, List<T>> {
        items.into_iter().map(|item| each(self, item)).collect()
    }
}

/// Every tool fills several of these, and the arena gives them memory far quicker than the allocator would.
type Map<'e, K, V> = hashbrown::HashMap<K, V, FxBuildHasher, &'e Bump>;
type Sequence<'e, T> = bumpalo::collections::Vec<'e, T>;

fn map<K, V>(arena: &Bump, capacity: usize) -> Map<'_, K, V> {
    Map::with_capacity_and_hasher_in(capacity, FxBuildHasher, arena)
}

type List<T> = smallvec::SmallVec<[T; 8]>;

//! Which parts of a shape go into `$defs`: those that lie on a cycle and are used more than once.
//!
//! Every cycle has such a part, namely where it is entered, so all the rest can be written inline. Only where that
//! would take megabytes, which neither models nor validators can read, does every repeated part go there.

use super::normal::{Alternative, Normal, for_each_child};
use crate::{Node, ShapeId};

/// Counts objects, arrays and tuples, each as often as it would be written.
pub(super) const MAX_INLINE_TYPES: u32 = 1_000;

/// A vertex is a class of containers, or a union of several containers.
#[derive(Default)]
pub(super) struct Definitions<'n> {
    /// Sorted. The vertices of unions follow those of classes.
    unions: Vec<&'n [Alternative]>,
    classes: usize,
    is_defined: Vec<bool>,
    /// How many containers there are to write if `$defs` holds only what cycles need. Zero if they are few.
    pub inline_size: u32,
}

impl<'n> Definitions<'n> {
    pub fn new(normal: &'n Normal, root: ShapeId) -> Self {
        if !normal.is_minimal {
            return Self::default();
        }
        let mut classes = normal.containers.clone();
        classes.sort_by_key(|&id| normal.class(id));
        classes.dedup_by_key(|id| normal.class(*id));

        let mut unions = Vec::new();
        let mut note = |id| {
            if containers(normal, normal.alternatives(id)).nth(1).is_some() {
                unions.push(normal.alternatives(id));
            }
        };
        note(root);
        classes.iter().for_each(|&id| for_each_child(normal.node(id), |_, child| note(child)));
        // Many places share one list, which need not be compared with itself.
        unions.sort_by_key(|union| union.as_ptr());
        unions.dedup_by_key(|union| union.as_ptr());
        unions.sort_by(|left, right| normal.compare_sets(left, right));
        unions.dedup_by(|left, right| normal.compare_sets(left, right).is_eq());

        let mut definitions = Definitions { unions, classes: classes.len(), ..Self::default() };
        let target = |id| {
            let alternatives = normal.alternatives(id);
            definitions.union_vertex(normal, alternatives).or_else(|| containers(normal, alternatives).next())
        };
        let mut edges = vec![Vec::new(); classes.len()];
        for (targets, &id) in edges.iter_mut().zip(&classes) {
            for_each_child(normal.node(id), |_, child| targets.extend(target(child)));
        }
        edges.extend(definitions.unions.iter().map(|union| containers(normal, union).collect()));

        let mut uses = vec![0; edges.len()];
        let root = target(root);
        edges.iter().flatten().copied().chain(root).for_each(|vertex| uses[vertex] += 1);
        definitions.is_defined =
            on_cycles(&edges).into_iter().zip(&uses).map(|(cyclic, &uses)| cyclic && uses > 1).collect();

        let mut sizes = vec![None; edges.len()];
        let written = (0..edges.len()).filter(|&vertex| definitions.is_defined[vertex] || Some(vertex) == root);
        let written = written.map(|vertex| definitions.size(&edges, vertex, &mut sizes));
        definitions.inline_size = written.fold(0, u32::saturating_add);
        if definitions.inline_size > MAX_INLINE_TYPES {
            for (vertex, is_defined) in definitions.is_defined.iter_mut().enumerate() {
                let is_array = classes.get(vertex).is_some_and(|&id| matches!(normal.node(id), Node::Array(_)));
                *is_defined |= uses[vertex] > 1 && !(is_array && edges[vertex].is_empty());
            }
        }
        definitions
    }

    fn size(&self, edges: &[Vec<usize>], vertex: usize, sizes: &mut [Option<u32>]) -> u32 {
        if let Some(size) = sizes[vertex] {
            return size;
        }
        let inline = edges[vertex].iter().filter(|&&next| !self.is_defined[next]);
        let size = inline
            .fold(u32::from(vertex < self.classes), |sum, &next| sum.saturating_add(self.size(edges, next, sizes)));
        *sizes[vertex].insert(size)
    }

    /// The vertex under which `alternatives`, as a whole, go into `$defs`.
    pub fn definition(&self, normal: &Normal, alternatives: &[Alternative]) -> Option<usize> {
        let vertex = match *alternatives {
            _ if self.is_defined.is_empty() => None,
            [only] => containers(normal, &[only]).next(),
            _ => self.union_vertex(normal, alternatives),
        };
        vertex.filter(|&vertex| self.is_defined[vertex])
    }

    fn union_vertex(&self, normal: &Normal, alternatives: &[Alternative]) -> Option<usize> {
        let position = self.unions.binary_search_by(|union| normal.compare_sets(union, alternatives)).ok()?;
        Some(self.classes + position)
    }
}

fn containers(normal: &Normal, alternatives: &[Alternative]) -> impl Iterator<Item = usize> {
    alternatives.iter().filter(|it| normal.is_container(it.node)).map(|it| normal.class(it.node) as usize)
}

/// Tarjan's search for strongly connected components.
fn on_cycles(edges: &[Vec<usize>]) -> Vec<bool> {
    const FINISHED: usize = usize::MAX;

    /// Returns the lowest place on the stack that `vertex` reaches.
    fn search(
        edges: &[Vec<usize>],
        vertex: usize,
        stack: &mut Vec<usize>,
        places: &mut [Option<usize>],
        cyclic: &mut [bool],
    ) -> usize {
        if let Some(place) = places[vertex] {
            return place;
        }
        let place = stack.len();
        places[vertex] = Some(place);
        stack.push(vertex);
        let lowest = edges[vertex].iter().map(|&next| search(edges, next, stack, places, cyclic)).min();
        let lowest = lowest.unwrap_or(FINISHED);
        cyclic[vertex] = lowest <= place;
        if lowest < place {
            return lowest;
        }
        stack.drain(place..).for_each(|member| places[member] = Some(FINISHED));
        FINISHED
    }

    let (mut places, mut cyclic) = (vec![None; edges.len()], vec![false; edges.len()]);
    for vertex in 0..edges.len() {
        search(edges, vertex, &mut Vec::new(), &mut places, &mut cyclic);
    }
    cyclic
}

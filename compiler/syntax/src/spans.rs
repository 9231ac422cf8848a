//! Where the nodes of an outline or of code are, in bytes.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::NodeId;

/// The indexes of an item's nodes count up from one of four starts, so each such series is a plain list.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Spans(FxHashMap<NodeId, Vec<Option<Range<u32>>>>);

const START: u32 = 3 << 30;

fn split(NodeId { item, index }: NodeId) -> (NodeId, usize) {
    (NodeId { item, index: index & START }, (index & !START) as usize)
}

impl Spans {
    pub(crate) fn insert(&mut self, node: NodeId, bytes: Range<usize>) {
        let (first, position) = split(node);
        let series = self.0.entry(first).or_insert_with(|| Vec::with_capacity(16));
        series.resize(series.len().max(position + 1), None);
        series[position] = Some(bytes.start as u32..bytes.end as u32);
    }

    pub fn get(&self, node: NodeId) -> Option<Range<usize>> {
        let (first, position) = split(node);
        self.0.get(&first)?.get(position)?.as_ref().map(|bytes| bytes.start as usize..bytes.end as usize)
    }

    /// In no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, Range<usize>)> {
        let nodes = self.0.iter().flat_map(|(&first, series)| {
            (first.index..).take(series.len()).map(move |index| NodeId { index, ..first })
        });
        nodes.filter_map(|node| Some((node, self.get(node)?)))
    }
}

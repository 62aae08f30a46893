//! Which parts of a function can run more than once in one call.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::Trace;

impl Trace<'_> {
    /// The block that holds the line at that position.
    pub fn block_of(&self, line: usize) -> usize {
        self.blocks.partition_point(|start| *start as usize <= line).saturating_sub(1)
    }

    /// For each block, whether a path leads from it back to it.
    pub fn loops(&self) -> Vec<bool> {
        let mut in_loop = vec![false; self.blocks.len()];
        if self.edges.iter().all(|(from, to)| from < to) {
            return in_loop;
        }
        let graph = DiGraph::<(), ()>::from_edges(&self.edges);
        for group in kosaraju_scc(&graph) {
            let is_loop = group.len() > 1 || graph.contains_edge(group[0], group[0]);
            group.iter().for_each(|block| in_loop[block.index()] = is_loop);
        }
        in_loop
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_in_a_loop_if_it_reaches_itself() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut edges: Vec<_> =
                (0..random.usize(..12)).map(|_| (random.u32(..8), random.u32(..8))).collect();
            edges.sort_unstable();
            let mut reached = edges.clone();
            for _ in 0..8 {
                let longer =
                    |&(from, via): &_| edges.iter().filter(move |it| it.0 == via).map(move |it| (from, it.1));
                reached.extend(reached.clone().iter().flat_map(longer));
                reached.sort_unstable();
                reached.dedup();
            }
            let expected: Vec<_> = (0..9).map(|block| reached.contains(&(block, block))).collect();
            assert_eq!(Trace { blocks: (0..9).collect(), edges, ..Trace::default() }.loops(), expected);
        }
    }
}

//! Which parts of a function can run more than once in one call.

use super::Trace;

impl Trace<'_> {
    /// The block that holds the line at that position.
    pub fn block_of(&self, line: usize) -> usize {
        self.blocks.partition_point(|start| *start as usize <= line).saturating_sub(1)
    }

    /// For each block, whether a path leads from it back to it. This is Kosaraju's algorithm.
    pub fn loops(&self) -> Vec<bool> {
        let count = self.blocks.len();
        let mut reversed: Vec<_> = self.edges.iter().map(|&(from, to)| (to, from)).collect();
        reversed.sort_unstable();
        let (mut seen, mut finished) = (vec![false; count], Vec::new());
        for root in 0..count as u32 {
            finished.extend(postorder(&self.edges, root, &mut seen));
        }
        let (mut seen, mut in_loop) = (vec![false; count], vec![false; count]);
        for root in finished.into_iter().rev() {
            let component = postorder(&reversed, root, &mut seen);
            let is_loop = component.len() > 1 || self.edges.binary_search(&(root, root)).is_ok();
            component.into_iter().for_each(|block| in_loop[block as usize] = is_loop);
        }
        in_loop
    }
}

/// The blocks that sorted edges lead to from `root`, but for those seen before.
fn postorder(edges: &[(u32, u32)], root: u32, seen: &mut [bool]) -> Vec<u32> {
    let (mut order, mut stack) = (Vec::new(), vec![(root, false)]);
    while let Some((block, is_done)) = stack.pop() {
        if is_done {
            order.push(block);
        } else if !std::mem::replace(&mut seen[block as usize], true) {
            stack.push((block, true));
            let own = edges[edges.partition_point(|(from, _)| *from < block)..].iter();
            stack.extend(own.take_while(|(from, _)| *from == block).map(|(_, to)| (*to, false)));
        }
    }
    order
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

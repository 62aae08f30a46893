//! One way through a function, from its entry to an exit, that shows its frame at work.

use std::collections::VecDeque;
use std::ops::Range;

use crate::code::{Call, Effect, Growth, Move, Op, Trace};

/// The lines on a short way from the entry to an exit, through the prologue, any growth of the frame, and
/// the line `through`. The way ends early at a tail call on that line, or if the function never leaves.
pub fn route(trace: &Trace<'_>, through: Option<usize>) -> Vec<usize> {
    if trace.lines.is_empty() {
        return Vec::new();
    }
    let has = |block: u32, wanted: &dyn Fn(usize) -> bool| lines(trace, block).any(wanted);
    let moves = |line: usize, reason| trace.outcomes[line].moved == Some(reason);
    let goals: [&dyn Fn(usize) -> bool; 2] = [&|line| moves(line, Move::Reserve), &|line| {
        trace.frame.growth != Growth::None && moves(line, Move::Grow(trace.frame.growth))
    }];
    let leads_on = |from| {
        through.is_none_or(|through| {
            search(trace, from, |block| lines(trace, block).contains(&through)).is_some()
        })
    };

    let mut blocks = vec![0];
    let extend = |blocks: &mut Vec<u32>, is_goal: &dyn Fn(u32) -> bool, accept: &dyn Fn(u32) -> bool| {
        let way = search(trace, blocks[blocks.len() - 1], is_goal)
            .filter(|way| way.last().is_some_and(|end| accept(*end)));
        way.map(|way| blocks.extend(&way[1..])).is_some()
    };
    for goal in goals {
        extend(&mut blocks, &|block| has(block, goal), &leads_on);
    }
    extend(&mut blocks, &|block| has(block, &|line| Some(line) == through), &|_| true);
    let leaves = |line: usize| match trace.lines[line].op {
        Op::Return => true,
        Op::Jump(_) => matches!(trace.outcomes[line].effect, Effect::Call(_)),
        _ => false,
    };
    if !extend(&mut blocks, &|block| has(block, &leaves), &|_| true) {
        extend(&mut blocks, &|block| successors(trace, block).next().is_none(), &|_| true);
    }
    blocks.into_iter().flat_map(|block| lines(trace, block)).collect()
}

/// The calls that a known way from the entry leads to.
pub fn reachable_calls<'t, 'a>(trace: &'t Trace<'a>) -> impl Iterator<Item = &'t Call<'a>> {
    let mut is_reached = vec![false; trace.blocks.len()];
    if !trace.lines.is_empty() {
        search(trace, 0, |block| {
            is_reached[block as usize] = true;
            false
        });
    }
    trace.calls.iter().filter(move |call| {
        is_reached[trace.blocks.partition_point(|start| *start as usize <= call.line) - 1]
    })
}

fn lines(trace: &Trace<'_>, block: u32) -> Range<usize> {
    trace.blocks[block as usize] as usize..trace.blocks[block as usize + 1] as usize
}

fn successors(trace: &Trace<'_>, block: u32) -> impl Iterator<Item = u32> {
    let edges = &trace.edges[trace.edges.partition_point(|(from, _)| *from < block)..];
    edges.iter().take_while(move |(from, _)| *from == block).map(|(_, to)| *to)
}

/// The fewest blocks from `start` to a goal, both included.
fn search(trace: &Trace<'_>, start: u32, mut is_goal: impl FnMut(u32) -> bool) -> Option<Vec<u32>> {
    let mut came_from = vec![None; trace.blocks.len()];
    let mut queue = VecDeque::from([start]);
    while let Some(block) = queue.pop_front() {
        if is_goal(block) {
            let mut way: Vec<_> =
                std::iter::successors(Some(block), |block| came_from[*block as usize]).collect();
            way.reverse();
            return Some(way);
        }
        for next in successors(trace, block).filter(|next| *next != start) {
            if came_from[next as usize].is_none() {
                came_from[next as usize] = Some(block);
                queue.push_back(next);
            }
        }
    }
    None
}

//! The functions that one is certain to call. Samples miss the short ones.

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Reversed;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{Decoder, Effect, Op, Trace};
use crate::image::Address;

/// The functions of its own image that one calls directly, by address of the call.
#[derive(Default)]
pub struct Callees {
    /// Those that it cannot return without calling.
    pub certain: Vec<Address>,
    /// The others.
    pub possible: Vec<Address>,
}

/// Follows certain calls, and remembers each function's.
pub struct CertainCalls<'a> {
    decoder: Decoder<'a>,
    known: FxHashMap<Address, Callees>,
}

impl<'a> CertainCalls<'a> {
    /// For the functions of that decoder.
    pub fn new(decoder: Decoder<'a>) -> Self {
        Self { decoder, known: FxHashMap::default() }
    }

    /// Notes instructions that are known to have run in a function, which make more of its calls certain.
    pub fn ran_through(&mut self, function: Address, instructions: impl Iterator<Item = Address>) {
        let callees = callees(&mut self.decoder, function, instructions);
        self.known.insert(function, callees);
    }

    /// Those of the function that starts at an address.
    pub fn of(&mut self, function: Address) -> &Callees {
        self.known.entry(function).or_insert_with(|| callees(&mut self.decoder, function, std::iter::empty()))
    }

    /// What a function is certain to lead to, depth first. It adds them to `seen`, and stops at those in it.
    pub fn below(&mut self, function: Address, seen: &mut FxHashSet<Address>) -> Vec<Address> {
        let (mut found, mut pending) = (Vec::new(), Vec::new());
        pending.extend(self.of(function).certain.iter().rev());
        while let Some(next) = pending.pop() {
            if seen.insert(next) {
                found.push(next);
                pending.extend(self.of(next).certain.iter().rev());
            }
        }
        found
    }
}

fn callees(decoder: &mut Decoder<'_>, function: Address, ran: impl Iterator<Item = Address>) -> Callees {
    let mut callees = Callees::default();
    let Some(trace) = decoder.trace_at(function).filter(|trace| !trace.lines.is_empty()) else {
        return callees;
    };
    let line_at = |address| trace.lines.partition_point(|line| line.site <= address).saturating_sub(1);
    let unavoidable = unavoidable_blocks(&trace, ran.map(|address| trace.block_of(line_at(address))));
    for (index, (line, outcome)) in trace.lines.iter().zip(&trace.outcomes).enumerate() {
        let callee = match (line.op, outcome.effect) {
            (Op::Enter { callee, .. }, _) => Some(callee),
            (_, Effect::Call(call)) => trace.calls[call as usize].callee.and_then(|callee| callee.local()),
            _ => None,
        };
        let is_certain = unavoidable[trace.block_of(index)] && !matches!(line.op, Op::Branch(_));
        let list = if is_certain { &mut callees.certain } else { &mut callees.possible };
        list.extend(callee.filter(|callee| decoder.bounds.starting_at(*callee).is_some()));
    }
    callees
}

/// For each block, whether it lies on every path to one that ran, or on every path from there that returns.
fn unavoidable_blocks(trace: &Trace<'_>, ran: impl Iterator<Item = usize>) -> Vec<bool> {
    let count = trace.blocks.len() as u32 - 1;
    let (exit, anywhere) = (count, count + 1);
    let mut edges = trace.edges.clone();
    for block in 0..count {
        let last = trace.blocks[block as usize + 1] as usize - 1;
        let has_edges = trace.edges.binary_search_by_key(&block, |(from, _)| *from).is_ok();
        match (trace.lines[last].op, trace.outcomes[last].effect) {
            (Op::Return, _) | (Op::Jump(_) | Op::Branch(_), Effect::Call(_)) => edges.push((block, exit)),
            (Op::Jump(_), _) if !has_edges => edges.push((block, anywhere)),
            _ => {}
        }
    }
    edges.extend((1..=exit).map(|to| (anywhere, to)));
    let graph = DiGraph::<(), ()>::from_edges(edges);
    let trees = [simple_fast(&graph, NodeIndex::new(0)), simple_fast(Reversed(&graph), exit.into())];

    let ran: Vec<_> = ran.chain([0]).collect();
    let mut unavoidable = vec![false; graph.node_count()];
    for tree in trees {
        let mut seen = vec![false; graph.node_count()];
        for &block in &ran {
            let above =
                std::iter::successors(Some(NodeIndex::new(block)), |it| tree.immediate_dominator(*it));
            for node in above.take_while(|node| !std::mem::replace(&mut seen[node.index()], true)) {
                unavoidable[node.index()] = true;
            }
        }
    }
    unavoidable
}

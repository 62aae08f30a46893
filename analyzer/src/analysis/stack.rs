//! How deep the stack can get: the deepest chains of direct calls, and the cycles of recursion.

use std::cmp::Reverse;

use petgraph::Direction::Incoming;
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, EdgeIndex, EdgeReference, NodeIndex};
use petgraph::visit::{DfsPostOrder, EdgeFiltered, EdgeRef};
use rustc_hash::{FxHashMap, FxHashSet};
use swiftscope_model::{Chain, Cycle, ImageId, SourceLine, Stack, StackFrame};

use super::calls::{FunctionId, Program, Tables, lent_closures};
use super::frames::THREAD_STACK;
use super::source;
use crate::code::Growth;
use crate::image::Address;

/// Functions that all reach each other can have more cycles than could ever be listed.
const MOST_CYCLES_OF_A_GROUP: usize = 64;
/// The main thread's stack on iOS.
const MAIN_STACK: u64 = 1 << 20;
/// From this size on, what a function and its callees hold together is worth a look.
pub const DEEP_CHAIN: u64 = 16 << 10;
const TASK: &str = "Following calls";

/// How a function leads to another, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Via {
    Direct,
    Table,
    /// It lends it as a closure to a callee, whose frames are not counted.
    Closure,
}

#[derive(Clone, Copy)]
struct Edge {
    is_tail: bool,
    via: Via,
}

impl Edge {
    fn is_certain(self) -> bool {
        self.via == Via::Direct
    }
}

/// The deepest that a function gets by direct calls.
#[derive(Clone, Copy)]
struct Depth {
    bytes: u64,
    at_least: bool,
    next: Option<EdgeIndex>,
}

/// Calls that can take much of a stack. It has at least one frame.
pub struct Descent {
    /// The outermost first.
    pub frames: Vec<StackFrame>,
    /// For each of them, the line of the call that leads to the next.
    pub calls: Vec<Option<SourceLine>>,
    /// Whether the last calls the first again.
    pub is_cycle: bool,
    /// Whether more may be taken than those frames.
    pub at_least: bool,
}

/// The functions of an image, less those that a few sweeps show to lead to no cycle and no deep chain. That is most
/// of them, which spares a large app a graph of a million nodes.
fn may_be_deep(program: &Program<'_>, image: ImageId) -> Vec<FunctionId> {
    const SWEEPS: usize = 4;
    let ids = (0..program.count(image)).map(|index| FunctionId { image, index });
    let mut depths = vec![None::<u32>; ids.len()];
    for id in (0..SWEEPS).flat_map(|_| ids.clone().rev().chain(ids.clone())) {
        if depths[id.index].is_none() {
            let depth_of =
                |callee: FunctionId| if callee.image == image { depths[callee.index] } else { None };
            let mut callees = program.callees(id).filter_map(|(callee, _)| callee);
            let below = callees.try_fold(0, |deepest, callee| Some(depth_of(callee)?.max(deepest)));
            let own = program.function(id).frame.map_or(0, |frame| frame.bytes);
            depths[id.index] =
                below.map(|it| it.saturating_add(own)).filter(|it| u64::from(*it) < DEEP_CHAIN);
        }
    }
    ids.filter(|id| depths[id.index].is_none() && !program.function(*id).is_outlined).collect()
}

/// The part of the call graph that some functions lead to.
pub struct CallGraph<'p, 'a> {
    program: &'p Program<'a>,
    graph: DiGraph<FunctionId, Edge>,
    /// The function that it was asked about, if only one.
    root: Option<NodeIndex>,
    table_calls: u64,
    resolved_table_calls: u64,
}

impl<'p, 'a> CallGraph<'p, 'a> {
    /// What one function leads to, or else the whole program. Without `tables`, it has only direct calls.
    pub async fn new(program: &'p Program<'a>, from: Option<FunctionId>, tables: Option<&Tables>) -> Self {
        let roots = from.map_or_else(|| program.all().collect(), |from| vec![from]);
        Self { root: from.map(|_| NodeIndex::new(0)), ..Self::below(program, roots, tables).await }
    }

    /// The direct calls that the cycles and the deep chains of one image can be made of.
    pub async fn of_image(program: &'p Program<'a>, image: ImageId) -> Self {
        Self::below(program, may_be_deep(program, image), None).await
    }

    async fn below(program: &'p Program<'a>, roots: Vec<FunctionId>, tables: Option<&Tables>) -> Self {
        let mut graph = DiGraph::new();
        let mut nodes: FxHashMap<_, _> = roots.into_iter().map(|id| (id, graph.add_node(id))).collect();
        let (mut table_calls, mut resolved_table_calls) = (0, 0);
        let mut next = 0;
        while let Some(&id) = graph.node_weight(NodeIndex::new(next)) {
            program.subject(id).job.tick(TASK, next, graph.node_count()).await;
            let mut edges: Vec<_> = program
                .callees(id)
                .filter_map(|(callee, is_tail)| Some((callee?, Via::Direct, is_tail)))
                .collect();
            for (call, is_tail) in tables.map(|tables| tables.calls_of(program, id)).unwrap_or_default() {
                table_calls += u64::from(!call.is_cpp);
                resolved_table_calls += u64::from(call.through.is_some());
                edges.extend(call.candidates.into_iter().map(|callee| (callee, Via::Table, is_tail)));
            }
            if tables.is_some() {
                edges.extend(
                    lent_closures(program, id).into_iter().map(|closure| (closure, Via::Closure, false)),
                );
            }
            // Of several ways to one callee, a direct call says most, and then one that keeps the frame.
            tiny_sort::unstable::sort(&mut edges);
            edges.dedup_by_key(|(callee, ..)| *callee);
            for (callee, via, is_tail) in edges {
                let callee = *nodes.entry(callee).or_insert_with(|| graph.add_node(callee));
                graph.add_edge(NodeIndex::new(next), callee, Edge { is_tail, via });
            }
            next += 1;
        }
        Self { program, graph, root: None, table_calls, resolved_table_calls }
    }

    /// Its deepest chains, up to a limit, and its cycles.
    pub async fn stack(&self, most_chains: usize) -> Stack {
        let Self { table_calls, resolved_table_calls, .. } = *self;
        Stack {
            chains: self.chains(most_chains, 0),
            cycles: self.cycles().await,
            table_calls,
            resolved_table_calls,
        }
    }

    fn frame_bytes(&self, node: NodeIndex) -> Option<u32> {
        self.program.function(self.graph[node]).frame.ok().map(|frame| frame.bytes)
    }

    fn is_fixed(&self, node: NodeIndex) -> bool {
        self.program.function(self.graph[node]).frame.is_ok_and(|frame| frame.growth == Growth::None)
    }

    /// What a function holds of the stack while it makes that call, or at its deepest if it makes none.
    fn held(&self, node: NodeIndex, call: Option<EdgeIndex>) -> Option<u32> {
        if call.is_some_and(|call| self.graph[call].is_tail) { Some(0) } else { self.frame_bytes(node) }
    }

    fn frame(&self, node: NodeIndex, call: Option<EdgeIndex>) -> StackFrame {
        let id = self.graph[node];
        StackFrame {
            function: self.program.named(id),
            frame_bytes: self.held(node, call),
            source: source::of_function(self.program.subject(id).binary, self.program.start(id)),
        }
    }

    fn direct_calls(&self, node: NodeIndex) -> impl Iterator<Item = EdgeReference<'_, Edge>> {
        self.graph.edges(node).filter(|call| call.weight().is_certain())
    }

    /// Callees come before their callers, so a callee that has no depth yet closes a cycle, and is left out.
    fn depths(&self) -> Vec<Option<Depth>> {
        let direct = EdgeFiltered::from_fn(&self.graph, |call| call.weight().is_certain());
        let (mut depths, mut walk) =
            (vec![None::<Depth>; self.graph.node_count()], DfsPostOrder::empty(&direct));
        for root in self.graph.node_indices() {
            walk.move_to(root);
            while let Some(node) = walk.next(&direct) {
                let id = self.graph[node];
                let leaves = self.program.function(id).has_unknown_callees
                    || self.program.callees(id).any(|(it, _)| it.is_none());
                let own = self.frame_bytes(node).unwrap_or(0).into();
                let mut depth = Depth { bytes: own, at_least: leaves || !self.is_fixed(node), next: None };
                for call in self.direct_calls(node) {
                    let below = depths[call.target().index()];
                    depth.at_least |= below.is_none_or(|below| below.at_least);
                    let bytes =
                        below.map_or(0, |below| below.bytes + if call.weight().is_tail { 0 } else { own });
                    if bytes > depth.bytes {
                        (depth.bytes, depth.next) = (bytes, Some(call.id()));
                    }
                }
                depths[node.index()] = Some(depth);
            }
        }
        depths
    }

    /// From one function, the deepest chain through each of its callees. Otherwise, that of each function which is
    /// on no deeper one. Those smaller than `least_bytes` are left out.
    pub fn chains(&self, most: usize, least_bytes: u64) -> Vec<Chain> {
        let depths = self.depths();
        let depth =
            |node: NodeIndex| depths[node.index()].unwrap_or(Depth { bytes: 0, at_least: true, next: None });
        let target = |call| self.graph.edge_endpoints(call).map(|(_, callee)| callee);
        let bytes = |&(node, call): &(NodeIndex, Option<EdgeIndex>)| {
            u64::from(self.held(node, call).unwrap_or(0))
                + call.and_then(target).map_or(0, |callee| depth(callee).bytes)
        };
        let mut heads: Vec<_> = match self.root {
            Some(root) => {
                let others =
                    self.direct_calls(root).filter(|call| call.target() != root).map(|call| Some(call.id()));
                let others = others.filter(|call| *call != depth(root).next);
                [depth(root).next].into_iter().chain(others).map(|call| (root, call)).collect()
            }
            None => {
                let heads = self.graph.node_indices().map(|node| (node, depth(node).next));
                // What only jumps on adds nothing to its callee's chain.
                heads.filter(|(_, call)| call.is_none_or(|call| !self.graph[call].is_tail)).collect()
            }
        };
        heads.sort_by_cached_key(|head| Reverse(bytes(head)));

        let (mut chains, mut listed) = (Vec::new(), FxHashSet::default());
        for head in heads {
            if chains.len() == most || bytes(&head) < least_bytes {
                break;
            }
            if self.root.is_some() || !listed.contains(&head.0) {
                let following = |(_, call): &(_, Option<EdgeIndex>)| {
                    call.and_then(target).map(|callee| (callee, depth(callee).next))
                };
                let links: Vec<_> = std::iter::successors(Some(head), following).collect();
                listed.extend(links.iter().map(|(node, _)| *node));
                let frames = links.into_iter().map(|(node, call)| self.frame(node, call)).collect();
                chains.push(Chain { bytes: bytes(&head), at_least: depth(head.0).at_least, frames });
            }
        }
        chains
    }

    /// The shortest cycle through each call that no listed cycle has: first of direct calls, and then of possible ones.
    pub async fn cycles(&self) -> Vec<Cycle> {
        let mut cycles = Vec::new();
        let has_possible_calls = self.graph.edge_weights().any(|call| !call.is_certain());
        for certain in [true].into_iter().chain(has_possible_calls.then_some(false)) {
            let is_allowed = |call: EdgeReference<'_, Edge>| call.weight().is_certain() || !certain;
            let groups = kosaraju_scc(&EdgeFiltered::from_fn(&self.graph, is_allowed));
            let mut group_of = vec![0; self.graph.node_count()];
            for (number, group) in groups.iter().enumerate() {
                group.iter().for_each(|node| group_of[node.index()] = number);
            }
            let is_within = |call: EdgeReference<'_, Edge>| {
                is_allowed(call) && group_of[call.source().index()] == group_of[call.target().index()]
            };
            for (done, group) in groups.iter().enumerate() {
                let calls = group.iter().flat_map(|node| self.graph.edges(*node));
                let mut calls: Vec<_> =
                    calls.filter(|call| is_within(*call) && call.weight().is_certain() == certain).collect();
                tiny_sort::stable::sort_by_key(&mut calls, |call| {
                    Reverse(self.held(call.source(), Some(call.id())))
                });
                let (mut listed, mut count) = (FxHashSet::default(), 0);
                for call in calls {
                    if count == MOST_CYCLES_OF_A_GROUP || listed.contains(&call.id()) {
                        continue;
                    }
                    self.program
                        .subject(self.graph[call.source()])
                        .job
                        .checkpoint(TASK, done as u64, groups.len() as u64)
                        .await;
                    let Some(turn) = self.turn_through(call, is_within) else { continue };
                    listed.extend(turn.iter().copied());
                    count += 1;
                    cycles.extend(self.cycle(&turn, certain));
                }
            }
        }
        tiny_sort::stable::sort_by_key(&mut cycles, |cycle| Reverse(cycle.bytes));
        cycles
    }

    /// The recursion of the function that it was asked about, or else its deepest chain if that is deep.
    pub fn descent(&self) -> Option<Descent> {
        let (frames, is_cycle, at_least) = match self.cycle_of_root() {
            Some(Cycle { functions, at_least, .. }) => (functions, true, at_least),
            None => self.chains(1, DEEP_CHAIN).pop().map(|chain| (chain.frames, false, chain.at_least))?,
        };
        let id =
            |frame: &StackFrame| self.program.at(frame.function.image_id?, Address(frame.function.address?));
        let call = |position: usize| {
            let next = frames.get(position + 1).or(frames.first().filter(|_| is_cycle))?;
            let caller = id(&frames[position])?;
            let site = *self.program.call_sites(caller, id(next)?).first()?;
            source::of_site(self.program.subject(caller).binary, site)
        };
        Some(Descent { calls: (0..frames.len()).map(call).collect(), frames, is_cycle, at_least })
    }

    /// The largest of the shortest cycles of direct calls through the function that it was asked about.
    pub fn cycle_of_root(&self) -> Option<Cycle> {
        let root = self.root?;
        let back = self.graph.edges_directed(root, Incoming).filter(|call| call.weight().is_certain());
        let turns = back
            .take(MOST_CYCLES_OF_A_GROUP)
            .filter_map(|call| self.turn_through(call, |call| call.weight().is_certain()));
        turns.filter_map(|turn| self.cycle(&turn, true)).max_by_key(|cycle| cycle.bytes)
    }

    /// A call, and the fewest calls that lead from its callee back to its caller.
    fn turn_through(
        &self,
        call: EdgeReference<'_, Edge>,
        is_allowed: impl Fn(EdgeReference<'_, Edge>) -> bool,
    ) -> Option<Vec<EdgeIndex>> {
        let allowed = EdgeFiltered::from_fn(&self.graph, is_allowed);
        let (_, path) = astar(&allowed, call.target(), |node| node == call.source(), |_| 1, |_| 0)?;
        let back = path.windows(2).filter_map(|pair| self.graph.find_edge(pair[0], pair[1]));
        Some([call.id()].into_iter().chain(back).collect())
    }

    fn bytes_of(&self, turn: &[EdgeIndex]) -> u64 {
        let held = |call: &EdgeIndex| self.held(self.graph.edge_endpoints(*call)?.0, Some(*call));
        turn.iter().filter_map(held).map(u64::from).sum()
    }

    /// None if it takes no stack, as when every call is a tail call.
    fn cycle(&self, turn: &[EdgeIndex], certain: bool) -> Option<Cycle> {
        let links = turn.iter().filter_map(|call| Some((self.graph.edge_endpoints(*call)?.0, Some(*call))));
        let mut functions: Vec<_> = links.clone().map(|(node, call)| self.frame(node, call)).collect();
        let bytes = self.bytes_of(turn);
        let largest = (0..functions.len()).rev().max_by_key(|position| functions[*position].frame_bytes)?;
        functions.rotate_left(largest);
        Some(Cycle {
            bytes,
            at_least: links.clone().any(|(node, _)| !self.is_fixed(node))
                || turn.iter().any(|call| self.graph[*call].via == Via::Closure),
            certain,
            turns_in_512_kib: THREAD_STACK.checked_div(bytes)?,
            turns_in_1_mib: MAIN_STACK / bytes,
            functions,
        })
    }
}

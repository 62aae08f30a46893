//! The part of a snapshot that says how functions call: their recursion, chains, sites and loops.

use rustc_hash::FxHashSet;
use swiftscope_model::{Cycle, StackFrame};

use super::gather_functions::key_of;
use super::inventory::{ByModule, DeepChain, Loops, Recursion, Sites};
use crate::Subject;
use crate::analysis::calls::Program;
use crate::analysis::functions::{self, Counted, FunctionName};
use crate::analysis::loops;
use crate::analysis::stack::{CallGraph, DEEP_CHAIN};
use crate::image::Address;

/// Most of the deepest chains are other ways to the same few frames.
const MOST_CHAINS: usize = 256;

fn start_of(frame: &StackFrame) -> Address {
    Address(frame.function.address.unwrap_or_default())
}

/// The cycles and the deep chains that start in an image.
pub(super) async fn stack(subject: Subject<'_>) -> (ByModule<Recursion>, ByModule<DeepChain>) {
    let program = Program::called_by(subject).await;
    let graph = CallGraph::of_image(&program, subject.binary.id).await;
    let is_own = |frames: &[StackFrame]| frames[0].function.image_id == Some(subject.binary.id);

    let (mut recursion, cycles) = (ByModule::default(), graph.cycles().await);
    for Cycle { bytes, at_least, functions, .. } in cycles.into_iter().filter(|it| is_own(&it.functions)) {
        let start = start_of(&functions[0]);
        let keys =
            functions.iter().filter_map(|it| key_of(&FunctionName::at(subject, start_of(it)))).collect();
        let functions = functions.into_iter().map(|frame| frame.function.name).collect();
        let found = Recursion { functions, keys, bytes, at_least, id: Some(start.to_string()) };
        recursion.push(FunctionName::at(subject, start).module(), found);
    }

    let (mut chains, mut listed) = (ByModule::default(), FxHashSet::default());
    for chain in graph.chains(MOST_CHAINS, DEEP_CHAIN).into_iter().filter(|it| is_own(&it.frames)) {
        let Some(largest) = chain.frames.iter().max_by_key(|frame| frame.frame_bytes) else { continue };
        let (start, largest_bytes) = (start_of(&chain.frames[0]), largest.frame_bytes.unwrap_or(0).into());
        // One large frame among small ones is found as a frame.
        if chain.bytes >= largest_bytes + DEEP_CHAIN / 2
            && listed.insert((largest.function.image_id, largest.function.address))
        {
            let found = DeepChain {
                name: chain.frames[0].function.name.clone(),
                bytes: chain.bytes,
                at_least: chain.at_least,
                frames: chain.frames.len() as u64,
                largest: largest.function.name.clone(),
                largest_bytes,
                id: Some(start.to_string()),
            };
            chains.push(FunctionName::at(subject, start).module(), found);
        }
    }
    (recursion.sorted(), chains.sorted())
}

/// The sites of outlined code and of value operations count in their callers.
pub(super) async fn sites(subject: Subject<'_>) -> ByModule<Sites> {
    use Counted::*;
    const KINDS: [&[Counted]; 4] =
        [&[Allocation], &[Cast, IndirectCast], &[Table, Message, Closure, Unclassified], &[ValueWitness]];

    let (functions, mut found) = (functions::functions(subject).await, ByModule::default());
    let loops = loops::costs(subject).await;
    for (index, function) in functions.all.iter().enumerate() {
        subject.job.tick("Reading names", index, functions.all.len()).await;
        let counts =
            KINDS.map(|kinds| kinds.iter().map(|kind| function.calls.get(*kind).ok()).sum::<Option<u32>>());
        let in_loops = loops.binary_search_by_key(&index, |it| it.function).map_or(0, |at| loops[at].count());
        if function.is_outlined || function.is_value_operation || counts == [Some(0); 4] && in_loops == 0 {
            continue;
        }
        let start = functions.bounds.range(index).start;
        let name = FunctionName::at(subject, start);
        let Some(key) = key_of(&name) else { continue };
        let [allocations, casts, dynamic_calls, value_witness_calls] = counts.map(Option::unwrap_or_default);
        let sites = Sites {
            name: name.title(),
            key,
            allocations,
            casts,
            dynamic_calls,
            value_witness_calls,
            in_loops: in_loops as u32,
            uncounted: counts.contains(&None),
            id: Some(start.to_string()),
        };
        found.push(name.module(), sites);
    }
    found.sorted()
}

/// Code of no module is left out: it is C's, whose tables only look like witness tables.
pub(super) async fn loops(subject: Subject<'_>) -> ByModule<Loops> {
    let (bounds, mut found) = (subject.bounds().await, ByModule::default());
    for costs in loops::costs(subject).await.iter() {
        let name = FunctionName::at(subject, bounds.range(costs.function).start);
        let mut existential_sites = costs.boxes.iter().chain(&costs.casts).chain(&costs.witness_calls);
        let loops = Loops {
            name: name.title(),
            recovered: name.recovered().is_some() && name.name().is_some(),
            boxes: costs.boxes.len() as u32,
            casts: costs.casts.len() as u32,
            witness_calls: costs.witness_calls.len() as u32,
            allocations: costs.allocations.len() as u32,
            existential_id: existential_sites.next().map(Address::to_string),
            allocation_id: costs.allocations.first().map(Address::to_string),
        };
        if name.module().is_some() {
            found.push(name.module(), loops);
        }
    }
    found.sorted()
}

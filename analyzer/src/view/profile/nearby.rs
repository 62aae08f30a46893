//! A line for the instructions that the optimizer left without one, as it does most boxes and much counting.

use rustc_hash::FxHashMap;
use swiftscope_model::SourceLine;

use crate::Subject;
use crate::analysis::source;
use crate::code::Bounds;
use crate::image::Address;

/// For each such instruction of a function: the next line in its basic block, which is most often the statement
/// that it prepares for, or else the last line before it.
pub(super) fn lines(subject: Subject<'_>, bounds: &Bounds, start: Address) -> FxHashMap<Address, SourceLine> {
    let trace =
        source::of_function(subject.binary, start).and_then(|_| subject.decoder(bounds).trace_at(start));
    let Some(trace) = trace else { return FxHashMap::default() };
    let (mut nearby, mut last) = (FxHashMap::default(), None::<SourceLine>);
    for block in trace.blocks.windows(2) {
        let mut waiting = Vec::new();
        for site in trace.lines[block[0] as usize..block[1] as usize].iter().map(|line| line.site) {
            let Some(line) = source::through_inlining(subject.binary, site).pop() else {
                waiting.push(site);
                continue;
            };
            nearby.extend(waiting.drain(..).map(|site| (site, line.clone())));
            last = Some(line);
        }
        nearby.extend(waiting.into_iter().filter_map(|site| Some((site, last.clone()?))));
    }
    // A loop's own counting is often scheduled between two calls of one statement.
    for pair in trace.calls.windows(2) {
        if nearby.contains_key(&pair[0].site) && trace.block_of(pair[0].line) == trace.block_of(pair[1].line)
        {
            let line = source::through_inlining(subject.binary, pair[1].site).pop();
            nearby.extend(line.map(|line| (pair[0].site, line)));
        }
    }
    nearby
}

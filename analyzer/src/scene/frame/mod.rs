//! A call frame: the real prologue builds it, the body uses it, callees stack theirs below, and it all unwinds.
//!
//! The keys of the steps are `enter`, `arguments`, `hidden`, `early-exit`, `sign`, `async-frame`, `reserve`,
//! `save`, `record`, `link`, `probe`, `realign`, `store`, `reuse`, `grow`, `call`, `release`, `restore`, `unlink`,
//! `return`, `tail-call` and `trap`. In a callee's frame each starts with `callee-`.

mod activation;
pub mod listing;
mod moments;
mod picture;
mod steps;

use swiftscope_demangle::Symbol;
use swiftscope_model::{Choice, OptionKey, RegionKind, format};

use self::activation::Activation;
use super::{SceneBuilder, short};
use crate::analysis::frames;
use crate::analysis::functions::FunctionName;
use crate::analysis::layout::Layouts;
use crate::code::{Callee, Decoder, Trace};
use crate::image::Address;
use crate::{Error, Result, Subject};

/// Recursion can be followed without end; a scene cannot.
const DEEPEST: usize = 64;
const NO_CALL: &str = "none";

/// Plays the function that holds `address`. If that is a call, the way through the function passes it.
///
/// The options `call`, `call2`, `call3` and so on pick the callee to follow at each depth, by its address
/// or its name.
pub(super) async fn play(stage: &mut SceneBuilder, subject: Subject<'_>, address: Address) -> Result<()> {
    let bounds = subject.bounds().await;
    let mut decoder = subject.decoder(&bounds);
    let mut index =
        bounds.containing(address).ok_or_else(|| Error::NotFound(format!("function at {address}")))?;
    let title = FunctionName::at(subject, bounds.range(index).start).title();
    let mut trace = decoder
        .trace(index)
        .map_err(|reason| Error::Refused(format!("{title} has no frame to show: {reason}")))?;

    stage.title(format!("The call frame of {}", short(&title)));
    stage.note("One way through the real code. Offsets are from the stack pointer before the call.");
    stage.region("code", RegionKind::Instructions, "Code", 0).region(
        "registers",
        RegionKind::Registers,
        "Registers",
        1,
    );
    stage.region("stack", RegionKind::Stack, "Stack", 2);

    let is_site = address != bounds.range(index).start;
    let mut site =
        trace.calls.iter().rev().find(|call| is_site && call.site == address).map(|call| call.line);
    let (mut chain, layouts) = (Vec::new(), Layouts::of(subject).await);
    loop {
        subject.job.checkpoint("Following calls", chain.len() as u64, DEEPEST as u64).await;
        let candidates =
            if chain.len() + 1 < DEEPEST { candidates(subject, &trace, &mut decoder) } else { Vec::new() };
        let followed = choose(stage, &candidates, chain.len(), site.is_none());
        let line = followed.map(|candidate| candidate.line);
        chain.push(Activation::new(
            subject,
            &layouts,
            &decoder,
            index,
            trace,
            line.or(site.take()),
            line.is_some(),
        ));
        let Some((callee, Ok(callee_trace))) =
            followed.map(|candidate| (candidate.function, decoder.trace(candidate.function)))
        else {
            break;
        };
        (index, trace, site) = (callee, callee_trace, None);
    }
    steps::play(stage, subject, &decoder, &chain);
    Ok(())
}

/// A direct call that can be followed.
struct Candidate {
    line: usize,
    function: usize,
    address: Address,
    title: String,
    frame_bytes: u32,
    /// Whether someone wrote it, as far as its name tells.
    is_source: bool,
}

/// The first call to each function of the image, those of the source first and then by frame.
fn candidates(subject: Subject<'_>, trace: &Trace<'_>, decoder: &mut Decoder<'_>) -> Vec<Candidate> {
    let mut seen = rustc_hash::FxHashSet::default();
    let calls = frames::reachable_calls(trace)
        .filter(|call| call.runtime.is_none() && activation::is_followable(trace, call));
    let callees = calls.filter_map(|call| Some((call.line, call.callee.and_then(Callee::local)?)));
    let describe = |(line, address)| {
        let function = decoder.bounds.starting_at(address)?;
        let name = FunctionName::at(subject, address);
        let is_source = match (&name.tree, name.symbol) {
            (Some(tree), _) => {
                matches!(tree.root().as_symbol(), Symbol::Declaration(_) | Symbol::Specialization { .. })
            }
            (None, symbol) => symbol.is_none_or(|symbol| !symbol.contains("__")),
        };
        let frame_bytes = decoder.trace(function).ok()?.frame.bytes;
        Some(Candidate { line, function, address, title: name.title(), frame_bytes, is_source })
    };
    let mut candidates: Vec<_> =
        callees.filter(|(_, address)| seen.insert(*address)).filter_map(describe).collect();
    tiny_sort::stable::sort_by_key(&mut candidates, |candidate| {
        (!candidate.is_source, std::cmp::Reverse(candidate.frame_bytes))
    });
    candidates
}

/// Offers the calls at one depth. Unless told otherwise, the scene follows one call, if it is worth following.
fn choose<'c>(
    stage: &mut SceneBuilder,
    all: &'c [Candidate],
    depth: usize,
    has_default: bool,
) -> Option<&'c Candidate> {
    let choice = |it: &Candidate| {
        Choice::new(
            it.address.to_string(),
            format!("{} · {}", it.title, format::bytes(it.frame_bytes.into())),
        )
    };
    let choices = std::iter::once(Choice::new(NO_CALL, "no call")).chain(all.iter().map(choice)).collect();
    let is_worthwhile = depth == 0 && has_default && all.first().is_some_and(|candidate| candidate.is_source);
    let label = if depth == 0 { "Follow" } else { "then" };
    all.get(stage.choose(OptionKey::Call(depth as u8), label, choices, is_worthwhile.into()).checked_sub(1)?)
}

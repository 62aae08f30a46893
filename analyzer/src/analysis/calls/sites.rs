//! One function's callers, and each of its calls with what it may reach.

use swiftscope_model::{CallKind, CallSite, Calls, NamedFunction};

use super::{Caller, FunctionId, Program, Tables, closure_candidates};
use crate::analysis::dispatch::messages;
use crate::analysis::functions::callee_title;
use crate::analysis::source;
use crate::code::{Callee, Dispatch};
use crate::swift::value_witness;
use crate::{Error, Result};

/// A function's place in the call graph.
pub async fn calls(program: &Program<'_>, id: FunctionId) -> Result<Calls> {
    let ((subject, functions), function) = (program.home(id), program.named(id));
    let mut decoder = subject.decoder(&functions.bounds);
    let trace = program.function(id).frame.and_then(|_| decoder.trace(id.index));
    let trace =
        trace.map_err(|why| Error::Refused(format!("the calls of {} are unknown: {why}", function.name)))?;
    let (tables, loops) = (Tables::of(program).await, trace.loops());

    let (mut sites, caller) = (Vec::new(), Caller { program, id, trace: &trace, decoder: &decoder });
    for call in &trace.calls {
        let named = |ids: Vec<FunctionId>| ids.into_iter().map(|id| program.named(id)).collect();
        let (kind, through, callees) = match decoder.dispatch(call, &trace) {
            Dispatch::Direct(callee) => (CallKind::Direct, None, vec![direct(program, id, callee)]),
            Dispatch::Message(Some(selector)) => {
                (CallKind::Message, Some(selector.into()), named(implementations(program, selector).await))
            }
            Dispatch::Message(None) => (CallKind::Message, None, Vec::new()),
            Dispatch::Closure => (CallKind::Closure, None, named(closure_candidates(caller, call).await)),
            Dispatch::ValueWitness(offset) => {
                (CallKind::ValueWitness, value_witness::function_at(offset).map(Into::into), Vec::new())
            }
            Dispatch::AsyncReturn | Dispatch::Probe => continue,
            _ => match tables.resolve(caller, call) {
                Some(table) => (table.kind, table.through, named(table.candidates)),
                None => (CallKind::Unclassified, None, Vec::new()),
            },
        };
        let (in_loop, source) =
            (loops[trace.block_of(call.line)], source::of_site(subject.binary, call.site));
        sites.push(CallSite {
            address: call.site.0,
            kind,
            tail: call.is_tail,
            in_loop,
            source,
            through,
            callees,
        });
    }

    let (mut possible_callers, total) = (Vec::new(), program.all().count());
    let is_in_table = tables.holds(id);
    for (done, caller) in program.all().filter(|_| is_in_table).enumerate() {
        subject.job.tick("Finding callers", done, total).await;
        if tables.calls_of(program, caller).iter().any(|(call, _)| call.candidates.contains(&id)) {
            possible_callers.push(program.named(caller));
        }
    }
    let callers = program.callers(id).map(|caller| program.named(caller)).collect();
    Ok(Calls { function, callers, possible_callers, sites })
}

fn direct(program: &Program<'_>, caller: FunctionId, callee: Callee<'_>) -> NamedFunction {
    let name = || callee_title(program.subject(caller), callee);
    let outside = || NamedFunction { name: name(), address: None, image: None, image_id: None };
    program.function_of(caller, callee).map_or_else(outside, |id| program.named(id))
}

/// The app's methods for a selector.
async fn implementations(program: &Program<'_>, selector: &str) -> Vec<FunctionId> {
    let mut found = Vec::new();
    for (subject, _) in &program.images {
        let selectors = messages::selectors(*subject).await;
        let methods = selectors.0.get(selector).into_iter().flat_map(|it| &it.implementers);
        found.extend(methods.filter_map(|method| program.at(subject.binary.id, method.code?)));
    }
    found
}

//! All that a picture shows of a machine at the end of one step.

use swiftscope_demangle::{Style, demangle};
use swiftscope_model::SourceLine;

use super::Replay;
use super::calls::{self, Call};
use super::code::Purpose;
use super::happening::What;
use super::index::{Cause, Stop};
use super::objects::Heap;
use super::table::Table;
use super::value::{Reader, Value};
use super::variables::{Position, Variable};
use crate::Subject;
use crate::code::location::Found;
use crate::run::{Ended, EventKind, Machine};

const MOST_CALLS: usize = 4;
const MOST_GLOBALS: usize = 8;
const OUTPUT_LINES: usize = 6;
const OUTPUT_BYTES: usize = 600;

/// A call with its variables. One that was inlined counts as a call of its own.
pub struct Frame {
    pub id: String,
    pub name: String,
    pub call: Call,
    pub is_inlined: bool,
    /// How much of the thread's stack it takes, and how large its async context is.
    pub bytes: Option<u64>,
    pub context_bytes: Option<u64>,
    pub variables: Vec<Variable>,
}

/// A machine, and how it came to be as it is.
#[derive(Clone)]
pub(super) struct Replayed {
    pub machine: Machine,
    pub last_pc: u64,
    pub was_in_library: bool,
}

/// A machine at the end of a step.
pub struct Moment {
    pub stop: Stop,
    pub machine: Machine,
    /// The instruction of the app that ran last.
    pub last_pc: u64,
    /// Whether the library has run since.
    pub was_in_library: bool,
    pub source: Option<SourceLine>,
    /// Outermost first.
    pub frames: Vec<Frame>,
    /// How many calls there are before those.
    pub outer_calls: usize,
    /// What the innermost call ends with: whether it throws, and the value.
    pub result: Option<(bool, Value)>,
    pub globals: Vec<Variable>,
    pub heap: Heap,
    pub table: Option<Table>,
    /// The last few lines that were printed.
    pub output: String,
}

impl Replay {
    /// The moment at a stop. `since` is how many happenings earlier steps have told of.
    pub(super) fn moment(
        &self,
        subject: Subject<'_>,
        stop: Stop,
        since: u32,
        Replayed { machine, last_pc, was_in_library }: Replayed,
    ) -> Moment {
        let mut reader = Reader::new(subject, &machine);
        let is_over = stop.cause == Cause::End && self.trace.ending.kind == Ended::Finished;
        let calls: Vec<_> = calls::in_progress(subject, &self.functions, &machine)
            .take(if is_over { 0 } else { MOST_CALLS })
            .collect();
        let near =
            |call: &Call, pc| call.code.place_near(if call.code.mark(pc).is_some() { pc } else { call.pc });
        let place = match (stop.cause, calls.first()) {
            (Cause::Instruction, Some(call)) => near(call, last_pc),
            (Cause::End, Some(call)) => call.code.place_near(call.pc),
            _ => stop.place,
        };

        let mut frames = Vec::new();
        for (up, call) in calls.iter().enumerate().rev() {
            let last_pc = if up == 0 && call.code.mark(last_pc).is_some() { last_pc } else { call.pc };
            let line = self
                .functions
                .place(if up == 0 { place } else { near(call, call.pc) })
                .map_or(0, |it| it.outer);
            for instance in reader.variables(&machine, &self.functions, call, Position { last_pc, line }) {
                let inlined = instance.inlined.as_ref();
                frames.push(Frame {
                    id: inlined.map_or(call.id.clone(), |(position, _)| format!("{}in{position}", call.id)),
                    name: inlined.map_or(call.code.name.clone(), |(_, symbol)| plain_name(symbol)),
                    call: call.clone(),
                    is_inlined: inlined.is_some(),
                    bytes: call.frame_bytes(&machine),
                    context_bytes: call.context.and_then(|it| machine.object_at(it)).map(|it| it.bytes),
                    variables: instance.variables,
                });
            }
        }
        let ending = calls.first().filter(|_| stop.cause == Cause::Return);
        let result = ending.and_then(|call| reader.result(&machine, &self.functions, call));
        let innermost = calls.first().filter(|call| call.code.purpose == Purpose::Main).map(|_| place);
        let globals = self.globals_at(&mut reader, &machine, innermost, is_over);

        let told = &self.index.happenings[since as usize..stop.happened as usize];
        let is_brief = matches!(stop.cause, Cause::Event | Cause::Instruction);
        let touched = told.iter().rev().take(if is_brief { 8 } else { 0 }).filter_map(|it| {
            match it.event(&self.trace.events)? {
                EventKind::Allocate { address, .. }
                | EventKind::Retain { address, .. }
                | EventKind::Release { address, .. }
                | EventKind::UniqueCheck { address, .. } => Some(address),
                _ => None,
            }
        });
        let variables = frames.iter().rev().flat_map(|frame| frame.variables.iter().rev()).chain(&globals);
        let values = result.iter().map(|(_, value)| value).chain(variables.map(|it| &it.value));
        let roots = values.flat_map(|value| value.targets.clone()).collect();
        let heap = reader.heap(self, &touched.collect::<Vec<_>>(), roots);
        let table = told.last().filter(|it| it.at == stop.at).and_then(|it| {
            match (it.what, it.event(&self.trace.events)?) {
                (What::Dispatch(_, way), EventKind::DynamicCall { slot, .. }) => {
                    reader.table(&machine, &self.functions, slot, way)
                }
                _ => None,
            }
        });
        let depth = match calls.len() {
            MOST_CALLS => calls::in_progress(subject, &self.functions, &machine).count(),
            all => all,
        };
        Moment {
            stop,
            last_pc,
            was_in_library,
            source: self.functions.place(place).map(|place| place.source),
            frames,
            outer_calls: depth - calls.len(),
            result,
            globals,
            heap,
            table,
            output: self.output_up_to(machine.printed()),
            machine,
        }
    }

    /// Top-level code's variables as far as it has come, and the other globals that the run changes.
    fn globals_at(
        &self,
        reader: &mut Reader<'_>,
        machine: &Machine,
        in_main: Option<super::code::PlaceId>,
        is_over: bool,
    ) -> Vec<Variable> {
        let main = || {
            let call = calls::in_progress(reader.subject, &self.functions, machine).last()?;
            (call.code.purpose == Purpose::Main).then(|| (call.code.place_near(call.pc), false))
        };
        let reached =
            (!self.globals.is_empty()).then(|| in_main.map(|place| (place, true)).or_else(main)).flatten();
        let reached =
            reached.and_then(|(place, has_run)| Some((self.functions.place(place)?.outer, has_run)));
        let mut shown = Vec::new();
        for (position, it) in self.globals.iter().enumerate().rev() {
            let is_blank = machine
                .cpu
                .memory
                .bytes(it.address, it.bytes)
                .is_ok_and(|bytes| bytes.iter().all(|byte| *byte == 0));
            let is_set = match reached.filter(|_| it.is_top_level) {
                Some((line, has_run)) => {
                    it.global.line < line || it.global.line == line && has_run && !is_blank
                }
                None => it.is_top_level && is_over || it.changes && !is_blank,
            };
            if is_set && shown.len() < MOST_GLOBALS {
                let name = it.global.name.clone();
                let value =
                    reader.declared(&name, it.global.mangled_type.as_ref(), &Found::At(it.address), &[]);
                let (key, address) = (position.to_string(), Some(it.address));
                shown.insert(
                    0,
                    Variable { key, name, value, is_parameter: false, address, is_indirect: false },
                );
            }
        }
        shown
    }

    fn output_up_to(&self, end: usize) -> String {
        let printed = self.trace.output.get(end.saturating_sub(OUTPUT_BYTES)..end).unwrap_or_default();
        let printed = String::from_utf8_lossy(printed);
        let lines: Vec<_> = printed.lines().map(swiftscope_model::format::printable).collect();
        lines[lines.len().saturating_sub(OUTPUT_LINES)..].join("\n")
    }
}

fn plain_name(symbol: &str) -> String {
    demangle(symbol, Style::Simplified).trim_start_matches("specialized ").into()
}

//! The calls in progress at one moment: the thread's frames, and the async functions that wait behind them.

use std::rc::Rc;

use super::code::{Code, Functions, Piece};
use crate::Subject;
use crate::code::location::Activation;
use crate::run::{Frame, Machine};

/// The register that holds an async function's context.
const CONTEXT: u16 = 22;
const FIRST_SAVED: u16 = 19;
/// DWARF's numbers for the stack pointer, and for `v0`.
const SP: u16 = 31;
const VECTORS: u16 = 64;
/// How far a chain of async contexts is followed.
const MOST_AWAITS: usize = 256;

/// One call of a shown function.
#[derive(Clone)]
pub struct Call {
    /// Tells it from every other call of the run. An async function keeps it from piece to piece.
    pub id: String,
    pub code: Rc<Code>,
    /// The next instruction, or for a caller the one that calls.
    pub pc: u64,
    /// Its async context, if it has one.
    pub context: Option<u64>,
    state: State,
}

#[derive(Clone)]
enum State {
    /// It has the processor.
    Running(Frame),
    /// It has made a call, whose frame has what it saved.
    Calling(Frame, Frame),
    /// It awaits the function with that context.
    Waiting(u64),
}

/// The context of the async function that a frame runs a piece of.
pub fn context_of(machine: &Machine, code: &Code, frame: &Frame) -> Option<u64> {
    let handed = frame.saved[usize::from(CONTEXT - FIRST_SAVED)];
    if code.piece? == Piece::AfterCall { machine.pointer(handed).ok() } else { Some(handed) }
}

/// The shown functions that await the one with that context, innermost first.
pub fn waiting(
    subject: Subject<'_>,
    functions: &Functions,
    machine: &Machine,
    context: u64,
) -> impl Iterator<Item = Call> {
    // A context starts with its caller's, and the piece of the caller to go on with.
    let parent = |context: &u64| machine.pointer(*context).ok().filter(|parent| *parent != 0);
    std::iter::successors(Some(context), parent).take(MOST_AWAITS).filter_map(move |child| {
        let code = functions.at(subject, machine, machine.pointer(child.wrapping_add(8)).ok()?)?;
        let context = machine.pointer(child).ok().filter(|_| code.is_shown && code.piece.is_some())?;
        let (id, pc) = (format!("task{context:x}"), code.last_of_body());
        Some(Call { id, code, pc, context: Some(context), state: State::Waiting(child) })
    })
}

/// The shown calls, innermost first.
pub fn in_progress(
    subject: Subject<'_>,
    functions: &Functions,
    machine: &Machine,
) -> impl Iterator<Item = Call> {
    let callees = std::iter::once(None).chain(machine.frames().map(Some));
    let on_thread = machine.frames().zip(callees).filter_map(move |(frame, callee)| {
        let code = functions.at(subject, machine, frame.function);
        let code = code.filter(|code| code.is_shown && !frame.is_library)?;
        let context = context_of(machine, &code, frame);
        let id = context.map_or(format!("frame{}", frame.serial), |context| format!("task{context:x}"));
        let (pc, state) = match callee {
            Some(callee) => {
                (callee.return_address.wrapping_sub(4), State::Calling(frame.clone(), callee.clone()))
            }
            None => (machine.cpu.pc, State::Running(frame.clone())),
        };
        Some(Call { id, code, pc, context, state })
    });
    on_thread.flat_map(move |call| {
        let behind = call.context.into_iter().flat_map(move |it| waiting(subject, functions, machine, it));
        std::iter::once(call).chain(behind)
    })
}

impl Call {
    /// Whether it has a frame on the thread's stack.
    pub fn is_on_thread(&self) -> bool {
        !matches!(self.state, State::Waiting(_))
    }

    /// How much of the thread's stack it takes.
    pub fn frame_bytes(&self, machine: &Machine) -> Option<u64> {
        match &self.state {
            State::Running(own) => own.sp.checked_sub(machine.cpu.sp()),
            State::Calling(own, callee) => own.sp.checked_sub(callee.sp),
            State::Waiting(_) => None,
        }
    }

    /// Its registers, as far as they can be recovered.
    pub fn registers<'a>(&'a self, machine: &'a Machine) -> impl Activation {
        Registers(self, machine)
    }
}

struct Registers<'a>(&'a Call, &'a Machine);

/// What a register held when a frame began, if it is one that the callee must keep.
fn saved(frame: &Frame, number: u16) -> Option<u64> {
    match number {
        SP => Some(frame.sp),
        VECTORS.. => frame.saved_floats.get(usize::from(number.checked_sub(VECTORS + 8)?)).copied(),
        _ => frame.saved.get(usize::from(number.checked_sub(FIRST_SAVED)?)).copied(),
    }
}

impl Activation for Registers<'_> {
    fn register(&self, number: u16) -> Option<u64> {
        let cpu = &self.1.cpu;
        match (&self.0.state, number) {
            (State::Running(_), ..SP) => Some(cpu.x(number.into())),
            (State::Running(_), SP) => Some(cpu.sp()),
            (State::Running(_), VECTORS..96) => Some(cpu.v((number - VECTORS).into()) as u64),
            (State::Calling(_, callee), _) => saved(callee, number),
            _ => None,
        }
    }

    fn entry_register(&self, number: u16) -> Option<u64> {
        match &self.0.state {
            State::Running(own) | State::Calling(own, _) => saved(own, number),
            State::Waiting(child) => (number == CONTEXT).then_some(*child),
        }
    }

    fn read(&self, address: u64, into: &mut [u8]) -> Option<()> {
        self.1.cpu.memory.read(address, into).ok()
    }
}

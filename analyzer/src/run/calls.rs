//! Calls between the program and the shims, in both directions.
//!
//! A shim that needs an answer makes a nested [`Machine::call`], which is for code that the compiler wrote:
//! accessors and copies. Whatever may reach the user's own code, such as a `deinit`, is [`Machine::defer`]red
//! until the shim has returned. It is then stepped like any other code, and no Rust frame waits for it.

use swiftscope_cpu::{Access, Fault, Stop};

use super::host::{Function, Host};
use super::{Halt, Machine, Outcome, limits};

/// Each level takes some of the host's own stack.
const MOST_NESTED_CALLS: u8 = 64;
const MOST_NESTED_INSTRUCTIONS: u64 = 10_000_000;
/// What a shim counts as towards the limit on instructions.
const SHIM_INSTRUCTIONS: u64 = 4;
/// The registers that hold `self` or a closure's context, and an async function's context.
pub const SELF: usize = 20;
pub const ASYNC_CONTEXT: usize = 22;
const LINK: usize = 30;

/// A call that a shim leaves to be made.
#[derive(Clone, Copy, Default)]
pub struct Deferred {
    pub target: u64,
    pub arguments: [u64; 3],
    pub context: u64,
    /// How many more times it is made, and what is added to the arguments each time.
    pub repeats: u64,
    pub strides: [i64; 3],
}

impl Deferred {
    pub fn new(target: u64, arguments: [u64; 3]) -> Self {
        Self { target, arguments, ..Self::default() }
    }
}

/// What is left to do of a shim.
#[derive(Clone, Copy)]
pub(super) enum Continuation {
    Call(Deferred),
    Return { pc: u64, sp: u64, registers: [u64; RESTORED.len()] },
}

/// The registers that deferred calls change, and that a shim's caller or the target of its jump may read.
const RESTORED: [usize; 4] = [0, 1, SELF, LINK];

impl Machine {
    /// The first integer arguments.
    pub fn arguments<const N: usize>(&self) -> [u64; N] {
        std::array::from_fn(|index| self.cpu.x(index))
    }

    /// The same without the top byte, which an address ignores. Adding an offset to one cannot overflow.
    pub fn pointers<const N: usize>(&self) -> [u64; N] {
        self.arguments().map(|word| word << 8 >> 8)
    }

    /// Returns a value from a shim.
    pub fn give(&mut self, value: u64) -> Outcome {
        self.cpu.set_x(0, value);
        Ok(())
    }

    /// Returns two.
    pub fn give_pair(&mut self, first: u64, second: u64) -> Outcome {
        self.cpu.set_x(1, second);
        self.give(first)
    }

    /// Ends a shim with a tail call instead of a return.
    pub fn jump(&mut self, target: u64) -> Outcome {
        self.jump = Some(target);
        Ok(())
    }

    /// Makes a call once the shim has returned, after those deferred before it.
    pub fn defer(&mut self, call: Deferred) {
        self.deferred.push(call);
    }

    /// The same for a call to another shim.
    pub fn defer_shim(&mut self, name: &str, arguments: [u64; 3]) {
        self.defer(Deferred::new(self.program.host.address_of(name), arguments));
    }

    /// Runs a function to its end, as part of the current step, and gives its first two results.
    pub fn call(&mut self, target: u64, arguments: &[u64]) -> Outcome<[u64; 2]> {
        if self.nesting == MOST_NESTED_CALLS {
            return Err(limits::too_many(MOST_NESTED_CALLS.into(), "nested calls by the runtime"));
        }
        let (pc, link, sp, jump) = (self.cpu.pc, self.cpu.x(LINK), self.cpu.sp(), self.jump.take());
        let (deferred, is_direct) = (std::mem::take(&mut self.deferred), std::mem::take(&mut self.is_direct));
        arguments.iter().enumerate().for_each(|(index, value)| self.cpu.set_x(index, *value));
        self.cpu.set_x(LINK, Host::RETURN);
        self.cpu.pc = target;

        self.nesting += 1;
        let result = self.run_nested();
        self.nesting -= 1;
        (self.deferred, self.is_direct, self.jump) = (deferred, is_direct, jump);
        self.cpu.set_x(LINK, link);
        self.cpu.set_sp(sp);
        self.cpu.pc = pc;
        result.map(|()| self.arguments())
    }

    fn run_nested(&mut self) -> Outcome {
        let end = self.cpu.executed + MOST_NESTED_INSTRUCTIONS;
        while self.cpu.pc != Host::RETURN {
            let fuel = end.checked_sub(self.cpu.executed).filter(|fuel| *fuel > 0);
            let exceeded = || limits::too_many(MOST_NESTED_INSTRUCTIONS, "instructions in one runtime call");
            let stop = self.cpu.run(fuel.ok_or_else(exceeded)?);
            if self.cpu.pc != Host::RETURN {
                self.handle(stop)?;
            }
        }
        Ok(())
    }

    /// Does what the processor stopped for.
    pub(super) fn handle(&mut self, stop: Stop) -> Outcome {
        match stop {
            Stop::OutOfFuel | Stop::Paused => Ok(()),
            Stop::Host if self.cpu.pc == Host::RESUME => self.resume(),
            Stop::Host => self.run_shim(),
            Stop::Trap { .. } => Err(Halt::Breakpoint),
            Stop::Fault(fault) => Err(fault.into()),
            Stop::Unsupported(text) => Err(Halt::unmodelled(format_args!("the instruction `{text}`"))),
        }
    }

    fn run_shim(&mut self) -> Outcome {
        let sp = self.cpu.sp();
        self.cpu.executed += SHIM_INSTRUCTIONS;
        match self.program.host.function_at(self.cpu.pc) {
            Function::Shim(shim) => shim(self)?,
            Function::Witness(witness) => witness.run(self)?,
            Function::Narrowed(witness) => witness.run(self)?,
            Function::Indexing(function) => self.index_unless_hashed(function)?,
            Function::Missing => return Err(self.no_code()),
        }
        self.is_direct = false;
        let pc = self.jump.take().unwrap_or(self.cpu.x(LINK));
        if self.deferred.is_empty() {
            self.cpu.set_sp(sp);
            self.cpu.pc = pc;
            return Ok(());
        }
        if self.continuations.len() >= 4 * limits::FRAMES {
            return Err(limits::too_many(limits::FRAMES as u64, "frames"));
        }
        let registers = RESTORED.map(|number| self.cpu.x(number));
        self.continuations.push(Continuation::Return { pc, sp, registers });
        while let Some(call) = self.deferred.pop() {
            self.continuations.push(Continuation::Call(call));
        }
        self.resume()
    }

    fn resume(&mut self) -> Outcome {
        let next = self.continuations.top().copied().ok_or_else(|| self.no_code())?;
        self.continuations.pop();
        match next {
            Continuation::Call(call) => {
                if let Some(repeats) = call.repeats.checked_sub(1) {
                    let next = |index: usize| call.arguments[index].wrapping_add_signed(call.strides[index]);
                    let arguments = std::array::from_fn(next);
                    self.continuations.push(Continuation::Call(Deferred { arguments, repeats, ..call }));
                }
                call.arguments.iter().enumerate().for_each(|(index, value)| self.cpu.set_x(index, *value));
                self.cpu.set_x(SELF, call.context);
                self.cpu.set_x(LINK, Host::RESUME);
                self.cpu.pc = call.target;
            }
            Continuation::Return { pc, sp, registers } => {
                RESTORED.iter().zip(registers).for_each(|(number, value)| self.cpu.set_x(*number, value));
                self.cpu.set_sp(sp);
                self.cpu.pc = pc;
            }
        }
        Ok(())
    }

    fn no_code(&self) -> Halt {
        let fault = Fault { address: self.cpu.pc, access: Access::Execute, exhausted: false };
        self.program.host.lack(self.cpu.pc).unwrap_or(fault.into())
    }
}

//! The calls in progress, as the program's own code sees them: a call into the library is one frame.

use swiftscope_cpu::Cpu;

use super::list::SharedStack;

/// One call in progress. A tail call takes the place of its caller.
#[derive(Clone, Debug)]
pub struct Frame {
    /// Its place among all the calls of the run.
    pub serial: u32,
    /// Where the function starts; for the library, the stub or function that was called.
    pub function: u64,
    /// Where it returns to.
    pub return_address: u64,
    /// The stack pointer on entry.
    pub sp: u64,
    /// `x19` to `x30` on entry.
    pub saved: [u64; 12],
    /// `d8` to `d15` on entry.
    pub saved_floats: [u64; 8],
    /// Whether it stands for all that the library and the runtime do in one call.
    pub is_library: bool,
}

impl Frame {
    /// The instruction that made the call, or that called what made it as a tail call.
    pub fn call_site(&self) -> u64 {
        self.return_address.wrapping_sub(4)
    }
}

#[derive(Clone, Default)]
pub(super) struct Frames {
    pub stack: SharedStack<Frame>,
    calls: u32,
}

impl Frames {
    /// The processor has just arrived at a function.
    pub fn call(&mut self, cpu: &Cpu, is_library: bool) {
        self.stack.push(Frame {
            serial: self.calls,
            function: cpu.pc,
            return_address: cpu.x(30),
            sp: cpu.sp(),
            saved: std::array::from_fn(|index| cpu.x(19 + index)),
            saved_floats: std::array::from_fn(|index| cpu.v(8 + index) as u64),
            is_library,
        });
        self.calls = self.calls.wrapping_add(1);
    }

    pub fn tail_call(&mut self, cpu: &Cpu, is_library: bool) {
        self.stack.pop();
        self.call(cpu, is_library);
    }

    /// Whether a jump now would leave nothing of the top frame behind. A loop at a function's start does too.
    pub fn may_tail_call(&self, cpu: &Cpu) -> bool {
        self.stack.top().is_some_and(|top| top.return_address == cpu.x(30) && top.function != cpu.pc)
    }

    /// The library has returned to the program's code, or called it.
    pub fn leave_library(&mut self, cpu: &Cpu) {
        // Code that the library called may have ended in a tail call to it, whose return nobody saw.
        if self.stack.iter().take(2).filter(|frame| frame.is_library).count() == 2 {
            self.stack.pop();
        }
        match self.stack.top().map(|top| top.return_address) {
            Some(back) if back == cpu.pc => self.stack.pop(),
            Some(back) if back == cpu.x(30) => self.tail_call(cpu, false),
            _ => self.call(cpu, false),
        }
    }
}

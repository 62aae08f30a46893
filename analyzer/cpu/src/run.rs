//! The loop that executes instructions.

use std::ops::ControlFlow;

use crate::cpu::Register;
use crate::decode::{self, Op};
use crate::{Cpu, Fault, PAGE_SIZE};

/// Why a run ended. The instruction at `pc` has had no effect, so the run can go on from there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// `pc` is in the host's range.
    Host,
    /// A `brk` or `udf`.
    Trap {
        /// The instruction's immediate.
        code: u16,
    },
    /// The memory refused an access.
    Fault(Fault),
    /// An instruction that is not modelled, as assembly.
    Unsupported(String),
    /// As many instructions have run as were asked for.
    OutOfFuel,
    /// The observer asked to stop.
    Paused,
}

/// The kinds of unconditional branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchKind {
    /// `bl`
    Call,
    /// `blr`
    IndirectCall,
    /// `ret`
    Return,
    /// `b`, which may be a tail call.
    Jump,
    /// `br`: a tail call, a stub or a jump table.
    IndirectJump,
}

/// An unconditional branch that has just been taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    /// Which instruction it was.
    pub kind: BranchKind,
    /// The address of that instruction.
    pub from: u64,
    /// Its target.
    pub to: u64,
}

/// Sees the state after each [`Branch`], and may pause the run.
pub type Observer<'a> = dyn FnMut(&Cpu, Branch) -> ControlFlow<()> + 'a;

impl Cpu {
    /// Executes at most `fuel` instructions.
    pub fn run(&mut self, fuel: u64) -> Stop {
        self.run_observed(fuel, &mut |_, _| ControlFlow::Continue(()))
    }

    /// Like [`Self::run`], and tells `observer` of every call, return and jump.
    pub fn run_observed(&mut self, fuel: u64, observer: &mut Observer) -> Stop {
        let end = self.executed.saturating_add(fuel);
        loop {
            if self.host.contains(&self.pc) {
                return Stop::Host;
            }
            if self.executed == end {
                return Stop::OutOfFuel;
            }
            if let Err(stop) = self.run_in_page(end, observer) {
                return stop;
            }
        }
    }

    fn run_in_page(&mut self, end: u64, observer: &mut Observer) -> Result<(), Stop> {
        // Also has the two low bits, so that a misaligned target ends the loop.
        const PAGE_MASK: u64 = !(PAGE_SIZE - 4);
        let code = self.memory.code(self.pc).map_err(Stop::Fault)?;
        let (mut pc, mut executed) = (self.pc, self.executed);
        let page = pc & PAGE_MASK;
        let result = loop {
            if pc & PAGE_MASK != page || executed == end {
                break Ok(());
            }
            let mut next = pc.wrapping_add(4);
            match code[(pc % PAGE_SIZE / 4) as usize].get_or_init(|| decode::op(self.word(pc), pc)) {
                Op::Compute(compute) => compute(self),
                Op::Transfer(transfer) => {
                    if let Err(fault) = transfer(self) {
                        break Err(Stop::Fault(fault));
                    }
                }
                &Op::BranchIf { condition, target } => {
                    if condition.holds(self.nzcv) {
                        next = target;
                    }
                }
                &Op::BranchOnBits { register, mask, if_zero, target } => {
                    if (self.general[register] & mask == 0) == if_zero {
                        next = target;
                    }
                }
                &Op::Branch { kind, base, offset } => {
                    let to = self.general[base].wrapping_add(offset);
                    if matches!(kind, BranchKind::Call | BranchKind::IndirectCall) {
                        self.general[Register::LINK] = next;
                    }
                    (self.pc, self.executed) = (to, executed + 1);
                    if observer(self, Branch { kind, from: pc, to }).is_break() {
                        return Err(Stop::Paused);
                    }
                    next = to;
                }
                &Op::Trap { code } => break Err(Stop::Trap { code }),
                Op::Unsupported => break Err(Stop::Unsupported(decode::text(self.word(pc)))),
            }
            pc = next;
            executed += 1;
        };
        (self.pc, self.executed) = (pc, executed);
        result
    }

    /// An instruction of the page that is running, which can therefore be read.
    fn word(&self, address: u64) -> u32 {
        self.memory.u32(address).unwrap_or_default()
    }
}

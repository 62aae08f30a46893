//! Code that the compiler moved out of line to share it, put back where it came from.
//!
//! Outlined code follows no calling convention: it may set up its caller's arguments, or be its prologue.

use std::sync::Arc;

use super::decoder::Decoder;
use super::op::{Destination, Line, Op, Place, Register, Source};
use super::runtime::{CastTo, Runtime};
use crate::image::Address;

const MOST_BYTES: u64 = 256;
const MOST_NESTED: u8 = 3;
/// Past this many lines, a function's calls stay calls.
const MOST_LINES: usize = 1 << 20;
/// The registers that hold nothing for a real function on entry: x9 to x17, x19, and x23 to x29.
const UNDEFINED_ON_ENTRY: u64 = 0x1ff << 9 | 1 << 19 | 0x7f << 23;

/// A short function without branches.
pub(super) struct Fragment {
    /// The last is a return or a jump.
    lines: Vec<Line>,
    /// If not, it may be a real function, whose effects are only worth following.
    is_outlined: bool,
}

impl Decoder<'_> {
    /// Copies the lines of a function, with the fragments that it calls in line.
    pub(super) fn splice(
        &mut self,
        lines: &[Line],
        own: &std::ops::Range<Address>,
        depth: u8,
        out: &mut Vec<Line>,
    ) {
        let mut copied = 0;
        for (position, line) in lines.iter().enumerate() {
            let found = match line.op {
                Op::Call(Destination::Direct(callee)) | Op::Jump(Destination::Direct(callee))
                    if !own.contains(&callee) && out.len() < MOST_LINES =>
                {
                    self.fragment(callee, depth).map(|fragment| (callee, fragment))
                }
                _ => continue,
            };
            let is_call = matches!(line.op, Op::Call(_));
            let Some((callee, fragment)) = found.filter(|(_, fragment)| is_call || fragment.is_outlined)
            else {
                continue;
            };
            out.extend_from_slice(&lines[copied..position]);
            copied = position + 1;
            out.push(Line { op: Op::Enter { callee, is_outlined: fragment.is_outlined }, ..*line });
            out.extend(fragment.lines.iter().filter_map(|inner| {
                let op = match inner.op {
                    Op::Return if is_call => return None,
                    Op::Jump(target) if is_call => Op::Call(target),
                    op => op,
                };
                Some(Line { op, site: line.site, ..*inner })
            }));
        }
        out.extend_from_slice(&lines[copied..]);
    }

    fn fragment(&mut self, address: Address, depth: u8) -> Option<Arc<Fragment>> {
        // Only arm64 compilers outline by default.
        self.machine.link?;
        if let Some(known) = self.fragments.get(&(address, depth)) {
            return known.clone();
        }
        if depth == MOST_NESTED {
            return None;
        }
        let fragment = self.read_fragment(address, depth).map(Arc::new);
        self.fragments.insert((address, depth), fragment.clone());
        fragment
    }

    fn read_fragment(&mut self, address: Address, depth: u8) -> Option<Fragment> {
        let range = self.bounds.range(self.bounds.starting_at(address)?);
        let size = range.end.since(range.start).filter(|size| *size <= MOST_BYTES)?;
        let name = self.name_at(address);
        if name.is_some_and(|name| !name.contains("OUTLINED_FUNCTION_")) {
            return None;
        }
        let mut own = Vec::new();
        (self.machine.lower)(self.image.at(address).ok()?.bytes(size).ok()?, address, &mut own).ok()?;
        own.truncate(own.iter().position(|line| line.op.ends_path())? + 1);
        let last = own.last()?.op;
        if last == Op::Trap || own.iter().any(|line| matches!(line.op, Op::Branch(_))) {
            return None;
        }
        // Only a real function saves the frame pointer, even if its epilogue is outlined.
        let frame_pointer = Source::Register(self.machine.frame_pointer);
        if name.is_none()
            && own.iter().any(|line| matches!(line.op, Op::Store { from, .. } if from == frame_pointer))
        {
            return None;
        }
        let is_outlined =
            name.is_some() || self.breaks_convention(&own) || self.only_forwards_to_runtime(&own);
        let is_leaf = last == Op::Return
            && !own.iter().any(|line| matches!(line.op, Op::Call(_)) || moves_stack(line.op).is_some());
        if !is_outlined && !is_leaf {
            return None;
        }
        let mut lines = Vec::new();
        self.splice(&own, &range, depth + 1, &mut lines);
        (lines.len() as u64 <= MOST_BYTES).then_some(Fragment { lines, is_outlined })
    }

    /// Whether it does what no function may: uses its caller's temporaries or frame, or changes them for good.
    fn breaks_convention(&self, lines: &[Line]) -> bool {
        let (mut written, mut saved, mut stack) = (0, 0, 0i64);
        for line in lines {
            let (reads, writes) = registers(line.op);
            match line.op {
                Op::Store { from: Source::Register(from), to: Place::Based(Register::STACK, _), .. }
                    if stack < 0 =>
                {
                    saved |= from.bit();
                }
                Op::Store { to: Place::Based(Register::STACK, _), .. }
                    if stack == 0 && line.address == lines[0].address =>
                {
                    return true;
                }
                Op::Offset { to, from: Register::STACK, .. } if stack == 0 && to != Register::STACK => {
                    return true;
                }
                _ if reads & UNDEFINED_ON_ENTRY & !written != 0 => return true,
                _ => {}
            }
            stack = stack.wrapping_add(moves_stack(line.op).unwrap_or(0));
            written |= writes;
        }
        // Async functions and throwing ones set x20 to x22 without saving them.
        let must_keep = UNDEFINED_ON_ENTRY & self.machine.preserved;
        let resets_stack = lines.iter().any(
            |line| matches!(line.op, Op::Offset { to: Register::STACK, from, .. } if from != Register::STACK),
        );
        let returns = lines.last().is_some_and(|line| line.op == Op::Return);
        returns && written & must_keep & !saved != 0 || stack != 0 && !resets_stack
    }

    /// Whether it only sets up arguments for an allocation, a cast or an access, which a real function would use.
    fn only_forwards_to_runtime(&mut self, lines: &[Line]) -> bool {
        let Some((Line { op: Op::Jump(Destination::Direct(target)), .. }, rest)) = lines.split_last() else {
            return false;
        };
        if rest.iter().any(|line| matches!(line.op, Op::Call(_) | Op::Store { .. })) {
            return false;
        }
        matches!(
            self.resolve(*target).runtime,
            Some(Runtime::AllocateObject | Runtime::Cast(CastTo::Type(3)) | Runtime::BeginAccess)
        )
    }
}

fn moves_stack(op: Op) -> Option<i64> {
    if let Op::Offset { to: Register::STACK, from: Register::STACK, by } = op { Some(by) } else { None }
}

/// The sets of registers that an operation is known to read and to write.
fn registers(op: Op) -> (u64, u64) {
    let place = |place| match place {
        Place::Based(base, _) => Register::bit(base),
        Place::Indexed(base, index) => base.bit() | index.bit(),
        _ => 0,
    };
    let source = |source| if let Source::Register(register) = source { register.bit() } else { 0 };
    match op {
        Op::Number { to, .. } | Op::Address { to, .. } | Op::Insert { to, .. } => (0, to.bit()),
        Op::Offset { to, from, .. } | Op::Narrow { to, from } => (from.bit(), to.bit()),
        Op::Add { to, left, right, .. } | Op::Subtract { to, left, right } => {
            (left.bit() | right.bit(), to.bit())
        }
        Op::And { to, left, right } => (left.bit() | source(right), to.bit()),
        Op::Load { to, from, .. } => (place(from), to.bit()),
        Op::Store { from, to, .. } => (source(from) | place(to), 0),
        Op::Fill(register) => (register.bit(), 0),
        Op::Clobber(set) => (0, set),
        Op::Call(Destination::Register(register)) | Op::Jump(Destination::Register(register)) => {
            (register.bit(), 0)
        }
        _ => (0, 0),
    }
}

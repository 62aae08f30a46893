//! The runtime's trap for removed methods, in a stripped image that holds the runtime itself.

use super::{Machine, Op, Register};
use crate::image::{Address, Image};

/// What `swift_deletedMethodError` and its async twin pass to `fatalError`.
const MESSAGE: &str = "Fatal error: Call of deleted method";
/// The trap only sets up a frame and makes that call.
const TRAP_BYTES: usize = 40;

/// Whether the function at an address does nothing but report the call of a deleted method.
pub fn is_deleted_method_trap(image: &Image, function: Address) -> bool {
    let Ok(code) = image.at(function).map(|reader| reader.rest()) else { return false };
    let (machine, mut lines) = (Machine::of(image.arch), Vec::new());
    // What follows the call need not decode.
    let _ = (machine.lower)(&code[..code.len().min(TRAP_BYTES)], function, &mut lines);
    let mut held = [None; Register::FOLLOWED];
    for line in lines {
        let get = |register: Register| held.get(usize::from(register.0)).copied().flatten();
        let (to, value) = match line.op {
            Op::Address { to, address } => (to, Some(address)),
            Op::Offset { to, from, by } => (to, get(from).map(|address: Address| address.offset(by))),
            Op::Call(_) | Op::Jump(_) => {
                let text = get(machine.arguments[1]).and_then(|address| image.text(address).ok());
                return text.is_some_and(|text| text.starts_with(MESSAGE));
            }
            Op::Branch(_) | Op::Return | Op::Trap => break,
            _ => continue,
        };
        if let Some(register) = held.get_mut(usize::from(to.0)) {
            *register = value;
        }
    }
    false
}

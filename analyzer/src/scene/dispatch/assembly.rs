//! Spells the usual instructions of a call, for each instruction set.

use swiftscope_model::Arch;

use crate::code::Machine;

#[derive(Clone, Copy)]
pub(super) struct Assembly(pub Arch);

impl Assembly {
    fn either(self, arm: &'static str, intel: &'static str) -> &'static str {
        if self.0.is_arm() { arm } else { intel }
    }

    /// Holds a Swift method's `self`.
    pub fn self_register(self) -> String {
        Machine::of(self.0).name(Machine::of(self.0).self_register)
    }

    /// Holds a value for an instruction or two.
    pub fn scratch(self) -> &'static str {
        self.either("x8", "rax")
    }

    /// Holds the argument at that position.
    pub fn argument(self, position: usize) -> String {
        Machine::of(self.0).name(Machine::of(self.0).arguments[position])
    }

    /// Loads the scratch register from `offset` bytes past what `base` holds. An unknown offset is in a register.
    pub fn load(self, base: &str, offset: Option<u64>) -> String {
        match offset {
            Some(0) => self.load_from(self.scratch(), base),
            Some(offset) => self.load_indexed(base, &format!("{}{offset}", self.either("#", ""))),
            None => self.load_indexed(base, "offset"),
        }
    }

    /// Loads the scratch register from the sum of two operands.
    pub fn load_indexed(self, base: &str, index: &str) -> String {
        self.load_from(self.scratch(), &format!("{base}{}{index}", self.either(", ", "+")))
    }

    /// Loads from a named place.
    pub fn load_from(self, into: &str, place: &str) -> String {
        format!("{} {into}, [{place}]", self.either("ldr", "mov"))
    }

    /// Calls what the scratch register holds. Async code jumps instead, and is resumed later.
    pub fn call_indirect(self, is_async: bool) -> String {
        let mnemonic = if is_async { self.either("br", "jmp") } else { self.either("blr", "call") };
        format!("{mnemonic} {}", self.scratch())
    }

    /// Calls a fixed address.
    pub fn call(self, target: &str, is_async: bool) -> String {
        format!("{} {target}", if is_async { self.either("b", "jmp") } else { self.either("bl", "call") })
    }
}

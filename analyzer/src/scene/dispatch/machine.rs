//! The registers and instructions of a call, for each instruction set.

use swiftscope_model::Arch;

/// Spells the usual instructions of a call.
#[derive(Clone, Copy)]
pub(super) struct Machine(pub Arch);

impl Machine {
    fn either(self, arm: &'static str, intel: &'static str) -> &'static str {
        if self.0.is_arm() { arm } else { intel }
    }

    /// Holds a Swift method's `self`.
    pub fn self_register(self) -> &'static str {
        self.either("x20", "r13")
    }

    /// Holds a value for an instruction or two.
    pub fn scratch(self) -> &'static str {
        self.either("x8", "rax")
    }

    /// Hold the first three arguments.
    pub fn arguments(self) -> [&'static str; 3] {
        [self.either("x0", "rdi"), self.either("x1", "rsi"), self.either("x2", "rdx")]
    }

    /// Loads the word `offset` bytes past what `base` holds. An unknown offset is in a register too.
    pub fn load(self, into: &str, base: &str, offset: Option<u64>) -> String {
        let operand = match (offset, self.0.is_arm()) {
            (Some(0), _) => base.into(),
            (Some(offset), true) => format!("{base}, #{offset}"),
            (Some(offset), false) => format!("{base}+{offset}"),
            (None, true) => format!("{base}, offset"),
            (None, false) => format!("{base}+offset"),
        };
        self.load_from(into, &operand)
    }

    /// Loads from the sum of two registers.
    pub fn load_indexed(self, into: &str, base: &str, index: &str) -> String {
        self.load_from(into, &format!("{base}{}{index}", self.either(", ", "+")))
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

    /// How many buckets a method cache starts with.
    pub fn first_cache_size(self) -> u64 {
        if self.0.is_arm() { 2 } else { 4 }
    }

    /// The bucket in which the search for a selector starts.
    pub fn bucket(self, selector: u64) -> u64 {
        let hash = if self.0.is_arm() { selector ^ selector >> 7 } else { selector };
        hash & (self.first_cache_size() - 1)
    }
}

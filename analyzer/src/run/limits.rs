//! Where a run is stopped. `docs/run.md` states each of these.

use swiftscope_model::format;

use super::Halt;

/// Instructions, those of the modelled library included.
pub const INSTRUCTIONS: u64 = 500_000_000;
/// The main thread's stack on macOS and Linux.
pub const STACK_BYTES: u64 = 8 << 20;
/// Each costs more to remember than a small frame takes on the stack.
pub const FRAMES: usize = 250_000;
/// The blocks that are live at one time.
pub const HEAP_BYTES: u64 = 64 << 20;
/// All the pages that a run touches, which freed blocks between live ones count towards.
pub const TOUCHED_BYTES: u64 = 96 << 20;
/// What is printed.
pub const OUTPUT_BYTES: u32 = 4 << 20;
/// What a trace keeps.
pub const EVENTS: usize = 1 << 21;

/// The stop at a limit on how many there are of something.
pub fn too_many(count: u64, what: &str) -> Halt {
    Halt::Stopped(format!("it reached the limit of {} {what}", format::count(count)))
}

/// The stop at a limit on a size.
pub fn too_large(bytes: u64, what: &str) -> Halt {
    Halt::Stopped(format!("it reached the limit of {} MiB of {what}", bytes >> 20))
}

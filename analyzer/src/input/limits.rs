//! How much input is too much. Each limit is above what real apps bring and within what wasm32 can hold.

/// The size of one image, or one slice of a universal file.
pub const IMAGE_BYTES: u64 = (2 << 30) - 1;

/// The bytes of images, and again of inner archives and link maps, that one drop may inflate. Assets do not count.
pub const UNPACKED_BYTES: u64 = 3 << 30;

/// The files in one drop, those in archives included.
pub const FILES: usize = 500_000;

/// The binaries in one drop.
pub const BINARIES: usize = 5000;

/// How deep archives may lie in archives.
pub const ARCHIVE_DEPTH: usize = 3;

/// How many times its packed size an entry may unpack to, once it is past [`SMALL_ENTRY_BYTES`].
pub const COMPRESSION_RATIO: u64 = 500;

/// The size up to which an entry may have any ratio.
pub const SMALL_ENTRY_BYTES: u64 = 16 << 20;

/// The size of a saved report. That of a million functions takes a few percent of this.
pub const REPORT_BYTES: u64 = 512 << 20;

/// The size of a link map.
pub const LINK_MAP_BYTES: u64 = 2 << 30;

/// The size of an order file. One for 150,000 conformances takes about a sixth of this.
pub const ORDER_FILE_BYTES: u64 = 64 << 20;

/// The size of a budget.
pub const BUDGET_BYTES: u64 = 1 << 20;

/// The size of a crash report.
pub const CRASH_REPORT_BYTES: u64 = 32 << 20;

/// The frames of a crashed thread, those that its report elides included. A stack of 32 MiB holds no more.
pub const CRASH_FRAMES: usize = 2 << 20;

/// The size of a profile, which is read as a stream.
pub const PROFILE_BYTES: u64 = 16 << 30;

/// The size of one line, sample or XML element of a profile.
pub const PROFILE_LINE_BYTES: u64 = 4 << 20;

/// The distinct frames, stacks, threads and images of an export of Instruments, whose later rows refer to them.
pub const PROFILE_DEFINITIONS: usize = 4 << 20;

/// The frames of all its distinct stacks.
pub const PROFILE_FRAMES: usize = 64 << 20;

/// The frames of one of its stacks.
pub const PROFILE_STACK_FRAMES: usize = 8192;

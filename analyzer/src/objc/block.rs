//! Blocks (`Block_layout` in `Block_private.h`).

/// Where a block holds its function.
pub const FUNCTION_FIELD: i64 = 16;

//! The layout of a value witness table (`include/swift/ABI/ValueWitness.def`).

use crate::image::{Address, Image};

/// Where a type's metadata points at its table.
pub const TABLE_IN_METADATA: i64 = -8;
/// Where the table holds the type's size.
pub const SIZE_FIELD: i64 = 64;
const FLAGS_FIELD: u64 = 80;

/// `TargetValueWitnessFlags` in `ABI/MetadataValues.h`. The low byte is the alignment's mask.
#[allow(missing_docs)]
pub mod flag {
    pub const NOT_TRIVIAL: u32 = 0x1_0000;
    pub const NOT_INLINE: u32 = 0x2_0000;
    pub const NOT_BITWISE_TAKABLE: u32 = 0x10_0000;
    pub const HAS_ENUM_FUNCTIONS: u32 = 0x20_0000;
    pub const INCOMPLETE: u32 = 0x40_0000;
    pub const NOT_COPYABLE: u32 = 0x80_0000;
}

/// The functions of every table, by offset.
pub const FUNCTIONS: [(i64, &str); 8] = [
    (0, "initializeBufferWithCopyOfBuffer"),
    (8, "destroy"),
    (16, "initializeWithCopy"),
    (24, "assignWithCopy"),
    (32, "initializeWithTake"),
    (40, "assignWithTake"),
    (48, "getEnumTagSinglePayload"),
    (56, "storeEnumTagSinglePayload"),
];
/// Those that an enum's table adds, after the size, the stride and the flags.
pub const ENUM_FUNCTIONS: [(i64, &str); 3] =
    [(88, "getEnumTag"), (96, "destructiveProjectEnumData"), (104, "destructiveInjectEnumTag")];

/// Whether the table at an address has [`ENUM_FUNCTIONS`].
pub fn has_enum_functions(image: &Image, table: Address) -> bool {
    image
        .at(table + FLAGS_FIELD)
        .and_then(|mut flags| flags.u32())
        .is_ok_and(|flags| flags & flag::HAS_ENUM_FUNCTIONS != 0)
}

/// The name of the function at an offset.
pub fn function_at(offset: i64) -> Option<&'static str> {
    FUNCTIONS.iter().chain(&ENUM_FUNCTIONS).find(|(own, _)| *own == offset).map(|(_, name)| *name)
}

//! The standard library.

use super::Shim;

/// What the library asks of the host.
pub const SHIMS: &[(&str, Shim)] = &[];

/// The library's file.
pub fn image() -> Vec<u8> {
    include_bytes!("../../../../fixtures/code/built/c-aarch64").into()
}

//! A Swift demangler in pure Rust.

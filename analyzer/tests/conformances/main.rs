//! Conformance records, their pages, order files and lookups, against the linker's and the corpus's answers.

#[path = "../support/mod.rs"]
mod support;

mod lookup;
mod pages;
mod records;

//! Conformance records, their pages, order files and lookups, against the linker's and the corpus's answers.

mod lookup;
mod pages;
mod records;
mod relink;
mod verdict;

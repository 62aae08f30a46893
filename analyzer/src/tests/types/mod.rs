//! Layouts against the compiler, the running program and the corpus.

mod damaged;
mod layout;
mod readings;
mod system;
mod views;

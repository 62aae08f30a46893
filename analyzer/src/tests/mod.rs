//! The analyses against the fixtures and the corpus. They are inside the crate so that its parts can stay private.

mod closures;
mod code;
mod conformances;
mod demangler;
mod dispatch;
mod input;
mod launch;
mod link;
mod lists;
mod mutation;
mod profile;
mod replay;
mod report;
pub mod run;
mod scenes;
pub mod support;
mod tour;
mod types;

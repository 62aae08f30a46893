//! Findings, saved reports, comparisons and budgets.
//!
//! A [`Snapshot`] holds all that is kept of one image, and a saved [`Report`] is a list of them. Findings,
//! [`diff`] and [`budget`] read nothing else, so a binary and its saved report give the same answers.

pub mod budget;
mod build;
pub mod diff;
pub mod document;
pub mod export;
pub mod findings;
mod gather;
mod gather_code;
mod gather_functions;
pub mod inventory;
mod key;
pub mod loading;
pub mod measure;
pub mod order_audit;
mod saved;
mod unread;

pub use build::Build;
pub use saved::{Report, ReportError, SCHEMA, Snapshot};

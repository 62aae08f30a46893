//! What the analyzer and the page say to each other.
//!
//! Everything here is plain data. A view is a [`ListPage`] of rows, a [`Detail`] for the chosen row and
//! a [`Scene`] for each animation of it, so a new analysis needs no new drawing code.

mod app;
pub mod beside;
mod calls;
mod code_pages;
mod comparison;
mod crash;
mod detail;
mod envelope;
mod figure;
mod findings;
pub mod format;
mod launch;
mod list;
mod message;
mod page_map;
mod pages;
mod profile;
mod report;
mod run;
mod scene;
mod scene_faults;
mod scene_keys;
mod selection;
mod short_name;
mod source;

pub use app::*;
pub use beside::LongText;
pub use calls::*;
pub use code_pages::*;
pub use comparison::*;
pub use crash::*;
pub use detail::*;
pub use envelope::*;
pub use figure::*;
pub use findings::*;
pub use launch::*;
pub use list::*;
pub use message::*;
pub use page_map::*;
pub use pages::*;
pub use profile::*;
pub use report::*;
pub use run::*;
pub use scene::*;
pub use scene_keys::*;
pub use selection::*;
pub use short_name::short_name;
pub use source::*;

//! What the page has open, and the links into it: plain data, with no browser.
//!
//! The [`Workspace`] holds the app and all that is attached to it, and decides where each drop and link
//! leads. A [`Route`] is one place in the page, and an [`OpenApp`] says what that place means in one build.

mod app;
mod attachment;
mod fragment;
mod route;
mod run;
mod source;
#[cfg(test)]
mod tests;
mod workspace;

pub use app::{LinkFault, OpenApp};
pub use attachment::{Attachment, CrashReport, OrderFile};
pub use route::{Origin, Route, Screen};
pub use source::excerpt;
pub use workspace::{File, Input, InputId, Linked, Load, LoadId, Purpose, Slot, Workspace};

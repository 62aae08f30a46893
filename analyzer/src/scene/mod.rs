//! Animations, one module for each. They say what there is; the stage decides where it goes.
//!
//! A scene is a function that puts [`parts`] on a [`SceneBuilder`], changes them, and ends each step with a
//! sentence. A [`Topic`] offers it. A source of events, such as a trace of a run, is one more topic.

/// Ends a step: `step!(stage, "key" => "A sentence, with {arguments} as for `format!`.")`.
macro_rules! step {
    ($stage:expr, $key:expr => $($caption:tt)+) => {
        $stage.step($key, format!($($caption)+))
    };
}

mod builder;
mod closures;
pub mod dispatch;
pub mod frame;
mod lookup;
mod overflow;
mod parts;
pub mod run;
mod task;
mod topic;
pub mod values;

use builder::{BlockDraft, CellDraft, SceneBuilder, block, cell};
use swiftscope_model::{format, short_name};
pub use topic::Topic;

/// The same name as [`code`] gives, without the marks.
fn short(name: &str) -> String {
    code(name).trim_matches('`').into()
}

/// A name as code, short enough to leave room for its sentence. Names in boxes are left to the stage.
pub fn code(name: &str) -> String {
    format::code(&short_name(name, 36))
}

/// `24 bytes`.
fn bytes(count: impl Into<u64>) -> String {
    format::counted(count.into(), "byte")
}

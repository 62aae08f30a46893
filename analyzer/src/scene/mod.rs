//! Animations, one module for each. They say what there is; the stage decides where it goes.

mod builder;
pub mod closures;
pub mod dispatch;
pub mod frame;
pub mod lookup;
mod naming;
pub mod task;
mod topic;
pub mod values;

pub use builder::{CellExt, SceneBuilder, cell, folded, padding};
pub use topic::Topic;

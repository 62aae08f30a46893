//! One module for each question that is asked of an image.

pub mod conformances;
pub mod dispatch;

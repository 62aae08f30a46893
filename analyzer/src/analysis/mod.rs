//! One module for each question that is asked of an image.

pub mod casts;
pub mod conformances;
pub mod dispatch;
pub mod functions;
pub mod layout;
pub mod lookup;
pub mod order_file;
pub mod pages;
pub mod scenarios;
pub mod verdict;

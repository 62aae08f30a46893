//! A heatmap: one cell for each page, coloured by how many things start on it.

mod draw;
mod layout;
mod motion;

pub use draw::Heatmap;
pub use layout::Layout;
pub use motion::State;

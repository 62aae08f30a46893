//! Turns a [`Scene`](swiftscope_model::Scene) into pictures, with no tie to a browser.
//!
//! [`Staging::at`] gives the [`Picture`] at any moment, on a step or between two. The page and every export draw
//! those. Text in boxes is monospaced, so a layout is the same everywhere and [`check`] can tell without a
//! browser whether it is legible.
//!
//! The way there: `shown` picks the level of detail, `viewport` the size of text, `columns` shares out the width,
//! `fold` hides what a fixed height has no room for, `place` stacks the rest, `route` finds the arrows' paths, `draw`,
//! `tile` and `arrow` give it all its look, and `tween` moves it.

mod arrow;
pub mod caption;
mod check;
mod columns;
mod draw;
mod fold;
mod layout;
mod legend;
mod metrics;
pub mod pages;
mod palette;
mod picture;
mod place;
mod route;
mod shown;
mod stacking;
mod staging;
pub mod svg;
mod tile;
mod tween;
mod viewport;

pub use check::{STANDARD_VIEWPORTS, check, check_structure, picture_faults};
pub use layout::lay_out;
pub use legend::{LegendEntry, SWATCH_SIZE, legend};
pub use metrics::{CHAR, FONT_FAMILY, FONT_SIZE, PROSE_FAMILY, length};
pub use palette::{Color, Rgb, Theme};
pub use picture::*;
pub use staging::{Staging, counters_at, seconds_into, whole_size};
pub use tween::between;
pub use viewport::Viewport;

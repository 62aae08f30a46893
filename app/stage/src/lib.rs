//! Turns a [`Scene`](swiftscope_model::Scene) into pictures, with no tie to a browser.
//!
//! [`lay_out`] makes one [`Picture`] for each step: the page draws those and animates between them, and
//! [`svg`] writes them as files. All text is monospaced, so a layout is the same everywhere and [`check`] can
//! tell without a browser whether it is legible.
//!
//! The way there: `columns` shares out the width, `fold` hides what a fixed height has no room for, `place`
//! stacks the rest, `route` finds the arrows' paths, and `draw` gives it all its look.

pub mod caption;
mod check;
mod columns;
mod draw;
mod fold;
mod layout;
mod legend;
mod metrics;
mod palette;
mod picture;
mod place;
mod route;
mod stacking;
pub mod svg;

pub use check::{STANDARD_VIEWPORTS, check, check_structure};
pub use layout::{Viewport, lay_out};
pub use legend::{LegendEntry, SWATCH_SIZE, legend};
pub use metrics::{FONT_FAMILY, FONT_SIZE};
pub use palette::{Color, Theme};
pub use picture::*;

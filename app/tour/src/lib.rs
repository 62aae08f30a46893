//! The guided tour and a speaker's running order, with no tie to a browser.
//!
//! A [`Chapter`] holds words and the names of things in the samples. [`resolve`] asks the analyzer about
//! those and makes a [`Slide`], which needs no binary to be shown. A [`RunningOrder`] is a file of slides, and a [`Film`] is a slide
//! as pictures that stand alone.

mod chapter;
mod chapters;
mod example;
mod film;
mod first_rows;
pub mod highlight;
mod pages;
mod panes;
mod resolve;
mod running_order;
mod slide;
pub mod sources;

pub use chapter::*;
pub use chapters::{CHAPTERS, CREDITS};
pub use example::find_example;
pub use film::{Film, FilmOptions};
pub use first_rows::{FIRST_ROWS, first_row};
pub use resolve::{Analyzer, Destination, resolve};
pub use running_order::{OrderError, RunningOrder};
pub use slide::*;

//! The app as one program.

mod names;
mod processes;

//! The app as one program.

mod processes;

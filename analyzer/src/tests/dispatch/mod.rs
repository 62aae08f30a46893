//! Vtables, witness tables, Objective-C metadata and their scenes.

mod compiler;
mod corpus;
mod damaged;
mod views;

use crate::analysis::dispatch::summary::{Summary, summary};
use crate::job::finish;
use crate::tests::support;
use crate::{App, Subject};

/// Opens some of `fixtures/dispatch/built` as one drop.
fn open_built(paths: &[&str]) -> App {
    let files =
        paths.iter().flat_map(|path| support::dropped(&support::fixture(&format!("dispatch/built/{path}"))));
    support::open_files(files.collect())
}

/// Every table of one image.
fn tables(app: &App, image: usize) -> Summary {
    finish(async |job| summary(Subject::new(app, image, job).unwrap()).await)
}

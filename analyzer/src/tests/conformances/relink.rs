//! Predictions against real links: `fixtures/large/build` passed our order files to LLD and measured the results.

use crate::App;
use crate::tests::support;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use swiftscope_model::{Linker, OrderFile, PageFigures, PagesQuery, Request, Response};

/// One linked binary, as `fixtures/toolchain/measure-pages` saw it.
#[derive(Deserialize)]
struct Measured {
    conformances: u64,
    descriptor_pages: u64,
    scan_pages: u64,
}

#[derive(Deserialize)]
struct Relink {
    unordered: Measured,
    apple: Measured,
    lld: Measured,
    apple_order_file_sha256: String,
    lld_order_file_sha256: String,
}

fn sample() -> (App, Relink) {
    let relink = std::fs::read(support::fixture("large/built/relink.json")).unwrap();
    (support::open(support::checkout("public/samples/large.ipa")), serde_json::from_slice(&relink).unwrap())
}

fn figures(app: &App) -> PageFigures {
    let request = Request::Heatmap(PagesQuery { image: 0, page_size: None });
    let Response::Heatmap(heatmap) = support::ask(app, request).unwrap() else { unreachable!() };
    heatmap.grid.figures
}

fn order_file(app: &App, linker: Linker) -> OrderFile {
    let request = Request::OrderFile { image: 0, linker, merge: None, traced: None };
    let Response::OrderFile(file) = support::ask(app, request).unwrap() else { unreachable!() };
    file
}

#[test]
fn the_sample_reads_as_it_was_measured() {
    let (app, Relink { unordered, .. }) = sample();
    let figures = figures(&app);
    assert_eq!(figures.conformances, unordered.conformances);
    assert_eq!(figures.descriptor_pages.before, unordered.descriptor_pages);
    assert_eq!(figures.scan_pages.before, unordered.scan_pages);
}

#[test]
fn the_heatmap_predicts_the_pages_of_both_relinks() {
    let (app, Relink { apple, lld, .. }) = sample();
    let figures = figures(&app);
    assert_eq!(figures.descriptor_pages.after, apple.descriptor_pages);
    assert_eq!(figures.descriptor_pages.after, lld.descriptor_pages);
    assert_eq!(figures.scan_pages.after, apple.scan_pages);
    assert_eq!(figures.scan_pages.after_with_slots, lld.scan_pages);
}

#[test]
fn each_order_file_is_the_one_that_was_linked_and_predicts_its_pages() {
    let (app, relink) = sample();
    for (linker, measured, linked_sha256) in [
        (Linker::Apple, relink.apple, relink.apple_order_file_sha256),
        (Linker::Lld, relink.lld, relink.lld_order_file_sha256),
    ] {
        let file = order_file(&app, linker);
        assert_eq!(
            format!("{:x}", Sha256::digest(&file.text)),
            linked_sha256,
            "the {linker:?} order file has changed, so measure it again: fixtures/rebuild large"
        );
        assert_eq!(file.predicted_scan_pages, measured.scan_pages, "{linker:?}");
    }
}

//! Dropped Swift files.

use super::*;
use crate::{Attachment, excerpt};

#[test]
fn a_path_in_the_build_means_the_one_file_that_ends_most_like_it() {
    let mut page = Page::with(shop(1));
    page.add_sources(files(&["Shop/Cart/Model.swift", "Shop/Ads/Model.swift", "Shop/Ads/Banner.swift"]));
    let found = |page: &Page, path| page.source(path).map(|file| file.path.clone());
    assert_eq!(found(&page, "/ci/checkout/Ads/Model.swift").unwrap(), "Shop/Ads/Model.swift");
    assert_eq!(found(&page, "/ci/Moved/Banner.swift").unwrap(), "Shop/Ads/Banner.swift");
    assert_eq!([found(&page, "/ci/Kit/Model.swift"), found(&page, "/ci/Ads/TopBanner.swift")], [None, None]);

    assert_eq!(page.attachments(), [Attachment::Source { name: "Shop".into() }]);
    page.remove(&Attachment::Source { name: "Shop".into() });
    assert_eq!(found(&page, "/ci/Ads/Banner.swift"), None);
}

#[test]
fn a_projects_tools_do_not_replace_the_open_app() {
    let rest = |page: &Page, paths: &[&str]| {
        let mut dropped = files(paths);
        assert_eq!(page.take_sources(&mut dropped), files(&paths[..1]));
        dropped.len()
    };
    let project = ["Shop/Cart.swift", "Shop/Shop.xcodeproj/project.pbxproj", "Shop/Pods/swiftlint"];
    assert_eq!(rest(&Page::with(shop(1)), &project), 0);
    assert_eq!(rest(&Page::default(), &project), 2);
    assert_eq!(rest(&Page::with(shop(1)), &["demo/main.swift", "demo/main"]), 1);
}

#[test]
fn an_excerpt_runs_to_the_closing_brace_and_refuses_other_text() {
    let mut lines = vec!["struct Till {", "    func ring() {", "        open()", "", "        // Why."];
    lines.extend(["        count += 1"; 10]);
    lines.extend(["        close()", "    }", "}"]);
    let shown = excerpt(&lines, 2, Some("ring"), &[3, 16]).unwrap();
    let numbers: Vec<_> = shown.iter().map(|line| line.unwrap_or(0)).collect();
    assert_eq!(numbers, [2, 3, 4, 5, 0, 14, 15, 16, 17]);
    assert_eq!(excerpt(&["// A script.", "run()"], 1, None, &[2]), Some(vec![Some(1), Some(2)]));
    for (first, marked) in [(1, 3), (2, 4), (2, 5), (2, 19), (0, 3)] {
        assert_eq!(excerpt(&lines, first, Some("ring"), &[marked]), None, "{first} {marked}");
    }
}

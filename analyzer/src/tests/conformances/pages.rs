//! Page figures against the corpus manifest, and the heatmap against the figures.

use std::collections::BTreeSet;

use crate::App;
use swiftscope_model::*;

use crate::tests::support::*;

fn heatmap(app: &App, page_size: Option<u64>) -> Heatmap {
    let Response::Heatmap(heatmap) = ask(app, Request::Heatmap(PagesQuery { image: 0, page_size })).unwrap()
    else {
        unreachable!()
    };
    heatmap
}

fn touched(grid: &PageGrid, ordering: Ordering) -> u64 {
    let pages = grid.bands.iter().flat_map(|band| (band.first_page..).zip(band.counts(ordering)));
    pages.filter(|(_, count)| **count > 0).map(|(page, _)| page).collect::<BTreeSet<_>>().len() as u64
}

#[test]
fn the_corpus_gives_its_manifest_exactly() {
    let rows: Vec<_> =
        table(&fixture("corpus/manifest.tsv")).into_iter().filter(|row| row["conformances"] != "-").collect();
    assert_eq!(rows.len(), 13);
    for row in rows {
        let app = open(corpus(&row["id"]));
        let (binary, grid) = (&app.binaries[0], heatmap(&app, Some(16_384)).grid);
        let PageFigures { conformances, descriptor_bytes, descriptor_pages, scan_pages, .. } = grid.figures;
        for (column, found) in [
            ("conformances", conformances),
            ("types", binary.type_descriptors().len() as u64),
            ("protocols", binary.protocol_descriptors().len() as u64),
            ("descriptor_bytes", descriptor_bytes),
            ("descriptor_before", descriptor_pages.before),
            ("descriptor_after", descriptor_pages.after),
            ("scan_before", scan_pages.before),
            ("scan_after", scan_pages.after),
            ("scan_after_with_slots", scan_pages.after_with_slots),
            ("scan_before", touched(&grid, Ordering::Before)),
            ("scan_after", touched(&grid, Ordering::Descriptors)),
            ("scan_after_with_slots", touched(&grid, Ordering::Slots)),
        ] {
            assert_eq!(found.to_string(), row[column], "{column} of {}", row["id"]);
        }
        assert_eq!(binary.image.arch.name(), row["arch"]);
        let conformances = list(&app, ListKind::Conformances, "").rows;
        assert!(
            conformances.iter().all(|row| !row.title.contains("(unknown)") && !row.title.contains("$s")),
            "{}",
            row["id"]
        );
        assert_eq!(binary.problems(), [""; 0], "{}", row["id"]);
    }
}

#[test]
fn pages_are_the_platforms_unless_a_size_is_picked() {
    let size =
        |binary: &str| heatmap(&open(fixture("formats/built").join(binary)), None).grid.figures.page_size;
    assert_eq!(["arm64-chained", "x86_64", "elf-x86_64"].map(size), [16_384, 4096, 4096]);
    for page_size in [0, 1000, u64::MAX] {
        let query = PagesQuery { image: 0, page_size: Some(page_size) };
        let error = ask(&open(fixture("formats/built/client")), Request::Heatmap(query)).unwrap_err();
        assert!(error.to_string().contains("is no page size"));
    }
}

#[test]
fn an_unreachable_figure_is_not_the_headline() {
    let Heatmap { grid, verdict } = heatmap(&open(corpus("swiftlint-macos")), None);
    assert_eq!((verdict.reachable_pages, verdict.worthwhile), (grid.figures.scan_pages.after, true));

    let Heatmap { grid, verdict } = heatmap(&open(corpus("swiftlint-linux")), None);
    assert!(verdict.reachable_pages > grid.figures.scan_pages.after, "ELF moves only public descriptors");

    assert!(!heatmap(&open(corpus("sentry")), None).verdict.worthwhile);
}

#[test]
fn a_page_lists_its_conformances_and_a_module_lights_its_pages() {
    let app = open(checkout("public/samples/large.ipa"));
    let band = heatmap(&app, None).grid.bands.remove(0);
    let selection = |filter| Selection { filters: vec![filter], ..Selection::default() };

    for ordering in [Ordering::Before, Ordering::Descriptors] {
        let page = Filter::Page { number: band.first_page + 3, size: None, ordering };
        let query = ListQuery::top(1, vec![0], ListKind::Conformances, selection(page));
        let Response::List(listed) = ask(&app, Request::List(query)).unwrap() else { unreachable!() };
        assert_eq!(listed.matched, band.counts(ordering)[3] as usize);
    }

    let largest = list(&app, ListKind::ConformanceModules, "").rows.remove(0);
    let request = Request::Lit(
        PagesQuery { image: 0, page_size: None },
        Ordering::Before,
        selection(Filter::Module(largest.id)),
    );
    let Response::Lit(pages) = ask(&app, request).unwrap() else { unreachable!() };
    assert_eq!(Some(pages.iter().map(|page| u64::from(page.count)).sum()), largest.figures[0].value);
}

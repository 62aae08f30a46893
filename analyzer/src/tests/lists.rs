//! What every list does: rank several images together, filter, search, and find a row.

use std::collections::BTreeSet;

use swiftscope_model::{
    Chip, Content, Filter, Link, ListKind, ListPage, ListQuery, Request, Response, Row, Selection, Sort,
};

use super::support::*;
use crate::App;
use crate::image::Address;

const LISTS: [ListKind; 6] = [
    ListKind::Conformances,
    ListKind::Types,
    ListKind::Dispatch,
    ListKind::Functions,
    ListKind::Closures,
    ListKind::Casts,
];

fn whole(app: &App, kind: ListKind, selection: Selection) -> ListQuery {
    ListQuery::top(usize::MAX, app.summary().processes.remove(0).images, kind, selection)
}

fn page(app: &App, query: ListQuery) -> ListPage {
    let Response::List(page) = ask(app, Request::List(query)).unwrap() else { unreachable!() };
    page
}

fn filtered(filters: impl IntoIterator<Item = Filter>) -> Selection {
    Selection { filters: filters.into_iter().collect(), ..Selection::default() }
}

fn value(row: &Row) -> u64 {
    row.figures[0].value.unwrap_or(0)
}

#[test]
fn the_images_of_a_process_are_ranked_together() {
    let app = teaching("debug");
    for kind in LISTS {
        let query = whole(&app, kind, Selection::default());
        let alone = |image: &_| page(&app, ListQuery { images: vec![*image], ..query.clone() }).rows;
        let mut expected: Vec<_> = query.images.iter().flat_map(alone).collect();
        expected.sort_by_key(|row| std::cmp::Reverse(value(row)));
        assert_eq!(page(&app, query).rows, expected, "{kind:?}");
    }
    let types = page(&app, whole(&app, ListKind::Types, Selection::default())).rows;
    let voucher = types.iter().find(|row| row.title == "Voucher").unwrap();
    assert!(app.summary().images[voucher.image].name.contains("Loyalty"));
}

#[test]
fn every_key_on_offer_is_spelled_back_and_any_other_is_refused() {
    let app = teaching("debug");
    let refusal = |kind, selection| ask(&app, Request::List(whole(&app, kind, selection))).unwrap_err();
    for kind in LISTS {
        let ListPage { columns, chips, .. } = list(&app, kind, "");
        assert!(columns.iter().all(|column| Sort::named(&column.key.to_string()) == column.key));
        let error = refusal(kind, filtered([Filter::named("boxy")])).to_string();
        for chip in chips {
            assert!(error.contains(&chip.key.to_string()), "{error}");
            assert_eq!(Filter::named(&chip.key.to_string()), Filter::Chip(chip.key));
        }
    }
    assert_eq!(
        refusal(ListKind::Types, filtered([Filter::Chip(Chip::Async)])).to_string(),
        "there is no filter “async”. This list has: boxed, values, classes, unknown"
    );
    assert_eq!(
        refusal(ListKind::Dispatch, Selection { sort: Some(Sort::named("big")), ..Selection::default() })
            .to_string(),
        "there is no column “big”. This list has: entries, dead"
    );
}

#[test]
fn kinds_add_up_and_other_filters_narrow() {
    let app = teaching("debug");
    let count = |kind, chips: &[Chip]| {
        page(&app, whole(&app, kind, filtered(chips.iter().cloned().map(Filter::Chip)))).matched
    };
    let [classes, protocols] =
        [Chip::Classes, Chip::Protocols].map(|chip| count(ListKind::Dispatch, &[chip]));
    assert!(classes > 0 && protocols > 0);
    assert_eq!(count(ListKind::Dispatch, &[Chip::Classes, Chip::Protocols]), classes + protocols);
    assert_eq!(
        count(ListKind::Types, &[Chip::Values, Chip::Classes, Chip::Boxed]),
        count(ListKind::Types, &[Chip::Boxed])
    );
}

#[test]
fn protocols_count_the_conformances_that_are_selected() {
    let app = open(checkout("public/samples/large.ipa"));
    let by_menu = Selection { modules: vec!["Checkout".into()], ..Selection::default() };
    for selection in [filtered([Filter::Module("Checkout".into())]), by_menu, Selection::default()] {
        let single = page(&app, whole(&app, ListKind::Conformances, selection.clone())).rows;
        let protocols = page(&app, whole(&app, ListKind::ConformanceProtocols, selection)).rows;
        assert_eq!(protocols.iter().map(value).sum::<u64>(), single.len() as u64);
        let to_first = single.iter().filter(|row| row.title.ends_with(&format!(": {}", protocols[0].id)));
        assert_eq!(to_first.count() as u64, value(&protocols[0]));
    }
}

#[test]
fn a_search_finds_an_address_or_a_symbol() {
    let app = teaching("debug");
    let found =
        |kind, search: &str| list(&app, kind, search).rows.into_iter().map(|row| row.id).collect::<Vec<_>>();
    for kind in [ListKind::Types, ListKind::Functions] {
        let row = list(&app, kind, "Order").rows.remove(0);
        let symbol = app.binaries[0].names.first_at(Address::parse(&row.id).unwrap()).unwrap();
        for search in [&row.id, &row.id.to_uppercase(), symbol, symbol.trim_start_matches('_')] {
            assert!(found(kind, search).contains(&row.id), "{search}");
            assert!(found(kind, search).len() < 5, "{search}");
        }
    }
    let largest = list(&app, ListKind::Functions, "").rows.remove(0).id;
    let inside = Address::parse(&largest).unwrap().offset(8);
    assert_eq!(found(ListKind::Functions, &inside.to_string()), [largest]);
}

#[test]
fn a_row_is_found_however_far_down_it_is() {
    let app = teaching("debug");
    for kind in LISTS.into_iter().chain([ListKind::ConformanceProtocols]) {
        let query = whole(&app, kind, Selection::default());
        let rows = page(&app, query.clone()).rows;
        let find = rows.last().map(|row| row.item(kind));
        assert_eq!(page(&app, ListQuery { find, limit: 0, ..query }).found, Some(rows.len() - 1), "{kind:?}");
    }
}

#[test]
fn a_cast_row_stands_for_every_site_with_its_target() {
    let app = open(corpus("sentry"));
    let sites =
        analyze(&app, async |subject| Vec::from_iter(crate::analysis::casts::summaries(subject).await));
    let query = ListQuery::top(usize::MAX, vec![0], ListKind::Casts, Selection::default());
    let rows = page(&app, query.clone()).rows;
    assert_eq!(rows.iter().map(value).sum::<u64>(), sites.len() as u64);
    let direct: Vec<_> =
        rows.iter().filter(|row| value(row) > 1 && row.title != "as an unknown type").collect();
    let distinct: BTreeSet<_> = direct.iter().map(|row| (&row.title, &row.module)).collect();
    assert!(direct.len() > 3 && distinct.len() == direct.len());

    let last = sites.last().unwrap();
    let find = Some(Row::new(last.address, "", None).item(ListKind::Casts));
    let first = &rows[page(&app, ListQuery { find, ..query }).found.unwrap()].id;
    assert_eq!(sites.iter().find(|site| site.address.to_string() == *first).unwrap().target, last.target);
}

#[test]
fn overloads_are_shown_and_found_by_their_types() {
    let app = open(fixture("lines/built/arm64"));
    assert_eq!(list(&app, ListKind::Functions, "Gate.admit Truck").matched, 1);
    let gate = link_to(&app, ListKind::Dispatch, "Gate");
    let control = scene(&app, &gate).controls.remove(0);
    let choices: Vec<_> = control.choices.iter().map(|it| (it.key.as_str(), it.label.as_str())).collect();
    let expected = [
        ("admit(_:)", "admit(_: Truck)"),
        ("admit(_:) #2", "admit(_: Ticket) -> Int"),
        ("admit(_:) #3", "admit(_: Ticket) -> Bool"),
    ];
    assert_eq!(choices[..3], expected);
    let Content::Table(vtable) = detail(&app, &gate).sections.remove(0).content else { panic!("no vtable") };
    assert_eq!(vtable.rows[1][1].text, expected[1].1);
}

#[test]
fn a_table_has_every_row() {
    let app = open(corpus("macros-stripped"));
    let largest = list(&app, ListKind::Dispatch, "").rows.remove(0);
    let sections = detail(&app, &Link::to(0, ListKind::Dispatch, &largest.id)).sections;
    let Content::Table(vtable) = &sections[0].content else { panic!("no vtable") };
    assert!(vtable.rows.len() > 500);
    assert_eq!(vtable.rows.len() as u64, value(&largest));
}

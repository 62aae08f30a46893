//! Where drops go, what stays attached, and loads that overlap.

use super::*;
use crate::{Linked, Screen};

fn named(mut summary: AppSummary, path: &str) -> AppSummary {
    summary.images[0].names_from.push(path.into());
    summary
}

fn report(name: &str) -> AppSummary {
    AppSummary { contents: Contents::Report, ..bundle(name, &["Shop"], 1) }
}

#[test]
fn a_build_is_the_other_one_on_compare_and_the_app_elsewhere() {
    let page = Page::with(shop(1));
    let on = |screen| page.purpose_of_drop(&page.app().route(screen));
    assert_eq!(on(Screen::Compare), Purpose::Open(Slot::Other));
    assert_eq!([on(Screen::Types), on(Screen::Tour)], [Purpose::Open(Slot::App); 2]);
    assert_eq!(page.purpose_of_drop(&route("#/compare?file=Else.app")), Purpose::Open(Slot::App));
    assert_eq!(page.destination(on(Screen::Compare), &shop(2)), Some(Slot::Other));
}

#[test]
fn an_unstripped_twin_is_names_on_any_screen_and_a_picker_for_names_replaces_nothing() {
    let mut twin = bundle("Shop", &["Shop"], 1);
    twin.images[0].bytes *= 2;
    let page = Page::with(shop(1));
    for slot in [Slot::App, Slot::Other] {
        assert_eq!(page.destination(Purpose::Open(slot), &twin), None);
    }
    assert_eq!(page.destination(Purpose::Attach, &shop(2)), None);
    assert_eq!(Page::with(report("old.json")).destination(Purpose::Open(Slot::App), &twin), Some(Slot::App));
}

#[test]
fn a_wrong_file_leaves_a_load_running_and_a_later_app_overtakes_it() {
    let mut page = Page::default();
    page.begin("Large.ipa".into(), Purpose::Open(Slot::App));
    let wrong = page.begin("notes.txt".into(), Purpose::Open(Slot::App));
    page.end(wrong);
    assert_eq!(page.loading(), ["Large.ipa"]);

    let (load, app) = (page.begin("Shop.app".into(), Purpose::Open(Slot::App)), page.opened(shop(1)));
    page.begin("Shop.dSYM".into(), Purpose::Open(Slot::App));
    page.finish(load, Slot::App, app);
    assert_eq!(page.loading(), ["Shop.dSYM"]);
}

#[test]
fn going_back_calls_off_a_slow_sample() {
    let mut page = Page::with(shop(1));
    assert_eq!(page.follow(&route("#/overview?sample=large")), Linked::Sample("large".into()));
    page.begin("Large app".into(), Purpose::Link);
    assert_eq!(page.follow(&page.app().route(Screen::Types)), Linked::Open);
    assert_eq!(page.loading(), [""; 0]);
}

#[test]
fn an_order_file_stays_with_its_image_in_another_slice() {
    let mut page = Page::with(shop(1));
    assert_eq!(page.add_order_file("launch.txt".into(), "_main\n".into(), 0), Some(0));
    assert_eq!(page.add_order_file("Kit.order".into(), "_kit\n".into(), 0), Some(2));
    page.open_intel(Slot::App, bundle("Shop.app", &["Shop", "Kit"], 1));
    let texts = [0, 1].map(|image| page.order_file(image).map(|file| file.text.as_str()));
    assert_eq!(texts, [Some("_main\n"), Some("_kit\n")]);
}

#[test]
fn each_attachment_can_be_removed_and_none_outlives_its_app() {
    let attach = |page: &mut Page| {
        let dropped = files(&["Shop.dSYM/Contents/Shop", "Wrong.map"]);
        page.add_names(Slot::App, dropped, named(shop(1), "Shop.dSYM/Contents/Shop"));
        page.add_order_file("own.order".into(), String::new(), 0);
        page.open(Slot::Other, bundle("Next.app", &["Shop"], 2));
        assert_eq!(page.attached(), ["Shop.dSYM", "own.order", "Next.app"]);
    };
    let mut page = Page::with(shop(1));
    attach(&mut page);
    let reopened: Vec<_> = page.attachments().iter().map(|attachment| page.remove(attachment)).collect();
    assert_eq!(reopened, [Some(Slot::App), None, None]);
    assert_eq!(page.input(page.app().input).names, []);
    assert!(page.order_file(0).is_none() && page.get(Slot::Other).is_none());

    attach(&mut page);
    page.open(Slot::App, shop(3));
    assert_eq!(page.attached(), [""; 0]);
}

#[test]
fn names_that_came_beside_the_app_are_attached_and_those_inside_it_are_part_of_it() {
    assert_eq!(Page::with(named(shop(1), "Shop.app/dSYMs/Shop")).attached(), [""; 0]);
    let mut page = Page::with(named(shop(1), "Shop.map"));
    page.inputs[0].files = files(&["Shop.app/Shop", "Shop.map"]);
    page.remove(&page.attachments()[0]);
    assert_eq!(page.inputs[0].files, files(&["Shop.app/Shop"]));
}

#[test]
fn the_first_build_is_the_old_one_but_a_report_is_the_baseline_of_a_binary() {
    let is_newer = |open, dropped| {
        let mut page = Page::with(open);
        page.open(Slot::Other, dropped);
        page.other_is_newer
    };
    assert!(is_newer(shop(1), shop(2)));
    assert!(is_newer(report("old.json"), report("new.json")));
    assert!(is_newer(report("old.json"), shop(2)));
    assert!(!is_newer(shop(2), report("old.json")));
}

#[test]
fn the_other_build_follows_the_app_into_another_slice() {
    let mut page = Page::with(shop(1));
    page.open(Slot::Other, shop(1));
    page.other_is_newer = false;
    assert_eq!(page.slice_for_other(), None);
    page.open_intel(Slot::App, shop(1));
    assert_eq!(page.slice_for_other(), Some(Arch::X86_64));
    page.open_intel(Slot::Other, shop(1));
    assert_eq!((page.slice_for_other(), page.other_is_newer), (None, false));
}

#[test]
fn an_app_has_one_crash_report_which_no_other_app_gets() {
    let report = |name: &str| crate::CrashReport { name: name.into(), text: String::new() };
    let mut page = Page::with(shop(1));
    let first = page.app().input;
    page.add_crash_report(first, report("monday.ips"));
    page.add_crash_report(first, report("friday.ips"));
    page.open_intel(Slot::App, shop(1));
    assert_eq!(page.attached(), ["friday.ips"]);
    assert_eq!(page.remove(&page.attachments()[0]), None);
    assert_eq!(page.crash_report(), None);

    page.open(Slot::App, shop(2));
    page.add_crash_report(first, report("late.ips"));
    assert_eq!(page.crash_report(), None);
}

//! What links hold, and where they lead.

use swiftscope_model::{Link, ListKind, Refusal};

use super::*;
use crate::{LinkFault, Linked, Screen};

#[test]
fn a_link_reads_back_the_same() {
    let link = "#/types?file=My+App.ipa&build=A-1.2B&arch=x86_64&process=Widget&image=Kit&module=A&module=B\
                &search=a+b&sort=size&filter=boxed&in=Kit&item=4096&scene=copy&o.count=2&step=3";
    assert_eq!(route(link).href(), link);
    assert_eq!(route(link).to(Screen::Closures).modules, ["A", "B"]);
    assert_eq!(Route::parse("#/nowhere").1.as_deref(), Some("nowhere"));
    assert_eq!(Route::parse("#/types?step=0").1.as_deref(), Some("step=0"));
}

#[test]
fn the_links_of_version_0_1_open() {
    let screens = "overview conformances types dispatch functions casts closures compare tour";
    for screen in screens.split(' ') {
        assert_eq!(route(&format!("#/{screen}")).screen.key(), screen);
    }
    let sample = route("#/types?sample=teaching-debug&search=Order&scene=copy&step=3");
    assert_eq!(Page::default().follow(&sample), Linked::Sample("teaching-debug".into()));
    assert_eq!((sample.search.as_str(), sample.scene.as_deref(), sample.step), ("Order", Some("copy"), 2));

    // They name no build, and count images.
    let own = route("#/functions?file=Shop.app&image=2&sort=frame&filter=a&filter=b&item=64&o.call=1&step=2");
    let mut page = Page::default();
    assert_eq!(page.follow(&own), Linked::Missing);
    let app = page.opened(shop(1));
    assert_eq!(page.arrival(&own, &app), (own.clone(), None));
    let full = Route { build: Some(app.build.clone()), image: Some("Kit".into()), ..own.clone() };
    assert_eq!(app.spell_out(&own), Ok(full));
    assert_eq!((app.image(&own), app.image(&route("#/types?file=Shop.app&item=64"))), (2, 0));
    assert_eq!(app.spell_out(&route("#/types?image=9")), Err(LinkFault::NoSuchImage("9".into())));
}

#[test]
fn the_images_of_a_process_are_shown_together_and_links_cross_to_others() {
    let page = Page::with(shop(1));
    let follow = |from: &str, image| {
        let mut route = route(from).following(&Link::to(image, ListKind::Types, "1"));
        page.app().aim(&mut route, image);
        assert_eq!(page.app().image(&route), image);
        page.shown(&route)
    };
    assert_eq!(follow("#/overview", 2), ["Shop", "Ads", "Kit"]);
    assert_eq!(follow("#/overview?image=Kit", 2), ["Kit"]);
    assert_eq!(follow("#/overview?image=Kit", 1), ["Shop", "Ads", "Kit"]);
    assert_eq!(follow("#/overview", 3), ["ShopWidget"]);
    assert_eq!(follow("#/overview?process=ShopWidget", 0), ["Shop", "Ads", "Kit"]);
}

#[test]
fn an_image_is_the_same_in_a_slice_that_lacks_the_one_before_it() {
    let mut page = Page::with(shop(1));
    let kit = page.app().spell_out(&route("#/types?image=2")).unwrap().in_slice(Some(Arch::X86_64));
    assert_eq!(page.follow(&kit), Linked::Reopen(page.app().input));
    page.open_intel(Slot::App, bundle("Shop.app", &["Shop", "Kit", "ShopWidget"], 1));
    assert_eq!(page.shown(&kit), ["Kit"]);
    assert_eq!(page.app().spell_out(&route("#/types?image=Ads")), Err(LinkFault::NoSuchImage("Ads".into())));
}

#[test]
fn an_image_does_not_pass_for_its_namesake_that_was_left_out() {
    let mut summary = shop(1);
    summary.refused.push(Refusal { path: "Shop.app/Watch/Kit".into(), ..Refusal::default() });
    let page = Page::with(summary);
    assert_eq!(page.app().key_of(2), Some("Shop.app/Kit"));
    assert_eq!(
        ["Shop.app/Kit", "Shop.app/Watch/Kit"].map(|key| page.app().image_called(key)),
        [Some(2), None]
    );
}

#[test]
fn a_step_is_shown_only_in_its_own_build() {
    let step =
        Route { item: Some("4096".into()), step: 3, ..Page::with(shop(1)).app().route(Screen::Functions) };
    assert!(step.href().contains("build=Shop-1"));
    let mut page = Page::with(shop(2));
    assert!(!page.app().answers(&step));
    assert_eq!(page.follow(&step), Linked::Missing);
    let in_other_slice = Route { arch: Some(Arch::X86_64), ..step.clone() };
    assert_eq!(page.follow(&in_other_slice), Linked::Reopen(page.app().input));

    let wrong = page.opened(shop(3));
    let fault = step.build.clone().map(LinkFault::OtherBuild);
    assert_eq!(page.arrival(&step, &wrong), (wrong.route(Screen::Overview), fault));
    let renamed = page.opened(AppSummary { name: "Shop 2.app".into(), ..shop(1) });
    let (arrived, _) = page.arrival(&step, &renamed);
    assert!(renamed.answers(&arrived) && arrived.step == 3);
}

#[test]
fn back_returns_to_the_older_build_of_one_name_even_if_only_a_framework_differs() {
    let mut page = Page::with(shop(1));
    let (older, input) = (page.app().route(Screen::Types), page.app().input);
    let mut newer = shop(1);
    newer.images[2].uuid = Some("Kit-2".into());
    page.open(Slot::App, newer);
    assert_eq!(page.follow(&older), Linked::Reopen(input));
}

#[test]
fn a_search_leaves_a_step_in_the_history_and_adds_one_entry() {
    for start in ["#/types?search=Or&item=1&step=3", "#/types", "#/overview", "#/conformances?item=1"] {
        let (first, is_new_entry) = route(start).searching("Ord".into());
        assert!(is_new_entry, "{start}");
        assert!(!first.searching("Orde".into()).1, "{start}");
    }
}

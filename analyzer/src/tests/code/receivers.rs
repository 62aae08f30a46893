//! Table and closure calls against the source of `fixtures/calls`, and the scenes that play them.

use swiftscope_model::{CallKind, CallSite, Known, ListKind, Scene, SceneKey};

use crate::App;
use crate::analysis::calls::{self, Program, Tables};
use crate::analysis::stack::CallGraph;
use crate::tests::support::{self, fixture};

fn built(name: &str) -> App {
    support::open(fixture("calls/built").join(name))
}

/// The one site of a function that is picked at run time.
fn dynamic_site(app: &App, function: &str) -> CallSite {
    let mut sites = support::analyze(app, async |subject| {
        let program = Program::around(subject).await;
        calls::calls(&program, program.find(function).await.unwrap()).await.unwrap().sites
    });
    sites.retain(|site| matches!(site.kind, CallKind::Vtable | CallKind::Witness | CallKind::Closure));
    assert_eq!(sites.len(), 1, "{function}: {sites:?}");
    sites.remove(0)
}

/// The scene that a function's cost with those words leads to.
fn scene_of_cost(app: &App, function: &str, words: &str) -> Scene {
    let costs = support::detail(app, &support::link_to(app, ListKind::Functions, function)).costs.unwrap();
    let cost = costs.places.iter().flat_map(|(_, costs)| costs).find(|cost| cost.text == words);
    support::scene(app, &cost.unwrap_or_else(|| panic!("{costs:?}")).link)
}

#[test]
fn a_receiver_has_the_type_of_the_place_that_it_came_from() {
    for build in ["arm64-O", "elf-O"] {
        let app = built(build);
        for (function, through) in
            [("byResult", "Engine"), ("byProperty", "Engine"), ("byContainer", "Shape"), ("generic", "Named")]
        {
            assert_eq!(dynamic_site(&app, function).through.as_deref(), Some(through), "{build} {function}");
        }
    }
}

#[test]
fn an_element_has_the_type_of_its_array() {
    assert_eq!(dynamic_site(&built("arm64-O"), "byElement").through.as_deref(), Some("Animal"));
}

#[test]
fn a_closure_is_followed_back_through_arguments_results_and_properties() {
    let makers = |app: &App, function| {
        let callees = dynamic_site(app, function).callees.into_iter();
        callees.map(|callee| callee.name.rsplit_once("#1 in ").unwrap().1.to_owned()).collect::<Vec<_>>()
    };
    let app = built("arm64-Onone");
    assert_eq!(makers(&app, "twice"), ["first(_:)", "second()"]);
    assert_eq!(makers(&app, "added"), ["adder(_:)"]);
    assert_eq!(makers(&built("elf-O"), "Farm.sell"), ["initial value of Farm.onSale"]);
}

#[test]
fn recursion_through_a_lent_closure_is_possible_and_a_lower_bound() {
    let cycles = support::analyze(&built("arm64-Onone"), async |subject| {
        let program = Program::around(subject).await;
        CallGraph::new(&program, None, Some(&Tables::of(&program).await)).await.cycles().await
    });
    let [cycle] = &cycles[..] else { panic!("{cycles:?}") };
    assert!(!cycle.certain && cycle.at_least);
    assert!(cycle.functions.iter().all(|frame| frame.function.name.ends_with("size(_:)")), "{cycle:?}");
}

#[test]
fn a_dispatch_scene_plays_the_site_that_leads_to_it() {
    for (function, cost, line) in [
        ("Farm.byProperty()", "vtable call of Engine", 24),
        ("byResult(_:)", "vtable call of Engine", 16),
        ("Farm.byContainer()", "witness call of Shape", 32),
        ("generic(_:)", "witness call of Named", 39),
    ] {
        for (build, call) in [("arm64-O", "blr"), ("elf-O", "call")] {
            let first = scene_of_cost(&built(build), function, cost).steps.remove(0);
            let lines = first.blocks.iter().find(|block| block.id == "line").unwrap();
            assert_eq!((&*lines.title, lines.known), (function, Known::Read), "{build}");
            assert!(lines.cells.iter().any(|cell| cell.label.starts_with(call)), "{lines:?}");
            assert_eq!(first.source.map(|source| source.line), (build == "elf-O").then_some(line));
        }
    }
}

#[test]
fn a_stripped_callee_has_its_recovered_name() {
    let app = built("arm64-O-stripped");
    let scene =
        support::scene(&app, &support::link_to(&app, ListKind::Dispatch, "Bird").scene(SceneKey::Vtable));
    let jump = scene.steps.iter().find(|step| step.key == "jump").unwrap();
    assert!(jump.caption.contains("`method of Bird`"), "{}", jump.caption);
}

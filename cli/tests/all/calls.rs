//! `swiftscope calls` and `swiftscope stack`, against the source of `Recursion.swift` and its real overflow.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support;

const PROGRAM: &str = "fixtures/code/built/recursion";

fn names(functions: &Value) -> Vec<&str> {
    functions.as_array().unwrap().iter().map(|function| function["name"].as_str().unwrap()).collect()
}

fn sites(calls: &Value, kind: &str) -> Vec<Value> {
    calls["sites"].as_array().unwrap().iter().filter(|site| site["kind"] == kind).cloned().collect()
}

fn frame_bytes(name: &str) -> u64 {
    let functions = &support::json(&["functions", PROGRAM])["images"][0]["functions"];
    let function = functions.as_array().unwrap().iter().find(|function| function["name"] == name);
    function.unwrap()["frame_bytes"].as_u64().unwrap()
}

#[test]
fn a_cycle_fits_as_many_turns_as_the_program_survives() {
    let stack = support::json(&["stack", PROGRAM]);
    let cycle = &stack["cycles"][0];
    assert_eq!(names(&cycle["functions"]), ["descend(_:)", "relay(_:)"]);
    assert_eq!(cycle["bytes"], frame_bytes("descend(_:)") + frame_bytes("relay(_:)"));
    assert_eq!(cycle["certain"], true);

    // The loader, the arguments and `main` take a few turns' worth.
    let survived = std::fs::read_to_string(support::root().join(format!("{PROGRAM}.turns"))).unwrap();
    let survived: u64 = survived.trim().parse().unwrap();
    assert!((survived..survived + 10).contains(&cycle["turns_in_512_kib"].as_u64().unwrap()), "{cycle}");
}

#[test]
fn recursion_through_a_vtable_is_only_possible() {
    let stack = support::json(&["stack", PROGRAM]);
    assert_eq!(stack["cycles"].as_array().unwrap().len(), 2);
    let cycle = &stack["cycles"][1];
    assert_eq!((names(&cycle["functions"]), &cycle["certain"]), (vec!["Tree.height(_:)"], &json!(false)));
}

#[test]
fn a_chain_sums_the_frames_that_stand_together() {
    let chain = |from| support::json(&["stack", PROGRAM, "--from", from])["chains"][0].clone();
    let deepest = frame_bytes("outer()") + frame_bytes("inner()") + frame_bytes("fill(_:)");
    let outer = chain("outer");
    assert_eq!(names(&outer["frames"]), ["outer()", "inner()", "fill(_:)"]);
    assert_eq!(outer["bytes"], deepest);
    assert_eq!(support::json(&["stack", PROGRAM])["chains"][0]["bytes"], deepest + frame_bytes("bill(_:_:)"));

    assert_eq!(
        ["Stone.weight", "relay", "bill"].map(|from| chain(from)["at_least"].clone()),
        [false, true, true]
    );
}

#[test]
fn a_function_that_only_jumps_to_itself_takes_no_more_stack() {
    assert_eq!(support::json(&["stack", "fixtures/code/built/arm64-odd"])["cycles"], json!([]));
}

#[test]
fn a_table_call_names_its_type_and_its_candidates() {
    let bill = support::json(&["calls", PROGRAM, "bill"]);
    let [witness] = &sites(&bill, "witness")[..] else { panic!("{bill}") };
    assert_eq!((&witness["through"], &witness["in_loop"]), (&json!("Priced"), &json!(true)));
    let expected = ["Tea", "Cake"].map(|ty| format!("protocol witness for Priced.price() in {ty}: Priced"));
    assert_eq!(names(&witness["callees"]), expected);
    let outer = sites(&bill, "direct").into_iter().find(|site| names(&site["callees"]) == ["outer()"]);
    assert_eq!(outer.unwrap()["in_loop"], false);

    let height = support::json(&["calls", PROGRAM, "Tree.height"]);
    let [vtable] = &sites(&height, "vtable")[..] else { panic!("{height}") };
    assert_eq!(vtable["through"], "Tree");
    assert_eq!(names(&vtable["callees"]), ["Tree.height(_:)", "Leaf.height(_:)"]);
    assert_eq!(names(&height["possible_callers"]), ["Tree.height(_:)"]);
}

#[test]
fn a_function_is_found_by_address_symbol_or_words() {
    let by_words = support::json(&["calls", PROGRAM, "outer"]);
    assert_eq!(names(&by_words["callers"]), ["handsOn()", "bill(_:_:)"]);
    let address = format!("{:#x}", by_words["function"]["address"].as_u64().unwrap());
    for function in [&address, "$s9Recursion5outerSiyF", "_$s9Recursion5outerSiyF"] {
        assert_eq!(support::json(&["calls", PROGRAM, function]), by_words);
    }
    support::run(&["calls", PROGRAM, "height"]).assert_unusable("Leaf.height(_:) (0x");
    support::run(&["stack", PROGRAM, "--from", "nowhere"]).assert_unusable("no function");
}

#[test]
fn calls_cross_into_the_apps_other_images() {
    let calls = support::json(&["calls", "fixtures/dispatch/built/macho", "Parrot.deinit"]);
    let sites = sites(&calls, "direct");
    let callee = &sites[0]["callees"][0];
    assert_eq!((&callee["name"], &callee["image"]), (&json!("Bird.deinit"), &json!("libZoo.dylib")));
    let callers = &support::json(&["calls", "fixtures/dispatch/built/macho", "Bird.deinit"])["callers"];
    assert!(names(callers).contains(&"Parrot.deinit"), "{callers}");
}

#[test]
fn direct_calls_are_those_of_the_sil() {
    let document = support::json(&["functions", PROGRAM]);
    let declared = document["images"][0]["functions"].as_array().unwrap().iter().filter_map(|function| {
        let symbol =
            function["symbol"].as_str().filter(|it| it.starts_with("$s9Recursion") && it.ends_with('F'));
        Some((function["address"].as_u64()?, symbol?))
    });
    let declared: BTreeMap<_, _> = declared.collect();
    let mut edges = BTreeSet::new();
    for caller in declared.values() {
        let direct = sites(&support::json(&["calls", PROGRAM, caller]), "direct");
        let callees = direct.iter().filter_map(|site| declared.get(&site["callees"][0]["address"].as_u64()?));
        edges.extend(callees.map(|callee| format!("{caller}\t{callee}")));
    }
    let sil = std::fs::read_to_string(support::root().join(format!("{PROGRAM}.calls.tsv"))).unwrap();
    assert!(!edges.is_empty());
    assert_eq!(edges, sil.lines().map(String::from).collect());
}

//! `swiftscope dispatch`.

use serde_json::Value;

use crate::support;

fn texts<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

#[test]
fn json_has_the_classes_of_the_objective_c_source() {
    let document = support::json(&["dispatch", "fixtures/dispatch/built/views-relative"]);
    let classes = &document["images"][0]["objc_classes"];
    assert_eq!(texts(classes, "name"), ["View", "Button", "Toggle"]);
    assert_eq!(texts(classes, "superclass"), ["NSObject", "View", "Button"]);
    assert_eq!(texts(&classes[1]["methods"], "selector"), ["layout", "tap:"]);
    assert_eq!(texts(&classes[1]["ivars"], "name"), ["_state", "_taps"]);
}

#[test]
fn the_table_lists_them() {
    let table = support::stdout(&["dispatch", "fixtures/dispatch/built/views-relative"]);
    assert!(["View", "Button", "Toggle"].iter().all(|class| table.contains(class)), "{table}");
}

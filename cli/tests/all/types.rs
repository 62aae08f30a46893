//! `swiftscope types`.

use serde_json::{Value, json};

use crate::support;

const TEACHING: &str = "public/samples/teaching-release.zip";

fn named<'a>(document: &'a Value, name: &str) -> &'a Value {
    document["images"][0]["types"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()
}

fn pick(row: &Value, keys: &str) -> Value {
    keys.split(' ').map(|key| row[key].clone()).collect()
}

#[test]
fn json_has_layouts_fields_and_cases() {
    let document = support::json(&["types", TEACHING]);
    let figures = "kind size stride alignment existential instance_size";
    assert_eq!(pick(named(&document, "Cafe.Bagel"), figures), json!(["struct", 25, 32, 8, "boxed", null]));
    assert_eq!(pick(named(&document, "Cafe.Customer"), figures), json!(["class", 8, 8, 8, "inline", 40]));
    assert_eq!(pick(named(&document, "Cafe.Grinder"), figures), json!(["actor", 8, 8, 8, "inline", 120]));
    assert_eq!(
        named(&document, "Cafe.Member")["fields"],
        json!([
            {"name": "id", "type": "Swift.Int", "offset": 0, "size": 8},
            {"name": "voucher", "type": "Loyalty.Voucher", "offset": 8, "size": 32},
            {"name": "visits", "type": "Swift.Int", "offset": 40, "size": 8},
        ])
    );
    let cases = &named(&document, "Cafe.Payment")["cases"];
    assert_eq!(pick(&cases[1], "name type size"), json!(["card", "(number: Swift.String)", 16]));
    assert_eq!(pick(&cases[3], "name type size"), json!(["onTheHouse", null, 0]));
}

#[test]
fn unknown_is_null_with_a_reason_and_a_lower_bound() {
    let document = support::json(&["types", "fixtures/layout/built/arm64/libLayout.dylib"]);
    let connection = named(&document, "Layout.Connection");
    assert_eq!(
        pick(connection, "size stride alignment existential at_least"),
        json!([null, null, null, null, 24])
    );
    assert!(connection["unknown_because"].as_str().unwrap().contains("Evolving.Link"));
    assert_eq!(pick(&connection["fields"][2], "name offset size"), json!(["retries", null, 1]));
}

#[test]
fn the_table_is_ranked_and_filtered() {
    let table =
        support::stdout(&["types", TEACHING, "--image", "Cafe", "--sort", "retains", "--filter", "boxed"]);
    let first = table.lines().find(|line| line.contains("(Cafe, ")).unwrap();
    assert!(first.ends_with("Order  (Cafe, struct, boxed)"), "{table}");
    assert!(table.contains("Tip") && !table.contains("Cookie"), "{table}");
}

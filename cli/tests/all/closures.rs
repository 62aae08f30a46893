//! `swiftscope closures`, and the async contexts and run-time sizes in `swiftscope functions`.

use serde_json::{Value, json};

use crate::support;

const SAMPLE: &str = "fixtures/closures/built/arm64-O";

fn row(command: &str, key: &str, name: &str) -> Value {
    let document = support::json(&[command, SAMPLE]);
    document["images"][0][command].as_array().unwrap().iter().find(|row| row[key] == name).unwrap().clone()
}

#[test]
fn json_has_the_size_and_the_captures_of_each_site() {
    let site = row("closures", "function", "tailPadding(_:_:)");
    assert_eq!(site["context_bytes"], 34);
    assert_eq!(site["function_address"], row("functions", "name", "tailPadding(_:_:)")["address"]);
    assert_eq!(
        site["captures"],
        json!([{"type": "Pair", "offset": 16, "size": 17}, {"type": "UInt8", "offset": 33, "size": 1}])
    );
    assert_eq!(row("closures", "function", "generic(_:_:)")["context_bytes"], Value::Null);
}

#[test]
fn only_an_async_function_has_an_async_context() {
    assert_eq!(row("functions", "name", "large(_:)")["async_context_bytes"], 1584);
    assert_eq!(row("functions", "name", "grow(_:)")["async_context_bytes"], Value::Null);
}

#[test]
fn the_table_is_ranked_by_size() {
    let table = support::stdout(&["closures", SAMPLE, "--limit", "1"]);
    assert!(
        table.lines().any(|line| line.contains("72 B") && line.contains("existentials(_:_:)")),
        "{table}"
    );
}

#[test]
fn a_frame_of_run_time_size_has_the_size_of_its_types() {
    let room = |path: &str| {
        let document = support::json(&["functions", path, "--image", "a-tenant"]);
        let mut functions = document["images"][0]["functions"].as_array().unwrap().iter();
        let renew = functions.find(|row| row["name"] == "renew()").unwrap();
        json!([renew["run_time_bytes"], renew["run_time_known"]])
    };
    for arch in ["arm64", "x86_64"] {
        // A `(Term?, Term)` of 56 bytes and a `Term` of 24, each rounded up to 16.
        assert_eq!(room(&format!("fixtures/readings/built/tenant-{arch}")), json!([96, "computed"]));
        assert_eq!(
            room(&format!("fixtures/readings/built/tenant-{arch}/a-tenant")),
            json!([null, "unknown"])
        );
    }
}

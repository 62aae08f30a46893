//! `conformances` and `order-file`, and what every command does with its input and output.

use std::process::Stdio;

use crate::support::{command, json, run, stdout};
use serde_json::json;

const SAMPLE: &str = "public/samples/large.ipa";
const FULL: &str = "fixtures/formats/built/arm64-chained";
const STRIPPED: &str = "fixtures/formats/built/arm64-stripped";

#[test]
fn json_has_the_documented_fields() {
    let document = json(&["conformances", SAMPLE]);
    let main = &document["images"][0];
    assert_eq!(document["schema"], 1);
    assert_eq!(
        json!([main["name"], main["arch"], main["problems"], main["page_size"]]),
        json!(["Bazaar", "arm64", [], 16384])
    );
    assert_eq!(main["scan_pages"], json!({"before": 161, "after": 50, "after_with_slots": 30}));
    for list in ["by_module", "by_protocol"] {
        let sum: u64 =
            main[list].as_array().unwrap().iter().map(|group| group["count"].as_u64().unwrap()).sum();
        assert_eq!(main["conformances"], sum);
    }
    assert!(main.get("records").is_none());

    let listed = json(&["conformances", SAMPLE, "--list", "--image", "DesignKit"]);
    assert_eq!(listed["images"].as_array().unwrap().len(), 1);
    assert_eq!(listed["images"][0]["conformances"], listed["images"][0]["records"].as_array().unwrap().len());
}

#[test]
fn the_table_can_be_narrowed() {
    let table = stdout(&["conformances", FULL, "--list", "--filter", "pair shape"]);
    assert!(table.contains("Formats.Pair: Formats.Shape") && table.contains("1 of 1 row"), "{table}");
}

#[test]
fn unusable_input_exits_2_with_its_cause() {
    for (arguments, cause) in [
        (&["conformances", "no-such-file"][..], "cannot read no-such-file"),
        (&["conformances", "LICENSE"], "is text, not a binary"),
        (&["conformances", FULL, "--arch", "x86_64"], "has no x86_64 code"),
        (&["conformances", FULL, "--page-size", "1000"], "is no page size"),
        (&["conformances", SAMPLE, "--image", "Other"], "It has: Bazaar, DesignKit"),
        (&["conformances", STRIPPED, "--symbols", "fixtures/formats/built/client"], "does not match"),
        (&["order-file", STRIPPED], "is stripped"),
        (&["order-file", FULL, "--all"], "--output"),
    ] {
        let run = run(arguments);
        assert_eq!((run.code, run.stdout.as_str()), (Some(2), ""), "{arguments:?}");
        assert!(run.stderr.contains(cause), "{arguments:?}: {}", run.stderr);
    }
}

#[test]
fn symbols_may_be_a_dsym_folder() {
    assert_eq!(
        stdout(&["order-file", STRIPPED, "--symbols", &format!("{FULL}.dSYM")]),
        stdout(&["order-file", FULL])
    );
}

#[test]
fn a_file_can_be_merged_in_place_and_survives_a_failure() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("app.order").display().to_string();
    std::fs::write(&path, "# launch\n_main\n").unwrap();
    let expected = format!("# launch\n_main\n{}", stdout(&["order-file", FULL]));
    for binary in [FULL, FULL, STRIPPED] {
        run(&["order-file", binary, "--merge", &path, "-o", &path]);
        assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn all_writes_one_file_for_each_image() {
    let folder = tempfile::tempdir().unwrap();
    let orders = folder.path().join("orders");
    stdout(&["order-file", SAMPLE, "--all", "-o", orders.to_str().unwrap()]);
    for image in ["Bazaar", "DesignKit"] {
        let written = std::fs::read_to_string(orders.join(format!("{image}.order"))).unwrap();
        assert_eq!(written, stdout(&["order-file", SAMPLE, "--image", image]));
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut child = command(&["conformances", SAMPLE, "--list", "--json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

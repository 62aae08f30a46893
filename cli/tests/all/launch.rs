//! `launch`, against what LLVM's tools count in the same files.

use serde_json::{Value, json};

use crate::support::{json, stdout};

fn built(name: &str) -> String {
    format!("{}/../fixtures/launch/built/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn counts_are_llvms_in_every_format() {
    let answers = std::fs::read_to_string(built("answers.tsv")).unwrap();
    assert_eq!(answers.lines().count(), 6);
    for line in answers.lines().skip(1) {
        let name = line.split('\t').next().unwrap();
        let image = &json(&["launch", &built(name)])["images"][0];
        let initializers = image["initializers"].as_array().unwrap().len();
        assert_eq!(format!("{name}\t{initializers}\t{}\t{}", image["fixups"], image["fixup_pages"]), line);
        assert_eq!(image["problems"], json!([]), "{name}");
    }
}

#[test]
fn what_runs_early_is_named_with_its_calls() {
    for library in ["chained.dylib", "opcodes.dylib"] {
        let image = &json(&["launch", &built(library)])["images"][0];
        let rows = |list: &str| -> Value {
            image[list].as_array().unwrap().iter().map(|row| json!([row["name"], row["calls"]])).collect()
        };
        assert_eq!(rows("initializers"), json!([["first", ["prepare"]], ["second", ["prepare", "warm_up"]]]));
        let methods = json!([["+[Eager load]", ["warm_up"]], ["+[NSObject(Swizzling) load]", ["prepare"]]]);
        assert_eq!(rows("load_methods"), methods);
        assert_eq!(image["loads_before_main"], Value::Null, "no program says");
    }
}

#[test]
fn only_what_a_program_links_loads_before_main() {
    let folder = tempfile::tempdir().unwrap();
    let app = folder.path().join("A.app");
    std::fs::create_dir_all(app.join("Frameworks")).unwrap();
    std::fs::copy(built("program"), app.join("A")).unwrap();
    for library in ["chained.dylib", "opcodes.dylib"] {
        std::fs::copy(built(library), app.join("Frameworks").join(library)).unwrap();
    }
    let arguments = ["launch", app.to_str().unwrap()];
    let facts = |image: &Value| json!([image["name"], image["loads_before_main"], image["linked_by"]]);
    let images: Value = json(&arguments)["images"].as_array().unwrap().iter().map(facts).collect();
    assert_eq!(
        images,
        json!([["A", true, []], ["chained.dylib", true, ["A"]], ["opcodes.dylib", false, []]])
    );
    let text = stdout(&arguments).split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        text.contains("maps 2 images") && text.contains("2 initializers and 2 `+load` methods"),
        "{text}"
    );
}

//! `report`, `diff`, `check` and `completions`.

use std::process::Stdio;

use crate::support::{command, json, run, stdout};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

const OLD: &str = "fixtures/regression/built/old";
const NEW: &str = "fixtures/regression/built/new";
const ORDERED: &str = "fixtures/regression/built/new-ordered";
const SWIFTLINT: &str = "public/samples/swiftlint.json";

fn file(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

fn path(file: &NamedTempFile) -> &str {
    file.path().to_str().unwrap()
}

fn saved(binary: &str) -> NamedTempFile {
    file(&stdout(&["report", binary, "--json"]))
}

#[test]
fn a_report_is_text_markdown_or_json() {
    let text = stdout(&["report", NEW]);
    assert!(text.contains("28 KiB  renderThumbnail()  Shop"), "{text}");
    assert!(stdout(&["report", NEW, "--markdown"]).contains("| 28 KiB | `renderThumbnail()` | `Shop` |"));

    let document = json(&["report", NEW]);
    let image = &document["images"][0];
    assert_eq!(
        json!([document["schema"], image["name"], image["arch"], image["problems"], image["conformances"]]),
        json!([1, "new", "arm64", [], 12])
    );
    assert_eq!(image["findings"][0]["kind"], "large_frames");
    assert_eq!(json(&["report", NEW, "--trim"])["images"][0]["inventory"], json!(null));
}

#[test]
fn the_report_of_seven_images_fits_a_screen_and_a_limit_unfolds_it() {
    let folder = tempfile::tempdir().unwrap();
    let app = folder.path().join("A.app");
    for (image, fixture) in [
        ("A", "regression/built/new"),
        ("Frameworks/B.framework/B", "advice/built/advice.dylib"),
        ("Frameworks/C.framework/C", "advice/built/thin-lto.dylib"),
        ("PlugIns/D.appex/D", "regression/built/new-ordered"),
        ("PlugIns/E.appex/E", "advice/built/interposing"),
        ("PlugIns/F.appex/F", "regression/built/old"),
        ("PlugIns/G.appex/G", "closures/built/arm64-O"),
    ] {
        std::fs::create_dir_all(app.join(image).parent().unwrap()).unwrap();
        std::fs::copy(format!("{}/../fixtures/{fixture}", env!("CARGO_MANIFEST_DIR")), app.join(image))
            .unwrap();
    }
    let report = |more: &[&str]| stdout(&[&["report", app.to_str().unwrap()], more].concat());
    let brief = report(&[]);
    assert!(brief.lines().count() <= 50 && brief.lines().all(|line| line.chars().count() <= 120), "{brief}");
    assert!(
        brief.starts_with("A and 2 other images") && brief.contains("In processes of their own"),
        "{brief}"
    );
    let whole = report(&["--limit", "10"]);
    assert!(whole.contains("stride 40 B → 24 B") && whole.contains("\nF (arm64"), "{whole}");
}

#[test]
fn a_misspelt_module_is_no_clean_bill() {
    assert!(!stdout(&["report", NEW, "--module", "Feed"]).contains("renderThumbnail"));
    let misspelt = run(&["report", NEW, "--module", "Shopp"]);
    assert_eq!(misspelt.code, Some(2));
    assert!(misspelt.stderr.contains("no module called Shopp"), "{}", misspelt.stderr);
}

#[test]
fn a_saved_report_stands_in_for_its_binary_everywhere() {
    let (old, new) = (saved(OLD), saved(NEW));
    let budget = file("max_type_bytes = 4096\n[growth]\nmax_frame_bytes = 1024\n");
    let outputs = |old, new| {
        let check = ["check", new, "--budget", path(&budget), "--baseline", old];
        [&["report", new][..], &["report", new, "--json"], &["diff", old, new, "--json"], &check].map(
            |arguments| {
                let run = run(arguments);
                (run.code, run.stdout)
            },
        )
    };
    let from_binaries = outputs(OLD, NEW);
    assert_eq!(from_binaries.each_ref().map(|(code, _)| code.unwrap()), [0, 0, 0, 1]);
    assert_eq!(outputs(path(&old), NEW), from_binaries);
    assert_eq!(outputs(path(&old), path(&new)), from_binaries);
    assert!(run(&["types", path(&old)]).stderr.contains("is a saved report"));
}

#[test]
fn a_diff_has_every_change_as_json_and_none_against_itself() {
    let image = &json(&["diff", OLD, NEW])["images"][0];
    assert_eq!(json!([image["old"]["conformances"], image["new"]["conformances"]]), json!([9, 12]));
    let frame = image["changes"].as_array().unwrap().iter().find(|change| change["kind"] == "frame").unwrap();
    assert_eq!(
        json!([frame["change"], frame["module"], frame["name"], frame["old"], frame["new"]]),
        json!(["grew", "Shop", "renderThumbnail()", 96, 28_720])
    );
    assert_eq!(stdout(&["diff", NEW, NEW]), "new\n\n  No changes.\n");
    assert!(stdout(&["diff", SWIFTLINT, NEW]).contains("The old build is a trimmed report"));
}

/// The name, and the old and new figure, of each change of a kind.
fn changes(old: &str, new: &str, kind: &str) -> Vec<Value> {
    let document = json(&["diff", old, new]);
    let all = document["images"][0]["changes"].as_array().unwrap().iter();
    all.filter(|it| it["kind"] == kind).map(|it| json!([it["name"], it["old"], it["new"]])).collect()
}

#[test]
fn a_diff_has_the_sites_that_a_function_gained_and_lost() {
    let [slow, fixed] = ["slow", "fixed"].map(|name| format!("fixtures/fix/built/{name}"));
    for kind in ["allocation", "cast", "dynamic_call"] {
        assert!(changes(&slow, &fixed, kind).contains(&json!(["total(_:)", 1, null])), "{kind}");
        assert!(
            changes(&fixed, path(&saved(&slow)), kind).contains(&json!(["total(_:)", null, 1])),
            "{kind}"
        );
    }
}

#[test]
fn a_loop_that_was_fixed_loses_its_costly_sites() {
    let found = changes("fixtures/fix/built/slow", "fixtures/fix/built/fixed", "loop_site");
    assert_eq!(found, [json!(["total(_:)", 3, null]), json!(["postage(_:)", 2, null])]);
}

#[test]
fn a_report_in_a_build_log_has_a_warning_at_the_line_of_each_leading_item() {
    let arguments = ["report", "fixtures/fix/built/slow", "--symbols", "fixtures/fix/built/slow.dSYM"];
    let warnings =
        crate::support::finish(crate::support::command(&arguments).env_remove("GITHUB_ACTIONS")).stderr;
    assert!(
        warnings.starts_with("/swiftscope/fixtures/fix/Fix.swift:53: warning: descend(_:): "),
        "{warnings}"
    );
}

#[test]
fn a_diff_has_recursion_that_is_gone_or_shrank() {
    let found = changes("fixtures/fix/built/slow", "fixtures/fix/built/fixed", "recursion");
    let [shrank, gone] = ["descend(_:)", "count(_:)"]
        .map(|name| found.iter().find(|it| it[0].as_str().unwrap().contains(name)).expect(name));
    assert!(shrank[1].as_u64() > Some(2048) && (16..256).contains(&shrank[2].as_u64().unwrap()), "{shrank}");
    assert_eq!((found.len(), &gone[2]), (2, &Value::Null));
}

#[test]
fn sites_and_recursion_that_a_build_does_not_have_are_no_change() {
    let slow = "fixtures/fix/built/slow";
    let mut released = json(&["report", slow]);
    for field in ["sites", "recursion"] {
        released["images"][0]["inventory"].as_object_mut().unwrap().remove(field).unwrap();
    }
    let text = stdout(&["diff", path(&file(&released.to_string())), slow]);
    assert!(text.contains("No changes.") && text.contains("Not compared: sites and recursion"), "{text}");
    let stripped = "fixtures/code/built/arm64-O-stripped";
    assert_eq!(changes("fixtures/code/built/arm64-O", stripped, "dynamic_call"), [] as [Value; 0]);
}

#[test]
fn a_diff_says_whether_the_linker_obeyed() {
    let diff = |new| stdout(&["diff", NEW, new, "--order-file", "fixtures/regression/built/new.order"]);
    let obeyed = diff(ORDERED);
    assert!(obeyed.contains("3 pages, as predicted") && obeyed.contains("13  matched nothing"), "{obeyed}");
    assert!(diff(NEW).contains("Nothing was gained"));
}

#[test]
fn a_check_exits_with_0_1_or_2() {
    let check =
        |budget: &str, more: &[&str]| run(&[&["check", NEW, "--budget", path(&file(budget))], more].concat());
    let within = check("max_conformances = 12", &[]);
    assert_eq!((within.code, within.stdout.as_str()), (Some(0), "Within budget\n"));

    let over = check("\u{feff}max_conformances = 11\r\nmax_frame_bytes = 4096\r\n", &["--json"]);
    let document: serde_json::Value = serde_json::from_str(&over.stdout).unwrap();
    assert_eq!((over.code, &document["passed"]), (Some(1), &json!(false)));
    assert_eq!(document["offenders"][1]["name"], "Shop.renderThumbnail()");

    let wrong = check("\nmax_conformances = 'many'", &[]);
    assert_eq!((wrong.code, wrong.stdout.as_str()), (Some(2), ""));
    assert!(wrong.stderr.contains(": line 2: "), "{}", wrong.stderr);
}

#[test]
fn a_closed_pipe_is_no_panic_and_passes_no_failed_check() {
    let budget = file("max_conformances = 1");
    let check = ["check", NEW, "--budget", path(&budget)];
    for (arguments, code) in [(&["report", NEW, "--json"][..], 0), (&["completions", "zsh"], 0), (&check, 1)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(code), Vec::new()), "{arguments:?}");
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(stdout(&["completions", shell]).contains("baseline-symbols"), "{shell}");
    }
}

#[test]
fn the_budget_in_the_help_is_valid() {
    let help = stdout(&["check", "--help"]);
    let budget = file(help.split_once("every key is optional:").unwrap().1);
    let checked = run(&["check", NEW, "--budget", path(&budget), "--baseline", OLD]);
    checked.assert_unusable("limits for `Checkout`, but the app has no such module");
    assert!(checked.stdout.starts_with("Over budget"), "{}", checked.stdout);
}

//! `--profile`, with the real recording of the page's sample.

use std::fs::File;

use crate::support::{Folder, command, finish, json, root, run, stdout};

const APP: &str = "public/samples/depot/depot";
const PROFILE: &str = "public/samples/depot/perf-script.txt";

#[test]
fn functions_gain_the_samples_that_the_text_has() {
    let text = std::fs::read_to_string(root().join(PROFILE)).unwrap();
    let stacks: Vec<_> = text.trim().split("\n\n").collect();
    let holding = stacks.iter().filter(|stack| stack.contains("$s5Depot4park")).count();
    let leaves =
        stacks.iter().filter(|stack| stack.lines().nth(1).is_some_and(|leaf| leaf.contains("$s5Depot4park")));

    let found = json(&["functions", APP, "--profile", PROFILE]);
    let functions = found["images"][0]["functions"].as_array().unwrap();
    let named = |name| functions.iter().find(|function| function["name"] == name).unwrap();
    assert_eq!(found["profile"]["samples"], stacks.len());
    assert_eq!(
        [&named("park(_:in:)")["samples"], &named("park(_:in:)")["self_samples"]],
        [holding, leaves.count()]
    );
    assert_eq!(named("audit(_:)")["samples"], 0);
    assert!(json(&["functions", APP])["images"][0]["functions"][0].get("samples").is_none());
}

#[test]
fn a_report_leads_with_the_costliest_line_and_folds_what_never_ran() {
    let plain = stdout(&["report", APP]);
    assert!(plain.contains("--profile") && plain.contains("audit(_:)"), "{plain}");

    let report =
        finish(command(&["report", APP, "--profile", "-"]).stdin(File::open(root().join(PROFILE)).unwrap()))
            .stdout;
    let position = |words| report.find(words).unwrap_or_else(|| panic!("{words} is not in {report}"));
    assert!(
        position("`Depot.swift:41` boxes a 32-byte `Truck` in `any Vehicle`")
            < position("casts to `Bicycle`")
    );
    assert!(position("Never sampled") < position("of stack or more on each turn"));
    assert!(!report.contains("does not say what is hot"));
}

#[test]
fn a_saved_report_keeps_its_profile() {
    let saved = json(&["report", APP, "--profile", PROFILE]);
    assert_eq!(saved["profile"]["mechanisms"][0]["sites"][0]["source"]["line"], 41);
    assert_eq!(saved["images"][0]["findings"][0]["kind"], "measured_allocation");
    let folder = Folder::with(&[]);
    folder.write("saved.json", saved.to_string());
    assert_eq!(folder.run("report saved.json").stdout.matches("boxes a 32-byte `Truck`").count(), 1);
}

#[test]
fn what_is_no_profile_is_refused_with_the_way_to_one() {
    let folder = Folder::with(&[("depot", APP), ("run.txt", PROFILE)]);
    folder.write("Run.trace/form.template", "?");
    for line in ["report depot --profile Run.trace", "report Run.trace"] {
        folder.run(line).assert_unusable("xctrace export --input 'Run.trace'");
    }
    folder.run("report run.txt").assert_unusable("run.txt is a profile");
    folder.run("report depot --profile gone.txt").assert_unusable("cannot read gone.txt");
    folder.run("report depot --profile run.txt --from 2 --to 1").assert_unusable("--to must be later");
    run(&["functions", APP, "--profile", PROFILE, "--thread", "ui"]).assert_unusable("The busiest are depot");
}

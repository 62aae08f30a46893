//! Each planted cost is found, and each count is perf's.

use swiftscope_model::{ListKind, Mechanism, SceneKey};

use super::*;
use crate::tests::support::{list, scene};

const JOBS: [(&str, Mechanism, &str); 7] = [
    ("boxing", Mechanism::Allocation, "boxes a 32-byte `Truck` in `any Vehicle`"),
    ("allocation", Mechanism::Allocation, "allocates a 24-byte `Ticket`"),
    ("casts", Mechanism::Casts, "casts to `Bicycle`"),
    ("conformances", Mechanism::ConformanceLookup, "casts to `any Refrigerated`"),
    ("counting", Mechanism::RetainRelease, "retains and releases"),
    ("metadata", Mechanism::Metadata, "looks up the metadata of `Trailer`"),
    ("copies", Mechanism::Copies, "copies a value through its metadata"),
];

#[test]
fn the_planted_line_comes_first_and_leads_to_a_scene() {
    let app = depot();
    for (job, kind, action) in JOBS {
        let hotspots = attach(&app, recording(&format!("{job}.txt")));
        let site = &hotspots.mechanisms[0].sites[0];
        assert_eq!((hotspots.mechanisms[0].kind, &*site.action), (kind, action), "{job}");
        assert_eq!(costliest_line(&hotspots), Some(planted_line(job)), "{job}");
        assert!(!scene(&app, site.scene.as_ref().unwrap()).steps.is_empty(), "{job}");
    }
}

#[test]
fn a_box_without_a_line_is_put_near_the_statement_that_needs_it() {
    let hotspots = attach(&depot(), recording("lineless.txt"));
    let site = &hotspots.mechanisms[0].sites[0];
    assert_eq!((costliest_line(&hotspots), &*site.action), (Some(planted_line("lineless")), JOBS[0].2));
}

/// The optimizer removes the check from the copy of `work` that runs, so no recording has it.
#[test]
fn an_exclusivity_check_is_charged_to_its_line() {
    let stack = "main;$s5Depot4work_6shifts3logyAA6DriverC_SiySizXEtF;swift_beginAccess 5\n";
    let hotspots = attach(&depot(), stack);
    assert_eq!(hotspots.mechanisms[0].kind, Mechanism::Exclusivity);
    assert_eq!(costliest_line(&hotspots), Some(planted_line("exclusivity")));
}

#[test]
fn arithmetic_is_charged_to_no_mechanism() {
    let hotspots = attach(&depot(), recording("plan.txt"));
    assert_eq!(hotspots.own_lines[0].function, "plan(_:)");
    assert!(hotspots.runtime_samples() * 10 < hotspots.own_samples);
    assert_eq!(hotspots.own_lines[0].scene.as_ref().unwrap().scene, Some(SceneKey::Frame));
}

#[test]
fn counts_equal_perf_reports() {
    let (framed, bare) = (depot(), open(fixture("profile/built/depot-bare")));
    let runs =
        JOBS.iter().map(|(job, ..)| *job).chain(["plan", "flat", "exclusivity"]).map(|run| (&framed, run));
    for (app, run) in runs.chain([(&bare, "bare"), (&bare, "unwound")]) {
        let text = recording(&format!("{run}.txt"));
        let samples = text.matches("cpu-clock").count() as u64;
        assert_eq!(attach(app, text).summary.samples, samples, "{run}");
        assert_eq!(counts(app), reported(run), "{run}");
    }
}

#[test]
fn without_frame_pointers_noise_is_charged_nothing() {
    let app = open(fixture("profile/built/depot-bare"));
    for run in ["bare.txt", "unwound.txt"] {
        let hotspots = attach(&app, recording(run));
        assert_eq!(costliest_line(&hotspots), Some(planted_line("boxing")), "{run}");
        let payers = hotspots.mechanisms.iter().flat_map(|cost| &cost.sites);
        assert!(payers.into_iter().all(|site| !site.function.contains("witness")), "{run}");
    }
}

#[test]
fn functions_rank_by_the_profile_that_is_attached() {
    let app = depot();
    for (run, hottest) in [("plan.txt", "plan(_:)"), ("boxing.txt", "park(_:in:)")] {
        attach(&app, recording(run));
        let rows = list(&app, ListKind::Functions, "").rows;
        assert!(rows[..4].iter().any(|row| row.title == hottest), "{run}");
    }
    profile::attach(&app, None);
    assert_eq!(list(&app, ListKind::Functions, "").columns[0].label, "Frame");
}

#[test]
fn callers_are_used_before_their_callees() {
    let app = depot();
    attach(&app, recording("casts.txt"));
    let order = profile::attached(&app).unwrap().image(0).in_order_of_first_use();
    let position = |word| {
        order.iter().position(|it| app.binaries[0].names.first_at(*it).is_some_and(|it| it.contains(word)))
    };
    assert!(position("main").unwrap() < position("3run").unwrap() && position("3run") < position("5weigh"));
}

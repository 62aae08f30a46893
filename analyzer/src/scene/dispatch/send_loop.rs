//! One send in a loop, four ways, each with a swizzle halfway.

use swiftscope_model::{Hue, Known, RegionKind, format};

use super::message_send::Send;
use super::{Calls, caller};
use crate::scene::parts::row;
use crate::scene::{SceneBuilder, block, cell, code};

const PASSES: u64 = 1000;
const HALF: u64 = PASSES / 2;

/// What a run of passes costs.
#[derive(Clone, Copy)]
struct Work {
    lookups: u64,
    checks: u64,
    calls: u64,
    stale_calls: u64,
}

/// A way to send, with what the first half of the loop costs, and the half after the swizzle.
struct Technique {
    key: &'static str,
    name: &'static str,
    lines: &'static [&'static str],
    /// The line that does the work of most passes.
    busy_line: usize,
    keeps: Option<&'static str>,
    halves: [Work; 2],
    /// For its start, its first half, the swizzle and its second half.
    captions: [&'static str; 4],
}

const NO_WORK: Work = Work { lookups: 0, checks: 0, calls: 0, stale_calls: 0 };

const TECHNIQUES: [Technique; 4] = [
    Technique {
        key: "plain",
        name: "plain send",
        lines: &["loop {", "· imp = look up", "· call imp", "}"],
        busy_line: 1,
        keeps: None,
        halves: [Work { lookups: HALF, calls: HALF, ..NO_WORK }; 2],
        captions: [
            "A loop sends SELECTOR 1,000 times, and each pass looks the method up.",
            "500 passes make 500 lookups. All but the first hit the cache.",
            "Halfway, a swizzle gives the method other code.",
            "The next lookup sees the change, and the other 500 passes run the new code.",
        ],
    },
    Technique {
        key: "imp",
        name: "cached IMP",
        lines: &["imp = look up", "loop {", "· call imp", "}"],
        busy_line: 2,
        keeps: Some("imp"),
        halves: [
            Work { lookups: 1, calls: HALF, ..NO_WORK },
            Work { calls: HALF, stale_calls: HALF, ..NO_WORK },
        ],
        captions: [
            "Again, with the function pointer, the IMP, looked up by hand before the loop.",
            "500 passes share one lookup.",
            "The same swizzle, but nothing tells the loop.",
            "The other 500 passes run the old code. That is why no compiler does this for you.",
        ],
    },
    Technique {
        key: "slot",
        name: "cached slot",
        lines: &["loop {", "· if version changed", "· · slot = look up", "· call slot.imp", "}"],
        busy_line: 3,
        keeps: Some("slot"),
        halves: [Work { lookups: 1, checks: HALF, calls: HALF, ..NO_WORK }; 2],
        captions: [
            "GNUstep's runtime, not Apple's, can return a slot that is safe to keep while a version stays the same.",
            "500 passes share one lookup, and each checks the version.",
            "Around 2010 a swizzle raised that version. Today it rewrites the slot, and only an override does.",
            "Once the version is raised, one check fails and one lookup follows. The other 500 passes run the new code.",
        ],
    },
    Technique {
        key: "inline",
        name: "inlined",
        lines: &[
            "loop {",
            "· refresh slot",
            "· if imp is expected",
            "· · inlined body",
            "· else call imp",
            "}",
        ],
        busy_line: 3,
        keeps: Some("slot"),
        halves: [
            Work { lookups: 1, checks: 2 * HALF, ..NO_WORK },
            Work { lookups: 1, checks: 2 * HALF, calls: HALF, ..NO_WORK },
        ],
        captions: [
            "GNUstep's compiler passes went further: they inlined the expected method, behind a second check.",
            "500 passes run the inlined body, and make no call.",
            "The swizzle raises the version, as it did then.",
            "Now the guess is wrong, so the other 500 passes fall back to a call of the new code.",
        ],
    },
];

pub(super) fn play(stage: &mut SceneBuilder, calls: &Calls<'_>) -> Option<()> {
    let send = Send::choose(stage, calls)?;
    stage.title("A send in a loop");
    stage.note("The loop and the swizzle are modelled, and operations are counted, not timed.");
    stage.note(
        "The cached slot and speculative inlining were GNUstep's techniques: Apple's runtime has neither.",
    );
    stage.region("caller", RegionKind::Listing, "Loop", 0).region("runtime", RegionKind::Heap, "Run time", 1);
    stage.region("tally", RegionKind::Listing, "Lookups in 1,000 passes", 1);
    stage.region("code", RegionKind::Binary, "Code", 2);
    caller::function(stage, "method", Some(&send.method_name(&send.selector)), send.code());
    let replacement = send.show_replacement(stage);
    let tally = TECHNIQUES.iter().map(|technique| cell(technique.key, technique.name, Hue::Value));
    stage.place("tally", block("tally", "", Known::Modelled).cells(tally));
    TECHNIQUES.iter().for_each(|technique| technique.play(stage, &send, &replacement));
    Some(())
}

impl Technique {
    fn play(&self, stage: &mut SceneBuilder, send: &Send<'_>, replacement: &str) {
        let step = |stage: &mut SceneBuilder, moment: &str, index: usize| {
            let caption = self.captions[index].replace("SELECTOR", &code(&send.selector));
            stage.step(&format!("{}-{moment}", self.key), caption);
        };
        let has_version = self.keeps == Some("slot");
        caller::listing(stage, self.name, self.lines.iter().map(|line| (*line).into()));
        let entry = cell("entry", &send.selector, Hue::Code).value(caller::location(send.code()));
        let version = has_version.then(|| cell("version", "version", Hue::Value).value("1"));
        let kept = self.keeps.map(|name| cell("kept", format!("kept {name}"), Hue::Code));
        if stage.has("state") {
            stage.remove("state");
        }
        stage.place("runtime", block("state", "", Known::Modelled).cell(entry).cells(version).cells(kept));
        self.count(stage.point("state.entry", "method").touch("line").reset_counters(), NO_WORK, 0);
        step(stage, "start", 0);

        let mut lookups = 0;
        let mut run = |stage: &mut SceneBuilder, work: Work, line: usize, function: &str| {
            if self.keeps.is_some() && work.lookups > 0 {
                stage.copy("state.entry", "state.kept");
            }
            if work.calls > 0 {
                caller::enter(
                    stage,
                    if self.keeps.is_some() { "state.kept" } else { "state.entry" },
                    function,
                );
            }
            lookups += work.lookups;
            self.count(stage.touch(&row("line", line)), work, lookups);
        };
        let [first, second] = self.halves;
        run(stage, first, self.busy_line, "method");
        step(stage, "passes", 1);

        stage.set("state.entry", replacement).point("state.entry", "replacement");
        if has_version {
            stage.set("state.version", "2");
        }
        step(stage, "swizzle", 2);

        // When the guess fails, the line after the inlined body does the work.
        let line = self.busy_line + usize::from(first.calls == 0);
        run(stage, second, line, if second.stale_calls > 0 { "method" } else { "replacement" });
        step(stage, "after", 3);
    }

    fn count(&self, stage: &mut SceneBuilder, work: Work, lookups_so_far: u64) {
        stage.count("Lookups", work.lookups).count("Checks", work.checks).count("Calls", work.calls);
        stage
            .count("Stale calls", work.stale_calls)
            .set(&row("tally", self.key), format::count(lookups_so_far));
    }
}

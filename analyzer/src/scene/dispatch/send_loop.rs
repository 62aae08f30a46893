//! One send in a loop, four ways, each with a swizzle halfway.

use swiftscope_model::{Hue, Known, Options, RegionKind, Scene, format};

use super::Calls;
use super::message_send::Send;
use super::parts::{self, quoted};
use crate::scene::{CellExt, SceneBuilder, cell};

const PASSES: u64 = 1000;
const HALF: u64 = PASSES / 2;

/// What a run of passes costs.
#[derive(Clone, Copy, Default)]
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
    has_version: bool,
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
        has_version: false,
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
        has_version: false,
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
        has_version: true,
        halves: [Work { lookups: 1, checks: HALF, calls: HALF, ..NO_WORK }; 2],
        captions: [
            "GNUstep's runtime, not Apple's, returns a slot that is safe to keep while a version stays the same.",
            "500 passes share one lookup, and each checks the version.",
            "The swizzle also raises the version.",
            "One check fails, one more lookup follows, and the other 500 passes run the new code.",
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
        has_version: true,
        halves: [
            Work { lookups: 1, checks: 2 * HALF, ..NO_WORK },
            Work { lookups: 1, checks: 2 * HALF, calls: HALF, ..NO_WORK },
        ],
        captions: [
            "GNUstep's compiler passes went further: they inlined the expected method, behind a second check.",
            "500 passes run the inlined body, and make no call.",
            "The swizzle raises the version again.",
            "Now the guess is wrong, so the other 500 passes fall back to a call of the new code.",
        ],
    },
];

pub(super) fn scene(calls: &Calls<'_>, options: &Options) -> Option<Scene> {
    let mut scene = SceneBuilder::new("A send in a loop");
    let send = Send::choose(&mut scene, calls, options)?;
    scene.note("The loop and the swizzle are modelled, and operations are counted, not timed. The cached slot and speculative inlining are GNUstep's techniques: Apple's runtime has neither.");
    scene.region("caller", RegionKind::Listing, "Loop", 0);
    scene.region("runtime", RegionKind::Heap, "Run time", 1);
    scene.region("tally", RegionKind::Listing, "Lookups in 1,000 passes", 1);
    scene.region("code", RegionKind::Binary, "Code", 2);
    parts::function(&mut scene, "method", Some(&send.method_name(&send.selector)), send.code());
    let replacement = send.show_replacement(&mut scene);
    let tally = TECHNIQUES
        .iter()
        .map(|technique| cell(technique.key, technique.name, Hue::Value).known(Known::Modelled));
    scene.block("tally", "tally", "", tally);
    for technique in &TECHNIQUES {
        technique.play(&mut scene, &send, &replacement);
    }
    Some(scene.finish())
}

impl Technique {
    fn play(&self, scene: &mut SceneBuilder, send: &Send<'_>, replacement: &str) {
        let step = |scene: &mut SceneBuilder, moment: &str, index: usize| {
            scene.step(
                &format!("{}-{moment}", self.key),
                self.captions[index].replace("SELECTOR", &quoted(&send.selector)),
            );
        };
        let original = parts::whereabouts(send.code());
        parts::listing(scene, self.name, self.lines.iter().map(|line| (*line).into()));
        let state = [
            Some(cell("entry", &send.selector, Hue::Code).value(&original)),
            self.has_version.then(|| cell("version", "version", Hue::Value).value("1")),
            self.keeps.map(|name| cell("kept", format!("kept {name}"), Hue::Code)),
        ];
        scene.block(
            "state",
            "runtime",
            "",
            state.into_iter().flatten().map(|cell| cell.known(Known::Modelled)),
        );
        scene.unpoint("kept");
        scene.point("entry", "method");
        scene.touch("listing");
        scene.reset_counters();
        self.count(scene, NO_WORK, 0);
        step(scene, "start", 0);

        let source = if self.keeps.is_some() { "kept" } else { "entry" };
        let [first, second] = self.halves;
        scene.transfer("entry", "kept");
        scene.touch(&format!("line{}", self.busy_line));
        if first.calls > 0 {
            parts::enter(scene, source, "method");
        }
        self.count(scene, first, first.lookups);
        step(scene, "passes", 1);

        scene.set("entry", replacement);
        scene.set("version", "2");
        scene.point("entry", "replacement");
        step(scene, "swizzle", 2);

        if second.lookups > 0 {
            scene.transfer("entry", "kept");
        }
        // When the guess fails, the line after the inlined body does the work.
        scene.touch(&format!("line{}", self.busy_line + usize::from(first.calls == 0)));
        parts::enter(scene, source, if second.stale_calls > 0 { "method" } else { "replacement" });
        self.count(scene, second, first.lookups + second.lookups);
        step(scene, "after", 3);
    }

    fn count(&self, scene: &mut SceneBuilder, work: Work, lookups_so_far: u64) {
        let counts = [
            ("Lookups", work.lookups),
            ("Checks", work.checks),
            ("Calls", work.calls),
            ("Stale calls", work.stale_calls),
        ];
        counts.into_iter().for_each(|(label, more)| scene.count(label, more));
        scene.set(self.key, format::count(lookups_so_far));
    }
}

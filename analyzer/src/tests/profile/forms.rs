//! One recording in each form that people give it in, and the files that are refused.

use super::*;
use crate::DroppedFile;
use crate::tests::support::open_files;

/// A fixture under the name that the profiled program had.
fn renamed(name: &str) -> App {
    let bytes = std::fs::read(fixture("profile/built").join(name)).unwrap().into();
    open_files(vec![DroppedFile { path: "depot".into(), bytes }])
}

/// As the scripts that fold stacks leave them: the thread first, and each name without its offset.
fn folded(script: &str) -> String {
    let stack = |sample: &str| {
        let frames = sample.lines().skip(1).map(|line| {
            let symbol = line.trim().split_once(' ').unwrap().1;
            symbol.rsplit_once("+0x").map_or("[unknown]", |(name, _)| name)
        });
        let frames: Vec<_> = frames.collect();
        format!("depot;{} 1\n", frames.into_iter().rev().collect::<Vec<_>>().join(";"))
    };
    script.trim().split("\n\n").map(stack).collect()
}

#[test]
fn every_form_of_perf_script_gives_the_same_counts_and_line() {
    let app = depot();
    for form in ["no-offsets", "no-names", "no-headers", "no-images", "demangled", "simplified"] {
        let hotspots = attach(&app, recording(&format!("boxing-{form}.txt")));
        assert_eq!(counts(&app), reported("boxing"), "{form}");
        assert_eq!(costliest_line(&hotspots), Some(planted_line("boxing")), "{form}");
    }
    attach(&app, recording("flat-mapped.txt"));
    assert_eq!(counts(&app), reported("flat"));
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let (app, clean) = (depot(), recording("boxing.txt"));
    let expected = attach(&app, &*clean).mechanisms;
    let with_inlined = clean.lines().map(|line| match line.split_once(" $s") {
        Some((address, _)) => format!("{address} helper+0x4 (inlined)\n{line}\n  Depot.swift:1\n"),
        None => format!("{line}\n"),
    });
    let variants = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\n\n"),
        clean.replace("\n\n", "\n"),
        clean.replace('\t', "        "),
        clean.replace("depot ", "Main Thread 2 "),
        clean.trim().into(),
        format!("\u{feff}{clean}"),
        format!("$ perf script | tee run.txt\n{}{clean}", "# captured on: Monday\n".repeat(500)),
        with_inlined.collect(),
    ];
    for (index, variant) in variants.into_iter().enumerate() {
        assert_eq!(attach(&app, variant).mechanisms, expected, "variant {index}");
        assert_eq!(counts(&app), reported("boxing"), "variant {index}");
    }
}

#[test]
fn a_long_profile_adds_up_across_batches() {
    let (app, once) = (depot(), recording("boxing.txt"));
    let times = (3 << 20) / once.len() as u64;
    attach(&app, once.repeat(times as usize));
    let expected =
        reported("boxing").into_iter().map(|(symbol, counts)| (symbol, counts.map(|it| it * times)));
    assert_eq!(counts(&app), expected.collect());
}

#[test]
fn folded_stacks_find_their_line_by_the_code() {
    let app = depot();
    for script in ["boxing.txt", "boxing-demangled.txt", "boxing-simplified.txt"] {
        let hotspots = attach(&app, folded(&recording(script)));
        assert_eq!(counts(&app), reported("boxing"), "{script}");
        assert_eq!(costliest_line(&hotspots), Some(planted_line("boxing")), "{script}");
    }
    assert!(!profile::attached(&app).unwrap().is_ordered);
    // swift-profile-recorder puts a time where the count belongs.
    let recorded = attach(&app, "main<6da9>;Depot.plan<4600> 4000000005\n".repeat(3));
    assert_eq!((recorded.summary.samples, counts(&app)["$s5Depot4planyS2iF"]), (3, [3, 3]));
}

#[test]
fn a_stripped_build_is_charged_at_the_same_addresses() {
    let addresses =
        |app: &App| attach(app, recording("casts.txt")).costliest_site().map(|it| (it.address, it.samples));
    assert_eq!(addresses(&renamed("depot-stripped")), addresses(&depot()));
}

#[test]
fn a_thread_and_a_time_are_chosen() {
    let (app, boxing) = (depot(), recording("boxing.txt"));
    let sample = |thread, second| {
        format!(
            "{thread} 1{second}.000000: 1 cpu-clock: \n{}\n\n",
            "\t ffffffff81000000 idle ([kernel.kallsyms])"
        )
    };
    let frame = boxing.lines().find(|line| line.contains("4park")).unwrap();
    let text = [sample("ui 7", 0), sample("ui 7", 1), sample("work 8", 2), sample("ui 7", 3)].concat();
    let text = text.replace("\n\n", &format!("\n{frame}\n\n")) + "ui 7 14.0: 1 page-faults: \n";
    let chosen = |thread: Option<&str>, from, to| {
        let choice = ProfileChoice { thread: thread.map(Into::into), from, to };
        attach_chosen(&app, &*text, &choice).map(|it| it.summary.samples).map_err(|it| it.to_string())
    };
    assert_eq!(
        [chosen(None, None, None), chosen(Some("ui"), None, None), chosen(Some("8"), None, None)],
        [4, 3, 1].map(Ok)
    );
    assert_eq!(chosen(Some("ui"), Some(1_000_000), Some(3_000_000)), Ok(1));
    assert_eq!(
        chosen(Some("db"), None, None),
        Err("run.txt has no thread “db”. The busiest are ui (7), work (8).".into())
    );
    assert!(chosen(None, Some(9_000_000), None).unwrap_err().contains("no samples in that time"));
    assert_eq!(
        attach(&app, &*text).summary.notes,
        ["Left out, as of other events than `cpu-clock`: 1 sample."]
    );
}

#[test]
fn another_build_or_program_is_refused_and_the_last_profile_stays() {
    let rebuilt = renamed("depot-bare");
    for form in ["boxing", "boxing-no-offsets", "boxing-demangled", "boxing-no-names", "flat"] {
        assert!(
            refusal(&rebuilt, recording(&format!("{form}.txt"))).contains("is of another build of depot"),
            "{form}"
        );
    }
    let (app, boxing) = (depot(), recording("boxing.txt"));
    attach(&app, &*boxing);
    assert!(refusal(&app, recording("bare.txt")).contains("it has frames in depot-bare, and none in depot"));
    assert!(refusal(&app, folded(&boxing).replace("$s5Depot", "$s5Other")).contains("is of another program"));
    assert_eq!(counts(&app), reported("boxing"));
    assert!(refusal(&renamed("depot-stripped"), recording("flat.txt")).contains("--show-mmap-events"));
}

#[test]
fn other_files_are_refused_with_what_they_are() {
    let app = depot();
    let long_line = format!("main;run 1\n{}", "a".repeat(5 << 20));
    let files: [(&[u8], &str); 8] = [
        (b"", "is empty"),
        (b"Remember the milk.\n", "is text, not a profile"),
        (b"PERFILE2\x68\0\0", "perf script > profile.txt"),
        (b"\xff\xfem\0a\0", "UTF-16"),
        (b"\x1f\x8b\x08\0", "Unpack it"),
        (b"<?xml version=\"1.0\"?><trace-toc></trace-toc>", "xctrace export"),
        (b"main;run 18446744073709551615\n", "impossibly large"),
        (long_line.as_bytes(), "past the limit of 4 MiB"),
    ];
    for (contents, cause) in files {
        let message = refusal(&app, contents);
        assert!(message.contains(cause), "{message}");
    }
}

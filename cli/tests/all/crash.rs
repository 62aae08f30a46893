//! `crash`, on reports made up for a fixture whose frames the compiler has measured.

use serde_json::{Value, json};

use crate::support::{Folder, Run, json, root};

const APP: &str = "fixtures/code/built/arm64-O";
const LARGE: &str = "$s4Code5largeSiyF";
const SMALL: &str = "$s4Code10viaClosureyS2iyXEF";
const OUTER: &str = "$s4Code10toImportedySiSgypF";
const HEADER: &str = r#"{"app_name":"Code","bug_type":"309"}"#;
const REGIONS: &str = "0x16fd03ff0 is in 0x16fd00000-0x16fd04000\n\
    \x20     REGION TYPE   START - END         [ VSIZE] PRT/MAX SHRMOD  REGION DETAIL\n\
    --->  STACK GUARD   16fd00000-16fd04000 [   16K] ---/rwx SM=NUL  stack guard for thread 1\n\
    \x20     Stack         16fd04000-16fd8c000 [  544K] rw-/rwx SM=PRV  thread 1";

/// By `-fstack-usage`.
fn frame_bytes(symbol: &str) -> u64 {
    let table = std::fs::read_to_string(root().join(format!("{APP}.frames.tsv"))).unwrap();
    let row = table.lines().find_map(|line| line.strip_prefix(&format!("{symbol}\t")));
    row.unwrap().split('\t').next().unwrap().parse().unwrap()
}

/// `LARGE` and `SMALL` call each other 88 times, of which the report shows four.
fn overflow() -> Value {
    let image = &json(&["functions", APP])["images"][0];
    let frame = |symbol: &str, past_start: fn(u64) -> u64| {
        let mut functions = image["functions"].as_array().unwrap().iter();
        let function = functions.find(|it| it["symbol"] == format!("_{symbol}")).unwrap();
        let [address, bytes] = ["address", "code_bytes"].map(|field| function[field].as_u64().unwrap());
        json!({"imageIndex": 1, "imageOffset": u64::from(address as u32) + past_start(bytes)})
    };
    // A function may end with its call.
    let (large, small, outer) = (frame(LARGE, |_| 40), frame(SMALL, |bytes| bytes), frame(OUTER, |_| 20));
    let inlined = json!({"imageIndex": 1, "imageOffset": outer["imageOffset"], "inline": true});
    let system = json!({"imageIndex": 0, "imageOffset": 64, "symbol": "___chkstk_darwin"});
    json!({
        "exception": {"type": "EXC_BAD_ACCESS", "subtype": "KERN_PROTECTION_FAILURE at 0x000000016fd03ff0"},
        "vmRegionInfo": REGIONS,
        "faultingThread": 1,
        "threads": [{"frames": []}, {
            "frames": [system, large, small, large, small, large, small, large, small, inlined, outer, frame(LARGE, |_| 1)],
            "originalLength": 179,
            "recursionInfoArray": [{"hottestElided": 6, "coldestElided": 173, "depth": 88, "keyFrame": large}],
        }],
        "usedImages": [
            {"uuid": "11111111-2222-3333-4444-555555555555", "name": "libsystem_pthread.dylib", "path": "/usr/lib/system/x"},
            {"uuid": image["uuid"].as_str().unwrap().to_lowercase(), "name": "Code", "arch": "arm64"},
        ],
    })
}

fn crash(app: &str, report: &str, more: &str) -> Run {
    let folder = Folder::with(&[("Code", app)]);
    folder.write("a.ips", report);
    folder.run(&format!("crash Code a.ips {more}"))
}

fn saved(body: &Value) -> String {
    format!("{HEADER}\n{body:#}\n")
}

fn fields(app: &str, body: &Value) -> Value {
    let run = crash(app, &saved(body), "--json");
    serde_json::from_str(&run.stdout).expect(&run.stderr)
}

#[test]
fn an_overflow_has_its_recursion_restored_and_its_frames_summed() {
    let (body, turn) = (overflow(), frame_bytes(LARGE) + frame_bytes(SMALL));
    for app in [APP, "fixtures/code/built/arm64-O-stripped"] {
        let found = fields(app, &body);
        assert_eq!(
            json!([
                found["stack_overflow"],
                found["stack_size"],
                found["stack_bytes"],
                found["missing_frames"]
            ]),
            json!([true, 544 << 10, 88 * turn + frame_bytes(OUTER), 0])
        );
        let sizes: Vec<_> =
            found["frames"].as_array().unwrap().iter().map(|it| it["frame_bytes"].as_u64()).collect();
        let turns = [LARGE, SMALL].repeat(88).into_iter().chain([OUTER]).map(frame_bytes);
        assert_eq!(sizes, [None].into_iter().chain(turns.chain([0]).map(Some)).collect::<Vec<_>>());
        assert_eq!(
            json!([found["frames"][0]["name"], found["frames"][6]["known"]]),
            json!(["___chkstk_darwin", "modelled"])
        );
    }
    let text = crash(APP, &saved(&body), "").stdout;
    assert!(
        text.starts_with(
            "Stack overflow in thread 1\n\n  The stack of 544 KiB ran out in `___chkstk_darwin`"
        ),
        "{text}"
    );
    assert!(
        text.contains("88  6,176 B  large()") && text.contains("168 more frames of the same recursion"),
        "{text}"
    );
}

#[test]
fn recursion_alone_is_no_overflow_and_a_cut_stack_is_said_to_be() {
    let mut body = overflow();
    body["vmRegionInfo"] = json!(REGIONS.replace("STACK GUARD", "GAP").replace("stack guard", ""));
    body["threads"][1]["recursionInfoArray"][0]["keyFrame"]["imageOffset"] = json!(1);
    let found = fields(APP, &body);
    assert_eq!(
        json!([found["stack_overflow"], found["stack_size"], found["missing_frames"]]),
        json!([false, null, 168])
    );
}

#[test]
fn a_report_is_the_same_however_it_was_saved() {
    let clean = saved(&overflow());
    let expected = crash(APP, &clean, "--json").stdout;
    let from_console =
        format!("-----\nTranslated Report\n{{ odd }}\n\n-----\nFull Report\n-----\n\n{clean}\nModel: Mac\n");
    for text in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\n\n"),
        clean.replace('\n', "\r"),
        from_console,
    ] {
        assert_eq!(crash(APP, &text, "--json").stdout, expected);
    }
}

#[test]
fn another_build_or_another_file_is_refused_with_its_cause() {
    let (body, other) = (overflow(), "fixtures/code/built/arm64-Onone");
    let clean = saved(&body);
    for report in [&clean, &clean.replace("\"Code\"", "\"Renamed\"")] {
        let run = crash(other, report, "");
        run.assert_unusable(&body["usedImages"][1]["uuid"].as_str().unwrap().to_uppercase());
        run.assert_unusable(json(&["conformances", other])["images"][0]["uuid"].as_str().unwrap());
    }
    crash("fixtures/formats/built/universal", &clean.replace("arm64", "x86_64"), "")
        .assert_unusable("the x86_64 slice");
    for (text, cause) in [
        ("Incident Identifier: 1".into(), "is no crash report in JSON"),
        (format!("{HEADER}\nIncident Identifier: 1"), "is no crash report in JSON"),
        (clean.replace("309", "298"), "of type 298"),
        (clean[..clean.len() / 2].into(), "damaged or incomplete"),
        (clean.replace("\"faultingThread\": 1", "\"faultingThread\": 2"), "no crashed thread"),
        (clean.replace(": 173", &format!(": {}", u64::MAX)), "limit of 2,097,152 frames"),
    ] {
        crash(APP, &text, "").assert_unusable(cause);
    }
    let folder = Folder::with(&[]);
    folder.write("a.ips", clean);
    folder.run("report a.ips").assert_unusable("is a crash report");
}

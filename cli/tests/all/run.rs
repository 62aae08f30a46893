//! `swiftscope run`.

use serde_json::{Value, json};

use crate::support::{self, Folder};

/// A program's two builds, as `NAME/Onone` and `NAME/O`.
fn unpacked(name: &str) -> Folder {
    let (folder, zip) = (Folder::with(&[]), support::root().join(format!("fixtures/run/built/{name}.zip")));
    zip::ZipArchive::new(std::fs::File::open(zip).unwrap()).unwrap().extract(folder.join("")).unwrap();
    folder
}

/// It exits 0 however the run ends.
fn stdout(folder: &Folder, line: &str) -> String {
    let run = folder.run(line);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    run.stdout
}

fn json(folder: &Folder, line: &str) -> Value {
    serde_json::from_str(&stdout(folder, &format!("{line} --json"))).unwrap()
}

#[test]
fn json_has_the_output_and_each_allocation_with_its_line() {
    let folder = unpacked("retain_cycle");
    let run =
        json(&folder, "run retain_cycle/Onone/retain_cycle --symbols retain_cycle/Onone/retain_cycle.dSYM");
    let real = std::fs::read_to_string(folder.join("retain_cycle/Onone/output.txt")).unwrap();
    assert_eq!(
        [&run["ended"], &run["reason"], &run["output"]],
        [&json!("finished"), &Value::Null, &json!(real)]
    );
    assert!(run["instructions"].as_u64().unwrap() > 100);
    let screen = &run["allocations"][0];
    assert_eq!([&screen["bytes"], &screen["kind"]], [&json!(48), &json!("instance")]);
    assert_eq!(screen["source"]["line"], 18);
    assert_eq!(run["images"][0]["name"], "retain_cycle");
}

#[test]
fn a_trap_is_told_with_its_reason_and_line() {
    let text = stdout(&unpacked("trap_cast"), "run trap_cast/O/trap_cast.elf");
    assert!(text.starts_with("1\n\nTrapped at trap_cast.swift:3 after "), "{text}");
    assert!(text.contains("Could not cast value of type 'Swift.String' to 'Swift.Int'"), "{text}");
}

#[test]
fn an_endless_program_is_stopped_and_its_output_stays() {
    let run = json(&unpacked("endless_loop"), "run endless_loop/O/endless_loop --max-instructions 50000");
    assert_eq!([&run["ended"], &run["output"]], ["stopped", "searching\n"]);
    assert_eq!(run["reason"], "it reached the limit of 50,000 instructions");
}

#[test]
fn a_missing_import_stops_the_run_with_its_name() {
    let folder = unpacked("hello");
    let mut bytes = std::fs::read(folder.join("hello/Onone/hello.elf")).unwrap();
    let name = bytes.windows(9).position(|window| window == b"$ss5print").unwrap();
    bytes[name..][..9].copy_from_slice(b"$ss5shout");
    folder.write("shout", bytes);
    let run = json(&folder, "run shout");
    let reason = run["reason"].as_str().unwrap();
    assert_eq!(run["ended"], "stopped");
    assert!(reason.ends_with("(shout(_:separator:terminator:)) is not modelled"), "{reason}");
}

#[test]
fn what_cannot_begin_says_what_to_give_instead() {
    let run = |arguments: &[&str]| support::run(&[&["run"], arguments].concat());
    run(&["fixtures/formats/built/x86_64"]).assert_unusable("-target arm64-apple-macos14");
    run(&["fixtures/formats/built/elf-x86_64"]).assert_unusable("-target aarch64-unknown-linux-gnu");
    run(&["fixtures/formats/built/libKit.dylib"]).assert_unusable("Name one of its functions");
    run(&["fixtures/formats/built/client", "--", "1"]).assert_unusable("only a function takes arguments");
}

#[test]
fn an_endless_program_stops_within_the_caps_on_memory_and_time() {
    for name in ["endless_allocation", "endless_recursion"] {
        let run = crate::limits::capped("run", &unpacked(name).join(&format!("{name}/O/{name}")));
        assert!(
            run.code == Some(0) && run.stdout.contains("it reached the limit of"),
            "{name}: {}",
            run.stderr
        );
    }
}

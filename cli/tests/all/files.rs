//! No command loses a file, reads without end, or lets a name act on the terminal.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use crate::support::{Folder, json, stdout};

const FULL: &str = "fixtures/formats/built/arm64-chained";
const STRIPPED: &str = "fixtures/formats/built/arm64-stripped";
const MAP: &str = "fixtures/formats/built/arm64-chained.map";
const NO_SWIFT: &str = "fixtures/formats/built/objc-only";

#[test]
fn an_input_is_not_overwritten_under_any_name() {
    let folder =
        Folder::with(&[("A.app/A", FULL), ("A.app/Info.plist", "LICENSE"), ("X", STRIPPED), ("M", MAP)]);
    fs::hard_link(folder.join("A.app/A"), folder.join("hard")).unwrap();
    symlink("A.app/A", folder.join("soft")).unwrap();
    symlink("A.app/A", folder.join("A.order")).unwrap();
    let contents =
        || ["A.app/A", "A.app/Info.plist", "hard", "M"].map(|name| fs::read(folder.join(name)).unwrap());
    let before = contents();
    for arguments in [
        "A.app/A -o A.app/A",
        "A.app/A -o ./A.app/../A.app/A",
        "A.app/A -o hard",
        "A.app/A -o soft",
        "soft -o A.app/A",
        "A.app -o A.app/A",
        "A.app -o A.app/Info.plist",
        "A.app --all -o .",
        "X --symbols M -o M",
    ] {
        folder.run(&format!("order-file {arguments}")).assert_unusable("is not overwritten");
        assert!(contents() == before, "{arguments}");
    }
    for _ in 0..2 {
        assert_eq!(folder.run("order-file A.app --all -o A.app").code, Some(0));
    }
}

#[test]
fn a_file_is_not_emptied_and_a_read_only_one_not_replaced() {
    let folder = Folder::with(&[("App", FULL), ("Tool", NO_SWIFT)]);
    folder.write("kept", "_main\n");
    folder.run("order-file Tool -o kept").assert_unusable("has no conformances");
    fs::set_permissions(folder.join("kept"), fs::Permissions::from_mode(0o444)).unwrap();
    folder.run("order-file App -o kept").assert_unusable("it is read-only");
    assert_eq!(fs::read(folder.join("kept")).unwrap(), b"_main\n");
    assert_eq!(folder.run("order-file Tool -o new").code, Some(0));
}

#[test]
fn only_an_order_file_is_merged_or_audited() {
    let folder = Folder::with(&[
        ("App", FULL),
        ("map", MAP),
        ("elf-map", "fixtures/formats/built/elf-x86_64.map"),
        ("json", "public/samples/swiftlint.json"),
        ("prose", "LICENSE"),
        ("source", "fixtures/formats/Formats.swift"),
    ]);
    folder.write("budget", "max_conformances=1\n");
    folder.write("utf-16", b"\xff\xfe_\0a\0");
    for (file, cause) in [
        ("map", "but a link map"),
        ("elf-map", "but a link map"),
        ("json", "but JSON"),
        ("prose", "but other text"),
        ("source", "but other text"),
        ("budget", "but other text"),
        ("App", "is not text in UTF-8"),
        ("utf-16", "is not text in UTF-8"),
    ] {
        folder.run(&format!("order-file App --merge {file}")).assert_unusable(cause);
        folder.run(&format!("diff App App --order-file {file}")).assert_unusable(cause);
    }
    for own in ["", "# Arch: arm64\n", "main\r\n", "-[A b:]\narm64:My App.o:_c\n___5+[A b]_block_invoke\n"] {
        folder.write("own", own);
        assert!(folder.run("order-file App --merge own").stdout.starts_with(&format!("{own}_$s")), "{own}");
    }
}

#[test]
fn text_and_link_maps_have_limits() {
    let folder = Folder::with(&[("App", FULL), ("map", MAP)]);
    folder.run("check App --budget /dev/zero").assert_unusable("limit of 1 MiB for a budget");
    folder.run("order-file App --merge /dev/zero").assert_unusable("limit of 64 MiB for an order file");
    fs::File::options().write(true).open(folder.join("map")).unwrap().set_len(5 << 30).unwrap();
    folder.run("order-file App --symbols map").assert_unusable("limit of 2 GiB for a link map");
}

#[test]
fn a_file_that_shrinks_meanwhile_is_said_to() {
    let folder = Folder::with(&[("App", FULL)]);
    assert!(Command::new("mkfifo").arg(folder.join("pipe")).status().unwrap().success());
    let child = folder.command("order-file App --merge pipe").stderr(Stdio::piped()).spawn().unwrap();
    // This returns once the command, which has mapped the app by then, opens the other end.
    let pipe = fs::File::create(folder.join("pipe")).unwrap();
    folder.write("App", "");
    drop(pipe);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("shrank while it was being read"));
}

#[test]
fn no_name_acts_on_the_terminal_or_on_markdown() {
    const NAME: &str = "A`<b>\u{202e}\u{1b}\u{85}\nB";
    let mut bytes = fs::read(crate::support::root().join("fixtures/regression/built/new")).unwrap();
    for (name, hostile) in
        [("Canvas\0", "\u{202e}`\n\u{7f}\0"), ("Cacheable\0", "\u{2066}\u{9b}\u{2028}\r\0")]
    {
        let start = bytes.windows(name.len()).position(|window| window == name.as_bytes()).unwrap();
        bytes[start..start + name.len()].copy_from_slice(hostile.as_bytes());
    }
    let folder = Folder::with(&[("old", "fixtures/regression/built/old")]);
    folder.write(&format!("A.app/{NAME}"), bytes);
    folder.write(&format!("A.app/{NAME}.dylib"), "");
    folder.write("budget", "max_type_bytes = 1");
    let documents = ["report A.app", "diff old A.app", "check A.app --budget budget"];
    let others = ["types A.app", "conformances A.app --list", "dispatch A.app", "order-file A.app"];
    let lines = documents.iter().chain(&others).flat_map(|line| [line.to_string(), format!("{line} --json")]);
    for line in lines.chain(documents.map(|line| format!("{line} --markdown"))) {
        let run = folder.run(&line);
        assert!(!run.stdout.is_empty(), "{line}: {}", run.stderr);
        let said = format!("{}{}", run.stdout, run.stderr);
        assert!(!said.contains("\nB") && !said.contains("swiftscope: B"), "{line}: {said}");
        assert!(!said.contains(|it| it != '\n' && swiftscope_model::format::is_unprintable(it)), "{line}");
        let mut prose =
            run.stdout.lines().filter(|_| line.ends_with("markdown")).filter(|it| !it.starts_with('|'));
        assert!(prose.all(|it| it.split('`').step_by(2).all(|outside| !outside.contains('<'))), "{said}");
    }
    assert_eq!(json(&["types", folder.join("A.app").to_str().unwrap()])["images"][0]["name"], NAME);
}

#[test]
fn a_stub_leads_to_its_debug_dylib_or_says_where_the_code_is() {
    let folder = Folder::debug_build();
    let names = |line| {
        let document: serde_json::Value = serde_json::from_str(&folder.run(line).stdout).unwrap();
        document["images"].as_array().unwrap().iter().map(|image| image["name"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(names("report A.app/A --json"), ["A.debug.dylib", "A"]);
    let dylib = folder.join("A.app/A.debug.dylib");
    assert_eq!(folder.run("order-file A.app/A").stdout, stdout(&["order-file", dylib.to_str().unwrap()]));
    folder.run("order-file A.app/A -o A.app/A.debug.dylib").assert_unusable("is not overwritten");

    fs::remove_file(dylib).unwrap();
    for line in ["report A.app/A", "conformances A.app"] {
        assert!(
            folder.run(line).stderr.contains("A.debug.dylib is missing. It holds the code of A"),
            "{line}"
        );
    }
}

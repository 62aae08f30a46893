//! `check` passes only what it judged.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::{Folder, Run, finish, root};

const OLD: &str = "fixtures/regression/built/old";
const NEW: &str = "fixtures/regression/built/new";
const KIT: (&str, &str) = ("A.app/Frameworks/Kit.framework/Kit", "fixtures/formats/built/libKit.dylib");
const FULL: &str = "fixtures/code/built/arm64-O";
const STRIPPED: &str = "fixtures/code/built/arm64-O-stripped";
const ROOMY: &str = "max_conformances = 1000\n";

impl Folder {
    fn check(&self, arguments: &str, budget: &str) -> Run {
        self.write("budget.toml", budget);
        self.run(&format!("check {arguments} --budget budget.toml"))
    }

    #[track_caller]
    fn assert_passes(&self, arguments: &str, budget: &str) -> String {
        let run = self.check(arguments, budget);
        assert!(
            run.code == Some(0) && run.stdout.starts_with("Within budget"),
            "{}{}",
            run.stdout,
            run.stderr
        );
        run.stdout
    }

    /// It exits 2 and says why, in every format, and from the app's saved report too.
    #[track_caller]
    fn assert_gap(&self, app: &str, more: &str, budget: &str, cause: &str) {
        self.write("saved.json", self.run(&format!("report {app} --json")).stdout);
        for app in [app, "saved.json"] {
            for format in ["", "--markdown", "--json"] {
                let run = self.check(&format!("{app} {more} {format}"), budget);
                run.assert_unusable("not judged: ");
                let said = run.stdout.replace('\\', "").split_whitespace().collect::<Vec<_>>().join(" ");
                assert!(said.contains(cause) && !said.contains("Within budget"), "{app} {format}: {said}");
                assert!(format != "--json" || said.contains(r#""passed":false"#));
            }
        }
    }
}

fn read(path: &str) -> Vec<u8> {
    fs::read(root().join(path)).unwrap()
}

/// The same Mach-O, with every byte of a section set to one value.
fn filled(mut macho: Vec<u8>, section: &str, byte: u8) -> Vec<u8> {
    let mut name = [0; 16];
    name[..section.len()].copy_from_slice(section.as_bytes());
    let header = macho.windows(16).position(|window| window == name).unwrap();
    let field =
        |offset: usize| u32::from_le_bytes(macho[header + offset..][..4].try_into().unwrap()) as usize;
    let (size, start) = (field(40), field(48));
    macho[start..start + size].fill(byte);
    macho
}

#[test]
fn a_refused_executable_is_not_passed_for_its_framework() {
    let folder = Folder::with(&[KIT]);
    for (executable, cause) in [
        (&read(NEW)[..60_000], "is truncated"),
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "is a Git LFS pointer"),
    ] {
        folder.write("A.app/A", executable);
        folder.assert_gap("A.app", "", ROOMY, cause);
    }
    let document: Value = serde_json::from_str(&folder.check("A.app --json", ROOMY).stdout).unwrap();
    assert_eq!(document["refused"][0]["path"], json!("A.app/A"));

    let excepted = folder.assert_passes("A.app", &format!("{ROOMY}exceptions.images = ['A']"));
    assert!(excepted.contains("Git LFS pointer"), "{excepted}");
    folder.assert_passes("A.app --image Kit", ROOMY);

    folder.write("A.app/A", read("fixtures/formats/built/x86_64"));
    folder.assert_gap("A.app --arch arm64", "", ROOMY, "has no arm64 code");
    fs::remove_file(folder.join("A.app/A")).unwrap();
    folder.assert_gap("A.app", "", ROOMY, "holds no executable");
}

#[test]
fn a_link_out_of_the_bundle_is_not_passed_over() {
    let folder = Folder::with(&[("A.app/A", NEW), ("Kit.framework/Kit", KIT.1), ("icon.png", "LICENSE")]);
    symlink("A", folder.join("A.app/Alias")).unwrap();
    symlink("../icon.png", folder.join("A.app/icon.png")).unwrap();
    folder.assert_passes("A.app", ROOMY);
    symlink("../Kit.framework", folder.join("A.app/Kit.framework")).unwrap();
    folder.assert_gap("A.app", "", ROOMY, "symbolic link out of the folder");
    fs::remove_dir_all(folder.join("Kit.framework")).unwrap();
    folder.assert_gap("A.app", "", ROOMY, "symbolic link to nothing");
}

#[test]
fn a_library_that_was_not_given_is_named() {
    let passed = Folder::with(&[("A", "fixtures/formats/built/client")]).assert_passes("A", ROOMY);
    assert!(passed.contains("not judged: `libKit.dylib`"), "{passed}");
}

#[test]
fn a_stub_is_not_passed_for_its_debug_dylib() {
    let folder = Folder::debug_build();
    // The stub has seven conformances of its own.
    assert_eq!(folder.check("A.app/A", "max_conformances = 7").code, Some(1));
    folder.check("A.app --image A", ROOMY).assert_unusable("It holds the code of A");
    fs::remove_file(folder.join("A.app/A.debug.dylib")).unwrap();
    folder.assert_gap("A.app/A", "", ROOMY, "It holds the code of A");
}

#[test]
fn a_limit_on_nothing_does_not_pass() {
    let folder = Folder::with(&[
        ("new", NEW),
        ("old", OLD),
        ("tool", "fixtures/formats/built/objc-only"),
        ("other", FULL),
        ("swiftlint.json", "public/samples/swiftlint.json"),
    ]);
    folder.assert_gap("tool", "", ROOMY, "There is no Swift");
    folder.assert_gap("new", "", "modules.shop.max_conformances = 9", "no such module");
    let growth = "growth.max_conformances = 1000";
    for baseline in ["other", "tool", "swiftlint.json"] {
        folder.assert_gap("new", &format!("--baseline {baseline}"), growth, "unrelated apps");
    }
    folder.write("trimmed.json", folder.run("report old --json --trim").stdout);
    folder.assert_passes("new --baseline trimmed.json", growth);
}

#[test]
fn a_stripped_build_passes_only_the_limits_that_need_no_names() {
    let folder = Folder::with(&[("full", FULL), ("stripped", STRIPPED)]);
    let sizes =
        ["frame", "type", "async_context", "closure_context"].map(|it| format!("max_{it}_bytes = 1000000\n"));
    let passed =
        folder.assert_passes("stripped", &(sizes.concat() + "modules.Code.max_frame_bytes = 1000000"));
    assert!(passed.contains("known only at run time"), "{passed}");
    assert_ne!(folder.check("stripped", "modules.Code.max_frame_bytes = 256").code, Some(0));

    let growth = "growth.max_frame_bytes = 64\n";
    folder.assert_gap("stripped", "--baseline full", growth, "--symbols");
    folder.assert_gap("full", "--baseline stripped", growth, "--baseline-symbols");
    folder.assert_passes("stripped --symbols full --baseline stripped --baseline-symbols full", growth);
    folder.assert_passes("stripped --baseline full", &format!("{growth}exceptions.images = ['stripped']"));
    folder.assert_passes("stripped --baseline stripped", "growth.max_frame_bytes = 1000000");
}

#[test]
fn what_cannot_be_read_spoils_the_limits_that_rest_on_it() {
    let folder = Folder::with(&[("no-starts", "fixtures/code/built/arm64-O-no-starts"), ("old", OLD)]);
    let (types, frames) = ("max_type_bytes = 1000000\n", "max_frame_bytes = 1000000\n");
    folder.assert_gap("no-starts", "", frames, "the function starts");
    assert!(folder.assert_passes("no-starts", ROOMY).contains("the function starts"));
    folder.assert_passes("no-starts", &format!("{frames}exceptions.problems = ['the function starts*']"));

    for (section, byte, budget, other, cause) in [
        ("__swift5_types", 0x70, types, ROOMY, "could not be read"),
        ("__swift5_types", 0, types, ROOMY, "holds only zeros"),
        ("__swift5_fieldmd", 0, types, frames, "holds only zeros"),
        ("__swift5_proto", 0, ROOMY, frames, "holds only zeros"),
        ("__swift5_proto", 0x70, ROOMY, frames, "the conformance record at"),
    ] {
        folder.write("new", filled(read(NEW), section, byte));
        folder.assert_gap("new", "", budget, cause);
        folder.assert_passes("new", other);
    }
    folder.write("A.app/A", read(OLD));
    folder.write("B.app/A", filled(read(OLD), "__swift5_proto", 0));
    folder.assert_gap("A.app", "--baseline B.app", "growth.max_conformances = 1000", "in the baseline");
}

#[test]
fn a_function_that_cannot_be_decoded_is_named_and_can_be_excepted() {
    let folder = Folder::with(&[]);
    let mut bytes = read(NEW);
    folder.write("new", &bytes);
    let listed: Value = serde_json::from_str(&folder.run("functions new --json").stdout).unwrap();
    let mut functions = listed["images"][0]["functions"].as_array().unwrap().iter();
    let address =
        functions.find(|it| it["name"] == "renderThumbnail()").unwrap()["address"].as_u64().unwrap();
    bytes[address as u32 as usize..][..4].fill(0xff);
    folder.write("new", bytes);

    let budget = "max_frame_bytes = 4096\n";
    folder.assert_gap("new", "", budget, "Shop.renderThumbnail()");
    folder.assert_passes("new", &format!("{budget}exceptions.functions = ['Shop.renderThumbnail()']"));
    folder.assert_passes("new", "modules.Feed.max_frame_bytes = 4096");
}

#[test]
fn a_build_with_its_names_passes_against_itself_whatever_the_compiler_left_unnamed() {
    let folder = Folder::with(&[("app.zip", "public/samples/teaching-release.zip")]);
    let budget = ["frame", "type", "async_context", "closure_context"]
        .map(|it| format!("growth.max_{it}_bytes = 0\n"));
    let passed = folder.assert_passes("app.zip --baseline app.zip", &budget.concat());
    assert!(passed.contains("no build names them"), "{passed}");
}

#[test]
fn an_offender_is_annotated_at_its_line() {
    let folder = Folder::with(&[("app.zip", "public/samples/teaching-release.zip")]);
    folder.write("budget.toml", "max_frame_bytes = 0");
    let line = "check app.zip --budget budget.toml --json";
    let run = finish(folder.command(line).env_remove("GITHUB_ACTIONS"));
    let document: Value = serde_json::from_str(&run.stdout).unwrap();
    let mut offenders = document["offenders"].as_array().unwrap().iter();
    let source =
        &offenders.find(|it| it["name"].as_str().unwrap().starts_with("Cafe.takeaway(")).unwrap()["source"];
    let (file, number) = (source["file"].as_str().unwrap(), source["line"].as_u64().unwrap());
    let text = read(&format!("public/samples/teaching/{}", file.rsplit('/').next().unwrap()));
    assert!(
        String::from_utf8(text).unwrap().lines().nth(number as usize - 1).unwrap().contains("func takeaway(")
    );

    assert!(run.stderr.contains(&format!("{file}:{number}: error: Cafe.takeaway(")), "{}", run.stderr);
    let on_github = finish(folder.command(line).env("GITHUB_ACTIONS", "true")).stderr;
    assert!(on_github.contains(&format!("::error file={file},line={number}::Cafe.takeaway(")), "{on_github}");
}

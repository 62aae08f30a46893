//! Hostile and huge input, under a cap on memory and processor time that kills the command.

use std::io::{Cursor, Write};
use std::path::Path;
use std::process::Command;

use crate::support::{Run, finish, root};
use zip::write::SimpleFileOptions;

const APP: &str = "fixtures/formats/built/arm64-chained";
/// 200 MB of heap and 20 seconds of processor time. A sound run takes a small part of each.
const CAPPED: &str = r#"ulimit -d 200000 && ulimit -t 20 && exec "$@""#;

/// Runs the words of a command from the checkout, with a path after them.
pub fn capped(command: &str, input: &Path) -> Run {
    let shell = ["-c", CAPPED, "-", env!("CARGO_BIN_EXE_swiftscope")];
    finish(Command::new("bash").current_dir(root()).args(shell).args(command.split(' ')).arg(input))
}

fn capped_on(command: &str, bytes: &[u8]) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    capped(command, file.path())
}

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let run = capped_on("report", bytes);
    assert!(run.code == Some(2) && run.stderr.contains(cause), "{:?}: {}", run.code, run.stderr);
}

/// The damage costs its own records: the command says so, and the whole report still comes.
#[track_caller]
fn assert_noted(bytes: &[u8], command: &str, cause: &str) {
    let run = capped_on(command, bytes);
    let said = run.stdout + &run.stderr;
    assert!(run.code == Some(0) && said.contains(cause), "{:?}: {said}", run.code);
    assert_eq!(capped_on("report", bytes).code, Some(0));
}

fn app() -> Vec<u8> {
    std::fs::read(root().join(APP)).unwrap()
}

fn zipped(entries: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    // An empty extensible sector forces the 64-bit end record.
    zip.set_zip64_comment(Some(""));
    for (number, bytes) in entries.into_iter().enumerate() {
        zip.start_file(format!("App{number}"), SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Overwrites a field of each zip record with that signature.
fn claim(zip: &mut [u8], signature: &[u8; 4], offset: usize, value: &[u8]) {
    let starts: Vec<_> = (0..zip.len()).filter(|start| zip[*start..].starts_with(signature)).collect();
    assert!(!starts.is_empty());
    for start in starts {
        zip[start + offset..][..value.len()].copy_from_slice(value);
    }
}

/// Where a symbol lies in the app's file, by the linker's map.
fn offset_of(symbol: &str) -> usize {
    let map = std::fs::read_to_string(root().join(format!("{APP}.map"))).unwrap();
    let line = map.lines().find(|line| line.ends_with(&format!("] {symbol}"))).unwrap();
    usize::from_str_radix(&line["0x1".len()..line.find('\t').unwrap()], 16).unwrap()
}

fn target_of(bytes: &[u8], pointer: usize) -> usize {
    pointer.wrapping_add_signed(i32::from_le_bytes(bytes[pointer..][..4].try_into().unwrap()) as isize)
}

fn point(bytes: &mut [u8], pointer: usize, target: usize) {
    bytes[pointer..][..4].copy_from_slice(&(target as i32 - pointer as i32).to_le_bytes());
}

#[test]
fn a_zip_bomb() {
    let mut padded = app();
    padded.resize(256 << 20, 0);
    assert_refused(&zipped([padded]), "as a zip bomb does");
}

#[test]
fn entries_that_share_their_bytes() {
    let mut zip = zipped([app(), Vec::new(), Vec::new()]);
    let most = zip.len() as u32 / 2;
    claim(&mut zip, b"PK\x01\x02", 20, &most.to_le_bytes());
    claim(&mut zip, b"PK\x01\x02", 42, &[0; 4]);
    assert_refused(&zip, "lists more bytes than it holds");
}

#[test]
fn images_that_together_unpack_past_the_limit() {
    let uuid = app().windows(8).position(|bytes| bytes == [0x1b, 0, 0, 0, 24, 0, 0, 0]).unwrap() + 8;
    let mut zip = zipped((0..=200).map(|build| {
        let mut bytes = app();
        bytes[uuid] = build;
        bytes
    }));
    claim(&mut zip, b"PK\x01\x02", 24, &(16_u32 << 20).to_le_bytes());
    assert_refused(&zip, "unpacks past the limit of 3 GiB");
}

#[test]
fn four_billion_entries() {
    let mut zip = zipped([app()]);
    claim(&mut zip, b"PK\x05\x06", 8, &[0xff; 4]);
    claim(&mut zip, b"PK\x06\x06", 24, &[4_000_000_000_u64; 2].map(u64::to_le_bytes).concat());
    assert_refused(&zip, "limit of 500,000 files");
}

#[test]
fn four_billion_symbols() {
    let mut bytes = app();
    let command = bytes.windows(8).position(|bytes| bytes == [2, 0, 0, 0, 24, 0, 0, 0]).unwrap();
    bytes[command + 12..][..4].fill(0xff);
    assert_refused(&bytes, "its symbol table lies past the end");
}

#[test]
fn four_billion_fields() {
    let mut bytes = app();
    bytes[offset_of("_$s7Formats6CircleVMF") + 12..][..4].fill(0xff);
    assert_noted(&bytes, "types", "nothing in the file is at");
}

#[test]
fn a_cycle_of_parents() {
    let (mut bytes, circle) = (app(), offset_of("_$s7Formats6CircleVMn"));
    point(&mut bytes, circle + 4, offset_of("_$s7Formats6CircleV3ArcVMn"));
    assert_noted(&bytes, "conformances", "form a cycle");
}

#[test]
fn a_cycle_of_superclasses() {
    let mut bytes = app();
    let polygon = target_of(&bytes, offset_of("_$s7Formats6SquareCMn") + 20);
    point(&mut bytes, offset_of("_$s7Formats7PolygonCMn") + 20, polygon);
    assert_noted(&bytes, "dispatch", "form a cycle");
}

#[test]
fn a_struct_that_holds_itself() {
    let (mut bytes, fields) = (app(), offset_of("_$s7Formats6CircleVMF"));
    let circle = target_of(&bytes, fields);
    point(&mut bytes, fields + 20, circle);
    assert_noted(&bytes, "types", "Circle holds itself");
}

#[test]
fn a_cycle_of_folder_links() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("App"), app()).unwrap();
    for name in ["again", "once more"] {
        std::os::unix::fs::symlink(folder.path(), folder.path().join(name)).unwrap();
    }
    let run = capped("conformances", folder.path());
    assert_eq!((run.code, run.stdout.matches("15 conformances").count()), (Some(0), 1), "{}", run.stdout);
}

#[test]
fn an_ipa_of_gigabytes_of_assets_opens() {
    let ipa = tempfile::NamedTempFile::new().unwrap();
    let mut make = Command::new(root().join("fixtures/make-huge-ipa"));
    assert!(make.arg(root().join(APP)).arg(ipa.path()).status().unwrap().success());
    let run = capped("conformances", ipa.path());
    assert!(run.code == Some(0) && run.stdout.contains("15 conformances"), "{}{}", run.stdout, run.stderr);
}

#[test]
fn profiles_and_crash_reports_past_their_limits() {
    let (profile, crash) = (format!("functions {APP} --profile"), format!("crash {APP}"));
    let stacks = "main;run 1\n".repeat(30_000);
    let element = format!("<trace-query-result>{}", "<row/>".repeat(50_000));
    // The rest of each file is a hole, which reads as zeros and takes no room.
    for (command, start, length, cause) in [
        (&profile, &*stacks, 17 << 30, "limit of 16 GiB"),
        (&profile, &stacks, 1 << 30, "past the limit of 4 MiB"),
        (&profile, &element, 1 << 30, "past the limit of 4 MiB"),
        (&crash, "{\"bug_type\": \"309\"}\n", 1 << 30, "limit of 32 MiB"),
    ] {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(start.as_bytes()).unwrap();
        file.as_file().set_len(length).unwrap();
        capped(command, file.path()).assert_unusable(cause);
    }
}

//! Builds drops, zips and altered binaries out of the fixtures.

use std::io::{Cursor, Write};

use crate::job::finish;
use crate::{App, DroppedFile};
use swiftscope_model::{Arch, Linker, OpenFailure, OrderFile, Request, Response};
use zip::write::SimpleFileOptions;

use crate::tests::support::{ask, fixture};

pub const DSYM: &str = "arm64-chained.dSYM/Contents/Resources/DWARF/arm64-chained";

pub fn built(name: &str) -> Vec<u8> {
    std::fs::read(fixture("formats/built").join(name)).unwrap()
}

pub fn files(entries: &[(&str, Vec<u8>)]) -> Vec<DroppedFile> {
    entries
        .iter()
        .map(|(path, bytes)| DroppedFile { path: (*path).into(), bytes: bytes.clone().into() })
        .collect()
}

pub fn zipped(entries: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in entries {
        zip.start_file(*path, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn try_open(entries: &[(&str, Vec<u8>)], arch: Option<Arch>) -> Result<App, OpenFailure> {
    finish(async |job| App::open(files(entries), arch, job).await)
}

pub fn open(entries: &[(&str, Vec<u8>)]) -> App {
    try_open(entries, None).unwrap()
}

/// The one message that a drop fails with.
pub fn refusal(entries: &[(&str, Vec<u8>)]) -> String {
    let failure = try_open(entries, None).err().expect("the drop opened");
    assert_eq!(failure.refused.len(), 1, "{failure:?}");
    failure.refused[0].message.clone()
}

pub fn image_names(app: &App) -> Vec<&str> {
    app.binaries.iter().map(|binary| binary.origin.name.as_str()).collect()
}

pub fn order_file(app: &App) -> crate::Result<OrderFile> {
    let response = ask(app, Request::OrderFile { image: 0, linker: Linker::Lld, merge: None, traced: None })?;
    let Response::OrderFile(file) = response else { unreachable!() };
    Ok(file)
}

pub fn u32_at(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(bytes[offset..offset + 4].try_into().unwrap())
}

pub fn put(bytes: &mut [u8], offset: usize, value: &[u8]) {
    bytes[offset..offset + value.len()].copy_from_slice(value);
}

/// The file offset of a Mach-O's first load command of that kind.
pub fn load_command(macho: &[u8], kind: u32) -> usize {
    let mut commands =
        std::iter::successors(Some(32), |offset| Some(offset + u32_at(macho, offset + 4) as usize));
    commands.find(|offset| u32_at(macho, *offset) == kind).unwrap()
}

/// The same Mach-O with another UUID.
pub fn another_build(mut macho: Vec<u8>, mark: u8) -> Vec<u8> {
    let uuid = load_command(&macho, 0x1b) + 8;
    macho[uuid] ^= mark;
    macho
}

/// The same Mach-O for another platform: 2 is iOS, 7 its simulator.
pub fn for_platform(macho: Vec<u8>, platform: u8) -> Vec<u8> {
    let mut macho = another_build(macho, platform);
    let version = load_command(&macho, 0x32);
    macho[version + 8] = platform;
    macho
}

/// The same Mach-O with `LC_ENCRYPTION_INFO_64` in place of its UUID, which has the same size.
pub fn encrypted(mut macho: Vec<u8>, offset: u32, size: u32, cryptid: u32) -> Vec<u8> {
    let command = load_command(&macho, 0x1b);
    put(&mut macho, command, &[0x2c, 24, offset, size, cryptid, 0].map(u32::to_le_bytes).concat());
    macho
}

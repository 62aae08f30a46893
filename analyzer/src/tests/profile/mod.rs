//! Real recordings of `fixtures/profile`, against what perf says of them and the lines that were planted.

mod forms;
mod instruments;
mod planted;

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use swiftscope_model::{Hotspots, ProfileChoice, Request, Response};

use super::support::{ask, fixture, open};
use crate::analysis::profile;
use crate::{App, ProfileFile, Result, finish};

fn depot() -> App {
    open(fixture("profile/built/depot"))
}

/// A file that `fixtures/profile/record` wrote.
pub fn recording(name: &str) -> String {
    let archive = std::fs::File::open(fixture("profile/built/recordings.zip")).unwrap();
    let mut text = String::new();
    zip::ZipArchive::new(archive).unwrap().by_name(name).unwrap().read_to_string(&mut text).unwrap();
    text
}

fn attach_chosen(app: &App, contents: impl Into<Vec<u8>>, choice: &ProfileChoice) -> Result<Hotspots> {
    let file = ProfileFile { name: "run.txt".into(), len: 0, reader: Box::new(Cursor::new(contents.into())) };
    profile::attach(app, Some(finish(async |job| profile::read(app, file, choice, job).await)?));
    let Response::Hotspots(Some(hotspots)) = ask(app, Request::Hotspots)? else { unreachable!() };
    Ok(hotspots)
}

fn attach(app: &App, contents: impl Into<Vec<u8>>) -> Hotspots {
    attach_chosen(app, contents, &ProfileChoice::default()).unwrap()
}

fn refusal(app: &App, contents: impl Into<Vec<u8>>) -> String {
    attach_chosen(app, contents, &ProfileChoice::default()).unwrap_err().to_string()
}

/// The samples and the self samples of each of the program's own symbols.
fn counts(app: &App) -> BTreeMap<String, [u64; 2]> {
    let profile = profile::attached(app).unwrap();
    let named = profile.image(0).functions.iter().filter_map(|(start, counts)| {
        Some((app.binaries[0].names.first_at(*start)?.to_owned(), [counts.samples, counts.self_samples]))
    });
    named
        .filter(|(symbol, _)| ["$s", "__swift", "main"].iter().any(|start| symbol.starts_with(start)))
        .collect()
}

/// The same, by `perf report`.
fn reported(name: &str) -> BTreeMap<String, [u64; 2]> {
    let row = |line: &str| {
        let fields: Vec<_> = line.split('\t').collect();
        (fields[0].to_owned(), [1, 2].map(|column| fields[column].parse().unwrap()))
    };
    recording(&format!("{name}.tsv")).lines().map(row).collect()
}

/// The line that is marked as that job's cost.
fn planted_line(job: &str) -> u32 {
    let source = std::fs::read_to_string(fixture("profile/Depot.swift")).unwrap();
    source.lines().position(|line| line.ends_with(&format!("// planted: {job}"))).unwrap() as u32 + 1
}

fn costliest_line(hotspots: &Hotspots) -> Option<u32> {
    Some(hotspots.costliest_site()?.source.as_ref()?.line)
}

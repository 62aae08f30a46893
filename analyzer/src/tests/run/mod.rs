//! The interpreter against what the programs of `fixtures/run` do under qemu.

mod coverage;
mod functions;
mod programs;
mod reach;
mod stepping;

use std::collections::HashMap;
use std::io::Read;

use crate::job::finish;
use crate::tests::support;
use crate::{DroppedFile, Opened, Result, Run};

/// Far more than any program that ends needs.
const MOST_INSTRUCTIONS: u64 = 20_000_000;

/// A program at one level of optimization, for one system.
pub struct Build {
    name: String,
    is_elf: bool,
    /// What its zip has for that level.
    files: HashMap<String, Vec<u8>>,
    /// Such as `hello -O, ELF`.
    title: String,
}

impl Build {
    /// The four builds of a program: Mach-O and ELF at `-Onone`, then at `-O`.
    pub fn all_of(name: &str) -> [Self; 4] {
        let zip = std::fs::File::open(support::fixture(&format!("run/built/{name}.zip"))).unwrap();
        let mut zip = zip::ZipArchive::new(zip).unwrap();
        [("Onone", false), ("Onone", true), ("O", false), ("O", true)].map(|(level, is_elf)| {
            let mut files = HashMap::new();
            for index in 0..zip.len() {
                let mut entry = zip.by_index(index).unwrap();
                if let Some(path) = entry.name().strip_prefix(&format!("{name}/{level}/")).map(String::from) {
                    entry.read_to_end(files.entry(path).or_default()).unwrap();
                }
            }
            let title = format!("{name} -{level}, {}", if is_elf { "ELF" } else { "Mach-O" });
            Self { name: name.into(), is_elf, files, title }
        })
    }

    /// The executable.
    pub fn binary(&self) -> &[u8] {
        &self.files[&format!("{}{}", self.name, if self.is_elf { ".elf" } else { "" })]
    }

    /// What qemu recorded in that file.
    fn answer(&self, file: &str) -> &str {
        std::str::from_utf8(&self.files[file]).unwrap()
    }

    fn open(&self) -> Opened {
        let debug = self.files.iter().filter(|(path, _)| !self.is_elf && path.contains(".dSYM/"));
        let files = debug.map(|(path, bytes)| (path, &bytes[..])).chain([(&self.name, self.binary())]);
        let files =
            files.map(|(path, bytes)| DroppedFile { path: path.clone(), bytes: bytes.to_vec().into() });
        support::open_files(files.collect()).into()
    }

    fn run(&self) -> Run {
        run(&self.open(), None, &[]).unwrap()
    }
}

fn run(opened: &Opened, function: Option<&str>, arguments: &[&str]) -> Result<Run> {
    let arguments = Vec::from_iter(arguments.iter().map(|argument| argument.to_string()));
    finish(async |job| opened.run(&[0], function, &arguments, Some(MOST_INSTRUCTIONS), job).await)
}

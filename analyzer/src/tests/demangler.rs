//! The demangler reads nearly every name in the corpus, whose compilers are both older and newer than ours.

use crate::tests::support;
use std::collections::BTreeSet;

use crate::image::{Address, Image, Reader};
use crate::swift::mangled::{bytes_at, type_at};
use crate::swift::sections::SwiftSection;
use swiftscope_demangle::{Style, Tree, is_swift_symbol};

/// Of every thousand names.
const MOST_FAILURES: usize = 1;

#[test]
fn reads_the_symbols_and_type_names_of_the_corpus() {
    let (mut symbols, mut type_names) = (Tally::default(), Tally::default());
    for id in support::corpus_binaries() {
        let app = support::open(support::corpus(&id));
        let image = &app.binary(0).unwrap().image;
        for symbol in image.symbols().unwrap().iter().filter(|symbol| is_swift_symbol(symbol.name)) {
            symbols.count(Tree::symbol(symbol.name).ok(), || format!("{id}: {}", symbol.name));
        }
        for address in reflection_names(image) {
            let describe = || format!("{id}: {}", bytes_at(image, address).unwrap().escape_ascii());
            type_names.count(type_at(image, address).ok(), describe);
        }
    }
    symbols.check("symbols", 300_000);
    type_names.check("type names", 10_000);
}

#[derive(Default)]
struct Tally {
    total: usize,
    failures: Vec<String>,
}

impl Tally {
    fn count(&mut self, tree: Option<Tree>, describe: impl FnOnce() -> String) {
        self.total += 1;
        if tree.is_none_or(|tree| tree.root().print(Style::Simplified).is_empty()) {
            self.failures.push(describe());
        }
    }

    fn check(&self, what: &str, least_total: usize) {
        println!("{what}: {} of {} unread\n{}", self.failures.len(), self.total, self.failures.join("\n"));
        assert!(self.total >= least_total, "only {} {what} were found", self.total);
        assert!(self.failures.len() * 1000 <= self.total * MOST_FAILURES, "too many {what} are unread");
    }
}

/// Every type name that a field, associated type, capture or builtin record points at.
fn reflection_names(image: &Image) -> BTreeSet<Address> {
    let mut names = BTreeSet::new();
    for section in
        [SwiftSection::Fields, SwiftSection::AssociatedTypes, SwiftSection::Captures, SwiftSection::Builtins]
    {
        let Some(mut reader) = section.readers(image).unwrap().pop() else { continue };
        while !reader.rest().is_empty() {
            read_record(section, &mut reader, &mut names).unwrap();
        }
    }
    names
}

fn read_record(
    section: SwiftSection,
    reader: &mut Reader<'_>,
    names: &mut BTreeSet<Address>,
) -> crate::Result<()> {
    match section {
        SwiftSection::Fields => {
            names.extend([reader.relative()?, reader.relative()?].into_iter().flatten());
            for _ in 0..reader.skip(4)?.u32()? {
                names.extend(reader.skip(4)?.relative()?);
                reader.skip(4)?;
            }
        }
        SwiftSection::AssociatedTypes => {
            names.extend([reader.relative()?, reader.relative()?].into_iter().flatten());
            let (count, _record_size) = (reader.u32()?, reader.u32()?);
            for _ in 0..count {
                names.extend(reader.skip(4)?.relative()?);
            }
        }
        SwiftSection::Captures => {
            let (captures, sources, _bindings) = (reader.u32()?, reader.u32()?, reader.u32()?);
            for _ in 0..captures {
                names.extend(reader.relative()?);
            }
            for _ in 0..sources {
                names.extend(reader.relative()?);
                reader.skip(4)?;
            }
        }
        _ => {
            names.extend(reader.relative()?);
            reader.skip(16)?;
        }
    }
    Ok(())
}

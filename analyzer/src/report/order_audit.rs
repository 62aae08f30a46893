//! What a linker made of each line of an order file. Linkers skip what they cannot find, without a word.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use swiftscope_model::{LineOutcome, OrderAudit, OrderLine};

use crate::analysis::code_order::Atoms;
use crate::analysis::conformances::{self, Record};
use crate::analysis::linker::{descriptor_symbol, slot_symbol, sources_of_names, spellings};
use crate::analysis::order_file::lines;
use crate::image::{Address, Image};
use crate::{Error, Result, Subject};

/// A listed symbol can bring along others that share its piece of an object file. The listed part of a
/// section ends where such company exceeds one byte in this many.
const LISTED_BYTES_PER_FOREIGN: u64 = 8;

/// The most that alignment puts after a descriptor.
const PADDING: u64 = 16;

/// What a linker moves as one: a symbol, a descriptor or a slot.
#[derive(Default)]
struct Atom {
    is_listed: bool,
    is_slot: bool,
    /// Known only for a descriptor. Anything else runs up to the next atom.
    size: Option<u64>,
}

/// Holds an order file against the image that was linked with it.
pub async fn audit(subject: Subject<'_>, order_file: &str) -> Result<OrderAudit> {
    let Subject { binary, image, job, .. } = subject;
    let lines: Vec<_> = lines::parse(order_file, image.arch).collect();
    if lines.is_empty() {
        return Err(Error::Refused(format!("the order file names no symbol for {}", image.arch.name())));
    }
    let mut places: FxHashMap<&str, Vec<Address>> =
        lines.iter().map(|line| (line.symbol, Vec::new())).collect();
    let mut atoms = BTreeMap::<Address, Atom>::new();
    let mut place = |name: &str, address| {
        for line in spellings(name) {
            let listed = places.get_mut(line).map(|places| places.push(address));
            atoms.entry(address).or_default().is_listed |= listed.is_some();
        }
    };

    let symbols = binary.names.symbols().map_or(0, |symbols| symbols.len());
    for (index, symbol) in binary.names.iter().enumerate() {
        job.tick("Reading names", index, symbols).await;
        place(symbol.name, symbol.address);
    }
    let records = &conformances::records(subject).await.0;
    let (mut slots, mut unnamed) = (FxHashSet::default(), 0);
    for (index, record) in records.iter().enumerate() {
        job.tick("Naming descriptors", index, records.len()).await;
        unnamed += usize::from(record.size > 0 && descriptor_symbol(binary, record.descriptor).is_none());
        if let Some(slot) = record.slot.filter(|slot| slots.insert(*slot)) {
            slot_symbol(binary, record).inspect(|name| place(name, slot));
        }
    }
    if unnamed > 0 && unnamed == records.len() {
        return Err(Error::Refused(format!(
            "{} is stripped, so the lines of an order file cannot be found in it. Add {}",
            binary.origin.name,
            sources_of_names(image)
        )));
    }
    add_records(&mut atoms, records);
    add_company(&mut atoms, &Atoms::as_built(binary, &*subject.bounds().await));

    let at_front = at_front(image, &atoms);
    let mut audit = OrderAudit::default();
    let outcomes: FxHashMap<&str, LineOutcome> = places
        .iter()
        .map(|(symbol, places)| match &places[..] {
            [] if unnamed > 0 => (*symbol, LineOutcome::Unknown),
            [] => (*symbol, LineOutcome::MatchedNothing),
            places if places.iter().any(|place| at_front.contains(place)) => {
                (*symbol, LineOutcome::TookEffect)
            }
            _ => (*symbol, LineOutcome::NotMoved),
        })
        .collect();
    for line in lines {
        let outcome = outcomes[line.symbol];
        *match outcome {
            LineOutcome::TookEffect => &mut audit.took_effect,
            LineOutcome::NotMoved => &mut audit.not_moved,
            LineOutcome::MatchedNothing => &mut audit.matched_nothing,
            LineOutcome::Unknown => &mut audit.unknown,
        } += 1;
        audit.lines.push(OrderLine { line: line.number, symbol: line.symbol.into(), outcome });
    }
    tiny_sort::stable::sort_by_key(&mut audit.lines, |line| line.outcome);
    Ok(audit)
}

fn add_records(atoms: &mut BTreeMap<Address, Atom>, records: &[Record]) {
    for record in records {
        atoms.entry(record.descriptor).or_default().size = Some(record.size.into());
        if let Some(slot) = record.slot {
            atoms.entry(slot).or_default().is_slot = true;
        }
    }
}

/// The functions that share an ELF section with a listed one come with it.
fn add_company(atoms: &mut BTreeMap<Address, Atom>, code: &Atoms) {
    let listed = atoms.iter().filter(|(_, atom)| atom.is_listed);
    let mut sections: Vec<_> = listed.filter_map(|(address, _)| code.around(*address)).collect();
    sections.dedup();
    for section in sections {
        atoms.entry(section.start).or_default();
        atoms.range_mut(section).for_each(|(_, atom)| atom.is_listed = true);
    }
}

/// The listed atoms that have next to nothing else between them and the start of their section.
fn at_front(image: &Image, atoms: &BTreeMap<Address, Atom>) -> FxHashSet<Address> {
    let mut found = FxHashSet::default();
    for section in image.sections().iter().filter(|section| section.address < section.end()) {
        let mut inside = atoms.range(section.address..section.end()).peekable();
        // Slots that no conformance uses have no name, but move with their namesakes.
        let first = inside.peek().filter(|(_, atom)| !atom.is_slot);
        let mut foreign = first.map_or(0, |(address, _)| address.0 - section.address.0);
        let mut listed = 0;
        while let Some((address, atom)) = inside.next() {
            let extent = inside.peek().map_or(section.end(), |(next, _)| **next).0 - address.0;
            let own =
                if atom.is_listed { atom.size.map_or(extent, |size| extent.min(size + PADDING)) } else { 0 };
            if atom.is_listed && foreign <= listed / LISTED_BYTES_PER_FOREIGN {
                found.insert(*address);
            }
            (listed, foreign) = (listed + own, foreign + extent - own);
        }
    }
    found
}

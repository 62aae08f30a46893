//! The order file that packs an image's conformance descriptors, and for LLD its protocol slots.

pub mod lines;
mod settings;

use rustc_hash::FxHashSet;
use swiftscope_model::{Linker, OrderFile, format};

use super::conformances::{self, Record};
use super::pages::{Packing, Placement};
use super::verdict::is_movable;
use crate::image::{Address, Image, Pointer};
use crate::swift::conformance::Conformance;
use crate::{Binary, Error, Result, Subject};

/// The order file for one image, after the lines of the user's own if there is one.
pub async fn order_file(subject: Subject<'_>, linker: Linker, merge: Option<&str>) -> Result<OrderFile> {
    let Subject { binary, image, job, .. } = subject;
    let records = conformances::records(subject).await;
    let records = &records.0[..];

    let (mut descriptors, mut slots) = (Listed::default(), Listed::default());
    for (index, record) in records.iter().enumerate() {
        job.tick("Naming descriptors", index, records.len()).await;
        descriptors.offer(record.descriptor, || descriptor_symbol(binary, record.descriptor).map(Into::into));
        if let Some(slot) = record.slot.filter(|_| linker == Linker::Lld && image.is_macho()) {
            slots.offer(slot, || slot_symbol(binary, record));
        }
    }
    let (total, named) = (descriptors.seen.len() as u64, descriptors.named.len() as u64);
    if named == 0 && total > 0 {
        return Err(Error::Refused(format!(
            "{} is stripped, and an order file needs the names of its descriptors. \
             Add its dSYM, its link map or an unstripped build from the same link",
            binary.origin.name
        )));
    }

    let placement = Placement {
        descriptors: Packing::of_descriptors(image, records, |at| {
            descriptors.named.contains(&at) && is_movable(binary, at)
        }),
        slots: Packing::of_slots(image, records, |at| slots.named.contains(&at) && !is_in_got(image, at)),
    };
    let names = descriptors.names.iter().chain(&slots.names).map(String::as_str);
    let file_name = format!("{}.order", safe_file_stem(&binary.origin.name));
    Ok(OrderFile {
        text: lines::merged(merge.unwrap_or_default(), names, image.arch),
        descriptors: total,
        named,
        slots: slots.names.iter().collect::<FxHashSet<_>>().len() as u64,
        predicted_scan_pages: placement.touches(records, image.page_size()).len() as u64,
        notes: notes(image, named, total, merge.is_some()),
        settings: settings::settings(&file_name, linker, image),
        file_name,
    })
}

/// The name that the linker knows a conformance descriptor by.
pub fn descriptor_symbol(binary: &Binary, descriptor: Address) -> Option<&str> {
    symbol_ending_in(binary, descriptor, "Mc")
}

/// The name that a record's protocol slot has in its object file. It has none once linked.
pub fn slot_symbol(binary: &Binary, record: &Record) -> Option<String> {
    let protocol = match Conformance::read(&binary.image, record.descriptor).ok()?.protocol().ok()? {
        Pointer::Null => return None,
        Pointer::Local(address) => binary.image.unprefixed(symbol_ending_in(binary, address, "Mp")?),
        Pointer::Import { name, .. } => name,
    };
    is_one_word(protocol).then(|| format!("l_got.{protocol}"))
}

/// Whether a slot is one of the linker's own, which an order file cannot name.
pub fn is_in_got(image: &Image, slot: Address) -> bool {
    image.section_at(slot).is_some_and(|section| section.name.ends_with("_got"))
}

/// Link-time optimization may add a suffix such as `.llvm.123`, which is then part of the name.
fn symbol_ending_in<'a>(binary: &'a Binary, address: Address, suffix: &str) -> Option<&'a str> {
    let fits =
        |name: &&str| name.split('.').next().is_some_and(|stem| stem.ends_with(suffix)) && is_one_word(name);
    binary.names.at(address).map(|symbol| symbol.name).filter(fits).min()
}

/// Anything else could start a comment, a prefix or another line of the order file.
fn is_one_word(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(&byte))
}

/// An image's name comes from the drop, and goes into a file name and a command line.
fn safe_file_stem(name: &str) -> String {
    let is_safe = |character: char| character.is_alphanumeric() || "._-+".contains(character);
    let stem = name.replace(|character| !is_safe(character), "_");
    if stem.starts_with(['.', '-']) { format!("_{stem}") } else { stem }
}

/// Things in record order, and the names of those that have one.
#[derive(Default)]
struct Listed {
    seen: FxHashSet<Address>,
    named: FxHashSet<Address>,
    names: Vec<String>,
}

impl Listed {
    fn offer(&mut self, address: Address, name: impl FnOnce() -> Option<String>) {
        if let Some(name) = self.seen.insert(address).then(name).flatten() {
            self.named.insert(address);
            self.names.push(name);
        }
    }
}

fn notes(image: &Image, named: u64, total: u64, is_merged: bool) -> Vec<String> {
    let mut notes = Vec::new();
    if named < total {
        notes.push(format!(
            "Only {} of {} have a name, and the prediction is for those alone. \
             The dSYM, the link map or an unstripped build names the rest.",
            format::count(named),
            format::counted(total, "descriptor")
        ));
    }
    if is_merged {
        notes.push("Your lines come first. The prediction leaves out any constants that they move.".into());
    }
    if !image.is_macho() {
        notes.push("In ELF only public descriptors move, and the prediction is for those alone.".into());
    }
    notes.push("The prediction is checked against LLD, not Apple's linker.".into());
    notes
}

//! The order file that packs an image's code that ran, its conformance descriptors, and for LLD its protocol slots.

pub mod lines;
mod settings;

use rustc_hash::FxHashSet;
use swiftscope_model::{Linker, OrderFile, format};

use super::code_order::{Lists, code_order};
use super::conformances;
use super::linker::{Movable, descriptor_symbol, is_in_got, slot_symbol, sources_of_names, spellings};
use super::pages::{Packing, Placement};
use crate::image::Address;
use crate::{Error, Result, Subject};

/// The order file for one image, after the lines of the user's own if there is one.
pub async fn order_file(subject: Subject<'_>, linker: Linker, lists: Lists<'_>) -> Result<OrderFile> {
    let Subject { binary, image, job, .. } = subject;
    let records = conformances::records(subject).await;
    let records = &records.0[..];

    let (mut descriptors, mut slots) = (Atoms::default(), Atoms::default());
    for (index, record) in records.iter().enumerate() {
        job.tick("Naming descriptors", index, records.len()).await;
        descriptors.offer(record.descriptor, || descriptor_symbol(binary, record.descriptor).map(Into::into));
        if let Some(slot) = record.slot.filter(|_| linker == Linker::Lld && image.is_macho()) {
            slots.offer(slot, || slot_symbol(binary, record));
        }
    }
    let (total, named) = (descriptors.seen.len() as u64, descriptors.named.len() as u64);
    let movable = Movable::of(binary, records);
    let placement = Placement {
        descriptors: Packing::of_descriptors(image, records, |at| {
            descriptors.named.contains(&at) && movable.contains(at)
        }),
        slots: Packing::of_slots(image, records, |at| slots.named.contains(&at) && !is_in_got(image, at)),
    };
    let [before, predicted] =
        [Placement::default(), placement].map(|it| it.touches(records, image.page_size()).len() as u64);
    let change = format!("from {} to {}", format::count(before), format::counted(predicted, "page"));
    // Unnamed descriptors of an ELF that shows what is public would not move anyway.
    let lacks_names = named < total && (image.is_macho() || !movable.is_known);
    let share = format!("{} of {}", format::count(named), format::counted(total, "descriptor"));
    if total > 0 && named == 0 || lacks_names && predicted > before {
        let cause = match named {
            0 => "an order file needs the names of its descriptors".into(),
            _ => format!("names only {share}. Ordering those alone would take a scan {change}"),
        };
        return Err(Error::Refused(format!(
            "{} is stripped, and {cause}. Add {}",
            binary.origin.name,
            sources_of_names(image)
        )));
    }

    let (functions, code_pages) = code_order(subject, lists).await.map(|it| (it.symbols, it.pages)).unzip();
    if code_pages.as_ref().is_some_and(|pages| pages.completeness.unnamed == pages.functions) {
        return Err(Error::Refused(format!(
            "{} is stripped, and an order file needs the names of the functions that ran. Add {}",
            binary.origin.name,
            sources_of_names(image)
        )));
    }

    let notes = [
        lacks_names.then(|| {
            format!(
                "Only {share} have a name, and those alone take a scan {change}. For the rest, add {}.",
                sources_of_names(image)
            )
        }),
        (!lacks_names && total > 0 && predicted >= before).then(|| {
            let for_what = if code_pages.is_some() { " for the scan" } else { "" };
            format!(
                "This file gains nothing{for_what}: as linked, a scan touches {}.",
                format::counted(before, "page")
            )
        }),
        lists
            .own
            .map(|_| "Your lines come first. The prediction leaves out any constants that they move.".into()),
        Some(String::from(match (image.is_macho(), movable.is_known) {
            (true, _) => {
                "The prediction is checked against LLD, not Apple's linker. Given `-order_file_statistics`, \
                 Apple's names each line that it could not match."
            }
            (false, true) => "In ELF only public descriptors move, and the prediction is for those alone.",
            (false, false) => {
                "In ELF only public descriptors move. These names do not say which are, so the prediction is \
                 the best case."
            }
        })),
    ];
    let names = descriptors.names.iter().chain(&slots.names).flat_map(|name| spellings(name));
    let names = functions.into_iter().flatten().chain(names);
    let file_name = format!("{}.order", safe_file_stem(&binary.origin.name));
    Ok(OrderFile {
        text: lines::merged(lists.own.unwrap_or_default(), names, image.arch),
        descriptors: total,
        named,
        slots: slots.names.iter().collect::<FxHashSet<_>>().len() as u64,
        predicted_scan_pages: predicted,
        code_pages,
        notes: notes.into_iter().flatten().collect(),
        settings: settings::settings(&file_name, linker, image),
        file_name,
    })
}

/// An image's name comes from the drop, and goes into a file name and a command line.
fn safe_file_stem(name: &str) -> String {
    let is_safe = |character: char| character.is_alphanumeric() || "._-+".contains(character);
    let stem = name.replace(|character| !is_safe(character), "_");
    if stem.starts_with(['.', '-']) { format!("_{stem}") } else { stem }
}

/// Descriptors or slots in record order, and the names of those that have one.
#[derive(Default)]
struct Atoms {
    seen: FxHashSet<Address>,
    named: FxHashSet<Address>,
    names: Vec<String>,
}

impl Atoms {
    fn offer(&mut self, address: Address, name: impl FnOnce() -> Option<String>) {
        if let Some(name) = self.seen.insert(address).then(name).flatten() {
            self.named.insert(address);
            self.names.push(name);
        }
    }
}

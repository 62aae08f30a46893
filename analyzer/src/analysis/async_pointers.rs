//! Which functions are async, by their async function pointers.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::Subject;
use crate::code::Decoder;
use crate::image::Address;
use crate::job::runs_of;
use crate::swift::async_pointer::{self, AsyncPointer};

/// The async function pointers of an image, one for each entry, by the entry's address.
pub struct Pointers {
    /// Those that describe a function of their own.
    pub by_entry: Vec<AsyncPointer>,
    /// The entry of every record, by the record's address. Functions with the same code share an entry.
    pub entries: FxHashMap<Address, Address>,
}

/// Finds the async function pointers, with or without symbols. This decodes only the entries.
pub async fn pointers(subject: Subject<'_>) -> Rc<Pointers> {
    subject.binary.cached(find_pointers(subject)).await
}

async fn find_pointers(subject: Subject<'_>) -> Pointers {
    let Subject { binary, image, job, .. } = subject;
    let bounds = subject.bounds().await;
    let mut candidates = Vec::new();
    for section in image.sections().iter().filter(|section| AsyncPointer::may_be_in(section)) {
        job.checkpoint("Finding async functions", 0, 1).await;
        let found = binary.checked("the data", section.address, AsyncPointer::candidates(image, section));
        candidates
            .extend(found.into_iter().flatten().filter(|found| bounds.starting_at(found.entry).is_some()));
        section.release();
    }
    let named_function = |pointer: &AsyncPointer| {
        binary.names.at(pointer.address).find_map(|symbol| async_pointer::function_of(symbol.name))
    };
    // Of the records that share an entry, the best is that of the function whose name the entry goes by.
    candidates.sort_by_cached_key(|pointer| {
        let is_own =
            named_function(pointer).is_some_and(|name| Some(name) == binary.names.first_at(pointer.entry));
        (pointer.entry, std::cmp::Reverse((is_own, pointer.context_bytes)))
    });

    // A private function's record has no symbol, even in an image that is not stripped.
    let groups = candidates.chunk_by(|a, b| a.entry == b.entry);
    let groups = Vec::from_iter(groups.map(|sharing| (named_function(&sharing[0]).is_some(), sharing)));
    let work = |decoder: &mut Decoder<'_>, run: Range<usize>| {
        let real =
            groups[run].iter().filter(|(is_named, it)| *is_named || decoder.is_async_code(it[0].entry));
        Vec::from_iter(real.map(|(_, sharing)| *sharing))
    };
    let mut pointers = Pointers { by_entry: Vec::new(), entries: FxHashMap::default() };
    let take = |real: Vec<&[AsyncPointer]>| {
        for sharing in real {
            pointers.by_entry.push(sharing[0]);
            pointers.entries.extend(sharing.iter().map(|pointer| (pointer.address, pointer.entry)));
        }
    };
    job.in_parallel(
        "Finding async functions",
        &runs_of(groups.len()),
        || subject.decoder(&bounds),
        work,
        take,
    )
    .await;
    pointers
}

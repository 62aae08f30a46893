//! The pages that a conformance scan touches, as linked and once an order file has packed what it reads.

use std::collections::BTreeMap;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use swiftscope_model::{
    Band, BandKind, DescriptorPages, Flow, Ordering, PageFigures, PageGrid, ScanPages, Touch, format,
};

use super::conformances::Record;
use crate::image::{Address, Image, Page, PageSize};
use crate::{Error, Result};

const SLOT_SIZE: u64 = 8;

/// A heatmap with more pages than this is unreadable; 400 MB of constants has 100,000 of 4 KiB.
pub const MOST_PAGES_DRAWN: u64 = 1 << 20;

/// The page size that a user asked for, or the image's own.
pub fn page_size(image: &Image, wanted: Option<u64>) -> Result<PageSize> {
    let Some(wanted) = wanted else { return Ok(image.page_size()) };
    PageSize::new(wanted).ok_or_else(|| {
        Error::Refused(format!(
            "{wanted} is no page size. Give a power of two in bytes, such as 4096 or 16384"
        ))
    })
}

/// Where a linker puts some descriptors or slots, its atoms, when an order file lists them.
#[derive(Default)]
pub struct Packing {
    places: FxHashMap<Address, Address>,
    listed_bytes: u64,
}

impl Packing {
    /// Packs the listed atoms, each once, in the order given, from the start of their own sections.
    /// The others are pushed along by the listed ones that jump ahead of them.
    fn new(
        image: &Image,
        atoms: impl Iterator<Item = (Address, u64)>,
        is_listed: impl Fn(Address) -> bool,
    ) -> Self {
        let mut places = FxHashMap::with_capacity_and_hasher(atoms.size_hint().0, FxBuildHasher);
        let mut cursors: FxHashMap<Address, Address> = FxHashMap::default();
        let (mut listed, mut unlisted) = (Vec::new(), Vec::new());
        for (address, size) in atoms {
            let Some(section) = image.section_at(address).filter(|_| !places.contains_key(&address)) else {
                continue;
            };
            if is_listed(address) {
                let cursor = cursors.entry(section.address).or_insert(section.address);
                places.insert(address, *cursor);
                *cursor = *cursor + size;
                listed.push((address, size));
            } else {
                places.insert(address, address);
                unlisted.push((address, section.end()));
            }
        }
        if !unlisted.is_empty() {
            listed.sort_unstable();
            let mut bytes_before = vec![0];
            listed
                .iter()
                .for_each(|(_, size)| bytes_before.push(bytes_before[bytes_before.len() - 1] + size));
            let listed_before = |limit| bytes_before[listed.partition_point(|(address, _)| *address < limit)];
            for (address, section_end) in unlisted {
                places.insert(address, address + (listed_before(section_end) - listed_before(address)));
            }
        }
        Self { places, listed_bytes: listed.iter().map(|(_, size)| size).sum() }
    }

    /// The descriptors for which `is_listed` holds, in record order.
    pub fn of_descriptors(image: &Image, records: &[Record], is_listed: impl Fn(Address) -> bool) -> Self {
        Self::new(image, records.iter().map(|record| (record.descriptor, record.size.into())), is_listed)
    }

    /// The protocol slots for which `is_listed` holds, in record order.
    pub fn of_slots(image: &Image, records: &[Record], is_listed: impl Fn(Address) -> bool) -> Self {
        Self::new(image, records.iter().filter_map(|record| Some((record.slot?, SLOT_SIZE))), is_listed)
    }

    fn place(&self, address: Address) -> Address {
        self.places.get(&address).copied().unwrap_or(address)
    }
}

/// Where one link puts what a scan reads. By default nothing moves.
#[derive(Default)]
pub struct Placement {
    /// Where the descriptors go.
    pub descriptors: Packing,
    /// Where the protocol slots go.
    pub slots: Packing,
}

impl Placement {
    /// The placement in which everything that an ordering names has moved.
    pub fn ordered(image: &Image, records: &[Record], ordering: Ordering) -> Self {
        let mut placement = Self::default();
        if ordering != Ordering::Before {
            placement.descriptors = Packing::of_descriptors(image, records, |_| true);
        }
        if ordering == Ordering::Slots {
            placement.slots = Packing::of_slots(image, records, |_| true);
        }
        placement
    }

    /// The page on which a record's descriptor starts.
    pub fn descriptor_page(&self, record: &Record, size: PageSize) -> Page {
        self.descriptors.place(record.descriptor).page(size)
    }

    /// The pages that a scan reads for one record: its own, its descriptor's and its slot's.
    pub fn pages_of(&self, record: &Record, size: PageSize) -> impl Iterator<Item = Page> + use<> {
        let slot = record.slot.map(|slot| self.slots.place(slot).page(size));
        [record.address.page(size), self.descriptor_page(record, size)].into_iter().chain(slot)
    }

    /// Each page of a scan, in the order in which they are first read.
    pub fn touches(&self, records: &[Record], size: PageSize) -> Vec<Touch> {
        let mut seen = FxHashSet::default();
        let mut touches = Vec::new();
        for (record, index) in records.iter().zip(0..) {
            let first_read = self.pages_of(record, size).filter(|page| seen.insert(*page));
            touches.extend(first_read.map(|page| Touch { record: index, page: page.0 }));
        }
        touches
    }
}

/// How many atoms go from one page to another, for each section that holds some.
type Moves = BTreeMap<Address, FxHashMap<(Page, Page), u32>>;

/// What a scan reads, and where ordering would put it.
pub struct Scan<'a> {
    image: &'a Image,
    size: PageSize,
    conformances: u64,
    descriptor_bytes: u64,
    descriptors: Moves,
    records: Moves,
    slots: Moves,
}

impl<'a> Scan<'a> {
    /// Follows every record.
    pub fn new(image: &'a Image, records: &[Record], size: PageSize) -> Self {
        let placement = Placement::ordered(image, records, Ordering::Slots);
        let moves = |places: &mut dyn Iterator<Item = (Address, Address)>| {
            let mut moves = Moves::new();
            for (from, to) in places {
                if let Some(section) = image.section_at(from) {
                    *moves
                        .entry(section.address)
                        .or_default()
                        .entry((from.page(size), to.page(size)))
                        .or_default() += 1;
                }
            }
            moves
        };
        Self {
            image,
            size,
            conformances: records.len() as u64,
            descriptor_bytes: placement.descriptors.listed_bytes,
            descriptors: moves(&mut placement.descriptors.places.into_iter()),
            records: moves(&mut records.iter().map(|record| (record.address, record.address))),
            slots: moves(&mut placement.slots.places.into_iter()),
        }
    }

    /// The totals.
    pub fn figures(&self) -> PageFigures {
        let count = |parts: &[(&Moves, bool)]| {
            let pages = parts.iter().flat_map(|(moves, is_packed)| {
                moves
                    .values()
                    .flat_map(FxHashMap::keys)
                    .map(move |(from, to)| if *is_packed { to } else { from })
            });
            pages.collect::<FxHashSet<_>>().len() as u64
        };
        let scan = |descriptors, slots| {
            count(&[(&self.records, false), (&self.descriptors, descriptors), (&self.slots, slots)])
        };
        PageFigures {
            page_size: self.size.bytes(),
            conformances: self.conformances,
            descriptor_bytes: self.descriptor_bytes,
            descriptor_pages: DescriptorPages {
                before: count(&[(&self.descriptors, false)]),
                after: count(&[(&self.descriptors, true)]),
            },
            scan_pages: ScanPages {
                before: scan(false, false),
                after: scan(true, false),
                after_with_slots: scan(true, true),
            },
        }
    }

    /// The totals, and the count on every page of every section that the scan reads from.
    pub fn grid(&self) -> Result<PageGrid> {
        let kinds = [
            (BandKind::Descriptors, &self.descriptors),
            (BandKind::Records, &self.records),
            (BandKind::Slots, &self.slots),
        ];
        let mut budget = MOST_PAGES_DRAWN;
        let mut bands = Vec::new();
        for (kind, sections) in kinds {
            for (start, moves) in sections {
                bands.push(self.band(kind, *start, moves, &mut budget)?);
            }
        }
        Ok(PageGrid { figures: self.figures(), bands })
    }

    fn band(
        &self,
        kind: BandKind,
        start: Address,
        moves: &FxHashMap<(Page, Page), u32>,
        budget: &mut u64,
    ) -> Result<Band> {
        let section = self.image.section_at(start).ok_or(Error::OutOfBounds(start))?;
        let first = start.page(self.size);
        let last = moves.keys().map(|(_, to)| *to).fold(section.end().offset(-1).page(self.size), Page::max);
        let pages = last.0 - first.0 + 1;
        *budget = budget.checked_sub(pages).ok_or_else(|| {
            Error::Refused(format!(
                "the heatmap would have over {} pages. Choose a larger page size",
                format::count(MOST_PAGES_DRAWN)
            ))
        })?;

        let position = |page: Page| page.0.saturating_sub(first.0).min(pages - 1) as u32;
        let mut flows: Vec<_> = moves
            .iter()
            .map(|((from, to), count)| Flow { from: position(*from), to: position(*to), count: *count })
            .collect();
        tiny_sort::stable::sort_by_key(&mut flows, |flow| (flow.from, flow.to));
        let (mut before, mut after) = (vec![0; pages as usize], vec![0; pages as usize]);
        for flow in &flows {
            before[flow.from as usize] += flow.count;
            after[flow.to as usize] += flow.count;
        }
        Ok(Band { kind, section: section.full_name(), first_page: first.0, before, after, flows })
    }
}

//! An address space of pages that come into being when touched, and are copied when a clone writes to them.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::decode::Op;

/// The unit of mapping and copying, in bytes.
pub const PAGE_SIZE: u64 = 4096;
const PAGE: usize = PAGE_SIZE as usize;
const RECENT_PAGES: usize = 256;
const NO_PAGE: (u64, usize) = (u64::MAX, 0);
/// arm64 ignores the top byte of a data address.
const ADDRESS_MASK: u64 = u64::MAX >> 8;

/// What is done to memory, or the most that a range allows: all can be read, and none both written and executed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// A load.
    Read,
    /// A store.
    Write,
    /// The fetch of an instruction.
    Execute,
}

/// An access that the memory refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} {address:#x}", self.action())]
pub struct Fault {
    /// The first byte that was refused.
    pub address: u64,
    /// What was tried.
    pub access: Access,
    /// The access was allowed, but needed a page beyond the limit.
    pub exhausted: bool,
}

impl Fault {
    fn action(&self) -> &'static str {
        match self.access {
            _ if self.exhausted => "no memory is left for",
            Access::Read => "cannot read",
            Access::Write => "cannot write to",
            Access::Execute => "there is no code at",
        }
    }
}

/// Fills a zeroed buffer with the first contents of the memory at an address. The buffer lies within one page.
pub type Backing = Rc<dyn Fn(u64, &mut [u8])>;

/// The instructions of a page, each decoded when it first runs.
pub(crate) type Code = [OnceCell<Op>; PAGE / 4];

#[derive(Clone)]
struct Region {
    pages: Range<u64>,
    access: Access,
    backing: Option<Backing>,
}

#[derive(Clone)]
struct Page {
    number: u64,
    bytes: Rc<[u8; PAGE]>,
    access: Access,
    code: Option<Rc<Code>>,
}

/// An address space.
#[derive(Clone)]
pub struct Memory {
    regions: Vec<Region>,
    pages: Vec<Page>,
    /// From a page's number to its place in `pages`.
    index: FxHashMap<u64, usize>,
    /// The same for the pages used last, by the low bits of the number.
    recent: Box<[(u64, usize); RECENT_PAGES]>,
    /// No page that one of these touches is ever in `recent`, so loads from it take the slow way.
    guards: Vec<Range<u64>>,
    limit: u64,
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            regions: Vec::new(),
            pages: Vec::new(),
            index: FxHashMap::default(),
            recent: Box::new([NO_PAGE; RECENT_PAGES]),
            guards: Vec::new(),
            limit: u64::MAX,
        }
    }
}

macro_rules! integers {
    ($($type:ident $set:ident),*) => {$(
        #[doc = concat!("Reads a `", stringify!($type), "`.")]
        pub fn $type(&self, address: u64) -> Result<$type, Fault> {
            let mut bytes = [0; size_of::<$type>()];
            self.read(address, &mut bytes).map(|()| $type::from_le_bytes(bytes))
        }

        #[doc = concat!("Writes a `", stringify!($type), "`.")]
        pub fn $set(&mut self, address: u64, value: $type) -> Result<(), Fault> {
            self.store(address, value.to_le_bytes())
        }
    )*};
}

impl Memory {
    /// Maps the pages that hold `range`, as zeros. Those that were touched before keep their bytes.
    pub fn map(&mut self, range: Range<u64>, access: Access) {
        self.add_region(range, access, None);
    }

    /// Like [`Self::map`], with contents that are fetched when first needed.
    pub fn map_backed(&mut self, range: Range<u64>, access: Access, backing: Backing) {
        self.add_region(range, access, Some(backing));
    }

    fn add_region(&mut self, range: Range<u64>, access: Access, backing: Option<Backing>) {
        if range.is_empty() {
            return;
        }
        let pages = range.start / PAGE_SIZE..range.end.div_ceil(PAGE_SIZE);
        for page in self.pages.iter_mut().filter(|page| pages.contains(&page.number)) {
            page.access = access;
        }
        self.regions.push(Region { pages, access, backing });
    }

    /// Forgets what was written to the pages that lie wholly in `range`, so that they are no longer resident.
    pub fn discard(&mut self, range: Range<u64>) {
        for number in range.start.div_ceil(PAGE_SIZE)..range.end / PAGE_SIZE {
            let Some(place) = self.index.remove(&number) else { continue };
            self.pages.swap_remove(place);
            self.recent[recent_slot(number * PAGE_SIZE)] = NO_PAGE;
            if let Some(moved) = self.pages.get(place) {
                self.index.insert(moved.number, place);
                self.recent[recent_slot(moved.number * PAGE_SIZE)] = NO_PAGE;
            }
        }
    }

    /// Makes every read of these bytes a fault, whatever their page allows.
    pub fn guard(&mut self, range: Range<u64>) {
        self.guards.push(range);
        self.recent.fill(NO_PAGE);
    }

    /// The guarded range that holds an address.
    pub fn guard_at(&self, address: u64) -> Option<Range<u64>> {
        self.guard_within(address, 1).cloned()
    }

    fn guard_within(&self, address: u64, length: u64) -> Option<&Range<u64>> {
        self.guards.iter().find(|guard| guard.start < address.saturating_add(length) && address < guard.end)
    }

    /// The size of the pages that have been touched.
    pub fn resident(&self) -> u64 {
        self.pages.len() as u64 * PAGE_SIZE
    }

    /// Refuses to let [`Self::resident`] grow past `bytes`.
    pub fn set_limit(&mut self, bytes: u64) {
        self.limit = bytes;
    }

    integers!(u8 set_u8, u16 set_u16, u32 set_u32, u64 set_u64);

    /// Fills `buffer` from `address`.
    pub fn read(&self, address: u64, buffer: &mut [u8]) -> Result<(), Fault> {
        for (address, part) in pieces(address, buffer.len() as u64) {
            let buffer = &mut buffer[part];
            if let Some(guard) = self.guard_within(address, buffer.len() as u64) {
                return Err(refusal(address.max(guard.start), Access::Read));
            }
            if let Some(place) = self.find(address) {
                buffer.copy_from_slice(&self.pages[place].bytes[offset(address)..][..buffer.len()]);
            } else {
                buffer.fill(0);
                if let Some(backing) = &self.region(address, Access::Read)?.backing {
                    backing(address, buffer);
                }
            }
        }
        Ok(())
    }

    /// The `length` bytes at `address`.
    pub fn bytes(&self, address: u64, length: u64) -> Result<Vec<u8>, Fault> {
        if length > self.limit {
            return Err(Fault { address, access: Access::Read, exhausted: true });
        }
        // It grows by the page, so that a wild length meets a fault before it is allocated.
        let mut bytes = Vec::new();
        for (address, part) in pieces(address, length) {
            bytes.resize(part.end, 0);
            self.read(address, &mut bytes[part])?;
        }
        Ok(bytes)
    }

    /// Writes all of `bytes`, or none.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        self.prepare_write(address, bytes.len() as u64)?;
        self.patch(address, bytes)
    }

    /// Writes to mapped memory whatever it allows, as a loader does.
    pub fn patch(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        self.change(address, bytes.len() as u64, &mut |target, part| target.copy_from_slice(&bytes[part]))
    }

    /// Copies between ranges that may overlap.
    pub fn copy(&mut self, to: u64, from: u64, length: u64) -> Result<(), Fault> {
        self.write(to, &self.bytes(from, length)?)
    }

    /// Sets `length` bytes to `byte`.
    pub fn fill(&mut self, address: u64, length: u64, byte: u8) -> Result<(), Fault> {
        self.prepare_write(address, length)?;
        self.change(address, length, &mut |target, _| target.fill(byte))
    }

    #[inline]
    pub(crate) fn load<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Fault> {
        if let Some(place) = self.find_recent(address)
            && let Some(bytes) = self.pages[place].bytes[offset(address)..].first_chunk()
        {
            return Ok(*bytes);
        }
        let mut bytes = [0; N];
        self.touch(address & ADDRESS_MASK, Access::Read)?;
        self.read(address, &mut bytes).map(|()| bytes)
    }

    #[inline]
    pub(crate) fn store<const N: usize>(&mut self, address: u64, bytes: [u8; N]) -> Result<(), Fault> {
        if let Some(place) = self.find_recent(address)
            && let Page { bytes: page, access: Access::Write, .. } = &mut self.pages[place]
            && let Some(target) = Rc::get_mut(page).and_then(|page| page[offset(address)..].first_chunk_mut())
        {
            *target = bytes;
            return Ok(());
        }
        self.write(address, &bytes)
    }

    /// The instructions of the page that holds `address`.
    pub(crate) fn code(&mut self, address: u64) -> Result<Rc<Code>, Fault> {
        let place = self.touch(address, Access::Execute)?;
        let page = &mut self.pages[place];
        if page.access != Access::Execute || !address.is_multiple_of(4) {
            return Err(refusal(address, Access::Execute));
        }
        Ok(page.code.get_or_insert_with(|| Rc::new([const { OnceCell::new() }; _])).clone())
    }

    fn prepare_write(&mut self, address: u64, length: u64) -> Result<(), Fault> {
        pieces(address, length).try_for_each(|(address, _)| {
            let place = self.touch(address, Access::Write)?;
            (self.pages[place].access == Access::Write).then_some(()).ok_or(refusal(address, Access::Write))
        })
    }

    fn change(
        &mut self,
        address: u64,
        length: u64,
        edit: &mut dyn FnMut(&mut [u8], Range<usize>),
    ) -> Result<(), Fault> {
        for (address, part) in pieces(address, length) {
            let place = self.touch(address, Access::Write)?;
            let page = &mut self.pages[place];
            page.code = None;
            edit(&mut Rc::make_mut(&mut page.bytes)[offset(address)..][..part.len()], part);
        }
        Ok(())
    }

    #[inline]
    fn find_recent(&self, address: u64) -> Option<usize> {
        let (number, place) = self.recent[recent_slot(address)];
        (number == address / PAGE_SIZE).then_some(place)
    }

    fn find(&self, address: u64) -> Option<usize> {
        self.find_recent(address).or_else(|| self.index.get(&(address / PAGE_SIZE)).copied())
    }

    fn region(&self, address: u64, access: Access) -> Result<&Region, Fault> {
        let holds = |region: &&Region| region.pages.contains(&(address / PAGE_SIZE));
        self.regions.iter().rfind(holds).ok_or(refusal(address, access))
    }

    /// The place of the page that holds `address`, which is brought in if need be.
    fn touch(&mut self, address: u64, access: Access) -> Result<usize, Fault> {
        let place = self.find(address).map_or_else(|| self.bring_in(address, access), Ok)?;
        if self.guard_within(address - address % PAGE_SIZE, PAGE_SIZE).is_none() {
            self.recent[recent_slot(address)] = (address / PAGE_SIZE, place);
        }
        Ok(place)
    }

    #[cold]
    fn bring_in(&mut self, address: u64, access: Access) -> Result<usize, Fault> {
        let region = self.region(address, access)?;
        if self.resident() >= self.limit {
            return Err(Fault { address, access, exhausted: true });
        }
        let mut bytes = [0; PAGE];
        if let Some(backing) = &region.backing {
            backing(address - address % PAGE_SIZE, &mut bytes);
        }
        let number = address / PAGE_SIZE;
        self.pages.push(Page { number, bytes: Rc::new(bytes), access: region.access, code: None });
        self.index.insert(number, self.pages.len() - 1);
        Ok(self.pages.len() - 1)
    }
}

fn refusal(address: u64, access: Access) -> Fault {
    Fault { address, access, exhausted: false }
}

fn offset(address: u64) -> usize {
    (address % PAGE_SIZE) as usize
}

fn recent_slot(address: u64) -> usize {
    (address / PAGE_SIZE) as usize % RECENT_PAGES
}

/// Cuts an access at the ends of pages: each piece's address, and its place in the whole.
fn pieces(start: u64, length: u64) -> impl Iterator<Item = (u64, Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let address = start.wrapping_add(done) & ADDRESS_MASK;
        let first = done;
        done += (length - done).min(PAGE_SIZE - address % PAGE_SIZE);
        (done > first).then_some((address, first as usize..done as usize))
    })
}

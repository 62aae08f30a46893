//! What never changes during a run: where each image is, and what its imports are bound to.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_cpu::{Access, Fault};
use swiftscope_model::ImageId;

use super::host::Host;
use super::types::Records;
use super::{Outcome, limits};
use crate::code::Bounds;
use crate::image::{Address, Image, Pointer};

/// Where images go that cannot stay where they were linked. Darwin takes a pointer below 4 GiB for an enum's case.
pub const SLID_IMAGES: Range<u64> = 0x2_0000_0000..0xd_0000_0000;
/// What the runtime makes and never frees: metadata, witness tables and text.
pub const ARENA: Range<u64> = 0xe_0000_0000..0xe_1000_0000;
/// The addresses of modelled functions and of missing imports. Nothing is mapped there.
pub const HOST: Range<u64> = 0x10_0000_0000..0x20_0000_0000;
/// Addresses are never reused, so that each names one block for the whole run.
pub const HEAP: Range<u64> = 0x6000_0000_0000..0x7000_0000_0000;
/// The one thread's stack.
pub const STACK: Range<u64> = 0x7fff_0000_0000 - limits::STACK_BYTES..0x7fff_0000_0000;

/// An image in memory.
pub struct Loaded {
    /// None for the standard library, which is no part of the app.
    pub id: Option<ImageId>,
    pub image: Rc<Image>,
    pub bounds: Rc<Bounds>,
    pub slide: u64,
    pub range: Range<u64>,
    /// What the loader bound each of its imports to.
    pub bound: RefCell<FxHashMap<String, u64>>,
}

impl Loaded {
    /// Where an address of the file is in memory.
    pub fn at(&self, address: Address) -> u64 {
        (address + self.slide).0
    }

    /// The same, with 0 for none.
    pub fn optional(&self, address: Option<Address>) -> u64 {
        address.map_or(0, |address| self.at(address))
    }

    /// What a pointer of the file holds in memory.
    pub fn value_of(&self, pointer: Pointer<'_>) -> u64 {
        match pointer {
            Pointer::Null => 0,
            Pointer::Local(address) => self.at(address),
            Pointer::Import { name, addend } => {
                self.bound.borrow().get(name).map_or(0, |address| address.wrapping_add_signed(addend))
            }
        }
    }
}

/// The images of one process, with the modelled library and runtime.
pub struct Program {
    /// The image that is run, then those of the app that it links.
    pub own: Vec<Loaded>,
    pub library: Loaded,
    /// The code of the app's images, without their stubs.
    pub own_code: Vec<Range<u64>>,
    pub host: Host,
    pub records: Records,
}

impl Program {
    pub fn images(&self) -> impl Iterator<Item = &Loaded> {
        self.own.iter().chain([&self.library])
    }

    /// Whether the program was built for Apple's systems, and so has their ABI.
    pub fn is_darwin(&self) -> bool {
        self.own[0].image.is_macho()
    }

    pub fn is_own_code(&self, address: u64) -> bool {
        self.own_code.iter().any(|code| code.contains(&address))
    }

    pub fn starts_function(&self, address: u64) -> bool {
        self.place(address).is_ok_and(|(loaded, address)| loaded.bounds.starting_at(address).is_some())
    }

    /// The image that holds an address, and the address in its file.
    pub fn place(&self, address: u64) -> Outcome<(&Loaded, Address)> {
        let loaded = self.images().find(|loaded| loaded.range.contains(&address));
        let loaded = loaded.ok_or(Fault { address, access: Access::Read, exhausted: false })?;
        Ok((loaded, Address(address.wrapping_sub(loaded.slide))))
    }

    /// Where the standard library has a symbol.
    pub fn library_symbol(&self, name: &str) -> Option<u64> {
        self.library.image.export(name).map(|address| self.library.at(address))
    }
}

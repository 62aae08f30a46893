//! The metadata of closure contexts and boxes, and the capture descriptors that it points at.
//!
//! Defined by `CaptureDescriptor` in `RemoteInspection/Records.h`,
//! and `TargetHeapLocalVariableMetadata` in `ABI/Metadata.h`.

use super::metadata::kind::HEAP_LOCAL_VARIABLE;
use super::sections::SwiftSection;
use crate::Result;
use crate::image::{Address, Image, Pointer, Section};

/// The words of a record: destructor, null, kind, offset of the first element, capture descriptor.
const RECORD_WORDS: usize = 5;
/// Code refers to a record by the address of its kind.
const ADDRESS_POINT: u64 = 16;

/// The `(any Actor)?` that starts the context of an `@isolated(any)` function (`lib/IRGen/GenFunc.cpp`).
pub const ISOLATION_BYTES: u64 = 16;

/// The metadata of a heap context or a box. It has no symbol, and no section lists it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeapMetadata {
    /// What code passes to `swift_allocObject`.
    pub address: Address,
    /// The function that releases the captures and frees the object.
    pub destructor: Address,
    /// None if reflection was off, or an opened existential is captured.
    pub descriptor: Option<Address>,
}

impl HeapMetadata {
    /// Whether a section can hold such records, which are constant but need fixups.
    pub fn may_be_in(section: &Section) -> bool {
        section.segment != "__TEXT" && matches!(&*section.name, "__const" | ".data.rel.ro")
    }

    /// The records in a section, by address.
    pub fn find(image: &Image, section: &Section) -> Result<Vec<Self>> {
        let mut reader = image.at(section.address)?;
        let start = reader.align(8)?.address();
        let windows = reader.rest().as_chunks::<8>().0.windows(RECORD_WORDS).zip(0u64..);
        let candidates = windows.filter(|(words, _)| {
            u64::from_le_bytes(words[2]) == HEAP_LOCAL_VARIABLE
                && words[1] == [0; 8]
                && words[3][4..] == [0; 4]
        });
        Ok(candidates.filter_map(|(_, index)| Self::at(image, start + index * 8 + ADDRESS_POINT)).collect())
    }

    fn at(image: &Image, address: Address) -> Option<Self> {
        let destructor = image.pointer(Address(address.0.checked_sub(ADDRESS_POINT)?)).ok()?.local()?;
        image.section_at(destructor).filter(|section| section.is_code)?;
        let descriptor = match image.pointer(address + 16).ok()? {
            Pointer::Null => None,
            Pointer::Local(target) if SwiftSection::Captures.of(image).any(|it| it.contains(target)) => {
                Some(target)
            }
            _ => return None,
        };
        Some(Self { address, destructor, descriptor })
    }
}

/// What a context or a box holds. It names neither the variables nor the closure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CaptureDescriptor {
    /// The mangled name of each capture's type, in order.
    pub types: Vec<Address>,
    /// How many words of generic arguments come before the captures.
    pub bindings: u32,
    /// The mangled name of the generic parameter whose metadata a binding is, with that binding's position.
    /// The other bindings are witness tables or pack lengths.
    pub parameters: Vec<(Address, u32)>,
}

impl CaptureDescriptor {
    /// Reads the descriptor at an address.
    pub fn read(image: &Image, address: Address) -> Result<Self> {
        let mut reader = image.at(address)?;
        let (captures, sources, bindings) = (reader.u32()?, reader.u32()?, reader.u32()?);
        let types = reader.records(captures, 4)?.map(|mut record| record.required_relative());
        let types = types.collect::<Result<_>>()?;
        let parameters = reader.records(sources, 8)?.filter_map(|mut record| {
            let (parameter, source) = (record.relative().ok()??, record.relative().ok()??);
            Some((parameter, image.text(source).ok()?.strip_prefix('B')?.parse().ok()?))
        });
        Ok(Self { types, bindings, parameters: parameters.collect() })
    }
}

//! Where an image keeps the records that layout needs and that nothing points at.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use swiftscope_demangle::Type;

use super::SpareBits;
use crate::image::{Address, Image, Reader, Section};
use crate::swift::associated_types::AssociatedTypes;
use crate::swift::builtin::{BuiltinRecord, MultiPayloadRecord};
use crate::swift::fields::FieldDescriptor;
use crate::swift::metadata::{self, ValueWitnesses};
use crate::swift::sections::{self, SwiftSection};
use crate::swift::type_descriptor::TypeDescriptor;
use crate::swift::{context, mangled};
use crate::{Result, Subject, job};

const TASK: &str = "Reading type metadata";
/// The sections that hold metadata, in Mach-O and in ELF.
const DATA_SECTIONS: [&str; 6] =
    ["__const", "__data", "__objc_data", "__auth_const", ".data.rel.ro", ".data"];

/// How a record names a type. Private types can share a name, and imported ones can lack a descriptor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Descriptor(Address),
    Name(String),
}

impl Key {
    fn at(image: &Image, name: Address) -> Result<Self> {
        let tree = mangled::type_at(image, name)?;
        Ok(match tree.root().as_type() {
            Type::Nominal(nominal) => match nominal.token.filter(|_| !nominal.is_imported) {
                Some(token) => Self::Descriptor(Address(token)),
                None => Self::Name(nominal.name),
            },
            _ => Self::Name(context::nominal_name(&tree)),
        })
    }
}

/// An image's reflection records and static metadata, by type.
#[derive(Default)]
pub(super) struct Catalog {
    /// The address point of the finished metadata for each descriptor that has any.
    pub metadata: FxHashMap<Address, Address>,
    pub builtins: FxHashMap<Key, ValueWitnesses>,
    pub common_spare_bits: FxHashMap<Key, SpareBits>,
    /// Where each conformance's record of associated types is.
    pub associated_types: FxHashMap<Key, Vec<Address>>,
    pub objc_protocols: FxHashSet<String>,
    pub noncopyable: FxHashSet<Address>,
}

impl Catalog {
    pub async fn of(subject: Subject<'_>) -> Rc<Self> {
        let cell = subject.binary.shared::<OnceCell<Rc<Self>>>();
        if let Some(catalog) = cell.get() {
            return Rc::clone(catalog);
        }
        let mut catalog = Self::default();
        catalog.read_reflection(subject).await;
        catalog.find_metadata(subject).await;
        Rc::clone(cell.get_or_init(|| Rc::new(catalog)))
    }

    /// For another image, in the middle of a layout, where there is no yielding.
    pub fn at_once(subject: Subject<'_>) -> Rc<Self> {
        job::drive(Self::of(subject), || ())
    }

    async fn read_reflection(&mut self, subject: Subject<'_>) {
        let image = subject.image;
        each_record(subject, SwiftSection::Builtins, BuiltinRecord::read, |record| {
            self.builtins.insert(Key::at(image, record.ty)?, record.layout);
            Ok(())
        })
        .await;
        each_record(subject, SwiftSection::MultiPayloadEnums, MultiPayloadRecord::read, |record| {
            let bits = SpareBits::from_bytes(record.mask_offset, record.mask);
            self.common_spare_bits.insert(Key::at(image, record.ty)?, bits);
            Ok(())
        })
        .await;
        let located = |reader: &mut Reader<'_>| Ok((reader.address(), AssociatedTypes::read(reader)?.ty));
        each_record(subject, SwiftSection::AssociatedTypes, located, |(address, ty)| {
            self.associated_types.entry(Key::at(image, ty)?).or_default().push(address);
            Ok(())
        })
        .await;
        each_record(subject, SwiftSection::Fields, FieldDescriptor::read, |descriptor| {
            if let Some(name) = descriptor.ty.filter(|_| descriptor.is_objc_protocol()) {
                self.objc_protocols.insert(context::nominal_name(&mangled::type_at(image, name)?));
            }
            Ok(())
        })
        .await;
        let noncopyable = SwiftSection::NoncopyableTypes.records(image).into_iter().flatten();
        self.noncopyable = noncopyable.filter_map(|record| sections::descriptor_of(record).ok()?).collect();
    }

    async fn find_metadata(&mut self, Subject { binary, image, job, .. }: Subject<'_>) {
        let descriptors: FxHashSet<Address> = binary.type_descriptors().into_iter().collect();
        let holds_metadata = |section: &&Section| {
            section.segment != "__TEXT" && DATA_SECTIONS.contains(&section.name.as_str())
        };
        for section in image.sections().iter().filter(holds_metadata).filter(|_| !descriptors.is_empty()) {
            let Ok(mut reader) = image.at(section.address) else { continue };
            let mut previous = 0;
            while reader.align(8).is_ok() {
                let mut slot = reader;
                let Ok(word) = reader.u64() else { break };
                if slot.address().0.is_multiple_of(1 << 18) {
                    job.checkpoint(TASK, slot.address().0.wrapping_sub(section.address.0), section.size)
                        .await;
                }
                // Resolving a pointer is the slow part, and a kind or a size comes ahead of each descriptor.
                let is_kind_or_size = metadata::may_precede_descriptor(previous);
                previous = word;
                if is_kind_or_size {
                    let address = slot.address();
                    let target = slot.pointer().ok().and_then(|pointer| pointer.local());
                    self.confirm(image, target.filter(|target| descriptors.contains(target)), address);
                }
            }
        }
    }

    fn confirm(&mut self, image: &Image, descriptor: Option<Address>, slot: Address) -> Option<()> {
        let point = metadata::address_point(image, &TypeDescriptor::read(image, descriptor?).ok()?, slot)?;
        self.metadata.entry(descriptor?).or_insert(point);
        Some(())
    }
}

/// Visits a section of records that lie back to back. One whose length cannot be read ends it.
async fn each_record<'a, T>(
    Subject { binary, image, job, .. }: Subject<'a>,
    section: SwiftSection,
    read: impl Fn(&mut Reader<'a>) -> Result<T>,
    mut visit: impl FnMut(T) -> Result<()>,
) {
    const WHAT: &str = "the reflection record";
    for mut reader in binary.checked(WHAT, image.base, section.readers(image)).unwrap_or_default() {
        let total = reader.rest().len();
        for index in 0usize.. {
            if index.is_multiple_of(256) {
                job.checkpoint(TASK, (total - reader.rest().len()) as u64, total as u64).await;
            }
            // Linkers can leave zeros between the records of two objects.
            while reader.rest().starts_with(&[0; 4]) && reader.skip(4).is_ok() {}
            let address = reader.address();
            if reader.rest().is_empty() {
                break;
            }
            let Some(record) = binary.checked(WHAT, address, read(&mut reader)) else { break };
            binary.checked(WHAT, address, visit(record));
        }
    }
}

//! Every Swift table of an image, with its size and what it belongs to, and no names.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use swiftscope_model::ImageId;

use super::{Form, Pointee, Vtable, WitnessTable, naming};
use crate::analysis::conformances;
use crate::image::{Address, Pointer};
use crate::swift::context::{Context, ContextKind};
use crate::swift::protocol::Protocol;
use crate::swift::type_descriptor::TypeDescriptor;
use crate::{Binary, Subject};

/// How many of a protocol's tables are asked for the names of its requirements.
const MOST_TABLES_FOR_NAMES: usize = 12;

/// How large a table is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    /// Its entries.
    pub entries: u32,
    /// How many of those the optimizer emptied.
    pub dead: u32,
    /// Whether those are all: it was readable, and needs no library that was not dropped.
    pub is_complete: bool,
}

/// A class or an actor.
#[derive(Clone, Copy, Debug)]
pub struct ClassEntry {
    /// Its descriptor.
    pub descriptor: Address,
    /// Its superclass's descriptor, if this image has it.
    pub superclass: Option<Address>,
    /// Its vtable's size.
    pub size: Size,
}

/// A protocol, as one image refers to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProtocolKey {
    /// The image defines it there.
    Local(Address),
    /// The image imports it; this numbers its imported protocols.
    Imported(usize),
}

/// A conformance.
#[derive(Clone, Copy, Debug)]
pub struct WitnessEntry {
    /// Its descriptor.
    pub descriptor: Address,
    /// Its type's descriptor, if this image has it.
    pub conforming: Option<Address>,
    /// Its protocol; none if it cannot be read.
    pub protocol: Option<ProtocolKey>,
    /// How its table comes to be.
    pub form: Option<Form>,
    /// Its table's size.
    pub size: Size,
    /// The position of its first record among the conformance records.
    pub record: usize,
}

/// An image's Swift tables.
#[derive(Default)]
pub struct Catalog {
    /// Its classes, in record order.
    pub classes: Vec<ClassEntry>,
    /// Its structs and enums.
    pub value_types: Vec<Address>,
    /// Its protocols, and how many requirements each has.
    pub protocols: Vec<(Address, Size)>,
    /// Its conformances, each once.
    pub witnesses: Vec<WitnessEntry>,
    by_protocol: FxHashMap<ProtocolKey, Vec<Address>>,
    protocol_of: FxHashMap<Address, ProtocolKey>,
    requirement_names: RefCell<FxHashMap<(ImageId, Address), RequirementNames>>,
}

/// The name of each of a protocol's requirements, where anything gives one.
pub type RequirementNames = Rc<[Option<String>]>;

/// Reads every vtable, protocol and witness table once.
pub async fn catalog(subject: Subject<'_>) -> Rc<Catalog> {
    let read = async {
        let mut catalog = Catalog::default();
        catalog.read_types(subject).await;
        catalog.read_witnesses(subject).await;
        for address in subject.binary.protocol_descriptors() {
            let protocol =
                subject.binary.checked("the protocol", address, Protocol::read(subject.image, address));
            let size = protocol.map(|protocol| Size::of(protocol.requirements.iter().map(|_| false), true));
            catalog.protocols.push((address, size.unwrap_or_default()));
        }
        catalog
    };
    subject.binary.cached(read).await
}

impl Size {
    /// The size of a table, from whether each of its entries is dead.
    pub fn of(are_dead: impl Iterator<Item = bool>, is_complete: bool) -> Self {
        let add = |size: Self, is_dead| Self {
            entries: size.entries + 1,
            dead: size.dead + u32::from(is_dead),
            ..size
        };
        are_dead.fold(Self { is_complete, ..Self::default() }, add)
    }
}

impl Catalog {
    async fn read_types(&mut self, subject: Subject<'_>) {
        let Subject { binary, image, job, .. } = subject;
        let descriptors = binary.type_descriptors();
        for (index, &descriptor) in descriptors.iter().enumerate() {
            job.tick("Reading vtables", index, descriptors.len()).await;
            match binary
                .checked("the type", descriptor, Context::read(image, descriptor))
                .map(|context| context.kind)
            {
                Some(ContextKind::Class)
                    if TypeDescriptor::read(image, descriptor).is_ok_and(|it| it.is_foreign_class()) => {}
                Some(ContextKind::Class) => self.classes.push(ClassEntry::read(subject, descriptor)),
                Some(ContextKind::Struct | ContextKind::Enum) => self.value_types.push(descriptor),
                _ => {}
            }
        }
    }

    async fn read_witnesses(&mut self, subject: Subject<'_>) {
        let records = conformances::records(subject).await;
        let (mut seen, mut imports) = (FxHashSet::default(), FxHashMap::default());
        for (record, descriptor) in records.0.iter().map(|record| record.descriptor).enumerate() {
            subject.job.tick("Reading witness tables", record, records.0.len()).await;
            if records.0[record].size == 0 || !seen.insert(descriptor) {
                continue;
            }
            let mut entry = WitnessEntry {
                descriptor,
                conforming: None,
                protocol: None,
                form: None,
                size: Size::default(),
                record,
            };
            if let Some(table) = subject.binary.checked(
                "the witness table",
                descriptor,
                WitnessTable::read(subject, descriptor),
            ) {
                let next_import = imports.len();
                entry.protocol = match table.conformance.protocol() {
                    Ok(Pointer::Local(address)) => Some(ProtocolKey::Local(address)),
                    Ok(Pointer::Import { name, .. }) => {
                        Some(ProtocolKey::Imported(*imports.entry(name).or_insert(next_import)))
                    }
                    _ => None,
                };
                (entry.conforming, entry.form) = (table.local_type(), Some(table.form));
                entry.size =
                    Size::of(table.entries.iter().map(|entry| entry.value.is_dead()), table.is_complete);
            }
            if let Some(protocol) = entry.protocol {
                self.by_protocol.entry(protocol).or_default().push(descriptor);
                self.protocol_of.insert(descriptor, protocol);
            }
            self.witnesses.push(entry);
        }
    }

    /// The descriptors of the conformances to a protocol.
    pub fn conformances_to(&self, protocol: ProtocolKey) -> &[Address] {
        self.by_protocol.get(&protocol).map_or(&[], Vec::as_slice)
    }

    /// The descriptors of the conformances to the same protocol as this one, itself among them.
    pub fn peers_of(&self, conformance: Address) -> &[Address] {
        self.protocol_of.get(&conformance).map_or(&[], |protocol| self.conformances_to(*protocol))
    }

    /// The conformances of a type that this image defines.
    pub fn conformances_of(&self, descriptor: Address) -> impl Iterator<Item = &WitnessEntry> {
        self.witnesses.iter().filter(move |entry| entry.conforming == Some(descriptor))
    }

    /// The descriptors of the classes that inherit from a class, nearest first, up to a limit.
    pub fn descendants(&self, descriptor: Address) -> Vec<Address> {
        // Damaged classes can be their own ancestors.
        let limit = self.classes.len();
        let mut found = vec![descriptor];
        let mut next = 0;
        while let Some(&parent) = found.get(next).filter(|_| found.len() <= limit) {
            found.extend(
                self.classes
                    .iter()
                    .filter(|class| class.superclass == Some(parent))
                    .map(|class| class.descriptor),
            );
            next += 1;
        }
        found.into_iter().skip(1).take(limit).collect()
    }

    /// The names of a table's requirements, which [`WitnessTable::names`] takes as hints.
    pub fn hints_for(&self, table: &WitnessTable<'_>) -> RequirementNames {
        let Some((home, protocol)) = &table.protocol else { return Rc::default() };
        self.name_requirements(table.subject, home.binary, protocol, self.peers_of(table.conformance.address))
    }

    /// The names of a protocol's requirements. Most have none of their own, so witnesses' symbols lend theirs.
    pub fn name_requirements(
        &self,
        subject: Subject<'_>,
        home: &Binary,
        protocol: &Protocol<'_>,
        tables: &[Address],
    ) -> RequirementNames {
        let address = protocol.context.address;
        let find = || {
            let stated = home.checked("the protocol", address, protocol.requirement_names(&home.image));
            let mut names = stated.unwrap_or_else(|| vec![None; protocol.requirements.len()]);
            for (name, requirement) in
                names.iter_mut().zip(&protocol.requirements).filter(|(name, _)| name.is_none())
            {
                *name = naming::declared_name(
                    Pointee::At(home, requirement.address).symbol_ending("Tq").as_deref(),
                );
            }
            for table in tables
                .iter()
                .take(MOST_TABLES_FOR_NAMES)
                .filter_map(|table| WitnessTable::read(subject, *table).ok())
            {
                if names.iter().all(Option::is_some) {
                    break;
                }
                let lent = table.names(&names);
                names.iter_mut().zip(lent).for_each(|(name, lent)| *name = name.take().or(lent.member));
            }
            names.into()
        };
        Rc::clone(self.requirement_names.borrow_mut().entry((home.id, address)).or_insert_with(find))
    }
}

impl ClassEntry {
    fn read(subject: Subject<'_>, descriptor: Address) -> Self {
        let Some(vtable) = subject.binary.checked("the class", descriptor, Vtable::read(subject, descriptor))
        else {
            return Self { descriptor, superclass: None, size: Size::default() };
        };
        let superclass =
            vtable.lineage.superclass().filter(|class| class.subject.binary.id == subject.binary.id);
        let size = Size::of(vtable.slots.iter().map(|slot| slot.code.is_dead()), vtable.is_complete());
        Self { descriptor, superclass: superclass.map(|class| class.address()), size }
    }
}

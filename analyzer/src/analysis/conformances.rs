//! An image's conformance records, and whose they are.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::image::{Address, Image, Pointer};
use crate::swift::conformance::{Conformance, TypeReference};
use crate::swift::context;
use crate::swift::sections::SwiftSection;
use crate::{Part, Result, Subject};

/// What stands in lists and counts for a module or protocol that the binary does not name.
pub const UNKNOWN: &str = swiftscope_model::Row::UNKNOWN;

/// One non-null record, with what a scan reads for it.
#[derive(Clone, Copy, Debug)]
pub struct Record {
    /// Where the record is.
    pub address: Address,
    /// Its descriptor. A few records share one.
    pub descriptor: Address,
    /// The descriptor's size; 0 if it cannot be read.
    pub size: u32,
    /// The slot that holds its protocol's address.
    pub slot: Option<Address>,
}

/// The records, in the order in which they are scanned.
pub struct Records(pub Vec<Record>);

/// Reads the records and the descriptors, and nothing that those point at.
pub async fn records(subject: Subject<'_>) -> Rc<Records> {
    let Subject { binary, image, job, .. } = subject;
    let read = async {
        let section = SwiftSection::Conformances;
        let total = section.of(image).map(|section| (section.size / 4) as usize).sum();
        let readers = binary.checked_in(
            Part::Conformances,
            "the conformance records",
            image.base,
            section.records(image),
        );
        let mut records = Vec::new();
        for (index, mut reader) in readers.into_iter().flatten().enumerate() {
            job.tick("Reading conformances", index, total).await;
            let address = reader.address();
            let Ok(Some(descriptor)) = reader.relative() else { continue };
            let conformance = binary.checked_in(
                Part::Conformances,
                "the conformance record",
                address,
                Conformance::read(image, descriptor),
            );
            let (size, slot) = conformance.map_or((0, None), |read| (read.size, read.protocol_slot));
            records.push(Record { address, descriptor, size, slot });
        }
        Records(records)
    };
    binary.cached(read).await
}

/// A name that conformances share, and how many do.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Tally {
    /// The module or protocol.
    pub name: String,
    /// Its conformance records.
    pub count: u64,
}

/// Records sorted into named groups.
#[derive(Default)]
pub struct Groups {
    /// The groups, in the order in which they first occur.
    pub tallies: Vec<Tally>,
    of_record: Vec<u32>,
    by_name: FxHashMap<String, u32>,
}

impl Groups {
    /// The position among `tallies` of the group of the record at that position.
    pub fn group_of(&self, record: usize) -> usize {
        self.of_record[record] as usize
    }

    /// The name of that group.
    pub fn name_of(&self, record: usize) -> &str {
        &self.tallies[self.group_of(record)].name
    }

    fn add(&mut self, name: &str) {
        let group = self.by_name.get(name).copied().unwrap_or_else(|| {
            let group = self.tallies.len() as u32;
            self.by_name.insert(name.into(), group);
            self.tallies.push(Tally { name: name.into(), count: 0 });
            group
        });
        self.tallies[group as usize].count += 1;
        self.of_record.push(group);
    }
}

/// The module and protocol of each of the [`Records`].
#[derive(Default)]
pub struct Attribution {
    /// By the module that declares the conformance.
    pub modules: Groups,
    /// By the protocol's qualified name.
    pub protocols: Groups,
}

/// Follows each descriptor to its protocol and its module.
pub async fn attribution(subject: Subject<'_>) -> Rc<Attribution> {
    let Subject { binary, image, job, .. } = subject;
    let attribute = async {
        let records = records(subject).await;
        let mut attribution = Attribution::default();
        let mut reader = Attributor { image, protocols: FxHashMap::default(), last_type: None };
        for (index, record) in records.0.iter().enumerate() {
            job.tick("Naming conformances", index, records.0.len()).await;
            let found = (record.size > 0).then(|| reader.module_and_protocol(record.descriptor));
            let found = found.and_then(|found| {
                binary.checked_in(Part::Conformances, "the conformance record", record.address, found)
            });
            let (module, protocol) = found.unwrap_or_default();
            attribution.modules.add(module.unwrap_or(UNKNOWN));
            attribution.protocols.add(protocol.unwrap_or(UNKNOWN));
        }
        attribution
    };
    binary.cached(attribute).await
}

struct Attributor<'a> {
    image: &'a Image,
    protocols: FxHashMap<Pointer<'a>, Option<String>>,
    /// A type's conformances follow each other.
    last_type: Option<(Address, Option<&'a str>)>,
}

impl<'a> Attributor<'a> {
    /// The declaring module is the retroactive context, else the type's if this image defines the type,
    /// else the protocol's.
    fn module_and_protocol(&mut self, descriptor: Address) -> Result<(Option<&str>, Option<&str>)> {
        let conformance = Conformance::read(self.image, descriptor)?;
        let declared = match conformance.retroactive_module()?.local() {
            Some(module) => context::module_of(self.image, module)?,
            None => self.module_of_type(conformance.conforming_type()?)?,
        };
        let protocol = conformance.protocol()?;
        let protocol = match self.protocols.entry(protocol) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(new) => {
                new.insert(context::name_of(self.image, protocol)?)
            }
        };
        let protocol = protocol.as_deref();
        Ok((declared.or_else(|| Some(protocol?.split_once('.')?.0)), protocol))
    }

    fn module_of_type(&mut self, conforming: TypeReference<'a>) -> Result<Option<&'a str>> {
        let Some(descriptor) = conforming.local_descriptor() else { return Ok(None) };
        if let Some((_, module)) = self.last_type.filter(|(last, _)| *last == descriptor) {
            return Ok(module);
        }
        // An image holds a descriptor for each C type that it uses, but does not define them.
        let module = context::module_of(self.image, descriptor)?.filter(|module| *module != "__C");
        self.last_type = Some((descriptor, module));
        Ok(module)
    }
}

/// The qualified name of a record's type.
pub fn type_name(subject: Subject<'_>, record: &Record) -> String {
    let read = || {
        subject.binary.name_of_type(Conformance::read(subject.image, record.descriptor)?.conforming_type()?)
    };
    let name = (record.size > 0).then(read).and_then(|name| {
        subject.binary.checked_in(Part::Conformances, "the conformance record", record.address, name)
    });
    name.flatten().unwrap_or_else(|| UNKNOWN.into())
}

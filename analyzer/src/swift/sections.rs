//! The sections that list an image's Swift records.
//!
//! Defined by `ABI/ObjectFile.h`.

use crate::Result;
use crate::image::{Address, Image, Reader, Section};

/// A section of Swift metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwiftSection {
    /// Pointers to conformance descriptors.
    Conformances,
    /// Pointers to protocol descriptors.
    Protocols,
    /// Pointers to type descriptors.
    Types,
    /// The same for noncopyable types, which older runtimes must not see.
    NoncopyableTypes,
    /// Field descriptors.
    Fields,
    /// Layouts that cannot be computed from fields.
    Builtins,
    /// The spare bits of multi-payload enums.
    MultiPayloadEnums,
    /// What each conformance's associated types are.
    AssociatedTypes,
    /// What closures and boxes capture.
    Captures,
    /// Mangled type names.
    TypeNames,
    /// A pointer to a program's `main`.
    Entry,
}

impl SwiftSection {
    /// The sections of that name. An ELF linker keeps apart those whose flags differ.
    pub fn of(self, image: &Image) -> impl Iterator<Item = &Section> {
        let (macho, elf) = match self {
            Self::Conformances => ("__swift5_proto", "swift5_protocol_conformances"),
            Self::Protocols => ("__swift5_protos", "swift5_protocols"),
            Self::Types => ("__swift5_types", "swift5_type_metadata"),
            Self::NoncopyableTypes => ("__swift5_types2", "swift5_type_metadata_2"),
            Self::Fields => ("__swift5_fieldmd", "swift5_fieldmd"),
            Self::Builtins => ("__swift5_builtin", "swift5_builtin"),
            Self::MultiPayloadEnums => ("__swift5_mpenum", "swift5_mpenum"),
            Self::AssociatedTypes => ("__swift5_assocty", "swift5_assocty"),
            Self::Captures => ("__swift5_capture", "swift5_capture"),
            Self::TypeNames => ("__swift5_typeref", "swift5_typeref"),
            Self::Entry => ("__swift5_entry", "swift5_entry"),
        };
        let name = if image.is_macho() { macho } else { elf };
        image.sections().iter().filter(move |section| section.name == name)
    }

    /// A reader over each of those sections.
    pub fn readers(self, image: &Image) -> Result<Vec<Reader<'_>>> {
        self.of(image).map(|section| image.at(section.address)).collect()
    }

    /// A reader for each 4-byte record of those sections.
    pub fn records(self, image: &Image) -> Result<impl Iterator<Item = Reader<'_>>> {
        let sections = self.readers(image)?.into_iter().map(|mut reader| {
            let count = u32::try_from(reader.rest().len() / 4).unwrap_or(u32::MAX);
            reader.records(count, 4)
        });
        Ok(sections.collect::<Result<Vec<_>>>()?.into_iter().flatten())
    }
}

/// The sections of Swift metadata for the stable ABI.
pub fn stable_sections(image: &Image) -> impl Iterator<Item = &Section> {
    image.sections().iter().filter(|section| section.name.trim_start_matches('_').starts_with("swift5_"))
}

/// Whether the image was compiled by Swift 4 or earlier, whose metadata has another format.
pub fn predates_stable_abi(image: &Image) -> bool {
    let is_old = |section: &Section| {
        let name = section.name.trim_start_matches(['_', '.']);
        ["swift1_", "swift2_", "swift3_", "swift4_"].iter().any(|prefix| name.starts_with(prefix))
            && !name.ends_with("autolink_entries")
    };
    // Swift 4.2 already used some `swift5` names, beside a version in the Objective-C image info.
    let swift_version = image.section("__objc_imageinfo").and_then(|info| info.data().ok()?.get(5).copied());
    matches!(swift_version, Some(1..=6))
        || image.sections().iter().any(is_old) && stable_sections(image).next().is_none()
}

/// The descriptor that a type or protocol record points at; none if it is null or imported.
pub fn descriptor_of(mut record: Reader<'_>) -> Result<Option<Address>> {
    Ok(record.indirectable_tagged(2)?.0.local())
}

/// How many conformance records are not null.
pub fn count_conformances(image: &Image) -> Result<u64> {
    Ok(SwiftSection::Conformances.records(image)?.filter(|record| record.rest() != [0; 4]).count() as u64)
}

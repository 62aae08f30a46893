//! The sections that list an image's Objective-C records.

use crate::Result;
use crate::image::{Image, Reader};

/// A section of 8-byte pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjcSection {
    /// To classes.
    Classes,
    /// To categories.
    Categories,
    /// To categories on Swift classes that are built at run time.
    StubCategories,
    /// To the classes that are set up as the image loads, as those with a `+load` are.
    NonLazyClasses,
    /// To such categories.
    NonLazyCategories,
    /// To protocols.
    Protocols,
    /// To the names of the selectors that code and relative method lists use.
    SelectorReferences,
}

impl ObjcSection {
    /// A reader for each pointer in that section.
    pub fn slots(self, image: &Image) -> Result<Vec<Reader<'_>>> {
        let name = match self {
            Self::Classes => "__objc_classlist",
            Self::Categories => "__objc_catlist",
            Self::StubCategories => "__objc_catlist2",
            Self::NonLazyClasses => "__objc_nlclslist",
            Self::NonLazyCategories => "__objc_nlcatlist",
            Self::Protocols => "__objc_protolist",
            Self::SelectorReferences => "__objc_selrefs",
        };
        let Some(section) = image.section(name) else { return Ok(Vec::new()) };
        let count = u32::try_from(section.size / 8).unwrap_or(u32::MAX);
        Ok(image.at(section.address)?.records(count, 8)?.collect())
    }
}

//! An image's names: its own symbols, or those of its dSYM, link map or unstripped build.

use std::cell::OnceCell;
use std::rc::Rc;

use super::link_map::{InputSection, LinkMap};
use super::scan::Candidate;
use crate::Result;
use crate::image::{Address, FileKind, Image, Symbol, Symbols};

/// A file that may hold names for an image.
pub(super) struct NameSource {
    pub path: String,
    /// One for each slice.
    pub tables: Vec<NameTable>,
}

pub(super) enum NameTable {
    Image(Image),
    LinkMap(LinkMap),
}

impl NameSource {
    pub(super) fn from_slices(path: String, slices: Vec<Candidate>) -> Self {
        Self { path, tables: slices.into_iter().map(|slice| NameTable::Image(slice.image)).collect() }
    }

    pub(super) fn kind(&self) -> &'static str {
        match self.tables.first().and_then(NameTable::image) {
            None => "a link map",
            Some(image) if image.kind != FileKind::DebugInfo => "a build",
            Some(image) if image.is_macho() => "a dSYM",
            Some(_) => "a debug file",
        }
    }

    pub(super) fn uuids(&self) -> Vec<String> {
        self.tables.iter().filter_map(|table| table.image()?.uuid.clone()).collect()
    }
}

impl NameTable {
    pub(super) fn describes(&self, image: &Image) -> bool {
        match self {
            Self::Image(other) => is_same_build(image, other),
            Self::LinkMap(map) => map.describes(image),
        }
    }

    fn image(&self) -> Option<&Image> {
        if let Self::Image(image) = self { Some(image) } else { None }
    }

    fn symbols(&self) -> Result<&Symbols> {
        match self {
            Self::Image(image) => image.symbols(),
            Self::LinkMap(map) => Ok(&map.symbols),
        }
    }
}

/// Whether two files come from one link. Stripping keeps the UUID and every loaded section.
pub(super) fn is_same_build(one: &Image, other: &Image) -> bool {
    let layout = |section: &crate::image::Section| (section.address, section.size);
    let records = |image| crate::swift::sections::SwiftSection::Conformances.readers(image).ok()?.pop();
    one.arch == other.arch
        && match (&one.uuid, &other.uuid) {
            (Some(uuid), Some(other)) => uuid == other,
            // A relink with an order file has the same sections, but its records point elsewhere.
            _ => {
                one.sections().iter().map(layout).eq(other.sections().iter().map(layout))
                    && (other.kind == FileKind::DebugInfo
                        || records(one).map(|reader| reader.rest())
                            == records(other).map(|reader| reader.rest()))
            }
        }
}

/// The best names that there are for one image. No table is read until a name is asked for.
#[derive(Clone)]
pub struct Names {
    image: Rc<Image>,
    supplied: Vec<(String, Rc<NameTable>)>,
    /// The position in `supplied` of the table in use; none for the image's own.
    fullest: OnceCell<Option<usize>>,
}

impl Names {
    pub(super) fn new(image: Image) -> Self {
        Self { image: Rc::new(image), supplied: Vec::new(), fullest: OnceCell::new() }
    }

    pub(super) fn add(&mut self, path: &str, table: Rc<NameTable>) {
        self.supplied.retain(|(known, _)| known != path);
        self.supplied.push((path.into(), table));
        self.fullest.take();
    }

    pub(crate) fn image(&self) -> &Rc<Image> {
        &self.image
    }

    /// The paths of the files that were dropped for their names.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.supplied.iter().map(|(path, _)| path.as_str())
    }

    /// The fullest symbol table, if any can be read.
    pub fn symbols(&self) -> Option<&Symbols> {
        let fullest = self.fullest.get_or_init(|| {
            let sizes = self.supplied.iter().map(|(_, table)| table.symbols().map_or(0, Symbols::len));
            let (position, size) = sizes.enumerate().max_by_key(|(_, size)| *size)?;
            (size > self.image.symbols().map_or(0, Symbols::len)).then_some(position)
        });
        fullest.map_or_else(|| self.image.symbols(), |position| self.supplied[position].1.symbols()).ok()
    }

    /// Whether what was supplied gives more symbols than `other` has, or DWARF where it has none.
    pub(crate) fn exceed(&self, other: &Self) -> bool {
        let count = |names: &Self| names.symbols().map_or(0, Symbols::len);
        !self.supplied.is_empty()
            && (self.debug_image().is_some() && other.debug_image().is_none() || count(self) > count(other))
    }

    /// Every symbol, by address.
    pub fn iter(&self) -> impl Iterator<Item = Symbol<'_>> {
        self.symbols().into_iter().flat_map(Symbols::iter)
    }

    /// The symbols at an address.
    pub fn at(&self, address: Address) -> impl Iterator<Item = Symbol<'_>> {
        self.symbols().into_iter().flat_map(move |symbols| symbols.at(address))
    }

    /// The alphabetically first name at an address.
    pub fn first_at(&self, address: Address) -> Option<&str> {
        self.symbols()?.first_at(address)
    }

    /// The sections of code that an ELF was linked from, by address. Only its link map has them.
    pub fn code_sections(&self) -> Option<&[InputSection]> {
        self.supplied.iter().find_map(|(_, table)| match &**table {
            NameTable::LinkMap(map) if !map.code_sections.is_empty() => Some(&*map.code_sections),
            _ => None,
        })
    }

    /// The image that holds DWARF for this one: its dSYM, an unstripped build, or itself.
    pub fn debug_image(&self) -> Option<&Image> {
        let mut images = self.supplied.iter().filter_map(|(_, table)| table.image()).chain([&*self.image]);
        images.find(|image| {
            image.section(if image.is_macho() { "__debug_info" } else { ".debug_info" }).is_some()
        })
    }

    /// Why a table that has been asked for could not be read.
    pub(crate) fn problems(&self) -> impl Iterator<Item = String> {
        let tables = self.fullest.get().into_iter().flat_map(|_| {
            let supplied = self.supplied.iter().map(|(path, table)| (path.as_str(), table.symbols()));
            supplied.chain([("the image", self.image.symbols())])
        });
        tables.filter_map(|(path, symbols)| Some(format!("the symbols of {path}: {}", symbols.err()?)))
    }
}

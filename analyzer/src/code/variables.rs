//! The variables that DWARF places in a function's memory.

use std::ops::Range;

use gimli::{AttributeValue, Operation, UnitRef};
use swiftscope_demangle::{Ownership, Tree, Type};

use super::dwarf::{self, Bytes, Entry, MOST_REFERENCES, ranges};
use super::{Machine, Register};
use crate::Result;
use crate::image::{Address, Image};

pub(super) const MOST_VARIABLES: usize = 4096;
const MOST_TYPE_ARGUMENTS: usize = 8;

/// What a variable's place is counted from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// A register.
    Register(Register),
    /// The top of the frame.
    Top,
}

/// A variable or a parameter at one place in memory.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// The name of its type, which may be mangled.
    pub type_name: Option<String>,
    /// The size of its type, if DWARF states it.
    pub bytes: Option<u64>,
    /// What its place is counted from.
    pub base: Base,
    /// How far from there.
    pub offset: i64,
    /// Whether that place holds only its address.
    pub is_indirect: bool,
    /// The code in which it is there.
    pub live: Vec<Range<Address>>,
}

/// The variables of the function that starts at an address, with those of code that is inlined into it.
pub fn of(debug: &Image, function: Address) -> Result<Vec<Variable>> {
    in_unit_of(debug, function, |reader| reader.variables(function))
}

/// The names of the parameters of the function with that symbol, which is compiled with the code at `beside`.
pub fn parameters(debug: &Image, beside: Address, symbol: &str) -> Result<Vec<String>> {
    in_unit_of(debug, beside, |reader| reader.parameters(symbol))
}

/// What `read` finds in a unit that holds an address.
pub(super) fn in_unit_of<T: Default>(
    debug: &Image,
    address: Address,
    read: impl Fn(UnitReader<'_, '_>) -> Result<Option<T>>,
) -> Result<T> {
    let mut dwarf = dwarf::load(debug)?;
    dwarf.populate_abbreviations_cache(gimli::AbbreviationsCacheStrategy::Duplicates);
    let (mut headers, mut failure) = (dwarf.units(), None);
    while let Some(header) = headers.next()? {
        // A damaged unit matters only if no other has the address.
        let Ok(unit) = dwarf.unit(header).map_err(|error| failure = Some(error)) else { continue };
        let reader = UnitReader { unit: unit.unit_ref(&dwarf), machine: Machine::of(debug.arch) };
        if ranges(reader.unit.unit_ranges()?)?.iter().any(|range| range.contains(&address))
            && let Some(found) = read(reader)?
        {
            return Ok(found);
        }
    }
    failure.map_or(Ok(T::default()), |error| Err(error.into()))
}

#[derive(Clone, Copy)]
pub(super) struct UnitReader<'a, 'data> {
    pub unit: UnitRef<'a, Bytes<'data>>,
    machine: &'static Machine,
}

/// A base, an offset, and whether the place holds only an address.
type Location = (Base, i64, bool);

impl<'data> UnitReader<'_, 'data> {
    fn variables(self, function: Address) -> Result<Option<Vec<Variable>>> {
        let mut cursor = self.unit.entries();
        let (frame_base, mut scopes) = loop {
            let Some(entry) = cursor.next_dfs()? else { return Ok(None) };
            if entry.tag() == gimli::DW_TAG_subprogram {
                let code = ranges(self.unit.die_ranges(entry)?)?;
                if code.iter().any(|range| range.start == function) {
                    break (self.frame_base(entry), vec![(entry.depth(), code)]);
                }
            }
        };
        let mut variables = Vec::new();
        while let Some(entry) = cursor.next_dfs()?.filter(|_| variables.len() < MOST_VARIABLES) {
            scopes.truncate(scopes.partition_point(|(depth, _)| *depth < entry.depth()));
            let Some((_, scope)) = scopes.last() else { break };
            match entry.tag() {
                gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter => {
                    self.add(entry, frame_base, scope, &mut variables)?;
                }
                gimli::DW_TAG_lexical_block | gimli::DW_TAG_inlined_subroutine => {
                    scopes.push((entry.depth(), ranges(self.unit.die_ranges(entry)?)?));
                }
                // A nested function's variables are in its own frame.
                gimli::DW_TAG_subprogram => scopes.push((entry.depth(), Vec::new())),
                _ => {}
            }
        }
        Ok(Some(variables))
    }

    fn parameters(self, symbol: &str) -> Result<Option<Vec<String>>> {
        let mut cursor = self.unit.entries();
        let depth = loop {
            let Some(entry) = cursor.next_dfs()? else { return Ok(None) };
            let name =
                entry.attr_value(gimli::DW_AT_linkage_name).and_then(|name| self.unit.attr_string(name).ok());
            if entry.has_children() && name.is_some_and(|name| name.slice() == symbol.as_bytes()) {
                break entry.depth();
            }
        };
        let mut names = Vec::new();
        while let Some(entry) =
            cursor.next_dfs()?.filter(|entry| entry.depth() > depth && names.len() < MOST_VARIABLES)
        {
            if entry.depth() == depth + 1 && entry.tag() == gimli::DW_TAG_formal_parameter {
                names.extend(self.describe(entry).name);
            }
        }
        Ok(Some(names))
    }

    fn add(
        &self,
        entry: &Entry<'data>,
        frame_base: Option<Base>,
        scope: &[Range<Address>],
        variables: &mut Vec<Variable>,
    ) -> Result<()> {
        let mut places: Vec<(Location, Vec<Range<Address>>)> = Vec::new();
        match entry.attr_value(gimli::DW_AT_location).filter(|_| !scope.is_empty()) {
            None => {}
            Some(AttributeValue::Exprloc(expression)) => {
                places.extend(self.location(expression, frame_base).map(|place| (place, scope.to_vec())));
            }
            Some(list) => {
                let Some(mut list) = self.unit.attr_locations(list)? else { return Ok(()) };
                while let Some(item) = list.next()?.filter(|_| places.len() < MOST_REFERENCES) {
                    let Some(place) = self.location(item.data, frame_base) else { continue };
                    let range = Address(item.range.begin)..Address(item.range.end);
                    match places.iter_mut().find(|(known, _)| *known == place) {
                        Some((_, live)) => live.push(range),
                        None => places.push((place, vec![range])),
                    }
                }
            }
        }
        if places.is_empty() {
            return Ok(());
        }
        let description = self.describe(entry);
        let Some(name) = description.name else { return Ok(()) };
        variables.extend(places.into_iter().map(|((base, offset, is_indirect), live)| Variable {
            name: name.clone(),
            type_name: description.type_name.clone(),
            bytes: description.bytes,
            base,
            offset,
            is_indirect,
            live,
        }));
        Ok(())
    }

    fn register(&self, register: gimli::Register) -> Option<Base> {
        let own = u8::try_from(register.0).ok().map(Register);
        self.machine.dwarf_order.get(usize::from(register.0)).copied().or(own).map(Base::Register)
    }

    fn frame_base(&self, function: &Entry<'data>) -> Option<Base> {
        let expression = function.attr_value(gimli::DW_AT_frame_base)?.exprloc_value()?;
        match expression.operations(self.unit.encoding()).next().ok()?? {
            Operation::Register { register } => self.register(register),
            Operation::CallFrameCFA => Some(Base::Top),
            _ => None,
        }
    }

    /// Only a whole variable at one offset from one register has a fixed place.
    fn location(
        &self,
        expression: gimli::Expression<Bytes<'data>>,
        frame_base: Option<Base>,
    ) -> Option<Location> {
        let mut operations = expression.operations(self.unit.encoding());
        let (base, offset) = match operations.next().ok()?? {
            Operation::FrameOffset { offset } => (frame_base?, offset),
            Operation::RegisterOffset { register, offset, .. } => (self.register(register)?, offset),
            _ => return None,
        };
        match (operations.next().ok()?, operations.next().ok()?) {
            (None, _) => Some((base, offset, false)),
            (Some(Operation::Deref { .. }), None) => Some((base, offset, true)),
            _ => None,
        }
    }

    /// Follows a variable to its declaration, and on to its type through aliases and qualifiers.
    pub fn describe(&self, entry: &Entry<'data>) -> Description {
        let mut description = Description::default();
        self.gather(entry, false, MOST_REFERENCES, &mut description);
        description
    }

    fn type_arguments(&self, entry: &Entry<'data>) -> Vec<String> {
        let mut arguments = Vec::new();
        let mut read = || {
            let mut tree = self.unit.entries_tree(Some(entry.offset())).ok()?;
            let mut children = tree.root().ok()?.children();
            while arguments.len() < MOST_TYPE_ARGUMENTS {
                let (child, mut argument) =
                    (children.next().ok()??, Description { is_argument: true, ..Description::default() });
                (child.entry().tag() == gimli::DW_TAG_template_type_parameter).then_some(())?;
                self.gather(child.entry(), false, MOST_REFERENCES, &mut argument);
                arguments.push(argument.mangled_type?.name);
            }
            Some(())
        };
        read();
        arguments
    }

    fn gather(
        &self,
        entry: &Entry<'data>,
        is_type: bool,
        references: usize,
        into: &mut Description,
    ) -> Option<()> {
        let text =
            |name| Some(self.unit.attr_string(entry.attr_value(name)?).ok()?.to_string_lossy().into_owned());
        let is_pointer = matches!(entry.tag(), gimli::DW_TAG_pointer_type | gimli::DW_TAG_reference_type);
        let (is_struct, mut is_named) = (entry.tag() == gimli::DW_TAG_structure_type, false);
        if is_type {
            let mangled =
                text(gimli::DW_AT_linkage_name).filter(|name| swiftscope_demangle::is_swift_symbol(name));
            let name = mangled.or_else(|| text(gimli::DW_AT_name));
            let mangled = name.clone().filter(|name| swiftscope_demangle::is_swift_symbol(name));
            // Only the outermost name says that a variable is weak or unowned.
            if let Some(name) =
                mangled.filter(|_| into.mangled_type.as_ref().and_then(MangledType::ownership).is_none())
            {
                let arguments =
                    if is_struct && !into.is_argument { self.type_arguments(entry) } else { Vec::new() };
                into.mangled_type = Some(MangledType { name, arguments });
            }
            is_named = name.is_some();
            into.type_name = into.type_name.take().or(name);
            let stated = entry.attr_value(gimli::DW_AT_byte_size).and_then(|size| size.udata_value());
            into.bytes = into.bytes.or(stated.filter(|bytes| *bytes > 0)).or(is_pointer.then_some(8));
        } else {
            into.name = into.name.take().or_else(|| text(gimli::DW_AT_name));
            into.symbol = into.symbol.take().or_else(|| text(gimli::DW_AT_linkage_name));
            into.line = into.line.or(super::lines::number(entry, gimli::DW_AT_decl_line));
        }
        // Swift wraps a bound generic type in a nameless struct that states its size.
        if is_type && is_struct && !is_named {
            let mut tree = self.unit.entries_tree(Some(entry.offset())).ok()?;
            let member = tree.root().ok()?.children().next().ok()??.entry().clone();
            return self.gather(&member, true, references.checked_sub(1)?, into);
        }
        let origin = entry.attr_value(gimli::DW_AT_abstract_origin);
        let origin = origin.or(entry.attr_value(gimli::DW_AT_specification)).map(|origin| (origin, is_type));
        let is_alias = !is_pointer && entry.tag() != gimli::DW_TAG_array_type;
        let (next, is_type) =
            origin.or(entry.attr_value(gimli::DW_AT_type).filter(|_| is_alias).map(|ty| (ty, true)))?;
        let references = references.checked_sub(1)?;
        match next {
            AttributeValue::UnitRef(offset) => {
                self.gather(&self.unit.entry(offset).ok()?, is_type, references, into)
            }
            AttributeValue::DebugInfoRef(offset) => {
                let dwarf = self.unit.dwarf;
                let mut headers = dwarf.units();
                let mut headers = std::iter::from_fn(|| headers.next().ok()?);
                let (offset, header) =
                    headers.find_map(|header| Some((offset.to_unit_offset(&header)?, header)))?;
                let unit = dwarf.unit(header).ok()?;
                UnitReader { unit: unit.unit_ref(dwarf), ..*self }.gather(
                    &unit.entry(offset).ok()?,
                    is_type,
                    references,
                    into,
                )
            }
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Description {
    pub name: Option<String>,
    pub symbol: Option<String>,
    pub line: Option<u32>,
    pub type_name: Option<String>,
    /// What the type is under any aliases.
    pub mangled_type: Option<MangledType>,
    pub bytes: Option<u64>,
    /// The compiler does not describe the arguments of a generic argument.
    is_argument: bool,
}

/// A type as DWARF names it.
pub struct MangledType {
    /// Its generic arguments may be aliases, which no metadata knows.
    pub name: String,
    /// What those arguments stand for.
    pub arguments: Vec<String>,
}

impl MangledType {
    /// How a variable of this type holds its object, if it is weak or unowned.
    pub fn ownership(&self) -> Option<Ownership> {
        match Tree::symbol(&self.name).ok()?.root().layers().last()?.as_type() {
            Type::Reference { ownership, .. } => Some(ownership),
            _ => None,
        }
    }
}

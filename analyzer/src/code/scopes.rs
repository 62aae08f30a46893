//! A function's scopes and the variables in them, kept so that they can be found in a running machine.

use std::ops::Range;

use gimli::AttributeValue;

use super::dwarf::{Entry, ranges};
use super::location::{Location, Program};
use super::variables::{MOST_VARIABLES, MangledType, UnitReader, in_unit_of};
use crate::Result;
use crate::image::{Address, Image};

/// What DWARF says of one function.
#[derive(Default)]
pub struct Scopes {
    /// Each after the one around it. The first is the function's own.
    pub all: Vec<Scope>,
    /// The mangled type of its result.
    pub result: Option<MangledType>,
}

/// A function, a call that was inlined into it, or a block of either.
pub struct Scope {
    /// Its instructions.
    pub code: Vec<Range<Address>>,
    /// The position of the function or inlined call that it is, or is a block of.
    pub instance: usize,
    /// The symbol of the function, if this is an inlined call.
    pub inlined: Option<String>,
    /// Its parameters and variables.
    pub locals: Vec<Local>,
}

/// A parameter or a variable.
pub struct Local {
    /// Its name. That of a generic argument starts with `$τ`.
    pub name: String,
    /// Its mangled type.
    pub mangled_type: Option<MangledType>,
    /// What the source calls its type. For a generic argument, that is the parameter's name.
    pub alias: Option<String>,
    /// The line that declares it, or 0.
    pub line: u32,
    /// Whether it is a parameter or a capture.
    pub is_parameter: bool,
    /// Where it is.
    pub location: Location,
}

/// A variable outside any function.
pub struct Global {
    /// Its name.
    pub name: String,
    /// Its mangled type.
    pub mangled_type: Option<MangledType>,
    /// The line that declares it, or 0.
    pub line: u32,
    /// The file that declares it, if that is the user's own.
    pub file: Option<String>,
    /// The size of its type, if DWARF states it.
    pub bytes: Option<u64>,
    /// Where it is.
    pub address: Address,
}

impl Scopes {
    /// Those of the function that starts at an address; none at all if DWARF does not have it.
    pub fn of(debug: &Image, function: Address) -> Result<Self> {
        in_unit_of(debug, function, |reader| reader.scopes(function))
    }
}

/// The globals that are compiled with the code at an address.
pub fn globals(debug: &Image, beside: Address) -> Result<Vec<Global>> {
    in_unit_of(debug, beside, |reader| reader.globals().map(Some))
}

impl<'data> UnitReader<'_, 'data> {
    fn scopes(self, function: Address) -> Result<Option<Scopes>> {
        let mut cursor = self.unit.entries();
        let (mut scopes, frame_base, depth) = loop {
            let Some(entry) = cursor.next_dfs()? else { return Ok(None) };
            if entry.tag() == gimli::DW_TAG_subprogram {
                let code = ranges(self.unit.die_ranges(entry)?)?;
                if code.iter().any(|range| range.start == function) {
                    let own = Scope { code, instance: 0, inlined: None, locals: Vec::new() };
                    let scopes = Scopes { all: vec![own], result: self.describe(entry).mangled_type };
                    let base = entry.attr_value(gimli::DW_AT_frame_base).and_then(|it| it.exprloc_value());
                    break (scopes, base.map(|base| base.0.to_vec()).unwrap_or_default(), entry.depth());
                }
            }
        };
        // A nested function has a frame of its own, and so no scope here.
        let mut open = vec![(depth, Some(0))];
        for _ in 0..MOST_VARIABLES {
            let Some(entry) = cursor.next_dfs()?.filter(|entry| entry.depth() > depth) else { break };
            open.truncate(open.partition_point(|(depth, _)| *depth < entry.depth()));
            let Some(&(_, Some(around))) = open.last() else { continue };
            match entry.tag() {
                gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter => {
                    scopes.all[around].locals.extend(self.local(entry, &frame_base)?);
                }
                tag @ (gimli::DW_TAG_lexical_block | gimli::DW_TAG_inlined_subroutine) => {
                    let inlined = (tag == gimli::DW_TAG_inlined_subroutine)
                        .then(|| self.describe(entry).symbol.unwrap_or_default());
                    let position = scopes.all.len();
                    let instance = if inlined.is_some() { position } else { scopes.all[around].instance };
                    let code = ranges(self.unit.die_ranges(entry)?)?;
                    scopes.all.push(Scope { code, instance, inlined, locals: Vec::new() });
                    open.push((entry.depth(), Some(position)));
                }
                _ => open.push((entry.depth(), None)),
            }
        }
        Ok(Some(scopes))
    }

    fn local(self, entry: &Entry<'data>, frame_base: &[u8]) -> Result<Option<Local>> {
        let description = self.describe(entry);
        let Some(name) = description.name else { return Ok(None) };
        let program = |expression: gimli::Expression<super::dwarf::Bytes<'_>>| Program {
            operations: expression.0.to_vec(),
            frame_base: frame_base.into(),
            encoding: self.unit.encoding(),
        };
        let location =
            match (entry.attr_value(gimli::DW_AT_location), entry.attr_value(gimli::DW_AT_const_value)) {
                (Some(AttributeValue::Exprloc(expression)), _) => Location::Always(program(expression)),
                (Some(list), _) => {
                    let (mut list, mut items) = (self.unit.attr_locations(list)?, Vec::new());
                    while let Some(item) = list.as_mut().map(|list| list.next()).transpose()?.flatten() {
                        items.push((Address(item.range.begin)..Address(item.range.end), program(item.data)));
                    }
                    Location::Listed(items)
                }
                (None, Some(AttributeValue::Block(bytes))) => Location::Constant(bytes.to_vec()),
                (None, Some(AttributeValue::Sdata(number))) => {
                    Location::Constant(number.to_le_bytes().into())
                }
                (None, constant) => match constant.and_then(|it| it.udata_value()) {
                    Some(number) => Location::Constant(number.to_le_bytes().into()),
                    None => Location::Listed(Vec::new()),
                },
            };
        Ok(Some(Local {
            name,
            alias: description.type_name,
            mangled_type: description.mangled_type,
            line: description.line.unwrap_or(0),
            is_parameter: entry.tag() == gimli::DW_TAG_formal_parameter,
            location,
        }))
    }

    fn globals(self) -> Result<Vec<Global>> {
        let (mut cursor, mut globals) = (self.unit.entries(), Vec::new());
        while let Some(entry) = cursor.next_dfs()?.filter(|_| globals.len() < MOST_VARIABLES) {
            if entry.tag() == gimli::DW_TAG_variable {
                globals.extend(self.global(entry));
            }
        }
        Ok(globals)
    }

    fn global(self, entry: &Entry<'data>) -> Option<Global> {
        let expression = entry.attr_value(gimli::DW_AT_location)?.exprloc_value()?;
        let mut operations = expression.operations(self.unit.encoding());
        let address = match operations.next().ok()?? {
            gimli::Operation::Address { address } => address,
            gimli::Operation::AddressIndex { index } => self.unit.address(index).ok()?,
            _ => return None,
        };
        let description = self.describe(entry);
        let file = super::lines::number(entry, gimli::DW_AT_decl_file);
        operations.next().ok()?.is_none().then_some(Global {
            name: description.name?,
            mangled_type: description.mangled_type,
            line: description.line.unwrap_or(0),
            file: file.and_then(|file| super::lines::own_file(self.unit, file)),
            bytes: description.bytes,
            address: Address(address),
        })
    }
}

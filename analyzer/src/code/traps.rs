//! Why a trap instruction is there. Swift says so in DWARF, by the name of a function that it pretends to inline.

use gimli::AttributeValue;

use super::dwarf;
use crate::Result;
use crate::image::{Address, Image};

const PREFIX: &str = "Swift runtime failure: ";

/// The reason for the trap at an address, such as `Swift runtime failure: arithmetic overflow`.
pub fn trap_reason(debug: &Image, trap: Address) -> Result<Option<String>> {
    let dwarf = dwarf::load(debug)?;
    let holds =
        |ranges| Ok::<_, crate::Error>(dwarf::ranges(ranges)?.iter().any(|code| code.contains(&trap)));
    let mut headers = dwarf.units();
    while let Some(header) = headers.next()? {
        let unit = dwarf.unit(header)?;
        if !holds(dwarf.unit_ranges(&unit)?)? {
            continue;
        }
        let mut cursor = unit.entries();
        while let Some(entry) = cursor.next_dfs()? {
            if entry.tag() == gimli::DW_TAG_inlined_subroutine
                && holds(dwarf.die_ranges(&unit, entry)?)?
                && let Some(AttributeValue::UnitRef(origin)) = entry.attr_value(gimli::DW_AT_abstract_origin)
                && let Some(name) = unit.entry(origin)?.attr_value(gimli::DW_AT_name)
                && let name = dwarf.attr_string(&unit, name)?.to_string_lossy()
                && name.starts_with(PREFIX)
            {
                return Ok(Some(name.into()));
            }
        }
    }
    Ok(None)
}

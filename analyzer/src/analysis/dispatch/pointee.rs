//! What an entry of a table leads to.

use crate::Binary;
use crate::code::is_deleted_method_trap;
use crate::image::{Address, Pointer};
use crate::swift::async_pointer;

/// The runtime's traps, which fill the slots of methods that the optimizer removed.
const DEAD_METHOD_TRAPS: [&str; 2] = ["swift_deleted", "_swift_dead_"];

/// A function or a descriptor, wherever it is.
#[derive(Clone, Copy)]
pub enum Pointee<'a> {
    /// It is in one of the app's images.
    At(&'a Binary, Address),
    /// That image imports it by this name.
    Imported(&'a Binary, &'a str),
    /// The optimizer removed it.
    Dead,
    /// The file does not say.
    Unknown,
}

impl<'a> Pointee<'a> {
    /// Whatever a pointer leads to.
    pub fn of(binary: &'a Binary, pointer: Pointer<'a>) -> Self {
        match pointer {
            Pointer::Null => Self::Unknown,
            Pointer::Local(address) => Self::At(binary, address),
            Pointer::Import { name, .. } => Self::Imported(binary, name),
        }
    }

    /// The function that a table's entry leads to, through the record of an async function or a coroutine.
    pub fn function(binary: &'a Binary, pointer: Pointer<'a>) -> Self {
        let image = &*binary.image;
        let is_trap = |name: &str| DEAD_METHOD_TRAPS.iter().any(|trap| name.starts_with(trap));
        let is_code = |address: &Address| Self::At(binary, *address).is_code();
        match pointer {
            Pointer::Null => Self::Dead,
            Pointer::Import { name, .. } if is_trap(name) => Self::Dead,
            Pointer::Import { name, .. } => {
                let function = async_pointer::function_of(name).or_else(|| name.strip_suffix("Twc"));
                let function = function.filter(|_| swiftscope_demangle::is_swift_symbol(name));
                Self::Imported(binary, function.unwrap_or(name))
            }
            Pointer::Local(entry) => {
                let behind_record = || image.at(entry).ok()?.relative().ok()?.filter(is_code);
                let Some(code) = Some(entry).filter(is_code).or_else(behind_record) else {
                    return Self::Unknown;
                };
                // A trap has one or two names, and folded functions may have thousands.
                let mut symbols = binary.names.at(code).take(4).peekable();
                let is_dead = match symbols.peek() {
                    Some(_) => symbols.any(|symbol| is_trap(image.unprefixed(symbol.name))),
                    None => !image.links_swift_runtime() && is_deleted_method_trap(image, code),
                };
                if is_dead { Self::Dead } else { Self::At(binary, code) }
            }
        }
    }

    /// The function behind a descriptor's relative pointer, which is null for a dead one.
    pub fn implementation(binary: &'a Binary, entry: Option<Address>) -> Self {
        Self::function(binary, entry.map_or(Pointer::Null, Pointer::Local))
    }

    /// Its address, in whichever image holds it.
    pub fn address(self) -> Option<Address> {
        if let Self::At(_, address) = self { Some(address) } else { None }
    }

    /// Its address, if that image holds it.
    pub fn address_in(self, image: &Binary) -> Option<Address> {
        match self {
            Self::At(binary, address) if binary.id == image.id => Some(address),
            _ => None,
        }
    }

    /// Whether the optimizer removed it.
    pub fn is_dead(self) -> bool {
        matches!(self, Self::Dead)
    }

    /// Whether a call can land on it.
    pub fn is_live(self) -> bool {
        matches!(self, Self::At(..) | Self::Imported(..))
    }

    /// Its first symbol, as the symbol table spells it.
    pub fn symbol(self) -> Option<String> {
        match self {
            Self::At(binary, address) => binary.names.first_at(address).map(Into::into),
            Self::Imported(binary, name) => Some(prefixed(binary, name)),
            Self::Dead | Self::Unknown => None,
        }
    }

    /// Its symbol with that suffix, such as `Tq` for a method descriptor.
    pub(super) fn symbol_ending(self, suffix: &str) -> Option<String> {
        match self {
            Self::At(binary, address) => binary
                .names
                .at(address)
                .find(|symbol| symbol.name.ends_with(suffix))
                .map(|symbol| symbol.name.into()),
            _ => self.symbol().filter(|symbol| symbol.ends_with(suffix)),
        }
    }

    /// Its symbol, unless the linker folded it with other functions.
    pub fn sole_symbol(self) -> Option<String> {
        if self.is_folded() { None } else { self.symbol() }
    }

    /// Whether several symbols name it.
    pub fn is_folded(self) -> bool {
        matches!(self, Self::At(binary, address) if binary.names.at(address).nth(1).is_some())
    }

    /// Whether it is among the app's instructions.
    pub fn is_code(self) -> bool {
        matches!(self, Self::At(binary, address) if binary.image.section_at(address).is_some_and(|section| section.is_code))
    }
}

impl PartialEq for Pointee<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::At(binary, address), other) => other.address_in(binary) == Some(address),
            (Self::Imported(_, one), Self::Imported(_, other)) => one == other,
            (Self::Dead, Self::Dead) | (Self::Unknown, Self::Unknown) => true,
            _ => false,
        }
    }
}

/// An import's name as a symbol table spells it.
fn prefixed(binary: &Binary, name: &str) -> String {
    if binary.image.is_macho() { format!("_{name}") } else { name.into() }
}

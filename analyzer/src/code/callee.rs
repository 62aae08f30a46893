//! What a call reaches, through stubs, PLT entries, selector stubs and branch islands.

use super::decoder::Decoder;
use super::dispatch::is_dispatch_thunk;
use super::op::{Destination, Line, Op, Place, Register, Source};
use super::runtime::Runtime;
use super::trace::{Effect, Trace};
use super::value::Value;
use crate::image::{Address, Pointer, Section};
use crate::objc::selector;

/// Enough for the longest stub, a selector stub on arm64e.
const STUB_BYTES: usize = 32;
const MOST_HOPS: usize = 8;
const FAST_PATH_BYTES: u64 = 192;
/// From the form for bridge objects to the plain one, and on to the function that calls the slow path.
const MOST_FAST_PATH_HOPS: u8 = 2;
/// arm64 branches reach 128 MiB, so a linker adds no islands to code much smaller than that.
const SMALLEST_CODE_WITH_ISLANDS: u64 = 100 << 20;

/// What is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee<'a> {
    /// Code of this image.
    Local(Address),
    /// A function of another image, without Mach-O's leading underscore.
    Import(&'a str),
    /// Whichever method answers this selector.
    Selector(&'a str),
}

impl Callee<'_> {
    /// The address, if it is in this image.
    pub fn local(self) -> Option<Address> {
        if let Self::Local(address) = self { Some(address) } else { None }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Resolved<'a> {
    pub callee: Callee<'a>,
    pub runtime: Option<Runtime>,
    /// Where a retain or a release takes its object, if not as the first argument.
    pub object: Option<Register>,
    pub is_thunk: bool,
}

/// Whether a section holds only jumps to imports.
pub fn is_stub_section(section: &Section) -> bool {
    matches!(&*section.name, "__stubs" | "__auth_stubs" | "__objc_stubs" | "__stub_helper" | ".iplt")
        || section.name.starts_with(".plt")
}

/// What a stub has put in a register.
#[derive(Clone, Copy)]
enum Held {
    Address(Address),
    ContentsOf(Address),
}

impl<'a> Decoder<'a> {
    /// The symbol of what is called, without Mach-O's leading underscore.
    pub fn symbol(&self, callee: Callee<'a>) -> Option<&'a str> {
        match callee {
            Callee::Local(address) => self.name_at(address).map(|symbol| self.image.unprefixed(symbol)),
            Callee::Import(name) => Some(name),
            Callee::Selector(_) => None,
        }
    }

    /// What a value points at, if it is an address or comes from a slot that the loader fills and nothing changes.
    pub fn pointer(&self, value: Value, trace: &Trace<'_>) -> Option<Pointer<'a>> {
        if let Some(address) = value.address() {
            return Some(Pointer::Local(address));
        }
        let Effect::Load { from, bytes: 8 } = trace.source(value) else { return None };
        let slot = from.address()?;
        let section = &self.image.section_at(slot)?.name;
        let is_constant = section.contains("got") || section.contains("refs") || section.ends_with("_ptr");
        match self.image.pointer(slot).ok()? {
            Pointer::Import { name, addend } => {
                Some(Pointer::Import { name, addend: addend.wrapping_add(value.offset) })
            }
            Pointer::Local(address) if is_constant => Some(Pointer::Local(address.offset(value.offset))),
            _ => None,
        }
    }

    /// The selector that a value is.
    pub fn selector(&self, value: Value, trace: &Trace<'_>) -> Option<&'a str> {
        selector::referenced_at(self.image, trace.loaded_from(value)?.address()?)
    }

    /// What the function that starts at an address does, if it is one of the runtime's.
    pub fn runtime_at(&mut self, start: Address) -> Option<Runtime> {
        self.resolve(start).runtime
    }

    pub(super) fn resolve_value(&mut self, target: Value, trace: &Trace<'_>) -> Option<Resolved<'a>> {
        match self.pointer(target, trace)? {
            Pointer::Local(address) => Some(self.resolve(address)),
            Pointer::Import { name, .. } => Some(self.described(Callee::Import(name))),
            Pointer::Null => None,
        }
    }

    pub(super) fn resolve(&mut self, target: Address) -> Resolved<'a> {
        if let Some(resolved) = self.callees.get(&target) {
            return *resolved;
        }
        let mut resolved = self.described(self.behind_stubs(target));
        resolved.runtime = resolved.runtime.or_else(|| self.fast_path(resolved.callee, MOST_FAST_PATH_HOPS));
        self.callees.insert(target, resolved);
        resolved
    }

    fn behind_stubs(&self, target: Address) -> Callee<'a> {
        let hops = std::iter::successors(Some(Callee::Local(target)), |callee| self.hop(callee.local()?));
        hops.take(MOST_HOPS).last().unwrap_or(Callee::Local(target))
    }

    /// `swift_retainDirect` and its kin are copied into an image, so stripping takes their names. They are known
    /// as short functions that write nothing but a count, atomically, and lead to a slow path of their own.
    fn fast_path(&self, callee: Callee<'a>, hops: u8) -> Option<Runtime> {
        self.machine.link.filter(|_| self.image.is_macho() && self.symbol(callee).is_none())?;
        let range = self.bounds.range(self.bounds.starting_at(callee.local()?)?);
        let size = range.end.since(range.start).filter(|size| *size <= FAST_PATH_BYTES)?;
        let mut lines = Vec::new();
        (self.machine.lower)(self.image.at(range.start).ok()?.bytes(size).ok()?, range.start, &mut lines)
            .ok()?;
        let exits = lines.iter().filter_map(|line| match line.op {
            Op::Call(Destination::Direct(to)) | Op::Jump(Destination::Direct(to)) | Op::Branch(to) => {
                Some(to)
            }
            _ => None,
        });
        let falls_through = !lines.last()?.op.ends_path();
        let exits = exits.chain(falls_through.then_some(range.end)).filter(|to| !range.contains(to));
        let only_counts = lines.iter().any(|line| matches!(line.op, Op::Branch(_)))
            && !lines.iter().any(|line| {
                matches!(
                    line.op,
                    Op::Call(_) | Op::Store { from: Source::Register(_) | Source::Number(_), .. }
                )
            });
        exits.map(|to| self.behind_stubs(to)).find_map(|next| match self.symbol(next) {
            Some(symbol) => Runtime::of(symbol).filter(|_| Runtime::is_slow_path(symbol)),
            None => self.fast_path(next, hops.checked_sub(1).filter(|_| only_counts)?),
        })
    }

    fn described(&self, callee: Callee<'a>) -> Resolved<'a> {
        let symbol = self.symbol(callee);
        let runtime = match callee {
            Callee::Selector(_) => Some(Runtime::Message),
            _ => symbol.and_then(Runtime::of),
        };
        Resolved {
            callee,
            runtime,
            is_thunk: symbol.is_some_and(is_dispatch_thunk),
            object: runtime.and(symbol).and_then(Runtime::object_register),
        }
    }

    /// Where the code at an address leads, if the linker made it only to lead there.
    fn hop(&self, address: Address) -> Option<Callee<'a>> {
        let section = self.image.section_at(address)?;
        let is_stub = is_stub_section(section);
        let may_be_island = || {
            section.size >= SMALLEST_CODE_WITH_ISLANDS
                || self.bounds.starting_at(address).is_none()
                || self
                    .name_at(address)
                    .is_some_and(|name| name.contains(".island") || name.contains(".thunk."))
        };
        if !(is_stub || self.machine.link.is_some() && may_be_island()) {
            return None;
        }
        let bytes = self.image.at(address).ok()?.rest();
        let mut lines = Vec::new();
        // What follows the stub's jump need not decode.
        let _ = (self.machine.lower)(&bytes[..bytes.len().min(STUB_BYTES)], address, &mut lines);
        self.follow(&lines, is_stub)
    }

    fn follow(&self, lines: &[Line], is_stub: bool) -> Option<Callee<'a>> {
        let mut held = [None; Register::FOLLOWED];
        let mut selector = None;
        for line in lines {
            let get = |register: Register| held.get(usize::from(register.0)).copied().flatten();
            let address =
                |register| if let Held::Address(address) = get(register)? { Some(address) } else { None };
            let (to, value) = match line.op {
                Op::Address { to, address } => (to, Held::Address(address)),
                Op::Offset { to, from, by } => (to, Held::Address(address(from)?.offset(by))),
                Op::Load { to, from: Place::At(slot), .. } => (to, Held::ContentsOf(slot)),
                Op::Load { to, from: Place::Based(base, by), .. } => {
                    (to, Held::ContentsOf(address(base)?.offset(by.into())))
                }
                Op::Jump(_) if selector.is_some() => return selector.map(Callee::Selector),
                Op::Jump(Destination::Direct(target)) => return Some(Callee::Local(target)),
                Op::Jump(Destination::Register(register)) => {
                    return match get(register)? {
                        Held::Address(target) => Some(Callee::Local(target)),
                        Held::ContentsOf(slot) => {
                            let pointer = self.image.pointer(slot).ok()?;
                            pointer.import().map(Callee::Import).or(pointer.local().map(Callee::Local))
                        }
                    };
                }
                _ => return None,
            };
            // An island may use only the two registers that are set aside for linkers.
            if !is_stub && !matches!(to, Register(16 | 17)) {
                return None;
            }
            if let (Held::ContentsOf(slot), true) = (value, to == self.machine.arguments[1]) {
                selector = selector::referenced_at(self.image, slot);
            }
            *held.get_mut(usize::from(to.0))? = Some(value);
        }
        None
    }
}

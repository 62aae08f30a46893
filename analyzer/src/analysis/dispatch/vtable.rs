//! A class's whole vtable, put together from its own descriptor and those of its superclasses.

use rustc_hash::FxHashMap;
use serde::Serialize;
use swiftscope_model::ImageId;

use super::lineage::{Base, Lineage, SwiftClass};
use super::naming::{self, EntryName, Expected};
use super::pointee::Pointee;
use crate::image::{Address, Pointer};
use crate::swift::member::Member;
use crate::swift::metadata::first_member_word;
use crate::swift::vtable::ClassTables;
use crate::{Result, Subject};

/// Where the code in a slot comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The class added the slot.
    New,
    /// The class replaced a superclass's code.
    Override,
    /// The class kept a superclass's code.
    Inherited,
}

impl Origin {
    /// What the reader sees.
    pub fn label(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Override => "override",
            Self::Inherited => "inherited",
        }
    }
}

/// One slot of a vtable.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    /// Its offset in bytes from the metadata's address; none if that is known only at run time.
    pub offset: Option<u64>,
    /// With a resilient superclass: its offset from where the members of the class that added it start.
    pub relative_offset: Option<u64>,
    /// The descriptor of the method that introduced it.
    pub declaration: Pointee<'a>,
    /// What it is for.
    pub member: Option<Member>,
    /// The code that it holds.
    pub code: Pointee<'a>,
    /// Where that code comes from.
    pub origin: Origin,
    /// The position in the lineage of the class whose code it is; none for a class that was not dropped.
    pub implementer: Option<usize>,
}

impl Slot<'_> {
    /// Whether a call through this slot in one class goes through `other` in a related class.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self.offset, other.offset) {
            (Some(one), Some(other)) => one == other,
            _ => self.declaration == other.declaration,
        }
    }
}

/// A class's vtable.
#[derive(Clone)]
pub struct Vtable<'a> {
    /// The class and its superclasses.
    pub lineage: Lineage<'a>,
    /// The slots, the root's first.
    pub slots: Vec<Slot<'a>>,
}

/// How an override names a slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    At(ImageId, Address),
    Imported(&'a str),
}

impl<'a> Vtable<'a> {
    /// The vtable of the class whose descriptor is at an address. It reads no names.
    pub fn read(subject: Subject<'a>, descriptor: Address) -> Result<Self> {
        let lineage = Lineage::read(subject, descriptor)?;
        let (mut slots, mut positions) = (Vec::<Slot<'_>>::new(), FxHashMap::default());
        for (level, class) in lineage.classes.iter().enumerate() {
            let (binary, tables) = (class.subject.binary, ClassTables::read(&class.descriptor)?);
            slots.iter_mut().for_each(|slot| slot.origin = Origin::Inherited);
            for entry in &tables.overrides {
                let Some(key) = key_of(entry.method, class, &lineage.classes[..level]) else { continue };
                let position = *positions.entry(key).or_insert_with(|| {
                    slots.push(unplaced_slot(Pointee::of(binary, entry.method)));
                    slots.len() - 1
                });
                let code = Pointee::implementation(binary, entry.implementation);
                slots[position] =
                    Slot { code, origin: Origin::Override, implementer: Some(level), ..slots[position] };
            }
            for (method, word) in tables.methods.iter().zip(u64::from(tables.first_word)..) {
                positions.insert(Key::At(binary.id, method.address), slots.len());
                let is_fixed = !class.has_resilient_superclass();
                slots.push(Slot {
                    offset: is_fixed.then_some(8 * word),
                    relative_offset: (!is_fixed).then_some(8 * word),
                    declaration: Pointee::At(binary, method.address),
                    member: Some(method.member),
                    code: Pointee::implementation(binary, method.implementation),
                    origin: Origin::New,
                    implementer: Some(level),
                });
            }
        }
        let (mut foreign, own): (Vec<_>, Vec<_>) =
            slots.into_iter().partition(|slot| slot.offset.or(slot.relative_offset).is_none());
        if matches!(lineage.base, Base::Missing(_)) {
            foreign = place_foreign_slots(&lineage, foreign)?;
        }
        Ok(Self { lineage, slots: [foreign, own].concat() })
    }

    /// Whether every slot is listed. A superclass that was not dropped may add more.
    pub fn is_complete(&self) -> bool {
        !matches!(self.lineage.base, Base::Missing(_))
    }

    /// The slot that a call through `slot` of a related class goes through in this one.
    pub fn position_of(&self, slot: &Slot<'_>) -> Option<usize> {
        self.slots.iter().position(|own| own.is_same(slot))
    }

    /// What each slot is called.
    pub fn names(&self) -> Vec<EntryName> {
        let owners: Vec<_> = self.lineage.classes.iter().map(SwiftClass::qualified_name).collect();
        let name = |slot: &Slot<'_>| {
            let expected = Expected {
                owner: slot.implementer.map(|level| owners[level].as_str()),
                protocol: None,
                descriptor: slot.declaration.symbol_ending("Tq"),
                hint: None,
                member: slot.member,
            };
            naming::name_entry(slot.code, &expected)
        };
        self.slots.iter().map(name).collect()
    }
}

fn key_of<'a>(method: Pointer<'a>, class: &SwiftClass<'_>, ancestors: &[SwiftClass<'_>]) -> Option<Key<'a>> {
    let own = class.subject.binary;
    let Some(name) = method.import() else { return Some(Key::At(own.id, method.local()?)) };
    let mut libraries =
        ancestors.iter().map(|ancestor| ancestor.subject.binary).filter(|other| other.id != own.id);
    let found = libraries.find_map(|library| Some(Key::At(library.id, library.image.export(name)?)));
    found.or(Some(Key::Imported(name)))
}

/// A slot that a class outside the app introduced.
fn unplaced_slot(declaration: Pointee<'_>) -> Slot<'_> {
    Slot {
        offset: None,
        relative_offset: None,
        declaration,
        member: declaration.symbol().and_then(|symbol| naming::member_of_symbol(&symbol)),
        code: Pointee::Unknown,
        origin: Origin::Inherited,
        implementer: None,
    }
}

/// Without library evolution, a class's metadata holds a copy of a missing superclass's slots: each is an
/// import, or the code of one of `overrides`.
fn place_foreign_slots<'a>(lineage: &Lineage<'a>, mut overrides: Vec<Slot<'a>>) -> Result<Vec<Slot<'a>>> {
    let (Subject { binary, image, .. }, root) = (lineage.class().subject, lineage.classes[0].shape);
    let (Some(metadata), Some((_, words))) = (lineage.class().metadata(), root.metadata_bounds) else {
        return Ok(overrides);
    };
    let first_member = first_member_word(image);
    let count = words.saturating_sub(root.immediate_members).saturating_sub(first_member);
    let mut slots = Vec::new();
    for mut word in image.at(metadata + 8 * u64::from(first_member))?.records(count, 8)? {
        let offset = word.address().since(metadata);
        let pointer = word.pointer()?;
        let code =
            if pointer == Pointer::Null { Pointee::Unknown } else { Pointee::function(binary, pointer) };
        if let Some(position) = overrides.iter().position(|slot| slot.code.is_live() && slot.code == code) {
            slots.push(Slot { offset, ..overrides.remove(position) });
        } else if let Some(name) = pointer.import() {
            let member = naming::member_of_symbol(name);
            if member.is_some() || code.is_dead() {
                slots.push(Slot { offset, member, code, ..unplaced_slot(Pointee::Unknown) });
            }
        }
    }
    // A dead override is among the slots already, as the runtime's trap.
    overrides.retain(|slot| slot.code.address_in(binary).is_some());
    Ok([slots, overrides].concat())
}

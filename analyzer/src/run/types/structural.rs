//! Types that have no descriptor: tuples, functions, existentials and metatypes.

use super::metadata::{ADMITS_ANY_TYPE, HAS_SUPERCLASS, IS_ERROR, WITNESS_TABLES};
use super::nominal::Completion;
use super::witnesses::Family;
use super::{Key, Layout, Representation, Shape, kind};
use crate::run::{Machine, Outcome};
use crate::swift::value_witness::{SIZE_FIELD, flag};

/// `FunctionTypeFlags` in `ABI/MetadataValues.h`.
pub mod function {
    pub const PARAMETERS: u64 = 0xffff;
    pub const CONVENTION_SHIFT: u64 = 16;
    pub const THROWS: u64 = 1 << 24;
    pub const HAS_PARAMETER_FLAGS: u64 = 1 << 25;
    pub const ESCAPING: u64 = 1 << 26;
    pub const GLOBAL_ACTOR: u64 = 1 << 28;
    pub const ASYNC: u64 = 1 << 29;
    pub const SENDABLE: u64 = 1 << 30;
    pub const EXTENDED: u64 = 1 << 31;
}

/// The bit of a protocol descriptor's flags that only `Error` has (`SpecialProtocol`).
const ERROR_PROTOCOL: u32 = 18;

impl Machine {
    /// Metadata that is those words after its kind, and has one of the runtime's tables.
    fn structural(&mut self, kind: u64, words: Vec<u64>, family: Family, size: u64) -> Outcome<u64> {
        self.unique(Key::Structural(kind, words.clone()), |m| {
            let table = m.new_witness_table(family, family.layout(size, m.program.is_darwin()))?;
            Ok(m.permanent_words(&[&[table, kind], &words[..]].concat())? + 8)
        })
    }

    /// A tuple type. Each label, even an empty one, is followed by a space; without any, there is no text.
    pub fn tuple_type(&mut self, elements: &[u64], labels: &[u8]) -> Outcome<u64> {
        let key = Key::Tuple(elements.into(), labels.into());
        if let Some(&known) = self.types.made.get(&key) {
            return Ok(known);
        }
        let table =
            self.new_witness_table(Family::Tuple, Layout { flags: flag::INCOMPLETE, ..Layout::default() })?;
        let labels = if labels.is_empty() { 0 } else { self.constant(labels)? };
        let mut words = vec![table, kind::TUPLE, elements.len() as u64, labels];
        words.extend(elements.iter().flat_map(|element| [*element, 0]));
        let ty = self.permanent_words(&words)? + 8;
        self.adopt(key, ty, Completion::Tuple)
    }

    /// The type and the offset of each element.
    pub fn tuple_elements(&self, ty: u64) -> Outcome<Vec<[u64; 2]>> {
        Ok(self.words(ty + 24, self.word(ty + 8)?.saturating_mul(2))?.as_chunks().0.into())
    }

    /// Whether it could, which it cannot while an element has no layout.
    pub(super) fn lay_out_tuple(&mut self, ty: u64) -> Outcome<bool> {
        let elements = self.tuple_elements(ty)?.into_iter().map(|[element, _]| self.layout(element));
        let elements = elements.collect::<Outcome<Vec<_>>>()?;
        if elements.iter().any(|element| element.is_incomplete()) {
            return Ok(false);
        }
        let (whole, offsets) = Layout::of_fields(&elements);
        (0..).zip(offsets).try_for_each(|(index, offset)| self.set_word(ty + 32 + 16 * index, offset))?;
        self.write_layout(self.witness_table_of(ty)? + SIZE_FIELD as u64, whole).map(|()| true)
    }

    /// A function type, whose parameters each have a type and flags. Its actor and its error type are not kept.
    pub(in crate::run) fn function_type(
        &mut self,
        flags: u64,
        parameters: &[(u64, u32)],
        result: u64,
    ) -> Outcome<u64> {
        let mut flags =
            flags & !(function::GLOBAL_ACTOR | function::EXTENDED | function::HAS_PARAMETER_FLAGS);
        let mut words = Vec::from_iter(parameters.iter().map(|(ty, _)| *ty));
        if parameters.iter().any(|(_, own)| *own != 0) {
            flags |= function::HAS_PARAMETER_FLAGS;
            let pack =
                |pair: &[(u64, u32)]| pair.iter().rfold(0, |word, (_, own)| word << 32 | u64::from(*own));
            words.extend(parameters.chunks(2).map(pack));
        }
        let is_thick = flags >> function::CONVENTION_SHIFT & 0xff == 0;
        let (family, size) = if is_thick { (Family::Function, 16) } else { (Family::Pointer, 8) };
        self.structural(kind::FUNCTION, [vec![flags, result], words].concat(), family, size)
    }

    /// An existential type, from the descriptors of its protocols.
    pub fn existential_type(
        &mut self,
        protocols: &[u64],
        any_object: bool,
        superclass: Option<u64>,
    ) -> Outcome<u64> {
        let count = protocols.len() as u64;
        let mut flags = count << 32 | count | ADMITS_ANY_TYPE | superclass.map_or(0, |_| HAS_SUPERCLASS);
        let mut is_class = any_object || superclass.is_some();
        for protocol in protocols {
            let context = self.program.context(*protocol)?;
            is_class |= !context.admits_any_type();
            if context.has_flag(ERROR_PROTOCOL) && count == 1 && !is_class {
                flags |= IS_ERROR;
            }
        }
        flags &= if is_class { !ADMITS_ANY_TYPE } else { !0 };
        let representation = Representation::of(flags);
        let (family, size) = match representation {
            Representation::Error => (Family::Object, 8),
            Representation::Class => (Family::Object, representation.tables() + 8 * count),
            Representation::Opaque => (Family::Existential, representation.tables() + 8 * count),
        };
        let words = [flags].into_iter().chain(superclass).chain(protocols.iter().copied());
        self.structural(kind::EXISTENTIAL, words.collect(), family, size)
    }

    /// `any P<T>`, as a second copy of the metadata of `any P`, whose layout it has.
    pub(in crate::run) fn constrained_existential_type(
        &mut self,
        plain: u64,
        types: Vec<u64>,
    ) -> Outcome<u64> {
        if types.is_empty() {
            return Ok(plain);
        }
        let words = 3 + self.half(plain + 12)? + u64::from(self.existential(plain)?.superclass.is_some());
        self.unique(
            Key::Structural(plain, types),
            |m| Ok(m.permanent_words(&m.words(plain - 8, words)?)? + 8),
        )
    }

    /// `T.Type`
    pub fn metatype(&mut self, instance: u64) -> Outcome<u64> {
        self.structural(kind::METATYPE, vec![instance], Family::Pointer, 8)
    }

    /// `any P.Type`, from `any P` or from another such type.
    pub fn existential_metatype(&mut self, instance: u64) -> Outcome<u64> {
        let flags = self.half(instance + if self.shape(instance)? == Shape::Existential { 8 } else { 16 })?;
        let size = 8 + 8 * (flags & WITNESS_TABLES);
        self.structural(kind::EXISTENTIAL_METATYPE, vec![instance, flags], Family::Pointer, size)
    }

    /// The metadata of a box for a type (`TargetGenericBoxHeapMetadata`).
    pub(in crate::run) fn box_metadata(&mut self, ty: u64) -> Outcome<u64> {
        self.unique(Key::Structural(kind::GENERIC_BOX, vec![ty]), |m| {
            let offset = m.layout(ty)?.align(crate::swift::sizes::OBJECT_HEADER);
            m.heap_metadata("swiftscope_destroy_box", &[kind::GENERIC_BOX, offset, ty])
        })
    }

    /// The metadata of an object that a shim destroys, from its kind on.
    pub(in crate::run) fn heap_metadata(&mut self, destructor: &str, words: &[u64]) -> Outcome<u64> {
        let destructor = self.program.host.address_of(destructor);
        Ok(self.permanent_words(&[&[destructor, 0], words].concat())? + 16)
    }
}

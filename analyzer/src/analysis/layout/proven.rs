//! What an image proves about the types of a library that was not dropped.
//!
//! The compiler knew the layout of each frozen type, and states it wherever such a type is a class's ivar or the
//! last field of a struct with static metadata.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_demangle::NominalKind;
use swiftscope_model::{Os, Platform};

use super::nominal::TypeRecords;
use super::types::{Ty, TypeId};
use super::{Declaration, Layout, Layouts, Model, Unknown};
use crate::image::Address;
use crate::link::system::Source;
use crate::objc::class::Class;
use crate::objc::ivar::Ivar;
use crate::swift::fields::FieldRecord;
use crate::swift::mangled;
use crate::swift::metadata::{self, ValueWitnesses};
use crate::swift::type_descriptor::Initialization;

/// A last field's size is exact, but of its alignment its offset gives only a bound.
const BOUNDED_ALIGNMENT: Source = Source {
    is_frozen: false,
    holds_for: "this build",
    origin: "a field's offset, which only bounds its alignment",
};

/// The layout of a type, as far as another type's metadata shows it.
#[derive(Clone, Copy)]
pub(super) struct Proof {
    stated: ValueWitnesses,
    is_alignment_exact: bool,
}

impl Proof {
    fn new(size: u64, alignment: u64, is_alignment_exact: bool) -> Self {
        let stated = ValueWitnesses {
            size,
            alignment,
            extra_inhabitants: None,
            bitwise_takable: true,
            is_trivial: false,
        };
        Self { stated, is_alignment_exact }
    }

    /// `unknown`, with its size and alignment settled. What is inside stays hidden.
    pub(super) fn settle(self, unknown: &Layout) -> Layout {
        let mut layout = Layout { hidden_inhabitants: unknown.unknown.clone(), ..unknown.clone() };
        super::nominal::adopt(&mut layout, &self.stated);
        layout.stated = false;
        if let Some(why) = unknown.unknown.as_ref().filter(|_| !self.is_alignment_exact) {
            layout.modelled.push(Model { name: why.culprit().into(), source: BOUNDED_ALIGNMENT });
        }
        layout
    }
}

impl Layouts<'_> {
    pub(super) async fn find_proofs(&self) -> FxHashMap<TypeId, Proof> {
        let (descriptors, mut proofs) = (self.descriptors(), FxHashMap::<TypeId, Proof>::default());
        for (index, &descriptor) in descriptors.iter().enumerate() {
            self.subject.job.tick("Reading type metadata", index, descriptors.len()).await;
            for (ty, proof) in self.proofs_in(descriptor).unwrap_or_default() {
                let rank =
                    |proof: &Proof| (proof.is_alignment_exact, proof.stated.extra_inhabitants.is_some());
                proofs
                    .entry(ty)
                    .and_modify(|old| *old = std::cmp::max_by_key(proof, *old, rank))
                    .or_insert(proof);
            }
        }
        proofs
    }

    /// What Objective-C's record of a class states of each stored property, by name. A size of 0 says nothing.
    pub(super) fn ivar_proofs(&self, opened: &TypeRecords<'_>) -> FxHashMap<Rc<str>, Proof> {
        let home = self.in_image(opened.declaration.image);
        // For systems that cannot resize a class, the record has the sizes that resilient types had in 2018.
        let Platform { os, minimum, .. } = home.image.platform;
        let is_old = minimum.is_none_or(|(major, _)| match os {
            Os::Ios | Os::Tvos => major < 13,
            Os::Macos => major < 11,
            Os::Watchos => major < 6,
            _ => false,
        });
        if is_old && opened.descriptor.initialization != Initialization::None {
            return FxHashMap::default();
        }
        let class = home.binary.objc_records().by_descriptor.get(&opened.declaration.descriptor).copied();
        let ivars =
            class.and_then(|class| Ivar::list(home.image, Class::read(home.image, class).ok()?.ivars).ok());
        let sized = ivars.into_iter().flatten().filter(|ivar| ivar.size > 0 && ivar.alignment <= 16);
        sized
            .map(|ivar| (ivar.name.into(), Proof::new(ivar.size.into(), ivar.alignment.into(), true)))
            .collect()
    }

    /// A type of a library outside the app, as far as this image shows it.
    pub(super) fn external(&self, id: TypeId, name: &Rc<str>) -> Layout {
        let unknown = Layout::undescribed(Unknown::External(Rc::clone(name)));
        match self.memo.proofs.get().and_then(|proofs| proofs.get(&id)) {
            Some(proof) => proof.settle(&unknown),
            None => unknown,
        }
    }

    fn proofs_in(&self, descriptor: Address) -> Option<Vec<(TypeId, Proof)>> {
        let (image, id) = (self.subject.image, self.subject.binary.id);
        let opened = self
            .open(Declaration { image: id, descriptor })
            .ok()
            .filter(|it| it.descriptor.generics.is_none())?;
        let outside = |record: &FieldRecord<'_>| {
            let name = record.ty.filter(|name| mangled::may_be_imported(image, *name))?;
            let ty = self.resolve_at(name, opened.scope(&[]));
            let is_outside = matches!(&*self.get(ty), Ty::Nominal(it, _) if it.declaration.is_none() && it.kind != NominalKind::Class);
            is_outside.then_some(ty)
        };
        let records = opened.records.as_ref()?;
        if opened.descriptor.class().is_some() {
            let fields: Vec<_> =
                records.iter().filter_map(|record| Some((outside(record)?, record.name?))).collect();
            let ivars = (!fields.is_empty()).then(|| self.ivar_proofs(&opened))?;
            return Some(fields.into_iter().filter_map(|(ty, name)| Some((ty, *ivars.get(name)?))).collect());
        }
        let metadata = self.metadata(descriptor)?;
        let ty = outside(records.last()?)?;
        let whole = ValueWitnesses::of(image, metadata).ok()??;
        let offset = *metadata::field_offsets(image, &opened.descriptor, metadata).ok()?.last()?;
        let alignment = 1 << (offset | whole.alignment).trailing_zeros();
        let proof = match (records.len(), offset) {
            (1, _) => Proof { stated: whole, is_alignment_exact: true },
            // An empty field is put at 0.
            (_, 0) => return None,
            _ => Proof::new(whole.size.checked_sub(offset)?, alignment, alignment == 1),
        };
        // Only the whole says whether the part can be moved by copying its bits.
        Some(vec![(ty, proof)]).filter(|_| whole.bitwise_takable || records.len() == 1)
    }
}

//! The functions that a type's records point at, apart from its vtable (`include/swift/ABI/Metadata.h`).

use super::type_descriptor::{Initialization, Shape, TypeDescriptor};
use super::value_witness::{self, TABLE_IN_METADATA};
use crate::image::{Address, Image};

/// The sizes of `TargetValueTypeDescriptor`'s two kinds, and of `TargetClassDescriptor`.
const VALUE_DESCRIPTOR: u64 = 28;
const CLASS_DESCRIPTOR: u64 = 44;
/// `TargetHeapMetadataHeaderPrefix`.
pub const DESTRUCTOR_IN_METADATA: i64 = -16;

/// What such a function is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeFunction {
    /// It returns the metadata.
    Accessor,
    /// It allocates a generic type's metadata.
    Instantiation,
    /// It finishes the metadata.
    Completion,
    /// It destroys an instance and frees it.
    Destructor,
    /// It is the value witness of that name.
    ValueWitness(&'static str),
}

/// The functions of a type. `metadata` is where its finished metadata is, if that is known.
pub fn of(
    image: &Image,
    ty: &TypeDescriptor<'_>,
    mut metadata: Option<Address>,
) -> Vec<(Address, TypeFunction)> {
    let relative = |field: Address| image.at(field).ok()?.relative().ok()?;
    let pointer = |field: Address| image.pointer(field).ok()?.local();
    let trailing =
        ty.context.address + if ty.class().is_some() { CLASS_DESCRIPTOR } else { VALUE_DESCRIPTOR };
    let has_resilient_superclass = ty.class().is_some_and(|class| class.resilient_superclass.is_some());
    let mut found = vec![(ty.accessor, TypeFunction::Accessor)];
    let mut table = None;

    if let Some(pattern) = ty.generics.as_ref().and_then(|_| relative(trailing + 4)) {
        // `TargetGenericMetadataPattern`, and the first field of its two kinds.
        found.extend([
            (relative(pattern), TypeFunction::Instantiation),
            (relative(pattern + 4), TypeFunction::Completion),
        ]);
        match ty.class() {
            Some(_) => found.push((relative(pattern + 12), TypeFunction::Destructor)),
            None => {
                table = image
                    .at(pattern + 12)
                    .and_then(|mut field| field.indirectable())
                    .ok()
                    .and_then(|it| it.local())
            }
        }
    } else if let Initialization::Singleton { metadata: unfinished } = ty.initialization {
        let completion = trailing + if has_resilient_superclass { 12 } else { 8 };
        found.push((relative(completion), TypeFunction::Completion));
        metadata = unfinished.filter(|_| !has_resilient_superclass);
        if let Some(pattern) = unfinished.filter(|_| has_resilient_superclass) {
            // `TargetResilientClassMetadataPattern`.
            found.push((relative(pattern + 4), TypeFunction::Destructor));
        }
    }
    match (metadata, ty.class()) {
        (Some(metadata), Some(_)) => {
            found.push((pointer(metadata.offset(DESTRUCTOR_IN_METADATA)), TypeFunction::Destructor))
        }
        (Some(metadata), None) => table = pointer(metadata.offset(TABLE_IN_METADATA)),
        (None, _) => {}
    }
    if let Some(table) = table {
        let is_enum =
            matches!(ty.shape, Shape::Enum { .. }) && value_witness::has_enum_functions(image, table);
        let functions =
            value_witness::FUNCTIONS.iter().chain(value_witness::ENUM_FUNCTIONS.iter().filter(|_| is_enum));
        found.extend(
            functions
                .map(|(offset, name)| (pointer(table.offset(*offset)), TypeFunction::ValueWitness(name))),
        );
    }
    found.into_iter().filter_map(|(code, function)| Some((code?, function))).collect()
}

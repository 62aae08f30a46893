//! Mangled type names, whose symbolic references point into the image.

use swiftscope_demangle::{NominalKind, Reference, Resolved, Scope, Tree, mangled_name_len};

use super::context::{self, ContextKind};
use crate::image::{Address, Image, Pointer};
use crate::{Error, Result};

// The kinds of symbolic reference (`SymbolicReferenceKind` in `Demangling/Demangler.h`).
const DESCRIPTOR: u8 = 0x01;
const INDIRECT_DESCRIPTOR: u8 = 0x02;
const ACCESSOR: u8 = 0x09;
const UNIQUE_SHAPE: u8 = 0x0a;
const NON_UNIQUE_SHAPE: u8 = 0x0b;
const OBJC_PROTOCOL: u8 = 0x0c;
const PADDING: u8 = 0xff;

/// An extension's name can refer to a type in another extension, but not without end.
const MOST_NESTED_EXTENSIONS: u8 = 8;

/// The bytes of the mangled name at an address, without the terminator.
pub fn bytes_at(image: &Image, address: Address) -> Result<&[u8]> {
    let bytes = image.at(address)?.rest();
    let len = mangled_name_len(bytes)
        .ok_or_else(|| Error::malformed(format!("the name at {address} has no end")))?;
    bytes.get(..len).ok_or(Error::OutOfBounds(address))
}

/// The type named at an address. The token of a type that the image defines is its descriptor's address.
pub fn type_at(image: &Image, address: Address) -> Result<Tree> {
    parse(image, address, &mut { MOST_NESTED_EXTENSIONS }, true)
}

/// The type with the descriptor at an address, without generic arguments.
pub fn type_of(image: &Image, descriptor: Address) -> Option<Tree> {
    let resolved = resolve(image, DESCRIPTOR, descriptor, &mut { MOST_NESTED_EXTENSIONS }).ok()?;
    Tree::type_name(&[DESCRIPTOR, 0, 0, 0, 0], |_| resolved.clone()).ok()
}

/// Whether the name at an address starts with a type of another image: through a slot, or spelled out.
pub fn may_be_imported(image: &Image, address: Address) -> bool {
    matches!(image.at(address).and_then(|mut name| name.u8()), Ok(INDIRECT_DESCRIPTOR | b'1'..=b'9'))
}

/// The function that returns the type, if the name at an address is only a pointer to one.
pub fn accessor_at(image: &Image, address: Address) -> Option<Address> {
    let mut reader = image.at(address).ok()?;
    let kind = std::iter::from_fn(|| reader.u8().ok()).take(4).find(|byte| *byte != PADDING)?;
    reader.relative().ok()?.filter(|_| kind == ACCESSOR)
}

/// The name that `__swift_instantiateConcreteTypeFromMangledName` is called for, from its two arguments.
///
/// A record holds a relative pointer to the name and its length: negated where the record is also the cache, and
/// as it is where the cache is the argument before.
pub fn instantiated_name(image: &Image, first: Option<Address>, second: Option<Address>) -> Option<Address> {
    let read = |record: Address, sign: i64| {
        let mut reader = image.at(record).ok()?;
        let (name, length) = (reader.relative().ok()??, i64::from(reader.i32().ok()?) * sign);
        (length > 0 && bytes_at(image, name).ok()?.len() as i64 == length).then_some(name)
    };
    read(first?, -1).or_else(|| read(second?, 1))
}

/// `extensions` is what is left of one budget for a top-level reference, so a cycle ends quickly.
fn parse(image: &Image, address: Address, extensions: &mut u8, is_outermost: bool) -> Result<Tree> {
    // Reflection records spell a protocol that has no descriptor as a whole symbol.
    let address = if bytes_at(image, address)?.starts_with(b"$s") { address + 2 } else { address };
    let resolver = |reference: Reference| {
        if is_outermost {
            *extensions = MOST_NESTED_EXTENSIONS;
        }
        let target = (address + reference.position as u64).offset(reference.offset.into());
        resolve(image, reference.kind, target, extensions).unwrap_or(Resolved::Unresolved)
    };
    Tree::type_name(bytes_at(image, address)?, resolver)
        .map_err(|error| Error::malformed(format!("the type name at {address} cannot be read: {error}")))
}

fn resolve(image: &Image, kind: u8, target: Address, extensions: &mut u8) -> Result<Resolved> {
    let descriptor = match kind {
        DESCRIPTOR => Pointer::Local(target),
        INDIRECT_DESCRIPTOR => image.pointer(target)?,
        UNIQUE_SHAPE => return shape(image, target, extensions),
        // A pointer to a cache comes before such a shape.
        NON_UNIQUE_SHAPE => return shape(image, target + 4, extensions),
        OBJC_PROTOCOL => return objc_protocol(image, target),
        _ => Pointer::Null,
    };
    Ok(match descriptor {
        Pointer::Null => Resolved::Unresolved,
        Pointer::Import { name, .. } => Resolved::Symbol(name.into()),
        Pointer::Local(address) => {
            Resolved::Context { scopes: scopes(image, address, extensions)?, token: address.0 }
        }
    })
}

/// `TargetExtendedExistentialTypeShape` in `ABI/Metadata.h`: flags, then the existential's name.
fn shape(image: &Image, address: Address, extensions: &mut u8) -> Result<Resolved> {
    *extensions = extensions.checked_sub(1).ok_or_else(|| Error::malformed("shapes form a cycle"))?;
    Ok(Resolved::Shape(parse(image, image.at(address + 4)?.required_relative()?, extensions, false)?))
}

fn scopes(image: &Image, address: Address, extensions: &mut u8) -> Result<Vec<Scope>> {
    let scope = |context: context::Context<'_>| {
        Ok(match (context.nominal_kind(), context.kind) {
            (Some(kind), _) => Scope::Nominal(kind, context.name.into()),
            (_, ContextKind::Module) => Scope::Module(context.name.into()),
            (_, ContextKind::Opaque) => Scope::Opaque,
            (_, ContextKind::Extension) => {
                *extensions =
                    extensions.checked_sub(1).ok_or_else(|| Error::malformed("extensions form a cycle"))?;
                Scope::Extension(parse(image, context.extended_type(image)?, extensions, false)?)
            }
            _ => Scope::Anonymous,
        })
    };
    context::ancestry(image, address)?.into_iter().map(scope).collect()
}

/// The target holds two relative pointers: to the runtime's protocol, and to a plain mangled name for it.
fn objc_protocol(image: &Image, target: Address) -> Result<Resolved> {
    let spelled = bytes_at(image, image.at(target + 4)?.required_relative()?)?;
    let Ok(tree) = Tree::type_name(spelled, |_| Resolved::Unresolved) else {
        return Ok(Resolved::Unresolved);
    };
    let name = context::nominal_name(&tree);
    let Some((module, name)) = name.split_once('.') else { return Ok(Resolved::Unresolved) };
    let scopes = vec![Scope::Module(module.into()), Scope::Nominal(NominalKind::Protocol, name.into())];
    Ok(Resolved::Context { scopes, token: target.0 })
}

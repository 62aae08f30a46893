//! Mangled type names, whose symbolic references point into the image.

use swiftscope_demangle::{NominalKind, Reference, Resolved, Scope, Tree, mangled_name_len};

use super::context::{self, ContextKind};
use crate::image::{Address, Image, Pointer};
use crate::{Error, Result};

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
        0x01 => Pointer::Local(target),
        0x02 => image.pointer(target)?,
        0x0c => return objc_protocol(image, target),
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

//! Context descriptors: the modules, extensions, protocols and types that names are made of.
//!
//! Defined by `TargetContextDescriptor` in `ABI/Metadata.h`, with its flags in `ABI/MetadataValues.h`.

use swiftscope_demangle::{Node, NominalKind, Style, Tree, Type};

use super::mangled;
use crate::image::{Address, Image, Pointer, Reader};
use crate::{Error, Result};

/// The module of all that is imported from C and Objective-C (`MANGLING_MODULE_OBJC` in `Strings.h`).
pub const C_MODULE: &str = "__C";
/// Real nesting is a few levels deep; more is a cycle.
const MOST_PARENTS: usize = 64;

/// What a context descriptor describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ContextKind {
    Module,
    Extension,
    /// The unnamed context around a private or local type.
    Anonymous,
    Protocol,
    /// The type behind a `some P`.
    Opaque,
    /// A class or an actor.
    Class,
    Struct,
    Enum,
}

/// The head that every context descriptor starts with.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// Where the descriptor is.
    pub address: Address,
    /// What it describes.
    pub kind: ContextKind,
    /// Its flags; the top 16 bits depend on the kind.
    pub flags: u32,
    /// The context that it is declared in.
    pub parent: Pointer<'a>,
    /// Its own name; empty for the kinds that have none.
    pub name: &'a str,
}

impl<'a> Context<'a> {
    /// Reads the descriptor at an address.
    pub fn read(image: &'a Image, address: Address) -> Result<Self> {
        let mut reader = image.at(address)?;
        let flags = reader.u32()?;
        let kind = match flags & 0x1f {
            0 => ContextKind::Module,
            1 => ContextKind::Extension,
            2 => ContextKind::Anonymous,
            3 => ContextKind::Protocol,
            4 => ContextKind::Opaque,
            16 => ContextKind::Class,
            17 => ContextKind::Struct,
            18 => ContextKind::Enum,
            other => return Err(Error::Unsupported(format!("context kind {other} (at {address})"))),
        };
        let parent = reader.indirectable()?;
        let name = match kind {
            ContextKind::Extension | ContextKind::Anonymous | ContextKind::Opaque => "",
            ContextKind::Module | ContextKind::Protocol => image.text(reader.required_relative()?)?,
            _ => name_of_type(image.at(reader.required_relative()?)?, flags)?,
        };
        Ok(Self { address, kind, flags, parent, name })
    }

    /// Whether one bit of the flags is set.
    pub fn has_flag(&self, bit: u32) -> bool {
        self.flags >> bit & 1 == 1
    }

    /// Whether it, or a context around it, has generic parameters.
    pub fn is_generic(&self) -> bool {
        self.has_flag(7)
    }

    /// For a protocol: whether it is not class-bound (`ProtocolContextDescriptorFlags` in `ABI/MetadataValues.h`).
    pub fn admits_any_type(&self) -> bool {
        self.has_flag(16)
    }

    /// How many generic parameters it has, those of the contexts around it included.
    pub fn parameter_count(&self, image: &Image) -> Result<usize> {
        self.generic_header(image)?.map_or(Ok(0), |mut header| Ok(header.u16()?.into()))
    }

    /// A reader at its `TargetGenericContextDescriptorHeader` (`ABI/GenericContext.h`), if it is generic.
    pub fn generic_header<'i>(&self, image: &'i Image) -> Result<Option<Reader<'i>>> {
        let header = match self.kind {
            _ if !self.is_generic() => return Ok(None),
            ContextKind::Anonymous | ContextKind::Opaque => 8,
            ContextKind::Extension => 12,
            ContextKind::Struct | ContextKind::Enum => 36,
            ContextKind::Class => 52,
            ContextKind::Module | ContextKind::Protocol => return Ok(None),
        };
        image.at(self.address + header).map(Some)
    }

    /// Its kind as the demangler knows it, if it is a type or a protocol.
    pub fn nominal_kind(&self) -> Option<NominalKind> {
        match self.kind {
            ContextKind::Class => Some(NominalKind::Class),
            ContextKind::Struct => Some(NominalKind::Struct),
            ContextKind::Enum => Some(NominalKind::Enum),
            ContextKind::Protocol => Some(NominalKind::Protocol),
            _ => None,
        }
    }

    /// Where an extension keeps the mangled name of the type that it extends.
    pub fn extended_type(&self, image: &Image) -> Result<Address> {
        image.at(self.address + 8)?.required_relative()
    }
}

/// A C type that Swift renames is known by its C name, as in manglings: `UIWindowLevel`, not `Level`.
fn name_of_type(mut reader: Reader<'_>, flags: u32) -> Result<&str> {
    const HAS_IMPORT_INFO: u32 = 1 << 18;
    let name = reader.text()?;
    if flags & HAS_IMPORT_INFO == 0 {
        return Ok(name);
    }
    Ok(reader.text()?.strip_prefix('N').unwrap_or(name))
}

/// The context at an address and those around it that the image holds, outermost first.
pub fn ancestry(image: &Image, address: Address) -> Result<Vec<Context<'_>>> {
    let mut chain = Vec::with_capacity(4);
    let mut next = Some(address);
    while let Some(address) = next {
        if chain.len() == MOST_PARENTS {
            return Err(Error::malformed(format!("the parents of the context at {address} form a cycle")));
        }
        let context = Context::read(image, address)?;
        next = context.parent.local();
        chain.push(context);
    }
    chain.reverse();
    Ok(chain)
}

/// The module that declares the context at an address. For a type in an extension, that is the extension's.
pub fn module_of(image: &Image, address: Address) -> Result<Option<&str>> {
    let outermost = ancestry(image, address)?[0];
    Ok((outermost.kind == ContextKind::Module).then_some(outermost.name))
}

/// `Module.Outer.Type`. A type in an extension is named after the extended type, as source would name it.
pub fn qualified_name(image: &Image, address: Address) -> Result<String> {
    name_of_chain(image, &ancestry(image, address)?)
}

/// The same, from a context's [`ancestry`].
pub fn name_of_chain(image: &Image, chain: &[Context<'_>]) -> Result<String> {
    let mut name = chain[0].parent.import().map(imported_name).unwrap_or_default();
    for context in chain {
        if context.kind == ContextKind::Extension {
            name = nominal_name(&mangled::type_at(image, context.extended_type(image)?)?);
        } else if !context.name.is_empty() {
            if !name.is_empty() {
                name.push('.');
            }
            name.push_str(context.name);
        }
    }
    Ok(name)
}

/// The qualified name of the type or protocol behind a pointer to its descriptor, or to an Objective-C class.
pub fn name_of(image: &Image, descriptor: Pointer<'_>) -> Result<Option<String>> {
    match descriptor {
        Pointer::Null => Ok(None),
        Pointer::Local(address) => qualified_name(image, address).map(Some),
        Pointer::Import { name, .. } => Ok(Some(imported_name(name))),
    }
}

/// `Foundation.URL` for `$s10Foundation3URLVMn`, and `__C.NSObject` for `OBJC_CLASS_$_NSObject`.
pub fn imported_name(symbol: &str) -> String {
    if let Some(class) = symbol.strip_prefix("OBJC_CLASS_$_") {
        return objc_class_name(class);
    }
    let subject = |tree: Tree| Some(type_name(tree.root().layers().last()?));
    Tree::symbol(symbol).ok().and_then(subject).unwrap_or_else(|| symbol.into())
}

/// The qualified name of a class that the Objective-C runtime knows by that name.
pub fn objc_class_name(runtime_name: &str) -> String {
    match Tree::symbol(runtime_name) {
        Ok(tree) => nominal_name(&tree),
        Err(_) => format!("__C.{runtime_name}"),
    }
}

/// The qualified name of a mangled type, without its generic arguments.
pub fn nominal_name(tree: &Tree) -> String {
    type_name(tree.root())
}

fn type_name(node: Node<'_>) -> String {
    match node.as_type() {
        Type::Nominal(nominal) => nominal.name,
        Type::Existential(existential) if existential.protocols.len() == 1 => {
            existential.protocols[0].qualified_name()
        }
        _ => node.print(Style::Stable),
    }
}

/// A qualified name without its module, for places where the module stands beside it.
pub fn without_module(qualified: &str) -> &str {
    qualified.split_once('.').map_or(qualified, |(_, rest)| rest)
}

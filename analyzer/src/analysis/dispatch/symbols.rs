//! What the names of functions say: whose method each is, what it is generic over, and what it specializes.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Serialize;
use swiftscope_demangle::{
    Declaration, DeclarationKind, Kind, Node, NominalKind, RequirementKind, Style, Symbol, Tree, Type,
};

use super::naming::{member_name, member_of, owner_name};
use crate::Subject;
use crate::image::Address;
use crate::swift::member::Member;

/// What LLVM appends to the pieces that it splits off a function.
const PIECE_SUFFIXES: [&str; 2] = [".resume.", ".cold."];

/// A function as the source declares it.
#[derive(Clone, Debug)]
pub struct Declared {
    /// Where its code is.
    pub address: Address,
    /// Its symbol.
    pub symbol: String,
    /// Its name without its type, such as `tax()`.
    pub member: String,
    /// The flags that its entry in a table would have.
    pub flags: Member,
    /// Whether its name says that an extension declares it.
    pub in_extension: bool,
}

/// A copy of a generic function for particular types.
#[derive(Clone, Debug, Serialize)]
pub struct Specialization {
    /// Where its code is.
    pub address: Address,
    /// Its symbol.
    pub symbol: String,
    /// The generic function, as source would name it.
    pub function: String,
    /// The types that it is for, as source would name them.
    pub arguments: Vec<String>,
    /// The qualified names of the protocols that the function requires of them.
    #[serde(skip)]
    pub protocols: Vec<String>,
}

/// A symbol: its address, and its position among the symbols there.
type Position = (Address, u32);

/// An image's functions, by the qualified names of the types and protocols that they concern.
#[derive(Default)]
pub struct Functions {
    members: FxHashMap<String, Vec<Position>>,
    generic_over: FxHashMap<String, Vec<Position>>,
    specialized_for: FxHashMap<String, Vec<Position>>,
    specializations: Vec<Position>,
}

/// Demangles the name of every function once.
pub async fn functions(subject: Subject<'_>) -> Rc<Functions> {
    let Subject { binary, image, job, .. } = subject;
    let index = async {
        let total = binary.names.symbols().map_or(0, |symbols| symbols.len());
        let (mut functions, mut position) = (Functions::default(), (Address(0), 0));
        for (done, symbol) in binary.names.iter().enumerate() {
            job.tick("Reading names", done, total).await;
            position = (symbol.address, if symbol.address == position.0 { position.1 + 1 } else { 0 });
            // Witness thunks are often half of all functions, and their tables already name them.
            if !symbol.name.ends_with("TW")
                && !PIECE_SUFFIXES.iter().any(|suffix| symbol.name.contains(suffix))
                && image.section_at(symbol.address).is_some_and(|section| section.is_code)
                && let Ok(tree) = Tree::symbol(symbol.name)
            {
                functions.add(tree.root(), position);
            }
        }
        functions
    };
    binary.cached(index).await
}

impl Functions {
    fn add(&mut self, root: Node<'_>, position: Position) {
        let file = |index: &mut FxHashMap<String, Vec<Position>>, mut names: Vec<String>| {
            tiny_sort::stable::sort(&mut names);
            names.dedup();
            names.into_iter().for_each(|name| index.entry(name).or_default().push(position));
        };
        match root.as_symbol() {
            Symbol::Declaration(declaration) if is_callable(&declaration) => {
                let is_member =
                    matches!(declaration.context.as_type(), Type::Nominal(_)) || declaration.in_extension();
                file(&mut self.members, owner_name(root).filter(|_| is_member).into_iter().collect());
                file(&mut self.generic_over, required_protocols(root));
            }
            Symbol::Specialization { .. } if !generic_arguments(root).is_empty() => {
                self.specializations.push(position);
                let concerned =
                    [argument_types(root), required_protocols(root), owner_name(root).into_iter().collect()];
                file(&mut self.specialized_for, concerned.concat());
            }
            _ => {}
        }
    }

    /// The methods, accessors and initializers of a type, or of a protocol's extensions.
    pub fn members(&self, subject: Subject<'_>, owner: &str) -> Vec<Declared> {
        read_all(subject, self.members.get(owner).map_or(&[], Vec::as_slice), Declared::new).collect()
    }

    /// The unspecialized functions that take any type which conforms to a protocol.
    pub fn generic_over<'a>(
        &'a self,
        subject: Subject<'a>,
        protocol: &str,
    ) -> impl Iterator<Item = Declared> + use<'a> {
        read_all(subject, self.generic_over.get(protocol).map_or(&[], Vec::as_slice), Declared::new)
    }

    /// The specializations for a type, of a type's methods, or of functions that require a protocol.
    pub fn specializations_for<'a>(
        &'a self,
        subject: Subject<'a>,
        name: &str,
    ) -> impl Iterator<Item = Specialization> + use<'a> {
        read_all(subject, self.specialized_for.get(name).map_or(&[], Vec::as_slice), Specialization::new)
    }

    /// Every specialization, by address.
    pub fn specializations<'a>(&'a self, subject: Subject<'a>) -> impl Iterator<Item = Specialization> {
        read_all(subject, &self.specializations, Specialization::new)
    }
}

fn read_all<'a, T>(
    subject: Subject<'a>,
    positions: &'a [Position],
    read: fn(Address, &str, Node<'_>) -> Option<T>,
) -> impl Iterator<Item = T> {
    positions.iter().filter_map(move |&(address, position)| {
        let symbol = subject.binary.names.at(address).nth(position as usize)?.name;
        read(address, symbol, Tree::symbol(symbol).ok()?.root())
    })
}

impl Declared {
    fn new(address: Address, symbol: &str, root: Node<'_>) -> Option<Self> {
        let declaration = root.declaration()?;
        Some(Self {
            address,
            symbol: symbol.into(),
            member: member_name(&declaration)?,
            flags: member_of(&declaration),
            in_extension: declaration.in_extension(),
        })
    }
}

impl Specialization {
    fn new(address: Address, symbol: &str, root: Node<'_>) -> Option<Self> {
        let original =
            root.layers().find(|layer| !matches!(layer.as_symbol(), Symbol::Specialization { .. }))?;
        Some(Self {
            address,
            symbol: symbol.into(),
            function: original.print(Style::Simplified),
            arguments: generic_arguments(root)
                .iter()
                .map(|argument| argument.print(Style::Simplified))
                .collect(),
            protocols: required_protocols(root),
        })
    }
}

/// Whether source code can call it by name. A class's `init` is called through the one that allocates.
fn is_callable(declaration: &Declaration<'_>) -> bool {
    use DeclarationKind::*;
    matches!(declaration.kind, Function | Variable | Subscript | AllocatingInitializer)
}

fn generic_arguments(root: Node<'_>) -> Vec<Node<'_>> {
    let arguments = root.layers().map(|layer| match layer.as_symbol() {
        Symbol::Specialization { arguments, .. } => arguments,
        _ => Vec::new(),
    });
    arguments.flatten().collect()
}

fn argument_types(root: Node<'_>) -> Vec<String> {
    let name = |argument: Node<'_>| {
        if let Type::Nominal(nominal) = argument.as_type() { Some(nominal.name) } else { None }
    };
    generic_arguments(root).into_iter().filter_map(name).collect()
}

/// The protocols in a function's signature, and the one that it extends.
fn required_protocols(root: Node<'_>) -> Vec<String> {
    let Some(declaration) = root.declaration() else { return Vec::new() };
    let signatures = declaration.signature().into_iter().chain(declaration.extension_signature());
    let clauses = signatures.flat_map(|signature| signature.requirements);
    let required = clauses
        .filter(|clause| clause.kind == RequirementKind::Conformance)
        .filter_map(|clause| clause.constraint);
    let is_protocol = |owner: &Node<'_>| owner.kind() == Kind::Nominal(NominalKind::Protocol);
    required.chain(declaration.node.owner().filter(is_protocol)).map(Node::qualified_name).collect()
}

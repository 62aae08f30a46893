//! Functions that only their types tell apart.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use swiftscope_demangle::{Declaration, Node, Style, Symbol, Tree};

use crate::analysis::dispatch::naming::{result, with_parameters};
use crate::image::Address;
use crate::input::Names;

/// How the symbols of variables' accessors and of metadata's end. These have no overloads, and are not parsed.
const NO_FUNCTIONS: [&str; 10] = ["vg", "vs", "vM", "vgZ", "vgTW", "vgZTW", "vpfi", "Ma", "Wl", "Wb"];

/// The functions of an image that share a name. Their types are compared when one of them is first shown.
#[derive(Default)]
pub(super) struct Overloads {
    /// With the hash of that name, and sorted by it.
    namesakes: Vec<(u64, Address)>,
    /// For each name that has been shown, its distinct parameters and results, as hashes.
    signatures: RefCell<FxHashMap<u64, FxHashSet<(u64, u64)>>>,
}

impl Overloads {
    /// Whether a symbol is worth parsing for its [family](Self::family_of).
    pub fn may_include(symbol: &str) -> bool {
        !NO_FUNCTIONS.iter().any(|end| symbol.ends_with(end))
    }

    /// The hash of what a symbol would share with its overloads.
    pub fn family_of(symbol: Node<'_>) -> Option<u64> {
        Some(family(symbol, &function_of(symbol)?.node.print(Style::Simplified)))
    }

    /// From the family and the address of every function that has one.
    pub fn among(mut all: Vec<(u64, Address)>) -> Self {
        all.sort_unstable();
        let shared = all.chunk_by(|one, next| one.0 == next.0).filter(|same| same.len() > 1);
        Self { namesakes: shared.flatten().copied().collect(), ..Self::default() }
    }

    /// A symbol's title, with as much of its function's type as it takes to tell it from its overloads.
    pub fn tell_apart(&self, names: &Names, symbol: Node<'_>, title: String) -> String {
        let Some(function) = function_of(symbol) else { return title };
        let name = function.node.print(Style::Simplified);
        let family = family(symbol, &name);
        let mut known = self.signatures.borrow_mut();
        let signatures = known.entry(family).or_insert_with(|| {
            let rest = &self.namesakes[self.namesakes.partition_point(|(other, _)| *other < family)..];
            let signature = |(_, start): &(u64, Address)| {
                let tree = Tree::symbol(names.first_at(*start)?).ok()?;
                let function = function_of(tree.root())?;
                Some((hash(with_parameters(&function, &name)), hash(result(&function))))
            };
            rest.iter().take_while(|(other, _)| *other == family).filter_map(signature).collect()
        });
        if signatures.len() < 2 {
            return title;
        }
        let mut typed = with_parameters(&function, &name);
        let parameters = hash(&typed);
        if signatures.iter().filter(|(other, _)| *other == parameters).count() > 1 {
            typed += &result(&function);
        }
        title.replacen(&name, &typed, 1)
    }
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// What overloads have in common. The witnesses of different types are told apart by those types.
fn family(symbol: Node<'_>, name: &str) -> u64 {
    hash((name, symbol.conformance().map(|conformance| conformance.ty.print(Style::Simplified))))
}

/// The function, initializer or subscript that a symbol is made from, or is a closure in.
fn function_of(symbol: Node<'_>) -> Option<Declaration<'_>> {
    let parent = |closure: &Declaration<'_>| matches!(closure.context.as_symbol(), Symbol::Declaration(_));
    let mut declaration = symbol.declaration()?;
    while declaration.is_closure() && parent(&declaration) {
        declaration = declaration.context.declaration()?;
    }
    Some(declaration).filter(|it| !it.is_closure() && it.function().is_some())
}

//! Functions that only their types tell apart.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use swiftscope_demangle::{Declaration, Node, Style, Symbol, Tree};

use crate::Subject;
use crate::analysis::dispatch::naming::{result, with_parameters};
use crate::code::Bounds;
use crate::image::Address;
use crate::input::Names;
use crate::job::runs_of;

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
    pub async fn find(subject: Subject<'_>, bounds: &Bounds) -> Self {
        let Some(symbols) = subject.binary.names.symbols() else { return Self::default() };
        let named = |index: usize| {
            let start = bounds.range(index).start;
            let symbol =
                symbols.first_at(start).filter(|it| !NO_FUNCTIONS.iter().any(|end| it.ends_with(end)))?;
            let tree = Tree::symbol(symbol).ok()?;
            let name = function_of(tree.root())?.node.print(Style::Simplified);
            Some((family(tree.root(), &name), start))
        };
        let mut all = Vec::new();
        let read = |(): &mut (), run: Range<usize>| run.filter_map(named).collect::<Vec<_>>();
        subject
            .job
            .in_parallel("Reading names", &runs_of(bounds.len()), || (), read, |it| all.extend(it))
            .await;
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

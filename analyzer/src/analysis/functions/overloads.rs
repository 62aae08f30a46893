//! Functions that only their types tell apart.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use swiftscope_demangle::{Declaration, Node, Style, Symbol, Tree};

use crate::Subject;
use crate::analysis::dispatch::naming::{result, with_parameters};
use crate::code::Bounds;

/// The hashes of the names that stand for more than one declaration of an image.
#[derive(Default)]
pub(super) struct Overloads(FxHashSet<u64>);

impl Overloads {
    pub async fn find(subject: Subject<'_>, bounds: &Bounds) -> Self {
        let tree =
            |index: usize| Tree::symbol(subject.binary.names.first_at(bounds.range(index).start)?).ok();
        let (mut shared, mut first, mut typed) =
            (FxHashSet::default(), FxHashMap::default(), FxHashMap::default());
        for index in 0..bounds.len() {
            subject.job.tick("Reading names", index, bounds.len()).await;
            let Some(own) = tree(index) else { continue };
            let Some(own) = function_of(own.root()) else { continue };
            let name = own.node.print(Style::Simplified);
            let earlier = match first.entry(hash(&name)) {
                Entry::Occupied(earlier) => *earlier.get(),
                Entry::Vacant(new) => {
                    new.insert(index);
                    continue;
                }
            };
            // Most names come again only in a closure or a thunk of the same declaration.
            let earlier = tree(earlier);
            let Some(earlier) = earlier.as_ref().and_then(|tree| function_of(tree.root())) else { continue };
            let [own, earlier] =
                [own, earlier].map(|it| (hash(&with_parameters(&it, &name)), hash(&result(&it))));
            shared.extend((own != earlier).then(|| hash(&name)));
            for (parameters, result) in [earlier, own] {
                shared.extend((*typed.entry(parameters).or_insert(result) != result).then_some(parameters));
            }
        }
        Self(shared)
    }

    /// A symbol's title, with as much of its function's type as it takes to tell it from its overloads.
    pub fn tell_apart(&self, symbol: Node<'_>, title: String) -> String {
        let Some(function) = function_of(symbol).filter(|_| !self.0.is_empty()) else { return title };
        let name = function.node.print(Style::Simplified);
        if !self.0.contains(&hash(&name)) {
            return title;
        }
        let mut typed = with_parameters(&function, &name);
        if self.0.contains(&hash(&typed)) {
            typed += &result(&function);
        }
        title.replacen(&name, &typed, 1)
    }
}

fn hash(name: &str) -> u64 {
    FxBuildHasher.hash_one(name)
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

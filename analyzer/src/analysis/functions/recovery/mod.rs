//! Names and modules for functions that have no symbol.
//!
//! Metadata points at some functions, and says whose they are. Those are the anchors. The rest take their module
//! from the anchors around them, and their type from the anchors that lead to them.

mod anchors;
mod modules;
mod owners;

use std::rc::Rc;

use super::Functions;
use crate::Subject;
use crate::image::Address;

/// What is known of a function without its symbol.
#[derive(Clone, Debug, Default)]
pub struct Recovered {
    /// What it is, such as `ContentView.body.getter` or `closure in ContentView`.
    pub description: Option<Rc<str>>,
    /// Whether that is its name, and not only a kind that others may be of.
    pub(super) is_name: bool,
    /// The type that it belongs to, without its module.
    pub owner: Option<Rc<str>>,
    /// The module that it was compiled in.
    pub(super) module: Option<Rc<str>>,
}

/// What an anchor says of the code around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Standing {
    /// It stands for a declaration, so it lies among its type's other members and leads to them.
    Member,
    /// The same, but it may only hand the call on to the declaration: a witness or an `@objc` entry point.
    Thunk,
    /// The compiler made it for a type, and put it anywhere in the module.
    Support,
    /// It is Objective-C, and so belongs to no module.
    Foreign,
}

/// A function that metadata or a symbol says something of.
#[derive(Clone, Debug)]
struct Anchor {
    function: usize,
    standing: Standing,
    says: Recovered,
}

/// What is known of each function that has no symbol, by address.
pub(super) async fn recover(subject: Subject<'_>, functions: &Functions) -> Vec<(Address, Recovered)> {
    let start = |index| functions.bounds.range(index).start;
    let is_unnamed = |index| !subject.binary.names.symbols().is_some_and(|it| it.has_any_at(start(index)));
    let unnamed: Vec<_> = (0..functions.all.len()).map(is_unnamed).collect();
    if !unnamed.contains(&true) {
        return Vec::new();
    }
    let anchors = anchors::find(subject, functions, &unnamed).await;
    let modules = modules::of_neighbours(functions, &anchors);
    let known = owners::of_callers(subject, functions, &anchors, &unnamed).await;
    let each = known.into_iter().zip(modules).enumerate().filter(|(index, _)| unnamed[*index]);
    each.map(|(index, (known, module))| {
        (start(index), Recovered { module: module.or(known.module), ..known })
    })
    .filter(|(_, known)| known.description.is_some() || known.module.is_some())
    .collect()
}

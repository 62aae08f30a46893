#![doc = include_str!("../README.md")]

mod error;
mod kind;
mod parse;
mod print;
mod reference;
mod role;
mod text;
mod tree;
mod view;

use std::borrow::Cow;

pub use error::Error;
pub use kind::*;
pub use print::Style;
pub use reference::{Reference, Resolved, Scope, mangled_name_len};
pub use role::Role;
pub use text::split_at_symbols;
pub use tree::{Node, Tree};
pub use view::*;

/// Demangles one symbol. What cannot be parsed comes back as it is.
pub fn demangle(symbol: &str, style: Style) -> Cow<'_, str> {
    match Tree::symbol(symbol) {
        Ok(tree) => Cow::Owned(tree.root().print(style)),
        Err(_) => Cow::Borrowed(symbol),
    }
}

/// Whether `symbol` starts like a Swift name, which says nothing of the rest of it.
pub fn is_swift_symbol(symbol: &str) -> bool {
    parse::split_prefix(symbol).is_some()
}

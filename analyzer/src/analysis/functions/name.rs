//! What a function is called.

use swiftscope_demangle::{Node, Style, Symbol, Tree};

use crate::Subject;
use crate::code::Callee;
use crate::image::Address;

/// A longer name loses its type where room is short.
const LONGEST_QUALIFIED: usize = 30;

/// A function's symbol, parsed once.
pub struct FunctionName<'a> {
    address: Address,
    /// As the symbol table has it; the first alphabetically, of several.
    pub symbol: Option<&'a str>,
    plain: Option<&'a str>,
    /// The symbol's tree, if it is Swift's.
    pub tree: Option<Tree>,
}

impl<'a> FunctionName<'a> {
    /// The name of the function that starts at an address.
    pub fn at(subject: Subject<'a>, address: Address) -> Self {
        let symbol = subject.binary.names.first_at(address);
        let plain = symbol.map(|symbol| subject.image.unprefixed(symbol));
        Self { address, symbol, plain, tree: plain.and_then(|plain| Tree::symbol(plain).ok()) }
    }

    /// As source would write it, if the binary names it.
    pub fn name(&self) -> Option<String> {
        self.styled(Style::Simplified)
    }

    /// In that style, if the binary names it.
    pub fn styled(&self, style: Style) -> Option<String> {
        self.tree.as_ref().map(|tree| tree.root().print(style)).or_else(|| self.plain.map(Into::into))
    }

    /// Its name, or else its address.
    pub fn title(&self) -> String {
        self.name().unwrap_or_else(|| format!("function at {}", self.address))
    }

    /// Its title where room is short: that of the function it is a specialization or an async part of,
    /// and without its type if it is long.
    pub fn plain_title(&self) -> String {
        let is_plain = |layer: &Node<'_>| {
            !matches!(layer.as_symbol(), Symbol::Specialization { .. } | Symbol::AsyncPartial { .. })
        };
        let plain = self.tree.as_ref().and_then(|tree| tree.root().layers().find(is_plain));
        let title = plain.map_or_else(|| self.title(), |layer| layer.print(Style::Simplified));
        let member = plain.and_then(|layer| match layer.as_symbol() {
            Symbol::Declaration(declaration) if title.len() > LONGEST_QUALIFIED => declaration.name(),
            _ => None,
        });
        let start = member.and_then(|member| title.rfind(&format!(".{member}")));
        start.map(|dot| title[dot + 1..].into()).unwrap_or(title)
    }

    /// The module that declares it.
    pub fn module(&self) -> Option<&str> {
        self.tree.as_ref()?.root().module()
    }
}

/// What a call reaches, as source would write it.
pub fn callee_title(subject: Subject<'_>, callee: Callee<'_>) -> String {
    match callee {
        Callee::Local(address) => FunctionName::at(subject, address).title(),
        Callee::Import(symbol) => swiftscope_demangle::demangle(symbol, Style::Simplified).into_owned(),
        Callee::Selector(selector) => format!("objc_msgSend${selector}"),
    }
}

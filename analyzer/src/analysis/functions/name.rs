//! What a function is called.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use swiftscope_demangle::{Node, Style, Symbol, Tree};

use super::Functions;
use super::overloads::Overloads;
use super::recovery::{self, Recovered};
use crate::code::Callee;
use crate::image::Address;
use crate::job::runs_of;
use crate::{Binary, Subject};

/// What only a look at all of an image's functions tells of their names. It is empty until their survey ends.
#[derive(Default)]
pub(super) struct Naming {
    recovered: OnceCell<Vec<(Address, Recovered)>>,
    overloads: OnceCell<Overloads>,
}

impl Naming {
    pub async fn work_out(subject: Subject<'_>, functions: &Functions) {
        let (naming, recovered) =
            (subject.binary.shared::<Self>(), recovery::recover(subject, functions).await);
        if naming.overloads.get().is_none() {
            read_symbols::<()>(subject, Overloads::may_include, |_, _, _, _| (), drop).await;
        }
        naming.recovered.get_or_init(|| recovered);
    }
}

/// Parses the `wanted` symbols of functions on every core, and gives `take` what `read` makes of each run of them:
/// it has a function's position, its symbol and that one's tree. The same pass finds the overloads, so whoever needs
/// every symbol should come before the survey.
pub async fn read_symbols<T: Default + Send>(
    subject: Subject<'_>,
    wanted: fn(&str) -> bool,
    read: impl Fn(&mut T, usize, &str, Option<Node<'_>>) + Sync,
    mut take: impl FnMut(T),
) {
    let (image, symbols, bounds) = (subject.image, subject.binary.names.symbols(), subject.bounds().await);
    let (bounds, mut all) = (&*bounds, Vec::new());
    let work = |(): &mut (), run: Range<usize>| {
        let (mut families, mut made) = (Vec::new(), T::default());
        symbols.inspect(|symbols| symbols.warm(bounds.span(&run)));
        for index in run {
            let start = bounds.range(index).start;
            let Some(symbol) = symbols.and_then(|it| it.first_at(start)).filter(|it| wanted(it)) else {
                continue;
            };
            let tree = Tree::symbol(symbol).ok();
            let root = tree.as_ref().map(Tree::root);
            let family = root.filter(|_| Overloads::may_include(symbol)).and_then(Overloads::family_of);
            families.extend(family.map(|family| (family, start)));
            read(&mut made, index, image.unprefixed(symbol), root);
        }
        (families, made)
    };
    let take = |(families, made): (Vec<_>, T)| {
        all.extend(families);
        take(made);
    };
    subject.job.in_parallel("Reading names", &runs_of(bounds.len()), || (), work, take).await;
    symbols.inspect(|symbols| symbols.release());
    subject.binary.shared::<Naming>().overloads.get_or_init(|| Overloads::among(all));
}

/// A function's symbol, parsed once, or else what can be recovered of it.
pub struct FunctionName<'a> {
    address: Address,
    /// As the symbol table has it; the first alphabetically, of several.
    pub symbol: Option<&'a str>,
    plain: Option<&'a str>,
    binary: &'a Binary,
    naming: Rc<Naming>,
    /// The symbol's tree, if it is Swift's.
    pub tree: Option<Tree>,
}

impl<'a> FunctionName<'a> {
    /// The name of the function that starts at an address. Await [`functions`](super::functions) first, or it has
    /// only its symbol to go by.
    pub fn at(subject: Subject<'a>, address: Address) -> Self {
        Self::in_binary(subject.binary, address)
    }

    /// The same, of any image.
    pub fn in_binary(binary: &'a Binary, address: Address) -> Self {
        let symbol = binary.names.first_at(address);
        let plain = symbol.map(|symbol| binary.image.unprefixed(symbol));
        Self {
            address,
            symbol,
            plain,
            binary,
            naming: binary.shared(),
            tree: plain.and_then(|plain| Tree::symbol(plain).ok()),
        }
    }

    /// What the metadata and its neighbours say of it, if it has no symbol.
    pub fn recovered(&self) -> Option<&Recovered> {
        let all = self.naming.recovered.get().filter(|_| self.symbol.is_none())?;
        Some(&all[all.binary_search_by_key(&self.address, |(address, _)| *address).ok()?].1)
    }

    /// As source would write it, or as much of that as can be recovered.
    pub fn name(&self) -> Option<String> {
        let Some(Recovered { description: Some(description), is_name, .. }) = self.recovered() else {
            return self.styled(Style::Simplified);
        };
        Some(if *is_name { description.to_string() } else { format!("{description}, at {}", self.address) })
    }

    /// Its symbol in that style.
    pub fn styled(&self, style: Style) -> Option<String> {
        self.tree.as_ref().map(|tree| tree.root().print(style)).or_else(|| self.plain.map(Into::into))
    }

    /// Its name, with its types if it has overloads, or else its address.
    pub fn title(&self) -> String {
        match (self.name(), &self.tree, self.naming.overloads.get()) {
            (Some(name), Some(tree), Some(overloads)) => {
                overloads.tell_apart(&self.binary.names, tree.root(), name)
            }
            (name, ..) => name.unwrap_or_else(|| format!("function at {}", self.address)),
        }
    }

    /// The title of the function that it is a specialization or an async part of.
    pub fn plain_title(&self) -> String {
        let is_plain = |layer: &Node<'_>| {
            !matches!(layer.as_symbol(), Symbol::Specialization { .. } | Symbol::AsyncPartial { .. })
        };
        let plain = self.tree.as_ref().and_then(|tree| tree.root().layers().find(is_plain));
        plain.map_or_else(|| self.title(), |layer| layer.print(Style::Simplified))
    }

    /// The module that declares it. Without a symbol, the one that it was compiled in.
    pub fn module(&self) -> Option<&str> {
        match &self.tree {
            Some(tree) => tree.root().module(),
            None => self.recovered()?.module.as_deref(),
        }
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

//! Trees as text.
//!
//! One walk serves all styles. Types differ only in details between them; declarations read so differently
//! that `full` and `simplified` each have their own.

mod derived;
mod full;
mod function;
mod signature;
mod simplified;
mod suffix;
mod types;
mod words;

use std::fmt::{self, Write};

use crate::{Kind, Node};

/// How to print a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    /// As `swift-demangle --compact` prints it. At most 64 KiB.
    Full,
    /// As source reads: `Dog.speak()`, `[String: Int]`, `closure #1 in Store.load(_:)`. At most 4 KiB.
    Simplified,
    /// Full, without private discriminators and suffixes such as `.llvm.123`, for matching two builds.
    Stable,
}

impl Style {
    pub(crate) fn max_length(self) -> usize {
        match self {
            Style::Full | Style::Stable => 1 << 16,
            Style::Simplified => 1 << 12,
        }
    }
}

/// The one error is that the text is over its limit, which ends the walk.
type Printed = fmt::Result;

pub(crate) fn print(node: Node<'_>, style: Style) -> String {
    let limit = style.max_length();
    let mut printer = Printer {
        text: String::with_capacity(128),
        style,
        limit,
        visits_left: limit * 8,
        sugar: true,
        arguments: Vec::new(),
        omitted: None,
    };
    if printer.node(node).is_err() {
        printer.text.push('…');
    }
    printer.text
}

struct Printer {
    text: String,
    style: Style,
    limit: usize,
    /// Some nodes print nothing, so the length alone would not bound the walk.
    visits_left: usize,
    /// Whether `Array<T>` is written `[T]`, and so on.
    sugar: bool,
    /// What to write in place of the outermost generic parameters.
    arguments: Vec<String>,
    /// The index of a node that has been printed out of turn.
    omitted: Option<usize>,
}

impl Write for Printer {
    fn write_str(&mut self, text: &str) -> Printed {
        let room = self.limit - self.text.len();
        if text.len() > room {
            self.text.push_str(&text[..text.floor_char_boundary(room)]);
            return Err(fmt::Error);
        }
        self.text.push_str(text);
        Ok(())
    }
}

impl Printer {
    fn is_simplified(&self) -> bool {
        self.style == Style::Simplified
    }

    fn put(&mut self, text: &str) -> Printed {
        self.write_str(text)
    }

    fn put_if(&mut self, condition: bool, text: &str) -> Printed {
        if condition { self.put(text) } else { Ok(()) }
    }

    /// The text for the full styles, or the one for the simplified style.
    fn put_either(&mut self, full: &str, simplified: &str) -> Printed {
        self.put(if self.is_simplified() { simplified } else { full })
    }

    fn between(&mut self, before: &str, node: Node<'_>, after: &str) -> Printed {
        self.put(before)?;
        self.node(node)?;
        self.put(after)
    }

    fn join<'t>(&mut self, nodes: impl Iterator<Item = Node<'t>>, separator: &str) -> Printed {
        for (index, node) in nodes.enumerate() {
            self.put_if(index > 0, separator)?;
            self.node(node)?;
        }
        Ok(())
    }

    /// Prints `node`, and then `separator` unless the node came to nothing.
    fn followed_by(&mut self, node: Node<'_>, separator: &str) -> Printed {
        let before = self.text.len();
        self.node(node)?;
        self.put_if(self.text.len() > before, separator)
    }

    fn spend(&mut self, visits: usize) -> Printed {
        self.visits_left = self.visits_left.checked_sub(visits).ok_or(fmt::Error)?;
        Ok(())
    }

    fn node(&mut self, node: Node<'_>) -> Printed {
        self.spend(1 + node.edges().len())?;
        match node.kind() {
            _ if self.omitted == Some(node.index()) => Ok(()),
            Kind::Absent | Kind::Retroactive | Kind::ParameterCount(_) => Ok(()),
            Kind::List | Kind::ConformancePath => self.join(node.children(), ", "),
            Kind::Concatenation => self.join(node.children(), ""),
            Kind::AssociatedPath => self.join(node.children(), "."),
            Kind::Identifier if self.is_simplified() => self.simplified_identifier(node),
            Kind::Identifier | Kind::Module | Kind::Literal => self.put(node.text().unwrap_or_default()),
            Kind::Operator(_) | Kind::LocalName(_) | Kind::PrivateName | Kind::RelatedName(_) => {
                self.name(node)
            }
            Kind::Nominal(_)
            | Kind::Declaration(_)
            | Kind::Accessor(_)
            | Kind::Static
            | Kind::Extension
            | Kind::UnknownContext
            | Kind::MacroExpansion(..)
            | Kind::MacroLocation(..)
            | Kind::OpaqueDeclaration => {
                if self.is_simplified() {
                    self.simplified_context(node)
                } else {
                    self.full_context(node)
                }
            }
            Kind::Signature => self.signature(node),
            Kind::Requirement(kind) => self.requirement(node, kind),
            Kind::Conformance => self.conformance(node),
            Kind::Derived(role) => self.derived(node, role),
            Kind::AsyncPartial(kind, number) => self.async_partial(node, kind, number),
            Kind::Specialization(traits) => self.specialization(node, traits),
            Kind::SignatureChange(_, change) => self.signature_change(node, change),
            Kind::Suffixed => self.suffixed(node),
            _ => self.ty(node),
        }
    }

    fn name(&mut self, name: Node<'_>) -> Printed {
        let inner = name.child(0);
        match name.kind() {
            Kind::Operator(fixity) => {
                self.put(name.text().unwrap_or_default())?;
                self.put_either(words::fixity(fixity), "")
            }
            Kind::PrivateName if self.style == Style::Full => {
                self.put("(")?;
                self.followed_by(inner, " ")?;
                self.between("in ", name.child(1), ")")
            }
            // In the simplified style, only a second declaration of the same name needs its number.
            Kind::LocalName(index) if index > 0 || !self.is_simplified() => {
                self.node(inner)?;
                write!(self, " #{}", index + 1)
            }
            Kind::RelatedName(letter) if !self.is_simplified() => {
                write!(self, "related decl '{letter}' for ")?;
                self.node(inner)
            }
            _ => self.node(inner),
        }
    }
}

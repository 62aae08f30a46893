//! Declarations and other contexts, as `swift-demangle` prints them.
//!
//! A context goes in front of a name (`Shop.Cart.total`) for as long as it reads as a path. The first context
//! that does not, such as a function with its type, goes behind: `Item #1 in Shop.checkOut() -> ()`.

use std::fmt::Write;

use super::{Printed, Printer, Style, words};
use crate::{DeclarationKind, FunctionConvention, Kind, MacroRole, Node, NominalKind};

impl Printer {
    pub(super) fn full_context(&mut self, node: Node<'_>) -> Printed {
        let first = node.child(0);
        match node.kind() {
            Kind::Static => self.between("static ", first, ""),
            Kind::Extension => {
                self.between("(extension in ", node.child(1), "):")?;
                self.node(first)?;
                self.node(node.child(2))
            }
            Kind::UnknownContext => {
                self.node(first)?;
                self.between(".(unknown context at ", node.child(1), ")")?;
                if node.child(2).edges().is_empty() { Ok(()) } else { self.between("<", node.child(2), ">") }
            }
            Kind::OpaqueDeclaration => self.between("<<opaque return type of ", first, ">>"),
            Kind::MacroLocation(line, column) => {
                self.between("module ", first, " file ")?;
                self.node(node.child(1))?;
                write!(self, " line {line} column {column}")
            }
            Kind::MacroExpansion(role, index) => {
                self.macro_expansion(node, role, index)?;
                self.between(" in ", first, "")
            }
            _ => self.full_declaration(node, None),
        }
    }

    pub(super) fn macro_expansion(&mut self, node: Node<'_>, role: MacroRole, index: u32) -> Printed {
        self.put(words::macro_role(role))?;
        let subject = match role {
            MacroRole::UniqueName => node.child(1),
            MacroRole::Freestanding => {
                self.put(" macro expansion")?;
                node.child(1)
            }
            _ => {
                self.between(" macro @", node.child(1), " expansion")?;
                node.child(2)
            }
        };
        write!(self, " #{} of ", index + 1)?;
        self.node(subject)
    }

    /// A type, declaration or accessor. The children of `bound` after the first replace its generic signature.
    pub(super) fn full_declaration(&mut self, node: Node<'_>, bound: Option<Node<'_>>) -> Printed {
        let declaration = storage_of(node);
        let trailing_context = self.path(node)?;
        self.declared_type(node, bound)?;
        let Some(context) = trailing_context else { return Ok(()) };
        let is_value_source = matches!(declaration.kind(), Kind::Declaration(kind)
            if matches!(kind, DeclarationKind::DefaultArgument(_)) || words::value_source(kind).is_some());
        self.between(if is_value_source { " of " } else { " in " }, context, "")
    }

    /// Prints the name with the contexts that go in front of it, and returns the one that goes behind.
    fn path<'t>(&mut self, node: Node<'t>) -> Result<Option<Node<'t>>, std::fmt::Error> {
        let declaration = storage_of(node);
        let context = declaration.child(0);
        let trailing_context = if is_phrase(declaration) {
            Some(context)
        } else {
            match context.kind() {
                Kind::Absent => None,
                Kind::Nominal(_) | Kind::Declaration(_) | Kind::Accessor(_) | Kind::MacroExpansion(..) => {
                    if reads_as_path(context) {
                        let trailing_context = self.path(context)?;
                        self.put(".")?;
                        trailing_context
                    } else {
                        Some(context)
                    }
                }
                _ => self.between("", context, ".").map(|()| None)?,
            }
        };
        match node.kind() {
            Kind::Accessor(accessor) if is_phrase(declaration) => {
                write!(self, "{} of ", words::accessor(accessor))?;
                self.own_name(declaration)?;
            }
            Kind::Accessor(accessor) => {
                self.own_name(declaration)?;
                write!(self, ".{}", words::accessor(accessor))?;
            }
            _ => self.own_name(declaration)?,
        }
        Ok(trailing_context)
    }

    pub(super) fn own_name(&mut self, declaration: Node<'_>) -> Printed {
        let name = declaration.child(1);
        let Kind::Declaration(kind) = declaration.kind() else { return self.node(name) };
        let in_class = declaration.child(0).kind() == Kind::Nominal(NominalKind::Class);
        if let Some(member) = words::special_member(kind, in_class) {
            if self.style == Style::Full && kind == DeclarationKind::Initializer {
                self.followed_by(name, ".")?;
            }
            return self.put(member);
        }
        match (kind, words::value_source(kind)) {
            (_, Some((full, simplified))) => self.put_either(full, simplified),
            (DeclarationKind::Closure(index), _) => write!(self, "closure #{}", index + 1),
            (DeclarationKind::ImplicitClosure(index), _) => write!(self, "implicit closure #{}", index + 1),
            (DeclarationKind::DefaultArgument(index), _) => write!(self, "default argument {index}"),
            _ => self.node(name),
        }
    }

    fn declared_type(&mut self, node: Node<'_>, bound: Option<Node<'_>>) -> Printed {
        let declaration = storage_of(node);
        let Some(mut ty) = declaration.child(3).present() else { return Ok(()) };
        let function = ty.without_signature();
        let labels = declaration.child(2).present();
        let Kind::Function(traits) = function.kind() else { return self.between(" : ", ty, "") };
        let is_storage =
            matches!(node.kind(), Kind::Accessor(_) | Kind::Declaration(DeclarationKind::Variable));
        if is_storage || traits.convention == FunctionConvention::Block || traits.autoclosure {
            self.put(" : ")?;
        } else {
            self.put_if(is_phrase(declaration) || traits.convention != FunctionConvention::Swift, " ")?;
        }
        if let Some(bound) = bound {
            self.generic_arguments(bound)?;
            ty = function;
        }
        while ty.kind() == Kind::Generic {
            self.node(ty.child(0))?;
            ty = ty.child(1);
        }
        self.function(function, traits, labels)
    }
}

/// The variable or subscript of an accessor; any other node stands for itself.
pub(super) fn storage_of(node: Node<'_>) -> Node<'_> {
    if matches!(node.kind(), Kind::Accessor(_)) { node.child(0) } else { node }
}

/// Whether the name is several words, so that no path can lead up to it.
fn is_phrase(declaration: Node<'_>) -> bool {
    match declaration.kind() {
        Kind::Declaration(kind) if declaration.child(1).present().is_none() => {
            words::special_member(kind, false).is_none()
        }
        _ => matches!(declaration.child(1).kind(), Kind::LocalName(_)),
    }
}

fn reads_as_path(context: Node<'_>) -> bool {
    let has_type = storage_of(context).child(3).present().is_some();
    !has_type && !is_phrase(context) && !matches!(context.kind(), Kind::MacroExpansion(..))
}

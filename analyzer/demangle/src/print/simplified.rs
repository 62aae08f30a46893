//! Declarations and other contexts, as source reads: no modules, types or discriminators.

use std::fmt::Write;

use super::full::storage_of;
use super::{Printed, Printer, words};
use crate::{AccessorKind, DeclarationKind, Kind, MacroRole, Node, Tree};

impl Printer {
    pub(super) fn simplified_context(&mut self, node: Node<'_>) -> Printed {
        let first = node.child(0);
        match node.kind() {
            Kind::Static => self.between("static ", first, ""),
            Kind::Extension | Kind::UnknownContext => self.node(first),
            Kind::OpaqueDeclaration => self.between("opaque result of ", first, ""),
            Kind::MacroLocation(line, _) => {
                self.node(node.child(1))?;
                write!(self, ":{line}")
            }
            Kind::MacroExpansion(role, index) => {
                self.macro_expansion(node, role, index)?;
                if first.kind() == Kind::Module { Ok(()) } else { self.between(" in ", first, "") }
            }
            _ => self.simplified_declaration(node),
        }
    }

    /// A name that a macro made unique, as `#Preview` does, is a whole symbol around the name that it asked for.
    pub(super) fn simplified_identifier(&mut self, node: Node<'_>) -> Printed {
        let text = node.text().unwrap_or_default();
        if text.starts_with("$s") {
            self.spend(text.len())?;
            if let Ok(tree) = Tree::symbol(text)
                && let Kind::MacroExpansion(MacroRole::UniqueName, _) = tree.root().kind()
            {
                return self.put(tree.root().child(1).text().unwrap_or(text));
            }
        }
        self.put(text)
    }

    fn simplified_declaration(&mut self, node: Node<'_>) -> Printed {
        let declaration = storage_of(node);
        let context = declaration.child(0);
        self.type_prefix(context)?;
        self.own_name(declaration)?;
        self.argument_labels(declaration)?;
        if let Kind::Accessor(accessor) = node.kind() {
            self.put(".")?;
            self.put(match accessor {
                AccessorKind::WillSet => "willSet",
                AccessorKind::DidSet => "didSet",
                _ => words::accessor(accessor),
            })?;
        }
        // A local type is known by its name alone, since it also appears inside other types.
        let Kind::Declaration(kind) = declaration.kind() else { return Ok(()) };
        if matches!(kind, DeclarationKind::DefaultArgument(_)) || words::value_source(kind).is_some() {
            self.between(" of ", context, "")
        } else if is_code(context) {
            self.between(" in ", context, "")
        } else {
            Ok(())
        }
    }

    /// The types around a member, with a dot after each.
    pub(super) fn type_prefix(&mut self, context: Node<'_>) -> Printed {
        match context.kind() {
            Kind::Extension | Kind::UnknownContext => self.type_prefix(context.child(0)),
            // `[Int].Index` would be right, but `Array<Int>.Index` is what people write.
            Kind::Bound if !is_code(context) => {
                self.node(context.child(0))?;
                self.generic_arguments(context)?;
                self.put(".")
            }
            Kind::Nominal(_) | Kind::Unresolved(_) => self.between("", context, "."),
            _ => Ok(()),
        }
    }

    fn argument_labels(&mut self, declaration: Node<'_>) -> Printed {
        use DeclarationKind::*;
        let function = declaration.child(3).without_signature();
        let takes_arguments = matches!(
            declaration.kind(),
            Kind::Declaration(Function | Subscript | Initializer | AllocatingInitializer | Macro)
        );
        if !takes_arguments || !matches!(function.kind(), Kind::Function(_)) {
            return Ok(());
        }
        self.put("(")?;
        for (index, parameter) in function.parameters().enumerate() {
            // Objective-C runtime names keep labels in the parameter tuple.
            let in_tuple =
                matches!(parameter.kind(), Kind::TupleElement { .. }).then(|| parameter.child(1).text());
            self.put(declaration.child(2).child(index).text().or(in_tuple.flatten()).unwrap_or("_"))?;
            self.put(":")?;
        }
        self.put(")")
    }
}

/// Whether a context is a function body or the like, rather than a module or type.
fn is_code(context: Node<'_>) -> bool {
    match context.kind() {
        Kind::Bound => is_code(context.child(0)),
        kind => {
            matches!(kind, Kind::Declaration(_) | Kind::Accessor(_) | Kind::Static | Kind::MacroExpansion(..))
        }
    }
}

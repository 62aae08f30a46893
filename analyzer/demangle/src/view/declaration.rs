//! Functions, variables, closures and the like.

use super::{Function, Signature};
use crate::{AccessorKind, DeclarationKind, Kind, Node};

/// A declaration other than a type, or one accessor of it.
#[derive(Clone, Copy, Debug)]
pub struct Declaration<'t> {
    /// The whole declaration, for printing.
    pub node: Node<'t>,
    /// What it is.
    pub kind: DeclarationKind,
    /// Which accessor, if it is one of a variable or subscript.
    pub accessor: Option<AccessorKind>,
    /// `static` or `class`
    pub is_static: bool,
    /// What it is declared in: a module, a type, an extension, or for a closure its parent.
    pub context: Node<'t>,
    core: Node<'t>,
}

impl<'t> Declaration<'t> {
    pub(crate) fn new(node: Node<'t>) -> Option<Declaration<'t>> {
        let (mut core, mut accessor, mut is_static) = (node, None, false);
        loop {
            match core.kind() {
                Kind::Static => is_static = true,
                Kind::Accessor(kind) => accessor = Some(kind),
                Kind::Declaration(kind) => {
                    return Some(Declaration {
                        node,
                        kind,
                        accessor,
                        is_static,
                        context: core.child(0),
                        core,
                    });
                }
                _ => return None,
            }
            core = core.child(0);
        }
    }

    /// The base name, such as `speak`, `init` or `subscript`. Closures and initial values have none.
    pub fn name(&self) -> Option<&'t str> {
        use DeclarationKind::*;
        match self.kind {
            Subscript => Some("subscript"),
            Initializer | AllocatingInitializer => Some("init"),
            Deinitializer | DeallocatingDeinitializer | IsolatedDeinitializer => Some("deinit"),
            _ => self.core.child(1).base_name(),
        }
    }

    /// Whether it is a closure, explicit or implicit. Its parent is [`context`](Self::context).
    pub fn is_closure(&self) -> bool {
        matches!(self.kind, DeclarationKind::Closure(_) | DeclarationKind::ImplicitClosure(_))
    }

    /// Whether the name says that it is declared in an extension. An unconstrained extension of a struct,
    /// class or enum in the type's own module leaves no trace in names.
    pub fn in_extension(&self) -> bool {
        self.context.kind() == Kind::Extension
    }

    /// The declared type: of the value for a variable, else a function type.
    pub fn ty(&self) -> Option<Node<'t>> {
        self.core.child(3).without_signature().present()
    }

    /// The parameters, result and effects of a function, initializer, subscript or closure.
    pub fn function(&self) -> Option<Function<'t>> {
        let ty = self.ty().filter(|_| self.kind != DeclarationKind::Variable)?;
        match ty.kind() {
            Kind::Function(traits) => Some(Function::new(ty, traits, self.core.child(2).present())),
            _ => None,
        }
    }

    /// The declaration's own generic signature.
    pub fn signature(&self) -> Option<Signature<'t>> {
        let ty = self.core.child(3);
        if ty.kind() == Kind::Generic { Signature::new(ty.child(0)) } else { None }
    }

    /// The signature of the constrained extension that it is declared in.
    pub fn extension_signature(&self) -> Option<Signature<'t>> {
        if self.in_extension() { Signature::new(self.context.child(2)) } else { None }
    }
}

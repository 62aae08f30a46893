//! Symbols with a suffix such as `.llvm.123`.

use super::{Printed, Printer, Style};
use crate::{Kind, Node, Role};

impl Printer {
    pub(super) fn suffixed(&mut self, node: Node<'_>) -> Printed {
        if self.style != Style::Full {
            return self.node(node.child(0));
        }
        let innermost = node.layers().filter(|layer| layer.kind() == Kind::Suffixed).last().unwrap_or(node);
        self.inside_out(innermost.child(0))?;
        self.between(" with unmangled suffix \"", node.child(1), "\"")
    }

    /// Before a suffix, `swift-demangle` 6.0 prints a function first and what was made of it afterwards, as in
    /// `f() -> ()partial apply forwarder`. The full style follows it, so that the two can be compared.
    fn inside_out(&mut self, node: Node<'_>) -> Printed {
        if !is_made_of_function(node.kind()) {
            return self.node(node);
        }
        self.inside_out(node.child(0))?;
        let outer = self.omitted.replace(node.child(0).index());
        self.node(node)?;
        self.omitted = outer;
        Ok(())
    }
}

fn is_made_of_function(kind: Kind) -> bool {
    use Role::*;
    matches!(
        kind,
        Kind::Specialization(_)
            | Kind::AsyncPartial(..)
            | Kind::Derived(
                PartialApplyForwarder
                    | ObjCPartialApplyForwarder
                    | ObjCThunk
                    | NonObjCThunk
                    | DynamicThunk
                    | DirectReferenceThunk
                    | DistributedThunk
                    | DistributedAccessor
                    | ReplaceableImplementation
                    | ReplaceableVariable
                    | ReplaceableKey
                    | OutlinedVariable
                    | OutlinedObject
                    | OutlinedBridgedMethod
                    | AsyncFunctionPointer
                    | AccessibleFunctionRecord
                    | BackDeploymentThunk
                    | BackDeploymentFallback
                    | HasSymbolQuery
                    | Merged
            )
    )
}

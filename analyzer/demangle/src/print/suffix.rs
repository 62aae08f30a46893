//! Symbols with a suffix such as `.llvm.123`.

use std::fmt::Write;

use super::{Printed, Printer, Style};
use crate::{Kind, Node, Role};

impl Printer {
    pub(super) fn suffixed(&mut self, node: Node<'_>) -> Printed {
        if self.style != Style::Full {
            self.node(node.child(0))?;
            return self.split_off_parts(node.child(1).text().unwrap_or_default());
        }
        let innermost = node.layers().filter(|layer| layer.kind() == Kind::Suffixed).last().unwrap_or(node);
        self.inside_out(innermost.child(0))?;
        self.between(" with unmangled suffix \"", node.child(1), "\"")
    }

    /// Most suffixes only make a name unique. These say that the code is a part of the function, not all of it.
    fn split_off_parts(&mut self, suffix: &str) -> Printed {
        self.spend(suffix.len())?;
        for (word, number) in suffix.split('.').zip(suffix.split('.').skip(1)) {
            match word {
                "resume" => write!(self, ", resume {number}")?,
                "cold" => write!(self, ", cold part {number}")?,
                _ => {}
            }
        }
        Ok(())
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

//! Generic parameters, signatures and conformances.

use std::fmt::Write;

use super::{Printed, Printer};
use crate::{Kind, Node, RequirementKind};

impl Printer {
    /// Names do not keep what the source calls a parameter, so it is `A`, `B`, …, with its depth if nested.
    pub(super) fn generic_parameter(&mut self, depth: u32, index: u32) -> Printed {
        if depth == 0
            && let Some(argument) = self.arguments.get(index as usize)
        {
            return self.put(&argument.clone());
        }
        let mut rest = index;
        loop {
            self.write_char(char::from(b'A' + (rest % 26) as u8))?;
            rest /= 26;
            if rest == 0 {
                break;
            }
        }
        if depth == 0 { Ok(()) } else { write!(self, "{depth}") }
    }

    /// In the simplified style, has `print` write `arguments` in place of the generic parameters.
    pub(super) fn with_arguments<'t>(
        &mut self,
        arguments: impl Iterator<Item = Node<'t>>,
        print: impl FnOnce(&mut Self) -> Printed,
    ) -> Printed {
        if !self.is_simplified() {
            return print(self);
        }
        let mut texts = Vec::new();
        let start = self.text.len();
        for argument in arguments {
            self.node(argument)?;
            self.spend(self.text.len() - start)?;
            texts.push(self.text.split_off(start));
        }
        if texts.is_empty() {
            return print(self);
        }
        let outer = std::mem::replace(&mut self.arguments, texts);
        let printed = print(self);
        self.arguments = outer;
        printed
    }

    pub(super) fn signature(&mut self, node: Node<'_>) -> Printed {
        self.put("<")?;
        for (depth, count) in (0..).zip(node.parameter_counts()) {
            self.put_if(depth > 0, "><")?;
            for index in 0..count {
                self.put_if(index > 0, ", ")?;
                self.declared_parameter(node, depth, index)?;
            }
        }
        let is_marker =
            |kind| matches!(kind, Kind::Requirement(RequirementKind::Pack | RequirementKind::Value));
        let mut requirements = node.children().skip(1).filter(|child| !is_marker(child.kind())).peekable();
        self.put_if(requirements.peek().is_some(), " where ")?;
        self.join(requirements, ", ")?;
        self.put(">")
    }

    fn declared_parameter(&mut self, signature: Node<'_>, depth: u32, index: u32) -> Printed {
        self.spend(signature.edges().len())?;
        let marker = |kind, depth, index| {
            signature.children().find(|marker| {
                marker.kind() == Kind::Requirement(kind)
                    && marker.child(0).kind() == Kind::GenericParameter(depth, index)
            })
        };
        // `swift-demangle` 6.0 looks for a pack with its depth and index swapped, and the full style follows it.
        let (pack_depth, pack_index) = if self.is_simplified() { (depth, index) } else { (index, depth) };
        self.put_if(marker(RequirementKind::Pack, pack_depth, pack_index).is_some(), "each ")?;
        let value = marker(RequirementKind::Value, depth, index);
        self.put_if(value.is_some(), "let ")?;
        self.generic_parameter(depth, index)?;
        value.map_or(Ok(()), |value| self.between(": ", value.child(1), ""))
    }

    pub(super) fn requirement(&mut self, node: Node<'_>, kind: RequirementKind) -> Printed {
        let (subject, constraint) = (node.child(0), node.child(1));
        self.put_if(kind == RequirementKind::Pack, "each ")?;
        self.node(subject)?;
        match kind {
            RequirementKind::Pack => Ok(()),
            RequirementKind::SameType => self.between(" == ", constraint, ""),
            RequirementKind::SameShape => self.between(".shape == ", constraint, ".shape"),
            RequirementKind::Inverse(bit) => {
                self.put_either(": ~Swift.", ": ~")?;
                match bit {
                    0 => self.put("Copyable"),
                    1 => self.put("Escapable"),
                    _ => write!(self, "<bit {bit}>"),
                }
            }
            _ => self.between(": ", constraint, ""),
        }
    }

    pub(super) fn conformance(&mut self, node: Node<'_>) -> Printed {
        self.node(node.child(0))?;
        if self.is_simplified() {
            return self.between(": ", node.child(1), "");
        }
        self.between(" : ", node.child(1), " in ")?;
        self.node(node.child(2))
    }
}

//! What the compiler makes from a declaration: thunks, metadata, pieces and specializations.

use std::fmt::Write;

use super::{Printed, Printer, words};
use crate::{Kind, Node, PartialKind, Role, SignatureChange, SpecializationKind, SpecializationTraits};

impl Printer {
    pub(super) fn derived(&mut self, node: Node<'_>, role: Role) -> Printed {
        let (full, simplified) = role.templates();
        let mut template = if self.is_simplified() { simplified } else { full };
        let has_subject =
            node.child(0).present().is_some_and(|subject| self.omitted != Some(subject.index()));
        if !has_subject && matches!(role, Role::PartialApplyForwarder | Role::ObjCPartialApplyForwarder) {
            template = template.trim_end_matches(" for {0}");
        }
        while let Some((text, rest)) = template.split_once('{') {
            self.put(text)?;
            let (hole, rest) = rest.split_once('}').unwrap_or_default();
            let (number, separator) = hole.split_at(1);
            let operand = node.child(number.parse().unwrap_or_default());
            match operand.kind() {
                _ if separator == "." => self.type_prefix(operand)?,
                Kind::List
                    if matches!(role, Role::OnceFunction | Role::OnceToken) && operand.edges().len() != 1 =>
                {
                    self.between("(", operand, ")")?;
                }
                _ => self.followed_by(operand, separator)?,
            }
            template = rest;
        }
        self.put(template)
    }

    pub(super) fn async_partial(&mut self, node: Node<'_>, kind: PartialKind, number: u32) -> Printed {
        if self.is_simplified() {
            self.node(node.child(0))?;
            return write!(self, ", resume {number}");
        }
        let reason = if kind == PartialKind::AwaitResume { "await" } else { "suspend" };
        write!(self, "({number}) {reason} resume partial function for ")?;
        self.node(node.child(0))
    }

    pub(super) fn specialization(&mut self, node: Node<'_>, traits: SpecializationTraits) -> Printed {
        if self.is_simplified() {
            return self.simplified_specialization(node);
        }
        write!(self, "{} <", words::specialization(traits.kind))?;
        let start = self.text.len();
        self.put_if(traits.serialized, "serialized")?;
        let mut previous_parameter = None;
        for detail in node.children().skip(1) {
            match detail.kind() {
                // The fields of a constant struct follow it.
                Kind::SignatureChange(parameter, _) if previous_parameter == Some(parameter) => {}
                Kind::SignatureChange(parameter, _) => {
                    previous_parameter = Some(parameter);
                    self.put_if(self.text.len() > start, ", ")?;
                    match parameter {
                        Some(index) => write!(self, "Arg[{index}] = ")?,
                        None => self.put("Return = ")?,
                    }
                }
                _ => {
                    self.put_if(self.text.len() > start, ", ")?;
                    self.put_if(is_partial(traits), "Signature = ")?;
                }
            }
            self.node(detail)?;
        }
        self.between("> of ", node.child(0), "")
    }

    /// However many passes made it, it is `specialized` once, for the types of the first that had any.
    fn simplified_specialization(&mut self, node: Node<'_>) -> Printed {
        let (mut origin, mut generic) = (node, None);
        while let Kind::Specialization(traits) = origin.kind() {
            if traits.kind != SpecializationKind::Signature && !is_partial(traits) {
                generic = Some(origin);
            }
            origin = origin.child(0);
        }
        self.between("specialized ", origin, "")?;
        let Some(generic) = generic.filter(|generic| generic.edges().len() > 1) else { return Ok(()) };
        self.put(" for ")?;
        self.generic_arguments(generic)
    }

    pub(super) fn signature_change(&mut self, node: Node<'_>, change: SignatureChange) -> Printed {
        use SignatureChange::*;
        let first = node.child(0);
        match change {
            Passing => self.join(node.children(), " and "),
            Closure | EscapingClosure => {
                self.put(if change == Closure {
                    "[Closure Propagated : "
                } else {
                    "[Escaping Closure Propagated : "
                })?;
                self.quoted_symbol(first)?;
                self.put(", Argument Types : [")?;
                self.join(node.children().skip(1), "")?;
                self.put("]")
            }
            SameClosure => self.between("[Same As Argument ", first, "]"),
            ConstantFunction | ConstantGlobal => {
                let what = if change == ConstantFunction { "Function" } else { "Global" };
                write!(self, "[Constant Propagated {what} : ")?;
                self.quoted_symbol(first)?;
                self.put("]")
            }
            ConstantInteger => self.between("[Constant Propagated Integer : ", first, "]"),
            ConstantFloat => self.between("[Constant Propagated Float : ", first, "]"),
            ConstantStruct => self.between("[Constant Propagated Struct : ", first, "]"),
            ConstantString => {
                self.between("[Constant Propagated String : ", first, "'")?;
                self.between("", node.child(1), "']")
            }
            ConstantKeyPath => {
                self.between("[Constant Propagated KeyPath : ", first, "<")?;
                self.between("", node.child(1), ",")?;
                self.between("", node.child(2), ">]")
            }
        }
    }

    /// `swift-demangle` prints a symbol inside another without sugar.
    fn quoted_symbol(&mut self, symbol: Node<'_>) -> Printed {
        let inner = self.is_simplified();
        let outer = std::mem::replace(&mut self.sugar, inner);
        let printed = self.node(symbol);
        self.sugar = outer;
        printed
    }
}

fn is_partial(traits: SpecializationTraits) -> bool {
    matches!(traits.kind, SpecializationKind::Partial | SpecializationKind::PartialNotReabstracted)
}

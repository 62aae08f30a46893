//! Types other than functions.

use std::fmt::Write;

use super::{Printed, Printer, words};
use crate::{Builtin, DeclarationKind, Kind, Node, PackKind, RequirementKind, Sugar};

impl Printer {
    pub(super) fn ty(&mut self, node: Node<'_>) -> Printed {
        let (first, second) = (node.child(0), node.child(1));
        match node.kind() {
            Kind::Bound => self.bound(node),
            Kind::Sugar(sugar) => self.sugared(sugar, first, second),
            Kind::Tuple => {
                self.put("(")?;
                self.join(node.children(), ", ")?;
                self.put(")")
            }
            Kind::TupleElement { variadic } => {
                self.followed_by(second, ": ")?;
                self.node(first)?;
                self.put_if(variadic, "...")
            }
            Kind::Function(traits) => self.function(node, traits, None),
            Kind::SilFunction => self.lowered_function(node),
            Kind::SilValue(role, convention) => self.lowered_value(node, role, convention),
            Kind::Modified(modifier) => {
                let (full, simplified) = words::modifier(modifier);
                self.put_either(full, simplified)?;
                self.node(first)
            }
            Kind::Reference(ownership) => self.between(words::ownership(ownership), first, ""),
            Kind::Existential { .. } => {
                self.put_if(self.is_simplified() && has_protocols(node), "any ")?;
                self.composition(node)
            }
            Kind::ConstrainedExistential => self.constrained_existential(node),
            Kind::ExistentialSelf | Kind::DynamicSelf => self.put("Self"),
            Kind::Metatype(representation) => {
                self.put_either(words::representation(representation), "")?;
                self.operand(first)?;
                let is_existential =
                    matches!(first.kind(), Kind::Existential { .. } | Kind::ExistentialMetatype(_));
                self.put_either(if is_existential { ".Protocol" } else { ".Type" }, ".Type")
            }
            Kind::ExistentialMetatype(representation) => {
                self.put_either(words::representation(representation), "")?;
                self.between("", first, ".Type")
            }
            Kind::GenericParameter(depth, index) => self.generic_parameter(depth, index),
            Kind::DependentMember => {
                self.node(first)?;
                self.put(".")?;
                self.node(if self.is_simplified() { second.child(0) } else { second })
            }
            Kind::AssociatedName => {
                self.followed_by(second, ".")?;
                self.node(first)
            }
            Kind::Generic if self.is_simplified() => self.node(second),
            Kind::Generic => {
                self.node(first)?;
                self.put_if(needs_space_after_signature(second), " ")?;
                self.node(second)
            }
            Kind::Builtin(builtin) => {
                self.put("Builtin.")?;
                self.builtin(node, builtin)
            }
            Kind::SilBox => self.sil_box(node),
            Kind::Pack(kind) => self.pack(node, kind),
            Kind::PackExpansion => self.between("repeat ", first, ""),
            Kind::PackElement(_) if self.is_simplified() => self.between("each ", first, ""),
            Kind::PackElement(level) => {
                write!(self, "/* level: {level} */ each ")?;
                self.node(first)
            }
            Kind::Integer(value) => write!(self, "{value}"),
            Kind::OpaqueResult(_) => self.put("some"),
            Kind::Opaque(_) if self.is_simplified() => self.opaque(first),
            Kind::Opaque(index) => {
                self.node(first)?;
                write!(self, ".{index}")
            }
            Kind::Unresolved(0x09) => self.put("(named at run time)"),
            Kind::Unresolved(_) => self.put("<unknown>"),
            _ => self.put("<ERROR TYPE>"),
        }
    }

    fn bound(&mut self, node: Node<'_>) -> Printed {
        let generic = node.child(0);
        let sugar = match node.edges().len() - 1 {
            1 if generic.is_standard("Optional") => Some(Sugar::Optional),
            1 if generic.is_standard("Array") => Some(Sugar::Array),
            2 if generic.is_standard("Dictionary") => Some(Sugar::Dictionary),
            _ => None,
        };
        if let Some(sugar) = sugar.filter(|_| self.sugar) {
            return self.sugared(sugar, node.child(1), node.child(2));
        }
        match generic.kind() {
            Kind::Declaration(DeclarationKind::Function | DeclarationKind::Initializer)
                if !self.is_simplified() =>
            {
                self.full_declaration(generic, Some(node))
            }
            _ => {
                self.node(generic)?;
                self.generic_arguments(node)
            }
        }
    }

    /// All children but the first, in angle brackets.
    pub(super) fn generic_arguments(&mut self, bound: Node<'_>) -> Printed {
        self.put("<")?;
        self.join(bound.children().skip(1), ", ")?;
        self.put(">")
    }

    fn sugared(&mut self, sugar: Sugar, first: Node<'_>, second: Node<'_>) -> Printed {
        match sugar {
            Sugar::Optional => {
                self.operand(first)?;
                self.put("?")
            }
            Sugar::Array => self.between("[", first, "]"),
            Sugar::Dictionary => {
                self.between("[", first, if self.is_simplified() { ": " } else { " : " })?;
                self.between("", second, "]")
            }
            Sugar::InlineArray => {
                self.between("[", first, " of ")?;
                self.between("", second, "]")
            }
            Sugar::Parentheses => self.between("(", first, ")"),
        }
    }

    /// A type before `?` or `.Type`, in parentheses if the suffix would bind to only a part of it.
    fn operand(&mut self, node: Node<'_>) -> Printed {
        let needs_parentheses = match node.kind() {
            Kind::Existential { .. } if self.is_simplified() => has_protocols(node),
            Kind::ExistentialMetatype(_) if self.is_simplified() => has_protocols(node.child(0)),
            Kind::Opaque(_) => self.is_simplified(),
            Kind::Existential { any_object } => {
                let members = node.children().filter_map(Node::present).count() + usize::from(any_object);
                members > 1
            }
            Kind::Function(_)
            | Kind::SilFunction
            | Kind::Modified(_)
            | Kind::Reference(_)
            | Kind::ConstrainedExistential
            | Kind::PackExpansion
            | Kind::PackElement(_) => true,
            _ => false,
        };
        if needs_parentheses { self.between("(", node, ")") } else { self.node(node) }
    }

    fn composition(&mut self, node: Node<'_>) -> Printed {
        let Kind::Existential { any_object } = node.kind() else { return self.node(node) };
        let is_empty = node.children().all(|member| member.present().is_none());
        self.join(node.children().filter_map(Node::present), " & ")?;
        if any_object {
            self.put_if(!is_empty, " & ")?;
            self.put_either("Swift.AnyObject", "AnyObject")
        } else {
            self.put_if(is_empty, "Any")
        }
    }

    fn constrained_existential(&mut self, node: Node<'_>) -> Printed {
        self.put("any ")?;
        self.composition(node.child(0))?;
        let requirements = node.children().skip(1);
        let are_primary =
            requirements.clone().all(|each| each.kind() == Kind::Requirement(RequirementKind::SameType));
        if !(self.is_simplified() && are_primary) {
            return self.generic_arguments(node);
        }
        // The name sorts the constraints by associated type, so with several the source's order is unknown.
        if requirements.len() == 1 {
            return self.between("<", node.child(1).child(1), ">");
        }
        for (index, requirement) in requirements.enumerate() {
            self.between(
                if index == 0 { "<." } else { ", ." },
                requirement.child(0).child(1).child(0),
                " == ",
            )?;
            self.node(requirement.child(1))?;
        }
        self.put(">")
    }

    /// The name of an opaque type does not hold its protocol, only which declaration returns it.
    fn opaque(&mut self, declaration: Node<'_>) -> Printed {
        let named_by = declaration.child(0);
        if matches!(named_by.kind(), Kind::Declaration(_) | Kind::Accessor(_) | Kind::Static) {
            self.between("result of ", named_by, "")
        } else {
            self.put("opaque type")
        }
    }

    fn builtin(&mut self, node: Node<'_>, builtin: Builtin) -> Printed {
        self.put(words::builtin(builtin))?;
        match builtin {
            Builtin::Int(bits) | Builtin::Float(bits) => write!(self, "{bits}"),
            Builtin::Vector(count) => {
                write!(self, "{count}x")?;
                let element = node.child(0);
                match element.kind() {
                    Kind::Builtin(builtin) => self.builtin(element, builtin),
                    _ => self.node(element),
                }
            }
            Builtin::FixedArray => {
                self.between("<", node.child(0), ", ")?;
                self.between("", node.child(1), ">")
            }
            _ => Ok(()),
        }
    }

    fn sil_box(&mut self, node: Node<'_>) -> Printed {
        let arguments = node.child(2);
        if !self.is_simplified() {
            self.followed_by(node.child(1), " ")?;
        }
        self.put("{")?;
        self.with_arguments(arguments.children(), |printer| {
            for (index, field) in node.child(0).children().map(Node::box_field).enumerate() {
                printer.put_if(index > 0, ",")?;
                printer.between(if field.mutable { " var " } else { " let " }, field.ty, "")?;
            }
            Ok(())
        })?;
        self.put(" }")?;
        if arguments.present().is_none() || self.is_simplified() {
            Ok(())
        } else {
            self.between(" <", arguments, ">")
        }
    }

    fn pack(&mut self, node: Node<'_>, kind: PackKind) -> Printed {
        self.put_either(
            match kind {
                PackKind::Formal => "",
                PackKind::Direct => "@direct ",
                PackKind::Indirect => "@indirect ",
            },
            "",
        )?;
        self.put("Pack{")?;
        self.join(node.children(), ", ")?;
        self.put("}")
    }
}

fn has_protocols(existential: Node<'_>) -> bool {
    existential.edges().len() > 1
}

fn needs_space_after_signature(ty: Node<'_>) -> bool {
    match ty.kind() {
        Kind::Function(traits) => traits.convention != crate::FunctionConvention::Swift || traits.autoclosure,
        kind => kind != Kind::Generic,
    }
}

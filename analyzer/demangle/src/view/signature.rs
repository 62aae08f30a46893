//! Generic signatures.

use crate::{Kind, Node, RequirementKind};

/// The generic parameters and requirements that a name spells out.
///
/// A member's signature leaves out the parameters and requirements of the type around it.
#[derive(Clone, Debug)]
pub struct Signature<'t> {
    /// How many parameters each listed depth has.
    pub parameter_counts: Vec<u32>,
    /// The requirements, and the markers of packs and values.
    pub requirements: Vec<Requirement<'t>>,
}

/// One requirement of a generic signature.
#[derive(Clone, Copy, Debug)]
pub struct Requirement<'t> {
    /// What it asks.
    pub kind: RequirementKind,
    /// The generic parameter or associated type that it is about.
    pub subject: Node<'t>,
    /// The protocol, class or other type, or the text of a layout.
    pub constraint: Option<Node<'t>>,
}

impl<'t> Signature<'t> {
    pub(super) fn new(node: Node<'t>) -> Option<Signature<'t>> {
        (node.kind() == Kind::Signature).then(|| Signature {
            parameter_counts: node.parameter_counts().collect(),
            requirements: Self::requirements_of(node),
        })
    }

    pub(super) fn requirements_of(node: Node<'t>) -> Vec<Requirement<'t>> {
        node.children()
            .filter_map(|child| match child.kind() {
                Kind::Requirement(kind) => {
                    Some(Requirement { kind, subject: child.child(0), constraint: child.child(1).present() })
                }
                _ => None,
            })
            .collect()
    }
}

impl Node<'_> {
    /// The number of parameters at each depth of a signature.
    pub(crate) fn parameter_counts(self) -> impl Iterator<Item = u32> {
        self.child(0).children().filter_map(|count| match count.kind() {
            Kind::ParameterCount(count) => Some(count),
            _ => None,
        })
    }
}

//! Function types, formal and lowered.

use super::{Printed, Printer, words};
use crate::{FunctionConvention, FunctionTraits, Isolation, Kind, Node, SilConvention, SilValueRole, Type};

impl Printer {
    pub(super) fn function(
        &mut self,
        node: Node<'_>,
        traits: FunctionTraits,
        labels: Option<Node<'_>>,
    ) -> Printed {
        self.function_attributes(node, traits)?;
        self.put("(")?;
        for (index, parameter) in node.parameters().enumerate() {
            self.put_if(index > 0, ", ")?;
            if let Some(labels) = labels.filter(|_| node.child(0).kind() == Kind::Tuple) {
                self.put(labels.child(index).text().unwrap_or("_"))?;
                self.put(": ")?;
            }
            self.node(parameter)?;
        }
        self.put(")")?;
        self.put_if(traits.is_async, " async")?;
        self.put_if(traits.throws, " throws")?;
        if let Some(thrown) = node.child(2).present() {
            self.between("(", thrown, ")")?;
        }
        self.put(" -> ")?;
        self.put_if(traits.sending_result, "sending ")?;
        self.result(node.child(1))
    }

    fn result(&mut self, result: Node<'_>) -> Printed {
        let is_void = result.kind() == Kind::Tuple && result.edges().is_empty();
        if is_void { self.put_either("()", "Void") } else { self.node(result) }
    }

    fn function_attributes(&mut self, node: Node<'_>, traits: FunctionTraits) -> Printed {
        self.put_if(traits.autoclosure, "@autoclosure ")?;
        self.put_if(traits.escaping && traits.convention == FunctionConvention::Block, "@escaping ")?;
        self.convention(traits.convention, node.child(4).present())?;
        match traits.isolation {
            Some(Isolation::Any) => self.put("@isolated(any) ")?,
            Some(Isolation::Caller) => self.put("nonisolated(nonsending) ")?,
            None => {}
        }
        if let Some(actor) = node.child(3).present() {
            self.between("@", actor, " ")?;
        }
        if let Some(differentiability) = traits.differentiability {
            self.put(differentiability.attribute())?;
            self.put(" ")?;
        }
        self.put_if(traits.sendable, "@Sendable ")
    }

    fn convention(&mut self, convention: FunctionConvention, c_type: Option<Node<'_>>) -> Printed {
        self.put(match convention {
            FunctionConvention::Swift => return Ok(()),
            FunctionConvention::Thin => "@convention(thin",
            FunctionConvention::Block => "@convention(block",
            FunctionConvention::C => "@convention(c",
        })?;
        if let Some(c_type) = c_type.filter(|_| !self.is_simplified()) {
            self.between(", mangledCType: \"", c_type, "\"")?;
        }
        self.put(") ")
    }

    pub(super) fn lowered_function(&mut self, node: Node<'_>) -> Printed {
        let (pattern, invocation) = (node.child(2), node.child(3));
        if self.is_simplified() {
            return self
                .with_arguments(pattern.children().skip(1), |printer| printer.lowered_as_source(node));
        }
        for attribute in node.child(0).children() {
            self.followed_by(attribute, " ")?;
        }
        self.followed_by(node.child(1), " ")?;
        if pattern.present().is_some() {
            self.between("@substituted ", pattern.child(0), " ")?;
        }
        let is_parameter =
            |value: &Node<'_>| matches!(value.kind(), Kind::SilValue(SilValueRole::Parameter, _));
        self.put("(")?;
        self.join(node.children().filter(is_parameter), ", ")?;
        self.put(") -> (")?;
        self.join(node.children().skip(4).filter(|value| !is_parameter(value)), ", ")?;
        self.put(")")?;
        for substitutions in [pattern, invocation].into_iter().filter_map(Node::present) {
            self.put(" for <")?;
            self.join(substitutions.children().skip(1), "")?;
            self.put(">")?;
        }
        Ok(())
    }

    pub(super) fn lowered_value(
        &mut self,
        node: Node<'_>,
        role: SilValueRole,
        convention: SilConvention,
    ) -> Printed {
        self.put_if(role == SilValueRole::Error, "@error ")?;
        self.put_if(role == SilValueRole::Yield, "@yields ")?;
        self.put(words::sil_convention(convention))?;
        for attribute in node.children().skip(1) {
            self.followed_by(attribute, " ")?;
        }
        self.node(node.child(0))
    }

    /// A lowered function as the function type that it most plainly comes from.
    fn lowered_as_source(&mut self, node: Node<'_>) -> Printed {
        let Type::SilFunction(function) = node.as_type() else { return Ok(()) };
        if function.convention != FunctionConvention::Thin {
            self.convention(function.convention, None)?;
        }
        self.put("(")?;
        for (index, parameter) in function.parameters.iter().enumerate() {
            self.put_if(index > 0, ", ")?;
            self.put_if(
                matches!(parameter.convention, SilConvention::InOut | SilConvention::InOutAliasable),
                "inout ",
            )?;
            self.node(parameter.ty)?;
        }
        self.put(")")?;
        self.put_if(function.is_async, " async")?;
        self.put_if(function.error.is_some(), " throws")?;
        self.put(" -> ")?;
        match function.results[..] {
            [] => self.put("Void"),
            [only] => self.result(only.ty),
            _ => {
                self.put("(")?;
                self.join(function.results.iter().map(|result| result.ty), ", ")?;
                self.put(")")
            }
        }
    }
}

//! Function types, formal and lowered.

use crate::{FunctionConvention, FunctionTraits, Kind, Modifier, Node, SilConvention, SilValueRole};

/// A function type.
#[derive(Clone, Debug)]
pub struct Function<'t> {
    /// Its convention and effects, such as `traits.is_async` and `traits.throws`.
    pub traits: FunctionTraits,
    /// Its parameters, without `self`.
    pub parameters: Vec<Parameter<'t>>,
    /// Its result: the empty tuple if it has none.
    pub result: Node<'t>,
    /// The `E` of `throws(E)`.
    pub thrown: Option<Node<'t>>,
    /// The global actor that it is isolated to.
    pub global_actor: Option<Node<'t>>,
}

/// One parameter of a function.
#[derive(Clone, Copy, Debug)]
pub struct Parameter<'t> {
    /// Its argument label; `None` for `_`.
    pub label: Option<&'t str>,
    /// Its type, without conventions. For `T...` this is `T`.
    pub ty: Node<'t>,
    /// How it is passed.
    pub convention: ParameterConvention,
    /// `T...`, which is passed as an array.
    pub variadic: bool,
    /// `isolated`
    pub isolated: bool,
    /// `sending`
    pub sending: bool,
}

/// Who owns an argument during a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterConvention {
    /// Unstated: initializers and setters consume, and other functions borrow.
    Default,
    /// `inout`
    InOut,
    /// `borrowing` or `__shared`
    Borrowing,
    /// `consuming` or `__owned`
    Consuming,
}

impl<'t> Function<'t> {
    pub(super) fn new(node: Node<'t>, traits: FunctionTraits, labels: Option<Node<'t>>) -> Function<'t> {
        let parameters = node
            .parameters()
            .enumerate()
            .map(|(index, parameter)| {
                Parameter::new(parameter, labels.and_then(|labels| labels.child(index).text()))
            })
            .collect();
        Function {
            traits,
            parameters,
            result: node.child(1),
            thrown: node.child(2).present(),
            global_actor: node.child(3).present(),
        }
    }
}

impl<'t> Parameter<'t> {
    fn new(node: Node<'t>, label: Option<&'t str>) -> Parameter<'t> {
        let convention = ParameterConvention::Default;
        let mut parameter =
            Parameter { label, ty: node, convention, variadic: false, isolated: false, sending: false };
        if let Kind::TupleElement { variadic } = node.kind() {
            parameter =
                Parameter { label: label.or(node.child(1).text()), ty: node.child(0), variadic, ..parameter };
        }
        while let Kind::Modified(modifier) = parameter.ty.kind() {
            match modifier {
                Modifier::InOut => parameter.convention = ParameterConvention::InOut,
                Modifier::Shared => parameter.convention = ParameterConvention::Borrowing,
                Modifier::Owned => parameter.convention = ParameterConvention::Consuming,
                Modifier::Isolated => parameter.isolated = true,
                Modifier::Sending => parameter.sending = true,
                Modifier::Literal | Modifier::Constant | Modifier::NoDerivative => {}
            }
            parameter.ty = parameter.ty.child(0);
        }
        parameter
    }
}

/// A lowered function type.
#[derive(Clone, Debug)]
pub struct SilFunction<'t> {
    /// How a value is represented. Methods and witnesses are thin.
    pub convention: FunctionConvention,
    /// Whether a value can outlive the call that it is passed to.
    pub escaping: bool,
    /// `@async`
    pub is_async: bool,
    /// Its parameters.
    pub parameters: Vec<SilValue<'t>>,
    /// Its results.
    pub results: Vec<SilValue<'t>>,
    /// What it throws.
    pub error: Option<SilValue<'t>>,
    /// The types that replace the generic parameters in the values of a `@substituted` type.
    pub substitutions: Vec<Node<'t>>,
}

/// A parameter or result of a lowered function.
#[derive(Clone, Copy, Debug)]
pub struct SilValue<'t> {
    /// How it is passed.
    pub convention: SilConvention,
    /// Its type.
    pub ty: Node<'t>,
}

impl<'t> SilFunction<'t> {
    pub(super) fn new(node: Node<'t>) -> SilFunction<'t> {
        let has =
            |prefix| node.child(0).children().filter_map(Node::text).any(|text| text.starts_with(prefix));
        let values = |wanted| {
            node.children().filter_map(move |value| match value.kind() {
                Kind::SilValue(role, convention) if role == wanted => {
                    Some(SilValue { convention, ty: value.child(0) })
                }
                _ => None,
            })
        };
        let convention = if has("@convention(block") {
            FunctionConvention::Block
        } else if has("@convention(c)") || has("@convention(c,") {
            FunctionConvention::C
        } else if has("@convention(") {
            FunctionConvention::Thin
        } else {
            FunctionConvention::Swift
        };
        SilFunction {
            convention,
            escaping: has("@escaping"),
            is_async: has("@async"),
            parameters: values(SilValueRole::Parameter).collect(),
            results: values(SilValueRole::Result).collect(),
            error: values(SilValueRole::Error).next(),
            substitutions: node.child(2).children().skip(1).collect(),
        }
    }
}

impl<'t> Node<'t> {
    /// The parameters of a function type: tuple elements, or one bare type.
    pub(crate) fn parameters(self) -> impl ExactSizeIterator<Item = Node<'t>> {
        let list = self.child(0);
        let is_tuple = list.kind() == Kind::Tuple;
        let count = if is_tuple { list.edges().len() } else { 1 };
        (0..count).map(move |index| if is_tuple { list.child(index) } else { list })
    }

    /// A type without the generic signatures around it.
    pub(crate) fn without_signature(self) -> Node<'t> {
        if self.kind() == Kind::Generic { self.child(1).without_signature() } else { self }
    }
}

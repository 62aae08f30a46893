//! What a Swift function's registers hold on entry, as far as its symbol tells.
//!
//! Registers are handed out in order, so after one argument whose passing is not certain, none is.

use swiftscope_demangle::{
    AccessorKind, Declaration, DeclarationKind, Kind, Node, NominalKind, Parameter, ParameterConvention,
    RequirementKind, Signature, Style, Symbol, Type,
};

use crate::code::{Effect, Machine, Origin, Register, Trace, Value};

/// The standard types that take one integer register.
const ONE_WORD: &[&str] = &[
    "Int",
    "Int8",
    "Int16",
    "Int32",
    "Int64",
    "UInt",
    "UInt8",
    "UInt16",
    "UInt32",
    "UInt64",
    "Bool",
    "Array",
    "Set",
    "Dictionary",
    "ContiguousArray",
    "UnsafePointer",
    "UnsafeMutablePointer",
    "UnsafeRawPointer",
    "UnsafeMutableRawPointer",
    "OpaquePointer",
];
/// These protocols have no witness table.
const MARKERS: &[&str] = &["Swift.Sendable", "Swift.BitwiseCopyable", "Swift.SendableMetatype"];
const FLOAT_REGISTERS: u8 = 8;

/// Why a value is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Purpose {
    Argument,
    SelfValue,
    /// The address for a result that is returned in memory.
    Result,
    Error,
    AsyncContext,
    /// The metadata of a generic parameter, or a witness table for it.
    Hidden,
}

/// A value that the caller passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incoming {
    /// Its registers; none if the symbol does not tell which.
    pub registers: Vec<Register>,
    /// What it is, such as `of: Any` or `T metadata`.
    pub label: String,
    /// Why it is passed.
    pub purpose: Purpose,
}

/// How a value of a type is passed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Passing {
    Words(usize),
    Float,
    Address,
    Uncertain,
}

/// What the function with that symbol is passed.
pub fn incoming(symbol: Node<'_>, trace: &Trace<'_>, machine: &Machine) -> Vec<Incoming> {
    let one =
        |register, label: &str, purpose| Incoming { registers: vec![register], label: label.into(), purpose };
    let context = one(machine.async_context, "async context", Purpose::AsyncContext);
    // The optimizer's copies and the compiler's thunks take other arguments than the declaration.
    let declaration = match symbol.as_symbol() {
        Symbol::Declaration(declaration) => declaration,
        Symbol::AsyncPartial { .. } => return vec![context],
        _ => return trace.frame.is_async.then_some(context).into_iter().collect(),
    };
    let function = declaration.function();
    let (is_async, throws) = function
        .as_ref()
        .map_or((false, false), |function| (function.traits.is_async, function.traits.throws));
    let is_plain = declaration.accessor.is_none();
    let result = function.as_ref().map(|function| function.result).or(declaration.ty());
    let result = result.filter(|_| is_plain || declaration.accessor == Some(AccessorKind::Getter));

    let mut free = Free { words: Some(machine.arguments), floats: Some(0) };
    let mut passed = Vec::new();
    // A generic result is returned in memory unless it is bound to classes.
    let is_generic =
        |ty: Node<'_>| matches!(ty.as_type(), Type::GenericParameter { .. } | Type::DependentMember { .. });
    match result.map(|result| if is_generic(result) { Passing::Uncertain } else { passing(result) }) {
        // An async function takes the address for its result as its first argument.
        Some(Passing::Address) if is_async => {
            passed.push(free.take(Passing::Address, "&result".into(), Purpose::Result))
        }
        Some(Passing::Address) => passed.push(one(machine.indirect_result, "&result", Purpose::Result)),
        Some(Passing::Uncertain) if is_async || is_tuple(declaration) => free.give_up(),
        Some(_) if !is_async && uses(machine.indirect_result, trace) => {
            passed.push(one(machine.indirect_result, "&result", Purpose::Result))
        }
        _ => {}
    }
    if !is_plain && declaration.accessor != Some(AccessorKind::Getter) {
        free.give_up();
    }
    let parameters = function.map(|function| function.parameters).unwrap_or_default();
    for parameter in &parameters {
        let passing = passing_of(parameter);
        let name = parameter.label.map(|label| format!("{label}: ")).unwrap_or_default();
        let address = if passing == Passing::Address { "&" } else { "" };
        passed.push(free.take(
            passing,
            format!("{name}{address}{}", parameter.ty.print(Style::Simplified)),
            Purpose::Argument,
        ));
    }
    // A method's `self` or its type's parameters may come next, and a metatype or a class can stand in for metadata.
    let may_carry_metadata = |parameter: &Parameter<'_>| match parameter.ty.as_type() {
        Type::Metatype { .. } => true,
        Type::Nominal(nominal) => nominal.kind == NominalKind::Class && !nominal.arguments.is_empty(),
        _ => false,
    };
    if declaration.context.kind() != Kind::Module || parameters.iter().any(may_carry_metadata) {
        free.give_up();
    }
    if let Some(signature) = declaration.signature() {
        passed.extend(
            hidden(&signature).into_iter().map(|label| free.take(Passing::Words(1), label, Purpose::Hidden)),
        );
    }
    if has_self_register(declaration, trace, machine) {
        passed.push(one(machine.self_register, "self", Purpose::SelfValue));
    }
    passed.extend((throws && !is_async).then(|| one(machine.error, "error: none", Purpose::Error)));
    passed.extend((is_async || trace.frame.is_async).then_some(context));
    passed
}

/// A tuple's elements that are returned in memory take argument registers.
fn is_tuple(declaration: Declaration<'_>) -> bool {
    declaration.function().is_some_and(|function| function.result.kind() == Kind::Tuple)
}

/// The registers that are left, if it is certain which.
struct Free {
    words: Option<&'static [Register]>,
    floats: Option<u8>,
}

impl Free {
    fn give_up(&mut self) {
        (self.words, self.floats) = (None, None);
    }

    fn take(&mut self, passing: Passing, label: String, purpose: Purpose) -> Incoming {
        let mut words = |count| {
            let split = self.words.and_then(|words| words.split_at_checked(count));
            self.words = split.map(|(_, rest)| rest);
            split.map(|(taken, _)| taken.to_vec()).unwrap_or_default()
        };
        let registers = match passing {
            Passing::Words(count) => words(count),
            Passing::Address => words(1),
            Passing::Float => {
                let taken = self.floats.filter(|number| *number < FLOAT_REGISTERS);
                self.floats = taken.map(|number| number + 1);
                taken.map(Register::vector).into_iter().collect()
            }
            Passing::Uncertain => {
                self.give_up();
                Vec::new()
            }
        };
        Incoming { registers, label, purpose }
    }
}

fn passing_of(parameter: &Parameter<'_>) -> Passing {
    match parameter.convention {
        _ if parameter.variadic => Passing::Words(1),
        ParameterConvention::InOut => Passing::Address,
        _ => passing(parameter.ty),
    }
}

fn passing(ty: Node<'_>) -> Passing {
    match ty.as_type() {
        Type::Tuple(elements) if elements.is_empty() => Passing::Words(0),
        Type::Function(function)
            if function.traits.convention == swiftscope_demangle::FunctionConvention::Swift =>
        {
            Passing::Words(2)
        }
        Type::Existential(existential)
            if existential.protocols.is_empty() && existential.superclass.is_none() =>
        {
            if existential.any_object { Passing::Words(1) } else { Passing::Address }
        }
        // Its address, or a reference if it is bound to classes: one register either way.
        Type::GenericParameter { .. } | Type::DependentMember { .. } => Passing::Words(1),
        Type::Nominal(nominal) if nominal.kind == NominalKind::Class => Passing::Words(1),
        Type::Nominal(nominal) => match (nominal.name.strip_prefix("Swift."), &nominal.arguments[..]) {
            (Some(name), _) if ONE_WORD.contains(&name) => Passing::Words(1),
            (Some("String" | "Character"), _) => Passing::Words(2),
            (Some("Double" | "Float"), _) => Passing::Float,
            (Some("Optional"), [wrapped]) => match wrapped.as_type() {
                Type::Nominal(inner)
                    if inner.kind == NominalKind::Class
                        || ["Swift.Array", "Swift.String"].contains(&&*inner.name) =>
                {
                    passing(*wrapped)
                }
                _ => Passing::Uncertain,
            },
            _ => Passing::Uncertain,
        },
        _ => Passing::Uncertain,
    }
}

/// Metadata for each generic parameter, then a witness table for each conformance.
fn hidden(signature: &Signature<'_>) -> Vec<String> {
    let count: u32 = signature.parameter_counts.iter().fold(0, |sum, count| sum.saturating_add(*count));
    let metadata = (1..=count.min(16))
        .map(|number| if count == 1 { "type metadata".into() } else { format!("metadata {number}") });
    let tables =
        signature.requirements.iter().filter(|requirement| requirement.kind == RequirementKind::Conformance);
    let protocols = tables.filter_map(|requirement| requirement.constraint);
    let has_table = |protocol: &Node<'_>| {
        let name = protocol.qualified_name();
        !name.starts_with("__C.") && !MARKERS.contains(&&*name)
    };
    metadata
        .chain(
            protocols
                .filter(has_table)
                .map(|protocol| format!("{} table", protocol.print(Style::Simplified))),
        )
        .collect()
}

/// A class's or a protocol's `self` has its own register. A value's has only if it is passed by address,
/// which the symbol does not say but the code shows.
fn has_self_register(declaration: Declaration<'_>, trace: &Trace<'_>, machine: &Machine) -> bool {
    use DeclarationKind::*;
    let context = if declaration.in_extension() {
        declaration.context.children().next()
    } else {
        Some(declaration.context)
    };
    let is_member = matches!(
        declaration.kind,
        Function
            | Variable
            | Subscript
            | Initializer
            | AllocatingInitializer
            | Deinitializer
            | DeallocatingDeinitializer
    );
    match context.map(Node::as_type) {
        Some(Type::Nominal(nominal)) if is_member => {
            matches!(nominal.kind, NominalKind::Class | NominalKind::Protocol)
                || uses(machine.self_register, trace)
        }
        _ => false,
    }
}

/// Whether the code reads or writes memory through what a register held on entry.
fn uses(register: Register, trace: &Trace<'_>) -> bool {
    trace.outcomes.iter().any(|outcome| match outcome.effect {
        Effect::Load { from: Value { origin, .. }, .. } | Effect::Store { to: Value { origin, .. }, .. } => {
            origin == Origin::Entry(register)
        }
        _ => false,
    })
}

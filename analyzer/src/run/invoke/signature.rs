//! What a function's symbol says about how it is called.

use swiftscope_demangle::{
    AccessorKind, Declaration, DeclarationKind, Function, Kind, Node, NominalKind, ParameterConvention,
    Style, Symbol, Type,
};

use super::form::Form;
use super::{Parameter, reason};
use crate::analysis::functions::FunctionName;
use crate::image::Address;
use crate::run::{Halt, Machine, Outcome};
use crate::{Error, Result, Subject};

#[derive(Clone, Copy, PartialEq)]
pub enum Passed {
    ByValue,
    InOut,
    AsSelf,
}

pub struct Input {
    pub parameter: Parameter,
    pub form: Form,
    pub passed: Passed,
}

#[derive(Clone, Copy)]
pub enum Thrown {
    Never,
    Any,
    /// `throws(E)`, with `E` if it is modelled.
    Typed(Option<u64>),
}

pub struct Signature {
    pub title: String,
    /// `self` comes first.
    pub inputs: Vec<Input>,
    /// None if its type is not modelled.
    pub result: Option<u64>,
    pub thrown: Thrown,
    /// The class, for one of its static functions or initializers.
    pub context: u64,
    /// Of an async function, the record that has the size of its frame.
    pub async_pointer: Option<u64>,
}

impl Signature {
    pub fn of(subject: Subject<'_>, m: &mut Machine, function: Address) -> Result<Self> {
        let name = FunctionName::at(subject, function);
        m.attempt(|m| Self::read(subject, m, &name)).map_err(|halt| {
            Error::Refused(format!("a run cannot start at {}: {}", name.title(), reason(halt)))
        })
    }

    fn read(subject: Subject<'_>, m: &mut Machine, name: &FunctionName<'_>) -> Outcome<Self> {
        let root = name.tree.as_ref().map(|tree| tree.root());
        let declaration = match root.map(Node::as_symbol) {
            None => return refuse("only a Swift symbol says what a function takes"),
            Some(Symbol::Declaration(declaration)) => declaration,
            Some(Symbol::Specialization { .. }) => return refuse("the optimizer chose how it is called"),
            Some(_) => return refuse("the compiler made it for its own use"),
        };
        let function = declaration.function();
        let (owner, is_instance_member) = owner(&declaration)?;
        if declaration.signature().or(declaration.extension_signature()).is_some() {
            return refuse("it is generic");
        }

        let mut signature = Self {
            title: name.title(),
            inputs: Vec::new(),
            result: None,
            thrown: Thrown::Never,
            context: 0,
            async_pointer: None,
        };
        if let Some((node, kind)) = owner {
            if kind == NominalKind::Protocol {
                return refuse("it is generic");
            }
            if is_instance_member && kind == NominalKind::Class {
                return refuse("its `self` is an object");
            }
            // Resolving the type also shows that it is not generic.
            let ty = m.type_of_node(node, &[])?;
            if is_instance_member {
                signature.add_input(subject, m, "self", ty, Passed::AsSelf)?;
            } else {
                signature.context = ty;
            }
        }
        if let Some(function) = &function {
            signature.add_parameters(subject, m, function)?;
        }
        let result = function.as_ref().map(|function| function.result).or(declaration.ty());
        signature.result = result.and_then(|node| modelled(m, node));

        let pointer =
            name.symbol.and_then(|symbol| subject.binary.names.symbols()?.named(&format!("{symbol}Tu")));
        signature.async_pointer = pointer.map(|pointer| m.program.own[0].at(pointer.address));
        if signature.async_pointer.is_none() && function.is_some_and(|function| function.traits.is_async) {
            return refuse("it is async, and no symbol gives the size of its frame");
        }
        Ok(signature)
    }

    fn add_parameters(&mut self, subject: Subject<'_>, m: &mut Machine, function: &Function<'_>) -> Outcome {
        for parameter in &function.parameters {
            let unknown = |_| Halt::unmodelled(format_args!("the type {}", parameter.ty.print(Style::Full)));
            let mut ty = m.type_of_node(parameter.ty, &[]).map_err(unknown)?;
            if parameter.variadic {
                ty = m.type_named("$sSayxGD", &[ty])?;
            }
            let is_inout = parameter.convention == ParameterConvention::InOut;
            let passed = if is_inout { Passed::InOut } else { Passed::ByValue };
            self.add_input(subject, m, parameter.label.unwrap_or("_"), ty, passed)?;
        }
        self.thrown = match function.thrown {
            Some(node) => Thrown::Typed(modelled(m, node)),
            None if function.traits.throws => Thrown::Any,
            None => Thrown::Never,
        };
        Ok(())
    }

    fn add_input(
        &mut self,
        subject: Subject<'_>,
        m: &mut Machine,
        label: &str,
        ty: u64,
        passed: Passed,
    ) -> Outcome {
        let form = Form::of(subject, m, ty)?;
        let parameter =
            Parameter { label: label.into(), type_name: form.name.clone(), example: form.example() };
        self.inputs.push(Input { parameter, form, passed });
        Ok(())
    }
}

/// The type that declares something, if one does, and whether it takes a value of that type as `self`.
fn owner<'t>(declaration: &Declaration<'t>) -> Outcome<(Option<(Node<'t>, NominalKind)>, bool)> {
    use DeclarationKind::*;
    let is_instance_member = match (declaration.kind, declaration.accessor) {
        (Function, None) | (Variable | Subscript, Some(AccessorKind::Getter)) => !declaration.is_static,
        (AllocatingInitializer, None) => false,
        _ if declaration.is_closure() => return refuse("a closure's symbol does not say what it captures"),
        _ => return refuse("it is no function, getter or initializer"),
    };
    let context = declaration.context;
    let context = if declaration.in_extension() {
        context.children().find(|it| it.kind() != Kind::Module).unwrap_or(context)
    } else {
        context
    };
    match context.as_type() {
        Type::Nominal(nominal) => Ok((Some((context, nominal.kind)), is_instance_member)),
        _ if context.kind() == Kind::Module => Ok((None, false)),
        _ => refuse("a local function's symbol does not say what it captures"),
    }
}

fn modelled(m: &mut Machine, ty: Node<'_>) -> Option<u64> {
    m.attempt(|m| m.type_of_node(ty, &[]).and_then(|ty| m.layout(ty).map(|_| ty))).ok()
}

fn refuse<T>(why: &str) -> Outcome<T> {
    Err(Halt::Stopped(why.into()))
}

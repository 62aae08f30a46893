//! The variables of a call at one moment, and what it returns.

use swiftscope_demangle::{SpecializationKind, Symbol};
use swiftscope_model::Hue;

use super::calls::Call;
use super::code::{Functions, Purpose};
use super::value::{Form, Holds, Reader, Target, Value};
use crate::analysis::functions::FunctionName;
use crate::code::location::Found;
use crate::code::scopes::{Local, Scope};
use crate::code::variables::MangledType;
use crate::run::types::Shape;
use crate::run::{Machine, ObjectKind};

/// What DWARF calls the metadata of a generic argument.
const GENERIC_ARGUMENT: &str = "$τ";
/// The register in which a function throws.
const ERROR: usize = 21;

/// A variable with its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Tells it from the others of its call.
    pub key: String,
    pub name: String,
    pub value: Value,
    pub is_parameter: bool,
    /// Where it is itself, if it is in memory.
    pub address: Option<u64>,
    /// Whether the call holds only that address.
    pub is_indirect: bool,
}

/// Where a call is, as far as its scopes go.
#[derive(Clone, Copy)]
pub struct Position {
    /// The instruction that ran last, or else the next.
    pub last_pc: u64,
    /// Its line in the function itself.
    pub line: u32,
}

/// A function, or a call inlined into it, with its variables.
pub struct Instance {
    /// Its position among the scopes, and the symbol of what was inlined.
    pub inlined: Option<(usize, String)>,
    pub variables: Vec<Variable>,
}

impl Reader<'_> {
    /// The variables that are in scope in a call of `machine`, the function's own first.
    pub(super) fn variables(
        &mut self,
        machine: &Machine,
        functions: &Functions,
        call: &Call,
        at: Position,
    ) -> Vec<Instance> {
        let scopes = &call.code.scopes(self.subject).all;
        let arguments = self.generic_arguments(machine, call);
        let mut instances = vec![(0, Instance { inlined: None, variables: Vec::new() })];
        for scope in scopes {
            for local in &scope.locals {
                // The compiler's own variables hold generic arguments and the iterators of loops.
                let is_made_up = is_generic(&local) || local.name.ends_with("$generator");
                let is_inlined_c = scope.instance != 0 && local.mangled_type.is_none();
                if is_made_up || is_inlined_c || !is_in_scope(functions, call, at, scope, local) {
                    continue;
                }
                let found = local.location.find(call.code.in_file(call.pc), &call.registers(machine));
                let own = instances
                    .iter()
                    .position(|(instance, _)| *instance == scope.instance)
                    .unwrap_or_else(|| {
                        let inlined =
                            scopes[scope.instance].inlined.clone().map(|symbol| (scope.instance, symbol));
                        instances.push((scope.instance, Instance { inlined, variables: Vec::new() }));
                        instances.len() - 1
                    });
                // The pieces of an async function list the same variable in different scopes.
                let (variables, key) =
                    (&mut instances[own].1.variables, format!("{}@{}", local.name, local.line));
                let namesakes =
                    variables.iter().filter(|other| other.key.starts_with(&format!("{key}#"))).count();
                let variable = self.variable(format!("{key}#{namesakes}"), local, found, &arguments);
                // A debug build clears each slot, so zeros prove nothing until the declaration has run.
                let is_declared =
                    local.is_parameter || local.line != at.line || has_left_line(functions, call, at, scope);
                let bytes = variable.address.zip(variable.value.bytes.filter(|_| !is_declared));
                let slot =
                    bytes.and_then(|(address, size)| machine.cpu.memory.bytes(address, size.min(256)).ok());
                if slot.is_none_or(|slot| slot.iter().any(|byte| *byte != 0)) {
                    variables.push(variable);
                }
            }
        }
        // What a generic function knows of its types, it is handed.
        let types = arguments.iter().enumerate().filter(|(_, ty)| **ty != 0).map(|(index, ty)| Variable {
            key: format!("type{index}"),
            name: scopes[0]
                .locals
                .iter()
                .filter(is_generic)
                .nth(index)
                .and_then(|it| it.alias.clone())
                .unwrap_or("type".into()),
            value: Value::word(format!("{}.self", self.type_name(*ty)), Hue::Metadata),
            is_parameter: true,
            address: None,
            is_indirect: false,
        });
        let types: Vec<_> = types.collect();
        instances[0].1.variables.splice(0..0, types);
        instances.into_iter().map(|(_, instance)| instance).collect()
    }

    /// 0 for one that cannot be had.
    fn generic_arguments(&self, machine: &Machine, call: &Call) -> Vec<u64> {
        let read = |local: &Local| match local
            .location
            .find(call.code.in_file(call.pc), &call.registers(machine))?
        {
            Found::At(address) | Found::Through(address) => machine.pointer(address).ok(),
            Found::Bytes(bytes) => Some(u64::from_le_bytes(*bytes.first_chunk()?)),
        };
        let own = call.code.scopes(self.subject).all.first().into_iter().flat_map(|scope| &scope.locals);
        own.filter(is_generic)
            .map(|local| read(local).filter(|ty| machine.shape(*ty).is_ok()).unwrap_or(0))
            .collect()
    }

    fn variable(&mut self, key: String, local: &Local, found: Option<Found>, arguments: &[u64]) -> Variable {
        let (address, is_indirect) = match found {
            Some(Found::At(address)) => (Some(address), false),
            Some(Found::Through(address)) => (Some(address), true),
            _ => (None, false),
        };
        let name = local.name.clone();
        let value = match found {
            None => Value::absent("optimized out"),
            Some(Found::Through(0)) => Value::absent(Value::NOT_SET),
            Some(Found::Through(address)) if self.machine.is_freed(address) => Value::absent("freed"),
            Some(found) => self.declared(&name, local.mangled_type.as_ref(), &found, arguments),
        };
        Variable { key, name, value, is_parameter: local.is_parameter, address, is_indirect }
    }

    fn type_of(&mut self, mangled: &MangledType, generics: &[u64]) -> Option<u64> {
        self.machine.type_named(&mangled.name, generics).ok().or_else(|| {
            let arguments = mangled
                .arguments
                .iter()
                .map(|it| self.machine.type_named(it, generics).ok())
                .collect::<Option<_>>()?;
            self.machine.type_rebound(&mangled.name, arguments).ok()
        })
    }

    /// The value of a variable with that name and mangled type.
    pub(super) fn declared(
        &mut self,
        name: &str,
        mangled: Option<&MangledType>,
        found: &Found,
        arguments: &[u64],
    ) -> Value {
        let Some(ty) = mangled.and_then(|it| self.type_of(it, arguments)) else {
            return Value::absent("of unknown type");
        };
        let ownership = mangled.and_then(MangledType::ownership);
        let (address, is_indirect) = match found {
            Found::Bytes(bytes) => return self.value_of_bytes(bytes, ty),
            Found::At(address) => (*address, false),
            Found::Through(address) => (*address, true),
        };
        let value = match ownership {
            Some(ownership) => self.unowned(address, ownership),
            None => self.value(address, ty),
        };
        let home = self.machine.object_at(address).filter(|_| is_indirect).map(|object| object.kind);
        if !matches!(home, Some(ObjectKind::Context | ObjectKind::Box)) {
            return value;
        }
        let holds =
            if ownership.is_some() { Holds::Described } else { Holds::Value { name: name.into(), ty } };
        Value {
            form: Form::InBox,
            targets: vec![Target { address, holds }],
            ..Value::word(value.text, Hue::Reference)
        }
    }

    /// What a call of `machine` that is about to end gives its caller: whether it throws, and the value, if
    /// the registers have one.
    pub(super) fn result(
        &mut self,
        machine: &Machine,
        functions: &Functions,
        call: &Call,
    ) -> Option<(bool, Value)> {
        let (code, cpu) = (&call.code, &machine.cpu);
        let subject = self.subject.with_image(code.image);
        let tree =
            FunctionName::at(subject, code.range.start).tree.filter(|_| code.purpose != Purpose::Main)?;
        let function = tree.root().declaration()?.function();
        let error = cpu.x(if call.context.is_some() { 20 } else { ERROR });
        if function.as_ref().is_some_and(|it| it.traits.throws) && error != 0 {
            let thrown = machine.object_at(error).and_then(|_| machine.open_error(error).ok());
            return Some((true, thrown.map_or(Value::absent("an error"), |(at, ty)| self.value(at, ty))));
        }
        let changes_signature =
            |layer| matches!(layer, Symbol::Specialization { kind: SpecializationKind::Signature, .. });
        let is_closure = code.purpose == Purpose::Closure;
        let mangled = code.scopes(self.subject).result.as_ref()?;
        let ty = self.type_of(mangled, &[])?;
        self.machine.shape(ty).ok().filter(|shape| *shape != Shape::Builtin)?;
        let decoder = subject.decoder(functions.bounds(code.image)?);
        if !is_closure && tree.root().layers().map(|it| it.as_symbol()).any(changes_signature)
            || is_closure && call.context.is_some()
            || takes_result_address(&decoder.disassemble(code.range.clone()))
        {
            return None;
        }
        let bytes = self.machine.direct_result(ty, cpu)?;
        Some((false, self.value_of_bytes(&bytes, ty)))
    }
}

fn is_generic(local: &&Local) -> bool {
    local.name.starts_with(GENERIC_ARGUMENT)
}

/// Whether a function reads `x8` before it sets it. Its caller then says there where the result goes.
fn takes_result_address(code: &[crate::code::Instruction]) -> bool {
    let reads = |text: &str| {
        let mut words = text.split([' ', ',', '[', ']']).filter(|word| !word.is_empty());
        let mnemonic = words.next()?;
        let uses: Vec<_> =
            words.enumerate().filter(|(_, word)| matches!(*word, "x8" | "w8")).map(|(at, _)| at).collect();
        let written = if mnemonic.starts_with("st") { 0 } else { 1 + usize::from(mnemonic == "ldp") };
        (mnemonic.starts_with("bl") || !uses.is_empty()).then(|| uses.iter().any(|at| *at >= written))
    };
    code.iter().find_map(|instruction| reads(&instruction.text)).unwrap_or(false)
}

/// Whether a call goes on within a scope, but on another line.
fn has_left_line(functions: &Functions, call: &Call, at: Position, scope: &Scope) -> bool {
    let next = functions.place(call.code.place_near(call.pc)).map(|place| place.outer);
    next != Some(at.line) && scope.code.iter().any(|range| range.contains(&call.code.in_file(call.pc)))
}

/// A scope's ranges leave out code that the compiler made up in the middle of it, so its lines count too.
fn is_in_scope(functions: &Functions, call: &Call, at: Position, scope: &Scope, local: &Local) -> bool {
    let code = &call.code;
    let holds = |pc| scope.code.iter().any(|range| range.contains(&code.in_file(pc)));
    if scope.instance != 0 {
        return holds(at.last_pc);
    }
    let line_at = |pc| functions.place(code.mark(pc)?.place).map(|place| place.outer);
    let Some(start) = scope.code.iter().map(|range| code.in_machine(range.start)).min() else { return false };
    let instructions =
        scope.code.iter().flat_map(|it| (code.in_machine(it.start)..code.in_machine(it.end)).step_by(4));
    let is_within_lines =
        || call.pc > start && instructions.clone().filter_map(line_at).any(|line| line >= at.line);
    // A variable's scope starts with the instructions that store it.
    let is_being_stored = call.pc == start && line_at(start) == Some(local.line);
    local.is_parameter
        || local.line <= at.line
            && !is_being_stored
            && (holds(call.pc) || holds(at.last_pc) || is_within_lines())
}

//! From a mangled name to the type that it means.

use std::rc::Rc;

use swiftscope_demangle::{
    Builtin, Existential, Function, FunctionConvention, Node, Nominal, NominalKind, ParameterConvention,
    Style, Tree, Type,
};

use super::records::Generics;
use super::structural::function;
use crate::run::{Halt, Machine, Outcome, limits};
use crate::swift::mangled;

/// Protocols that leave nothing in a binary.
const MARKER_PROTOCOLS: [&str; 5] =
    ["Sendable", "SendableMetatype", "Copyable", "Escapable", "BitwiseCopyable"];
/// How deep names may lead to other names. Each level takes some of the host's own stack.
const MOST_NESTED_NAMES: u8 = 100;
/// A name's parts can be shared, so its walk is counted towards the limit on instructions.
const INSTRUCTIONS_PER_PART: u64 = 50;

/// What the generic parameters in a name stand for.
#[derive(Clone, Default)]
pub struct Bindings {
    /// Outermost first; 0 for one that is not passed.
    pub(super) types: Vec<u64>,
    /// Where each depth starts among them.
    pub(super) depths: Vec<usize>,
    /// Where the arguments are as they were passed, for a name that is a function.
    pub(super) buffer: u64,
}

impl Bindings {
    /// For parameters that are all at one depth.
    pub fn flat(types: &[u64]) -> Self {
        Self { types: types.into(), depths: vec![0], buffer: 0 }
    }

    pub(super) fn new(generics: &Generics, types: Vec<u64>) -> Self {
        Self { types, depths: generics.depths.clone(), buffer: 0 }
    }

    fn read(m: &Machine, generics: &Generics, buffer: u64) -> Outcome<Self> {
        let mut passed = m.words(buffer, generics.key_types())?.into_iter();
        let types = generics.is_key.iter().map(|is_key| is_key.then(|| passed.next()).flatten().unwrap_or(0));
        Ok(Self { buffer, ..Self::new(generics, types.collect()) })
    }

    /// The arguments of a struct, enum or class.
    pub fn of_type(m: &Machine, ty: u64) -> Outcome<Self> {
        let Some(descriptor) = m.descriptor_of(ty)? else { return Ok(Self::default()) };
        let nominal = m.program.nominal(descriptor)?;
        Self::read(m, &nominal.generics, ty + nominal.arguments_offset)
    }

    /// The arguments at an address, for the context with a descriptor, if there is one.
    pub fn in_context(m: &Machine, descriptor: u64, buffer: u64) -> Outcome<Self> {
        let generics = if descriptor == 0 { Generics::default() } else { m.program.generics(descriptor)? };
        Self::read(m, &generics, buffer)
    }

    /// The same for a `TargetGenericEnvironment`: flags, a running total for each depth, and the parameters.
    pub fn in_environment(m: &Machine, environment: u64, buffer: u64) -> Outcome<Self> {
        if environment == 0 {
            return Ok(Self::default());
        }
        let depths = m.half(environment)? & 0xfff;
        let totals = m.cpu.memory.bytes(environment + 4, 2 * depths)?;
        let totals =
            Vec::from_iter(totals.as_chunks().0.iter().map(|it| usize::from(u16::from_le_bytes(*it))));
        let count = totals.last().map_or(0, |total| *total as u64);
        Self::read(
            m,
            &Generics::new(&m.cpu.memory.bytes(environment + 4 + 2 * depths, count)?, totals)?,
            buffer,
        )
    }

    fn get(&self, depth: u32, index: u32) -> Option<u64> {
        let position = self.depths.get(depth as usize)?.checked_add(index as usize)?;
        self.types.get(position).copied().filter(|ty| *ty != 0)
    }
}

/// A name's surroundings.
#[derive(Clone, Copy)]
struct Scope<'a> {
    bindings: &'a Bindings,
    /// That of the image whose addresses its tokens are.
    slide: u64,
}

impl Machine {
    /// The type with a name such as debug information has. `arguments` are for the outermost generic parameters.
    pub fn type_named(&mut self, name: &str, arguments: &[u64]) -> Outcome<u64> {
        let tree = parse(name)?;
        self.type_of_node(tree.root().layers().last().unwrap_or(tree.root()), arguments)
    }

    /// The generic type with such a name, but with these arguments in place of those that it spells.
    pub fn type_rebound(&mut self, name: &str, types: Vec<u64>) -> Outcome<u64> {
        let tree = parse(name)?;
        let node = tree.root().layers().last().unwrap_or(tree.root());
        let Type::Nominal(named) = node.as_type() else { return Err(unmodelled(node)) };
        let descriptor = self.program.declaration(&named.name).ok_or_else(|| unmodelled(node))?;
        self.bind(node, descriptor, types)
    }

    /// The same for a part of a symbol.
    pub fn type_of_node(&mut self, node: Node<'_>, arguments: &[u64]) -> Outcome<u64> {
        self.resolve(node, Scope { bindings: &Bindings::flat(arguments), slide: 0 })
    }

    /// The same for the name at an address in memory, which may have symbolic references.
    pub fn type_at(&mut self, name: u64, arguments: &[u64]) -> Outcome<u64> {
        self.type_at_with(name, &Bindings::flat(arguments))
    }

    pub(in crate::run) fn type_at_with(&mut self, name: u64, bindings: &Bindings) -> Outcome<u64> {
        let program = Rc::clone(&self.program);
        let (loaded, address) = program.place(name)?;
        if let Some(accessor) = mangled::accessor_at(&loaded.image, address) {
            return Ok(self.call(loaded.at(accessor), &[bindings.buffer])?[0]);
        }
        self.resolve(program.type_name(name)?.1.root(), Scope { bindings, slide: loaded.slide })
    }

    /// One of the types, or after them of the witness tables, behind a `some P`.
    pub(in crate::run) fn behind_opaque(
        &mut self,
        descriptor: u64,
        index: u64,
        bindings: &Bindings,
    ) -> Outcome<u64> {
        let (loaded, address) = self.program.place(descriptor)?;
        let mut reader = loaded.image.at(address + 8)?;
        crate::swift::generics::GenericContext::read(&mut reader)?;
        let name = loaded.at(reader.skip(4 * index)?.required_relative()?);
        self.type_at_with(name, bindings)
    }

    fn resolve(&mut self, node: Node<'_>, scope: Scope<'_>) -> Outcome<u64> {
        self.cpu.executed += INSTRUCTIONS_PER_PART;
        self.name_parts = if self.name_depth == 0 { 0 } else { self.name_parts + 1 };
        if self.name_depth == MOST_NESTED_NAMES || self.name_parts == u16::MAX {
            return Err(limits::too_many(MOST_NESTED_NAMES.into(), "levels in a type"));
        }
        self.name_depth += 1;
        let ty = self.resolve_level(node, scope);
        self.name_depth -= 1;
        ty
    }

    fn resolve_all(&mut self, nodes: &[Node<'_>], scope: Scope<'_>) -> Outcome<Vec<u64>> {
        nodes.iter().map(|node| self.resolve(*node, scope)).collect()
    }

    fn resolve_level(&mut self, node: Node<'_>, scope: Scope<'_>) -> Outcome<u64> {
        match node.as_type() {
            Type::Nominal(nominal) if nominal.kind == NominalKind::Protocol => {
                let protocols = Vec::from_iter(self.protocol(node, scope)?);
                self.existential_type(&protocols, false, None)
            }
            Type::Nominal(nominal) => self.resolve_nominal(node, &nominal, scope),
            Type::Tuple(elements) => {
                let types = self.resolve_all(&Vec::from_iter(elements.iter().map(|it| it.ty)), scope)?;
                let labels: String =
                    elements.iter().flat_map(|it| [it.label.unwrap_or_default(), " "]).collect();
                self.tuple_type(&types, if labels.trim().is_empty() { &[] } else { labels.as_bytes() })
            }
            Type::Function(function) => self.resolve_function(&function, scope),
            // A lowered type says too little of its parameters, so this has only the right layout.
            Type::SilFunction(function) => {
                let nothing = self.tuple_type(&[], &[])?;
                self.function_type(convention(function.convention), &[], nothing)
            }
            Type::Existential(existential) => self.resolve_existential(&existential, scope),
            Type::Metatype { instance, .. } => self.resolve(instance, scope).and_then(|it| self.metatype(it)),
            Type::ExistentialMetatype { instance, .. } => {
                self.resolve(instance, scope).and_then(|instance| self.existential_metatype(instance))
            }
            Type::Reference { referent, .. } => self.resolve(referent, scope),
            Type::GenericParameter { depth, index } => {
                scope.bindings.get(depth, index).ok_or_else(|| unmodelled(node))
            }
            Type::DependentMember { base, name, protocol } => {
                let base = self.resolve(base, scope)?;
                let protocol = protocol.map(|protocol| self.protocol(protocol, scope)).transpose()?;
                self.associated_type_named(base, protocol.flatten(), name)
            }
            Type::Builtin(builtin) => self.builtin_type(builtin),
            Type::SilBox { .. } => self.builtin_type(Builtin::NativeObject),
            Type::Opaque { declaration: Some(declaration), index, arguments } => {
                let descriptor =
                    declaration.token().ok_or_else(|| unmodelled(node))?.wrapping_add(scope.slide);
                let (mut generics, types) =
                    (self.program.generics(descriptor)?, self.resolve_all(&arguments, scope)?);
                // The opaque types themselves are the last parameters, and are not passed.
                generics.conditions.retain(|condition| {
                    self.is_about_first(condition.subject, &generics.depths, types.len())
                });
                let bindings = self.pass(&generics, types)?;
                self.behind_opaque(descriptor, index.into(), &bindings)
            }
            _ => Err(unmodelled(node)),
        }
    }

    /// Whether the type with a name is, or belongs to, one of that many first generic parameters.
    fn is_about_first(&self, name: u64, depths: &[usize], count: usize) -> bool {
        let Ok((_, tree)) = self.program.type_name(name) else { return false };
        let mut ty = tree.root().as_type();
        while let Type::DependentMember { base, .. } = ty {
            ty = base.as_type();
        }
        matches!(ty, Type::GenericParameter { depth, .. } if depths.get(depth as usize).is_some_and(|it| *it < count))
    }

    fn descriptor(&self, node: Node<'_>, name: &str, scope: Scope<'_>) -> Outcome<u64> {
        let token = node.token().map(|token| token.wrapping_add(scope.slide));
        token.or_else(|| self.program.declaration(name)).ok_or_else(|| unmodelled(node))
    }

    /// None for a marker protocol.
    fn protocol(&self, node: Node<'_>, scope: Scope<'_>) -> Outcome<Option<u64>> {
        let name = node.qualified_name();
        let is_marker = name.strip_prefix("Swift.").is_some_and(|name| MARKER_PROTOCOLS.contains(&name));
        (!is_marker).then(|| self.descriptor(node, &name, scope)).transpose()
    }

    fn resolve_nominal(&mut self, node: Node<'_>, named: &Nominal<'_>, scope: Scope<'_>) -> Outcome<u64> {
        let descriptor = self.descriptor(node, &named.name, scope)?;
        let nominal = self.program.nominal(descriptor)?;
        if nominal.generics.is_key.is_empty() {
            return Ok(self.call(nominal.accessor, &[0])?[0]);
        }
        let types = self.resolve_all(&named.arguments, scope)?;
        self.bind(node, descriptor, types)
    }

    fn bind(&mut self, node: Node<'_>, descriptor: u64, types: Vec<u64>) -> Outcome<u64> {
        let nominal = self.program.nominal(descriptor)?;
        if types.is_empty() || types.len() != nominal.generics.is_key.len() {
            return Err(unmodelled(node));
        }
        let bindings = self.pass(&nominal.generics, types)?;
        self.generic_type(descriptor, bindings.buffer)
    }

    /// Puts types on the stack as a generic context takes them, with the witness tables that it asks for.
    fn pass(&mut self, generics: &Generics, types: Vec<u64>) -> Outcome<Bindings> {
        let mut words = Vec::from_iter(types.iter().zip(&generics.is_key).filter(|it| *it.1).map(|it| *it.0));
        let bindings = Bindings::new(generics, types);
        match self.satisfy(&generics.conditions, &bindings)? {
            Ok(tables) => words.extend(tables),
            Err(unmet) => return Err(self.lacks(unmet)),
        }
        Ok(Bindings { buffer: self.scratch_words(&words)?, ..bindings })
    }

    fn resolve_function(&mut self, named: &Function<'_>, scope: Scope<'_>) -> Outcome<u64> {
        let mut parameters = Vec::new();
        for parameter in &named.parameters {
            // `ParameterFlags` in `ABI/MetadataValues.h`.
            let ownership = match parameter.convention {
                ParameterConvention::Default => 0,
                ParameterConvention::InOut => 1,
                ParameterConvention::Borrowing => 2,
                ParameterConvention::Consuming => 3,
            };
            parameters
                .push((self.resolve(parameter.ty, scope)?, ownership | u32::from(parameter.variadic) << 7));
        }
        let traits = named.traits;
        let effects = [
            (traits.throws, function::THROWS),
            (traits.escaping && traits.convention == FunctionConvention::Swift, function::ESCAPING),
            (traits.is_async, function::ASYNC),
            (traits.sendable, function::SENDABLE),
        ];
        let effects: u64 = effects.iter().filter(|(applies, _)| *applies).map(|(_, flag)| flag).sum();
        let result = self.resolve(named.result, scope)?;
        self.function_type(
            parameters.len() as u64 | convention(traits.convention) | effects,
            &parameters,
            result,
        )
    }

    fn resolve_existential(&mut self, named: &Existential<'_>, scope: Scope<'_>) -> Outcome<u64> {
        let protocols = named.protocols.iter().filter_map(|it| self.protocol(*it, scope).transpose());
        let protocols = protocols.collect::<Outcome<Vec<_>>>()?;
        let superclass = named.superclass.map(|class| self.resolve(class, scope)).transpose()?;
        let plain = self.existential_type(&protocols, named.any_object, superclass)?;
        let constraints = Vec::from_iter(named.constraints.iter().filter_map(|it| it.constraint));
        let constraints = self.resolve_all(&constraints, scope)?;
        self.constrained_existential_type(plain, constraints)
    }
}

fn convention(convention: FunctionConvention) -> u64 {
    let number = match convention {
        FunctionConvention::Swift => 0,
        FunctionConvention::Block => 1,
        FunctionConvention::Thin => 2,
        FunctionConvention::C => 3,
    };
    number << function::CONVENTION_SHIFT
}

fn unmodelled(node: Node<'_>) -> Halt {
    Halt::unmodelled(format_args!("the type {}", node.print(Style::Stable)))
}

fn parse(name: &str) -> Outcome<Tree> {
    Tree::symbol(name).map_err(|error| Halt::Stopped(format!("{name} is no type: {error}")))
}

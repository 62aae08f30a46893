//! What code shows of the type of a call's receiver: by the signature that it was passed or returned in, and the
//! stored properties on the way from there. Types are kept as source spells them, without modules.

use swiftscope_demangle::{Declaration, Kind, Node, Role, Style, Symbol, Tree};

use super::{FunctionId, Program, Tables};
use crate::analysis::closures::unretained;
use crate::analysis::functions::FunctionName;
use crate::analysis::layout::{INLINE_BUFFER, WORD};
use crate::code::{Call, Decoder, Effect, Origin, Trace, Value};
use crate::swift::context::without_module;

/// How many loads and calls are looked through.
const MOST_STEPS: u8 = 8;
const MOST_CALLS_BACK: usize = 16;
const MOST_NODES: usize = 1024;

/// A traced function.
#[derive(Clone, Copy)]
pub struct Caller<'c, 'a> {
    /// Its program.
    pub program: &'c Program<'c>,
    /// The function.
    pub id: FunctionId,
    /// Its trace.
    pub trace: &'c Trace<'a>,
    /// What made that.
    pub decoder: &'c Decoder<'a>,
}

impl Caller<'_, '_> {
    pub(super) fn name(&self) -> FunctionName<'_> {
        FunctionName::at(self.program.subject(self.id), self.program.start(self.id))
    }

    /// The types that a value may be of, or be a part of. None are known of most.
    pub(super) fn types_of(&self, value: Value, tables: &Tables, steps: u8) -> Vec<String> {
        let (value, machine) = (unretained(Value::of(value.origin), self.trace), self.decoder.machine);
        let behind =
            |value| if steps < MOST_STEPS { self.types_of(value, tables, steps + 1) } else { Vec::new() };
        match (value.origin, self.trace.source(value)) {
            (Origin::Entry(register), _) => {
                let name = self.name();
                if register == machine.self_register {
                    return self_type(&name).into_iter().collect();
                }
                let function = name.tree.as_ref().and_then(own_declaration).and_then(|it| it.function());
                function
                    .iter()
                    .flat_map(|it| &it.parameters)
                    .map(|it| it.ty.print(Style::Simplified))
                    .collect()
            }
            // Values that meet are of one type.
            (Origin::Join(..), _) => self.trace.one_of(value, machine).map(behind).unwrap_or_default(),
            (_, Effect::Load { from, .. }) if from.is_on_stack() => {
                self.container_at(from.plus(-((INLINE_BUFFER + WORD) as i64)), value).into_iter().collect()
            }
            (_, Effect::Load { from, .. }) => {
                behind(from).iter().filter_map(|ty| loaded(ty, Some(from.offset), tables)).collect()
            }
            (_, Effect::LoadIndexed { base, .. }) => {
                behind(base).iter().filter_map(|ty| loaded(ty, None, tables)).collect()
            }
            (_, Effect::Sum { left, .. } | Effect::Masked(left, _)) => behind(left),
            (_, Effect::Call(_)) if steps < MOST_STEPS => {
                self.result_type(value, tables, steps).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    /// The existential at a place in the frame: what the last call to be given that place returns or copies.
    fn container_at(&self, place: Value, load: Value) -> Option<String> {
        let Origin::Line(line, _) = load.origin else { return None };
        let earlier = self.trace.calls.iter().rev().skip_while(|call| call.line > line as usize);
        let filled = |call: &Call<'_>| {
            let tree = Tree::symbol(self.decoder.symbol(call.callee?)?).ok()?;
            match tree.root().as_symbol() {
                Symbol::Derived {
                    role: Role::OutlinedInitializeWithCopy | Role::OutlinedInitializeWithTake,
                    subject,
                } => call.arguments[1].is(place).then(|| subject.print(Style::Simplified)),
                _ => result_of(&tree).filter(|_| call.indirect_result.is(place)),
            }
        };
        earlier.take(MOST_CALLS_BACK).find_map(filled)
    }

    fn result_type(&self, value: Value, tables: &Tables, steps: u8) -> Option<String> {
        let (call, _) =
            self.trace.result_of(value).filter(|(_, it)| self.decoder.machine.results.contains(it))?;
        let tree = match call.callee {
            Some(callee) => Tree::symbol(self.decoder.symbol(callee)?).ok()?,
            None => {
                let table =
                    tables.resolve_within(*self, call, steps + 1).filter(|it| it.through.is_some())?;
                Caller { id: *table.candidates.first()?, ..*self }.name().tree?
            }
        };
        result_of(&tree)
    }
}

fn result_of(function: &Tree) -> Option<String> {
    let declaration = own_declaration(function)?;
    Some(declaration.function().map(|it| it.result).or(declaration.ty())?.print(Style::Simplified))
}

/// A merged function has the name of only one of those that it stands for.
fn own_declaration(tree: &Tree) -> Option<Declaration<'_>> {
    tree.root().declaration().filter(|_| !tree.root().has_role(Role::Merged))
}

/// The type of a method's `self`. A closure has its context in that register.
pub(super) fn self_type(function: &FunctionName<'_>) -> Option<String> {
    let tree = function.tree.as_ref()?;
    own_declaration(tree).filter(|it| !it.is_closure())?;
    Some(without_module(&tree.root().owner()?.qualified_name()).into())
}

/// The type of what is loaded from a value: an array's element, a stored property, or an existential's table.
fn loaded(ty: &str, offset: Option<i64>, tables: &Tables) -> Option<String> {
    match ty.trim_end_matches('?').strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(element) => Some(element.into()),
        None if tables.is_protocol(plain_name(ty)) => Some(ty.into()),
        None => tables.field_type(plain_name(ty), offset?.try_into().ok()?).map(Into::into),
    }
}

/// `Shape` for `(any Shape)?`, and `Box` for `Box<Int>`.
pub(super) fn plain_name(ty: &str) -> &str {
    let ty = ty.trim_end_matches(['?', ')']).trim_start_matches('(').trim_start_matches("any ");
    ty.split('<').next().unwrap_or(ty)
}

/// All the types and protocols in a function's name, those of its generic requirements included.
pub(super) fn named_types(function: &FunctionName<'_>) -> Vec<String> {
    let mut names: Vec<_> =
        function.recovered().and_then(|it| it.owner.as_deref()).map(Into::into).into_iter().collect();
    let mut pending: Vec<Node<'_>> = function.tree.iter().map(Tree::root).collect();
    // A name may repeat a part any number of times.
    for _ in 0..MOST_NODES {
        let Some(node) = pending.pop() else { break };
        if matches!(node.kind(), Kind::Nominal(_)) {
            names.push(without_module(&node.qualified_name()).into());
        }
        pending.extend(node.children());
    }
    names
}

//! What a call through a vtable or a witness table may reach.
//!
//! Code loads a slot itself only from a table whose layout it was compiled against, so the method or requirement is
//! one of those that the app has at that offset. The types that the function is passed narrow those down.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use swiftscope_demangle::{Kind, Node, NominalKind, Style, Tree};
use swiftscope_model::{CallKind, ImageId};

use super::{FunctionId, Program};
use crate::Subject;
use crate::analysis::conformances;
use crate::analysis::dispatch::{self, Pointee, Vtable, WitnessTable};
use crate::analysis::functions::{Counted, FunctionName};
use crate::code::{Call, Decoder, Dispatch, Origin, Trace, Value};
use crate::image::Address;
use crate::swift::context::without_module;

/// Where the code does not show which method it calls, more candidates than this say nothing.
const MOST_UNNARROWED: usize = 16;
const MOST_NODES: usize = 1024;

/// A method or a requirement, by its descriptor.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Descriptor {
    At(ImageId, Address),
    Imported(Rc<str>),
}

/// A method with its overrides, or a requirement with its witnesses.
#[derive(Default)]
struct Member {
    /// The class that introduces it, or the protocol.
    declarer: Option<Rc<str>>,
    /// Each class that has it with the code that it has for it, or the protocol with each witness.
    entries: Vec<(Rc<str>, FunctionId)>,
}

/// A call through a table.
pub struct TableCall {
    /// Which kind of table.
    pub kind: CallKind,
    /// Its class or protocol, if the code shows that.
    pub through: Option<String>,
    /// The functions of the app that it may reach.
    pub candidates: Vec<FunctionId>,
}

/// The members of every table of a program.
#[derive(Default)]
pub struct Tables {
    members: FxHashMap<Descriptor, Member>,
    /// By whether the table is a vtable, and the offset in it.
    by_slot: FxHashMap<(bool, i64), Vec<Descriptor>>,
}

impl Tables {
    /// Reads every vtable and witness table.
    pub async fn of(program: &Program<'_>) -> Self {
        let mut tables = Self::default();
        for &(subject, _) in &program.images {
            let types = subject.binary.type_descriptors();
            for (done, descriptor) in types.iter().enumerate() {
                subject.job.tick("Reading vtables", done, types.len()).await;
                let Ok(vtable) = Vtable::read(subject, *descriptor) else { continue };
                let name = |level: usize| {
                    Rc::<str>::from(without_module(&vtable.lineage.classes[level].qualified_name()))
                };
                let own = name(vtable.lineage.classes.len() - 1);
                for slot in &vtable.slots {
                    let is_declarer = slot.origin == dispatch::Origin::New;
                    tables.add(
                        program,
                        (true, slot.offset),
                        slot.declaration,
                        (&own, is_declarer),
                        slot.code,
                    );
                }
            }
            let records = conformances::records(subject).await;
            for (done, record) in records.0.iter().enumerate() {
                subject.job.tick("Reading witness tables", done, records.0.len()).await;
                let Ok(table) = WitnessTable::read(subject, record.descriptor) else { continue };
                let protocol = without_module(&table.protocol_name()).into();
                for entry in table.entries.iter().filter(|entry| entry.value.is_code()) {
                    tables.add(
                        program,
                        (false, entry.offset),
                        entry.requirement,
                        (&protocol, true),
                        entry.value,
                    );
                }
            }
        }
        tables
    }

    fn add(
        &mut self,
        program: &Program<'_>,
        (is_vtable, offset): (bool, Option<u64>),
        descriptor: Pointee<'_>,
        (holder, is_declarer): (&Rc<str>, bool),
        code: Pointee<'_>,
    ) -> Option<()> {
        let descriptor = match descriptor {
            Pointee::At(binary, address) => Descriptor::At(binary.id, address),
            Pointee::Imported(_, name) => Descriptor::Imported(name.into()),
            _ => return None,
        };
        let member = self.members.entry(descriptor.clone()).or_default();
        if is_declarer {
            member.declarer = Some(Rc::clone(holder));
        }
        let Pointee::At(binary, address) = code else { return None };
        let function = program.at(binary.id, address)?;
        if let Some(offset) = offset.filter(|_| member.entries.is_empty()) {
            self.by_slot.entry((is_vtable, offset as i64)).or_default().push(descriptor);
        }
        member.entries.push((Rc::clone(holder), function));
        Some(())
    }

    /// Whether some table holds a function.
    pub fn holds(&self, function: FunctionId) -> bool {
        self.members.values().flat_map(|member| &member.entries).any(|(_, own)| *own == function)
    }

    /// The calls through tables that a function makes, each with whether it is a tail call.
    pub fn calls_of(&self, program: &Program<'_>, id: FunctionId) -> Vec<(TableCall, bool)> {
        if program.function(id).calls[Counted::Table] == 0 {
            return Vec::new();
        }
        let (subject, functions) = program.home(id);
        let mut decoder = subject.decoder(&functions.bounds);
        let trace = decoder.trace(id.index).unwrap_or_default();
        let start = program.start(id);
        trace
            .calls
            .iter()
            .filter_map(|call| Some((self.resolve(*subject, start, call, &trace, &decoder)?, call.is_tail)))
            .collect()
    }

    /// What a call of the function at `start` goes through, if it goes through a table.
    pub fn resolve<'t>(
        &self,
        subject: Subject<'_>,
        start: Address,
        call: &Call<'t>,
        trace: &Trace<'t>,
        decoder: &Decoder<'t>,
    ) -> Option<TableCall> {
        let (is_vtable, offset) = match decoder.dispatch(call, trace) {
            Dispatch::VTable(offset) => (true, offset),
            Dispatch::Witness(offset) => (false, offset),
            Dispatch::Thunk(thunk) => return self.behind_thunk(subject, decoder.symbol(thunk)?),
            _ => return None,
        };
        let at_offset = self.by_slot.get(&(is_vtable, offset)).into_iter().flatten();
        let mut members: Vec<_> = at_offset.map(|descriptor| &self.members[descriptor]).collect();
        if members.len() > 1 && is_passed_in(call, is_vtable, trace) {
            let named = named_types(&FunctionName::at(subject, start));
            let is_named =
                |member: &&Member| member.entries.iter().any(|(holder, _)| named.contains(&**holder));
            if members.iter().any(is_named) {
                members.retain(is_named);
            }
        }
        let mut candidates = candidates(&members);
        let through = if let [only] = members[..] { only.declarer.as_deref().map(Into::into) } else { None };
        if members.len() > 1 && candidates.len() > MOST_UNNARROWED {
            candidates.clear();
        }
        Some(TableCall {
            kind: if is_vtable { CallKind::Vtable } else { CallKind::Witness },
            through,
            candidates,
        })
    }

    /// A thunk's symbol differs from that of its method's descriptor only in the last letter.
    fn behind_thunk(&self, subject: Subject<'_>, thunk: &str) -> Option<TableCall> {
        let (tree, symbol) = (Tree::symbol(thunk).ok()?, format!("{}q", thunk.strip_suffix('j')?));
        let declarer = tree.root().owner()?;
        let in_app =
            subject.resolve_import(&symbol).map(|(home, address)| Descriptor::At(home.binary.id, address));
        let member = self.members.get(&in_app.unwrap_or(Descriptor::Imported(symbol.into())));
        let is_protocol = declarer.kind() == Kind::Nominal(NominalKind::Protocol);
        Some(TableCall {
            kind: if is_protocol { CallKind::Witness } else { CallKind::Vtable },
            through: Some(declarer.print(Style::Simplified)),
            candidates: candidates(member.as_slice()),
        })
    }
}

fn candidates(members: &[&Member]) -> Vec<FunctionId> {
    let mut functions: Vec<_> =
        members.iter().flat_map(|it| &it.entries).map(|(_, function)| *function).collect();
    tiny_sort::unstable::sort(&mut functions);
    functions.dedup();
    functions
}

/// Whether the receiver or the witness table is a parameter, or the table is in a parameter's container.
fn is_passed_in(call: &Call<'_>, is_vtable: bool, trace: &Trace<'_>) -> bool {
    let is_parameter = |value: Value| matches!(value.origin, Origin::Entry(_));
    if is_vtable {
        return is_parameter(call.self_value);
    }
    let slot = trace.loaded_from(trace.async_function_pointer(call.target).unwrap_or(call.target));
    let table = slot.map(|slot| Value::of(slot.origin));
    table.is_some_and(|table| is_parameter(table) || trace.loaded_from(table).is_some_and(is_parameter))
}

/// The types and protocols in a function's name, without their modules.
fn named_types(function: &FunctionName<'_>) -> FxHashSet<String> {
    let mut names: FxHashSet<_> =
        function.recovered().and_then(|it| it.owner.as_deref()).map(Into::into).into_iter().collect();
    let mut pending: Vec<Node<'_>> = function.tree.iter().map(Tree::root).collect();
    // A name may repeat a part any number of times.
    for _ in 0..MOST_NODES {
        let Some(node) = pending.pop() else { break };
        if matches!(node.kind(), Kind::Nominal(_)) {
            names.insert(without_module(&node.qualified_name()).into());
        }
        pending.extend(node.children());
    }
    names
}

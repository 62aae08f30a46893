//! What a call through a vtable or a witness table may reach.
//!
//! Code loads a slot itself only from a table whose layout it was compiled against, so the method or requirement is
//! one of those that the app has at that offset. What it shows of the receiver narrows those down.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use swiftscope_demangle::{Kind, NominalKind, Style, Tree};
use swiftscope_model::{CallKind, ImageId};

use super::receivers::{named_types, plain_name};
use super::{Caller, FunctionId, Program};
use crate::Subject;
use crate::analysis::dispatch::{self, Pointee, Vtable, WitnessTable};
use crate::analysis::functions::Counted;
use crate::analysis::layout::{INLINE_BUFFER, WORD};
use crate::analysis::{conformances, layout};
use crate::code::{Call, Dispatch, Origin, Trace, Value};
use crate::image::Address;
use crate::swift::context::without_module;

/// Where the code does not show which method it calls, more candidates than this say nothing.
const MOST_UNNARROWED: usize = 16;

/// A method or a requirement, by its descriptor.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Descriptor {
    At(ImageId, Address),
    Imported(Rc<str>),
}

impl Descriptor {
    pub fn of(descriptor: Pointee<'_>) -> Option<Self> {
        match descriptor {
            Pointee::At(binary, address) => Some(Self::At(binary.id, address)),
            Pointee::Imported(_, name) => Some(Self::Imported(name.into())),
            _ => None,
        }
    }
}

/// How a caller comes by a witness table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TableSource {
    /// It loads it from an existential.
    Container,
    /// It is handed it, as a generic function is.
    Argument,
}

impl TableSource {
    /// That of a witness call, if the code shows it.
    pub fn of(call: &Call<'_>, trace: &Trace<'_>) -> Option<Self> {
        let table = trace.table_of(call)?;
        let Some(word) = trace.loaded_from(table) else {
            // A class-bound existential is passed as the object and then its table.
            let is_pair = matches!((call.self_value.origin, table.origin), (Origin::Entry(a), Origin::Entry(b)) if a.0 + 1 == b.0);
            return (matches!(table.origin, Origin::Entry(_)) && !is_pair).then_some(Self::Argument);
        };
        let buffer = word.plus(-((INLINE_BUFFER + WORD) as i64));
        let is_opened = trace.calls.iter().any(|earlier| earlier.arguments[0].is(buffer));
        let is_beside_object =
            trace.loaded_from(call.self_value).is_some_and(|it| it.is(word.plus(-(WORD as i64))));
        (word.is_on_stack() || is_opened || is_beside_object).then_some(Self::Container)
    }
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
    /// Whether it is a virtual call of C++, whose tables are not read.
    pub is_cpp: bool,
    pub(super) member: Option<Descriptor>,
}

/// The members of every table of a program.
#[derive(Default)]
pub struct Tables {
    members: FxHashMap<Descriptor, Member>,
    /// By whether the table is a vtable, and the offset in it.
    by_slot: FxHashMap<(bool, i64), Vec<Descriptor>>,
    protocols: FxHashSet<Rc<str>>,
    /// The offset and the type of each stored property, by the name of its struct or class.
    fields: FxHashMap<String, Vec<(u64, Rc<str>)>>,
}

impl Tables {
    /// Those of the program around an image.
    pub async fn cached(program: &Program<'_>, subject: Subject<'_>) -> Rc<Self> {
        subject.binary.cached(Self::of(program)).await
    }

    /// Reads every vtable and witness table.
    pub async fn of(program: &Program<'_>) -> Self {
        let mut tables = Self::default();
        for &(subject, _) in &program.images {
            for summary in &layout::summaries(subject).await.0 {
                let fields = summary.body().fields().iter();
                let fields = fields.filter_map(|field| Some((field.offset?, Rc::clone(&field.layout.name))));
                tables.fields.insert(without_module(&summary.name).into(), fields.collect());
            }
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
                tables.protocols.insert(Rc::clone(&protocol));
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
        let descriptor = Descriptor::of(descriptor)?;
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

    /// The type of the stored property at an offset. One of no size may stand before it.
    pub(super) fn field_type(&self, owner: &str, offset: u64) -> Option<&str> {
        self.fields.get(owner)?.iter().rfind(|(own, _)| *own == offset).map(|(_, name)| &**name)
    }

    pub(super) fn is_protocol(&self, name: &str) -> bool {
        self.protocols.contains(name)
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
        let mut decoder = program.decoder(id);
        let trace = decoder.trace(id.index).unwrap_or_default();
        let caller = Caller { program, id, trace: &trace, decoder: &decoder };
        trace.calls.iter().filter_map(|call| Some((self.resolve(caller, call)?, call.is_tail))).collect()
    }

    /// What a call goes through, if it goes through a table.
    pub fn resolve<'t>(&self, caller: Caller<'_, 't>, call: &Call<'t>) -> Option<TableCall> {
        self.resolve_within(caller, call, 0)
    }

    /// The same, so many steps into the search for another call's receiver.
    pub(super) fn resolve_within<'t>(
        &self,
        caller: Caller<'_, 't>,
        call: &Call<'t>,
        steps: u8,
    ) -> Option<TableCall> {
        let Caller { program, id, trace, decoder } = caller;
        let (is_vtable, offset) = match decoder.dispatch(call, trace) {
            Dispatch::VTable(offset) => (true, offset),
            Dispatch::Witness(offset) => (false, offset),
            Dispatch::Thunk(thunk) => return self.behind_thunk(program.subject(id), decoder.symbol(thunk)?),
            _ => return None,
        };
        let (name, table) = (caller.name(), trace.table_of(call)?);
        // C++ passes the receiver first.
        let is_cpp = name.tree.is_none()
            && name.symbol.is_some_and(|it| it.trim_start_matches('_') != "main")
            || is_vtable
                && trace
                    .loaded_from(table)
                    .is_some_and(|it| !it.is(call.self_value) && it.is(call.arguments[0]));
        let at_offset = self.by_slot.get(&(is_vtable, offset)).filter(|_| !is_cpp);
        let mut members: Vec<_> = at_offset.into_iter().flatten().map(|it| (it, &self.members[it])).collect();
        let mut narrow = |types: &dyn Fn() -> Vec<String>| {
            let types = if members.len() > 1 { types() } else { return };
            let is_named = |(_, member): &(_, &Member)| {
                member.entries.iter().any(|(holder, _)| types.iter().any(|ty| plain_name(ty) == &**holder))
            };
            if members.iter().any(is_named) {
                members.retain(is_named);
            }
        };
        let receiver = if is_vtable { call.self_value } else { table };
        narrow(&|| caller.types_of(receiver, self, steps));
        let is_parameter = |value: Value| matches!(value.origin, Origin::Entry(_));
        if is_parameter(receiver) || !is_vtable && trace.loaded_from(table).is_some_and(is_parameter) {
            narrow(&|| named_types(&name));
        }
        let only = if let [only] = members[..] { Some(only) } else { None };
        let candidates = candidates(members.iter().map(|(_, member)| *member));
        Some(TableCall {
            kind: if is_vtable { CallKind::Vtable } else { CallKind::Witness },
            through: only.and_then(|(_, member)| member.declarer.as_deref()).map(Into::into),
            candidates: if only.is_some() || candidates.len() <= MOST_UNNARROWED {
                candidates
            } else {
                Vec::new()
            },
            is_cpp,
            member: only.map(|(descriptor, _)| descriptor.clone()),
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
            candidates: candidates(member.into_iter()),
            is_cpp: false,
            member: None,
        })
    }
}

fn candidates<'m>(members: impl Iterator<Item = &'m Member>) -> Vec<FunctionId> {
    let mut functions: Vec<_> = members.flat_map(|it| &it.entries).map(|(_, function)| *function).collect();
    tiny_sort::unstable::sort(&mut functions);
    functions.dedup();
    functions
}

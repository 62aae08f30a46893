//! A witness call, through an existential and through a generic function, and then specialized.

use swiftscope_model::{Hue, Known, OptionKey, RegionKind};

use super::Calls;
use super::caller::{self, LOADS, SCRATCH};
use super::site::{Shape, Site};
use crate::analysis::calls::TableSource;
use crate::analysis::dispatch::methods::witness_labels;
use crate::analysis::dispatch::naming::{self, EntryName};
use crate::analysis::dispatch::symbols::functions;
use crate::analysis::dispatch::thunk::{self, Forwarding};
use crate::analysis::dispatch::{Form, Pointee, Witness, WitnessTable};
use crate::analysis::layout::{Container, ExistentialShape, Layouts, Storage, WORD};
use crate::image::Address;
use crate::scene::parts::{self, row};
use crate::scene::{SceneBuilder, block, cell, code, values};
use crate::swift::context::{Context, ContextKind, without_module};
use crate::swift::member::MemberKind;

/// The two ways in which a caller comes by a witness table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Caller {
    Existential,
    Generic,
}

impl Caller {
    /// The positions of the entries that can be called this way.
    pub fn entries(self, table: &WitnessTable<'_>) -> Vec<usize> {
        let fits = |entry: &Witness<'_>| {
            self == Self::Generic || entry.member().is_none_or(|member| member.is_instance)
        };
        if self == Self::Existential && is_class_bound(table).is_none() {
            return Vec::new();
        }
        (0..table.entries.len())
            .filter(|&index| table.entries[index].is_callable() && fits(&table.entries[index]))
            .collect()
    }
}

/// None if the container's layout is not known to be one of the two usual ones.
fn is_class_bound(table: &WitnessTable<'_>) -> Option<bool> {
    if table.protocol_name() == "Swift.Error" {
        return None;
    }
    let is_value =
        || Some(Context::read(table.subject.image, table.local_type()?).ok()?.kind != ContextKind::Class);
    match &table.protocol {
        Some((_, protocol)) => Some(protocol.is_class_bound()),
        None => is_value()?.then_some(false),
    }
}

/// A call through one entry of one table.
pub(super) struct Call<'a> {
    pub table: WitnessTable<'a>,
    pub position: usize,
    pub names: Vec<EntryName>,
    pub labels: Vec<String>,
    pub type_name: String,
    pub protocol: String,
}

impl<'a> Call<'a> {
    /// The call that the options name, with a control for each option.
    pub fn choose(stage: &mut SceneBuilder, calls: &Calls<'a>, kind: Caller) -> Option<Self> {
        let mut tables = calls.tables(kind).collect::<Vec<_>>();
        let is_one_protocol =
            tables.windows(2).all(|pair| pair[0].protocol_name() == pair[1].protocol_name());
        let label = |table: &WitnessTable<'_>| {
            if is_one_protocol { without_module(&table.type_name()).into() } else { table.title() }
        };
        let control = (OptionKey::Receiver, if is_one_protocol { "Type" } else { "Conformance" });
        let chosen = caller::choose(stage, control, tables.iter().map(label), 0);
        let table = (chosen < tables.len()).then(|| tables.swap_remove(chosen))?;

        let names = table.names(&calls.catalog.hints_for(&table));
        let (labels, entries) = (witness_labels(&table, &names), kind.entries(&table));
        let is_method = |index: &usize| {
            table.entries[*index].member().is_some_and(|member| member.kind == MemberKind::Method)
        };
        let is_called = |index: &usize| !calls.sites.of_member(table.entries[*index].requirement).is_empty();
        let called = || entries.iter().position(|index| is_method(index) && is_called(index));
        let default = entries.iter().position(|index| Some(*index) == calls.entry).or_else(|| {
            called().or_else(|| entries.iter().position(is_method)).filter(|_| kind == Caller::Existential)
        });
        let choices = entries.iter().map(|index| labels[*index].clone()).collect();
        let position =
            *entries.get(stage.choose(OptionKey::Method, "Requirement", choices, default.unwrap_or(0)))?;
        let labels = labels.into_iter().map(|choice| choice.label).collect();
        let (type_name, protocol) =
            (without_module(&table.type_name()).into(), without_module(&table.protocol_name()).into());
        Some(Self { table, position, names, labels, type_name, protocol })
    }

    pub fn entry(&self) -> &Witness<'a> {
        &self.table.entries[self.position]
    }

    fn sites<'c>(&self, calls: &'c Calls<'_>) -> &'c [Address] {
        calls.sites.of_member(self.entry().requirement)
    }

    fn static_address(&self) -> Option<Address> {
        self.table.conformance.witness_table.filter(|_| self.table.form == Form::Static)
    }

    /// The address of the table, if that is in the file.
    pub fn table_address(&self) -> String {
        self.static_address().map_or_else(|| "at run time".into(), |address| address.to_string())
    }

    fn is_async(&self) -> bool {
        self.entry().member().is_some_and(|member| member.is_async)
    }

    fn show_table(&self, stage: &mut SceneBuilder) {
        stage.region("tables", RegionKind::Binary, "Witness table", 1).region(
            "code",
            RegionKind::Binary,
            "Code",
            2,
        );
        let entries =
            parts::table((self.names.len(), "requirement", Hue::Code), (self.position, 1), |index| {
                let (entry, name) = (&self.table.entries[index], self.names[index].member.as_deref());
                let kind = entry.member().map(|member| member.kind);
                let hue = if kind.is_none_or(|kind| kind.is_function()) { Hue::Code } else { Hue::Metadata };
                let label = name.or(kind.map(|kind| kind.label())).unwrap_or("entry");
                caller::entry(index, label, entry.offset, hue).value(if entry.value.is_dead() {
                    "dead"
                } else {
                    ""
                })
            });
        stage.place(
            "tables",
            parts::record("table", self.table.title(), self.static_address()).cells(entries),
        );
        let title = if self.entry().is_default { "default witness" } else { "witness thunk" };
        caller::function(stage, "thunk", Some(title), self.entry().value);
    }

    /// The steps from the table in a register to the code. The listing has the two instructions at `line`.
    async fn call_through_table(&self, stage: &mut SceneBuilder, line: usize) {
        let (entry, id) = (self.entry(), row("table", self.position));
        let requirement = caller::entry_phrase(&self.labels[self.position]);
        caller::load(stage, line, &id, caller::location(entry.value), Hue::Code);
        match (entry.offset, self.table.form) {
            (Some(offset), Form::Static | Form::Instantiated) => {
                step!(stage, "load-witness" => "A load reads the \
                entry at +{offset}, where every table of this protocol has {requirement}.")
            }
            _ => {
                step!(stage, "load-witness" => "The protocol may gain requirements, so its own library's dispatch \
                thunk loads the entry for {requirement}.")
            }
        }

        caller::enter(stage.touch(&row("line", line + 1)), &id, "thunk");
        match (entry.is_default, self.is_async()) {
            (true, _) => {
                step!(stage, "jump" => "The call jumps to the protocol's default, which the runtime put in \
                the table.")
            }
            (_, true) => {
                step!(stage, "jump" => "The entry is an async function pointer, and one more load leads \
                from that to the witness thunk.")
            }
            _ => {
                step!(stage, "jump" => "The call jumps to the witness thunk, which knows that the type is {}.",
                code(&self.type_name))
            }
        }

        let (owner, name) = (self.table.type_name(), self.names[self.position].member.as_deref());
        match thunk::forwarding(self.table.subject, entry.value, &owner, name).await {
            Forwarding::Calls { code, symbol, is_protocol_extension } => {
                let name = naming::simplified(&symbol);
                caller::function(stage, "method", Some(&name), code);
                caller::enter(stage, "thunk.entry", "method");
                let whose =
                    if is_protocol_extension { ", the default from a protocol extension" } else { "" };
                let callee = caller::function_phrase(Some(&name), code);
                step!(stage, "implementation" => "The thunk calls {callee}{whose}.");
            }
            Forwarding::Vtable(offset) => {
                let slot = cell("entry", "vtable slot", Hue::Code).at(offset);
                stage.place("code", block("method", "the object's class", Known::Read).cell(slot));
                caller::enter(stage.count(LOADS, 2), "thunk.entry", "method");
                step!(stage, "implementation" => "A subclass may override it, so the thunk makes a vtable call \
                    through the slot at +{offset}.");
            }
            Forwarding::Unknown => {}
        }
    }

    /// Fills the buffer of the block `container`, and says how that holds the value.
    async fn fill_buffer(&self, stage: &mut SceneBuilder) -> &'static str {
        let layouts = Layouts::of(self.table.subject).await;
        let layout = self.table.local_type().and_then(|descriptor| layouts.of_descriptor(descriptor).ok());
        stage.set("container.type", &self.type_name);
        match layout.and_then(|layout| Some((layout.storage()?, layout))) {
            Some((Storage::Inline, layout)) => {
                parts::store_inline(stage, "container", &values::parts_of(&layout, None));
                " inline"
            }
            Some((Storage::Boxed(_), _)) => {
                parts::store_pointer(stage, "container", "box", Hue::Reference);
                " in a heap box"
            }
            None => ", inline or boxed",
        }
    }
}

pub(super) async fn existential(stage: &mut SceneBuilder, calls: &Calls<'_>) -> Option<()> {
    let (call, assembly) = (Call::choose(stage, calls, Caller::Existential)?, calls.assembly());
    let site = Site::choose(stage, calls, call.sites(calls), Shape::Witness(TableSource::Container));
    let argument = site.as_ref().and_then(|site| site.base.clone()).unwrap_or_else(|| assembly.argument(0));
    let (any, name) = (format!("any {}", call.protocol), code(&call.type_name));
    let container = if is_class_bound(&call.table)? { Container::Class } else { Container::Opaque };
    let table_offset = ExistentialShape { container, tables: 0 }.size();

    caller::begin(stage, "A witness call through an existential");
    stage.note("The container is modelled.");
    let loads = [
        assembly.load(&argument, Some(table_offset)),
        assembly.load(assembly.scratch(), call.entry().offset),
    ];
    caller::lines(
        stage,
        calls,
        site.as_ref(),
        "",
        loads.into_iter().chain([assembly.call_indirect(call.is_async())]),
    );
    caller::registers(
        stage,
        calls,
        site.as_ref(),
        [cell("argument", argument, Hue::Value).value("container")],
    );
    stage.region("stack", RegionKind::Stack, "Stack", 1);
    stage.place("stack", parts::container("container", &any, container, &[&call.protocol]));
    call.show_table(stage.point("register.argument", "container"));
    let holds = match container {
        Container::Opaque => format!("the {name}{}", call.fill_buffer(stage).await),
        _ => format!("a reference to the {name}"),
    };
    step!(stage, "call" => "This {} holds {holds}, but the caller does not know that type.", code(&any));

    caller::load(
        stage.point("container.table0", "table"),
        0,
        "container.table0",
        call.table_address(),
        Hue::Metadata,
    );
    step!(stage, "load-table" => "A load reads the container's last word: the witness table of {}.",
        code(&call.table.title()));
    call.call_through_table(stage, 1).await;
    Some(())
}

pub(super) async fn generic(stage: &mut SceneBuilder, calls: &Calls<'_>) -> Option<()> {
    let (call, subject, assembly) =
        (Call::choose(stage, calls, Caller::Generic)?, calls.subject, calls.assembly());
    let (functions, protocol, name) =
        (functions(subject).await, call.table.protocol_name(), code(&call.type_name));
    // A free function shows hidden arguments better than a member of the protocol's extension does.
    let is_member = |name: &String| name.starts_with(&format!("{}.", call.protocol));
    let copies = functions.specializations_for(subject, &call.table.type_name());
    let copies: Vec<_> = copies.filter(|copy| copy.protocols.contains(&protocol)).collect();
    // A function that has a specialized copy shows most.
    let mut sites = call.sites(calls).to_vec();
    sites.sort_by_cached_key(|site| {
        calls.caller_at(*site).is_none_or(|name| copies.iter().all(|it| it.function != name))
    });
    let site = Site::choose(stage, calls, &sites, Shape::Witness(TableSource::Argument));
    let copies =
        copies.into_iter().filter(|copy| site.as_ref().is_none_or(|it| it.caller() == copy.function));
    let copy = copies.min_by_key(|copy| is_member(&copy.function));
    let generic =
        functions.generic_over(subject, &protocol).take(100).map(|it| naming::simplified(&it.symbol));
    let function = site.as_ref().map(|site| site.caller().into());
    let function =
        function.or_else(|| Some(copy.as_ref()?.function.clone())).or_else(|| generic.min_by_key(is_member));
    let function = function.unwrap_or_else(|| format!("f<T: {}>(_:)", call.protocol));

    caller::begin(stage, "A witness call in a generic function");
    stage.note("The registers of the value and its metadata are modelled.");
    let table = site.as_ref().and_then(|site| site.base.clone()).unwrap_or_else(|| assembly.argument(2));
    let mut others = (0..3).map(|position| assembly.argument(position)).filter(|other| *other != table);
    let (value, metadata) = (others.next()?, others.next()?);
    let lines = [assembly.load(&table, call.entry().offset), assembly.call_indirect(call.is_async())];
    caller::lines(stage, calls, site.as_ref(), &function, lines);
    let value = cell("argument", value, Hue::Value).value("the value");
    let registers = [value, cell("type", metadata, Hue::Metadata), cell("table", table, Hue::Metadata)];
    caller::registers(stage, calls, site.as_ref(), registers);
    let witnesses =
        cell("witnesses", "value witnesses", Hue::Metadata).margin(format!("−{WORD}")).bytes(WORD);
    stage.region("metadata", RegionKind::Binary, "Type metadata", 1);
    call.show_table(stage.place("metadata", block("type", &call.type_name, Known::Computed).cell(witnesses)));
    step!(stage, "call" => "One copy of {} serves every type that conforms to {}.", code(&function),
        code(&call.protocol));

    stage.set("register.type", "hidden: type").point("register.type", "type");
    step!(stage, "pass-metadata" => "A hidden argument passes the metadata of {name}, which says how to copy and \
        destroy it.");
    stage.set("register.table", "hidden: table").point("register.table", "table");
    stage.step("pass-table", "Another passes its witness table, so no container is needed.");
    call.call_through_table(stage, 0).await;

    for unused in ["register.type", "register.table", SCRATCH, "thunk.entry", &row("table", call.position)] {
        stage.fade(unused).unpoint(unused);
    }
    stage.fade("type").fade("table").fade("thunk").reset_counters();
    let title = format!("{function} for {}", call.type_name);
    caller::listing(stage, &title, [assembly.call(&call.labels[call.position], call.is_async())]);
    if stage.touch("line.0").has("method") {
        caller::enter(stage, "line.0", "method");
    }
    if let Some(copy) = copy {
        caller::function(stage, "specialized", Some(&title), Pointee::At(subject.binary, copy.address));
        step!(stage.touch("specialized.entry"), "specialized" => "This binary has a copy specialized for {name}, at \
            `{}`. It needs no table: it calls directly, or inlines.", copy.address);
    } else {
        step!(stage, "specialized" => "A copy specialized for {name} would need no table, and could call directly. \
            No symbol here names one.");
    }
    Some(())
}

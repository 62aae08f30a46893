//! A witness call, through an existential and through a generic function, and then specialized.

use swiftscope_model::{Cell, Hue, Known, OptionKey, Options, RegionKind, Scene, format};

use super::Calls;
use super::machine::Machine;
use super::parts::{self, LOADS, quoted};
use crate::analysis::dispatch::methods::witness_labels;
use crate::analysis::dispatch::naming::{self, EntryName};
use crate::analysis::dispatch::symbols::functions;
use crate::analysis::dispatch::thunk::{self, Forwarding};
use crate::analysis::dispatch::{Form, Pointee, Witness, WitnessTable};
use crate::analysis::layout::{INLINE_BUFFER, Layouts, Storage, WORD};
use crate::scene::{CellExt, SceneBuilder, cell};
use crate::swift::context::{Context, ContextKind, without_module};
use crate::swift::member::MemberKind;

/// The two ways in which a caller comes by a witness table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Through {
    Existential,
    Generic,
}

impl Through {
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
pub(super) fn is_class_bound(table: &WitnessTable<'_>) -> Option<bool> {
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
    pub fn choose(
        scene: &mut SceneBuilder,
        calls: &Calls<'a>,
        through: Through,
        options: &Options,
    ) -> Option<Self> {
        let mut tables = calls.tables(through);
        let is_one_protocol =
            tables.windows(2).all(|pair| pair[0].protocol_name() == pair[1].protocol_name());
        let label = |table: &WitnessTable<'_>| {
            if is_one_protocol { without_module(&table.type_name()).into() } else { table.title() }
        };
        let control = (OptionKey::Receiver, if is_one_protocol { "Type" } else { "Conformance" });
        let chosen = parts::choose(scene, control, tables.iter().map(label), 0, options);
        let table = (chosen < tables.len()).then(|| tables.swap_remove(chosen))?;

        let names = table.names(&calls.catalog.hints_for(&table));
        let (labels, entries) = (witness_labels(&table, &names), through.entries(&table));
        let is_method = |index: &usize| {
            table.entries[*index].member().is_some_and(|member| member.kind == MemberKind::Method)
        };
        let default = entries
            .iter()
            .position(|index| Some(*index) == calls.entry)
            .or_else(|| entries.iter().position(is_method).filter(|_| through == Through::Existential));
        let choices = entries.iter().map(|index| labels[*index].clone());
        let position = *entries.get(parts::choose(
            scene,
            (OptionKey::Method, "Requirement"),
            choices,
            default.unwrap_or(0),
            options,
        ))?;
        let (type_name, protocol) =
            (without_module(&table.type_name()).into(), without_module(&table.protocol_name()).into());
        Some(Self { table, position, names, labels, type_name, protocol })
    }

    pub fn entry(&self) -> &Witness<'a> {
        &self.table.entries[self.position]
    }

    /// The address of the table, if that is in the file.
    pub fn table_address(&self) -> String {
        let address = self.table.conformance.witness_table.filter(|_| self.table.form == Form::Static);
        address.map_or_else(|| "at run time".into(), |address| address.to_string())
    }

    fn machine(&self) -> Machine {
        Machine(self.table.subject.image.arch)
    }

    fn is_async(&self) -> bool {
        self.entry().member().is_some_and(|member| member.is_async)
    }

    fn entry_id(&self) -> String {
        format!("table.{}", self.position)
    }

    fn show_table(&self, scene: &mut SceneBuilder, column: u8) {
        scene.region("tables", RegionKind::Binary, "Witness table", column);
        scene.region("code", RegionKind::Binary, "Code", 2);
        let cells =
            parts::window("table", (self.names.len(), "requirement"), (self.position, 1), |id, index| {
                let entry = &self.table.entries[index];
                let is_function = entry.member().is_none_or(|member| member.kind.is_function());
                let label =
                    self.names[index].member.as_deref().or(entry.member().map(|member| member.kind.label()));
                cell(id, label.unwrap_or("entry"), if is_function { Hue::Code } else { Hue::Metadata })
                    .margin(parts::margin(entry.offset))
                    .value(if entry.value.is_dead() { "dead" } else { "" })
                    .bytes(WORD)
                    .known(if entry.offset.is_some() { Known::Read } else { Known::Unknown })
            });
        let block = scene.block("table", "tables", self.table.title(), cells);
        block.note = self.table_address();
        block.known = if self.table.form == Form::Static { Known::Read } else { Known::Computed };
        let title = if self.entry().is_default { "default witness" } else { "witness thunk" };
        parts::function(scene, "thunk", Some(title), self.entry().value);
    }

    /// The steps from the table in a register to the code. The listing has the two instructions at `line`.
    async fn call_through_table(&self, scene: &mut SceneBuilder, line: usize) {
        let entry = self.entry();
        let requirement = parts::spoken_entry(&self.labels[self.position], entry.offset);
        scene.touch(&format!("line{line}"));
        parts::load(scene, &self.entry_id(), "scratch", parts::whereabouts(entry.value), Hue::Code);
        scene.count(LOADS, 1);
        scene.step("load-witness", match (entry.offset, self.table.form) {
            (Some(offset), Form::Static | Form::Instantiated) => format!("A load reads the entry at +{offset}, where every table of this protocol has {requirement}."),
            _ => format!("The protocol may gain requirements, so its own library's dispatch thunk loads the entry for {requirement}."),
        });

        scene.touch(&format!("line{}", line + 1));
        parts::enter(scene, &self.entry_id(), "thunk");
        scene.step("jump", match (entry.is_default, self.is_async()) {
            (true, _) => "The call jumps to the protocol's default, which the runtime put in the table.".into(),
            (_, true) => "The entry is an async function pointer, and one more load leads from that to the witness thunk.".into(),
            _ => format!("The call jumps to the witness thunk, which knows that the type is {}.", quoted(&self.type_name)),
        });

        let (owner, name) = (self.table.type_name(), self.names[self.position].member.as_deref());
        match thunk::forwarding(self.table.subject, entry.value, &owner, name).await {
            Forwarding::Calls { code, symbol, is_protocol_extension } => {
                let name = naming::simplified(&symbol);
                parts::function(scene, "method", Some(&name), code);
                parts::enter(scene, "thunk.entry", "method");
                let whose =
                    if is_protocol_extension { ", the default from a protocol extension" } else { "" };
                scene.step(
                    "implementation",
                    format!("The thunk calls {}{whose}.", parts::spoken(Some(&name), code)),
                );
            }
            Forwarding::Vtable(offset) => {
                let slot = cell("method.entry", "vtable slot", Hue::Code).at(offset);
                scene.block("method", "code", "the object's class", [slot]);
                parts::enter(scene, "thunk.entry", "method");
                scene.count(LOADS, 2);
                scene.step("implementation", format!("A subclass may override it, so the thunk makes a vtable call through the slot at +{offset}."));
            }
            Forwarding::Unknown => {}
        }
    }
}

fn word(id: &str, label: &str, hue: Hue, offset: u64) -> Cell {
    cell(id, label, hue).at(offset).bytes(WORD).known(Known::Computed)
}

/// The cells of a container up to its table, and a few words on how it holds the value.
async fn payload(call: &Call<'_>) -> (Vec<Cell>, String) {
    let name = quoted(&call.type_name);
    if is_class_bound(&call.table) == Some(true) {
        return (vec![word("value", "reference", Hue::Reference, 0)], format!("a reference to the {name}"));
    }
    let layouts = Layouts::of(call.table.subject).await;
    let layout = call.table.local_type().and_then(|descriptor| layouts.of_descriptor(descriptor).ok());
    let buffer = |label: &str, hue| word("value", label, hue, 0).bytes(INLINE_BUFFER);
    let (value, how) = match layout.as_ref().and_then(|layout| Some((layout.storage()?, layout.size))) {
        Some((Storage::Inline, size)) => (
            buffer("value", Hue::Value).value(format!("{} used", format::bytes(size))),
            format!("the {name} inline"),
        ),
        Some((Storage::Boxed(_), _)) => (buffer("box", Hue::Reference), format!("the {name} in a heap box")),
        None => (buffer("buffer", Hue::Value).known(Known::Unknown), format!("the {name}, inline or boxed")),
    };
    (vec![value, word("type", "type", Hue::Metadata, INLINE_BUFFER).value(&call.type_name)], how)
}

pub(super) async fn existential(calls: &Calls<'_>, options: &Options) -> Option<Scene> {
    let mut scene = SceneBuilder::new("A witness call through an existential");
    let call = Call::choose(&mut scene, calls, Through::Existential, options)?;
    let (machine, any) = (call.machine(), format!("any {}", call.protocol));
    let ([container, ..], scratch) = (machine.arguments(), machine.scratch());
    let (mut cells, how) = payload(&call).await;
    let table_offset = if cells.len() == 1 { WORD } else { INLINE_BUFFER + WORD };
    cells.push(word("container.table", "table", Hue::Metadata, table_offset));

    scene.note(format!(
        "{} The container is modelled, and the instructions that pass the value are left out.",
        parts::USUAL_INSTRUCTIONS
    ));
    parts::caller_regions(&mut scene);
    scene.region("stack", RegionKind::Stack, "Stack", 1);
    call.show_table(&mut scene, 1);
    let lines = [
        machine.load(scratch, container, Some(table_offset)),
        machine.load(scratch, scratch, call.entry().offset),
        machine.call_indirect(call.is_async()),
    ];
    parts::listing(&mut scene, "", lines);
    let registers = [
        parts::register("argument", container, Hue::Value).value("container"),
        parts::register("scratch", scratch, Hue::Metadata),
    ];
    scene.block("registers", "registers", "", registers);
    scene.block("container", "stack", &any, cells).known = Known::Modelled;
    scene.point("argument", "container");
    scene.count(LOADS, 0);
    scene.step("call", format!("This {} holds {how}, but the caller does not know that type.", quoted(&any)));

    scene.touch("line0");
    scene.point("container.table", "table");
    parts::load(&mut scene, "container.table", "scratch", call.table_address(), Hue::Metadata);
    scene.count(LOADS, 1);
    scene.step(
        "load-table",
        format!(
            "A load reads the container's last word: the witness table of {}.",
            quoted(&call.table.title())
        ),
    );

    call.call_through_table(&mut scene, 1).await;
    Some(scene.finish())
}

pub(super) async fn generic(calls: &Calls<'_>, options: &Options) -> Option<Scene> {
    let mut scene = SceneBuilder::new("A witness call in a generic function");
    let call = Call::choose(&mut scene, calls, Through::Generic, options)?;
    let (subject, machine) = (calls.subject, call.machine());
    let ([value, metadata, table], scratch) = (machine.arguments(), machine.scratch());
    let (functions, protocol) = (functions(subject).await, call.table.protocol_name());
    // A free function shows hidden arguments better than a member of the protocol's extension does.
    let is_free = |name: &str| !name.starts_with(&format!("{}.", call.protocol));
    let specializations = functions.specializations_for(subject, &call.table.type_name());
    let specializations = specializations.filter(|copy| copy.protocols.contains(&protocol));
    let specialization = specializations.min_by_key(|copy| !is_free(&copy.function));
    let unspecialized = functions
        .generic_over(subject, &protocol)
        .take(100)
        .map(|function| naming::simplified(&function.symbol));
    let function = specialization
        .as_ref()
        .map(|copy| copy.function.clone())
        .or_else(|| unspecialized.min_by_key(|name| !is_free(name)));
    let function = function.unwrap_or_else(|| format!("f<T: {}>(_:)", call.protocol));

    scene.note(format!(
        "{} The registers are those of a function with one argument; it may not call this requirement.",
        parts::USUAL_INSTRUCTIONS
    ));
    parts::caller_regions(&mut scene);
    scene.region("metadata", RegionKind::Binary, "Type metadata", 1);
    call.show_table(&mut scene, 1);
    parts::listing(
        &mut scene,
        &function,
        [machine.load(scratch, table, call.entry().offset), machine.call_indirect(call.is_async())],
    );
    let registers = [
        parts::register("argument", value, Hue::Value).value("the value"),
        parts::register("hidden-type", metadata, Hue::Metadata),
        parts::register("hidden-table", table, Hue::Metadata),
        parts::register("scratch", scratch, Hue::Code),
    ];
    scene.block("registers", "registers", "", registers);
    scene.block(
        "type",
        "metadata",
        &call.type_name,
        [cell("type.witnesses", "value witnesses", Hue::Metadata).margin("−8").bytes(WORD)],
    );
    scene.count(LOADS, 0);
    scene.step(
        "call",
        format!(
            "One copy of {} serves every type that conforms to {}.",
            quoted(&function),
            quoted(&call.protocol)
        ),
    );

    scene.set("hidden-type", "hidden: type");
    scene.point("hidden-type", "type");
    scene.step(
        "pass-metadata",
        format!(
            "A hidden argument passes the metadata of {}, which says how to copy and destroy it.",
            quoted(&call.type_name)
        ),
    );

    scene.set("hidden-table", "hidden: table");
    scene.point("hidden-table", "table");
    scene.step("pass-table", "Another passes its witness table, so no container is needed.");

    call.call_through_table(&mut scene, 0).await;

    for unused in
        ["hidden-type", "hidden-table", "scratch", "type", "table", "thunk", "thunk.entry", &call.entry_id()]
    {
        scene.fade(unused);
        scene.unpoint(unused);
    }
    scene.reset_counters();
    let title = format!("{function} for {}", call.type_name);
    parts::listing(&mut scene, &title, [machine.call(&call.labels[call.position], call.is_async())]);
    scene.touch("line0");
    if scene.block_mut("method").is_some() {
        parts::enter(&mut scene, "line0", "method");
    }
    let type_name = quoted(&call.type_name);
    let caption = match specialization {
        Some(copy) => {
            parts::function(
                &mut scene,
                "specialized",
                Some(&title),
                Pointee::At(subject.binary, copy.address),
            );
            scene.touch("specialized.entry");
            format!(
                "This binary has a copy specialized for {type_name}, at `{}`. It needs no table: it calls directly, or inlines.",
                copy.address
            )
        }
        None => format!(
            "A copy specialized for {type_name} would need no table, and could call directly. No symbol here names one."
        ),
    };
    scene.step("specialized", caption);
    Some(scene.finish())
}

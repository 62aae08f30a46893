//! A function among the others on the stack: what it takes at run time, its recursion, its deepest chain, its callers.

use swiftscope_model::{
    Content, Entry, Figure, Known, Link, ListKind, NamedFunction, Section, StackFrame, Unit, format,
};

use crate::analysis::calls::{FunctionId, Program};
use crate::analysis::functions::RunTimeRoom;
use crate::analysis::stack::CallGraph;
use crate::image::Address;

fn section(title: &str, note: String, columns: &[&str], rows: Vec<Vec<Entry>>) -> Section {
    Section { title: title.into(), note: Some(note), content: Content::table(columns, rows) }
}

/// The values that a function makes room for below its fixed frame.
pub(super) fn run_time_room(room: &RunTimeRoom) -> Option<Section> {
    let rows = room.values.iter().map(|value| match value {
        Some(layout) => vec![RunTimeRoom::of_value(layout).into(), Entry::text(&*layout.name)],
        None => vec![
            Figure::unknown(Unit::Bytes, None, "the code does not show the type").into(),
            Entry { known: Known::Unknown, ..Entry::text("unknown") },
        ],
    });
    let note =
        "It reads the size of each of these from its type’s metadata, and takes that below the fixed frame.";
    room.values
        .iter()
        .any(Option::is_some)
        .then(|| section("Sized at run time", note.into(), &["Size", "Type"], rows.collect()))
}

/// The sections that the call graph gives a function.
pub(super) async fn sections(program: &Program<'_>, id: FunctionId) -> Vec<Section> {
    let linked = |function: &NamedFunction| Entry {
        link: function
            .image_id
            .zip(function.address)
            .map(|(image, address)| Link::to(image, ListKind::Functions, Address(address).to_string())),
        ..Entry::text(&function.name)
    };
    let rows = |frames: &[StackFrame]| {
        let size = |bytes: u32| Figure::bytes(bytes.into(), Known::Read).into();
        frames
            .iter()
            .map(|it| vec![it.frame_bytes.map_or(Entry::text("unknown"), size), linked(&it.function)])
            .collect()
    };
    let size =
        |bytes, at_least| format!("{}{}", if at_least { "at least " } else { "" }, format::bytes(bytes));

    let graph = CallGraph::new(program, Some(id), None).await;
    let mut sections = Vec::new();
    if let Some(cycle) = graph.cycle_of_root() {
        let note = format!(
            "Each turn takes {}, so at most {} fit the 512 KiB of a secondary thread.",
            size(cycle.bytes, cycle.at_least),
            format::count(cycle.turns_in_512_kib)
        );
        sections.push(section("Recursion", note, &["Frame", "Function"], rows(&cycle.functions)));
    }
    for chain in graph.chains(1).iter().filter(|chain| chain.frames.len() > 1) {
        let note = format!(
            "By direct calls it takes {}. A tail call leaves no frame.",
            size(chain.bytes, chain.at_least)
        );
        sections.push(section("Deepest calls", note, &["Frame", "Function"], rows(&chain.frames)));
    }
    let callers: Vec<_> = program.callers(id).map(|caller| vec![linked(&program.named(caller))]).collect();
    if !callers.is_empty() {
        sections.push(section("Callers", "Those that call it directly.".into(), &["Function"], callers));
    }
    sections
}

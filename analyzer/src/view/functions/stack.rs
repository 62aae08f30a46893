//! A function among the others on the stack: what it takes at run time, its recursion, its deepest chain, its callers.

use swiftscope_model::{
    Content, Entry, Figure, Hue, Known, Link, ListKind, NamedFunction, SceneKey, Section, StackFrame, Unit,
    format,
};

use super::costs::Mark;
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

/// The sections that the call graph gives a function, and the marks of the calls by which it recurses.
pub(super) async fn describe(program: &Program<'_>, id: FunctionId) -> (Vec<Section>, Vec<Mark>) {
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
    let (mut sections, mut marks) = (Vec::new(), Vec::new());
    if let Some(cycle) = graph.cycle_of_root() {
        let ids = cycle.functions.iter().filter_map(|it| program.at(id.image, Address(it.function.address?)));
        let next = ids.clone().chain(ids).skip_while(|own| *own != id).nth(1);
        marks.extend(next.into_iter().flat_map(|next| program.call_sites(id, next)).map(|site| {
            Mark {
                site,
                text: format!("recursion, {} a turn", size(cycle.bytes, cycle.at_least)),
                hue: Hue::Linkage,
                link: Link::to(id.image, ListKind::Functions, program.start(id).to_string())
                    .scene(SceneKey::Overflow),
            }
        }));
        let note = format!(
            "Each turn takes {}, so at most {} fit the 512 KiB of a secondary thread, and {} the 1 MiB of iOS’s main thread.",
            size(cycle.bytes, cycle.at_least),
            format::count(cycle.turns_in_512_kib),
            format::count(cycle.turns_in_1_mib)
        );
        sections.push(section("Recursion", note, &["Frame", "Function"], rows(&cycle.functions)));
    }
    for chain in graph.chains(1, 0).iter().filter(|chain| chain.frames.len() > 1) {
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
    (sections, marks)
}

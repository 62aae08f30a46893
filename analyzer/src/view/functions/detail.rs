//! One function: its frame, its registers, its call sites and its code.

use swiftscope_demangle::Style;
use swiftscope_model::{Content, Detail, Entry, Fact, Figure, Known, Section, format};

use super::{awaits, closures, costs, frame, frame_figure, position, sites, stack};
use crate::analysis::calls::{Caller, FunctionId, Program};
use crate::analysis::frames::{self, Purpose, THREAD_STACK};
use crate::analysis::functions::{self, FunctionName};
use crate::analysis::layout::Layouts;
use crate::analysis::source;
use crate::code::{Frame, Growth, Machine, Trace};
use crate::image::Address;
use crate::scene::frame::listing::Listing;
use crate::{Result, Subject};

/// The sizes of stacks, and whose they are.
const STACKS: [(u64, &str); 3] = [
    (THREAD_STACK, "a secondary thread"),
    (1 << 20, "the main thread on iOS"),
    (8 << 20, "the main thread on macOS and Linux"),
];

/// A longer listing is no use to a reader, and slow to draw.
const MOST_INSTRUCTIONS: usize = 5000;

pub(in crate::view) async fn detail(subject: Subject<'_>, id: &str) -> Result<Detail> {
    let (bounds, index) = (subject.bounds().await, position(subject, id).await?);
    let range = bounds.range(index);
    let mut decoder = subject.decoder(&bounds);
    let name = FunctionName::at(subject, range.start);
    // Only the pass over every function can tell a jump table from code.
    let functions = functions::functions(subject).await;
    let function = functions.all[index];
    let trace = function.frame.and_then(|_| decoder.trace(index));
    let rooms = functions::run_time_rooms(subject).await;
    let module = super::origin(&name);
    let mut detail = Detail {
        title: name.title(),
        subtitle: format!("function{module}, at {}", range.start),
        full_name: name.styled(Style::Full),
        symbol: name.symbol.map(Into::into),
        source: source::of_function(subject.binary, range.start),
        facts: vec![
            Fact::new("Frame", frame_figure(&function, rooms.0.get(&index))),
            Fact::new("Code", Figure::bytes(range.end.0 - range.start.0, Known::Read)),
        ],
        ..Detail::default()
    };
    let trace = match trace {
        Ok(trace) => trace,
        Err(reason) => {
            let note = format!(
                "Nothing {}is known about this function: {reason}.",
                if function.frame.is_ok() { "more " } else { "" }
            );
            detail.sections.push(Section { title: "Frame".into(), note: Some(note), content: Content::None });
            return Ok(detail);
        }
    };
    detail.facts.push(Fact::new("Call sites", Figure::count(trace.calls.len() as u64, Known::Read)));
    let (program, id) = (Program::around(subject).await, FunctionId { image: subject.binary.id, index });
    let dynamic_sites =
        sites::dynamic_sites(Caller { program: &program, id, trace: &trace, decoder: &decoder }).await;
    let slots = frames::named_slots(subject, &Layouts::of(subject).await, range.start, &trace, &decoder);
    let (among_others, mut marks) = stack::describe(&program, id).await;
    marks.extend(frame::marks(subject, &slots));
    detail.costs =
        costs::costs(subject, &functions, index, &trace, &dynamic_sites, marks, &mut decoder).await;
    detail.sections.extend(frame::shares(trace.frame, &slots));
    detail.sections.extend(among_others);
    detail.sections.push(frame::section(subject, trace.frame, &slots));
    detail.sections.extend(rooms.0.get(&index).and_then(stack::run_time_room));
    detail.sections.extend(stacks(trace.frame));
    detail.sections.extend(registers(&name, &trace, decoder.machine));
    detail.sections.extend(sites::sections(
        subject,
        range.start,
        &trace,
        function.calls,
        &dynamic_sites,
        &mut decoder,
    ));
    detail.sections.extend(aliases(subject, range.start));
    detail.sections.push(code(&Listing::new(subject, &decoder, range, &trace)));
    awaits::describe(subject, bounds.range(index).start, &mut detail).await;
    closures::describe(subject, index, &mut detail).await;
    Ok(detail)
}

fn stacks(frame: Frame) -> Option<Section> {
    let row = |(stack, owner): &(u64, &str)| {
        let fitting = stack / u64::from(frame.bytes);
        let at_most = if frame.growth == Growth::None { "" } else { "at most " };
        let fitting =
            Entry { known: Known::Computed, ..Entry::text(format!("{at_most}{}", format::count(fitting))) };
        let share = Entry { known: Known::Computed, ..Entry::text(share(frame.bytes, *stack)) };
        vec![Entry::text(format!("{}: {owner}", format::bytes(*stack))), share, fitting]
    };
    (frame.bytes > 0).then(|| Section {
        title: "Against the stack".into(),
        note: Some("This frame alone, without its callers’ and callees’.".into()),
        content: Content::table(&["Stack", "Share", "Frames that fit"], STACKS.iter().map(row)),
    })
}

fn share(bytes: u32, stack: u64) -> String {
    match f64::from(bytes) * 100.0 / stack as f64 {
        0.0 => "0%".into(),
        ..0.1 => "under 0.1%".into(),
        percent => format!("{percent:.1}%"),
    }
}

fn registers(name: &FunctionName<'_>, trace: &Trace<'_>, machine: &Machine) -> Option<Section> {
    let incoming = frames::incoming(name.tree.as_ref()?.root(), trace, machine);
    let rows = incoming.iter().map(|value| {
        let names: Vec<_> = value.registers.iter().map(|register| machine.name(*register)).collect();
        let registers = match names.is_empty() {
            true => Entry { known: Known::Unknown, ..Entry::text("unknown") },
            false => Entry { known: Known::Computed, ..Entry::text(names.join(", ")) },
        };
        let purpose = match value.purpose {
            Purpose::Argument => "argument",
            Purpose::SelfValue => "self",
            Purpose::Result => "indirect result",
            Purpose::Error => "thrown error",
            Purpose::AsyncContext => "async",
            Purpose::Hidden => "hidden generic argument",
        };
        vec![registers, Entry::text(&value.label), Entry::text(purpose)]
    });
    (!incoming.is_empty()).then(|| Section {
        title: "Registers on entry".into(),
        note: Some("From the symbol, by Swift’s calling convention. & marks an address.".into()),
        content: Content::table(&["Register", "Holds", "Kind"], rows),
    })
}

fn aliases(subject: Subject<'_>, start: Address) -> Option<Section> {
    let symbols: Vec<_> = subject.binary.names.at(start).map(|symbol| symbol.name).collect();
    let rows = symbols.iter().map(|symbol| {
        let name = swiftscope_demangle::demangle(subject.image.unprefixed(symbol), Style::Simplified);
        vec![Entry { symbol: Some((*symbol).into()), ..Entry::text(name) }]
    });
    (symbols.len() > 1).then(|| Section {
        title: "Functions with this code".into(),
        note: Some(
            "Identical functions are folded into one, so the arguments above are those of the first name."
                .into(),
        ),
        content: Content::table(&["Name"], rows),
    })
}

fn code(listing: &Listing) -> Section {
    let lines = listing
        .rows
        .iter()
        .take(MOST_INSTRUCTIONS)
        .map(|row| format!("{:>6}  {}", listing.margin(row), row.text));
    let note = (listing.rows.len() > MOST_INSTRUCTIONS).then(|| {
        format!(
            "The first {} of {}.",
            format::count(MOST_INSTRUCTIONS as u64),
            format::counted(listing.rows.len() as u64, "instruction")
        )
    });
    Section { title: "Code".into(), note, content: Content::Code(lines.collect::<Vec<_>>().join("\n")) }
}

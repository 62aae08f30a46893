//! What `launch` says of one process.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use swiftscope_model::format::{bytes, count, counted, shorten};
use swiftscope_model::{AppSummary, Launch, Process, StartupFunction};

use super::Column::{Name, Number};
use super::Document;

const LONGEST_NAME: usize = 48;

/// The images by their pages, and what runs before `main`, in tables of at most `limit` rows. `launches` has
/// one for each of the process's images.
pub fn launch(app: &AppSummary, process: &Process, launches: &[Launch], limit: usize) -> Document {
    let mut images: Vec<_> =
        process.images.iter().map(|id| app.images[*id].name.as_str()).zip(launches).collect();
    let is_early = |launch: &Launch| launch.loads_before_main != Some(false);
    tiny_sort::stable::sort_by_key(&mut images, |(_, it)| {
        (!is_early(it), Reverse(it.fixup_pages.unwrap_or(0) + it.scan_pages))
    });
    let early = || images.iter().filter(|(_, launch)| is_early(launch));

    let mut document = Document::of_process(app, process);
    document.say(totals(&early().map(|(_, launch)| *launch).collect::<Vec<_>>()));
    let row = |(name, launch): &(&str, &Launch)| {
        let linked_by =
            if is_early(launch) { first_few(&launch.linked_by) } else { "(not at launch)".into() };
        [
            launch.fixup_pages.map_or("unknown".into(), count),
            count(launch.scan_pages),
            count(launch.initializers.len() as u64),
            count(launch.load_methods.len() as u64),
            (*name).into(),
            linked_by,
        ]
    };
    let columns = [
        Number("Fixup pages"),
        Number("Scan pages"),
        Number("Initializers"),
        Number("+load"),
        Name("Image"),
        Name("Linked by"),
    ];
    document.table(columns, images.iter().map(row), limit, images.len());

    let functions = early()
        .flat_map(|(name, it)| it.load_methods.iter().chain(&it.initializers).map(move |it| (*name, it)));
    let mut functions: Vec<_> = functions.collect();
    tiny_sort::stable::sort_by_key(&mut functions, |(_, function)| {
        Reverse(function.calls.as_ref().map(Vec::len))
    });
    let row = |(image, function): &(&str, &StartupFunction)| {
        let StartupFunction { name, address, .. } = function;
        let unnamed = || address.map_or("unknown".into(), |address| format!("function at {address:#x}"));
        [
            name.as_ref().map_or_else(unnamed, |name| shorten(name, LONGEST_NAME).into()),
            if images.len() > 1 { (*image).into() } else { String::new() },
            calls_in_brief(function).map_or("unknown".into(), |calls| first_few(&calls)),
        ]
    };
    document.table(
        [Name("Runs as its image loads"), Name("Image"), Name("Calls")],
        functions.iter().map(row),
        limit,
        functions.len(),
    );
    document
}

fn totals(launches: &[&Launch]) -> String {
    let Some(first) = launches.first() else {
        return "No program links this image, so it loads only on request.".into();
    };
    let sum = |of: fn(&Launch) -> usize| launches.iter().map(|launch| of(launch) as u64).sum();
    let libraries =
        launches.iter().flat_map(|launch| &launch.libraries).filter(|library| library.image.is_none());
    let libraries: BTreeSet<_> = libraries.map(|library| &library.name).collect();
    let pages: u64 = launches.iter().filter_map(|launch| launch.fixup_pages).sum();
    format!(
        "{}, the loader maps {}, fixes pointers on {}{} ({}), and runs {} and {}. Not counted: {} linked \
         from outside the files, such as the system's.",
        if first.loads_before_main.is_some() { "Before `main`" } else { "For a program that links this" },
        counted(launches.len() as u64, "image"),
        if launches.iter().all(|launch| launch.fixup_pages.is_some()) { "" } else { "at least " },
        counted(pages, "page"),
        bytes(pages.saturating_mul(first.page_size)),
        counted(sum(|launch| launch.initializers.len()), "initializer"),
        counted(sum(|launch| launch.load_methods.len()), "`+load` method"),
        counted(libraries.len() as u64, "image"),
    )
}

/// Its calls, with messages as their selectors, and reference counting last: that says nothing of what it does.
fn calls_in_brief(function: &StartupFunction) -> Option<Vec<&str>> {
    const BOOKKEEPING: [&str; 4] = ["objc_", "swift_retain", "swift_release", "swift_bridgeObject"];
    let calls =
        function.calls.as_ref()?.iter().map(|call| call.strip_prefix("objc_msgSend$").unwrap_or(call));
    let is_bookkeeping = |call: &&str| BOOKKEEPING.iter().any(|prefix| call.starts_with(prefix));
    let (bookkeeping, others): (Vec<_>, _) = calls.partition(is_bookkeeping);
    Some([others, bookkeeping].concat())
}

/// As many whole names as fit a cell, and at least one.
fn first_few(names: &[impl AsRef<str>]) -> String {
    let mut cell = String::new();
    for (shown, name) in names.iter().map(AsRef::as_ref).enumerate() {
        if shown > 0 && cell.len() + name.len() > LONGEST_NAME {
            return format!("{cell} and {} more", names.len() - shown);
        }
        cell.extend([if shown > 0 { ", " } else { "" }, &shorten(name, LONGEST_NAME)]);
    }
    cell
}

//! The pieces that the details of the Dispatch list are made of.

use swiftscope_model::{Content, Entry, Fact, Figure, Known, Link, Section};

use crate::analysis::dispatch::Pointee;
use crate::analysis::dispatch::naming::EntryName;
use crate::scene::dispatch::function_link;

/// A titled table; none if it has no rows.
pub(super) fn table(
    title: &str,
    note: Option<String>,
    columns: &[&str],
    rows: impl IntoIterator<Item = Vec<Entry>>,
) -> Option<Section> {
    let mut rows = rows.into_iter().peekable();
    rows.peek()?;
    Some(Section { title: title.into(), note, content: Content::table(columns, rows) })
}

pub(super) fn linked(text: impl Into<String>, link: impl Into<Option<Link>>) -> Entry {
    Entry { link: link.into(), ..Entry::text(text) }
}

pub(super) fn unknown(text: impl Into<String>) -> Entry {
    Entry { known: Known::Unknown, ..Entry::text(text) }
}

pub(super) fn offset(offset: Option<u64>) -> Entry {
    offset.map_or_else(|| unknown("at run time"), |offset| Entry::text(format!("+{offset}")))
}

pub(super) fn count(label: &str, count: usize) -> Fact {
    Fact::new(label, Figure::count(count as u64, Known::Read))
}

/// What an entry of a table holds: by name if it has one, and else by address.
pub(super) fn held(name: &EntryName, target: Pointee<'_>) -> Entry {
    let text = match (target, &name.function) {
        (Pointee::Dead, _) => "dead".into(),
        (Pointee::Unknown, _) => return unknown("filled in at run time"),
        (_, Some(function)) => function.clone(),
        (Pointee::At(_, address), None) => address.to_string(),
        (Pointee::Imported(_, symbol), None) => symbol.into(),
    };
    Entry { symbol: name.symbol.clone(), ..linked(text, function_link(target)) }
}

/// The address of a function, with a link to it.
pub(super) fn address(code: Pointee<'_>) -> Entry {
    held(&EntryName::default(), code)
}

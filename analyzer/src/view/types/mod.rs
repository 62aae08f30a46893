//! An image's structs, enums, classes and actors, ranked by what they cost.

mod byte_map;
mod detail;
mod json;

use std::rc::Rc;

pub(super) use byte_map::byte_map;

use serde::Serialize;
use swiftscope_model::{Chip, Detail, Figure, Row, Sort, Unit, format};

use super::list::{Column, List, Switch, column, kind, only};
use super::no_row;
use super::search::Places;
use crate::analysis::layout::{self, DebugOnlyTypes, Storage, Summaries, TypeSummary};
use crate::image::Address;
use crate::scene::values::Chosen;
use crate::swift::context::without_module;
use crate::{Result, Subject};

pub(super) struct Types(Rc<Summaries>, Rc<DebugOnlyTypes>);

/// How many of the types that only the DWARF has are named in the note on them.
const MOST_NAMED: usize = 8;

impl List for Types {
    const COLUMNS: &[Column<Self>] = &[
        column(Sort::Size, "Size", |list, at| list.get(at).body().figure(list.get(at).body().size)),
        column(Sort::Padding, "Padding", |list, at| list.get(at).body().padding_figure()),
        column(Sort::Retains, "Retains per copy", |list, at| list.get(at).value.retains_figure()),
        column(Sort::Saving, "Saved by reordering", |list, at| saving(list.get(at))),
    ];
    const CHIPS: &[Switch<Self>] = &[
        only(Chip::Boxed, "Boxed in an existential", |list, at| is_boxed(list.get(at))),
        kind(Chip::Values, "Structs and enums", |list, at| list.get(at).instance.is_none()),
        kind(Chip::Classes, "Classes and actors", |list, at| list.get(at).instance.is_some()),
        only(Chip::Unknown, "Size unknown", |list, at| list.get(at).body().unknown.is_some()),
    ];

    async fn open(subject: Subject<'_>) -> Self {
        Self(layout::summaries(subject).await, layout::debug_only_types(subject).await)
    }

    fn count(&self) -> usize {
        self.0.0.len()
    }

    fn row(&self, _: Subject<'_>, index: usize) -> Row {
        let row = self.get(index);
        let added = row.instance.as_ref().and_then(|instance| instance.added()?.exact_size());
        let added = added.map(|bytes| format!("adds {}", format::bytes(bytes)));
        let tags = [Some(row.kind), row.is_generic.then_some("generic"), is_boxed(row).then_some("boxed")];
        Row::new(row.descriptor, title(row), row.module.as_deref())
            .tagged(tags.into_iter().flatten().chain(added.as_deref()))
    }

    fn position(&self, id: &str) -> Option<usize> {
        let descriptor = Address::parse(id)?;
        self.0.0.iter().position(|row| row.descriptor == descriptor)
    }

    fn is_at(&self, index: usize, places: &Places) -> bool {
        places.has(self.get(index).descriptor)
    }

    fn notes(lists: &[Self]) -> Vec<String> {
        let rows = || lists.iter().flat_map(|list| &list.0.0);
        let mut notes = Vec::new();
        let bare = rows().filter(|row| !row.has_reflection && !row.is_imported()).count();
        if bare > 0 {
            notes.push(format!(
                "Reflection metadata was left out for {}, so their fields have no names or types.",
                format::counted(bare as u64, "type")
            ));
        }
        let removed: Vec<_> =
            lists.iter().flat_map(|list| &list.1.0).map(|name| without_module(name)).collect();
        if !removed.is_empty() {
            notes.push(format!(
                "The optimizer removed the metadata of {} that the debug information names, so the list lacks {}{}.",
                format::counted(removed.len() as u64, "type"),
                removed[..removed.len().min(MOST_NAMED)].join(", "),
                if removed.len() > MOST_NAMED { " and more" } else { "" }
            ));
        }
        notes
    }

    async fn detail(subject: Subject<'_>, id: &str) -> Result<Detail> {
        let chosen = Chosen::at(subject, Address::parse(id).ok_or_else(|| no_row(id))?).await?;
        Ok(detail::detail(&chosen.ok_or_else(|| no_row(id))?))
    }

    async fn json(subject: Subject<'_>) -> impl Serialize {
        json::json(subject).await
    }
}

impl Types {
    fn get(&self, index: usize) -> &TypeSummary {
        &self.0.0[index]
    }
}

fn is_boxed(row: &TypeSummary) -> bool {
    matches!(row.value.storage(), Some(Storage::Boxed(_)))
}

fn saving(row: &TypeSummary) -> Figure {
    let body = row.body();
    match body.fields().iter().find_map(|field| field.layout.unknown.as_ref()).or(body.unknown.as_ref()) {
        Some(why) => Figure::unknown(Unit::Bytes, None, why.to_string()),
        None => Figure::bytes(row.saving, body.known_by_rules()),
    }
}

/// The name without the module, which stands beside it.
fn title(row: &TypeSummary) -> &str {
    without_module(&row.name)
}

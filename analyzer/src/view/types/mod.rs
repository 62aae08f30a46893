//! An image's structs, enums, classes and actors, ranked by what they cost.

mod byte_map;
mod detail;

use std::rc::Rc;

pub(super) use byte_map::byte_map;

use swiftscope_model::{Detail, Figure, Known, Row, Unit, format};

use super::{Listing, no_row};
use crate::analysis::layout::{self, Storage, Summaries, TypeSummary};
use crate::image::Address;
use crate::scene::values::Chosen;
use crate::{Result, Subject};

pub(super) struct Types(Rc<Summaries>);

pub(super) async fn listing(subject: Subject<'_>) -> Types {
    Types(layout::summaries(subject).await)
}

fn is_boxed(row: &TypeSummary) -> bool {
    matches!(row.value.storage(), Some(Storage::Boxed(_)))
}

impl Listing for Types {
    fn columns(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("size", "Size"),
            ("padding", "Padding"),
            ("retains", "Retains per copy"),
            ("saving", "Saved by reordering"),
        ]
    }

    fn filters(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("boxed", "Boxed in an existential"),
            ("values", "Structs and enums"),
            ("classes", "Classes and actors"),
            ("unknown", "Size unknown"),
        ]
    }

    fn notes(&self) -> Vec<String> {
        let rows = &self.0.0;
        let mut notes = Vec::new();
        let bare = rows.iter().filter(|row| !row.has_reflection && !row.name.starts_with("__C.")).count();
        if bare > 0 {
            notes.push(format!(
                "Reflection metadata was left out for {}: fields have no names or types, and only the sizes and \
                 offsets that the binary states remain.",
                format::counted(bare as u64, "type")
            ));
        }
        if rows.iter().any(|row| row.instance.is_some()) {
            notes.push("The size of a class is that of an instance.".into());
        }
        if rows.iter().any(|row| row.body().unknown.is_some() || row.value.hidden_retains.is_some()) {
            notes.push(
                "≥ marks a lower bound: part of the type is generic, or is in a library outside this app."
                    .into(),
            );
        }
        notes
    }

    fn count(&self) -> usize {
        self.0.0.len()
    }

    fn rank(&self, index: usize, column: usize) -> u64 {
        let row = &self.0.0[index];
        match column {
            0 => row.body().size,
            1 => row.body().padding,
            2 => row.value.retains,
            _ => row.saving,
        }
    }

    fn passes(&self, index: usize, filter: &str) -> bool {
        let row = &self.0.0[index];
        match filter {
            "boxed" => is_boxed(row),
            "values" => row.instance.is_none(),
            "classes" => row.instance.is_some(),
            "unknown" => row.body().unknown.is_some(),
            _ => true,
        }
    }

    fn row(&self, index: usize) -> Row {
        let row = &self.0.0[index];
        let body = row.body();
        let tags = [Some(row.kind), row.is_generic.then_some("generic"), is_boxed(row).then_some("boxed")];
        let saving = match body
            .fields()
            .iter()
            .find_map(|field| field.layout.unknown.as_ref())
            .or(body.unknown.as_ref())
        {
            Some(why) => Figure::unknown(Unit::Bytes, None, why.to_string()),
            None => Figure::bytes(row.saving, Known::Computed),
        };
        Row {
            id: row.descriptor.to_string(),
            title: title(row).into(),
            module: row.module.clone(),
            tags: tags.into_iter().flatten().map(Into::into).collect(),
            figures: vec![body.figure(body.size), body.padding_figure(), row.value.retains_figure(), saving],
        }
    }
}

/// The name without the module, which stands beside it.
fn title(row: &TypeSummary) -> &str {
    crate::swift::context::without_module(&row.name)
}

async fn choose<'a>(subject: Subject<'a>, id: &str) -> Result<Chosen<'a>> {
    Chosen::at(subject, Address::parse(id).ok_or_else(|| no_row(id))?).await?.ok_or_else(|| no_row(id))
}

pub(super) async fn detail(subject: Subject<'_>, id: &str) -> Result<Detail> {
    Ok(detail::detail(&choose(subject, id).await?))
}

//! Casts as a list, and each with the way to its lookup.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_model::{
    Content, Detail, Entry, Fact, Figure, ImageId, Known, Link, ListKind, OptionKey, Row, SceneKey, Section,
    Table, Unit,
};

use super::{Listing, no_row};
use crate::analysis::casts::{self, Cast, Casts};
use crate::analysis::functions::FunctionName;
use crate::image::Address;
use crate::swift::context::without_module;
use crate::{Result, Subject};

const NOT_SHOWN: &str = "the code computes the type at run time";

pub(super) struct CastList<'a> {
    subject: Subject<'a>,
    casts: Rc<Casts>,
    /// For each cast, how many have its target; 0 if that is unknown.
    same_target: Rc<SameTarget>,
}

struct SameTarget(Vec<u32>);

pub(super) async fn listing(subject: Subject<'_>) -> CastList<'_> {
    let casts = casts::casts(subject).await;
    let count = async {
        let names = || casts.0.iter().map(|cast| cast.target.as_ref().map(|target| target.name.as_str()));
        let mut sites = FxHashMap::<_, u32>::default();
        names().flatten().for_each(|name| *sites.entry(name).or_default() += 1);
        SameTarget(names().map(|name| name.map_or(0, |name| sites[name])).collect())
    };
    CastList { subject, same_target: subject.binary.cached(count).await, casts }
}

impl Listing for CastList<'_> {
    fn columns(&self) -> &'static [(&'static str, &'static str)] {
        &[("sites", "Sites with this target")]
    }

    fn filters(&self) -> &'static [(&'static str, &'static str)] {
        &[("protocol", "To a protocol"), ("direct", "Direct"), ("indirect", "Indirect")]
    }

    fn notes(&self) -> Vec<String> {
        vec![
            "These are sites in the code, not executions: one may run never, or in a loop.".into(),
            "An indirect site calls library code that is known to cast.".into(),
        ]
    }

    fn count(&self) -> usize {
        self.casts.0.len()
    }

    fn rank(&self, index: usize, _column: usize) -> u64 {
        self.same_target.0[index].into()
    }

    fn passes(&self, index: usize, filter: &str) -> bool {
        let cast = &self.casts.0[index];
        match filter {
            "protocol" => !cast.protocols().is_empty(),
            "direct" => !cast.is_indirect(),
            "indirect" => cast.is_indirect(),
            _ => true,
        }
    }

    fn row(&self, index: usize) -> Row {
        let cast = &self.casts.0[index];
        let function = FunctionName::at(self.subject, cast.function);
        let tags = [(!cast.protocols().is_empty(), "protocol"), (cast.is_indirect(), "indirect")];
        let sites = match (&cast.target, cast.is_indirect()) {
            (Some(_), _) => Figure::count(self.rank(index, 0), Known::Read),
            (None, true) => Figure::unknown(Unit::Count, None, "the library picks the types"),
            (None, false) => Figure::unknown(Unit::Count, None, NOT_SHOWN),
        };
        Row {
            id: cast.site.to_string(),
            title: format!("{} in {}", describe(cast), function.title()),
            module: function.module().map(Into::into),
            tags: tags.into_iter().filter(|(applies, _)| *applies).map(|(_, tag)| tag.into()).collect(),
            figures: vec![sites],
        }
    }
}

/// `as Item`, or the function that is called.
pub(super) fn describe(cast: &Cast) -> String {
    match &cast.target {
        Some(target) => format!("as {}", target.title),
        None if cast.is_indirect() => cast.via.label().into(),
        None => "as an unknown type".into(),
    }
}

/// A link to the lookup of a conformance to that protocol.
pub(super) fn lookup(image: ImageId, protocol: &str) -> Link {
    Link::to(image, ListKind::Conformances, "").scene(SceneKey::Lookup).option(OptionKey::Protocol, protocol)
}

impl CastList<'_> {
    fn position(&self, id: &str) -> Result<usize> {
        let position = |site| self.casts.0.binary_search_by_key(&site, |cast| cast.site).ok();
        Address::parse(id).and_then(position).ok_or_else(|| no_row(id))
    }
}

pub(super) async fn detail(subject: Subject<'_>, id: &str) -> Result<Detail> {
    let list = listing(subject).await;
    let index = list.position(id)?;
    let (cast, row, image) = (&list.casts.0[index], list.row(index), subject.binary.id);
    let function = FunctionName::at(subject, cast.function);

    let linked = |text: String, link| Entry { link: Some(link), ..Entry::text(text) };
    let mut rows = vec![
        (
            "Function",
            linked(function.title(), Link::to(image, ListKind::Functions, cast.function.to_string())),
        ),
        ("Instruction", Entry::text(cast.site.to_string())),
        ("Calls", Entry::text(cast.via.label())),
    ];
    match &cast.target {
        Some(target) => rows.push(("Target", Entry::text(&target.name))),
        None if cast.is_indirect() => {}
        None => rows.push((
            "Target",
            Entry { known: Known::Unknown, ..Entry::text(format!("unknown: {NOT_SHOWN}")) },
        )),
    }
    let lookups =
        cast.protocols().iter().map(|name| linked(without_module(name).into(), lookup(image, name)));
    rows.extend(lookups.map(|entry| ("Looks up a conformance to", entry)));
    let rows = rows.into_iter().map(|(part, entry)| vec![Entry::text(part), entry]).collect();
    let table = Table { columns: vec!["Part".into(), "Value".into()], rows, omitted: 0 };
    let note = "A site in the code, not an execution. Only the first lookup for a type and a protocol can scan the records.";
    Ok(Detail {
        title: describe(cast),
        subtitle: format!(
            "{}cast in {}",
            if cast.is_indirect() { "indirect " } else { "" },
            function.title()
        ),
        full_name: Some(row.title),
        symbol: function.symbol.map(Into::into),
        facts: row.figures.into_iter().map(|sites| Fact::new("Sites with this target", sites)).collect(),
        scenes: Vec::new(),
        sections: vec![Section {
            title: "Site".into(),
            note: Some(note.into()),
            content: Content::Table(table),
        }],
    })
}

//! The types that each module casts to, each with its sites and the way to its lookup.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Serialize;
use swiftscope_model::{
    Chip, Content, Detail, Entry, Fact, Figure, ImageId, Known, Link, ListKind, OptionKey, Row, SceneKey,
    Section, Sort, format,
};

use super::list::{Column, List, Switch, column, kind, with_source};
use super::no_row;
use super::search::Places;
use crate::analysis::casts::{self, Cast, Casts, Summary};
use crate::analysis::functions::{FunctionName, Uncounted, unnamed_runtime};
use crate::analysis::source;
use crate::image::Address;
use crate::swift::context::without_module;
use crate::{Result, Subject};

pub(super) struct CastList {
    casts: Rc<Casts>,
    groups: Rc<Groups>,
    unknown: Option<Uncounted>,
}

/// The positions of each row's casts. None is empty.
struct Groups(Vec<Vec<usize>>);

/// What the casts of one row have in common, besides their module.
#[derive(PartialEq, Eq, Hash)]
enum Common<'a> {
    Target(&'a str),
    Library(&'a str),
    /// Casts to unknown types have nothing else.
    Function(Address),
}

async fn group(subject: Subject<'_>, casts: &Casts) -> Groups {
    let (mut groups, mut positions) = (Vec::<Vec<_>>::new(), FxHashMap::default());
    for (index, cast) in casts.0.iter().enumerate() {
        subject.job.tick("Reading names", index, casts.0.len()).await;
        let common = match &cast.target {
            Some(target) => Common::Target(&target.name),
            None if cast.is_indirect() => Common::Library(cast.via.label()),
            None => Common::Function(cast.function),
        };
        let module = FunctionName::at(subject, cast.function).module().map(String::from);
        let position = *positions.entry((module, common)).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[position].push(index);
    }
    Groups(groups)
}

#[derive(Serialize)]
struct Json<Rows> {
    /// None if they cannot be found.
    casts: Option<Rows>,
}

impl List for CastList {
    const COLUMNS: &[Column<Self>] = &[column(Sort::Sites, "Sites", Self::site_count)];
    const CHIPS: &[Switch<Self>] = &[
        kind(Chip::Protocol, "To a protocol", |list, at| !list.first(at).protocols().is_empty()),
        kind(Chip::Direct, "Direct", |list, at| !list.first(at).is_indirect()),
        kind(Chip::Indirect, "Indirect", |list, at| list.first(at).is_indirect()),
    ];

    async fn open(subject: Subject<'_>) -> Self {
        let casts = casts::casts(subject).await;
        Self {
            groups: subject.binary.cached(group(subject, &casts)).await,
            casts,
            unknown: unnamed_runtime(subject),
        }
    }

    fn count(&self) -> usize {
        self.groups.0.len()
    }

    fn row(&self, subject: Subject<'_>, index: usize) -> Row {
        let cast = self.first(index);
        let function = FunctionName::at(subject, cast.function);
        let source = source::of_site(subject.binary, cast.site).filter(|_| self.functions(index).len() == 1);
        Row { source, ..Row::new(cast.site, describe(cast), function.module()) }
            .tagged((!cast.protocols().is_empty()).then_some("protocol"))
            .tagged(cast.is_indirect().then_some("indirect"))
            .tagged([self.place(&function, index)])
    }

    fn position(&self, id: &str) -> Option<usize> {
        let site = Address::parse(id)?;
        (0..self.count()).find(|index| self.sites(*index).any(|cast| cast.site == site))
    }

    fn is_at(&self, index: usize, places: &Places) -> bool {
        self.sites(index).any(|cast| places.has(cast.site) || places.has(cast.function))
    }

    fn hidden_words(&self, subject: Subject<'_>, index: usize) -> String {
        let functions = self.functions(index).into_iter().map(|at| FunctionName::at(subject, at).title());
        let target = self.first(index).target.as_ref().map(|target| target.name.clone());
        functions.chain(target).collect::<Vec<_>>().join(" ")
    }

    fn notes(lists: &[Self]) -> Vec<String> {
        let unknown = lists.iter().find_map(|list| list.unknown);
        let unknown =
            unknown.map(|why| format!("Casts cannot be found where {why}. Add the unstripped build."));
        let general = "Sites in the code, not executions. An indirect one calls library code that casts.";
        unknown.into_iter().chain([general.into()]).collect()
    }

    async fn detail(subject: Subject<'_>, id: &str) -> Result<Detail> {
        let list = Self::open(subject).await;
        let index = list.position(id).ok_or_else(|| no_row(id))?;
        let cast = list.sites(index).find(|cast| Some(cast.site) == Address::parse(id));
        Ok(list.describe_site(subject, index, cast.ok_or_else(|| no_row(id))?))
    }

    async fn json(subject: Subject<'_>) -> impl Serialize {
        let source = move |row: &Summary| source::of_site(subject.binary, row.address);
        let casts = with_source(casts::summaries(subject).await, source);
        Json { casts: Some(casts).filter(|_| unnamed_runtime(subject).is_none()) }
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

impl CastList {
    fn sites(&self, index: usize) -> impl Iterator<Item = &Cast> {
        self.groups.0[index].iter().map(|position| &self.casts.0[*position])
    }

    fn first(&self, index: usize) -> &Cast {
        &self.casts.0[self.groups.0[index][0]]
    }

    fn site_count(&self, index: usize) -> Figure {
        Figure::count(self.groups.0[index].len() as u64, Known::Read)
    }

    fn functions(&self, index: usize) -> Vec<Address> {
        let mut functions: Vec<_> = self.sites(index).map(|cast| cast.function).collect();
        functions.dedup();
        functions
    }

    /// Where a row's sites are, given the function of one of them.
    fn place(&self, function: &FunctionName<'_>, index: usize) -> String {
        match self.functions(index).len() {
            1 => format!("in {}", function.title()),
            several => format!("in {}", format::counted(several as u64, "function")),
        }
    }

    fn describe_site(&self, subject: Subject<'_>, index: usize, cast: &Cast) -> Detail {
        let function = FunctionName::at(subject, cast.function);
        let indirect = if cast.is_indirect() { "indirect " } else { "" };
        let target = (!cast.is_indirect()).then(|| target(subject.binary.id, cast));
        Detail {
            title: describe(cast),
            subtitle: format!("{indirect}cast {}", self.place(&function, index)),
            full_name: cast.target.as_ref().map(|target| target.name.clone()),
            symbol: function.symbol.map(Into::into),
            source: source::of_site(subject.binary, cast.site),
            facts: vec![Fact::new("Sites", self.site_count(index))],
            sections: target.into_iter().chain([self.all_sites(subject, index)]).collect(),
            ..Detail::default()
        }
    }

    fn all_sites(&self, subject: Subject<'_>, index: usize) -> Section {
        let link = |kind, id: Address| Link::to(subject.binary.id, kind, id.to_string());
        let rows = self.sites(index).map(|cast| {
            let at =
                source::of_site(subject.binary, cast.site).map_or(cast.site.to_string(), |it| it.to_string());
            let function = FunctionName::at(subject, cast.function).title();
            vec![
                Entry {
                    link: Some(link(ListKind::Casts, cast.site).scene(SceneKey::Frame)),
                    ..Entry::text(at)
                },
                Entry { link: Some(link(ListKind::Functions, cast.function)), ..Entry::text(function) },
            ]
        });
        Section { title: "Sites".into(), note: None, content: Content::table(&["At", "Function"], rows) }
    }
}

fn target(image: ImageId, cast: &Cast) -> Section {
    let mut rows = vec![("Calls", Entry::text(cast.via.label()))];
    match &cast.target {
        Some(target) => rows.push(("Type", Entry::text(&target.name))),
        None => {
            let why = Entry::text("unknown: the code computes the type at run time");
            rows.push(("Type", Entry { known: Known::Unknown, ..why }));
        }
    }
    rows.extend(cast.protocols().iter().map(|name| {
        let entry = Entry { link: Some(lookup(image, name)), ..Entry::text(without_module(name)) };
        ("Looks up a conformance to", entry)
    }));
    let rows = rows.into_iter().map(|(part, entry)| vec![Entry::text(part), entry]);
    let note = "Only the first lookup for a type and a protocol can scan the records.";
    Section {
        title: "Target".into(),
        note: (!cast.protocols().is_empty()).then(|| note.into()),
        content: Content::table(&["Part", "Value"], rows),
    }
}

//! The pages of the code that ran, as linked and once an order file has put it first.

mod atoms;
mod certain;
mod names;
mod notes;
mod ran;

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

pub use atoms::Atoms;
pub use certain::CertainCalls;
use names::FunctionNames;
use ran::Ran;
use rustc_hash::FxHashSet;
use swiftscope_model::{CodePages, Flow, PageBand, PageMap};

use super::linker::spellings;
use super::pages::MOST_PAGES_DRAWN;
use super::profile;
use crate::Subject;
use crate::image::{Address, Image, PageSize, Section};

/// What says which functions ran, besides the app's profile.
#[derive(Clone, Copy, Default)]
pub struct Lists<'a> {
    /// An order file, which is read as a linker would read it.
    pub own: Option<&'a str>,
    /// The symbols that a tracing tool wrote.
    pub traced: Option<&'a str>,
}

/// The functions that ran, and what listing them does.
pub struct CodeOrder<'a> {
    /// The lines that list them, in order of first use, but for those that the user's own file has.
    pub symbols: Vec<&'a str>,
    /// Their pages.
    pub pages: CodePages,
    /// Each as linked, and once ordered.
    pub moves: Vec<[Range<Address>; 2]>,
}

/// None if nothing of the image is known to have run.
pub async fn code_order<'a>(subject: Subject<'a>, lists: Lists<'_>) -> Option<CodeOrder<'a>> {
    let profile =
        profile::attached(subject.app).filter(|it| !it.image(subject.binary.id).functions.is_empty());
    if profile.is_none() {
        lists.own.or(lists.traced)?;
    }
    let (names, mut ran) = (FunctionNames::of(subject).await, Ran::default());
    ran.add_listed(&names.listed_in(lists.own.unwrap_or_default()));
    ran.in_own_file = ran.functions.len();
    ran.add_traced(subject, &names, lists.traced.unwrap_or_default());
    if let Some(profile) = &profile {
        ran.add_sampled(subject, profile.image(subject.binary.id)).await;
    }
    let mut order = order(subject, &names, ran).await?;
    order.pages.notes.extend(profile.filter(|it| !it.is_ordered).map(|_| notes::UNTIMED.into()));
    Some(order)
}

/// The pages of just the functions that an order file names; none if it names none.
pub async fn listed_pages(subject: Subject<'_>, order_file: &str) -> Option<CodePages> {
    let (names, mut ran) = (FunctionNames::of(subject).await, Ran::default());
    ran.add_listed(&names.listed_in(order_file));
    Some(order(subject, &names, ran).await?.pages)
}

async fn order<'a>(subject: Subject<'a>, names: &FunctionNames<'a>, ran: Ran) -> Option<CodeOrder<'a>> {
    let (Subject { binary, image, .. }, bounds) = (subject, subject.bounds().await);
    let functions = ran.functions.iter().filter_map(|start| Some(bounds.range(bounds.starting_at(*start)?)));
    let functions = Some(functions.collect::<Vec<_>>()).filter(|functions| !functions.is_empty())?;

    // The prediction for a stripped build is what its names would allow.
    let is_stripped = image.is_stripped() && binary.names.sources().next().is_none();
    let (mut symbols, mut listed, mut completeness) = (Vec::new(), Vec::new(), ran.completeness);
    for (index, function) in functions.iter().enumerate() {
        match names.symbol(function.start) {
            Some(symbol) => {
                symbols.extend(spellings(symbol).filter(|_| index >= ran.in_own_file));
                listed.extend(spellings(symbol).flat_map(|line| names.called(line)));
            }
            None => {
                completeness.unnamed += 1;
                listed.extend(is_stripped.then_some(function.start));
            }
        }
    }
    let placed = |atoms: Atoms| {
        let ordered = atoms.ordered(image, listed.iter().copied());
        functions.iter().map(|function| ordered.place(function)).collect::<Vec<_>>()
    };
    let count = |functions: &[Range<Address>]| count_pages(functions, image.page_size());
    let after = placed(Atoms::as_built(binary, &bounds));
    let mut pages = CodePages {
        before: count(&functions),
        after: count(&after),
        functions: functions.len() as u64,
        bytes: functions.iter().filter_map(|function| function.end.since(function.start)).sum(),
        completeness,
        notes: Vec::new(),
    };
    pages.notes =
        notes::notes(binary, &pages, count(&placed(Atoms::of_functions(image, &bounds))), is_stripped);
    Some(CodeOrder { symbols, pages, moves: functions.into_iter().zip(after).map(Into::into).collect() })
}

fn pages_of(function: &Range<Address>, size: PageSize) -> RangeInclusive<u64> {
    function.start.page(size).0..=function.end.offset(-1).page(size).0
}

/// The pages that any byte of those functions is on.
pub fn count_pages(functions: &[Range<Address>], size: PageSize) -> u64 {
    functions.iter().flat_map(|function| pages_of(function, size)).collect::<FxHashSet<_>>().len() as u64
}

impl CodeOrder<'_> {
    /// The heatmap, with a band for each section that has some of the code and is not too large to draw.
    pub fn map(&self, image: &Image) -> PageMap {
        let (size, sections) = (image.page_size(), image.sections().iter());
        let bands = sections.filter(|section| section.is_code).filter_map(|section| self.band(section, size));
        PageMap { page_size: size.bytes(), bands: bands.collect() }
    }

    fn band(&self, section: &Section, size: PageSize) -> Option<PageBand> {
        let moves = || self.moves.iter().filter(|[from, _]| section.contains(from.start));
        let end = moves().map(|[_, to]| to.end).max()?.max(section.end());
        let (first_page, last_page) = pages_of(&(section.address..end), size).into_inner();
        let count = last_page.checked_sub(first_page).filter(|count| *count < MOST_PAGES_DRAWN)? as usize + 1;
        let positions =
            |function| pages_of(function, size).filter_map(move |page| page.checked_sub(first_page));
        let (mut counts, mut flows) = ([vec![0; count], vec![0; count]], BTreeMap::<_, u32>::new());
        for sides in moves() {
            for (function, counts) in sides.iter().zip(&mut counts) {
                positions(function).for_each(|page| counts[page as usize] += 1);
            }
            let pairs = positions(&sides[0]).zip(positions(&sides[1]));
            pairs.for_each(|(from, to)| *flows.entry((from as u32, to as u32)).or_default() += 1);
        }
        let ([before, after], flows) = (counts, flows.into_iter());
        Some(PageBand {
            noun: "function".into(),
            is_main: true,
            section: section.full_name(),
            first_page,
            before,
            after,
            flows: flows.map(|((from, to), count)| Flow { from, to, count }).collect(),
        })
    }
}

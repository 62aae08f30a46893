//! Filters, ranks and pages the rows of several images as one list, so that the page never holds more than
//! a window of them.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;
use swiftscope_model::{Choice, Filter, ImageId, ListKind, ListPage, ListQuery, Row, Selection, Sort};

use super::list::{Column, List, Test};
use super::search;
use crate::analysis::profile::{self, Profile};
use crate::{App, Error, Job, Result, Subject};

/// Rows as they are ranked: the position of each one's image in the query, and its own in that image.
type Order = Rc<[(u32, u32)]>;

/// Scrolling asks for the same selection again and again. The first image of a query keeps it.
#[derive(Default)]
struct LastOrders(RefCell<FxHashMap<ListKind, LastOrder>>);

type LastOrder = (Vec<ImageId>, Selection, Order, Weak<Profile>);

/// The window that a query asks for.
pub(super) async fn page<L: List>(app: &App, query: &ListQuery, job: &Job) -> Result<ListPage> {
    let has_profile = profile::attached(app).is_some();
    let columns: Vec<_> = L::MEASURED.iter().filter(|_| has_profile).chain(L::COLUMNS).collect();
    let sorted_by = sorted_by(columns.iter().map(|column| &column.key), &query.selection)?;
    let column = columns[sorted_by];
    let (mut subjects, mut lists) = (Vec::new(), Vec::new());
    for image in &query.images {
        let subject = Subject::new(app, *image, job)?;
        lists.push(L::open(subject).await);
        subjects.push(subject);
    }
    let order = order(&lists, &subjects, column, query).await?;

    let window = window(&order, query);
    let mut rows = Vec::with_capacity(window.len());
    for (done, &(part, index)) in window.iter().enumerate() {
        job.tick("Reading names", done, window.len()).await;
        rows.push(whole_row(&lists[part as usize], &columns, subjects[part as usize], index as usize));
    }
    let found = query.find.as_ref().and_then(|item| {
        let part = query.images.iter().position(|image| *image == item.image)?;
        let wanted = (part as u32, lists[part].position(&item.id)? as u32);
        order.iter().position(|row| *row == wanted)
    });
    Ok(ListPage {
        columns: columns.iter().map(|it| Choice { key: it.key.clone(), label: it.label.into() }).collect(),
        sorted_by,
        chips: L::CHIPS.iter().map(|it| Choice { key: it.key.clone(), label: it.label.into() }).collect(),
        total: lists.iter().map(L::count).sum(),
        matched: order.len(),
        largest: order
            .first()
            .map_or(0, |&(part, index)| rank(column, &lists[part as usize], index as usize)),
        offset: query.offset,
        rows,
        found,
        notes: L::notes(&lists),
    })
}

/// The part of all ranked rows that a query asks for.
pub(super) fn window<'a, T>(ranked: &'a [T], query: &ListQuery) -> &'a [T] {
    let rest = ranked.get(query.offset..).unwrap_or_default();
    &rest[..query.limit.min(rest.len())]
}

/// The position among a list's columns of the one that a selection ranks by.
pub(super) fn sorted_by<'a>(keys: impl Iterator<Item = &'a Sort> + Clone, by: &Selection) -> Result<usize> {
    let Some(wanted) = &by.sort else { return Ok(0) };
    keys.clone().position(|key| key == wanted).ok_or_else(|| Error::NoSuchKey {
        what: "column",
        key: wanted.to_string(),
        known: keys.map(Sort::to_string).collect(),
    })
}

fn whole_row<L: List>(list: &L, columns: &[&Column<L>], subject: Subject<'_>, index: usize) -> Row {
    let figures = columns.iter().map(|column| (column.figure)(list, index)).collect();
    Row { image: subject.binary.id, figures, ..list.row(subject, index) }
}

fn rank<L>(column: &Column<L>, list: &L, index: usize) -> u64 {
    (column.figure)(list, index).value.unwrap_or(0)
}

async fn order<L: List>(
    lists: &[L],
    subjects: &[Subject<'_>],
    column: &Column<L>,
    ListQuery { images, kind, selection, .. }: &ListQuery,
) -> Result<Order> {
    let last = subjects.first().map(|subject| subject.binary.shared::<LastOrders>()).unwrap_or_default();
    let profile = subjects.first().and_then(|subject| profile::attached(subject.app));
    let profile = profile.as_ref().map(Rc::downgrade).unwrap_or_default();
    let is_same = |it: &&LastOrder| it.0 == *images && it.1 == *selection && it.3.ptr_eq(&profile);
    if let Some((_, _, order, _)) = last.0.borrow().get(kind).filter(is_same) {
        return Ok(Rc::clone(order));
    }
    let mut ranked = Vec::new();
    for (part, (list, subject)) in lists.iter().zip(subjects).enumerate() {
        let is_selected = selected(list, *subject, selection).await?;
        for index in 0..list.count() {
            subject.job.tick("Ranking", index, list.count()).await;
            if is_selected(index) {
                ranked.push((Reverse(rank(column, list, index)), part as u32, index as u32));
            }
        }
    }
    ranked.sort_unstable();
    let order: Order = ranked.into_iter().map(|(_, part, index)| (part, index)).collect();
    last.0.borrow_mut().insert(*kind, (images.clone(), selection.clone(), Rc::clone(&order), profile));
    Ok(order)
}

/// The test of a selection's filters, words and modules.
pub(super) async fn selected<'a, L: List>(
    list: &'a L,
    subject: Subject<'_>,
    selection: &'a Selection,
) -> Result<Test<'a>> {
    let (mut tests, mut kinds) = (Vec::<Test<'a>>::new(), Vec::new());
    for filter in &selection.filters {
        match L::CHIPS.iter().find(|chip| matches!(filter, Filter::Chip(key) if *key == chip.key)) {
            Some(chip) if chip.is_kind => kinds.push(chip.keeps),
            Some(chip) => tests.push(Box::new(|index| (chip.keeps)(list, index))),
            None => tests.push(list.narrowing(subject, filter)?.ok_or_else(|| no_filter::<L>(filter))?),
        }
    }
    tests.extend(search::test(list, subject, selection).await);
    Ok(Box::new(move |index| {
        (kinds.is_empty() || kinds.iter().any(|keeps| keeps(list, index)))
            && tests.iter().all(|passes| passes(index))
    }))
}

fn no_filter<L: List>(filter: &Filter) -> Error {
    let chips = L::CHIPS.iter().map(|chip| chip.key.to_string());
    let known = chips.chain(L::NARROWINGS.iter().map(ToString::to_string)).collect();
    Error::NoSuchKey { what: "filter", key: filter.to_string(), known }
}

//! Searches, filters, ranks and pages any list, so that the page never holds more than a window of rows.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_model::{Choice, ListKind, ListPage, ListQuery, Row, Selection};

use crate::Subject;

/// The rows of one list, by position. Only [`Listing::rank`] is called for every row of a plain request.
pub trait Listing {
    /// The key and label of each column.
    fn columns(&self) -> &'static [(&'static str, &'static str)];

    /// The key and label of each filter on offer.
    fn filters(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// What the reader must know to read the list rightly.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// How many rows there are.
    fn count(&self) -> usize;

    /// A row's value in a column, or its lower bound; 0 if nothing is known.
    fn rank(&self, index: usize, column: usize) -> u64;

    /// Whether a row passes the filter with that key.
    fn passes(&self, _index: usize, _filter: &str) -> bool {
        true
    }

    /// Readies the filters that depend on each other, before any row is tested.
    fn prepare(&mut self, _selection: &Selection) {}

    /// A row, names and all.
    fn row(&self, index: usize) -> Row;
}

/// The positions of some rows, in the order in which they are shown.
pub type Order = Rc<[usize]>;

/// What is kept between requests for one image's lists.
#[derive(Default)]
struct Memory {
    /// Scrolling asks for the same selection again and again.
    last_order: RefCell<FxHashMap<ListKind, (Selection, Order)>>,
    /// Typing asks for every name again and again.
    labels: RefCell<FxHashMap<ListKind, Rc<Vec<Label>>>>,
}

/// What a search reads of a row. One string for a whole list would be copied as it grew, and wasm keeps
/// the peak of its memory for good.
struct Label {
    /// The module; then the module, title and tags in lower case.
    text: Box<str>,
    module_end: usize,
}

impl Label {
    async fn of_each_row(listing: &dyn Listing, subject: Subject<'_>) -> Vec<Self> {
        let mut labels = Vec::with_capacity(listing.count());
        for index in 0..listing.count() {
            subject.job.tick("Reading names", index, listing.count()).await;
            let Row { title, module, tags, .. } = listing.row(index);
            let module = module.unwrap_or_default();
            let searched = format!("{module}.{title} {}", tags.join(" ")).to_lowercase();
            labels
                .push(Self { text: [module.as_str(), &searched].concat().into(), module_end: module.len() });
        }
        labels
    }

    fn matches(&self, words: &[&str], modules: &[String]) -> bool {
        let (own_module, searched) = self.text.split_at(self.module_end);
        (modules.is_empty() || modules.iter().any(|module| module == own_module))
            && words.iter().all(|word| searched.contains(word))
    }
}

fn sort_column(listing: &dyn Listing, selection: &Selection) -> usize {
    listing.columns().iter().position(|(key, _)| Some(*key) == selection.sort.as_deref()).unwrap_or(0)
}

/// The positions of the selected rows, largest first.
pub async fn select(
    listing: &dyn Listing,
    kind: ListKind,
    selection: &Selection,
    subject: Subject<'_>,
) -> Order {
    let memory = subject.binary.shared::<Memory>();
    if let Some((_, order)) = memory.last_order.borrow().get(&kind).filter(|(last, _)| last == selection) {
        return Rc::clone(order);
    }
    let search = selection.search.to_lowercase();
    let words: Vec<_> = search.split_whitespace().collect();
    let needs_labels = !words.is_empty() || !selection.modules.is_empty();
    let mut labels = memory.labels.borrow().get(&kind).cloned();
    if needs_labels && labels.is_none() {
        let made = Rc::new(Label::of_each_row(listing, subject).await);
        memory.labels.borrow_mut().insert(kind, Rc::clone(&made));
        labels = Some(made);
    }

    let column = sort_column(listing, selection);
    let mut ranked = Vec::new();
    for index in 0..listing.count() {
        subject.job.tick("Ranking", index, listing.count()).await;
        if labels.as_ref().is_none_or(|labels| labels[index].matches(&words, &selection.modules))
            && selection.filters.iter().all(|filter| listing.passes(index, filter))
        {
            ranked.push((Reverse(listing.rank(index, column)), index));
        }
    }
    ranked.sort_unstable();
    let order: Order = ranked.into_iter().map(|(_, index)| index).collect();
    memory.last_order.borrow_mut().insert(kind, (selection.clone(), Rc::clone(&order)));
    order
}

/// The window that a query asks for.
pub async fn page(listing: &dyn Listing, query: &ListQuery, subject: Subject<'_>) -> ListPage {
    let order = select(listing, query.kind, &query.selection, subject).await;
    let choices =
        |pairs: &[(&str, &str)]| pairs.iter().map(|(key, label)| Choice::new(*key, *label)).collect();
    let sorted_by = sort_column(listing, &query.selection);
    let window = order.get(query.offset..).unwrap_or_default();
    let window = &window[..query.limit.min(window.len())];
    let mut rows = Vec::with_capacity(window.len());
    for (done, index) in window.iter().enumerate() {
        subject.job.tick("Reading names", done, window.len()).await;
        rows.push(listing.row(*index));
    }
    ListPage {
        columns: choices(listing.columns()),
        sorted_by,
        filters: choices(listing.filters()),
        total: listing.count(),
        matched: order.len(),
        largest: order.first().map_or(0, |index| listing.rank(*index, sorted_by)),
        offset: query.offset,
        rows,
        notes: listing.notes(),
    }
}

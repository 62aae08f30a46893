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
    labels: RefCell<FxHashMap<ListKind, Rc<Labels>>>,
}

/// Each row's module, then its module, title and tags in lower case, end to end.
#[derive(Default)]
struct Labels {
    text: String,
    /// Where each row's module ends and where the row ends.
    ends: Vec<(usize, usize)>,
}

impl Labels {
    async fn of(listing: &dyn Listing, subject: Subject<'_>) -> Self {
        let mut labels = Self::default();
        for index in 0..listing.count() {
            subject.job.tick("Reading names", index, listing.count()).await;
            let Row { title, module, tags, .. } = listing.row(index);
            let module = module.unwrap_or_default();
            labels.text.push_str(&module);
            let module_end = labels.text.len();
            labels.text.push_str(&format!("{module}.{title} {}", tags.join(" ")).to_lowercase());
            labels.ends.push((module_end, labels.text.len()));
        }
        labels.text.shrink_to_fit();
        labels
    }

    fn matches(&self, index: usize, words: &[&str], modules: &[String]) -> bool {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous].1);
        let (module_end, end) = self.ends[index];
        (modules.is_empty() || modules.iter().any(|module| *module == self.text[start..module_end]))
            && words.iter().all(|word| self.text[module_end..end].contains(word))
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
        let made = Rc::new(Labels::of(listing, subject).await);
        memory.labels.borrow_mut().insert(kind, Rc::clone(&made));
        labels = Some(made);
    }

    let column = sort_column(listing, selection);
    let mut ranked = Vec::new();
    for index in 0..listing.count() {
        subject.job.tick("Ranking", index, listing.count()).await;
        if labels.as_ref().is_none_or(|labels| labels.matches(index, &words, &selection.modules))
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

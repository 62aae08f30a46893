//! Finds rows by words of their names, by address and by symbol.

use std::marker::PhantomData;
use std::ops::Range;

use swiftscope_model::Selection;

use super::list::{List, Test};
use crate::Subject;
use crate::image::Address;

/// The addresses that one word of a search can mean, in order.
pub(super) struct Places(Vec<Address>);

impl Places {
    fn meant_by(word: &str, subject: Subject<'_>) -> Self {
        if word.len() < 3 || !word.starts_with(['$', '_']) {
            return Self(Vec::from_iter(Address::parse(&word.to_lowercase())));
        }
        // Only Mach-O puts an underscore before Swift's symbols, and tools print them either way.
        let word = word.strip_prefix('_').filter(|rest| rest.starts_with('$')).unwrap_or(word);
        let symbols = subject.binary.names.iter().filter(|symbol| symbol.name.contains(word));
        let mut addresses: Vec<_> = symbols.map(|symbol| symbol.address).collect();
        addresses.sort_unstable();
        Self(addresses)
    }

    pub fn has(&self, address: Address) -> bool {
        self.0.binary_search(&address).is_ok()
    }

    pub fn any_in(&self, range: Range<Address>) -> bool {
        self.0
            .get(self.0.partition_point(|place| *place < range.start))
            .is_some_and(|place| *place < range.end)
    }
}

/// What a search reads of a row. One string for a whole list would be copied as it grew, and wasm keeps
/// the peak of its memory for good.
struct Label {
    /// The module; then the module, title, tags, line and hidden words in lower case.
    text: Box<str>,
    module_end: usize,
}

/// Typing asks for every name again and again.
struct Labels<L>(Vec<Label>, PhantomData<L>);

async fn labels<L: List>(list: &L, subject: Subject<'_>) -> Labels<L> {
    let mut labels = Vec::with_capacity(list.count());
    for index in 0..list.count() {
        subject.job.tick("Reading names", index, list.count()).await;
        let (row, hidden) = (list.row(subject, index), list.hidden_words(subject, index));
        let module = row.module.clone().unwrap_or_default();
        let source = row.source.map(|line| line.to_string()).unwrap_or_default();
        let searched =
            format!("{module}.{} {} {source} {hidden}", row.title, row.tags.join(" ")).to_lowercase();
        labels.push(Label { text: [module.as_str(), &searched].concat().into(), module_end: module.len() });
    }
    Labels(labels, PhantomData)
}

/// The test of a selection's words and modules; none if it has neither.
pub(super) async fn test<'a, L: List>(
    list: &'a L,
    subject: Subject<'_>,
    Selection { search, modules, .. }: &'a Selection,
) -> Option<Test<'a>> {
    let meaning = |word: &str| (word.to_lowercase(), Places::meant_by(word, subject));
    let words: Vec<_> = search.split_whitespace().map(meaning).collect();
    if words.is_empty() && modules.is_empty() {
        return None;
    }
    let labels = subject.binary.cached(labels(list, subject)).await;
    Some(Box::new(move |index| {
        let label = &labels.0[index];
        let (own_module, searched) = label.text.split_at(label.module_end);
        let has = |(word, places): &(String, Places)| {
            searched.contains(word) || (!places.0.is_empty() && list.is_at(index, places))
        };
        (modules.is_empty() || modules.iter().any(|module| module == own_module)) && words.iter().all(has)
    }))
}

//! How complete a list of functions is, and how far to trust the pages that are predicted for it.

use swiftscope_model::format::{count, counted};
use swiftscope_model::{CodePages, Completeness};

use crate::Binary;
use crate::analysis::linker::sources_of_names;

pub(super) const UNTIMED: &str = "Folded stacks have no times, so the order is that of their lines.";

/// `with_sections` is the prediction if every function could move on its own.
pub(super) fn notes(
    Binary { image, names, .. }: &Binary,
    pages: &CodePages,
    with_sections: u64,
    is_stripped: bool,
) -> Vec<String> {
    let Completeness { listed, unmatched, sampled, seen_once, certain, possible, unnamed } =
        pages.completeness;
    let notes = [
        (listed > 0).then(|| {
            let skipped = (unmatched > 0)
                .then(|| format!(" It also has {} of no function in this image.", counted(unmatched, "name")));
            format!("Your list names {}.{}", counted(listed, "function"), skipped.unwrap_or_default())
        }),
        (sampled > 0).then(|| {
            format!(
                "Samples hold {}, and those are certain to call {} more. Left out are {} that they may call, and \
                 any that are called through a pointer and were not sampled.",
                counted(sampled, "function"),
                count(certain),
                count(possible)
            )
        }),
        (seen_once > 0).then(|| {
            format!(
                "Just one sample holds {} of the {}, so more samples would find more. A traced list misses none.",
                count(seen_once),
                count(sampled)
            )
        }),
        (unnamed > 0).then(|| match is_stripped {
            true => format!(
                "An order file needs the names of {} that this build lacks: add {}.",
                counted(unnamed, "function"),
                sources_of_names(image)
            ),
            false => format!("With no symbol to list, {} will not move.", counted(unnamed, "function")),
        }),
        (with_sections < pages.after).then(|| {
            format!(
                "In this build functions share sections, which move whole. Compiled with `-Xfrontend \
                 -function-sections`, and C with `-ffunction-sections`, the same code would take {}.",
                counted(with_sections, "page")
            )
        }),
        (!image.is_macho() && names.code_sections().is_none()).then(|| {
            "In ELF whole sections move, and only LLD's link map says where they are. Without it, each function is \
             taken to have its own, as with `-function-sections`, unless padding shows otherwise."
                .into()
        }),
    ];
    notes.into_iter().flatten().collect()
}

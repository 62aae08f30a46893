//! What runs before `main`, and the casts that start a scan.

use swiftscope_model::{Content, Entry, ImageId, ProcessLaunch, Section, format};

use super::image_name;

/// Those that have rows. Samples and images have a column only where there are any, or several.
pub(super) fn sections(launch: &ProcessLaunch) -> Vec<Section> {
    let table = |headings: [&str; 2], rows: Vec<([Entry; 2], ImageId, Option<u64>)>| {
        let (has_images, has_samples) = (launch.images.len() > 1, launch.samples.is_some());
        let more = [has_images.then_some("Image"), has_samples.then_some("Samples")];
        let columns: Vec<_> = headings.into_iter().chain(more.into_iter().flatten()).collect();
        let rows = rows.into_iter().map(|(entries, image, samples)| {
            let more = [
                has_images.then(|| image_name(image)),
                has_samples.then(|| format::count(samples.unwrap_or(0))),
            ];
            entries.into_iter().chain(more.into_iter().flatten().map(Entry::text)).collect()
        });
        Content::table(&columns, rows)
    };
    let (functions, casts) = (launch.startup(), launch.casts());
    let functions = (!functions.is_empty()).then(|| {
        let rows = functions.into_iter().map(|(image, _, function)| {
            let calls = function.calls_in_brief().map_or("unknown".into(), |calls| calls.join(", "));
            let name = Entry { link: function.link(image), ..Entry::text(function.title()) };
            ([name, Entry::text(calls)], image, function.samples)
        });
        Section {
            title: "Initializers and `+load` methods".into(),
            note: Some(
                "They run one after another as their image loads. Swift's own globals are lazy.".into(),
            ),
            content: table(["Function", "Calls"], rows.collect()),
        }
    });
    let casts = (!casts.is_empty()).then(|| {
        let listed: u64 = casts.iter().map(|(_, cast)| cast.sites).sum();
        let more = launch.cast_sites().saturating_sub(listed);
        let more = (more > 0).then(|| format!(" Functions lists the other {}.", format::count(more)));
        let rows = casts.into_iter().map(|(image, cast)| {
            let name = Entry { link: Some(cast.link(image)), ..Entry::text(cast.title()) };
            ([name, Entry::text(cast.place())], image, cast.samples)
        });
        Section {
            title: "Casts that can start a scan".into(),
            note: Some(format!(
                "Where dyld has no table, the first cast of each type to each protocol scans every image.{}",
                more.unwrap_or_default()
            )),
            content: table(["Cast, or the code that casts", "In"], rows.collect()),
        }
    });
    functions.into_iter().chain(casts).collect()
}

//! What a launch costs: the images that load, the pointers that are fixed, the code that runs, and the casts that
//! start a conformance scan.

mod scan_casts;
pub mod startup;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use swiftscope_model::{FixupSection, Launch, LaunchQuery, Library, ProcessLaunch};

use self::scan_casts::scan_casts;
use super::code_order::{CertainCalls, Lists, code_order, count_pages};
use super::pages::Placement;
use super::{conformances, profile};
use crate::image::{Address, FileKind, Image};
use crate::{App, Job, Part, Result, Subject};

/// The launch of some images.
pub async fn launch(app: &App, query: &LaunchQuery, job: &Job) -> Result<ProcessLaunch> {
    let mut images = Vec::new();
    for &id in &query.images {
        let subject = Subject::new(app, id, job)?;
        // Finding casts also gives names to the functions of a stripped image.
        let casts =
            if query.most_casts > 0 { Some(scan_casts(subject, query.most_casts).await) } else { None };
        let mut launch = loading(subject).await;
        if let Some((sites, casts)) = casts {
            (launch.cast_sites, launch.casts) = (Some(sites), casts);
        }
        weigh_startup(subject, &mut launch).await;
        let traced = query.traced.as_ref().filter(|(image, _)| *image == id).map(|(_, list)| list.as_str());
        if let Some(order) = code_order(subject, Lists { traced, own: None }).await {
            (launch.code_map, launch.code_pages) = (Some(order.map(subject.image)), Some(order.pages));
        }
        images.push((id, launch));
    }
    tiny_sort::stable::sort_by_key(&mut images, |(_, it)| Reverse((it.is_at_launch(), it.all_pages())));
    Ok(ProcessLaunch { images, samples: profile::attached(app).map(|profile| profile.samples) })
}

/// What the loader does for an image. It reads the load commands, the fixups and the code of what runs early.
pub async fn loading(subject: Subject<'_>) -> Launch {
    let Subject { binary, image, .. } = subject;
    let is_this = |other: Subject<'_>| other.binary.id == binary.id;
    let in_process = || std::iter::once(subject).chain(subject.process_mates());
    let programs = in_process().filter(|other| other.image.kind == FileKind::Executable);
    let linking =
        subject.process_mates().filter(|other| other.linked_libraries().flat_map(|it| it.1).any(is_this));
    let libraries = subject.linked_libraries().map(|(library, dropped)| Library {
        name: library.name.clone(),
        weak: library.is_weak,
        image: dropped.map(|dropped| dropped.binary.origin.name.clone()),
    });
    let (size, fixups) = (image.page_size(), image.fixups());
    let fixups = binary.checked_in(Part::Launch, "the fixups", image.base, fixups);
    Launch {
        loads_before_main: programs.map(|program| program.load_order().any(is_this)).max(),
        linked_by: linking.map(|other| other.binary.origin.name.clone()).collect(),
        libraries: libraries.collect(),
        initializers: startup::with_calls(subject, startup::initializers(subject)).await,
        load_methods: startup::with_calls(subject, startup::load_methods(subject)).await,
        fixups: fixups.as_ref().map(|slots| slots.len() as u64),
        fixup_sections: fixup_sections(image, fixups.as_deref().unwrap_or_default()),
        fixup_pages: fixups
            .map(|slots| slots.chunk_by(|one, next| one.page(size) == next.page(size)).count() as u64),
        scan_pages: Placement::default().touches(&conformances::records(subject).await.0, size).len() as u64,
        cast_sites: None,
        casts: Vec::new(),
        code_pages: None,
        code_map: None,
        page_size: size.bytes(),
    }
}

fn fixup_sections(image: &Image, slots: &[Address]) -> Vec<FixupSection> {
    let mut counts = BTreeMap::<&str, u64>::new();
    for section in image.sections() {
        let before = |limit| slots.partition_point(|slot| *slot < limit) as u64;
        *counts.entry(&section.name).or_default() += before(section.end()) - before(section.address);
    }
    let held = counts.into_iter().filter(|(_, fixups)| *fixups > 0);
    let mut sections: Vec<_> =
        held.map(|(name, fixups)| FixupSection { name: name.into(), fixups }).collect();
    tiny_sort::stable::sort_by_key(&mut sections, |section| Reverse(section.fixups));
    sections
}

/// Gives each initializer and `+load` method what it is ranked by.
async fn weigh_startup(subject: Subject<'_>, launch: &mut Launch) {
    let total = launch.initializers.len() + launch.load_methods.len();
    if total == 0 {
        return;
    }
    let (bounds, profile) = (subject.bounds().await, profile::attached(subject.app));
    let mut certain = CertainCalls::new(subject.decoder(&bounds));
    for (index, function) in launch.initializers.iter_mut().chain(&mut launch.load_methods).enumerate() {
        subject.job.checkpoint("Following initializers", index as u64, total as u64).await;
        let Some(start) = function.address.map(Address) else { continue };
        function.samples = profile.as_ref().map(|it| it.image(subject.binary.id).of_function(start).samples);
        let starts = certain.below(start, &mut FxHashSet::default()).into_iter().chain([start]);
        let code: Vec<_> = starts.filter_map(|it| Some(bounds.range(bounds.starting_at(it)?))).collect();
        function.pages = function.calls.is_some().then(|| count_pages(&code, subject.image.page_size()));
    }
}

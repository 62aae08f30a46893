//! Turns the analyses of a binary into its snapshot.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use swiftscope_model::{FindingsPart, Known};

use super::gather_functions::{
    Keys, async_contexts, closure_contexts, large_frames, named_frames, small_frames,
};
use super::inventory::*;
use super::loading::Loading;
use super::saved::{REVISION, Snapshot};
use super::{findings, gather_code};
use crate::analysis::functions::{self, FunctionName};
use crate::analysis::layout::{self, Layout, Shape, Storage};
use crate::analysis::{casts, conformances};
use crate::code::Undecodable;
use crate::image::Address;
use crate::swift::conformance::Conformance;
use crate::view::heatmap::heatmap;
use crate::{Result, Subject};

/// Runs every analysis of an image.
pub(super) async fn snapshot(subject: Subject<'_>, named_frame_bytes: u64) -> Result<Snapshot> {
    let heatmap = heatmap(subject, None).await?;
    let keys = Keys::read(subject).await;
    let mut inventory = inventory(subject, FindingsPart::Code, named_frame_bytes).await;
    keys.name_small_frames(subject, &mut inventory, named_frame_bytes).await;
    let (figures, verdict) = (heatmap.grid.figures, heatmap.verdict);
    let summary = subject.binary.summary();
    let stripped = subject.image.is_stripped() && summary.names_from.is_empty();
    if !stripped && !inventory.looks_stripped() {
        inventory.sites = Some(gather_code::sites(subject).await);
    }
    let unread = super::unread::unread(subject).await;
    Ok(Snapshot {
        findings: findings::to_save(&summary.name, figures, &verdict, &inventory),
        name: summary.name,
        arch: summary.arch,
        problems: subject.binary.problems(),
        unread,
        revision: REVISION,
        stripped,
        role: summary.role,
        platform: summary.platform,
        uuid: summary.uuid,
        bytes: summary.bytes,
        has_swift: summary.has_swift,
        figures,
        verdict,
        bands: heatmap.grid.bands,
        inventory: Some(inventory),
    })
}

/// What the analyses up to that one give. Small frames are only counted: their names take longest.
pub(super) async fn inventory(
    subject: Subject<'_>,
    through: FindingsPart,
    named_frame_bytes: u64,
) -> Inventory {
    let mut inventory = Inventory::default();
    let missing = subject.missing_libraries().filter(|library| !library.is_weak);
    inventory.missing_libraries = missing.map(|library| library.file_name().into()).collect();
    inventory.conformances = (*conformance_groups(subject).await).clone();
    inventory.duplicates = duplicates(subject, &inventory.conformances).await;
    if through >= FindingsPart::Types {
        inventory.types = types(subject).await;
    }
    if through >= FindingsPart::Code {
        let functions = functions::functions(subject).await;
        let failures = functions.all.iter().filter_map(|function| function.frame.err());
        inventory.undecoded_functions = failures.filter(|it| *it != Undecodable::JumpTable).count() as u64;
        inventory.frames = named_frames(subject, named_frame_bytes).await;
        inventory.small_frames = small_frames(&functions, named_frame_bytes);
        inventory.large_frames = Some(large_frames(subject).await);
        (inventory.recursion, inventory.chains) = gather_code::stack(subject).await;
        inventory.loops = gather_code::loops(subject).await;
        inventory.async_contexts = async_contexts(subject).await;
        inventory.closure_contexts = closure_contexts(subject).await;
        inventory.casts = protocol_casts(subject).await;
        let casts = casts::casts(subject).await;
        inventory.unknown_casts =
            casts.0.iter().filter(|it| it.target.is_none() && !it.is_indirect()).count() as u64;
        inventory.launch = Some(Loading::of(subject).await);
    }
    inventory
}

async fn conformance_groups(subject: Subject<'_>) -> Rc<ByModule<ConformanceGroup>> {
    let group = async {
        let (records, attribution) =
            (conformances::records(subject).await, conformances::attribution(subject).await);
        let mut by_type = FxHashMap::<_, Vec<&str>>::default();
        // A type's conformances follow each other.
        let mut last: Option<(_, Rc<str>)> = None;
        for (index, record) in records.0.iter().enumerate() {
            subject.job.tick("Naming conformances", index, records.0.len()).await;
            let conformance = Conformance::read(subject.image, record.descriptor).ok();
            let ty = conformance.as_ref().and_then(|it| it.conforming_type().ok()?.local_descriptor());
            let known = last.take().filter(|(last, _)| ty.is_some() && *last == ty).map(|(_, name)| name);
            let name = known.unwrap_or_else(|| conformances::type_name(subject, record).into());
            last = Some((ty, Rc::clone(&name)));
            let key =
                (attribution.modules.name_of(index), conformance.is_some_and(|it| it.is_synthesized()), name);
            by_type.entry(key).or_default().push(attribution.protocols.name_of(index));
        }
        let mut by_protocols = BTreeMap::<_, Vec<String>>::new();
        for ((module, synthesized, ty), mut protocols) in by_type {
            tiny_sort::stable::sort(&mut protocols);
            by_protocols.entry((module, protocols, synthesized)).or_default().push(ty.as_ref().into());
        }
        let mut groups = ByModule::default();
        for ((module, protocols, synthesized), mut types) in by_protocols {
            tiny_sort::stable::sort(&mut types);
            let protocols = protocols.into_iter().map(Into::into).collect();
            groups.push(Some(module), ConformanceGroup { protocols, synthesized, types });
        }
        groups
    };
    subject.binary.cached(group).await
}

/// Conformances of C types are made anew in each image by design, so they are no duplicates to act on.
async fn duplicates(subject: Subject<'_>, groups: &ByModule<ConformanceGroup>) -> ByModule<Duplicates> {
    let mut duplicates = ByModule::default();
    for other in subject.process_mates() {
        subject
            .job
            .checkpoint("Looking for duplicates", other.binary.id as u64, subject.app.binaries.len() as u64)
            .await;
        let theirs = conformance_groups(other).await;
        let theirs: FxHashSet<_> = theirs.iter().flat_map(|(_, group)| group.pairs()).collect();
        for (module, groups) in &groups.0 {
            let own = groups.iter().filter(|group| !group.synthesized).flat_map(ConformanceGroup::pairs);
            let is_named = |(ty, protocol): &(&str, &str)| ![*ty, *protocol].contains(&conformances::UNKNOWN);
            let count = own.filter(|pair| is_named(pair) && theirs.contains(pair)).count() as u64;
            if count > 0 {
                duplicates.push(Some(module), Duplicates { image: other.binary.origin.name.clone(), count });
            }
        }
    }
    duplicates
}

async fn types(subject: Subject<'_>) -> ByModule<TypeEntry> {
    let mut types = ByModule::default();
    for summary in &layout::summaries(subject).await.0 {
        let entry = TypeEntry {
            name: summary.name.clone(),
            kind: summary.kind.into(),
            bytes: summary.body().size,
            at_least: summary.body().unknown.is_some(),
            modelled: summary.body().known() == Known::Modelled,
            fixed_bytes: fixed_bytes(summary.body()),
            boxed: summary.value.storage().map(|storage| storage != Storage::Inline),
            always_boxed: !summary.value.bitwise_takable || summary.value.alignment > layout::WORD,
            conforms: summary.conforms,
            noncopyable: !summary.value.copyable,
            retains: summary.value.retains,
            reordering_saves: summary.saving,
            alignment: u32::try_from(summary.body().alignment).ok().filter(|_| summary.saving > 0),
            id: Some(summary.descriptor.to_string()),
        };
        types.push(summary.module.as_deref(), entry);
    }
    let mut types = types.sorted();
    // Each object file has its own descriptor for a C type that it uses, and a debug build keeps them all.
    if let Some(imported) = types.0.get_mut(C_MODULE) {
        imported.dedup_by(|one, other| one.name == other.name);
    }
    types
}

/// For a modelled layout, the sum of its parts that rest on no model.
pub(super) fn fixed_bytes(layout: &Layout) -> Option<u64> {
    // A type may hold another many times over.
    fn sum(layout: &Layout, known: &mut FxHashMap<*const Layout, u64>) -> u64 {
        if layout.known() != Known::Modelled {
            return layout.size;
        }
        if let Some(bytes) = known.get(&std::ptr::from_ref(layout)) {
            return *bytes;
        }
        let bytes = match &layout.shape {
            Shape::Enum(shape) => {
                shape.cases.iter().flat_map(|case| &case.payload).map(|it| sum(it, known)).fold(0, u64::max)
            }
            _ => layout.fields().iter().map(|field| sum(&field.layout, known)).fold(0, u64::saturating_add),
        };
        known.insert(layout, bytes);
        bytes
    }
    (layout.known() == Known::Modelled).then(|| sum(layout, &mut FxHashMap::default()))
}

async fn protocol_casts(subject: Subject<'_>) -> ByModule<Casts> {
    let all = casts::casts(subject).await;
    let mut sites = BTreeMap::<_, (u64, Address)>::new();
    for (index, cast) in all.0.iter().enumerate() {
        subject.job.tick("Reading names", index, all.0.len()).await;
        if let Some(target) = cast.target.as_ref().filter(|target| !target.protocols.is_empty()) {
            let module = FunctionName::at(subject, cast.function).module().map(String::from);
            sites.entry((module, &target.name)).or_insert((0, cast.site)).0 += 1;
        }
    }
    let mut casts = ByModule::default();
    for ((module, target), (sites, first)) in sites {
        casts.push(module.as_deref(), Casts { target: target.clone(), sites, id: Some(first.to_string()) });
    }
    casts
}

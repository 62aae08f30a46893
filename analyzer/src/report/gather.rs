//! Turns the analyses of a binary into its snapshot.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use swiftscope_demangle::{Style, Tree};
use swiftscope_model::{FindingsPart, Known};

use super::inventory::*;
use super::loading::Loading;
use super::saved::{REVISION, Snapshot};
use super::{findings, gather_code};
use crate::analysis::frames::LARGE_FRAME;
use crate::analysis::functions::{self, Function, FunctionName, Functions};
use crate::analysis::layout::{self, Layout, Shape, Storage};
use crate::analysis::{casts, closures, conformances};
use crate::code::{Frame, Growth, Undecodable};
use crate::image::Address;
use crate::job::runs_of;
use crate::swift::conformance::Conformance;
use crate::view::heatmap::heatmap;
use crate::{Result, Subject};

/// What link-time optimization appends to a C or Objective-C name, before a number that changes with each
/// build.
const BUILD_SUFFIXES: [&str; 3] = [".llvm.", ".__uniq.", ".lto_priv."];

/// Runs every analysis of an image.
pub(super) async fn snapshot(subject: Subject<'_>, named_frame_bytes: u64) -> Result<Snapshot> {
    let heatmap = heatmap(subject, None).await?;
    let mut inventory = inventory(subject, FindingsPart::Code, named_frame_bytes).await;
    name_small_frames(subject, &mut inventory, named_frame_bytes).await;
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
        for (index, record) in records.0.iter().enumerate() {
            subject.job.tick("Naming conformances", index, records.0.len()).await;
            let synthesized =
                Conformance::read(subject.image, record.descriptor).is_ok_and(|it| it.is_synthesized());
            let key =
                (attribution.modules.name_of(index), synthesized, conformances::type_name(subject, record));
            by_type.entry(key).or_default().push(attribution.protocols.name_of(index));
        }
        let mut by_protocols = BTreeMap::<_, Vec<String>>::new();
        for ((module, synthesized, ty), mut protocols) in by_type {
            tiny_sort::stable::sort(&mut protocols);
            by_protocols.entry((module, protocols, synthesized)).or_default().push(ty);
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
fn fixed_bytes(layout: &Layout) -> Option<u64> {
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

pub(super) fn key_of(function: &FunctionName<'_>) -> Option<Key> {
    function.styled(Style::Stable).as_deref().map(key_of_name)
}

fn key_of_name(name: &str) -> Key {
    let is_suffix = |dot: &usize| BUILD_SUFFIXES.iter().any(|suffix| name[*dot..].starts_with(suffix));
    let end = memchr::memchr_iter(b'.', name.as_bytes()).find(is_suffix).unwrap_or(name.len());
    Key::of(&name[..end])
}

/// A size that belongs to the function at an address.
struct Owned {
    function: Address,
    bytes: u64,
    known: Known,
    fixed_bytes: Option<u64>,
    may_be_box: bool,
    id: String,
}

async fn with_names(subject: Subject<'_>, sizes: Vec<Owned>) -> ByModule<FunctionEntry> {
    let (mut entries, total) = (ByModule::default(), sizes.len());
    for (index, Owned { function, bytes, known, fixed_bytes, may_be_box, id }) in
        sizes.into_iter().enumerate()
    {
        subject.job.tick("Reading names", index, total).await;
        let name = FunctionName::at(subject, function);
        let entry = FunctionEntry {
            name: name.title(),
            key: key_of(&name),
            recovered: name.recovered().is_some() && name.name().is_some(),
            bytes,
            at_least: known == Known::Unknown,
            modelled: known == Known::Modelled,
            fixed_bytes,
            may_be_box,
            id: Some(id),
        };
        entries.push(name.module(), entry);
    }
    entries.sorted()
}

async fn named_frames(subject: Subject<'_>, least_bytes: u64) -> ByModule<FunctionEntry> {
    let functions = functions::functions(subject).await;
    let frames = functions.all.iter().enumerate().filter_map(|(index, function)| {
        let frame = function.frame.ok().filter(|frame| u64::from(frame.bytes) >= least_bytes)?;
        let function = functions.bounds.range(index).start;
        Some(Owned {
            function,
            bytes: frame.bytes.into(),
            known: if frame.growth == Growth::None { Known::Read } else { Known::Unknown },
            fixed_bytes: None,
            may_be_box: false,
            id: function.to_string(),
        })
    });
    with_names(subject, frames.collect()).await
}

async fn large_frames(subject: Subject<'_>) -> ByModule<FunctionEntry> {
    let (functions, rooms) = (functions::functions(subject).await, functions::run_time_rooms(subject).await);
    let frames = functions.all.iter().enumerate().filter_map(|(index, function)| {
        let (frame, function) = (function.frame.ok()?, functions.bounds.range(index).start);
        let (bytes, known) = match rooms.0.get(&index).map(|room| room.with_frame(frame.bytes)) {
            Some(whole) => (whole.value?, whole.known),
            None => {
                (frame.bytes.into(), if frame.growth == Growth::None { Known::Read } else { Known::Unknown })
            }
        };
        let owned = || Owned {
            function,
            bytes,
            known,
            fixed_bytes: None,
            may_be_box: false,
            id: function.to_string(),
        };
        (bytes >= LARGE_FRAME.into()).then(owned)
    });
    with_names(subject, frames.collect()).await
}

fn small_frame(function: &Function, below_bytes: u64) -> Option<Frame> {
    function.frame.ok().filter(|frame| u64::from(frame.bytes) < below_bytes)
}

/// How many there are of each size, without their keys.
fn small_frames(functions: &Functions, below_bytes: u64) -> Vec<SmallFrames> {
    let mut by_size = BTreeMap::<u64, SmallFrames>::new();
    for frame in functions.all.iter().filter_map(|function| small_frame(function, below_bytes)) {
        let frames = by_size.entry(frame.bytes.into()).or_default();
        frames.count += 1;
        frames.at_least += u64::from(frame.growth != Growth::None);
    }
    by_size.into_iter().map(|(bytes, frames)| SmallFrames { bytes, ..frames }).collect()
}

/// Gives the small frames their keys, and the inventory their modules.
async fn name_small_frames(subject: Subject<'_>, inventory: &mut Inventory, below_bytes: u64) {
    let functions = functions::functions(subject).await;
    let (all, bounds) = (&functions.all, &*functions.bounds);
    let (image, symbols) = (subject.image, subject.binary.names.symbols());
    let read = |(): &mut (), run: Range<usize>| {
        let (mut keys, mut modules, mut unnamed) = (Vec::new(), Vec::new(), Vec::new());
        for (index, frame) in run.filter_map(|index| Some((index, small_frame(&all[index], below_bytes)?))) {
            let start = bounds.range(index).start;
            let Some(symbol) = symbols.and_then(|symbols| symbols.first_at(start)) else {
                unnamed.push(start);
                continue;
            };
            let tree = Tree::symbol(image.unprefixed(symbol)).ok();
            let stable = tree.as_ref().map(|tree| tree.root().print(Style::Stable));
            keys.push((frame.bytes, key_of_name(stable.as_deref().unwrap_or(image.unprefixed(symbol)))));
            let module = tree.as_ref().and_then(|tree| tree.root().module());
            modules.extend(module.filter(|it| !modules.iter().any(|known| known == it)).map(String::from));
        }
        (keys, modules, unnamed)
    };
    let (mut by_size, mut modules) = (FxHashMap::<u64, Vec<Key>>::default(), BTreeSet::new());
    let take = |(keys, named, unnamed): (Vec<(u32, Key)>, Vec<String>, Vec<Address>)| {
        keys.into_iter().for_each(|(bytes, key)| by_size.entry(bytes.into()).or_default().push(key));
        modules.extend(named);
        for name in unnamed.into_iter().map(|start| FunctionName::at(subject, start)) {
            modules.extend(name.module().filter(|module| !modules.contains(*module)).map(String::from));
        }
    };
    subject.job.in_parallel("Reading names", &runs_of(all.len()), || (), read, take).await;
    for frames in &mut inventory.small_frames {
        let mut keys = by_size.remove(&frames.bytes).unwrap_or_default();
        keys.sort_unstable();
        frames.keys = keys.into_iter().flat_map(Key::digits).collect();
    }
    inventory.small_frame_modules = modules;
}

async fn async_contexts(subject: Subject<'_>) -> ByModule<FunctionEntry> {
    let sizes = functions::async_context_sizes(subject).await;
    let owned = |(function, bytes): (&Address, &u32)| Owned {
        function: *function,
        bytes: (*bytes).into(),
        known: Known::Read,
        fixed_bytes: None,
        may_be_box: false,
        id: function.to_string(),
    };
    with_names(subject, sizes.iter().map(owned).collect()).await
}

async fn closure_contexts(subject: Subject<'_>) -> ByModule<FunctionEntry> {
    let owned = |site: &closures::Site| Owned {
        function: site.function,
        bytes: site.size().value.unwrap_or(0),
        known: site.size().known,
        fixed_bytes: site
            .context
            .as_ref()
            .filter(|_| site.allocated_bytes.is_none())
            .and_then(|it| fixed_bytes(&it.whole)),
        may_be_box: site.kind != closures::Kind::Context,
        id: site.id(),
    };
    with_names(subject, closures::closures(subject).await.sites.iter().map(owned).collect()).await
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

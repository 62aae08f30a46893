//! The part of a snapshot that says what functions take: their frames and contexts, each with a key or a name.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use swiftscope_demangle::{Node, Style};
use swiftscope_model::Known;

use super::gather::fixed_bytes;
use super::inventory::{ByModule, FunctionEntry, Inventory, Key, SmallFrames};
use crate::Subject;
use crate::analysis::closures;
use crate::analysis::frames::LARGE_FRAME;
use crate::analysis::functions::{self, Function, FunctionName, Functions, RunTimeRooms};
use crate::code::{Frame, Growth};
use crate::image::Address;

/// What link-time optimization appends to a C or Objective-C name, before a number that changes with each
/// build.
const BUILD_SUFFIXES: [&str; 3] = [".llvm.", ".__uniq.", ".lto_priv."];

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

impl Owned {
    fn new(function: Address, bytes: u64, known: Known) -> Self {
        Self { function, bytes, known, fixed_bytes: None, may_be_box: false, id: function.to_string() }
    }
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

/// The frames of `least_bytes` or more: their fixed part, or with `rooms` all of them that is known.
async fn frames(
    subject: Subject<'_>,
    least_bytes: u64,
    rooms: Option<&RunTimeRooms>,
) -> ByModule<FunctionEntry> {
    let functions = functions::functions(subject).await;
    let frames = functions.all.iter().enumerate().filter_map(|(index, function)| {
        let frame = function.frame.ok()?;
        let (bytes, known) =
            match rooms.and_then(|rooms| rooms.0.get(&index)).map(|it| it.with_frame(frame.bytes)) {
                Some(whole) => (whole.value?, whole.known),
                None => (
                    frame.bytes.into(),
                    if frame.growth == Growth::None { Known::Read } else { Known::Unknown },
                ),
            };
        (bytes >= least_bytes).then(|| Owned::new(functions.bounds.range(index).start, bytes, known))
    });
    with_names(subject, frames.collect()).await
}

pub(super) async fn named_frames(subject: Subject<'_>, least_bytes: u64) -> ByModule<FunctionEntry> {
    frames(subject, least_bytes, None).await
}

pub(super) async fn large_frames(subject: Subject<'_>) -> ByModule<FunctionEntry> {
    frames(subject, LARGE_FRAME.into(), Some(&*functions::run_time_rooms(subject).await)).await
}

fn small_frame(function: &Function, below_bytes: u64) -> Option<Frame> {
    function.frame.ok().filter(|frame| u64::from(frame.bytes) < below_bytes)
}

/// How many there are of each size, without their keys.
pub(super) fn small_frames(functions: &Functions, below_bytes: u64) -> Vec<SmallFrames> {
    let mut by_size = BTreeMap::<u64, SmallFrames>::new();
    for frame in functions.all.iter().filter_map(|function| small_frame(function, below_bytes)) {
        let frames = by_size.entry(frame.bytes.into()).or_default();
        frames.count += 1;
        frames.at_least += u64::from(frame.growth != Growth::None);
    }
    by_size.into_iter().map(|(bytes, frames)| SmallFrames { bytes, ..frames }).collect()
}

/// What the symbols of functions say.
#[derive(Default)]
pub(super) struct Keys {
    /// Each with its function's position, ascending.
    keys: Vec<(u32, Key)>,
    modules: BTreeSet<String>,
}

impl Keys {
    pub async fn read(subject: Subject<'_>) -> Self {
        let read = |run: &mut Self, index: usize, symbol: &str, root: Option<Node<'_>>| {
            let stable = root.map(|root| root.print(Style::Stable));
            run.keys.push((index as u32, key_of_name(stable.as_deref().unwrap_or(symbol))));
            run.add_module(root.and_then(Node::module));
        };
        let mut all = Self::default();
        let take = |run: Self| {
            all.keys.extend(run.keys);
            all.modules.extend(run.modules);
        };
        functions::read_symbols(subject, |_| true, read, take).await;
        all
    }

    fn add_module(&mut self, module: Option<&str>) {
        self.modules.extend(module.filter(|module| !self.modules.contains(*module)).map(String::from));
    }

    /// Gives the small frames their keys, and the inventory their modules.
    pub async fn name_small_frames(
        mut self,
        subject: Subject<'_>,
        inventory: &mut Inventory,
        below_bytes: u64,
    ) {
        let functions = functions::functions(subject).await;
        let mut named = std::mem::take(&mut self.keys).into_iter().peekable();
        let mut by_size = FxHashMap::<u64, Vec<Key>>::default();
        for (index, function) in functions.all.iter().enumerate() {
            let key = named.next_if(|(next, _)| *next as usize == index);
            match (small_frame(function, below_bytes), key) {
                (Some(frame), Some((_, key))) => by_size.entry(frame.bytes.into()).or_default().push(key),
                (Some(_), None) => {
                    self.add_module(FunctionName::at(subject, functions.bounds.range(index).start).module())
                }
                (None, _) => {}
            }
        }
        for frames in &mut inventory.small_frames {
            let mut keys = by_size.remove(&frames.bytes).unwrap_or_default();
            keys.sort_unstable();
            frames.keys = keys.into_iter().flat_map(Key::digits).collect();
        }
        inventory.small_frame_modules = self.modules;
    }
}

pub(super) async fn async_contexts(subject: Subject<'_>) -> ByModule<FunctionEntry> {
    let sizes = functions::async_context_sizes(subject).await;
    let owned = |(function, bytes): (&Address, &u32)| Owned::new(*function, (*bytes).into(), Known::Read);
    with_names(subject, sizes.iter().map(owned).collect()).await
}

pub(super) async fn closure_contexts(subject: Subject<'_>) -> ByModule<FunctionEntry> {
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

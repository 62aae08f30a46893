//! `objc_msgSend`: a cache miss, the search up the hierarchy, a hit, and a swizzle.

use swiftscope_model::{Hue, Known, OptionKey, Options, RegionKind, Scene, format};

use super::Calls;
use super::machine::Machine;
use super::parts::{self, quoted};
use crate::analysis::dispatch::Pointee;
use crate::analysis::dispatch::messages::{Level, Listed};
use crate::objc::method::Side;
use crate::scene::{CellExt, SceneBuilder, cell, folded};

const SEARCHED: &str = "Classes searched";
/// Classes between the receiver and the one that answers, beyond which they are folded.
const MOST_MISSES_SHOWN: usize = 3;

/// A message, and where it is answered.
pub(super) struct Send<'a> {
    pub selector: String,
    pub side: Side,
    /// The classes that are searched, the receiver's first. Empty if the app implements it nowhere.
    pub searched: Vec<Level<'a>>,
    /// The last one's methods, and which of them answers.
    pub found: Option<(Vec<Listed<'a>>, usize)>,
}

/// Whether the runtime or an initializer sends it, rather than ordinary code.
pub(super) fn is_lifecycle(selector: &str) -> bool {
    selector.starts_with("init") || selector.starts_with('.') || ["dealloc", "load"].contains(&selector)
}

/// Every message that the app's lists answer for a receiver, with the level that answers it.
pub(super) fn answered<'a>(levels: &[Level<'a>]) -> Vec<(usize, Listed<'a>)> {
    let mut seen = rustc_hash::FxHashSet::default();
    let listed = levels.iter().enumerate().flat_map(|(depth, level)| {
        Side::BOTH.map(|side| level.methods(side)).concat().into_iter().map(move |listed| (depth, listed))
    });
    listed.filter(|(_, listed)| seen.insert(listed.signed())).collect()
}

/// What a control calls a message: class methods have a `+`.
pub fn message_label(side: Side, selector: &str) -> String {
    if side == Side::Class { format!("+{selector}") } else { selector.into() }
}

impl<'a> Send<'a> {
    /// The send that the options name, with a control for each option.
    pub fn choose(scene: &mut SceneBuilder, calls: &Calls<'a>, options: &Options) -> Option<Self> {
        let names = calls.receivers.iter().map(|level| level.name().to_owned());
        let Some(receiver) =
            calls.receivers.get(parts::choose(scene, (OptionKey::Receiver, "Receiver"), names, 0, options))
        else {
            return Some(Self {
                selector: calls.selector.clone()?,
                side: Side::Instance,
                searched: Vec::new(),
                found: None,
            });
        };
        let mut searched = receiver.clone().with_ancestors().ok()?;
        let mut answered = answered(&searched);
        answered.retain(|(_, listed)| {
            calls.selector.as_ref().is_none_or(|selector| selector == listed.method.selector)
        });
        let merit = |(depth, listed): &(usize, Listed<'_>)| {
            let is_ordinary = !is_lifecycle(listed.method.selector);
            (
                is_ordinary,
                listed.side == Side::Instance,
                searched[*depth].class.is_some(),
                (*depth).min(MOST_MISSES_SHOWN),
            )
        };
        let default = (0..answered.len()).rev().max_by_key(|index| merit(&answered[*index]))?;
        let labels = answered.iter().map(|(_, listed)| message_label(listed.side, listed.method.selector));
        let (depth, listed) =
            answered[parts::choose(scene, (OptionKey::Selector, "Selector"), labels, default, options)];
        searched.truncate(depth + 1);
        let methods = searched[depth].methods(listed.side);
        let position = methods.iter().position(|other| other.method.selector == listed.method.selector)?;
        Some(Self {
            selector: listed.method.selector.into(),
            side: listed.side,
            searched,
            found: Some((methods, position)),
        })
    }

    pub fn receiver(&self) -> &str {
        self.searched.first().map_or("some class", Level::name)
    }

    pub fn code(&self) -> Pointee<'a> {
        self.found.as_ref().map_or(Pointee::Unknown, |(methods, position)| methods[*position].code)
    }

    /// `-[Screen draw]`.
    pub fn method_name(&self, selector: &str) -> String {
        format!("{}[{} {selector}]", self.side.sign(), self.searched.last().map_or("?", Level::name))
    }

    /// The name and code that a swizzle puts in its place: a method of the same list with the same types.
    pub fn replacement(&self) -> Option<(String, Pointee<'a>)> {
        let (methods, position) = self.found.as_ref()?;
        let own = &methods[*position];
        let fits = |other: &&Listed<'_>| {
            other.method.types == own.method.types
                && other.code != own.code
                && !is_lifecycle(other.method.selector)
        };
        methods.iter().find(fits).map(|other| (self.method_name(other.method.selector), other.code))
    }

    /// Shows what a swizzle puts in its place, and gives that function's address.
    pub fn show_replacement(&self, scene: &mut SceneBuilder) -> String {
        if let Some((name, code)) = self.replacement() {
            parts::function(scene, "replacement", Some(&name), code);
            return parts::whereabouts(code);
        }
        let entry = cell("replacement.entry", "new code", Hue::Code).known(Known::Modelled);
        scene.block("replacement", "code", "a replacement", [entry]).known = Known::Modelled;
        "new code".into()
    }
}

pub(super) fn scene(calls: &Calls<'_>, options: &Options) -> Option<Scene> {
    let mut scene = SceneBuilder::new("A message send");
    let send = Send::choose(&mut scene, calls, options)?;
    let machine = Machine(calls.subject.image.arch);
    let reference = calls.selectors.0.get(send.selector.as_str()).and_then(|selector| selector.reference);
    let bucket = format!("bucket{}", machine.bucket(reference.map_or(0, |reference| reference.0 / 8)));
    let (selector, receiver) = (quoted(&send.selector), quoted(send.receiver()));
    let entry = set_stage(&mut scene, &send, machine);

    scene.touch("line1");
    let loaded = reference.map(|reference| format!(", loaded from `{reference}`")).unwrap_or_default();
    scene.step(
        "send",
        format!("The caller passes `objc_msgSend` the receiver and the selector {selector}{loaded}."),
    );

    scene.point("receiver.isa", "cache");
    scene.touch("receiver.isa");
    let class = if send.side == Side::Class { "metaclass" } else { "class" };
    scene.step(
        "load-class",
        format!("The receiver's first word leads to its {class}, which has a cache of methods."),
    );

    scene.touch(&bucket);
    scene.step("miss", "The selector's address picks a bucket. It is empty: a cache miss.");

    search(&mut scene, &send, &entry);

    let fill = |scene: &mut SceneBuilder| {
        scene.transfer(&entry, &bucket);
        if let Some(bucket) = scene.cell_mut(&bucket) {
            (bucket.label, bucket.hue) = (send.selector.clone(), Hue::Code);
        }
    };
    fill(&mut scene);
    let whose = if send.searched.is_empty() { "the receiver's class".into() } else { receiver };
    scene.step("fill", format!("The answer goes into the cache of {whose}, whichever class had the method."));

    parts::enter(&mut scene, &entry, "method");
    scene.step("jump", "`objc_msgSend` jumps to the code, with the arguments untouched.");

    scene.unpoint(&entry);
    scene.touch("line1");
    scene.touch(&bucket);
    parts::enter(&mut scene, &bucket, "method");
    scene.step("hit", "The next send finds the selector in its bucket, and searches no list.");

    let replacement = send.show_replacement(&mut scene);
    scene.unpoint(&bucket);
    scene.set(&entry, replacement);
    if let Some(entry) = scene.cell_mut(&entry) {
        entry.known = Known::Modelled;
    }
    scene.point(&entry, "replacement");
    scene.step("swizzle", "A swizzle: `method_setImplementation` puts other code in the method's entry.");

    show_empty_cache(&mut scene, &send, machine);
    scene.touch(&bucket);
    scene.step("flush", "The runtime empties the caches that could hold the old answer.");

    scene.unpoint(&entry);
    scene.touch("line1");
    fill(&mut scene);
    scene.count(SEARCHED, send.searched.len().max(1) as u64);
    parts::enter(&mut scene, &bucket, "replacement");
    scene.step("swizzled", "The very same send misses, searches again, and now runs the other code.");
    Some(scene.finish())
}

/// Gives the id of the cell that answers.
fn set_stage(scene: &mut SceneBuilder, send: &Send<'_>, machine: Machine) -> String {
    scene.note("The method lists are this binary's. The receiver, the cache and the swizzle are modelled: selectors get their addresses, and so their buckets, at run time.");
    scene.region("caller", RegionKind::Listing, "Caller", 0);
    scene.region("heap", RegionKind::Heap, "Run time", 0);
    scene.region("lists", RegionKind::Binary, "Method lists", 1);
    scene.region("code", RegionKind::Binary, "Code", 2);
    parts::listing(
        scene,
        "",
        [machine.load_from(machine.arguments()[1], &send.selector), machine.call("objc_msgSend", false)],
    );
    let title = match send.side {
        _ if send.searched.is_empty() => "the receiver".into(),
        Side::Instance => format!("{} instance", send.receiver()),
        Side::Class => format!("{} class", send.receiver()),
    };
    let isa = cell("receiver.isa", "isa", Hue::Metadata).at(0).bytes(8).known(Known::Modelled);
    scene.block("receiver", "heap", title, [isa]).known = Known::Modelled;
    show_empty_cache(scene, send, machine);
    scene.count(SEARCHED, 0);

    let Some(((methods, position), (answering, missing))) =
        send.found.as_ref().zip(send.searched.split_last())
    else {
        let entry = cell("answer.0", &send.selector, Hue::Code).value("unknown").known(Known::Unknown);
        scene.block("answer", "lists", "a class outside this image", [entry]).known = Known::Unknown;
        parts::function(scene, "method", Some(&send.selector), Pointee::Unknown);
        return "answer.0".into();
    };
    for (depth, level) in missing.iter().enumerate().take(MOST_MISSES_SHOWN) {
        let count = format::counted(level.methods(send.side).len() as u64, "method");
        scene.block(
            &format!("level{depth}"),
            "lists",
            level.name(),
            [cell(format!("level{depth}.methods"), count, Hue::Metadata)],
        );
    }
    if missing.len() > MOST_MISSES_SHOWN {
        scene.block(
            "skipped",
            "lists",
            "",
            [folded("skipped.methods", missing.len() - MOST_MISSES_SHOWN, "ancestor", Hue::Metadata)],
        );
    }
    let cells = parts::window("answer", (methods.len(), "method"), (*position, 1), |id, index| {
        cell(id, methods[index].method.selector, Hue::Code).value(parts::whereabouts(methods[index].code))
    });
    scene.block("answer", "lists", answering.name(), cells);
    parts::function(scene, "method", Some(&send.method_name(&send.selector)), send.code());
    format!("answer.{position}")
}

fn show_empty_cache(scene: &mut SceneBuilder, send: &Send<'_>, machine: Machine) {
    let bucket = |index| {
        cell(format!("bucket{index}"), "empty", Hue::Padding)
            .margin(format!("{index}"))
            .known(Known::Modelled)
    };
    let title =
        if send.searched.is_empty() { "its cache".into() } else { format!("{} cache", send.receiver()) };
    scene.block("cache", "heap", title, (0..machine.first_cache_size()).map(bucket)).known = Known::Modelled;
}

fn search(scene: &mut SceneBuilder, send: &Send<'_>, entry: &str) {
    let selector = quoted(&send.selector);
    let missing = send.searched.split_last().map_or(&[][..], |(_, missing)| missing);
    for (depth, level) in missing.iter().enumerate().take(MOST_MISSES_SHOWN) {
        scene.set(&format!("level{depth}.methods"), "no match");
        scene.count(SEARCHED, 1);
        scene.step(
            "search",
            format!("{} has no {selector}, so the search goes on to its superclass.", quoted(level.name())),
        );
    }
    if missing.len() > MOST_MISSES_SHOWN {
        scene.set("skipped.methods", "no match");
        scene.count(SEARCHED, (missing.len() - MOST_MISSES_SHOWN) as u64);
        scene.step("search", "Nor do the next superclasses.");
    }
    scene.touch(entry);
    scene.count(SEARCHED, 1);
    let category = send.found.as_ref().and_then(|(methods, position)| methods[*position].category);
    scene.step(
        "found",
        match (send.searched.last(), category) {
            (None, _) => format!(
                "The runtime searches the class and its superclasses. No class in this image has {selector}."
            ),
            (Some(level), Some(_)) => format!(
                "{} has {selector}, from a category, whose methods come ahead of the class's own.",
                quoted(level.name())
            ),
            (Some(level), None) => format!("The method list of {} has {selector}.", quoted(level.name())),
        },
    );
}

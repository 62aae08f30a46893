//! `objc_msgSend`: a cache miss, the search up the hierarchy, a hit, and a swizzle.

use swiftscope_model::{Arch, Hue, Known, OptionKey, RegionKind, format};

use super::site::{Shape, Site};
use super::{Calls, caller};
use crate::analysis::dispatch::Pointee;
use crate::analysis::dispatch::messages::{Level, Listed};
use crate::objc::cache;
use crate::objc::method::Side;
use crate::scene::parts::{self, row};
use crate::scene::{SceneBuilder, block, cell, code};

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
    pub fn choose(stage: &mut SceneBuilder, calls: &Calls<'a>) -> Option<Self> {
        let names = calls.receivers.iter().map(|level| level.name().to_owned());
        let Some(receiver) =
            calls.receivers.get(caller::choose(stage, (OptionKey::Receiver, "Receiver"), names, 0))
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
            answered[caller::choose(stage, (OptionKey::Selector, "Selector"), labels, default)];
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

    /// Shows what a swizzle puts in its place, a method of the same list and types, and gives that one's address.
    pub fn show_replacement(&self, stage: &mut SceneBuilder) -> String {
        let other = self.found.as_ref().and_then(|(methods, position)| {
            let own = &methods[*position];
            let mut others =
                methods.iter().filter(|other| other.code != own.code && !is_lifecycle(other.method.selector));
            others.find(|other| other.method.types == own.method.types)
        });
        let Some(other) = other else {
            stage.place(
                "code",
                parts::function("replacement", "a replacement", "new code", Known::Modelled, None),
            );
            return "new code".into();
        };
        caller::function(stage, "replacement", Some(&self.method_name(other.method.selector)), other.code);
        caller::location(other.code)
    }

    /// The classes that are searched in vain.
    fn misses(&self) -> &[Level<'a>] {
        &self.searched[..self.searched.len().saturating_sub(1)]
    }

    fn show_empty_cache(&self, stage: &mut SceneBuilder, arch: Arch) {
        let buckets =
            (0..cache::first_size(arch)).map(|at| cell(at, "empty", Hue::Padding).margin(at.to_string()));
        let title =
            if self.searched.is_empty() { "its cache".into() } else { format!("{} cache", self.receiver()) };
        stage.place("heap", block("cache", title, Known::Modelled).cells(buckets));
    }

    /// Shows the method lists and the method, and gives the id of the cell that answers.
    fn show_lists(&self, stage: &mut SceneBuilder) -> String {
        let Some(((methods, position), answering)) = self.found.as_ref().zip(self.searched.last()) else {
            let entry = cell(0, &self.selector, Hue::Code).value("unknown");
            stage.place("lists", block("answer", "a class outside this image", Known::Unknown).cell(entry));
            caller::function(stage, "method", Some(&self.selector), Pointee::Unknown);
            return row("answer", 0);
        };
        for (depth, level) in self.misses().iter().enumerate().take(MOST_MISSES_SHOWN) {
            let count =
                cell(0, format::counted(level.methods(self.side).len() as u64, "method"), Hue::Metadata);
            stage.place("lists", block(&format!("level{depth}"), level.name(), Known::Read).cell(count));
        }
        let skipped = self.misses().len().saturating_sub(MOST_MISSES_SHOWN);
        if let Some(skipped) = parts::folded(0, skipped, "ancestor", Hue::Metadata) {
            stage.place("lists", block("skipped", "", Known::Read).cell(skipped));
        }
        let entries = parts::table((methods.len(), "method", Hue::Code), (*position, 1), |index| {
            cell(index, methods[index].method.selector, Hue::Code)
                .value(caller::location(methods[index].code))
        });
        stage.place("lists", block("answer", answering.name(), Known::Read).cells(entries));
        caller::function(stage, "method", Some(&self.method_name(&self.selector)), self.code());
        row("answer", position)
    }

    fn search(&self, stage: &mut SceneBuilder, entry: &str) {
        let selector = code(&self.selector);
        for (depth, level) in self.misses().iter().enumerate().take(MOST_MISSES_SHOWN) {
            stage.set(&format!("level{depth}.0"), "no match").count(SEARCHED, 1);
            step!(stage, "search" => "{} has no {selector}, so the search goes on to its superclass.",
                code(level.name()));
        }
        if let skipped @ 1.. = self.misses().len().saturating_sub(MOST_MISSES_SHOWN) {
            stage.set("skipped.0", "no match").count(SEARCHED, skipped as u64);
            stage.step("search", "Nor do the next superclasses.");
        }
        stage.touch(entry).count(SEARCHED, 1);
        let category = self.found.as_ref().and_then(|(methods, position)| methods[*position].category);
        match self.searched.last().map(|level| code(level.name())) {
            None => {
                step!(stage, "found" => "The runtime searches the class and its superclasses. No class in \
                    this image has {selector}.")
            }
            Some(class) if category.is_some() => {
                step!(stage, "found" => "{class} has {selector}, from a category, whose methods come ahead \
                    of the class's own.")
            }
            Some(class) => step!(stage, "found" => "The method list of {class} has {selector}."),
        }
    }
}

pub(super) fn play(stage: &mut SceneBuilder, calls: &Calls<'_>) -> Option<()> {
    let (send, assembly, arch) = (Send::choose(stage, calls)?, calls.assembly(), calls.subject.image.arch);
    let reference = calls.selectors.0.get(send.selector.as_str()).and_then(|selector| selector.reference);
    let bucket = row("cache", cache::first_bucket(arch, reference.map_or(0, |reference| reference.0 / 8)));
    stage.title("A message send");
    stage.note(
        "The receiver, the cache and the swizzle are modelled: a selector gets its bucket at run time.",
    );
    stage.region("caller", RegionKind::Instructions, "Caller", 0).region(
        "heap",
        RegionKind::Heap,
        "Run time",
        0,
    );
    stage.region("lists", RegionKind::Binary, "Method lists", 1).region(
        "code",
        RegionKind::Binary,
        "Code",
        2,
    );
    let lines =
        [assembly.load_from(&assembly.argument(1), &send.selector), assembly.call("objc_msgSend", false)];
    let site = Site::choose(stage, calls, calls.sites.of_selector(&send.selector), Shape::Message);
    caller::lines(stage, calls, site.as_ref(), "", lines);
    let (kind, class) = if send.side == Side::Class { ("class", "metaclass") } else { ("instance", "class") };
    let (title, whose) = match send.searched.is_empty() {
        true => ("the receiver".into(), "the receiver's class".into()),
        false => (format!("{} {kind}", send.receiver()), code(send.receiver())),
    };
    stage.place("heap", block("receiver", title, Known::Modelled).cell(parts::isa(None))).count(SEARCHED, 0);
    send.show_empty_cache(stage, arch);
    let entry = send.show_lists(stage);
    let loaded = reference.map(|reference| format!(", loaded from `{reference}`")).unwrap_or_default();
    step!(stage.touch("line.1"), "send" => "The caller passes `objc_msgSend` the receiver and the selector \
        {}{loaded}.", code(&send.selector));

    stage.point("receiver.isa", "cache").touch("receiver.isa");
    step!(stage, "load-class" => "The receiver's first word leads to its {class}, which has a cache of \
        methods.");
    stage.touch(&bucket).step("miss", "The selector's address picks a bucket. It is empty: a cache miss.");
    send.search(stage, &entry);

    let fill = |stage: &mut SceneBuilder| {
        stage
            .copy(&entry, &bucket)
            .edit(&bucket, |it| (it.label, it.hue) = (send.selector.clone(), Hue::Code));
    };
    fill(stage);
    step!(stage, "fill" => "The answer goes into the cache of {whose}, whichever class had the method.");

    caller::enter(stage, &entry, "method");
    stage.step("jump", "`objc_msgSend` jumps to the code, with the arguments untouched.");

    caller::enter(stage.unpoint(&entry).touch("line.1").touch(&bucket), &bucket, "method");
    stage.step("hit", "The next send finds the selector in its bucket, and searches no list.");

    let replacement = send.show_replacement(stage);
    stage.unpoint(&bucket).set(&entry, replacement).edit(&entry, |entry| entry.known = Known::Modelled);
    stage.point(&entry, "replacement");
    stage.step("swizzle", "A swizzle: `method_setImplementation` puts other code in the method's entry.");

    send.show_empty_cache(stage, arch);
    stage.touch(&bucket).step("flush", "The runtime empties the caches that could hold the old answer.");

    fill(stage.unpoint(&entry).touch("line.1").count(SEARCHED, send.searched.len().max(1) as u64));
    caller::enter(stage, &bucket, "replacement");
    stage.step("swizzled", "The very same send misses, searches again, and now runs the other code.");
    Some(())
}

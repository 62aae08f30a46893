//! Names as people type them: without modules, with sugar, through a typealias, or in the wrong case.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use swiftscope_model::format;

use super::{Declaration, system};
use crate::image::Pointer;
use crate::swift::conformance::{Conformance, TypeReference};
use crate::swift::context::{self, C_MODULE, without_module};
use crate::swift::sections::SwiftSection;
use crate::{Error, Result, Subject};

const MOST_SUGGESTIONS: usize = 5;

/// The typealiases of the system's libraries, which leave no trace in a binary.
const ALIASES: [(&str, &str); 12] = [
    ("Codable", "Swift.Decodable & Swift.Encodable"),
    ("CountableRange", "Swift.Range"),
    ("CountableClosedRange", "Swift.ClosedRange"),
    ("Float32", "Swift.Float"),
    ("Float64", "Swift.Double"),
    ("CInt", "Swift.Int32"),
    ("CChar", "Swift.Int8"),
    ("UnicodeScalar", "Swift.Unicode.Scalar"),
    ("TimeInterval", "Swift.Double"),
    ("CGFloat", "CoreGraphics.CGFloat"),
    ("Decimal", "__C.NSDecimal"),
    ("NSRange", "__C._NSRange"),
];

/// Modules that names in a binary spell otherwise.
const RENAMED_MODULES: [(&str, &str); 2] = [("_Concurrency.", "Swift."), ("SwiftUICore.", "SwiftUI.")];

/// What a typed name means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    /// `Module.Outer.Type`
    pub name: String,
    /// Where it is described, if the app has that.
    pub declaration: Option<Declaration>,
}

/// Qualified names, each with its declaration if the app has that.
type Names = BTreeMap<String, Option<Declaration>>;

/// Every type and protocol that the images of a process declare or mention.
#[derive(Default)]
struct Vocabulary {
    types: Names,
    protocols: Names,
}

impl Subject<'_> {
    /// The type that someone means by `Item`, `Shop.Item`, `[Item]` or `TimeInterval`.
    pub async fn find_type(self, typed: &str) -> Result<Found> {
        let vocabulary = self.vocabulary().await;
        let name = bare(typed);
        let found = choose(&name, &vocabulary.types, system::types(), "type");
        match (found, alias(&name)) {
            (Ok(None), Some(meant)) => {
                Ok(Found { name: meant.into(), declaration: self.declaration_named(meant) })
            }
            (found, _) => found?.ok_or_else(|| missing(&name, &vocabulary.types, "type")),
        }
    }

    /// The protocols that someone means by `Priced`, `any Codable` or `Hashable & Priced`. Never empty.
    pub async fn find_protocols(self, typed: &str) -> Result<Vec<Found>> {
        let vocabulary = self.vocabulary().await;
        let mut protocols = Vec::new();
        for name in typed.split('&').map(bare) {
            match (choose(&name, &vocabulary.protocols, system::protocols(), "protocol")?, alias(&name)) {
                (Some(found), _) => protocols.push(found),
                (None, Some(meant)) if system::protocols().any(|known| meant.starts_with(known)) => {
                    let found =
                        |name: &str| Found { name: name.into(), declaration: self.declaration_named(name) };
                    protocols.extend(meant.split(" & ").map(found));
                }
                (None, _) => return Err(missing(&name, &vocabulary.protocols, "Swift protocol")),
            }
        }
        Ok(protocols)
    }

    async fn vocabulary(self) -> Rc<Vocabulary> {
        let read = async {
            let mut vocabulary = Vocabulary::default();
            for image in self.search_order() {
                vocabulary.add_declared(image).await;
            }
            for image in self.search_order() {
                vocabulary.add_mentioned(image).await;
            }
            vocabulary
        };
        self.binary.cached(read).await
    }
}

impl Vocabulary {
    async fn add_declared(&mut self, Subject { binary, job, .. }: Subject<'_>) {
        let tables = [
            (&mut self.types, binary.type_descriptors()),
            (&mut self.protocols, binary.protocol_descriptors()),
        ];
        for (names, descriptors) in tables {
            for (index, &descriptor) in descriptors.iter().enumerate() {
                job.tick("Reading type names", index, descriptors.len()).await;
                if let Ok(name) = binary.type_name(descriptor) {
                    // An image has a descriptor for each C type that it uses, but declares none of them.
                    let is_own = context::module_of(&binary.image, descriptor) != Ok(Some(C_MODULE));
                    names
                        .entry(name)
                        .or_insert(is_own.then_some(Declaration { image: binary.id, descriptor }));
                }
            }
        }
    }

    async fn add_mentioned(&mut self, Subject { binary, image, job, .. }: Subject<'_>) {
        let mut symbols: FxHashSet<&str> = image.bound_imports().collect();
        let records: Vec<_> = SwiftSection::Conformances.records(image).into_iter().flatten().collect();
        for (index, mut record) in records.iter().copied().enumerate() {
            job.tick("Reading conformances", index, records.len()).await;
            let Ok(conformance) = record.required_relative().and_then(|at| Conformance::read(image, at))
            else {
                continue;
            };
            symbols.extend(conformance.protocol().ok().and_then(Pointer::import));
            match conformance.conforming_type() {
                Ok(TypeReference::Descriptor(pointer)) => symbols.extend(pointer.import()),
                Ok(class) => self.mention_type(class.name(image).ok().flatten()),
                Err(_) => {}
            }
        }
        for symbol in symbols {
            if symbol.ends_with("Mp") {
                self.protocols.entry(context::imported_name(symbol)).or_default();
            } else if symbol.ends_with("Mn") || symbol.starts_with("OBJC_CLASS_$_") {
                self.mention_type(Some(context::imported_name(symbol)));
            }
        }
        let classes = binary.objc_records();
        classes.class_names().for_each(|name| self.mention_type(Some(name.into())));
    }

    fn mention_type(&mut self, name: Option<String>) {
        if let Some(name) = name {
            self.types.entry(name).or_default();
        }
    }
}

/// The name alone: without `any`, `.self`, quotes, sugar or generic arguments.
fn bare(typed: &str) -> String {
    let is_wrapping = |character: char| character.is_whitespace() || "`'\"\u{feff}".contains(character);
    let mut name = typed.trim_matches(is_wrapping);
    name = name.strip_suffix(".self").unwrap_or(name);
    if name.ends_with(['?', '!']) {
        return "Swift.Optional".into();
    }
    name = name.trim_start_matches('(');
    while name.matches(')').count() > name.matches('(').count() {
        name = name.strip_suffix(')').unwrap_or_default();
    }
    name = ["any ", "some "].into_iter().find_map(|word| name.strip_prefix(word)).unwrap_or(name).trim();

    let (mut outside, mut depth, mut has_key) = (String::new(), 0_u32, false);
    for character in name.chars() {
        match character {
            '<' | '[' => depth += 1,
            '>' | ']' => depth = depth.saturating_sub(1),
            ':' if depth == 1 => has_key = true,
            _ if depth == 0 => outside.push(character),
            _ => {}
        }
    }
    if name.starts_with('[') {
        outside.insert_str(0, if has_key { "Swift.Dictionary" } else { "Swift.Array" });
    }
    let renamed = RENAMED_MODULES
        .iter()
        .find_map(|(written, own)| Some(format!("{own}{}", outside.strip_prefix(written)?)));
    renamed.unwrap_or(outside)
}

fn alias(name: &str) -> Option<&'static str> {
    let last = name.rsplit('.').next()?;
    ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(last)).map(|(_, meant)| *meant)
}

/// How well a qualified name fits what was typed, if at all: the lower the better.
fn distance(typed: &str, qualified: &str) -> Option<u8> {
    let fit = |same: fn(&str, &str) -> bool| {
        let tail = qualified
            .len()
            .checked_sub(typed.len() + 1)
            .and_then(|dot| qualified.get(dot..)?.strip_prefix('.'));
        // `UIKit.UIView` is `__C.UIView` in a binary.
        let is_imported =
            qualified.strip_prefix("__C.").is_some_and(|name| same(name, without_module(typed)));
        let fits = [
            same(qualified, typed),
            same(without_module(qualified), typed),
            tail.is_some_and(|tail| same(tail, typed)),
            is_imported,
        ];
        fits.into_iter().zip(0..).find_map(|(fits, distance)| fits.then_some(distance))
    };
    fit(|one, other| one == other).or_else(|| Some(fit(str::eq_ignore_ascii_case)? + 4))
}

/// The name that fits best. At one distance, those that the app mentions come before the rest of the system's.
fn choose(
    typed: &str,
    names: &Names,
    system: impl Iterator<Item = &'static str>,
    noun: &str,
) -> Result<Option<Found>> {
    let mentioned = names.keys().map(|name| (name.as_str(), false));
    let unmentioned =
        system.filter(|name| !names.contains_key(*name)).map(|name| -> (&str, _) { (name, true) });
    let fitting = mentioned
        .chain(unmentioned)
        .filter_map(|(name, is_far)| Some(((distance(typed, name)?, is_far), name)));
    let mut fitting: Vec<_> = fitting.collect();
    tiny_sort::stable::sort(&mut fitting);
    let best: Vec<_> =
        fitting.iter().take_while(|(rank, _)| *rank == fitting[0].0).map(|(_, name)| *name).collect();
    match best[..] {
        [] => Ok(None),
        [name] => Ok(Some(Found { name: name.into(), declaration: names.get(name).copied().flatten() })),
        _ => Err(Error::Refused(format!(
            "{} are called “{typed}”. Say which: {}",
            format::counted(best.len() as u64, noun),
            some_of(&best)
        ))),
    }
}

fn missing(typed: &str, names: &Names, noun: &str) -> Error {
    let last = |name: &str| name.rsplit('.').next().unwrap_or_default().to_lowercase();
    let start: String = last(typed).chars().take(4).collect();
    let is_near = |name: &&str| !start.is_empty() && last(name).starts_with(&start);
    let near: Vec<_> = names.keys().map(String::as_str).filter(is_near).collect();
    let advice = if near.is_empty() { String::new() } else { format!(". Similar names: {}", some_of(&near)) };
    Error::Refused(format!(
        "this app declares and mentions no {noun} called “{}”{advice}",
        format::shorten(typed, 80)
    ))
}

fn some_of(names: &[&str]) -> String {
    let more = if names.len() > MOST_SUGGESTIONS { ", …" } else { "" };
    format!("{}{more}", names[..names.len().min(MOST_SUGGESTIONS)].join(", "))
}

//! An inventory's types, frames and contexts in the one form that comparisons and budgets use.

use swiftscope_model::{ChangeKind, ListKind};

use super::inventory::{FunctionEntry, Inventory, Key, SmallFrames, TypeEntry};
use crate::analysis::conformances::UNKNOWN;

/// The things that have a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Measure {
    Type,
    Frame,
    AsyncContext,
    ClosureContext,
}

impl Measure {
    /// All of them.
    pub const ALL: [Self; 4] = [Self::Type, Self::Frame, Self::AsyncContext, Self::ClosureContext];

    /// What one is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Type => "type",
            Self::Frame => "frame",
            Self::AsyncContext => "async context",
            Self::ClosureContext => "closure context",
        }
    }

    /// The kind of a change to one.
    pub fn change_kind(self) -> ChangeKind {
        match self {
            Self::Type => ChangeKind::Type,
            Self::Frame => ChangeKind::Frame,
            Self::AsyncContext => ChangeKind::AsyncContext,
            Self::ClosureContext => ChangeKind::ClosureContext,
        }
    }

    /// The list that has them.
    pub fn list(self) -> ListKind {
        match self {
            Self::Type => ListKind::Types,
            Self::Frame | Self::AsyncContext => ListKind::Functions,
            Self::ClosureContext => ListKind::Closures,
        }
    }
}

/// Any thing that has a size, as comparisons and budgets see it.
#[derive(Clone, Copy, Debug)]
pub struct Measured<'a> {
    /// What matches it between builds; none for a function without a symbol.
    pub key: Option<Key>,
    /// None for a small frame.
    pub name: Option<&'a str>,
    /// The name of its image.
    pub image: &'a str,
    /// Its module, or `(unknown)`.
    pub module: &'a str,
    /// Its size.
    pub bytes: u64,
    /// Whether that is only a lower bound.
    pub at_least: bool,
    /// If its size is modelled, the part of it that the binary fixes.
    pub fixed_bytes: Option<u64>,
    /// Whether an existential boxes it, for a type of which that is known.
    pub boxed: Option<bool>,
    /// Its id in its list, while the binary is open.
    pub id: Option<&'a str>,
}

impl Inventory {
    /// The things of one sort that are kept by name, given the name of their image.
    pub fn named<'a>(&'a self, image: &'a str, measure: Measure) -> Vec<Measured<'a>> {
        let functions = match measure {
            Measure::Type => return self.types.iter().map(|entry| Measured::of_type(image, entry)).collect(),
            Measure::Frame => &self.frames,
            Measure::AsyncContext => &self.async_contexts,
            Measure::ClosureContext => &self.closure_contexts,
        };
        functions.iter().map(|entry| Measured::of_function(image, entry)).collect()
    }

    /// The other things of that sort, which only frames have.
    pub fn small_frames_of(&self, measure: Measure) -> &[SmallFrames] {
        if measure == Measure::Frame { &self.small_frames } else { &[] }
    }

    /// Those that are kept by name, and the small frames that have a key.
    pub fn matchable<'a>(&'a self, image: &'a str, measure: Measure) -> Vec<Measured<'a>> {
        let mut things = self.named(image, measure);
        for frames in self.small_frames_of(measure) {
            let keys = frames.keys.as_bytes().chunks(Key::LENGTH);
            things.extend(keys.map(|key| Measured::small_frame(image, frames.bytes, Key::parse(key))));
        }
        things
    }
}

impl<'a> Measured<'a> {
    /// A frame that is not kept by name.
    pub fn small_frame(image: &'a str, bytes: u64, key: Option<Key>) -> Self {
        Self {
            key,
            name: None,
            image,
            module: UNKNOWN,
            bytes,
            at_least: false,
            fixed_bytes: None,
            boxed: None,
            id: None,
        }
    }

    /// The same without what rests on a model.
    pub fn fixed_part(self) -> Self {
        self.fixed_bytes.map_or(self, |bytes| Self { bytes, at_least: true, fixed_bytes: None, ..self })
    }

    fn of_type(image: &'a str, (module, entry): (&'a str, &'a TypeEntry)) -> Self {
        let TypeEntry { ref name, bytes, at_least, fixed_bytes, boxed, ref id, .. } = *entry;
        let key = Some(Key::of(&format!("{module} {name}")));
        Self { key, name: Some(name), image, module, bytes, at_least, fixed_bytes, boxed, id: id.as_deref() }
    }

    fn of_function(image: &'a str, (module, entry): (&'a str, &'a FunctionEntry)) -> Self {
        let FunctionEntry { ref name, key, bytes, at_least, fixed_bytes, ref id, .. } = *entry;
        Self {
            key,
            name: Some(name),
            image,
            module,
            bytes,
            at_least,
            fixed_bytes,
            boxed: None,
            id: id.as_deref(),
        }
    }
}

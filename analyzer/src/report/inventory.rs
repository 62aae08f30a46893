//! The names and sizes that a snapshot keeps of an image. These types are the saved report's format.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use swiftscope_model::ChangeKind;

pub use super::key::Key;
use super::loading::Loading;
use crate::analysis::conformances::UNKNOWN;

/// Smaller frames are kept by key alone. They are most of an app's functions, and none overflows a stack.
pub const NAMED_FRAME_BYTES: u64 = 256;

/// A smaller turn of recursion fits a secondary thread's stack over 500 times.
pub const LARGE_TURN_BYTES: u64 = 1 << 10;

/// The module that imported C and Objective-C types are said to be in.
pub const C_MODULE: &str = "__C";

/// What findings, comparisons and budgets are worked out from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    /// Every conformance, by the module that declares it.
    pub conformances: ByModule<ConformanceGroup>,
    /// Those that another image of the same process has too.
    pub duplicates: ByModule<Duplicates>,
    /// Every type.
    pub types: ByModule<TypeEntry>,
    /// The frames that are kept by name.
    pub frames: ByModule<FunctionEntry>,
    /// The frames that are large with the room that they take at run time. None if the first release read it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub large_frames: Option<ByModule<FunctionEntry>>,
    /// All other frames, by size.
    pub small_frames: Vec<SmallFrames>,
    /// Their modules, of which some may have nothing else.
    #[serde(default, skip_serializing_if = "is_default")]
    pub small_frame_modules: BTreeSet<String>,
    /// The cycles of direct calls, by the module of their largest frame.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recursion: ByModule<Recursion>,
    /// The deep chains of direct calls, by the module of their first function.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chains: ByModule<DeepChain>,
    /// The functions that have costly sites in loops.
    #[serde(default, skip_serializing_if = "is_default")]
    pub loops: ByModule<Loops>,
    /// The functions that have costly sites. None if the build is stripped, or the first release read it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sites: Option<ByModule<Sites>>,
    /// How many functions could not be decoded.
    pub undecoded_functions: u64,
    /// Every async function.
    pub async_contexts: ByModule<FunctionEntry>,
    /// Every site that allocates a closure's context or a box, under the name of its function.
    pub closure_contexts: ByModule<FunctionEntry>,
    /// The casts to protocols, by the module of the function that casts.
    pub casts: ByModule<Casts>,
    /// How many casts are to a type that the code does not show.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unknown_casts: u64,
    /// The app's own libraries that the image links, and that were not there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub missing_libraries: Vec<String>,
    /// What the loader does for it. None if the first release read it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launch: Option<Loading>,
}

/// Functions of which each calls the next, and the last the first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Recursion {
    /// Their names, the largest frame first.
    pub functions: Vec<String>,
    /// The keys of those that have a symbol.
    #[serde(default)]
    pub keys: Vec<Key>,
    /// What one turn takes.
    pub bytes: u64,
    /// Whether that is only a lower bound.
    pub at_least: bool,
    /// The row of the first, while its binary is open.
    #[serde(skip)]
    pub id: Option<String>,
}

/// Functions of which each calls the next, and whose frames take much of a stack together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DeepChain {
    /// The first of them.
    pub name: String,
    /// What they take.
    pub bytes: u64,
    /// Whether that is only a lower bound.
    pub at_least: bool,
    /// How many they are.
    pub frames: u64,
    /// The one with the largest frame.
    pub largest: String,
    /// That frame.
    pub largest_bytes: u64,
    /// The row of the first, while its binary is open.
    #[serde(skip)]
    pub id: Option<String>,
}

/// How many costly sites the loops of a function have.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Loops {
    /// The function as source would write it.
    pub name: String,
    /// Whether that comes from the metadata.
    #[serde(skip_serializing_if = "is_default")]
    pub recovered: bool,
    /// These box a value for an existential, or call a function that does.
    #[serde(skip_serializing_if = "is_default")]
    pub boxes: u32,
    /// To a protocol.
    #[serde(skip_serializing_if = "is_default")]
    pub casts: u32,
    /// Through a witness table.
    #[serde(skip_serializing_if = "is_default")]
    pub witness_calls: u32,
    /// Of any other object of a fixed size.
    #[serde(skip_serializing_if = "is_default")]
    pub allocations: u32,
    /// The first of its boxes, casts and witness calls, while the binary is open.
    #[serde(skip)]
    pub existential_id: Option<String>,
    /// The first of its allocations.
    #[serde(skip)]
    pub allocation_id: Option<String>,
}

/// How many costly sites of each kind a function has.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Sites {
    /// The function as source would write it.
    pub name: String,
    /// What matches it between builds.
    pub key: Key,
    /// On the heap.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allocations: u32,
    /// To any type.
    #[serde(default, skip_serializing_if = "is_default")]
    pub casts: u32,
    /// Through a table, a message, a closure or another pointer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dynamic_calls: u32,
    /// These copy, move and destroy values whose layout the code does not know.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value_witness_calls: u32,
    /// Those in loops that [`Loops`] counts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_loops: u32,
    /// Whether it may have more, so that it cannot be compared.
    #[serde(default, skip_serializing_if = "is_default")]
    pub uncounted: bool,
    /// Its id in the list of functions, while the binary is open.
    #[serde(skip)]
    pub id: Option<String>,
}

impl Sites {
    /// Each count, with the kind of a change to it.
    pub fn by_kind(&self) -> [(ChangeKind, u32); 5] {
        [
            (ChangeKind::LoopSite, self.in_loops),
            (ChangeKind::Allocation, self.allocations),
            (ChangeKind::Cast, self.casts),
            (ChangeKind::DynamicCall, self.dynamic_calls),
            (ChangeKind::ValueWitnessCall, self.value_witness_calls),
        ]
    }
}

/// Things under the name of their module, or under `(unknown)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ByModule<T>(pub BTreeMap<String, Vec<T>>);

impl<T> Default for ByModule<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> ByModule<T> {
    /// Adds a thing.
    pub fn push(&mut self, module: Option<&str>, thing: T) {
        self.0.entry(module.unwrap_or(UNKNOWN).into()).or_default().push(thing);
    }

    /// The things in these modules, or in all if there are none, each with its module.
    pub fn within<'a>(&'a self, modules: &'a [String]) -> impl Iterator<Item = (&'a str, &'a T)> {
        let kept = self.0.iter().filter(|(module, _)| modules.is_empty() || modules.contains(module));
        kept.flat_map(|(module, things)| things.iter().map(move |thing| (module.as_str(), thing)))
    }

    /// All things, each with its module.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.within(&[])
    }

    /// In an order that no relink changes, so that a report in a repository has small diffs.
    pub(super) fn sorted(mut self) -> Self
    where
        T: Ord,
    {
        self.0.values_mut().for_each(|things| tiny_sort::stable::sort(things));
        self
    }
}

/// A module's name, unless it is the stand-in for none.
pub fn known_module(module: &str) -> Option<String> {
    (module != UNKNOWN).then(|| module.into())
}

/// Types that each conform to the same protocols.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConformanceGroup {
    /// The protocols.
    pub protocols: Vec<String>,
    /// Whether the compiler made these for imported C types, as it does in every image that needs them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub synthesized: bool,
    /// The types.
    pub types: Vec<String>,
}

impl ConformanceGroup {
    /// How many conformances it stands for.
    pub fn count(&self) -> u64 {
        self.protocols.len() as u64 * self.types.len() as u64
    }

    /// Each as its type and its protocol.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.types.iter().flat_map(|ty| self.protocols.iter().map(move |protocol| (&**ty, &**protocol)))
    }
}

/// Conformances of one module that another image has too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Duplicates {
    /// The other image.
    pub image: String,
    /// How many.
    pub count: u64,
}

/// A struct, enum, class or actor.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TypeEntry {
    /// `Module.Outer.Type`.
    pub name: String,
    /// Its keyword.
    pub kind: String,
    /// The size of a value, or of a class's object.
    pub bytes: u64,
    /// Whether that is only a lower bound.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at_least: bool,
    /// Whether it rests on a size that we hold for a system type, and that the binary does not confirm.
    #[serde(default, skip_serializing_if = "is_default")]
    pub modelled: bool,
    /// If it does, the part of the size that the binary fixes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fixed_bytes: Option<u64>,
    /// Whether an existential boxes it, if that is known.
    pub boxed: Option<bool>,
    /// Whether it would be boxed at any size, for its alignment or because it cannot be moved bit by bit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub always_boxed: bool,
    /// Whether the image declares a conformance for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conforms: bool,
    /// Whether it is `~Copyable`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub noncopyable: bool,
    /// How many references a copy of a value retains, of those that are known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retains: u64,
    /// How many bytes another order of its fields would save.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reordering_saves: u64,
    /// What its size is rounded up to in an array. Kept only where reordering saves something.
    #[serde(default, skip_serializing_if = "is_default")]
    pub alignment: Option<u32>,
    /// Its id in the list of types, while the binary is open.
    #[serde(skip)]
    pub id: Option<String>,
}

impl TypeEntry {
    /// Whether it is a struct or an enum.
    pub fn is_value(&self) -> bool {
        matches!(&*self.kind, "struct" | "enum")
    }
}

/// A frame or a context, and the function that it belongs to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FunctionEntry {
    /// The function as source would write it, or else its address.
    pub name: String,
    /// None if the function has no symbol.
    pub key: Option<Key>,
    /// Whether its name comes from the metadata instead.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recovered: bool,
    /// The size.
    pub bytes: u64,
    /// Whether that is only a lower bound.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at_least: bool,
    /// Whether it rests on a size that we hold for a system type, and that the binary does not confirm.
    #[serde(default, skip_serializing_if = "is_default")]
    pub modelled: bool,
    /// If it does, the part of the size that the binary fixes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fixed_bytes: Option<u64>,
    /// For a closure's context: whether it is, or may be, the box of one value instead.
    #[serde(default, skip_serializing_if = "is_default")]
    pub may_be_box: bool,
    /// Its id in its list, while the binary is open.
    #[serde(skip)]
    pub id: Option<String>,
}

/// The functions whose frames have one size and are not kept by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SmallFrames {
    /// That size.
    pub bytes: u64,
    /// How many they are.
    pub count: u64,
    /// How many of them take more stack at run time.
    pub at_least: u64,
    /// The [`Key`]s of those that have a symbol, end to end.
    pub keys: String,
}

impl SmallFrames {
    /// How many of them have no symbol.
    pub fn unnamed(&self) -> u64 {
        self.count.saturating_sub((self.keys.len() / Key::LENGTH) as u64)
    }
}

/// The sites in one module that cast to one type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Casts {
    /// The type.
    pub target: String,
    /// How many sites.
    pub sites: u64,
    /// The id of the first of them, while the binary is open.
    #[serde(skip)]
    pub id: Option<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Inventory {
    /// How many conformances each module declares.
    pub fn conformances_by_module(&self) -> impl Iterator<Item = (&str, u64)> {
        let modules = self.conformances.0.iter();
        modules.map(|(module, groups)| (module.as_str(), groups.iter().map(ConformanceGroup::count).sum()))
    }

    /// Whether far more functions lack a symbol than the compiler's own helpers, which never have one.
    pub(super) fn looks_stripped(&self) -> bool {
        let (all, unnamed) = self.small_frames.iter().fold((0_u64, 0_u64), |(all, unnamed), frames| {
            (all.saturating_add(frames.count), unnamed.saturating_add(frames.unnamed()))
        });
        unnamed > all / 4
    }

    /// Every module that has something here, some more than once.
    pub fn modules(&self) -> impl Iterator<Item = &str> {
        let functions = [&self.frames, &self.async_contexts, &self.closure_contexts];
        let functions = functions.into_iter().flat_map(|entries| entries.0.keys());
        let names = self.conformances.0.keys().chain(self.types.0.keys()).chain(self.casts.0.keys());
        names
            .chain(functions)
            .chain(&self.small_frame_modules)
            .map(String::as_str)
            .filter(|module| *module != UNKNOWN)
    }
}

/// A name without the module that stands beside it.
pub fn local_name<'a>(module: &str, name: &'a str) -> &'a str {
    name.strip_prefix(module).and_then(|rest| rest.strip_prefix('.')).unwrap_or(name)
}

//! The table of types that system libraries declare, and whose records are therefore not in an app.
//!
//! It is three text files: `standard.txt` and `modelled.txt`, written by hand, and `sdk.txt`, which
//! `scripts/read-sdk-types` writes. A section starts with
//!
//! ```text
//! [MODULE | apple or all | frozen or modelled | the versions that it holds for | its source]
//! ```
//!
//! and each line is a name, a [`Kind`], and the fields or cases as `NAME:TYPE`. A type is one of:
//!
//! | Notation | Meaning |
//! |---|---|
//! | `Name`, `Name<T,U>` | A line of the same module, of `Swift`, or of the module that it starts with |
//! | `$0`, `$0.Index` | A generic argument, outermost first, or an associated type of it |
//! | `T?`, `(T,U)` | An optional, a tuple |
//! | `i1` to `i128`, `f16` to `f64`, `pointer`, `metatype`, `closure` | What they say |
//! | `object`, `foreign`, `unmanaged<T>` | A reference to a Swift object, to any object, and without a count |
//! | `any`, `any<P>`, `class-any` | `Any`, an existential, and a class-bound one with one witness table |
//! | `continuation`, `executor`, `job` | The builtin types of concurrency |

use std::str::FromStr;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

const FILES: [&str; 3] =
    [include_str!("standard.txt"), include_str!("modelled.txt"), include_str!("sdk.txt")];

/// What a line of the table describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    /// A struct whose fields are worth showing.
    Struct,
    /// An enum that the compiler packs. The cases with a payload come first.
    Enum,
    /// An enum whose payloads depend on its generic arguments, so that the runtime lays it out.
    OpenEnum,
    /// An enum without payloads; its one member is the number of its cases.
    Tag,
    /// A struct that is shown as one piece of data.
    Plain,
    /// The same, as a string.
    Text,
    /// The same, as a copy-on-write collection.
    Buffer,
    /// The same, as a wrapper around a box.
    Box,
    /// The same, as a wrapper around an object.
    Object,
    /// An associated type, named `TYPE/NAME`.
    Alias,
    /// A protocol that admits any type.
    Protocol,
    /// A protocol that admits only classes.
    ClassProtocol,
    /// A protocol that leaves no trace at run time.
    Marker,
}

/// What the lines of a section rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    /// Whether the layouts are part of the ABI. If not, they are a model of some versions.
    pub is_frozen: bool,
    /// The versions that they hold for.
    pub holds_for: &'static str,
    /// Where they were read.
    pub origin: &'static str,
}

/// A line of the table.
pub struct Entry {
    /// What it describes.
    pub kind: Kind,
    /// The module of its section.
    pub module: &'static str,
    /// What it rests on.
    pub source: Source,
    is_apple_only: bool,
    members: &'static str,
}

impl Entry {
    /// The name and the type of each field or case. A case without payload has no type.
    pub fn members(&self) -> impl Iterator<Item = (&'static str, Option<&'static str>)> + use<> {
        self.members
            .split_whitespace()
            .map(|word| word.split_once(':').map_or((word, None), |(name, ty)| (name, Some(ty))))
    }

    /// Whether it describes a protocol.
    pub fn is_protocol(&self) -> bool {
        matches!(self.kind, Kind::Protocol | Kind::ClassProtocol | Kind::Marker)
    }
}

#[derive(Default)]
struct Table {
    /// A line for Apple's platforms comes before one for all.
    entries: FxHashMap<String, Vec<Entry>>,
    modules: FxHashSet<&'static str>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    let mut section = Vec::new();
    for line in lines() {
        match line.strip_prefix('[') {
            Some(heading) => section = heading.trim_end_matches(']').split(" | ").collect(),
            None => _ = table.add(&section, line),
        }
    }
    table
});

fn lines() -> impl Iterator<Item = &'static str> {
    FILES.into_iter().flat_map(str::lines).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

impl Table {
    fn add(&mut self, section: &[&'static str], line: &'static str) -> Option<()> {
        let &[module, platforms @ ("apple" | "all"), trust @ ("frozen" | "modelled"), holds_for, origin] =
            section
        else {
            return None;
        };
        let mut words = line.splitn(3, ' ');
        let (name, kind) = (words.next()?, Kind::from_str(words.next()?).ok()?);
        self.modules.insert(module);
        self.entries.entry(format!("{module}.{name}")).or_default().push(Entry {
            kind,
            module,
            source: Source { is_frozen: trust == "frozen", holds_for, origin },
            is_apple_only: platforms == "apple",
            members: words.next().unwrap_or_default(),
        });
        Some(())
    }
}

/// The line for `Module.Type`, on Apple's platforms or elsewhere.
pub fn entry(name: &str, is_apple: bool) -> Option<&'static Entry> {
    TABLE.entries.get(name)?.iter().find(|entry| is_apple || !entry.is_apple_only)
}

/// Whether the table has types of that module.
pub fn has_module(module: &str) -> bool {
    TABLE.modules.contains(module)
}

/// The qualified name that a line of `module` means by `name`.
pub fn qualify(name: &str, module: &str) -> String {
    let (own, standard) = (format!("{module}.{name}"), format!("Swift.{name}"));
    match name.split_once('.') {
        _ if TABLE.entries.contains_key(&own) => own,
        _ if TABLE.entries.contains_key(&standard) => standard,
        Some((first, _)) if has_module(first) => name.into(),
        _ => own,
    }
}

/// The qualified names of its types.
pub fn types() -> impl Iterator<Item = &'static str> {
    names(|entry| !entry.is_protocol() && entry.kind != Kind::Alias)
}

/// The qualified names of its protocols.
pub fn protocols() -> impl Iterator<Item = &'static str> {
    names(Entry::is_protocol)
}

fn names(is_wanted: fn(&Entry) -> bool) -> impl Iterator<Item = &'static str> {
    TABLE.entries.iter().filter(move |(_, entries)| is_wanted(&entries[0])).map(|(name, _)| name.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_read_once() {
        let entries = TABLE.entries.values().flatten().count();
        assert_eq!(lines().filter(|line| !line.starts_with('[')).count(), entries);
        let mut repeated: Vec<_> =
            TABLE.entries.iter().filter(|(_, lines)| lines.len() > 1).map(|it| it.0).collect();
        repeated.sort();
        assert_eq!(repeated, ["Swift.Array", "Swift.ArraySlice"]);
    }
}

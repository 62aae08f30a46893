//! The table of system types whose layout is part of the ABI.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::abi::Abi;

/// What a line of the table describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EntryKind {
    /// A struct whose fields are worth showing.
    Struct,
    Enum,
    /// The rest are structs that are shown as one piece: data,
    Plain,
    /// a string,
    Text,
    /// a copy-on-write collection,
    Buffer,
    /// a wrapper around a box,
    Box,
    /// or a wrapper around an object.
    Object,
    /// An associated type.
    Alias,
    ClassProtocol,
    Marker,
}

/// A line of the table.
pub(super) struct Entry {
    pub kind: EntryKind,
    /// Names and mangled types. A case without payload has no type.
    pub members: Vec<(&'static str, Option<&'static str>)>,
}

static TABLE: LazyLock<FxHashMap<&str, Entry>> =
    LazyLock::new(|| include_str!("standard.txt").lines().filter_map(parse).collect());

fn parse(line: &'static str) -> Option<(&'static str, Entry)> {
    let mut words = line.split_whitespace();
    let name = words.next().filter(|&name| name != "#")?;
    let kind = match words.next()? {
        "struct" => EntryKind::Struct,
        "enum" => EntryKind::Enum,
        "plain" => EntryKind::Plain,
        "text" => EntryKind::Text,
        "buffer" => EntryKind::Buffer,
        "box" => EntryKind::Box,
        "object" => EntryKind::Object,
        "alias" => EntryKind::Alias,
        "class-protocol" => EntryKind::ClassProtocol,
        "marker" => EntryKind::Marker,
        _ => return None,
    };
    let member =
        |word: &'static str| word.split_once(':').map_or((word, None), |(name, ty)| (name, Some(ty)));
    Some((name, Entry { kind, members: words.map(member).collect() }))
}

/// The line for `Module.Type`.
pub(super) fn entry(name: &str, abi: Abi) -> Option<&'static Entry> {
    let apple = abi.apple.then(|| TABLE.get(format!("{name}@apple").as_str()));
    apple.flatten().or_else(|| TABLE.get(name))
}

/// How many lanes `Swift.SIMD4` and its like have.
pub(super) fn simd_lanes(name: &str) -> Option<u32> {
    name.strip_prefix("Swift.SIMD")?.parse::<u8>().ok().map(u32::from)
}

#[cfg(test)]
mod tests {
    use swiftscope_demangle::{Resolved, Tree};

    use super::*;

    #[test]
    fn every_line_parses() {
        let lines = include_str!("standard.txt").lines();
        assert_eq!(lines.filter(|line| !line.is_empty() && !line.starts_with('#')).count(), TABLE.len());
        for mangled in TABLE.values().flat_map(|entry| &entry.members).filter_map(|member| member.1) {
            assert!(Tree::type_name(mangled.as_bytes(), |_| Resolved::Unresolved).is_ok(), "{mangled}");
        }
    }
}

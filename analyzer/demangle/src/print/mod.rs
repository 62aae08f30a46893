//! Trees as text.

use crate::Node;

/// How to print a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    /// As `swift-demangle --compact` prints it.
    Full,
    /// As source reads: `Dog.speak()`, `[String: Int]`, `closure #1 in Store.load(_:)`.
    Simplified,
    /// Full, without private discriminators and suffixes such as `.llvm.123`, for matching two builds.
    Stable,
}

pub(crate) fn print(node: Node<'_>, _style: Style) -> String {
    node.text().unwrap_or_default().to_owned()
}

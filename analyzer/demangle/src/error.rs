//! Why a name could not be read.

/// Why a name could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The name has none of Swift's prefixes.
    #[error("not a Swift name")]
    NotSwift,
    /// The name breaks the grammar, or uses a part of it that is newer than this crate.
    #[error("malformed Swift name at byte {position}")]
    Malformed {
        /// How far the parser came, counted from the end of the prefix.
        position: usize,
    },
    /// The name is over the limit on depth, nodes or text.
    #[error("the Swift name is too large or too deeply nested")]
    TooComplex,
}

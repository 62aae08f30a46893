//! How values lie in memory: read from static metadata where the file has it, else computed by the ABI's rules.
//!
//! [`Layouts`] lays out any type that an image names, and [`summaries`] has a row for each that it defines.

mod abi;
mod aggregate;
mod catalog;
mod class;
mod conformers;
mod engine;
mod enums;
mod existential;
mod generics;
mod nominal;
mod parts;
mod resolve;
mod run_time;
mod spare_bits;
mod standard;
mod summary;
mod types;
mod value;

pub use aggregate::Aggregate;
pub use class::Instance;
pub use conformers::{Conformers, Conforms};
pub use engine::Layouts;
pub use enums::{Case, EnumShape};
pub use existential::{Container, ExistentialShape};
pub use parts::{Content, Part};
pub use run_time::RunTimePart;
pub use spare_bits::SpareBits;
pub use summary::{Summaries, TypeSummary, summaries};
pub use types::{Declaration, Protocol, ProtocolKind};
pub use value::{
    BoxReason, Field, INLINE_BUFFER, Layout, OBJECT_HEADER, Referent, Shape, Storage, Unknown, WORD,
};

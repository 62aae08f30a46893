//! How values lie in memory: read from static metadata where the file has it, else computed by the ABI's rules.
//!
//! [`Layouts`] lays out any type that an image names, and [`summaries`] has a row for each that it defines.

mod abi;
mod aggregate;
mod catalog;
mod class;
mod conformers;
mod debug_only;
mod engine;
mod enums;
mod existential;
mod generics;
mod listed;
mod nominal;
mod parts;
mod proven;
mod resolve;
mod run_time;
mod spare_bits;
mod summary;
mod types;
mod value;

use crate::link::Declaration;
pub use aggregate::Aggregate;
pub use class::Instance;
pub use conformers::{Conformers, Conforms};
pub use debug_only::{DebugOnlyTypes, debug_only_types};
pub use engine::Layouts;
pub use enums::{Case, EnumShape};
pub use existential::{Container, ExistentialShape};
pub use parts::{Content, Part};
pub use run_time::RunTimePart;
pub use spare_bits::SpareBits;
pub use summary::{Summaries, TypeSummary, summaries};
pub use types::{Protocol, ProtocolKind};
pub use value::{BoxReason, Field, Layout, Model, Referent, Shape, Storage, Unknown};

pub use crate::swift::sizes::{INLINE_BUFFER, OBJECT_HEADER, WORD};

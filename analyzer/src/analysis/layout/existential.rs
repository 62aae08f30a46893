//! The shapes of `any P`.

use super::abi::{Abi, Objects};
use super::{Aggregate, INLINE_BUFFER, Layout, Protocol, ProtocolKind, Referent, Shape, Unknown, WORD};

/// How an existential holds its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// A three-word buffer, then the value's metadata.
    Opaque,
    /// One reference, since the object knows its own type.
    Class,
    /// One reference to a box, which holds the metadata and the witness table too.
    Error,
}

/// The words of an existential.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExistentialShape {
    /// What comes first.
    pub container: Container,
    /// How many pointers to witness tables follow.
    pub tables: u64,
}

impl ExistentialShape {
    /// The shape for a composition of protocols, or the protocol that leaves it open.
    pub fn of(protocols: &[Protocol], class_bound: bool) -> Result<Self, Unknown> {
        let has = |kind| protocols.iter().any(|protocol| protocol.kind == Some(kind));
        let class_bound = class_bound || has(ProtocolKind::ClassBound) || has(ProtocolKind::ObjC);
        let has_table =
            |protocol: &&Protocol| !matches!(protocol.kind, Some(ProtocolKind::ObjC | ProtocolKind::Marker));
        let with_tables: Vec<_> = protocols.iter().filter(has_table).collect();
        let tables = with_tables.len() as u64;
        if class_bound {
            Ok(Self { container: Container::Class, tables })
        } else if let Some(external) = protocols.iter().find(|protocol| protocol.kind.is_none()) {
            Err(Unknown::ExternalProtocol(external.name.clone()))
        } else if matches!(with_tables[..], [only] if &*only.name == "Swift.Error") {
            Ok(Self { container: Container::Error, tables: 0 })
        } else {
            Ok(Self { container: Container::Opaque, tables })
        }
    }

    /// The size of the existential.
    pub fn size(self) -> u64 {
        let first = if self.container == Container::Opaque { INLINE_BUFFER + WORD } else { WORD };
        first + self.tables * WORD
    }

    pub(super) fn layout(self, abi: Abi, objects: Objects) -> Layout {
        let first = match self.container {
            Container::Class => abi.reference(objects, Referent::Object),
            Container::Error => abi.reference(Objects::Native, Referent::Box),
            Container::Opaque => {
                let mut words = Aggregate::after(&Layout::plain(INLINE_BUFFER, WORD));
                words.push(None, false, abi.metadata().into());
                Layout { retains: 1, retains_vary: true, loadable: false, ..words.finish() }
            }
        };
        Layout { shape: Shape::Existential(self), ..abi.with_tables(first, self.tables) }
    }
}

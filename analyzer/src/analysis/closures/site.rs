//! One place in the code that allocates a context or a box.

use std::rc::Rc;

use serde::Serialize;
use swiftscope_model::{Figure, ImageId, Known, Link, ListKind, Unit};

use super::{Context, ValueUse, is_box};
use crate::analysis::layout::{Content, Field, Layout, OBJECT_HEADER, Part, Referent, Shape, WORD};
use crate::image::Address;
use crate::swift::capture::HeapMetadata;

const UNDESCRIBED: &str = "its metadata has no capture descriptor";

/// What a site allocates. A box and a context with one capture have the same records: only their use differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The context of an escaping closure.
    Context,
    /// The box of a captured `var`, or of a `weak` capture.
    Box,
    /// The box of a value that does not fit an existential's buffer.
    Existential,
    /// One of those, or the box of an indirect enum case: the code does not show which.
    Either,
}

impl Kind {
    /// What lists call it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Context => "context",
            Self::Box => "variable’s box",
            Self::Existential => "existential’s box",
            Self::Either => "box or context",
        }
    }
}

/// A site that allocates a context or a box.
#[derive(Clone, Debug)]
pub struct Site {
    /// Where its function starts.
    pub function: Address,
    /// The call: of `swift_allocObject`, or of the merged or outlined code that calls it.
    pub address: Address,
    /// Tells apart the allocations that one call of shared code makes.
    pub ordinal: u32,
    /// The record that it allocates with.
    pub metadata: HeapMetadata,
    /// What it allocates.
    pub kind: Kind,
    /// The size that it asks for, if that is a constant.
    pub allocated_bytes: Option<u64>,
    /// False if `address` only forms the metadata's address, whose way to the call could not be followed.
    pub is_traced: bool,
    /// The merged function that allocates for it.
    pub helper: Option<Address>,
    /// The code that the object is the context of, if the function shows the pair.
    pub code: Option<Address>,
    /// What the function does with that pair.
    pub value_use: Option<ValueUse>,
    /// Its layout, if it has a capture descriptor.
    pub context: Option<Rc<Context>>,
    /// The metadata of a context of the same function that captures this box.
    pub held_by: Option<Address>,
    /// The type in a box, if a context that captures the box or the existential that holds it states one.
    pub variable: Option<Rc<Layout>>,
}

impl Site {
    /// Its row's id.
    pub fn id(&self) -> String {
        match self.ordinal {
            0 => self.address.to_string(),
            ordinal => format!("{}.{ordinal}", self.address),
        }
    }

    /// A link to its row.
    pub fn link(&self, image: ImageId) -> Link {
        Link::to(image, ListKind::Closures, self.id())
    }

    /// What it holds after its header and bindings.
    pub fn captures(&self) -> &[Field] {
        self.context.as_deref().map_or(&[], Context::captures)
    }

    /// Its bytes from the header on, as far as they are described.
    pub fn parts(&self) -> Vec<Part> {
        let mut parts = vec![
            Part::fixed("metadata", 0, WORD, Content::Metadata),
            Part::fixed("reference counts", WORD, WORD, Content::Counts),
        ];
        match &self.context {
            Some(context) => parts.extend(context.parts()),
            None => parts.push(Part {
                size: self.allocated_bytes.map(|bytes| bytes.saturating_sub(OBJECT_HEADER)),
                known: Known::Unknown,
                ..Part::fixed("captures", OBJECT_HEADER, 0, Content::Opaque)
            }),
        }
        if let (Some(variable), Some(last)) = (&self.variable, parts.last_mut()) {
            last.content = Content::Value(Rc::clone(variable), true);
        }
        parts
    }

    /// The layout of a capture. For a box, the variable's own type wins over that of a shared record.
    pub fn layout_of<'a>(&'a self, capture: &'a Field) -> &'a Rc<Layout> {
        self.variable.as_ref().unwrap_or(&capture.layout)
    }

    /// Whether it captures the box of a `var`.
    pub fn captures_box(&self) -> bool {
        self.captures().iter().any(|capture| is_box(&capture.layout))
    }

    /// Whether the type may be another box's: boxes of one reference share a record, as do trivial ones of one size.
    pub fn may_share_record(&self) -> bool {
        let is_shared = |only: &Field| match only.layout.shape {
            Shape::Reference(referent) => {
                !matches!(referent, Referent::Weak | Referent::Unowned | Referent::Text | Referent::Context)
            }
            _ => only.layout.retains == 0 && only.layout.hidden_retains.is_none(),
        };
        let only = self.context.as_ref().and_then(|context| context.only_capture());
        self.kind != Kind::Context && self.variable.is_none() && only.is_some_and(is_shared)
    }

    /// Its size, header included: what the code asks for, or else what the rules give.
    pub fn size(&self) -> Figure {
        match (self.allocated_bytes, &self.context) {
            (Some(bytes), _) => Figure::bytes(bytes, Known::Read),
            (None, Some(context)) => match &context.whole.unknown {
                Some(why) => Figure::unknown(Unit::Bytes, Some(context.whole.size), why.to_string()),
                None => context.whole.figure(context.whole.size),
            },
            (None, None) => Figure::unknown(Unit::Bytes, Some(OBJECT_HEADER), UNDESCRIBED),
        }
    }

    /// The most references that it keeps alive.
    pub fn references(&self) -> Figure {
        match &self.context {
            Some(context) => context.whole.retains_figure(),
            None => Figure::unknown(Unit::Count, None, UNDESCRIBED),
        }
    }

    /// How many values it captures.
    pub fn capture_count(&self) -> Figure {
        match &self.context {
            Some(context) => Figure::count(context.captures().len() as u64, Known::Read),
            None => Figure::unknown(Unit::Count, None, UNDESCRIBED),
        }
    }
}

//! Which part of a type made the compiler leave its layout to the runtime.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Layout, Layouts, Shape, TypeSummary, Unknown};
use crate::swift::metadata::ValueWitnesses;
use crate::swift::type_descriptor::{Initialization, TypeDescriptor};

/// The first part of a type whose size the compiler did not know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunTimePart {
    /// The name of its type.
    pub name: Rc<str>,
    /// Its position among the type's own fields; none for a superclass or a payload.
    pub field: Option<usize>,
    /// Whether a generic argument decides it, rather than another library.
    pub is_generic: bool,
}

impl Layouts<'_> {
    /// None if the compiler knew the whole layout, even where this app alone does not tell it.
    pub fn run_time_part(&self, summary: &TypeSummary) -> Option<RunTimePart> {
        let (image, body) = (self.subject.image, summary.body());
        let descriptor = TypeDescriptor::read(image, summary.descriptor).ok()?;
        let is_generic = matches!(body.unknown, Some(Unknown::Generic(_)));
        let part = |layout: &Layout, field| RunTimePart { name: layout.name.clone(), field, is_generic };
        if let Some(superclass) = summary.instance.as_ref().and_then(|instance| instance.superclass.as_ref())
            && (superclass.layout.is_outside() || descriptor.class()?.resilient_superclass.is_some())
        {
            return Some(part(&superclass.layout, None));
        }
        let is_unfinished = match descriptor.initialization {
            Initialization::Singleton { metadata } if summary.instance.is_none() => {
                ValueWitnesses::of(image, metadata?).ok()?.is_none()
            }
            Initialization::Singleton { .. } => body.is_outside(),
            _ => is_generic,
        };
        if !is_unfinished || matches!(body.unknown, Some(Unknown::NoReflection(_) | Unknown::Unreadable(_))) {
            return None;
        }
        let mut seen = FxHashSet::default();
        let (index, inner) =
            inline_parts(body).enumerate().find(|(_, inner)| self.can_change(inner, &mut seen))?;
        Some(part(inner, (!body.fields().is_empty()).then_some(index)))
    }

    /// Whether a value holds, inline, a type of unknown size or one that another image may change.
    fn can_change(&self, layout: &Layout, seen: &mut FxHashSet<*const Layout>) -> bool {
        let is_foreign = layout.declaration.is_some_and(|found| found.image != self.subject.binary.id);
        layout.is_outside()
            || is_foreign && !matches!(layout.shape, Shape::Reference(_))
            || seen.insert(layout) && inline_parts(layout).any(|inner| self.can_change(inner, seen))
    }
}

impl Layout {
    /// Whether its size is unknown or modelled, and so not in the app.
    fn is_outside(&self) -> bool {
        self.unknown.is_some() || !self.modelled.is_empty()
    }
}

fn inline_parts(layout: &Layout) -> impl Iterator<Item = &Layout> {
    let cases = if let Shape::Enum(shape) = &layout.shape { &shape.cases[..] } else { &[] };
    let fields = layout.fields().iter().map(|field| &*field.layout);
    fields.chain(cases.iter().filter_map(|case| case.payload.as_deref()))
}

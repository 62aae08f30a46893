//! The objects on the heap at one moment, with what each holds.

use std::collections::VecDeque;

use swiftscope_demangle::Type;
use swiftscope_model::Hue;

use super::Replay;
use super::happening::{is_object, is_storage};
use super::standard::Elements;
use super::value::{Form, Holds, MOST_FIELDS, Part, Reader, Target, Value};
use crate::analysis::closures::{Kind, capture_names};
use crate::run::types::Field;
use crate::run::{Object, ObjectKind, Outcome};
use crate::swift::capture::CaptureDescriptor;
use crate::swift::mangled;
use crate::swift::sizes::{OBJECT_HEADER, WORD};

const MOST_OBJECTS: usize = 6;
/// How many objects are counted beyond those.
const MOST_COUNTED: usize = 1000;
/// Where a context's metadata has its capture descriptor.
const DESCRIPTOR_IN_METADATA: u64 = 16;

/// An object with its contents.
#[derive(Clone, Debug)]
pub struct Contents {
    pub object: Object,
    pub title: String,
    /// What a sentence calls it, after “a” or “the”.
    pub noun: String,
    pub parts: Vec<Part>,
}

/// The objects that are drawn, oldest first, and how many more there are.
#[derive(Default)]
pub struct Heap {
    pub objects: Vec<Contents>,
    pub more: usize,
    /// Whether there are more still than were counted.
    pub is_cut: bool,
}

impl Reader<'_> {
    /// The objects at the `touched` addresses, those that the roots lead to, and then the newest others.
    /// Storage that nothing drawn leads to, such as that of `print`'s arguments, is left out.
    pub(super) fn heap(&mut self, replay: &Replay, touched: &[u64], roots: Vec<Target>) -> Heap {
        let live = self.machine.objects().rev().take(MOST_COUNTED + MOST_OBJECTS + 1);
        let live: Vec<_> = live.filter(|object| is_object(object.kind) && !is_storage(object.kind)).collect();
        let bare = |address| Target { address, holds: Holds::Described };
        let (mut queue, mut found) = (VecDeque::from(roots), Vec::<Contents>::new());
        let mut others = touched.iter().copied().chain(live.iter().map(|object| object.address));
        let mut owed = touched.len().min(MOST_OBJECTS / 2);
        while found.len() < MOST_OBJECTS {
            // A root says more of an object than its address does, so what was touched waits for the last places.
            let next = (found.len() + owed < MOST_OBJECTS).then(|| queue.pop_front()).flatten();
            let Some(target) = next.or_else(|| {
                owed = owed.saturating_sub(1);
                others.next().map(bare)
            }) else {
                break;
            };
            let object = self.machine.object_at(target.address).filter(|object| is_object(object.kind));
            if let Some(object) = object.filter(|new| found.iter().all(|old| old.object.serial != new.serial))
            {
                let contents = self.contents(replay, object, target);
                queue.extend(contents.parts.iter().flat_map(|part| part.value.targets.clone()));
                found.push(contents);
            }
        }
        tiny_sort::stable::sort_by_key(&mut found, |contents| contents.object.serial);
        let more = live.len().saturating_sub(found.iter().filter(|it| !is_storage(it.object.kind)).count());
        Heap { objects: found, more: more.min(MOST_COUNTED), is_cut: more > MOST_COUNTED }
    }

    fn contents(&mut self, replay: &Replay, object: Object, target: Target) -> Contents {
        let (metadata, site) = (object.metadata.unwrap_or_default(), replay.site_of(object.serial));
        let noun = replay.noun(object.serial, object.kind);
        let mut title = noun[..1].to_uppercase() + &noun[1..];
        let parts = match (object.kind, target.holds) {
            (ObjectKind::Instance, _) => {
                title = self.type_name(metadata);
                self.instance(object)
            }
            (ObjectKind::Array | ObjectKind::Dictionary, _) => self.storage(object),
            (ObjectKind::String, Holds::Text(text)) => {
                Ok(vec![Part { label: "text".into(), offset: 4 * WORD, value: Value::plain(text) }])
            }
            (ObjectKind::String, _) => Ok(Vec::new()),
            (ObjectKind::Error, _) => {
                self.machine.open_error(object.address).map(|(at, ty)| self.boxed(object, "error", at, ty))
            }
            (_, Holds::Value { name, ty }) if site.is_none_or(|site| site.kind != Kind::Context) => {
                Ok(self.boxed(object, &name, target.address, ty))
            }
            (ObjectKind::Box, _) => self.generic_box(object),
            _ => self.captures(replay, object),
        };
        let unknown = || {
            vec![Part {
                label: "contents".into(),
                offset: OBJECT_HEADER,
                value: Value::absent("undescribed"),
            }]
        };
        let noun = if object.kind == ObjectKind::Instance { crate::scene::code(&title) } else { noun.into() };
        Contents { object, title, noun, parts: parts.unwrap_or_else(|_| unknown()) }
    }

    fn instance(&mut self, object: Object) -> Outcome<Vec<Part>> {
        let fields = self.machine.fields(object.metadata.unwrap_or_default())?;
        let is_own = |(_, field): &(usize, &Field)| field.name.as_deref() != Some("$defaultActor");
        let shown = fields.iter().enumerate().filter(is_own).take(MOST_FIELDS);
        Ok(shown.map(|(position, field)| self.field(object.address, position, field)).collect())
    }

    /// The storage's class has the same generic arguments as its collection.
    fn storage(&mut self, object: Object) -> Outcome<Vec<Part>> {
        let Elements { count, capacity, mut first } =
            self.elements(object.address, object.metadata.unwrap_or_default())?;
        let text = capacity.map_or(count.to_string(), |capacity| format!("{count} of {capacity}"));
        let is_set = capacity.unwrap_or(count) <= object.bytes;
        let value = if is_set { Value::word(text, Hue::Linkage) } else { Value::absent(Value::NOT_SET) };
        first.truncate(if is_set { 5 } else { 0 });
        Ok(std::iter::once(Part { label: "elements".into(), offset: OBJECT_HEADER, value })
            .chain(first)
            .collect())
    }

    /// The metadata of a box that the runtime made has the offset and the type of its value.
    fn generic_box(&mut self, object: Object) -> Outcome<Vec<Part>> {
        let metadata = object.metadata.unwrap_or_default();
        let (offset, ty) = (self.machine.half(metadata + WORD)?, self.machine.pointer(metadata + 2 * WORD)?);
        Ok(self.boxed(object, "", object.address + offset, ty))
    }

    /// A value without a name of its own is shown by its fields.
    fn boxed(&mut self, object: Object, name: &str, address: u64, ty: u64) -> Vec<Part> {
        let (value, offset) = (self.value(address, ty), address - object.address);
        match name {
            "" if value.form == Form::Plain && !value.parts.is_empty() => {
                value.parts.into_iter().map(|part| Part { offset: offset + part.offset, ..part }).collect()
            }
            "" => vec![Part { label: "value".into(), offset, value }],
            _ => vec![Part { label: name.into(), offset, value }],
        }
    }

    fn captures(&mut self, replay: &Replay, object: Object) -> Outcome<Vec<Part>> {
        let descriptor =
            self.machine.pointer(object.metadata.unwrap_or_default() + DESCRIPTOR_IN_METADATA)?;
        let (image, address) =
            self.machine.locate(descriptor).ok_or_else(|| crate::run::Halt::unmodelled("it"))?;
        let (subject, slide) = (self.subject.with_image(image), descriptor.wrapping_sub(address.0));
        let descriptor = CaptureDescriptor::read(subject.image, address)?;
        let binding = |(_, position): &(_, u32)| {
            self.machine.pointer(object.address + OBJECT_HEADER + WORD * u64::from(*position))
        };
        let arguments = descriptor.parameters.iter().map(binding).collect::<Outcome<Vec<_>>>()?;
        let code = replay.site_of(object.serial).and_then(|site| site.code);
        let mut names = capture_names(subject, code, descriptor.types.len()).into_iter();
        let (mut parts, mut end) = (Vec::new(), OBJECT_HEADER + WORD * u64::from(descriptor.bindings));
        for name in descriptor.types.iter().take(MOST_FIELDS) {
            let ty = self.machine.type_at(name.0.wrapping_add(slide), &arguments)?;
            let tree = mangled::type_at(subject.image, *name)?;
            let ownership = if let Type::Reference { ownership, .. } = tree.root().as_type() {
                Some(ownership)
            } else {
                None
            };
            let (layout, label) = (self.machine.layout(ty)?, names.next().unwrap_or("value".into()));
            let field = Field { name: Some(label), ty: Ok(ty), offset: layout.align(end), ownership };
            end = field.offset + layout.size;
            // The descriptor of a closure that takes a variable's address names the variable's own type.
            if end > object.bytes {
                return Err(crate::run::Halt::unmodelled("it"));
            }
            let mut part = self.field(object.address, 0, &field);
            if let (Type::SilBox { fields, .. }, [target]) =
                (tree.root().as_type(), &mut part.value.targets[..])
                && let [only] = &fields[..]
                && !matches!(only.ty.as_type(), Type::Reference { .. })
                && let Ok(ty) = self.machine.type_of_node(only.ty, &arguments)
            {
                target.address += self.machine.layout(ty)?.align(OBJECT_HEADER);
                target.holds = Holds::Value { name: part.label.clone(), ty };
            }
            parts.push(part);
        }
        Ok(parts)
    }
}

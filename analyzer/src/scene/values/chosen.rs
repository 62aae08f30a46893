//! What the scenes know of the chosen type.

use swiftscope_model::{Choice, Hue, OptionKey};

use crate::analysis::layout::{
    Conformers, Conforms, Container, ExistentialShape, Layout, Layouts, OBJECT_HEADER, Protocol,
    ProtocolKind, Shape, TypeSummary,
};
use crate::image::Address;
use crate::scene::{BlockDraft, SceneBuilder, cell, parts, short};
use crate::swift::context::without_module;
use crate::{Result, Subject, objc};

/// A longer name would make a poor variable.
const LONGEST_VARIABLE: usize = 12;

/// One type of one image.
pub struct Chosen<'a> {
    /// The image.
    pub subject: Subject<'a>,
    /// The layouts of the types around it.
    pub layouts: Layouts<'a>,
    /// Its row.
    pub summary: TypeSummary,
    /// Its finished metadata, if the file has it.
    pub metadata: Option<Address>,
    /// Its conformances in this image, those of its superclasses last.
    pub conformances: Vec<Conforms>,
}

/// An existential type that can hold the chosen one.
pub(super) struct Existential {
    /// What the scene's option calls it: `P`, `P & Q`, `Any` or `AnyObject`.
    pub key: String,
    /// As source writes it.
    pub name: String,
    pub shape: ExistentialShape,
    /// One for each witness table.
    pub conformances: Vec<Conforms>,
    /// Whether its protocol is Objective-C's, and so has no witness table.
    pub is_objc: bool,
}

impl Existential {
    /// The protocols that have a witness table.
    pub fn protocols(&self) -> Vec<&str> {
        self.conformances.iter().map(|found| without_module(&found.protocol.name)).collect()
    }
}

impl<'a> Chosen<'a> {
    /// The type with that descriptor; none if the image lists no such type.
    pub async fn at(subject: Subject<'a>, descriptor: Address) -> Result<Option<Self>> {
        let (layouts, conformers) = (Layouts::of(subject).await, Conformers::of(subject).await);
        if !subject.binary.type_descriptors().contains(&descriptor) {
            return Ok(None);
        }
        let summary = layouts.summary(descriptor, &conformers)?;
        let lineage = summary.instance.iter().flat_map(|instance| instance.lineage()).rev().skip(1);
        let inherited = lineage.filter_map(|class| class.layout.declaration);
        let inherited =
            inherited.filter(|class| class.image == subject.binary.id).map(|class| class.descriptor);
        let conformances = std::iter::once(descriptor)
            .chain(inherited)
            .flat_map(|ty| conformers.descriptors(ty))
            .filter_map(|&at| subject.binary.checked("the conformance", at, layouts.conformance(at))?)
            .collect();
        Ok(Some(Self { subject, metadata: layouts.metadata(descriptor), layouts, summary, conformances }))
    }

    pub(super) fn value(&self) -> &Layout {
        &self.summary.value
    }

    pub(super) fn is_class(&self) -> bool {
        self.summary.instance.is_some()
    }

    /// Whether it has values at all, unlike an enum that is only a namespace.
    pub(super) fn is_inhabited(&self) -> bool {
        !matches!(&self.value().shape, Shape::Enum(shape) if shape.cases.is_empty())
    }

    /// The colour of a whole value. A struct is data, to set it off from a reference to a box around it.
    pub(super) fn hue(&self) -> Hue {
        if self.is_class() { Hue::Reference } else { Hue::Value }
    }

    /// Its name, short enough for a caption.
    pub(super) fn name(&self) -> String {
        short(&self.value().name)
    }

    /// What a programmer might call a variable of the type.
    pub(super) fn variable(&self) -> String {
        let name = self.summary.name.rsplit('.').next().unwrap_or_default();
        let mut letters = name.chars();
        match (letters.next(), letters.as_str()) {
            (Some(first), rest)
                if name.len() <= LONGEST_VARIABLE
                    && first.is_uppercase()
                    && rest.starts_with(char::is_lowercase) =>
            {
                format!("{}{rest}", first.to_lowercase())
            }
            _ => "value".into(),
        }
    }

    /// The size of a heap box that holds one value.
    pub(super) fn box_size(&self) -> u64 {
        self.value().offset_after(OBJECT_HEADER).saturating_add(self.value().size)
    }

    /// Its metadata, as the block `metadata`.
    pub(super) fn metadata_block(&self) -> BlockDraft {
        let (body, label) = (self.summary.body(), if self.is_class() { "instance size" } else { "size" });
        let size = cell("size", label, Hue::Metadata).value(body.figure(body.size).to_string());
        let witnesses = (!self.is_class()).then(|| cell("witnesses", "copy, destroy", Hue::Code));
        let metadata = parts::record("metadata", format!("{} metadata", self.name()), self.metadata);
        metadata.cell(size.known(body.known())).cells(witnesses)
    }

    /// Lets the reader pick among the existentials with a `wanted` container, which those of `Any` must be.
    pub(super) fn choose_existential(
        &self,
        stage: &mut SceneBuilder,
        wanted: fn(Container) -> bool,
    ) -> Existential {
        let mut all = self.existentials();
        all.retain(|it| {
            wanted(it.shape.container) && (self.is_class() || it.shape.container != Container::Class)
        });
        let choices = all.iter().map(|it| Choice::new(&it.key, &it.name)).collect();
        all.swap_remove(stage.choose(OptionKey::Protocol, "Stored as", choices, 0))
    }

    /// Every existential that the binary shows can hold it, the app's own protocols first.
    fn existentials(&self) -> Vec<Existential> {
        let mut conformances: Vec<Conforms> =
            self.conformances.iter().filter_map(|found| self.settled(found)).collect();
        tiny_sort::stable::sort_by_key(&mut conformances, |found| {
            (!found.is_in_app, &*found.protocol.name != "Swift.Error")
        });
        let mut existentials: Vec<_> =
            conformances.iter().filter_map(|one| composition(vec![one.clone()])).collect();
        // The compiler drops a protocol that another one inherits, so only unrelated ones make a composition.
        let unrelated: Vec<_> = conformances.iter().filter(|found| found.is_root).take(2).cloned().collect();
        if unrelated.len() == 2 {
            existentials.extend(composition(unrelated));
        }
        let bare = |key: &str, name: String, container, is_objc| Existential {
            key: key.into(),
            name,
            shape: ExistentialShape { container, tables: 0 },
            conformances: Vec::new(),
            is_objc,
        };
        for name in self.objc_protocols() {
            existentials.push(bare(&name, format!("any {}", short(&name)), Container::Class, true));
        }
        existentials.push(bare("Any", "Any".into(), Container::Opaque, false));
        existentials
            .extend(self.is_class().then(|| bare("AnyObject", "AnyObject".into(), Container::Class, false)));
        let mut seen = rustc_hash::FxHashSet::default();
        existentials.retain(|existential| seen.insert(existential.key.clone()));
        existentials
    }

    /// The conformance, if it always holds and its protocol's kind is certain.
    fn settled(&self, conformance: &Conforms) -> Option<Conforms> {
        // A protocol that a value type conforms to cannot be class-bound.
        let kind = conformance.protocol.kind.or((!self.is_class()).then_some(ProtocolKind::Opaque))?;
        let protocol = Protocol { kind: Some(kind), ..conformance.protocol.clone() };
        (!conformance.is_conditional).then(|| Conforms { protocol, ..conformance.clone() })
    }

    fn objc_protocols(&self) -> Vec<String> {
        let image = self.subject.image;
        let Some(address) = self.layouts.class_object(self.summary.descriptor).filter(|_| image.is_macho())
        else {
            return Vec::new();
        };
        let read = objc::class::Class::read(image, address)
            .and_then(|class| objc::protocol::Protocol::list(image, class.protocols));
        let name = |protocol: objc::protocol::Protocol<'_>| {
            without_module(&crate::swift::context::objc_class_name(protocol.name)).to_owned()
        };
        read.unwrap_or_default().into_iter().map(name).collect()
    }
}

fn composition(mut conformances: Vec<Conforms>) -> Option<Existential> {
    // The compiler orders a composition's witness tables by module and name.
    tiny_sort::stable::sort_by(&mut conformances, |one, other| one.protocol.name.cmp(&other.protocol.name));
    let protocols: Vec<_> = conformances.iter().map(|found| found.protocol.clone()).collect();
    let names: Vec<_> = protocols.iter().map(|protocol| without_module(&protocol.name)).collect();
    let key = names.join(" & ");
    let shape = ExistentialShape::of(&protocols, false).ok()?;
    Some(Existential { name: format!("any {}", short(&key)), key, shape, conformances, is_objc: false })
}

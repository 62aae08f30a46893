//! The details of Objective-C classes, categories, protocols and selectors.

use swiftscope_model::{Detail, Entry, Fact, Figure, Known, OptionKey, SceneKey, Section};

use super::sections::{self, count, linked, table};
use crate::analysis::dispatch::messages::{self, Level, Listed, level_of};
use crate::analysis::dispatch::{Id, Pointee};
use crate::image::{Address, Pointer};
use crate::objc::category::Category;
use crate::objc::class::Class;
use crate::objc::ivar::Ivar;
use crate::objc::method::Side;
use crate::objc::protocol::Protocol;
use crate::scene::dispatch::message_label;
use crate::swift::context::{objc_class_name, without_module};
use crate::{Result, Subject};

pub(super) fn category_title(subject: Subject<'_>, address: Address) -> Result<String> {
    let category = Category::read(subject.image, address)?;
    Ok(format!("{} ({})", Level::extended_by(subject, category)?.name(), category.name))
}

pub(super) fn protocol_title(protocol: &Protocol<'_>) -> String {
    without_module(&objc_class_name(protocol.name)).into()
}

pub(super) fn class(subject: Subject<'_>, address: Address) -> Result<Detail> {
    let (class, level) =
        (Class::read(subject.image, address)?, Level::read(subject, Pointer::Local(address))?);
    let relation = |relation: &str, level: &Level<'_>| vec![Entry::text(relation), class_entry(level)];
    let above = level.clone().with_ancestors()?;
    let above = above.iter().skip(1).rev().map(|level| relation("superclass", level));
    let metaclass =
        class.metaclass.map(|metaclass| vec![Entry::text("metaclass"), Entry::text(metaclass.to_string())]);
    let hierarchy =
        above.chain(metaclass).chain(level.subclasses().map(|level| relation("subclass", &level)));
    let mut sections = class_sections(&level, Id::ObjcClass(address));
    sections.extend(table("Hierarchy", None, &["Relation", "Class"], hierarchy));
    Ok(Detail {
        title: level.name().into(),
        subtitle: format!("Objective-C class at {address}"),
        facts: vec![
            count("Instance methods", level.methods(Side::Instance).len()),
            count("Class methods", level.methods(Side::Class).len()),
            Fact::new("Instance size", Figure::bytes(class.instance_size.into(), Known::Read)),
        ],
        sections,
        ..Detail::default()
    })
}

/// The methods, ivars and protocols of a class, whichever language it is written in.
pub(super) fn class_sections(level: &Level<'_>, id: Id<'_>) -> Vec<Section> {
    let (subject, Some(class)) = (level.subject, level.class) else { return Vec::new() };
    let can_slide = level
        .clone()
        .with_ancestors()
        .is_ok_and(|levels| levels.len() > 1 && !levels.iter().any(Level::is_swift_root));
    let ivars = subject.binary.checked(
        "the ivars of the class",
        class.address,
        Ivar::list(subject.image, class.ivars),
    );
    let ivars = ivars.into_iter().flatten().filter(|_| can_slide || class.descriptor.is_none()).map(|ivar| {
        let scene = id.link(subject.binary.id).scene(SceneKey::Ivars).option(OptionKey::Ivar, ivar.name);
        vec![
            sections::offset(ivar.offset.map(Into::into)),
            linked(ivar.name, (can_slide && ivar.offset.is_some()).then_some(scene)),
            Entry::text(ivar.encoding),
            Figure::bytes(ivar.size.into(), Known::Read).into(),
            Entry::text(ivar.offset_variable.map(|variable| variable.to_string()).unwrap_or_default()),
        ]
    });
    let note = "The runtime slides these offsets if a superclass has grown.";
    let added = level.categories.iter().map(|(holder, category)| (*holder, category.protocols));
    let protocols = [(subject, class.protocols)]
        .into_iter()
        .chain(added)
        .flat_map(|(holder, list)| adopted(holder, list));
    let sections = [
        methods(subject, id, &Side::BOTH.map(|side| level.methods(side)).concat()),
        table("Ivars", Some(note.into()), &["Offset", "Ivar", "Type", "Size", "Offset variable"], ivars),
        table("Objective-C protocols", None, &["Protocol"], protocols),
    ];
    sections.into_iter().flatten().collect()
}

pub(super) fn category(subject: Subject<'_>, address: Address) -> Result<Detail> {
    let category = Category::read(subject.image, address)?;
    let listed = messages::listed_on_both_sides(subject, address, category.methods);
    let sections = [
        methods(subject, Id::Category(address), &listed),
        table("Extends", None, &["Class"], [vec![class_entry(&Level::extended_by(subject, category)?)]]),
        table("Objective-C protocols", None, &["Protocol"], adopted(subject, category.protocols)),
    ];
    Ok(Detail {
        title: category_title(subject, address)?,
        subtitle: format!("category at {address}"),
        facts: vec![count("Methods", listed.len())],
        sections: sections.into_iter().flatten().collect(),
        ..Detail::default()
    })
}

pub(super) fn protocol(subject: Subject<'_>, address: Address) -> Result<Detail> {
    let (image, protocol) = (subject.image, Protocol::read(subject.image, address)?);
    let mut rows = Vec::new();
    for (need, lists) in [("required", protocol.required), ("optional", protocol.optional)] {
        for listed in messages::listed_on_both_sides(subject, address, lists) {
            rows.push(vec![
                Entry::text(listed.signed()),
                Entry::text(need),
                Entry::text(listed.method.types),
            ]);
        }
    }
    let records = subject.binary.objc_records();
    let adopts = |class: &Class<'_>| {
        messages::adopted(subject, class.protocols).iter().any(|adopted| adopted.name == protocol.name)
    };
    let classes = records.classes.iter().filter_map(|class| Class::read(image, *class).ok()).filter(adopts);
    let classes = classes.filter_map(|class| {
        Some(vec![class_entry(&Level::read(subject, Pointer::Local(class.address)).ok()?)])
    });
    let (facts, note) =
        (vec![count("Requirements", rows.len())], "It has no witness tables: each requirement is a message.");
    let sections = [
        table("Requirements", Some(note.into()), &["Selector", "Need", "Types"], rows),
        table("Inherits", None, &["Protocol"], adopted(subject, protocol.protocols)),
        table("Adopted by", None, &["Class"], classes),
    ];
    Ok(Detail {
        title: protocol_title(&protocol),
        subtitle: format!("Objective-C protocol at {address}"),
        facts,
        sections: sections.into_iter().flatten().collect(),
        ..Detail::default()
    })
}

pub(super) async fn selector(subject: Subject<'_>, name: &str) -> Detail {
    let selector = messages::selectors(subject).await.0.get(name).cloned().unwrap_or_default();
    let rows = selector.implementers.iter().filter_map(|implementer| {
        let level = level_of(subject, implementer.record).ok()??;
        let method = format!("{}[{} {name}]", implementer.side.sign(), level.name());
        let code = implementer.code.map_or(Pointee::Unknown, |code| Pointee::At(subject.binary, code));
        Some(vec![linked(method, implementer.record.link(subject.binary.id)), sections::address(code)])
    });
    Detail {
        title: name.into(),
        subtitle: selector
            .reference
            .map_or_else(|| "selector".into(), |reference| format!("selector, referenced at {reference}")),
        facts: vec![count("Implementations in this image", selector.implementers.len())],
        sections: table("Implementations", None, &["Method", "Code"], rows).into_iter().collect(),
        ..Detail::default()
    }
}

fn class_entry(level: &Level<'_>) -> Entry {
    linked(level.name(), level.id().map(|id| id.link(level.subject.binary.id)))
}

fn adopted(subject: Subject<'_>, list: Option<Address>) -> Vec<Vec<Entry>> {
    let records = subject.binary.objc_records();
    let link = |address| {
        records.protocols.contains(&address).then(|| Id::ObjcProtocol(address).link(subject.binary.id))
    };
    let row = |protocol: &Protocol<'_>| vec![linked(protocol_title(protocol), link(protocol.address))];
    messages::adopted(subject, list).iter().map(row).collect()
}

fn methods(subject: Subject<'_>, id: Id<'_>, listed: &[Listed<'_>]) -> Option<Section> {
    let row = |listed: &Listed<'_>| {
        let selector = message_label(listed.side, listed.method.selector);
        let owner = match (listed.category, listed.side) {
            (Some(category), _) => format!("category {category}"),
            (None, _) if matches!(id, Id::Category(_)) => "category".into(),
            (None, Side::Instance) => "class".into(),
            (None, Side::Class) => "metaclass".into(),
        };
        vec![
            linked(
                listed.signed(),
                id.link(subject.binary.id).scene(SceneKey::Message).option(OptionKey::Selector, selector),
            ),
            Entry::text(format!("{owner}, {}", if listed.is_relative { "relative" } else { "absolute" })),
            sections::address(listed.code),
        ]
    };
    table("Objective-C methods", None, &["Selector", "List", "Code"], listed.iter().map(row))
}

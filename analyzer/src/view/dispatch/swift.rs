//! The details of Swift's classes, value types, protocols and witness tables.

use swiftscope_model::{
    Choice, Detail, Entry, Fact, Known, Link, ListKind, OptionKey, SceneKey, Section, format,
};

use super::list::entries_figure;
use super::objc;
use super::sections::{self, count, linked, table, unknown};
use crate::analysis::dispatch::catalog::{Catalog, ProtocolKey, Size, catalog};
use crate::analysis::dispatch::holders;
use crate::analysis::dispatch::messages::level_of;
use crate::analysis::dispatch::methods::{Route, methods, slot_labels, witness_labels};
use crate::analysis::dispatch::naming::{self, EntryName};
use crate::analysis::dispatch::symbols::{Specialization, functions};
use crate::analysis::dispatch::{Base, Form, Id, Origin, Pointee, Slot, SwiftClass, Vtable, WitnessTable};
use crate::analysis::functions::FunctionName;
use crate::image::Address;
use crate::scene::dispatch::function_link;
use crate::swift::context::{self, without_module};
use crate::swift::member::Member;
use crate::swift::protocol::Protocol;
use crate::swift::type_descriptor::TypeDescriptor;
use crate::{Result, Subject};

/// The heading of the type or protocol whose descriptor is at an address, and the sections that all of them have.
async fn declared(
    subject: Subject<'_>,
    descriptor: Address,
    kind: &str,
    own: Vec<Option<Section>>,
) -> Result<Detail> {
    let (image, catalog) = (subject.image, catalog(subject).await);
    let name = context::qualified_name(image, descriptor)?;
    let conformances = catalog.conformances_of(descriptor).map(|table| table.descriptor);
    let conformances =
        conformances.chain(catalog.conformances_to(ProtocolKey::Local(descriptor)).iter().copied());
    let functions = functions(subject).await;
    let shared = [
        method_section(subject, descriptor).await?,
        tables_section(subject, conformances),
        specialization_section(subject, functions.specializations_for(subject, &name)),
    ];
    Ok(Detail {
        title: without_module(&name).into(),
        subtitle: context::module_of(image, descriptor)?
            .map_or_else(|| kind.into(), |module| format!("{kind} in {module}")),
        symbol: subject.binary.names.first_at(descriptor).map(Into::into),
        full_name: Some(name),
        sections: own.into_iter().chain(shared).flatten().collect(),
        ..Detail::default()
    })
}

pub(super) async fn class(subject: Subject<'_>, descriptor: Address) -> Result<Detail> {
    let (catalog, vtable) = (catalog(subject).await, Vtable::read(subject, descriptor)?);
    let class = vtable.lineage.class();
    let generic = if class.descriptor.context.is_generic() { "generic " } else { "" };
    let own = vec![vtable_section(&vtable), hierarchy_section(&vtable, &catalog)];
    let mut detail =
        declared(subject, descriptor, &format!("{generic}{}", class.descriptor.keyword()), own).await?;
    let slots = |origin| vtable.slots.iter().filter(|slot| slot.origin == origin).count();
    let size = Size::of(vtable.slots.iter().map(|slot| slot.code.is_dead()), vtable.is_complete());
    detail.facts = vec![
        Fact::new("Slots", entries_figure(size)),
        count("New", slots(Origin::New)),
        count("Overrides", slots(Origin::Override)),
        count("Dead", size.dead as usize),
    ];
    if let Some(level) = level_of(subject, Id::Class(descriptor))? {
        detail.sections.extend(objc::class_sections(&level, Id::Class(descriptor)));
    }
    Ok(detail)
}

pub(super) async fn value_type(subject: Subject<'_>, descriptor: Address) -> Result<Detail> {
    let detail =
        declared(subject, descriptor, TypeDescriptor::read(subject.image, descriptor)?.keyword(), Vec::new())
            .await?;
    let tables = catalog(subject).await.conformances_of(descriptor).count();
    Ok(Detail { facts: vec![count("Witness tables", tables)], ..detail })
}

pub(super) async fn protocol(subject: Subject<'_>, descriptor: Address) -> Result<Detail> {
    let (catalog, protocol) = (catalog(subject).await, Protocol::read(subject.image, descriptor)?);
    let tables = catalog.conformances_to(ProtocolKey::Local(descriptor));
    let names = catalog.name_requirements(subject, subject.binary, &protocol, tables);
    let rows = protocol.requirements.iter().zip(&*names).zip(1..).map(|((requirement, name), word)| {
        let default = requirement.default.map(|default| Pointee::At(subject.binary, default));
        let kind = requirement.member.describe() + if default.is_some() { ", with a default" } else { "" };
        vec![
            sections::offset(Some(8 * word)),
            name.clone().map_or_else(|| unknown("no symbol"), Entry::text),
            Entry::text(kind),
        ]
    });
    let note = "Only these are looked up in a witness table. A method that is only in an extension is a static call.";
    let requirements = table("Requirements", Some(note.into()), &["Offset", "Requirement", "Kind"], rows);
    let traits = [
        (protocol.is_resilient(), "resilient "),
        (protocol.is_class_bound(), "class-bound "),
        (true, "protocol"),
    ];
    let kind: String = traits.iter().filter(|(applies, _)| *applies).map(|(_, word)| *word).collect();
    let facts = vec![
        count("Requirements", protocol.requirements.len()),
        count("Witness tables in this image", tables.len()),
    ];
    Ok(Detail { facts, ..declared(subject, descriptor, &kind, vec![requirements]).await? })
}

pub(super) async fn witness_table(subject: Subject<'_>, descriptor: Address) -> Result<Detail> {
    let (catalog, witnesses) = (catalog(subject).await, WitnessTable::read(subject, descriptor)?);
    let (image, type_name, protocol) = (subject.binary.id, witnesses.type_name(), witnesses.protocol_name());
    let type_link = witnesses.local_type().map(|descriptor| Id::Type(descriptor).link(image));
    let protocol_link = witnesses
        .protocol
        .as_ref()
        .map(|(home, read)| Id::Protocol(read.context.address).link(home.binary.id));
    let mut parts = vec![
        vec![Entry::text("Type"), linked(&type_name, type_link)],
        vec![Entry::text("Protocol"), linked(&protocol, protocol_link)],
    ];
    parts.extend(
        witnesses
            .conditions()?
            .into_iter()
            .map(|condition| vec![Entry::text("Where"), Entry::text(condition)]),
    );
    let stored = if witnesses.form == Form::Static { "Table" } else { "Pattern" };
    parts.extend(
        witnesses
            .conformance
            .witness_table
            .map(|address| vec![Entry::text(stored), Entry::text(address.to_string())]),
    );

    let functions = functions(subject).await;
    let specializations =
        functions.specializations_for(subject, &type_name).filter(|copy| copy.protocols.contains(&protocol));
    let sections = [
        witness_section(&witnesses, &witnesses.names(&catalog.hints_for(&witnesses))),
        table("Conformance", None, &["Part", "Value"], parts),
        specialization_section(subject, specializations),
    ];
    let size = Size::of(witnesses.entries.iter().map(|entry| entry.value.is_dead()), witnesses.is_complete);
    Ok(Detail {
        title: witnesses.title(),
        subtitle: format!("witness table, {}", witnesses.form.label()),
        full_name: Some(format!("{type_name}: {protocol}")),
        symbol: subject.binary.names.first_at(descriptor).map(Into::into),
        facts: vec![Fact::new("Entries", entries_figure(size)), count("Dead", size.dead as usize)],
        sections: sections.into_iter().flatten().collect(),
        ..Detail::default()
    })
}

pub(super) async fn function(subject: Subject<'_>, address: Address) -> Detail {
    let (holders, image) = (holders(subject).await, subject.binary.id);
    let code = Pointee::At(subject.binary, address);
    if code.symbol().is_none() {
        crate::analysis::functions::functions(subject).await;
    }
    let vtable = holders.vtables.get(&address).and_then(|(class, _)| SwiftClass::read(subject, *class).ok());
    let witnesses =
        holders.witness_tables.get(&address).and_then(|(table, _)| WitnessTable::read(subject, *table).ok());
    let rows = [
        Some(vec![Entry::text("Code"), sections::address(code)]),
        vtable.map(|class| vec![Entry::text("Vtable"), class_entry(&class)]),
        witnesses.map(|table| {
            vec![
                Entry::text("Witness table"),
                linked(table.title(), Id::Witness(table.conformance.address).link(image)),
            ]
        }),
    ];
    let symbol = code.symbol();
    Detail {
        title: FunctionName::at(subject, address).title(),
        subtitle: "function".into(),
        symbol,
        sections: table("Where it is", None, &["Part", "Value"], rows.into_iter().flatten())
            .into_iter()
            .collect(),
        ..Detail::default()
    }
}

fn class_entry(class: &SwiftClass<'_>) -> Entry {
    linked(class.name(), Id::Class(class.address()).link(class.subject.binary.id))
}

/// The class's slots beside its superclass's.
fn vtable_section(vtable: &Vtable<'_>) -> Option<Section> {
    let (class, names) = (vtable.lineage.class(), vtable.names());
    let above =
        vtable.lineage.superclass().and_then(|above| Vtable::read(above.subject, above.address()).ok());
    let above_names = above.as_ref().map(Vtable::names).unwrap_or_default();
    let is_animated = vtable.slots.iter().any(|slot| slot.code.is_live());
    let row = |((slot, name), Choice { key, label }): ((&Slot<'_>, &EntryName), Choice)| {
        let offset = match slot.relative_offset {
            Some(relative) => unknown(format!("base + {relative}")),
            None => sections::offset(slot.offset),
        };
        let scene = Id::Class(class.address())
            .link(class.subject.binary.id)
            .scene(SceneKey::Vtable)
            .option(OptionKey::Method, key);
        let member = name
            .member
            .as_ref()
            .map(|_| label)
            .or(slot.member.map(Member::describe))
            .unwrap_or_else(|| "slot".into());
        let inherited = above.as_ref().map(|above| {
            above.position_of(slot).map_or_else(
                || Entry::text(""),
                |position| sections::held(&above_names[position], above.slots[position].code),
            )
        });
        let head = [offset, linked(member, is_animated.then_some(scene))];
        head.into_iter()
            .chain(inherited)
            .chain([sections::held(name, slot.code), Entry::text(slot.origin.label())])
            .collect()
    };

    let mut note = String::from("A slot does not prove that calls use it.");
    if vtable.lineage.classes.iter().any(SwiftClass::has_resilient_superclass) {
        note += " A superclass is resilient, so the runtime decides the base at which each later class's members start.";
    } else if class.is_built_at_run_time() {
        note += " The runtime builds this table for each set of generic arguments.";
    }
    if let Base::Missing(name) = &vtable.lineage.base {
        note += &format!(" The library of `{name}` was not dropped, so some of its slots may be missing.");
    }
    let (own, superclass) = (class.name(), vtable.lineage.superclass().map(SwiftClass::name));
    let columns: Vec<_> = ["Offset", "Method"]
        .into_iter()
        .chain(superclass.as_deref())
        .chain([own.as_str(), "Origin"])
        .collect();
    table(
        "Vtable",
        Some(note),
        &columns,
        vtable.slots.iter().zip(&names).zip(slot_labels(vtable, &names)).map(row),
    )
}

fn hierarchy_section(vtable: &Vtable<'_>, catalog: &Catalog) -> Option<Section> {
    let (lineage, class) = (&vtable.lineage, vtable.lineage.class());
    let base =
        lineage.base.name().map(|name| vec![Entry::text("superclass"), Entry::text(without_module(name))]);
    let above = lineage.classes[..lineage.classes.len() - 1]
        .iter()
        .map(|above| vec![Entry::text("superclass"), class_entry(above)]);
    let below = catalog.descendants(class.address()).into_iter();
    let below = below.filter_map(|below| {
        Some(vec![Entry::text("subclass"), class_entry(&SwiftClass::read(class.subject, below).ok()?)])
    });
    table("Hierarchy", None, &["Relation", "Class"], base.into_iter().chain(above).chain(below))
}

fn witness_section(witnesses: &WitnessTable<'_>, names: &[EntryName]) -> Option<Section> {
    let link =
        Id::Witness(witnesses.conformance.address).link(witnesses.subject.binary.id).scene(SceneKey::Generic);
    let rows = witnesses.entries.iter().zip(names).zip(witness_labels(witnesses, names)).map(
        |((entry, name), Choice { key, label })| {
            let scene = entry.is_callable().then(|| link.clone().option(OptionKey::Method, key));
            let requirement =
                name.member.as_ref().map_or_else(|| unknown("no symbol"), |_| Entry::text(label));
            let kind = entry.member().map(Member::describe).unwrap_or_default()
                + if entry.is_default { ", the default" } else { "" };
            let known = if witnesses.form == Form::Resilient { Known::Computed } else { Known::Read };
            let offset = sections::offset(entry.offset);
            vec![
                Entry { known: offset.known.max(known), ..offset },
                Entry { link: scene, ..requirement },
                Entry::text(kind),
                sections::held(name, entry.value),
            ]
        },
    );
    let how = match witnesses.form {
        Form::Static => {
            "The table is complete in the file. Its first word points at the conformance descriptor."
        }
        Form::Instantiated => {
            "The runtime copies the table from a pattern, and adds what depends on the type."
        }
        Form::Resilient => {
            "The protocol may gain requirements, so the runtime builds the table from these witnesses and the protocol's defaults."
        }
    };
    let missing = if witnesses.is_complete {
        ""
    } else {
        " The protocol's library was not dropped, so it may have more entries."
    };
    table(
        "Witness table",
        Some(format!("{how}{missing}")),
        &["Offset", "Requirement", "Kind", "Witness"],
        rows,
    )
}

async fn method_section(subject: Subject<'_>, descriptor: Address) -> Result<Option<Section>> {
    let methods = methods(subject, descriptor).await?;
    let names = naming::overloads_apart(methods.iter().map(|it| (it.name.clone(), it.symbol.as_deref())));
    let rows = methods.iter().zip(names).map(|(method, name)| {
        let mut routes: Vec<_> = method.routes.iter().map(Route::label).collect();
        routes.dedup();
        vec![
            Entry { symbol: method.symbol.clone(), ..linked(name, function_link(method.code)) },
            Entry {
                known: Known::Computed,
                ..Entry::text(if routes.is_empty() { "no code left".into() } else { routes.join(", ") })
            },
            Entry::text(method.evidence.join(" ").replace('`', "")),
        ]
    });
    let note = "How a call can reach each method, not how any call does. A method that was inlined everywhere, or stripped of its symbol and in no table, leaves no trace.";
    Ok(table("Methods", Some(note.into()), &["Method", "Reached by", "Evidence"], rows))
}

fn tables_section(subject: Subject<'_>, conformances: impl Iterator<Item = Address>) -> Option<Section> {
    let rows =
        conformances.filter_map(|descriptor| WitnessTable::read(subject, descriptor).ok()).map(|table| {
            let name = linked(table.title(), Id::Witness(table.conformance.address).link(subject.binary.id));
            vec![
                name,
                Entry::text(table.form.label()),
                Entry::text(format::count(table.entries.len() as u64)),
            ]
        });
    table("Witness tables", None, &["Conformance", "Form", "Entries"], rows)
}

fn specialization_section(
    subject: Subject<'_>,
    copies: impl Iterator<Item = Specialization>,
) -> Option<Section> {
    let rows = copies.map(|Specialization { address, symbol, function, arguments, .. }| {
        let link = Link::to(subject.binary.id, ListKind::Functions, address.to_string());
        vec![
            Entry { symbol: Some(symbol), ..linked(function, link) },
            Entry::text(arguments.join(", ")),
            Entry::text(address.to_string()),
        ]
    });
    let note = "Copies of generic functions for particular types, which call directly.";
    table("Specializations", Some(note.into()), &["Function", "For", "Code"], rows)
}

//! All of an image's tables, with names, as the command line prints them.

use serde::Serialize;

use super::catalog::{Catalog, ProtocolKey, catalog};
use super::messages::{self, Level, Listed};
use super::symbols::{Specialization, functions};
use super::{Origin, SwiftClass, Vtable, WitnessTable};
use crate::image::{Address, Pointer};
use crate::objc::category::Category;
use crate::objc::class::Class;
use crate::objc::ivar::Ivar;
use crate::objc::method::{MethodLists, Side};
use crate::objc::protocol::Protocol as ObjcProtocol;
use crate::swift::context;
use crate::swift::member::Member;
use crate::swift::protocol::Protocol;
use crate::{Result, Subject};

/// An image's tables, but for its witness tables. What cannot be read is left out, and is among the image's problems.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct Summary {
    pub classes: Vec<ClassSummary>,
    pub protocols: Vec<ProtocolSummary>,
    pub objc_classes: Vec<ObjcClassSummary>,
    pub objc_categories: Vec<CategorySummary>,
    pub objc_protocols: Vec<ObjcProtocolSummary>,
    pub specializations: Vec<Specialization>,
}

/// A Swift class and its whole vtable.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct ClassSummary {
    pub name: String,
    pub descriptor: Address,
    pub metadata: Option<Address>,
    /// The nearest first.
    pub superclasses: Vec<String>,
    pub generic: bool,
    pub resilient_superclass: bool,
    /// False if a superclass's library was not dropped.
    pub complete: bool,
    pub vtable: Vec<SlotSummary>,
}

/// A slot of a vtable.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct SlotSummary {
    pub offset: Option<u64>,
    pub relative_offset: Option<u64>,
    pub symbol: Option<String>,
    pub name: Option<String>,
    pub origin: Origin,
    pub kind: Option<String>,
    /// None if the code is in another image.
    pub address: Option<Address>,
    pub dead: bool,
}

/// A Swift protocol.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct ProtocolSummary {
    pub name: String,
    pub descriptor: Address,
    pub class_bound: bool,
    pub resilient: bool,
    pub requirements: Vec<RequirementSummary>,
}

/// A requirement of a Swift protocol.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct RequirementSummary {
    pub offset: u64,
    pub name: Option<String>,
    pub kind: String,
    pub has_default: bool,
}

/// A conformance's witness table.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct WitnessTableSummary {
    #[serde(rename = "type")]
    pub type_name: String,
    pub protocol: String,
    pub descriptor: Address,
    /// Of the table, or of its pattern.
    pub address: Option<Address>,
    pub form: &'static str,
    /// False if the protocol's library was not dropped.
    pub complete: bool,
    pub conditions: Vec<String>,
    pub entries: Vec<WitnessSummary>,
}

/// An entry of a witness table.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct WitnessSummary {
    pub offset: Option<u64>,
    pub requirement: Option<String>,
    pub kind: Option<String>,
    pub symbol: Option<String>,
    pub name: Option<String>,
    pub address: Option<Address>,
    pub default: bool,
    pub dead: bool,
}

/// An entry of the Objective-C class list.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct ObjcClassSummary {
    /// As the runtime has it.
    pub name: String,
    pub swift_name: Option<String>,
    pub address: Address,
    pub metaclass: Option<Address>,
    pub superclass: Option<String>,
    pub instance_size: u32,
    pub protocols: Vec<String>,
    pub ivars: Vec<IvarSummary>,
    pub methods: Vec<MethodSummary>,
    pub class_methods: Vec<MethodSummary>,
}

/// An Objective-C category.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct CategorySummary {
    pub name: String,
    pub class: String,
    pub protocols: Vec<String>,
    pub methods: Vec<MethodSummary>,
    pub class_methods: Vec<MethodSummary>,
}

/// An Objective-C protocol, with its selectors after `-` or `+`.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct ObjcProtocolSummary {
    pub name: String,
    pub protocols: Vec<String>,
    pub required: Vec<String>,
    pub optional: Vec<String>,
}

/// An Objective-C method.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct MethodSummary {
    pub selector: String,
    pub types: String,
    pub address: Option<Address>,
}

/// An Objective-C instance variable.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct IvarSummary {
    pub name: String,
    pub offset: Option<u32>,
    pub size: u32,
    pub offset_variable: Option<Address>,
}

/// Reads and names those tables.
pub async fn summary(subject: Subject<'_>) -> Summary {
    let (catalog, objc) = (catalog(subject).await, subject.binary.objc_records());
    let classes: Vec<_> = catalog.classes.iter().map(|class| class.descriptor).collect();
    let protocols: Vec<_> = catalog.protocols.iter().map(|(address, _)| *address).collect();
    Summary {
        classes: each(subject, "the class", &classes, |at| class(subject, at)).await,
        protocols: each(subject, "the protocol", &protocols, |at| protocol(subject, &catalog, at)).await,
        objc_classes: each(subject, "the Objective-C class", &objc.classes, |at| objc_class(subject, at))
            .await,
        objc_categories: each(subject, "the category", &objc.categories, |at| category(subject, at)).await,
        objc_protocols: each(subject, "the Objective-C protocol", &objc.protocols, |at| {
            objc_protocol(subject, at)
        })
        .await,
        specializations: functions(subject).await.specializations(subject).collect(),
    }
}

/// The witness tables, which are by far the most. Each is read when it is asked for.
pub async fn witness_tables(subject: Subject<'_>) -> impl Iterator<Item = WitnessTableSummary> {
    let catalog = catalog(subject).await;
    (0..catalog.witnesses.len()).filter_map(move |index| {
        let descriptor = catalog.witnesses[index].descriptor;
        subject.binary.checked("the witness table", descriptor, witness_table(subject, &catalog, descriptor))
    })
}

async fn each<T>(
    subject: Subject<'_>,
    what: &str,
    records: &[Address],
    read: impl Fn(Address) -> Result<T>,
) -> Vec<T> {
    let mut summaries = Vec::with_capacity(records.len());
    for (index, &address) in records.iter().enumerate() {
        subject.job.tick("Naming tables", index, records.len()).await;
        summaries.extend(subject.binary.checked(what, address, read(address)));
    }
    summaries
}

fn class(subject: Subject<'_>, descriptor: Address) -> Result<ClassSummary> {
    let vtable = Vtable::read(subject, descriptor)?;
    let (lineage, class) = (&vtable.lineage, vtable.lineage.class());
    let superclasses = lineage.classes.iter().rev().skip(1).map(SwiftClass::qualified_name);
    let slots = vtable.slots.iter().zip(vtable.names()).map(|(slot, name)| SlotSummary {
        offset: slot.offset,
        relative_offset: slot.relative_offset,
        symbol: name.symbol,
        name: name.function,
        origin: slot.origin,
        kind: slot.member.map(Member::describe),
        address: slot.code.address_in(subject.binary),
        dead: slot.code.is_dead(),
    });
    Ok(ClassSummary {
        name: class.qualified_name(),
        descriptor,
        metadata: class.metadata(),
        superclasses: superclasses.chain(lineage.base.name().map(Into::into)).collect(),
        generic: class.descriptor.context.is_generic(),
        resilient_superclass: class.has_resilient_superclass(),
        complete: vtable.is_complete(),
        vtable: slots.collect(),
    })
}

fn protocol(subject: Subject<'_>, catalog: &Catalog, descriptor: Address) -> Result<ProtocolSummary> {
    let protocol = Protocol::read(subject.image, descriptor)?;
    let tables = catalog.conformances_to(ProtocolKey::Local(descriptor));
    let names = catalog.name_requirements(subject, subject.binary, &protocol, tables);
    let requirements =
        protocol.requirements.iter().zip(&*names).zip(1..).map(|((requirement, name), word)| {
            RequirementSummary {
                offset: 8 * word,
                name: name.clone(),
                kind: requirement.member.describe(),
                has_default: requirement.default.is_some(),
            }
        });
    Ok(ProtocolSummary {
        name: context::qualified_name(subject.image, descriptor)?,
        descriptor,
        class_bound: protocol.is_class_bound(),
        resilient: protocol.is_resilient(),
        requirements: requirements.collect(),
    })
}

fn witness_table(
    subject: Subject<'_>,
    catalog: &Catalog,
    descriptor: Address,
) -> Result<WitnessTableSummary> {
    let table = WitnessTable::read(subject, descriptor)?;
    let entries = table.entries.iter().zip(table.names(&catalog.hints_for(&table))).map(|(entry, name)| {
        WitnessSummary {
            offset: entry.offset,
            requirement: name.member,
            kind: entry.member().map(Member::describe),
            symbol: name.symbol,
            name: name.function,
            address: entry.value.address_in(subject.binary),
            default: entry.is_default,
            dead: entry.value.is_dead(),
        }
    });
    Ok(WitnessTableSummary {
        type_name: table.type_name(),
        protocol: table.protocol_name(),
        descriptor,
        address: table.conformance.witness_table,
        form: table.form.label(),
        complete: table.is_complete,
        conditions: table.conditions()?,
        entries: entries.collect(),
    })
}

fn objc_class(subject: Subject<'_>, address: Address) -> Result<ObjcClassSummary> {
    let Subject { binary, image, .. } = subject;
    let class = Class::read(image, address)?;
    let level = Level::read(subject, Pointer::Local(address))?;
    let swift_name = class.descriptor.map(|_| level.qualified_name.clone());
    let levels = binary.checked("the Objective-C class", address, level.with_ancestors()).unwrap_or_default();
    let ivars =
        binary.checked("the ivars of the class", address, Ivar::list(image, class.ivars)).unwrap_or_default();
    let ivar = |Ivar { name, offset, size, offset_variable, .. }| IvarSummary {
        name: name.into(),
        offset,
        size,
        offset_variable,
    };
    let [methods, class_methods] = methods(subject, address, class.methods);
    Ok(ObjcClassSummary {
        name: class.name.into(),
        swift_name,
        address,
        metaclass: class.metaclass,
        superclass: levels.get(1).map(plain_name),
        instance_size: class.instance_size,
        protocols: adopted(subject, class.protocols),
        ivars: ivars.into_iter().map(ivar).collect(),
        methods,
        class_methods,
    })
}

fn category(subject: Subject<'_>, address: Address) -> Result<CategorySummary> {
    let category = Category::read(subject.image, address)?;
    let [methods, class_methods] = methods(subject, address, category.methods);
    Ok(CategorySummary {
        name: category.name.into(),
        class: plain_name(&Level::extended_by(subject, category)?),
        protocols: adopted(subject, category.protocols),
        methods,
        class_methods,
    })
}

fn objc_protocol(subject: Subject<'_>, address: Address) -> Result<ObjcProtocolSummary> {
    let protocol = ObjcProtocol::read(subject.image, address)?;
    let selectors =
        |lists| messages::listed_on_both_sides(subject, address, lists).iter().map(Listed::signed).collect();
    Ok(ObjcProtocolSummary {
        name: protocol.name.into(),
        protocols: adopted(subject, protocol.protocols),
        required: selectors(protocol.required),
        optional: selectors(protocol.optional),
    })
}

fn plain_name(level: &Level<'_>) -> String {
    level.qualified_name.trim_start_matches("__C.").into()
}

fn adopted(subject: Subject<'_>, list: Option<Address>) -> Vec<String> {
    messages::adopted(subject, list).iter().map(|protocol| protocol.name.into()).collect()
}

fn methods(subject: Subject<'_>, record: Address, lists: MethodLists) -> [Vec<MethodSummary>; 2] {
    Side::BOTH.map(|side| {
        let methods = messages::method_list(subject, record, lists, side).methods.into_iter();
        let summaries = methods.map(|method| MethodSummary {
            selector: method.selector.into(),
            types: method.types.into(),
            address: method.implementation.local(),
        });
        summaries.collect()
    })
}

//! Classes, witness tables, protocols and selectors: their list, their details and their scenes.

mod list;
mod objc;
mod sections;
mod swift;

use swiftscope_model::Detail;

pub(super) use list::Tables;

use super::no_row;
use crate::analysis::dispatch::catalog::catalog;
use crate::analysis::dispatch::{Id, Pointee, messages};
use crate::objc::class::Class;
use crate::{Result, Subject};

/// The item that an id names. A Swift class has one detail, whichever of its ids is used.
pub(super) async fn find<'i>(subject: Subject<'_>, text: &'i str) -> Result<Id<'i>> {
    let (catalog, objc) = (catalog(subject).await, subject.binary.objc_records());
    let is_class = |address| catalog.classes.iter().any(|class| class.descriptor == address);
    let id = Id::parse(text).ok_or_else(|| no_row(text))?;
    let exists = match id {
        Id::Class(address) | Id::Type(address) if is_class(address) => return Ok(Id::Class(address)),
        Id::Class(_) => false,
        Id::Type(address) => catalog.value_types.contains(&address),
        Id::Protocol(address) => catalog.protocols.iter().any(|(protocol, _)| *protocol == address),
        Id::Witness(address) => catalog.witnesses.iter().any(|table| table.descriptor == address),
        Id::ObjcClass(address) if objc.classes.contains(&address) => {
            return Ok(Class::read(subject.image, address)?
                .descriptor
                .filter(|swift| is_class(*swift))
                .map_or(id, Id::Class));
        }
        Id::ObjcClass(_) => false,
        Id::Category(address) => objc.categories.contains(&address),
        Id::ObjcProtocol(address) => objc.protocols.contains(&address),
        Id::Selector(name) => messages::selectors(subject).await.0.contains_key(name),
        Id::Function(address) => Pointee::At(subject.binary, address).is_code(),
    };
    if exists { Ok(id) } else { Err(no_row(text)) }
}

async fn detail(subject: Subject<'_>, id: &str) -> Result<Detail> {
    let id = find(subject, id).await?;
    Ok(match id {
        Id::Class(descriptor) => swift::class(subject, descriptor).await?,
        Id::Type(descriptor) => swift::value_type(subject, descriptor).await?,
        Id::Protocol(descriptor) => swift::protocol(subject, descriptor).await?,
        Id::Witness(descriptor) => swift::witness_table(subject, descriptor).await?,
        Id::Function(address) => swift::function(subject, address).await,
        Id::ObjcClass(address) => objc::class(subject, address)?,
        Id::Category(address) => objc::category(subject, address)?,
        Id::ObjcProtocol(address) => objc::protocol(subject, address)?,
        Id::Selector(name) => objc::selector(subject, name).await,
    })
}

//! The protocols that an image's types conform to.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Layouts, Protocol};
use crate::analysis::conformances;
use crate::image::{Address, Pointer};
use crate::swift::conformance::Conformance;
use crate::swift::context;
use crate::swift::protocol::Protocol as ProtocolDescriptor;
use crate::{Result, Subject};

/// Common protocols of the standard library that inherit no other.
const ROOT_PROTOCOLS: [&str; 5] =
    ["Swift.Error", "Swift.Equatable", "Swift.Encodable", "Swift.Decodable", "Swift.CustomStringConvertible"];

/// The conformance descriptors of each type that the image defines.
pub struct Conformers(FxHashMap<Address, Vec<Address>>);

/// One conformance of a type.
#[derive(Clone, Debug)]
pub struct Conforms {
    /// The protocol.
    pub protocol: Protocol,
    /// The conformance's descriptor.
    pub descriptor: Address,
    /// Its witness table, unless that is built at run time.
    pub witness_table: Option<Address>,
    /// Whether it holds only for some generic arguments.
    pub is_conditional: bool,
    /// Whether an image of the app defines the protocol.
    pub is_in_app: bool,
    /// Whether the protocol is known to inherit no other.
    pub is_root: bool,
}

impl Conformers {
    /// Sorts the image's conformances by type.
    pub async fn of(subject: Subject<'_>) -> Rc<Self> {
        let read = async {
            let records = conformances::records(subject).await;
            let mut by_type = FxHashMap::<_, Vec<_>>::default();
            for (index, record) in records.0.iter().enumerate() {
                subject.job.tick("Reading conformances", index, records.0.len()).await;
                let ty = Conformance::read(subject.image, record.descriptor)
                    .and_then(|read| read.conforming_type());
                if let Some(ty) = ty.ok().and_then(|ty| ty.local_descriptor()) {
                    by_type.entry(ty).or_default().push(record.descriptor);
                }
            }
            Self(by_type)
        };
        subject.binary.cached(read).await
    }

    /// The conformance descriptors of the type with that descriptor, in record order.
    pub fn descriptors(&self, ty: Address) -> &[Address] {
        self.0.get(&ty).map_or(&[], Vec::as_slice)
    }
}

impl Layouts<'_> {
    /// The conformance with that descriptor in this image; none if its protocol is missing.
    pub fn conformance(&self, descriptor: Address) -> Result<Option<Conforms>> {
        let conformance = Conformance::read(self.subject.image, descriptor)?;
        let witness_table = conformance.witness_table.filter(|_| !conformance.is_instantiated());
        let pointer = conformance.protocol()?;
        let Some(protocol) = self.protocol_at(pointer)? else { return Ok(None) };
        let declaration = self.subject.declaration_at(pointer);
        let is_root = match declaration {
            Some(found) => {
                !ProtocolDescriptor::read(self.in_image(found.image).image, found.descriptor)?.inherits()
            }
            None => ROOT_PROTOCOLS.contains(&&*protocol.name),
        };
        let (is_conditional, is_in_app) = (conformance.is_conditional(), declaration.is_some());
        Ok(Some(Conforms { protocol, descriptor, witness_table, is_conditional, is_in_app, is_root }))
    }

    pub(super) fn protocol_at(&self, pointer: Pointer<'_>) -> Result<Option<Protocol>> {
        let declaration = self.subject.declaration_at(pointer);
        Ok(context::name_of(self.subject.image, pointer)?.map(|name| self.protocol(&name, declaration)))
    }
}

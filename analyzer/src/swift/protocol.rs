//! Protocol descriptors and their requirements.
//!
//! Defined by `TargetProtocolDescriptor` in `ABI/Metadata.h`.

use super::context::{self, Context, ContextKind};
use super::generics::{self, Constraint, REQUIREMENT_SIZE};
use super::member::{Member, MemberKind};
use crate::image::{Address, Image, Reader};
use crate::{Error, Result};

/// One entry that every witness table of a protocol has.
#[derive(Clone, Copy, Debug)]
pub struct Requirement {
    /// Where it is. Resilient witnesses name it by this.
    pub address: Address,
    /// What it is.
    pub member: Member,
    /// What the runtime fills in for a conformance that has no witness. Only resilient protocols have these.
    pub default: Option<Address>,
}

/// A protocol descriptor.
#[derive(Clone)]
pub struct Protocol<'a> {
    /// Its name, parent and flags.
    pub context: Context<'a>,
    /// Its requirements. The witness of number `i` is `8 × (i + 1)` bytes into a table.
    pub requirements: Vec<Requirement>,
    signature: Vec<Reader<'a>>,
    associated_types: Option<Address>,
}

impl<'a> Protocol<'a> {
    /// Reads the descriptor at an address.
    pub fn read(image: &'a Image, address: Address) -> Result<Self> {
        let context = Context::read(image, address)?;
        if context.kind != ContextKind::Protocol {
            return Err(Error::malformed(format!("the descriptor at {address} is no protocol")));
        }
        let mut reader = image.at(address + 12)?;
        let (clauses, count, associated_types) = (reader.u32()?, reader.u32()?, reader.relative()?);
        let signature = reader.records(clauses, REQUIREMENT_SIZE)?.collect();
        let requirements = reader.records(count, 8)?.map(Requirement::read).collect::<Result<_>>()?;
        Ok(Self { context, requirements, signature, associated_types })
    }

    /// Whether only classes can conform.
    pub fn is_class_bound(&self) -> bool {
        !self.context.admits_any_type()
    }

    /// Whether it has a base protocol, which would be its first requirement.
    pub fn inherits(&self) -> bool {
        self.requirements.first().is_some_and(|first| first.member.kind == MemberKind::BaseProtocol)
    }

    /// Whether it may gain requirements without its conformances being compiled again.
    pub fn is_resilient(&self) -> bool {
        self.context.has_flag(17)
    }

    /// The position among its requirements of the associated type with a name.
    pub fn associated_type_position(&self, image: &Image, name: &str) -> Result<Option<usize>> {
        let names = self.associated_types.map_or(Ok(""), |names| image.text(names))?.split(' ');
        let types =
            self.requirements.iter().enumerate().filter(|it| it.1.member.kind == MemberKind::AssociatedType);
        Ok(types.zip(names).find(|(_, own)| *own == name).map(|((position, _), _)| position))
    }

    /// The name of each requirement that is no function. Only symbols name the others.
    pub fn requirement_names(&self, image: &Image) -> Result<Vec<Option<String>>> {
        let mut types = self.associated_types.map_or(Ok(""), |names| image.text(names))?.split(' ');
        // Base protocols and associated conformances are the signature's conformances, in its order.
        let mut conformances = Vec::new();
        for reader in &self.signature {
            let clause = generics::Requirement::read(*reader)?;
            if let Constraint::Protocol(protocol) = clause.constraint {
                conformances.push((clause, protocol));
            }
        }
        let mut conformances = conformances.into_iter();
        let name = |requirement: &Requirement| {
            Ok(match requirement.member.kind {
                MemberKind::AssociatedType => types.next().filter(|name| !name.is_empty()).map(Into::into),
                MemberKind::BaseProtocol => match conformances.next() {
                    Some((_, base)) => {
                        context::name_of(image, base)?.map(|name| context::without_module(&name).into())
                    }
                    None => None,
                },
                MemberKind::AssociatedConformance => {
                    let clause = conformances.next().map(|(clause, _)| clause.describe(image)).transpose()?;
                    clause.map(|clause| clause.trim_start_matches("A.").into())
                }
                _ => None,
            })
        };
        self.requirements.iter().map(name).collect()
    }
}

impl Requirement {
    fn read(mut reader: Reader<'_>) -> Result<Self> {
        let address = reader.address();
        Ok(Self { address, member: Member::of_requirement(reader.u32()?)?, default: reader.relative()? })
    }
}

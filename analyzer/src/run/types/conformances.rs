//! Conformances: finding them, building their witness tables, and reading their associated types.

use std::rc::Rc;

use super::records::{Condition, Demand, conditions};
use super::{Bindings, Key, Shape};
use crate::run::program::{Loaded, Program};
use crate::run::{Halt, Machine, Outcome};
use crate::swift::conformance::{Conformance, TypeReference};
use crate::swift::member::MemberKind;
use crate::swift::protocol::Protocol;

/// A witness with this bit is still a mangled name.
const IS_NAME: u64 = 1;
/// Such a name starts with this if it is the protocol's default, or is a reference to a function.
const PROTOCOL_RELATIVE: u8 = 0xff;

/// A condition that does not hold, with its subject.
pub(super) type Unmet = (u64, Demand);

impl Program {
    fn conformance(&self, descriptor: u64) -> Outcome<(&Loaded, Conformance<'_>)> {
        let (loaded, address) = self.place(descriptor)?;
        Ok((loaded, Conformance::read(&loaded.image, address)?))
    }

    fn protocol(&self, descriptor: u64) -> Outcome<(&Loaded, Protocol<'_>)> {
        let (loaded, address) = self.place(descriptor)?;
        Ok((loaded, Protocol::read(&loaded.image, address)?))
    }
}

impl Machine {
    /// The witness table by which a type conforms to the protocol with a descriptor, if it does.
    pub fn conformance(&mut self, ty: u64, protocol: u64) -> Outcome<Option<u64>> {
        if let Some(&known) = self.types.made.get(&Key::Conformance(ty, protocol)) {
            return Ok(Some(known));
        }
        let program = Rc::clone(&self.program);
        for owner in self.lineage(ty)? {
            let declared = program.conformances_of(self.conformer(owner)?);
            let Some(&(_, descriptor)) = declared.iter().find(|it| it.0 == protocol) else { continue };
            let (loaded, conformance) = program.conformance(descriptor)?;
            let conditions = conditions(loaded, conformance.conditions()?)?;
            let Ok(tables) = self.satisfy(&conditions, &Bindings::of_type(self, owner)?)? else { break };
            let arguments = self.scratch_words(&tables)?;
            let table = self.witness_table(descriptor, owner, arguments)?;
            self.types_mut().made.insert(Key::Conformance(ty, protocol), table);
            return Ok(Some(table));
        }
        // Foundation makes it conform to these, and its description is an address.
        let is_inherited = |name| {
            ["Equatable", "Hashable", "CustomStringConvertible", "CustomDebugStringConvertible", "CVarArg"]
                .contains(&name)
        };
        if let Some(&root) = self.lineage(ty)?.last()
            && self.shape(root)? == Shape::Class
            && self.is_nsobject(self.pointer(root + 8)?)
            && let name = program.context(protocol)?.name
            && is_inherited(name)
        {
            return Err(Halt::unmodelled(format_args!("the conformance of NSObject to {name}")));
        }
        Ok(None)
    }

    /// The descriptor that a type's conformances name. `any Error` conforms to its own protocol.
    fn conformer(&self, ty: u64) -> Outcome<u64> {
        let protocols = (self.shape(ty)? == Shape::Existential).then(|| self.existential(ty)).transpose()?;
        Ok(match protocols.as_ref().map(|it| &it.protocols[..]) {
            Some(&[protocol]) => protocol,
            _ => self.descriptor_of(ty)?.unwrap_or_default(),
        })
    }

    /// The witness tables that conditions ask for, or else the first condition that does not hold.
    pub(super) fn satisfy(
        &mut self,
        all: &[Condition],
        bindings: &Bindings,
    ) -> Outcome<Result<Vec<u64>, Unmet>> {
        let mut tables = Vec::new();
        for &Condition { subject, demand } in all {
            let ty = self.type_at_with(subject, bindings)?;
            let holds = match demand {
                Demand::Protocol(protocol) => {
                    self.conformance(ty, protocol)?.map(|it| tables.push(it)).is_some()
                }
                Demand::SameType(other) => self.type_at_with(other, bindings)? == ty,
                Demand::BaseClass(base) => self.lineage(ty)?.contains(&self.type_at_with(base, bindings)?),
                Demand::AnyObject => matches!(self.shape(ty)?, Shape::Class | Shape::Existential),
            };
            if !holds {
                return Ok(Err((ty, demand)));
            }
        }
        Ok(Ok(tables))
    }

    /// The compiler has checked a named type's conditions, so one that fails is missing from the library.
    pub(super) fn lacks(&self, (ty, demand): Unmet) -> Halt {
        let name = self.type_name(ty, false).unwrap_or_default();
        let Demand::Protocol(protocol) = demand else {
            return Halt::unmodelled(format_args!("a generic requirement on {name}"));
        };
        match self.program.context(protocol) {
            Ok(protocol) => Halt::unmodelled(format_args!("the conformance of {name} to {}", protocol.name)),
            Err(halt) => halt,
        }
    }

    /// `swift_getWitnessTable`, with the tables of a conditional conformance at an address.
    pub(in crate::run) fn witness_table(&mut self, descriptor: u64, ty: u64, arguments: u64) -> Outcome<u64> {
        let key = Key::WitnessTable(descriptor, ty);
        if let Some(&known) = self.types.made.get(&key) {
            return Ok(known);
        }
        let program = Rc::clone(&self.program);
        let (loaded, conformance) = program.conformance(descriptor)?;
        let pattern = loaded.optional(conformance.witness_table);
        let Some(mut generic) = conformance.generic_table()? else { return Ok(pattern) };
        let (pattern_words, private_words) = (u64::from(generic.u16()?), u64::from(generic.u16()? >> 1));
        let (home, protocol) = program.protocol(loaded.value_of(conformance.protocol()?))?;

        // The tables of its conditions come before it, the first one last.
        let mut words = vec![0; private_words as usize];
        let conditions = conditions(loaded, conformance.conditions()?)?;
        let count = conditions.iter().filter(|it| matches!(it.demand, Demand::Protocol(_))).count();
        words.iter_mut().rev().zip(self.words(arguments, count as u64)?).for_each(|(word, it)| *word = it);
        let mut witnesses = self.words(pattern, if pattern == 0 { 0 } else { pattern_words })?;
        witnesses.resize(1 + protocol.requirements.len(), 0);
        witnesses[0] = descriptor;
        for mut witness in conformance.resilient_witnesses()? {
            let requirement = loaded.value_of(witness.indirectable()?);
            // A requirement that the library's protocol lacks is never called.
            if let Some(index) =
                protocol.requirements.iter().position(|it| home.at(it.address) == requirement)
            {
                witnesses[1 + index] = loaded.optional(witness.relative()?);
            }
        }
        for (witness, requirement) in witnesses[1..].iter_mut().zip(&protocol.requirements) {
            if *witness == 0 {
                *witness = home.optional(requirement.default);
            }
        }
        let table = self.permanent_words(&[words, witnesses].concat())? + 8 * private_words;
        self.types_mut().made.insert(key, table);

        // Code reads the table of a base protocol without asking. One that is null is the instantiator's to fill.
        for (index, requirement) in (1..).zip(&protocol.requirements) {
            if requirement.member.kind == MemberKind::BaseProtocol && self.word(table + 8 * index)? != 0 {
                self.associated_conformance(table, 8 * index, ty, ty)?;
            }
        }
        if let Some(instantiator) = generic.relative()? {
            self.call(loaded.at(instantiator), &[table, ty, arguments])?;
        }
        Ok(table)
    }

    /// The associated type at an offset in a type's witness table.
    pub(in crate::run) fn associated_type(&mut self, table: u64, offset: u64, ty: u64) -> Outcome<u64> {
        let slot = table.wrapping_add(offset);
        let witness = self.word(slot)?;
        if witness & IS_NAME == 0 {
            return self.present(witness, table);
        }
        let name = witness & !IS_NAME;
        let associated = if self.cpu.memory.u8(name)? == PROTOCOL_RELATIVE {
            let bindings = Bindings { buffer: self.scratch_words(&[ty, table])?, ..Bindings::flat(&[ty]) };
            self.type_at_with(name + 1, &bindings)?
        } else {
            self.type_at_with(name, &Bindings::of_type(self, self.declarer(table, ty)?)?)?
        };
        self.cpu.memory.patch(slot, &associated.to_le_bytes())?;
        Ok(associated)
    }

    /// The table at an offset in a type's witness table, by which its associated type conforms.
    pub(in crate::run) fn associated_conformance(
        &mut self,
        table: u64,
        offset: u64,
        ty: u64,
        associated: u64,
    ) -> Outcome<u64> {
        let slot = table.wrapping_add(offset);
        let witness = self.word(slot)?;
        if witness & IS_NAME == 0 {
            return self.present(witness, table);
        }
        let name = witness & !IS_NAME;
        let reference = name + u64::from(self.cpu.memory.u8(name)? == PROTOCOL_RELATIVE);
        let [found, _] = self.call(self.relative(reference + 1)?, &[associated, ty, table])?;
        self.cpu.memory.patch(slot, &found.to_le_bytes())?;
        Ok(found)
    }

    /// A witness can be missing only where the library's protocol differs from the real one.
    fn present(&self, witness: u64, table: u64) -> Outcome<u64> {
        if witness != 0 {
            return Ok(witness);
        }
        let (loaded, conformance) = self.program.conformance(self.pointer(table)?)?;
        let protocol = self.program.context(loaded.value_of(conformance.protocol()?))?;
        Err(Halt::unmodelled(format_args!("a requirement of {}", protocol.name)))
    }

    /// The type, or the class that it inherits from, that declares the conformance of a table.
    fn declarer(&self, table: u64, ty: u64) -> Outcome<u64> {
        let (loaded, conformance) = self.program.conformance(self.pointer(table)?)?;
        let TypeReference::Descriptor(declarer) = conformance.conforming_type()? else { return Ok(ty) };
        let declares = |owner: &u64| self.descriptor_of(*owner) == Ok(Some(loaded.value_of(declarer)));
        Ok(self.lineage(ty)?.into_iter().find(declares).unwrap_or(ty))
    }

    /// `ty.name`, by the protocol that declares it if that is known, or else by any that the type conforms to.
    pub(super) fn associated_type_named(
        &mut self,
        ty: u64,
        protocol: Option<u64>,
        name: &str,
    ) -> Outcome<u64> {
        let program = Rc::clone(&self.program);
        let mut candidates = Vec::from_iter(protocol);
        for owner in self.lineage(ty)? {
            candidates.extend(program.conformances_of(self.conformer(owner)?).iter().map(|it| it.0));
        }
        for candidate in candidates {
            let Ok((home, protocol)) = program.protocol(candidate) else { continue };
            if let Some(index) = protocol.associated_type_position(&home.image, name)?
                && let Some(table) = self.conformance(ty, candidate)?
            {
                return self.associated_type(table, 8 * (index as u64 + 1), ty);
            }
        }
        Err(Halt::unmodelled(format_args!("the type {}.{name}", self.type_name(ty, false)?)))
    }
}

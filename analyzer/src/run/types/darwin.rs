//! Makes the library's types look as they do on Darwin, where a pointer has more extra inhabitants.
//!
//! The library is compiled once, for Linux. The bit patterns are the same, but the counts matter: an optional
//! struct or tuple keeps its nil in the first field that has the most, and the program's code knows Darwin's.

use std::rc::Rc;

use super::Layout;
use super::witnesses::Operation;
use crate::run::host::Function;
use crate::run::{Machine, Outcome};
use crate::swift::sections::{self, SwiftSection};
use crate::swift::sizes::pointer_extra_inhabitants;
use crate::swift::type_descriptor::{Initialization, TypeDescriptor};
use crate::swift::value_witness::SIZE_FIELD;

/// A type with this many has them from a pointer. No enum has that many empty cases.
const FROM_A_POINTER: u32 = 3072;

/// A witness of the library, which is never told of more empty cases than it knows extra inhabitants for.
#[derive(Clone, Copy)]
pub struct Narrowed {
    witness: u64,
    /// The argument that is their number.
    register: usize,
}

impl Narrowed {
    pub fn run(self, m: &mut Machine) -> Outcome {
        m.cpu.set_x(self.register, (m.cpu.x(self.register) as u32).min(FROM_A_POINTER).into());
        m.jump(self.witness)
    }
}

impl Machine {
    /// Adapts the tables that are complete in the library's file.
    pub(in crate::run) fn adapt_library(&mut self) -> Outcome {
        let program = Rc::clone(&self.program);
        let library = &program.library;
        for record in SwiftSection::Types.records(&library.image)? {
            let Some(descriptor) = sections::descriptor_of(record)? else { continue };
            let read = TypeDescriptor::read(&library.image, descriptor)?;
            let table = match read.generics {
                _ if read.class().is_some() || read.initialization != Initialization::None => continue,
                Some(_) => self.indirectable(self.pattern_of(library.at(descriptor))? + 12)?,
                None => {
                    let [ty, _] = self.call(library.optional(read.accessor), &[0])?;
                    self.witness_table_of(ty)?
                }
            };
            if library.range.contains(&table) {
                self.adapt_table(table)?;
            }
        }
        Ok(())
    }

    /// Adapts the table of one of the library's types.
    pub(super) fn adapt_table(&mut self, table: u64) -> Outcome {
        let layout = self.layout_at(table + SIZE_FIELD as u64)?;
        let [darwin, linux] = [true, false].map(pointer_extra_inhabitants);
        let count = layout.extra_inhabitants;
        if count < FROM_A_POINTER || !self.program.is_darwin() {
            return Ok(());
        }
        let extra_inhabitants = if count <= linux { count + (darwin - linux) } else { count };
        self.write_layout(table + SIZE_FIELD as u64, Layout { extra_inhabitants, ..layout })?;
        for (operation, register) in
            [(Operation::GetEnumTagSinglePayload, 1), (Operation::StoreEnumTagSinglePayload, 2)]
        {
            let slot = table + 8 * operation as u64;
            let witness = self.word(slot)?;
            let function = || Function::Narrowed(Narrowed { witness, register });
            self.set_word(slot, self.program.host.intern(&format!("{operation} at {witness:#x}"), function))?;
        }
        Ok(())
    }
}

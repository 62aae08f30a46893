//! The corpus's frames against its unwind tables, which other libraries read.

use crate::App;
use crate::analysis::functions::{self, Functions};
use crate::code::Frame;
use crate::image::{Address, Image};
use crate::job::finish;
use gimli::{
    BaseAddresses, CfaRule, CieOrFde, EhFrame, LittleEndian, RegisterRule, UnwindContext, UnwindSection,
};
use macho_unwind_info::UnwindInfo;
use macho_unwind_info::opcodes::{OpcodeArm64, OpcodeX86_64};

use crate::tests::support::{analyze, corpus, corpus_binaries, dropped, open};

/// What an unwind table says of a frame.
#[derive(Debug)]
enum Stated {
    Exactly(u32),
    /// A frame record, and saved registers that reach this far down.
    RecordAndAtLeast(u32),
    /// The stack pointer's depth at each instruction, of which the deeper ones may hold pushed arguments.
    OneOf(Vec<u32>),
}

impl Stated {
    fn allows(&self, frame: Frame) -> bool {
        match self {
            Self::Exactly(bytes) => frame.bytes == *bytes,
            Self::RecordAndAtLeast(bytes) => frame.has_record && frame.bytes >= *bytes,
            Self::OneOf(depths) => depths.contains(&frame.bytes),
        }
    }
}

fn compact(image: &Image, functions: &Functions) -> Vec<(usize, Stated)> {
    let Some(section) = image.section("__unwind_info") else { return Vec::new() };
    let table = UnwindInfo::parse(section.data().unwrap()).unwrap();
    let stated = |index| {
        let offset = functions.bounds.range(index).start.since(image.base).unwrap();
        let opcode = table.lookup(offset as u32).unwrap()?.opcode;
        Some(match (image.arch.is_arm(), OpcodeArm64::parse(opcode), OpcodeX86_64::parse(opcode)) {
            (true, OpcodeArm64::Frameless { stack_size_in_bytes }, _) => {
                Stated::Exactly(stack_size_in_bytes.into())
            }
            (true, OpcodeArm64::FrameBased { saved_reg_pair_count, .. }, _) => {
                Stated::RecordAndAtLeast(16 + 16 * u32::from(saved_reg_pair_count))
            }
            (false, _, OpcodeX86_64::FramelessImmediate { stack_size_in_bytes, .. }) => {
                Stated::Exactly(stack_size_in_bytes.into())
            }
            (false, _, OpcodeX86_64::FrameBased { stack_offset_in_bytes, .. }) => {
                Stated::RecordAndAtLeast(16 + u32::from(stack_offset_in_bytes))
            }
            _ => return None,
        })
    };
    (0..functions.all.len()).filter_map(|index| Some((index, stated(index)?))).collect()
}

fn dwarf(image: &Image, functions: &Functions) -> Vec<(usize, Stated)> {
    let Some(section) = image.section(".eh_frame").or(image.section("__eh_frame")) else { return Vec::new() };
    let table = EhFrame::new(section.data().unwrap(), LittleEndian);
    let bases = BaseAddresses::default().set_eh_frame(section.address.0);
    let stack_pointer = if image.arch.is_arm() { gimli::AArch64::SP } else { gimli::X86_64::RSP };
    let (mut entries, mut context, mut stated) = (table.entries(&bases), UnwindContext::new(), Vec::new());
    while let Some(entry) = entries.next().unwrap() {
        let CieOrFde::Fde(entry) = entry else { continue };
        let entry = entry.parse(EhFrame::cie_from_offset).unwrap();
        let Some(index) = functions.bounds.starting_at(Address(entry.initial_address())) else { continue };
        let (mut depths, mut deepest_save, mut has_record) = (Vec::new(), 0, false);
        let mut rows = entry.rows(&table, &bases, &mut context).unwrap();
        while let Some(row) = rows.next_row().unwrap() {
            match *row.cfa() {
                CfaRule::RegisterAndOffset { register, offset } if register == stack_pointer => {
                    depths.push(offset as u32)
                }
                _ => has_record = true,
            }
            for (_, rule) in row.registers() {
                if let RegisterRule::Offset(offset @ ..0) = rule {
                    deepest_save = deepest_save.max(offset.unsigned_abs() as u32);
                }
            }
        }
        let deepest = depths.iter().copied().max().unwrap_or(0);
        stated.push((
            index,
            match (has_record, image.arch.is_arm()) {
                (true, _) => Stated::RecordAndAtLeast(deepest_save),
                (false, true) => Stated::Exactly(deepest),
                (false, false) => {
                    Stated::OneOf(depths.into_iter().filter(|depth| *depth >= deepest_save).collect())
                }
            },
        ));
    }
    stated
}

/// Each slice of each corpus binary.
fn slices() -> impl Iterator<Item = (String, App)> {
    corpus_binaries().into_iter().flat_map(|id| {
        let arches = open(corpus(&id)).summary().images.remove(0).arches;
        arches.into_iter().map(move |arch| {
            let app = finish(async |job| App::open(dropped(&corpus(&id)), Some(arch), job).await);
            (format!("{id} {arch:?}"), app.unwrap())
        })
    })
}

#[test]
fn nearly_every_real_function_has_a_frame_that_its_unwind_table_allows() {
    let mut contradictions = Vec::new();
    for (id, app) in slices() {
        analyze(&app, async |subject| {
            let functions = functions::functions(subject).await;
            let known = functions.all.iter().filter(|function| function.frame.is_ok()).count();
            assert!(
                known > 0 && known * 100 >= functions.all.len() * 99,
                "{id}: {known} of {}",
                functions.all.len()
            );

            let stated: Vec<_> =
                [compact, dwarf].iter().flat_map(|read| read(subject.image, &functions)).collect();
            assert!(!stated.is_empty(), "{id} has no unwind table");
            println!("{id}: {known} of {} have a frame, {} are stated", functions.all.len(), stated.len());
            for (index, stated) in stated {
                let function = functions.all[index];
                if function.frame.is_ok_and(|frame| !stated.allows(frame)) && !function.is_outlined {
                    let start = functions.bounds.range(index).start;
                    contradictions.push(format!("{id} {start}: {stated:?}, but {:?}", function.frame));
                }
            }
        });
    }
    assert!(contradictions.is_empty(), "{}", contradictions.join("\n"));
}

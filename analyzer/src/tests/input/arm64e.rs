//! No arm64e linker runs here, so an arm64 fixture has its pointers rewritten in each arm64e format.

use crate::image::Address;
use object::LittleEndian as LE;
use object::macho::MachHeader64;
use object::read::macho::{DyldChainedFixups, Fixup, MachHeader, Segment};
use swiftscope_model::{Arch, ListKind};

use super::make::*;
use crate::tests::support::list;

const BASE: u64 = 0x1_0000_0000;

/// The binary in that pointer format, and the address of each pointer. Every other one is authenticated.
fn as_arm64e(original: &[u8], format: u16) -> (Vec<u8>, Vec<Address>) {
    let commands = MachHeader64::<LE>::parse(original, 0).unwrap().load_commands(LE, original, 0).unwrap();
    let segments: Vec<_> =
        commands.filter_map(|command| Some(command.unwrap().segment_64().unwrap()?.0)).collect();
    let table = u32_at(original, load_command(original, 0x8000_0034) + 8) as usize;

    let (mut rewritten, mut slots) = (original.to_vec(), Vec::new());
    rewritten[8] = 2; // CPU_SUBTYPE_ARM64E
    for starts in
        DyldChainedFixups::parse(LE, &original[table..]).unwrap().segments(LE).unwrap().map(Result::unwrap)
    {
        let segment = segments[starts.index() as usize];
        let format_field = (&raw const starts.header().pointer_format).addr() - original.as_ptr().addr();
        put(&mut rewritten, format_field, &format.to_le_bytes());
        for (offset, fixup) in
            starts.fixups(LE, BASE, segment.data(LE, original).unwrap()).map(Result::unwrap)
        {
            const AUTH: u64 = 1 << 63 | 1 << 49 | 1 << 48 | 0xbeef << 32;
            const BIND: u64 = 1 << 62;
            const NEXT: u64 = 5 << 51;
            let is_signed = slots.len() % 2 == 0;
            let pointer = match fixup {
                Fixup::Rebase(rebase) if is_signed => AUTH | rebase.target_offset,
                Fixup::Rebase(rebase) => rebase.target_offset + if format == 1 { BASE } else { 0 },
                Fixup::Bind(bind) if is_signed && bind.addend == 0 => AUTH | BIND | u64::from(bind.ordinal),
                Fixup::Bind(bind) => BIND | (bind.addend as u64) << 32 | u64::from(bind.ordinal),
                other => panic!("LLD does not write {other:?}"),
            };
            put(&mut rewritten, (segment.fileoff(LE) + offset) as usize, &(pointer | NEXT).to_le_bytes());
            slots.push(Address(segment.vmaddr(LE) + offset));
        }
    }
    (rewritten, slots)
}

#[test]
fn every_arm64e_format_resolves_to_the_same_pointers() {
    let arm64 = open(&[("App", built("arm64-chained"))]);
    for format in [1, 9, 12] {
        let (bytes, slots) = as_arm64e(&built("arm64-chained"), format);
        let arm64e = open(&[("App", bytes)]);
        assert_eq!(arm64e.binaries[0].image.arch, Arch::Arm64e);
        assert!(slots.len() > 100);
        for slot in slots {
            assert_eq!(
                arm64e.binaries[0].image.pointer(slot).unwrap(),
                arm64.binaries[0].image.pointer(slot).unwrap()
            );
        }
        assert_eq!(list(&arm64e, ListKind::Conformances, ""), list(&arm64, ListKind::Conformances, ""));
    }
}

//! Bind opcodes, which older deployment targets use. Every other pointer is a plain address on disk.

use std::ops::Range;
use std::sync::OnceLock;

use object::LittleEndian as LE;
use object::macho::DyldInfoCommand;

use super::tables::Import;
use crate::image::{Address, Image, ImageError, OnFixup, Pointer, part, stored_pointer};
use crate::source::Bytes;
use crate::{Error, Result};

pub(super) struct Binds {
    /// The command with its tables' offsets at zero, since each is read on its own.
    command: DyldInfoCommand<LE>,
    eager: Bytes,
    lazy: Bytes,
    weak: Bytes,
    rebases: Bytes,
    parsed: OnceLock<Result<Parsed>>,
}

struct Bind {
    slot: Address,
    import: usize,
    addend: i64,
}

struct Parsed {
    binds: Vec<Bind>,
    imports: Vec<Import>,
}

impl Binds {
    pub(super) fn new(file: &Bytes, command: &DyldInfoCommand<LE>) -> std::result::Result<Self, ImageError> {
        let table = |offset: u32, len: u32| part(file, offset.into(), len.into(), "its bind information");
        let eager = table(command.bind_off.get(LE), command.bind_size.get(LE))?;
        let lazy = table(command.lazy_bind_off.get(LE), command.lazy_bind_size.get(LE))?;
        let weak = table(command.weak_bind_off.get(LE), command.weak_bind_size.get(LE))?;
        let rebases = table(command.rebase_off.get(LE), command.rebase_size.get(LE))?;
        let mut command = *command;
        for offset in [
            &mut command.bind_off,
            &mut command.lazy_bind_off,
            &mut command.weak_bind_off,
            &mut command.rebase_off,
        ] {
            offset.set(LE, 0);
        }
        Ok(Self { command, eager, lazy, weak, rebases, parsed: OnceLock::new() })
    }

    pub(super) fn pointer(
        &self,
        image: &Image,
        segments: &[Range<Address>],
        slot: Address,
        stored: u64,
    ) -> Result<Pointer<'_>> {
        let parsed = self.parsed.get_or_init(|| self.parse(segments, image.file_size));
        let Parsed { binds, imports } = parsed.as_ref().map_err(Clone::clone)?;
        match binds.binary_search_by_key(&slot, |bind| bind.slot) {
            Ok(index) => imports[binds[index].import].pointer(image, binds[index].addend),
            Err(_) => Ok(stored_pointer(stored)),
        }
    }

    pub(super) fn imports(
        &self,
        segments: &[Range<Address>],
        file_size: u64,
    ) -> impl Iterator<Item = &Import> {
        self.parsed.get_or_init(|| self.parse(segments, file_size)).iter().flat_map(|parsed| &parsed.imports)
    }

    /// Runs the opcodes of every table.
    pub(super) fn fixups(&self, segments: &[Range<Address>], add: OnFixup<'_>) -> Result<()> {
        let mut add = |segment: u8, offset: u64| {
            let segment = segments.get(usize::from(segment));
            add(segment.ok_or_else(|| Error::malformed("a fixup names no segment"))?.start + offset)
        };
        for rebase in self.command.rebases(LE, &*self.rebases.read()?, 8)? {
            let rebase = rebase?;
            add(rebase.segment_index, rebase.segment_offset)?;
        }
        let (eager, lazy, weak) = (self.eager.read()?, self.lazy.read()?, self.weak.read()?);
        let binds = self.command.binds(LE, &*eager, 8)?.chain(self.command.lazy_binds(LE, &*lazy, 8)?);
        for bind in binds.chain(self.command.weak_binds(LE, &*weak, 8)?) {
            let bind = bind?;
            add(bind.segment_index, bind.segment_offset)?;
        }
        Ok(())
    }

    fn parse(&self, segments: &[Range<Address>], file_size: u64) -> Result<Parsed> {
        let (eager, lazy) = (self.eager.read()?, self.lazy.read()?);
        let mut parsed = Parsed { binds: Vec::new(), imports: Vec::new() };
        let mut previous: Option<&[u8]> = None;
        for bind in self.command.binds(LE, &*eager, 8)?.chain(self.command.lazy_binds(LE, &*lazy, 8)?) {
            let bind = bind?;
            // One opcode can repeat a bind any number of times.
            if parsed.binds.len() as u64 > file_size / 8 {
                return Err(Error::malformed("there are more binds than pointers"));
            }
            let segment = segments.get(usize::from(bind.segment_index));
            let segment = segment.ok_or_else(|| Error::malformed("a bind names no segment"))?;
            if !previous.replace(bind.symbol).is_some_and(|symbol| std::ptr::eq(symbol, bind.symbol)) {
                parsed.imports.push(Import::new(bind.symbol, bind.dylib));
            }
            let (slot, import) = (segment.start + bind.segment_offset, parsed.imports.len() - 1);
            parsed.binds.push(Bind { slot, import, addend: bind.addend });
        }
        parsed.binds.sort_by_key(|bind| bind.slot);
        Ok(parsed)
    }
}

//! What the dynamic loader does: it places the images, fixes their pointers and binds their imports.

use std::ops::Range;
use std::rc::Rc;

use swiftscope_cpu::{Access, Backing, Memory};
use swiftscope_model::ImageId;

use super::host::Host;
use super::program::{ARENA, HEAP, Loaded, Program, SLID_IMAGES, STACK};
use super::{Machine, Outcome, library, limits, shims};
use crate::code::{Bounds, is_stub_section};
use crate::image::{Address, FileKind, Image, Pointer, Section};
use crate::swift::sections::SwiftSection;
use crate::{Error, Result, Subject};

/// Images start at multiples of this, which leaves their addresses easy to read.
const SPACING: u64 = 1 << 28;

/// A machine with an image in it, the app's libraries that it links, and the standard library.
pub async fn load(subject: Subject<'_>) -> Result<Machine> {
    ensure_runnable(subject)?;
    let (mut own, mut next) = (Vec::new(), SLID_IMAGES.start);
    for member in subject.load_order() {
        let image = Rc::clone(&member.binary.image);
        own.push(place(Some(member.binary.id), image, member.bounds().await, &mut next)?);
    }
    let library =
        Image::open(&library::image().into()).map_err(|error| Error::malformed(error.to_string()))?;
    let library = place(None, Rc::new(library), Rc::default(), &mut next)?;
    let own_code = own.iter().flat_map(|loaded| {
        let code = loaded.image.sections().iter().filter(|it| it.is_code && !is_stub_section(it));
        code.map(|section| range_of(loaded, section))
    });
    let own_code = own_code.collect();
    let program = Rc::new(Program { own, library, own_code, host: Host::new(), records: Default::default() });

    let mut memory = Memory::default();
    program.images().for_each(|loaded| map(&mut memory, loaded));
    [ARENA, HEAP, STACK].into_iter().for_each(|range| memory.map(range, Access::Write));
    let mut machine = Machine::new(Rc::clone(&program), memory);
    for loaded in program.images() {
        let slots = loaded.image.fixups()?;
        for (index, &slot) in slots.iter().enumerate() {
            subject.job.tick("Loading", index, slots.len()).await;
            // A slot outside the sections is thread-local, or padding.
            let Ok(pointer) = loaded.image.pointer(slot) else { continue };
            let fixed = fix(subject, &mut machine, loaded, slot, pointer);
            fixed.map_err(|_| Error::malformed(format!("the pointer at {slot} cannot be set")))?;
        }
    }
    if program.is_darwin() {
        machine.adapt_library().map_err(|_| Error::malformed("the standard library cannot be loaded"))?;
    }
    machine.cpu.memory.set_limit(machine.cpu.memory.resident() + limits::TOUCHED_BYTES);
    Ok(machine)
}

/// Where a program starts. A stripped one still has Swift's own record of it.
pub fn entry_point(Subject { binary, image, .. }: Subject<'_>) -> Result<Address> {
    let symbol = if image.is_macho() { "_main" } else { "main" };
    let named = binary.names.symbols().and_then(|symbols| Some(symbols.named(symbol)?.address));
    let recorded = || SwiftSection::Entry.records(image).ok()?.next()?.relative().ok()?;
    named.or_else(recorded).ok_or_else(|| {
        let name = &binary.origin.name;
        Error::Refused(format!("{name} has no entry point. Name one of its functions to run"))
    })
}

fn ensure_runnable(Subject { binary, image, .. }: Subject<'_>) -> Result<()> {
    let name = &binary.origin.name;
    if !image.arch.is_arm() {
        let target = if image.is_macho() { "arm64-apple-macos14" } else { "aarch64-unknown-linux-gnu" };
        let advice = format!("Build it with swiftc -g -target {target}");
        return Err(Error::Refused(format!("{name} is x86_64 code, and only arm64 runs. {advice}")));
    }
    if image.kind == FileKind::DebugInfo {
        return Err(Error::Refused(format!("{name} holds only debug information. Give the program too")));
    }
    image.sections().iter().filter(|it| it.is_code).try_for_each(|section| section.data().map(drop))
}

fn place(id: Option<ImageId>, image: Rc<Image>, bounds: Rc<Bounds>, next: &mut u64) -> Result<Loaded> {
    let start = image.sections().first().map_or(image.base, |first| first.address.min(image.base)).0;
    let end = image.sections().iter().map(Section::end).max().map_or(start, |end| end.0);
    // Only the image that is run can be a program, and one that is linked to an address may need it.
    let stays = image.kind == FileKind::Executable && start > 0 && end <= SLID_IMAGES.start;
    let slide = if stays { 0 } else { next.wrapping_sub(start - start % SPACING) };
    let range = start.wrapping_add(slide)..end.wrapping_add(slide);
    if end - start >= SLID_IMAGES.end || range.end >= SLID_IMAGES.end {
        return Err(Error::Refused("its images span more addresses than a run has".into()));
    }
    *next = (*next).max((range.end + 1).next_multiple_of(SPACING));
    Ok(Loaded { id, image, bounds, slide, range, bound: Default::default() })
}

fn range_of(loaded: &Loaded, section: &Section) -> Range<u64> {
    loaded.at(section.address)..loaded.at(section.end())
}

fn map(memory: &mut Memory, loaded: &Loaded) {
    let (image, slide) = (Rc::clone(&loaded.image), loaded.slide);
    let backing: Backing = Rc::new(move |address, buffer| {
        let start = address.wrapping_sub(slide);
        let end = start.saturating_add(buffer.len() as u64);
        for section in image.sections().iter().filter(|it| it.address.0 < end && start < it.end().0) {
            let first = start.max(section.address.0);
            let data = section.data().unwrap_or_default();
            let data = data.get((first - section.address.0) as usize..).unwrap_or_default();
            let room = &mut buffer[(first - start) as usize..];
            let count = room.len().min(data.len());
            room[..count].copy_from_slice(&data[..count]);
        }
    });
    memory.map_backed(loaded.range.clone(), Access::Write, Rc::clone(&backing));
    for code in loaded.image.sections().iter().filter(|section| section.is_code) {
        memory.map_backed(range_of(loaded, code), Access::Execute, Rc::clone(&backing));
    }
}

fn fix(
    subject: Subject<'_>,
    m: &mut Machine,
    loaded: &Loaded,
    slot: Address,
    pointer: Pointer<'_>,
) -> Outcome {
    if let Some(name) = pointer.import().filter(|name| !loaded.bound.borrow().contains_key(*name)) {
        let in_app = loaded.id.and_then(|id| subject.with_image(id).resolve_import(name));
        let in_app = in_app.and_then(|(owner, address)| m.address_of(owner.binary.id, address));
        let address = in_app.map_or_else(|| bind(m, name), Ok)?;
        loaded.bound.borrow_mut().insert(name.into(), address);
    }
    let value = loaded.value_of(pointer) | loaded.image.pointer_tag(slot)?;
    Ok(m.cpu.memory.patch(loaded.at(slot), &value.to_le_bytes())?)
}

/// What is missing gets an address too, so that the run stops only if it is used.
fn bind(m: &mut Machine, name: &str) -> Outcome<u64> {
    let library = m.program.library_symbol(name).filter(|_| !m.program.host.models(name));
    Ok(match library.and_then(|address| m.program.if_it_fits(name, address)) {
        Some(address) => address,
        None => shims::variable(m, name)?.unwrap_or_else(|| m.program.host.address_of(name)),
    })
}

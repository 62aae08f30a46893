//! What the loader does for an image before `main`: the pointers that it fixes, and the code that it runs.

use rustc_hash::FxHashSet;
use swiftscope_model::{Launch, Library, StartupFunction};

use super::conformances;
use super::functions::{FunctionName, callee_title};
use super::pages::Placement;
use crate::image::{Address, FileKind, Image, Pointer, Reader};
use crate::objc::category::Category;
use crate::objc::class::Class;
use crate::objc::method::{MethodLists, Side};
use crate::objc::sections::ObjcSection;
use crate::swift::context::{imported_name, objc_class_name, without_module};
use crate::{Result, Subject};

/// The sections that list initializers, in the order in which they run, with the size of an entry. One of
/// four bytes is an offset from the image's header.
const INITIALIZER_LISTS: [(&str, u32); 4] =
    [(".preinit_array", 8), (".init_array", 8), ("__mod_init_func", 8), ("__init_offsets", 4)];

/// Reads the load commands, the fixups and the code of what runs early, and no other code.
pub async fn launch(subject: Subject<'_>) -> Launch {
    let Subject { binary, image, .. } = subject;
    let is_this = |other: Subject<'_>| other.binary.id == binary.id;
    let in_process = || std::iter::once(subject).chain(subject.process_mates());
    let programs = in_process().filter(|other| other.image.kind == FileKind::Executable);
    let linking =
        subject.process_mates().filter(|other| other.linked_libraries().flat_map(|it| it.1).any(is_this));
    let libraries = subject.linked_libraries().map(|(library, dropped)| Library {
        name: library.name.clone(),
        weak: library.is_weak,
        image: dropped.map(|dropped| dropped.binary.origin.name.clone()),
    });
    let (size, fixups) = (image.page_size(), binary.checked("the fixups", image.base, image.fixups()));
    Launch {
        loads_before_main: programs.map(|program| program.load_order().any(is_this)).max(),
        linked_by: linking.map(|other| other.binary.origin.name.clone()).collect(),
        libraries: libraries.collect(),
        initializers: with_calls(subject, initializers(subject)).await,
        load_methods: with_calls(subject, load_methods(subject)).await,
        fixups: fixups.as_ref().map(|slots| slots.len() as u64),
        fixup_pages: fixups
            .map(|slots| slots.chunk_by(|one, next| one.page(size) == next.page(size)).count() as u64),
        scan_pages: Placement::default().touches(&conformances::records(subject).await.0, size).len() as u64,
        page_size: size.bytes(),
    }
}

fn initializers(subject: Subject<'_>) -> Vec<StartupFunction> {
    let Subject { binary, image, .. } = subject;
    let mut found = Vec::new();
    for (name, entry_size) in INITIALIZER_LISTS {
        for section in image.sections().iter().filter(|section| section.name == name) {
            let count = u32::try_from(section.size / u64::from(entry_size)).unwrap_or(u32::MAX);
            let entries = image
                .at(section.address)
                .and_then(|mut list| Ok(list.records(count, entry_size)?.collect::<Vec<_>>()));
            for mut entry in binary.checked("the initializers", section.address, entries).unwrap_or_default()
            {
                let at = entry.address();
                let pointer = match entry_size {
                    4 => entry.u32().map(|offset| Pointer::Local(image.base + u64::from(offset))),
                    _ => entry.pointer(),
                };
                found.push(match binary.checked("the initializer", at, pointer) {
                    Some(Pointer::Local(start)) => {
                        function(FunctionName::at(subject, start).name(), Some(start))
                    }
                    other => function(other.and_then(Pointer::import).map(Into::into), None),
                });
            }
        }
    }
    found
}

fn function(name: Option<String>, start: Option<Address>) -> StartupFunction {
    StartupFunction { name, address: start.map(|start| start.0), calls: None }
}

/// The runtime looks for `+load` only in the classes and categories that are listed as not lazy.
fn load_methods(Subject { binary, image, .. }: Subject<'_>) -> Vec<StartupFunction> {
    let mut found = Vec::new();
    for section in [ObjcSection::NonLazyClasses, ObjcSection::NonLazyCategories] {
        for slot in binary
            .checked("the list of classes to load", image.base, section.slots(image))
            .unwrap_or_default()
        {
            found.extend(
                binary
                    .checked("the class to load", slot.address(), load_method(image, section, slot))
                    .flatten(),
            );
        }
    }
    found
}

fn load_method(image: &Image, section: ObjcSection, mut slot: Reader<'_>) -> Result<Option<StartupFunction>> {
    let Some(address) = slot.pointer()?.local() else { return Ok(None) };
    let bare = |name: String| without_module(&name).to_owned();
    let (owner, methods): (_, MethodLists) = if section == ObjcSection::NonLazyClasses {
        let class = Class::read(image, address)?;
        (bare(objc_class_name(class.name)), class.methods)
    } else {
        let category = Category::read(image, address)?;
        let class = match category.class {
            Pointer::Local(class) => objc_class_name(Class::read(image, class)?.name),
            Pointer::Import { name, .. } => imported_name(name),
            // The runtime skips a category on a weak class that is not there.
            Pointer::Null => return Ok(None),
        };
        (format!("{}({})", bare(class), category.name), category.methods)
    };
    let load = methods.of(image, Side::Class)?.methods.into_iter().find(|method| method.selector == "load");
    Ok(load.map(|load| function(Some(format!("+[{owner} load]")), load.implementation.local())))
}

async fn with_calls(subject: Subject<'_>, mut functions: Vec<StartupFunction>) -> Vec<StartupFunction> {
    if functions.is_empty() {
        return functions;
    }
    let (bounds, total) = (subject.bounds().await, functions.len());
    let mut decoder = subject.decoder(&bounds);
    for (index, function) in functions.iter_mut().enumerate() {
        subject.job.checkpoint("Reading initializers", index as u64, total as u64).await;
        function.calls = function.address.and_then(|start| decoder.trace_at(Address(start))).map(|trace| {
            let mut seen = FxHashSet::default();
            let callees = trace.calls.iter().filter_map(|call| Some(callee_title(subject, call.callee?)));
            callees.filter(|title| seen.insert(title.clone())).collect()
        });
    }
    functions
}

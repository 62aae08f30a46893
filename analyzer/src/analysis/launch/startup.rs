//! The code that runs as an image loads: static initializers and `+load` methods.

use rustc_hash::FxHashSet;
use swiftscope_demangle::Style;
use swiftscope_model::StartupFunction;

use crate::analysis::functions::{FunctionName, callee_title};
use crate::image::{Address, Image, Pointer, Reader};
use crate::objc::category::Category;
use crate::objc::class::Class;
use crate::objc::method::{MethodLists, Side};
use crate::objc::sections::ObjcSection;
use crate::swift::context::{imported_name, objc_class_name, without_module};
use crate::{Part, Result, Subject};

/// The sections that list initializers, in the order in which they run, with the size of an entry. One of
/// four bytes is an offset from the image's header.
const INITIALIZER_LISTS: [(&str, u32); 4] =
    [(".preinit_array", 8), (".init_array", 8), ("__mod_init_func", 8), ("__init_offsets", 4)];

/// The C runtime's initializers in an ELF. Swift's own is known by its call.
const TOOLCHAIN_INITIALIZERS: [&str; 4] =
    ["frame_dummy", "__do_init", "init_have_lse_atomics", "__init_cpu_features"];
const REGISTERS_IMAGE: &str = "swift_addNewDSOImage";
/// `frame_dummy` is one jump, by which it is known once it is stripped.
const FRAME_DUMMY_BYTES: u64 = 16;

/// Where those of both kinds start, in the order in which they run.
pub fn starts(subject: Subject<'_>) -> impl Iterator<Item = Address> + use<> {
    load_methods(subject).into_iter().chain(initializers(subject)).filter_map(|it| it.address.map(Address))
}

/// How many of both kinds it has, besides the toolchain's.
pub async fn count_own(subject: Subject<'_>) -> usize {
    let all = load_methods(subject).into_iter().chain(initializers(subject)).collect();
    with_calls(subject, all).await.iter().filter(|function| !function.from_toolchain).count()
}

/// One for each entry of its lists.
pub(super) fn initializers(subject: Subject<'_>) -> Vec<StartupFunction> {
    let Subject { binary, image, .. } = subject;
    let mut found = Vec::new();
    for (name, entry_size) in INITIALIZER_LISTS {
        for section in image.sections().iter().filter(|section| section.name == name) {
            let count = u32::try_from(section.size / u64::from(entry_size)).unwrap_or(u32::MAX);
            let entries = image
                .at(section.address)
                .and_then(|mut list| Ok(list.records(count, entry_size)?.collect::<Vec<_>>()));
            for mut entry in binary
                .checked_in(Part::Launch, "the initializers", section.address, entries)
                .unwrap_or_default()
            {
                let at = entry.address();
                let pointer = match entry_size {
                    4 => entry.u32().map(|offset| Pointer::Local(image.base + u64::from(offset))),
                    _ => entry.pointer(),
                };
                found.push(match binary.checked_in(Part::Launch, "the initializer", at, pointer) {
                    Some(Pointer::Local(start)) => {
                        function(FunctionName::at(subject, start).styled(Style::Simplified), Some(start))
                    }
                    other => function(other.and_then(Pointer::import).map(Into::into), None),
                });
            }
        }
    }
    found
}

fn function(name: Option<String>, start: Option<Address>) -> StartupFunction {
    StartupFunction { name, address: start.map(|start| start.0), ..StartupFunction::default() }
}

/// The runtime looks for `+load` only in the classes and categories that are listed as not lazy.
pub(super) fn load_methods(Subject { binary, image, .. }: Subject<'_>) -> Vec<StartupFunction> {
    let mut found = Vec::new();
    for section in [ObjcSection::NonLazyClasses, ObjcSection::NonLazyCategories] {
        for slot in binary
            .checked_in(Part::Launch, "the list of classes to load", image.base, section.slots(image))
            .unwrap_or_default()
        {
            found.extend(
                binary
                    .checked_in(
                        Part::Launch,
                        "the class to load",
                        slot.address(),
                        load_method(image, section, slot),
                    )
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

/// The same functions, with what their code says.
pub(super) async fn with_calls(
    subject: Subject<'_>,
    mut functions: Vec<StartupFunction>,
) -> Vec<StartupFunction> {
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
        let code = function.address.and_then(|start| Some(bounds.range(bounds.starting_at(Address(start))?)));
        let is_one_jump = code.is_some_and(|code| code.end <= code.start + FRAME_DUMMY_BYTES);
        function.from_toolchain = !subject.image.is_macho()
            && (function.name.as_deref().map_or(is_one_jump, |name| TOOLCHAIN_INITIALIZERS.contains(&name))
                || function.calls.iter().flatten().any(|call| call == REGISTERS_IMAGE));
    }
    functions
}

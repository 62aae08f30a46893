//! The type behind a mangled name, even where the name is only a pointer to a function that returns it.
//!
//! The compiler writes such a name for a noncopyable field, and for any type that the oldest supported runtime
//! could not parse.

use swiftscope_demangle::{Resolved, Tree};

use super::shown_types::Accessors;
use crate::code::{Call, Decoder, Origin, Trace};
use crate::image::{Address, Pointer};
use crate::swift::type_descriptor::TypeDescriptor;
use crate::swift::{mangled, metadata};
use crate::{Result, Subject, job};

/// The symbol on such a name spells the type, after its generic signature.
const SYMBOL_PREFIX: &str = "get_type_metadata ";

/// The type named at an address.
pub fn type_at(subject: Subject<'_>, name: Address) -> Result<Tree> {
    let function = mangled::accessor_at(subject.image, name);
    let recovered =
        function.and_then(|function| spelled(subject, name).or_else(|| returned(subject, function)));
    recovered.map_or_else(|| mangled::type_at(subject.image, name), Ok)
}

fn spelled(Subject { binary, image, .. }: Subject<'_>, name: Address) -> Option<Tree> {
    let mut symbols = binary.names.at(name).map(|symbol| image.unprefixed(symbol.name));
    let text = symbols.find_map(|symbol| symbol.strip_prefix(SYMBOL_PREFIX))?.split([' ', '.']).next()?;
    Tree::type_name(text.as_bytes(), |_| Resolved::Unresolved).ok()
}

/// Without symbols: the one type that the function mentions, besides the `()` that it gives an old runtime.
fn returned(subject: Subject<'_>, function: Address) -> Option<Tree> {
    let bounds = job::drive(subject.bounds(), || ());
    let mut decoder = subject.decoder(&bounds);
    let trace = decoder.trace_at(function)?;
    match &trace.calls[..] {
        [] => mentioned(subject, &decoder, &trace),
        [call] => called_for(subject, &decoder, call),
        _ => None,
    }
}

fn mentioned(subject: Subject<'_>, decoder: &Decoder<'_>, trace: &Trace<'_>) -> Option<Tree> {
    let image = subject.image;
    let of_value_type = |address| mangled::type_of(image, metadata::value_descriptor(image, address)?);
    let mut types = trace.exact_addresses(decoder.machine).filter_map(|(_, address)| {
        of_value_type(address).or_else(|| match image.pointer(address).ok()? {
            Pointer::Import { name, .. } => of_symbol(name, "N").filter(|_| name != "$sytN"),
            _ => None,
        })
    });
    types.next().filter(|_| types.next().is_none())
}

fn called_for<'a>(subject: Subject<'_>, decoder: &Decoder<'a>, call: &Call<'a>) -> Option<Tree> {
    let (image, callee) = (subject.image, call.callee?);
    let [first, second, ..] = call.arguments;
    if let Some(name) = mangled::instantiated_name(image, first.address(), second.address()) {
        return mangled::type_at(image, name).ok();
    }
    let Some(accessor) = callee.local() else {
        // Without its arguments, a generic type would be named wrongly.
        let has_arguments = second.address().is_some() || matches!(second.origin, Origin::Line(..));
        return of_symbol(decoder.symbol(callee)?, "Ma").filter(|_| !has_arguments);
    };
    let descriptor = Accessors::of(subject).accessed_type(accessor)?;
    TypeDescriptor::read(image, descriptor).ok().filter(|it| it.generics.is_none())?;
    mangled::type_of(image, descriptor)
}

fn of_symbol(symbol: &str, suffix: &str) -> Option<Tree> {
    Tree::type_name(symbol.strip_suffix(suffix)?.as_bytes(), |_| Resolved::Unresolved).ok()
}

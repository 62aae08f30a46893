//! What symbols and debug information call a closure and its captures. The descriptor names neither.

use swiftscope_demangle::{Role, Style, Symbol};

use crate::Subject;
use crate::analysis::functions::FunctionName;
use crate::code::variables;
use crate::image::Address;

/// The name of the closure that a function value's code pointer leads to, through its forwarder.
pub fn closure_title(subject: Subject<'_>, code: Address) -> Option<String> {
    let name = FunctionName::at(subject, code);
    match name.tree.as_ref().map(|tree| tree.root().as_symbol()) {
        Some(Symbol::Derived { role: Role::PartialApplyForwarder, subject }) => {
            let closure =
                subject.layers().find(|layer| !matches!(layer.as_symbol(), Symbol::Specialization { .. }))?;
            Some(closure.print(Style::Simplified)).filter(|name| !name.is_empty())
        }
        _ => name.name(),
    }
}

/// The names of the `count` captures of the closure with that forwarder; none unless DWARF lists them all.
pub fn capture_names(subject: Subject<'_>, forwarder: Option<Address>, count: usize) -> Vec<String> {
    let names = || {
        let (forwarder, debug) = (forwarder?, subject.binary.names.debug_image()?);
        let name = FunctionName::at(subject, forwarder);
        let declared = name.tree.as_ref()?.root().declaration()?.function()?.parameters.len();
        let closure = subject.image.unprefixed(name.symbol?).split('.').next()?.strip_suffix("TA")?;
        // A signature specialization drops some captures and splits others.
        if closure.contains("Tf4") {
            return None;
        }
        // A closure takes its captures as parameters, after those that it declares.
        let parameters = variables::parameters(debug, forwarder, closure);
        let mut parameters = subject.binary.checked("the debug information", forwarder, parameters)?;
        (parameters.len() == declared + count).then(|| parameters.split_off(declared))
    };
    names().unwrap_or_default()
}

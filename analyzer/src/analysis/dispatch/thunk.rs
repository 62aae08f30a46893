//! Where a witness thunk goes next, by its instructions.

use swiftscope_demangle::{Kind, NominalKind, Role, Tree};

use super::Pointee;
use super::naming::{self, member_name};
use crate::Subject;
use crate::code::{Callee, Dispatch};

/// What a witness thunk does with a call.
pub enum Forwarding<'a> {
    /// It calls a function that has the requirement's name.
    Calls {
        /// That function.
        code: Pointee<'a>,
        /// Its symbol.
        symbol: String,
        /// Whether it is a default from an extension of a protocol.
        is_protocol_extension: bool,
    },
    /// It makes one vtable call, through the slot at this offset, and no other indirect call.
    Vtable(u64),
    /// Neither is seen: the method may be inlined into it, or have no name.
    Unknown,
}

/// Follows the thunk of the requirement with that name, in a conformance of the type `owner`.
pub async fn forwarding<'a>(
    subject: Subject<'a>,
    thunk: Pointee<'a>,
    owner: &str,
    requirement: Option<&str>,
) -> Forwarding<'a> {
    let bounds = subject.bounds().await;
    let mut decoder = subject.decoder(&bounds);
    let function = thunk.address_in(subject.binary).and_then(|address| bounds.starting_at(address));
    let Some(trace) = function.and_then(|function| decoder.trace(function).ok()) else {
        return Forwarding::Unknown;
    };
    let mut slots = Vec::new();
    for call in &trace.calls {
        match decoder.dispatch(call, &trace) {
            Dispatch::Direct(Callee::Local(address)) => {
                let code = Pointee::At(subject.binary, address);
                // Of a folded function's names, only the type's own says what was meant.
                let symbols = naming::candidates(code, Some(owner));
                if let Some(found) = symbols.iter().find_map(|symbol| named_call(code, symbol, requirement?))
                {
                    return found;
                }
            }
            Dispatch::VTable(offset) => slots.extend(u64::try_from(offset)),
            _ => {}
        }
    }
    // An inlined method may make a vtable call of its own, but then does more than hand the call on.
    match (slots.as_slice(), trace.calls.len()) {
        ([offset], 1) => Forwarding::Vtable(*offset),
        _ => Forwarding::Unknown,
    }
}

fn named_call<'a>(code: Pointee<'a>, symbol: &str, requirement: &str) -> Option<Forwarding<'a>> {
    let tree = Tree::symbol(symbol).ok()?;
    let root = Some(tree.root()).filter(|root| !root.has_role(Role::WitnessThunk))?;
    let is_protocol_extension = root.owner()?.kind() == Kind::Nominal(NominalKind::Protocol);
    (member_name(&root.declaration()?)? == requirement).then(|| Forwarding::Calls {
        code,
        symbol: symbol.into(),
        is_protocol_extension,
    })
}

//! What each function's loops pay on a pass for the way that they hold values: boxes, casts, witness calls and
//! other allocations.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::closures::{self, Kind};
use super::{casts, functions};
use crate::Subject;
use crate::code::{Bounds, Call, Callee, Dispatch, Runtime};
use crate::image::Address;

/// A call in a loop, as the survey keeps it.
#[derive(Clone, Copy, Debug)]
pub struct LoopedCall {
    /// The position of the function that makes it.
    pub function: usize,
    /// The instruction.
    pub site: Address,
    /// What it does.
    pub purpose: Purpose,
}

/// Why a call in a loop is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Purpose {
    Allocation,
    Cast,
    Witness,
    /// It calls the function at that position, which may box.
    Direct(u32),
}

impl Purpose {
    /// An object whose size is no constant is a collection's storage, which grows on few passes.
    pub fn of(call: &Call<'_>, dispatch: Dispatch<'_>, bounds: &Bounds) -> Option<Self> {
        match (call.runtime, dispatch) {
            (Some(Runtime::AllocateObject), _) => call.arguments[1].number().map(|_| Self::Allocation),
            (Some(Runtime::Cast(_)), _) => Some(Self::Cast),
            (None, Dispatch::Witness(_)) => Some(Self::Witness),
            (None, Dispatch::Direct(Callee::Local(to))) => Some(Self::Direct(bounds.starting_at(to)? as u32)),
            _ => None,
        }
    }
}

/// The sites in one function's loops, by what they cost.
#[derive(Default)]
pub struct LoopCosts {
    /// The function's position.
    pub function: usize,
    /// They box a value for an existential, or call a function that does.
    pub boxes: Vec<Address>,
    /// They cast to a protocol.
    pub casts: Vec<Address>,
    /// They call through a witness table.
    pub witness_calls: Vec<Address>,
    /// They allocate any other object of a fixed size.
    pub allocations: Vec<Address>,
}

impl LoopCosts {
    /// How many they are in all.
    pub fn count(&self) -> usize {
        self.boxes.len() + self.casts.len() + self.witness_calls.len() + self.allocations.len()
    }
}

/// Those of each function that has any, by position.
pub async fn costs(subject: Subject<'_>) -> Rc<Vec<LoopCosts>> {
    subject.binary.cached(find_costs(subject)).await
}

async fn find_costs(subject: Subject<'_>) -> Vec<LoopCosts> {
    let (functions, closures) = (functions::functions(subject).await, closures::closures(subject).await);
    let boxes = || closures.sites.iter().filter(|site| site.kind == Kind::Existential);
    let boxing_sites: FxHashSet<_> = boxes().map(|site| site.address).collect();
    let boxing_functions: FxHashSet<_> = boxes().map(|site| site.function).collect();
    let casts = casts::casts(subject).await;
    // Inlined library code casts to protocols of its own, such as `_HasContiguousBytes`.
    let is_users = |name: &str| !name.starts_with("Swift._") && !name.ends_with(".ContiguousBytes");
    let to_protocols: FxHashSet<_> = (casts.0.iter())
        .filter(|cast| cast.target.as_ref().is_some_and(|it| !it.protocols.is_empty() && is_users(&it.name)))
        .map(|cast| cast.site)
        .collect();

    let of_function = |calls: &[LoopedCall]| {
        let mut costs = LoopCosts { function: calls[0].function, ..LoopCosts::default() };
        for &LoopedCall { site, purpose, .. } in calls {
            let sites = match purpose {
                _ if boxing_sites.contains(&site) => &mut costs.boxes,
                Purpose::Direct(to)
                    if boxing_functions.contains(&functions.bounds.range(to as usize).start) =>
                {
                    &mut costs.boxes
                }
                Purpose::Cast if to_protocols.contains(&site) => &mut costs.casts,
                Purpose::Witness => &mut costs.witness_calls,
                Purpose::Allocation => &mut costs.allocations,
                Purpose::Cast | Purpose::Direct(_) => continue,
            };
            sites.push(site);
        }
        costs
    };
    let all = functions.looped.chunk_by(|one, next| one.function == next.function).map(of_function);
    all.filter(|costs| costs.count() > 0 && !functions.all[costs.function].is_outlined).collect()
}

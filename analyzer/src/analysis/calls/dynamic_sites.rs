//! From a method, a requirement or a selector back to the places in an image that call it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::tables::Descriptor;
use super::{Caller, Program, Tables};
use crate::Subject;
use crate::analysis::dispatch::Pointee;
use crate::analysis::functions::Counted;
use crate::code::{Dispatch, Trace};
use crate::image::Address;

/// The calls of an image whose code shows what they go through, by address.
#[derive(Default)]
pub struct DynamicSites {
    by_member: FxHashMap<Descriptor, Vec<Address>>,
    by_selector: FxHashMap<Box<str>, Vec<Address>>,
}

impl DynamicSites {
    /// Traces again the functions that have any.
    pub async fn of(program: &Program<'_>, subject: Subject<'_>) -> Rc<Self> {
        let find = async {
            let (tables, bounds) = (Tables::cached(program, subject).await, subject.bounds().await);
            let (mut sites, mut decoder, mut trace) =
                (Self::default(), subject.decoder(&bounds), Trace::default());
            for id in program.all().filter(|id| id.image == subject.binary.id) {
                subject.job.tick("Finding call sites", id.index, bounds.len()).await;
                let counts = &program.function(id).calls;
                let has_any = counts[Counted::Table] > 0 || counts[Counted::Message] > 0;
                if !has_any || decoder.retrace(id.index, &mut trace).is_err() {
                    continue;
                }
                let caller = Caller { program, id, trace: &trace, decoder: &decoder };
                for call in &trace.calls {
                    if let Dispatch::Message(Some(selector)) = decoder.dispatch(call, &trace) {
                        sites.by_selector.entry(selector.into()).or_default().push(call.site);
                    } else if let Some(member) = tables.resolve(caller, call).and_then(|it| it.member) {
                        sites.by_member.entry(member).or_default().push(call.site);
                    }
                }
            }
            sites
        };
        subject.binary.cached(find).await
    }

    /// Those of the method or requirement with that descriptor.
    pub fn of_member(&self, descriptor: Pointee<'_>) -> &[Address] {
        Descriptor::of(descriptor).and_then(|it| self.by_member.get(&it)).map_or(&[], Vec::as_slice)
    }

    /// Those that send a selector.
    pub fn of_selector(&self, selector: &str) -> &[Address] {
        self.by_selector.get(selector).map_or(&[], Vec::as_slice)
    }
}

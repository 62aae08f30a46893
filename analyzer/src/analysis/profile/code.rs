//! What the binary says of the functions that a profile's stacks go through.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_model::{ImageId, Mechanism};

use crate::analysis::functions::{self, Counted, FunctionName, Functions};
use crate::analysis::heap_metadata;
use crate::code::{Call, Callee, Decoder, Dispatch, Runtime, Trace};
use crate::image::Address;
use crate::swift::value_witness;
use crate::{App, Job, Subject};

/// A call, and what it is for.
pub(super) struct Site {
    pub address: Address,
    /// The next instruction, which it returns to.
    pub end: Address,
    pub is_tail: bool,
    pub mechanism: Option<Mechanism>,
    /// What it calls, if that is known to be in the app.
    pub callee: Option<(ImageId, Address)>,
    /// The name of what it calls outside the app.
    pub import: Option<Box<str>>,
}

/// Whose work a function does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// That of the user's Swift.
    Own,
    /// That of its caller: it is specialized from the standard library, outlined, or not Swift.
    Library,
    /// The runtime's, though it may have been compiled into the app.
    Runtime(Mechanism),
}

type Sites = Rc<[Rc<Site>]>;

/// Traces each function once, when it is first asked about.
pub(super) struct Code<'a> {
    app: &'a App,
    job: &'a Job,
    functions: FxHashMap<ImageId, Rc<Functions>>,
    sites: FxHashMap<(ImageId, Address), Option<Sites>>,
    roles: FxHashMap<(ImageId, Address), Role>,
}

impl<'a> Code<'a> {
    pub fn new(app: &'a App, job: &'a Job) -> Self {
        Self { app, job, functions: <_>::default(), sites: <_>::default(), roles: <_>::default() }
    }

    pub fn subject(&self, image: ImageId) -> Subject<'a> {
        let binary = &self.app.binaries[image];
        Subject { app: self.app, binary, image: &binary.image, job: self.job }
    }

    /// Surveys an image. The other questions know nothing of one that has not been.
    pub async fn survey(&mut self, image: ImageId) {
        if !self.functions.contains_key(&image) {
            let subject = self.subject(image);
            // The function that frees a box or a context has no name that says so.
            for record in &heap_metadata::records(subject).await.0 {
                self.roles.insert((image, record.destructor), Role::Runtime(Mechanism::Allocation));
            }
            self.functions.insert(image, functions::functions(subject).await);
        }
    }

    /// The start of the function that holds an address.
    pub fn function_at(&self, image: ImageId, address: Address) -> Option<Address> {
        let bounds = &self.functions.get(&image)?.bounds;
        Some(bounds.range(bounds.containing(address)?).start)
    }

    pub fn role(&mut self, image: ImageId, start: Address) -> Role {
        if let Some(role) = self.roles.get(&(image, start)) {
            return *role;
        }
        let Some(functions) = self.functions.get(&image) else { return Role::Own };
        let Some(index) = functions.bounds.starting_at(start) else { return Role::Own };
        let (function, name) = (&functions.all[index], FunctionName::at(self.subject(image), start));
        let text = name.name();
        let by_shape = || match function.calls[Counted::Retain] {
            0 => Mechanism::RetainRelease,
            _ => Mechanism::Copies,
        };
        let is_foreign = name.symbol.is_some()
            && name.tree.is_none()
            && text.as_deref().is_some_and(|text| text != "main" && !text.starts_with(['-', '+']));
        let mechanism = text.as_deref().and_then(Runtime::mechanism_named);
        let role = match mechanism.or_else(|| function.is_value_operation.then(by_shape)) {
            Some(mechanism) => Role::Runtime(mechanism),
            None if is_foreign || function.is_outlined || name.module() == Some("Swift") => Role::Library,
            None => Role::Own,
        };
        self.roles.insert((image, start), role);
        role
    }

    /// A function's calls; none if its code cannot be followed.
    pub fn sites(&mut self, image: ImageId, start: Address) -> Option<Rc<[Rc<Site>]>> {
        if let Some(sites) = self.sites.get(&(image, start)) {
            return sites.clone();
        }
        let functions = Rc::clone(self.functions.get(&image)?);
        let end = functions.bounds.range(functions.bounds.starting_at(start)?).end;
        let mut decoder = self.subject(image).decoder(&functions.bounds);
        let sites = decoder.trace_at(start).map(|trace| {
            trace.calls.iter().map(|call| Rc::new(self.site(image, call, &trace, &decoder, end))).collect()
        });
        self.sites.insert((image, start), sites.clone());
        sites
    }

    /// The call that a caller's address stands for: most profilers give the return address, and some step back
    /// into the call. The outer none says that the code cannot be followed.
    pub fn call_at(&mut self, image: ImageId, address: Address) -> Option<Option<Rc<Site>>> {
        let before = self.function_at(image, address.offset(-1));
        let sites = self.sites(image, before.or_else(|| self.function_at(image, address))?)?;
        let next = sites.partition_point(|site| site.address < address);
        let returned = next.checked_sub(1).map(|last| &sites[last]).filter(|site| address <= site.end);
        let site =
            returned.filter(|site| !site.is_tail).or(sites.get(next).filter(|site| site.address == address));
        Some(site.filter(|site| !site.is_tail).cloned())
    }

    fn site<'d>(
        &mut self,
        image: ImageId,
        call: &Call<'d>,
        trace: &Trace<'d>,
        decoder: &Decoder<'d>,
        function_end: Address,
    ) -> Site {
        const LONGEST_CALL: u64 = 8;
        let next = trace.lines[call.line..].iter().map(|line| line.site).find(|site| *site > call.site);
        let (callee, import) = match call.callee {
            Some(Callee::Local(address)) => (Some((image, address)), None),
            Some(Callee::Import(name)) => (
                self.subject(image).resolve_import(name).map(|(home, address)| (home.binary.id, address)),
                Some(name),
            ),
            _ => (None, None),
        };
        let mechanism =
            call.runtime.and_then(Runtime::mechanism).or_else(|| match decoder.dispatch(call, trace) {
                Dispatch::ValueWitness(offset) => {
                    Runtime::mechanism_named(&format!("{} for ", value_witness::function_at(offset)?))
                }
                _ => import.and_then(Runtime::mechanism_named).or_else(|| {
                    match self.role(image, call.callee?.local()?) {
                        Role::Runtime(mechanism) => Some(mechanism),
                        _ => None,
                    }
                }),
            });
        Site {
            address: call.site,
            end: next.unwrap_or(function_end).min(call.site + LONGEST_CALL),
            is_tail: call.is_tail,
            mechanism,
            callee,
            import: import.map(Into::into),
        }
    }
}

//! The calls that an item of the Dispatch list can be shown in.

use std::rc::Rc;

use super::assembly::Assembly;
use super::message_send::{answered, is_lifecycle};
use super::static_call::Direct;
use super::witness_call::Caller;
use crate::analysis::calls::{DynamicSites, Program};
use crate::analysis::dispatch::catalog::{Catalog, ProtocolKey, catalog};
use crate::analysis::dispatch::holders;
use crate::analysis::dispatch::messages::{self, Level, Selectors, level_of};
use crate::analysis::dispatch::methods::{Route, methods};
use crate::analysis::dispatch::{Form, Id, Lineage, Pointee, SwiftClass, Vtable, WitnessTable, naming};
use crate::code::Bounds;
use crate::image::Address;
use crate::swift::context::{self, without_module};
use crate::swift::type_descriptor::TypeDescriptor;
use crate::{Result, Subject};

/// How far to look for an example.
const MOST_EXAMPLES: usize = 60;

/// What an item brings to each kind of scene.
pub struct Calls<'a> {
    pub(super) subject: Subject<'a>,
    pub(super) catalog: Rc<Catalog>,
    pub(super) selectors: Rc<Selectors>,
    /// For static calls.
    pub(super) functions: Vec<Direct<'a>>,
    /// For vtable calls: a class's descriptor, and the slot to start with.
    pub(super) class: Option<Address>,
    pub(super) slot: Option<usize>,
    /// For witness calls: conformance descriptors, and the entry to start with.
    conformances: Vec<Address>,
    pub(super) entry: Option<usize>,
    /// Whether the first conformance is the item, without which the others are beside the point.
    needs_first_conformance: bool,
    /// For messages: the classes that receive them, and the only selector to show.
    pub(super) receivers: Vec<Level<'a>>,
    pub(super) selector: Option<String>,
    /// Whether the first receiver is the item.
    pub(super) has_own_ivars: bool,
    /// The image's functions and its dynamic calls, once its code has been read.
    pub(super) bounds: Option<Rc<Bounds>>,
    pub(super) sites: Rc<DynamicSites>,
}

impl<'a> Calls<'a> {
    /// Gathers the calls of an item.
    pub async fn of(subject: Subject<'a>, id: Id<'_>) -> Result<Self> {
        let mut calls = Self {
            subject,
            catalog: catalog(subject).await,
            selectors: messages::selectors(subject).await,
            functions: Vec::new(),
            class: None,
            slot: None,
            conformances: Vec::new(),
            entry: None,
            needs_first_conformance: false,
            receivers: Vec::new(),
            selector: None,
            has_own_ivars: false,
            bounds: None,
            sites: Rc::default(),
        };
        match id {
            Id::Class(descriptor) | Id::Type(descriptor) => {
                calls.class = matches!(id, Id::Class(_)).then_some(descriptor);
                calls.conformances =
                    calls.catalog.conformances_of(descriptor).map(|entry| entry.descriptor).collect();
                calls.add_functions(descriptor).await?;
                calls.add_receivers(id)?;
            }
            Id::Protocol(descriptor) => {
                calls.conformances = calls.catalog.conformances_to(ProtocolKey::Local(descriptor)).to_vec();
                calls.add_functions(descriptor).await?;
            }
            Id::Witness(descriptor) => calls.add_conformance(descriptor),
            Id::ObjcClass(_) | Id::Category(_) => calls.add_receivers(id)?,
            Id::ObjcProtocol(_) => {}
            Id::Selector(name) => calls.add_selector(name),
            Id::Function(address) => calls.add_function(address).await,
        }
        Ok(calls)
    }

    /// Reads the code, which gives real call sites, and names to functions that have no symbol.
    pub(super) async fn read_code(&mut self, with_dynamic_sites: bool) {
        let program = Program::around(self.subject).await;
        self.bounds = Some(self.subject.bounds().await);
        if with_dynamic_sites {
            self.sites = DynamicSites::of(&program, self.subject).await;
        }
    }

    /// The same calls, with an example from the image for each kind that the item lacks.
    pub(super) async fn with_examples(mut self) -> Self {
        let catalog = Rc::clone(&self.catalog);
        if !self.has_live_slot() {
            let live = catalog.classes.iter().filter(|class| class.size.entries > class.size.dead);
            self.class = live.min_by_key(|class| class.superclass.is_none()).map(|class| class.descriptor);
            self.slot = None;
        }
        if self.tables(Caller::Existential).next().is_none() {
            let plain = catalog
                .witnesses
                .iter()
                .filter(|table| table.form == Some(Form::Static) && table.size.entries > table.size.dead);
            self.conformances =
                plain.chain(&catalog.witnesses).map(|table| table.descriptor).take(MOST_EXAMPLES).collect();
            (self.entry, self.needs_first_conformance) = (None, false);
        }
        if self.receivers.is_empty() || !self.has_message() {
            let selectors = Rc::clone(&self.selectors);
            let implemented = selectors
                .0
                .iter()
                .filter(|(name, selector)| !selector.implementers.is_empty() && !is_lifecycle(name));
            if let Some((name, _)) = implemented
                .min_by_key(|(name, selector)| (selector.reference.is_none(), name.starts_with('_')))
            {
                self.add_selector(name);
            }
        }
        let lineage = self.class.and_then(|class| Lineage::read(self.subject, class).ok());
        let relatives = lineage.iter().flat_map(|lineage| lineage.classes.iter().rev());
        let relatives = relatives.filter(|class| class.subject.binary.id == self.subject.binary.id);
        let relatives: Vec<_> = relatives.map(SwiftClass::address).collect();
        for descriptor in relatives.into_iter().chain(catalog.value_types.iter().copied().take(MOST_EXAMPLES))
        {
            if self.functions.is_empty() {
                // An example that cannot be read is only one example fewer.
                self.add_functions(descriptor).await.ok();
            }
        }
        self
    }

    pub(super) fn assembly(&self) -> Assembly {
        Assembly(self.subject.image.arch)
    }

    /// The tables that have an entry which that caller can call.
    pub(super) fn tables(&self, caller: Caller) -> impl Iterator<Item = WitnessTable<'a>> {
        let usable = move |descriptor: &Address| {
            WitnessTable::read(self.subject, *descriptor)
                .ok()
                .filter(|table| !caller.entries(table).is_empty())
        };
        let has_point = !self.needs_first_conformance || self.conformances.first().and_then(usable).is_some();
        self.conformances.iter().filter(move |_| has_point).filter_map(usable)
    }

    pub(super) fn has_live_slot(&self) -> bool {
        let vtable = self.class.and_then(|class| Vtable::read(self.subject, class).ok());
        vtable.is_some_and(|vtable| vtable.slots.iter().any(|slot| slot.code.is_live()))
    }

    pub(super) fn has_message(&self) -> bool {
        let levels = self.receivers.first().and_then(|level| level.clone().with_ancestors().ok());
        self.selector.is_some() || levels.is_some_and(|levels| !answered(&levels).is_empty())
    }

    /// The position of a method, rather than an accessor or an initializer, if there is one.
    pub(super) fn plainest_function(&self) -> Option<usize> {
        let is_plain = |label: &str| label.ends_with(')') && !label.starts_with("init(");
        (0..self.functions.len()).min_by_key(|position| !is_plain(&self.functions[*position].label))
    }

    async fn add_functions(&mut self, descriptor: Address) -> Result<()> {
        let Subject { binary, image, .. } = self.subject;
        for method in methods(self.subject, descriptor).await? {
            if let Some(route) = method.routes.iter().position(|route| *route == Route::Static) {
                self.functions.push(Direct {
                    name: Some(method.full_name()),
                    code: method.code,
                    is_async: method.flags.is_some_and(|flags| flags.is_async),
                    reason: method.evidence.get(route).cloned(),
                    label: method.name,
                });
            }
        }
        // Even a stripped type has one function that is always called directly.
        if self.functions.is_empty()
            && binary.names.first_at(descriptor).is_none()
            && let Some(accessor) =
                TypeDescriptor::read(image, descriptor).ok().and_then(|read| read.accessor)
        {
            let name = format!(
                "type metadata accessor for {}",
                without_module(&context::qualified_name(image, descriptor)?)
            );
            let code = Pointee::At(binary, accessor);
            self.functions.push(Direct {
                label: name.clone(),
                name: Some(name),
                code,
                is_async: false,
                reason: None,
            });
        }
        Ok(())
    }

    fn add_conformance(&mut self, descriptor: Address) {
        let peers = self.catalog.peers_of(descriptor).iter().copied().filter(|peer| *peer != descriptor);
        self.conformances = [descriptor].into_iter().chain(peers).collect();
        self.needs_first_conformance = true;
    }

    fn add_receivers(&mut self, id: Id<'_>) -> Result<()> {
        let Some(level) = level_of(self.subject, id)? else { return Ok(()) };
        self.has_own_ivars = !matches!(id, Id::Category(_));
        self.receivers = vec![level];
        let mut next = 0;
        // In a damaged file, a class can be its own ancestor.
        let most = self.subject.binary.objc_records().classes.len();
        while let Some(parent) = self.receivers.get(next).filter(|_| self.receivers.len() <= most) {
            let subclasses: Vec<_> = parent.subclasses().collect();
            self.receivers.extend(subclasses);
            next += 1;
        }
        Ok(())
    }

    fn add_selector(&mut self, name: &str) {
        let implementers = self.selectors.0.get(name).into_iter().flat_map(|selector| &selector.implementers);
        let levels =
            implementers.filter_map(|implementer| level_of(self.subject, implementer.record).ok()?);
        self.receivers = levels.filter(|level| level.clone().with_ancestors().is_ok()).collect();
        (self.selector, self.has_own_ivars) = (Some(name.into()), false);
    }

    async fn add_function(&mut self, address: Address) {
        let (binary, holders) = (self.subject.binary, holders(self.subject).await);
        (self.class, self.slot) = holders.vtables.get(&address).copied().unzip();
        if let Some(&(conformance, entry)) = holders.witness_tables.get(&address) {
            self.add_conformance(conformance);
            self.entry = Some(entry);
        }
        let selectors = Rc::clone(&self.selectors);
        let own = selectors.0.iter().find_map(|(name, selector)| {
            Some((name, selector.implementers.iter().find(|implementer| implementer.code == Some(address))?))
        });
        if let Some((name, implementer)) = own {
            self.receivers.extend(level_of(self.subject, implementer.record).ok().flatten());
            self.selector = Some(name.to_string());
        }
        let code = Pointee::At(binary, address);
        let (symbol, label) = (code.symbol(), address.to_string());
        let name = symbol.as_deref().map(|symbol| naming::simplified(self.subject.image.unprefixed(symbol)));
        let is_async =
            symbol.as_deref().and_then(naming::member_of_symbol).is_some_and(|member| member.is_async);
        self.functions.push(Direct { label, name, code, is_async, reason: None });
    }
}

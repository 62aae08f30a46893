//! Closure contexts and boxes: each site that allocates one, and what it holds.

mod allocations;
mod context;
mod names;
mod site;
mod summary;
mod unallocated;
mod values;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use context::{Allocated, Context, is_box};
pub use names::{capture_names, closure_title};
pub use site::{Kind, Site};
pub use summary::{Summary, summaries};
pub use unallocated::{Form, Unallocated, Word, unallocated};
pub use values::{ValueUse, unretained};

use self::allocations::{Allocation, Allocations};
use super::async_pointers::{self, Pointers};
use super::functions;
use super::heap_metadata::{Records, records};
use super::layout::{Layout, Layouts, Referent, Shape, Storage};
use crate::Subject;
use crate::code::Decoder;
use crate::image::Address;
use crate::swift::capture::CaptureDescriptor;
use crate::swift::metadata;

/// The sites of an image that allocate a context or a box.
pub struct Closures {
    /// By function, and by address within one.
    pub sites: Vec<Site>,
    /// How many metadata records the image has.
    pub records: usize,
    /// How many of them some site uses.
    pub tied_records: usize,
}

/// Ties each metadata record to the functions that allocate with it.
pub async fn closures(subject: Subject<'_>) -> Rc<Closures> {
    subject.binary.cached(tie(subject)).await
}

async fn tie(subject: Subject<'_>) -> Closures {
    let records = records(subject).await;
    let mut sites = Vec::new();
    if !records.0.is_empty() {
        let functions = functions::functions(subject).await;
        sites = sites_in(subject, &functions.closure_makers).await;
    }
    let tied: FxHashSet<_> = sites.iter().map(|site| site.metadata.address).collect();
    Closures { records: records.0.len(), tied_records: tied.len(), sites }
}

/// The sites of the functions at those positions, without a pass over all the code.
pub async fn sites_in(subject: Subject<'_>, makers: &[usize]) -> Vec<Site> {
    let (records, bounds) = (records(subject).await, subject.bounds().await);
    let is_record = |address| records.at(address).is_some();
    let mut allocations = Allocations::new(subject.decoder(&bounds), &is_record);
    let mut reader = SiteReader {
        subject,
        records: &records,
        layouts: Layouts::of(subject).await,
        pointers: async_pointers::pointers(subject).await,
        contexts: FxHashMap::default(),
    };
    let mut sites = Vec::new();
    for (done, &maker) in makers.iter().enumerate() {
        subject.job.checkpoint("Reading closures", done as u64, makers.len() as u64).await;
        let found = allocations.of(maker);
        sites.extend(reader.sites(bounds.range(maker).start, &found, &mut allocations.decoder));
    }
    sites
}

/// Turns allocations into sites.
struct SiteReader<'a> {
    subject: Subject<'a>,
    records: &'a Records,
    layouts: Layouts<'a>,
    pointers: Rc<Pointers>,
    contexts: FxHashMap<(Address, Allocated), Option<Rc<Context>>>,
}

impl SiteReader<'_> {
    fn sites(&mut self, function: Address, found: &[Allocation<'_>], decoder: &mut Decoder<'_>) -> Vec<Site> {
        let mut sites: Vec<_> = found.iter().map(|found| self.site(function, found, decoder)).collect();
        for (position, allocation) in found.iter().enumerate() {
            let held_as = |&(holder, offset): &(usize, u64)| {
                let holder = sites[holder].as_ref()?;
                let captures = holder.captures();
                let capture = captures
                    .iter()
                    .find(|capture| capture.offset == Some(offset) && is_box(&capture.layout))?;
                Some((holder.metadata.address, self.layouts.contents(&capture.layout)?))
            };
            let held = allocation.holders.iter().find_map(held_as);
            if let (Some(site), Some((holder, variable))) = (&mut sites[position], held)
                && site.captures().len() == 1
            {
                (site.kind, site.held_by, site.variable) = (Kind::Box, Some(holder), Some(variable));
            }
        }
        let mut sites: Vec<_> = sites.into_iter().flatten().collect();
        tiny_sort::stable::sort_by_key(&mut sites, |site| site.address);
        for sharing in sites.chunk_by_mut(|a, b| a.address == b.address) {
            sharing.iter_mut().zip(0..).for_each(|(site, ordinal)| site.ordinal = ordinal);
        }
        sites
    }

    fn site(&mut self, function: Address, found: &Allocation<'_>, decoder: &mut Decoder<'_>) -> Option<Site> {
        let metadata = *self.records.at(found.metadata.address()?)?;
        let allocated =
            Allocated { bytes: found.bytes.number(), alignment_mask: found.alignment_mask.number() };
        let context = metadata.descriptor.and_then(|descriptor| self.context(descriptor, allocated));
        // An async function value holds an async function pointer in place of the code.
        let code_at = |address| {
            decoder.bounds.starting_at(address).map(|_| address).or(self
                .pointers
                .entries
                .get(&address)
                .copied())
        };
        let value =
            found.partners.iter().find_map(|(code, value_use)| Some((code_at(code.address()?)?, *value_use)));
        let boxed_type = found.types_beside.iter().find_map(|metadata| self.value_type(metadata.address()?));
        let fills_it = |layout: &Rc<Layout>| {
            context.as_deref().and_then(Context::only_capture).is_some_and(|it| it.layout.size == layout.size)
        };
        let near = || found.addresses_near.iter().filter_map(|it| self.value_type(*it)).find(fills_it);
        let boxed_type = boxed_type.or_else(near);
        let kind = match (context.as_deref().map(Context::only_capture), value) {
            (Some(None), _) => Kind::Context,
            (Some(Some(only)), _) if matches!(only.layout.shape, Shape::Reference(Referent::Weak)) => {
                Kind::Box
            }
            (_, Some((code, _))) if values::uses_context_as_box(decoder, code) => Kind::Box,
            (_, Some(_)) => Kind::Context,
            (_, None) if boxed_type.is_some() && context.is_some() => Kind::Existential,
            (_, None) => Kind::Either,
        };
        Some(Site {
            function,
            address: found.site,
            ordinal: 0,
            metadata,
            kind,
            allocated_bytes: allocated.bytes,
            is_traced: found.is_traced,
            helper: found.helper,
            code: value.map(|(code, _)| code),
            value_use: value.map(|(_, value_use)| value_use),
            context,
            held_by: None,
            variable: boxed_type.filter(|_| kind == Kind::Existential),
        })
    }

    /// The struct or enum whose metadata is at an address.
    fn value_type(&self, metadata: Address) -> Option<Rc<Layout>> {
        let layout =
            self.layouts.of_descriptor(metadata::value_descriptor(self.subject.image, metadata)?).ok()?;
        matches!(layout.storage(), Some(Storage::Boxed(_)))
            .then_some(layout)
            .filter(|layout| layout.unknown.is_none())
    }

    fn context(&mut self, descriptor: Address, allocated: Allocated) -> Option<Rc<Context>> {
        let Subject { binary, image, .. } = self.subject;
        let lay_out = || {
            let read = binary.checked(
                "the capture descriptor",
                descriptor,
                CaptureDescriptor::read(image, descriptor),
            )?;
            let mut context = Context::new(&read, allocated, &self.layouts, image);
            if let Some(bytes) = allocated.bytes.filter(|bytes| context.agrees_with(*bytes) == Some(false)) {
                // A model of a system type may be of another version. The binary is not to blame for that.
                if context.whole.modelled.is_empty() {
                    binary.note_problem(format!(
                    "the capture descriptor at {descriptor}: its layout takes {} bytes, but the code allocates {bytes}",
                    context.whole.size
                ));
                }
                context.forget_offsets();
            }
            Some(Rc::new(context))
        };
        self.contexts.entry((descriptor, allocated)).or_insert_with(lay_out).clone()
    }
}

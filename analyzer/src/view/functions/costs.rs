//! What a function's calls cost, on the lines of its source.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use swiftscope_demangle::{DeclarationKind, Symbol};
use swiftscope_model::{
    Cost, CostPlace, Costs, Hue, Link, ListKind, OptionKey, SceneKey, format, short_name,
};

use super::sites::DynamicSite;
use crate::Subject;
use crate::analysis::casts::{Cast, CastTypes};
use crate::analysis::closures::{self, Kind, Site};
use crate::analysis::dispatch::Id;
use crate::analysis::functions::{Counted, FunctionName, Functions, callee_title};
use crate::analysis::{profile, source};
use crate::code::{Call, Callee, Decoder, Dispatch, Runtime, Trace};
use crate::image::Address;
use crate::swift::value_witness;
use crate::view::casts;

pub(super) const LONGEST_NAME: usize = 40;

/// A cost that no one call has, but that belongs on the line of one.
pub(super) struct Mark {
    pub site: Address,
    pub text: String,
    pub hue: Hue,
    pub link: Link,
}

/// The costs of the function at that position; none if it has none.
pub(super) async fn costs<'a>(
    subject: Subject<'_>,
    functions: &Functions,
    index: usize,
    trace: &Trace<'a>,
    dynamic_sites: &FxHashMap<usize, DynamicSite>,
    marks: Vec<Mark>,
    decoder: &mut Decoder<'a>,
) -> Option<Costs> {
    let start = functions.bounds.range(index).start;
    let (loops, is_declared) = (trace.loops(), source::of_function(subject.binary, start).is_some());
    // What a callee boxes, a loop pays for on each pass.
    let looped = trace.calls.iter().filter(|call| loops[trace.block_of(call.line)]);
    let callees: BTreeSet<_> =
        looped.filter_map(|call| functions.bounds.starting_at(call.callee?.local()?)).collect();
    let makers =
        callees.into_iter().filter(|it| *it != index && functions.closure_makers.binary_search(it).is_ok());
    let allocations = closures::sites_in(subject, &makers.chain([index]).collect::<Vec<_>>()).await;
    let reader = Reader {
        subject,
        functions,
        start,
        trace,
        dynamic_sites,
        allocations,
        types: CastTypes::new(subject),
    };
    let mut marks: Vec<_> = marks.into_iter().map(|mark| (mark, false)).collect();
    for (done, call) in trace.calls.iter().enumerate() {
        subject.job.tick("Reading calls", done, trace.calls.len()).await;
        let in_loop = loops[trace.block_of(call.line)];
        let cost = reader.describe(call, decoder).or_else(|| reader.box_of_callee(call).filter(|_| in_loop));
        marks.extend(cost.map(|(text, hue, link)| (Mark { site: call.site, text, hue, link }, in_loop)));
    }
    let mut places = BTreeMap::<_, Vec<Cost>>::new();
    let sampled =
        profile::attached(subject.app).map(|it| it.within(subject.binary.id, functions.bounds.range(index)));
    let mut sampled = sampled.unwrap_or_default();
    for (Mark { site, text, hue, link }, in_loop) in marks {
        let mut lines = source::through_inlining(subject.binary, site);
        let place = match lines.pop() {
            Some(line) => CostPlace::Line(line),
            // Site by site, reference counting would crowd out the rest.
            None if is_declared || hue == Hue::Reference => CostPlace::Elsewhere,
            None => CostPlace::Offset(site.0 - start.0),
        };
        let inlined_from = lines.into_iter().next();
        let (costs, samples) = (places.entry(place).or_default(), sampled.remove(&site).unwrap_or(0));
        match costs
            .iter_mut()
            .find(|it| (&it.text, it.in_loop, &it.inlined_from) == (&text, in_loop, &inlined_from))
        {
            Some(same) => (same.sites, same.samples) = (same.sites + 1, same.samples + samples),
            None => costs.push(Cost { text, hue, sites: 1, samples, in_loop, inlined_from, link }),
        }
    }
    let name = FunctionName::at(subject, start);
    let declaration = name.tree.as_ref().and_then(|tree| tree.root().declaration());
    let declared_name =
        declaration.filter(|it| it.kind == DeclarationKind::Function).and_then(|it| it.name());
    (!places.is_empty()).then(|| Costs {
        declared_name: declared_name.map(Into::into),
        places: places.into_iter().collect(),
        samples: None,
    })
}

struct Reader<'r, 'a> {
    subject: Subject<'r>,
    functions: &'r Functions,
    start: Address,
    trace: &'r Trace<'a>,
    dynamic_sites: &'r FxHashMap<usize, DynamicSite>,
    allocations: Vec<Site>,
    types: CastTypes<'r>,
}

impl<'a> Reader<'_, 'a> {
    /// What a call costs, and the scene that shows it. A plain direct call costs nothing worth a mark.
    fn describe(&self, call: &Call<'a>, decoder: &mut Decoder<'a>) -> Option<(String, Hue, Link)> {
        let image = self.subject.binary.id;
        if let Some(site) = self.allocations.iter().find(|site| site.address == call.site) {
            let size = site.allocated_bytes.map(|bytes| format!(" of {}", format::bytes(bytes)));
            return Some((
                format!("{}{}", site.kind.label(), size.unwrap_or_default()),
                Hue::Value,
                site.link(image),
            ));
        }
        if let Some(cast) = Cast::of(call, self.start, self.trace, decoder, &self.types) {
            let through = if cast.is_indirect() { "in " } else { "" };
            let text = format!("cast {through}{}", short_name(&casts::describe(&cast), LONGEST_NAME));
            return Some((text, Hue::Metadata, Link::to(image, ListKind::Casts, cast.site.to_string())));
        }
        let sized = |what: &str, argument: usize| {
            let size = call.arguments[argument].number();
            size.map_or(what.into(), |bytes| format!("{what} of {}", format::bytes(bytes)))
        };
        let named = |callee| short_name(&callee_title(self.subject, callee), LONGEST_NAME);
        let (text, hue) = match (call.runtime, decoder.dispatch(call, self.trace)) {
            (Some(Runtime::AllocateObject), _) => (sized("allocation", 1), Hue::Value),
            (Some(Runtime::Allocate), _) => (format!("allocation by {}", named(call.callee?)), Hue::Value),
            (Some(Runtime::Retain), _) => ("retain".into(), Hue::Reference),
            (Some(Runtime::Release), _) => ("release".into(), Hue::Reference),
            (Some(Runtime::BeginAccess), _) => ("exclusivity check".into(), Hue::Linkage),
            (_, Dispatch::Direct(Callee::Import("memcpy" | "memmove"))) => (sized("copy", 2), Hue::Value),
            (_, Dispatch::Direct(Callee::Local(callee))) => return self.describe_callee(callee),
            (_, Dispatch::Message(Some(selector))) => {
                let text = format!("message {}", format::shorten(selector, LONGEST_NAME));
                return Some((
                    text,
                    Hue::Code,
                    Id::Selector(selector).link(image).option(OptionKey::Site, call.site.to_string()),
                ));
            }
            (_, Dispatch::Message(None)) => ("message".into(), Hue::Code),
            (_, Dispatch::VTable(_)) => ("vtable call".into(), Hue::Code),
            (_, Dispatch::Witness(_)) => ("witness call".into(), Hue::Code),
            (_, Dispatch::Thunk(callee)) => {
                let method = callee_title(self.subject, callee).replacen("dispatch thunk of ", "", 1);
                (format!("table call of {}", short_name(&method, LONGEST_NAME)), Hue::Code)
            }
            (_, Dispatch::Closure) => ("closure call".into(), Hue::Code),
            (_, Dispatch::Unclassified) => ("indirect call".into(), Hue::Code),
            (_, Dispatch::ValueWitness(offset)) => {
                (format!("{} by metadata", operation(value_witness::function_at(offset)?)), Hue::Metadata)
            }
            (_, Dispatch::Direct(_) | Dispatch::AsyncReturn | Dispatch::Probe) => return None,
        };
        let frame = || Link::to(image, ListKind::Functions, call.site.to_string()).scene(SceneKey::Frame);
        let site = self.dynamic_sites.get(&call.line);
        // A thunk's name has said which type it goes through.
        let through = site.and_then(|site| site.through.as_ref()).filter(|_| call.callee.is_none());
        let link = site.and_then(|site| site.link.clone()).unwrap_or_else(frame);
        Some((through.map_or(text.clone(), |through| format!("{text} of {through}")), hue, link))
    }

    fn box_of_callee(&self, call: &Call<'a>) -> Option<(String, Hue, Link)> {
        let callee = call.callee?.local()?;
        let site =
            self.allocations.iter().find(|site| site.function == callee && site.kind == Kind::Existential)?;
        let callee = short_name(&callee_title(self.subject, call.callee?), LONGEST_NAME);
        Some((format!("{} by {callee}", site.kind.label()), Hue::Value, site.link(self.subject.binary.id)))
    }

    /// A function of this image is a cost if it copies or destroys a value, or is generic.
    fn describe_callee(&self, callee: Address) -> Option<(String, Hue, Link)> {
        let link = Link::to(self.subject.binary.id, ListKind::Functions, callee.to_string());
        let function = &self.functions.all[self.functions.bounds.starting_at(callee)?];
        if function.is_value_operation {
            let counted = |kind, noun| format::counted(function.calls[kind].into(), noun);
            let text = match [Counted::Retain, Counted::Release].map(|kind| function.calls[kind]) {
                [0, 0] => return Some(("copy or destroy by metadata".into(), Hue::Metadata, link)),
                [0, _] => format!("destroy with {}", counted(Counted::Release, "release")),
                _ => format!("copy with {}", counted(Counted::Retain, "retain")),
            };
            return Some((text, Hue::Reference, link));
        }
        // A specialization has a layer above its declaration.
        let name = FunctionName::at(self.subject, callee);
        let Symbol::Declaration(declaration) = name.tree.as_ref()?.root().as_symbol() else { return None };
        let text = format!("unspecialized {}", short_name(&name.title(), LONGEST_NAME));
        declaration.signature().map(|_| (text, Hue::Metadata, link))
    }
}

/// What a value witness of that name does.
fn operation(witness: &str) -> &'static str {
    match witness {
        "destroy" => "destroy",
        _ if witness.contains("Copy") => "copy",
        _ if witness.contains("Take") => "move",
        _ => "enum case",
    }
}

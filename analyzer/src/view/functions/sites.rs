//! A function's call sites: how many of each kind, and each with the way to its scene.

use rustc_hash::FxHashMap;
use swiftscope_model::{Content, Entry, Fact, Known, Link, ListKind, OptionKey, SceneKey, Section};

use crate::Subject;
use crate::analysis::calls::{Caller, FunctionId, TableCall, TableSource, Tables, closure_candidates};
use crate::analysis::casts::{Cast, CastTypes};
use crate::analysis::dispatch::Id;
use crate::analysis::functions::{CallCounts, Counted, callee_title};
use crate::code::{Call, Callee, Decoder, Dispatch, Trace};
use crate::image::Address;
use crate::swift::value_witness;
use crate::view::casts;

/// Dispatch lists the rest.
const MOST_CANDIDATES: usize = 8;

/// A call through a table or a closure, of which the code shows more than that.
pub(super) struct DynamicSite {
    /// Its class or protocol.
    pub through: Option<String>,
    candidates: Vec<Entry>,
    /// To the scene that plays it, or else to its first candidate.
    pub link: Option<Link>,
}

/// Those of a function, by their line in its trace.
pub(super) async fn dynamic_sites(caller: Caller<'_, '_>) -> FxHashMap<usize, DynamicSite> {
    let Caller { program, id, trace, decoder } = caller;
    let row = |id: &FunctionId| Link::to(id.image, ListKind::Functions, program.start(*id).to_string());
    let mut sites = FxHashMap::default();
    for call in &trace.calls {
        let (through, candidates, link) = match decoder.dispatch(call, trace) {
            Dispatch::Closure => {
                let candidates = closure_candidates(caller, call).await;
                let link = candidates.first().map(row);
                (None, candidates, link)
            }
            dispatch @ (Dispatch::VTable(_) | Dispatch::Witness(_) | Dispatch::Thunk(_)) => {
                let tables = Tables::cached(program, program.subject(id)).await;
                let Some(TableCall { through, candidates, .. }) = tables.resolve(caller, call) else {
                    continue;
                };
                let is_generic = matches!(dispatch, Dispatch::Witness(_))
                    && TableSource::of(call, trace) == Some(TableSource::Argument);
                // A scene plays the sites of its own image.
                let first =
                    candidates.iter().filter(|_| through.is_some()).min_by_key(|it| it.image != id.image);
                let link = first.map(|first| {
                    let link = Id::Function(program.start(*first)).link(first.image);
                    Link { scene: is_generic.then_some(SceneKey::Generic), ..link }
                        .option(OptionKey::Site, call.site.to_string())
                });
                (through, candidates, link)
            }
            _ => continue,
        };
        let linked = |id: &FunctionId| Entry { link: Some(row(id)), ..Entry::text(program.named(*id).name) };
        let mut names: Vec<_> = candidates.iter().take(MOST_CANDIDATES).map(linked).collect();
        let rest = candidates.len() - names.len();
        names.extend(
            (rest > 0).then(|| Entry { link: link.clone(), ..Entry::text(format!("and {rest} more")) }),
        );
        sites.insert(call.line, DynamicSite { through, candidates: names, link });
    }
    sites
}

pub(super) fn sections<'a>(
    subject: Subject<'_>,
    start: Address,
    trace: &Trace<'a>,
    counts: CallCounts,
    dynamic_sites: &FxHashMap<usize, DynamicSite>,
    decoder: &mut Decoder<'a>,
) -> Vec<Section> {
    let kinds = Counted::ALL.into_iter().filter(|kind| counts.get(*kind) != Ok(0));
    let bars: Vec<_> = kinds.map(|kind| Fact::new(kind.names().1, counts.figure(kind))).collect();
    let note = "Sites in the code, not executions. Retains and releases include those of outlined copies.";

    // Reference counting would crowd out the rest.
    let is_listed =
        |call: &&Call<'_>| !matches!(Counted::by_purpose(call), Some(Counted::Retain | Counted::Release));
    let targets = CastTypes::new(subject);
    let rows = trace.calls.iter().filter(is_listed).map(|call| {
        let (mut kind, mut target) = describe(subject, decoder.dispatch(call, trace));
        if let Some(site) = dynamic_sites.get(&call.line) {
            kind.link.clone_from(&site.link);
            target
                .text
                .extend(site.through.iter().filter(|_| call.callee.is_none()).map(|it| format!(" of {it}")));
        }
        if let Some(cast) = Cast::of(call, start, trace, decoder, &targets).filter(|cast| !cast.is_indirect())
        {
            let link = Link::to(subject.binary.id, ListKind::Casts, cast.site.to_string());
            target = Entry {
                text: format!("{} {}", target.text, casts::describe(&cast)),
                link: Some(link),
                ..target
            };
        }
        let site =
            Link::to(subject.binary.id, ListKind::Functions, call.site.to_string()).scene(SceneKey::Frame);
        let offset = Entry { link: Some(site), ..Entry::text(format!("+{}", call.site.0 - start.0)) };
        vec![
            offset,
            Entry { text: format!("{}{}", kind.text, if call.is_tail { ", tail" } else { "" }), ..kind },
            target,
        ]
    });
    let mut sections = Vec::new();
    if !bars.is_empty() {
        sections.push(Section {
            title: "Calls by kind".into(),
            note: Some(note.into()),
            content: Content::Bars(bars),
        });
    }
    sections.extend(trace.calls.iter().any(|call| is_listed(&call)).then(|| Section {
        title: "Call sites".into(),
        note: Some("Without retains and releases. A linked kind opens its dispatch.".into()),
        content: Content::table(&["At", "Kind", "Target"], rows),
    }));
    let reached = trace.calls.iter().filter_map(|call| Some((call.site, dynamic_sites.get(&call.line)?)));
    let candidates = reached.flat_map(|(at, site)| {
        site.candidates
            .iter()
            .map(move |callee| vec![Entry::text(format!("+{}", at.0 - start.0)), callee.clone()])
    });
    let candidates: Vec<_> = candidates.collect();
    sections.extend((!candidates.is_empty()).then(|| Section {
        title: "Candidates".into(),
        note: Some("The functions of this app that a call through a table may reach, and the closures that are seen to get to a closure call.".into()),
        content: Content::table(&["At", "Function"], candidates),
    }));
    sections
}

/// The kind of a site and its target.
fn describe(subject: Subject<'_>, dispatch: Dispatch<'_>) -> (Entry, Entry) {
    let image = subject.binary.id;
    let linked = |text: String, link| Entry { link, ..Entry::text(text) };
    let unknown = |text: &str| Entry { known: Known::Unknown, ..Entry::text(text) };
    let (kind, target) = match dispatch {
        Dispatch::Direct(callee @ Callee::Local(address)) => {
            let function = Link::to(image, ListKind::Functions, address.to_string());
            let kind =
                linked("direct".into(), Some(Id::Function(address).link(image).scene(SceneKey::Static)));
            return (kind, linked(callee_title(subject, callee), Some(function)));
        }
        Dispatch::Message(Some(selector)) => {
            return (
                linked("message".into(), Some(Id::Selector(selector).link(image))),
                Entry::text(selector),
            );
        }
        Dispatch::Direct(callee) => ("direct, imported", Entry::text(callee_title(subject, callee))),
        Dispatch::Thunk(callee) => ("table, by thunk", Entry::text(callee_title(subject, callee))),
        Dispatch::Message(None) => ("message", unknown("a selector from elsewhere")),
        Dispatch::VTable(offset) => ("vtable", Entry::text(format!("the slot at +{offset}"))),
        Dispatch::Witness(offset) => ("witness table", Entry::text(format!("the slot at +{offset}"))),
        Dispatch::Closure => ("closure", unknown("a function value")),
        Dispatch::Unclassified => ("indirect", unknown("unknown")),
        Dispatch::ValueWitness(offset) => {
            ("value witness", Entry::text(value_witness::function_at(offset).unwrap_or_default()))
        }
        Dispatch::AsyncReturn => ("async return", Entry::text("its caller")),
        Dispatch::Probe => ("stack probe", Entry::text("")),
    };
    (Entry::text(kind), target)
}

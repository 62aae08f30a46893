//! `as?` on the heatmap: dyld's table, the runtime's cache, the scan, and then the same cast again.

use swiftscope_model::format::{count, counted};
use swiftscope_model::{
    Link, ListKind, Lookup, LookupPhase, LookupQuery, LookupStep, Ordering, Sweep, Touch,
};

use crate::analysis::lookup::{self, Match, Outcome, Search};
use crate::analysis::pages::{self, Placement};
use crate::analysis::{conformances, scenarios};
use crate::swift::conformance::Conformance;
use crate::swift::context::without_module;
use crate::{Error, Result, Subject};

/// How many matches get a step of their own.
const MOST_MATCHES_TOLD: usize = 4;

/// The lookup that a query describes.
pub async fn lookup(subject: Subject<'_>, query: &LookupQuery) -> Result<Lookup> {
    let image = subject.image;
    let size = pages::page_size(image, query.pages.page_size)?;
    let mut known = scenarios::scenarios(subject).into_iter();
    let scenario = known.find(|scenario| query.scenario.is_empty() || scenario.key == query.scenario);
    let scenario = scenario.ok_or_else(|| Error::NotFound(format!("scenario “{}”", query.scenario)))?;

    let records = conformances::records(subject).await;
    let search = lookup::search(subject, &query.type_name, &query.protocol).await?;
    let mut sweeps = Vec::new();
    for (done, ordering) in [Ordering::Before, Ordering::Descriptors, Ordering::Slots].into_iter().enumerate()
    {
        subject.job.checkpoint("Scanning conformances", done as u64, 3).await;
        let placement = Placement::ordered(image, &records.0, ordering);
        let hit = |found: &Match| Touch {
            record: found.position as u32,
            page: placement.descriptor_page(&found.record, size).0,
        };
        let matches = search.matches.iter().map(hit).collect();
        sweeps.push(Sweep { ordering, touches: placement.touches(&records.0, size), matches });
    }

    let found = search.winner().map(|found| Conformance::read(image, found.record.descriptor)).transpose()?;
    let conditions = found.map_or(Ok(Vec::new()), |conformance| conformance.conditions())?;
    let conditions =
        conditions.iter().map(|condition| condition.describe(image)).collect::<Result<Vec<_>>>()?;
    let (type_name, protocol) = (without_module(&search.lineage[0]), without_module(&search.protocol));
    let mut story = Story {
        subject,
        search: &search,
        conditions: &conditions,
        type_name,
        protocol,
        steps: Vec::new(),
        scanned: 0,
        cached: None,
    };

    story.tell(
        LookupPhase::Cast,
        format!("The cast asks the runtime whether `{type_name}` conforms to `{protocol}`."),
    );
    if search.is_example {
        story.steps[0].caption += " No type was given, so this one is an example.";
    }
    if !search.other_protocols.is_empty() {
        let others: Vec<_> = search.other_protocols.iter().map(|name| without_module(name)).collect();
        let caption =
            format!("It asks for `{}` too: each protocol takes a lookup of its own.", others.join("` and `"));
        story.tell(LookupPhase::Cast, caption);
    }
    if scenario.scans {
        story.scan(&scenario.key, records.0.len() as u32, &sweeps);
    } else {
        story.ask_dyld(found);
    }
    Ok(Lookup {
        title: format!("{type_name} as? any {protocol}"),
        has_dyld_table: !scenario.scans,
        steps: story.steps,
        sweeps,
        found: search.winner().map(|found| {
            Link::to(subject.binary.id, ListKind::Conformances, found.record.address.to_string())
        }),
        conditions,
    })
}

struct Story<'a> {
    subject: Subject<'a>,
    search: &'a Search,
    conditions: &'a [String],
    type_name: &'a str,
    protocol: &'a str,
    steps: Vec<LookupStep>,
    scanned: u32,
    cached: Option<String>,
}

impl Story<'_> {
    fn tell(&mut self, phase: LookupPhase, caption: impl Into<String>) {
        self.steps.push(LookupStep {
            phase,
            caption: caption.into(),
            scanned: self.scanned,
            cached: self.cached.clone(),
        });
    }

    /// `Dog`, or `its superclass Animal`.
    fn conformer(&self, found: &Match) -> String {
        let name = without_module(&self.search.lineage[found.generation]);
        if found.generation == 0 { format!("`{name}`") } else { format!("its superclass `{name}`") }
    }

    fn scan(&mut self, scenario: &str, total: u32, sweeps: &[Sweep]) {
        if ![scenarios::LINUX, scenarios::OLDER_SYSTEM].contains(&scenario) {
            self.tell(
                LookupPhase::Dyld,
                "dyld is asked first, but here it has a table for the system's libraries alone.",
            );
        }
        self.miss_cache();
        self.scanned = total.min(1);
        self.tell(LookupPhase::Scan, "The scan reads a record, its descriptor's first word, and any slot between that and the protocol.");

        let search = self.search;
        let mut stops: Vec<_> = search
            .matches
            .iter()
            .take(MOST_MATCHES_TOLD)
            .map(|found| (found.position as u32 + 1, Some(found)))
            .collect();
        stops.extend(
            [total / 3, total - total / 3]
                .into_iter()
                .filter(|stop| (2..total).contains(stop))
                .map(|stop| (stop, None)),
        );
        tiny_sort::stable::sort_by_key(&mut stops, |(stop, _)| *stop);
        let pages_by =
            |sweep: &Sweep, scanned| sweep.touches.partition_point(|touch| touch.record < scanned) as u64;
        let tally = |scanned| {
            let (linked, ordered) = (pages_by(&sweeps[0], scanned), pages_by(&sweeps[1], scanned));
            format!("{} as linked, {} with descriptors ordered", counted(linked, "page"), count(ordered))
        };
        for (stop, found) in stops {
            self.scanned = stop;
            let caption = match found {
                Some(found) if stop < total => {
                    format!(
                        "Record {} matches {}, but the scan has no early exit.",
                        count(stop.into()),
                        self.conformer(found)
                    )
                }
                Some(found) => format!("The last record matches {}.", self.conformer(found)),
                None => format!("After {}: {}.", counted(stop.into(), "record"), tally(stop)),
            };
            self.tell(LookupPhase::Scan, caption);
        }
        self.scanned = total;
        let of_protocol = count(search.of_protocol as u64);
        let read = counted(total.into(), "record");
        self.tell(
            LookupPhase::Scan,
            format!("It has read {read}, {of_protocol} of them for `{}`: {}.", self.protocol, tally(total)),
        );
        self.conclude();
    }

    fn ask_dyld(&mut self, found: Option<Conformance<'_>>) {
        let Some((winner, conformance)) = self.search.winner().zip(found) else {
            self.tell(
                LookupPhase::Dyld,
                "dyld's hash table has no entry from this image for the type or a superclass.",
            );
            self.miss_cache();
            self.tell(
                LookupPhase::Scan,
                "The scan skips every image that dyld's table covers, so none of these pages is read.",
            );
            return self.conclude();
        };
        self.tell(
            LookupPhase::Dyld,
            format!(
                "dyld's hash table has an entry for {}, so no record is scanned.",
                self.conformer(winner)
            ),
        );
        if conformance.is_instantiated() {
            self.tell(
                LookupPhase::Cache,
                "Its witness table is built at run time, and the runtime's cache does not hold one yet.",
            );
            return self.conclude();
        }
        self.tell(
            LookupPhase::Result,
            "Its witness table is in the file, so the cast succeeds at once and nothing is cached.",
        );
        self.tell(LookupPhase::Cast, "The same cast runs again.");
        self.tell(LookupPhase::Dyld, "dyld's table answers again, with one hash lookup.");
    }

    fn miss_cache(&mut self) {
        self.tell(
            LookupPhase::Cache,
            format!("The runtime's cache has nothing yet for `{}` and `{}`.", self.type_name, self.protocol),
        );
    }

    fn conclude(&mut self) {
        let (result, cached) = match self.search.winner() {
            None => match &self.search.outcome {
                Outcome::SucceedsIn(image) => {
                    let name = &self.subject.with_image(*image).binary.origin.name;
                    (
                        format!(
                            "This image has no such conformance, but `{name}` has, so the lookup finds it there."
                        ),
                        "witness table",
                    )
                }
                Outcome::Unknown(why) => {
                    (format!("This app has no such conformance, but {why}."), "the answer")
                }
                _ => ("No image has such a conformance, so the cast gives `nil`.".into(), "does not conform"),
            },
            Some(winner) if !self.conditions.is_empty() => {
                let (conformer, conditions) = (self.conformer(winner), self.conditions.join(", "));
                (
                    format!(
                        "The conformance of {conformer} holds only where `{conditions}`; checking that can take more lookups."
                    ),
                    "witness table, if the conditions hold",
                )
            }
            Some(winner) => (
                format!("The cast succeeds, with the witness table of {}.", self.conformer(winner)),
                "witness table",
            ),
        };
        self.tell(LookupPhase::Result, result);
        self.cached = Some(cached.into());
        self.tell(
            LookupPhase::Cache,
            format!("The answer, yes or no, is cached under `{}` and `{}`.", self.type_name, self.protocol),
        );
        self.tell(LookupPhase::Cast, "The same cast runs again.");
        self.tell(
            LookupPhase::Cache,
            "Now the cache answers, and no page is read, until a newly loaded image empties it.",
        );
    }
}

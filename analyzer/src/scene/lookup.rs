//! `as?` on the heatmap: dyld's table, the runtime's cache, the scan, and then the same cast again.

use swiftscope_model::format::{count, counted};
use swiftscope_model::{Hue, Known, Link, ListKind, OptionKey, Ordering, PagePanel, RegionKind, Touch};

use super::{SceneBuilder, block, cell, code, short};
use crate::analysis::lookup::{self, Match, Outcome, Search};
use crate::analysis::pages::{self, Placement, Scan};
use crate::analysis::verdict::verdict;
use crate::analysis::{conformances, scenarios};
use crate::swift::conformance::Conformance;
use crate::swift::context::without_module;
use crate::{Error, Result, Subject};

/// How many matches get a step of their own.
const MOST_MATCHES_TOLD: usize = 4;
const RECORDS: &str = "Records read";

/// Plays the lookup that the options describe. With no type given, it takes one that conforms.
pub(super) async fn play(stage: &mut SceneBuilder, subject: Subject<'_>) -> Result<()> {
    let (image, records) = (subject.image, conformances::records(subject).await);
    let size = stage.typed(OptionKey::PageSize).map(|size| size.parse().unwrap_or(0));
    let size = pages::page_size(image, size)?;
    let grid = Scan::new(image, &records.0, size).grid()?;
    let verdict = verdict(subject, &records.0, size, &grid.figures);
    let wanted = stage.typed(OptionKey::Scenario);
    let is_wanted = |key: &String| wanted.as_ref().is_none_or(|wanted| wanted == key);
    let scenario = verdict.scenarios.iter().find(|scenario| is_wanted(&scenario.key));
    let scenario =
        scenario.ok_or_else(|| Error::NotFound(format!("scenario “{}”", wanted.unwrap_or_default())))?;
    let protocol = stage.typed(OptionKey::Protocol).unwrap_or("Swift.Hashable".into());
    let search =
        lookup::search(subject, &stage.typed(OptionKey::Type).unwrap_or_default(), &protocol).await?;

    let ordered = match verdict.reachable {
        Ordering::Before => (Ordering::Descriptors, "Ordered, in theory"),
        reachable => (reachable, "Ordered, as predicted"),
    };
    let mut sweeps = Vec::new();
    for (ordering, title) in [(Ordering::Before, "As linked"), ordered] {
        subject.job.checkpoint("Scanning conformances", sweeps.len() as u64, 2).await;
        let placement = Placement::ordered(image, &records.0, ordering);
        let page = |found: &Match| placement.descriptor_page(&found.record, size).0;
        let matches =
            search.matches.iter().map(|it| Touch { record: it.position as u32, page: page(it) }).collect();
        let panel = PagePanel { title: title.into(), ..grid.panel(ordering) };
        sweeps.push(Sweep { panel, touches: placement.touches(&records.0, size), matches });
    }
    let found = search.winner().map(|found| Conformance::read(image, found.record.descriptor)).transpose()?;
    let conditions = found.as_ref().map_or(Ok(Vec::new()), |conformance| conformance.conditions())?;
    let conditions =
        conditions.iter().map(|condition| condition.describe(image)).collect::<Result<Vec<_>>>()?;

    let (type_name, protocol) = (without_module(&search.lineage[0]), without_module(&search.protocol));
    stage.title(format!("{} as? any {}", short(type_name), short(protocol)));
    stage.note("A page lights up when the scan first reads it, and a ring marks a record that matches.");
    stage.note("dyld’s table and the cache are modelled.");
    stage.pages(grid.map());
    let link = search
        .winner()
        .map(|it| Link::to(subject.binary.id, ListKind::Conformances, it.record.address.to_string()));
    let covered = if scenario.scans { "not this image" } else { "this image" };
    let places = [
        ("dyld", "dyld’s table", cell(0, covered, Hue::Metadata)),
        ("cache", "The runtime’s cache", cell(0, "empty", Hue::Padding)),
        ("answer", "The answer", cell(0, "not yet known", Hue::Padding).link(link)),
    ];
    for ((id, title, cell), column) in places.into_iter().zip(0..) {
        stage.region(id, RegionKind::Heap, title, column);
        stage.place(id, block(&format!("{id}.entry"), "", Known::Modelled).cell(cell));
    }
    let pair = format!("{} and {}", code(type_name), code(protocol));
    let mut cast =
        Cast { stage, subject, search: &search, sweeps, scanned: 0, pair, conditions: conditions.join(", ") };
    cast.scan_to(0);
    let example = if search.is_example { " No type was given, so this one is an example." } else { "" };
    step!(cast.stage, "cast" => "The cast asks the runtime whether {} conforms to {}.{example}",
        code(type_name), code(protocol));
    if !search.other_protocols.is_empty() {
        let others: Vec<_> = search.other_protocols.iter().map(|name| code(without_module(name))).collect();
        step!(cast.stage, "cast" => "It asks for {} too: each protocol takes a lookup of its own.",
            others.join(" and "));
    }
    if !scenario.scans {
        cast.ask_dyld(found.is_some_and(|conformance| conformance.is_instantiated()));
        return Ok(());
    }
    if ![scenarios::LINUX, scenarios::OLDER_SYSTEM].contains(&scenario.key.as_str()) {
        step!(cast.stage.touch(DYLD), "dyld" => "dyld is asked first, but here it has a table for the \
            system's libraries alone.");
    }
    cast.scan(records.0.len() as u32, &code(protocol));
    Ok(())
}

const DYLD: &str = "dyld.entry.0";
const CACHE: &str = "cache.entry.0";
const ANSWER: &str = "answer.entry.0";

/// One scan under one ordering.
struct Sweep {
    panel: PagePanel,
    /// Each page, once, in the order in which they are first read.
    touches: Vec<Touch>,
    /// The records that match, each with its descriptor's page.
    matches: Vec<Touch>,
}

struct Cast<'a> {
    stage: &'a mut SceneBuilder,
    subject: Subject<'a>,
    search: &'a Search,
    sweeps: Vec<Sweep>,
    scanned: u32,
    /// The type and the protocol, for a caption.
    pair: String,
    /// What must also hold, if the conformance is conditional.
    conditions: String,
}

impl Cast<'_> {
    /// `Dog`, or `its superclass Animal`.
    fn conformer(&self, found: &Match) -> String {
        let name = code(without_module(&self.search.lineage[found.generation]));
        if found.generation == 0 { name } else { format!("its superclass {name}") }
    }

    /// Lights the pages that so many records lead to, and says how many they are.
    fn scan_to(&mut self, scanned: u32) -> String {
        let pages =
            |all: &[Touch]| all.iter().filter(|it| it.record < scanned).map(|it| it.page).collect::<Vec<_>>();
        let panel = |it: &Sweep| PagePanel {
            lit: Some(pages(&it.touches)),
            ringed: pages(&it.matches),
            ..it.panel.clone()
        };
        self.stage
            .panels(self.sweeps.iter().map(panel).collect())
            .count(RECORDS, (scanned - self.scanned).into());
        self.scanned = scanned;
        let [linked, ordered] = [0, 1].map(|sweep| pages(&self.sweeps[sweep].touches).len() as u64);
        format!("{} as linked, {} once ordered", counted(linked, "page"), count(ordered))
    }

    fn scan(&mut self, total: u32, protocol: &str) {
        self.miss_cache();
        self.scan_to(total.min(1));
        step!(self.stage, "scan" => "The scan reads a record, its descriptor's first word, and any slot \
            between that and the protocol.");
        let matches =
            self.search.matches.iter().take(MOST_MATCHES_TOLD).map(|it| (it.position as u32 + 1, Some(it)));
        let thirds = [total / 3, total - total / 3].into_iter().filter(|stop| (2..total).contains(stop));
        let mut stops: Vec<_> = matches.chain(thirds.map(|stop| (stop, None))).collect();
        tiny_sort::stable::sort_by_key(&mut stops, |(stop, _)| *stop);
        for (stop, found) in stops {
            let pages = self.scan_to(stop);
            match found.map(|found| self.conformer(found)) {
                Some(found) if stop < total => {
                    step!(self.stage, "match" => "Record {} matches {found}, but the scan has no early exit.",
                        count(stop.into()))
                }
                Some(found) => step!(self.stage, "match" => "The last record matches {found}."),
                None => step!(self.stage, "scan" => "After {}: {pages}.", counted(stop.into(), "record")),
            }
        }
        let (pages, of_protocol) = (self.scan_to(total), count(self.search.of_protocol as u64));
        step!(self.stage, "scan" => "It has read {}, {of_protocol} of them for {protocol}: {pages}.",
            counted(total.into(), "record"));
        self.conclude();
    }

    fn ask_dyld(&mut self, is_instantiated: bool) {
        let Some(winner) = self.search.winner().map(|winner| self.conformer(winner)) else {
            step!(self.stage.set(DYLD, "no entry"), "dyld" => "dyld's hash table has no entry from this \
                image for the type or a superclass.");
            self.miss_cache();
            step!(self.stage, "scan" => "The scan skips every image that dyld's table covers, so none of \
                these pages is read.");
            return self.conclude();
        };
        step!(self.stage.set(DYLD, "found"), "dyld" => "dyld's hash table has an entry for {winner}, so no \
            record is scanned.");
        if is_instantiated {
            step!(self.stage.touch(CACHE), "cache" => "Its witness table is built at run time, and the \
                runtime's cache does not hold one yet.");
            return self.conclude();
        }
        self.write(ANSWER, "witness table");
        step!(self.stage.send(DYLD, ANSWER), "answer" => "Its witness table is in the file, so the cast \
            succeeds at once and nothing is cached.");
        self.stage.fade(ANSWER).step("cast", "The same cast runs again.");
        self.stage.touch(DYLD).touch(ANSWER).send(DYLD, ANSWER);
        self.stage.step("dyld", "dyld's table answers again, with one hash lookup.");
    }

    fn miss_cache(&mut self) {
        step!(self.stage.touch(CACHE), "cache" => "The runtime's cache has nothing yet for {}.", self.pair);
    }

    fn write(&mut self, id: &str, answer: &str) {
        self.stage.touch(id).edit(id, |cell| (cell.label, cell.hue) = (answer.into(), Hue::Metadata));
    }

    fn conclude(&mut self) {
        let winner = self.search.winner().map(|winner| self.conformer(winner));
        let (answer, caption) = match (winner, &self.search.outcome) {
            (Some(winner), _) if !self.conditions.is_empty() => {
                let holds = format!("The conformance of {winner} holds only where `{}`", self.conditions);
                ("table, if conditions hold", holds + "; checking that can take more lookups.")
            }
            (Some(winner), _) => {
                ("witness table", format!("The cast succeeds, with the witness table of {winner}."))
            }
            (None, Outcome::SucceedsIn(image)) => {
                let image = code(&self.subject.with_image(*image).binary.origin.name);
                let has = format!("This image has no such conformance, but {image} has");
                ("witness table", has + ", so the lookup finds it there.")
            }
            (None, Outcome::Unknown(why)) => {
                ("yes or no", format!("This app has no such conformance, but {why}."))
            }
            (None, _) => {
                ("does not conform", "No image has such a conformance, so the cast gives `nil`.".into())
            }
        };
        self.write(ANSWER, answer);
        self.stage.step("answer", caption);
        self.write(CACHE, answer);
        step!(self.stage.send(ANSWER, CACHE), "cache" => "The answer, yes or no, is cached under {}.",
            self.pair);
        self.stage.fade(ANSWER).step("cast", "The same cast runs again.");
        self.stage.touch(CACHE).touch(ANSWER).send(CACHE, ANSWER);
        step!(self.stage, "cache" => "Now the cache answers, and no page is read, until a newly loaded image \
            empties it.");
    }
}

//! What `report` says. By default it fits a screen: the first few findings in full, and a line for the rest.

use swiftscope_model::format::{code, counted, shorten};
use swiftscope_model::{
    AppSummary, DEBUG_BUILD, Figure, Finding, FindingItem, Findings, ImageRole, Known, NEVER_SAMPLED,
    Process, Unit,
};

use super::Column::{Name, Number, Prose, Words};
use super::{Block, Document};

/// How many items a finding lists without a limit.
pub const ITEMS_IN_BRIEF: usize = 3;
const LONGEST_NAME_IN_BRIEF: usize = 66;
const LONGEST_NAME_IN_A_LINE: usize = 40;

/// The findings of each process, the main one first. With a `limit`, every finding is explained and lists that
/// many items.
pub fn findings(app: &AppSummary, processes: &[(Process, Findings)], limit: Option<usize>) -> Document {
    let mut document = Document::default();
    let (in_full, in_a_line) = processes.split_at(if limit.is_some() { processes.len() } else { 1 });
    for (process, findings) in in_full {
        document.process(app, process, findings, limit);
    }
    if !in_a_line.is_empty() {
        let mut part = Document(vec![Block::Lead("In processes of their own".into())]);
        let columns = [Name("Process"), Words("Priority"), Prose("First finding"), Words("Besides")];
        part.table(columns, in_a_line.iter().map(process_line), usize::MAX, 0);
        let mut said: Vec<_> = in_full.iter().flat_map(|(_, findings)| &findings.gaps).collect();
        for gap in in_a_line.iter().flat_map(|(_, findings)| &findings.gaps).filter(|gap| gap.is_unread) {
            if !said.contains(&gap) {
                part.say(format!("Not judged: {}.", gap.what));
                said.push(gap);
            }
        }
        document.part(part);
    }
    let is_folded = limit.is_none() && processes.iter().any(|(_, findings)| !findings.ranked.is_empty());
    let more = if is_folded { " `--limit 10` explains every finding, with ten items each." } else { "" };
    let legend = if document.to_text().contains('≈') { " ≈ marks a modelled figure." } else { "" };
    let has_profile = processes.iter().any(|(_, findings)| findings.profile.is_some());
    let profile = if has_profile {
        ""
    } else {
        "A binary does not say what is hot: `--profile` ranks these by samples."
    };
    document.say(format!("{profile}{legend}{more}").trim_start());
    document
}

impl Document {
    fn part(&mut self, part: Self) {
        self.0.push(Block::Part(part.0));
    }

    fn process(&mut self, app: &AppSummary, process: &Process, findings: &Findings, limit: Option<usize>) {
        let images = || process.images.iter().map(|id| &app.images[*id]);
        self.append(Self::of_process(app, process));
        let scan = match images().map(|image| image.conformances).sum() {
            0 if images().all(|image| !image.has_swift) => "No Swift metadata.".into(),
            0 => "No Swift conformances.".into(),
            all => format!(
                "{}; a scan touches {}.",
                counted(all, "conformance"),
                counted(findings.scan_pages, "page")
            ),
        };
        let debug = images().any(|image| image.role == ImageRole::DebugDylib).then_some(DEBUG_BUILD);
        self.say(
            [scan.as_str()].into_iter().chain(findings.outlook()).chain(debug).collect::<Vec<_>>().join(" "),
        );

        findings.profile.iter().for_each(|hotspots| self.profile(hotspots));
        let (leading, rest) =
            if limit.is_some() { (&findings.ranked[..], &[][..]) } else { findings.split() };
        leading.iter().for_each(|finding| self.finding(finding, limit));
        let folded = [("Also found", rest), (NEVER_SAMPLED, &findings.unsampled)];
        for (heading, rest) in folded.into_iter().filter(|(_, rest)| !rest.is_empty()) {
            let mut part = Self(vec![Block::Lead(heading.into())]);
            let columns = [Words("Priority"), Prose("Finding")];
            part.table(columns, rest.iter().map(finding_line), usize::MAX, 0);
            self.part(part);
        }
        if !findings.gaps.is_empty() {
            let gaps: Vec<_> = findings.gaps.iter().map(|gap| gap.what.as_str()).collect();
            self.say(format!("Not fully judged: {}.", gaps.join("; ")));
        }
    }

    fn finding(&mut self, finding: &Finding, limit: Option<usize>) {
        let Finding { symptom, priority, title, evidence, advice, items, omitted, .. } = finding;
        let labels = format!("{}, {}", symptom.title(), priority.label()).to_lowercase();
        let mut part = Self(vec![Block::Lead(format!("{title} ({labels})"))]);
        // Who pays for the scan decides whether to order at all.
        let is_explained = limit.is_some() || finding.kind == "ordering";
        part.say(if is_explained { format!("{evidence} {advice}") } else { advice.clone() });
        let row = |item: &FindingItem| {
            let name = if limit.is_some() {
                item.name.clone()
            } else {
                shorten(&item.name, LONGEST_NAME_IN_BRIEF).into()
            };
            [marked(&item.figure), name, item.whereabouts(), item.note.clone().unwrap_or_default()]
        };
        let figure = Number(if finding.figure.unit == Unit::Bytes { "Size" } else { "Count" });
        // The title has the count, so a brief list need not say how many more there are.
        let total = limit.map_or(0, |_| items.len().saturating_add(*omitted));
        let columns = [figure, Name("Name"), Name("Where"), Words("Note")];
        part.table(columns, items.iter().map(row), limit.unwrap_or(ITEMS_IN_BRIEF), total);
        self.part(part);
    }
}

fn marked(figure: &Figure) -> String {
    format!("{}{figure}", if figure.known == Known::Modelled { "≈ " } else { "" })
}

fn finding_line(finding: &Finding) -> [String; 2] {
    // A title with a count of things has said it all; one about sizes has not named the largest.
    let first = finding.items.first().filter(|item| item.figure.unit == Unit::Bytes).map(|item| {
        let of = if finding.kind == "padding" { " too large" } else { "" };
        format!(": {} ({}{of})", code(&shorten(&item.name, LONGEST_NAME_IN_A_LINE)), marked(&item.figure))
    });
    [finding.priority.label().to_lowercase(), format!("{}{}", finding.title, first.unwrap_or_default())]
}

fn process_line((process, findings): &(Process, Findings)) -> [String; 4] {
    let (priority, title) = match findings.ranked.first() {
        Some(first) => (first.priority.label().to_lowercase(), first.title.clone()),
        None => (String::new(), findings.outlook().unwrap_or_default().into()),
    };
    let more = (findings.ranked.len() > 1).then(|| format!("{} more", findings.ranked.len() - 1));
    let unjudged = (!findings.gaps.is_empty()).then(|| "not fully judged".into());
    [process.name.clone(), priority, title, more.into_iter().chain(unjudged).collect::<Vec<_>>().join(", ")]
}

//! `swiftscope conformances`: the pages that a scan touches, and whose conformances they hold.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use swiftscope_analyzer::Subject;
use swiftscope_analyzer::analysis::conformances::{self, Tally, UNKNOWN};
use swiftscope_analyzer::analysis::linker::descriptor_symbol;
use swiftscope_analyzer::analysis::pages::{self, Scan};
use swiftscope_analyzer::analysis::verdict::verdict;
use swiftscope_analyzer::image::Address;
use swiftscope_model::format::{bytes, count, counted};
use swiftscope_model::{ListKind, PageFigures, Verdict};

use crate::input::Input;
use crate::table::ListOptions;
use crate::{output, table};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The size of a page [default: 16384 for Apple's arm64, else 4096]
    #[arg(long, value_name = "BYTES")]
    page_size: Option<u64>,
    /// List single conformances too
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    table: ListOptions,
}

#[derive(Serialize)]
struct Fields {
    #[serde(flatten)]
    figures: PageFigures,
    verdict: Verdict,
    by_module: Vec<Group>,
    by_protocol: Vec<Group>,
    #[serde(skip_serializing_if = "Option::is_none")]
    records: Option<Vec<RecordFields>>,
}

#[derive(Serialize)]
struct Group {
    name: Option<String>,
    count: u64,
}

#[derive(Serialize)]
struct RecordFields {
    r#type: Option<String>,
    protocol: Option<String>,
    module: Option<String>,
    symbol: Option<String>,
    descriptor: Address,
    bytes: Option<u32>,
    slot: Option<Address>,
}

pub fn run(args: &Args) -> Result<()> {
    let app = args.input.open()?;
    if args.table.json {
        return output::print_images(&args.input, &app, async |subject| fields(subject, args).await);
    }
    let mut out = output::stdout();
    let images = args.input.images(&app)?;
    let mut totals = [0; 3];
    for binary in &images {
        let (figures, verdict) = output::analyze(&app, binary, async |subject| judge(subject, args).await)?;
        table::write_heading(&mut out, binary)?;
        write_figures(&mut out, &figures, &verdict)?;
        let lists: &[_] = match (figures.conformances, args.list) {
            (0, _) => &[],
            (_, true) => &[ListKind::Conformances],
            (_, false) => &[ListKind::ConformanceModules, ListKind::ConformanceProtocols],
        };
        for kind in lists {
            args.table.write_list(&mut out, &app, binary, *kind)?;
        }
        table::write_problems(&mut out, binary)?;
        let own = [figures.conformances, figures.scan_pages.before, verdict.reachable_pages];
        totals = std::array::from_fn(|index| totals[index] + own[index]);
    }
    if images.len() > 1 {
        let [conformances, before, after] = totals.map(count);
        writeln!(
            out,
            "All {} images: {conformances} conformances on {before} pages, {after} once ordered.",
            images.len()
        )?;
    }
    Ok(out.flush()?)
}

async fn judge(subject: Subject<'_>, args: &Args) -> swiftscope_analyzer::Result<(PageFigures, Verdict)> {
    let size = pages::page_size(subject.image, args.page_size)?;
    let records = conformances::records(subject).await;
    let figures = Scan::new(subject.image, &records.0, size).figures();
    Ok((figures, verdict(subject, &records.0, size, &figures)))
}

async fn fields(subject: Subject<'_>, args: &Args) -> swiftscope_analyzer::Result<Fields> {
    let (figures, verdict) = judge(subject, args).await?;
    let (records, attribution) =
        (conformances::records(subject).await, conformances::attribution(subject).await);
    let known = |name: &str| (name != UNKNOWN).then(|| name.to_owned());
    let groups = |tallies: Vec<Tally>| {
        tallies.iter().map(|tally| Group { name: known(&tally.name), count: tally.count }).collect()
    };
    let listed = records.0.iter().enumerate().map(|(index, record)| RecordFields {
        r#type: known(&conformances::type_name(subject, record)),
        protocol: known(attribution.protocols.name_of(index)),
        module: known(attribution.modules.name_of(index)),
        symbol: descriptor_symbol(subject.binary, record.descriptor).map(Into::into),
        descriptor: record.descriptor,
        bytes: (record.size > 0).then_some(record.size),
        slot: record.slot,
    });
    Ok(Fields {
        figures,
        verdict,
        by_module: groups(attribution.modules.ranked()),
        by_protocol: groups(attribution.protocols.ranked()),
        records: args.list.then(|| listed.collect()),
    })
}

fn write_figures(out: &mut impl Write, figures: &PageFigures, verdict: &Verdict) -> Result<()> {
    let PageFigures { page_size, conformances, descriptor_bytes, descriptor_pages, scan_pages } = *figures;
    if conformances > 0 {
        writeln!(
            out,
            "  {}, with {} of descriptors\n",
            counted(conformances, "conformance"),
            bytes(descriptor_bytes)
        )?;
        writeln!(
            out,
            "  {:<44}{:>12}{:>12}",
            format!("Pages of {}", bytes(page_size)),
            "Descriptors",
            "Whole scan"
        )?;
        for (label, descriptors, scan) in [
            ("As linked", descriptor_pages.before, scan_pages.before),
            ("Predicted, descriptors ordered", descriptor_pages.after, scan_pages.after),
            ("Predicted, descriptors and slots ordered", descriptor_pages.after, scan_pages.after_with_slots),
        ] {
            writeln!(out, "  {label:<44}{:>12}{:>12}", count(descriptors), count(scan))?;
        }
        writeln!(out)?;
    }
    let limits = verdict.limits.iter().filter(|_| conformances > 0);
    for sentence in [&verdict.summary].into_iter().chain(limits) {
        writeln!(out, "  {sentence}")?;
    }
    Ok(writeln!(out)?)
}

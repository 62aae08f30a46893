//! `swiftscope conformances`: the pages that a scan touches, and whose conformances they hold.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use swiftscope_model::format::{bytes, count, counted};
use swiftscope_model::*;

use crate::app::OpenApp;
use crate::input::Input;
use crate::table::{Group, ListOptions};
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
struct Fields<Records> {
    #[serde(flatten)]
    figures: PageFigures,
    verdict: Verdict,
    by_module: Vec<Tally>,
    by_protocol: Vec<Tally>,
    #[serde(flatten)]
    records: Option<Records>,
}

#[derive(Serialize)]
struct Tally {
    name: Option<String>,
    count: Option<u64>,
}

pub fn run(args: &Args) -> Result<()> {
    let app = OpenApp::open_binary(&args.input)?;
    let images = app.images(args.input.options.image.as_deref())?;
    if args.table.json {
        let entries = images.into_iter().map(|image| Ok((image, fields(&app, image, args)?)));
        return app.print_images(entries.collect::<Result<Vec<_>>>()?);
    }
    let mut out = output::stdout();
    for group in Group::all(&app, images) {
        write_group(&mut out, &app, &group, args)?;
    }
    Ok(out.flush()?)
}

/// The pages of each image, and then the lists of them all.
fn write_group(out: &mut impl Write, app: &OpenApp, group: &Group<'_>, args: &Args) -> Result<()> {
    let mut totals = [0; 3];
    for &image in &group.images {
        let (figures, verdict) = judge(app, image, args)?;
        writeln!(out, "{}\n", table::heading(&app.summary.images[image]))?;
        write_figures(out, &figures, &verdict)?;
        let own = [figures.conformances, figures.scan_pages.before, verdict.reachable_pages];
        totals = std::array::from_fn(|index| totals[index] + own[index]);
    }
    if group.images.len() > 1 {
        let ([conformances, before, after], images) = (totals.map(count), group.images.len());
        writeln!(
            out,
            "All {images} images: {conformances} conformances on {before} pages, {after} once ordered.\n"
        )?;
    }
    let lists: &[_] = match (totals[0], args.list) {
        (0, _) => &[],
        (_, true) => &[ListKind::Conformances],
        (_, false) => &[ListKind::ConformanceModules, ListKind::ConformanceProtocols],
    };
    lists.iter().try_for_each(|kind| group.write_list(out, *kind, &args.table))?;
    group.write_problems(out)
}

fn judge(app: &OpenApp, image: ImageId, args: &Args) -> Result<(PageFigures, Verdict)> {
    let heatmap: Heatmap = app.ask(Request::Heatmap(PagesQuery { image, page_size: args.page_size }))?;
    Ok((heatmap.grid.figures, heatmap.verdict))
}

fn fields<'a>(app: &'a OpenApp, image: ImageId, args: &Args) -> Result<Fields<impl Serialize + use<'a>>> {
    let (figures, verdict) = judge(app, image, args)?;
    let groups = |kind| -> Result<_> {
        let query = ListQuery::top(usize::MAX, vec![image], kind, Selection::default());
        let group = |row: Row| Tally {
            name: (row.id != Row::UNKNOWN).then_some(row.id),
            count: row.figures[0].value,
        };
        Ok(app.ask::<ListPage>(Request::List(query))?.rows.into_iter().map(group).collect())
    };
    Ok(Fields {
        figures,
        verdict,
        by_module: groups(ListKind::ConformanceModules)?,
        by_protocol: groups(ListKind::ConformanceProtocols)?,
        records: args.list.then(|| app.json(image, ListKind::Conformances)).transpose()?,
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

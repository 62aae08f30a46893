//! `swiftscope diff`: what changed between two builds.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use swiftscope_analyzer::report::diff::{self, Pair, Scope};
use swiftscope_analyzer::report::document::{self, Document};
use swiftscope_analyzer::report::inventory::NAMED_FRAME_BYTES;
use swiftscope_analyzer::report::{SCHEMA, Snapshot};
use swiftscope_model::{Arch, Change, Comparison, OrderAudit, PageFigures, Relink};

use crate::app::OpenApp;
use crate::input::InputOptions;
use crate::reports::{self, Format};
use crate::{output, progress};

const EXAMPLES: &str = "\
Examples:
  swiftscope diff Old.xcarchive New.xcarchive
  swiftscope diff baseline.json App.ipa --symbols App.app.dSYM --markdown
  swiftscope diff Unordered.app Ordered.app --order-file App.order";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The older build, or its saved report
    old: PathBuf,
    /// The newer build, or its saved report
    new: PathBuf,
    #[command(flatten)]
    options: InputOptions,
    /// Names for the older build, as --symbols gives them for the newer
    #[arg(long, value_name = "DSYM|MAP|BINARY")]
    old_symbols: Vec<PathBuf>,
    /// The order file that the newer build was linked with: say which lines took effect
    #[arg(long, value_name = "FILE")]
    order_file: Option<PathBuf>,
    /// Keep to this module; give it once for each of your own
    #[arg(long = "module", value_name = "NAME")]
    modules: Vec<String>,
    /// How many changes of each kind to list; --json lists all
    #[arg(long, default_value_t = 10, value_name = "ROWS")]
    limit: usize,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Output<'a> {
    schema: u32,
    images: Vec<ImageChanges<'a>>,
}

#[derive(Serialize)]
struct ImageChanges<'a> {
    name: &'a str,
    arch: Arch,
    problems: &'a [String],
    old: Option<Side<'a>>,
    new: Option<Side<'a>>,
    warnings: Vec<String>,
    notes: Vec<String>,
    relink: Option<Relink>,
    order_file: Option<OrderAudit>,
    changes: Vec<Change>,
}

#[derive(Serialize)]
struct Side<'a> {
    name: &'a str,
    arch: Arch,
    bytes: u64,
    #[serde(flatten)]
    figures: PageFigures,
}

pub fn run(args: &Args) -> Result<()> {
    let InputOptions { image, arch, symbols } = &args.options;
    let order_file = args.order_file.as_deref().map(crate::files::read_order_file).transpose()?;
    let old = reports::baseline(&args.old, &args.options, &args.old_symbols, NAMED_FRAME_BYTES)?;
    let opened = OpenApp::open(&args.new, *arch, symbols)?;
    let first = opened.image(image.as_deref())?.unwrap_or(0);
    let audit =
        |text: String| progress::run(async |job| opened.opened.build().audit(first, &text, job).await);
    let mut audit = order_file.map(audit).transpose()?;
    let new = reports::of(&opened, image.as_deref(), NAMED_FRAME_BYTES)?;
    reports::ensure_modules(&args.modules, &[&old, &new])?;

    let (mut document, mut images) = (Document::default(), Vec::new());
    for pair in diff::pairs(&old.images, &new.images) {
        let audit = audit.take();
        let comparison =
            diff::compare(pair, Scope { modules: &args.modules, link_to: None, is_relink: audit.is_some() });
        document.append(document::comparison(&comparison, audit.as_ref(), args.limit));
        images.push(image_changes(pair, comparison, audit));
    }
    if !args.format.json {
        return args.format.print(&document);
    }
    images
        .iter()
        .flat_map(|image| &image.warnings)
        .for_each(|warning| output::warn(&format!("warning: {warning}")));
    output::print_json(&Output { schema: SCHEMA, images })
}

fn image_changes(pair: Pair<'_>, comparison: Comparison, order_file: Option<OrderAudit>) -> ImageChanges<'_> {
    fn side(image: &Snapshot) -> Side<'_> {
        Side { name: &image.name, arch: image.arch, bytes: image.bytes, figures: image.figures }
    }

    let Comparison { warnings, notes, relink, changes, .. } = comparison;
    let Snapshot { name, arch, problems, .. } = pair.latest();
    let (old, new) = (pair.old.map(side), pair.new.map(side));
    ImageChanges { name, arch: *arch, problems, old, new, warnings, notes, relink, order_file, changes }
}

//! `swiftscope diff`: what changed between two builds.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use swiftscope_analyzer::diff::{self, Builds, Pair, Scope};
use swiftscope_analyzer::document::{self, Document};
use swiftscope_analyzer::{SCHEMA, Snapshot};
use swiftscope_model::{
    Arch, Change, CodePages, CodeRelink, Comparison, Contents, OrderAudit, PageFigures, Refusal, Relink,
    Request,
};

use crate::app::OpenApp;
use crate::input::InputOptions;
use crate::reports::Format;
use crate::{files, output, progress};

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
    refused: &'a [Refusal],
    old_refused: &'a [Refusal],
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
    let order_file = args.order_file.as_deref().map(files::read_order_file).transpose()?;
    // The older build is closed again before the newer is opened.
    let (old, old_code) = {
        let app = OpenApp::open(&args.old, *arch, &args.old_symbols)?;
        (app.report(image.as_deref())?, code_pages(&app, image.as_deref(), order_file.as_deref())?)
    };
    let app = OpenApp::open(&args.new, *arch, symbols)?;
    let first = app.image(image.as_deref())?.unwrap_or(0);
    let audit = |text: String| progress::run(async |job| app.opened.audit(first, &text, job).await);
    let mut audit = order_file.clone().map(audit).transpose()?;
    if let Some(audit) = &mut audit {
        let code = code_pages(&app, image.as_deref(), order_file.as_deref())?;
        audit.code_pages = code.map(|code| CodeRelink::new(old_code.as_ref(), &code));
    }
    let builds = Builds { old: &old, new: &app.report(image.as_deref())? };
    ensure_modules(&args.modules, builds)?;
    let scope = |audit: &Option<OrderAudit>| Scope { modules: &args.modules, is_relink: audit.is_some() };

    if !args.format.json {
        let mut document = Document::default();
        for comparison in builds.by_process(scope(&audit)) {
            document.append(document::comparison(&comparison, audit.take().as_ref(), args.limit));
        }
        return args.format.print(&document);
    }
    let changes = |pair| image_changes(pair, diff::compare(&[pair], scope(&audit)), audit.take());
    let images: Vec<_> = builds.pairs().into_iter().map(changes).collect();
    let warnings = images.iter().flat_map(|image| &image.warnings);
    warnings.for_each(|warning| output::warn(&format!("warning: {warning}")));
    output::print_json(&Output {
        schema: SCHEMA,
        images,
        refused: &builds.new.refused,
        old_refused: &old.refused,
    })
}

/// The pages of the functions that an order file names, unless the build is a saved report.
fn code_pages(app: &OpenApp, image: Option<&str>, order_file: Option<&str>) -> Result<Option<CodePages>> {
    match order_file.filter(|_| app.summary.contents == Contents::Binary) {
        Some(text) => app.ask(Request::CodePages(app.images(image)?[0], text.to_owned().into())),
        None => Ok(None),
    }
}

/// A misspelt module would read as one without changes.
fn ensure_modules(modules: &[String], Builds { old, new }: Builds<'_>) -> Result<()> {
    let inventories = || old.images.iter().chain(&new.images).flat_map(|image| &image.inventory);
    for module in modules {
        ensure!(inventories().next().is_some(), "a trimmed report cannot be narrowed to modules");
        if !inventories().any(|inventory| inventory.modules().any(|known| known == module)) {
            bail!("there is no module called {module}. `swiftscope conformances` lists the modules");
        }
    }
    Ok(())
}

fn image_changes(pair: Pair<'_>, comparison: Comparison, order_file: Option<OrderAudit>) -> ImageChanges<'_> {
    fn side(image: &Snapshot) -> Side<'_> {
        Side { name: &image.name, arch: image.arch, bytes: image.bytes, figures: image.figures }
    }

    let Comparison { images, warnings, notes, changes, .. } = comparison;
    let relink = images.into_iter().find_map(|pair| pair.relink);
    let Snapshot { name, arch, problems, .. } = pair.latest();
    let (old, new) = (pair.old.map(side), pair.new.map(side));
    ImageChanges { name, arch: *arch, problems, old, new, warnings, notes, relink, order_file, changes }
}

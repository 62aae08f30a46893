//! `swiftscope order-file`: the file that tells the linker to pack conformances.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use swiftscope_model::{ImageId, Linker, OrderFile, Request, format};

use crate::app::OpenApp;
use crate::input::Input;
use crate::output;

#[derive(Clone, Copy, clap::ValueEnum)]
enum LinkerName {
    /// Xcode's linker: descriptors
    Apple,
    /// ld64.lld: descriptors and protocol slots
    Lld,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The linker that will read the file
    #[arg(long, value_enum, default_value_t = LinkerName::Apple)]
    linker: LinkerName,
    /// Your own order file, whose lines stay first and unchanged
    #[arg(long, value_name = "FILE", conflicts_with = "all")]
    merge: Option<PathBuf>,
    /// Where to write; with --all, a folder [default: standard output]
    #[arg(short, long, value_name = "FILE|DIR")]
    output: Option<PathBuf>,
    /// Write NAME.order for each image that has conformances
    #[arg(long, requires = "output", conflicts_with = "image")]
    all: bool,
    /// Print the file, its prediction and its build settings as JSON
    #[arg(long, conflicts_with = "output")]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let merge = args.merge.as_deref().map(crate::files::read_text).transpose()?;
    let linker = match args.linker {
        LinkerName::Apple => Linker::Apple,
        LinkerName::Lld => Linker::Lld,
    };
    let app = OpenApp::open_binary(&args.input)?;
    let make = |image| app.ask::<OrderFile>(Request::OrderFile { image, linker, merge: merge.clone() });
    if let Some(folder) = args.output.as_ref().filter(|_| args.all) {
        return write_all(&app, folder, make);
    }

    let image = app.images(args.input.options.image.as_deref())?[0];
    let file = make(image)?;
    match &args.output {
        Some(path) => output::write_file(path, file.text.as_bytes())?,
        None if args.json => return app.print_images([(image, &file)]),
        None => {
            let mut out = output::stdout();
            out.write_all(file.text.as_bytes())?;
            out.flush()?;
        }
    }
    report(&app.summary.images[image].name, &file);
    Ok(())
}

/// A stripped framework does not cost the other images their files.
fn write_all(
    app: &OpenApp,
    folder: &std::path::Path,
    make: impl Fn(ImageId) -> Result<OrderFile>,
) -> Result<()> {
    let mut written = std::collections::HashSet::new();
    for (id, image) in app.summary.images.iter().enumerate().filter(|(_, image)| image.conformances > 0) {
        match make(id) {
            Ok(file) => {
                // Names that differ only in case or punctuation would share a file.
                let is_new = written.insert(file.file_name.to_lowercase());
                let name = if is_new { file.file_name.clone() } else { format!("{}-{}", id, file.file_name) };
                std::fs::create_dir_all(folder)
                    .with_context(|| format!("cannot create {}", folder.display()))?;
                output::write_file(&folder.join(name), file.text.as_bytes())?;
                report(&image.name, &file);
            }
            Err(error) => output::warn(&format!("{error:#}")),
        }
    }
    ensure!(
        !written.is_empty(),
        "no image of {} has conformances with names, so nothing was written",
        app.summary.name
    );
    Ok(())
}

fn report(image: &str, file: &OrderFile) {
    let (descriptors, slots) =
        (format::counted(file.named, "descriptor"), format::counted(file.slots, "slot name"));
    let pages = format::counted(file.predicted_scan_pages, "page");
    output::warn(&format!("{}: {descriptors} and {slots}; a scan is predicted to touch {pages}.", image));
    file.notes.iter().for_each(|note| output::warn(note));
}

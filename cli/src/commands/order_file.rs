//! `swiftscope order-file`: the file that tells the linker to pack the code of a launch, and conformances.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use swiftscope_model::{ImageId, Linker, OrderFile, Request, format};

use crate::app::OpenApp;
use crate::input::Input;
use crate::profile::ProfileOptions;
use crate::{files, output};

#[derive(Clone, Copy, clap::ValueEnum)]
enum LinkerName {
    /// Xcode's linker: descriptors
    Apple,
    /// ld64.lld: descriptors and protocol slots
    Lld,
}

#[derive(clap::Args)]
#[command(mut_arg("profile", |profile| profile.help(crate::profile::OF_A_LAUNCH)))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    profile: ProfileOptions,
    /// The linker that will read the file
    #[arg(long, value_enum, default_value_t = LinkerName::Apple)]
    linker: LinkerName,
    /// Your own order file, whose lines stay first and unchanged
    #[arg(long, value_name = "FILE", conflicts_with = "all")]
    merge: Option<PathBuf>,
    /// Where to write; with --all, a folder [default: standard output]
    #[arg(short, long, value_name = "FILE|DIR")]
    output: Option<PathBuf>,
    /// Write NAME.order for each image that has conformances, or code that ran
    #[arg(long, requires = "output", conflicts_with = "image")]
    all: bool,
    /// Print the file, its prediction and its build settings as JSON
    #[arg(long, conflicts_with = "output")]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let linker = match args.linker {
        LinkerName::Apple => Linker::Apple,
        LinkerName::Lld => Linker::Lld,
    };
    let mut app = OpenApp::open_binary(&args.input)?;
    app.inputs.extend(args.profile.profile.clone());
    let merge = args.merge.as_deref().map(files::read_order_file).transpose()?;
    let traced = args.profile.attach_or_list(&app)?;
    let make = |image| {
        app.ask::<OrderFile>(Request::OrderFile {
            image,
            linker,
            merge: merge.clone().map(Into::into),
            traced: traced.clone(),
        })
    };
    if let Some(folder) = args.output.as_ref().filter(|_| args.all) {
        return write_all(&app, folder, make);
    }

    let image = app.images(args.input.options.image.as_deref())?[0];
    let file = make(image)?;
    ensure!(
        args.profile.profile.is_none() || file.code_pages.is_some(),
        args.profile.names_nothing_in(&app, image)
    );
    match &args.output {
        Some(path) => write(&app, path, &file)?,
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

/// Writes an order file, unless something would be lost for it.
fn write(app: &OpenApp, path: &Path, file: &OrderFile) -> Result<()> {
    let name = path.display();
    // A folder that is given may hold the last run's result.
    let is_earlier_result =
        || path.canonicalize().is_ok_and(|path| path.extension() == Some("order".as_ref()));
    if let Some(input) = files::input_holding(&app.inputs, path)
        && !(input.is_dir() && is_earlier_result())
    {
        bail!("{name} is not overwritten, as it is read from {}. Give another name with -o", input.display());
    }
    ensure!(
        !file.text.trim().is_empty() || path.metadata().ok().is_none_or(|old| old.len() == 0),
        "{name} is not overwritten, as the image has no conformances and its order file is empty. \
         Choose another image with --image"
    );
    output::write_file(path, file.text.as_bytes())
}

/// A stripped framework does not cost the other images their files.
fn write_all(app: &OpenApp, folder: &Path, make: impl Fn(ImageId) -> Result<OrderFile>) -> Result<()> {
    let mut written = std::collections::HashSet::new();
    for (id, image) in app.summary.images.iter().enumerate() {
        match make(id) {
            Ok(file) if file.text.is_empty() => {}
            Ok(file) => {
                // Names that differ only in case or punctuation would share a file.
                let is_new = written.insert(file.file_name.to_lowercase());
                let name = if is_new { file.file_name.clone() } else { format!("{}-{}", id, file.file_name) };
                std::fs::create_dir_all(folder)
                    .with_context(|| format!("cannot create {}", folder.display()))?;
                write(app, &folder.join(name), &file)?;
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
    if let Some(code) = &file.code_pages {
        std::iter::once(&code.summary()).chain(&code.notes).for_each(|line| output::warn(line));
    }
    file.notes.iter().for_each(|note| output::warn(note));
}

//! `swiftscope types`, `dispatch`, `functions`, `closures` and `casts`.

use std::io::Write;

use anyhow::Result;
use swiftscope_model::ListKind;

use crate::app::OpenApp;
use crate::input::Input;
use crate::output;
use crate::table::{Group, ListOptions};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    list: ListOptions,
}

pub fn run(args: &Args, kind: ListKind) -> Result<()> {
    let app = OpenApp::open_binary(&args.input)?;
    let images = app.images(args.input.options.image.as_deref())?;
    if args.list.json {
        let entries = images.into_iter().map(|image| Ok((image, app.json(image, kind)?)));
        return app.print_images(entries.collect::<Result<Vec<_>>>()?);
    }
    let mut out = output::stdout();
    for group in Group::all(&app, images) {
        group.write_heading(&mut out)?;
        group.write_list(&mut out, kind, &args.list)?;
        group.write_problems(&mut out)?;
    }
    Ok(out.flush()?)
}

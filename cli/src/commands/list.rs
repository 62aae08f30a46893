//! `swiftscope types`, `dispatch`, `functions`, `closures` and `casts`.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use swiftscope_model::{ListKind, ProfileSummary};

use crate::app::OpenApp;
use crate::input::Input;
use crate::output;
use crate::profile::ProfileOptions;
use crate::table::{Group, ListOptions};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    list: ListOptions,
}

#[derive(clap::Args)]
pub struct ProfiledArgs {
    #[command(flatten)]
    args: Args,
    #[command(flatten)]
    profile: ProfileOptions,
}

pub fn run(args: &Args, kind: ListKind) -> Result<()> {
    print(&OpenApp::open_binary(&args.input)?, args, kind, None)
}

pub fn run_with_profile(ProfiledArgs { args, profile }: &ProfiledArgs, kind: ListKind) -> Result<()> {
    let app = OpenApp::open_binary(&args.input)?;
    print(&app, args, kind, profile.attach(&app)?)
}

fn print(app: &OpenApp, args: &Args, kind: ListKind, profile: Option<ProfileSummary>) -> Result<()> {
    #[derive(Serialize)]
    struct Whole {
        #[serde(skip_serializing_if = "Option::is_none")]
        profile: Option<ProfileSummary>,
    }

    let images = app.images(args.input.options.image.as_deref())?;
    if args.list.json {
        let entries = images.into_iter().map(|image| Ok((image, app.json(image, kind)?)));
        return app.print_document(Whole { profile }, entries.collect::<Result<Vec<_>>>()?);
    }
    let mut out = output::stdout();
    for group in Group::all(app, images) {
        group.write_heading(&mut out)?;
        group.write_list(&mut out, kind, &args.list)?;
        group.write_problems(&mut out)?;
    }
    Ok(out.flush()?)
}

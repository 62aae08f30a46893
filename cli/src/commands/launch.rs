//! `swiftscope launch`: what a launch costs.

use anyhow::{Result, ensure};
use swiftscope_analyzer::document::{self, Document};
use swiftscope_model::{Launch, LaunchQuery, ProcessLaunch, Request, format};

use crate::app::OpenApp;
use crate::input::Input;
use crate::profile::ProfileOptions;
use crate::reports::Format;

#[derive(clap::Args)]
#[command(mut_arg("profile", |profile| profile.help(crate::profile::OF_A_LAUNCH)))]
#[command(mut_arg("json", |json| json.help("Print every row as JSON")))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    profile: ProfileOptions,
    #[command(flatten)]
    format: Format,
    /// How many rows each table has
    #[arg(long, default_value_t = 20, value_name = "ROWS", conflicts_with = "json")]
    limit: usize,
}

#[derive(serde::Serialize)]
struct Whole {
    samples: Option<u64>,
}

pub fn run(args: &Args) -> Result<()> {
    let (app, image) = (OpenApp::open_binary(&args.input)?, args.input.options.image.as_deref());
    let (list, first) = (args.profile.attach_or_list(&app)?, app.images(image)?[0]);
    let traced = list.map(|list| (first, list));
    let most_casts = if args.format.json { usize::MAX } else { args.limit.max(1) };
    let ask = |images| -> Result<ProcessLaunch> {
        let query = LaunchQuery { images, traced: traced.clone(), most_casts };
        let launch: ProcessLaunch = app.ask(Request::Launch(query))?;
        let lacks_code = launch.images.iter().any(|(id, it)| *id == first && it.code_pages.is_none());
        ensure!(traced.is_none() || !lacks_code, args.profile.names_nothing_in(&app, first));
        Ok(launch)
    };
    if args.format.json {
        let ProcessLaunch { mut images, samples } = ask(app.images(image)?)?;
        images.sort_by_key(|(id, _)| *id);
        let images = images.into_iter().map(|(id, launch)| (id, Launch { code_map: None, ..launch }));
        return app.print_document(Whole { samples }, images);
    }
    let mut text = Document::default();
    for process in app.processes(image)? {
        text.append(document::launch(&app.summary, &process, &ask(process.images.clone())?, args.limit));
    }
    if let [first, rest @ ..] = &app.ask::<Vec<String>>(Request::AllProblems)?[..] {
        let problems = format::counted(rest.len() as u64 + 1, "problem");
        text.say(format!("{problems} in reading, listed by `--json`. The first: {}", format::code(first)));
    }
    args.format.print(&text)
}

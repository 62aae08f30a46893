//! `swiftscope launch`: what the loader does before `main`.

use anyhow::Result;
use swiftscope_analyzer::document::{self, Document};
use swiftscope_model::{Launch, Request, format};

use crate::app::OpenApp;
use crate::input::Input;
use crate::reports::Format;

#[derive(clap::Args)]
#[command(mut_arg("json", |json| json.help("Print every row as JSON")))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    format: Format,
    /// How many rows each table has
    #[arg(long, default_value_t = 20, value_name = "ROWS", conflicts_with = "json")]
    limit: usize,
}

pub fn run(args: &Args) -> Result<()> {
    let (app, image) = (OpenApp::open_binary(&args.input)?, args.input.options.image.as_deref());
    let launches =
        |images: &[_]| images.iter().map(|id| app.ask(Request::Launch(*id))).collect::<Result<Vec<Launch>>>();
    if args.format.json {
        let images = app.images(image)?;
        return app.print_images(images.iter().copied().zip(launches(&images)?));
    }
    let mut text = Document::default();
    for process in app.processes(image)? {
        text.append(document::launch(&app.summary, &process, &launches(&process.images)?, args.limit));
    }
    if let [first, rest @ ..] = &app.ask::<Vec<String>>(Request::AllProblems)?[..] {
        let problems = format::counted(rest.len() as u64 + 1, "problem");
        text.say(format!("{problems} in reading, listed by `--json`. The first: {}", format::code(first)));
    }
    args.format.print(&text)
}

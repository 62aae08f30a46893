//! `swiftscope dispatch`: vtables, witness tables and Objective-C classes.

use anyhow::Result;
use swiftscope_analyzer::analysis::dispatch::summary::summary;
use swiftscope_model::ListKind;

use crate::input::Input;
use crate::output;
use crate::table::ListOptions;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    list: ListOptions,
}

pub fn run(args: &Args) -> Result<()> {
    let app = args.input.open()?;
    if args.list.json {
        output::print_images(&args.input, &app, async |subject| Ok(summary(subject).await))
    } else {
        args.list.print_tables(&args.input, &app, ListKind::Dispatch)
    }
}

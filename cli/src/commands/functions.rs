//! `swiftscope functions`.

use anyhow::Result;
use serde::Serialize;
use swiftscope_analyzer::analysis::functions::{self, Summary};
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

#[derive(Serialize)]
struct Fields {
    functions: Vec<Summary>,
}

pub fn run(Args { input, list }: &Args) -> Result<()> {
    let app = input.open()?;
    if !list.json {
        return list.print_tables(input, &app, ListKind::Functions);
    }
    output::print_images(input, &app, async |subject| {
        Ok(Fields { functions: functions::summaries(subject).await })
    })
}

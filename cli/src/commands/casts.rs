//! `swiftscope casts`.

use anyhow::Result;
use serde::Serialize;
use swiftscope_analyzer::analysis::casts::{self, Summary};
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
    casts: Vec<Summary>,
}

pub fn run(Args { input, list }: &Args) -> Result<()> {
    let app = input.open()?;
    if !list.json {
        return list.print_tables(input, &app, ListKind::Casts);
    }
    output::print_images(input, &app, async |subject| Ok(Fields { casts: casts::summaries(subject).await }))
}

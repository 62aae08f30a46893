//! `swiftscope closures`.

use anyhow::Result;
use serde::Serialize;
use swiftscope_analyzer::analysis::closures::{self, Summary};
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
    metadata_records: usize,
    tied_records: usize,
    closures: Vec<Summary>,
}

pub fn run(Args { input, list }: &Args) -> Result<()> {
    let app = input.open()?;
    if !list.json {
        return list.print_tables(input, &app, ListKind::Closures);
    }
    output::print_images(input, &app, async |subject| {
        let found = closures::closures(subject).await;
        let closures = closures::summaries(subject).await;
        Ok(Fields { metadata_records: found.records, tied_records: found.tied_records, closures })
    })
}

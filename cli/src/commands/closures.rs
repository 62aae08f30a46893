//! `swiftscope closures`.

use anyhow::Result;
use serde::Serialize;
use swiftscope_analyzer::analysis::closures::{self, Summary};
use swiftscope_model::ListKind;

use crate::table::ListArgs;

#[derive(Serialize)]
struct Fields {
    metadata_records: usize,
    tied_records: usize,
    closures: Vec<Summary>,
}

pub fn run(args: &ListArgs) -> Result<()> {
    args.run(ListKind::Closures, async |subject| {
        let found = closures::closures(subject).await;
        let closures = closures::summaries(subject).await;
        Ok(Fields { metadata_records: found.records, tied_records: found.tied_records, closures })
    })
}

//! `swiftscope casts`.

use anyhow::Result;
use serde::Serialize;
use swiftscope_analyzer::analysis::casts::{self, Summary};
use swiftscope_model::ListKind;

use crate::table::ListArgs;

#[derive(Serialize)]
struct Fields {
    casts: Vec<Summary>,
}

pub fn run(args: &ListArgs) -> Result<()> {
    args.run(ListKind::Casts, async |subject| Ok(Fields { casts: casts::summaries(subject).await }))
}

//! `swiftscope functions`.

use anyhow::Result;
use serde::Serialize;
use swiftscope_analyzer::analysis::functions::{self, Summary};
use swiftscope_model::ListKind;

use crate::table::ListArgs;

#[derive(Serialize)]
struct Fields {
    functions: Vec<Summary>,
}

pub fn run(args: &ListArgs) -> Result<()> {
    args.run(ListKind::Functions, async |subject| {
        Ok(Fields { functions: functions::summaries(subject).await })
    })
}

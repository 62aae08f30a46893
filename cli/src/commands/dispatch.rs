//! `swiftscope dispatch`: vtables, witness tables and Objective-C classes.

use anyhow::Result;
use swiftscope_analyzer::analysis::dispatch::summary::summary;
use swiftscope_model::ListKind;

use crate::table::ListArgs;

pub fn run(args: &ListArgs) -> Result<()> {
    args.run(ListKind::Dispatch, async |subject| Ok(summary(subject).await))
}

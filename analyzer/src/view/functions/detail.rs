//! One function: its frame, its registers, its call sites and its code.

use swiftscope_model::{Detail, Fact};

use super::{frame_figure, position};
use crate::analysis::functions::{self, FunctionName};
use crate::{Result, Subject};

pub(in crate::view) async fn detail(subject: Subject<'_>, id: &str) -> Result<Detail> {
    let (bounds, index) = (functions::bounds(subject).await, position(subject, id).await?);
    let trace = functions::decoder(subject, &bounds).trace(index);
    let name = FunctionName::at(subject, bounds.range(index).start);
    let facts = vec![Fact::new("Frame", frame_figure(trace.map(|trace| trace.frame)))];
    Ok(Detail { title: name.title(), facts, ..Detail::default() })
}

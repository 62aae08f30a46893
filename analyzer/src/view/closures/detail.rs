use crate::{Result, Subject};
use swiftscope_model::Detail;
pub(in crate::view) async fn detail(_subject: Subject<'_>, id: &str) -> Result<Detail> {
    Err(crate::view::no_row(id))
}

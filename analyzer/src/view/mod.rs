//! What the page shows of each analysis: its list, the detail of a row, and the scenes on offer.

mod casts;
mod closures;
mod conformances;
mod dispatch;
pub mod export;
mod functions;
pub mod heatmap;
pub mod listing;
mod scenes;
mod types;

use swiftscope_model::{Detail, ListKind};

use crate::{Error, Result, Subject};
pub use listing::Listing;
pub use scenes::scene;

/// The rows of a list.
pub async fn listing(subject: Subject<'_>, kind: ListKind) -> Result<Box<dyn Listing + '_>> {
    Ok(match kind {
        ListKind::Conformances => Box::new(conformances::listing(subject).await),

        ListKind::ConformanceModules | ListKind::ConformanceProtocols => {
            Box::new(conformances::groups(subject, kind).await)
        }

        ListKind::Types => Box::new(types::listing(subject).await),

        ListKind::Dispatch => Box::new(dispatch::listing(subject).await),

        ListKind::Functions => Box::new(functions::listing(subject).await),

        ListKind::Casts => Box::new(casts::listing(subject).await),

        ListKind::Closures => Box::new(closures::listing(subject).await),
    })
}

/// What is known about the row with that id.
pub async fn detail(subject: Subject<'_>, kind: ListKind, id: &str) -> Result<Detail> {
    let detail = match kind {
        ListKind::Conformances => conformances::detail(subject, id).await,

        ListKind::ConformanceModules | ListKind::ConformanceProtocols => Err(no_row(id)),

        ListKind::Types => types::detail(subject, id).await,

        ListKind::Dispatch => dispatch::detail(subject, id).await,

        ListKind::Functions => functions::detail(subject, id).await,

        ListKind::Casts => casts::detail(subject, id).await,

        ListKind::Closures => closures::detail(subject, id).await,
    }?;
    Ok(Detail { scenes: scenes::on_offer(subject, kind, id).await?, ..detail })
}

/// The error for an id that a list does not have.
pub(crate) fn no_row(id: &str) -> Error {
    Error::NotFound(format!("item “{id}”"))
}

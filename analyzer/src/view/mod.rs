//! What the page and the command show of each analysis: its list, and the detail of a row.

mod casts;
mod closures;
mod conformances;
pub mod crash;
mod dispatch;
pub mod export;
mod functions;
pub mod heatmap;
mod list;
pub mod profile;
mod ranking;
pub mod run;
mod scenes;
mod search;
mod tallies;
mod types;

use serde::Serialize;
use swiftscope_model::{Detail, ListKind, ListPage, ListQuery};

use crate::{App, Error, Job, Result, Subject};
use list::List;
pub use scenes::scene;

/// Leads each [`ListKind`] to its [`List`].
macro_rules! lists {
    ($($kind:ident => $list:ty,)*) => {
        /// The window on a list that a query asks for.
        pub async fn list(app: &App, query: &ListQuery, job: &Job) -> Result<ListPage> {
            match query.kind {
                $(ListKind::$kind => ranking::page::<$list>(app, query, job).await,)*
                ListKind::ConformanceModules | ListKind::ConformanceProtocols => {
                    tallies::page(app, query, job).await
                }
            }
        }

        async fn describe(subject: Subject<'_>, kind: ListKind, id: &str) -> Result<Detail> {
            match kind {
                $(ListKind::$kind => <$list>::detail(subject, id).await,)*
                ListKind::ConformanceModules | ListKind::ConformanceProtocols => Err(no_row(id)),
            }
        }

        /// Every row of one image, as the fields that the command's `--json` gives that image.
        pub async fn json(subject: Subject<'_>, kind: ListKind) -> impl Serialize {
            #[derive(Serialize)]
            #[serde(untagged)]
            enum Json<$($kind),*> {
                $($kind($kind),)*
            }
            match kind {
                $(ListKind::$kind => Some(Json::$kind(<$list>::json(subject).await)),)*
                ListKind::ConformanceModules | ListKind::ConformanceProtocols => None,
            }
        }
    };
}

lists! {
    Conformances => conformances::Conformances,
    Types => types::Types,
    Dispatch => dispatch::Tables,
    Functions => functions::FunctionList,
    Closures => closures::ClosureList,
    Casts => casts::CastList,
}

/// What is known about the row with that id.
pub async fn detail(subject: Subject<'_>, kind: ListKind, id: &str) -> Result<Detail> {
    let detail = describe(subject, kind, id).await?;
    Ok(Detail { scenes: scenes::on_offer(subject, kind, id).await?, ..detail })
}

/// The error for an id that a list does not have.
pub(crate) fn no_row(id: &str) -> Error {
    Error::NotFound(format!("item “{id}”"))
}

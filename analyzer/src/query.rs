//! Request to response: the one door for the worker.

use std::collections::BTreeSet;

use swiftscope_model::{ListPage, ListQuery, Request, Response};

use crate::analysis::order_file::order_file;
use crate::report::Build;
use crate::scene::lookup::lookup;
use crate::swift::context;
use crate::{App, Job, Result, Subject, view};

impl App {
    /// Answers a request. What it works out on the way is kept for the next.
    pub async fn answer(&self, request: Request, job: &Job) -> Result<Response> {
        let subject = |image| Subject::new(self, image, job);
        Ok(match request {
            Request::Problems(image) => Response::Lines(self.binary(image)?.problems()),
            Request::Modules(image) => Response::Lines(modules(subject(image)?).await),
            Request::List(query) => Response::List(self.list(&query, job).await?),
            Request::Export(query, format) => {
                let whole = self.list(&ListQuery { offset: 0, limit: usize::MAX, ..query }, job).await?;
                Response::Text(view::export::export(&whole, format)?)
            }
            Request::Detail(item) => {
                Response::Detail(view::detail(subject(item.image)?, item.kind, &item.id).await?)
            }
            Request::Scene(link) => Response::Scene(view::scene(subject(link.item.image)?, &link).await?),
            Request::Heatmap(query) => {
                Response::Heatmap(view::heatmap::heatmap(subject(query.image)?, query.page_size).await?)
            }
            Request::Lit(query, ordering, selection) => Response::Lit(
                view::heatmap::lit(subject(query.image)?, query.page_size, ordering, &selection).await?,
            ),
            Request::OrderFile { image, linker, merge } => {
                Response::OrderFile(order_file(subject(image)?, linker, merge.as_deref()).await?)
            }
            Request::Report(request) => Build::App(self).answer(request, job).await?,
            Request::Lookup(query) => Response::Lookup(lookup(subject(query.pages.image)?, &query).await?),
        })
    }

    /// The window on a list that a query asks for.
    pub async fn list(&self, query: &ListQuery, job: &Job) -> Result<ListPage> {
        let subject = Subject::new(self, query.image, job)?;
        let mut listing = view::listing(subject, query.kind).await?;
        listing.prepare(&query.selection);
        Ok(view::listing::page(&*listing, query, subject).await)
    }
}

async fn modules(Subject { binary, image, job, .. }: Subject<'_>) -> Vec<String> {
    let descriptors = [binary.type_descriptors(), binary.protocol_descriptors()].concat();
    let mut modules = BTreeSet::new();
    for (index, descriptor) in descriptors.iter().enumerate() {
        job.tick("Reading modules", index, descriptors.len()).await;
        modules.extend(
            binary.checked("the descriptor", *descriptor, context::module_of(image, *descriptor)).flatten(),
        );
    }
    modules.into_iter().map(Into::into).collect()
}

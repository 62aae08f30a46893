//! The sites that allocate closure contexts and boxes, ranked by size and by the references that they retain.

mod detail;

use std::rc::Rc;

use swiftscope_model::{Figure, Row, format};

pub(super) use detail::detail;

use super::{Listing, no_row};
use crate::analysis::closures::{self, Closures, Kind, Site};
use crate::analysis::functions::FunctionName;
use crate::image::Address;
use crate::{Result, Subject};

/// How many captured types a row names.
const MOST_NAMED: usize = 3;
const LONGEST_TYPE: usize = 32;

pub(super) struct ClosureList<'a> {
    subject: Subject<'a>,
    closures: Rc<Closures>,
}

pub(super) async fn listing(subject: Subject<'_>) -> ClosureList<'_> {
    ClosureList { subject, closures: closures::closures(subject).await }
}

fn figures(site: &Site) -> [Figure; 3] {
    [site.size(), site.references(), site.capture_count()]
}

impl Listing for ClosureList<'_> {
    fn columns(&self) -> &'static [(&'static str, &'static str)] {
        &[("bytes", "Size"), ("references", "References"), ("captures", "Captures")]
    }

    fn filters(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("context", "Contexts"),
            ("box", "Variables’ boxes"),
            ("existential", "Existentials’ boxes"),
            ("captures-box", "Captures a box"),
            ("generic", "Generic"),
            ("run-time", "Sized at run time"),
        ]
    }

    fn notes(&self) -> Vec<String> {
        let Closures { records, tied_records, .. } = *self.closures;
        let mut notes = vec![
            "These are sites in the code, not executions. A closure that does not escape, or captures nothing or one reference, allocates nothing and is not listed.".into(),
        ];
        if tied_records < records {
            let (untied, all) = (records - tied_records, format::counted(records as u64, "metadata record"));
            notes.push(format!("No code was found that uses {} of the {all}.", format::count(untied as u64)));
        }
        notes
    }

    fn count(&self) -> usize {
        self.closures.sites.len()
    }

    fn rank(&self, index: usize, column: usize) -> u64 {
        figures(&self.closures.sites[index])[column].value.unwrap_or(0)
    }

    fn passes(&self, index: usize, filter: &str) -> bool {
        let site = &self.closures.sites[index];
        match filter {
            "context" => site.kind == Kind::Context,
            "box" => site.kind == Kind::Box,
            "existential" => site.kind == Kind::Existential,
            "captures-box" => site.captures_box(),
            "generic" => site.context.as_ref().is_some_and(|context| context.bindings > 0),
            "run-time" => site.is_traced && site.allocated_bytes.is_none(),
            _ => true,
        }
    }

    fn row(&self, index: usize) -> Row {
        let site = &self.closures.sites[index];
        let name = FunctionName::at(self.subject, site.function);
        Row {
            id: site.id(),
            title: name.title(),
            module: name.module().map(Into::into),
            tags: [site.kind.label().into()].into_iter().chain(captured_types(site)).collect(),
            figures: figures(site).into(),
        }
    }
}

/// The site with that id, and the other sites of its function. Only that function is decoded.
pub(super) async fn find(subject: Subject<'_>, id: &str) -> Result<(Site, Vec<Site>)> {
    let bounds = subject.bounds().await;
    let function = id.split('.').next().and_then(Address::parse).and_then(|site| bounds.containing(site));
    let sites = closures::sites_in(subject, function.as_slice()).await;
    Ok((sites.iter().find(|site| site.id() == id).ok_or_else(|| no_row(id))?.clone(), sites))
}

/// A function can have many sites, and a stripped one has no name: what they capture tells them apart.
fn captured_types(site: &Site) -> Option<String> {
    let names =
        site.captures().iter().map(|capture| format::shorten(&site.layout_of(capture).name, LONGEST_TYPE));
    let mut names: Vec<_> = names.take(MOST_NAMED).collect();
    names.extend((site.captures().len() > MOST_NAMED).then(|| "…".into()));
    (!names.is_empty()).then(|| names.join(", "))
}

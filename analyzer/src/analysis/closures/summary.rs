//! Sites as plain names and figures, for JSON, findings and comparisons.

use serde::Serialize;
use swiftscope_model::{Figure, Known};

use super::{Kind, Site, closure_title, closures};
use crate::Subject;
use crate::analysis::functions::FunctionName;
use crate::image::Address;

/// A site's names and figures. What is unknown is none.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The id of its row in the list of closures.
    pub id: String,
    /// The name of the function that allocates, as source would write it.
    pub function: Option<String>,
    /// That function's symbol, as the table has it.
    pub symbol: Option<String>,
    /// That function's module.
    pub module: Option<String>,
    /// Whether the function's name and module are recovered, for want of a symbol.
    pub recovered: bool,
    /// Where that function starts.
    pub function_address: Address,
    /// The call that allocates.
    pub address: Address,
    /// The metadata record that it passes.
    pub metadata_address: Address,
    /// What it allocates.
    pub kind: Kind,
    /// The name of the closure whose context it is.
    pub closure: Option<String>,
    /// The size, header included.
    pub context_bytes: Option<u64>,
    /// How that is known.
    pub known: Known,
    /// The most references that it keeps alive.
    pub references: Option<u64>,
    /// How many words of generic arguments precede the captures; none without a capture descriptor.
    pub bindings: Option<u32>,
    /// The captures; empty without a capture descriptor.
    pub captures: Vec<Capture>,
    /// Whether boxes of other types share its record, so that the capture's type may be another box's.
    pub shared_record: bool,
}

/// A captured value.
#[derive(Clone, Debug, Serialize)]
pub struct Capture {
    /// Its type.
    #[serde(rename = "type")]
    pub type_name: String,
    /// From the start of the context.
    pub offset: Option<u64>,
    /// Its size.
    pub size: Option<u64>,
}

impl Summary {
    fn of(site: &Site, subject: Subject<'_>) -> Self {
        let name = FunctionName::at(subject, site.function);
        let exact = |figure: Figure| figure.value.filter(|_| figure.known != Known::Unknown);
        let captures = site.captures().iter().map(|capture| {
            let layout = site.layout_of(capture);
            Capture { type_name: layout.name.to_string(), offset: capture.offset, size: layout.exact_size() }
        });
        Self {
            id: site.id(),
            function: name.name(),
            symbol: name.symbol.map(Into::into),
            module: name.module().map(Into::into),
            recovered: name.recovered().is_some(),
            function_address: site.function,
            address: site.address,
            metadata_address: site.metadata.address,
            kind: site.kind,
            closure: site.code.and_then(|code| closure_title(subject, code)),
            context_bytes: exact(site.size()),
            known: site.size().known,
            references: exact(site.references()),
            bindings: site.context.as_ref().map(|context| context.bindings),
            captures: captures.collect(),
            shared_record: site.may_share_record(),
        }
    }
}

/// The summary of every site, by address.
pub async fn summaries(subject: Subject<'_>) -> impl Iterator<Item = Summary> {
    let closures = closures(subject).await;
    (0..closures.sites.len()).map(move |index| Summary::of(&closures.sites[index], subject))
}

//! A real call site, for a scene to play in place of the usual instructions.

use swiftscope_model::{Hue, Known, Link, ListKind, OptionKey};

use super::Calls;
use crate::analysis::calls::TableSource;
use crate::analysis::functions::FunctionName;
use crate::analysis::source;
use crate::code::{Call, Op, Origin, Place, Trace, Value};
use crate::image::Address;
use crate::scene::frame::listing::Listing;
use crate::scene::{SceneBuilder, block, cell};

/// How many sites are tried for one that suits a scene.
const MOST_TRIED: usize = 32;

/// What a scene needs a call to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// Only to call.
    Direct,
    /// To load a selector and call, or to leave the first to a stub.
    Message,
    /// To load a table from an object, and a slot from that.
    Vtable,
    /// To load an entry from a witness table that it came by in that way.
    Witness(TableSource),
}

/// The instructions by which one call finds its code.
pub(super) struct Site {
    address: Address,
    caller: String,
    /// Each one's margin and text.
    lines: Vec<(String, String)>,
    /// The register that the first load reads through.
    pub base: Option<String>,
    /// Those that the loads write.
    pub loaded: Vec<String>,
}

impl Calls<'_> {
    /// The name of the function that holds a site.
    pub(super) fn caller_at(&self, site: Address) -> Option<String> {
        let bounds = self.bounds.as_ref()?;
        Some(FunctionName::at(self.subject, bounds.range(bounds.containing(site)?).start).title())
    }
}

impl Site {
    /// The site that the options name if it is among `sites`, or else the first that suits.
    pub fn choose(
        stage: &mut SceneBuilder,
        calls: &Calls<'_>,
        sites: &[Address],
        shape: Shape,
    ) -> Option<Self> {
        let wanted = stage.typed(OptionKey::Site).and_then(|typed| Address::parse(&typed));
        let mut others: Vec<_> = sites.iter().copied().take(MOST_TRIED).collect();
        others.sort_by_cached_key(|site| source::of_site(calls.subject.binary, *site).is_none());
        let mut tried = wanted.filter(|it| sites.contains(it)).into_iter().chain(others);
        tried.find_map(|address| Self::read(calls, address, shape))
    }

    fn read(calls: &Calls<'_>, address: Address, shape: Shape) -> Option<Self> {
        let bounds = calls.bounds.as_ref()?;
        let (index, mut decoder) = (bounds.containing(address)?, calls.subject.decoder(bounds));
        let (trace, range) = (decoder.trace(index).ok()?, bounds.range(index));
        let call = trace.calls.iter().rev().find(|call| call.site == address)?;
        let loads = loads(call, &trace, shape)?;

        let listing = Listing::new(calls.subject, &decoder, range, &trace);
        let text = |line: usize| {
            let row =
                listing.rows.get(listing.position(trace.lines[line].site, trace.lines[line].address))?;
            Some((listing.margin(row), row.text.clone()))
        };
        let mut lines =
            loads.iter().chain([&call.line]).map(|line| text(*line)).collect::<Option<Vec<_>>>()?;
        // x86-64 loads and calls in one instruction.
        let is_fused = |line: &usize| trace.lines[*line].address == trace.lines[call.line].address;
        if loads.last().is_some_and(is_fused) {
            *lines.last_mut()? = ("↳".into(), "jumps to what it loaded".into());
        } else if shape == Shape::Message && loads.is_empty() {
            lines.insert(0, ("↳".into(), "a stub loads the selector".into()));
        }
        let registers = |line: &usize| match trace.lines[*line].op {
            Op::Load { to, from: Place::Based(base, _), .. } => Some((base, to)),
            _ => None,
        };
        let written = loads.iter().filter(|line| !is_fused(line)).filter_map(registers);
        let mut loaded: Vec<_> = written.map(|(_, to)| decoder.machine.name(to)).collect();
        loaded.dedup();
        Some(Self {
            address,
            caller: calls.caller_at(address)?,
            base: loads.first().and_then(registers).map(|(base, _)| decoder.machine.name(base)),
            loaded,
            lines,
        })
    }

    /// The function that makes the call.
    pub fn caller(&self) -> &str {
        &self.caller
    }

    /// Shows its lines as `line.0`, `line.1` and so on, and marks its line of source.
    pub fn show(&self, stage: &mut SceneBuilder, calls: &Calls<'_>) {
        let binary = calls.subject.binary;
        let link = Link::to(binary.id, ListKind::Functions, self.address.to_string());
        let line = |(index, (margin, text)): (usize, &(String, String))| {
            cell(index, text, Hue::Code).margin(margin).link(link.clone())
        };
        stage.note("The call is a real one, without the instructions between those that find its code.");
        stage.place(
            "caller",
            block("line", &self.caller, Known::Read).cells(self.lines.iter().enumerate().map(line)),
        );
        stage.mark_line(source::of_site(binary, self.address));
    }
}

/// The lines of the loads that a scene shows ahead of a call, unless the call is of another shape.
fn loads(call: &Call<'_>, trace: &Trace<'_>, shape: Shape) -> Option<Vec<usize>> {
    let load = |value: Value| match value.origin {
        Origin::Line(line, _) => trace.loaded_from(value).map(|_| line as usize),
        _ => None,
    };
    match shape {
        Shape::Direct => Some(Vec::new()),
        Shape::Message => {
            Some(load(call.arguments[1]).filter(|_| !call.is_selector_stub()).into_iter().collect())
        }
        Shape::Witness(source) if TableSource::of(call, trace) != Some(source) => None,
        Shape::Witness(TableSource::Argument) => Some(vec![load(call.target)?]),
        Shape::Vtable | Shape::Witness(_) => Some(vec![load(trace.table_of(call)?)?, load(call.target)?]),
    }
}

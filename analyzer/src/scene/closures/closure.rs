//! One closure as the scenes need it, and the blocks that they all draw.

use std::rc::Rc;

use swiftscope_model::{Cell, Emphasis, Hue, Known, Link, ListKind, format};

use crate::Subject;
use crate::analysis::closures::{self, Fate, Form, Kind, Site, Unallocated, Word};
use crate::analysis::functions::FunctionName;
use crate::analysis::layout::{Content, Field, Layout, Layouts, OBJECT_HEADER, Part, WORD};
use crate::code::Machine;
use crate::image::Address;
use crate::scene::naming::brief;
use crate::scene::values::{Target, short};
use crate::scene::{CellExt, SceneBuilder, cell, folded};

/// More captures than this are folded into one cell.
const MOST_SHOWN: usize = 5;
const LONGEST_TYPE: usize = 26;

/// The cell of the closure's code.
pub(super) const CODE: &str = "code.entry";
/// The block of the context.
pub(super) const CONTEXT: &str = "context";
/// The cell of a heap context's reference count.
pub(super) const COUNT: &str = "context.count";
/// The counter of calls of `swift_allocObject`.
pub(super) const ALLOCATIONS: &str = "Heap allocations";
/// The counter of retains.
pub(super) const RETAINS: &str = "Retains";

/// A closure, and the function that makes it.
#[derive(Clone)]
pub(super) struct Closure {
    /// The function's name.
    pub maker: String,
    /// The name of the closure's code.
    pub name: String,
    pub code: Option<(Address, Link)>,
    /// Whether it is known to be async: its function value then points at a record, and that at the code.
    pub is_async: bool,
    /// The instruction that allocates its context, or else passes it on. None if the closure is imagined.
    pub site: Option<Address>,
    pub fate: Option<Fate>,
    /// The name of the function that it is passed to.
    pub receiver: Option<String>,
    /// The register that brings a closure its context.
    pub register: String,
    /// The first few captures.
    pub captures: Vec<Capture>,
    /// How many more there are, and the references that those retain.
    pub folded: (usize, u64),
}

/// One captured value.
#[derive(Clone)]
pub(super) struct Capture {
    /// The variable's name, if debug information gives it.
    pub name: Option<String>,
    /// Its place in the context.
    pub part: Part,
    pub type_name: String,
    /// What its first reference leads to.
    pub target: Option<Target>,
    /// Whether it is a `var` that is captured by reference.
    pub is_variable: bool,
    /// That variable's type, if the binary gives it.
    pub variable: Option<Rc<Layout>>,
}

impl Capture {
    pub fn retains(&self) -> u64 {
        self.part.layout().map_or(0, |layout| layout.retains)
    }

    /// What a caption calls it.
    pub fn phrase(&self) -> String {
        match (&self.name, self.part.layout()) {
            (Some(name), _) => format!("`{}`", short(name)),
            (None, Some(layout)) => {
                format!("the `{}`", short(&self.variable.as_ref().unwrap_or(layout).name))
            }
            (None, None) => self.part.name.clone(),
        }
    }

    /// A cell with its name and type, and no place.
    pub fn cell(&self, id: String) -> Cell {
        let label = self.name.as_ref().unwrap_or(&self.part.name);
        let link = self.part.layout().and_then(|layout| layout.link());
        cell(id, label, self.part.hue()).value(&self.type_name).link(link)
    }
}

pub(super) fn type_name(layout: &Layout) -> String {
    format::shorten(&layout.name, LONGEST_TYPE).into()
}

/// The id of a capture's cell in a block.
pub(super) fn slot(block: &str, index: usize) -> String {
    format!("{block}.{index}")
}

/// A cell, put where a part is.
pub(super) fn placed(cell: Cell, part: &Part) -> Cell {
    let margin = part.offset.map_or("+?".into(), |offset| format!("+{offset}"));
    Cell { bytes: part.size, ..cell.margin(margin).known(part.known) }
}

impl Closure {
    fn new(
        subject: Subject<'_>,
        maker: Address,
        site: Address,
        code: Option<Address>,
        fate: Option<Fate>,
    ) -> Self {
        let machine = Machine::of(subject.image.arch);
        let title = |address| brief(&FunctionName::at(subject, address).plain_title());
        let name = code.and_then(|code| closures::closure_title(subject, code));
        // The scene's title names the function already.
        let in_maker = format!(" in {}", FunctionName::at(subject, maker).plain_title());
        let name = name.as_deref().map(|name| name.strip_suffix(&in_maker).unwrap_or(name));
        Self {
            maker: title(maker),
            name: name.map_or("The closure".into(), brief),
            code: code.map(|code| (code, Link::to(subject.binary.id, ListKind::Functions, code.to_string()))),
            is_async: false,
            site: Some(site),
            fate,
            receiver: if let Some(Fate::Passed(callee)) = fate { callee.map(title) } else { None },
            register: machine.name(machine.self_register),
            captures: Vec::new(),
            folded: (0, 0),
        }
    }

    /// The closure whose context or box a site allocates.
    pub fn at(subject: Subject<'_>, site: &Site, layouts: &Layouts<'_>) -> Self {
        let names = closures::capture_names(subject, site.code, site.captures().len());
        let parts = site.parts().into_iter().filter(|part| part.layout().is_some());
        let capture = |(index, (part, field)): (usize, (Part, &Field))| {
            let layout = site.layout_of(field);
            let variable = match site.kind {
                Kind::Box => Some(Rc::clone(layout)),
                _ => closures::is_box(layout).then(|| layouts.contents(layout)).flatten(),
            };
            Capture {
                name: names.get(index).cloned(),
                part,
                type_name: type_name(layout),
                target: Target::of(layouts, layout),
                is_variable: variable.is_some(),
                variable,
            }
        };
        let rest = site.captures().get(MOST_SHOWN..).unwrap_or_default();
        Self {
            captures: parts.zip(site.captures()).take(MOST_SHOWN).enumerate().map(capture).collect(),
            folded: (rest.len(), rest.iter().fold(0, |sum, field| field.layout.retains.saturating_add(sum))),
            ..Self::new(subject, site.function, site.address, site.code, site.fate)
        }
    }

    /// A closure that leaves no descriptor, so that only the code shows what it captures.
    pub fn unallocated(subject: Subject<'_>, maker: Address, found: &Unallocated) -> Self {
        let reference = [Word { offset: 0, bytes: WORD, is_address: false }];
        let words: &[Word] = match &found.form {
            Form::Null => &[],
            Form::Reference => &reference,
            Form::Stack(words) => words,
        };
        let names = closures::capture_names(subject, Some(found.code), words.len());
        let capture = |(index, word): (usize, &Word)| {
            let part = Part::fixed(&format!("word {}", index + 1), word.offset, word.bytes, Content::Opaque);
            Capture {
                name: names.get(index).cloned(),
                part: Part { known: Known::Read, ..part },
                type_name: "a value".into(),
                target: None,
                is_variable: word.is_address,
                variable: None,
            }
        };
        Self {
            captures: words.iter().take(MOST_SHOWN).enumerate().map(capture).collect(),
            folded: (words.len().saturating_sub(MOST_SHOWN), 0),
            ..Self::new(subject, maker, found.site, Some(found.code), Some(found.fate))
        }
    }

    /// Another closure, which the same function could have made.
    pub fn imagined(self) -> Self {
        Self {
            name: "The closure".into(),
            code: None,
            is_async: false,
            site: None,
            fate: None,
            receiver: None,
            ..self
        }
    }

    /// Draws the closure's code.
    pub fn show_code(&self, stage: &mut SceneBuilder, region: &str) {
        let entry = cell(CODE, if self.is_async { "code, via record" } else { "code" }, Hue::Code);
        let entry = match &self.code {
            Some((address, link)) => entry.value(address.to_string()).link(link.clone()),
            None => entry.known(if self.site.is_some() { Known::Unknown } else { Known::Modelled }),
        };
        stage.block("code", region, &self.name, [entry]);
    }

    /// Draws the frame of the closure while it runs. The cell `run.context` is the register.
    pub fn show_call(&self, stage: &mut SceneBuilder, region: &str) {
        let context = cell("run.context", "context", Hue::Reference).margin(&self.register);
        stage.block("run", region, &self.name, [context]).emphasis = Emphasis::Active;
        stage.touch(CODE);
    }

    /// The cell `{block}.rest`, if some captures are folded.
    pub fn rest(&self, block: &str) -> Option<Cell> {
        let (count, retains) = self.folded;
        let hue = if retains > 0 { Hue::Reference } else { Hue::Value };
        (count > 0).then(|| folded(format!("{block}.rest"), count, "capture", hue))
    }

    /// Draws a site's object, with its captures filled in or still empty.
    pub fn show_context(&self, stage: &mut SceneBuilder, site: &Site, region: &str, is_filled: bool) {
        let mut cells = header(CONTEXT, Some(site.metadata.address));
        let mut captures = self.captures.iter().enumerate();
        for (index, part) in site
            .parts()
            .iter()
            .enumerate()
            .filter(|(_, part)| part.offset.is_none_or(|at| at >= OBJECT_HEADER))
        {
            if part.layout().is_none() {
                cells.push(placed(cell(format!("{CONTEXT}.part{index}"), &part.name, part.hue()), part));
                continue;
            }
            let Some((index, capture)) = captures.next() else { break };
            let filled = placed(capture.cell(slot(CONTEXT, index)), part);
            cells.push(if is_filled { filled } else { filled.value("") });
        }
        cells.extend(self.rest(CONTEXT));
        let block = stage.block(CONTEXT, region, "Context", cells);
        (block.note, block.emphasis) = (site.size().to_string(), Emphasis::Active);
    }
}

/// The two words that start an object: `{block}.metadata` and `{block}.count`.
pub(super) fn header(block: &str, metadata: Option<Address>) -> Vec<Cell> {
    let pointer = cell(format!("{block}.metadata"), "metadata", Hue::Metadata).at(0).bytes(WORD);
    let count = cell(format!("{block}.count"), "retain count", Hue::Reference).at(WORD).bytes(WORD);
    let pointer = match metadata {
        Some(address) => pointer.value(address.to_string()),
        None => pointer.known(Known::Modelled),
    };
    vec![pointer, count.value("1").known(Known::Modelled)]
}

/// The two words of a function value: `{id}.code` and `{id}.context`.
pub(super) fn function_value(id: &str) -> [Cell; 2] {
    [
        cell(format!("{id}.code"), "function", Hue::Code).at(0).bytes(WORD),
        cell(format!("{id}.context"), "context", Hue::Reference).at(WORD).bytes(WORD),
    ]
}

/// A sentence that starts with a capture's phrase.
pub(super) fn capitalized(mut sentence: String) -> String {
    if let Some(first) = sentence.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    sentence
}

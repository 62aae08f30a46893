//! One closure as the scenes need it, and the blocks that they all draw.

use std::rc::Rc;

use swiftscope_model::{Hue, Known, Link, ListKind, RegionKind};

use crate::Subject;
use crate::analysis::closures::{self, Form, Kind, Site, Unallocated, ValueUse, Word};
use crate::analysis::functions::FunctionName;
use crate::analysis::layout::{Content, Field, Layout, Layouts, OBJECT_HEADER, Part, WORD};
use crate::code::Machine;
use crate::image::Address;
use crate::scene::parts::{self, ALLOCATIONS, RETAINS};
use crate::scene::values::HeapObject;
use crate::scene::{BlockDraft, CellDraft, SceneBuilder, cell, code, short};

/// More captures than this are folded into one cell.
const MOST_SHOWN: usize = 5;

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
    /// The instruction that allocates its context, or else passes it on.
    pub site: Address,
    pub value_use: Option<ValueUse>,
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
    pub referent: Option<HeapObject>,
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
            (Some(name), _) => code(name),
            (None, Some(layout)) => format!("the {}", code(&self.variable.as_ref().unwrap_or(layout).name)),
            (None, None) => self.part.name.clone(),
        }
    }

    /// A cell with its name and type, and no place.
    pub fn cell(&self, index: usize) -> CellDraft {
        let label = self.name.as_ref().unwrap_or(&self.part.name);
        let link = self.part.layout().and_then(|layout| layout.link());
        cell(index, label, self.part.hue()).value(&self.type_name).link(link)
    }

    /// Where it is in the context.
    pub fn place(&self) -> String {
        self.part.offset.map_or("an offset set at run time".into(), |offset| format!("offset {offset}"))
    }
}

impl Closure {
    fn new(
        subject: Subject<'_>,
        maker: Address,
        site: Address,
        code: Option<Address>,
        value_use: Option<ValueUse>,
    ) -> Self {
        let machine = Machine::of(subject.image.arch);
        let title = |address| short(&FunctionName::at(subject, address).plain_title());
        let name = code.and_then(|code| closures::closure_title(subject, code));
        // The scene's title names the function already.
        let in_maker = format!(" in {}", FunctionName::at(subject, maker).plain_title());
        let name = name.as_deref().map(|name| name.strip_suffix(&in_maker).unwrap_or(name));
        Self {
            maker: title(maker),
            name: name.map_or("The closure".into(), Into::into),
            code: code.map(|code| (code, Link::to(subject.binary.id, ListKind::Functions, code.to_string()))),
            is_async: false,
            site,
            value_use,
            receiver: if let Some(ValueUse::Passed(callee)) = value_use { callee.map(title) } else { None },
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
                type_name: layout.name.to_string(),
                referent: HeapObject::of(layouts, layout),
                is_variable: variable.is_some(),
                variable,
            }
        };
        let rest = site.captures().get(MOST_SHOWN..).unwrap_or_default();
        Self {
            captures: parts.zip(site.captures()).take(MOST_SHOWN).enumerate().map(capture).collect(),
            folded: (rest.len(), rest.iter().fold(0, |sum, field| field.layout.retains.saturating_add(sum))),
            ..Self::new(subject, site.function, site.address, site.code, site.value_use)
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
                referent: None,
                is_variable: word.is_address,
                variable: None,
            }
        };
        Self {
            captures: words.iter().take(MOST_SHOWN).enumerate().map(capture).collect(),
            folded: (words.len().saturating_sub(MOST_SHOWN), 0),
            ..Self::new(subject, maker, found.site, Some(found.code), Some(found.value_use))
        }
    }

    /// Starts a scene with the closure's code, the block `code`, in that column.
    pub fn begin(&self, stage: &mut SceneBuilder, column: u8) {
        let (location, known) = match &self.code {
            Some((address, _)) if self.is_async => (format!("{address}, via record"), Known::Read),
            Some((address, _)) => (address.to_string(), Known::Read),
            None => ("code".into(), Known::Unknown),
        };
        let link = self.code.as_ref().map(|(_, link)| link.clone());
        stage.region("binary", RegionKind::Binary, "Binary", column).count(ALLOCATIONS, 0).count(RETAINS, 0);
        stage.place("binary", parts::function("code", &self.name, &location, known, link));
    }

    /// Shows a function value that points at the code and at the block `context`.
    pub fn show_value(&self, stage: &mut SceneBuilder, region: &str, id: &str, title: &str) {
        stage.show(region, parts::function_value(id, title));
        stage.point(&parts::row(id, "code"), "code.entry").point(&parts::row(id, "context"), "context");
    }

    /// Shows the closure while it runs, as the block `run`, with the context word of `value` in its register.
    pub fn show_call<'s>(&self, stage: &'s mut SceneBuilder, region: &str) -> &'s mut SceneBuilder {
        stage.show(region, parts::frame("run", &self.name, Known::Modelled, &self.register, Hue::Reference));
        stage.touch("code.entry").send("value.context", "run.context")
    }

    /// The cell `rest`, if some captures are folded.
    pub fn rest(&self) -> Option<CellDraft> {
        let (count, retains) = self.folded;
        parts::folded("rest", count, "capture", if retains > 0 { Hue::Reference } else { Hue::Value })
    }

    /// A site's object as the block `context`, with its captures filled in or still empty.
    pub fn context(&self, site: &Site, is_filled: bool) -> BlockDraft {
        let mut context = parts::object("context", "Context", Some(site.metadata.address)).note(site.size());
        let mut captures = self.captures.iter().enumerate();
        let body = site.parts().into_iter().enumerate();
        for (index, part) in body.filter(|(_, part)| part.offset.is_none_or(|at| at >= OBJECT_HEADER)) {
            let cell = match part.layout().map(|_| captures.next()) {
                None => cell(format!("part{index}"), &part.name, part.hue()),
                Some(Some((index, capture))) if is_filled => capture.cell(index),
                Some(Some((index, capture))) => capture.cell(index).value(""),
                Some(None) => break,
            };
            context = context.cell(parts::placed(cell, &part));
        }
        context.cells(self.rest())
    }
}

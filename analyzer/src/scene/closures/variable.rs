//! A captured `var` in a shared box, against one that is captured by value.

use swiftscope_model::{Hue, Known, RegionKind};

use super::closure::{Capture, Closure};
use crate::analysis::closures::{Kind, Site};
use crate::analysis::layout::{Layout, OBJECT_HEADER, Referent, Shape, WORD};
use crate::scene::parts::{self, ALLOCATIONS};
use crate::scene::{CellDraft, SceneBuilder, block, bytes, cell};

/// The variable that the scene is about.
struct Variable<'a> {
    /// The function that declares it.
    maker: &'a str,
    label: &'a str,
    phrase: String,
    layout: Option<&'a Layout>,
    /// Whether the binary has it in a box. The other half of the scene is modelled.
    is_boxed: bool,
}

pub(super) fn play(stage: &mut SceneBuilder, closure: &Closure, site: &Site, neighbours: &[Site]) {
    let is_plain = |capture: &Capture| capture.referent.is_none() && capture.part.size > Some(0);
    let capture =
        closure.captures.iter().min_by_key(|it| (!it.is_variable, !it.is_variable && !is_plain(it)));
    let variable = Variable {
        maker: &closure.maker,
        label: capture.and_then(|capture| capture.name.as_deref()).unwrap_or("variable"),
        phrase: capture.map_or("the variable".into(), Capture::phrase),
        layout: capture.and_then(|it| it.variable.as_ref().or(it.part.layout())).map(AsRef::as_ref),
        is_boxed: site.kind != Kind::Context || capture.is_some_and(|capture| capture.is_variable),
    };
    stage.title(format!("A captured variable in {}", closure.maker));
    stage.note(match (site.kind, variable.is_boxed) {
        (Kind::Either, _) => {
            "The code does not show what this object is for, so it is drawn as a variable’s box."
        }
        (_, true) => "The second closure, the counts and the capture by value are modelled.",
        (_, false) => "The box is modelled: what a `var` that changes would need.",
    });
    stage.region("copied", RegionKind::Heap, "Heap: by value", 0).region(
        "stack",
        RegionKind::Stack,
        "Stack",
        1,
    );
    stage.region("shared", RegionKind::Heap, "Heap: by reference", 2).count(ALLOCATIONS, 0);
    if !variable.is_boxed {
        variable.by_value(stage, Some(site));
        return variable.in_box(stage, None, None);
    }
    let is_its_box = |other: &&Site| {
        let name = other.variable.as_ref().map(|held| &held.name);
        other.held_by == Some(site.metadata.address) && name == variable.layout.map(|layout| &layout.name)
    };
    let holder = neighbours.iter().find(|other| Some(other.metadata.address) == site.held_by);
    match site.kind {
        Kind::Context => variable.in_box(stage, neighbours.iter().find(is_its_box), Some(site)),
        _ => variable.in_box(stage, Some(site), holder),
    }
    variable.by_value(stage, None);
}

/// Shows an object on the heap: that of a site, or else a modelled one.
fn allocate(
    stage: &mut SceneBuilder,
    region: &str,
    (id, title): (&str, &str),
    site: Option<&Site>,
    field: CellDraft,
) {
    let others = site.map_or(0, |site| site.captures().len().saturating_sub(1));
    let object = parts::object(id, title, site.map(|site| site.metadata.address)).cell(field);
    let object = object.note(site.map(|site| site.size().to_string()).unwrap_or_default());
    stage
        .show(region, object.cells(parts::folded("rest", others, "capture", Hue::Value)))
        .count(ALLOCATIONS, 1);
}

impl Variable<'_> {
    fn cell(&self) -> CellDraft {
        let name = self.layout.map(|layout| &*layout.name).unwrap_or_default();
        cell("value", self.label, self.layout.map_or(Hue::Value, Layout::hue)).value(name)
    }

    /// A cell, put where the variable is in an object that holds nothing else.
    fn only_field(&self, cell: CellDraft) -> CellDraft {
        let layout = self.layout.filter(|layout| layout.unknown.is_none());
        let known = layout.map_or(Known::Unknown, Layout::known_by_rules);
        cell.at(layout.map(|it| it.offset_after(OBJECT_HEADER))).bytes(layout.map(|it| it.size)).known(known)
    }

    fn is_weak(&self) -> bool {
        self.layout.is_some_and(|layout| matches!(layout.shape, Shape::Reference(Referent::Weak)))
    }

    /// Shows the frame that declares it, or that of the modelled function beside that one.
    fn declare(&self, stage: &mut SceneBuilder, id: &str, is_real: bool, local: CellDraft) {
        let (title, known) =
            if is_real { (self.maker, Known::Read) } else { ("The alternative", Known::Modelled) };
        stage.place("stack", block(id, title, known)).append(id, local);
    }

    fn in_box(&self, stage: &mut SceneBuilder, site: Option<&Site>, holder: Option<&Site>) {
        let (what, closure) = (&self.phrase, |key, label| cell(key, label, Hue::Reference).value("context"));
        self.declare(stage, "sharer", self.is_boxed, cell("local", self.label, Hue::Reference).value("box"));
        allocate(
            stage.point("sharer.local", "box"),
            "shared",
            ("box", "Box"),
            site,
            self.only_field(self.cell()),
        );
        let size = site.and_then(|site| site.allocated_bytes).map(|size| format!(" of {}", bytes(size)));
        let size = size.unwrap_or_default();
        match self.is_boxed {
            true if site.is_some_and(|site| site.kind == Kind::Either) => {
                step!(stage, "box" => "This site puts {what} in an object{size}. Suppose that it is the box \
                    of a captured `var`.")
            }
            true if self.is_weak() => {
                step!(stage, "box" => "A `weak` capture can turn nil at any time, so an escaping closure \
                    keeps it in a box{size} on the heap.")
            }
            true => {
                step!(stage, "box" => "{what} can change after an escaping closure captures it, so it lives \
                    in a box{size} on the heap.")
            }
            false => {
                step!(stage, "box" => "If {what} were a `var` that changed after the capture, it would have \
                    to live in a box on the heap.")
            }
        }

        stage.append("sharer", closure("first", "closure")).set("box.count", "2");
        if holder.is_some() {
            let pointer = cell("box", self.label, Hue::Reference).value("box").bytes(WORD);
            allocate(stage, "shared", ("holder", "Context"), holder, pointer);
            stage.point("sharer.first", "holder").point("holder.box", "box");
            step!(stage, "capture" => "The closure’s context, a second allocation, holds a pointer to the \
                box and not the value.");
        } else {
            step!(stage.point("sharer.first", "box"), "capture" => "A closure retains the box. If it \
                captures nothing else, the box itself is its context.");
        }

        stage.append("sharer", closure("second", "another closure").known(Known::Modelled));
        stage.point("sharer.second", "box").set("box.count", "3");
        stage.step("share", "Any other closure that captures the variable gets the same box.");

        match self.is_weak() {
            true => {
                step!(stage.set("box.value", "nil"), "mutate" => "When the object is freed, everything that \
                    holds the box finds nil there.")
            }
            false => {
                step!(stage.set("box.value", "changed"), "mutate" => "A write through any of them is seen by \
                    all, so accesses may be checked for exclusivity at run time.")
            }
        }
        stage.unpoint("sharer.local").fade("sharer.local").set("box.count", "2");
        stage.step(
            "outlive",
            "The variable’s scope ends, but the box lives for as long as a closure holds it.",
        );
    }

    fn by_value(&self, stage: &mut SceneBuilder, site: Option<&Site>) {
        // A `weak` reference cannot be captured by value.
        let copied = if self.is_weak() { self.cell().value("strong reference") } else { self.cell() };
        self.declare(stage, "copier", site.is_some(), copied.clone());
        let what = &self.phrase;
        match site {
            Some(_) => {
                step!(stage, "local" => "{what} does not change after the capture, so even as a `var` it \
                    needs no box.")
            }
            None if self.is_weak() => {
                step!(stage, "local" => "A strong reference that does not change after the capture would \
                    need no box.")
            }
            None => {
                step!(stage, "local" => "If {what} never changed after the capture, it would need no box, \
                    even as a `var`.")
            }
        }

        let is_alone =
            site.is_none_or(|site| site.context.as_ref().is_some_and(|it| it.only_capture().is_some()));
        let field = if is_alone { self.only_field(copied) } else { copied };
        allocate(stage, "copied", ("copy", "Context"), site, field);
        stage.append("copier", cell("closure", "closure", Hue::Reference).value("context"));
        stage.point("copier.closure", "copy").copy("copier.value", "copy.value");
        match self.layout.map(|layout| &layout.shape) {
            Some(Shape::Reference(Referent::Weak | Referent::Object)) if site.is_none() => {
                step!(stage, "by-value" => "The context gets a copy of the reference. If one Swift object is \
                    all that is captured, it is the context itself.")
            }
            _ => {
                step!(stage, "by-value" => "The closure’s context gets a copy of its own, which nothing \
                    shares and no check guards.")
            }
        }
    }
}

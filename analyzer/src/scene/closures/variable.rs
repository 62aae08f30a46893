//! A captured `var` in a shared box, against one that is captured by value.

use swiftscope_model::{Cell, Emphasis, Hue, Known, RegionKind, Scene, format};

use super::closure::{ALLOCATIONS, Capture, Closure, capitalized, header, type_name};
use crate::analysis::closures::{Kind, Site};
use crate::analysis::layout::{Layout, OBJECT_HEADER, Referent, Shape, WORD};
use crate::scene::{CellExt, SceneBuilder, cell, folded};

const FRAME: &str = "frame";
const BOX: &str = "box";
const BOXED: &str = "box.value";

/// The variable that the scene is about.
struct Variable<'a> {
    label: String,
    phrase: String,
    layout: Option<&'a Layout>,
    /// Whether the binary has it in a box. The other half of the scene is modelled.
    is_boxed: bool,
}

pub(super) fn scene(closure: &Closure, site: &Site, neighbours: &[Site]) -> Scene {
    let captures = || closure.captures.iter();
    let capture = captures().find(|capture| capture.is_variable);
    let capture = capture
        .or_else(|| captures().find(|capture| capture.target.is_none() && capture.part.size > Some(0)));
    let variable = Variable::of(capture.or(closure.captures.first()), site);

    let mut stage = SceneBuilder::new(format!("A captured variable in {}", closure.maker));
    stage.note(match (site.kind, variable.is_boxed) {
        (Kind::Either, _) => "The code does not show what this object is for: it may also be a closure’s context, or the box of an indirect case or an existential. It is drawn as a variable’s box.",
        (_, true) => "The box is read from the binary. The second closure, the counts and the capture by value are modelled.",
        (_, false) => "The capture by value is read from the binary. The box is modelled: what a `var` that changes would need.",
    });
    stage.region("copied", RegionKind::Heap, "Heap: by value", 0);
    stage.region("stack", RegionKind::Stack, "Stack", 1);
    stage.region("shared", RegionKind::Heap, "Heap: by reference", 2);
    stage.count(ALLOCATIONS, 0);

    if variable.is_boxed {
        let is_its_box = |other: &&Site| {
            let name = other.variable.as_ref().map(|held| &held.name);
            other.held_by == Some(site.metadata.address) && name == variable.layout.map(|layout| &layout.name)
        };
        let (boxed, holder) = match site.kind {
            Kind::Context => (neighbours.iter().find(is_its_box), Some(site)),
            _ => (Some(site), neighbours.iter().find(|other| Some(other.metadata.address) == site.held_by)),
        };
        in_box(&mut stage, closure, &variable, boxed, holder);
        by_value(&mut stage, closure, &variable, None);
    } else {
        by_value(&mut stage, closure, &variable, Some(site));
        in_box(&mut stage, closure, &variable, None, None);
    }
    stage.finish()
}

impl<'a> Variable<'a> {
    fn of(capture: Option<&'a Capture>, site: &Site) -> Self {
        Self {
            label: capture.and_then(|capture| capture.name.clone()).unwrap_or("variable".into()),
            phrase: capture.map_or("the variable".into(), Capture::phrase),
            layout: capture
                .and_then(|capture| capture.variable.as_deref().or(capture.part.layout().map(AsRef::as_ref))),
            is_boxed: site.kind != Kind::Context || capture.is_some_and(|capture| capture.is_variable),
        }
    }

    fn cell(&self, id: &str) -> Cell {
        let hue = self.layout.map_or(Hue::Value, Layout::hue);
        cell(id, &self.label, hue).value(self.layout.map(type_name).unwrap_or_default())
    }

    /// Its cell as a capture by value, which a `weak` reference cannot be.
    fn copied(&self, id: &str) -> Cell {
        if self.is_weak() { self.cell(id).value("strong reference") } else { self.cell(id) }
    }

    /// A cell, put where the variable is in an object that holds nothing else.
    fn only_field(&self, cell: Cell) -> Cell {
        match self.layout.and_then(|layout| Some((layout.offset_after(OBJECT_HEADER), layout.exact_size()?)))
        {
            Some((offset, size)) => cell.at(offset).bytes(size).known(Known::Computed),
            None => cell.margin("+?").known(Known::Unknown),
        }
    }

    fn is_weak(&self) -> bool {
        self.layout.is_some_and(|layout| matches!(layout.shape, Shape::Reference(Referent::Weak)))
    }
}

/// Adds a cell to the frame, or to that of the modelled function beside it.
fn add_local(stage: &mut SceneBuilder, closure: &Closure, is_real: bool, local: Cell) {
    let (id, title) = if is_real { (FRAME, closure.maker.as_str()) } else { ("other", "The alternative") };
    let local = Cell { emphasis: Emphasis::Active, ..local };
    match stage.block_mut(id) {
        Some(frame) => frame.cells.push(local),
        None => {
            stage.block(id, "stack", title, [local]).known =
                if is_real { Known::Read } else { Known::Modelled }
        }
    }
}

/// Draws an object on the heap: that of a site, or else a modelled one.
fn show_object(
    stage: &mut SceneBuilder,
    id: &str,
    region: &str,
    title: &str,
    site: Option<&Site>,
    field: Cell,
) {
    let mut cells = header(id, site.map(|site| site.metadata.address));
    let others = site.map_or(0, |site| site.captures().len().saturating_sub(1));
    cells.push(field);
    cells.extend((others > 0).then(|| folded(format!("{id}.rest"), others, "capture", Hue::Value)));
    let block = stage.block(id, region, title, cells);
    block.emphasis = Emphasis::Active;
    match site {
        Some(site) => block.note = site.size().to_string(),
        None => block.known = Known::Modelled,
    }
    stage.count(ALLOCATIONS, 1);
}

fn in_box(
    stage: &mut SceneBuilder,
    closure: &Closure,
    variable: &Variable<'_>,
    site: Option<&Site>,
    holder: Option<&Site>,
) {
    let (is_real, what) = (variable.is_boxed, &variable.phrase);
    add_local(stage, closure, is_real, cell("shared.local", &variable.label, Hue::Reference).value("box"));
    show_object(stage, BOX, "shared", "Box", site, variable.only_field(variable.cell(BOXED)));
    stage.point("shared.local", BOX);
    let size = site
        .and_then(|site| site.allocated_bytes)
        .map(|bytes| format!(" of {}", format::counted(bytes, "byte")));
    let size = size.unwrap_or_default();
    stage.step("box", match is_real {
        true if site.is_some_and(|site| site.kind == Kind::Either) => format!("This site puts {what} in an object{size}. Suppose that it is the box of a captured `var`."),
        true if variable.is_weak() => format!("A `weak` capture can turn nil at any time, so an escaping closure keeps it in a box{size} on the heap."),
        true => capitalized(format!("{what} can change after an escaping closure captures it, so it lives in a box{size} on the heap.")),
        false => format!("If {what} were a `var` that changed after the capture, it would have to live in a box on the heap."),
    });

    add_local(stage, closure, is_real, cell("shared.first", "closure", Hue::Reference).value("context"));
    stage.set("box.count", "2");
    if holder.is_some() {
        let pointer = cell("holder.box", &variable.label, Hue::Reference).value("box").bytes(WORD);
        show_object(stage, "holder", "shared", "Context", holder, pointer);
        stage.point("shared.first", "holder");
        stage.point("holder.box", BOX);
        stage.step(
            "capture",
            "The closure’s context, a second allocation, holds a pointer to the box and not the value.",
        );
    } else {
        stage.point("shared.first", BOX);
        stage.step(
            "capture",
            "A closure retains the box. If it captures nothing else, the box itself is its context.",
        );
    }

    let second =
        cell("shared.second", "another closure", Hue::Reference).value("context").known(Known::Modelled);
    add_local(stage, closure, is_real, second);
    stage.point("shared.second", BOX);
    stage.set("box.count", "3");
    stage.step("share", "Any other closure that captures the variable gets the same box.");

    stage.set(BOXED, if variable.is_weak() { "nil" } else { "changed" });
    stage.step("mutate", match variable.is_weak() {
        true => "When the object is freed, everything that holds the box finds nil there.",
        false => "A write through any of them is seen by all, so accesses may be checked for exclusivity at run time.",
    });

    stage.unpoint("shared.local");
    stage.fade("shared.local");
    stage.set("box.count", "2");
    stage.step("outlive", "The variable’s scope ends, but the box lives for as long as a closure holds it.");
}

fn by_value(stage: &mut SceneBuilder, closure: &Closure, variable: &Variable<'_>, site: Option<&Site>) {
    let (is_real, what) = (site.is_some(), &variable.phrase);
    add_local(stage, closure, is_real, variable.copied("copied.local"));
    stage.step(
        "local",
        match is_real {
            true => capitalized(format!(
                "{what} does not change after the capture, so even as a `var` it needs no box."
            )),
            false if variable.is_weak() => {
                "A strong reference that does not change after the capture would need no box.".into()
            }
            false => {
                format!("If {what} never changed after the capture, it would need no box, even as a `var`.")
            }
        },
    );

    let is_alone =
        site.is_none_or(|site| site.context.as_ref().is_some_and(|context| context.only_capture().is_some()));
    let field = variable.copied("copy.value");
    let field = if is_alone { variable.only_field(field) } else { field };
    show_object(stage, "copy", "copied", "Context", site, field);
    add_local(stage, closure, is_real, cell("copied.closure", "closure", Hue::Reference).value("context"));
    stage.point("copied.closure", "copy");
    stage.transfer("copied.local", "copy.value");
    stage.step(
        "by-value",
        match variable.layout.map(|layout| &layout.shape) {
            Some(Shape::Reference(Referent::Weak | Referent::Object)) if !is_real => "The context gets a copy of the reference. If one Swift object is all that is captured, it is the context itself.",
            _ => "The closure’s context gets a copy of its own, which nothing shares and no check guards.",
        },
    );
}

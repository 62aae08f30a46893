//! An escaping closure's context: allocated on the heap, filled, outliving its frame, and freed.

use swiftscope_model::{Hue, Known, RegionKind, Scene, format};

use super::closure::{
    ALLOCATIONS, CODE, CONTEXT, COUNT, Capture, Closure, RETAINS, capitalized, function_value, slot,
};
use crate::analysis::closures::{Fate, Kind, Site};
use crate::analysis::layout::{Content, Referent};
use crate::scene::{CellExt, SceneBuilder, cell};

const FRAME: &str = "frame";
const VALUE: &str = "value";

pub(super) fn scene(closure: &Closure, site: &Site) -> Scene {
    let mut stage = SceneBuilder::new(format!("An escaping closure in {}", closure.maker));
    let mut note = "The size and the captures are read from the binary. Reference counts are modelled: the \
        optimizer may hand a reference over in place of a retain and a release."
        .to_owned();
    if site.kind == Kind::Either {
        note += " The code does not show whether this object is a context or a box.";
    }
    stage.note(note);
    stage.region("stack", RegionKind::Stack, "Stack", 0);
    stage.region("binary", RegionKind::Binary, "Binary", 0);
    stage.region("heap", RegionKind::Heap, "Heap", 1);
    if closure.captures.iter().any(|capture| capture.target.is_some()) {
        stage.region("kept", RegionKind::Heap, "What it refers to", 2);
    }
    stage.count(ALLOCATIONS, 0);
    stage.count(RETAINS, 0);

    show_frame(&mut stage, closure, site);
    allocate(&mut stage, closure, site);
    for (index, capture) in closure.captures.iter().enumerate() {
        copy(&mut stage, index, capture);
    }
    if let (count @ 1.., retains) = closure.folded {
        stage.touch(&format!("{CONTEXT}.rest"));
        stage.count(RETAINS, retains);
        let rest = format::counted(count as u64, "more capture");
        let retains = match retains {
            0 => "no known reference to retain".into(),
            _ => format!("at most {}", format::counted(retains, "retain")),
        };
        stage.step("capture", format!("The same goes for {rest}, with {retains}."));
    }
    escape(&mut stage, closure);
    free(&mut stage, closure, site);
    stage.finish()
}

fn target_id(index: usize) -> String {
    format!("kept{index}")
}

fn targets(closure: &Closure) -> impl Iterator<Item = usize> {
    closure
        .captures
        .iter()
        .enumerate()
        .filter(|(_, capture)| capture.target.is_some())
        .map(|(index, _)| index)
}

fn show_frame(stage: &mut SceneBuilder, closure: &Closure, site: &Site) {
    let locals = closure.captures.iter().enumerate().map(|(index, capture)| capture.cell(slot(FRAME, index)));
    let mut cells: Vec<_> = locals.chain(closure.rest(FRAME)).collect();
    if cells.is_empty() {
        cells.push(cell("frame.locals", "locals", Hue::Value).known(Known::Modelled));
    }
    stage.block(FRAME, "stack", &closure.maker, cells);
    closure.show_code(stage, "binary");
    for (index, capture) in closure.captures.iter().enumerate() {
        if let Some(target) = &capture.target {
            target.show(stage, &target_id(index), "kept", false);
        }
    }
    let supposed = if site.kind == Kind::Either { "Suppose that " } else { "" };
    let used = match (&site.context, site.captures().len()) {
        (None, _) => "values that no descriptor lists".into(),
        (_, 0) => "only its generic arguments".into(),
        (_, 1) => "one of its values".into(),
        (_, count) => format!("{} of its values", format::count(count as u64)),
    };
    stage.step(
        "frame",
        format!("{supposed}`{}` makes a closure that uses {used} and may outlive the call.", closure.maker),
    );
}

fn allocate(stage: &mut SceneBuilder, closure: &Closure, site: &Site) {
    closure.show_context(stage, site, "heap", false);
    stage.count(ALLOCATIONS, 1);
    let size = match (site.size().known, site.size().value) {
        (Known::Unknown, _) | (_, None) => "room of a size worked out at run time".into(),
        (_, Some(bytes)) => format::counted(bytes, "byte"),
    };
    stage.step(
        "allocate",
        format!(
            "So at {} it gets {size} from `swift_allocObject`: a context, which starts like any object.",
            site.address
        ),
    );

    let Some(bindings) = site.context.as_ref().map(|context| context.bindings).filter(|count| *count > 0)
    else {
        return;
    };
    for (index, part) in site.parts().iter().enumerate() {
        if matches!(part.content, Content::Metadata) {
            stage.touch(&format!("{CONTEXT}.part{index}"));
        }
    }
    let words = format::counted(bindings.into(), "word");
    stage.step(
        "bindings",
        format!("The closure is generic, so it first saves {words} of type metadata and witness tables."),
    );
}

fn copy(stage: &mut SceneBuilder, index: usize, capture: &Capture) {
    stage.transfer(&slot(FRAME, index), &slot(CONTEXT, index));
    let place =
        capture.part.offset.map_or("an offset set at run time".into(), |offset| format!("offset {offset}"));
    let what = capture.phrase();
    let Some(target) = &capture.target else {
        let caption = match capture.part.size {
            None => format!("{what} is copied to {place}. The binary does not give its size."),
            Some(0) => format!("{what} takes no room."),
            Some(size) => format!(
                "{what} is copied to {place}: {}, with nothing to retain.",
                format::counted(size, "byte")
            ),
        };
        return stage.step("capture", capitalized(caption));
    };
    stage.point(&slot(CONTEXT, index), &target_id(index));
    stage.set(&format!("{}.count", target_id(index)), "2");
    stage.count(RETAINS, capture.retains());
    let caption = match (capture.retains(), target.referent) {
        _ if capture.is_variable => {
            format!("{what} lives in a box, so the context holds a retained pointer to that, at {place}.")
        }
        (_, Referent::Unowned | Referent::Weak) => {
            format!("{what} is copied to {place}, which does not keep the object alive.")
        }
        (1, Referent::Text) => format!(
            "{what} is copied to {place}, which retains its storage, unless the string is short or a literal."
        ),
        (1, _) if target.is_conditional => {
            format!("{what} is copied to {place}, which retains its {}, if it has one.", target.noun())
        }
        (1, _) => format!("{what} is copied to {place}, which retains its {}.", target.noun()),
        (count, _) => {
            format!("{what} is copied to {place}, which retains up to {count} references. One is drawn.")
        }
    };
    stage.step("retain", capitalized(caption));
}

fn escape(stage: &mut SceneBuilder, closure: &Closure) {
    stage.block(VALUE, "stack", "Function value", function_value(VALUE));
    stage.touch(VALUE);
    stage.point("value.code", CODE);
    stage.point("value.context", CONTEXT);
    let code = if closure.is_async { "the record of its async code" } else { "its code" };
    stage.step(
        "pair",
        format!("The closure is now a value of two words: a pointer to {code}, and one to the context."),
    );

    stage.remove(FRAME);
    for index in targets(closure) {
        stage.set(&format!("{}.count", target_id(index)), "1");
    }
    let how = match (closure.fate, &closure.receiver) {
        (Some(Fate::Returned), _) => "The function returns that value".into(),
        (Some(Fate::Passed(_)), Some(receiver)) => format!("`{receiver}` gets that value and may keep it"),
        (Some(Fate::Passed(_)), None) => "Another function gets that value and may keep it".into(),
        _ => "That value can be stored anywhere".into(),
    };
    stage.step("outlive", format!("{how}. The frame goes, but the context and what it retains live on."));

    closure.show_call(stage, "stack");
    stage.point("run.context", CONTEXT);
    (0..closure.captures.len()).for_each(|index| stage.touch(&slot(CONTEXT, index)));
    stage.step(
        "call",
        format!(
            "A call, however much later, passes the context in `{}`, and the code finds its captures there.",
            closure.register
        ),
    );
}

fn free(stage: &mut SceneBuilder, closure: &Closure, site: &Site) {
    stage.remove("run");
    stage.remove(VALUE);
    stage.set(COUNT, "0");
    stage.fade(CONTEXT);
    for index in targets(closure) {
        stage.unpoint(&slot(CONTEXT, index));
        stage.set(&format!("{}.count", target_id(index)), "0");
        stage.fade(&target_id(index));
    }
    let releases =
        if targets(closure).next().is_some() { "releases the captures and frees it" } else { "frees it" };
    let destructor = site.metadata.destructor;
    stage.step(
        "release",
        format!("When the last copy of the value goes, the context’s destructor at {destructor} {releases}."),
    );
}

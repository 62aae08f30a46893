//! An escaping closure's context: allocated on the heap, filled, outliving its frame, and freed.

use swiftscope_model::{Hue, Known, RegionKind, format};

use super::closure::{Capture, Closure};
use crate::analysis::closures::{Kind, Site, ValueUse};
use crate::analysis::layout::{Content, OBJECT_HEADER, Referent};
use crate::scene::parts::{ALLOCATIONS, RETAINS, row};
use crate::scene::{SceneBuilder, block, bytes, cell};

pub(super) fn play(stage: &mut SceneBuilder, closure: &Closure, site: &Site) {
    stage.title(format!("An escaping closure in {}", closure.maker));
    stage.note(
        "Counts are modelled: the optimizer may hand a reference over in place of a retain and a release.",
    );
    if site.kind == Kind::Either {
        stage.note("The code does not show whether this object is a context or a box.");
    }
    closure.begin(stage.region("stack", RegionKind::Stack, "Stack", 0), 0);
    stage.region("heap", RegionKind::Heap, "Heap", 1);
    let captures = || closure.captures.iter().enumerate();
    let referents: Vec<_> =
        captures().filter_map(|(index, it)| Some((index, it.referent.as_ref()?))).collect();
    if !referents.is_empty() {
        stage.region("kept", RegionKind::Heap, "What it refers to", 2);
    }
    referents.iter().for_each(|(index, it)| _ = stage.show("kept", it.block(&row("kept", index), false)));
    show_frame(stage, closure, site);
    allocate(stage, closure, site);
    captures().for_each(|(index, capture)| copy(stage, index, capture));
    if let (count @ 1.., retains) = closure.folded {
        stage.touch("context.rest").count(RETAINS, retains);
        let retains = match retains {
            0 => "no known reference to retain".into(),
            _ => format!("at most {}", format::counted(retains, "retain")),
        };
        let rest = format::counted(count as u64, "more capture");
        step!(stage, "capture" => "The same goes for {rest}, with {retains}.");
    }

    closure.show_value(stage, "stack", "value", "Function value");
    let code = if closure.is_async { "the record of its async code" } else { "its code" };
    step!(stage, "pair" => "The closure is now a value of two words: a pointer to {code}, and one to the \
        context.");

    referents.iter().for_each(|(index, _)| _ = stage.set(&format!("kept.{index}.count"), "1"));
    let how = match (closure.value_use, &closure.receiver) {
        (Some(ValueUse::Returned), _) => "The function returns that value".into(),
        (Some(ValueUse::Passed(_)), Some(receiver)) => {
            format!("`{receiver}` gets that value and may keep it")
        }
        (Some(ValueUse::Passed(_)), None) => "Another function gets that value and may keep it".into(),
        _ => "That value can be stored anywhere".into(),
    };
    step!(stage.remove("frame"), "outlive" => "{how}. The frame goes, but the context and what it retains \
        live on.");

    closure.show_call(stage, "stack").point("run.context", "context");
    captures().for_each(|(index, _)| _ = stage.touch(&row("context", index)));
    step!(stage, "call" => "A call, however much later, passes the context in `{}`, and the code finds its \
        captures there.", closure.register);

    stage.remove("run").remove("value").set("context.count", "0").fade("context");
    for (index, _) in &referents {
        stage
            .unpoint(&row("context", index))
            .set(&format!("kept.{index}.count"), "0")
            .fade(&row("kept", index));
    }
    let releases = if referents.is_empty() { "" } else { "releases the captures and " };
    step!(stage, "release" => "When the last copy of the value goes, the context’s destructor at {} \
        {releases}frees it.", site.metadata.destructor);
}

fn show_frame(stage: &mut SceneBuilder, closure: &Closure, site: &Site) {
    let locals = closure.captures.iter().enumerate().map(|(index, capture)| capture.cell(index));
    let unnamed = closure.captures.is_empty().then(|| cell("locals", "locals", Hue::Value));
    let frame = block("frame", &closure.maker, Known::Modelled);
    stage.place("stack", frame.cells(locals).cells(closure.rest()).cells(unnamed));
    let supposed = if site.kind == Kind::Either { "Suppose that " } else { "" };
    let used = match (&site.context, site.captures().len()) {
        (None, _) => "values that no descriptor lists".into(),
        (_, 0) => "only its generic arguments".into(),
        (_, 1) => "one of its values".into(),
        (_, count) => format!("{} of its values", format::count(count as u64)),
    };
    step!(stage, "frame" => "{supposed}`{}` makes a closure that uses {used} and may outlive the call.",
        closure.maker);
}

fn allocate(stage: &mut SceneBuilder, closure: &Closure, site: &Site) {
    stage.show("heap", closure.context(site, false)).count(ALLOCATIONS, 1);
    let size = site.size().value.filter(|_| site.size().known != Known::Unknown);
    let size = size.map_or("room of a size worked out at run time".into(), bytes);
    step!(stage, "allocate" => "So at {} it gets {size} from `swift_allocObject`: a context, which starts \
        like any object.", site.address);

    if let Some(bindings @ 1..) = site.context.as_ref().map(|context| context.bindings) {
        for (index, part) in site.parts().iter().enumerate() {
            if matches!(part.content, Content::Metadata) && part.offset.is_none_or(|at| at >= OBJECT_HEADER) {
                stage.touch(&format!("context.part{index}"));
            }
        }
        step!(stage, "bindings" => "The closure is generic, so it first saves {} of type metadata and \
            witness tables.", format::counted(bindings.into(), "word"));
    }
}

fn copy(stage: &mut SceneBuilder, index: usize, capture: &Capture) {
    stage.copy(&row("frame", index), &row("context", index));
    let (what, place) = (capture.phrase(), capture.place());
    let Some(referent) = &capture.referent else {
        return match capture.part.size {
            None => {
                step!(stage, "capture" => "{what} is copied to {place}. The binary does not give its size.")
            }
            Some(0) => step!(stage, "capture" => "{what} takes no room."),
            Some(size) => {
                step!(stage, "capture" => "{what} is copied to {place}: {}, with nothing to retain.",
                    bytes(size))
            }
        };
    };
    stage.point(&row("context", index), &row("kept", index)).set(&format!("kept.{index}.count"), "2");
    stage.count(RETAINS, capture.retains());
    let effect = match (capture.retains(), referent.kind) {
        _ if capture.is_variable => {
            return step!(stage, "retain" => "{what} lives in a box, so the context holds a retained pointer \
                to that, at {place}.");
        }
        (_, Referent::Unowned | Referent::Weak) => "does not keep the object alive".into(),
        (1, Referent::Text) => "retains its storage, unless the string is short or a literal".into(),
        (1, _) if referent.is_conditional => format!("retains its {}, if it has one", referent.noun()),
        (1, _) => format!("retains its {}", referent.noun()),
        (count, _) => format!("retains up to {count} references. One is drawn"),
    };
    step!(stage, "retain" => "{what} is copied to {place}, which {effect}.");
}

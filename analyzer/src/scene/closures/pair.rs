//! A function value as a pair of pointers, whose second is a context, one captured reference, or null.

use swiftscope_model::{Emphasis, Hue, Known, RegionKind, Scene};

use super::closure::{ALLOCATIONS, CODE, CONTEXT, COUNT, Closure, RETAINS, function_value, header, slot};
use crate::analysis::closures::Site;
use crate::analysis::layout::{OBJECT_HEADER, Referent};
use crate::scene::values::short;
use crate::scene::{CellExt, SceneBuilder, cell};

const VALUE: &str = "value";
const SECOND: &str = "value.context";

/// What the second word of a function value is.
#[derive(Clone, Copy)]
pub(super) enum Second<'a> {
    Context(&'a Site),
    Reference,
    Null,
}

pub(super) fn scene(closure: &Closure, second: Second<'_>) -> Scene {
    let (title, imagined) = match second {
        Second::Context(_) => ("A function value", ""),
        Second::Reference => ("One reference as the context", "captured only one object"),
        Second::Null => ("A closure without a context", "captured nothing"),
    };
    let mut stage = SceneBuilder::new(match closure.site {
        Some(_) => format!("{title} in {}", closure.maker),
        None => format!("If the closure in {} {imagined}", closure.maker),
    });
    stage.note(match closure.site {
        Some(site) => format!("The closure is made at {site}. Reference counts are modelled."),
        None => {
            format!("Modelled: what this closure would be if it {imagined}. Such a closure leaves no record.")
        }
    });
    stage.region("binary", RegionKind::Binary, "Binary", 0);
    stage.region("stack", RegionKind::Stack, "Stack", 1);
    stage.region(
        "heap",
        RegionKind::Heap,
        if matches!(second, Second::Null) { "Heap: not used" } else { "Heap" },
        2,
    );
    stage.count(ALLOCATIONS, 0);
    stage.count(RETAINS, 0);

    let value = stage.block(VALUE, "stack", "Function value", function_value(VALUE));
    (value.note, value.emphasis) = ("16 B".into(), Emphasis::Active);
    closure.show_code(&mut stage, "binary");
    if let Second::Reference = second {
        show_object(&mut stage, closure);
    }
    stage.step("value", "Whatever a closure captures, a value of function type is two words.");

    stage.point("value.code", CODE);
    stage.touch("value.code");
    stage.step(
        "code",
        match &closure.code {
            Some((address, _)) if closure.is_async => format!(
                "This closure is async, so the first points at a record: the size of its async context, and its code, at {address}."
            ),
            Some((address, _)) => format!(
                "The first points at the code, at {address}, which every instance of this closure shares."
            ),
            None => "The first points at the code, which every instance of this closure shares.".into(),
        },
    );

    match second {
        Second::Context(site) => with_context(&mut stage, closure, site),
        Second::Reference => with_reference(&mut stage, closure),
        Second::Null => with_null(&mut stage, closure),
    }
    stage.finish()
}

fn with_context(stage: &mut SceneBuilder, closure: &Closure, site: &Site) {
    closure.show_context(stage, site, "heap", true);
    stage.point(SECOND, CONTEXT);
    stage.touch(SECOND);
    stage.count(ALLOCATIONS, 1);
    stage.step("context", "The second points at the context, which holds what this instance captured.");

    call(stage, closure, "A call jumps to the code and passes the second word in");
    if let Some(capture) = closure.captures.first() {
        stage.touch(&slot(CONTEXT, 0));
        let place = capture
            .part
            .offset
            .map_or("an offset that it works out".into(), |offset| format!("offset {offset}"));
        stage.step(
            "load",
            format!(
                "The caller need not know the context’s layout: the code finds {} at {place}.",
                capture.phrase()
            ),
        );
    }

    stage.remove("run");
    stage.block("copy", "stack", "A copy", function_value("copy")).emphasis = Emphasis::Active;
    stage.point("copy.code", CODE);
    stage.point("copy.context", CONTEXT);
    stage.set(COUNT, "2");
    stage.count(RETAINS, 1);
    stage.step(
        "copy",
        "Copying the value copies two words and retains the context, however much is captured.",
    );
}

/// The object takes the place of the context, and so its id.
fn show_object(stage: &mut SceneBuilder, closure: &Closure) {
    let objects = closure.captures.iter().filter_map(|capture| capture.target.as_ref());
    let class = objects
        .filter(|target| target.referent == Referent::Object)
        .find_map(|target| target.contents.as_ref());
    let variable =
        closure.captures.first().filter(|_| closure.site.is_some()).and_then(|capture| capture.name.as_ref());
    let title =
        class.map(|class| short(&class.name)).or(variable.cloned()).unwrap_or("The captured object".into());
    let fields = cell("context.fields", "fields", Hue::Value).at(OBJECT_HEADER).known(Known::Modelled);
    stage.block(CONTEXT, "heap", title, header(CONTEXT, None).into_iter().chain([fields])).known =
        Known::Modelled;
}

fn with_reference(stage: &mut SceneBuilder, closure: &Closure) {
    stage.point(SECOND, CONTEXT);
    stage.touch(SECOND);
    stage.set(COUNT, "2");
    stage.count(RETAINS, 1);
    stage.step(
        "context",
        match closure.site {
            Some(_) => "It captures just one Swift object, so that object serves as the context: one retain, no allocation.",
            None => "If it captured just one Swift object, that would serve as the context: one retain, no allocation.",
        },
    );
    call(stage, closure, "The caller cannot tell, and need not: the code gets the object itself in");
}

fn with_null(stage: &mut SceneBuilder, closure: &Closure) {
    stage.set(SECOND, "null");
    stage.step(
        "context",
        match closure.site {
            Some(_) => "It captures nothing, so the second word is null: nothing is allocated or retained.",
            None => {
                "If it captured nothing, the second word would be null, with nothing to allocate or retain."
            }
        },
    );
    closure.show_call(stage, "stack");
    stage.transfer(SECOND, "run.context");
    stage.step(
        "call",
        format!("A call still passes that word in `{}`, and the code ignores it.", closure.register),
    );
}

fn call(stage: &mut SceneBuilder, closure: &Closure, caption: &str) {
    closure.show_call(stage, "stack");
    stage.point("run.context", CONTEXT);
    stage.step("call", format!("{caption} `{}`, as a method gets `self`.", closure.register));
}

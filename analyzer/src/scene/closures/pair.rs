//! A function value as a pair of pointers, whose second is one captured reference, or null.

use swiftscope_model::{Hue, RegionKind, format};

use super::closure::Closure;
use crate::analysis::layout::{OBJECT_HEADER, Referent, WORD};
use crate::scene::parts::{self, RETAINS};
use crate::scene::{BlockDraft, SceneBuilder, cell};

/// What the second word of a function value is.
#[derive(Clone, Copy)]
pub(super) enum Context {
    Reference,
    Null,
}

pub(super) fn play(stage: &mut SceneBuilder, closure: &Closure, context: Context) {
    let (title, heap) = match context {
        Context::Reference => ("One reference as the context", "Heap"),
        Context::Null => ("A closure without a context", "Heap: not used"),
    };
    let Closure { maker, register, site, .. } = closure;
    stage.title(format!("{title} in {maker}"));
    stage.note(&format!("The closure is made at {site}. Reference counts are modelled."));
    closure.begin(stage, 0);
    stage.region("stack", RegionKind::Stack, "Stack", 1).region("heap", RegionKind::Heap, heap, 2);
    stage.show("stack", parts::function_value("value", "Function value").note(format::bytes(2 * WORD)));
    if let Context::Reference = context {
        stage.place("heap", captured_object(closure));
    }
    stage.step("value", "Whatever a closure captures, a value of function type is two words.");

    stage.point("value.code", "code.entry").touch("value.code");
    let at = closure.code.as_ref().map(|(address, _)| format!(", at {address}")).unwrap_or_default();
    match closure.is_async {
        true => {
            step!(stage, "code" => "This closure is async, so the first points at a record: the size of its \
                async context, and its code{at}.")
        }
        false => {
            step!(stage, "code" => "The first points at the code{at}, which every instance of this closure \
                shares.")
        }
    }

    match context {
        Context::Reference => {
            stage.point("value.context", "context").touch("value.context").set("context.count", "2");
            step!(stage.count(RETAINS, 1), "context" => "It captures just one Swift object, so that object \
                serves as the context: one retain, no allocation.");
            closure.show_call(stage, "stack").point("run.context", "context");
            step!(stage, "call" => "The caller cannot tell, and need not: the code gets the object itself in \
                `{register}`, as a method gets `self`.");
        }
        Context::Null => {
            let caption =
                "It captures nothing, so the second word is null: nothing is allocated or retained.";
            stage.set("value.context", "null").step("context", caption);
            closure.show_call(stage, "stack").set("run.context", "null");
            step!(stage, "call" => "A call still passes that word in `{register}`, and the code ignores it.");
        }
    }
}

/// The object takes the place of the context, and so its id.
fn captured_object(closure: &Closure) -> BlockDraft {
    let referents = closure.captures.iter().filter_map(|capture| capture.referent.as_ref());
    let class = referents.filter(|it| it.kind == Referent::Object).find_map(|it| it.contents.as_ref());
    let variable = closure.captures.first().and_then(|capture| capture.name.as_deref());
    let title = class.map(|class| &*class.name).or(variable).unwrap_or("The captured object");
    parts::object("context", title, None).cell(cell("fields", "fields", Hue::Value).at(OBJECT_HEADER))
}

//! A function value as a pair of pointers, whose second is a context, one captured reference, or null.

use swiftscope_model::{Hue, RegionKind, format};

use super::closure::Closure;
use crate::analysis::closures::Site;
use crate::analysis::layout::{OBJECT_HEADER, Referent, WORD};
use crate::scene::parts::{self, ALLOCATIONS, RETAINS};
use crate::scene::{BlockDraft, SceneBuilder, cell};

/// What the second word of a function value is.
#[derive(Clone, Copy)]
pub(super) enum Context<'a> {
    Allocated(&'a Site),
    Reference,
    Null,
}

pub(super) fn play(stage: &mut SceneBuilder, closure: &Closure, context: Context<'_>) {
    let (title, imagined, heap) = match context {
        Context::Allocated(_) => ("A function value", "", "Heap"),
        Context::Reference => ("One reference as the context", "captured only one object", "Heap"),
        Context::Null => ("A closure without a context", "captured nothing", "Heap: not used"),
    };
    let Closure { maker, register, .. } = closure;
    if let Some(site) = closure.site {
        stage.title(format!("{title} in {maker}"));
        stage.note(&format!("The closure is made at {site}. Reference counts are modelled."));
    } else {
        stage.title(format!("If the closure in {maker} {imagined}"));
        stage.note(&format!(
            "Modelled: what this closure would be if it {imagined}. Such a closure leaves no record."
        ));
    }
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

    let either = |real: &'static str, imagined| if closure.site.is_some() { real } else { imagined };
    match context {
        Context::Allocated(site) => allocated(stage, closure, site),
        Context::Reference => {
            stage.point("value.context", "context").touch("value.context").set("context.count", "2");
            let serves = either(
                "It captures just one Swift object, so that object serves",
                "If it captured just one Swift object, that would serve",
            );
            step!(stage.count(RETAINS, 1), "context" => "{serves} as the context: one retain, no \
                allocation.");
            call(stage, closure, "The caller cannot tell, and need not: the code gets the object itself in");
        }
        Context::Null => {
            let caption = either(
                "It captures nothing, so the second word is null: nothing is allocated or retained.",
                "If it captured nothing, the second word would be null, with nothing to allocate or retain.",
            );
            stage.set("value.context", "null").step("context", caption);
            closure.show_call(stage, "stack").set("run.context", "null");
            step!(stage, "call" => "A call still passes that word in `{register}`, and the code ignores it.");
        }
    }
}

fn allocated(stage: &mut SceneBuilder, closure: &Closure, site: &Site) {
    stage.show("heap", closure.context(site, true)).count(ALLOCATIONS, 1);
    stage.point("value.context", "context").touch("value.context");
    stage.step("context", "The second points at the context, which holds what this instance captured.");

    call(stage, closure, "A call jumps to the code and passes the second word in");
    if let Some(capture) = closure.captures.first() {
        step!(stage.touch("context.0"), "load" => "The caller need not know the context’s layout: the code \
            finds {} at {}.", capture.phrase(), capture.place());
    }

    closure.show_value(stage.remove("run"), "stack", "copy", "A copy");
    stage.send("value.code", "copy.code").send("value.context", "copy.context");
    step!(stage.set("context.count", "2").count(RETAINS, 1), "copy" => "Copying the value copies two words \
        and retains the context, however much is captured.");
}

/// The object takes the place of the context, and so its id.
fn captured_object(closure: &Closure) -> BlockDraft {
    let referents = closure.captures.iter().filter_map(|capture| capture.referent.as_ref());
    let class = referents.filter(|it| it.kind == Referent::Object).find_map(|it| it.contents.as_ref());
    let variable = closure.site.and(closure.captures.first()).and_then(|capture| capture.name.as_deref());
    let title = class.map(|class| &*class.name).or(variable).unwrap_or("The captured object");
    parts::object("context", title, None).cell(cell("fields", "fields", Hue::Value).at(OBJECT_HEADER))
}

fn call(stage: &mut SceneBuilder, closure: &Closure, caption: &str) {
    closure.show_call(stage, "stack").point("run.context", "context");
    step!(stage, "call" => "{caption} `{}`, as a method gets `self`.", closure.register);
}

//! Closures: a function value, and each place where its context can be.

mod closure;
mod escaping;
mod pair;
mod stack;
mod variable;

use swiftscope_model::{Scene, SceneKey};

use self::closure::Closure;
use self::pair::Second;
use self::stack::Home;
use crate::Subject;
use crate::analysis::async_pointers;
use crate::analysis::closures::{Form, Kind, Site, Unallocated};
use crate::analysis::layout::Layouts;
use crate::image::Address;

/// The scenes of an allocation site, the best first.
pub(super) fn on_offer(site: &Site) -> Vec<SceneKey> {
    use SceneKey::{Box, Escaping, NoContext, NonEscaping, Pair, Reference};
    match site.kind {
        Kind::Context if site.captures().is_empty() => vec![Escaping, Pair, Reference, NoContext],
        Kind::Context => vec![Escaping, Pair, Box, NonEscaping, Reference, NoContext],
        Kind::Box => vec![Box, NonEscaping],
        Kind::Either => vec![Box, Escaping],
        Kind::Existential => Vec::new(),
    }
}

/// One of those scenes. `neighbours` are all the sites of the same function.
pub(super) async fn scene(
    subject: Subject<'_>,
    site: &Site,
    neighbours: &[Site],
    key: SceneKey,
) -> Option<Scene> {
    let layouts = Layouts::of(subject).await;
    let pointers = async_pointers::pointers(subject).await;
    let is_async = pointers.by_entry.iter().any(|pointer| Some(pointer.entry) == site.code);
    let closure = Closure { is_async, ..Closure::at(subject, site, &layouts) };
    Some(match key {
        SceneKey::Escaping => escaping::scene(&closure, site),
        SceneKey::Pair => pair::scene(&closure, Second::Context(site)),
        SceneKey::Box => variable::scene(&closure, site, neighbours),
        SceneKey::NonEscaping => {
            let bounds = subject.bounds().await;
            let is_in_task = subject.decoder(&bounds).is_async_code(site.function);
            stack::scene(&closure, if is_in_task { Home::ModelledSlab } else { Home::ModelledFrame })
        }
        SceneKey::Reference => pair::scene(&closure.imagined(), Second::Reference),
        _ => pair::scene(&closure.imagined(), Second::Null),
    })
}

/// The one scene of a closure that allocates nothing.
pub(super) fn unallocated_key(closure: &Unallocated) -> SceneKey {
    match closure.form {
        Form::Null => SceneKey::NoContext,
        Form::Reference => SceneKey::Reference,
        Form::Stack(_) => SceneKey::NonEscaping,
    }
}

/// That scene, for a closure that the function at `maker` makes.
pub fn unallocated_scene(subject: Subject<'_>, maker: Address, found: &Unallocated) -> Scene {
    let closure = Closure::unallocated(subject, maker, found);
    match found.form {
        Form::Null => pair::scene(&closure, Second::Null),
        Form::Reference => pair::scene(&closure, Second::Reference),
        Form::Stack(_) => stack::scene(&closure, Home::Frame),
    }
}

//! Closures: a function value, and each place where its context can be.

mod closure;
mod escaping;
mod pair;
mod stack;
mod variable;

use swiftscope_model::SceneKey;

use self::closure::Closure;
use self::pair::Context;
use super::SceneBuilder;
use crate::Subject;
use crate::analysis::closures::{Form, Kind, Site, Unallocated};
use crate::analysis::layout::Layouts;
use crate::analysis::{async_pointers, source};
use crate::image::Address;

/// The scenes of an allocation site, the best first.
pub(super) fn on_offer(site: &Site) -> Vec<SceneKey> {
    use SceneKey::{Box, Escaping};
    match site.kind {
        Kind::Context if site.captures().is_empty() => vec![Escaping],
        Kind::Context => vec![Escaping, Box],
        Kind::Box => vec![Box],
        Kind::Either => vec![Box, Escaping],
        Kind::Existential => Vec::new(),
    }
}

/// Plays one of those scenes. `neighbours` are all the sites of the same function.
pub(super) async fn play(
    stage: &mut SceneBuilder,
    subject: Subject<'_>,
    site: &Site,
    neighbours: &[Site],
    key: SceneKey,
) {
    let (layouts, pointers) = (Layouts::of(subject).await, async_pointers::pointers(subject).await);
    let is_async = pointers.by_entry.iter().any(|pointer| Some(pointer.entry) == site.code);
    let closure = Closure { is_async, ..Closure::at(subject, site, &layouts) };
    stage.mark_line(source::of_site(subject.binary, site.address));
    match key {
        SceneKey::Box => variable::play(stage, &closure, site, neighbours),
        _ => escaping::play(stage, &closure, site),
    }
}

/// The one scene of a closure that allocates nothing.
pub(super) fn unallocated_key(closure: &Unallocated) -> SceneKey {
    match closure.form {
        Form::Null => SceneKey::NoContext,
        Form::Reference => SceneKey::Reference,
        Form::Stack(_) => SceneKey::NonEscaping,
    }
}

/// Plays that scene, for a closure that the function at `maker` makes.
pub(super) fn play_unallocated(
    stage: &mut SceneBuilder,
    subject: Subject<'_>,
    maker: Address,
    found: &Unallocated,
) {
    let closure = Closure::unallocated(subject, maker, found);
    stage.mark_line(source::of_site(subject.binary, found.site));
    match found.form {
        Form::Null => pair::play(stage, &closure, Context::Null),
        Form::Reference => pair::play(stage, &closure, Context::Reference),
        Form::Stack(_) => stack::play(stage, &closure),
    }
}

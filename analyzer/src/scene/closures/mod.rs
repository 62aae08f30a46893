//! Closures: a function value, and each place where its context can be.

mod closure;
mod escaping;
mod pair;
mod stack;
mod variable;

use swiftscope_model::{Choice, Scene};

use self::closure::Closure;
use self::pair::Second;
use self::stack::Home;
use crate::Subject;
use crate::analysis::async_pointers;
use crate::analysis::closures::{Form, Kind, Site, Unallocated};
use crate::analysis::layout::Layouts;
use crate::image::Address;

/// A scene's key and label.
type Offer = (&'static str, &'static str);

const ESCAPING: Offer = ("escaping", "On the heap");
const PAIR: Offer = ("pair", "Two pointers");
const VARIABLE: Offer = ("box", "Box or copy");
const NON_ESCAPING: Offer = ("non-escaping", "On the stack");
const REFERENCE: Offer = ("reference", "One reference");
const NO_CONTEXT: Offer = ("no-context", "No context");

fn choice((key, label): Offer) -> Choice {
    Choice::new(key, label)
}

fn offers(site: &Site) -> &'static [Offer] {
    match site.kind {
        Kind::Context if site.captures().is_empty() => &[ESCAPING, PAIR, REFERENCE, NO_CONTEXT],
        Kind::Context => &[ESCAPING, PAIR, VARIABLE, NON_ESCAPING, REFERENCE, NO_CONTEXT],
        Kind::Box => &[VARIABLE, NON_ESCAPING],
        Kind::Either => &[VARIABLE, ESCAPING],
        Kind::Existential => &[],
    }
}

/// The scenes of an allocation site, the best first.
pub fn on_offer(site: &Site) -> Vec<Choice> {
    offers(site).iter().copied().map(choice).collect()
}

/// The scene with that key, or the first. `neighbours` are all the sites of the same function.
pub async fn scene(
    subject: Subject<'_>,
    site: &Site,
    neighbours: &[Site],
    key: Option<&str>,
) -> Option<Scene> {
    let offer = *offers(site).iter().find(|(own, _)| key.is_none_or(|key| key == *own))?;
    let layouts = Layouts::of(subject).await;
    let pointers = async_pointers::pointers(subject).await;
    let is_async = pointers.by_entry.iter().any(|pointer| Some(pointer.entry) == site.code);
    let closure = Closure { is_async, ..Closure::at(subject, site, &layouts) };
    Some(match offer {
        ESCAPING => escaping::scene(&closure, site),
        PAIR => pair::scene(&closure, Second::Context(site)),
        VARIABLE => variable::scene(&closure, site, neighbours),
        NON_ESCAPING => {
            let bounds = subject.bounds().await;
            let is_in_task = subject.decoder(&bounds).is_async_code(site.function);
            stack::scene(&closure, if is_in_task { Home::ModelledSlab } else { Home::ModelledFrame })
        }
        REFERENCE => pair::scene(&closure.imagined(), Second::Reference),
        _ => pair::scene(&closure.imagined(), Second::Null),
    })
}

/// The scene of a closure that allocates nothing, as a choice among its function's scenes.
pub fn unallocated_choice(closure: &Unallocated) -> Choice {
    let (key, label) = match closure.form {
        Form::Null => NO_CONTEXT,
        Form::Reference => REFERENCE,
        Form::Stack(_) => NON_ESCAPING,
    };
    Choice::new(key, format!("Closure: {}", label.to_lowercase()))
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

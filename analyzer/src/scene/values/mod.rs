//! The animations of one type: where its bytes are, what a copy costs, and what `any P` does with it.

mod array;
mod chosen;
mod copy;
mod existential;
mod heap;
mod memory;
mod rows;
mod run_time;

use swiftscope_model::{Choice, Options, Scene};

pub use chosen::Chosen;
pub(super) use chosen::short;
pub(super) use heap::Target;

struct Animation {
    key: &'static str,
    label: &'static str,
    suits: fn(&Chosen<'_>) -> bool,
    make: fn(&Chosen<'_>, &Options) -> Scene,
}

const ANIMATIONS: [Animation; 5] = [
    Animation { key: "memory", label: "In memory", suits: memory::suits, make: memory::scene },
    Animation { key: "copy", label: "Copy and borrow", suits: copy::suits, make: copy::scene },
    Animation {
        key: "existential",
        label: "Existential",
        suits: existential::suits,
        make: existential::scene,
    },
    Animation { key: "array", label: "In an array", suits: array::suits, make: array::scene },
    Animation { key: "runtime", label: "Run-time size", suits: run_time::suits, make: run_time::scene },
];

/// The scenes that make sense for a type.
pub fn on_offer(chosen: &Chosen<'_>) -> Vec<Choice> {
    let suited = ANIMATIONS.iter().filter(|animation| (animation.suits)(chosen));
    suited.map(|animation| Choice::new(animation.key, animation.label)).collect()
}

/// The scene with that key, or the first; none if it is not on offer.
pub fn scene(chosen: &Chosen<'_>, key: Option<&str>, options: &Options) -> Option<Scene> {
    let mut named = ANIMATIONS.iter().filter(|animation| key.is_none_or(|key| key == animation.key));
    named.find(|animation| (animation.suits)(chosen)).map(|animation| (animation.make)(chosen, options))
}

//! The animations of one type: where its bytes are, what a copy costs, and what `any P` does with it.

mod array;
mod chosen;
mod copy;
mod existential;
mod heap;
mod memory;
mod rows;
mod run_time;

use swiftscope_model::{Options, Scene, SceneKey};

pub use chosen::Chosen;
pub(super) use chosen::short;
pub(super) use heap::Target;

/// The scenes that suit a type.
pub(super) fn on_offer(chosen: &Chosen<'_>) -> Vec<SceneKey> {
    let scenes = [
        (SceneKey::Memory, memory::suits(chosen)),
        (SceneKey::Copy, copy::suits(chosen)),
        (SceneKey::Existential, existential::suits(chosen)),
        (SceneKey::Array, array::suits(chosen)),
        (SceneKey::Runtime, run_time::suits(chosen)),
    ];
    scenes.into_iter().filter_map(|(key, suits)| suits.then_some(key)).collect()
}

pub(super) fn scene(chosen: &Chosen<'_>, key: SceneKey, options: &Options) -> Option<Scene> {
    Some(match key {
        SceneKey::Memory => memory::scene(chosen, options),
        SceneKey::Copy => copy::scene(chosen, options),
        SceneKey::Existential => existential::scene(chosen, options),
        SceneKey::Array => array::scene(chosen, options),
        SceneKey::Runtime => run_time::scene(chosen, options),
        _ => return None,
    })
}

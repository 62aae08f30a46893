//! The animations of one type: where its bytes are, what a copy costs, and what `any P` does with it.

mod array;
mod chosen;
mod copy;
mod existential;
mod heap;
mod memory;
mod rows;
mod run_time;

pub use chosen::Chosen;
pub(super) use heap::HeapObject;
pub(super) use rows::parts_of;
use swiftscope_model::SceneKey;

use super::SceneBuilder;

/// The scenes that suit a type.
pub(super) fn on_offer(chosen: &Chosen<'_>) -> Vec<SceneKey> {
    let (value, has_values) = (chosen.value(), chosen.is_inhabited());
    let scenes = [
        (SceneKey::Memory, has_values),
        (SceneKey::Copy, has_values && value.size > 0),
        (SceneKey::Existential, has_values && value.copyable),
        (SceneKey::Array, has_values && value.copyable && value.unknown.is_none()),
        (SceneKey::Runtime, run_time::suits(chosen)),
    ];
    scenes.into_iter().filter_map(|(key, suits)| suits.then_some(key)).collect()
}

/// Plays one of those scenes.
pub(super) fn play(stage: &mut SceneBuilder, chosen: &Chosen<'_>, key: SceneKey) {
    if let Some(model) = chosen.summary.body().rests_on().filter(|_| key != SceneKey::Runtime) {
        stage.note(&format!("Its size is modelled: {model}."));
    }
    match key {
        SceneKey::Memory => memory::play(stage, chosen),
        SceneKey::Copy => copy::play(stage, chosen),
        SceneKey::Existential => existential::play(stage, chosen),
        SceneKey::Array => array::play(stage, chosen),
        _ => run_time::play(stage, chosen),
    }
}

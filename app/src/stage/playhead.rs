//! The moment on show, which runs after the step that is asked for.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::Scene;
use swiftscope_stage::seconds_into;

use crate::browser;

/// A position in a scene, counted in steps from 0.
#[derive(Clone, Copy)]
pub struct Playhead {
    /// Where it is. It lies between two steps while it moves.
    pub position: Memo<f64>,
    /// Where a drag holds it, if one does.
    pub held: RwSignal<Option<f64>>,
}

impl Playhead {
    /// One that plays the way to a neighbouring step, and jumps to any other.
    pub fn new(scene: Signal<Arc<Scene>>, step: Signal<usize>) -> Self {
        let (held, frame) = (RwSignal::new(None), Trigger::new());
        // The scene and the step that it was last after, and when it last moved.
        let last = StoredValue::new((Arc::<Scene>::default(), 0.0, None));
        let position = Memo::new(move |old: Option<&f64>| {
            frame.track();
            let (scene, goal, now) = (scene.get(), step.get() as f64, browser::now());
            let (last_scene, last_goal, since) = last.get_value();
            let is_near = Arc::ptr_eq(&scene, &last_scene) && (goal - last_goal).abs() <= 1.0;
            let from = old.filter(|_| is_near && !browser::reduced_motion()).map_or(goal, |old| *old);
            // A quick clicker leaves no queue.
            let from = from.clamp(goal - 1.0, goal + 1.0);
            let most = (now - since.unwrap_or(now - 1.0)).max(1.0)
                / 1000.0
                / seconds_into(&scene, from.max(goal).ceil() as usize);
            let position = held.get().unwrap_or(goal.clamp(from - most, from + most));
            last.set_value((scene, goal, (position != goal && held.get().is_none()).then_some(now)));
            position
        });
        Effect::new(move || {
            if position.get() != step.get() as f64
                && held.get().is_none()
                && let Ok(next) = request_animation_frame_with_handle(move || frame.notify())
            {
                on_cleanup(move || next.cancel());
            }
        });
        Self { position, held }
    }
}

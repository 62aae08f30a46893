//! How a call finds its code, load by load.

mod calls;
mod comparison;
mod ivars;
mod machine;
mod message_send;
mod parts;
mod send_loop;
mod static_call;
mod vtable_call;
mod witness_call;

use swiftscope_model::{Options, Scene, SceneKey};

pub use calls::Calls;
pub use message_send::message_label;
pub use parts::function_link;
use witness_call::Through;

use crate::analysis::dispatch::Vtable;

impl Calls<'_> {
    /// The scenes that make sense for the item, the best first.
    pub(super) fn on_offer(&self) -> Vec<SceneKey> {
        let vtable = self.class.and_then(|class| Vtable::read(self.subject, class).ok());
        let has_message = self.has_message();
        let offers = [
            (
                SceneKey::Vtable,
                vtable.is_some_and(|vtable| vtable.slots.iter().any(|slot| slot.code.is_live())),
            ),
            (SceneKey::Existential, !self.tables(Through::Existential).is_empty()),
            (SceneKey::Generic, !self.tables(Through::Generic).is_empty()),
            (SceneKey::Message, has_message),
            (SceneKey::Loop, has_message),
            (SceneKey::Ivars, ivars::Sliding::of(self).is_some()),
            (SceneKey::Static, !self.functions.is_empty()),
        ];
        let mut scenes: Vec<_> = offers.into_iter().filter_map(|(key, suits)| suits.then_some(key)).collect();
        scenes.extend((!scenes.is_empty()).then_some(SceneKey::Compare));
        scenes
    }

    /// The scene with that key, if the item has it.
    pub(super) async fn scene(self, key: SceneKey, options: &Options) -> Option<Scene> {
        match key {
            SceneKey::Static => static_call::scene(&self, options),
            SceneKey::Vtable => vtable_call::scene(&self, options),
            SceneKey::Existential => witness_call::existential(&self, options).await,
            SceneKey::Generic => witness_call::generic(&self, options).await,
            SceneKey::Message => message_send::scene(&self, options),
            SceneKey::Loop => send_loop::scene(&self, options),
            SceneKey::Ivars => ivars::scene(&self, options),
            SceneKey::Compare => Some(comparison::scene(&self.with_examples().await)),
            _ => None,
        }
    }
}

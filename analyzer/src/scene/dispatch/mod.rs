//! How a call finds its code, load by load.

mod assembly;
mod caller;
mod calls;
mod comparison;
mod ivars;
mod message_send;
mod send_loop;
mod site;
mod static_call;
mod vtable_call;
mod witness_call;

pub use caller::function_link;
pub use calls::Calls;
pub use message_send::message_label;
use swiftscope_model::SceneKey;
use witness_call::Caller;

use super::SceneBuilder;
use crate::{Error, Result};

impl Calls<'_> {
    /// The scenes that suit the item, the best first.
    pub(super) fn on_offer(&self) -> Vec<SceneKey> {
        let has_message = self.has_message();
        let offers = [
            (SceneKey::Vtable, self.has_live_slot()),
            (SceneKey::Existential, self.tables(Caller::Existential).next().is_some()),
            (SceneKey::Generic, self.tables(Caller::Generic).next().is_some()),
            (SceneKey::Message, has_message),
            (SceneKey::Loop, has_message),
            (SceneKey::Ivars, ivars::IvarLayout::of(self).is_some()),
            (SceneKey::Static, !self.functions.is_empty()),
        ];
        let mut scenes: Vec<_> = offers.into_iter().filter_map(|(key, suits)| suits.then_some(key)).collect();
        scenes.extend((!scenes.is_empty()).then_some(SceneKey::Compare));
        scenes
    }

    /// Plays one of those scenes.
    pub(super) async fn play(mut self, stage: &mut SceneBuilder, key: SceneKey) -> Result<()> {
        if !matches!(key, SceneKey::Loop | SceneKey::Ivars | SceneKey::Compare) {
            self.read_code(key != SceneKey::Static).await;
        }
        let played = match key {
            SceneKey::Static => static_call::play(stage, &self).await,
            SceneKey::Vtable => vtable_call::play(stage, &self),
            SceneKey::Existential => witness_call::existential(stage, &self).await,
            SceneKey::Generic => witness_call::generic(stage, &self).await,
            SceneKey::Message => message_send::play(stage, &self),
            SceneKey::Loop => send_loop::play(stage, &self),
            SceneKey::Ivars => ivars::play(stage, &self),
            _ => {
                comparison::play(stage, &self.with_examples().await);
                Some(())
            }
        };
        played.ok_or_else(|| Error::malformed(format!("the records for the scene “{key}” cannot be read")))
    }
}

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

use swiftscope_model::{Choice, Options, Scene};

pub use calls::Calls;
pub use message_send::message_label;
pub use parts::function_link;
use witness_call::Through;

use crate::analysis::dispatch::Vtable;

impl Calls<'_> {
    /// The scenes that make sense for the item, the best first.
    pub fn scenes(&self) -> Vec<Choice> {
        let vtable = self.class.and_then(|class| Vtable::read(self.subject, class).ok());
        let has_message = self.has_message();
        let offers = [
            (
                "vtable",
                "Vtable call",
                vtable.is_some_and(|vtable| vtable.slots.iter().any(|slot| slot.code.is_live())),
            ),
            ("existential", "Existential", !self.tables(Through::Existential).is_empty()),
            ("generic", "Generic function", !self.tables(Through::Generic).is_empty()),
            ("message", "Message", has_message),
            ("loop", "Send in a loop", has_message),
            ("ivars", "Ivars", ivars::Sliding::of(self).is_some()),
            ("static", "Static call", !self.functions.is_empty()),
        ];
        let offered = offers.into_iter().filter(|(.., is_offered)| *is_offered);
        let mut scenes: Vec<_> = offered.map(|(key, label, _)| Choice::new(key, label)).collect();
        if !scenes.is_empty() {
            scenes.push(Choice::new("compare", "Side by side"));
        }
        scenes
    }

    /// The scene with that key, if the item has it.
    pub async fn scene(self, key: &str, options: &Options) -> Option<Scene> {
        match key {
            "static" => static_call::scene(&self, options),
            "vtable" => vtable_call::scene(&self, options),
            "existential" => witness_call::existential(&self, options).await,
            "generic" => witness_call::generic(&self, options).await,
            "message" => message_send::scene(&self, options),
            "loop" => send_loop::scene(&self, options),
            "ivars" => ivars::scene(&self, options),
            "compare" => Some(comparison::scene(&self.with_examples().await)),
            _ => None,
        }
    }
}

//! What links call a scene and its options. The keys are released, so they do not change.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Choice, format};

/// A kind of scene.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[allow(missing_docs)]
pub enum SceneKey {
    Memory,
    Copy,
    /// A type in a container, or a call through one.
    Existential,
    Array,
    Runtime,
    Static,
    Vtable,
    Generic,
    Message,
    Loop,
    Ivars,
    Compare,
    Frame,
    Overflow,
    Async,
    Escaping,
    Box,
    NonEscaping,
    Reference,
    NoContext,
    Lookup,
    /// A tab of the page, which the analyzer does not draw.
    Pages,
    /// Likewise.
    OrderFile,
}

impl SceneKey {
    /// Its tab among the scenes of a row.
    pub fn choice(self) -> Choice {
        let label = match self {
            Self::Memory => "In memory",
            Self::Copy => "Copy and borrow",
            Self::Existential => "Existential",
            Self::Array => "In an array",
            Self::Runtime => "Run-time size",
            Self::Static => "Static call",
            Self::Vtable => "Vtable call",
            Self::Generic => "Generic function",
            Self::Message => "Message",
            Self::Loop => "Send in a loop",
            Self::Ivars => "Ivars",
            Self::Compare => "Side by side",
            Self::Frame => "Call frame",
            Self::Overflow => "Whole stack",
            Self::Async => "Async task",
            Self::Escaping => "On the heap",
            Self::Box => "Box or copy",
            Self::NonEscaping => "Closure: on the stack",
            Self::Reference => "Closure: one reference",
            Self::NoContext => "Closure: no context",
            Self::Lookup => "`as?` lookup",
            Self::Pages => "Pages",
            Self::OrderFile => "Order file",
        };
        Choice::new(self.to_string(), label)
    }

    /// The one of `offered` that has the key `wanted`, or the first if none is wanted.
    ///
    /// # Errors
    /// If there is no such scene among them.
    pub fn among(offered: &[Self], wanted: Option<&str>) -> Result<Self, NoSuchScene> {
        let found = offered.iter().find(|key| wanted.is_none_or(|wanted| wanted.parse() == Ok(**key)));
        // Released links may ask an allocation for a closure of another kind. They open on what it is.
        let is_other_kind = matches!(wanted, Some("pair" | "non-escaping" | "reference" | "no-context"));
        let found = found
            .or(offered.first().filter(|key| is_other_kind && matches!(key, Self::Escaping | Self::Box)));
        found.copied().ok_or_else(|| NoSuchScene { wanted: wanted.map(Into::into), offered: offered.into() })
    }
}

/// A scene was asked of a row that does not have it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoSuchScene {
    wanted: Option<String>,
    offered: Vec<SceneKey>,
}

impl fmt::Display for NoSuchScene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let offered: Vec<_> = self.offered.iter().map(SceneKey::to_string).collect();
        match &self.wanted {
            Some(wanted) if !offered.is_empty() => {
                let wanted = format::shorten(wanted, 40);
                write!(f, "There is no scene “{wanted}” here. On offer: {}.", offered.join(", "))
            }
            _ => f.write_str("This row has no scenes."),
        }
    }
}

impl std::error::Error for NoSuchScene {}

/// Something about a scene that the reader may choose.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumIter,
)]
#[serde(into = "String", try_from = "String")]
#[allow(missing_docs)]
pub enum OptionKey {
    Case,
    Count,
    Ivar,
    Method,
    PageSize,
    Place,
    Protocol,
    Receiver,
    Scenario,
    Selector,
    /// The address of the call that a dispatch scene plays.
    Site,
    Size,
    Storage,
    Type,
    /// The callee that a frame follows at this depth, from 0: `call`, `call2`, `call3` and so on.
    Call(u8),
}

/// The reader's choices among a scene's [`Control`](crate::Control)s.
pub type Options = BTreeMap<OptionKey, String>;

impl fmt::Display for OptionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Call(0) => f.write_str("call"),
            Self::Call(depth) => write!(f, "call{}", u16::from(*depth) + 1),
            Self::PageSize => f.write_str("page-size"),
            _ => f.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}

impl FromStr for OptionKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let keys = <Self as strum::IntoEnumIterator>::iter;
        let found = keys().chain((1..=u8::MAX).map(Self::Call)).find(|key| key.to_string() == text);
        found.ok_or_else(|| {
            let keys: Vec<_> = keys().map(|key| key.to_string()).collect();
            format!(
                "No scene has the option “{}”. There are: {}.",
                format::shorten(text, 40),
                keys.join(", ")
            )
        })
    }
}

impl From<OptionKey> for String {
    fn from(key: OptionKey) -> Self {
        key.to_string()
    }
}

impl TryFrom<String> for OptionKey {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn released_keys_read_back_and_others_are_refused() {
        for key in
            "case count ivar method place protocol receiver scenario selector size storage type call call2"
                .split(' ')
        {
            assert_eq!(key.parse::<OptionKey>().unwrap().to_string(), key);
        }
        assert!("call1".parse::<OptionKey>().unwrap_err().contains("There are: case, count"));

        let offered = [SceneKey::Box, SceneKey::NonEscaping];
        assert_eq!(SceneKey::among(&offered, None), Ok(SceneKey::Box));
        assert_eq!(SceneKey::among(&offered, Some("non-escaping")), Ok(SceneKey::NonEscaping));
        assert_eq!(SceneKey::among(&offered, Some("pair")), Ok(SceneKey::Box));
        let error = SceneKey::among(&offered, Some("copy")).unwrap_err().to_string();
        assert_eq!(error, "There is no scene “copy” here. On offer: box, non-escaping.");
    }
}

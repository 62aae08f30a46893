//! Texts that travel beside the JSON of a message, as bytes. Escaping a report or an order file of megabytes would
//! hold up the page.
//!
//! A field that is marked `#[serde(with = "beside")]` is written as its position among those texts, but only within
//! [`pack`] and [`unpack`]. Anywhere else it is an ordinary string.

use std::cell::RefCell;
use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Such a text in a request, which the page copies and compares often.
pub type LongText = Arc<String>;

thread_local! {
    static LEAVING: RefCell<Option<Vec<LongText>>> = const { RefCell::new(None) };
    static ARRIVING: RefCell<Option<Vec<Vec<u8>>>> = const { RefCell::new(None) };
}

/// What `write` makes of a message, and the texts that it left out.
pub fn pack<T>(write: impl FnOnce() -> T) -> (T, Vec<LongText>) {
    LEAVING.set(Some(Vec::new()));
    (write(), LEAVING.take().unwrap_or_default())
}

/// What `read` makes of a message that came with those texts.
pub fn unpack<T>(texts: Vec<Vec<u8>>, read: impl FnOnce() -> T) -> T {
    ARRIVING.set(Some(texts));
    let message = read();
    ARRIVING.take();
    message
}

pub(crate) fn serialize<S: Serializer>(
    text: &(impl Clone + Into<LongText>),
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let text = text.clone().into();
    let add = |texts: &mut Vec<LongText>| {
        texts.push(Arc::clone(&text));
        texts.len() - 1
    };
    match LEAVING.with_borrow_mut(|texts| texts.as_mut().map(add)) {
        Some(position) => position.serialize(serializer),
        None => serializer.serialize_str(&text),
    }
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>, T: From<String>>(
    deserializer: D,
) -> Result<T, D::Error> {
    if ARRIVING.with_borrow(Option::is_none) {
        return String::deserialize(deserializer).map(T::from);
    }
    let position = usize::deserialize(deserializer)?;
    let bytes = ARRIVING.with_borrow_mut(|texts| texts.as_mut()?.get_mut(position).map(std::mem::take));
    String::from_utf8(bytes.ok_or_else(|| Error::custom("a text did not come"))?)
        .map(T::from)
        .map_err(Error::custom)
}

/// The same for an `Option`.
pub(crate) mod optional {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::LongText;

    #[derive(Serialize, Deserialize)]
    struct Text(#[serde(with = "super")] LongText);

    pub fn serialize<S: Serializer>(text: &Option<LongText>, serializer: S) -> Result<S::Ok, S::Error> {
        text.clone().map(Text).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<LongText>, D::Error> {
        Ok(Option::deserialize(deserializer)?.map(|Text(text)| text))
    }
}

//! Texts that travel beside the JSON of a message, as bytes. Escaping a report or an order file of megabytes would
//! hold up the page.
//!
//! A field that is marked `#[serde(with = "beside")]` is written as its position among those texts, but only within
//! [`pack`] and [`unpack`]. Anywhere else it is an ordinary string.

use std::cell::RefCell;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

thread_local! {
    static TEXTS: RefCell<Option<Vec<Vec<u8>>>> = const { RefCell::new(None) };
}

/// What `write` makes of a message, and the texts that it left out.
pub fn pack<T>(write: impl FnOnce() -> T) -> (T, Vec<Vec<u8>>) {
    TEXTS.set(Some(Vec::new()));
    (write(), TEXTS.take().unwrap_or_default())
}

/// What `read` makes of a message that came with those texts.
pub fn unpack<T>(texts: Vec<Vec<u8>>, read: impl FnOnce() -> T) -> T {
    TEXTS.set(Some(texts));
    let message = read();
    TEXTS.take();
    message
}

pub(crate) fn serialize<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    let add = |texts: &mut Vec<Vec<u8>>| {
        texts.push(text.into());
        texts.len() - 1
    };
    match TEXTS.with_borrow_mut(|texts| texts.as_mut().map(add)) {
        Some(position) => position.serialize(serializer),
        None => text.serialize(serializer),
    }
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    if TEXTS.with_borrow(Option::is_none) {
        return String::deserialize(deserializer);
    }
    let position = usize::deserialize(deserializer)?;
    let bytes = TEXTS.with_borrow_mut(|texts| texts.as_mut()?.get_mut(position).map(std::mem::take));
    String::from_utf8(bytes.ok_or_else(|| Error::custom("a text did not come"))?).map_err(Error::custom)
}

/// The same for an `Option`.
pub(crate) mod optional {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    struct Text(#[serde(with = "super")] String);

    pub fn serialize<S: Serializer>(text: &Option<String>, serializer: S) -> Result<S::Ok, S::Error> {
        text.clone().map(Text).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
        Ok(Option::deserialize(deserializer)?.map(|Text(text)| text))
    }
}

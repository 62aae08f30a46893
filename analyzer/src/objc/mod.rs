//! Objective-C's metadata, one file for each kind of record.
//!
//! The headers that each names are in Apple's objc4.

pub mod block;
pub mod cache;
pub mod category;
pub mod class;
pub mod ivar;
pub mod method;
pub mod protocol;
pub mod sections;
pub mod selector;

use crate::image::{Image, Reader};
use crate::{Error, Result};

/// The text that the next pointer leads to.
fn text_behind<'a>(image: &'a Image, reader: &mut Reader<'a>) -> Result<&'a str> {
    let slot = reader.address();
    let text = reader.pointer()?.local();
    image.text(text.ok_or_else(|| Error::malformed(format!("the pointer at {slot} leads to no name")))?)
}

//! Instance variables, whose offsets the runtime may slide.
//!
//! Defined by `ivar_t` in `objc-runtime-new.h`.

use super::text_behind;
use crate::image::{Address, Image, Reader};
use crate::{Error, Result};

const IVAR_SIZE: u32 = 32;

/// One instance variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ivar<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its encoded type; empty for Swift's properties.
    pub encoding: &'a str,
    /// The variable from which code loads its offset; none for an unnamed bit field.
    pub offset_variable: Option<Address>,
    /// What that variable holds in the file; none if Swift works it out at run time.
    pub offset: Option<u32>,
    /// Its size in bytes.
    pub size: u32,
    /// Its alignment in bytes.
    pub alignment: u32,
}

impl<'a> Ivar<'a> {
    /// Reads the ivars of a list, if there is one.
    pub fn list(image: &'a Image, list: Option<Address>) -> Result<Vec<Self>> {
        let Some(list) = list else { return Ok(Vec::new()) };
        let mut reader = image.at(list)?;
        let (size, count) = (reader.u32()?, reader.u32()?);
        if size < IVAR_SIZE {
            return Err(Error::malformed(format!("the ivar list at {list} has entries of {size} bytes")));
        }
        reader.records(count, size)?.map(|entry| Self::read(image, entry)).collect()
    }

    fn read(image: &'a Image, mut entry: Reader<'a>) -> Result<Self> {
        let offset_variable = entry.pointer()?.local();
        let name = text_behind(image, &mut entry)?;
        let encoding = entry.pointer()?.local().map_or(Ok(""), |encoding| image.text(encoding))?;
        // All ones stands for the alignment of a word.
        let (alignment, size) = (1_u32.checked_shl(entry.u32()?).unwrap_or(8), entry.u32()?);
        // A variable that starts as zero may be in a section that the file does not hold.
        let stored = offset_variable.and_then(|variable| image.at(variable).ok()?.u32().ok());
        let offset = stored.filter(|offset| *offset != 0 || !encoding.is_empty());
        Ok(Self { name, encoding, offset_variable, offset, size, alignment })
    }
}

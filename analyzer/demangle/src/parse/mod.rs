//! Names to trees.
#![allow(dead_code)]

use crate::{Error, Reference, Resolved, Tree};

pub(crate) fn split_prefix(symbol: &str) -> Option<&str> {
    symbol.strip_prefix('_').unwrap_or(symbol).strip_prefix("$s")
}

pub(crate) fn symbol(_symbol: &str) -> Result<Tree, Error> {
    Err(Error::Malformed { position: 0 })
}

pub(crate) fn type_name(
    _bytes: &[u8],
    _resolver: &mut dyn FnMut(Reference) -> Resolved,
) -> Result<Tree, Error> {
    Err(Error::Malformed { position: 0 })
}

//! Tells the user's order file from the files that are given in its place by mistake.

use super::{limits, link_map};
use crate::{Error, Result};

/// Linkers skip the lines that they do not know, so a few odd ones are no reason to refuse a file.
pub(crate) fn ensure_order_file(text: &str) -> Result<()> {
    let (mut symbols, mut others) = (0, 0);
    let lines = text.trim_start_matches('\u{feff}').lines().filter_map(|line| line.split('#').next());
    for line in lines.map(str::trim).filter(|line| !line.is_empty()) {
        *(if names_symbol(line) { &mut symbols } else { &mut others }) += 1_usize;
    }
    let what = match text.trim_start_matches('\u{feff}').trim_start().as_bytes() {
        _ if text.len() as u64 > limits::ORDER_FILE_BYTES => "larger than the limit for one",
        _ if text.contains('\0') => "binary data, or text in UTF-16",
        [b'{' | b'[', ..] => "JSON or TOML",
        _ if others <= symbols => return Ok(()),
        bytes if link_map::is_link_map(bytes) => "a link map",
        _ => "other text",
    };
    Err(Error::NotAnOrderFile(what))
}

/// Only the name of an Objective-C method, or that of an object file before the symbol, has a space.
fn names_symbol(line: &str) -> bool {
    let may_have_space = ["-[", "+[", ".o:", ".o):"].iter().any(|mark| line.contains(mark));
    !line.starts_with(|first: char| first.is_ascii_digit() || "{}[]<>\"".contains(first))
        && !line.contains('=')
        && (may_have_space || !line.rsplit(':').next().unwrap_or(line).trim().contains(char::is_whitespace))
}

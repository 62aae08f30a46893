//! Finding symbols in running text, such as a backtrace or the output of `nm`.

use crate::is_swift_symbol;

/// Splits `text` into what looks like Swift symbols and what lies between them. The pieces add up to `text`,
/// and [`demangle`](crate::demangle) leaves those that are not symbols as they are.
pub fn split_at_symbols(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length =
            match text.match_indices(['_', '$', '@']).find(|&(index, _)| starts_symbol(&text[index..])) {
                Some((0, _)) => 1 + text.bytes().skip(1).take_while(|&byte| is_symbol_byte(byte)).count(),
                Some((start, _)) => start,
                None => text.len(),
            };
        let piece;
        (piece, text) = text.split_at(length);
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

/// In `_OBJC_CLASS_$__TtC…`, the first of the two underscores belongs to what comes before.
fn starts_symbol(text: &str) -> bool {
    is_swift_symbol(text) && !text.starts_with("__") && !text.starts_with("_@")
}

fn is_symbol_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}

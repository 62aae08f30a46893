//! How numbers and long names are written, the same in the page and on the command line.

use std::borrow::Cow;

/// `7496` as `7,496`.
pub fn count(value: u64) -> String {
    let digits = value.to_string();
    let mut grouped = String::with_capacity(digits.len() + 6);
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 page`, `2,512 pages`, for nouns whose plural adds an `s`.
pub fn counted(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// A size: exact below 10,000 bytes, since layouts and frames are read to the byte, and rounded above.
pub fn bytes(value: u64) -> String {
    if value < 10_000 {
        return format!("{} B", count(value));
    }
    let (unit, name) = match value {
        ..0x10_0000 => (1 << 10, "KiB"),
        0x10_0000..0x4000_0000 => (1 << 20, "MiB"),
        _ => (1 << 30, "GiB"),
    };
    let tenths = (value.saturating_mul(10).saturating_add(unit / 2)) / unit;
    match tenths % 10 {
        0 => format!("{} {name}", count(tenths / 10)),
        tenth => format!("{}.{tenth} {name}", count(tenths / 10)),
    }
}

/// `31%`, and `0.4%` where a whole number would hide a small part.
pub fn share(part: u64, whole: u64) -> String {
    let (part, whole) = (u128::from(part), u128::from(whole.max(1)));
    match (part * 2000 + whole) / (2 * whole) {
        0 if part > 0 => "<0.1%".into(),
        tenths @ (1..95 | 995..1000) => format!("{}.{}%", tenths / 10, tenths % 10),
        _ => format!("{}%", (part * 200 + whole) / (2 * whole)),
    }
}

/// Microseconds as `1.25 s`.
pub fn seconds(microseconds: u64) -> String {
    let digits = format!("{}.{:03}", microseconds / 1_000_000, microseconds % 1_000_000 / 1000);
    format!("{} s", digits.trim_end_matches('0').trim_end_matches('.'))
}

/// `text` in at most `limit` characters, with its middle left out: both ends of a Swift name matter.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    let length = text.chars().count();
    if length <= limit {
        return text.into();
    }
    let Some(kept) = limit.checked_sub(1) else { return "".into() };
    let (head, tail) = (kept.div_ceil(2), kept / 2);
    text.chars().take(head).chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

/// Whether a character ends a line, commands a terminal, or turns the text around it right to left.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text from a binary or a file's name, on one line and with nothing in it that acts on its surroundings.
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, "\u{fffd}")
}

/// The same JSON, with an escape for each unprintable character that JSON would let stand in a string.
pub fn escape_unprintable_json(json: &str) -> Cow<'_, str> {
    let needs_escape = |character: char| character > '~' && is_unprintable(character);
    if json.bytes().all(|byte| byte <= b'~') {
        return json.into();
    }
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match needs_escape(character) {
            true => escaped += &format!("\\u{:04x}", u32::from(character)),
            false => escaped.push(character),
        }
    }
    escaped.into()
}

/// A name for a sentence in which backticks mark code. One in the name gives way to its look-alike.
pub fn code(name: &str) -> String {
    format!("`{}`", name.replace('`', "\u{2cb}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_and_sizes_rounded() {
        assert_eq!([0, 999, 7496, 1_000_000].map(count), ["0", "999", "7,496", "1,000,000"]);
        assert_eq!([9999, 16_384, 304_776, 8 << 20].map(bytes), ["9,999 B", "16 KiB", "297.6 KiB", "8 MiB"]);
    }

    #[test]
    fn names_keep_both_ends() {
        assert_eq!(shorten("Größenordnung", 8), "Größ…ung");
        assert_eq!(shorten("short", 5), "short");
        assert_eq!(shorten("short", 0), "");
    }
}

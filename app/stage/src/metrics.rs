//! The sizes of things, and text measured in characters. One unit is a pixel at [`FONT_SIZE`].

use swiftscope_model::short_name;
use unicode_width::UnicodeWidthStr;

/// The size of all text on the stage, before [`Picture::scale`](crate::Picture::scale).
pub const FONT_SIZE: f64 = 13.0;
/// Fonts whose characters are no wider than the layout allows for.
pub const FONT_FAMILY: &str = "ui-monospace, 'SF Mono', Menlo, Consolas, 'DejaVu Sans Mono', monospace";
/// Fonts for sentences and headings.
pub const PROSE_FAMILY: &str = "-apple-system, BlinkMacSystemFont, Inter, system-ui, 'Segoe UI', sans-serif";
/// The width of a character in the widest of the monospaced fonts.
pub const CHAR: f64 = FONT_SIZE * 0.62;
/// From one line of text to the next.
pub const LINE: f64 = 16.0;
/// From a block's edge to the text in it.
pub const TEXT_INSET: f64 = 8.0;
/// From a block's edge to its cells.
pub const TILE_INSET: f64 = 3.0;
/// Between one cell and the next.
pub const TILE_GAP: f64 = 2.0;

/// Spacing, which is tighter on a screen that cannot scroll.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spacing {
    /// The height of a heading, and of a cell with one line.
    pub row: f64,
    /// Between blocks, and between regions.
    pub gap: f64,
    /// Between the lanes of a gutter.
    pub lane: f64,
    /// How many lanes a gutter widens for. Any more are squeezed in.
    pub lanes: usize,
    /// The fewest characters that a column is worth having for.
    pub least_chars: usize,
    /// Whether a heading takes a second line for its note, which is otherwise left out if it does not fit.
    pub tall_headings: bool,
    /// Whether offsets and sizes show.
    pub details: bool,
}

impl Spacing {
    /// For a page that scrolls.
    pub const ROOMY: Self = Self {
        row: 23.0,
        gap: 12.0,
        lane: 7.0,
        lanes: 6,
        least_chars: 22,
        tall_headings: true,
        details: false,
    };
    /// For a projector.
    pub const TIGHT: Self = Self {
        row: 19.0,
        gap: 6.0,
        lane: 5.0,
        lanes: 3,
        least_chars: 20,
        tall_headings: false,
        details: false,
    };

    /// The width of a column whose rows hold that many characters.
    pub fn column_width(&self, chars: usize) -> f64 {
        chars as f64 * CHAR + 2.0 * TEXT_INSET
    }

    /// How many characters the rows of a column hold.
    pub fn chars_in(&self, column_width: f64) -> usize {
        ((column_width - self.column_width(0)) / CHAR + 1e-6) as usize
    }
}

/// How many characters' room `text` takes.
pub fn length(text: &str) -> usize {
    text.width()
}

/// The room that a name asks for. A long one takes more only where that is free.
pub fn wish(name: &str) -> usize {
    const ENOUGH: usize = 26;
    if length(name) <= ENOUGH { length(name) } else { length(&fit(name, ENOUGH)) }
}

/// The room that two names ask for on one line.
pub fn pair_length(left: &str, right: &str) -> usize {
    wish(left) + wish(right) + usize::from(!left.is_empty() && !right.is_empty())
}

/// `text` in at most `room` characters' room, shortened as a name is.
pub fn fit(text: &str, room: usize) -> String {
    let printable: String = text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    let mut candidates = (0..=room).rev().map(|limit| short_name(&printable, limit));
    candidates.find(|short| length(short) <= room).unwrap_or_default()
}

/// Two texts on one line of `room` characters. The longer gives way first.
pub fn fit_pair(left: &str, right: &str, room: usize) -> (String, String) {
    if left.is_empty() || right.is_empty() {
        return (fit(left, room), fit(right, room));
    }
    let room = room.saturating_sub(1);
    let right = fit(right, room.saturating_sub(length(left)).max(room / 2));
    (fit(left, room - length(&right)), right)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_take_double_room() {
        assert_eq!(fit("購入する商品", 7), "購入…品");
    }

    #[test]
    fn the_longer_of_two_texts_gives_way() {
        assert_eq!(fit_pair("id", "Swift.Set<Int>", 12), ("id".into(), "Set<…>".into()));
        assert_eq!(fit_pair("shippingAddress", "nil", 12), ("ship…ess".into(), "nil".into()));
    }
}

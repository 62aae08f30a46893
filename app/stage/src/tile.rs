//! The look of a cell. A row is one word of memory: a larger value takes more rows, and a smaller one part of its row.

use std::fmt::Write;

use swiftscope_model::{Cell, Emphasis, Hue, Known};

use crate::{Color, Outline, Rect, Shape};

/// The bytes of a word.
const WORD: u64 = 8;
/// A value of more words is drawn as its first and its last, with a count of those between.
const MOST_WORDS: u64 = 5;
/// Words that share a row are told apart by notches, as long as those can be counted.
const MOST_NOTCHES: u64 = 16;
/// The radius of a tile's corners.
pub const RADIUS: f64 = 3.0;

/// How many words a cell takes. One that already stands for a run of others counts as one.
pub fn words(cell: &Cell) -> u64 {
    cell.bytes.filter(|_| !cell.label.starts_with('…')).map_or(1, |bytes| bytes.div_ceil(WORD).max(1))
}

/// How many rows a cell takes where memory is drawn to scale.
pub fn rows(cell: &Cell) -> u64 {
    Some(words(cell)).filter(|words| *words <= MOST_WORDS).unwrap_or(3)
}

/// Whether `padding` lies in the last word of the cell before it, which has so many rows, and is drawn on that row.
pub fn shares_row(before: &Cell, rows: u64, padding: &Cell) -> bool {
    let is_filler = |cell: &Cell| cell.hue == Hue::Padding && cell.value.is_empty();
    let has_room = before.bytes.is_some_and(|bytes| bytes < WORD || (rows > 1 && bytes % WORD > 0));
    let fits = padding.bytes.is_some_and(|bytes| bytes < WORD) && first_byte(padding) > 0;
    has_room && fits && !is_filler(before) && is_filler(padding)
}

/// Where in its word a cell starts.
fn first_byte(cell: &Cell) -> u64 {
    cell.margin.replace('−', "-").parse::<i64>().map_or(0, |offset| offset.cast_unsigned() % WORD)
}

/// The dashes that mark what is modelled or unknown.
pub fn dashes(known: Known) -> Option<[f64; 2]> {
    match known {
        Known::Read | Known::Computed | Known::Measured => None,
        Known::Modelled => Some([3.0, 3.0]),
        Known::Unknown => Some([0.5, 3.0]),
    }
}

/// A cell in its room.
pub struct Tile<'a> {
    pub cell: &'a Cell,
    pub area: Rect,
    /// How many rows the room has.
    pub rows: u64,
    /// How many lines of text stand on it.
    pub lines: u64,
    pub emphasis: Emphasis,
    /// Whether it must say by its own outline that it is modelled or unknown.
    pub is_marked: bool,
}

impl Tile<'_> {
    fn is_empty(&self) -> bool {
        self.cell.hue == Hue::Padding || self.cell.known == Known::Unknown
    }

    /// The bytes of its last word, if that has a row and is not full.
    fn tail(&self) -> Option<u64> {
        let bytes = self.cell.bytes.filter(|bytes| *bytes < WORD || self.rows > 1)?;
        Some(bytes % WORD).filter(|tail| *tail > 0 || bytes == 0)
    }

    /// Whether it is filled with its full colour, on which text is light.
    pub fn is_solid(&self) -> bool {
        self.emphasis == Emphasis::Active
            && !self.is_empty()
            && (self.tail().is_none() || self.lines < self.rows)
    }

    /// How many words its middle row stands for, if it is folded.
    pub fn folded_words(&self) -> Option<u64> {
        (self.rows > 1 && self.rows < words(self.cell)).then(|| words(self.cell) - 2)
    }

    /// How far into its row a value of less than a word ends, if that is in the first half.
    pub fn small_end(&self) -> Option<f64> {
        let end = first_byte(self.cell) + self.tail().filter(|_| self.rows == 1)?;
        (end <= WORD / 2).then(|| self.area.width * end as f64 / WORD as f64)
    }

    /// The room of its own bytes.
    pub fn bytes(&self) -> Vec<Rect> {
        let (Some(tail), area) = (self.tail(), self.area) else { return vec![self.area] };
        let (pitch, byte) = (area.height / self.rows as f64, area.width / WORD as f64);
        let first = if self.rows == 1 { first_byte(self.cell).min(WORD - tail) } else { 0 };
        let last = Rect {
            x: area.x + first as f64 * byte,
            y: area.bottom() - pitch,
            width: tail as f64 * byte,
            height: pitch,
        };
        let full = Rect { height: area.height - pitch, ..area };
        if self.rows == 1 { vec![last] } else { vec![full, last] }
    }

    /// Its words' outline, its tint, its full colour, its hatching, and the lines between its words. There are always
    /// these five, so that they animate in place.
    pub fn shapes(&self) -> Vec<Shape> {
        let (hue, is_active) = (self.cell.hue, self.emphasis == Emphasis::Active);
        let is_hollow = self.is_empty() || self.tail().is_some() || self.emphasis == Emphasis::Faded;
        let (width, line) = match self.emphasis {
            Emphasis::Active if !self.is_solid() => (1.4, 1.0),
            Emphasis::Faded => (0.75, 0.35),
            _ => (0.75, if self.is_marked { 0.9 } else { f64::from(is_hollow) * 0.5 }),
        };
        let tint = match self.emphasis {
            _ if self.is_empty() => 0.0,
            Emphasis::Faded => 0.0,
            Emphasis::Normal => 0.22,
            Emphasis::Active => 0.4,
        };
        let outline = if self.is_solid() || hue != Hue::Padding { Color::Hue(hue) } else { Color::Muted };
        let bytes = || Outline::Boxes(self.bytes(), RADIUS);
        let is_gap = hue == Hue::Padding && self.cell.bytes.is_some_and(|bytes| bytes % WORD > 0);
        let hatching = if is_gap { self.bytes().into_iter().map(hatching).collect() } else { String::new() };
        vec![
            Shape::filled(
                self.area.rounded(RADIUS),
                Color::Surface,
                f64::from(self.emphasis != Emphasis::Faded),
            )
            .stroked(outline, width, line)
            .dashed(dashes(self.cell.known).filter(|_| self.is_marked)),
            Shape::filled(bytes(), Color::Hue(hue), tint),
            Shape::filled(bytes(), Color::Solid(hue), f64::from(self.is_solid())),
            Shape::line(hatching, Color::Muted, 0.75, if is_active { 0.4 } else { 0.2 }),
            Shape::line(
                self.dividers(),
                if self.is_empty() || tint == 0.0 { Color::Line } else { Color::Surface },
                0.7,
                0.75,
            ),
        ]
    }

    fn dividers(&self) -> String {
        let Rect { x, y, width, height } = self.area;
        if self.rows > 1 {
            let pitch = height / self.rows as f64;
            return (1..self.rows)
                .map(|row| format!("M{x:.1} {:.1}h{width:.1}", y + row as f64 * pitch))
                .collect();
        }
        let words = words(self.cell).min(MOST_NOTCHES);
        let notch =
            |word| format!("M{:.1} {y:.1}v2m0 {:.1}v2", x + width * word as f64 / words as f64, height - 4.0);
        (1..words).map(notch).collect()
    }
}

/// Diagonal lines that fill `area`.
fn hatching(area: Rect) -> String {
    let mut path = String::new();
    for index in 1..=((area.width + area.height) / 6.0) as usize {
        let reach = index as f64 * 6.0;
        let (top, bottom) = ((reach - area.width).max(0.0), reach.min(area.height));
        let (x, run) = (area.x + reach - top, bottom - top);
        let _ = write!(path, "M{x:.1} {:.1}l{:.1} {run:.1}", area.y + top, -run);
    }
    path
}

//! The look of regions and blocks, and the text of cells.

use swiftscope_model::{Block, Cell, Emphasis, Hue, Known, Region, RegionKind, format};

use crate::columns::{Column, RowFormat};
use crate::metrics::{
    CHAR, FONT_SIZE, LINE, Spacing, TEXT_INSET, TILE_GAP, TILE_INSET, fit, fit_pair, length, pair_length,
};
use crate::place::STRIP;
use crate::shown::{is_group_heading, note};
use crate::tile::{self, Tile, dashes};
use crate::{Anchor, Color, Layer, Node, Point, Rect, Shape, Text};

const RADIUS: f64 = 5.0;
/// How much larger the text of what changes is, where its row has the room.
const GROWTH: f64 = 1.1;
/// How far the words of a variable stand in from its name.
const INDENT: f64 = 3.5;

/// Draws the boxes of one column.
pub struct Painter<'a, 'c> {
    pub column: &'c Column<'a>,
    pub spacing: &'c Spacing,
}

impl Painter<'_, '_> {
    fn chars(&self) -> usize {
        self.spacing.chars_in(self.column.width)
    }

    fn kind(&self, block: &Block) -> Option<RegionKind> {
        self.column.regions.iter().find(|region| region.id == block.region).map(|region| region.kind)
    }

    /// A frame is pushed and popped at the open end of its stack, and a heap block comes and goes by the side.
    fn wings(&self, block: &Block) -> Point {
        match self.kind(block) {
            Some(RegionKind::Stack) => Point { x: 0.0, y: 1.5 * self.spacing.row },
            Some(RegionKind::Heap) => Point { x: 2.0 * self.spacing.row, y: 0.0 },
            _ => Point::default(),
        }
    }

    /// A region's heading.
    pub fn region(&self, region: &Region, frame: Rect) -> Node {
        let title = |chars| Text {
            prose: true,
            ..Text::new(fit(&region.title, chars), 1.0, self.spacing.row / 2.0 - 1.0, Color::Muted)
        };
        // Prose can be wider than code of as many characters.
        let title = (0..=self.chars()).rev().map(title).find(|title| title.bounds().right() <= frame.width);
        Node { texts: title.into_iter().collect(), ..Node::new(Layer::Region, &region.id, frame) }
    }

    /// A block's card and heading.
    pub fn block(&self, block: &Block, collapsed: bool, frame: Rect) -> Node {
        let faded = block.emphasis == Emphasis::Faded;
        let is_subject = block.emphasis == Emphasis::Active
            && block.cells.iter().all(|it| it.emphasis != Emphasis::Active);
        let line_opacity = match block.known {
            _ if is_subject => 1.0,
            Known::Modelled | Known::Unknown => 0.55,
            _ => f64::from(faded || self.kind(block) == Some(RegionKind::Stack)) * 0.4,
        };
        let (color, width) = if is_subject { (Color::Text, 1.25) } else { (Color::Muted, 0.75) };
        let card = Shape::filled(
            Rect::sized(frame.width, frame.height).rounded(RADIUS),
            Color::Panel,
            f64::from(!faded),
        );
        let mut shapes = vec![
            card.stroked(color, width, line_opacity).dashed(dashes(block.known).filter(|_| !is_subject)),
        ];
        if collapsed {
            shapes.extend(strip(block, frame));
        }

        let wrapped = self.column.formats[&*block.id].wrapped.contains(&*block.id);
        let line = Line { left: TEXT_INSET, right: frame.width - TEXT_INSET, middle: self.spacing.row / 2.0 };
        let note = Some(note(block, self.spacing.details)).filter(|note| {
            wrapped || block.title.is_empty() || pair_length(&block.title, note) <= self.chars()
        });
        let below = wrapped.then_some((self.chars(), LINE));
        let [title, note] = line.pair(&block.title, note.unwrap_or_default(), self.chars(), below);
        let title = Text { bold: !faded, color: if faded { Color::Muted } else { Color::Text }, ..title };
        Node {
            shapes,
            texts: vec![title, Text { color: Color::Muted, ..note }],
            description: describe([&block.title, &block.note, caveat(block.known)]),
            wings: self.wings(block),
            ..Node::new(Layer::Block, &block.id, frame)
        }
    }

    /// A cell. One that `shares_row` is padding, which is drawn in the rest of that row.
    pub fn cell(&self, cell: &Cell, block: &Block, shares_row: bool, frame: Rect) -> Node {
        let format = &self.column.formats[&*block.id];
        let emphasis = match (cell.emphasis, block.emphasis) {
            (Emphasis::Normal, Emphasis::Faded) => Emphasis::Faded,
            (own, _) => own,
        };
        let indent = if cell.group.is_empty() { 0.0 } else { INDENT };
        let area = Rect {
            x: TILE_INSET + indent,
            y: TILE_GAP / 2.0,
            width: frame.width - 2.0 * TILE_INSET - indent,
            height: frame.height - TILE_GAP,
        };
        let has_its_rows = frame.height + 0.01 >= tile::rows(cell) as f64 * self.spacing.row;
        let tile = Tile {
            cell,
            area,
            rows: if has_its_rows { tile::rows(cell) } else { 1 },
            lines: 1 + u64::from(format.wrapped.contains(&*cell.id)),
            emphasis,
            is_marked: cell.known >= Known::Modelled && cell.known != block.known,
        };
        let (mut shapes, mut texts) = (tile.shapes(), self.texts(&tile, format, frame));
        if shares_row {
            texts.clear();
            let (outline, tint) = (shapes[1].outline.clone(), f64::from(emphasis == Emphasis::Active) * 0.2);
            shapes[0] = Shape::filled(outline, Color::Muted, tint);
        } else if is_group_heading(cell) || (format.listing && emphasis != Emphasis::Active) {
            // Code reads best on a plain ground, with only the current line marked.
            for shape in &mut shapes {
                (shape.fill_opacity, shape.stroke_opacity) = (0.0, 0.0);
            }
        }
        if indent > 0.0 && !is_group_heading(cell) {
            let spine = Rect { x: TILE_INSET, y: 0.0, width: 1.5, height: frame.height };
            shapes.push(Shape::filled(spine.rounded(0.0), Color::Muted, 0.7));
        }
        let bytes = cell.bytes.map(format::bytes).unwrap_or_default();
        Node {
            shapes,
            texts,
            description: describe([&cell.margin, &cell.label, &cell.value, &bytes, caveat(cell.known)]),
            link: cell.link.clone(),
            wings: self.wings(block),
            ..Node::new(Layer::Cell, &cell.id, frame)
        }
    }

    /// A cell's margin, label, value and size, on its first row, and the count of its folded words.
    fn texts(&self, tile: &Tile, format: &RowFormat, frame: Rect) -> Vec<Text> {
        let (cell, RowFormat { margin, size, text: room, .. }) = (tile.cell, format);
        let (pitch, is_active) = (frame.height / tile.rows as f64, tile.emphasis == Emphasis::Active);
        let drop = if tile.rows > 1 { pitch } else { LINE };
        let middle = (pitch - if tile.lines > tile.rows { LINE } else { 0.0 }) / 2.0;
        let right = frame.width - TEXT_INSET;
        let line =
            Line { left: TEXT_INSET + *margin as f64 * CHAR, right: right - *size as f64 * CHAR, middle };
        // A name stands beside a value of a byte or two, if it can, and not across that.
        let aside = (tile.small_end().unwrap_or(0.0) / CHAR).ceil() as usize;
        let aside =
            if *margin == 0 && aside + length(&cell.label) + length(&cell.value) < *room { aside } else { 0 };
        let (line, room) = (Line { left: line.left + aside as f64 * CHAR, ..line }, &(room - aside));
        let [label, value] =
            line.pair(&cell.label, &cell.value, *room, (tile.lines > 1).then_some((margin + room, drop)));

        let is_quiet = tile.emphasis == Emphasis::Faded || (cell.hue == Hue::Padding && !is_active);
        let (ink, strong) = match () {
            () if tile.is_solid() => (Color::Surface, Color::Surface),
            () if is_quiet => (Color::Muted, Color::Muted),
            () if is_active || format.listing || is_group_heading(cell) => (Color::Text, Color::Text),
            () => (Color::Ink(cell.hue), Color::Text),
        };
        let used = length(&label.content) + length(&value.content) + 1;
        let growth =
            if is_active && tile.lines == 1 { (*room as f64 / used as f64).clamp(1.0, GROWTH) } else { 1.0 };
        let bytes =
            cell.bytes.map(format::bytes).or_else(|| (cell.known == Known::Unknown).then(|| "? B".into()));
        let bytes = fit(&bytes.unwrap_or_default(), size.saturating_sub(1));
        let folded = tile.folded_words().filter(|_| tile.lines == 1);
        let folded = folded.map(|words| fit(&format!("… {} more words", format::count(words)), self.chars()));
        // It grows mostly upwards, or its descenders would leave the tile.
        let grown = |text: Text| {
            let at = Point { y: text.at.y - (growth - 1.0) * 3.0, ..text.at };
            Text { at, bold: is_active, ..text }.sized(growth * FONT_SIZE)
        };
        vec![
            Text::new(fit(&cell.margin, margin.saturating_sub(1)), TEXT_INSET, middle, ink),
            Text { color: ink, ..grown(label) },
            Text { color: strong, ..grown(value) },
            Text { anchor: Anchor::End, ..Text::new(bytes, right, middle, ink) },
            Text::new(folded.unwrap_or_default(), TEXT_INSET, middle + drop, ink),
        ]
    }

    /// A row that stands for `count` hidden ones.
    pub fn fold(&self, id: &str, count: usize, active: bool, frame: Rect) -> Node {
        let words = fit(&format!("… {count} more"), self.chars());
        let text =
            Text::new(words, TEXT_INSET, frame.height / 2.0, if active { Color::Text } else { Color::Muted });
        Node { texts: vec![Text { bold: active, ..text }], ..Node::new(Layer::Fold, id, frame) }
    }
}

/// The room for a row's first line of text.
struct Line {
    left: f64,
    right: f64,
    middle: f64,
}

impl Line {
    /// A text at the left and one at the right, which goes on a `second_line` of some length and some way below.
    fn pair(&self, left: &str, right: &str, room: usize, second_line: Option<(usize, f64)>) -> [Text; 2] {
        let ((left, right), drop) = match second_line {
            Some((below, drop)) => ((fit(left, room), fit(right, below)), drop),
            None => (fit_pair(left, right, room), 0.0),
        };
        let right = Text::new(right, self.right, self.middle + drop, Color::Text);
        [Text::new(left, self.left, self.middle, Color::Text), Text { anchor: Anchor::End, ..right }]
    }
}

/// What is exact wears no label.
fn caveat(known: Known) -> &'static str {
    if known >= Known::Modelled { known.label() } else { "" }
}

fn describe<const N: usize>(parts: [&str; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// The hues of a collapsed block's cells, side by side.
fn strip(block: &Block, frame: Rect) -> impl Iterator<Item = Shape> {
    let pitch = (frame.width - 2.0 * RADIUS) / block.cells.len() as f64;
    block.cells.iter().enumerate().map(move |(index, cell)| {
        let x = RADIUS + index as f64 * pitch;
        let bar = Rect { x, y: frame.height - STRIP - 1.0, width: (pitch - 1.5).max(0.5), height: 3.0 };
        Shape::filled(bar.path(1.0), Color::Hue(cell.hue), 0.6)
    })
}

//! The look of regions, blocks, cells and arrows.

use std::fmt::Write;

use swiftscope_model::{Arrow, Block, Cell, Emphasis, Hue, Known, Region, format};

use crate::columns::{Column, RowFormat};
use crate::metrics::{CHAR, LINE, Spacing, TEXT_LEFT, TEXT_RIGHT, fit, fit_pair, length, pair_length};
use crate::place::STRIP;
use crate::{Anchor, Color, Glide, Layer, Node, Point, Rect, Shape, Text};

const RADIUS: f64 = 5.0;
/// A gauge with more words than this is one bar, since they could not be counted.
const MOST_NOTCHES: u64 = 8;

/// Draws the boxes of one column.
pub struct Painter<'a, 'c> {
    pub column: &'c Column<'a>,
    pub spacing: &'c Spacing,
}

impl Painter<'_, '_> {
    fn chars(&self) -> usize {
        self.spacing.chars_in(self.column.width)
    }

    /// A region's heading.
    pub fn region(&self, region: &Region, frame: Rect) -> Node {
        let title = fit(&region.title, self.chars());
        let title = Text::new(title, self.spacing.inset + 2.0, self.spacing.row / 2.0, Color::Muted);
        Node { texts: vec![Text { prose: true, ..title }], ..Node::new(Layer::Region, &region.id, frame) }
    }

    /// A block's card and heading.
    pub fn block(&self, block: &Block, collapsed: bool, frame: Rect) -> Node {
        let faded = block.emphasis == Emphasis::Faded;
        let (color, width, opacity) = match (block.emphasis, block.known) {
            (Emphasis::Active, _) => (Color::Text, 1.75, 1.0),
            (Emphasis::Faded, _) => (Color::Muted, 1.0, 0.3),
            (_, Known::Modelled | Known::Unknown) => (Color::Muted, 1.0, 0.9),
            _ => (Color::Muted, 1.0, 0.55),
        };
        let outline = Rect::sized(frame.width, frame.height).inset(-0.5).rounded(RADIUS);
        let card = Shape::filled(outline, Color::Surface, if faded { 0.0 } else { 1.0 });
        let mut shapes = vec![card.stroked(color, width, opacity).dashed(dashes(block.known))];
        if collapsed {
            shapes.extend(strip(block, frame));
        }

        let wrapped = self.column.formats[&*block.id].wrapped.contains(&*block.id);
        let line =
            Line { left: TEXT_LEFT / 2.0, right: frame.width - TEXT_RIGHT, middle: self.spacing.row / 2.0 };
        let has_room =
            wrapped || block.title.is_empty() || pair_length(&block.title, &block.note) <= self.chars();
        let note = if has_room { &block.note } else { "" };
        let [title, note] = line.pair(&block.title, note, self.chars(), wrapped.then_some(self.chars()));
        let title = Text { bold: !faded, color: if faded { Color::Muted } else { Color::Text }, ..title };
        let note = Text { color: Color::Muted, italic: block.known >= Known::Modelled, ..note };
        Node {
            shapes,
            texts: vec![title, note],
            description: describe([&block.title, &block.note, block.known.label()]),
            ..Node::new(Layer::Block, &block.id, frame)
        }
    }

    /// A cell: its gauge, margin, label, value and size.
    pub fn cell(&self, cell: &Cell, block: &Block, frame: Rect) -> Node {
        let RowFormat { margin, size, text, wrapped, listing } = &self.column.formats[&*block.id];
        let wrapped = wrapped.contains(&*cell.id);
        let emphasis = match (cell.emphasis, block.emphasis) {
            (Emphasis::Normal, Emphasis::Faded) => Emphasis::Faded,
            (own, _) => own,
        };
        let middle = (frame.height - if wrapped { LINE } else { 0.0 }) / 2.0;
        let right = frame.width - TEXT_RIGHT;
        let line =
            Line { left: TEXT_LEFT + *margin as f64 * CHAR, right: right - *size as f64 * CHAR, middle };
        let [label, value] = line.pair(&cell.label, &cell.value, *text, wrapped.then_some(margin + text));

        let quiet = emphasis == Emphasis::Faded || cell.hue == Hue::Padding;
        let color = if quiet && emphasis != Emphasis::Active { Color::Muted } else { Color::Text };
        let aside = if emphasis == Emphasis::Active { Color::Text } else { Color::Muted };
        let bold = emphasis == Emphasis::Active;
        let bytes = cell.bytes.map(format::bytes).unwrap_or_default();
        let size_text = if bytes.is_empty() && cell.known == Known::Unknown { "? B" } else { &bytes };
        let texts = vec![
            Text::new(fit(&cell.margin, margin.saturating_sub(1)), TEXT_LEFT, middle, aside),
            Text { color, bold, ..label },
            Text { color, bold, italic: cell.known >= Known::Modelled, ..value },
            Text {
                anchor: Anchor::End,
                ..Text::new(fit(size_text, size.saturating_sub(1)), right, middle, aside)
            },
        ];
        let look = Look { hue: cell.hue, known: cell.known, emphasis, bytes: cell.bytes };
        let mut shapes = look.shapes(frame.width, frame.height);
        // A solid line marks what is active, and a block's own outline need not be repeated by every row.
        if emphasis == Emphasis::Active {
            shapes[0].dashes = None;
        } else if cell.known == block.known {
            shapes[0].stroke_opacity = 0.0;
        }
        if *listing && emphasis != Emphasis::Active {
            // Code reads best on a plain ground, with only the current line marked.
            for shape in &mut shapes {
                (shape.fill_opacity, shape.stroke_opacity) = (0.0, 0.0);
            }
        }
        Node {
            shapes,
            texts,
            description: describe([&cell.margin, &cell.label, &cell.value, &bytes, cell.known.label()]),
            link: cell.link.clone(),
            ..Node::new(Layer::Cell, &cell.id, frame)
        }
    }

    /// A row that stands for `count` hidden ones.
    pub fn fold(&self, id: &str, count: usize, active: bool, frame: Rect) -> Node {
        let words = fit(&format!("… {count} more"), self.chars());
        let text =
            Text::new(words, TEXT_LEFT, frame.height / 2.0, if active { Color::Text } else { Color::Muted });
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
    /// A text at the left and one at the right, which goes below if there is a `second_line` of some length.
    fn pair(&self, left: &str, right: &str, room: usize, second_line: Option<usize>) -> [Text; 2] {
        let ((left, right), drop) = match second_line {
            Some(below) => ((fit(left, room), fit(right, below)), LINE),
            None => (fit_pair(left, right, room), 0.0),
        };
        let right = Text::new(right, self.right, self.middle + drop, Color::Text);
        [Text::new(left, self.left, self.middle, Color::Text), Text { anchor: Anchor::End, ..right }]
    }
}

fn describe<const N: usize>(parts: [&str; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

fn dashes(known: Known) -> Option<[f64; 2]> {
    match known {
        Known::Read | Known::Computed | Known::Measured => None,
        Known::Modelled => Some([5.0, 4.0]),
        Known::Unknown => Some([0.5, 3.5]),
    }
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

/// All that decides how a cell looks, apart from its text.
#[derive(Clone, Copy)]
pub struct Look {
    pub hue: Hue,
    pub known: Known,
    pub emphasis: Emphasis,
    pub bytes: Option<u64>,
}

impl Look {
    /// The tint, the hatching and the gauge. There are always these three, so that they animate in place.
    pub fn shapes(&self, width: f64, height: f64) -> Vec<Shape> {
        let color = Color::Hue(self.hue);
        let body = Rect::sized(width, height).inset(1.0);
        let outlined = self.known >= Known::Modelled;
        let (tint, line_width, line_opacity, strength) = match self.emphasis {
            Emphasis::Active => (0.32, 2.0, 1.0, 1.0),
            Emphasis::Normal => (0.13, 1.0, if outlined { 0.6 } else { 0.0 }, 1.0),
            Emphasis::Faded => (0.0, 1.0, 0.0, 0.3),
        };
        let empty = self.hue == Hue::Padding || self.known == Known::Unknown;
        let tint = if empty && self.emphasis != Emphasis::Active { 0.0 } else { tint };
        let hatching = if self.hue == Hue::Padding { hatching(body) } else { String::new() };
        let solid = if outlined { 0.0 } else { strength };
        let gauge = Shape::filled(self.gauge(height), color, solid).stroked(color, 1.0, strength);
        vec![
            Shape::filled(body.rounded(RADIUS - 1.0), color, tint)
                .stroked(color, line_width, line_opacity)
                .dashed(dashes(self.known)),
            Shape::line(hatching, color, 1.0, 0.35 * strength),
            gauge,
        ]
    }

    /// A bar with a notch for each word of memory. Part of a word makes a shorter notch.
    fn gauge(&self, height: f64) -> String {
        let bar = Rect { x: 4.5, y: 4.5, width: 3.0, height: height - 9.0 };
        let bytes = match self.bytes {
            _ if self.known == Known::Unknown => return String::new(),
            Some(bytes) if bytes <= 8 * MOST_NOTCHES => bytes,
            Some(_) => return bar.path(0.5),
            None => return Rect { width: 1.5, x: 5.0, ..bar }.path(0.5),
        };
        let words = bytes.div_ceil(8);
        let gap = (bar.height / words as f64 / 2.0).min(3.0);
        let pitch = (bar.height + gap) / words as f64;
        let notch = |word: u64| {
            let share = (bytes - 8 * word).min(8) as f64 / 8.0;
            Rect { y: bar.y + word as f64 * pitch, height: (pitch - gap) * share, ..bar }.path(0.5)
        };
        (0..words).map(notch).collect()
    }
}

/// Diagonal lines that fill `area`.
fn hatching(area: Rect) -> String {
    let mut path = String::new();
    for index in 1..=((area.width + area.height) / 7.0) as usize {
        let reach = index as f64 * 7.0;
        let (top, bottom) = ((reach - area.width).max(0.0), reach.min(area.height));
        let (x, run) = (area.x + reach - top, bottom - top);
        let _ = write!(path, "M{x:.1} {:.1}l{:.1} {run:.1}", area.y + top, -run);
    }
    path
}

/// An arrow along `route`, in the hue of the cell that holds it.
pub fn arrow(arrow: &Arrow, hue: Hue, faded: bool, route: Vec<Point>) -> Node {
    let (width, opacity) = match (arrow.active, faded) {
        (true, _) => (2.25, 1.0),
        (false, false) => (1.25, 0.7),
        (false, true) => (1.0, 0.3),
    };
    let shapes = arrow_shapes(&route, &Shape::line(String::new(), Color::Hue(hue), width, opacity));
    Node {
        shapes,
        route,
        ..Node::new(Layer::Arrow, &format!("{} → {}", arrow.from, arrow.to), Rect::default())
    }
}

/// The shaft and the two ends of an arrow along `route`, in the stroke of `pen`.
pub fn arrow_shapes(route: &[Point], pen: &Shape) -> Vec<Shape> {
    let ([start, ..], [rest @ .., before, tip]) = (route, route) else { return Vec::new() };
    let Shape { stroke: color, stroke_width: width, stroke_opacity: opacity, .. } = *pen;
    let (head, reach) = (4.5 + 2.0 * width, before.distance(*tip).max(0.001));
    let (x, y) = ((before.x - tip.x) / reach * head, (before.y - tip.y) / reach * head);
    let shaft: Vec<_> = rest.iter().copied().chain([*before, tip.toward(*before, head.min(reach))]).collect();
    let dot = Rect { x: start.x, y: start.y, width: 0.0, height: 0.0 }.inset(-width - 1.0).path(9.0);
    let point = format!("M{tip}l{:.1} {:.1}l{:.1} {x:.1}z", x + y / 2.0, y - x / 2.0, -y);
    vec![
        Shape::line(rounded(&shaft), color, width, opacity),
        Shape::filled(dot + &point, color, opacity.sqrt()),
    ]
}

/// A path through upright and level stretches, with round corners.
fn rounded(points: &[Point]) -> String {
    let ([first, ..], [.., last]) = (points, points) else { return String::new() };
    let mut path = format!("M{first}");
    for window in points.windows(3) {
        let (before, corner, after) = (window[0], window[1], window[2]);
        let radius = (before.distance(corner).min(corner.distance(after)) / 2.0).min(7.0);
        let (enter, leave) = (corner.toward(before, radius), corner.toward(after, radius));
        let _ = write!(path, "L{enter}Q{corner} {leave}");
    }
    path + &format!("L{last}")
}

/// The value of `cell` as a chip, which travels from the right end of one frame to that of another.
pub fn glide(cell: &Cell, from: Rect, to: Rect) -> Glide {
    let room = ((from.width.min(to.width) - 2.0 * TEXT_RIGHT) / CHAR) as usize;
    let words = fit(if cell.value.is_empty() { &cell.label } else { &cell.value }, room);
    let size = Rect::sized(length(&words) as f64 * CHAR + 2.0 * TEXT_RIGHT, LINE + 4.0);
    let corner = |frame: Rect| Point {
        x: frame.right() - size.width,
        y: frame.y + (frame.height - size.height) / 2.0,
    };
    let color = Color::Hue(cell.hue);
    let node = Node {
        shapes: vec![
            Shape::filled(size.rounded(RADIUS), Color::Surface, 1.0),
            Shape::filled(size.rounded(RADIUS), color, 0.26).stroked(color, 2.0, 1.0),
        ],
        texts: vec![Text { bold: true, ..Text::new(words, TEXT_RIGHT, size.height / 2.0, Color::Text) }],
        ..Node::new(Layer::Chip, &cell.id, Rect { x: corner(to).x, y: corner(to).y, ..size })
    };
    Glide { from: corner(from), to: cell.id.clone(), node }
}

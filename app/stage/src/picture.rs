//! What the layout makes: shapes and text with coordinates, in groups that keep their key from step to step.

use swiftscope_model::Link;

use crate::Color;
use crate::metrics::{CHAR, FONT_SIZE, length};

/// A position.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// From the left.
    pub x: f64,
    /// From the top.
    pub y: f64,
}

/// An upright rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    /// A rectangle at the origin.
    pub fn sized(width: f64, height: f64) -> Self {
        Self { x: 0.0, y: 0.0, width, height }
    }

    /// Its right edge.
    pub fn right(&self) -> f64 {
        self.x + self.width
    }

    /// Its bottom edge.
    pub fn bottom(&self) -> f64 {
        self.y + self.height
    }

    /// Whether the two share more than an edge.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    /// Whether it holds that point.
    pub fn contains(&self, x: f64, y: f64) -> bool {
        (self.x..self.right()).contains(&x) && (self.y..self.bottom()).contains(&y)
    }

    /// The smallest rectangle that holds both.
    pub(crate) fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self {
            x,
            y,
            width: self.right().max(other.right()) - x,
            height: self.bottom().max(other.bottom()) - y,
        }
    }

    /// The same rectangle, smaller on every side.
    pub fn inset(&self, by: f64) -> Self {
        Self { x: self.x + by, y: self.y + by, width: self.width - 2.0 * by, height: self.height - 2.0 * by }
    }

    /// Its outline as SVG path data, with rounded corners.
    pub(crate) fn path(&self, radius: f64) -> String {
        let r = radius.min(self.width / 2.0).min(self.height / 2.0);
        let (across, down) = (self.width - 2.0 * r, self.height - 2.0 * r);
        let arc = format!("a{r:.1} {r:.1} 0 0 1");
        format!(
            "M{:.1} {:.1}h{across:.1}{arc} {r:.1} {r:.1}v{down:.1}{arc} -{r:.1} {r:.1}\
             h-{across:.1}{arc} -{r:.1} -{r:.1}v-{down:.1}{arc} {r:.1} -{r:.1}z",
            self.x + r,
            self.y
        )
    }
}

/// A filled or stroked path. What it does not use has an opacity of zero, so that any change can be animated.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// SVG path data.
    pub path: String,
    /// The colour inside.
    pub fill: Color,
    /// From 0 to 1.
    pub fill_opacity: f64,
    /// The colour of the line.
    pub stroke: Color,
    /// From 0 to 1.
    pub stroke_opacity: f64,
    /// The width of the line.
    pub stroke_width: f64,
    /// An SVG dash pattern, or `none`.
    pub dashes: &'static str,
}

impl Shape {
    pub(crate) fn filled(path: String, fill: Color, fill_opacity: f64) -> Self {
        Self {
            path,
            fill,
            fill_opacity,
            stroke: fill,
            stroke_opacity: 0.0,
            stroke_width: 0.0,
            dashes: "none",
        }
    }

    pub(crate) fn line(path: String, color: Color, width: f64, opacity: f64) -> Self {
        Self::filled(path, color, 0.0).stroked(color, width, opacity)
    }

    pub(crate) fn stroked(self, stroke: Color, stroke_width: f64, stroke_opacity: f64) -> Self {
        Self { stroke, stroke_width, stroke_opacity, ..self }
    }

    pub(crate) fn dashed(self, dashes: &'static str) -> Self {
        Self { dashes, ..self }
    }
}

/// One line of text.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    /// What it says, already shortened.
    pub content: String,
    /// Its baseline's start, or its end if `from_right`.
    pub at: Point,
    /// Whether it ends at `at`.
    pub from_right: bool,
    /// Its colour.
    pub color: Color,
    /// Whether it is bold.
    pub bold: bool,
    /// Whether it is italic.
    pub italic: bool,
}

impl Text {
    /// Plain text that starts at `x`, on a line whose middle is at `middle`.
    pub(crate) fn new(content: String, x: f64, middle: f64, color: Color) -> Self {
        let at = Point { x, y: middle + 4.5 };
        Self { content, at, from_right: false, color, bold: false, italic: false }
    }

    /// The most room that it takes.
    pub fn bounds(&self) -> Rect {
        let width = length(&self.content) as f64 * CHAR;
        let x = if self.from_right { self.at.x - width } else { self.at.x };
        Rect { x, y: self.at.y - FONT_SIZE * 0.9, width, height: FONT_SIZE * 1.15 }
    }
}

/// What a [`Node`] is. Later kinds are drawn over earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    /// A region's panel and heading.
    Region,
    /// A block's card and heading.
    Block,
    /// A row that stands for hidden ones.
    Fold,
    /// A cell.
    Cell,
    /// An arrow.
    Arrow,
}

/// Ties a [`Node`] to itself in other steps.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    /// What it is.
    pub layer: Layer,
    /// Its id in the scene. An arrow's is made of its ends' ids.
    pub id: String,
}

/// Shapes and text that move as one. Their coordinates count from the corner of `frame`.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// Unique in a picture.
    pub key: Key,
    /// Where it is. An arrow's is empty, at the origin.
    pub frame: Rect,
    /// Drawn first.
    pub shapes: Vec<Shape>,
    /// Drawn over the shapes.
    pub texts: Vec<Text>,
    /// All that it would say if it had room. Empty for what has no text.
    pub description: String,
    /// Where it leads.
    pub link: Option<Link>,
    /// The corners of an arrow, from its source to its target.
    pub route: Vec<Point>,
}

impl Node {
    pub(crate) fn new(layer: Layer, id: &str, frame: Rect) -> Self {
        Self {
            key: Key { layer, id: id.into() },
            frame,
            shapes: Vec::new(),
            texts: Vec::new(),
            description: String::new(),
            link: None,
            route: Vec::new(),
        }
    }
}

/// A value on its way to a cell. It shows only while a step begins.
#[derive(Clone, Debug, PartialEq)]
pub struct Glide {
    /// The corner at which it starts.
    pub from: Point,
    /// The value, where it arrives.
    pub node: Node,
}

/// One step, laid out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    /// In units, and the same for every step of a scene.
    pub width: f64,
    /// In units, and the same for every step of a scene.
    pub height: f64,
    /// Pixels to a unit.
    pub scale: f64,
    /// In drawing order.
    pub nodes: Vec<Node>,
    /// The values that move.
    pub glides: Vec<Glide>,
    /// The room that holds all that the step is about.
    pub focus: Option<Rect>,
}

impl Picture {
    /// The node for a region, block or cell, unless it is folded away.
    pub fn node(&self, layer: Layer, id: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.key.layer == layer && node.key.id == id)
    }
}

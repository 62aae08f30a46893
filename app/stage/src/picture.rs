//! What the layout makes: shapes and text with coordinates, in groups that keep their key from step to step.

use swiftscope_model::{Hue, Link};

use crate::Color;
use crate::metrics::FONT_SIZE;

/// A position.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// From the left.
    pub x: f64,
    /// From the top.
    pub y: f64,
}

impl Point {
    pub(crate) fn distance(self, other: Self) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }

    /// The point that far along the way to another.
    pub(crate) fn toward(self, other: Self, distance: f64) -> Self {
        let share = distance / self.distance(other).max(0.001);
        Self { x: self.x + (other.x - self.x) * share, y: self.y + (other.y - self.y) * share }
    }
}

impl std::fmt::Display for Point {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.1} {:.1}", self.x, self.y)
    }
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

    /// The same rectangle, with every measure multiplied.
    #[must_use]
    pub fn scaled(self, by: f64) -> Self {
        Self { x: self.x * by, y: self.y * by, width: self.width * by, height: self.height * by }
    }

    /// Its outline, with rounded corners.
    pub fn rounded(self, radius: f64) -> Outline {
        Outline::Boxes(vec![self], radius)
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

/// The form of a [`Shape`].
#[derive(Clone, Debug, PartialEq)]
pub enum Outline {
    /// SVG path data.
    Path(String),
    /// Rectangles, and the radius of their corners.
    Boxes(Vec<Rect>, f64),
}

impl From<String> for Outline {
    fn from(path: String) -> Self {
        Self::Path(path)
    }
}

/// A filled or stroked outline. What it does not use has an opacity of zero, so that any change can be animated.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// Its form.
    pub outline: Outline,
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
    /// The lengths of its dashes and gaps, unless it is solid.
    pub dashes: Option<[f64; 2]>,
}

impl Shape {
    /// A shape without a line.
    pub fn filled(outline: impl Into<Outline>, fill: Color, fill_opacity: f64) -> Self {
        let outline = outline.into();
        Self {
            outline,
            fill,
            fill_opacity,
            stroke: fill,
            stroke_opacity: 0.0,
            stroke_width: 0.0,
            dashes: None,
        }
    }

    /// The same boxes at another size, and further down.
    #[must_use]
    pub fn placed(mut self, zoom: f64, top: f64) -> Self {
        if let Outline::Boxes(boxes, radius) = &mut self.outline {
            boxes.iter_mut().for_each(|it| *it = Rect { y: it.y * zoom + top, ..it.scaled(zoom) });
            *radius *= zoom;
        }
        self
    }

    pub(crate) fn line(outline: impl Into<Outline>, color: Color, width: f64, opacity: f64) -> Self {
        Self::filled(outline, color, 0.0).stroked(color, width, opacity)
    }

    pub(crate) fn stroked(self, stroke: Color, stroke_width: f64, stroke_opacity: f64) -> Self {
        Self { stroke, stroke_width, stroke_opacity, ..self }
    }

    pub(crate) fn dashed(self, dashes: Option<[f64; 2]>) -> Self {
        Self { dashes, ..self }
    }
}

/// Which part of a [`Text`] is at its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// None: it goes on where the text before it ends.
    Follows,
}

/// One line of text, or a stretch of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    /// What it says, already shortened.
    pub content: String,
    /// A point of its baseline.
    pub at: Point,
    /// Which point that is.
    pub anchor: Anchor,
    /// Its colour.
    pub color: Color,
    /// From 0 to 1.
    pub opacity: f64,
    /// The size of its font.
    pub size: f64,
    /// Whether it is set as prose, and not monospaced.
    pub prose: bool,
    /// Whether it is bold.
    pub bold: bool,
    /// Whether it is italic.
    pub italic: bool,
}

impl Text {
    /// Plain monospaced text that starts at `x`, on a line whose middle is at `middle`.
    pub fn new(content: String, x: f64, middle: f64, color: Color) -> Self {
        let (at, anchor, size) = (Point { x, y: middle + 4.5 }, Anchor::Start, FONT_SIZE);
        Self { content, at, anchor, color, opacity: 1.0, size, prose: false, bold: false, italic: false }
    }

    /// The same text in another size, about the same middle.
    #[must_use]
    pub fn sized(self, size: f64) -> Self {
        Self { at: Point { y: self.at.y + (size - self.size) * 0.35, ..self.at }, size, ..self }
    }

    /// The most room that it takes, unless it follows another.
    pub fn bounds(&self) -> Rect {
        let width = self.size * crate::caption::width(&self.content, !self.prose, self.bold);
        let x = self.at.x - width * [0.0, 0.5, 1.0, 0.0][self.anchor as usize];
        Rect { x, y: self.at.y - self.size * 0.9, width, height: self.size * 1.15 }
    }
}

/// What a [`Node`] is. Later kinds are drawn over earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Layer {
    /// A region's heading.
    Region,
    /// A block's card and heading.
    Block,
    /// A row that stands for hidden ones.
    Fold,
    /// A cell.
    Cell,
    /// A heatmap.
    Pages,
    /// What a slide has around its stage.
    Slide,
    /// An arrow.
    Arrow,
    /// A value on its way.
    Chip,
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
    /// From 0 to 1.
    pub opacity: f64,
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
    /// From its place to where it comes on and goes off.
    pub wings: Point,
}

impl Node {
    /// A node with nothing in it.
    pub fn new(layer: Layer, id: &str, frame: Rect) -> Self {
        Self {
            key: Key { layer, id: id.into() },
            frame,
            opacity: 1.0,
            shapes: Vec::new(),
            texts: Vec::new(),
            description: String::new(),
            link: None,
            route: Vec::new(),
            wings: Point::default(),
        }
    }
}

/// A value on its way to a cell. It shows only while a step begins.
#[derive(Clone, Debug, PartialEq)]
pub struct Glide {
    /// The room that it leaves.
    pub from: Rect,
    /// The room that it fills.
    pub to: Rect,
    /// The id of the cell there.
    pub cell: String,
    /// What it says.
    pub words: String,
    /// From its top to the middle of those.
    pub middle: f64,
    /// What it is.
    pub hue: Hue,
}

/// One step, laid out, or a moment between two.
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

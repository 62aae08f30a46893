//! A slide as pictures of 1920×1080 that stand alone: its title, source, stage, caption, tallies and legend.

use swiftscope_model::format;
use swiftscope_stage::{
    Anchor, CHAR, Color, FONT_SIZE, Layer, Node, Picture, Rect, SWATCH_SIZE, Shape, Staging, Text, Viewport,
    between, caption, counters_at, legend, length, seconds_into,
};

use crate::Slide;
use crate::highlight::{self, Token};

/// All in pixels.
const MARGIN: f64 = 56.0;
const WIDTH: f64 = Film::SIZE.0 - 2.0 * MARGIN;
const TITLE: f64 = 48.0;
const SOURCE: f64 = 40.0;
const CAPTION: f64 = 36.0;
const SMALL: f64 = 26.0;
const GAP: f64 = 20.0;
/// The height of a line, and the most width that prose takes for a character, in font sizes.
const LEADING: f64 = 1.35;
const PROSE_CHAR: f64 = 0.56;
/// How many lines of source stand over the stage.
const SOURCE_LINES: usize = 4;

/// What a film shows beside the stage and the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct FilmOptions {
    pub caption: bool,
    pub legend: bool,
    pub offsets: bool,
}

/// A slide at any moment.
pub struct Film {
    /// What it shows.
    pub slide: Slide,
    options: FilmOptions,
    staging: Staging,
    /// The room for the source and the stage, and the part of it for the stage.
    body: Rect,
    stage: Rect,
}

impl Film {
    /// Its width and height in pixels.
    pub const SIZE: (f64, f64) = (1920.0, 1080.0);

    /// Room is kept for the longest caption, so that nothing jumps from step to step.
    pub fn new(slide: Slide, options: FilmOptions) -> Self {
        let steps = &slide.scene.steps;
        let lines =
            steps.iter().map(|step| caption::lines(&step.caption, room(CAPTION)).len()).max().unwrap_or(0);
        let has_tallies = steps.iter().any(|step| !step.counters.is_empty());
        let rows = usize::from(has_tallies) + usize::from(options.legend);
        let foot =
            (f64::from(options.caption) * lines as f64 * CAPTION + rows as f64 * SMALL) * LEADING + GAP;
        let top = MARGIN / 2.0 + TITLE * LEADING + GAP;
        let body = Rect { x: MARGIN, y: top, width: WIDTH, height: Self::SIZE.1 - MARGIN / 2.0 - foot - top };
        let source = slide.source_window(0, SOURCE_LINES).len() as f64 * SOURCE * LEADING;
        let source = if source > 0.0 { source + GAP } else { 0.0 };
        let stage = Rect { y: body.y + source, height: body.height - source, ..body };
        let viewport = Viewport::Fitted { width: WIDTH, height: stage.height, offsets: options.offsets };
        Self { staging: Staging::new(slide.scene.clone().into(), viewport), slide, options, body, stage }
    }

    /// The positions that a film at about that rate shows, each with how many seconds it stays.
    pub fn moments(&self, per_second: f64) -> Vec<(f64, f64)> {
        let mut moments = Vec::new();
        for (index, step) in self.slide.scene.steps.iter().enumerate() {
            let frames =
                if index > 0 { (seconds_into(&self.slide.scene, index) * per_second).round() } else { 0.0 };
            let on_the_way = (1..frames as u32)
                .map(|frame| (index as f64 - 1.0 + f64::from(frame) / frames, 1.0 / per_second));
            // About 240 words a minute.
            let reading = if self.options.caption || self.slide.is_card() {
                length(&step.caption) as f64 / 24.0
            } else {
                0.0
            };
            moments.extend(on_the_way.chain([(index as f64, reading.max(1.5))]));
        }
        moments
    }

    /// The picture at a position, which counts steps from 0 and may lie between two.
    pub fn frame(&self, position: f64) -> Picture {
        let position = position.clamp(0.0, self.slide.scene.steps.len().saturating_sub(1) as f64);
        let (from, to, time) = (position.floor() as usize, position.ceil() as usize, position.fract());
        let stage = self.staging.at(position);
        let scale = stage.scale;
        let mut picture = between(&self.words(from, position, scale), &self.words(to, position, scale), time);
        let shown = [from, to].map(|step| f64::from(!self.slide.is_opening(step)));
        let opacity = if shown[0] < shown[1] {
            (2.0 * time - 1.0).max(0.0)
        } else {
            shown[0] + (shown[1] - shown[0]) * time
        };
        let spare = (self.stage.height / scale - stage.height).max(0.0) / 2.0;
        for mut node in stage.nodes.into_iter().filter(|_| opacity > 0.0) {
            node.frame.x += self.stage.x / scale;
            node.frame.y += self.stage.y / scale + spare;
            node.opacity *= opacity;
            picture.nodes.push(node);
        }
        picture
    }

    /// All but the stage at one step, in the stage's units.
    fn words(&self, step: usize, position: f64, scale: f64) -> Picture {
        let mut sheet = Sheet { nodes: Vec::new(), scale, y: MARGIN / 2.0 };
        let Slide { title, scene, .. } = &self.slide;
        let size = (WIDTH / (length(title) as f64 * PROSE_CHAR * 1.1)).clamp(TITLE / 2.0, TITLE);
        sheet.prose("title", title, size, Color::Text, true);
        self.source(&mut sheet, step);
        let caption = scene.steps.get(step).map_or("", |step| &step.caption);
        if self.slide.is_card() {
            sheet.y = Self::SIZE.1 / 3.0;
            sheet.prose("caption", caption, 1.5 * CAPTION, Color::Text, false);
        } else if self.options.caption {
            sheet.y = self.body.bottom() + GAP;
            sheet.prose("caption", caption, CAPTION, Color::Text, false);
        }
        sheet.y = Self::SIZE.1 - MARGIN / 2.0 - (1.0 + f64::from(self.options.legend)) * SMALL * LEADING;
        let tallies = counters_at(scene, position)
            .into_iter()
            .map(|it| format!("{} `{}`", it.label, format::count(it.value)));
        sheet.prose("tallies", &tallies.collect::<Vec<_>>().join("  ·  "), SMALL, Color::Muted, false);
        let mut x = MARGIN / scale;
        for entry in legend(scene).into_iter().filter(|_| self.options.legend) {
            let ((width, height), y) =
                (SWATCH_SIZE, (Self::SIZE.1 - MARGIN / 2.0 - SMALL * LEADING / 2.0) / scale);
            let label =
                Text::new(entry.label.into(), width + 3.0, height / 2.0, Color::Muted).sized(SMALL / scale);
            let frame = Rect { x, y: y - height / 2.0, width, height };
            x += label.bounds().right() + 10.0;
            let texts = vec![Text { prose: true, ..label }];
            sheet.nodes.push(Node {
                shapes: entry.shapes,
                texts,
                ..Node::new(Layer::Slide, entry.label, frame)
            });
        }
        Picture {
            width: Self::SIZE.0 / scale,
            height: Self::SIZE.1 / scale,
            scale,
            nodes: sheet.nodes,
            ..Picture::default()
        }
    }

    fn source(&self, sheet: &mut Sheet, step: usize) {
        let Some(source) = &self.slide.source else { return };
        let (pitch, scale) = (SOURCE * LEADING, sheet.scale);
        let room =
            if self.slide.is_opening(step) { (self.body.height / pitch) as usize } else { SOURCE_LINES };
        let window = self.slide.source_window(step, room);
        let lines: Vec<_> = source.text.lines().map(|line| line.replace('\t', "  ")).collect();
        let longest = lines[window.clone()].iter().map(|line| length(line)).max().unwrap_or(0);
        let chars = |size: f64| (WIDTH - 2.0 * GAP) / (size * CHAR / FONT_SIZE);
        let size = (chars(1.0) / longest as f64).clamp(SMALL, SOURCE);
        let row = |index: usize| {
            let y = self.body.y + (index - window.start) as f64 * pitch;
            Rect { x: MARGIN / scale, y: y / scale, width: WIDTH / scale, height: pitch / scale }
        };
        let mut fill = |id, frame: Rect, color, opacity| {
            let shapes =
                vec![Shape::filled(Rect::sized(frame.width, frame.height).rounded(4.0), color, opacity)];
            sheet.nodes.push(Node { shapes, ..Node::new(Layer::Slide, id, frame) });
        };
        fill(
            "source",
            Rect { height: window.len() as f64 * pitch / scale, ..row(window.start) },
            Color::Panel,
            1.0,
        );
        if let Some(marked) =
            self.slide.lines.get(step).copied().flatten().filter(|line| window.contains(line))
        {
            fill("mark", row(marked), Color::Accent, 0.15);
        }
        for index in window.clone() {
            let line = format::shorten(&lines[index], chars(size).round() as usize);
            let token = |(at, (token, text)): (usize, (Token, &str))| {
                let color = match token {
                    Token::Keyword => Color::Accent,
                    Token::Literal => Color::Literal,
                    Token::Comment => Color::Muted,
                    Token::Plain | Token::Type => Color::Text,
                };
                let text =
                    Text::new(text.into(), GAP / scale, pitch / scale / 2.0, color).sized(size / scale);
                let anchor = if at == 0 { Anchor::Start } else { Anchor::Follows };
                Text { anchor, bold: matches!(token, Token::Keyword | Token::Type), ..text }
            };
            let texts = highlight::tokens(&line).enumerate().map(token).collect();
            sheet.nodes.push(Node { texts, ..Node::new(Layer::Slide, &format!("line {index}"), row(index)) });
        }
    }
}

/// How many characters of prose a line holds at that size.
fn room(size: f64) -> usize {
    (WIDTH / (size * PROSE_CHAR)) as usize
}

/// Nodes that are written from the top down, in pixels, and kept in units.
struct Sheet {
    nodes: Vec<Node>,
    scale: f64,
    y: f64,
}

impl Sheet {
    fn prose(&mut self, id: &str, text: &str, size: f64, color: Color, bold: bool) {
        let frame = Rect { x: MARGIN / self.scale, y: self.y / self.scale, ..Rect::default() };
        let mut node = Node::new(Layer::Slide, id, frame);
        for (row, line) in caption::lines(text, room(size)).into_iter().enumerate() {
            for (at, (words, is_code)) in line.into_iter().enumerate() {
                let middle = (row as f64 + 0.5) * size * LEADING / self.scale;
                let text = Text::new(words, 0.0, middle, color).sized(size / self.scale);
                let (anchor, size) = (if at == 0 { Anchor::Start } else { Anchor::Follows }, text.size);
                let size = if is_code { 0.92 * size } else { size };
                node.texts.push(Text { anchor, size, prose: !is_code, bold: bold || is_code, ..text });
            }
        }
        self.nodes.push(node);
    }
}

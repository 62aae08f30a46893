//! All that a slide has around its stage. It is placed in pixels, and kept in the stage's units.

use swiftscope_model::{Counter, format};
use swiftscope_stage::{
    Anchor, Color, Layer, Node, Picture, Rect, SWATCH_SIZE, Shape, Text, caption, legend,
};

use super::FilmOptions;
use super::composition::{Composition, LABEL, LEADING, MONO, Pane, SMALL, note, tally_width};
use crate::Slide;
use crate::highlight::{self, Token};

pub struct Sheet<'a> {
    pub slide: &'a Slide,
    pub options: FilmOptions,
    pub composition: &'a Composition,
    /// Pixels to a unit.
    pub scale: f64,
}

impl Sheet<'_> {
    /// The picture of one step, without its stage and its tallies.
    pub fn at(&self, index: usize) -> Picture {
        let (&Composition { em, body, title, .. }, (width, height)) = (self.composition, self.options.size);
        let mut nodes = vec![self.prose("title", &self.slide.title, title, em, true)];
        nodes.extend(self.source(index));
        if let Some(step) = self.slide.scene.steps.get(index) {
            nodes.extend(self.console(&step.output));
            if self.slide.is_card() && self.composition.excerpt.is_none() {
                let (size, inset) = (1.5 * em, (body.width / 2.0 - 21.0 * em).max(0.0));
                let area = Rect { x: body.x + inset, width: body.width - 2.0 * inset, ..body };
                let tall =
                    caption::lines(&step.caption, area.width / size, false).len() as f64 * size * LEADING;
                let area = Rect { y: ((height - tall) * 0.47).max(body.y), height: tall, ..area };
                nodes.push(self.prose("caption", &step.caption, area, size, false));
            } else if self.options.caption {
                let y = body.bottom() + 0.3 * em;
                nodes.push(self.prose(
                    "caption",
                    &step.caption,
                    Rect { y, height: height - y, ..body },
                    em,
                    false,
                ));
            }
        }
        nodes.extend(self.foot(self.composition.foot));
        Picture {
            width: width / self.scale,
            height: height / self.scale,
            scale: self.scale,
            nodes,
            ..Picture::default()
        }
    }

    /// Each tally's label and figure.
    pub fn tallies(&self, counters: &[Counter]) -> Vec<Node> {
        let Composition { em, tallies: room, .. } = *self.composition;
        let (mut x, mut y) = (room.x, room.y);
        let tally = |Counter { label, value }: &Counter| {
            // Its place is that of its largest figure, so that it holds still while it ticks.
            let all =
                self.slide.scene.steps.iter().flat_map(|step| &step.counters).filter(|it| it.label == *label);
            let widest = format::count(all.map(|it| it.value).max().unwrap_or(0));
            let width = tally_width(label, &widest) * em;
            if x > room.x && x + width > room.right() + 0.01 {
                (x, y) = (room.x, y + LEADING * em);
            }
            let area = Rect { x, y, width, height: LEADING * em };
            let start = (caption::width(label, false, false) * LABEL + 1.0) * em;
            x += width;
            let figure = self.text(format::count(*value), start, area.height / 2.0, em, Color::Text);
            let mut name = self.text(label.clone(), start - 0.3 * em, 0.0, LABEL * em, Color::Muted);
            name.at.y = figure.at.y;
            let texts = vec![
                Text { prose: true, anchor: Anchor::End, ..name },
                Text { prose: true, bold: true, ..figure },
            ];
            Node { texts, ..self.node(&format!("tally {label}"), area) }
        };
        counters.iter().map(tally).collect()
    }

    fn source(&self, step: usize) -> Vec<Node> {
        let Composition { excerpt: Some(excerpt), source, opening, .. } = self.composition else {
            return Vec::new();
        };
        let pane = if self.slide.is_opening(step) { opening } else { source };
        let Some(window) = pane.windows.get(step) else { return Vec::new() };
        let pitch = pane.size * LEADING;
        let row = |index: usize| Rect {
            y: pane.area.y + (index - window.start) as f64 * pitch,
            height: pitch,
            ..pane.area
        };
        let line = |index: usize| {
            let token = |(at, (token, text)): (usize, (Token, &str))| {
                let color = match token {
                    Token::Keyword => Color::Accent,
                    Token::Literal => Color::Literal,
                    Token::Comment => Color::Muted,
                    Token::Plain | Token::Type => Color::Text,
                };
                let text = self.text(text.into(), pane.size / 2.0, pitch / 2.0, pane.size, color);
                let anchor = if at == 0 { Anchor::Start } else { Anchor::Follows };
                Text { anchor, bold: matches!(token, Token::Keyword | Token::Type), ..text }
            };
            let texts = highlight::tokens(&pane.fit(&excerpt.lines[index])).enumerate().map(token).collect();
            Node { texts, ..self.node(&format!("line {index}"), row(index)) }
        };
        let mark = excerpt.mark(step).filter(|line| window.contains(line));
        let mark = mark.map(|line| self.panel("mark", row(line), Color::Accent, 0.13));
        mark.into_iter().chain(window.clone().map(line)).collect()
    }

    /// The last lines that have been printed, once there are any.
    fn console(&self, output: &str) -> Option<Node> {
        let pane @ Pane { area, size, .. } = &self.composition.console;
        let hidden = output.lines().count().saturating_sub((area.height / size / LEADING) as usize);
        let line = |(row, line): (usize, &str)| {
            let middle = (0.2 + (row as f64 + 0.5) * LEADING) * size;
            self.text(pane.fit(&format::printable(line)), size / 2.0, middle, *size, Color::Text)
        };
        let texts = output.lines().skip(hidden).enumerate().map(line).collect();
        (!output.is_empty()).then(|| Node { texts, ..self.panel("output", *area, Color::Panel, 1.0) })
    }

    /// The legend, or else what must be said of a heatmap.
    fn foot(&self, area: Rect) -> Vec<Node> {
        let (scene, size) = (&self.slide.scene, SMALL * self.composition.em);
        let small = |words: &str, x| Text {
            prose: true,
            ..self.text(words.into(), x, area.height / 2.0, size, Color::Muted)
        };
        if let Some(note) = note(self.slide, self.options) {
            let mut node = self.prose("note", note, area, size, false);
            node.texts.iter_mut().for_each(|text| text.color = Color::Muted);
            return vec![node];
        }
        let (mut nodes, mut x) = (Vec::new(), area.x);
        for entry in self.options.legend.then(|| legend(scene)).into_iter().flatten() {
            let label = small(entry.label, 1.5 * size);
            let width = label.bounds().right() * self.scale + size;
            let zoom = 1.25 * size / self.scale / SWATCH_SIZE.0;
            let top = (area.height / self.scale - SWATCH_SIZE.1 * zoom) / 2.0;
            let shapes = entry.shapes.into_iter().map(|shape| shape.placed(zoom, top)).collect();
            nodes.extend((x + width <= area.right()).then(|| Node {
                shapes,
                texts: vec![label],
                ..self.node(&format!("legend {}", entry.label), Rect { x, width, ..area })
            }));
            x += width;
        }
        nodes
    }

    fn prose(&self, id: &str, words: &str, area: Rect, size: f64, bold: bool) -> Node {
        let mut node = self.node(id, area);
        for (row, line) in caption::lines(words, area.width / size, bold).into_iter().enumerate() {
            for (at, (words, is_code)) in line.into_iter().enumerate() {
                let text = self.text(words, 0.0, (row as f64 + 0.5) * size * LEADING, size, Color::Text);
                let anchor = if at == 0 { Anchor::Start } else { Anchor::Follows };
                node.texts.push(Text { anchor, prose: !is_code, bold: bold || is_code, ..text });
            }
        }
        node
    }

    fn panel(&self, id: &str, area: Rect, color: Color, opacity: f64) -> Node {
        let node = self.node(id, area);
        let outline = Rect::sized(node.frame.width, node.frame.height).rounded(4.0);
        Node { shapes: vec![Shape::filled(outline, color, opacity)], ..node }
    }

    fn node(&self, id: &str, area: Rect) -> Node {
        Node::new(Layer::Slide, id, area.scaled(1.0 / self.scale))
    }

    fn text(&self, words: String, x: f64, middle: f64, size: f64, color: Color) -> Text {
        Text::new(words, x / self.scale, middle / self.scale, color).sized(size / self.scale)
    }
}

impl Pane {
    /// A line, shortened if it is longer than there is room for.
    fn fit(&self, line: &str) -> String {
        let room = ((self.area.width / self.size - 1.0) / MONO + 0.01) as usize;
        let mut shorter = (0..=room).rev().map(|limit| format::shorten(line, limit));
        shorter.find(|line| swiftscope_stage::length(line) <= room).unwrap_or_default().into()
    }
}

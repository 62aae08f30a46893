//! Steps as SVG files that need no style sheet.

use std::fmt::Write;

use swiftscope_model::{Scene, Step, format};

use crate::metrics::{CHAR, fit, length};
use crate::{Color, FONT_FAMILY, FONT_SIZE, Picture, SWATCH_SIZE, Shape, Text, Theme, caption, legend};

const MARGIN: f64 = 20.0;
const PROSE_FAMILY: &str = "-apple-system, 'SF Pro Text', Inter, 'Helvetica Neue', Arial, sans-serif";
const PROSE_SIZE: f64 = 15.0;
const PROSE_LINE: f64 = 22.0;

/// An SVG document and its size in pixels.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Slide {
    pub svg: String,
    pub width: f64,
    pub height: f64,
}

/// A step for someone's slides: the scene's title, the picture, and the caption, counters and legend.
pub fn slide(scene: &Scene, step: &Step, picture: &Picture, theme: Theme) -> Slide {
    let mut page = Page { body: String::new(), y: MARGIN, width: picture.width, theme };
    page.prose(&scene.title, "700", Color::Text, 1);
    page.y += 6.0;
    page.picture(picture);
    // Every step keeps room for the longest caption, so the slides of a scene have one size.
    let longest = scene.steps.iter().map(|step| caption::lines(&step.caption, page.prose_room()).len()).max();
    page.prose(&step.caption, "400", Color::Text, longest.unwrap_or(1));
    if scene.steps.iter().any(|step| !step.counters.is_empty()) {
        let counters =
            step.counters.iter().map(|tally| format!("{}: `{}`", tally.label, format::count(tally.value)));
        page.prose(&counters.collect::<Vec<_>>().join("  ·  "), "400", Color::Muted, 1);
    }
    page.y += 6.0;
    page.legend(scene);

    let (across, down) = (picture.width + 2.0 * MARGIN, page.y + MARGIN);
    let (width, height) = ((across * picture.scale).ceil(), (down * picture.scale).ceil());
    let svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {across:.1} {down:.1}\" font-family=\"{FONT_FAMILY}\" font-size=\"{FONT_SIZE}\" \
         stroke-linecap=\"round\" xml:space=\"preserve\"><title>{}</title>\
         <rect width=\"100%\" height=\"100%\" fill=\"{}\"/>{}</svg>\n",
        escape(&fit(&scene.title, 200)),
        Color::Surface.value(theme),
        page.body
    );
    Slide { svg, width, height }
}

/// Several slides in one document, `across` to a row.
pub fn contact_sheet(slides: &[Slide], across: usize) -> String {
    const RULE: f64 = 4.0;
    let across = across.clamp(1, slides.len().max(1));
    let width = slides.iter().map(|slide| slide.width).fold(0.0, f64::max) + RULE;
    let height = slides.iter().map(|slide| slide.height).fold(0.0, f64::max) + RULE;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\">\
         <rect width=\"100%\" height=\"100%\" fill=\"gray\"/>",
        width * across as f64,
        height * slides.len().div_ceil(across) as f64
    );
    for (index, slide) in slides.iter().enumerate() {
        let (x, y) = (width * (index % across) as f64, height * (index / across) as f64);
        let _ = write!(svg, "<g transform=\"translate({x} {y})\">{}</g>", slide.svg);
    }
    svg + "</svg>\n"
}

/// A slide being written from the top down.
struct Page {
    body: String,
    y: f64,
    width: f64,
    theme: Theme,
}

impl Page {
    fn prose_room(&self) -> usize {
        (self.width / (PROSE_SIZE * 0.56)) as usize
    }

    fn prose(&mut self, text: &str, weight: &str, color: Color, least_lines: usize) {
        let lines = caption::lines(text, self.prose_room());
        for (index, line) in lines.iter().enumerate() {
            let _ = write!(
                self.body,
                "<text x=\"{MARGIN}\" y=\"{:.1}\" font-family=\"{PROSE_FAMILY}\" font-size=\"{PROSE_SIZE}\" \
                 font-weight=\"{weight}\" fill=\"{}\">",
                self.y + PROSE_SIZE + index as f64 * PROSE_LINE,
                color.value(self.theme)
            );
            for (text, code) in line {
                let font = format!(" font-family=\"{FONT_FAMILY}\" font-size=\"14\" font-weight=\"600\"");
                let _ =
                    write!(self.body, "<tspan{}>{}</tspan>", if *code { &font } else { "" }, escape(text));
            }
            self.body.push_str("</text>");
        }
        self.y += lines.len().max(least_lines) as f64 * PROSE_LINE;
    }

    fn picture(&mut self, picture: &Picture) {
        for node in &picture.nodes {
            self.group(node.frame.x, node.frame.y, &node.shapes, &node.texts);
        }
        self.y += picture.height + 8.0;
    }

    fn legend(&mut self, scene: &Scene) {
        let (swatch, row) = SWATCH_SIZE;
        let mut x = 0.0;
        for entry in legend(scene) {
            let width = swatch + 4.0 + length(entry.label) as f64 * CHAR;
            if x + width > self.width {
                (x, self.y) = (0.0, self.y + row + 2.0);
            }
            self.group(
                x,
                0.0,
                &entry.shapes,
                &[Text::new(entry.label.into(), swatch + 4.0, row / 2.0, Color::Muted)],
            );
            x += width + 14.0;
        }
        self.y += row;
    }

    fn group(&mut self, x: f64, y: f64, shapes: &[Shape], texts: &[Text]) {
        let _ = write!(self.body, "<g transform=\"translate({:.1} {:.1})\">", MARGIN + x, self.y + y);
        for shape in shapes.iter().filter(|shape| !shape.path.is_empty()) {
            let _ = write!(
                self.body,
                "<path d=\"{}\" fill=\"{}\" fill-opacity=\"{:.2}\" stroke=\"{}\" stroke-opacity=\"{:.2}\" \
                 stroke-width=\"{}\" stroke-dasharray=\"{}\"/>",
                shape.path,
                shape.fill.value(self.theme),
                shape.fill_opacity,
                shape.stroke.value(self.theme),
                shape.stroke_opacity,
                shape.stroke_width,
                shape.dashes
            );
        }
        for text in texts.iter().filter(|text| !text.content.is_empty()) {
            let _ = write!(
                self.body,
                "<text x=\"{:.1}\" y=\"{:.1}\" fill=\"{}\"{}{}{}>{}</text>",
                text.at.x,
                text.at.y,
                text.color.value(self.theme),
                if text.from_right { " text-anchor=\"end\"" } else { "" },
                if text.bold { " font-weight=\"700\"" } else { "" },
                if text.italic { " font-style=\"italic\"" } else { "" },
                escape(&text.content)
            );
        }
        self.body.push_str("</g>");
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

//! Rectangles and words, which can be painted on a canvas or written as SVG.

use std::fmt::Write;

use leptos::prelude::document;
use swiftscope_stage::Rect;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, CanvasRenderingContext2d, HtmlCanvasElement};

use super::palette::Colour;
use crate::browser;

const FONT: &str = "-apple-system, BlinkMacSystemFont, Inter, system-ui, 'Segoe UI', sans-serif";
const RUN_GAP: f64 = 8.0;

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// How words are set.
#[derive(Clone, Copy)]
pub struct Type {
    pub size: f64,
    pub weight: u16,
    pub anchor: Anchor,
    pub colour: Colour,
}

#[derive(Clone)]
pub enum Shape {
    Fill {
        rect: Rect,
        radius: f64,
        colour: Colour,
    },
    Ring {
        rect: Rect,
        radius: f64,
        colour: Colour,
    },
    /// `y` is the baseline.
    Text {
        x: f64,
        y: f64,
        text: String,
        style: Type,
    },
    /// Two runs of words on one baseline.
    Heading {
        x: f64,
        y: f64,
        runs: [(String, Type); 2],
    },
}

impl Shape {
    pub fn shift(&mut self, right: f64, down: f64) {
        let (Self::Fill { rect: Rect { x, y, .. }, .. }
        | Self::Ring { rect: Rect { x, y, .. }, .. }
        | Self::Text { x, y, .. }
        | Self::Heading { x, y, .. }) = self;
        *x += right;
        *y += down;
    }
}

#[derive(Clone)]
pub struct Picture {
    pub width: f64,
    pub height: f64,
    pub shapes: Vec<Shape>,
}

impl Picture {
    /// Replaces the canvas's content, with `scale` of its pixels to each of the picture's.
    pub fn paint(&self, canvas: &HtmlCanvasElement, scale: f64) {
        let size = ((self.width * scale).round() as u32, (self.height * scale).round() as u32);
        if (canvas.width(), canvas.height()) != size {
            canvas.set_width(size.0);
            canvas.set_height(size.1);
        }
        let Ok(Some(context)) = canvas.get_context("2d") else { return };
        let context: CanvasRenderingContext2d = context.unchecked_into();
        let _ = context.set_transform(scale, 0.0, 0.0, scale, 0.0, 0.0);
        context.clear_rect(0.0, 0.0, self.width, self.height);
        context.set_line_width(2.0);
        // Setting a style costs more than a small rectangle, and neighbours often share one.
        let mut brush = None;
        let mut fill_with = |colour: Colour| {
            if brush.replace(colour) != Some(colour) {
                context.set_fill_style_str(&colour.to_string());
            }
        };
        for shape in &self.shapes {
            match shape {
                Shape::Fill { rect, radius, colour } if *radius < 1.5 => {
                    fill_with(*colour);
                    context.fill_rect(rect.x, rect.y, rect.width, rect.height);
                }
                Shape::Fill { rect, radius, colour } => {
                    fill_with(*colour);
                    trace(&context, rect, *radius);
                    context.fill();
                }
                Shape::Ring { rect, radius, colour } => {
                    context.set_stroke_style_str(&colour.to_string());
                    trace(&context, rect, *radius);
                    context.stroke();
                }
                Shape::Text { x, y, text, style } => {
                    fill_with(style.colour);
                    write(&context, text, style, *x, *y);
                }
                Shape::Heading { x, y, runs } => {
                    let mut x = *x;
                    for (text, style) in runs {
                        fill_with(style.colour);
                        write(&context, text, style, x, *y);
                        x += context.measure_text(text).map_or(0.0, |size| size.width()) + RUN_GAP;
                    }
                }
            }
        }
    }

    pub fn to_svg(&self) -> String {
        let Self { width, height, shapes } = self;
        let size = format!(r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}""#);
        let mut svg = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{FONT}">"#);
        let outline = |Rect { x, y, width, height }: &Rect, radius: &f64| {
            format!(r#"x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}" rx="{radius:.2}""#)
        };
        for shape in shapes {
            let _ = match shape {
                Shape::Fill { rect, radius, colour } => {
                    writeln!(svg, r#"<rect {} fill="{colour}"/>"#, outline(rect, radius))
                }
                Shape::Ring { rect, radius, colour } => {
                    writeln!(
                        svg,
                        r#"<rect {} fill="none" stroke="{colour}" stroke-width="2"/>"#,
                        outline(rect, radius)
                    )
                }
                Shape::Text { x, y, text, style } => {
                    let anchor = ["start", "middle", "end"][style.anchor as usize];
                    writeln!(
                        svg,
                        r#"<text x="{x:.2}" y="{y:.2}" text-anchor="{anchor}">{}</text>"#,
                        span(text, style, 0.0)
                    )
                }
                Shape::Heading { x, y, runs: [first, second] } => {
                    let runs = span(&first.0, &first.1, 0.0) + &span(&second.0, &second.1, RUN_GAP);
                    writeln!(svg, r#"<text x="{x:.2}" y="{y:.2}">{runs}</text>"#)
                }
            };
        }
        svg + "</svg>\n"
    }

    /// Downloads the picture, sharp enough for a 4K slide.
    pub fn save_png(&self, name: String) {
        let Ok(canvas) = document().create_element("canvas") else { return };
        let canvas: HtmlCanvasElement = canvas.unchecked_into();
        self.paint(&canvas, 3.0);
        let save = Closure::once_into_js(move |blob: Option<Blob>| {
            if let Some(blob) = blob {
                browser::download(&name, &blob);
            }
        });
        let _ = canvas.to_blob(save.unchecked_ref());
    }
}

fn trace(context: &CanvasRenderingContext2d, rect: &Rect, radius: f64) {
    context.begin_path();
    let _ = context.round_rect_with_f64(rect.x, rect.y, rect.width, rect.height, radius);
}

fn write(context: &CanvasRenderingContext2d, text: &str, style: &Type, x: f64, y: f64) {
    context.set_font(&format!("{} {}px {FONT}", style.weight, style.size));
    context.set_text_align(["start", "center", "end"][style.anchor as usize]);
    let _ = context.fill_text(text, x, y);
}

fn span(text: &str, Type { size, weight, colour, .. }: &Type, gap: f64) -> String {
    // XML has no way to write most control characters.
    let text = text.replace(char::is_control, " ");
    let style = format!(r#"font-size="{size}" font-weight="{weight}" fill="{colour}""#);
    format!(r#"<tspan dx="{gap}" {style}>{}</tspan>"#, html_escape::encode_text(&text))
}

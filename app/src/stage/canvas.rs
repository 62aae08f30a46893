//! Paints a picture on a canvas: for a heatmap of thousands of pages, and for the frames of a film.

use js_sys::{Array, Uint8ClampedArray};
use leptos::prelude::document;
use swiftscope_stage::{Anchor, Color, FONT_FAMILY, Node, Outline, PROSE_FAMILY, Picture, Shape, Theme};
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = Path2D)]
    type Path;
    #[wasm_bindgen(constructor, js_class = "Path2D")]
    fn new(data: &str) -> Path;
    #[wasm_bindgen(method, js_name = roundRect)]
    fn round_rect(this: &Path, x: f64, y: f64, width: f64, height: f64, radius: f64);

    #[wasm_bindgen(extends = CanvasRenderingContext2d)]
    type Context;
    #[wasm_bindgen(method, js_name = fill)]
    fn fill_path(this: &Context, path: &Path);
    #[wasm_bindgen(method, js_name = stroke)]
    fn stroke_path(this: &Context, path: &Path);
    #[wasm_bindgen(method, js_name = getImageData)]
    fn pixels(this: &Context, x: u32, y: u32, width: u32, height: u32) -> Pixels;

    type Pixels;
    #[wasm_bindgen(method, getter)]
    fn data(this: &Pixels) -> Uint8ClampedArray;
}

/// A smaller radius is hardly seen, and square corners are drawn several times quicker.
const SQUARE_BELOW: f64 = 1.5;

/// A canvas and its 2D context.
pub struct Canvas {
    /// The element.
    pub element: HtmlCanvasElement,
    context: Context,
}

impl Canvas {
    /// The canvas of an element.
    pub fn of(element: HtmlCanvasElement) -> Result<Self, JsValue> {
        let context = element.get_context("2d")?.ok_or("this browser has no canvas")?.unchecked_into();
        Ok(Self { element, context })
    }

    /// One that is not in the page.
    pub fn detached() -> Result<Self, JsValue> {
        Self::of(document().create_element("canvas")?.unchecked_into())
    }

    /// Replaces its content, with `zoom` of its pixels to each of the picture's.
    pub fn paint(&self, picture: &Picture, zoom: f64, theme: Theme) {
        let (Self { element, context }, scale) = (self, picture.scale * zoom);
        let size = ((picture.width * scale).round() as u32, (picture.height * scale).round() as u32);
        if (element.width(), element.height()) != size {
            element.set_width(size.0);
            element.set_height(size.1);
        }
        let _ = context.reset_transform();
        context.set_line_cap("round");
        self.fill_with(Color::Surface, 1.0, theme);
        context.fill_rect(0.0, 0.0, size.0.into(), size.1.into());
        for node in &picture.nodes {
            let _ = context.set_transform(scale, 0.0, 0.0, scale, node.frame.x * scale, node.frame.y * scale);
            node.shapes.iter().for_each(|shape| self.shape(shape, node.opacity, theme));
            self.texts(node, theme);
        }
    }

    /// Its red, green, blue and alpha, row by row.
    pub fn pixels(&self) -> Vec<u8> {
        self.context.pixels(0, 0, self.element.width(), self.element.height()).data().to_vec()
    }

    fn fill_with(&self, color: Color, opacity: f64, theme: Theme) {
        self.context.set_global_alpha(opacity);
        self.context.set_fill_style_str(&color.rgb(theme).to_string());
    }

    fn shape(&self, shape: &Shape, opacity: f64, theme: Theme) {
        // Boxes go one by one: a canvas takes far longer over one path of thousands.
        let draw = |draw: &dyn Fn(&Path)| match &shape.outline {
            Outline::Path(data) => draw(&Path::new(data)),
            Outline::Boxes(boxes, radius) => boxes.iter().for_each(|it| {
                let path = Path::new("");
                path.round_rect(it.x, it.y, it.width, it.height, *radius);
                draw(&path);
            }),
        };
        if shape.fill_opacity > 0.0 {
            self.fill_with(shape.fill, shape.fill_opacity * opacity, theme);
            match &shape.outline {
                Outline::Boxes(boxes, ..SQUARE_BELOW) => {
                    boxes.iter().for_each(|it| self.context.fill_rect(it.x, it.y, it.width, it.height));
                }
                _ => draw(&|path| self.context.fill_path(path)),
            }
        }
        if shape.stroke_opacity > 0.0 {
            let dashes: Array = shape.dashes.into_iter().flatten().map(JsValue::from).collect();
            let _ = self.context.set_line_dash(&dashes);
            self.context.set_global_alpha(shape.stroke_opacity * opacity);
            self.context.set_stroke_style_str(&shape.stroke.rgb(theme).to_string());
            self.context.set_line_width(shape.stroke_width);
            draw(&|path| self.context.stroke_path(path));
        }
    }

    fn texts(&self, node: &Node, theme: Theme) {
        let (context, mut end) = (&self.context, 0.0);
        for text in node.texts.iter().filter(|text| !text.content.is_empty()) {
            let (style, weight) =
                (if text.italic { "italic" } else { "" }, if text.bold { 700 } else { 400 });
            let family = if text.prose { PROSE_FAMILY } else { FONT_FAMILY };
            context.set_font(&format!("{style} {weight} {}px {family}", text.size));
            context.set_text_align(["start", "center", "end", "start"][text.anchor as usize]);
            self.fill_with(text.color, text.opacity * node.opacity, theme);
            let x = if text.anchor == Anchor::Follows { end } else { text.at.x };
            let _ = context.fill_text(&text.content, x, text.at.y);
            end = x + context.measure_text(&text.content).map_or(0.0, |size| size.width());
        }
    }
}

//! Saves the step on show as a picture for someone's slides.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use swiftscope_model::Scene;
use swiftscope_stage::svg::{self, Slide};
use swiftscope_stage::{Theme, Viewport, lay_out};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, CanvasRenderingContext2d, HtmlCanvasElement, HtmlImageElement};

use crate::browser;
use crate::shell::use_theme;
use crate::ui::{Icon, Notices};

/// A slide is this wide whatever the window's size.
const WIDTH: f64 = 1100.0;
/// Safari draws nothing on a canvas of more pixels.
const MOST_PIXELS: f64 = 16e6;

/// Buttons that download the step as SVG and as PNG, in the present theme.
#[component]
pub fn Buttons(scene: Signal<Arc<Scene>>, step: Signal<usize>) -> impl IntoView {
    let theme = use_theme();
    let notices: Notices = expect_context();
    let slide = move || {
        let (scene, index) = (scene.get(), step.get());
        let pictures = lay_out(&scene, Viewport::Flowing { width: WIDTH });
        let theme = if theme.is_dark() { Theme::Dark } else { Theme::Light };
        let slide = svg::slide(&scene, scene.steps.get(index)?, pictures.get(index)?, theme);
        let words: Vec<_> =
            scene.title.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        Some((format!("{:.60}-{}", words.join("-"), index + 1), slide))
    };
    let save_svg = move |_| {
        if let Some((name, slide)) = slide() {
            browser::download_text(&format!("{name}.svg"), "image/svg+xml", &slide.svg);
        }
    };
    let save_png = move |_| {
        let Some((name, slide)) = slide() else { return };
        spawn_local(async move {
            match paint(&slide).await {
                Ok(canvas) => download_png(&canvas, format!("{name}.png")),
                Err(error) => notices.fail("The picture was not saved", browser::describe(&error)),
            }
        });
    };
    view! {
        <button class="button quiet" aria-label="Save this step as SVG" on:click=save_svg><Icon name="download" />"SVG"</button>
        <button class="button quiet" aria-label="Save this step as PNG" on:click=save_png><Icon name="download" />"PNG"</button>
    }
}

async fn paint(slide: &Slide) -> Result<HtmlCanvasElement, JsValue> {
    let image = HtmlImageElement::new()?;
    image.set_src(&format!("data:image/svg+xml,{}", js_sys::encode_uri_component(&slide.svg)));
    JsFuture::from(image.decode()).await?;
    let scale = (MOST_PIXELS / (slide.width * slide.height)).sqrt().min(3.0);
    let (width, height) = ((slide.width * scale).floor(), (slide.height * scale).floor());
    let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
    canvas.set_width(width as u32);
    canvas.set_height(height as u32);
    let context: CanvasRenderingContext2d =
        canvas.get_context("2d")?.ok_or("there is no canvas")?.unchecked_into();
    context.draw_image_with_html_image_element_and_dw_and_dh(&image, 0.0, 0.0, width, height)?;
    Ok(canvas)
}

fn download_png(canvas: &HtmlCanvasElement, name: String) {
    let save = Closure::once_into_js(move |blob: Option<Blob>| {
        blob.iter().for_each(|it| browser::download(&name, it))
    });
    let _ = canvas.to_blob(save.unchecked_ref());
}

//! One HTML file that steps and plays. It holds the frames, and a few lines of script that show them.

use std::collections::HashMap;

use js_sys::Array;
use swiftscope_stage::{Color, FONT_FAMILY, FONT_SIZE, svg};
use swiftscope_tour::Film;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use super::{Export, Failure, bytes_of, construct, failed};

const PLAYER: &str = include_str!("player.html");
/// Frames a second. A slide gets the first at which it is small enough for a blog.
const RATES: [f64; 4] = [30.0, 15.0, 8.0, 0.0];
const MOST_BYTES: usize = 300_000;

#[wasm_bindgen]
extern "C" {
    type Streamable;
    #[wasm_bindgen(method)]
    fn stream(this: &Streamable) -> Streamable;
    #[wasm_bindgen(method, js_name = pipeThrough)]
    fn pipe_through(this: &Streamable, transform: &JsValue) -> JsValue;
    fn btoa(latin1: &str) -> String;
}

pub(super) async fn page(export: &Export) -> Result<Vec<u8>, Failure> {
    let title = svg::escape(&export.films[0].slide.title.replace('`', ""));
    let [surface, ink] = [Color::Surface, Color::Text].map(|color| color.rgb(export.theme).to_string());
    let player = PLAYER.replace("SURFACE", &surface).replace("INK", &ink);
    let player = player.replace("FONT", &format!("{FONT_SIZE}px {FONT_FAMILY}"));
    let mut slides = Vec::new();
    for (index, film) in export.films.iter().enumerate() {
        let mut packed = String::new();
        for rate in RATES {
            packed = frames(export, index, film, rate).await?;
            if player.len() + title.len() + packed.len() < MOST_BYTES {
                break;
            }
        }
        slides.push(packed);
    }
    // The title goes in last, so that nothing in it is replaced.
    Ok(player.replacen("FRAMES", &slides.join(" "), 1).replacen("TITLE", &title, 1).into())
}

/// A slide as gzipped JSON in Base64: each distinct group once, and for each frame its view box, its groups, its
/// seconds, and a step's caption.
async fn frames(export: &Export, slide: usize, film: &Film, per_second: f64) -> Result<String, Failure> {
    let (moments, mut frames) = (film.moments(per_second), Vec::new());
    let (mut groups, mut numbers) = (Vec::new(), HashMap::new());
    for (index, (position, seconds)) in moments.iter().enumerate() {
        export.reach(slide * moments.len() + index, export.films.len() * moments.len()).await?;
        let picture = film.frame(*position);
        let mut number = |group: String| {
            *numbers.entry(group).or_insert_with_key(|group| {
                groups.push(group.clone());
                groups.len() - 1
            })
        };
        let shown: Vec<_> = picture.nodes.iter().map(|node| number(svg::group(node, export.theme))).collect();
        let caption = (position.fract() == 0.0).then(|| &film.slide.scene.steps[*position as usize].caption);
        frames.push((format!("0 0 {:.1} {:.1}", picture.width, picture.height), shown, *seconds, caption));
    }
    let json = serde_json::to_string(&(groups, frames)).map_err(failed)?;
    let blob: Streamable = Blob::new_with_str_sequence(&Array::of1(&json.into()))?.unchecked_into();
    let gzip =
        bytes_of(&blob.stream().pipe_through(&construct("CompressionStream", &"gzip".into())?)).await?;
    Ok(btoa(&gzip.into_iter().map(char::from).collect::<String>()))
}

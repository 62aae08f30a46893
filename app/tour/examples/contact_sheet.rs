//! Draws a running order's slides, or a scene, as sheets of frames, for looking at them without a browser.
//!
//! ```sh
//! swiftscope scene App types ID |
//!     cargo run -p swiftscope-tour --example contact_sheet -- [dark] [details] [small|phone] [[SLIDE:]POSITION...] > out.svg
//! ```
//!
//! Slides and steps count from 1, and `2.5` is halfway to the third step. With no position it draws every step,
//! and writes what is covered or clipped to standard error.

use std::error::Error;
use std::io;

use swiftscope_stage::{Theme, svg};
use swiftscope_tour::{Film, FilmOptions, RunningOrder, Slide};

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, places): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with(char::is_alphabetic));
    let has = |flag: &str| flags.iter().any(|it| it == flag);
    let text = io::read_to_string(io::stdin())?;
    let slides = match serde_json::from_str(&text) {
        Ok(scene) => vec![Slide::of_scene(scene)],
        Err(_) => RunningOrder::from_json(&text)?.slides,
    };
    let mut frames: Vec<(usize, f64)> = Vec::new();
    for place in &places {
        let (slide, position) = place.split_once(':').unwrap_or(("1", place));
        frames.push((slide.parse::<usize>()? - 1, position.parse::<f64>()? - 1.0));
    }
    if frames.is_empty() {
        for (index, slide) in slides.iter().enumerate() {
            frames.extend((0..slide.scene.steps.len()).map(|step| (index, step as f64)));
        }
    }

    let sizes = [("small", (1280.0, 720.0)), ("phone", (390.0, 800.0))];
    let size = sizes.into_iter().find(|(flag, _)| has(flag)).map_or(Film::SIZE, |(_, size)| size);
    let options = FilmOptions { legend: has("details"), details: has("details"), size, caption: true };
    let films: Vec<_> = slides.into_iter().map(|slide| Film::new(slide.into(), options)).collect();
    for (number, film) in (1..).zip(&films).filter(|_| places.is_empty()) {
        film.faults().iter().for_each(|fault| eprintln!("slide {number}, {fault}"));
    }
    let theme = if has("dark") { Theme::Dark } else { Theme::Light };
    let (width, height) = (size.0 + 8.0, size.1 + 8.0);
    let across = (frames.len() as f64 * height / width * 1.4).sqrt().round().max(1.0) as usize;
    let (right, bottom) = (across as f64 * width, frames.len().div_ceil(across) as f64 * height);
    print!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {right} {bottom}">"#);
    for (index, (slide, position)) in frames.into_iter().enumerate() {
        let (x, y) = (width * (index % across) as f64, height * (index / across) as f64);
        let frame = svg::document(&films[slide].frame(position), "", theme);
        print!(r#"<g transform="translate({x} {y})">{frame}</g>"#);
    }
    println!("</svg>");
    Ok(())
}

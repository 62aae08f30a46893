//! Draws a running order's slides, or a scene, as sheets of frames, for looking at them without a browser.
//!
//! ```sh
//! swiftscope scene App types ID |
//!     cargo run -p swiftscope-tour --example contact_sheet -- [dark] [detail] [[SLIDE:]POSITION...] > out.svg
//! ```
//!
//! Slides and steps count from 1, and `2.5` is halfway to the third step. With no position it draws every step.
//! What `check` finds goes to standard error.

use std::error::Error;
use std::io;

use swiftscope_stage::{Theme, check, svg};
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
            check(&slide.scene).err().into_iter().flatten().for_each(|fault| eprintln!("{fault}"));
            frames.extend((0..slide.scene.steps.len()).map(|step| (index, step as f64)));
        }
    }

    let options = FilmOptions { caption: true, legend: has("detail"), offsets: has("detail") };
    let films: Vec<_> = slides.into_iter().map(|slide| Film::new(slide, options)).collect();
    let theme = if has("dark") { Theme::Dark } else { Theme::Light };
    let (width, height) = (Film::SIZE.0 + 8.0, Film::SIZE.1 + 8.0);
    let across = frames.len().isqrt().min(3);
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

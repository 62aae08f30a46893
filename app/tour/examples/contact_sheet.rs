//! Draws a scene's steps side by side, for looking at a scene without a browser.
//!
//! ```sh
//! swiftscope scene App types ID |
//!     cargo run -p swiftscope-tour --example contact_sheet -- [dark] [POSITION...] > out.svg
//! ```
//!
//! Steps count from 1, and `2.5` is halfway to the third. What `check` finds goes to standard error.

use std::error::Error;

use swiftscope_model::Scene;
use swiftscope_stage::{Theme, check, svg};
use swiftscope_tour::{Film, FilmOptions, Slide};

fn main() -> Result<(), Box<dyn Error>> {
    let (dark, positions): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument == "dark");
    let theme = if dark.is_empty() { Theme::Light } else { Theme::Dark };
    let scene: Scene = serde_json::from_reader(std::io::stdin().lock())?;
    check(&scene).err().into_iter().flatten().for_each(|fault| eprintln!("{fault}"));
    let mut positions: Vec<f64> = positions.iter().map(|it| it.parse()).collect::<Result<_, _>>()?;
    if positions.is_empty() {
        positions.extend((1..=scene.steps.len()).map(|step| step as f64));
    }

    let film = Film::new(Slide::of_scene(scene), FilmOptions { caption: true, legend: true, offsets: true });
    let (width, height) = (Film::SIZE.0 + 8.0, Film::SIZE.1 + 8.0);
    let (across, down) = (2.0 * width, positions.len().div_ceil(2) as f64 * height);
    print!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {across} {down}">"#);
    for (index, position) in positions.iter().enumerate() {
        let (x, y) = (width * (index % 2) as f64, height * (index / 2) as f64);
        print!(
            r#"<g transform="translate({x} {y})">{}</g>"#,
            svg::document(&film.frame(position - 1.0), "", theme)
        );
    }
    println!("</svg>");
    Ok(())
}

//! Draws a scene's steps side by side, for looking at a scene without a browser.
//!
//! ```sh
//! swiftscope scene App types ID --json |
//!     cargo run -p swiftscope-stage --example contact_sheet -- [dark] [WIDTH | WIDTHxHEIGHT] [#STEP...] > out.svg
//! ```
//!
//! A height asks for presenter mode. Steps count from 1. What `check` finds goes to standard error.

use std::error::Error;
use std::io;

use swiftscope_model::Scene;
use swiftscope_stage::{Theme, Viewport, check, lay_out, svg};

fn main() -> Result<(), Box<dyn Error>> {
    let mut theme = Theme::Light;
    let mut viewport = Viewport::Flowing { width: 960.0 };
    let mut chosen: Vec<usize> = Vec::new();
    for argument in std::env::args().skip(1) {
        if argument == "dark" {
            theme = Theme::Dark;
        } else if let Some(step) = argument.strip_prefix('#') {
            chosen.push(step.parse()?);
        } else if let Some((width, height)) = argument.split_once('x') {
            viewport = Viewport::Fitted { width: width.parse()?, height: height.parse()? };
        } else {
            viewport = Viewport::Flowing { width: argument.parse()? };
        }
    }

    let mut scene: Scene = serde_json::from_reader(io::stdin().lock())?;
    for fault in check(&scene).err().unwrap_or_default() {
        eprintln!("{fault}");
    }
    let title = scene.title.clone();
    let mut slides = Vec::new();
    for (index, picture) in lay_out(&scene, viewport).iter().enumerate() {
        if chosen.is_empty() || chosen.contains(&(index + 1)) {
            scene.title = format!("{}/{} `{}` {title}", index + 1, scene.steps.len(), scene.steps[index].key);
            slides.push(svg::slide(&scene, &scene.steps[index], picture, theme));
        }
    }
    let across = slides.first().map_or(1.0, |slide| 2000.0 / slide.width).round();
    print!("{}", svg::contact_sheet(&slides, across as usize));
    Ok(())
}

//! A slide as pictures that stand alone: its title, source, stage, output, caption, tallies and legend.
//!
//! Presenter mode, the speaker's window and every export show these. `composition` shares out the screen once,
//! `excerpt` picks the lines of source, and `sheet` sets all that is not the stage.

mod composition;
mod excerpt;
mod sheet;

use std::sync::{Arc, OnceLock};

use composition::Composition;
use sheet::Sheet;
use swiftscope_stage::{Picture, Staging, between, counters_at, length, picture_faults, seconds_into};

use crate::Slide;

/// What a film shows beside the stage and the source, and on what screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FilmOptions {
    /// The width and the height, in pixels.
    pub size: (f64, f64),
    /// Whether each step's sentence shows.
    pub caption: bool,
    /// Whether the colours are explained.
    pub legend: bool,
    /// Whether offsets, byte counts and instructions show.
    pub details: bool,
}

impl Default for FilmOptions {
    fn default() -> Self {
        Self { size: Film::SIZE, caption: true, legend: false, details: false }
    }
}

/// A slide at any moment. Nothing is laid out before a frame is asked for.
pub struct Film {
    /// What it shows.
    pub slide: Arc<Slide>,
    options: FilmOptions,
    parts: OnceLock<(Composition, Staging)>,
}

impl PartialEq for Film {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.slide, &other.slide) && self.options == other.options
    }
}

impl Film {
    /// The width and height of an export, in pixels.
    pub const SIZE: (f64, f64) = (1920.0, 1080.0);

    /// The film of a slide.
    pub fn new(slide: Arc<Slide>, options: FilmOptions) -> Self {
        Self { slide, options, parts: OnceLock::new() }
    }

    /// The positions that a film at about that rate shows, each with how many seconds it stays.
    pub fn moments(&self, per_second: f64) -> Vec<(f64, f64)> {
        let mut moments = Vec::new();
        for (index, step) in self.slide.scene.steps.iter().enumerate() {
            let frames =
                if index > 0 { (seconds_into(&self.slide.scene, index) * per_second).round() } else { 0.0 };
            let on_the_way = (1..frames as u32)
                .map(|frame| (index as f64 - 1.0 + f64::from(frame) / frames, 1.0 / per_second));
            // About 240 words a minute.
            let reading = if self.options.caption || self.slide.is_card() {
                length(&step.caption) as f64 / 24.0
            } else {
                0.0
            };
            moments.extend(on_the_way.chain([(index as f64, reading.max(1.5))]));
        }
        moments
    }

    /// What is covered, crossed or clipped in each step, which is counted from 1.
    pub fn faults(&self) -> Vec<String> {
        let of_step = |step: usize| {
            let faults = picture_faults(&self.frame(step as f64), Some(self.options.size.1));
            faults.into_iter().map(move |fault| format!("step {}, {:?}: {fault}", step + 1, self.options))
        };
        (0..self.slide.scene.steps.len()).flat_map(of_step).collect()
    }

    /// The picture at a position, which counts steps from 0 and may lie between two.
    pub fn frame(&self, position: f64) -> Picture {
        let Self { slide, options, .. } = self;
        let (composition, staging) = self.parts.get_or_init(|| Composition::new(slide, *options));
        let position = position.clamp(0.0, slide.scene.steps.len().saturating_sub(1) as f64);
        let (from, to, time) = (position.floor() as usize, position.ceil() as usize, position.fract());
        let stage = staging.at(position);
        let scale = if stage.scale > 0.0 { stage.scale } else { 1.0 };
        let sheet = Sheet { slide, options: *options, composition, scale };
        let mut picture = between(&sheet.at(from), &sheet.at(to), time);
        picture.nodes.extend(sheet.tallies(&counters_at(&slide.scene, position)));

        // The stage comes once the source has made way for it.
        let [before, after] = [from, to].map(|step| f64::from(!slide.is_opening(step)));
        let opacity = before + (after - before) * (2.0 * time - f64::from(before < after)).clamp(0.0, 1.0);
        for mut node in stage.nodes.into_iter().filter(|_| opacity > 0.0) {
            node.frame.x += composition.stage.x / scale;
            node.frame.y += composition.stage.y / scale;
            node.opacity *= opacity;
            for corner in &mut node.route {
                (corner.x, corner.y) = (corner.x + node.frame.x, corner.y + node.frame.y);
            }
            picture.nodes.push(node);
        }
        picture
    }
}

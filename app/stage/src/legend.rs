//! What the colours and outlines of a scene mean.

use strum::VariantArray;
use swiftscope_model::{Emphasis, Hue, Known, RegionKind, Scene};

use crate::Shape;
use crate::draw::Look;

/// The width and height of a legend's sample.
pub const SWATCH_SIZE: (f64, f64) = (22.0, 20.0);

/// A sample of a cell, and what that look means.
#[derive(Clone, Debug, PartialEq)]
pub struct LegendEntry {
    /// What it means.
    pub label: &'static str,
    /// The sample, within [`SWATCH_SIZE`].
    pub shapes: Vec<Shape>,
}

/// An entry for each look that `scene` uses, outside its listings. What is exact needs none.
pub fn legend(scene: &Scene) -> Vec<LegendEntry> {
    let is_listing =
        |id: &str| scene.regions.iter().any(|region| region.id == id && region.kind == RegionKind::Listing);
    let blocks =
        || scene.steps.iter().flat_map(|step| &step.blocks).filter(|block| !is_listing(&block.region));
    let cells = || blocks().flat_map(|block| &block.cells);
    let plain = Look { bytes: Some(8), emphasis: Emphasis::Normal, hue: Hue::Value, known: Known::Read };
    let entry = |label, look: Look| LegendEntry { label, shapes: look.shapes(SWATCH_SIZE.0, SWATCH_SIZE.1) };
    // What is not about a hue is shown in none of them.
    let neutral = |label, look| {
        let mut entry: LegendEntry = entry(label, look);
        for shape in &mut entry.shapes {
            (shape.fill, shape.stroke) = (crate::Color::Muted, crate::Color::Muted);
        }
        entry
    };

    let hues = Hue::VARIANTS.iter().copied().filter(|hue| cells().any(|cell| cell.hue == *hue));
    let mut entries: Vec<_> = hues.map(|hue| entry(hue.key(), Look { hue, ..plain })).collect();
    let knowns = [Known::Modelled, Known::Unknown]
        .into_iter()
        .filter(|known| cells().any(|cell| cell.known == *known));
    entries.extend(knowns.map(|known| neutral(known.label(), Look { known, ..plain })));
    entries
}

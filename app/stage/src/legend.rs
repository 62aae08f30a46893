//! What the colours and outlines of a scene mean.

use strum::VariantArray;
use swiftscope_model::{Cell, Emphasis, Hue, Known, Scene};

use crate::tile::Tile;
use crate::{Rect, Shape};

/// The width and height of a legend's sample.
pub const SWATCH_SIZE: (f64, f64) = (20.0, 16.0);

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
    let is_listing = |id: &str| scene.regions.iter().any(|region| region.id == id && region.kind.is_text());
    let blocks =
        || scene.steps.iter().flat_map(|step| &step.blocks).filter(|block| !is_listing(&block.region));
    let cells = || blocks().flat_map(|block| &block.cells);
    let entry = |label, hue, known| {
        let (cell, area) =
            (&Cell::new("", "", hue, known), Rect::sized(SWATCH_SIZE.0, SWATCH_SIZE.1).inset(1.0));
        let is_marked = known >= Known::Modelled;
        let emphasis = if is_marked || hue == Hue::Padding { Emphasis::Normal } else { Emphasis::Active };
        LegendEntry { label, shapes: Tile { cell, area, rows: 1, lines: 1, emphasis, is_marked }.shapes() }
    };

    let hues = Hue::VARIANTS.iter().copied().filter(|hue| cells().any(|cell| cell.hue == *hue));
    let knowns =
        [Known::Modelled, Known::Unknown].into_iter().filter(|it| cells().any(|cell| cell.known == *it));
    let marks = knowns.map(|known| entry(known.label(), Hue::Padding, known));
    hues.map(|hue| entry(hue.key(), hue, Known::Read)).chain(marks).collect()
}

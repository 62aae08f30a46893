//! The room that the stage has, and how large a scene is drawn in it.

use swiftscope_model::Scene;

use crate::columns;
use crate::metrics::{FONT_SIZE, Spacing};
use crate::place::{self, Placer};

/// Room under the regions, where an arrow can always cross.
pub const FOOT: f64 = 4.0;
/// On a page, text grows only while the scene stays this tall, in pixels.
const PAGE_HEIGHT: f64 = 440.0;
/// How much taller rows may stand where there is height to spare.
const MOST_STRETCH: f64 = 1.3;

/// The room that the stage has, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// Across.
    pub width: f64,
    /// Down, on a screen that cannot scroll: what does not fit is folded. A page grows as tall as the scene needs.
    pub height: Option<f64>,
    /// The least and the most size of text. It is as large as hides nothing.
    pub text: (f64, f64),
    /// Whether offsets, byte counts and instructions show.
    pub details: bool,
}

impl Viewport {
    /// Part of a page.
    pub const fn page(width: f64, details: bool) -> Self {
        Self { width, height: None, text: (FONT_SIZE, 16.0), details }
    }

    /// The spacing of a scene here, and how many pixels one of its units is.
    pub(crate) fn fit(&self, scene: &Scene) -> (Spacing, f64) {
        let spacing =
            Spacing { details: self.details, ..self.height.map_or(Spacing::ROOMY, |_| Spacing::TIGHT) };
        let (width, height) = whole_size(scene, &spacing);
        let scale = (self.width / width).min(self.height.unwrap_or(PAGE_HEIGHT) / height);
        let scale = scale.min(self.text.1 / FONT_SIZE).max(self.text.0 / FONT_SIZE);
        let stretch = self.height.map_or(1.0, |room| (room / scale / height).clamp(1.0, MOST_STRETCH));
        (Spacing { row: spacing.row * stretch, gap: spacing.gap * stretch, ..spacing }, scale)
    }
}

/// The width and the height, in units, in which a scene is whole and to scale.
pub(crate) fn whole_size(scene: &Scene, spacing: &Spacing) -> (f64, f64) {
    let run = columns::runs(scene, f64::MAX, spacing, false).remove(0);
    let width = columns::natural_width(&scene.steps, &run.columns, spacing) + 4.0;
    let columns = columns::measure(&scene.steps, run.columns, width, spacing);
    let sheets = columns.iter().flat_map(|column| Placer::new(column, spacing).whole(&scene.steps));
    (width, sheets.map(|sheet| place::height(&sheet)).fold(0.0, f64::max) + FOOT + 1.0)
}

//! A scene in a viewport, at any moment. A position counts steps from 0, and may lie between two.

use std::sync::{Arc, OnceLock};

use swiftscope_model::{Counter, PagePanel, Scene};

use crate::layout::pictures;
use crate::metrics::Spacing;
use crate::pages::{Heatmap, Layout, State};
use crate::shown::shown;
use crate::tween::{lerp, progress};
use crate::{Color, FONT_SIZE, Layer, Node, Picture, Rect, Text, Viewport, between, viewport};

/// So many steps are laid out together, and keep their boxes in the same places.
const STRETCH: usize = 64;
/// How tall a heatmap's cells may stand on a page that scrolls.
const PAGES_HEIGHT: f64 = 280.0;
const PANEL_GAP: f64 = 24.0;
const PANEL_HEADING: f64 = 24.0;
/// A narrower heatmap goes under its neighbour, where the stage can grow.
const NARROWEST_PANEL: f64 = 300.0;

/// A scene whose steps are laid out as they are needed.
pub struct Staging {
    scene: Arc<Scene>,
    viewport: Viewport,
    stretches: Vec<OnceLock<Vec<Picture>>>,
    /// Where each heatmap stands, and how they are all laid out.
    panels: OnceLock<Option<(Vec<Rect>, Layout)>>,
}

impl PartialEq for Staging {
    fn eq(&self, other: &Self) -> bool {
        (&self.scene, self.viewport) == (&other.scene, other.viewport)
    }
}

impl Staging {
    /// Lays nothing out yet.
    pub fn new(scene: Arc<Scene>, viewport: Viewport) -> Self {
        let stretches = scene.steps.chunks(STRETCH).map(|_| OnceLock::new()).collect();
        Self { scene, viewport, stretches, panels: OnceLock::new() }
    }

    /// The picture at a position, or at the nearest that the scene has.
    pub fn at(&self, position: f64) -> Picture {
        let Some((from, to, time)) = around(&self.scene, position) else { return Picture::default() };
        let mut picture = between(self.boxes(from), self.boxes(to), time);
        let (Some(map), Some((frames, layout))) = (&self.scene.pages, self.panels()) else { return picture };
        let (before, after) = (&self.scene.steps[from].panels, &self.scene.steps[to].panels);
        for (index, (panel, frame)) in after.iter().zip(frames).enumerate() {
            let state = State::between(map, before.get(index).unwrap_or(panel), panel, time);
            let mut node = Heatmap { map, layout, state: &state, subset: None }.node(&index.to_string());
            node.frame = *frame;
            picture.nodes.push(node);
            picture.nodes.extend(heading(index, panel, &state, *frame));
            picture.height = picture.height.max(frame.bottom());
        }
        picture
    }

    fn boxes(&self, step: usize) -> &Picture {
        let pictures = self.stretches[step / STRETCH].get_or_init(|| {
            let (scene, mut viewport) = (stretch(&self.scene, step, self.viewport.details), self.viewport);
            if self.scene.pages.is_some() {
                // The boxes leave the heatmap all the room that they can.
                let (least, (_, height)) = (viewport.text.0, whole_size(&scene, viewport.details));
                viewport.text.1 = least;
                viewport.height = viewport.height.map(|room| (height * least).min(room / 2.0));
            }
            pictures(&scene, viewport)
        });
        &pictures[step % STRETCH]
    }

    fn panels(&self) -> Option<&(Vec<Rect>, Layout)> {
        let lay_out = || {
            let (map, boxes) = (self.scene.pages.as_ref()?, self.boxes(0));
            let panels = &self.scene.steps.iter().max_by_key(|step| step.panels.len())?.panels;
            let heading =
                if panels.iter().any(|panel| !panel.title.is_empty()) { PANEL_HEADING } else { 0.0 };
            let room = self.viewport.height.map(|height| height / boxes.scale - boxes.height - heading);
            let across =
                room.map_or(panels.len().min((boxes.width / NARROWEST_PANEL) as usize), |_| panels.len());
            let across = across.max(1);
            let width = (boxes.width + PANEL_GAP) / across as f64 - PANEL_GAP;
            let layout = match room {
                Some(room) => Layout::within(map, width, room),
                None => Layout::fit(map, &[], width, PAGES_HEIGHT, false),
            };
            let frame = |index: usize| Rect {
                x: (index % across) as f64 * (width + PANEL_GAP),
                y: boxes.height + heading + (index / across) as f64 * (layout.height + heading + PANEL_GAP),
                ..Rect::sized(width, layout.height)
            };
            Some(((0..panels.len()).map(frame).collect(), layout))
        };
        self.panels.get_or_init(lay_out).as_ref()
    }
}

/// The steps that are laid out together with one, at a level of detail.
fn stretch(scene: &Scene, step: usize, details: bool) -> Scene {
    shown(&scene.regions, scene.steps.chunks(STRETCH).nth(step / STRETCH).unwrap_or_default(), details)
}

/// The width and the height, in sizes of its text, in which a slide shows a scene's first steps whole and to scale.
pub fn whole_size(scene: &Scene, details: bool) -> (f64, f64) {
    let (width, height) =
        viewport::whole_size(&stretch(scene, 0, details), &Spacing { details, ..Spacing::TIGHT });
    (width / FONT_SIZE, height / FONT_SIZE)
}

/// A heatmap's title, with how many of its pages are lit.
fn heading(index: usize, panel: &PagePanel, state: &State, frame: Rect) -> Option<Node> {
    let lit = state
        .lit
        .as_ref()
        .map(|lit| format!(": {}", swiftscope_model::format::counted(lit.len() as u64, "page")));
    let text = Text::new(
        format!("{}{}", panel.title, lit.unwrap_or_default()),
        3.0,
        -PANEL_HEADING / 2.5,
        Color::Text,
    );
    let texts = vec![Text { prose: true, bold: true, ..text.sized(FONT_SIZE + 2.0) }];
    (!panel.title.is_empty())
        .then(|| Node { texts, ..Node::new(Layer::Pages, &format!("title{index}"), frame) })
}

/// The steps on either side of a position, and how much of the way between them lies behind.
fn around(scene: &Scene, position: f64) -> Option<(usize, usize, f64)> {
    let position = position.clamp(0.0, scene.steps.len().checked_sub(1)? as f64);
    Some((position.floor() as usize, position.ceil() as usize, position.fract()))
}

/// The tallies at a position. They tick from one step's to the next's.
pub fn counters_at(scene: &Scene, position: f64) -> Vec<Counter> {
    let Some((from, to, time)) = around(scene, position) else { return Vec::new() };
    let tick = |Counter { label, value }: &Counter| {
        let old =
            scene.steps[from].counters.iter().find(|old| old.label == *label).map_or(0, |old| old.value);
        let left = lerp(value.abs_diff(old) as f64, 0.0, progress(time, (0.0, 1.0))).round() as u64;
        let left = if time > 0.0 { left } else { 0 };
        let value = if old < *value { value.saturating_sub(left) } else { value.saturating_add(left) };
        Counter { label: label.clone(), value }
    };
    scene.steps[to].counters.iter().map(tick).collect()
}

/// How many seconds the way to a step from the one before takes.
pub fn seconds_into(scene: &Scene, step: usize) -> f64 {
    match scene.steps.get(step.saturating_sub(1)..=step) {
        Some([before, step]) if before.panels != step.panels => 1.5,
        Some([_, step]) if !step.transfers.is_empty() => 1.2,
        _ => 0.8,
    }
}

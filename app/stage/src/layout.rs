//! From a scene and a viewport to pictures.

use std::collections::{HashMap, HashSet};

use swiftscope_model::{Cell, Emphasis, Hue, Scene, Step};

use crate::columns::{self, Column};
use crate::fold::focus;
use crate::metrics::{FONT_SIZE, Spacing};
use crate::place::{self, Part, Placed, Placer, Sheet};
use crate::route::{self, End, Request};
use crate::{Glide, Picture, Point, Rect, draw};

/// The least size of text on a projector, in pixels.
const PROJECTED_TEXT: f64 = 24.0;
/// Text grows until that many of its heights would fill the stage's width. The source above is a little larger.
const WIDTH_IN_TEXTS: f64 = 44.0;
/// A narrower stage is laid out at this width, and shrunk.
const LEAST_WIDTH: f64 = 260.0;
/// Room under the regions, where an arrow can always cross.
const FOOT: f64 = 4.0;

/// The room that the stage has, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Viewport {
    /// Part of a page, which grows as tall as the scene needs.
    Flowing { width: f64 },
    /// A screen seen from afar: text is at least 24 pixels, and what does not fit is folded.
    /// Offsets and sizes show only with `offsets`.
    Fitted { width: f64, height: f64, offsets: bool },
}

/// One picture for each step of `scene`.
pub fn lay_out(scene: &Scene, viewport: Viewport) -> Vec<Picture> {
    let (spacing, scale, width, limit) = match viewport {
        Viewport::Flowing { width } => (Spacing::ROOMY, 1.0, width.max(LEAST_WIDTH), None),
        Viewport::Fitted { width, height, offsets } => {
            let (spacing, scale) = projection(scene, width, height, offsets);
            (spacing, scale, (width / scale).max(LEAST_WIDTH), Some(height / scale - FOOT))
        }
    };
    let familiar: HashSet<_> = scene.steps.iter().flat_map(focus).collect();
    let mut runs = Vec::new();
    for run in columns::runs(scene, width, &spacing, limit.is_some()) {
        let steps = &scene.steps[run.steps];
        let columns = columns::measure(steps, run.columns, width, &spacing);
        let mut sheets: Vec<Vec<Sheet>> = steps.iter().map(|_| Vec::new()).collect();
        for column in &columns {
            let placer = Placer { column, spacing: &spacing };
            let placed =
                limit.map_or_else(|| placer.whole(steps), |limit| placer.fitted(steps, limit, &familiar));
            sheets.iter_mut().zip(placed).for_each(|(step, sheet)| step.push(sheet));
        }
        runs.push(PlacedRun { steps, columns, sheets, spacing });
    }

    let height =
        runs.iter().flat_map(|run| run.sheets.iter().flatten()).map(place::height).fold(0.0, f64::max);
    let blank = Picture { width, height: height + FOOT, scale, ..Picture::default() };
    runs.into_iter().flat_map(|run| run.pictures(&blank)).collect()
}

/// The spacing and the scale on a projector. Memory is drawn to scale, and text larger than the least, only while
/// that hides nothing.
fn projection(scene: &Scene, width: f64, height: f64, offsets: bool) -> (Spacing, f64) {
    // A phone is seen from near.
    let least = (width / 26.0).min(height / 15.0).clamp(FONT_SIZE, PROJECTED_TEXT) / FONT_SIZE;
    let whole = |spacing: &Spacing| {
        let mut scale = width / WIDTH_IN_TEXTS / FONT_SIZE;
        for run in columns::runs(scene, f64::MAX, spacing, false) {
            let natural = columns::natural_width(&scene.steps, &run.columns, spacing) + 4.0;
            let columns = columns::measure(&scene.steps, run.columns, natural, spacing);
            let sheets = columns.iter().flat_map(|column| Placer { column, spacing }.whole(&scene.steps));
            let tallest = sheets.map(|sheet| place::height(&sheet)).fold(0.0, f64::max);
            let fits = height / (tallest + FOOT + 1.0);
            scale = scale.min(fits).min((width / natural).max(least));
        }
        scale
    };
    let tight = Spacing { offsets, ..Spacing::TIGHT };
    let to_scale = Spacing { word: tight.row, ..tight };
    match whole(&to_scale) {
        scale if scale >= least => (to_scale, scale),
        _ => (tight, whole(&tight).max(least)),
    }
}

/// A run of steps whose boxes have their places.
struct PlacedRun<'a> {
    steps: &'a [Step],
    columns: Vec<Column<'a>>,
    /// By step, then by column.
    sheets: Vec<Vec<Sheet<'a>>>,
    spacing: Spacing,
}

/// Where an id shows, and its cell unless that is folded away or it is a block's.
type Anchors<'a> = HashMap<&'a str, (End, Option<&'a Cell>)>;

impl<'a> PlacedRun<'a> {
    fn pictures(self, blank: &Picture) -> Vec<Picture> {
        let anchors: Vec<_> = self.sheets.iter().map(|sheets| self.anchors(sheets)).collect();
        let mut pictures: Vec<_> = (0..self.steps.len())
            .map(|index| Picture {
                nodes: self.boxes(index),
                glides: self.glides(index, &anchors),
                focus: (focus(&self.steps[index]).into_iter())
                    .filter_map(|id| Some(anchors[index].get(id)?.0.frame))
                    .reduce(Rect::union),
                ..blank.clone()
            })
            .collect();
        self.add_arrows(&mut pictures, &anchors);
        for picture in &mut pictures {
            let mut seen = HashSet::new();
            picture.nodes.retain(|node| seen.insert(node.key.clone()));
            tiny_sort::stable::sort_by_key(&mut picture.nodes, |node| node.key.layer);
        }
        pictures
    }

    fn boxes(&self, index: usize) -> Vec<crate::Node> {
        let focus = focus(&self.steps[index]);
        let mut nodes = Vec::new();
        for (column, sheet) in self.columns.iter().zip(&self.sheets[index]) {
            let painter = draw::Painter { column, spacing: &self.spacing };
            // A region shows once it has something in it, unless its point is that it never does.
            let is_needed = |placed: &&Placed| {
                let Part::Region(region) = placed.part else { return true };
                let is_used = |step: &Step| step.blocks.iter().any(|block| block.region == region.id);
                self.steps[..=index].iter().any(is_used) || !self.steps.iter().any(is_used)
            };
            nodes.extend(sheet.iter().filter(is_needed).map(|Placed { part, frame }| match part {
                Part::Region(region) => painter.region(region, *frame),
                Part::Block { block, collapsed } => painter.block(block, *collapsed, *frame),
                Part::Cell(cell, block) => painter.cell(cell, block, *frame),
                Part::Fold { count, hidden } => {
                    painter.fold(hidden[0], *count, hidden.iter().any(|id| focus.contains(id)), *frame)
                }
            }));
        }
        nodes
    }

    fn anchors(&self, sheets: &[Sheet<'a>]) -> Anchors<'a> {
        let mut anchors = Anchors::new();
        for (column, sheet) in sheets.iter().enumerate() {
            for Placed { part, frame } in sheet {
                let end = End { column, frame: *frame };
                match part {
                    Part::Region(_) => {}
                    Part::Block { block, collapsed } => {
                        let top = Rect { height: frame.height.min(self.spacing.row), ..*frame };
                        let ids = block.ids().filter(|id| *collapsed || *id == block.id);
                        anchors.extend(ids.map(|id| (id, (End { column, frame: top }, None))));
                    }
                    Part::Cell(cell, _) => anchors.extend([(cell.id.as_str(), (end, Some(*cell)))]),
                    Part::Fold { hidden, .. } => anchors.extend(hidden.iter().map(|id| (*id, (end, None)))),
                }
            }
        }
        anchors
    }

    fn glides(&self, index: usize, anchors: &[Anchors]) -> Vec<Glide> {
        let glide = |transfer: &swiftscope_model::Transfer| {
            // A value that moves out may leave a cell that only the step before has.
            let (from, _) = anchors[index.saturating_sub(1)..=index]
                .iter()
                .rev()
                .find_map(|at| at.get(&*transfer.from))?;
            let (to, cell) = anchors[index].get(&*transfer.to)?;
            Some(draw::glide((*cell)?, from.frame, to.frame))
        };
        self.steps[index].transfers.iter().filter_map(glide).collect()
    }

    fn add_arrows(&self, pictures: &mut [Picture], anchors: &[Anchors]) {
        let mut shown = Vec::new();
        let mut requests = Vec::new();
        for ((step, anchors), sheets) in self.steps.iter().zip(anchors).zip(&self.sheets) {
            let visible = step.arrows.iter().filter_map(|arrow| {
                let (&(from, cell), &(to, _)) = anchors.get(&*arrow.from).zip(anchors.get(&*arrow.to))?;
                let from_block = step.blocks.iter().any(|block| block.id == arrow.from);
                let hue = cell.map_or(Hue::Linkage, |cell| cell.hue);
                let faded = cell.is_some_and(|cell| cell.emphasis == Emphasis::Faded);
                (cell.is_some() || from_block || arrow.active).then_some(((arrow, hue, faded), (from, to)))
            });
            let (looks, arrows): (Vec<_>, _) = visible.unzip();
            shown.push(looks);
            requests.push(Request {
                arrows,
                obstacles: sheets.iter().map(|sheet| self.obstacles(sheet)).collect(),
            });
        }
        let gutters: Vec<_> =
            self.columns.iter().map(|c| (c.x + c.width, c.x + c.width + c.gutter)).collect();
        for ((picture, looks), routes) in
            pictures.iter_mut().zip(shown).zip(route::route(&requests, &gutters))
        {
            let mut arrows: Vec<(_, Vec<Point>)> = looks.into_iter().zip(routes).collect();
            tiny_sort::stable::sort_by_key(&mut arrows, |((arrow, ..), _)| arrow.active);
            let drawn =
                arrows.into_iter().map(|((arrow, hue, faded), route)| draw::arrow(arrow, hue, faded, route));
            picture.nodes.extend(drawn);
        }
    }

    fn obstacles(&self, sheet: &Sheet) -> Vec<Rect> {
        let obstacle = |Placed { part, frame }: &Placed| match part {
            Part::Region(_) => Some(Rect { height: self.spacing.row - 3.0, ..*frame }),
            Part::Block { .. } | Part::Fold { .. } => Some(*frame),
            Part::Cell(..) => None,
        };
        sheet.iter().filter_map(obstacle).collect()
    }
}

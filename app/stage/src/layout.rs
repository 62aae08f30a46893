//! From a scene and a viewport to pictures.

use std::collections::{HashMap, HashSet};

use swiftscope_model::{Cell, Emphasis, Hue, RegionKind, Scene, Step, Transfer};

use crate::columns::{self, Column};
use crate::fold::focus;
use crate::metrics::{CHAR, Spacing, TEXT_INSET, TILE_INSET, fit};
use crate::place::{self, Part, Placed, Placer, Sheet};
use crate::route::{self, End, Request};
use crate::shown::shown;
use crate::viewport::FOOT;
use crate::{Glide, Picture, Point, Rect, Viewport, arrow, draw};

/// A narrower stage is laid out at this width, and shrunk.
const LEAST_WIDTH: f64 = 260.0;

/// One picture for each step of `scene`.
pub fn lay_out(scene: &Scene, viewport: Viewport) -> Vec<Picture> {
    pictures(&shown(&scene.regions, &scene.steps, viewport.details), viewport)
}

/// One picture for each step of a scene that is at its level of detail.
pub(crate) fn pictures(scene: &Scene, viewport: Viewport) -> Vec<Picture> {
    let (spacing, scale) = viewport.fit(scene);
    let width = (viewport.width / scale).max(LEAST_WIDTH / scale.max(1.0));
    let limit = viewport.height.map(|height| height / scale - FOOT);
    let familiar: HashSet<_> = scene.steps.iter().flat_map(focus).collect();
    let mut runs = Vec::new();
    for run in columns::runs(scene, width, &spacing, limit.is_some()) {
        let steps = &scene.steps[run.steps];
        let columns = columns::measure(steps, run.columns, width, &spacing);
        let mut sheets: Vec<Vec<Sheet>> = steps.iter().map(|_| Vec::new()).collect();
        for column in &columns {
            let placer = Placer::new(column, &spacing);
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
            // A region shows once it has something in it, unless its point is that it never does. Memory that has
            // emptied stays in sight, but the binary never empties.
            let is_needed = |placed: &&Placed| {
                let Part::Region(region) = placed.part else { return true };
                let is_used = |step: &Step| step.blocks.iter().any(|block| block.region == region.id);
                let since = if region.kind == RegionKind::Binary { index } else { 0 };
                self.steps[since..=index].iter().any(is_used) || !self.steps.iter().any(is_used)
            };
            nodes.extend(sheet.iter().filter(is_needed).map(|Placed { part, frame }| match part {
                Part::Region(region) => painter.region(region, *frame),
                Part::Block { block, collapsed } => painter.block(block, *collapsed, *frame),
                Part::Cell { cell, block, shares_row } => painter.cell(cell, block, *shares_row, *frame),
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
                    Part::Cell { cell, .. } => anchors.extend([(cell.id.as_str(), (end, Some(*cell)))]),
                    Part::Fold { hidden, .. } => anchors.extend(hidden.iter().map(|id| (*id, (end, None)))),
                }
            }
        }
        anchors
    }

    fn glides(&self, index: usize, anchors: &[Anchors]) -> Vec<Glide> {
        let transfers = &self.steps[index].transfers;
        let tile =
            |frame: Rect| Rect { x: frame.x + TILE_INSET, width: frame.width - 2.0 * TILE_INSET, ..frame };
        let glide = |transfer: &Transfer| {
            // A value that moves out may leave a cell that only the step before has.
            let step =
                (index.saturating_sub(1)..=index).rfind(|&at| anchors[at].contains_key(&*transfer.from))?;
            let (from, source) = anchors[step][&*transfer.from];
            let (to, Some(cell)) = *anchors[index].get(&*transfer.to)? else { return None };
            let block = self.steps[step].blocks.iter().find(|block| block.id == transfer.from);
            let cells = block.into_iter().flat_map(|block| &block.cells);
            let body =
                cells.filter_map(|cell| Some(anchors[step].get(&*cell.id)?.0.frame)).reduce(Rect::union);
            // A block that goes to several cells goes word by word.
            let from = body.map_or(from.frame, |body| {
                let parts: Vec<_> = transfers.iter().filter(|it| it.from == transfer.from).collect();
                let (place, height) =
                    (parts.iter().position(|it| *it == transfer), body.height / parts.len() as f64);
                Rect { y: body.y + place.unwrap_or(0) as f64 * height, height, ..body }
            });
            let words = [&cell.value].into_iter().chain(source.map(|it| &it.value)).find(|it| !it.is_empty());
            let room = (from.width.min(to.frame.width) - 2.0 * TEXT_INSET) / CHAR;
            Some(Glide {
                from: tile(from),
                to: tile(to.frame),
                cell: cell.id.clone(),
                words: fit(words.unwrap_or(&cell.label), room as usize),
                middle: self.spacing.row / 2.0,
                hue: cell.hue,
            })
        };
        transfers.iter().filter_map(glide).collect()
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
                arrows.into_iter().map(|((arrow, hue, faded), route)| arrow::node(arrow, hue, faded, route));
            picture.nodes.extend(drawn);
        }
    }

    fn obstacles(&self, sheet: &Sheet) -> Vec<Rect> {
        let obstacle = |Placed { part, frame }: &Placed| match part {
            Part::Region(_) => Some(Rect { height: self.spacing.row - 3.0, ..*frame }),
            Part::Block { .. } | Part::Fold { .. } => Some(*frame),
            Part::Cell { .. } => None,
        };
        sheet.iter().filter_map(obstacle).collect()
    }
}

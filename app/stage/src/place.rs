//! Gives everything in a column its height and its place, step by step.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use swiftscope_model::{Block, Cell, Region, RegionKind, Step};

use crate::columns::Column;
use crate::fold::{Card, Folding, Panel, Ranking, Row, has_heading, panel};
use crate::metrics::{LINE, Spacing, TILE_GAP, TILE_INSET};
use crate::stacking::{Pile, bottom, stack, tallest};
use crate::{Rect, tile};

/// The strip under a collapsed block's heading.
pub const STRIP: f64 = 5.0;
/// A fold's height. It is the least that a line of text needs.
const FOLD: f64 = 17.0;
/// Between the frames of a stack, which lie on one another.
const FRAME_GAP: f64 = 0.0;
/// From a block's first and last rows to its edge. A cell keeps the rest of the inset within its own row.
const LIP: f64 = TILE_INSET - TILE_GAP / 2.0;

/// Something that has a place.
pub enum Part<'a> {
    Region(&'a Region),
    Block {
        block: &'a Block,
        collapsed: bool,
    },
    Cell {
        cell: &'a Cell,
        block: &'a Block,
        /// Whether it is padding on the row of the cell before it.
        shares_row: bool,
    },
    /// Stands for `count` hidden cells or blocks, whose ids and whose cells' ids are `hidden`.
    Fold {
        count: usize,
        hidden: Vec<&'a str>,
    },
}

/// A part and its place on the stage.
pub struct Placed<'a> {
    pub part: Part<'a>,
    pub frame: Rect,
}

/// What a column holds in one step, in drawing order.
pub type Sheet<'a> = Vec<Placed<'a>>;

/// Where a sheet ends.
pub fn height(sheet: &Sheet) -> f64 {
    sheet.iter().map(|placed| placed.frame.bottom()).fold(0.0, f64::max)
}

/// What `attempt` makes of the greatest count with which it succeeds, if it does with the least.
fn most<T>(counts: Range<usize>, attempt: impl Fn(usize) -> Option<T>) -> Option<T> {
    let Range { start: mut good, end: mut bad } = counts;
    let mut best = attempt(good)?;
    while bad > good + 1 {
        let middle = good.midpoint(bad);
        match attempt(middle) {
            Some(better) => (best, good) = (better, middle),
            None => bad = middle,
        }
    }
    Some(best)
}

/// Places the steps of one column.
pub struct Placer<'a, 'c> {
    column: &'c Column<'a>,
    spacing: &'c Spacing,
    /// Whether each word of a value has a row.
    to_scale: bool,
}

impl<'a, 'c> Placer<'a, 'c> {
    /// One that draws memory to scale for as long as that hides nothing.
    pub fn new(column: &'c Column<'a>, spacing: &'c Spacing) -> Self {
        Self { column, spacing, to_scale: true }
    }

    /// One sheet for each step, with nothing folded.
    pub fn whole(&self, steps: &'a [Step]) -> Vec<Sheet<'a>> {
        self.sheets(steps, &Folding::None)
    }

    /// One sheet for each step, folded to fit `limit`.
    ///
    /// Steps are folded alike for as long as that keeps what each is about, so that little moves.
    pub fn fitted(&self, steps: &'a [Step], limit: f64, familiar: &HashSet<&str>) -> Vec<Sheet<'a>> {
        if self.to_scale {
            return self.fitted_to_scale(steps, limit, familiar);
        }
        let ranking = Ranking::new(steps, &self.column.regions, familiar);
        let fitting = |folding: Folding| self.fitting(steps, &folding, limit);
        let folded = |count| fitting(Folding::Keep(ranking.best(count)));
        if let Some(sheets) =
            fitting(Folding::None).or_else(|| most(ranking.essential..ranking.len(), folded))
        {
            return sheets;
        }
        if steps.len() > 1 {
            let (early, late) = steps.split_at(steps.len() / 2);
            return [early, late].into_iter().flat_map(|half| self.fitted(half, limit, familiar)).collect();
        }
        fitting(Folding::Bare(ranking.best(ranking.essential)))
            .or_else(|| most(0..ranking.essential, folded))
            .unwrap_or_else(|| self.sheets(steps, &Folding::Bare(ranking.best(1))))
    }

    /// Memory is to scale from the first step on, until a step has no room for that.
    fn fitted_to_scale(&self, steps: &'a [Step], limit: f64, familiar: &HashSet<&str>) -> Vec<Sheet<'a>> {
        let first = |count| self.fitting(&steps[..count], &Folding::None, limit);
        let is_tall =
            |placed: &Placed| matches!(placed.part, Part::Cell { cell, .. } if tile::rows(cell) > 1);
        let mut sheets = first(steps.len())
            .or_else(|| most(1..steps.len(), first).filter(|sheets| sheets.iter().flatten().any(is_tall)))
            .unwrap_or_default();
        if sheets.len() < steps.len() {
            sheets.extend(Self { to_scale: false, ..*self }.fitted(&steps[sheets.len()..], limit, familiar));
        }
        sheets
    }

    fn fitting(&self, steps: &'a [Step], folding: &Folding, limit: f64) -> Option<Vec<Sheet<'a>>> {
        Some(self.sheets(steps, folding)).filter(|sheets| sheets.iter().all(|sheet| height(sheet) <= limit))
    }

    fn sheets(&self, steps: &'a [Step], folding: &Folding) -> Vec<Sheet<'a>> {
        let Spacing { row, gap, .. } = *self.spacing;
        let mut sheets: Vec<Sheet> = steps.iter().map(|_| Vec::new()).collect();
        let mut y = 0.0;
        for &region in &self.column.regions {
            let panels: Vec<_> = steps.iter().map(|step| panel(step, region, folding)).collect();
            let all_hidden = panels.iter().flatten().all(|card| matches!(card, Card::Fold(_)));
            if !matches!(folding, Folding::None) && all_hidden && self.column.regions.len() > 1 {
                continue;
            }
            let between = if region.kind == RegionKind::Stack { FRAME_GAP } else { gap };
            let (contents, content_height) = self.contents(panels, y + row, between);
            let height = row + content_height;
            let frame = Rect { x: self.column.x, y, width: self.column.width, height };
            for (sheet, content) in sheets.iter_mut().zip(contents) {
                sheet.push(Placed { part: Part::Region(region), frame });
                sheet.extend(content);
            }
            y += height + gap;
        }
        sheets
    }

    /// Places one region's cards from `top` down in each step, and says how tall that makes it.
    fn contents(&self, panels: Vec<Panel<'a>>, top: f64, gap: f64) -> (Vec<Sheet<'a>>, f64) {
        let mut row_tops = self.row_tops(&panels);
        let mut card_rows = Vec::new();
        let mut piles = Vec::new();
        for panel in &panels {
            let mut pile = Pile::new();
            for card in panel {
                pile.push(match card {
                    Card::Fold(blocks) => (blocks[0].id.as_str(), FOLD),
                    Card::Block(block, rows) => {
                        let tops = row_tops.get_mut(&*block.id).and_then(Iterator::next).unwrap_or_default();
                        let body = match rows.is_empty() && !block.cells.is_empty() {
                            true => STRIP,
                            false => bottom(&self.pile(block, rows), &tops) + LIP,
                        };
                        card_rows.push(tops);
                        (block.id.as_str(), (self.heading_height(block) + body).max(FOLD))
                    }
                });
            }
            piles.push(pile);
        }
        let tops = stack(&piles, gap, 24.0 * self.spacing.row);

        let mut card_rows = card_rows.into_iter();
        let mut sheets = Vec::new();
        for ((panel, pile), tops) in panels.into_iter().zip(&piles).zip(&tops) {
            let mut sheet = Sheet::new();
            for ((card, &(_, height)), y) in panel.into_iter().zip(pile).zip(tops) {
                let frame = self.frame(top + y, height);
                match card {
                    Card::Fold(blocks) => {
                        let hidden = blocks.iter().flat_map(|block| block.ids()).collect();
                        sheet.push(Placed { part: Part::Fold { count: blocks.len(), hidden }, frame });
                    }
                    Card::Block(block, rows) => {
                        let collapsed = rows.is_empty() && !block.cells.is_empty();
                        sheet.push(Placed { part: Part::Block { block, collapsed }, frame });
                        let body = frame.y + self.heading_height(block);
                        let tops = card_rows.next().unwrap_or_default();
                        let rows = rows.iter().zip(self.sharing(&rows)).zip(tops);
                        sheet.extend(rows.map(|((row, shared), y)| self.row(block, row, shared, body + y)));
                    }
                }
            }
            sheets.push(sheet);
        }
        (sheets, tallest(&piles, &tops))
    }

    /// For each block, the tops of its rows in each step that has it.
    fn row_tops(&self, panels: &[Panel<'a>]) -> HashMap<&'a str, std::vec::IntoIter<Vec<f64>>> {
        let mut piles: HashMap<&str, Vec<Pile>> = HashMap::new();
        for card in panels.iter().flatten() {
            if let Card::Block(block, rows) = card {
                piles.entry(&block.id).or_default().push(self.pile(block, rows));
            }
        }
        piles.into_iter().map(|(id, piles)| (id, stack(&piles, 0.0, self.spacing.row).into_iter())).collect()
    }

    /// For each row, the cell before it if the two share a word and are drawn on one row.
    fn sharing(&self, rows: &[Row<'a>]) -> impl Iterator<Item = Option<&'a Cell>> {
        let shared = |pair: &[Row<'a>]| match *pair {
            [Row::Cell(before), Row::Cell(cell)] => {
                tile::shares_row(before, self.rows(before), cell).then_some(before)
            }
            _ => None,
        };
        [None].into_iter().chain(rows.windows(2).map(shared))
    }

    fn rows(&self, cell: &Cell) -> u64 {
        if self.to_scale { tile::rows(cell) } else { 1 }
    }

    fn pile(&self, block: &Block, rows: &[Row<'a>]) -> Pile<'a> {
        let entry = |(row, shared): (&Row<'a>, Option<&Cell>)| match row {
            Row::Cell(cell) => (cell.id.as_str(), shared.map_or(self.cell_height(block, cell), |_| 0.0)),
            Row::Fold(cells) => (cells[0].id.as_str(), FOLD),
        };
        rows.iter().zip(self.sharing(rows)).map(entry).collect()
    }

    fn row(&self, block: &'a Block, row: &Row<'a>, shared: Option<&Cell>, y: f64) -> Placed<'a> {
        match row {
            Row::Cell(cell) => {
                let last_row = |before| self.cell_height(block, before) / self.rows(before) as f64;
                let height = shared.map_or_else(|| self.cell_height(block, cell), last_row);
                let frame = self.frame(shared.map_or(y, |_| y - height), height);
                Placed { part: Part::Cell { cell, block, shares_row: shared.is_some() }, frame }
            }
            Row::Fold(cells) => {
                let hidden = cells.iter().map(|cell| cell.id.as_str()).collect();
                Placed { part: Part::Fold { count: cells.len(), hidden }, frame: self.frame(y, FOLD) }
            }
        }
    }

    fn frame(&self, y: f64, height: f64) -> Rect {
        Rect { x: self.column.x, y, width: self.column.width, height }
    }

    fn heading_height(&self, block: &Block) -> f64 {
        if has_heading(block) { self.text_height(block, &block.id) } else { LIP }
    }

    fn cell_height(&self, block: &Block, cell: &Cell) -> f64 {
        self.text_height(block, &cell.id).max(self.rows(cell) as f64 * self.spacing.row)
    }

    fn text_height(&self, block: &Block, id: &str) -> f64 {
        self.spacing.row + if self.column.formats[&*block.id].wrapped.contains(id) { LINE } else { 0.0 }
    }
}

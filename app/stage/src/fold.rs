//! Chooses what a column shows when its height is limited.

use std::collections::{HashMap, HashSet};

use swiftscope_model::{Block, Cell, Emphasis, Region, Step};

use crate::shown::is_group_heading;

/// A row of a block.
pub enum Row<'a> {
    Cell(&'a Cell),
    /// Hidden cells; never none.
    Fold(Vec<&'a Cell>),
}

/// An entry of a region.
pub enum Card<'a> {
    /// A block. It is collapsed to its heading if it has cells and no rows.
    Block(&'a Block, Vec<Row<'a>>),
    /// Hidden blocks; never none.
    Fold(Vec<&'a Block>),
}

/// What one region shows in one step.
pub type Panel<'a> = Vec<Card<'a>>;

/// Whether a block has a heading.
pub fn has_heading(block: &Block) -> bool {
    !block.title.is_empty() || !block.note.is_empty()
}

/// The blocks that a step has in some regions.
pub fn blocks_in<'a>(step: &'a Step, regions: &[&Region]) -> impl Iterator<Item = &'a Block> {
    step.blocks.iter().filter(|block| regions.iter().any(|region| region.id == block.region))
}

/// The ids that a step is about: what is active, and the ends of its active arrows and its transfers.
pub fn focus(step: &Step) -> HashSet<&str> {
    let mut ids = HashSet::new();
    for block in &step.blocks {
        let cells = block.cells.iter().map(|cell| (&cell.id, cell.emphasis));
        let active = cells.chain([(&block.id, block.emphasis)]).filter(|(_, is)| *is == Emphasis::Active);
        ids.extend(active.map(|(id, _)| id.as_str()));
    }
    let arrows = step.arrows.iter().filter(|arrow| arrow.active).map(|arrow| [&arrow.from, &arrow.to]);
    let transfers = step.transfers.iter().map(|transfer| [&transfer.from, &transfer.to]);
    ids.extend(arrows.chain(transfers).flatten().map(String::as_str));
    ids
}

/// The blocks and cells of a column, those most worth showing first.
pub struct Ranking<'a> {
    ids: Vec<&'a str>,
    /// How many of the first are in focus.
    pub essential: usize,
}

impl<'a> Ranking<'a> {
    /// Ranks what `steps` have in `regions`. `familiar` ids are in focus at some time in the scene.
    pub fn new(steps: &'a [Step], regions: &[&Region], familiar: &HashSet<&str>) -> Self {
        let mut costs: HashMap<&str, (usize, usize)> = HashMap::new();
        for step in steps {
            let focus = focus(step);
            let pointers: HashSet<_> =
                step.arrows.iter().flat_map(|arrow| [arrow.from.as_str(), arrow.to.as_str()]).collect();
            for block in blocks_in(step, regions) {
                for (id, cost) in
                    block_costs(block, &focus, |id| familiar.contains(id) || pointers.contains(id))
                {
                    let order = costs.len();
                    let (least, _) = costs.entry(id).or_insert((cost, order));
                    *least = cost.min(*least);
                }
            }
        }
        let essential = costs.values().filter(|(cost, _)| *cost == 0).count();
        let mut ids: Vec<_> = costs.keys().copied().collect();
        tiny_sort::stable::sort_by_key(&mut ids, |id| costs[id]);
        Self { ids, essential }
    }

    /// How many blocks and cells there are.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// The ids of the best `count`.
    pub fn best(&self, count: usize) -> HashSet<&'a str> {
        self.ids.iter().take(count).copied().collect()
    }
}

/// How little a block's heading and each of its cells are missed when hidden; zero for what is in focus.
fn block_costs<'a>(
    block: &'a Block,
    focus: &HashSet<&str>,
    notable: impl Fn(&str) -> bool,
) -> Vec<(&'a str, usize)> {
    let in_focus: Vec<_> =
        (0..block.cells.len()).filter(|&at| focus.contains(&*block.cells[at].id)).collect();
    let whole_in_focus = focus.contains(&*block.id);
    let dead = if block.emphasis == Emphasis::Faded { 20 } else { 0 };
    let mut costs = vec![(block.id.as_str(), if whole_in_focus { 0 } else { 2 + dead })];
    for (index, cell) in block.cells.iter().enumerate() {
        let cost = match in_focus.iter().map(|at| at.abs_diff(index)).min() {
            Some(0) => 0,
            Some(distance) if notable(&cell.id) => distance.min(3),
            Some(distance) => 2 * distance + 1,
            None if whole_in_focus => 1 + index / 2,
            None if notable(&cell.id) => 4 + dead,
            None => 8 + index + dead,
        };
        costs.push((&cell.id, cost));
    }
    // A variable's name stays for as long as any of its words does.
    for (index, name) in block.cells.iter().enumerate().filter(|(_, cell)| is_group_heading(cell)) {
        let rows = block.cells[index..].iter().take_while(|cell| cell.group == name.group).count();
        costs[index + 1].1 = costs[index + 1..][..rows].iter().map(|(_, cost)| *cost).min().unwrap_or(0);
    }
    costs
}

/// How much a column hides.
pub enum Folding<'a> {
    /// Nothing.
    None,
    /// All but these ids, with a fold for each hidden run.
    Keep(HashSet<&'a str>),
    /// All but these ids, where there is no room even for the folds.
    Bare(HashSet<&'a str>),
}

/// What `region` shows in `step`.
pub fn panel<'a>(step: &'a Step, region: &Region, folding: &Folding) -> Panel<'a> {
    let keeps = |id: &str| match folding {
        Folding::None => true,
        Folding::Keep(kept) | Folding::Bare(kept) => kept.contains(id),
    };
    let mut cards = Vec::new();
    for block in step.blocks.iter().filter(|block| block.region == region.id) {
        if block.cells.iter().any(|cell| keeps(&cell.id)) || (keeps(&block.id) && !has_heading(block)) {
            cards.push(Card::Block(block, rows(block, keeps)));
        } else if keeps(&block.id) {
            cards.push(Card::Block(block, Vec::new()));
        } else if let Some(Card::Fold(hidden)) = cards.last_mut() {
            hidden.push(block);
        } else {
            cards.push(Card::Fold(vec![block]));
        }
    }
    if matches!(folding, Folding::Bare(_)) {
        cards.retain_mut(|card| {
            let Card::Block(_, rows) = card else { return false };
            rows.retain(|row| matches!(row, Row::Cell(cell) if keeps(&cell.id)));
            true
        });
    }
    cards
}

fn rows(block: &Block, keeps: impl Fn(&str) -> bool) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    for run in block.cells.chunk_by(|a, b| keeps(&a.id) == keeps(&b.id)) {
        // Folding a single cell would save nothing.
        if run.len() == 1 || keeps(&run[0].id) {
            rows.extend(run.iter().map(Row::Cell));
        } else {
            rows.push(Row::Fold(run.iter().collect()));
        }
    }
    rows
}

//! What of a scene is drawn, at the reader's level of detail.

use std::collections::HashSet;

use swiftscope_model::{Block, Cell, Emphasis, Region, RegionKind, Scene, Step};

/// The scene that is laid out for `steps`. Each group has a heading, and all that is left of a freed block is the cell
/// that the step is about. Without `details`, an instruction shows only if an arrow starts or ends at it.
pub fn shown(regions: &[Region], steps: &[Step], details: bool) -> Scene {
    let is =
        |kind, block: &Block| regions.iter().any(|region| region.id == block.region && region.kind == kind);
    let hides_code = !details && regions.iter().any(|region| region.kind != RegionKind::Instructions);
    let arrows = steps.iter().flat_map(|step| &step.arrows);
    let pointing: HashSet<_> = arrows.flat_map(|arrow| [&arrow.from, &arrow.to]).collect();

    let mut steps = steps.to_vec();
    for step in &mut steps {
        step.blocks.retain_mut(|block| {
            if is(RegionKind::Heap, block) && block.emphasis == Emphasis::Faded {
                block.cells.retain(|cell| cell.emphasis == Emphasis::Active);
                return !block.cells.is_empty();
            }
            block.cells = with_group_headings(std::mem::take(&mut block.cells));
            if !hides_code || !is(RegionKind::Instructions, block) {
                return true;
            }
            block.cells.retain(|cell| pointing.contains(&cell.id));
            !block.cells.is_empty()
        });
    }
    let is_used =
        |region: &Region| steps.iter().flat_map(|step| &step.blocks).any(|it| it.region == region.id);
    let regions = regions.iter().filter(|region| region.kind != RegionKind::Instructions || is_used(region));
    Scene { regions: regions.cloned().collect(), steps, ..Scene::default() }
}

fn with_group_headings(cells: Vec<Cell>) -> Vec<Cell> {
    let mut rows: Vec<Cell> = Vec::with_capacity(cells.len());
    for cell in cells {
        if !cell.group.is_empty() && rows.last().is_none_or(|last| last.group != cell.group) {
            let heading = Cell::new(format!("{} group", cell.id), &*cell.group, cell.hue, cell.known);
            rows.push(Cell { group: cell.group.clone(), ..heading });
        }
        rows.push(cell);
    }
    rows
}

/// Whether a cell only names the variable that the next ones are the words of.
pub fn is_group_heading(cell: &Cell) -> bool {
    cell.id.ends_with(" group") && cell.label == cell.group
}

/// What stands beside a block's title. An address or a size is a detail.
pub fn note(block: &Block, details: bool) -> &str {
    let note = block.note.as_str();
    let is_size = note.starts_with(|first: char| first.is_ascii_digit()) && note.ends_with('B');
    if details || block.title.is_empty() || !(is_size || note.starts_with("0x")) { note } else { "" }
}

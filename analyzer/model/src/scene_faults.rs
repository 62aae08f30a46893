//! Whether a scene is well formed. The builder refuses one that is not, and so does a running order.

use std::collections::HashSet;

use crate::{Block, Scene, Step};

impl Block {
    /// Its cells' ids and its own.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.id.as_str()).chain([self.id.as_str()])
    }
}

impl Scene {
    /// A line for each id that is there twice or does not resolve, with its step counted from 1.
    pub fn faults(&self) -> Vec<String> {
        let mut faults = Vec::from_iter(self.steps.is_empty().then(|| "the scene has no steps".into()));
        let mut regions = HashSet::new();
        let repeated = self.regions.iter().filter(|region| !regions.insert(region.id.as_str()));
        faults.extend(repeated.map(|region| format!("the region `{}` is there twice", region.id)));
        if !self.pages.iter().flat_map(|pages| &pages.bands).all(|band| band.adds_up()) {
            faults.push("its heatmap's pages do not add up".into());
        }
        for (index, step) in self.steps.iter().enumerate() {
            let found = step_faults(step, &self.steps[index.saturating_sub(1)], &regions).into_iter();
            faults.extend(found.map(|fault| format!("step {}: {fault}", index + 1)));
        }
        faults
    }
}

fn step_faults(step: &Step, before: &Step, regions: &HashSet<&str>) -> Vec<String> {
    let (mut faults, mut known) = (Vec::new(), HashSet::new());
    for block in &step.blocks {
        if !regions.contains(&*block.region) {
            faults.push(format!("the block `{}` is in `{}`, which is no region", block.id, block.region));
        }
        let repeated = block.ids().filter(|id| !known.insert(*id));
        faults.extend(repeated.map(|id| format!("the id `{id}` is there twice")));
    }
    let ends = step.arrows.iter().flat_map(|arrow| [&arrow.from, &arrow.to]);
    let ends = ends.chain(step.transfers.iter().map(|transfer| &transfer.to));
    // A value may move out of a cell that only the step before has.
    let sources = step.transfers.iter().map(|transfer| &transfer.from);
    let sources = sources.filter(|id| !before.blocks.iter().flat_map(Block::ids).any(|old| old == *id));
    let loose = ends.chain(sources).filter(|id| !known.contains(id.as_str()));
    faults.extend(loose.map(|id| format!("an arrow or transfer has an end at `{id}`, which is not there")));
    faults
}

//! Writes a scene as a story: change the picture, then say what happened.

use swiftscope_model::{
    Arrow, Block, Cell, Choice, Control, Counter, Emphasis, Hue, Known, Link, OptionKey, Options, Region,
    RegionKind, Scene, Step, Transfer, format,
};

/// A cell with that id and label; [`CellExt`] sets the rest.
pub fn cell(id: impl Into<String>, label: impl Into<String>, hue: Hue) -> Cell {
    Cell::new(id, label, hue, Known::Read)
}

/// A cell of padding.
pub fn padding(id: impl Into<String>, offset: u64, bytes: u64) -> Cell {
    cell(id, "padding", Hue::Padding).at(offset).bytes(bytes).known(Known::Computed)
}

/// One cell that stands for a run of them, such as `12 more slots`.
pub fn folded(id: impl Into<String>, count: usize, noun: &str, hue: Hue) -> Cell {
    cell(id, format!("… {}", format::counted(count as u64, &format!("more {noun}"))), hue)
}

/// Chained setters for a [`Cell`].
pub trait CellExt: Sized {
    /// Puts `+offset` in the margin.
    #[must_use]
    fn at(self, offset: u64) -> Self {
        self.margin(format!("+{offset}"))
    }
    /// Sets what stands in the margin.
    #[must_use]
    fn margin(self, margin: impl Into<String>) -> Self;
    /// Sets what it holds.
    #[must_use]
    fn value(self, value: impl Into<String>) -> Self;
    /// Sets its size.
    #[must_use]
    fn bytes(self, bytes: u64) -> Self;
    /// Sets how it is known.
    #[must_use]
    fn known(self, known: Known) -> Self;
    /// Sets where it leads.
    #[must_use]
    fn link(self, link: impl Into<Option<Link>>) -> Self;
}

impl CellExt for Cell {
    fn margin(self, margin: impl Into<String>) -> Self {
        Self { margin: margin.into(), ..self }
    }

    fn value(self, value: impl Into<String>) -> Self {
        Self { value: value.into(), ..self }
    }

    fn bytes(self, bytes: u64) -> Self {
        Self { bytes: Some(bytes), ..self }
    }

    fn known(self, known: Known) -> Self {
        Self { known, ..self }
    }

    fn link(self, link: impl Into<Option<Link>>) -> Self {
        Self { link: link.into(), ..self }
    }
}

/// A scene in the making. What is changed between two calls of [`SceneBuilder::step`] is active in the second.
pub struct SceneBuilder {
    scene: Scene,
    picture: Step,
}

impl SceneBuilder {
    /// An empty stage.
    pub fn new(title: impl Into<String>) -> Self {
        Self { scene: Scene { title: title.into(), ..Scene::default() }, picture: Step::default() }
    }

    /// Says what is modelled or left out.
    pub fn note(&mut self, note: impl Into<String>) {
        self.scene.note = Some(note.into());
    }

    /// Adds an area of the stage.
    pub fn region(&mut self, id: &str, kind: RegionKind, title: impl Into<String>, column: u8) {
        self.scene.regions.push(Region { id: id.into(), kind, title: title.into(), column });
    }

    /// Offers a choice, and gives the position of the one that `options` holds, or else `default`.
    pub fn control(
        &mut self,
        key: OptionKey,
        label: &str,
        choices: Vec<Choice>,
        default: usize,
        options: &Options,
    ) -> usize {
        let wanted =
            options.get(&key).and_then(|wanted| choices.iter().position(|choice| choice.key == *wanted));
        let position = wanted.unwrap_or(default);
        if let Some(chosen) =
            choices.get(position).filter(|_| choices.len() > 1).map(|choice| choice.key.clone())
        {
            self.scene.controls.push(Control { key, label: label.into(), choices, chosen });
        }
        position
    }

    /// Adds a block at the bottom of a region, or replaces the block with that id where it stands.
    pub fn block(
        &mut self,
        id: &str,
        region: &str,
        title: impl Into<String>,
        cells: impl IntoIterator<Item = Cell>,
    ) -> &mut Block {
        let cells = cells.into_iter().collect();
        let block = Block::new(id, region, title, Known::Read, cells);
        let blocks = &mut self.picture.blocks;
        let position = blocks.iter().position(|block| block.id == id).unwrap_or(blocks.len());
        blocks.splice(position..blocks.len().min(position + 1), [block]);
        &mut blocks[position]
    }

    /// The block with that id, to change at will.
    pub fn block_mut(&mut self, id: &str) -> Option<&mut Block> {
        self.picture.blocks.iter_mut().find(|block| block.id == id)
    }

    /// The cell with that id, to change at will.
    pub fn cell_mut(&mut self, id: &str) -> Option<&mut Cell> {
        self.picture.blocks.iter_mut().flat_map(|block| &mut block.cells).find(|cell| cell.id == id)
    }

    /// Takes a block or a cell away, with the arrows that start or end on it.
    pub fn remove(&mut self, id: &str) {
        self.picture.blocks.retain(|block| block.id != id);
        self.picture.blocks.iter_mut().for_each(|block| block.cells.retain(|cell| cell.id != id));
    }

    /// Changes what a cell holds.
    pub fn set(&mut self, id: &str, value: impl Into<String>) {
        if let Some(cell) = self.cell_mut(id) {
            cell.value = value.into();
            cell.emphasis = Emphasis::Active;
        }
    }

    /// Makes a block or a cell active for one step.
    pub fn touch(&mut self, id: &str) {
        self.emphasize(id, Emphasis::Active);
    }

    /// Shows a block or a cell as dead, until it is set or touched.
    pub fn fade(&mut self, id: &str) {
        self.emphasize(id, Emphasis::Faded);
    }

    /// Makes a cell point at a cell or a block, or follows that pointer again. A cell holds one pointer.
    pub fn point(&mut self, from: &str, to: &str) {
        self.unpoint(from);
        self.picture.arrows.push(Arrow { from: from.into(), to: to.into(), active: true });
    }

    /// Takes away the arrow from a cell.
    pub fn unpoint(&mut self, from: &str) {
        self.picture.arrows.retain(|arrow| arrow.from != from);
    }

    /// Lets a value glide from one cell to another, which then holds it.
    pub fn transfer(&mut self, from: &str, to: &str) {
        if let Some(value) = self.cell_mut(from).map(|cell| cell.value.clone()) {
            self.set(to, value);
            self.picture.transfers.push(Transfer { from: from.into(), to: to.into() });
        }
    }

    /// Lets a value glide from one cell to another, and leaves what both say as it is.
    pub fn glide(&mut self, from: &str, to: &str) {
        self.picture.transfers.push(Transfer { from: from.into(), to: to.into() });
    }

    /// Empties the stage, for a scene that draws each step anew.
    pub fn clear(&mut self) {
        self.picture = Step::default();
    }

    /// Draws a pointer that this step neither makes nor follows.
    pub fn point_quietly(&mut self, from: &str, to: &str) {
        self.unpoint(from);
        self.picture.arrows.push(Arrow { from: from.into(), to: to.into(), active: false });
    }

    /// Adds to a tally. Adding 0 ahead of the first step shows it from the start.
    pub fn count(&mut self, label: &str, more: u64) {
        match self.picture.counters.iter_mut().find(|counter| counter.label == label) {
            Some(counter) => counter.value = counter.value.saturating_add(more),
            None => self.picture.counters.push(Counter { label: label.into(), value: more }),
        }
    }

    /// Sets every tally back to 0.
    pub fn reset_counters(&mut self) {
        self.picture.counters.iter_mut().for_each(|counter| counter.value = 0);
    }

    /// Ends a step with its sentence.
    pub fn step(&mut self, key: &str, caption: impl Into<String>) {
        let Step { blocks, arrows, transfers, .. } = &mut self.picture;
        let exists = |id: &str| {
            blocks.iter().any(|block| block.id == id || block.cells.iter().any(|cell| cell.id == id))
        };
        arrows.retain(|arrow| exists(&arrow.from) && exists(&arrow.to));
        transfers.retain(|transfer| exists(&transfer.from) && exists(&transfer.to));
        self.scene.steps.push(Step { key: key.into(), caption: caption.into(), ..self.picture.clone() });

        let settle = |emphasis: &mut Emphasis| {
            if *emphasis == Emphasis::Active {
                *emphasis = Emphasis::Normal;
            }
        };
        for block in &mut self.picture.blocks {
            settle(&mut block.emphasis);
            block.cells.iter_mut().for_each(|cell| settle(&mut cell.emphasis));
        }
        self.picture.arrows.iter_mut().for_each(|arrow| arrow.active = false);
        self.picture.transfers.clear();
    }

    /// The finished scene.
    pub fn finish(self) -> Scene {
        self.scene
    }

    fn emphasize(&mut self, id: &str, emphasis: Emphasis) {
        if let Some(block) = self.block_mut(id) {
            block.emphasis = emphasis;
        } else if let Some(cell) = self.cell_mut(id) {
            cell.emphasis = emphasis;
        }
    }
}

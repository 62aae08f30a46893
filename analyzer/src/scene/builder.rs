//! Writes a scene: change the picture, then say what happened. An id that is not on the stage is refused.

use std::fmt::Display;

use swiftscope_model::{
    Arrow, Block, Cell, Choice, Control, Counter, Emphasis, Hue, Known, Link, OptionKey, Options, PageMap,
    PagePanel, Region, RegionKind, Scene, SourceLine, Step, Transfer, format,
};

use crate::analysis::layout::WORD;
use crate::{Error, Result};

/// A protocol can have tens of thousands of conformers. A link still chooses any.
const MOST_CHOICES: usize = 200;

/// A cell in the making. Unless it says otherwise, it is known as its block is.
#[derive(Clone)]
pub struct CellDraft(Cell, Option<Known>);

/// A cell whose id will be its block's, a dot, and `key`.
pub fn cell(key: impl Display, label: impl Into<String>, hue: Hue) -> CellDraft {
    CellDraft(Cell::new(key.to_string(), label, hue, Known::Unknown), None)
}

impl CellDraft {
    /// Puts `+offset` in the margin, or `+?` for one that is set at run time.
    pub fn at(self, offset: impl Into<Option<u64>>) -> Self {
        self.margin(offset.into().map_or("+?".into(), |offset| format!("+{offset}")))
    }

    /// Makes it the word at that position of its block.
    pub fn word(self, index: u64) -> Self {
        self.at(index * WORD).bytes(WORD)
    }

    pub fn margin(self, margin: impl Into<String>) -> Self {
        Self(Cell { margin: margin.into(), ..self.0 }, self.1)
    }

    pub fn value(self, value: impl Into<String>) -> Self {
        Self(Cell { value: value.into(), ..self.0 }, self.1)
    }

    /// Makes it one of the cells of the variable with that name.
    pub fn group(self, group: impl Into<String>) -> Self {
        Self(Cell { group: group.into(), ..self.0 }, self.1)
    }

    pub fn hue(self, hue: Hue) -> Self {
        Self(Cell { hue, ..self.0 }, self.1)
    }

    pub fn bytes(self, bytes: impl Into<Option<u64>>) -> Self {
        Self(Cell { bytes: bytes.into(), ..self.0 }, self.1)
    }

    pub fn link(self, link: impl Into<Option<Link>>) -> Self {
        Self(Cell { link: link.into(), ..self.0 }, self.1)
    }

    pub fn known(self, known: Known) -> Self {
        Self(self.0, Some(known))
    }
}

/// A block in the making.
pub struct BlockDraft(Block);

/// A block without cells.
pub fn block(id: &str, title: impl Into<String>, known: Known) -> BlockDraft {
    BlockDraft(Block::new(id, "", title, known, Vec::new()))
}

impl BlockDraft {
    /// Sets the word or two beside its heading.
    pub fn note(self, note: impl Display) -> Self {
        Self(Block { note: note.to_string(), ..self.0 })
    }

    pub fn cell(mut self, CellDraft(cell, known): CellDraft) -> Self {
        let (id, known) = (format!("{}.{}", self.0.id, cell.id), known.unwrap_or(self.0.known));
        self.0.cells.push(Cell { id, known, ..cell });
        self
    }

    pub fn cells(self, cells: impl IntoIterator<Item = CellDraft>) -> Self {
        cells.into_iter().fold(self, Self::cell)
    }
}

/// A scene in the making. What is changed between two steps is active in the second.
#[derive(Default)]
pub struct SceneBuilder {
    scene: Scene,
    picture: Step,
    /// The reader's choices that no control has taken yet.
    options: Options,
    /// The first id that was used while it was not on the stage.
    fault: Option<String>,
}

impl SceneBuilder {
    pub fn new(options: &Options) -> Self {
        Self { options: options.clone(), ..Self::default() }
    }

    pub fn title(&mut self, title: impl Into<String>) {
        self.scene.title = title.into();
    }

    /// Says what is modelled or left out, after what has been said of that.
    pub fn note(&mut self, note: &str) {
        let earlier = self.scene.note.take().map(|earlier| earlier + " ");
        self.scene.note = Some(earlier.unwrap_or_default() + note);
    }

    /// Adds an area of the stage.
    pub fn region(&mut self, id: &str, kind: RegionKind, title: &str, column: u8) -> &mut Self {
        self.scene.regions.push(Region { id: id.into(), kind, title: title.into(), column });
        self
    }

    /// Offers a choice, and gives the position of the reader's, or else `default`.
    ///
    /// A choice is named by its key, or by its label as far as any ` · `.
    pub fn choose(&mut self, key: OptionKey, label: &str, choices: Vec<Choice>, default: usize) -> usize {
        let wanted = self.options.get(&key).and_then(|wanted| {
            let by_label = || choices.iter().position(|it| it.label.split(" · ").next() == Some(wanted));
            choices.iter().position(|it| it.key == *wanted).or_else(by_label)
        });
        let position = wanted.inspect(|_| _ = self.options.remove(&key)).unwrap_or(default);
        if let Some(chosen) = choices.get(position).filter(|_| choices.len() > 1).map(|it| it.key.clone()) {
            let offered =
                choices.into_iter().enumerate().filter(|(at, _)| *at < MOST_CHOICES || *at == position);
            let choices = offered.map(|(_, choice)| choice).collect();
            self.scene.controls.push(Control { key, label: label.into(), choices, chosen });
        }
        position
    }

    /// What the reader typed for an option that has no list of choices.
    pub fn typed(&mut self, key: OptionKey) -> Option<String> {
        self.options.remove(&key)
    }

    /// Gives the scene a heatmap.
    pub fn pages(&mut self, map: PageMap) {
        self.scene.pages = Some(map);
    }

    /// Shows the heatmap in these states.
    pub fn panels(&mut self, panels: Vec<PagePanel>) -> &mut Self {
        self.picture.panels = panels;
        self
    }

    /// Adds a block at the bottom of a region, or replaces the one with its id where that stands.
    pub fn place(&mut self, region: &str, BlockDraft(block): BlockDraft) -> &mut Self {
        let blocks = &mut self.picture.blocks;
        let position = blocks.iter().position(|other| other.id == block.id).unwrap_or(blocks.len());
        blocks.splice(position..blocks.len().min(position + 1), [Block { region: region.into(), ..block }]);
        self
    }

    /// Places a block, as what the step is about.
    pub fn show(&mut self, region: &str, BlockDraft(block): BlockDraft) -> &mut Self {
        self.place(region, BlockDraft(Block { emphasis: Emphasis::Active, ..block }))
    }

    /// Whether a block or a cell is on the stage.
    pub fn has(&self, id: &str) -> bool {
        self.picture.blocks.iter().flat_map(Block::ids).any(|own| own == id)
    }

    /// Changes a block at will.
    pub fn edit_block(&mut self, id: &str, change: impl FnOnce(&mut Block)) -> &mut Self {
        match self.picture.blocks.iter_mut().find(|block| block.id == id) {
            Some(block) => change(block),
            None => self.refuse(id),
        }
        self
    }

    /// Changes a cell at will.
    pub fn edit(&mut self, id: &str, change: impl FnOnce(&mut Cell)) -> &mut Self {
        match self.picture.blocks.iter_mut().flat_map(|block| &mut block.cells).find(|cell| cell.id == id) {
            Some(cell) => change(cell),
            None => self.refuse(id),
        }
        self
    }

    /// Adds an active cell at the bottom of a block.
    pub fn append(&mut self, id: &str, CellDraft(cell, known): CellDraft) -> &mut Self {
        let cell = CellDraft(Cell { emphasis: Emphasis::Active, ..cell }, known);
        self.edit_block(id, |block| *block = BlockDraft(block.clone()).cell(cell).0)
    }

    /// Takes a block away, with the arrows that start in it. One that still ends on it dangles.
    pub fn remove(&mut self, id: &str) -> &mut Self {
        let Step { blocks, arrows, .. } = &mut self.picture;
        match blocks.extract_if(.., |block| block.id == id).last() {
            Some(block) => arrows.retain(|arrow| block.ids().all(|id| id != arrow.from)),
            None => self.refuse(id),
        }
        self
    }

    /// Changes what a cell holds.
    pub fn set(&mut self, id: &str, value: impl Into<String>) -> &mut Self {
        self.edit(id, |cell| (cell.value, cell.emphasis) = (value.into(), Emphasis::Active))
    }

    /// Changes what a cell holds, and what kind of thing that is.
    pub fn store(&mut self, id: &str, value: impl Into<String>, hue: Hue) -> &mut Self {
        self.set(id, value).edit(id, |cell| cell.hue = hue)
    }

    /// Makes a block or a cell active for one step.
    pub fn touch(&mut self, id: &str) -> &mut Self {
        self.emphasize(id, Emphasis::Active)
    }

    /// Shows a block or a cell as dead, until it is set or touched.
    pub fn fade(&mut self, id: &str) -> &mut Self {
        self.emphasize(id, Emphasis::Faded)
    }

    /// Makes a cell point at a cell or a block, or follows that pointer again. A cell holds one pointer.
    pub fn point(&mut self, from: &str, to: &str) -> &mut Self {
        self.unpoint(from).picture.arrows.push(Arrow { from: from.into(), to: to.into(), active: true });
        self
    }

    /// Draws a pointer that this step neither makes nor follows.
    pub fn point_quietly(&mut self, from: &str, to: &str) -> &mut Self {
        self.unpoint(from).picture.arrows.push(Arrow { from: from.into(), to: to.into(), active: false });
        self
    }

    /// Takes away the arrow from a cell, if it has one.
    pub fn unpoint(&mut self, from: &str) -> &mut Self {
        self.picture.arrows.retain(|arrow| arrow.from != from);
        self.edit(from, |_| ())
    }

    /// Lets a value travel from a cell or a block to a cell, and leaves what both say as it is.
    pub fn send(&mut self, from: &str, to: &str) -> &mut Self {
        self.picture.transfers.push(Transfer { from: from.into(), to: to.into() });
        self
    }

    /// Lets a value travel from one cell to another, which then holds it.
    pub fn copy(&mut self, from: &str, to: &str) -> &mut Self {
        let mut value = String::new();
        self.edit(from, |cell| value.clone_from(&cell.value)).set(to, value).send(from, to)
    }

    /// Empties the stage, for a scene that draws each step anew.
    pub fn clear(&mut self) {
        self.picture = Step::default();
    }

    /// Adds to a tally. Adding 0 ahead of the first step shows it from the start.
    pub fn count(&mut self, label: &str, more: u64) -> &mut Self {
        match self.picture.counters.iter_mut().find(|counter| counter.label == label) {
            Some(counter) => counter.value = counter.value.saturating_add(more),
            None => self.picture.counters.push(Counter { label: label.into(), value: more }),
        }
        self
    }

    /// Sets every tally back to 0.
    pub fn reset_counters(&mut self) -> &mut Self {
        self.picture.counters.iter_mut().for_each(|counter| counter.value = 0);
        self
    }

    /// Ends a step with its sentence, which may start with a phrase in lower case.
    pub fn step(&mut self, key: &str, caption: impl Into<String>) {
        let mut caption: String = caption.into();
        if !caption.starts_with("dyld") {
            caption.get_mut(..1).map(str::make_ascii_uppercase);
        }
        self.scene.steps.push(Step { key: key.into(), caption, ..self.picture.clone() });
        self.picture.settle();
    }

    /// Marks the line of source that the next steps run.
    pub fn mark_line(&mut self, line: Option<SourceLine>) {
        self.picture.source = line;
    }

    /// Shows what the program has printed by the next steps.
    pub fn output(&mut self, text: String) {
        self.picture.output = text;
    }

    /// The finished scene, unless an id in it does not resolve.
    pub fn finish(mut self) -> Result<Scene> {
        if let Some(fault) = self.fault.or_else(|| self.scene.faults().into_iter().next()) {
            return Err(Error::Undrawable { scene: self.scene.title, fault });
        }
        let ignored = |(key, choice): (&OptionKey, &String)| {
            let control = self.scene.controls.iter().find(|control| control.key == *key);
            let keys: Vec<_> = control.iter().flat_map(|it| &it.choices).map(|it| it.key.as_str()).collect();
            let offer = control.map(|_| format!(" On offer: {}.", format::shorten(&keys.join(", "), 400)));
            format!("This scene has no {key} “{}”.{}", format::shorten(choice, 60), offer.unwrap_or_default())
        };
        self.scene.ignored = self.options.iter().map(ignored).collect();
        Ok(self.scene)
    }

    fn emphasize(&mut self, id: &str, emphasis: Emphasis) -> &mut Self {
        match self.picture.blocks.iter().any(|block| block.id == id) {
            true => self.edit_block(id, |block| block.emphasis = emphasis),
            false => self.edit(id, |cell| cell.emphasis = emphasis),
        }
    }

    fn refuse(&mut self, id: &str) {
        self.fault.get_or_insert(format!("step {}: `{id}` is not on the stage", self.scene.steps.len() + 1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(change: impl FnOnce(&mut SceneBuilder) -> &mut SceneBuilder) -> Result<Scene> {
        let mut stage = SceneBuilder::default();
        stage.region("heap", RegionKind::Heap, "Heap", 0);
        for id in ["a", "b"] {
            stage.place("heap", block(id, id, Known::Modelled).cell(cell(0, "word", Hue::Value)));
        }
        change(&mut stage).step("key", "A step.");
        stage.finish()
    }

    #[test]
    fn unknown_ids_and_dangling_arrows_are_refused() {
        let fault = |outcome: Result<Scene>| outcome.unwrap_err().to_string();
        assert!(fault(outcome(|it| it.set("a.1", "x"))).contains("step 1: `a.1` is not on the stage"));
        assert!(fault(outcome(|it| it.fade("c"))).contains("`c` is not on the stage"));
        assert!(fault(outcome(|it| it.point("a.0", "c"))).contains("an end at `c`"));
        assert!(fault(outcome(|it| it.point("a.0", "b").remove("b"))).contains("an end at `b`"));
        assert!(outcome(|it| it.point("a.0", "b").remove("a")).unwrap().steps[0].arrows.is_empty());
    }
}

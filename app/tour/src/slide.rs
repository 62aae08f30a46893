//! All that it takes to show one stop or one pinned scene, without the binary.

use serde::{Deserialize, Serialize};
use swiftscope_model::{Counter, Heatmap, Ordering, PageGrid, Scene, Step, format};

/// The key of the step that introduces a stop, in which the source matters more than the stage.
pub const OPENING: &str = "opening";

/// A scene, with the source that goes with it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slide {
    /// Its heading.
    pub title: String,
    /// Its steps. One without regions is only words, or has `pages`.
    pub scene: Scene,
    /// What stands beside the stage.
    pub source: Option<Source>,
    /// For each step, the line of the source to mark, from 0.
    pub lines: Vec<Option<usize>>,
    /// A heatmap, which takes the place of the scene's boxes.
    pub pages: Option<Pages>,
}

/// Swift source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// Its heading.
    pub name: String,
    /// The code.
    pub text: String,
}

/// A heatmap that changes from step to step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pages {
    /// The pages.
    pub grid: PageGrid,
    /// One for each step.
    pub frames: Vec<PagesFrame>,
}

/// A heatmap at one step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PagesFrame {
    /// How the image is linked.
    pub ordering: Ordering,
    /// The numbers of the pages to show in colour; all, if none.
    pub lit: Option<Vec<u64>>,
    /// The numbers of the pages to ring.
    pub ringed: Vec<u64>,
}

impl Slide {
    /// A scene on its own. It loses its controls and links, which only the binary could answer.
    pub fn of_scene(mut scene: Scene) -> Self {
        scene.controls.clear();
        for block in scene.steps.iter_mut().flat_map(|step| &mut step.blocks) {
            block.cells.iter_mut().for_each(|cell| cell.link = None);
        }
        Self { title: scene.title.clone(), lines: vec![None; scene.steps.len()], scene, ..Self::default() }
    }

    /// The heatmap of the image called `name`, as it is and then in the best order that its linker reaches.
    pub fn of_heatmap(name: &str, heatmap: &Heatmap) -> Self {
        let figures = heatmap.grid.figures;
        let pages = |ordering| format::counted(figures.scan_pages.of(ordering), "page");
        let ordered = heatmap.verdict.reachable;
        let conformances = format::counted(figures.conformances, "conformance");
        let page_size = format::bytes(figures.page_size);
        let mut steps = vec![(
            Ordering::Before,
            format!(
                "Each square is {page_size} of `{name}`. One scan of its {conformances} reads from {}.",
                pages(Ordering::Before)
            ),
        )];
        if ordered != Ordering::Before {
            let caption =
                format!("Packed by an order file, the same scan would read from {}.", pages(ordered));
            steps.push((ordered, caption));
        }
        let frames =
            steps.iter().map(|&(ordering, _)| PagesFrame { ordering, ..PagesFrame::default() }).collect();
        let step = |(ordering, caption): (Ordering, String)| Step {
            caption,
            counters: vec![Counter { label: "Pages read".into(), value: figures.scan_pages.of(ordering) }],
            ..Step::default()
        };
        let scene = Scene {
            title: format!("The conformance pages of {name}"),
            note: Some("The ordered layout is modelled. Page counts do not predict time.".into()),
            steps: steps.into_iter().map(step).collect(),
            ..Scene::default()
        };
        Self { pages: Some(Pages { grid: heatmap.grid.clone(), frames }), ..Self::of_scene(scene) }
    }

    /// Whether it is only words.
    pub fn is_card(&self) -> bool {
        self.scene.regions.is_empty() && self.pages.is_none()
    }

    /// Takes a step out, unless it is the only one.
    pub fn remove_step(&mut self, index: usize) {
        if self.scene.steps.len() > 1 && index < self.scene.steps.len() {
            self.scene.steps.remove(index);
            self.lines.remove(index);
            if let Some(pages) = &mut self.pages {
                pages.frames.remove(index);
            }
            // What was to glide may have started in the step that is gone.
            if let Some(next) = self.scene.steps.get_mut(index) {
                next.transfers.clear();
            }
        }
    }

    /// What is wrong with a slide that came from a file, if anything is.
    pub(crate) fn fault(&self) -> Option<String> {
        let mut scene = self.scene.clone();
        // A speaker may want no caption.
        scene.steps.iter_mut().for_each(|step| step.caption.push('.'));
        if let Err(faults) = swiftscope_stage::check_structure(&scene) {
            return faults.into_iter().next();
        }
        let steps = scene.steps.len();
        if self.lines.len() != steps || self.pages.as_ref().is_some_and(|pages| pages.frames.len() != steps) {
            return Some("its parts disagree on the number of steps".into());
        }
        let mut bands = self.pages.iter().flat_map(|pages| &pages.grid.bands);
        let is_broken = bands.any(|band| {
            let mut ends = band.flows.iter().map(|flow| flow.from.max(flow.to) as usize);
            band.after.len() != band.before.len() || ends.any(|page| page >= band.before.len())
        });
        is_broken.then(|| "its heatmap's pages do not add up".into())
    }
}

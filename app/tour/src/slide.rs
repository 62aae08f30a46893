//! All that it takes to show one stop or one pinned scene, without the binary.

use serde::{Deserialize, Serialize};
use swiftscope_model::{Counter, Heatmap, Ordering, Scene, Step, format};

/// The key of the step that introduces a stop, in which the source matters more than the stage.
pub const OPENING: &str = "opening";

/// A scene, with the source that goes with it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slide {
    /// Its heading.
    pub title: String,
    /// Its steps. One without regions or a heatmap is only words.
    pub scene: Scene,
    /// What stands beside the stage.
    pub source: Option<Source>,
    /// For each step, the line of the source to mark, from 0.
    pub lines: Vec<Option<usize>>,
    /// What only the speaker sees.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub notes: String,
}

/// Swift source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// Its heading.
    pub name: String,
    /// The code.
    pub text: String,
}

impl Slide {
    /// A scene on its own. It loses its controls and links, which only the binary could answer.
    pub fn of_scene(mut scene: Scene) -> Self {
        scene.controls.clear();
        scene.ignored.clear();
        // A slide is passed on, and the paths of a build are not for its audience.
        scene.steps.iter_mut().for_each(|step| step.source = None);
        for block in scene.steps.iter_mut().flat_map(|step| &mut step.blocks) {
            block.cells.iter_mut().for_each(|cell| cell.link = None);
        }
        Self { title: scene.title.clone(), lines: vec![None; scene.steps.len()], scene, ..Self::default() }
    }

    /// A scene with the text of the file at `path`, in which each step marks its own line.
    pub fn with_source(scene: Scene, path: &str, text: &str) -> Self {
        let line = |step: &Step| {
            (step.source.as_ref().filter(|line| line.file == path)?.line as usize).checked_sub(1)
        };
        let (lines, name) = (scene.steps.iter().map(line).collect(), path.rsplit('/').next().unwrap_or(path));
        Self { lines, source: Some(Source { name: name.into(), text: text.into() }), ..Self::of_scene(scene) }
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
        let step = |(ordering, caption): (Ordering, String)| Step {
            caption,
            panels: vec![heatmap.grid.panel(ordering)],
            counters: vec![Counter { label: "Pages read".into(), value: figures.scan_pages.of(ordering) }],
            ..Step::default()
        };
        let scene = Scene {
            title: format!("The conformance pages of {name}"),
            note: Some("The ordered layout is modelled. Page counts do not predict time.".into()),
            pages: Some(heatmap.grid.map()),
            steps: steps.into_iter().map(step).collect(),
            ..Scene::default()
        };
        Self::of_scene(scene)
    }

    /// Its text in a running order's file.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a slide is plain data")
    }

    /// Whether it is only words.
    pub fn is_card(&self) -> bool {
        self.scene.regions.is_empty() && self.scene.pages.is_none()
    }

    /// Takes a step out, unless it is the only one.
    pub fn remove_step(&mut self, index: usize) {
        if self.scene.steps.len() > 1 && index < self.scene.steps.len() {
            self.scene.steps.remove(index);
            self.lines.remove(index);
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
        (self.lines.len() != scene.steps.len()).then(|| "its parts disagree on the number of steps".into())
    }

    /// Whether a step shows the source alone.
    pub fn is_opening(&self, step: usize) -> bool {
        self.source.is_some() && self.scene.steps.get(step).is_some_and(|step| step.key == OPENING)
    }
}

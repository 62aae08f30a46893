//! Where the parts of a slide stand. It is the same in every step, so that nothing jumps.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use swiftscope_model::format;
use swiftscope_stage::{CHAR, FONT_SIZE, Point, Rect, Staging, Viewport, caption, length, whole_size};

use super::FilmOptions;
use super::excerpt::Excerpt;
use crate::Slide;

/// The height of a line, in sizes of its font.
pub const LEADING: f64 = 1.3;
/// The width of a monospaced character, likewise.
pub const MONO: f64 = CHAR / FONT_SIZE;
/// The size of a tally's label, beside that of its figure.
pub const LABEL: f64 = 0.72;
/// The size of the legend and the note, beside that of the caption.
pub const SMALL: f64 = 0.6;
/// How much larger source is than text on the stage, where its lines allow.
const SOURCE_LEAD: f64 = 1.2;
/// The fewest lines of source over the stage, and the most lines of output.
const FEW_LINES: usize = 3;
/// The most lines of source over the stage.
const MOST_LINES: usize = 6;

/// Monospaced lines in their place.
#[derive(Clone, Default)]
pub struct Pane {
    /// Its room.
    pub area: Rect,
    /// The size of its font.
    pub size: f64,
    /// The lines of the source that each step shows.
    pub windows: Vec<Range<usize>>,
}

/// All in pixels.
pub struct Composition {
    /// The size of a caption: 24 at 1280×720.
    pub em: f64,
    /// The room between the heading and the caption.
    pub body: Rect,
    /// The room of the title, and that of the tallies.
    pub title: Rect,
    pub tallies: Rect,
    /// The room of the legend or the note.
    pub foot: Rect,
    pub excerpt: Option<Excerpt>,
    /// The source with the stage, and alone.
    pub source: Pane,
    pub opening: Pane,
    pub console: Pane,
    /// The corner of the stage.
    pub stage: Point,
}

/// One way to share the body.
#[derive(Default)]
struct Split {
    source: Pane,
    console: Pane,
    stage: Rect,
}

/// What there is to place in the body.
struct Contents<'a> {
    em: f64,
    body: Rect,
    excerpt: &'a Excerpt,
    /// The characters and the lines of the output.
    output: (f64, f64),
}

impl Composition {
    /// The composition of a slide, and its scene in the room that is left.
    pub fn new(slide: &Slide, options: FilmOptions) -> (Self, Staging) {
        let ((width, height), scene) = (options.size, &slide.scene);
        // A phone is seen from near.
        let em = (24.0 * (width / 1280.0).min(height / 720.0)).max(14.0);
        let least = (em * 5.0 / 6.0).max(em.min(24.0));
        let margin = (1.2 * em).min(width / 30.0);
        let full = Rect { x: margin, y: 0.5 * em, width: width - 2.0 * margin, height: LEADING * em };
        let (title, tallies) = heading(slide, full, em);
        let captions = scene.steps.iter().filter(|_| options.caption);
        let lines = captions.map(|step| caption::lines(&step.caption, full.width / em, false).len()).max();
        // The right end of the foot is kept for the buttons of presenter mode.
        let foot_width = full.width - if full.width > 30.0 * em { 8.0 * em } else { 0.0 };
        let note =
            caption::lines(note(slide, options).unwrap_or_default(), foot_width / em / SMALL, false).len();
        let foot_height = (note.max(1) as f64 * SMALL * LEADING + 0.22) * em;
        let foot = Rect { y: height - foot_height, width: foot_width, height: foot_height, ..full };
        let top = title.bottom().max(tallies.bottom()) + 0.3 * em;
        let body =
            Rect { y: top, height: foot.y - top - (lines.unwrap_or(0) as f64 * LEADING + 0.3) * em, ..full };

        let excerpt = Excerpt::of(slide);
        let whole =
            scene.pages.as_ref().map_or_else(|| whole_size(scene, options.details), |_| (f64::MAX, f64::MAX));
        let none = Excerpt::default();
        let contents =
            Contents { em, body, excerpt: excerpt.as_ref().unwrap_or(&none), output: output_size(slide) };
        let Split { mut source, mut console, stage } = contents.best(whole, least);
        let most = if excerpt.is_some() { (source.size / SOURCE_LEAD).max(em) } else { 1.5 * em };
        // Air around the stage comes before larger text in it.
        let height = (whole.1 * em + 1.0).clamp(stage.height - 1.2 * em, stage.height).max(em);
        let viewport = Viewport {
            width: stage.width,
            height: Some(height),
            text: (least, most),
            details: options.details,
        };
        let staging = Staging::new(Arc::new(scene.clone()), viewport);

        // What room is left goes above and below.
        let first = staging.at(0.0);
        let bottom =
            (stage.y + first.height * first.scale).max(source.area.bottom()).max(console.area.bottom());
        let spare = (body.bottom() - bottom).max(0.0);
        let is_beside = stage.x > body.x;
        source.area.y += spare * if is_beside { 0.45 } else { 0.15 };
        console.area.y += spare * if is_beside { 0.45 } else { 0.15 };
        let (opening, stage) = (contents.alone(), Point { x: stage.x, y: stage.y + spare * 0.45 });
        (Self { em, body, title, tallies, foot, source, opening, console, stage, excerpt }, staging)
    }
}

/// What is modelled in a heatmap, which has no dashes to say so. A legend takes its room.
pub fn note(slide: &Slide, options: FilmOptions) -> Option<&str> {
    slide.scene.note.as_deref().filter(|_| slide.scene.pages.is_some() && !options.legend)
}

/// The tallies stand at the right of the title if both fit, and else under it.
fn heading(slide: &Slide, line: Rect, em: f64) -> (Rect, Rect) {
    let rows = caption::lines(&slide.title, line.width / em, true).len().max(1);
    let title = Rect { height: rows as f64 * line.height, ..line };
    let (mut most, mut tallies, mut tally_rows) = (HashMap::new(), 0.0, 1.0);
    for counter in slide.scene.steps.iter().flat_map(|step| &step.counters) {
        let most = most.entry(&counter.label).or_insert(0);
        *most = counter.value.max(*most);
    }
    for step in &slide.scene.steps {
        let widths =
            step.counters.iter().map(|it| tally_width(&it.label, &format::count(most[&it.label])) * em);
        let wrap = |(rows, used), width| {
            if used + width > line.width { (rows + 1.0, width) } else { (rows, used + width) }
        };
        tallies = widths.clone().sum::<f64>().max(tallies);
        tally_rows = widths.fold((1.0_f64, 0.0), wrap).0.max(tally_rows);
    }
    match tallies == 0.0 || caption::width(&slide.title, false, true) * em + tallies <= line.width {
        true => (title, Rect { x: line.right() - tallies, width: tallies, ..line }),
        false => (title, Rect { y: title.bottom(), height: tally_rows * line.height, ..line }),
    }
}

/// The room that a tally takes, in sizes of its figure.
pub fn tally_width(label: &str, figure: &str) -> f64 {
    caption::width(label, false, false) * LABEL + caption::width(figure, false, true) + 1.0
}

fn output_size(slide: &Slide) -> (f64, f64) {
    let outputs = || slide.scene.steps.iter().map(|step| step.output.lines());
    let longest = outputs().flatten().map(length).max().unwrap_or(0);
    (longest.clamp(8, 28) as f64, outputs().map(Iterator::count).max().unwrap_or(0).min(FEW_LINES) as f64)
}

impl Contents<'_> {
    /// The source stands beside the stage if that is as wide as it needs, and else over it, with the lines that it
    /// can spare. `whole` is the size of the stage, in sizes of its text.
    fn best(&self, whole: (f64, f64), least: f64) -> Split {
        let text = |split: &Split| {
            (split.stage.width / whole.0).min(split.stage.height / whole.1).min(1.15 * self.em)
        };
        let (mut above, lines) = (self.above(FEW_LINES), self.excerpt.range.len());
        let wanted = text(&above).max(least);
        for more in (FEW_LINES + 1..=lines.min(MOST_LINES)).map(|lines| self.above(lines)) {
            if (more.stage.height - 1.5 * self.em) / whole.1 >= wanted
                && more.source.size >= SOURCE_LEAD * self.em
            {
                above = more;
            }
        }
        let is_better = |beside: &Split| beside.stage.width / whole.0 >= wanted.min(self.em);
        [1.5, 1.35, 1.2, 1.1]
            .into_iter()
            .filter_map(|size| self.beside(size * self.em))
            .find(is_better)
            .unwrap_or(above)
    }

    /// `lines` of source from the body's corner, as large as `width` and `most` allow.
    fn source(&self, lines: usize, width: f64, most: f64) -> Pane {
        let windows = self.excerpt.windows(lines);
        let size = (width / (self.excerpt.longest(&windows) * MONO + 1.0)).clamp(0.8 * self.em, most);
        let height = windows.first().map_or(0, Range::len) as f64 * size * LEADING;
        Pane { area: Rect { width, height, ..self.body }, size, windows }
    }

    fn console(&self, x: f64, y: f64, width: f64) -> Pane {
        let height = if self.output.1 > 0.0 { (self.output.1 * LEADING + 0.4) * self.em } else { 0.0 };
        Pane { area: Rect { x, y, width, height }, size: self.em, windows: Vec::new() }
    }

    fn above(&self, lines: usize) -> Split {
        let (&Self { em, body, .. }, has_output) = (self, self.output.1 > 0.0);
        let aside =
            Some((self.output.0 * MONO + 1.5) * em).filter(|width| has_output && *width < 0.4 * body.width);
        let source = self.source(lines, body.width - aside.unwrap_or(0.0), 1.35 * em);
        let console = match aside {
            Some(width) => self.console(body.right() - width + 0.5 * em, body.y, width - 0.5 * em),
            None => self.console(body.x, source.area.bottom(), body.width),
        };
        let end = source.area.bottom().max(console.area.bottom());
        let y = if end > body.y { end + 0.45 * em } else { end };
        Split { source, console, stage: Rect { y, height: body.bottom() - y, ..body } }
    }

    fn beside(&self, size: f64) -> Option<Split> {
        let Self { em, body, excerpt, .. } = *self;
        let lines =
            ((body.height - self.console(0.0, 0.0, 0.0).area.height - 0.3 * em) / (size * LEADING)) as usize;
        let width = (excerpt.longest(&excerpt.windows(lines)) * MONO + 1.0).max(self.output.0 * MONO) * size;
        let source = self.source(lines, width, size);
        let console = self.console(body.x, source.area.bottom() + 0.3 * em, width);
        let stage = Rect { x: body.x + width + 0.8 * em, width: body.width - width - 0.8 * em, ..body };
        (!excerpt.range.is_empty() && stage.width > 14.0 * em).then_some(Split { source, console, stage })
    }

    fn alone(&self) -> Pane {
        let Self { em, body, excerpt, .. } = *self;
        let lines = excerpt.range.len().min((body.height / (1.5 * em * LEADING)) as usize).max(1);
        let mut pane = self.source(
            lines,
            body.width,
            (0.88 * body.height / lines as f64 / LEADING).clamp(em, 1.75 * em),
        );
        pane.area.y += (body.height - pane.area.height) * 0.45;
        pane
    }
}

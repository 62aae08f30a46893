//! From a stop's names to its slide, by asking the analyzer about the samples.

use swiftscope_model::*;

use crate::{Named, OPENING, Pane, Performance, Sample, Slide, Source, Stop, Subject, pages, panes, sources};

/// Answers questions about the samples.
pub trait Analyzer {
    /// The answer, or a sentence on why there is none.
    fn ask(&self, sample: Sample, request: Request) -> impl Future<Output = Result<Response, String>>;
}

/// A place in a sample.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// A row, or one of its scenes.
    Row(Link),
    /// A run.
    Run(RunStart),
}

/// The slide for `stop`, and the place in a sample where the reader can go on alone.
///
/// # Errors
/// If the analyzer fails, or if the samples lack something that the stop names.
pub async fn resolve(
    analyzer: &impl Analyzer,
    stop: &Stop,
) -> Result<(Slide, Option<(Sample, Destination)>), String> {
    let text = stop.source.map(|(file, _)| sources::text(file)).transpose()?.unwrap_or_default();
    let first_line = stop.source.map(|(_, words)| line_of(text, 0, words)).transpose()?;
    let line = |words: &str| line_of(text, first_line.unwrap_or(0), words);

    let mut place = None;
    let mut slide = match &stop.subject {
        Subject::Scene(play) => {
            let link = link_to(analyzer, play.of).await?.scene(play.scene);
            let (link, mut scene) = scene_with(analyzer, play.of.0, link, play.options).await?;
            place = Some((play.of.0, Destination::Row(link)));
            if let Some((first, last)) = play.between {
                let first = step_with(&scene, first, 0)?;
                let last = step_with(&scene, last, first)?;
                keep(&mut scene, first, last);
            }
            let mut lines = vec![first_line; scene.steps.len()];
            let mut from = 0;
            for (key, words) in play.cues {
                let at = step_with(&scene, key, from)?;
                lines[at..].fill(Some(line(words)?));
                from = at + 1;
            }
            Slide { lines, ..Slide::of_scene(scene) }
        }
        Subject::Run(performance) => {
            let Performance { function, arguments, grain, between, .. } = *performance;
            let arguments = arguments.iter().map(ToString::to_string).collect();
            let start = RunStart { image: 0, function: Some(function.into()), arguments };
            let request = Request::Run(RunRequest::Steps(start.clone(), grain, 0..MOST_RUN_STEPS));
            let Response::Steps(RunSteps { mut scene, .. }) = analyzer.ask(Sample::Lessons, request).await?
            else {
                return Err(unexpected());
            };
            place = Some((Sample::Lessons, Destination::Run(start)));
            let own = |step: &Step| {
                let source =
                    step.source.as_ref().filter(|it| Some(it.file_name()) == stop.source.map(|it| it.0));
                Some(source?.line as usize - 1)
            };
            if let Some((first, last)) = between {
                let (first, last) = (Some(line(first)?), Some(line(last)?));
                let first = scene.steps.iter().position(|step| own(step) == first);
                let last = scene.steps.iter().rposition(|step| own(step) == last);
                let (first, last) =
                    first.zip(last).ok_or_else(|| format!("`{function}` never runs those lines."))?;
                keep(&mut scene, first, last);
            }
            Slide { lines: scene.steps.iter().map(own).collect(), ..Slide::of_scene(scene) }
        }
        Subject::Panes(panes, beats) => {
            if let Some(Pane::Facts(of) | Pane::Table { of, .. }) = panes.first() {
                place = Some((of.0, Destination::Row(link_to(analyzer, *of).await?)));
            }
            let lines = beats
                .iter()
                .map(|beat| first_line.map(|_| line(beat.line)).transpose())
                .collect::<Result<_, _>>()?;
            let scene = Scene { title: stop.title.into(), ..panes::scene(analyzer, panes, beats).await? };
            Slide { lines, ..Slide::of_scene(scene) }
        }
        Subject::Ordering(sample) => pages::ordering(analyzer, *sample).await?,
        Subject::Lookup(scenario) => pages::lookup(analyzer, scenario).await?,
        Subject::Card(named) => {
            if let Some(named) = named {
                place = Some((named.0, Destination::Row(link_to(analyzer, *named).await?)));
            }
            Slide::default()
        }
    };
    slide.title = stop.title.into();
    slide.source = stop.source.map(|(name, _)| Source { name: name.into(), text: text.into() });
    open_with(&mut slide, stop.opening, first_line);
    Ok((slide, place))
}

/// Cuts a scene down to those steps and what lies between them.
fn keep(scene: &mut Scene, first: usize, last: usize) {
    scene.steps.truncate(last.max(first) + 1);
    scene.steps.drain(..first);
    scene.steps[0].transfers.clear();
    let blocks = || scene.steps.iter().flat_map(|step| &step.blocks);
    scene.regions.retain(|region| blocks().any(|block| block.region == region.id));
}

/// Puts a step in front that shows the first picture at rest.
fn open_with(slide: &mut Slide, caption: &str, line: Option<usize>) {
    let mut step = slide.scene.steps.first().cloned().unwrap_or_default();
    step.settle();
    slide.scene.steps.insert(0, Step { key: OPENING.into(), caption: caption.into(), ..step });
    slide.lines.insert(0, line);
}

/// The first step with that key, from the step `from` on.
fn step_with(scene: &Scene, key: &str, from: usize) -> Result<usize, String> {
    let found = (from..scene.steps.len()).find(|&at| scene.steps[at].key == key);
    found.ok_or_else(|| format!("“{}” has no further step `{key}`.", scene.title))
}

/// The line with `words` that is nearest to the line `near`.
fn line_of(text: &str, near: usize, words: &str) -> Result<usize, String> {
    let matching = text.lines().enumerate().filter(|(_, line)| line.contains(words)).map(|(index, _)| index);
    matching
        .min_by_key(|index| index.abs_diff(near))
        .ok_or_else(|| format!("No line of the source says `{words}`."))
}

pub(crate) fn unexpected() -> String {
    "The analyzer answered another question.".into()
}

pub(crate) async fn list(
    analyzer: &impl Analyzer,
    sample: Sample,
    kind: ListKind,
    selection: Selection,
) -> Result<Vec<Row>, String> {
    match analyzer.ask(sample, Request::List(ListQuery::top(200, vec![0], kind, selection))).await? {
        Response::List(page) => Ok(page.rows),
        _ => Err(unexpected()),
    }
}

async fn link_to(analyzer: &impl Analyzer, Named(sample, kind, title): Named) -> Result<Link, String> {
    let rows =
        list(analyzer, sample, kind, Selection { search: title.into(), ..Selection::default() }).await?;
    let row = rows.into_iter().find(|row| row.title == title);
    Ok(Link::to(0, kind, row.ok_or_else(|| format!("The sample has no `{title}`."))?.id))
}

pub(crate) async fn detail(analyzer: &impl Analyzer, named: Named) -> Result<Detail, String> {
    match analyzer.ask(named.0, Request::Detail(link_to(analyzer, named).await?.item)).await? {
        Response::Detail(detail) => Ok(detail),
        _ => Err(unexpected()),
    }
}

/// Sets one control after another, since each may change what the next one offers.
async fn scene_with(
    analyzer: &impl Analyzer,
    sample: Sample,
    mut link: Link,
    options: &[(OptionKey, &str)],
) -> Result<(Link, Scene), String> {
    let mut options = options.iter();
    loop {
        let Response::Scene(scene) = analyzer.ask(sample, Request::Scene(link.clone())).await? else {
            return Err(unexpected());
        };
        let Some((key, words)) = options.next() else { return Ok((link, scene)) };
        let controls = scene.controls.iter().filter(|control| control.key == *key);
        let choice =
            controls.flat_map(|control| &control.choices).find(|choice| choice.label.contains(words));
        let choice = choice.ok_or_else(|| format!("`{}` has no `{key}` called `{words}`.", scene.title))?;
        link = link.option(*key, &choice.key);
    }
}

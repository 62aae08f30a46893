//! A speaker's own slides, as a file that replays without the binary.

use std::borrow::Cow;
use std::fmt;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use serde::Deserialize;
use serde::de::IgnoredAny;
use swiftscope_model::{Ordering, PageGrid, PagePanel, Scene, format};

use crate::Slide;

const FORMAT: &str = "swiftscope-running-order";
const VERSION: u32 = 1;

/// Slides in the order of a talk.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RunningOrder {
    /// The slides.
    pub slides: Vec<Slide>,
}

/// A stored slide may have its heatmap beside its scene, and not in it.
#[derive(Deserialize)]
struct Beside {
    pages: Option<StoredPages>,
}

#[derive(Deserialize)]
struct StoredPages {
    grid: PageGrid,
    /// One for each step.
    frames: Vec<StoredFrame>,
}

#[derive(Deserialize)]
struct StoredFrame {
    ordering: Ordering,
    lit: Option<Vec<u64>>,
    ringed: Vec<u64>,
}

impl StoredPages {
    fn move_into(self, scene: &mut Scene) -> Option<()> {
        (self.frames.len() == scene.steps.len()).then_some(())?;
        for (step, StoredFrame { ordering, lit, ringed }) in scene.steps.iter_mut().zip(self.frames) {
            step.panels = vec![PagePanel { lit, ringed, ..self.grid.panel(ordering) }];
        }
        scene.pages = Some(self.grid.map());
        Some(())
    }
}

/// Why a file is no usable running order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OrderError {
    /// It is something else, or it is cut short.
    Foreign,
    /// It is of a version that this Swiftscope does not read.
    Version(u32),
    /// It says that it is one, but this is wrong with it.
    Damaged(String),
}

impl fmt::Display for OrderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Foreign => {
                f.write_str("This is not a whole running order. Choose a file saved from this screen.")
            }
            Self::Version(version) => {
                write!(
                    f,
                    "This running order has version {version}, and this Swiftscope reads version {VERSION}."
                )
            }
            Self::Damaged(fault) => {
                write!(f, "This running order is damaged: {}.", format::shorten(fault, 200))
            }
        }
    }
}

impl std::error::Error for OrderError {}

impl RunningOrder {
    /// The file's text.
    pub fn to_json(&self) -> String {
        let slides: Vec<_> = self.slides.iter().map(Slide::to_json).collect();
        Self::pieces(slides.iter().map(String::as_str)).collect()
    }

    /// The text of a file, piece by piece. It holds these slides, each as [`Slide::to_json`] gives it.
    pub fn pieces<'a>(slides: impl Iterator<Item = &'a str>) -> impl Iterator<Item = Cow<'a, str>> {
        let head = format!(r#"{{"format":"{FORMAT}","version":{VERSION},"slides":["#);
        let slides = slides.enumerate().flat_map(|(index, slide)| [if index > 0 { "," } else { "" }, slide]);
        [Cow::Owned(head)].into_iter().chain(slides.chain(["]}"]).map(Cow::Borrowed))
    }

    /// Reads a file's text at once. See [`RunningOrder::read`].
    ///
    /// # Errors
    /// As that.
    pub fn from_json(text: &str) -> Result<Self, OrderError> {
        let Poll::Ready(read) =
            pin!(Self::read(text, async || ())).poll(&mut Context::from_waker(Waker::noop()))
        else {
            unreachable!("nothing in it waits")
        };
        read
    }

    /// Reads a file's text, with a `pause` after each slide.
    ///
    /// # Errors
    /// If it is not a running order of this version whose every slide can be shown.
    pub async fn read(text: &str, pause: impl AsyncFn()) -> Result<Self, OrderError> {
        let (version, texts) = split(text, &pause).await.ok_or(OrderError::Foreign)?;
        if version != VERSION {
            return Err(OrderError::Version(version));
        }
        let mut slides = Vec::new();
        for (number, text) in (1..).zip(texts) {
            slides
                .push(slide(text).map_err(|fault| OrderError::Damaged(format!("slide {number}: {fault}")))?);
            pause().await;
        }
        Ok(Self { slides })
    }
}

fn slide(text: &str) -> Result<Slide, String> {
    let mut slide: Slide = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let beside: Beside = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if let Some(pages) = beside.pages {
        pages.move_into(&mut slide.scene).ok_or("its heatmap has other steps")?;
    }
    slide.fault().map_or(Ok(slide), Err)
}

/// A file's version and the text of each slide. Serde would take the whole array in one go.
async fn split<'a>(text: &'a str, pause: &impl AsyncFn()) -> Option<(u32, Vec<&'a str>)> {
    let (mut rest, mut format, mut version, mut slides) = (Rest(text), String::new(), None, None);
    rest.skip('{').then_some(())?;
    while !rest.skip('}') {
        let key: String = serde_json::from_str(rest.value()?).ok()?;
        rest.skip(':').then_some(())?;
        match key.as_str() {
            "format" => format = serde_json::from_str(rest.value()?).ok()?,
            "version" => version = serde_json::from_str(rest.value()?).ok(),
            "slides" if rest.skip('[') => {
                let slides = slides.insert(Vec::new());
                while !rest.skip(']') {
                    slides.push(rest.value()?);
                    pause().await;
                }
                rest.skip(',');
            }
            _ => _ = rest.value()?,
        }
    }
    let (version, is_whole) = (version?, format == FORMAT && rest.0.trim().is_empty());
    Some((version, slides.or_else(|| (version != VERSION).then(Vec::new))?)).filter(|_| is_whole)
}

/// JSON that is still to be read.
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    fn skip(&mut self, mark: char) -> bool {
        self.0.trim_start().strip_prefix(mark).map(|rest| self.0 = rest).is_some()
    }

    /// The next value's text. A comma after that is passed over.
    fn value(&mut self) -> Option<&'a str> {
        let mut values = serde_json::Deserializer::from_str(self.0).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let (value, rest) = self.0.split_at(values.byte_offset());
        self.0 = rest;
        self.skip(',');
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use swiftscope_model::Step;

    use super::*;

    fn order() -> RunningOrder {
        let scene = Scene { title: "Größe".into(), steps: vec![Step::default(); 2], ..Scene::default() };
        RunningOrder { slides: vec![Slide::of_scene(scene)] }
    }

    #[test]
    fn a_file_reads_back_the_same() {
        assert_eq!(RunningOrder::from_json(&order().to_json()), Ok(order()));
        // With its keys sorted, and the line ends of Windows.
        let value: serde_json::Value = serde_json::from_str(&order().to_json()).unwrap();
        assert_eq!(RunningOrder::from_json(&format!("{value:#}\n").replace('\n', "\r\n")), Ok(order()));
    }

    #[test]
    fn a_heatmap_that_is_stored_beside_its_scene_opens_whole() {
        let pages = r#""pages":{"grid":{"figures":{"page_size":4096,"conformances":3,"descriptor_bytes":48,
            "descriptor_pages":{"before":2,"after":1},"scan_pages":{"before":3,"after":2,"after_with_slots":2}},
            "bands":[{"kind":"descriptors","section":"__const","first_page":7,"before":[1,2],"after":[3,0],
            "flows":[{"from":1,"to":0,"count":2}]}]},"frames":[{"ordering":"before","lit":[8],"ringed":[8]},
            {"ordering":"descriptors","lit":null,"ringed":[]}]},"lines""#;
        let stored = order().to_json().replace("\"lines\"", pages);
        let scene = RunningOrder::from_json(&stored).unwrap().slides.remove(0).scene;
        let band = &scene.pages.unwrap().bands[0];
        assert_eq!((band.first_page, &band.before[..], &band.after[..]), (7, &[1, 2][..], &[3, 0][..]));
        assert_eq!(
            scene.steps[0].panels,
            [PagePanel { lit: Some(vec![8]), ringed: vec![8], ..PagePanel::default() }]
        );
        assert_eq!(scene.steps[1].panels, [PagePanel { packed: vec![0], ..PagePanel::default() }]);
        let error = RunningOrder::from_json(&stored.replace("[3,0]", "[3]")).unwrap_err();
        assert_eq!(error, OrderError::Damaged("slide 1: its heatmap's pages do not add up".into()));
    }

    #[test]
    fn each_kind_of_bad_file_is_told_apart() {
        let json = order().to_json();
        let error = |text: &str| RunningOrder::from_json(text).unwrap_err();
        assert_eq!(error(&json[..json.len() - 9]), OrderError::Foreign);
        assert_eq!(error(&json.replace(FORMAT, "report")), OrderError::Foreign);
        assert_eq!(error(&json.replace("\"version\":1", "\"version\":2")), OrderError::Version(2));
        assert!(error(&json.replace("\"steps\"", "\"stops\"")).to_string().contains("missing field `steps`"));
        assert_eq!(
            error(&json.replace("[null,null]", "[null]")),
            OrderError::Damaged("slide 1: its parts disagree on the number of steps".into())
        );
    }
}

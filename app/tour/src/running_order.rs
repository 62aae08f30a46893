//! A speaker's own slides, as a file that replays without the binary.

use std::fmt;

use serde::{Deserialize, Serialize};
use swiftscope_model::format;

use crate::Slide;

const FORMAT: &str = "swiftscope-running-order";
const VERSION: u32 = 1;

/// Slides in the order of a talk.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RunningOrder {
    /// The slides.
    pub slides: Vec<Slide>,
}

#[derive(Serialize, Deserialize)]
struct File<Slides> {
    format: String,
    version: u32,
    slides: Slides,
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
        let file = File { format: FORMAT.into(), version: VERSION, slides: &self.slides };
        serde_json::to_string(&file).expect("slides are plain data")
    }

    /// Reads a file's text.
    ///
    /// # Errors
    /// If it is not a running order of this version whose every slide can be shown.
    pub fn from_json(text: &str) -> Result<Self, OrderError> {
        let head: File<serde::de::IgnoredAny> =
            serde_json::from_str(text).map_err(|_| OrderError::Foreign)?;
        if head.format != FORMAT {
            return Err(OrderError::Foreign);
        }
        if head.version != VERSION {
            return Err(OrderError::Version(head.version));
        }
        let File::<Vec<Slide>> { slides, .. } =
            serde_json::from_str(text).map_err(|error| OrderError::Damaged(error.to_string()))?;
        match slides.iter().enumerate().find_map(|(index, slide)| Some((index + 1, slide.fault()?))) {
            Some((number, fault)) => Err(OrderError::Damaged(format!("slide {number}: {fault}"))),
            None => Ok(Self { slides }),
        }
    }
}

#[cfg(test)]
mod tests {
    use swiftscope_model::{Scene, Step};

    use super::*;

    fn order() -> RunningOrder {
        let scene = Scene { title: "Größe".into(), steps: vec![Step::default(); 2], ..Scene::default() };
        RunningOrder { slides: vec![Slide::of_scene(scene)] }
    }

    #[test]
    fn a_file_reads_back_the_same() {
        assert_eq!(RunningOrder::from_json(&order().to_json()), Ok(order()));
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

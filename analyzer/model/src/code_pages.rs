//! The pages of the code that ran, as linked and once an order file has packed it.

use serde::{Deserialize, Serialize};

use crate::format::{count, counted};
use crate::{Figure, Known};

/// The pages that some functions lie on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodePages {
    /// As linked.
    pub before: u64,
    /// Predicted, once an order file lists them.
    pub after: u64,
    /// How many functions they are.
    pub functions: u64,
    /// Their size.
    pub bytes: u64,
    /// How they are known to have run.
    pub completeness: Completeness,
    /// How complete they are, and how far to trust the prediction. Text between backticks is code.
    pub notes: Vec<String>,
}

/// Where a list of functions that ran comes from, and what it may lack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Completeness {
    /// Those that a list of symbols names.
    pub listed: u64,
    /// The names in that list that are no function of the image.
    pub unmatched: u64,
    /// The others that a sample holds.
    pub sampled: u64,
    /// How many of those only one sample holds.
    pub seen_once: u64,
    /// Those that are added because they are certain to be called, by those or by the loader.
    pub certain: u64,
    /// Those that are left out, though one of the sampled or the added may call them directly.
    pub possible: u64,
    /// Those that ran and have no name that an order file could list.
    pub unnamed: u64,
}

impl CodePages {
    /// The figures in a sentence.
    pub fn summary(&self) -> String {
        format!(
            "{} ran, on {}. Ordered, that code is predicted to lie on {}.",
            counted(self.functions, "function"),
            counted(self.before, "page"),
            counted(self.after, "page")
        )
    }
}

/// The pages of the functions that an order file names, in the build that was linked with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeRelink {
    /// Measured in the old build, if its binary and names are at hand.
    pub before: Option<u64>,
    /// Predicted from the old build.
    pub predicted: Option<u64>,
    /// Measured in the new build.
    pub measured: u64,
    /// What that means, in a sentence or two.
    pub summary: String,
}

impl CodeRelink {
    /// The figures that there are, each after its label.
    pub fn figures(&self) -> impl Iterator<Item = (&'static str, Figure)> + use<> {
        let figures = [
            ("Measured before", self.before, Known::Read),
            ("Predicted", self.predicted, Known::Modelled),
            ("Measured now", Some(self.measured), Known::Read),
        ];
        figures.into_iter().filter_map(|(label, pages, known)| Some((label, Figure::count(pages?, known))))
    }

    /// From the pages of those functions in each build.
    pub fn new(old: Option<&CodePages>, new: &CodePages) -> Self {
        let measured = new.before;
        let outcome = match old {
            None => ". To hold that against a prediction, give the old binary with its names.".into(),
            Some(old) if measured == old.after => ", as predicted.".into(),
            Some(old) => {
                let doubt = if old.functions != new.functions {
                    " The functions changed too, and the prediction was for the old ones."
                } else if measured >= old.before && old.after < old.before {
                    " Nothing was gained: check that the linker was given the order file."
                } else {
                    ""
                };
                let way = if measured < old.after { "fewer" } else { "more" };
                format!(", {} {way} than predicted.{doubt}", count(measured.abs_diff(old.after)))
            }
        };
        let summary =
            format!("The code that the order file names now lies on {}{outcome}", counted(measured, "page"));
        Self { before: old.map(|old| old.before), predicted: old.map(|old| old.after), measured, summary }
    }
}

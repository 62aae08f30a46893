//! What in an app is worth someone's time, and what could not be looked at.

use serde::{Deserialize, Serialize};

use crate::{Figure, Hotspots, Hue, ImageId, Link, SourceLine};

/// What a user of the app might suffer from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Symptom {
    Launch,
    StackOverflow,
    Memory,
    Copying,
    SlowCode,
}

impl Symptom {
    /// Every symptom, in the order in which they are shown.
    pub const ALL: [Self; 5] =
        [Self::Launch, Self::StackOverflow, Self::Memory, Self::Copying, Self::SlowCode];

    /// Its heading.
    pub fn title(self) -> &'static str {
        match self {
            Self::Launch => "Launch",
            Self::StackOverflow => "Stack overflow",
            Self::Memory => "Memory",
            Self::Copying => "Copying",
            Self::SlowCode => "Slow code",
        }
    }

    /// What its findings leave out.
    pub fn blind_spots(self) -> &'static str {
        match self {
            Self::Launch => {
                "These are pages and counts in the app's own images. Time is for a profile to say."
            }
            Self::StackOverflow => {
                "Recursion through a table or a closure is left out. `swiftscope stack` lists that too."
            }
            Self::Memory => {
                "These are the sizes of single values. How many are alive is up to the running app."
            }
            Self::Copying => "These are the costs of single copies. The optimizer removes many of them.",
            Self::SlowCode => "These are sites in loops. How often a loop runs is up to its input.",
        }
    }
}

/// What is said of findings whose code is in no stack of the profile.
pub const NEVER_SAMPLED: &str = "Never sampled in this profile";

/// What must be said of findings in a debug build.
pub const DEBUG_BUILD: &str =
    "This is a debug build, whose frames and contexts are larger than those that ship.";

/// The analyses that findings come from, the quickest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum FindingsPart {
    Conformances,
    Types,
    Code,
}

impl FindingsPart {
    /// All of them, in the order in which to ask.
    pub const ALL: [Self; 3] = [Self::Conformances, Self::Types, Self::Code];
}

/// How much a finding deserves attention, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Priority {
    /// The binary or its profile is reason enough to act.
    High,
    /// Large enough to look for in a profile.
    Medium,
    /// Of use only if a profile already points there.
    Low,
}

impl Priority {
    /// What the reader sees.
    pub fn label(self) -> &'static str {
        match self {
            Self::High => "Worth doing",
            Self::Medium => "Worth a look",
            Self::Low => "Minor",
        }
    }
}

/// One cause of a symptom. In its sentences, text between backticks is code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// Which cause, such as `large_frames`.
    pub kind: String,
    /// What it leads to.
    pub symptom: Symptom,
    /// How much it deserves attention.
    pub priority: Priority,
    /// What was found, in a line.
    pub title: String,
    /// Its one number.
    pub figure: Figure,
    /// What the number is, such as `largest frame`.
    pub figure_label: String,
    /// With a profile, the samples of its first item, unless it is about types or pages.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub samples: Option<u64>,
    /// The module that has the most to do with it.
    pub module: Option<String>,
    /// Why it matters.
    pub evidence: String,
    /// What to do.
    pub advice: String,
    /// The scene that shows it, while the binary is open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
    /// Its first item, drawn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diagram: Option<Diagram>,
    /// What it is about, the largest first.
    pub items: Vec<FindingItem>,
    /// How many smaller items were left out.
    pub omitted: usize,
}

/// A module, type or function that a [`Finding`] is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FindingItem {
    /// Its name.
    pub name: String,
    /// Its module, if it has one and that is known.
    pub module: Option<String>,
    /// Its image, where the findings are of several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// Its line, or that of its first site, while a binary with DWARF is open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceLine>,
    /// What it is ranked by.
    pub figure: Figure,
    /// A few more words.
    pub note: Option<String>,
    /// Its scene, while the binary is open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
}

impl FindingItem {
    /// Its line if that is known, or else its module; and its image. What only repeats a name is left out.
    pub fn whereabouts(&self) -> String {
        let is_news = |image: &&String| image.split('.').next() != self.module.as_deref();
        let within = self.source.as_ref().map(ToString::to_string).or_else(|| self.module.clone());
        let places = within.iter().chain(self.image.iter().filter(is_news)).map(String::as_str);
        places.filter(|place| *place != self.name).collect::<Vec<_>>().join(" in ")
    }
}

/// What a finding is about, as cells that can be counted. Its rows share one scale.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagram {
    /// What one cell stands for, such as `8 B`.
    pub cell: String,
    /// The thing as it is, and perhaps what it is held against.
    pub rows: Vec<DiagramRow>,
}

/// One thing in a [`Diagram`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiagramRow {
    /// Its name.
    pub label: String,
    /// How much it is in all, in words.
    pub amount: String,
    /// Its parts.
    pub runs: Vec<CellRun>,
}

/// Cells of one kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CellRun {
    /// How many.
    pub cells: u8,
    /// Their colour.
    pub hue: Hue,
    /// What the legend calls them.
    pub label: String,
}

/// Which findings to work out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FindingsQuery {
    /// The images whose findings are ranked together: those of a process, or one.
    pub images: Vec<ImageId>,
    /// The modules to keep; all, if empty. What is of unknown module is always kept.
    pub modules: Vec<String>,
    /// The last of the analyses to run. Only the very last gives all the gaps.
    pub through: FindingsPart,
    /// How many items each finding keeps; all, if none.
    pub most_items: Option<usize>,
}

impl FindingsQuery {
    /// Every item of every finding in those images.
    pub fn new(images: Vec<ImageId>, modules: Vec<String>) -> Self {
        Self { images, modules, through: FindingsPart::Code, most_items: None }
    }
}

/// Something that findings could hide in, because it was not read or has no known size.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    /// The symptoms that it bears on.
    pub symptoms: Vec<Symptom>,
    /// What it is, such as `3 frames that grow at run time`. Text between backticks is code.
    pub what: String,
    /// Whether it could not be read at all, and not just sized.
    pub is_unread: bool,
}

/// The answer to a [`FindingsQuery`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    /// The one most worth doing first.
    pub ranked: Vec<Finding>,
    /// With a profile, the others: none of their code is in any of its stacks.
    pub unsampled: Vec<Finding>,
    /// The profile that they are ranked by.
    pub profile: Option<Hotspots>,
    /// While there are any, an absence of findings is no verdict.
    pub gaps: Vec<Gap>,
    /// The pages that a conformance scan of all the images touches.
    pub scan_pages: u64,
    /// Those of the query's modules that the images have nothing of.
    pub absent_modules: Vec<String>,
}

impl Findings {
    /// Every one, in order.
    pub fn all(&self) -> impl Iterator<Item = &Finding> {
        self.ranked.iter().chain(&self.unsampled)
    }

    /// The few that are shown in full, and the rest. Minor ones lead only where there are no others.
    pub fn split(&self) -> (&[Finding], &[Finding]) {
        const MOST_LEADING: usize = 3;
        let notable = self.ranked.iter().take_while(|finding| finding.priority != Priority::Low).count();
        self.ranked.split_at(if notable > 0 { notable } else { self.ranked.len() }.min(MOST_LEADING))
    }

    /// What to say first, if the findings do not speak for themselves.
    pub fn outlook(&self) -> Option<&'static str> {
        match (self.ranked.first().map(|finding| finding.priority), self.gaps.is_empty()) {
            (None, _) if self.profile.is_some() => Some("Nothing was found in the code that has samples."),
            (Some(_), _) if self.profile.is_some() => None,
            (None, true) => Some("Nothing here is worth doing."),
            (None, false) => Some("Nothing was found in the part that could be judged."),
            (Some(Priority::Low), _) => {
                Some("What was found is minor. It matters only if a profile points here.")
            }
            (Some(_), _) => None,
        }
    }
}

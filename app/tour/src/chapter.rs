//! What a chapter is written in. It names things, and states no figure: those come from the binary.

use swiftscope_model::{Chip, Grain, ListKind, OptionKey, SceneKey, Sort};

/// A few stops on one topic.
pub struct Chapter {
    /// What links call it.
    pub key: &'static str,
    /// What the reader sees.
    pub title: &'static str,
    /// In order. The last is a [`Subject::Card`] with one thing to try.
    pub stops: &'static [Stop],
}

/// One slide of the tour.
pub struct Stop {
    /// What links call it, within its chapter.
    pub key: &'static str,
    /// What the reader sees.
    pub title: &'static str,
    /// The idea, said over the source before anything moves.
    pub opening: &'static str,
    /// The file of a sample to show, and some text on the line to mark first.
    pub source: Option<(&'static str, &'static str)>,
    /// What the stage shows.
    pub subject: Subject,
}

/// An app that comes with the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sample {
    /// The teaching app at `-Onone`.
    Debug,
    /// The teaching app at `-O`.
    Release,
    /// The short programs that are run, at `-Onone`.
    Lessons,
    /// The generated app with thousands of conformances.
    Large,
    /// A saved report of SwiftLint, which has its heatmap but no lists.
    SwiftLint,
}

impl Sample {
    /// What links call it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Debug => "teaching-debug",
            Self::Release => "teaching-release",
            Self::Lessons => "lessons-debug",
            Self::Large => "large",
            Self::SwiftLint => "swiftlint",
        }
    }

    /// What a heading calls it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Debug | Self::Lessons => "-Onone",
            Self::Release => "-O",
            Self::Large => "Bazaar",
            Self::SwiftLint => "SwiftLint",
        }
    }
}

/// A row of a sample's list, by its title.
#[derive(Clone, Copy)]
pub struct Named(pub Sample, pub ListKind, pub &'static str);

/// A list, the column to rank it by, and the filters to apply.
#[derive(Clone, Copy)]
pub struct Ranked(pub ListKind, pub Option<&'static Sort>, pub &'static [Chip]);

/// What a stop shows.
pub enum Subject {
    /// One of the analyzer's scenes.
    Scene(Play),
    /// A real run of a function of the lessons.
    Run(Performance),
    /// Lists side by side, and a walk through their rows.
    Panes(&'static [Pane], &'static [Beat]),
    /// A sample's heatmap, as it is and then ordered.
    Ordering(Sample),
    /// A cast in the large sample, in the [`Scenario`](swiftscope_model::Scenario) with this key.
    Lookup(&'static str),
    /// Only the opening's words, and where in the samples they send the reader.
    Card(Option<Named>),
}

/// One of the analyzer's scenes, and how it is tied to the source.
pub struct Play {
    /// Whose scene it is.
    pub of: Named,
    /// Its key.
    pub scene: SceneKey,
    /// Each control to set, with some text of the label of its choice.
    pub options: &'static [(OptionKey, &'static str)],
    /// The keys of the first and the last step to show, if not all.
    pub between: Option<(&'static str, &'static str)>,
    /// Step keys in the order in which they come, each with some text on the line to mark from then on.
    pub cues: &'static [(&'static str, &'static str)],
    /// Where to look for a good example in another app.
    pub like: Ranked,
}

impl Play {
    /// All of a scene as it first comes, with examples from the top of its list.
    pub const fn whole(of: Named, scene: SceneKey) -> Self {
        Self { of, scene, options: &[], between: None, cues: &[], like: Ranked(of.1, None, &[]) }
    }
}

/// A run, and the stretch of it to show.
pub struct Performance {
    /// The function to start at.
    pub function: &'static str,
    /// Its arguments.
    pub arguments: &'static [&'static str],
    /// How far a step goes.
    pub grain: Grain,
    /// Some text on the lines of the first and of the last step to show, if not all.
    pub between: Option<(&'static str, &'static str)>,
    /// The scene that shows the same of an app that cannot be run, and where to look for a row that has it.
    pub like: (SceneKey, Ranked),
}

impl Performance {
    /// All of a function that takes no arguments, by line.
    pub const fn whole(function: &'static str, scene: SceneKey, like: Ranked) -> Self {
        Self { function, arguments: &[], grain: Grain::Line, between: None, like: (scene, like) }
    }
}

/// A list on the stage.
pub enum Pane {
    /// A heading, and the path of one of the compiler's outputs among the teaching app's sources.
    Listing(&'static str, &'static str),
    /// An item's headline figures.
    Facts(Named),
    /// Two columns of one of an item's tables.
    Table {
        /// Whose table it is.
        of: Named,
        /// Its title.
        title: &'static str,
        /// The columns' headings.
        columns: [&'static str; 2],
        /// A row is left out unless its first column has this text.
        only: &'static str,
    },
    /// The titles that some searches of a list find.
    Found(Sample, ListKind, &'static [&'static str]),
}

impl Pane {
    /// The calls that a function makes, and the kind of each.
    pub const fn calls(of: Named) -> Self {
        Self::Table { of, title: "Call sites", columns: ["Target", "Kind"], only: "" }
    }

    /// A type's methods without its accessors, and how each can be reached.
    pub const fn methods(of: Named) -> Self {
        Self::Table { of, title: "Methods", columns: ["Method", "Reached by"], only: "(" }
    }
}

/// One step of a walk through [`Pane`]s.
pub struct Beat {
    /// Every row that contains one of these texts is active.
    pub rows: &'static [&'static str],
    /// Some text on the source line to mark, if the stop has a source.
    pub line: &'static str,
    /// The caption.
    pub say: &'static str,
}

/// A work that the tour draws on.
pub struct Credit {
    /// Its title.
    pub title: &'static str,
    /// Whose it is.
    pub by: &'static str,
}

//! Stepping through a run of the app's own code.

use std::ops::{AddAssign, Range};

use serde::{Deserialize, Serialize};

use crate::{ImageId, Scene, SourceLine};

/// The most steps that one request draws, and so the longest stretch that can be pinned.
pub const MOST_RUN_STEPS: usize = 120;

/// Where a run begins. A run is deterministic, so this also names it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunStart {
    /// The image to start in.
    pub image: ImageId,
    /// An address, a symbol or words of a name; the entry point, if none.
    pub function: Option<String>,
    /// Its arguments, as Swift literals.
    pub arguments: Vec<String>,
}

/// How far one step goes. Each grain has all the steps of the one before it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Grain {
    /// To the end of a line, a call or a return.
    #[default]
    Line,
    /// Also to each allocation, retain, release, copy and cast.
    Event,
    /// One instruction, or one call of the library.
    Instruction,
}

/// Where to go from a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// The next step that is in no deeper call.
    Over,
    /// The next step in the caller.
    Out,
    /// The next step that allocates.
    Allocation,
    /// The next step that calls through a table or a closure.
    DynamicCall,
    /// The next step that frees an object.
    Free,
    /// The same moment, at another grain.
    Grain(Grain),
}

/// A question about a run. Each variant names the [`Response`](crate::Response) that answers it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunRequest {
    /// Where else it could start, among the functions with these words: `Starts`.
    Starts(RunStart, String),
    /// Runs to the end: `Run`.
    Summary(RunStart),
    /// Those steps, or as many of them as there are: `Steps`.
    Steps(RunStart, Grain, Range<usize>),
    /// The step that a goal leads to, if there is one: `Step`.
    Seek {
        /// The run.
        start: RunStart,
        /// What the steps are counted in.
        grain: Grain,
        /// The step to go from.
        from: usize,
        /// Where to.
        goal: Goal,
        /// Whether to look before that step, and not after it.
        backwards: bool,
    },
}

impl RunRequest {
    /// The run that it is about.
    pub fn start(&self) -> &RunStart {
        let (Self::Starts(start, _)
        | Self::Summary(start)
        | Self::Steps(start, ..)
        | Self::Seek { start, .. }) = self;
        start
    }
}

/// A stretch of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunSteps {
    /// What its steps are counted in.
    pub grain: Grain,
    /// How many come before it.
    pub first: usize,
    /// Its pictures.
    pub scene: Scene,
}

/// The places at which a run can start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Starts {
    /// Whether the image is a program.
    pub has_entry_point: bool,
    /// The function that was named, if it can be run.
    pub chosen: Option<Runnable>,
    /// The first few functions whose arguments can be typed.
    pub functions: Vec<Runnable>,
    /// Whether there are more.
    pub has_more: bool,
}

/// A function whose arguments can be typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Runnable {
    /// What a [`RunStart`] calls it.
    pub key: String,
    /// As source would write it.
    pub name: String,
    /// In order.
    pub parameters: Vec<Parameter>,
}

/// A parameter whose argument can be typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    /// Its label, or `_`.
    pub label: String,
    /// Its type.
    pub type_name: String,
    /// An argument that it takes.
    pub example: String,
}

/// What a stretch of a run costs. What the library does within one call is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// Blocks taken from the heap, those that the library hands back included.
    pub allocations: u64,
    /// Strong retains.
    pub retains: u64,
    /// Values copied by a value witness or an outlined copy.
    pub copies: u64,
    /// Calls through a vtable, a witness table or a closure, and messages.
    pub dynamic_calls: u64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, more: Self) {
        self.allocations += more.allocations;
        self.retains += more.retains;
        self.copies += more.copies;
        self.dynamic_calls += more.dynamic_calls;
    }
}

impl Tally {
    /// Each figure, after what the reader calls it.
    pub fn labelled(self) -> [(&'static str, u64); 4] {
        [
            ("Allocations", self.allocations),
            ("Retains", self.retains),
            ("Copies", self.copies),
            ("Dynamic calls", self.dynamic_calls),
        ]
    }
}

/// A whole run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunSummary {
    /// How many steps it has at each [`Grain`].
    pub steps: [usize; 3],
    /// Why it did not finish, if it did not.
    pub failure: Option<String>,
    /// How many instructions the steps and the tallies cover, if the run is longer still.
    pub counted_instructions: Option<u64>,
    /// What it cost.
    pub tally: Tally,
    /// The same for each line that cost anything, in order.
    pub lines: Vec<(SourceLine, Tally)>,
    /// Whether DWARF gives it lines and variables.
    pub has_lines: bool,
}

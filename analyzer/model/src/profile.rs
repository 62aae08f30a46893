//! A profile that is laid over the app, and what Swift's mechanisms cost in it.

use serde::{Deserialize, Serialize};

use crate::{Hue, Link, SourceLine, format};

/// The command that turns a recording of Instruments into a file that is read here.
pub const EXPORT_COMMAND: &str = "xcrun xctrace export --input App.trace --output profile.xml \
    --xpath '/trace-toc/run[@number=\"1\"]/data/table[@schema=\"time-profile\"]'";

/// Something that Swift's runtime does for a program.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs)]
pub enum Mechanism {
    RetainRelease,
    Allocation,
    Casts,
    ConformanceLookup,
    Metadata,
    Copies,
    Exclusivity,
    Messages,
}

impl Mechanism {
    /// Its heading.
    pub fn title(self) -> &'static str {
        match self {
            Self::RetainRelease => "Retain and release",
            Self::Allocation => "Allocation",
            Self::Casts => "Casts",
            Self::ConformanceLookup => "Conformance lookup",
            Self::Metadata => "Metadata",
            Self::Copies => "Copies",
            Self::Exclusivity => "Exclusivity checks",
            Self::Messages => "Message sends",
        }
    }

    /// The colour that its sites have on the lines of a function.
    pub fn hue(self) -> Hue {
        match self {
            Self::RetainRelease => Hue::Reference,
            Self::Allocation | Self::Copies => Hue::Value,
            Self::Casts | Self::ConformanceLookup | Self::Metadata => Hue::Metadata,
            Self::Exclusivity => Hue::Linkage,
            Self::Messages => Hue::Code,
        }
    }

    /// What makes it cost less. Text between backticks is code.
    fn advice(self) -> &'static str {
        match self {
            Self::RetainRelease => {
                "Hold the reference outside the loop, pass it `borrowing`, or put fewer references in the value."
            }
            Self::Allocation => {
                "Make the object once outside the loop, reserve capacity, or use a struct or a generic in its place."
            }
            Self::Casts => "Cast once outside the loop, or replace the cast with an enum or a requirement.",
            Self::ConformanceLookup => {
                "Replace the cast to a protocol with a requirement or a generic constraint, or keep its answer."
            }
            Self::Metadata => {
                "Let the optimizer specialize the generic code: keep it in one module, or mark it `@inlinable`."
            }
            Self::Copies => "Pass the value `borrowing` or `inout`, make it smaller, or specialize the code.",
            Self::Exclusivity => {
                "Work on a local copy of the property or global, and store it once after the loop."
            }
            Self::Messages => "Read the property once outside the loop, or drop `@objc dynamic`.",
        }
    }
}

/// Who wrote a profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum ProfileFormat {
    Instruments,
    PerfScript,
    Folded,
}

/// Which samples of a profile count.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProfileChoice {
    /// A thread's name or id; all, if none.
    pub thread: Option<String>,
    /// The first moment, in microseconds into the recording.
    pub from: Option<u64>,
    /// The moment before which they end.
    pub to: Option<u64>,
}

/// A thread that a profile has samples of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProfileThread {
    /// Its id.
    pub id: u64,
    /// The last name that it had.
    pub name: String,
    /// How many, at any time.
    pub samples: u64,
}

/// When the samples of the chosen thread were taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timeline {
    /// The length of an interval.
    pub interval_microseconds: u64,
    /// How many fall in each, from the start of the recording.
    pub samples: Vec<u64>,
}

/// What a profile holds, and how much of it is about the app.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProfileSummary {
    /// Its file's name.
    pub file: String,
    /// Its format.
    pub format: ProfileFormat,
    /// Which samples count.
    pub choice: ProfileChoice,
    /// How many those are. Every share is of this.
    pub samples: u64,
    /// How many of them have a frame in the app.
    pub matched_samples: u64,
    /// How many the file has.
    pub recorded_samples: u64,
    /// The busiest first.
    pub threads: Vec<ProfileThread>,
    /// None if it has no times.
    pub timeline: Option<Timeline>,
    /// What in the file was left out, or limits what it can say. Text between backticks is code.
    pub notes: Vec<String>,
}

impl ProfileSummary {
    /// `31%`: what part of the chosen samples so many are.
    pub fn share(&self, samples: u64) -> String {
        format::share(samples, self.samples)
    }

    /// `` `Depot.swift:41` boxes a 32-byte `Truck`: 31% of samples``.
    pub fn sentence(&self, site: &Hotspot) -> String {
        let place = match (&site.source, site.is_near) {
            (Some(line), true) => format!("Code near {}", format::code(&line.to_string())),
            _ => format::code(&format::shorten(&site.place(), 64)),
        };
        format!("{place} {}: {} of samples", site.action, self.share(site.samples))
    }

    /// `1,204 samples, 97% of them in this app`.
    pub fn extent(&self) -> String {
        let chosen = match self.samples == self.recorded_samples {
            true => String::new(),
            false => format!("{} of ", format::count(self.samples)),
        };
        let recorded = format::counted(self.recorded_samples, "sample");
        format!("{chosen}{recorded}, {} of them in this app", self.share(self.matched_samples))
    }
}

/// Where a profile's samples went.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hotspots {
    /// The profile.
    #[serde(flatten)]
    pub summary: ProfileSummary,
    /// The costliest first. A sample counts for at most one.
    pub mechanisms: Vec<MechanismCost>,
    /// How many of the other samples were taken in the app's own code.
    pub own_samples: u64,
    /// The lines that most of those were on.
    pub own_lines: Vec<Hotspot>,
}

impl Hotspots {
    /// The samples of all mechanisms.
    pub fn runtime_samples(&self) -> u64 {
        self.mechanisms.iter().fold(0, |sum, cost| sum.saturating_add(cost.samples))
    }

    /// The samples that were neither in a mechanism nor in the app's own code.
    pub fn other_samples(&self) -> u64 {
        self.summary.samples.saturating_sub(self.runtime_samples()).saturating_sub(self.own_samples)
    }

    /// As a saved report has it, which holds nothing to lead to.
    #[must_use]
    pub fn without_links(mut self) -> Self {
        let sites = self.mechanisms.iter_mut().flat_map(|cost| &mut cost.sites).chain(&mut self.own_lines);
        sites.for_each(|site| (site.link, site.scene) = (None, None));
        self
    }

    /// The site that pays most for a mechanism.
    pub fn costliest_site(&self) -> Option<&Hotspot> {
        self.mechanisms.iter().rev().filter_map(|cost| cost.sites.first()).max_by_key(|site| site.samples)
    }
}

/// What one mechanism costs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MechanismCost {
    /// Which.
    pub kind: Mechanism,
    /// The samples taken in it.
    pub samples: u64,
    /// How many of them have a stack that does not reach the app.
    pub without_caller: u64,
    /// Who called it, the costliest first. Only the first few are listed.
    pub sites: Vec<Hotspot>,
}

/// A line of the app, or as near to one as is known, with its samples.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hotspot {
    /// How many.
    pub samples: u64,
    /// What it does, such as ``boxes a 32-byte `Truck` ``. Text between backticks is code.
    pub action: String,
    /// The function that it is in.
    pub function: String,
    /// Where that starts.
    pub function_address: u64,
    /// That function's module.
    pub module: Option<String>,
    /// Its image.
    pub image: String,
    /// Its costliest instruction; none if the profile shows only the function.
    pub address: Option<u64>,
    /// Its line.
    pub source: Option<SourceLine>,
    /// Whether the optimizer left it no line, so that `source` is that of the code beside it.
    pub is_near: bool,
    /// To its function, with the lines of that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
    /// To the scene that shows what it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scene: Option<Link>,
}

impl Hotspot {
    /// What makes it pay less for that mechanism.
    pub fn advice(&self, mechanism: Mechanism) -> &'static str {
        match self.action.starts_with("boxes") {
            true => "Keep the value within three words, or use a generic or an enum in place of `any`.",
            false => mechanism.advice(),
        }
    }

    /// Its line, or else its function and how far into that it is.
    pub fn place(&self) -> String {
        match (&self.source, self.address) {
            (Some(line), _) if self.is_near => format!("near {line}"),
            (Some(line), _) => line.to_string(),
            (None, Some(address)) => {
                format!("{} + {}", self.function, address.saturating_sub(self.function_address))
            }
            (None, None) => self.function.clone(),
        }
    }
}

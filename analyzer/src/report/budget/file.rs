//! The budget file. Its keys are documented in `docs/reports.md`.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};

use crate::report::inventory::{NAMED_FRAME_BYTES, local_name};
use crate::report::measure::Measure;

/// Limits on an app. Counts are of all its images together, or for a launch of those of one process, and a limit itself is within the budget.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    pub(super) max_conformances: Option<Limit>,
    pub(super) max_conformances_per_module: Option<Limit>,
    pub(super) max_scan_pages: Option<Limit>,
    max_launch_images: Option<Limit>,
    max_initializers: Option<Limit>,
    max_load_methods: Option<Limit>,
    max_fixup_pages: Option<Limit>,
    max_frame_bytes: Option<Limit>,
    max_type_bytes: Option<Limit>,
    max_async_context_bytes: Option<Limit>,
    max_closure_context_bytes: Option<Limit>,
    #[serde(default)]
    pub(super) modules: BTreeMap<String, ModuleLimits>,
    #[serde(default)]
    pub(super) growth: GrowthLimits,
    #[serde(default)]
    pub(super) exceptions: Exceptions,
}

/// Limits that take the place of the general ones in one module.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of limits, such as { max_conformances = 2000 }")]
pub(super) struct ModuleLimits {
    pub max_conformances: Option<Limit>,
    max_frame_bytes: Option<Limit>,
    max_type_bytes: Option<Limit>,
    max_async_context_bytes: Option<Limit>,
    max_closure_context_bytes: Option<Limit>,
}

/// How much may be added over a baseline.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of limits, such as { max_conformances = 500 }")]
pub(super) struct GrowthLimits {
    pub max_conformances: Option<Allowance>,
    pub max_conformances_per_module: Option<Allowance>,
    pub max_scan_pages: Option<Allowance>,
    max_launch_images: Option<Allowance>,
    max_initializers: Option<Allowance>,
    max_load_methods: Option<Allowance>,
    max_fixup_pages: Option<Allowance>,
    max_frame_bytes: Option<Allowance>,
    max_type_bytes: Option<Allowance>,
    max_async_context_bytes: Option<Allowance>,
    max_closure_context_bytes: Option<Allowance>,
    pub max_newly_boxed_types: Option<Limit>,
}

/// Names that no limit applies to. One that ends in `*` stands for all that start like it.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table of lists, such as { types = [\"Shop.Canvas\"] }")]
pub(super) struct Exceptions {
    pub modules: Vec<String>,
    pub types: Vec<String>,
    pub functions: Vec<String>,
    /// Files and images that need not be opened or read in full. What can be read of them is still judged.
    pub images: Vec<String>,
    /// Problems, by their text.
    pub problems: Vec<String>,
}

/// Why a text is no budget.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum BudgetError {
    #[error("line {line}: {mistake}, in `{text}`")]
    Mistake { line: usize, mistake: String, text: String },
    #[error("it sets no limit. Add one, such as `max_conformances = 50000`")]
    NoLimit,
}

/// The most that is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Limit(pub u64);

/// The most that may be added.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Allowance {
    Amount(u64),
    Percent(f64),
}

impl Allowance {
    /// The most that something may grow to.
    pub fn ceiling(self, baseline: u64) -> u64 {
        baseline.saturating_add(match self {
            Self::Amount(amount) => amount,
            Self::Percent(percent) => (baseline as f64 * percent / 100.0) as u64,
        })
    }
}

struct NumberVisitor {
    takes_percent: bool,
}

impl Visitor<'_> for NumberVisitor {
    type Value = Allowance;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number from 0 up")?;
        f.write_str(if self.takes_percent {
            ", or a share such as \"5%\""
        } else {
            ", without quotes or a unit"
        })
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Allowance, E> {
        u64::try_from(number)
            .map(Allowance::Amount)
            .map_err(|_| E::invalid_value(de::Unexpected::Signed(number), &self))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Allowance, E> {
        let percent = text.strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok());
        let percent = percent.filter(|percent| self.takes_percent && percent.is_finite() && *percent >= 0.0);
        percent.map(Allowance::Percent).ok_or_else(|| E::invalid_type(de::Unexpected::Str(text), &self))
    }
}

impl<'de> Deserialize<'de> for Allowance {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberVisitor { takes_percent: true })
    }
}

impl<'de> Deserialize<'de> for Limit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(deserializer.deserialize_any(NumberVisitor { takes_percent: false })?.ceiling(0)))
    }
}

/// The one of a table's four size limits that is for a measure.
macro_rules! size_limit {
    ($table:expr, $measure:expr) => {
        match $measure {
            Measure::Type => $table.max_type_bytes,
            Measure::Frame => $table.max_frame_bytes,
            Measure::AsyncContext => $table.max_async_context_bytes,
            Measure::ClosureContext => $table.max_closure_context_bytes,
        }
    };
}

impl ModuleLimits {
    pub fn size(&self, measure: Measure) -> Option<Limit> {
        size_limit!(self, measure)
    }
}

impl GrowthLimits {
    pub fn size(&self, measure: Measure) -> Option<Allowance> {
        size_limit!(self, measure)
    }

    pub fn launch(&self) -> [Option<Allowance>; 4] {
        [self.max_launch_images, self.max_initializers, self.max_load_methods, self.max_fixup_pages]
    }

    pub fn limits(&self, measure: Measure) -> bool {
        self.size(measure).is_some() || measure == Measure::Type && self.max_newly_boxed_types.is_some()
    }

    pub fn limits_conformances(&self) -> bool {
        self.max_conformances.or(self.max_conformances_per_module).or(self.max_scan_pages).is_some()
    }

    /// Whether totals and pages are not enough to judge them.
    pub fn needs_names(&self) -> bool {
        *self
            != Self {
                max_conformances: self.max_conformances,
                max_scan_pages: self.max_scan_pages,
                ..Self::default()
            }
    }
}

/// Whether an exception covers a name, which it may give with or without the module.
pub(super) fn covers(exception: &str, module: &str, name: &str) -> bool {
    let name = local_name(module, name);
    [exception, local_name(module, exception)].iter().any(|exception| match exception.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == *exception,
    })
}

impl Budget {
    /// Reads a budget. The error names the line.
    pub fn parse(text: &str) -> Result<Self, BudgetError> {
        let budget: Self = toml::from_str(text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let line = before.matches('\n').count();
            let shown = text.lines().nth(line).unwrap_or_default().trim_start_matches('\u{feff}').trim();
            BudgetError::Mistake {
                line: line + 1,
                mistake: error.message().replace("unknown field", "unknown key"),
                text: swiftscope_model::format::shorten(shown, 120).into(),
            }
        })?;
        let has_totals = budget.max_conformances.or(budget.max_scan_pages).is_some();
        match has_totals || budget.needs_names() || budget.needs_baseline() {
            true => Ok(budget),
            false => Err(BudgetError::NoLimit),
        }
    }

    /// Whether it limits growth.
    pub fn needs_baseline(&self) -> bool {
        self.growth != GrowthLimits::default()
    }

    /// Whether, growth aside, totals and pages are not enough to judge it.
    pub(super) fn needs_names(&self) -> bool {
        self.max_conformances_per_module.is_some()
            || self.launch() != [None; 4]
            || Measure::ALL.into_iter().any(|measure| self.size(measure).is_some())
            || self.modules.values().any(|limits| *limits != ModuleLimits::default())
    }

    pub(super) fn size(&self, measure: Measure) -> Option<Limit> {
        size_limit!(self, measure)
    }

    /// Its limits on what happens before `main`.
    pub(super) fn launch(&self) -> [Option<Limit>; 4] {
        [self.max_launch_images, self.max_initializers, self.max_load_methods, self.max_fixup_pages]
    }

    /// Whether it has a limit on such sizes in an image, of its own or on their growth.
    pub(super) fn limits(&self, measure: Measure) -> bool {
        self.size(measure).or(self.strictest_module_size(measure)).is_some() || self.growth.limits(measure)
    }

    /// Whether it has a limit on conformances or their pages.
    pub(super) fn limits_conformances(&self) -> bool {
        self.max_conformances.or(self.max_conformances_per_module).or(self.max_scan_pages).is_some()
            || self.modules.values().any(|limits| limits.max_conformances.is_some())
            || self.growth.limits_conformances()
    }

    /// The lowest size limit that any module has of its own.
    fn strictest_module_size(&self, measure: Measure) -> Option<Limit> {
        self.modules.values().filter_map(|limits| limits.size(measure)).min()
    }

    /// From what size up a snapshot must name frames, for every offender to have a name.
    pub fn named_frame_bytes(&self) -> u64 {
        let limits = [self.max_frame_bytes, self.strictest_module_size(Measure::Frame)].into_iter().flatten();
        let ceilings =
            limits.map(|limit| limit.0).chain(self.growth.max_frame_bytes.map(|growth| growth.ceiling(0)));
        ceilings.map(|ceiling| ceiling.saturating_add(1)).fold(NAMED_FRAME_BYTES, u64::min)
    }
}

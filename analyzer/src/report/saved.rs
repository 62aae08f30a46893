//! The saved report: what `report --json` prints, and what stands in for a binary afterwards.

use std::collections::BTreeSet;
use std::io;

use serde::{Deserialize, Serialize};
use swiftscope_model::{
    AppSummary, Arch, Band, Contents, Finding, Heatmap, Hotspots, ImageId, ImageRole, ImageSummary,
    PageFigures, PageGrid, Platform, Process, Refusal, Verdict, format,
};

use super::inventory::{Inventory, Key};
use super::unread::Unread;
use crate::input::{crash_report, limits};
use crate::{Bytes, Error, Part};

/// The version of all JSON that Swiftscope prints. Fields are added freely; any other change raises it.
pub const SCHEMA: u32 = 1;

/// Raised when a release reads sizes that were unknown before, so that comparisons do not take them for growth.
pub(super) const REVISION: u32 = 1;

/// Far above any app's counts, and low enough that nothing overflows or fills memory with them.
const MOST_THINGS: u64 = 1 << 24;
const MOST_BYTES: u64 = 1 << 40;

const REMEDY: &str = "Save one with `swiftscope report --json`";

/// Why a file does not serve as a saved report. Each text follows the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum ReportError {
    #[error("cannot be read: {0}")]
    Unreadable(String),
    #[error("is larger than the limit of {} for a report", format::bytes(limits::REPORT_BYTES))]
    TooLarge,
    #[error("is damaged or cut short ({0}). {REMEDY}")]
    NotJson(String),
    #[error("is JSON, but not a saved report ({0}). {REMEDY}")]
    OtherJson(String),
    #[error("is a report of schema {0}, and this Swiftscope reads schema {SCHEMA}. Update Swiftscope")]
    LaterSchema(u64),
    #[error("is a report without images. {REMEDY}")]
    NoImages,
    #[error("is damaged: the {part} of {image} do not add up. {REMEDY}")]
    Inconsistent { image: String, part: &'static str },
    #[error("is a report of {}, not of {}", has.name(), wanted.name())]
    OtherArch { has: Arch, wanted: Arch },
    #[error("is a saved report, which takes no names. Give them with the binary")]
    TakesNoNames,
}

impl From<serde_json::Error> for ReportError {
    fn from(error: serde_json::Error) -> Self {
        let cause = format::shorten(&error.to_string(), 160).into();
        if error.is_data() { Self::OtherJson(cause) } else { Self::NotJson(cause) }
    }
}

/// An app's images, without their binaries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// See [`SCHEMA`].
    pub schema: u32,
    /// The name of the file or folder that was analysed.
    pub app: String,
    /// The files in it that could not be used.
    #[serde(default)]
    pub refused: Vec<Refusal>,
    /// The groups of images that run together, the main one first.
    #[serde(default)]
    pub processes: Vec<Process>,
    /// Where the samples went, if it was saved with a profile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<Hotspots>,
    /// The main one first. Never empty.
    pub images: Vec<Snapshot>,
}

/// All that is kept of one image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// Its file name, made unique within the app.
    pub name: String,
    /// The slice that was read.
    pub arch: Arch,
    /// The records that could not be read.
    pub problems: Vec<String>,
    /// Those, and the types and functions whose size could not be read.
    #[serde(default)]
    pub unread: Vec<Unread>,
    /// The `REVISION` that read it. The first release, which wrote none, is 0.
    #[serde(default)]
    pub revision: u32,
    /// Whether its local symbols are gone, and no dSYM or link map made up for them.
    #[serde(default)]
    pub stripped: bool,
    /// What it is to the app.
    pub role: ImageRole,
    /// Where it runs.
    pub platform: Platform,
    /// Its Mach-O UUID or ELF build ID.
    pub uuid: Option<String>,
    /// The size of the slice.
    pub bytes: u64,
    /// Whether it holds any Swift metadata.
    pub has_swift: bool,
    /// Its conformances and their pages.
    #[serde(flatten)]
    pub figures: PageFigures,
    /// Whether ordering is worth doing.
    pub verdict: Verdict,
    /// Ranked within each symptom.
    pub findings: Vec<Finding>,
    /// What its heatmap is drawn from.
    pub bands: Vec<Band>,
    /// None in a trimmed report.
    pub inventory: Option<Inventory>,
}

impl Snapshot {
    /// Its pages.
    pub fn grid(&self) -> PageGrid {
        PageGrid { figures: self.figures, bands: self.bands.clone() }
    }

    /// Its pages and their verdict.
    pub fn heatmap(&self) -> Heatmap {
        Heatmap { grid: self.grid(), verdict: self.verdict.clone() }
    }

    fn summary(&self) -> ImageSummary {
        ImageSummary {
            name: self.name.clone(),
            path: self.name.clone(),
            role: self.role,
            arch: self.arch,
            arches: vec![self.arch],
            platform: self.platform,
            uuid: self.uuid.clone(),
            bytes: self.bytes,
            has_swift: self.has_swift,
            conformances: self.figures.conformances,
            names_from: Vec::new(),
        }
    }

    /// The part of it that contradicts the rest, as after an edit or a bad merge.
    fn damaged_part(&self) -> Option<&'static str> {
        let PageFigures { page_size, conformances, descriptor_bytes, descriptor_pages, scan_pages } =
            self.figures;
        let counts = [
            conformances,
            descriptor_pages.before,
            descriptor_pages.after,
            scan_pages.before,
            scan_pages.after,
            scan_pages.after_with_slots,
            self.verdict.reachable_pages,
        ];
        let sizes_fit = page_size.is_power_of_two()
            && page_size <= MOST_THINGS
            && descriptor_bytes.max(self.bytes) <= MOST_BYTES;
        if !sizes_fit || counts.iter().any(|count| *count > MOST_THINGS) {
            return Some("figures");
        }
        if !self.bands.iter().all(|band| is_sound(band, page_size)) {
            return Some("bands");
        }
        let inventory = self.inventory.as_ref()?;
        let groups = || inventory.conformances.iter().map(|(_, group)| group.count());
        if groups().any(|count| count == 0) || groups().fold(0, u64::saturating_add) != conformances {
            return Some("conformances");
        }
        let mut keys = inventory.small_frames.iter().flat_map(|it| it.keys.as_bytes().chunks(Key::LENGTH));
        let counts = inventory.small_frames.iter().flat_map(|frames| [frames.count, frames.at_least]);
        let counts = counts.chain(inventory.casts.iter().map(|(_, casts)| casts.sites));
        let counts = counts.chain(inventory.launch.iter().filter_map(|launch| launch.fixup_pages));
        let mut counts = counts.chain(inventory.duplicates.iter().map(|(_, duplicates)| duplicates.count));
        let is_sound = inventory.undecoded_functions <= MOST_THINGS
            && inventory.small_frames.iter().map(|frames| frames.count).fold(0, u64::saturating_add)
                <= MOST_THINGS
            && counts.all(|count| count <= MOST_THINGS)
            && keys.all(|key| Key::parse(key).is_some());
        (!is_sound).then_some("counts and keys")
    }
}

fn is_sound(band: &Band, page_size: u64) -> bool {
    let pages = band.before.len();
    let total = |counts: &[u32]| counts.iter().copied().map(u64::from).sum::<u64>();
    pages > 0
        && band.after.len() == pages
        && band.first_page.checked_add(pages as u64).and_then(|end| end.checked_mul(page_size)).is_some()
        && total(&band.before).max(total(&band.after)) <= MOST_THINGS
        && band.flows.iter().all(|flow| (flow.from.max(flow.to) as usize) < pages && flow.count <= 1 << 24)
}

impl Report {
    /// Whether a file is JSON and no crash report, and so a saved report or nothing of use.
    pub(crate) fn is_json(file: &Bytes) -> bool {
        let is_object = |head: &[u8]| without_mark(head).trim_ascii_start().starts_with(b"{");
        file.head(4096).read().is_ok_and(|head| is_object(&head) && !crash_report::has_header(&head))
    }

    /// Reads the report in a file, which must be of `arch` if that is given.
    pub(crate) fn read(file: &Bytes, arch: Option<Arch>) -> Result<Self, ReportError> {
        if file.len() > limits::REPORT_BYTES {
            return Err(ReportError::TooLarge);
        }
        let report = Self::parse(&file.read().map_err(|error| ReportError::Unreadable(error.to_string()))?)?;
        match arch.filter(|arch| report.images.iter().all(|image| image.arch != *arch)) {
            Some(wanted) => Err(ReportError::OtherArch { has: report.images[0].arch, wanted }),
            None => Ok(report),
        }
    }

    /// Reads a saved report.
    pub fn parse(json: &[u8]) -> Result<Self, ReportError> {
        #[derive(Deserialize)]
        struct Version {
            schema: std::num::NonZeroU64,
        }

        let json = without_mark(json);
        let schema = serde_json::from_slice::<Version>(json)?.schema.get();
        if schema > SCHEMA.into() {
            return Err(ReportError::LaterSchema(schema));
        }
        let mut report: Self = serde_json::from_slice(json)?;
        if report.images.is_empty() {
            return Err(ReportError::NoImages);
        }
        report.migrate();
        if !report.has_sound_processes() {
            return Err(ReportError::Inconsistent { image: report.app, part: "processes" });
        }
        match report.images.iter().find_map(|image| Some((&image.name, image.damaged_part()?))) {
            Some((image, part)) => Err(ReportError::Inconsistent { image: image.clone(), part }),
            None => Ok(report),
        }
    }

    /// Fills in what the first release did not save.
    fn migrate(&mut self) {
        for image in self.images.iter_mut().filter(|image| image.revision == 0) {
            image.stripped = image.inventory.as_ref().is_some_and(Inventory::looks_stripped);
            image.unread = image.problems.iter().map(|it| Unread::problem(it.clone(), Part::Any)).collect();
        }
        if self.processes.is_empty() {
            self.processes = Self::processes_by_roles(&self.images);
        }
    }

    pub(super) fn processes_by_roles(images: &[Snapshot]) -> Vec<Process> {
        Process::by_roles(&images.iter().map(Snapshot::summary).collect::<Vec<_>>())
    }

    fn has_sound_processes(&self) -> bool {
        let members: BTreeSet<_> = self.processes.iter().flat_map(|process| &process.images).collect();
        members.into_iter().copied().eq(0..self.images.len())
            && self.processes.iter().all(|process| !process.images.is_empty())
    }

    /// Whether it has findings and heatmaps alone.
    pub fn is_trimmed(&self) -> bool {
        self.images.iter().any(|image| image.inventory.is_none())
    }

    /// The image with that id.
    pub fn image(&self, id: ImageId) -> crate::Result<&Snapshot> {
        self.images.get(id).ok_or_else(|| Error::NotFound(format!("image number {id}")))
    }

    /// The report as JSON, with a line for each thing, so that it has small diffs in a repository.
    pub fn to_json(&self) -> String {
        let mut json = Vec::new();
        let mut serializer = serde_json::Serializer::with_formatter(&mut json, LinePerThing::default());
        self.serialize(&mut serializer).expect("a report is plain data, and memory takes any write");
        json.push(b'\n');
        String::from_utf8(json).expect("JSON is UTF-8")
    }

    /// What the page's top bar shows of a report in the file with that name.
    pub fn summary(&self, file: &str) -> AppSummary {
        let images: Vec<_> = self.images.iter().map(Snapshot::summary).collect();
        AppSummary {
            name: file.into(),
            processes: self.processes.clone(),
            images,
            refused: self.refused.clone(),
            contents: if self.is_trimmed() { Contents::TrimmedReport } else { Contents::Report },
        }
    }
}

fn without_mark(json: &[u8]) -> &[u8] {
    json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json)
}

/// Compact JSON, except that each object in an array starts a line.
#[derive(Default)]
struct LinePerThing {
    is_in_array: bool,
}

impl serde_json::ser::Formatter for LinePerThing {
    fn write_string_fragment<W: ?Sized + io::Write>(&mut self, writer: &mut W, text: &str) -> io::Result<()> {
        writer.write_all(format::escape_unprintable_json(text).as_bytes())
    }

    fn begin_array_value<W: ?Sized + io::Write>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        self.is_in_array = true;
        writer.write_all(if first { b"" } else { b"," })
    }

    fn begin_object_value<W: ?Sized + io::Write>(&mut self, writer: &mut W) -> io::Result<()> {
        self.is_in_array = false;
        writer.write_all(b":")
    }

    fn begin_object<W: ?Sized + io::Write>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(if self.is_in_array { b"\n{" } else { b"{" })
    }
}

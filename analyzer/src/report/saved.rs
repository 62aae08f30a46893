//! The saved report: what `report --json` prints, and what stands in for a binary afterwards.

use std::io;

use serde::{Deserialize, Serialize};
use swiftscope_model::{
    AppSummary, Arch, Band, Contents, Finding, Heatmap, ImageRole, ImageSummary, PageFigures, PageGrid,
    Platform, Process, Verdict, format,
};

use super::inventory::{Inventory, Key};

/// The version of all JSON that Swiftscope prints. Fields are added freely; any other change raises it.
pub const SCHEMA: u32 = 1;

/// Far above any app's counts, and low enough that nothing overflows or fills memory with them.
const MOST_THINGS: u64 = 1 << 24;
const MOST_BYTES: u64 = 1 << 40;

/// An app's images, without their binaries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// See [`SCHEMA`].
    pub schema: u32,
    /// The name of the file or folder that was analysed.
    pub app: String,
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
        let mut counts = counts.chain(inventory.duplicates.iter().map(|(_, duplicates)| duplicates.count));
        let is_sound = inventory.undecoded_functions <= MOST_THINGS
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
    /// Whether a file that starts like this is JSON, and so a report or nothing of use.
    pub(super) fn is_json(head: &[u8]) -> bool {
        without_mark(head).trim_ascii_start().starts_with(b"{")
    }

    /// Reads a saved report. The error's text follows the file's name.
    pub fn parse(json: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Version {
            schema: Option<u64>,
        }

        const REMEDY: &str = "Save one with `swiftscope report --json`";
        let json = without_mark(json);
        let unreadable = |error: serde_json::Error| {
            let what =
                if error.is_data() { "is JSON, but not a saved report" } else { "is damaged or cut short" };
            format!("{what} ({}). {REMEDY}", format::shorten(&error.to_string(), 160))
        };
        match serde_json::from_slice::<Version>(json).map_err(unreadable)?.schema {
            None | Some(0) => return Err(format!("is JSON, but not a saved report. {REMEDY}")),
            Some(schema) if schema > SCHEMA.into() => {
                return Err(format!(
                    "is a report of schema {schema}, and this Swiftscope reads schema {SCHEMA}. Update \
                     Swiftscope"
                ));
            }
            Some(_) => {}
        }
        let report: Self = serde_json::from_slice(json).map_err(unreadable)?;
        if report.images.is_empty() {
            return Err(format!("is a report without images. {REMEDY}"));
        }
        match report.images.iter().find_map(|image| Some((&image.name, image.damaged_part()?))) {
            Some((image, part)) => Err(format!("is damaged: the {part} of {image} do not add up. {REMEDY}")),
            None => Ok(report),
        }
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
        let is_trimmed = self.images.iter().any(|image| image.inventory.is_none());
        let images: Vec<_> = self.images.iter().map(Snapshot::summary).collect();
        AppSummary {
            name: file.into(),
            processes: Process::by_roles(&images),
            images,
            refused: Vec::new(),
            contents: if is_trimmed { Contents::TrimmedReport } else { Contents::Report },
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

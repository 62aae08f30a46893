//! Apple's crash reports since iOS 15 and macOS 12: a line of JSON, and then a document of it.

use serde::Deserialize;
use swiftscope_model::format;

use super::limits;

/// The `bug_type` of a crash, now and on the systems whose reports have a body of text.
const CRASH_TYPES: [&str; 2] = ["309", "109"];

/// Why a text does not serve as a crash report. Each message follows the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum CrashReportError {
    #[error(
        "is no crash report in JSON. Give the .ips file of iOS 15, macOS 12 or later, or all that Console shows of it"
    )]
    NotJson,
    #[error("is a diagnostic report of type {0}, not a crash report")]
    OtherKind(String),
    #[error("is a damaged or incomplete crash report: {0}")]
    Damaged(String),
    #[error("goes past the limit of {} frames in one thread", format::count(limits::CRASH_FRAMES as u64))]
    TooManyFrames,
    #[error("is of another build: its {image} has the UUID {crashed}, and the one that is open has {open}")]
    OtherBuild { image: String, crashed: String, open: String },
    #[error("is of the {arch} slice of {image}. Choose that architecture")]
    OtherSlice { image: String, arch: String },
}

/// What a report says of a crash, and of the thread that crashed.
pub struct CrashReport {
    /// Such as `EXC_BAD_ACCESS`.
    pub exception: Option<String>,
    /// Whether the thread ran into the guard page below its stack.
    pub is_stack_overflow: bool,
    /// The size of that stack, which only the report of an overflow gives.
    pub stack_size: Option<u64>,
    /// The thread's number.
    pub thread: usize,
    /// The images of the process, the executable usually among the first.
    pub images: Vec<UsedImage>,
    /// The frames that the report lists, the innermost first, without those of inlined functions.
    pub listed: Vec<ListedFrame>,
    /// The whole stack, as positions in `listed`.
    pub stack: Vec<StackEntry>,
    /// How many more frames the thread had, of which nothing can be said.
    pub missing_frames: u64,
}

/// One image of the process.
#[derive(Deserialize)]
#[allow(missing_docs)]
pub struct UsedImage {
    pub uuid: Option<String>,
    pub name: Option<String>,
    pub path: Option<String>,
    pub arch: Option<String>,
}

/// A program counter or a return address.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedFrame {
    /// Its image's position in [`CrashReport::images`].
    pub image_index: usize,
    /// How far it is from that image's header.
    pub image_offset: u64,
    /// The name that the device gave it.
    pub symbol: Option<String>,
    #[serde(default)]
    inline: bool,
}

/// One frame of the whole stack.
#[derive(Clone, Copy)]
pub struct StackEntry {
    /// The position of its like in [`CrashReport::listed`].
    pub listed: usize,
    /// Whether the report elides it, so that it is only taken to repeat the turn before.
    pub is_restored: bool,
}

#[derive(Deserialize)]
struct Header {
    bug_type: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Body {
    exception: Option<Exception>,
    vm_region_info: Option<String>,
    faulting_thread: Option<usize>,
    threads: Vec<Thread>,
    used_images: Vec<UsedImage>,
}

#[derive(Deserialize)]
struct Exception {
    r#type: String,
    #[serde(default)]
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Thread {
    triggered: bool,
    frames: Vec<ListedFrame>,
    original_length: usize,
    recursion_info_array: Vec<Recursion>,
}

/// A stretch of frames that the report leaves out, by their numbers in the whole stack.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Recursion {
    hottest_elided: usize,
    coldest_elided: usize,
    /// How often the whole stack has the key frame.
    depth: usize,
    key_frame: ListedFrame,
}

/// Whether a file that starts like this is such a report, of a crash or not.
pub(crate) fn has_header(head: &[u8]) -> bool {
    from_header(&String::from_utf8_lossy(head)).is_some()
}

/// Console puts a translation into text above the report.
fn from_header(text: &str) -> Option<&str> {
    let key = text.find("\"bug_type\"")?;
    let line = text[..key].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    Some(text[line..].trim_start_matches(['\u{feff}', ' ', '\t'])).filter(|header| header.starts_with('{'))
}

impl CrashReport {
    /// Reads a report.
    pub fn parse(text: &str) -> Result<Self, CrashReportError> {
        let damaged = |error: serde_json::Error| {
            CrashReportError::Damaged(format::shorten(&error.to_string(), 160).into())
        };
        let report = from_header(text).ok_or(CrashReportError::NotJson)?;
        let (header, body) = report.split_once(['\n', '\r']).unwrap_or((report, ""));
        let Header { bug_type } = serde_json::from_str(header).map_err(damaged)?;
        if !CRASH_TYPES.contains(&bug_type.as_str()) {
            return Err(CrashReportError::OtherKind(bug_type));
        }
        if body.trim_start().starts_with(|first| first != '{') {
            return Err(CrashReportError::NotJson);
        }
        // Console prints more after it.
        let mut body = Body::deserialize(&mut serde_json::Deserializer::from_str(body)).map_err(damaged)?;

        let crashed =
            body.faulting_thread.or_else(|| body.threads.iter().position(|thread| thread.triggered));
        let number = crashed.filter(|number| *number < body.threads.len());
        let number = number.ok_or_else(|| CrashReportError::Damaged("it has no crashed thread".into()))?;
        let mut thread = body.threads.swap_remove(number);
        thread.frames.retain(|frame| !frame.inline);
        let (stack, missing_frames) = thread.whole_stack()?;

        let mut regions = body
            .vm_region_info
            .iter()
            .flat_map(|info| info.lines())
            .skip_while(|line| !line.starts_with("--->"));
        let hit_guard = regions.next().is_some_and(|line| line.to_lowercase().contains("stack guard"));
        let is_stack_overflow = body.exception.as_ref().is_some_and(|exception| {
            exception.r#type == "EXC_BAD_ACCESS"
                && (hit_guard || exception.message.contains("stack size exceeded"))
        });
        Ok(Self {
            exception: body.exception.map(|exception| exception.r#type),
            is_stack_overflow,
            stack_size: regions.next().filter(|_| hit_guard && is_stack_overflow).and_then(size_of_stack),
            thread: number,
            images: body.used_images,
            listed: thread.frames,
            stack,
            missing_frames,
        })
    }
}

/// `Stack   16e2a8000-16e3b0000   [ 1056K] rw-/rwx SM=PRV  thread 2`
fn size_of_stack(region: &str) -> Option<u64> {
    let (start, end) =
        region.trim_start().strip_prefix("Stack")?.split_whitespace().next()?.split_once('-')?;
    u64::from_str_radix(end, 16).ok()?.checked_sub(u64::from_str_radix(start, 16).ok()?)
}

impl Thread {
    /// The listed frames with each elided recursion put back, and how many are missing even so.
    fn whole_stack(&self) -> Result<(Vec<StackEntry>, u64), CrashReportError> {
        let mut stack: Vec<_> =
            (0..self.frames.len()).map(|listed| StackEntry { listed, is_restored: false }).collect();
        let mut recursions: Vec<_> = self.recursion_info_array.iter().collect();
        tiny_sort::stable::sort_by_key(&mut recursions, |recursion| recursion.hottest_elided);
        let (mut length, mut work) = (stack.len(), 0);
        for recursion in recursions {
            let elided = recursion.coldest_elided.saturating_add(1).saturating_sub(recursion.hottest_elided);
            length = length.saturating_add(elided);
            // Each recursion is looked for in the whole stack, so their number counts too.
            work += stack.len();
            if length > limits::CRASH_FRAMES || work > 16 * limits::CRASH_FRAMES {
                return Err(CrashReportError::TooManyFrames);
            }
            if let Some((end, turn)) = self.last_turn(&stack, recursion, elided) {
                let turn = stack[end - turn..end].to_vec();
                let restored = turn.into_iter().cycle().take(elided);
                stack.splice(end..end, restored.map(|entry| StackEntry { is_restored: true, ..entry }));
            }
        }
        let missing = self.original_length.max(length) - stack.len();
        Ok((stack, missing as u64))
    }

    /// Where the turns before an elided stretch end, and how many frames one has.
    fn last_turn(
        &self,
        stack: &[StackEntry],
        recursion: &Recursion,
        elided: usize,
    ) -> Option<(usize, usize)> {
        let place = |frame: &ListedFrame| (frame.image_index, frame.image_offset);
        let at = |index: usize| place(&self.frames[stack[index].listed]);
        let gap = recursion.hottest_elided.min(stack.len());
        let mut keys = (0..gap).rev().filter(|index| at(*index) == place(&recursion.key_frame));
        let last = keys.next()?;
        let by_depth = || Some(elided.checked_add(recursion.depth / 2)?.checked_div(recursion.depth)?.max(1));
        let turn = keys.next().map(|before| last - before).or_else(by_depth).filter(|turn| *turn <= gap)?;
        let start = turn.max(last + 1);
        Some(((start..gap).find(|index| at(*index) != at(index - turn)).unwrap_or(gap), turn))
    }
}

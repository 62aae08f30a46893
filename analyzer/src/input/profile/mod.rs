//! Profiles, read as a stream of [`Batch`]es, so that memory does not grow with the file.

mod batch;
mod census;
mod folded;
mod instruments;
mod lines;
mod perf_script;
mod symbol_list;

use std::io::{self, BufReader, Cursor, Read};

use swiftscope_model::{EXPORT_COMMAND, ProfileChoice, ProfileFormat, format};

pub use batch::{Batch, Frame, Load, Module};
pub use census::Census;

use super::sniff::{Content, sniff};
use super::{DroppedFile, Rejection, limits};
use crate::source::FileOffset;

/// Enough to get past the comments of `perf script --header`.
pub(super) const HEAD_BYTES: u64 = 256 << 10;

/// Reads from a Blob are few at this size, and a batch takes milliseconds.
const BUFFER_BYTES: usize = 2 << 20;

/// A profile, which may come through a pipe.
pub struct ProfileFile {
    /// What to call it.
    pub name: String,
    /// Its size, or 0 if that is not known.
    pub len: u64,
    /// Its contents.
    pub reader: Box<dyn Read>,
}

impl From<&DroppedFile> for ProfileFile {
    fn from(DroppedFile { path, bytes }: &DroppedFile) -> Self {
        Self { name: path.clone(), len: bytes.len(), reader: Box::new(bytes.stream(FileOffset(0))) }
    }
}

/// Why a profile cannot be used. Each text follows the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum ProfileError {
    #[error(
        "is {0}, not a profile. Give an export of Instruments, the output of `perf script`, or folded stacks"
    )]
    Other(&'static str),
    #[error("is a recording that only Instruments reads. Export its samples with `{}`", EXPORT_COMMAND.replace("App.trace", &shell_word(.0)))]
    Trace(String),
    #[error(
        "is an export of Instruments without call stacks. Export those of a Time Profiler run with `{EXPORT_COMMAND}`"
    )]
    OtherTable,
    #[error("is a recording that only perf reads. Write its samples with `perf script > profile.txt`")]
    PerfData,
    #[error("is text in UTF-16. Save it as UTF-8")]
    Utf16,
    #[error("is compressed. Unpack it first")]
    Compressed,
    #[error("is larger than the limit of {} for a profile", format::bytes(limits::PROFILE_BYTES))]
    TooLarge,
    #[error("has a line or an element past the limit of {}", format::bytes(limits::PROFILE_LINE_BYTES))]
    LongLine,
    #[error("goes past the limit of {} {}. Record a shorter run", format::count(*.0 as u64), .1)]
    TooMany(usize, &'static str),
    #[error("cannot be read: {0}")]
    Unreadable(String),
    #[error("is cut short or damaged ({0}). Export it again")]
    Damaged(String),
    #[error("holds no samples")]
    NoSamples,
    #[error("has no times, so no range of them can be chosen")]
    NoTimes,
    #[error("has no thread “{wanted}”. {known}")]
    NoSuchThread { wanted: String, known: String },
    #[error("has no samples in that time. They end {0} into the recording")]
    NoneInRange(String),
    #[error("is of another build of {image}: {evidence}. Open the build that was profiled")]
    OtherBuild { image: String, evidence: String },
    #[error("is of another program: {0}. Open the build that was profiled, under the name that it ran by")]
    OtherProgram(String),
    #[error(
        "does not say where {0} was loaded. Give the symbols of that build, record with `-g`, or write it with \
         `perf script --show-mmap-events`"
    )]
    Unplaced(String),
}

impl From<io::Error> for ProfileError {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

type Result<T> = std::result::Result<T, ProfileError>;

/// A name that a shell takes as one word, whatever is in it.
fn shell_word(name: &str) -> String {
    format!("'{}'", name.replace('`', "").replace('\'', r"'\''"))
}

type Input = BufReader<Box<dyn Read>>;

/// The reader of one format.
trait Parser {
    /// Adds samples to the batch until it has read that many bytes in all, and says whether any are left.
    fn fill(&mut self, batch: &mut Batch, census: &mut Census, until: u64) -> Result<bool>;

    fn position(&self) -> u64;
}

/// A profile that is being read.
pub struct Reader {
    /// Its format.
    pub format: ProfileFormat,
    /// What has been counted of all its samples, chosen or not.
    pub census: Census,
    /// The chosen samples that were read last.
    pub batch: Batch,
    parser: Box<dyn Parser>,
    has_more: bool,
}

impl Reader {
    /// Tells the format from the first bytes.
    pub fn open(ProfileFile { name, len, mut reader }: ProfileFile, choice: &ProfileChoice) -> Result<Self> {
        if name.ends_with(".trace") && len == 0 {
            return Err(ProfileError::Trace(name));
        }
        if len > limits::PROFILE_BYTES {
            return Err(ProfileError::TooLarge);
        }
        let mut head = Vec::new();
        reader.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        let format = format_of(&head).ok_or_else(|| what_else(&head))?;
        let head = Cursor::new(without_mark(&head).to_vec());
        let input: Input = BufReader::with_capacity(BUFFER_BYTES, Box::new(head.chain(reader)));
        let parser: Box<dyn Parser> = match format {
            ProfileFormat::Instruments => Box::new(instruments::Export::new(input)),
            ProfileFormat::PerfScript => Box::new(perf_script::Script::new(input)),
            ProfileFormat::Folded => Box::new(folded::Folded::new(input)),
        };
        let census = Census::new(choice.clone(), format);
        Ok(Self { format, census, batch: Batch::default(), parser, has_more: true })
    }

    /// Reads the next batch, and says whether there was one.
    pub fn advance(&mut self) -> Result<bool> {
        if !self.has_more {
            return Ok(false);
        }
        if self.position() > limits::PROFILE_BYTES {
            return Err(ProfileError::TooLarge);
        }
        self.batch.start_over();
        let until = self.position() + BUFFER_BYTES as u64;
        self.has_more = self.parser.fill(&mut self.batch, &mut self.census, until)?;
        Ok(true)
    }

    /// How many bytes have been read.
    pub fn position(&self) -> u64 {
        self.parser.position()
    }
}

fn without_mark(head: &[u8]) -> &[u8] {
    head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head)
}

/// The format of a file that starts so.
pub(super) fn format_of(head: &[u8]) -> Option<ProfileFormat> {
    const LINES_TRIED: usize = 12;
    let text = without_mark(head).trim_ascii_start();
    if text.contains(&0) {
        return None;
    }
    if text.starts_with(b"<?xml") || text.starts_with(b"<trace-") {
        return memchr::memmem::find(text, b"<trace-").map(|_| ProfileFormat::Instruments);
    }
    let lines = without_mark(head).split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii_end);
    let lines: Vec<_> =
        lines.filter(|it| !it.is_empty() && !it.starts_with(b"#")).take(LINES_TRIED).collect();
    if lines.iter().any(|line| perf_script::is_telling(line)) {
        return Some(ProfileFormat::PerfScript);
    }
    // The head may end within a line.
    let stacks = lines.iter().filter(|line| folded::is_telling(line)).count();
    (stacks > 0 && stacks * 2 >= lines.len()).then_some(ProfileFormat::Folded)
}

fn what_else(head: &[u8]) -> ProfileError {
    match sniff(head) {
        Content::Other(Rejection::Recording(cause)) => cause,
        Content::Binary => ProfileError::Other("a binary"),
        Content::LinkMap => ProfileError::Other("a link map"),
        Content::Zip | Content::Other(Rejection::OtherArchive(_)) => ProfileError::Compressed,
        Content::Other(Rejection::Empty) => ProfileError::Other("empty"),
        Content::Other(Rejection::Utf16) => ProfileError::Utf16,
        Content::Other(Rejection::CrashReport) => ProfileError::Other("a crash report"),
        Content::Other(Rejection::NotABinary(what)) => ProfileError::Other(what),
        Content::Other(_) => ProfileError::Other("another kind of file"),
    }
}

/// A number in hexadecimal, with or without `0x`.
fn hexadecimal(text: &str) -> Option<u64> {
    u64::from_str_radix(text.strip_prefix("0x").unwrap_or(text), 16).ok()
}

/// `name+0x1f` as its parts.
fn split_offset(text: &str) -> (&str, Option<u64>) {
    let parts = text.rsplit_once("+0x").and_then(|(name, offset)| Some((name, Some(hexadecimal(offset)?))));
    parts.unwrap_or((text, None))
}

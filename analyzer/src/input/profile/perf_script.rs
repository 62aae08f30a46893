//! What `perf script` prints, with whichever fields were asked for.
//!
//! ```text
//! app 2843 [001] 563.816968: 500000 cpu-clock:                      ← a sample's header
//!         444a67 swift_allocObject+0x27 (/usr/lib/libswiftCore.so)  ← its frames, leaf first
//! ```
//!
//! Recorded without `-g`, a sample has one frame, at the end of its header.

use super::lines::Lines;
use super::{
    Batch, Census, Frame, Input, Load, Parser, ProfileError, Result, hexadecimal, limits, split_offset,
};

/// A recording of many runs maps an image once for each.
const MOST_LOADS: usize = 64;

pub(super) struct Script {
    lines: Lines,
    /// Whether the current line is a header that the last batch had no room for.
    is_held_over: bool,
    has_headers: bool,
    /// The event of the first sample. Those of others would not add up with it.
    event: Option<Vec<u8>>,
}

/// The sample that is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Open {
    None,
    Chosen,
    Skipped,
}

impl Open {
    fn close(&mut self, batch: &mut Batch) {
        if std::mem::replace(self, Self::None) == Self::Chosen {
            batch.end_stack(1);
        }
    }

    fn of(is_chosen: bool) -> Self {
        if is_chosen { Self::Chosen } else { Self::Skipped }
    }
}

impl Script {
    pub fn new(input: Input) -> Self {
        Self { lines: Lines::new(input), is_held_over: false, has_headers: false, event: None }
    }
}

impl Parser for Script {
    fn fill(&mut self, batch: &mut Batch, census: &mut Census, until: u64) -> Result<bool> {
        let mut open = Open::None;
        while std::mem::take(&mut self.is_held_over) || self.lines.advance()? {
            let (line, is_full) = (self.lines.current(), self.lines.position > until);
            if is_full && self.lines.position - until > limits::PROFILE_LINE_BYTES && open != Open::None {
                return Err(ProfileError::LongLine);
            }
            let is_indented = line.first().is_some_and(u8::is_ascii_whitespace);
            let seen = if is_indented { batch.frame_of(line) } else { None };
            if line.is_empty() || line.starts_with(b"#") {
                // Headers part the samples where there are any, so that stray empty lines do no harm.
                if !self.has_headers {
                    open.close(batch);
                }
            } else if let Some(header) = seen.is_none().then(|| Header::parse(line)).flatten() {
                open.close(batch);
                self.has_headers = true;
                if is_full {
                    self.is_held_over = true;
                    return Ok(true);
                }
                open = start(&header, &mut self.event, batch, census)?;
            } else if let Some(id) = seen.or_else(|| frame_of(line, batch)) {
                if open == Open::None && !self.has_headers {
                    open = Open::of(census.admit(b"", None, None, 1)?);
                }
                if open == Open::Chosen {
                    batch.push(id);
                }
                // Only the frames of a call stack start with a tab.
                if !self.has_headers && !line.starts_with(b"\t") {
                    open.close(batch);
                }
            } else if !is_indented {
                // The indented ones are lines of source.
                census.unread_lines += 1;
            }
            if is_full && open == Open::None {
                return Ok(true);
            }
        }
        open.close(batch);
        Ok(false)
    }

    fn position(&self) -> u64 {
        self.lines.position
    }
}

/// Whether only `perf script` would print such a line.
pub(super) fn is_telling(line: &[u8]) -> bool {
    let is_frame = || {
        let (address, rest) = first_word(line);
        line[0].is_ascii_whitespace()
            && address.len() > 2
            && address.iter().all(u8::is_ascii_hexdigit)
            && (rest.ends_with(b")") || line.len() - rest.len() > 16)
    };
    Header::parse(line).is_some_and(|header| header.time.is_some() && header.thread.is_some()) || is_frame()
}

fn start(
    header: &Header<'_>,
    event: &mut Option<Vec<u8>>,
    batch: &mut Batch,
    census: &mut Census,
) -> Result<Open> {
    if header.event.starts_with(b"PERF_RECORD_") {
        note_mapping(&String::from_utf8_lossy(header.rest), batch);
        return Ok(Open::None);
    }
    // A processor with two kinds of core has one event for each.
    let own = [b"cpu_core/", b"cpu_atom/"].iter().find_map(|core| header.event.strip_prefix(*core));
    let own = own.unwrap_or(header.event);
    let first = event.get_or_insert_with(|| own.into());
    if first != own {
        let name = || String::from_utf8_lossy(first).trim_end_matches(':').into();
        census.other_events.get_or_insert_with(|| (name(), 0)).1 += 1;
        return Ok(Open::Skipped);
    }
    let is_chosen = census.admit(header.name, header.thread, header.time, 1)?;
    if is_chosen && let Some(id) = batch.frame_of(header.rest).or_else(|| frame_of(header.rest, batch)) {
        batch.push(id);
    }
    Ok(Open::of(is_chosen))
}

/// `NAME [PID/]TID [CPU] TIME: PERIOD EVENT: REST`, of which any part can be missing.
#[derive(Default)]
struct Header<'a> {
    name: &'a [u8],
    thread: Option<u64>,
    /// In microseconds.
    time: Option<u64>,
    event: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Header<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        // A thread's name can have spaces and numbers in it, so the other fields are found from the time.
        let timed = memchr::memchr_iter(b':', line).take(4).find_map(|colon| {
            let (before, word) = last_word(&line[..colon]);
            Some((before, microseconds(word)?, &line[colon + 1..]))
        });
        let Some((before, time, after)) = timed else { return Self::without_time(line) };
        let (period, after_period) = first_word(after);
        let (event, rest) = first_word(if number(period).is_some() { after_period } else { after });
        let is_event = event.ends_with(b":") || event.starts_with(b"PERF_RECORD_");
        // With no event between them, a period and an address look alike.
        let has_both = number(period).is_some() && event.iter().all(u8::is_ascii_hexdigit);
        let (event, rest) =
            if is_event { (event, rest) } else { (&[][..], if has_both { after_period } else { after }) };
        Some(Self { time: Some(time), event, rest, ..Self::of_thread(before) })
    }

    fn without_time(line: &'a [u8]) -> Option<Self> {
        let (before, last) = last_word(line);
        let (before, event) = if last.ends_with(b":") { (before, last) } else { (line, &[][..]) };
        let header = Self { event, ..Self::of_thread(before) };
        let is_fields = header.thread.is_some() || !header.name.contains(&b' ');
        (is_fields && !line.first()?.is_ascii_whitespace()).then_some(header)
    }

    fn of_thread(fields: &'a [u8]) -> Self {
        let (before, cpu) = last_word(fields);
        let fields = if cpu.starts_with(b"[") { before } else { fields };
        let (name, ids) = last_word(fields);
        let thread = ids.rsplit(|byte| *byte == b'/').next().and_then(number);
        Self { name: if thread.is_some() { name } else { fields }.trim_ascii(), thread, ..Self::default() }
    }
}

fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()))
}

fn last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_end();
    text.split_at(text.iter().rposition(u8::is_ascii_whitespace).map_or(0, |space| space + 1))
}

fn number(digits: &[u8]) -> Option<u64> {
    str::from_utf8(digits).ok()?.parse().ok()
}

fn microseconds(seconds: &[u8]) -> Option<u64> {
    let (whole, fraction) = seconds.split_at(seconds.iter().position(|byte| *byte == b'.')?);
    let fraction = &fraction[1..fraction.len().min(7)];
    number(whole)?
        .checked_mul(1_000_000)?
        .checked_add(number(fraction)? * 10_u64.pow(6 - fraction.len() as u32))
}

/// Reads `ADDRESS NAME+0xOFFSET (PATH)`.
fn frame_of(line: &[u8], batch: &mut Batch) -> Option<u32> {
    let (address, rest) = first_word(line);
    let address = hexadecimal(str::from_utf8(address).ok()?)?;
    let rest = String::from_utf8_lossy(rest);
    let rest = rest.replace(" (deleted))", ")");
    // A demangled name has parentheses too, and a path may.
    let start = rest.rfind(" (/").or_else(|| rest.rfind(" (")).filter(|_| rest.ends_with(')'));
    let (symbol, path) = match start.map(|start| (&rest[..start], &rest[start + 2..rest.len() - 1])) {
        Some((symbol, path)) if !symbol.ends_with("->") => (symbol, Some(path)),
        _ => (&*rest, None),
    };
    let (name, offset) = split_offset(symbol.trim());
    // With `-F +dsoff` the path has the offset in the file, which holds wherever the image was loaded.
    let (path, in_file) = path.map(split_offset).unzip();
    let frame = Frame {
        module: path.filter(|path| *path != "inlined").map(|path| batch.module_at(path)),
        address: in_file.flatten().or(Some(address)),
        name: Some(name).filter(|name| !matches!(*name, "" | "[unknown]")).map(Into::into),
        offset,
    };
    Some(batch.remember(line, frame))
}

/// Reads `PID/TID: [START(LEN) @ OFFSET DEVICE INODE GENERATION]: r-xp PATH`, where `<BUILD ID>` can stand for
/// the device and the rest.
fn note_mapping(record: &str, batch: &mut Batch) -> Option<()> {
    let (mapping, file) = record.split_once(": [")?.1.split_once("]: ")?;
    let path = file.split_once(' ').filter(|(access, _)| access.contains('x'))?.1;
    let mut fields = mapping.split(['(', ')', '@', ' ']).filter(|field| !field.is_empty());
    let [start, len, offset] = [(); 3].map(|()| fields.next().and_then(hexadecimal));
    let load = Load::Mapping { start: start?, len: len?, offset: offset? };
    let module = batch.module_at(path);
    let module = &mut batch.modules[module];
    let build_id = fields.next().and_then(|field| field.strip_prefix('<')?.strip_suffix('>'));
    module.uuid = build_id.filter(|id| !id.is_empty()).map(str::to_uppercase);
    module.loads.insert(0, load);
    module.loads.truncate(MOST_LOADS);
    Some(())
}

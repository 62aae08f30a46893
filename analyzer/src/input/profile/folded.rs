//! Folded stacks: `main;run;park 12`, the outermost frame first and then a count.

use super::lines::Lines;
use super::{Batch, Census, Frame, Input, Parser, Result, hexadecimal, split_offset};

pub(super) struct Folded(Lines);

impl Folded {
    pub fn new(input: Input) -> Self {
        Self(Lines::new(input))
    }
}

impl Parser for Folded {
    fn fill(&mut self, batch: &mut Batch, census: &mut Census, until: u64) -> Result<bool> {
        while self.0.position < until {
            if !self.0.advance()? {
                return Ok(false);
            }
            let line = self.0.current().trim_ascii_start();
            if line.is_empty() || line.starts_with(b"#") {
                continue;
            }
            let Some((stack, samples)) = split_count(line) else {
                census.unread_lines += 1;
                continue;
            };
            let frames = || stack.split(|byte| *byte == b';');
            // Collapsed from perf, a stack starts with its thread's name.
            if census.admit(frames().next().unwrap_or_default(), None, None, samples)? && samples > 0 {
                for text in frames().rev() {
                    let id = batch.frame_of(text).unwrap_or_else(|| {
                        let frame = frame(&String::from_utf8_lossy(text), batch);
                        batch.remember(text, frame)
                    });
                    batch.push(id);
                }
                batch.end_stack(samples);
            }
        }
        Ok(true)
    }

    fn position(&self) -> u64 {
        self.0.position
    }
}

/// Whether a line is a stack, and no sentence that happens to end in a number.
pub(super) fn is_telling(line: &[u8]) -> bool {
    split_count(line)
        .is_some_and(|(stack, _)| stack.contains(&b';') || stack.contains(&b'(') || !stack.contains(&b' '))
}

fn split_count(line: &[u8]) -> Option<(&[u8], u64)> {
    let space = line.iter().rposition(u8::is_ascii_whitespace)?;
    let (stack, count) = (line[..space].trim_ascii_end(), str::from_utf8(&line[space + 1..]).ok()?);
    let count = count.parse().ok()?;
    // swift-profile-recorder writes one line for each sample, with addresses, and a time in place of the count.
    let has_address = || split_address(&String::from_utf8_lossy(stack)).is_some();
    Some((stack, if stack.ends_with(b">") && has_address() { 1 } else { count }))
}

/// `name<1f40>` as its parts.
fn split_address(text: &str) -> Option<(&str, u64)> {
    let (name, address) = text.strip_suffix('>')?.rsplit_once('<')?;
    let is_number = address.len() > 2 && !address.contains(|digit: char| digit.is_ascii_uppercase());
    Some((name.trim_end(), hexadecimal(address).filter(|_| is_number)?))
}

fn frame(text: &str, batch: &mut Batch) -> Frame {
    let text = text.trim();
    // A frame without a symbol is its module in brackets, perhaps with an address.
    if let Some(unnamed) = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')) {
        let (module, address) =
            split_address(unnamed).map_or((unnamed, None), |(module, at)| (module, Some(at)));
        return Frame { module: Some(batch.module_at(module)), address, ..Frame::default() };
    }
    let text = ["_[k]", "_[j]", "_[i]"].iter().find_map(|mark| text.strip_suffix(mark)).unwrap_or(text);
    let (text, address) = split_address(text).map_or((text, None), |(name, at)| (name, Some(at)));
    // DTrace and `sample` put the module first.
    let (module, text) = match text.split_once('`') {
        Some((module, name)) if !name.contains('`') => (Some(batch.module_at(module)), name),
        _ => (None, text),
    };
    let (name, offset) = split_offset(text);
    Frame { module, address, name: Some(name.into()), offset }
}

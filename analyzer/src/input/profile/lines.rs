//! The lines of a stream, whatever ends them, and none longer than the limit.

use std::io::BufRead;

use super::{Input, ProfileError, Result, limits};

pub(super) struct Lines {
    input: Input,
    /// How many bytes have been read.
    pub position: u64,
    line: Vec<u8>,
    after_carriage_return: bool,
}

impl Lines {
    pub fn new(input: Input) -> Self {
        Self { input, position: 0, line: Vec::new(), after_carriage_return: false }
    }

    /// Moves on to the next line, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.line.clear();
        loop {
            let buffer = self.input.fill_buf()?;
            let Some(&first) = buffer.first() else { return Ok(!self.line.is_empty()) };
            let start = usize::from(std::mem::take(&mut self.after_carriage_return) && first == b'\n');
            let end = memchr::memchr2(b'\n', b'\r', &buffer[start..]).map(|length| start + length);
            self.line.extend_from_slice(&buffer[start..end.unwrap_or(buffer.len())]);
            self.after_carriage_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = end.map_or(buffer.len(), |end| end + 1);
            self.input.consume(used);
            self.position += used as u64;
            if self.line.len() as u64 > limits::PROFILE_LINE_BYTES {
                return Err(ProfileError::LongLine);
            }
            if end.is_some() {
                return Ok(true);
            }
        }
    }

    /// The line, without the spaces at its end.
    pub fn current(&self) -> &[u8] {
        self.line.trim_ascii_end()
    }
}

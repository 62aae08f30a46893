//! The part of a slide's source that its steps are about.

use std::ops::Range;

use swiftscope_model::format;
use swiftscope_stage::length;

use crate::Slide;

/// The declarations from that of the first marked line to that of the last.
#[derive(Default)]
pub struct Excerpt {
    /// All the lines of the file.
    pub lines: Vec<String>,
    /// Those of the declarations.
    pub range: Range<usize>,
    /// The marked line of each step.
    marks: Vec<Option<usize>>,
}

impl Excerpt {
    /// None if the slide has no source.
    pub fn of(slide: &Slide) -> Option<Self> {
        let text = slide.source.as_ref()?.text.trim_start_matches('\u{feff}').trim_end();
        let tidy = |line: &str| format::printable(&line.trim_end().replace('\t', "  ")).to_string();
        let lines: Vec<_> = text.lines().map(tidy).collect();
        let marks: Vec<_> = slide.lines.iter().map(|mark| mark.filter(|line| *line < lines.len())).collect();
        let marked = || marks.iter().flatten().copied();
        let (first, last) =
            (marked().min().unwrap_or(0), marked().max().unwrap_or(lines.len().checked_sub(1)?));
        let starts = |at: &usize| {
            lines[at - 1].is_empty() && !lines[*at].is_empty() && !lines[*at].starts_with([' ', '}'])
        };
        let start = (1..=first).rfind(starts).unwrap_or(0);
        // The comments and attributes over a declaration would take the room of its body.
        let is_preamble =
            |line: &str| line.starts_with("//") || (line.starts_with('@') && !line.contains(' '));
        let start = (start..first).find(|&at| !is_preamble(&lines[at])).unwrap_or(first);
        let end = (last + 1..lines.len()).find(starts).map_or(lines.len(), |next| next - 1);
        Some(Self { range: start..end.max(last + 1), lines, marks })
    }

    /// The line that a step marks.
    pub fn mark(&self, step: usize) -> Option<usize> {
        *self.marks.get(step)?
    }

    /// The lines that each step shows in `room` lines. They hold still for as long as the marked lines fit.
    pub fn windows(&self, room: usize) -> Vec<Range<usize>> {
        let room = room.min(self.range.len()).max(1);
        let mut window = 0..0;
        let next = |step: usize| {
            if window.is_empty() || self.mark(step).is_some_and(|line| !window.contains(&line)) {
                let mut span: Option<(usize, usize)> = None;
                for &line in self.marks[step..].iter().flatten() {
                    let (first, last) =
                        span.map_or((line, line), |(first, last)| (first.min(line), last.max(line)));
                    if last - first >= room {
                        break;
                    }
                    span = Some((first, last));
                }
                let (first, last) = span.unwrap_or((0, 0));
                let lead = if self.lines[first].ends_with('{') { 0 } else { (room - (last - first)) / 2 };
                let start = first.saturating_sub(lead).clamp(self.range.start, self.range.end - room);
                window = start..start + room;
            }
            window.clone()
        };
        (0..self.marks.len()).map(next).collect()
    }

    /// How many characters the longest line in some windows has.
    pub fn longest(&self, windows: &[Range<usize>]) -> f64 {
        let lines = windows.iter().flat_map(|window| &self.lines[window.clone()]);
        lines.map(|line| length(line)).max().unwrap_or(0).max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    fn excerpt(marks: &[usize]) -> Excerpt {
        let text = "import A\r\n\r\nfunc f() {\r\n  a\r\n\r\n  b\r\n  c\r\n}\r\n\r\nf()\r\n".into();
        let (source, lines) =
            (Some(Source { text, ..Source::default() }), marks.iter().copied().map(Some).collect());
        Excerpt::of(&Slide { source, lines, ..Slide::default() }).unwrap()
    }

    #[test]
    fn it_is_the_declarations_that_are_marked() {
        assert_eq!(excerpt(&[5]).range, 2..8);
        assert_eq!(excerpt(&[9, 3]).range, 2..10);
        assert_eq!(excerpt(&[usize::MAX]).range, 0..10);
    }

    #[test]
    fn a_window_moves_only_when_the_mark_leaves_it() {
        assert_eq!(excerpt(&[3, 5, 3, 6, 7]).windows(3), [3..6, 3..6, 3..6, 5..8, 5..8]);
    }
}

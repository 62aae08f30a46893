//! The user's Swift files: which dropped file a build's path means, and which of its lines to show.

use crate::{File, Workspace};

/// A longer run of lines without a cost is folded.
const MOST_PLAIN_LINES: usize = 8;
/// How many lines stay on each side of a fold.
const CONTEXT: usize = 2;

impl<B> File<B> {
    /// Whether it is Swift source.
    pub fn is_source(&self) -> bool {
        self.path.ends_with(".swift")
    }

    /// Whether it marks the dropped folder as a project's.
    fn marks_project(&self) -> bool {
        self.path.ends_with("/Package.swift") || self.path.contains(".xcodeproj/")
    }
}

impl<B> Workspace<B> {
    /// Takes the Swift files out of a drop. The tools and libraries in a project's folder do not take the place of
    /// an open app, so they are left out as well.
    pub fn take_sources(&self, files: &mut Vec<File<B>>) -> Vec<File<B>> {
        let marks = files.iter().filter(|file| self.app.is_some() && file.marks_project());
        let projects: Vec<_> = marks.map(|file| file.root().to_owned()).collect();
        let sources: Vec<_> = files.extract_if(.., |file| file.is_source()).collect();
        files.retain(|file| sources.is_empty() || projects.iter().all(|root| root != file.root()));
        sources
    }

    /// Gives Swift files to the open app, in place of any that were dropped under the same names.
    pub fn add_sources(&mut self, files: Vec<File<B>>) {
        let Some(app) = &self.app else { return };
        let sources = &mut self.inputs[app.input.0].sources;
        sources.retain(|old| files.iter().all(|new| new.root() != old.root()));
        sources.extend(files);
    }

    /// The one dropped file whose path ends most like a path in the build.
    pub fn source(&self, path: &str) -> Option<&File<B>> {
        let sources = &self.input(self.app.as_ref()?.input).sources;
        let shared =
            |file: &File<B>| file.path.rsplit('/').zip(path.rsplit('/')).take_while(|(a, b)| a == b).count();
        let most = sources.iter().map(shared).max().filter(|most| *most > 0)?;
        let mut best = sources.iter().filter(|file| shared(file) == most);
        best.next().filter(|_| best.next().is_none())
    }
}

/// The lines of a function in its file, from 1, with none for each fold. It starts at `first`, which holds
/// `name`, and has costs on `marked`, which ascend. If the text does not fit that, it is another version's.
pub fn excerpt(
    lines: &[&str],
    first: usize,
    name: Option<&str>,
    marked: &[usize],
) -> Option<Vec<Option<usize>>> {
    let line = |number: usize| lines.get(number.checked_sub(1)?).copied();
    let is_code = |number: &usize| {
        line(*number).is_some_and(|it| !it.trim().is_empty() && !it.trim().starts_with("//"))
    };
    // Top-level code is declared on line 1, whatever stands there.
    if (first > 1 && !is_code(&first))
        || !marked.iter().all(is_code)
        || !line(first)?.contains(name.unwrap_or_default())
    {
        return None;
    }
    // DWARF does not say where a function ends, but its indentation shows it.
    let indent = |text: &str| text.len() - text.trim_start().len();
    let (margin, last) = (indent(line(first)?), marked.last().map_or(first, |last| first.max(*last)));
    let closes = |number: &usize| is_code(number) && indent(lines[number - 1]) <= margin;
    let end = (last..=lines.len()).find(closes).unwrap_or(last);

    let mut stops: Vec<_> = [first, end].into_iter().chain(marked.iter().copied()).collect();
    tiny_sort::stable::sort(&mut stops);
    stops.dedup();
    let mut shown = vec![Some(stops[0])];
    for pair in stops.windows(2) {
        let (from, to) = (pair[0] + 1, pair[1]);
        if to - from > MOST_PLAIN_LINES {
            shown.extend((from..from + CONTEXT).map(Some).chain([None]).chain((to - CONTEXT..=to).map(Some)));
        } else {
            shown.extend((from..=to).map(Some));
        }
    }
    Some(shown)
}

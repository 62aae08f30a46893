//! Shares out the stage's width: which regions stand in which column, and how wide that is.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use swiftscope_model::{Block, Cell, Region, Scene, Step, format};

use crate::fold::{blocks_in, focus, has_heading};
use crate::metrics::{Spacing, length, pair_length, wish};
use crate::shown::note;

/// No row asks for more characters than this.
const MOST_CHARS: usize = 64;
/// A gutter's room for arrowheads and corners, before its lanes.
const GUTTER: f64 = 12.0;
/// The most free room that goes to a gutter, and to a column.
const MOST_AIR: f64 = 28.0;
const MOST_EXTRA: f64 = 90.0;

/// Consecutive steps that show the same regions in the same columns.
pub struct Run<'a> {
    pub steps: Range<usize>,
    pub columns: Vec<Vec<&'a Region>>,
}

/// Splits a scene into runs. There is one, unless `drop_idle` lets columns take turns in a narrow `width`.
pub fn runs<'a>(scene: &'a Scene, width: f64, spacing: &Spacing, drop_idle: bool) -> Vec<Run<'a>> {
    let capacity = ((width / least_pitch(spacing)) as usize).max(1);
    let all: BTreeSet<u8> = scene.regions.iter().map(|region| region.column).collect();
    if all.len() <= capacity || !drop_idle {
        return vec![Run { steps: 0..scene.steps.len(), columns: arrange(scene, &all, capacity) }];
    }

    let mut spans: Vec<(Range<usize>, BTreeSet<u8>)> = Vec::new();
    for (index, step) in scene.steps.iter().enumerate() {
        let needed = busy_columns(scene, step);
        match spans.last_mut() {
            Some((steps, shown)) if shown.union(&needed).count() <= capacity => {
                steps.end = index + 1;
                shown.extend(needed);
            }
            _ => spans.push((index..index + 1, needed)),
        }
    }
    let fill = |(steps, mut shown): (Range<usize>, BTreeSet<u8>)| {
        let mut idle: Vec<_> = all.difference(&shown).copied().collect();
        tiny_sort::stable::sort_by_key(&mut idle, |&column| {
            let regions = regions_of(scene, column);
            scene.steps[steps.clone()].iter().all(|step| blocks_in(step, &regions).next().is_none())
        });
        shown.extend(idle.into_iter().take(capacity.saturating_sub(shown.len())));
        Run { steps, columns: arrange(scene, &shown, capacity) }
    };
    spans.into_iter().map(fill).collect()
}

/// The least width that a column and its gutter are given.
fn least_pitch(spacing: &Spacing) -> f64 {
    spacing.column_width(spacing.least_chars) + GUTTER + spacing.lane
}

fn regions_of(scene: &Scene, column: u8) -> Vec<&Region> {
    scene.regions.iter().filter(|region| region.column == column).collect()
}

fn busy_columns(scene: &Scene, step: &Step) -> BTreeSet<u8> {
    let focus = focus(step);
    let busy =
        |region: &&Region| blocks_in(step, &[region]).flat_map(Block::ids).any(|id| focus.contains(id));
    scene.regions.iter().filter(busy).map(|region| region.column).collect()
}

/// Puts the `shown` columns into at most `capacity`, by stacking the neighbours with the fewest rows.
fn arrange<'a>(scene: &'a Scene, shown: &BTreeSet<u8>, capacity: usize) -> Vec<Vec<&'a Region>> {
    let rows = |regions: &[&Region]| {
        let in_step = |step| blocks_in(step, regions).map(|block| block.cells.len() + 1).sum::<usize>();
        scene.steps.iter().map(in_step).max().unwrap_or(0)
    };
    let mut columns: Vec<_> = shown.iter().map(|&column| regions_of(scene, column)).collect();
    while columns.len() > capacity {
        let right =
            (1..columns.len()).min_by_key(|&at| rows(&columns[at - 1]) + rows(&columns[at])).unwrap_or(1);
        let moved = columns.remove(right);
        columns[right - 1].extend(moved);
    }
    columns
}

/// How the rows of one block divide their width, in characters. A part that is left out has none.
#[derive(Clone, Debug, Default)]
pub struct RowFormat<'a> {
    pub margin: usize,
    pub size: usize,
    /// For the label and the value together.
    pub text: usize,
    /// The cells, and the block itself, that take a second line.
    pub wrapped: HashSet<&'a str>,
    /// Whether the rows are lines of code, not memory.
    pub listing: bool,
}

impl<'a> RowFormat<'a> {
    /// What a block asks for, in all the versions that the steps have of it.
    fn wanted(versions: &[&'a Block], listing: bool, spacing: &Spacing) -> Self {
        let cells = || versions.iter().flat_map(|block| &block.cells);
        let part = |longest: Option<usize>| longest.filter(|&chars| chars > 0).map_or(0, |chars| chars + 1);
        // A line of code is read whole.
        let unabridged = |cell: &Cell| if listing { length(&cell.label) - wish(&cell.label) } else { 0 };
        // The name of a single byte stands beside that.
        let aside = |cell: &Cell| if cell.bytes == Some(1) && !spacing.details { 4 } else { 0 };
        let text = |cell: &Cell| pair_length(&cell.label, &cell.value) + unabridged(cell) + aside(cell);
        // A margin that is no number names a register.
        let is_shown = |cell: &&Cell| spacing.details || cell.margin.starts_with(['x', 'r']);
        let sizes = cells().filter(|_| spacing.details).filter_map(|cell| cell.bytes);
        Self {
            margin: part(cells().filter(is_shown).map(|cell| length(&cell.margin).min(12)).max()),
            size: part(sizes.map(|bytes| length(&format::bytes(bytes)) + 1).max()),
            text: cells().map(text).max().unwrap_or(0),
            listing,
            ..Self::default()
        }
    }

    /// What it gets in a column of `chars`: sizes go first, since the gauge shows them too, then margins.
    fn granted(versions: &[&'a Block], listing: bool, chars: usize, spacing: &Spacing) -> Self {
        let mut format = Self::wanted(versions, listing, spacing);
        let labels = versions.iter().flat_map(|block| &block.cells).map(|cell| length(&cell.label));
        // An offset is worth more than the middle of a name, but an address is not.
        let before_margin = if listing || format.margin > 6 { labels.max().unwrap_or(0).min(30) } else { 14 };
        if format.margin + format.size + format.text.min(30) > chars {
            format.size = 0;
        }
        if format.margin + format.text.min(before_margin) > chars {
            format.margin = 0;
        }
        format.text = chars - format.margin - format.size;
        let overflows = |left: &str, right: &str, room: usize| {
            !left.is_empty() && !right.is_empty() && pair_length(left, right) > room
        };
        for block in versions {
            let cells = block.cells.iter().filter(|cell| overflows(&cell.label, &cell.value, format.text));
            format.wrapped.extend(cells.map(|cell| cell.id.as_str()));
            if spacing.tall_headings && overflows(&block.title, note(block, spacing.details), chars) {
                format.wrapped.insert(&block.id);
            }
        }
        format
    }
}

/// A column, with its place across the stage.
pub struct Column<'a> {
    pub regions: Vec<&'a Region>,
    pub x: f64,
    pub width: f64,
    /// The width of the gutter on its right.
    pub gutter: f64,
    /// By the id of the block.
    pub formats: HashMap<&'a str, RowFormat<'a>>,
}

fn block_versions<'a>(steps: &'a [Step], regions: &[&Region]) -> HashMap<&'a str, Vec<&'a Block>> {
    let mut versions: HashMap<&str, Vec<&Block>> = HashMap::new();
    for block in steps.iter().flat_map(|step| blocks_in(step, regions)) {
        versions.entry(&block.id).or_default().push(block);
    }
    versions
}

fn is_listing(block: &Block, regions: &[&Region]) -> bool {
    regions.iter().any(|region| region.id == block.region && region.kind.is_text())
}

/// How many characters would let a column show all of its text.
fn wanted_chars(steps: &[Step], regions: &[&Region], spacing: &Spacing) -> usize {
    let of_block = |versions: Vec<&Block>| {
        let format = RowFormat::wanted(&versions, is_listing(versions[0], regions), spacing);
        let headings = versions.iter().filter(|block| has_heading(block));
        let heading =
            headings.map(|block| pair_length(&block.title, note(block, spacing.details))).max().unwrap_or(0);
        heading.max(format.margin + format.text + 1 + format.size)
    };
    let titles = regions.iter().map(|region| length(&region.title));
    let wanted = block_versions(steps, regions).into_values().map(of_block).chain(titles).max();
    wanted.unwrap_or(0).clamp(spacing.least_chars.min(16), MOST_CHARS)
}

/// How many characters would let a column shorten no name either.
fn unabridged_chars(steps: &[Step], regions: &[&Region], spacing: &Spacing) -> usize {
    let of_block = |versions: Vec<&Block>| {
        let format = RowFormat::wanted(&versions, false, spacing);
        let cells = versions.iter().flat_map(|block| &block.cells);
        let rows =
            cells.map(|cell| format.margin + length(&cell.label) + 1 + length(&cell.value) + format.size);
        let headings =
            versions.iter().map(|block| length(&block.title) + 1 + length(note(block, spacing.details)));
        rows.chain(headings).max().unwrap_or(0)
    };
    block_versions(steps, regions).into_values().map(of_block).max().unwrap_or(0).min(2 * MOST_CHARS)
}

/// The width of the gutter on the right of each column, by the most arrows that one step sends through it.
fn gutters(steps: &[Step], columns: &[Vec<&Region>], spacing: &Spacing) -> Vec<f64> {
    let mut lanes = vec![0; columns.len()];
    for step in steps {
        let mut column_of = HashMap::new();
        for (index, regions) in columns.iter().enumerate() {
            column_of.extend(blocks_in(step, regions).flat_map(Block::ids).map(|id| (id, index)));
        }
        let mut targets = vec![HashSet::new(); columns.len()];
        for arrow in &step.arrows {
            if let (Some(&from), Some(&to)) = (column_of.get(&*arrow.from), column_of.get(&*arrow.to)) {
                let (left, right) = (from.min(to), from.max(to));
                targets[left].insert(&arrow.to);
                targets[left.max(right.saturating_sub(1))].insert(&arrow.to);
            }
        }
        for (most, targets) in lanes.iter_mut().zip(targets) {
            *most = targets.len().min(spacing.lanes).max(*most);
        }
    }
    let width = |(index, &lanes): (usize, &usize)| match lanes {
        0 if index + 1 == columns.len() => 0.0,
        0 => 2.0 * spacing.lane,
        _ => GUTTER + lanes as f64 * spacing.lane,
    };
    lanes.iter().enumerate().map(width).collect()
}

/// The width in which a run would shorten nothing and drop no column.
pub fn natural_width(steps: &[Step], columns: &[Vec<&Region>], spacing: &Spacing) -> f64 {
    let widths = columns.iter().map(|regions| spacing.column_width(wanted_chars(steps, regions, spacing)));
    let wanted: f64 = widths.chain(gutters(steps, columns, spacing)).sum();
    wanted.max(columns.len() as f64 * least_pitch(spacing))
}

/// Gives each column its share of `width`.
pub fn measure<'a>(
    steps: &'a [Step],
    columns: Vec<Vec<&'a Region>>,
    width: f64,
    spacing: &Spacing,
) -> Vec<Column<'a>> {
    let gutters = gutters(steps, &columns, spacing);
    let wish = |chars: fn(&[Step], &[&Region], &Spacing) -> usize| -> Vec<_> {
        columns.iter().map(|regions| spacing.column_width(chars(steps, regions, spacing))).collect()
    };
    let count = columns.len().max(1) as f64;
    let mut spare = width - gutters.iter().sum::<f64>();
    let mut widths = vec![0.0; columns.len()];
    for wished in [wish(wanted_chars), wish(unabridged_chars)] {
        let lacking: Vec<_> =
            wished.iter().zip(&widths).map(|(wished, has)| f64::max(wished - has, 0.0)).collect();
        for (width, more) in widths.iter_mut().zip(share(&lacking, spare)) {
            *width += more;
            spare -= more;
        }
    }
    // What is left gives the arrows air, and widens the columns, but not so far that a label and its value drift apart.
    let air = (spare / count / 2.0).min(MOST_AIR).floor();
    spare -= air * (count - 1.0);
    let extra = (spare / count).min(MOST_EXTRA);
    let mut x = ((spare - extra * count) / 2.0).floor();

    let (mut measured, last) = (Vec::new(), columns.len().saturating_sub(1));
    for (index, ((regions, width), gutter)) in columns.into_iter().zip(widths).zip(gutters).enumerate() {
        let (width, gutter) = ((width + extra).floor(), gutter + if index < last { air } else { 0.0 });
        let formats = block_versions(steps, &regions)
            .into_iter()
            .map(|(id, versions)| {
                (
                    id,
                    RowFormat::granted(
                        &versions,
                        is_listing(versions[0], &regions),
                        spacing.chars_in(width),
                        spacing,
                    ),
                )
            })
            .collect();
        measured.push(Column { regions, x, width, gutter, formats });
        x += width + gutter;
    }
    measured
}

/// Modest wishes are met in full, and the others share the rest equally.
fn share(wanted: &[f64], mut room: f64) -> Vec<f64> {
    let mut order: Vec<_> = (0..wanted.len()).collect();
    tiny_sort::stable::sort_by(&mut order, |&a, &b| wanted[a].total_cmp(&wanted[b]));
    let mut shares = vec![0.0; wanted.len()];
    for (served, &index) in order.iter().enumerate() {
        shares[index] = wanted[index].ceil().min(room / (wanted.len() - served) as f64);
        room -= shares[index];
    }
    shares
}

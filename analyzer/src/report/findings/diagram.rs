//! Amounts as rows of cells, on a scale at which the longest row can still be counted.

use swiftscope_model::{CellRun, Diagram, DiagramRow, Hue, format};

const MOST_CELLS: u64 = 128;

/// A row's label, its amount in words, and its parts.
pub(super) type Row<'a> = (&'a str, String, &'a [(u64, Hue, &'a str)]);

/// Sizes, in cells of `least_cell` bytes or a power of two times that.
pub(super) fn of_bytes(least_cell: u64, rows: &[Row<'_>]) -> Option<Diagram> {
    diagram((0..64).map_while(|doublings| least_cell.checked_mul(1 << doublings)), format::bytes, rows)
}

/// Things, in cells of 1, 2, 5, 10 or more of them.
pub(super) fn of_counts(noun: &str, rows: &[Row<'_>]) -> Option<Diagram> {
    let round_numbers = (0..18).flat_map(|zeros| [1, 2, 5].map(|digit| digit * 10u64.pow(zeros)));
    diagram(round_numbers, |cell| format::counted(cell, noun), rows)
}

fn diagram(
    mut scales: impl Iterator<Item = u64>,
    in_words: impl Fn(u64) -> String,
    rows: &[Row<'_>],
) -> Option<Diagram> {
    let total = |(_, _, parts): &Row<'_>| parts.iter().map(|part| part.0).fold(0, u64::saturating_add);
    let longest = rows.iter().map(total).max()?;
    let cell = scales.find(|cell| longest.div_ceil(*cell) <= MOST_CELLS)?;
    let row = |(label, amount, parts): &Row<'_>| {
        // Ends are rounded, not lengths, so that rows of one total are equally long.
        let (mut end, mut runs) = (0u64, Vec::new());
        for &(part, hue, label) in *parts {
            let start = end.div_ceil(cell);
            end = end.saturating_add(part);
            let cells = (end.div_ceil(cell) - start) as u8;
            runs.extend((cells > 0).then(|| CellRun { cells, hue, label: label.into() }));
        }
        DiagramRow { label: (*label).into(), amount: amount.clone(), runs }
    };
    Some(Diagram { cell: in_words(cell), rows: rows.iter().map(row).collect() })
}

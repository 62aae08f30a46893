//! Where each page's cell and bar stand. It depends on no ordering, so before and after share one map.

use std::sync::Arc;

use swiftscope_model::{PageBand, PageMap};

use crate::Rect;

/// Room around the cells for a ring.
const MARGIN: f64 = 3.0;
const LARGEST_PITCH: u8 = 60;
const HEADING: f64 = 21.0;
const BAND_GAP: f64 = 6.0;
const COLUMN_GAP: f64 = 28.0;
/// Below this width, the other bands go under the main ones.
const TWO_COLUMNS: f64 = 540.0;
/// How much taller it may then be.
const NARROW_SLACK: f64 = 1.3;
const NARROWEST_COLUMN: f64 = 250.0;
const CHART_HEIGHT: f64 = 72.0;
const LEGEND_HEIGHT: f64 = 24.0;

/// The cells of one band, in reading order.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Cells {
    /// Its top left corner is the first cell's.
    pub area: Rect,
    pub columns: usize,
    pub first_page: u64,
    pub pages: usize,
    pub is_main: bool,
}

/// Where a map's cells stand.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The room that it takes across.
    pub width: f64,
    /// The room that it takes down.
    pub height: f64,
    /// From one cell to the next.
    pub(super) pitch: f64,
    /// One for each of the map's bands.
    pub(super) bands: Vec<Cells>,
    /// The bar chart of the main bands, end to end.
    pub(super) chart: Option<Rect>,
    /// The most on any page of this map or its peers, in the other bands and in the main ones.
    peaks: [u32; 2],
}

impl Layout {
    /// The largest cells with which `map` and each of its peers fit in `height`.
    pub fn fit(map: &PageMap, peers: &[Arc<PageMap>], width: f64, height: f64, has_chart: bool) -> Self {
        let all = || peers.iter().map(|peer| &**peer).chain([map]);
        let inner = (width - 2.0 * MARGIN).max(1.0);
        let (splits, height): (&[f64], _) = if width < TWO_COLUMNS {
            (&[1.0], height * NARROW_SLACK)
        } else {
            (&[0.62, 0.54, 0.7, 0.46, 0.38], height)
        };
        let left_width = |split: &f64| {
            if *split < 1.0 { (inner * split).min(inner - NARROWEST_COLUMN - COLUMN_GAP) } else { inner }
        };
        let sizes = (3..=LARGEST_PITCH)
            .rev()
            .flat_map(|pitch| splits.iter().map(move |split| (f64::from(pitch), left_width(split))));
        let fits =
            |&(pitch, left): &(f64, f64)| all().all(|map| place(&map.bands, pitch, left, inner).1 <= height);
        let (pitch, left) = sizes.into_iter().find(fits).unwrap_or((3.0, left_width(&splits[0])));
        let (bands, mut bottom) = place(&map.bands, pitch, left, inner);

        let chart = has_chart.then(|| {
            let y = bottom + BAND_GAP + HEADING;
            bottom = y + CHART_HEIGHT;
            let pages: usize = bands.iter().filter(|it| it.is_main).map(|it| it.pages).sum();
            Rect {
                x: MARGIN,
                y,
                width: inner.min(pages.max(1) as f64 * f64::from(LARGEST_PITCH)),
                height: CHART_HEIGHT,
            }
        });
        let mut peaks = [1; 2];
        for band in all().flat_map(|map| &map.bands) {
            let peak = &mut peaks[usize::from(band.is_main)];
            *peak = band.before.iter().chain(&band.after).fold(*peak, |peak, count| peak.max(*count));
        }
        Self { width, height: (bottom + LEGEND_HEIGHT).ceil(), pitch, bands, chart, peaks }
    }

    /// The largest cells with which all of `map` fits in a fixed room.
    pub fn within(map: &PageMap, width: f64, height: f64) -> Self {
        let slack = if width < TWO_COLUMNS { NARROW_SLACK } else { 1.0 };
        Self::fit(map, &[], width, (height - LEGEND_HEIGHT - 1.0) / slack, false)
    }

    pub(super) fn peak(&self, is_main: bool) -> u32 {
        self.peaks[usize::from(is_main)]
    }

    pub(super) fn cell(&self, cells: &Cells, index: usize) -> Rect {
        let side = self.pitch - (self.pitch / 12.0).round().clamp(1.0, 4.0);
        let (column, row) = ((index % cells.columns) as f64, (index / cells.columns) as f64);
        Rect {
            x: cells.area.x + column * self.pitch,
            y: cells.area.y + row * self.pitch,
            width: side,
            height: side,
        }
    }

    /// Whether some page is drawn twice, because one section ends on it and another begins.
    pub(super) fn shares_pages(&self) -> bool {
        let overlap = |a: &Cells, b: &Cells| a.first_page < b.numbers().end && b.first_page < a.numbers().end;
        self.bands.iter().enumerate().any(|(index, a)| self.bands[..index].iter().any(|b| overlap(a, b)))
    }

    /// The page numbers that the bar chart shows, from the left.
    fn charted_pages(&self) -> impl Iterator<Item = u64> {
        self.bands.iter().filter(|cells| cells.is_main).flat_map(Cells::numbers)
    }

    /// The number of the page whose cell or bar is at a point.
    pub fn page_at(&self, x: f64, y: f64) -> Option<u64> {
        if let Some(chart) = self.chart.filter(|chart| chart.contains(x, y)) {
            let index = (x - chart.x) / chart.width * self.charted_pages().count() as f64;
            return self.charted_pages().nth(index as usize);
        }
        let cells = self.bands.iter().find(|cells| cells.area.contains(x, y))?;
        let [column, row] = [x - cells.area.x, y - cells.area.y].map(|offset| (offset / self.pitch) as usize);
        cells.numbers().nth(row * cells.columns + column).filter(|_| column < cells.columns)
    }

    /// The page that an arrow key leads to. Past the end of a band it goes on in the next.
    pub fn neighbour(&self, from: Option<u64>, (right, down): (isize, isize)) -> Option<u64> {
        let mut pages = Vec::new();
        for cells in &self.bands {
            // Bands next to each other may share a page, which must not be a dead end.
            let last = pages.last().map(|(page, _)| *page);
            pages
                .extend(cells.numbers().filter(|page| Some(*page) != last).map(|page| (page, cells.columns)));
        }
        let index = match pages.iter().position(|(page, _)| Some(*page) == from) {
            Some(index) => index.saturating_add_signed(right + down * pages[index].1 as isize),
            None => 0,
        };
        pages.get(index).or(pages.last()).map(|(page, _)| *page)
    }
}

impl Cells {
    pub fn numbers(&self) -> std::ops::Range<u64> {
        self.first_page..self.first_page.saturating_add(self.pages as u64)
    }
}

/// Stacks the main bands in a column `left` wide, and the others in what remains, if anything does.
fn place(bands: &[PageBand], pitch: f64, left: f64, width: f64) -> (Vec<Cells>, f64) {
    let mut bottoms = [-BAND_GAP; 2];
    let cells = bands.iter().map(|band| {
        let is_beside = !band.is_main && left < width;
        let (x, width) = if is_beside { (left + COLUMN_GAP, width - left - COLUMN_GAP) } else { (0.0, left) };
        let (columns, pages) = (((width / pitch) as usize).max(1), band.before.len());
        let bottom = &mut bottoms[usize::from(is_beside)];
        let y = *bottom + BAND_GAP + HEADING;
        let area = Rect { x: (MARGIN + x).round(), y, width, height: pages.div_ceil(columns) as f64 * pitch };
        *bottom = y + area.height;
        Cells { area, columns, first_page: band.first_page, pages, is_main: band.is_main }
    });
    (cells.collect(), bottoms[0].max(bottoms[1]).max(0.0))
}

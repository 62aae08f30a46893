//! One frame of a heatmap.

use std::collections::BTreeMap;

use swiftscope_model::{PageBand, PageMap, format};

use super::layout::{Cells, Layout};
use super::motion::{self, Dot, State};
use crate::{Anchor, Color, Layer, Node, Outline, Rect, Shape, Text};

/// A smaller cell has no room for its count.
const NUMBERED_PITCH: f64 = 33.0;
/// From a heading's middle to what it heads.
const HEADING_GAP: f64 = 11.0;
/// Pages of one shade are drawn as one shape, so there are only so many.
const SHADES: f64 = 32.0;

/// What decides how a heatmap looks.
pub struct Heatmap<'a> {
    /// The pages.
    pub map: &'a PageMap,
    /// Their places.
    pub layout: &'a Layout,
    /// The moment.
    pub state: &'a State,
    /// Some of the main bands' things, while the others fade: how many start on each page, by its number.
    pub subset: Option<&'a BTreeMap<u64, u32>>,
}

/// What one page shows.
#[derive(Clone, Copy)]
struct Page {
    number: u64,
    /// Its count as linked.
    before: f64,
    count: f64,
    /// Whether it is left out of the highlight.
    is_faded: bool,
    color: Color,
}

/// Adds a rectangle to a shape of that colour and radius among those from `first` on.
fn fill(shapes: &mut Vec<Shape>, first: usize, rect: Rect, radius: f64, color: Color) {
    match shapes[first..].iter_mut().find(|shape| shape.fill == color).map(|shape| &mut shape.outline) {
        Some(Outline::Boxes(boxes, _)) => boxes.push(rect),
        _ => shapes.push(Shape::filled(rect.rounded(radius), color, 1.0)),
    }
}

fn words(content: String, x: f64, middle: f64, anchor: Anchor) -> Text {
    Text { prose: true, anchor, ..Text::new(content, x, middle, Color::Muted) }
}

fn title(node: &mut Node, area: Rect, title: String, aside: &str) {
    let (y, room) = (area.y - HEADING_GAP, ((area.width / 6.9) as usize).saturating_sub(title.len() + 2));
    let aside =
        if aside.chars().count() > room { aside.split(" · ").next().unwrap_or(aside) } else { aside };
    node.texts.push(Text { bold: true, color: Color::Text, ..words(title, area.x, y, Anchor::Start) });
    node.texts.push(words(format!("  {}", format::shorten(aside, room)), area.x, y, Anchor::Follows));
}

impl Heatmap<'_> {
    /// The heatmap at the origin.
    pub fn node(&self, id: &str) -> Node {
        let mut node = Node::new(Layer::Pages, id, Rect::sized(self.layout.width, self.layout.height));
        let (mut in_the_air, mut charted) = (Vec::new(), Vec::new());
        for ((band, cells), packed) in self.map.bands.iter().zip(&self.layout.bands).zip(&self.state.packing)
        {
            let (counts, dots) = motion::moment(band, *packed);
            let pages = cells.numbers().zip(&band.before).zip(counts);
            let pages: Vec<_> =
                pages.map(|((number, before), count)| self.page(band, number, *before, count)).collect();
            self.band(&mut node, band, cells, &pages);
            for dot in &dots {
                fill(&mut in_the_air, 0, self.dot(cells, dot), 1.4, Color::Heat(band.is_main, 200));
            }
            charted.extend(pages.into_iter().filter(|_| band.is_main));
        }
        let main = self.map.bands.iter().find(|band| band.is_main);
        if let Some((chart, main)) = self.layout.chart.zip(main) {
            self.chart(&mut node, main, chart, &charted);
        }
        self.legend(&mut node, main.map_or("thing", |band| &band.noun));
        node.shapes.append(&mut in_the_air);
        node
    }

    fn page(&self, band: &PageBand, number: u64, before: u32, count: f64) -> Page {
        let (count, is_faded) = match self.subset.filter(|_| band.is_main) {
            Some(subset) => subset.get(&number).map_or((count, true), |some| (f64::from(*some), false)),
            None => (count.round(), self.state.lit.as_ref().is_some_and(|lit| !lit.contains(&number))),
        };
        // Most pages hold far less than the fullest, so the low end gets more of the ramp.
        let level = (count / f64::from(self.layout.peak(band.is_main))).powf(0.7);
        let color = match is_faded {
            _ if count < 1.0 => Color::Panel,
            true => Color::Line,
            false => Color::Heat(band.is_main, ((level * SHADES).round() / SHADES * 255.0) as u8),
        };
        Page { number, before: before.into(), count, is_faded, color }
    }

    fn band(&self, node: &mut Node, band: &PageBand, cells: &Cells, pages: &[Page]) {
        let held = pages.iter().filter(|page| page.count >= 1.0);
        let (all, lit) = (held.clone().count() as u64, held.filter(|page| !page.is_faded).count() as u64);
        let part = if lit < all { format!("{} of ", format::count(lit)) } else { String::new() };
        let section = band.section.rsplit(',').next().unwrap_or_default();
        title(node, cells.area, band.title(), &format!("{part}{} · {section}", format::counted(all, "page")));

        let (pitch, first, mut rings) = (self.layout.pitch, node.shapes.len(), Vec::new());
        let radius = (pitch / 7.0).min(7.0);
        for (index, page) in pages.iter().enumerate() {
            let rect = self.layout.cell(cells, index);
            fill(&mut node.shapes, first, rect, radius, page.color);
            if let (Color::Heat(is_main, level), NUMBERED_PITCH..) = (page.color, pitch) {
                let (x, y) = (rect.x + rect.width / 2.0, rect.y + rect.height / 2.0);
                let count = words(format::count(page.count as u64), x, y, Anchor::Middle);
                let size = (pitch / 4.0).clamp(10.0, 13.0).round();
                node.texts.push(Text { color: Color::OnHeat(is_main, level), ..count.sized(size) });
            }
            rings.extend(self.state.ringed.contains(&page.number).then(|| rect.inset(-2.0)));
        }
        node.shapes.push(Shape::line(Outline::Boxes(rings, radius + 2.0), Color::Text, 2.0, 1.0));
    }

    fn dot(&self, cells: &Cells, dot: &Dot) -> Rect {
        let (from, to) = (self.layout.cell(cells, dot.from), self.layout.cell(cells, dot.to));
        let side = (self.layout.pitch / 9.0).clamp(2.5, 4.5);
        let along = |from: f64, to: f64, spot: f64| {
            from + (to - from) * dot.travelled + spot * (self.layout.pitch - 2.0 * side).max(0.0)
        };
        Rect {
            x: along(from.x, to.x, dot.spot.0),
            y: along(from.y, to.y, dot.spot.1),
            width: side,
            height: side,
        }
    }

    /// A bar for each page, in front of the bar that it had as linked.
    fn chart(&self, node: &mut Node, main: &PageBand, area: Rect, pages: &[Page]) {
        let peak = self.layout.peak(true);
        let per_bar = (pages.len() as f64 / area.width * 1.5).ceil().max(1.0) as usize;
        let order =
            if per_bar == 1 { "in address order".into() } else { format!("the fullest of each {per_bar}") };
        let aside = format!("{order}, from 0 to {}", format::count(peak.into()));
        title(node, Rect { width: self.layout.width, ..area }, format!("{} per page", main.title()), &aside);
        let stride = area.width / pages.len().div_ceil(per_bar).max(1) as f64;
        // Thin bars overlap a little, or seams would show between them.
        let width = stride - if stride < 3.0 { -0.5 } else { (stride / 7.0).clamp(1.0, 6.0) };
        let first = node.shapes.len();
        fill(&mut node.shapes, first, Rect { y: area.bottom(), height: 1.0, ..area }, 0.0, Color::Line);
        for (index, group) in pages.chunks(per_bar).enumerate() {
            let behind = group.iter().map(|page| if page.is_faded { page.count } else { page.before });
            let is_ringed = group.iter().any(|page| self.state.ringed.contains(&page.number));
            let fullest = group.iter().filter(|page| !page.is_faded).max_by_key(|page| page.count as u64);
            let front = fullest.map(|page| (page.count, if is_ringed { Color::Text } else { page.color }));
            let bars = [(behind.fold(0.0, f64::max), Color::Line)].into_iter().chain(front);
            for (count, color) in bars.filter(|(count, _)| *count >= 1.0) {
                let height = (count / f64::from(peak) * area.height).max(1.5);
                let bar =
                    Rect { x: area.x + index as f64 * stride, y: area.bottom() - height, width, height };
                fill(&mut node.shapes, first, bar, (stride / 6.0).min(2.0), color);
            }
        }
    }

    fn legend(&self, node: &mut Node, noun: &str) {
        const SWATCHES: u8 = 7;
        let (y, left) =
            (self.layout.height - 9.0, self.layout.bands.first().map_or(0.0, |cells| cells.area.x));
        for swatch in 0..SWATCHES {
            let rect = Rect { x: left + 11.0 * f64::from(swatch + 1), y: y - 5.0, width: 10.0, height: 10.0 };
            node.shapes.push(Shape::filled(
                rect.rounded(2.0),
                Color::Heat(true, 255 / (SWATCHES - 1) * swatch),
                1.0,
            ));
        }
        let size = format::bytes(self.map.page_size);
        let scale = match self.layout.width {
            ..420.0 => format!("{size} a cell"),
            720.0.. if self.layout.shares_pages() => {
                format!("Each cell is a page of {size}; one that two sections share counts once")
            }
            _ => format!("Each cell is a page of {size}"),
        };
        let peak = format::counted(self.layout.peak(true).into(), noun);
        node.texts.push(words("1".into(), left, y, Anchor::Start));
        node.texts.push(words(peak, left + 15.0 + f64::from(SWATCHES) * 11.0, y, Anchor::Start));
        node.texts.push(words(scale, self.layout.width - left, y, Anchor::End));
    }
}

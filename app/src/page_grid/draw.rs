//! One frame of the heatmap.

use swiftscope_model::{Band, BandKind, PageGrid, format};
use swiftscope_stage::Rect;

use super::Highlight;
use super::layout::{Cells, Layout};
use super::motion::{self, Dot, Packing};
use super::palette::{Colour, Palette};
use super::picture::{Anchor, Picture, Shape, Type};
use super::table::contents;

/// A smaller cell has no room for its count.
const NUMBERED_PITCH: f64 = 33.0;
/// From a heading's baseline to what it heads.
const HEADING_GAP: f64 = 9.0;

pub struct Drawing<'a> {
    pub grid: &'a PageGrid,
    pub layout: &'a Layout,
    pub palette: &'a Palette,
    pub packing: Packing,
    pub highlight: Option<&'a Highlight>,
    pub ringed: &'a [u64],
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
}

impl Drawing<'_> {
    pub fn picture(&self) -> Picture {
        let (mut shapes, mut in_the_air, mut charted) = (Vec::new(), Vec::new(), Vec::new());
        for (band, cells) in self.grid.bands.iter().zip(&self.layout.bands) {
            let (counts, dots) = motion::moment(band, self.packing.of(band.kind));
            let pages: Vec<Page> = (cells.numbers().zip(&band.before).zip(counts))
                .map(|((number, before), count)| self.page(band.kind, number, *before, count))
                .collect();
            self.heading(band, cells, &pages, &mut shapes);
            self.cells(cells, &pages, &mut shapes);
            in_the_air.extend(dots.iter().map(|dot| self.dot(cells, dot)));
            if band.kind == BandKind::Descriptors {
                charted.extend(pages);
            }
        }
        if let Some(chart) = self.layout.chart {
            self.chart(chart, &charted, &mut shapes);
        }
        self.legend(&mut shapes);
        shapes.append(&mut in_the_air);
        Picture { width: self.layout.width, height: self.layout.height, shapes }
    }

    fn page(&self, kind: BandKind, number: u64, before: u32, count: f64) -> Page {
        let (count, is_faded) = match self.highlight {
            Some(Highlight::Pages(pages)) => (count, !pages.contains(&number)),
            Some(Highlight::Descriptors(lit)) if kind == BandKind::Descriptors => {
                lit.get(&number).map_or((count, true), |lit| (f64::from(*lit), false))
            }
            _ => (count, false),
        };
        Page { number, before: before.into(), count: count.round(), is_faded }
    }

    fn colour(&self, kind: BandKind, page: &Page) -> Colour {
        if page.count < 1.0 {
            return self.palette.empty;
        }
        // Most pages hold far less than the fullest, so the low end gets more of the ramp.
        let level = (page.count / f64::from(self.layout.peak(kind))).powf(0.7);
        match page.is_faded {
            true => self.palette.empty.mix(self.palette.ink_soft, 0.12),
            false => self.palette.heat(kind, level),
        }
    }

    fn small(&self, anchor: Anchor) -> Type {
        Type { size: 12.0, weight: 400, anchor, colour: self.palette.ink_soft }
    }

    fn title(&self, area: Rect, title: &str, aside: String, shapes: &mut Vec<Shape>) {
        let style = Type { size: 12.5, weight: 600, anchor: Anchor::Start, colour: self.palette.ink };
        let room = ((area.width / 6.0) as usize).saturating_sub(title.len());
        let aside = (format::shorten(&aside, room).into_owned(), self.small(Anchor::Start));
        shapes.push(Shape::Heading {
            x: area.x,
            y: area.y - HEADING_GAP,
            runs: [(title.into(), style), aside],
        });
    }

    fn heading(&self, band: &Band, cells: &Cells, pages: &[Page], shapes: &mut Vec<Shape>) {
        let held = pages.iter().filter(|page| page.count >= 1.0);
        let (all, lit) = (held.clone().count() as u64, held.filter(|page| !page.is_faded).count() as u64);
        let part = if lit < all { format!("{} of ", format::count(lit)) } else { String::new() };
        let section = band.section.rsplit(',').next().unwrap_or_default();
        let aside = format!("{part}{} · {section}", format::counted(all, "page"));
        self.title(cells.area, contents(band.kind), aside, shapes);
    }

    fn cells(&self, cells: &Cells, pages: &[Page], shapes: &mut Vec<Shape>) {
        let pitch = self.layout.pitch;
        let radius = (pitch / 7.0).min(7.0);
        let mut rings = Vec::new();
        for (index, page) in pages.iter().enumerate() {
            let (rect, colour) = (self.layout.cell(cells, index), self.colour(cells.kind, page));
            shapes.push(Shape::Fill { rect, radius, colour });
            if pitch >= NUMBERED_PITCH && page.count >= 1.0 && !page.is_faded {
                let size = (pitch / 4.0).clamp(10.0, 13.0).round();
                let style = Type { size, weight: 500, anchor: Anchor::Middle, colour: colour.ink() };
                let (x, y) = (rect.x + rect.width / 2.0, rect.y + rect.height / 2.0 + size * 0.36);
                shapes.push(Shape::Text { x, y, text: format::count(page.count as u64), style });
            }
            if self.ringed.contains(&page.number) {
                rings.push(Shape::Ring {
                    rect: rect.inset(-2.0),
                    radius: radius + 2.0,
                    colour: self.palette.ink,
                });
            }
        }
        shapes.append(&mut rings);
    }

    fn dot(&self, cells: &Cells, dot: &Dot) -> Shape {
        let (from, to) = (self.layout.cell(cells, dot.from), self.layout.cell(cells, dot.to));
        let side = (self.layout.pitch / 9.0).clamp(2.5, 4.5);
        let along = |from: f64, to: f64, spot: f64| {
            from + (to - from) * dot.travelled + spot * (self.layout.pitch - 2.0 * side).max(0.0)
        };
        let rect = Rect {
            x: along(from.x, to.x, dot.spot.0),
            y: along(from.y, to.y, dot.spot.1),
            width: side,
            height: side,
        };
        Shape::Fill { rect, radius: side / 2.0, colour: self.palette.heat(cells.kind, 0.8) }
    }

    /// A bar for each page, in front of the bar that it had as linked.
    fn chart(&self, area: Rect, pages: &[Page], shapes: &mut Vec<Shape>) {
        let peak = self.layout.peak(BandKind::Descriptors);
        let per_bar = (pages.len() as f64 / area.width * 1.5).ceil().max(1.0) as usize;
        let aside = match per_bar {
            1 => format!("in address order, from 0 to {}", format::count(peak.into())),
            _ => format!("the fullest of each {per_bar}, from 0 to {}", format::count(peak.into())),
        };
        self.title(Rect { width: self.layout.width, ..area }, "Descriptors per page", aside, shapes);
        let stride = area.width / pages.len().div_ceil(per_bar).max(1) as f64;
        // Thin bars overlap a little, or seams would show between them.
        let gap = if stride < 3.0 { -0.5 } else { (stride / 7.0).clamp(1.0, 6.0) };
        let bottom = area.y + area.height;
        for (index, group) in pages.chunks(per_bar).enumerate() {
            let mut bar = |count: f64, colour| {
                let height = (count / f64::from(peak) * area.height).max(1.5);
                let rect = Rect {
                    x: area.x + index as f64 * stride,
                    y: bottom - height,
                    width: stride - gap,
                    height,
                };
                shapes.extend((count >= 1.0).then_some(Shape::Fill {
                    rect,
                    radius: (stride / 6.0).min(2.0),
                    colour,
                }));
            };
            let behind = group.iter().map(|page| if page.is_faded { page.count } else { page.before });
            bar(behind.fold(0.0, f64::max), self.palette.line);
            let lit = group.iter().filter(|page| !page.is_faded);
            if let Some(fullest) = lit.max_by_key(|page| page.count as u64) {
                let is_ringed = group.iter().any(|page| self.ringed.contains(&page.number));
                bar(
                    fullest.count,
                    if is_ringed { self.palette.ink } else { self.colour(BandKind::Descriptors, fullest) },
                );
            }
        }
        shapes.push(Shape::Fill {
            rect: Rect { y: bottom, height: 1.0, ..area },
            radius: 0.0,
            colour: self.palette.line,
        });
    }

    fn legend(&self, shapes: &mut Vec<Shape>) {
        const SWATCHES: u8 = 7;
        let (y, style) = (self.layout.height - 5.0, self.small(Anchor::Start));
        let left = self.layout.bands.first().map_or(0.0, |cells| cells.area.x);
        shapes.push(Shape::Text { x: left, y, text: "1".into(), style });
        for swatch in 0..SWATCHES {
            let rect =
                Rect { x: left + 11.0 + f64::from(swatch) * 11.0, y: y - 9.5, width: 10.0, height: 10.0 };
            let colour =
                self.palette.heat(BandKind::Descriptors, f64::from(swatch) / f64::from(SWATCHES - 1));
            shapes.push(Shape::Fill { rect, radius: 2.0, colour });
        }
        let text = format::counted(self.layout.peak(BandKind::Descriptors).into(), "descriptor");
        shapes.push(Shape::Text { x: left + 15.0 + f64::from(SWATCHES) * 11.0, y, text, style });
        let size = format::bytes(self.grid.figures.page_size);
        let text = match self.layout.width {
            ..420.0 => format!("{size} a cell"),
            680.0.. if self.layout.shares_pages() => {
                format!("Each cell is a page of {size}; one that two sections share counts once")
            }
            _ => format!("Each cell is a page of {size}"),
        };
        shapes.push(Shape::Text { x: self.layout.width - left, y, text, style: self.small(Anchor::End) });
    }
}

/// The picture on a background, under a title and a second line, to stand alone on a slide.
pub fn slide(mut picture: Picture, [title, subtitle]: [String; 2], palette: &Palette) -> Picture {
    const MARGIN: f64 = 32.0;
    const HEADER: f64 = 62.0;
    let (width, height) = (picture.width.max(720.0) + 2.0 * MARGIN, picture.height + HEADER + 2.0 * MARGIN);
    let line = |y, text, size, weight, colour| Shape::Text {
        x: MARGIN + 3.0,
        y: MARGIN + y,
        text,
        style: Type { size, weight, anchor: Anchor::Start, colour },
    };
    let mut shapes = vec![
        Shape::Fill { rect: Rect { x: 0.0, y: 0.0, width, height }, radius: 0.0, colour: palette.canvas },
        line(18.0, title, 21.0, 700, palette.ink),
        line(40.0, subtitle, 12.5, 400, palette.ink_soft),
    ];
    picture.shapes.iter_mut().for_each(|shape| shape.shift(MARGIN, MARGIN + HEADER));
    shapes.append(&mut picture.shapes);
    Picture { width, height, shapes }
}

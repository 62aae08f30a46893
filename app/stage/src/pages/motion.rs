//! Things on their way from one page to another.

use std::collections::BTreeSet;

use swiftscope_model::{PageBand, PageMap, PagePanel};

use crate::tween::{lerp, progress};

/// The share of the whole move for which each thing is in the air.
const FLIGHT: f64 = 0.4;
/// About how many dots stand for a band's things.
const DOTS: u64 = 1200;

/// A heatmap at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    /// How far each band has moved: 0 as linked, 1 packed.
    pub packing: Vec<f64>,
    /// The numbers of the pages in colour; all, if none.
    pub lit: Option<BTreeSet<u64>>,
    /// The numbers of the pages to ring.
    pub ringed: Vec<u64>,
}

impl State {
    /// The state at `time`, which is 0 at `from` and 1 at `to`. Pages light up one by one.
    pub fn between(map: &PageMap, from: &PagePanel, to: &PagePanel, time: f64) -> Self {
        let packing = |band| lerp(from.packed.contains(&band).into(), to.packed.contains(&band).into(), time);
        let nearer = if time < 0.5 { from } else { to };
        let lit: Option<BTreeSet<u64>> = match from.lit.as_ref().zip(to.lit.as_ref()) {
            Some((old, new)) => {
                let count = lerp(old.len() as f64, new.len() as f64, progress(time, (0.0, 1.0))).round();
                Some(
                    if old.len() > new.len() { old } else { new }
                        .iter()
                        .copied()
                        .take(count as usize)
                        .collect(),
                )
            }
            None => nearer.lit.as_ref().map(|lit| lit.iter().copied().collect()),
        };
        let ringed = if time < 1.0 { from.ringed.clone() } else { to.ringed.clone() };
        Self { packing: (0..map.bands.len()).map(packing).collect(), lit, ringed }
    }
}

/// Some things in the air.
pub(super) struct Dot {
    pub from: usize,
    pub to: usize,
    /// How much of the way lies behind, eased.
    pub travelled: f64,
    /// Where in its cells it starts and lands, each from 0 to 1.
    pub spot: (f64, f64),
}

/// The count on each page of `band` when it is packed that far, and what is in the air.
pub(super) fn moment(band: &PageBand, packed: f64) -> (Vec<f64>, Vec<Dot>) {
    let at_rest = |counts: &[u32]| counts.iter().copied().map(f64::from).collect::<Vec<_>>();
    if packed <= 0.0 || packed >= 1.0 {
        return (at_rest(if packed <= 0.0 { &band.before } else { &band.after }), Vec::new());
    }
    let mut counts = at_rest(&band.before);
    let mut dots = Vec::new();
    let moving = || band.flows.iter().filter(|flow| flow.from != flow.to);
    let total: u64 = moving().map(|flow| u64::from(flow.count)).sum();
    let per_dot = total.div_ceil(DOTS).max(1);
    // Pages fill in order, as the linker would fill them.
    let filled = moving().map(|flow| f64::from(flow.to) + 1.0).fold(1.0, f64::max);
    let travelled = |place: f64| ((packed - place / filled * (1.0 - FLIGHT)) / FLIGHT).clamp(0.0, 1.0);
    let mut seen = 0;
    for flow in moving() {
        let (from, to, count) = (flow.from as usize, flow.to as usize, f64::from(flow.count));
        let share = travelled(to as f64 + 0.5);
        for (page, change) in [(from, -(share * 2.0).min(1.0)), (to, (share * 2.0 - 1.0).max(0.0))] {
            if let Some(held) = counts.get_mut(page) {
                *held += change * count;
            }
        }
        let numbers = seen / per_dot..(seen + u64::from(flow.count)) / per_dot;
        seen += u64::from(flow.count);
        dots.extend(numbers.filter_map(|number| {
            // Irrational strides spread the dots evenly, and the same way in every frame.
            let [x, y, delay] = [0.7549, 0.5698, 0.618].map(|stride: f64| (number as f64 * stride).fract());
            let share = travelled(to as f64 + delay);
            let travelled = progress(share, (0.0, 1.0));
            (share > 0.0 && share < 1.0).then_some(Dot { from, to, travelled, spot: (x, y) })
        }));
    }
    (counts, dots)
}

//! Records on their way from one ordering to another.

use leptos::prelude::*;
use swiftscope_model::{Band, BandKind, Ordering};

use crate::browser;

const MILLISECONDS: f64 = 1500.0;
/// The share of the whole move for which each record is in the air.
const FLIGHT: f64 = 0.4;
/// About how many dots stand for a band's records.
const DOTS: u64 = 1200;

/// How far the descriptors and the slots have moved: 0 as linked, 1 packed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Packing([f64; 2]);

impl Packing {
    fn under(ordering: Ordering) -> Self {
        Self([ordering != Ordering::Before, ordering == Ordering::Slots].map(f64::from))
    }

    pub fn of(self, kind: BandKind) -> f64 {
        match kind {
            BandKind::Descriptors => self.0[0],
            BandKind::Records => 0.0,
            BandKind::Slots => self.0[1],
        }
    }
}

/// A packing that moves towards `ordering`, and turns back smoothly if that changes on the way.
pub fn follow(ordering: Signal<Ordering>) -> RwSignal<Packing> {
    let packing = RwSignal::new(Packing::under(ordering.get_untracked()));
    let last_frame = StoredValue::new(None);
    Effect::new(move || {
        let (goal, now) = (Packing::under(ordering.get()), packing.get());
        if now == goal {
            return last_frame.set_value(None);
        }
        let since = *last_frame.write_value().get_or_insert_with(browser::now);
        let frame = request_animation_frame_with_handle(move || {
            let time = browser::now();
            let most = if browser::reduced_motion() { 1.0 } else { (time - since) / MILLISECONDS };
            let towards = |index: usize| goal.0[index].clamp(now.0[index] - most, now.0[index] + most);
            last_frame.try_set_value(Some(time));
            packing.try_set(Packing([0, 1].map(towards)));
        });
        if let Ok(frame) = frame {
            on_cleanup(move || frame.cancel());
        }
    });
    packing
}

/// Some records in the air.
pub struct Dot {
    pub from: usize,
    pub to: usize,
    /// How much of the way lies behind, eased.
    pub travelled: f64,
    /// Where in its cells it starts and lands, each from 0 to 1.
    pub spot: (f64, f64),
}

/// The count on each page of `band` when it is packed that far, and what is in the air.
pub fn moment(band: &Band, packed: f64) -> (Vec<f64>, Vec<Dot>) {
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
            let travelled = share * share * (3.0 - 2.0 * share);
            (share > 0.0 && share < 1.0).then_some(Dot { from, to, travelled, spot: (x, y) })
        }));
    }
    (counts, dots)
}

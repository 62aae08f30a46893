//! Stacks boxes that come and go, so that each keeps one place and those that never meet share room.

use std::collections::HashMap;

/// The boxes of one step from the top, by id and height.
pub type Pile<'a> = Vec<(&'a str, f64)>;

/// The top of each box of each pile.
///
/// A box moves only if the piles disagree on an order, or if keeping every place would take more than
/// `slack` beyond the tallest pile, as for a listing that scrolls.
pub fn stack(piles: &[Pile], gap: f64, slack: f64) -> Vec<Vec<f64>> {
    let packed: Vec<_> = piles.iter().map(|pile| pack(pile, gap)).collect();
    match steady(piles, gap) {
        Some(tops) if tallest(piles, &tops) <= tallest(piles, &packed) + slack => tops,
        _ => packed,
    }
}

/// Where a stacked pile ends.
pub fn bottom(pile: &Pile, tops: &[f64]) -> f64 {
    pile.last().zip(tops.last()).map_or(0.0, |((_, height), top)| top + height)
}

/// Where the tallest of the stacked piles ends.
pub fn tallest(piles: &[Pile], tops: &[Vec<f64>]) -> f64 {
    piles.iter().zip(tops).map(|(pile, tops)| bottom(pile, tops)).fold(0.0, f64::max)
}

fn pack(pile: &Pile, gap: f64) -> Vec<f64> {
    pile.iter().scan(0.0, |next, (_, height)| Some(std::mem::replace(next, *next + height + gap))).collect()
}

/// Longest paths in the graph of "stands right above", or none if that has a cycle.
fn steady(piles: &[Pile], gap: f64) -> Option<Vec<Vec<f64>>> {
    #[derive(Default)]
    struct Place<'a> {
        top: f64,
        unplaced_above: usize,
        below: Vec<(&'a str, f64)>,
    }

    let mut places: HashMap<&str, Place> = HashMap::new();
    for pile in piles {
        for (index, &(id, height)) in pile.iter().enumerate() {
            let place = places.entry(id).or_default();
            place.unplaced_above += usize::from(index > 0);
            place.below.extend(pile.get(index + 1).map(|&(next, _)| (next, height + gap)));
        }
    }
    let mut ready: Vec<_> =
        places.iter().filter(|(_, place)| place.unplaced_above == 0).map(|(id, _)| *id).collect();
    while let Some(id) = ready.pop() {
        let place = places.get_mut(id)?;
        let top = place.top;
        for (next_id, distance) in std::mem::take(&mut place.below) {
            let next = places.get_mut(next_id)?;
            next.top = next.top.max(top + distance);
            next.unplaced_above -= 1;
            if next.unplaced_above == 0 {
                ready.push(next_id);
            }
        }
    }
    let acyclic = places.values().all(|place| place.unplaced_above == 0);
    acyclic.then(|| piles.iter().map(|pile| pile.iter().map(|(id, _)| places[id].top).collect()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn room_is_kept_for_a_box_that_comes_later_and_shared_by_those_that_never_meet() {
        let piles = [vec![("z", 10.0)], vec![("a", 20.0), ("z", 10.0)], vec![("b", 30.0), ("z", 10.0)]];
        assert_eq!(stack(&piles, 1.0, 0.0), [vec![31.0], vec![0.0, 31.0], vec![0.0, 31.0]]);
    }

    #[test]
    fn boxes_move_when_they_swap_or_scroll() {
        let swapped = [vec![("a", 10.0), ("b", 10.0)], vec![("b", 10.0), ("a", 10.0)]];
        assert_eq!(stack(&swapped, 0.0, 100.0), [[0.0, 10.0], [0.0, 10.0]]);
        let scrolled = [vec![("a", 10.0), ("b", 10.0)], vec![("b", 10.0), ("c", 10.0)]];
        assert_eq!(stack(&scrolled, 0.0, 5.0), [[0.0, 10.0], [0.0, 10.0]]);
    }
}

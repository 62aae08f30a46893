//! Finds a path for each arrow: along gutters in lanes, and across columns where nothing stands.

use std::collections::HashMap;

use crate::{Point, Rect};

/// How near two horizontal lines may run, and how near one may come to a box.
const CLEARANCE: f64 = 3.0;

/// A box at which an arrow starts or ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct End {
    pub column: usize,
    pub frame: Rect,
}

/// What one step asks for.
pub struct Request {
    /// Each arrow's source and target.
    pub arrows: Vec<(End, End)>,
    /// What an arrow may not cross, by column.
    pub obstacles: Vec<Vec<Rect>>,
}

/// Where a line leaves a gutter.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Exit {
    y: f64,
    rightwards: bool,
}

/// A vertical stretch of a gutter, shared by the lines that run to one place.
struct Track {
    exits: Vec<Exit>,
    steps: Vec<usize>,
    x: f64,
}

impl Track {
    fn covers(&self, y: f64) -> bool {
        self.exits.iter().any(|exit| exit.y <= y + CLEARANCE)
            && self.exits.iter().any(|exit| exit.y >= y - CLEARANCE)
    }

    fn meets(&self, other: &Self) -> bool {
        let reaches = |a: &Self, b: &Self| a.exits.iter().any(|exit| b.covers(exit.y));
        (reaches(self, other) || reaches(other, self))
            && self.steps.iter().any(|step| other.steps.contains(step))
    }

    /// How bad it is to run on the left of `other`: a point for a crossing, and many for lines that merge.
    fn cost_left_of(&self, other: &Self) -> i32 {
        let ours = || self.exits.iter().filter(|exit| exit.rightwards);
        let theirs = || other.exits.iter().filter(|exit| !exit.rightwards);
        let crossings = ours().filter(|exit| other.covers(exit.y)).count()
            + theirs().filter(|exit| self.covers(exit.y)).count();
        let merges = ours().filter(|a| theirs().any(|b| (a.y - b.y).abs() < CLEARANCE)).count();
        (crossings + 10 * merges) as i32
    }
}

/// An arrow's way through one gutter.
struct Leg {
    gutter: usize,
    from: Exit,
    to: Exit,
}

/// The corners of each arrow of each step. `gutters` are the spans on the right of each column.
///
/// Lanes are shared out over all the steps at once, so an arrow stays where it is while others come and go.
pub fn route(steps: &[Request], gutters: &[(f64, f64)]) -> Vec<Vec<Vec<Point>>> {
    let legs: Vec<Vec<Vec<Leg>>> = steps.iter().map(plan).collect();
    let mut tracks: Vec<Vec<Track>> = gutters.iter().map(|_| Vec::new()).collect();
    let mut track_of = HashMap::new();
    let key = |leg: &Leg| (leg.gutter, leg.to.y.to_bits(), leg.to.rightwards);
    for (step, arrows) in legs.iter().enumerate() {
        for leg in arrows.iter().flatten() {
            let tracks = &mut tracks[leg.gutter];
            let index = *track_of.entry(key(leg)).or_insert_with(|| {
                tracks.push(Track { exits: vec![leg.to], steps: Vec::new(), x: 0.0 });
                tracks.len() - 1
            });
            tracks[index].steps.push(step);
            if !tracks[index].exits.contains(&leg.from) {
                tracks[index].exits.push(leg.from);
            }
        }
    }
    for (tracks, &span) in tracks.iter_mut().zip(gutters) {
        assign_lanes(tracks, span);
    }

    let corners = |((from, to), legs): (&(End, End), &Vec<Leg>)| {
        let edge = |end: &End, exit: Exit| Point {
            x: if exit.rightwards { end.frame.x } else { end.frame.right() },
            y: exit.y,
        };
        let mut points: Vec<_> = legs.first().map(|leg| edge(from, leg.from)).into_iter().collect();
        for leg in legs.iter().filter(|leg| leg.from.y != leg.to.y) {
            let x = tracks[leg.gutter][track_of[&key(leg)]].x;
            points.extend([Point { x, y: leg.from.y }, Point { x, y: leg.to.y }]);
        }
        points.extend(legs.last().map(|leg| edge(to, leg.to)));
        points
    };
    steps.iter().zip(&legs).map(|(step, legs)| step.arrows.iter().zip(legs).map(corners).collect()).collect()
}

/// Chooses the gutters and heights of one step's arrows.
fn plan(step: &Request) -> Vec<Vec<Leg>> {
    // Whether an arrow meets an end on that box's left side.
    let on_left = |end: &End, other: &End| other.column < end.column;
    let sources: Vec<_> = step.arrows.iter().map(|(from, to)| (*from, on_left(from, to))).collect();
    let targets: Vec<_> = step.arrows.iter().map(|(from, to)| (*to, on_left(to, from))).collect();
    let middle = |end: &End| (end.frame.y + end.frame.height / 2.0).floor();

    let mut channels: Vec<(End, f64)> = Vec::new();
    let mut plans = Vec::new();
    for (source @ (from, from_left), target @ (to, to_left)) in sources.iter().zip(&targets) {
        // An arrow that leaves a box steps aside for one that arrives there.
        let start = middle(from) + if targets.contains(source) { 4.0 } else { 0.0 };
        let end = middle(to) - if sources.contains(target) { 4.0 } else { 0.0 };
        // A jog of less than a corner would look like a slip.
        let end = if (end - start).abs() < CLEARANCE + 1.0 && from.column != to.column { start } else { end };
        let first = Leg {
            gutter: from.column - usize::from(*from_left),
            from: Exit { y: start, rightwards: *from_left },
            to: Exit { y: end, rightwards: *to_left },
        };
        if from.column.abs_diff(to.column) <= 1 {
            plans.push(vec![first]);
            continue;
        }
        let between = &step.obstacles[from.column.min(to.column) + 1..from.column.max(to.column)];
        let taken: Vec<_> = channels.iter().filter(|(other, _)| other != to).map(|(_, y)| *y).collect();
        let y = channel(between, &taken, start, end);
        channels.push((*to, y));
        let last = Leg {
            gutter: to.column - usize::from(*to_left),
            from: Exit { y, rightwards: !to_left },
            to: first.to,
        };
        plans.push(vec![Leg { to: Exit { y, rightwards: !from_left }, ..first }, last]);
    }
    plans
}

/// The best height at which to cross some columns, on the way from `start` to `end`.
fn channel(columns: &[Vec<Rect>], taken: &[f64], start: f64, end: f64) -> f64 {
    let obstacles = || columns.iter().flatten();
    let lowest = obstacles().map(Rect::bottom).fold(start.max(end), f64::max);
    let free = |y: &f64| obstacles().all(|rect| *y <= rect.y - CLEARANCE || *y >= rect.bottom() + CLEARANCE);
    let cost = |y: f64| {
        let crowded = taken.iter().filter(|other| (*other - y).abs() < CLEARANCE).count();
        let bends = if y == start || y == end { 0.0 } else { 20.0 };
        (y - start).abs() + (y - end).abs() + bends + 400.0 * crowded as f64
    };
    let edges = obstacles().flat_map(|rect| [rect.bottom() + 2.0 * CLEARANCE, rect.bottom() + CLEARANCE]);
    let candidates = [end, start].into_iter().chain(edges).filter(free);
    candidates.min_by(|a, b| cost(*a).total_cmp(&cost(*b))).unwrap_or(lowest + CLEARANCE)
}

/// Orders a gutter's tracks so that few cross, and spreads those that meet over its width.
fn assign_lanes(tracks: &mut [Track], (left, right): (f64, f64)) {
    let mut order: Vec<usize> = Vec::new();
    for (index, track) in tracks.iter().enumerate() {
        let (mut cost, mut best) = (0, (0, 0));
        for (position, other) in order.iter().map(|&other| &tracks[other]).enumerate() {
            if track.meets(other) {
                cost += other.cost_left_of(track) - track.cost_left_of(other);
            }
            best = best.min((cost, position + 1));
        }
        order.insert(best.1, index);
    }
    let mut lanes = vec![0_u32; tracks.len()];
    for (position, &index) in order.iter().enumerate() {
        let on_the_left = order[..position].iter().filter(|&&other| tracks[index].meets(&tracks[other]));
        lanes[index] = on_the_left.map(|&other| lanes[other] + 1).max().unwrap_or(0);
    }
    let count = lanes.iter().max().map_or(1, |last| last + 1);
    let pitch = (right - left - 8.0) / f64::from(count);
    for (track, lane) in tracks.iter_mut().zip(lanes) {
        track.x = left + 4.0 + pitch * (f64::from(lane) + 0.5);
    }
}

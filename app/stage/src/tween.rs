//! The picture between two steps. Playing, going back, scrubbing and films all use it.
//!
//! What leaves goes first. Then boxes move and appear, values travel, and arrows draw.

use std::f64::consts::PI;

use crate::{Anchor, Glide, Layer, Node, Outline, Picture, Point, Rect, Shape, Text, draw};

/// When each kind of change starts and ends, as shares of the way from one step to the next.
const LEAVE: (f64, f64) = (0.0, 0.35);
const MOVE: (f64, f64) = (0.0, 0.55);
const APPEAR: (f64, f64) = (0.15, 0.5);
const TRAVEL: (f64, f64) = (0.2, 0.85);
const ARRIVE: (f64, f64) = (0.7, 1.0);
const DRAW: (f64, f64) = (0.4, 1.0);

pub(crate) fn lerp(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}

/// How much of a change has happened by `time`, eased.
pub(crate) fn progress(time: f64, (start, end): (f64, f64)) -> f64 {
    let share = ((time - start) / (end - start)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The picture at `time`, which is 0 at `from` and 1 at `to`.
pub fn between(from: &Picture, to: &Picture, time: f64) -> Picture {
    if time <= 0.0 || time >= 1.0 {
        return if time <= 0.0 { from.clone() } else { to.clone() };
    }
    let is_gone = |old: &&Node| to.node(old.key.layer, &old.key.id).is_none();
    let mut nodes: Vec<_> = from.nodes.iter().filter(is_gone).map(|old| leaving(old, time)).collect();
    for new in &to.nodes {
        let awaits = new.key.layer == Layer::Cell && to.glides.iter().any(|glide| glide.to == new.key.id);
        let change = progress(time, if awaits { ARRIVE } else { LEAVE });
        nodes.push(match (from.node(new.key.layer, &new.key.id), new.key.layer) {
            (Some(old), _) if old == new => new.clone(),
            (old, Layer::Arrow) => arrow(old, new, time),
            (Some(old), _) => changing(old, new, progress(time, MOVE), change),
            (None, _) => {
                // A new cell is empty until its value arrives.
                let mut empty = new.clone();
                empty.texts.retain(|text| !awaits || text.anchor != Anchor::End);
                Node { opacity: new.opacity * progress(time, APPEAR), ..changing(&empty, new, 1.0, change) }
            }
        });
    }
    nodes.extend(to.glides.iter().enumerate().map(|(index, glide)| chip(index, glide, time)));
    tiny_sort::stable::sort_by_key(&mut nodes, |node| node.key.layer);
    let size = |of: fn(&Picture) -> f64| lerp(of(from), of(to), progress(time, MOVE));
    let (width, height, scale) = (size(|it| it.width), size(|it| it.height), size(|it| it.scale));
    Picture { width, height, scale, nodes, glides: Vec::new(), focus: to.focus }
}

fn leaving(old: &Node, time: f64) -> Node {
    let gone = progress(time, LEAVE);
    let drop = if matches!(old.key.layer, Layer::Block | Layer::Cell) { 8.0 * gone } else { 0.0 };
    Node {
        frame: Rect { y: old.frame.y + drop, ..old.frame },
        opacity: old.opacity * (1.0 - gone),
        ..old.clone()
    }
}

fn changing(old: &Node, new: &Node, moved: f64, changed: f64) -> Node {
    let mut shapes = Vec::new();
    for index in 0..old.shapes.len().max(new.shapes.len()) {
        let (old, new) = (old.shapes.get(index), new.shapes.get(index));
        match old.zip(new).and_then(|(old, new)| blend(old, new, moved, changed)) {
            Some(shape) => shapes.push(shape),
            None => shapes.extend(
                old.map(|it| faded(it, 1.0 - changed)).into_iter().chain(new.map(|it| faded(it, changed))),
            ),
        }
    }
    // Words that change are gone before the next come, so that none are read over others.
    let (shown, other, opacity) =
        if changed < 0.5 { (old, new, 1.0 - 2.0 * changed) } else { (new, old, 2.0 * changed - 1.0) };
    let is_one_line = shown.texts.iter().any(|text| text.anchor == Anchor::Follows);
    let text = |text: &Text| {
        let stays = match is_one_line {
            true => shown.texts == other.texts,
            false => other.texts.iter().any(|it| it.content == text.content && it.at.distance(text.at) < 1.0),
        };
        Text { opacity: if stays { text.opacity } else { text.opacity * opacity }, ..text.clone() }
    };
    let (frame, texts) = (lerp_rect(old.frame, new.frame, moved), shown.texts.iter().map(text).collect());
    Node { frame, opacity: lerp(old.opacity, new.opacity, changed), shapes, texts, ..new.clone() }
}

/// One shape on its way to another, if it can become that without a cut.
fn blend(old: &Shape, new: &Shape, moved: f64, changed: f64) -> Option<Shape> {
    let outline = match (&old.outline, &new.outline) {
        (old, new) if old == new => new.clone(),
        (Outline::Boxes(old, _), Outline::Boxes(new, radius)) if old.len() == new.len() => Outline::Boxes(
            old.iter().zip(new).map(|(old, new)| lerp_rect(*old, *new, moved)).collect(),
            *radius,
        ),
        _ => return None,
    };
    ((old.fill, old.stroke, old.dashes) == (new.fill, new.stroke, new.dashes)).then(|| Shape {
        outline,
        fill_opacity: lerp(old.fill_opacity, new.fill_opacity, changed),
        stroke_opacity: lerp(old.stroke_opacity, new.stroke_opacity, changed),
        stroke_width: lerp(old.stroke_width, new.stroke_width, changed),
        ..*new
    })
}

fn faded(shape: &Shape, by: f64) -> Shape {
    Shape {
        fill_opacity: shape.fill_opacity * by,
        stroke_opacity: shape.stroke_opacity * by,
        ..shape.clone()
    }
}

fn lerp_rect(from: Rect, to: Rect, share: f64) -> Rect {
    let part = |of: fn(Rect) -> f64| lerp(of(from), of(to), share);
    Rect { x: part(|it| it.x), y: part(|it| it.y), width: part(|it| it.width), height: part(|it| it.height) }
}

/// An arrow draws from where it starts when it is made, rerouted or followed again.
fn arrow(old: Option<&Node>, new: &Node, time: f64) -> Node {
    let Some(pen) = new.shapes.first() else { return new.clone() };
    let stays = old.filter(|old| old.route == new.route);
    if let Some(old) = stays.filter(|old| old.shapes[0].stroke_width >= pen.stroke_width) {
        return changing(old, new, 1.0, progress(time, LEAVE));
    }
    let mut left =
        progress(time, DRAW) * new.route.windows(2).map(|ends| ends[0].distance(ends[1])).sum::<f64>();
    let mut route = new.route[..1].to_vec();
    for ends in new.route.windows(2) {
        route.extend((left > 0.0).then(|| ends[0].toward(ends[1], left.min(ends[0].distance(ends[1])))));
        left -= ends[0].distance(ends[1]);
    }
    let gone = progress(time, if stays.is_some() { ARRIVE } else { LEAVE });
    let before = old.iter().flat_map(|old| &old.shapes).map(|shape| faded(shape, 1.0 - gone));
    let drawn = draw::arrow_shapes(&route, &faded(pen, progress(time, (DRAW.0, DRAW.0 + 0.1))));
    Node { shapes: before.chain(drawn).collect(), route, ..new.clone() }
}

fn chip(index: usize, Glide { from, node, .. }: &Glide, time: f64) -> Node {
    let (to, travelled) = (Point { x: node.frame.x, y: node.frame.y }, progress(time, TRAVEL));
    let lift = (travelled * PI).sin() * ((to.x - from.x).abs() / 12.0).min(16.0);
    let frame =
        Rect { x: lerp(from.x, to.x, travelled), y: lerp(from.y, to.y, travelled) - lift, ..node.frame };
    let opacity = progress(time, (0.05, TRAVEL.0)) * (1.0 - progress(time, (TRAVEL.1, 1.0)));
    let mut chip = Node { frame, opacity, ..node.clone() };
    chip.key.id += &format!(" {index}");
    chip
}

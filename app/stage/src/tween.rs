//! The picture between two steps. Playing, going back, scrubbing and films all use it.
//!
//! What leaves goes first. Then boxes move and appear, values travel, and arrows draw.

use std::collections::HashMap;
use std::f64::consts::PI;

use crate::metrics::TEXT_INSET;
use crate::{Anchor, Color, Glide, Layer, Node, Outline, Picture, Point, Rect, Shape, Text, arrow, tile};

/// When each kind of change starts and ends, as shares of the way from one step to the next.
const LEAVE: (f64, f64) = (0.0, 0.35);
const MOVE: (f64, f64) = (0.0, 0.55);
const APPEAR: (f64, f64) = (0.1, 0.5);
const TRAVEL: (f64, f64) = (0.15, 0.7);
const ARRIVE: (f64, f64) = (0.75, 0.95);
const DRAW: (f64, f64) = (0.4, 1.0);
/// Values that travel together set off one after another, within this share of the way.
const STAGGER: f64 = 0.12;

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
    let mut before: HashMap<_, _> = from.nodes.iter().map(|node| (&node.key, node)).collect();
    let mut nodes = Vec::new();
    for new in &to.nodes {
        let awaits = new.key.layer == Layer::Cell && to.glides.iter().any(|glide| glide.cell == new.key.id);
        let change = progress(time, if awaits { ARRIVE } else { LEAVE });
        nodes.push(match (before.remove(&new.key), new.key.layer) {
            (Some(old), _) if old == new => new.clone(),
            (old, Layer::Arrow) => drawing(old, new, time),
            (Some(old), _) => changing(old, new, progress(time, MOVE), change),
            (None, _) if awaits => {
                away(changing(&emptied(new), new, 1.0, change), 1.0 - progress(time, APPEAR))
            }
            // A line of source comes once the one in its place has gone.
            (None, Layer::Slide) => away(new.clone(), 1.0 - progress(time, (LEAVE.1, MOVE.1))),
            (None, _) => away(new.clone(), 1.0 - progress(time, APPEAR)),
        });
    }
    let gone = from.nodes.iter().filter(|old| before.contains_key(&old.key));
    nodes.splice(0..0, gone.map(|old| away(old.clone(), progress(time, LEAVE))));
    let delay = |index| STAGGER * index as f64 / to.glides.len() as f64;
    nodes.extend(to.glides.iter().enumerate().map(|(index, glide)| chip(index, glide, time, delay(index))));
    tiny_sort::stable::sort_by_key(&mut nodes, |node| node.key.layer);
    let size = |of: fn(&Picture) -> f64| lerp(of(from), of(to), progress(time, MOVE));
    let (width, height, scale) = (size(|it| it.width), size(|it| it.height), size(|it| it.scale));
    Picture { width, height, scale, nodes, glides: Vec::new(), focus: to.focus }
}

/// A node that share of the way off the stage.
fn away(node: Node, share: f64) -> Node {
    let (x, y) = (node.frame.x + node.wings.x * share, node.frame.y + node.wings.y * share);
    Node { frame: Rect { x, y, ..node.frame }, opacity: node.opacity * (1.0 - share), ..node }
}

/// A new cell before its value arrives: the outline of its words.
fn emptied(cell: &Node) -> Node {
    let shape = |(index, shape)| faded(shape, f64::from(index == 0));
    Node { shapes: cell.shapes.iter().enumerate().map(shape).collect(), texts: Vec::new(), ..cell.clone() }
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
    let (frame, texts) =
        (lerp_rect(old.frame, new.frame, moved), rewritten(&old.texts, &new.texts, moved, changed));
    Node { frame, opacity: lerp(old.opacity, new.opacity, changed), shapes, texts, ..new.clone() }
}

/// Words that change are gone before the next come, so that none are read over others. A number rolls like a counter's.
fn rewritten(old: &[Text], new: &[Text], moved: f64, changed: f64) -> Vec<Text> {
    let is_sentence = old.iter().chain(new).any(|text| text.anchor == Anchor::Follows);
    let is_same = old.iter().map(|text| &text.content).eq(new.iter().map(|text| &text.content));
    let number = |text: &Text| text.content.replace(',', "").parse::<i64>().ok();
    let text = |(index, text): (usize, &Text)| match old.get(index).zip(new.get(index)) {
        Some((old, new)) if old.content == new.content && (is_same || !is_sentence) => {
            let at = Point { x: lerp(old.at.x, new.at.x, moved), y: lerp(old.at.y, new.at.y, moved) };
            Text { at, size: lerp(old.size, new.size, moved), ..text.clone() }
        }
        pair => {
            let rise = pair.and_then(|(old, new)| Some(number(new)?.cmp(&number(old)?) as i8)).unwrap_or(0);
            let y = text.at.y + f64::from(rise) * text.size * (changed.round() - changed);
            Text {
                at: Point { y, ..text.at },
                opacity: text.opacity * (2.0 * changed - 1.0).abs(),
                ..text.clone()
            }
        }
    };
    if changed < 0.5 { old } else { new }.iter().enumerate().map(text).collect()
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
fn drawing(old: Option<&Node>, new: &Node, time: f64) -> Node {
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
    let drawn = arrow::shapes(&route, &faded(pen, progress(time, (DRAW.0, DRAW.0 + 0.1))));
    Node { shapes: before.chain(drawn).collect(), route, ..new.clone() }
}

/// A value in the air. It has the size of the words that it leaves, and then of those that it fills.
fn chip(index: usize, glide: &Glide, time: f64, delay: f64) -> Node {
    let travelled = progress(time - delay, TRAVEL);
    let mut frame = lerp_rect(glide.from, glide.to, travelled);
    frame.y -= (travelled * PI).sin() * ((glide.to.x - glide.from.x).abs() / 12.0).min(16.0);
    let body = Rect::sized(frame.width, frame.height).rounded(tile::RADIUS);
    let text = Text::new(glide.words.clone(), frame.width - TEXT_INSET / 2.0, glide.middle, Color::Surface);
    Node {
        opacity: progress(time, (0.0, TRAVEL.0)) * (1.0 - progress(time, (0.85, 1.0))),
        shapes: vec![Shape::filled(body, Color::Solid(glide.hue), 1.0).stroked(Color::Surface, 1.0, 1.0)],
        texts: vec![Text { anchor: Anchor::End, bold: true, ..text }],
        ..Node::new(Layer::Chip, &format!("{} {index}", glide.cell), frame)
    }
}

//! The look of an arrow.

use std::fmt::Write;

use swiftscope_model::{Arrow, Hue};

use crate::{Color, Layer, Node, Point, Rect, Shape};

/// An arrow along `route`, in the hue of the cell that holds it.
pub fn node(arrow: &Arrow, hue: Hue, faded: bool, route: Vec<Point>) -> Node {
    let (width, opacity) = match (arrow.active, faded) {
        (true, _) => (2.0, 1.0),
        (false, false) => (1.1, 0.75),
        (false, true) => (1.0, 0.3),
    };
    let shapes = shapes(&route, &Shape::line(String::new(), Color::Hue(hue), width, opacity));
    Node {
        shapes,
        route,
        ..Node::new(Layer::Arrow, &format!("{} → {}", arrow.from, arrow.to), Rect::default())
    }
}

/// The shaft and the two ends of an arrow along `route`, in the stroke of `pen`.
pub fn shapes(route: &[Point], pen: &Shape) -> Vec<Shape> {
    let ([start, ..], [rest @ .., before, tip]) = (route, route) else { return Vec::new() };
    let Shape { stroke: color, stroke_width: width, stroke_opacity: opacity, .. } = *pen;
    let (head, reach) = (4.5 + 2.0 * width, before.distance(*tip).max(0.001));
    let (x, y) = ((before.x - tip.x) / reach * head, (before.y - tip.y) / reach * head);
    let shaft: Vec<_> = rest.iter().copied().chain([*before, tip.toward(*before, head.min(reach))]).collect();
    let dot = Rect { x: start.x, y: start.y, width: 0.0, height: 0.0 }.inset(-width - 1.0).path(9.0);
    let point = format!("M{tip}l{:.1} {:.1}l{:.1} {x:.1}z", x + y / 2.0, y - x / 2.0, -y);
    vec![
        Shape::line(rounded(&shaft), color, width, opacity),
        Shape::filled(dot + &point, color, opacity.sqrt()),
    ]
}

/// A path through upright and level stretches, with round corners.
fn rounded(points: &[Point]) -> String {
    let ([first, ..], [.., last]) = (points, points) else { return String::new() };
    let mut path = format!("M{first}");
    for window in points.windows(3) {
        let (before, corner, after) = (window[0], window[1], window[2]);
        let radius = (before.distance(corner).min(corner.distance(after)) / 2.0).min(7.0);
        let (enter, leave) = (corner.toward(before, radius), corner.toward(after, radius));
        let _ = write!(path, "L{enter}Q{corner} {leave}");
    }
    path + &format!("L{last}")
}

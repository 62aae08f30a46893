//! Whether a scene is well formed, and legible once it is laid out.

use swiftscope_model::{Block, Scene};

use crate::{Anchor, Layer, Picture, Rect, Viewport, lay_out};

/// The most blocks and cells that a step may have.
const MOST_BOXES: usize = 200;

/// The stage on a phone, a laptop and a large screen, and on a slide of 1280×720 and of 1920×1080.
pub const STANDARD_VIEWPORTS: [Viewport; 5] = [
    Viewport::page(358.0, true),
    Viewport::page(800.0, false),
    Viewport::page(1300.0, true),
    Viewport { width: 1224.0, height: Some(440.0), text: (24.0, 32.0), details: false },
    Viewport { width: 1836.0, height: Some(660.0), text: (30.0, 48.0), details: true },
];

/// Checks a scene's structure, and that no text is covered, crossed or clipped at the [`STANDARD_VIEWPORTS`].
///
/// # Errors
/// A line for each fault, with its step counted from 1.
pub fn check(scene: &Scene) -> Result<(), Vec<String>> {
    check_structure(scene)?;
    let mut faults = Vec::new();
    for viewport in STANDARD_VIEWPORTS {
        for (index, picture) in lay_out(scene, viewport).iter().enumerate() {
            let found = picture_faults(picture, viewport.height).into_iter();
            faults.extend(found.map(|fault| format!("step {}, {viewport:?}: {fault}", index + 1)));
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults) }
}

/// Checks that ids are unique and resolve, and that each step has a caption and not too many boxes.
///
/// # Errors
/// A line for each fault, with its step counted from 1.
pub fn check_structure(scene: &Scene) -> Result<(), Vec<String>> {
    let mut faults = Vec::new();
    for (number, step) in (1..).zip(&scene.steps) {
        if step.caption.trim().is_empty() {
            faults.push(format!("step {number}: it has no caption"));
        }
        let boxes = step.blocks.iter().flat_map(Block::ids).count();
        if boxes > MOST_BOXES {
            faults.push(format!("step {number}: it has {boxes} boxes, more than {MOST_BOXES}"));
        }
    }
    faults.extend(scene.faults());
    if faults.is_empty() { Ok(()) } else { Err(faults) }
}

/// What is covered, crossed or clipped in a picture that may be so many pixels tall.
pub fn picture_faults(picture: &Picture, height: Option<f64>) -> Vec<String> {
    let mut faults = Vec::new();
    if height.is_some_and(|height| picture.height * picture.scale > height + 0.01) {
        faults.push("the picture is too tall".into());
    }
    let inside = |rect: &Rect, outer: &Rect| {
        rect.x >= outer.x
            && rect.y >= outer.y
            && rect.right() <= outer.right()
            && rect.bottom() <= outer.bottom()
    };
    let stage = Rect::sized(picture.width, picture.height);
    let mut texts = Vec::new();
    // A heatmap sets its own headings, outside its frame.
    for node in picture.nodes.iter().filter(|node| node.key.layer != Layer::Pages) {
        let lines = node.texts.chunk_by(|_, next| next.anchor == Anchor::Follows);
        for (text, line) in lines.map(|line| (&line[0], line)).filter(|(text, _)| !text.content.is_empty()) {
            let width = line.iter().map(|text| text.bounds().width).sum();
            let local = Rect { width, ..text.bounds() }.inset(0.01);
            let bounds = Rect { x: local.x + node.frame.x, y: local.y + node.frame.y, ..local };
            if !inside(&bounds, &node.frame) || !inside(&bounds, &stage) {
                faults.push(format!("`{}` is clipped", text.content));
            }
            texts.push((bounds, &text.content));
        }
    }
    texts.sort_by(|(a, _), (b, _)| a.y.total_cmp(&b.y));
    for (index, (bounds, content)) in texts.iter().enumerate() {
        let level = texts[index + 1..].iter().take_while(|(other, _)| other.y < bounds.bottom());
        let covered = level.filter(|(other, _)| other.overlaps(bounds));
        faults.extend(covered.map(|(_, other)| format!("`{content}` overlaps `{other}`")));
    }
    for node in &picture.nodes {
        for ends in node.route.windows(2) {
            let (x, y) = (ends[0].x.min(ends[1].x), ends[0].y.min(ends[1].y));
            let line =
                Rect { x, y, width: (ends[0].x - ends[1].x).abs(), height: (ends[0].y - ends[1].y).abs() };
            if !inside(&line, &stage) {
                faults.push(format!("the arrow {} leaves the stage", node.key.id));
            }
            let crossed = texts.iter().filter(|(bounds, _)| bounds.overlaps(&line.inset(-1.0)));
            faults
                .extend(crossed.map(|(_, content)| format!("the arrow {} crosses `{content}`", node.key.id)));
        }
    }
    faults
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Color, Node, Point, Text};

    #[test]
    fn each_fault_of_a_picture_is_found() {
        let text = |content: &str, x| Text::new(content.into(), x, 10.0, Color::Text);
        let texts = vec![text("left", 0.0), text("over", 20.0), text("outside", 80.0)];
        let cell = Node { texts, ..Node::new(Layer::Cell, "cell", Rect::sized(100.0, 20.0)) };
        let route = vec![Point { x: 5.0, y: 0.0 }, Point { x: 5.0, y: 60.0 }];
        let arrow = Node { route, ..Node::new(Layer::Arrow, "a", Rect::default()) };
        let picture = Picture {
            width: 200.0,
            height: 50.0,
            scale: 2.0,
            nodes: vec![cell, arrow],
            ..Picture::default()
        };
        let faults = [
            "the picture is too tall",
            "`outside` is clipped",
            "`left` overlaps `over`",
            "the arrow a leaves the stage",
            "the arrow a crosses `left`",
        ];
        assert_eq!(picture_faults(&picture, Some(99.0)), faults);
    }
}

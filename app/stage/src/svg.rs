//! Pictures as SVG that needs no style sheet. The page shows the same markup that it saves.

use std::fmt::Write;

use swiftscope_model::format;

use crate::{
    Anchor, Color, FONT_FAMILY, FONT_SIZE, Node, Outline, PROSE_FAMILY, Picture, Rect, Shape, Text, Theme,
};

/// A whole file.
pub fn document(picture: &Picture, title: &str, theme: Theme) -> String {
    let Picture { width, height, scale, nodes, .. } = picture;
    let body: String = nodes.iter().map(|node| group(node, theme)).collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{:.0}\" height=\"{:.0}\" \
         viewBox=\"0 0 {width:.1} {height:.1}\" font-family=\"{FONT_FAMILY}\" font-size=\"{FONT_SIZE}\" \
         stroke-linecap=\"round\" xml:space=\"preserve\"><title>{}</title>\
         <rect width=\"100%\" height=\"100%\" fill=\"{}\"/>{body}</svg>\n",
        width * scale,
        height * scale,
        escape(title),
        Color::Surface.rgb(theme),
    )
}

/// One node in its place.
pub fn group(node: &Node, theme: Theme) -> String {
    let (Rect { x, y, .. }, marks) = (node.frame, marks(&node.shapes, &node.texts, theme));
    format!("<g transform=\"translate({x:.1} {y:.1})\"{}>{marks}</g>", opacity("opacity", node.opacity))
}

/// Shapes, and text over them. The first shape is there even if it is clear, since it is what a pointer hits.
pub fn marks(shapes: &[Shape], texts: &[Text], theme: Theme) -> String {
    let mut svg = String::new();
    for (index, shape) in shapes.iter().enumerate() {
        let path = match &shape.outline {
            Outline::Path(path) => path.clone(),
            Outline::Boxes(boxes, radius) => boxes.iter().map(|rect| outline(rect, *radius)).collect(),
        };
        if index > 0 && (path.is_empty() || shape.fill_opacity + shape.stroke_opacity == 0.0) {
            continue;
        }
        let (fill, stroke, width) = (shape.fill.rgb(theme), shape.stroke.rgb(theme), shape.stroke_width);
        let _ =
            write!(svg, "<path d=\"{path}\" fill=\"{fill}\"{}", opacity("fill-opacity", shape.fill_opacity));
        if shape.stroke_opacity > 0.0 {
            let _ = write!(svg, " stroke=\"{stroke}\" stroke-width=\"{width:.2}\"");
            svg += &opacity("stroke-opacity", shape.stroke_opacity);
            svg.extend(shape.dashes.map(|[dash, gap]| format!(" stroke-dasharray=\"{dash} {gap}\"")));
        }
        svg += "/>";
    }
    for line in texts.chunk_by(|_, next| next.anchor == Anchor::Follows) {
        let (Text { at, anchor, .. }, is_one) = (&line[0], line.len() == 1);
        if is_one && line[0].content.is_empty() {
            continue;
        }
        let anchor = ["", " text-anchor=\"middle\"", " text-anchor=\"end\"", ""][*anchor as usize];
        let _ = write!(svg, "<text x=\"{:.1}\" y=\"{:.1}\"{anchor}", at.x, at.y);
        match is_one {
            true => svg += &styled(&line[0], theme),
            false => svg.extend([">".into()].into_iter().chain(line.iter().map(|it| span(it, theme)))),
        }
        svg += "</text>";
    }
    svg
}

fn outline(rect: &Rect, radius: f64) -> String {
    let Rect { x, y, width, height } = rect;
    if radius < 1.5 {
        format!("M{x:.1} {y:.1}h{width:.1}v{height:.1}h-{width:.1}z")
    } else {
        rect.path(radius)
    }
}

fn span(text: &Text, theme: Theme) -> String {
    format!("<tspan{}</tspan>", styled(text, theme))
}

/// The attributes of a text's tag, the end of that, and its content.
fn styled(text: &Text, theme: Theme) -> String {
    let mut svg = format!(" fill=\"{}\"{}", text.color.rgb(theme), opacity("fill-opacity", text.opacity));
    svg.extend((text.size != FONT_SIZE).then(|| format!(" font-size=\"{:.2}\"", text.size)));
    svg.extend(text.prose.then(|| format!(" font-family=\"{PROSE_FAMILY}\"")));
    svg.extend(text.bold.then_some(" font-weight=\"700\""));
    svg.extend(text.italic.then_some(" font-style=\"italic\""));
    svg + ">" + &escape(&text.content)
}

fn opacity(attribute: &str, opacity: f64) -> String {
    if opacity >= 1.0 { String::new() } else { format!(" {attribute}=\"{opacity:.2}\"") }
}

/// Text for between tags. XML has no way to write most control characters.
pub fn escape(text: &str) -> String {
    html_escape::encode_text(&format::printable(text)).into()
}

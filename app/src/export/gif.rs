//! A film as a GIF. Each frame holds only what has changed, in a palette of its own.

use std::collections::HashMap;

use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use swiftscope_tour::Film;

use super::{Export, Failure, failed};
use crate::stage::Canvas;

/// A GIF counts time in hundredths of a second.
const PER_SECOND: f64 = 20.0;
const WIDTH: usize = Film::SIZE.0 as usize;
/// The palette's last entry lets the frame before show through.
const UNCHANGED: u8 = 255;
/// The commonest colours are kept exactly, so that flat areas do not shimmer.
const EXACT: usize = 95;

pub(super) async fn film(export: &Export) -> Result<Vec<u8>, Failure> {
    let (canvas, moments) = (Canvas::detached()?, export.moments(PER_SECOND));
    let mut encoder = Encoder::new(Vec::new(), WIDTH as u16, Film::SIZE.1 as u16, &[]).map_err(failed)?;
    encoder.set_repeat(Repeat::Infinite).map_err(failed)?;
    let mut before = vec![0; 4 * WIDTH * Film::SIZE.1 as usize];
    for (index, (.., seconds)) in moments.iter().enumerate() {
        canvas.paint(&export.frame(&moments, index).await?, 1.0, export.theme);
        let pixels = canvas.pixels();
        let frame = Frame { delay: (seconds * 100.0).round() as u16, ..difference(&before, &pixels) };
        encoder.write_frame(&frame).map_err(failed)?;
        before = pixels;
    }
    encoder.into_inner().map_err(failed)
}

/// The rows in which two frames differ.
fn difference(before: &[u8], after: &[u8]) -> Frame<'static> {
    let differs = |(old, new): (&[u8], &[u8])| old != new;
    let rows = || before.chunks(4 * WIDTH).zip(after.chunks(4 * WIDTH));
    let (top, bottom) = (rows().position(differs).unwrap_or(0), rows().rposition(differs).unwrap_or(0));
    let [old, new] =
        [before, after].map(|all| all[4 * WIDTH * top..4 * WIDTH * (bottom + 1)].as_chunks::<4>().0);
    let changed: Vec<_> = old.iter().zip(new).map(|(old, new)| (old != new).then_some(*new)).collect();

    let runs = || changed.chunk_by(|one, next| one == next);
    let mut counts: HashMap<[u8; 4], usize> = HashMap::new();
    runs()
        .for_each(|run| run[0].into_iter().for_each(|color| *counts.entry(color).or_default() += run.len()));
    let mut colors: Vec<_> = counts.keys().copied().collect();
    tiny_sort::stable::sort_by_key(&mut colors, |color| (usize::MAX - counts[color], *color));
    let (exact, rest) = colors.split_at(if colors.len() <= UNCHANGED.into() { colors.len() } else { EXACT });
    // The quantizer learns little from a single pass over a few colours.
    let samples: Vec<u8> = rest.iter().cycle().take(rest.len().max(8192)).flatten().copied().collect();
    let quantizer = (!rest.is_empty()).then(|| NeuQuant::new(2, usize::from(UNCHANGED) - EXACT, &samples));

    let mut palette: Vec<u8> = exact.iter().flat_map(|color| &color[..3]).copied().collect();
    palette.extend(quantizer.iter().flat_map(NeuQuant::color_map_rgb));
    palette.resize(3 * 256, 0);
    let nearest = |color: &[u8; 4]| quantizer.as_ref().map_or(0, |it| EXACT + it.index_of(color));
    let entry =
        |(at, color): (usize, &[u8; 4])| (*color, if at < exact.len() { at } else { nearest(color) } as u8);
    let entries: HashMap<_, _> = colors.iter().enumerate().map(entry).collect();
    let mut buffer = Vec::with_capacity(changed.len());
    runs()
        .for_each(|run| buffer.resize(buffer.len() + run.len(), run[0].map_or(UNCHANGED, |it| entries[&it])));
    Frame {
        top: top as u16,
        width: WIDTH as u16,
        height: (bottom + 1 - top) as u16,
        dispose: DisposalMethod::Keep,
        transparent: Some(UNCHANGED),
        palette: Some(palette),
        buffer: buffer.into(),
        ..Frame::default()
    }
}

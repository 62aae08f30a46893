//! Pictures as files.

use std::io::{Cursor, Write};

use js_sys::{Array, Promise, Uint8Array};
use swiftscope_stage::{Picture, Theme, svg};
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Export, Failure, bytes_of, failed, file_name};
use crate::browser;
use crate::stage::Canvas;
use crate::ui::Notices;

/// Saves a file among the user's downloads, or says why there is none.
pub fn save(name: &str, bytes: Result<Vec<u8>, Failure>, notices: Notices) {
    let parts = |bytes: Vec<u8>| Array::of1(&Uint8Array::from(&bytes[..]));
    match bytes.and_then(|bytes| Ok(Blob::new_with_u8_array_sequence(&parts(bytes))?)) {
        Ok(blob) => browser::download(name, &blob),
        Err(Failure::Cancelled) => {}
        Err(Failure::Failed(reason)) => notices.fail(format!("{name} was not saved"), reason),
    }
}

/// A picture as PNG, with `zoom` pixels to each of its own.
pub async fn png(picture: &Picture, zoom: f64, theme: Theme) -> Result<Vec<u8>, Failure> {
    let canvas = Canvas::detached()?;
    canvas.paint(picture, zoom, theme);
    let blob = JsFuture::from(Promise::new(&mut |resolve, _| _ = canvas.element.to_blob(&resolve))).await?;
    if blob.is_null() { Err(failed("It is too large for this browser.")) } else { Ok(bytes_of(&blob).await?) }
}

/// Every step as a file in one zip, numbered in order.
pub(super) async fn zip(export: &Export, as_png: bool) -> Result<Vec<u8>, Failure> {
    let (mut zip, steps) = (ZipWriter::new(Cursor::new(Vec::new())), export.moments(0.0));
    for (index, (film, ..)) in steps.iter().enumerate() {
        let picture = export.frame(&steps, index).await?;
        let (extension, bytes) = match as_png {
            true => ("png", png(&picture, 2.0, export.theme).await?),
            false => ("svg", svg::document(&picture, &film.slide.title, export.theme).into()),
        };
        let name = format!("{:03}-{}.{extension}", index + 1, file_name(&film.slide.title));
        zip.start_file(name, SimpleFileOptions::default()).map_err(failed)?;
        zip.write_all(&bytes).map_err(failed)?;
    }
    Ok(zip.finish().map_err(failed)?.into_inner())
}

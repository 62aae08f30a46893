//! A dropped file as a source of bytes, read range by range and never as a whole.

use std::io;

use js_sys::Uint8Array;
use swiftscope_analyzer::{Bytes, DroppedFile, Source};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, FileReaderSync};

/// Each read passes through a buffer outside wasm memory, which this keeps small.
const LARGEST_READ: usize = 16 << 20;

struct BlobSource(Blob);

/// Pairs each path with its blob.
pub fn dropped_files(paths: Vec<String>, blobs: Vec<Blob>) -> Vec<DroppedFile> {
    let pairs = paths.into_iter().zip(blobs);
    pairs.map(|(path, blob)| DroppedFile { path, bytes: Bytes::new(BlobSource(blob)) }).collect()
}

impl Source for BlobSource {
    fn len(&self) -> u64 {
        self.0.size() as u64
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let reader = FileReaderSync::new().map_err(unreadable)?;
        let mut start = offset as f64;
        for part in into.chunks_mut(LARGEST_READ) {
            let end = start + part.len() as f64;
            let slice = self.0.slice_with_f64_and_f64(start, end).map_err(unreadable)?;
            let buffer = reader.read_as_array_buffer(&slice).map_err(unreadable)?;
            let bytes = Uint8Array::new(&buffer);
            if bytes.length() as usize != part.len() {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            bytes.copy_to(part);
            start = end;
        }
        Ok(())
    }
}

/// Browsers refuse to read a file that has changed since it was dropped, as after a rebuild.
fn unreadable(_: JsValue) -> io::Error {
    io::Error::other("the file was changed, moved or locked after it was dropped; drop it again")
}

//! A film as H.264 in an MP4, through the browser's own encoder.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::{JSON, Object, Promise, Reflect};
use muxide::api::{MuxerBuilder, VideoCodec};
use swiftscope_tour::Film;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlCanvasElement;

use super::{Export, Failure, construct, failed};
use crate::stage::Canvas;

const PER_SECOND: f64 = 30.0;
/// A step that stays is repeated this often, so that players can seek within it.
const LONGEST_FRAME: f64 = 0.25;
/// Baseline, which has no frames out of order, at the level for 1080p.
const CONFIGURATION: &str = r#"{"codec": "avc1.420028", "width": 1920, "height": 1080, "bitrate": 8000000,
    "framerate": 30, "avc": {"format": "annexb"}}"#;
const NO_ENCODER: &str = "This browser cannot encode H.264. Save a GIF, or use Safari, Chrome or Edge.";

#[wasm_bindgen]
extern "C" {
    type VideoEncoder;
    #[wasm_bindgen(catch, static_method_of = VideoEncoder, js_name = isConfigSupported)]
    fn supports(configuration: &JsValue) -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, method)]
    fn configure(this: &VideoEncoder, configuration: &JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, method)]
    fn encode(this: &VideoEncoder, frame: &VideoFrame, options: &JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    fn flush(this: &VideoEncoder) -> Promise;
    #[wasm_bindgen(catch, method)]
    fn close(this: &VideoEncoder) -> Result<(), JsValue>;
    #[wasm_bindgen(method, getter, js_name = encodeQueueSize)]
    fn queued(this: &VideoEncoder) -> u32;

    type VideoFrame;
    #[wasm_bindgen(catch, constructor)]
    fn new(canvas: &HtmlCanvasElement, options: &JsValue) -> Result<VideoFrame, JsValue>;
    #[wasm_bindgen(method, js_name = close)]
    fn release(this: &VideoFrame);

    type Chunk;
    #[wasm_bindgen(method, getter, js_name = type)]
    fn kind(this: &Chunk) -> String;
    #[wasm_bindgen(method, getter)]
    fn timestamp(this: &Chunk) -> f64;
    #[wasm_bindgen(method, getter, js_name = byteLength)]
    fn length(this: &Chunk) -> usize;
    #[wasm_bindgen(method, js_name = copyTo)]
    fn copy_to(this: &Chunk, bytes: &mut [u8]);
}

pub(super) async fn film(export: &Export) -> Result<Vec<u8>, Failure> {
    let configuration = JSON::parse(CONFIGURATION)?;
    let support =
        JsFuture::from(VideoEncoder::supports(&configuration).map_err(|_| failed(NO_ENCODER))?).await?;
    if Reflect::get(&support, &"supported".into())?.is_falsy() {
        return Err(failed(NO_ENCODER));
    }
    let chunks = Rc::new(RefCell::new(Vec::new()));
    let (sink, callbacks) = (Rc::clone(&chunks), Object::new());
    let output = Closure::<dyn Fn(Chunk)>::new(move |chunk| sink.borrow_mut().push(chunk));
    Reflect::set(&callbacks, &"output".into(), output.as_ref())?;
    // The next call fails too, and that is reported.
    Reflect::set(&callbacks, &"error".into(), &Closure::once_into_js(|_: JsValue| ()))?;
    let encoder: VideoEncoder = construct("VideoEncoder", &callbacks)?.unchecked_into();
    encoder.configure(&configuration)?;
    let encoded = encode(export, &encoder).await;
    let _ = encoder.close();
    encoded?;

    let (width, height) = (Film::SIZE.0 as u32, Film::SIZE.1 as u32);
    let builder = MuxerBuilder::new(Vec::new()).video(VideoCodec::H264, width, height, PER_SECOND);
    let mut muxer = builder.build().map_err(failed)?;
    for chunk in chunks.take() {
        let mut bytes = vec![0; chunk.length()];
        chunk.copy_to(&mut bytes);
        muxer.write_video(chunk.timestamp() / 1e6, &bytes, chunk.kind() == "key").map_err(failed)?;
    }
    muxer.finish_in_place().map_err(failed)?;
    Ok(muxer.into_writer())
}

async fn encode(export: &Export, encoder: &VideoEncoder) -> Result<(), Failure> {
    let (canvas, moments, mut time) = (Canvas::detached()?, export.moments(PER_SECOND), 0.0);
    for (index, (_, position, seconds)) in moments.iter().enumerate() {
        let picture = export.frame(&moments, index).await?;
        // Each frame in the queue holds 8 MB.
        while encoder.queued() > 4 {
            export.pacer.give_way().await;
            export.reach(index, moments.len()).await?;
        }
        canvas.paint(&picture, 1.0, export.theme);
        let repeats = (seconds / LONGEST_FRAME).ceil();
        for repeat in 0..repeats as u32 {
            let frame = VideoFrame::new(
                &canvas.element,
                &JSON::parse(&format!(r#"{{"timestamp": {:.0}}}"#, time * 1e6))?,
            )?;
            let is_key = repeat == 0 && position.fract() == 0.0;
            let encoded = encoder.encode(&frame, &JSON::parse(&format!(r#"{{"keyFrame": {is_key}}}"#))?);
            frame.release();
            encoded?;
            time += seconds / repeats;
        }
    }
    JsFuture::from(encoder.flush()).await?;
    Ok(())
}

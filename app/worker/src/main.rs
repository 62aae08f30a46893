//! The analyzer behind Web Worker messages. One worker holds one app.

mod blob;
mod tasks;

use js_sys::{Array, Uint8Array};
use swiftscope_model::{Envelope, FromWorker, beside};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope, MessageEvent};

fn main() {
    // A panic would otherwise reach the page as a bare "unreachable".
    std::panic::set_hook(Box::new(|panic| post(&FromWorker::Panicked(panic.to_string()))));
    let tasks = tasks::Tasks::start();
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        let message: Array = event.data().unchecked_into();
        let json = message.get(0).as_string().unwrap_or_default();
        let [texts, blobs] = [1, 2].map(|index| message.get(index).unchecked_into::<Array>().into_iter());
        let texts = texts.map(|text| Uint8Array::new(&text).to_vec()).collect();
        let envelope: Envelope =
            beside::unpack(texts, || serde_json::from_str(&json)).expect("the page is of the same build");
        let blobs = blobs.map(Blob::unchecked_from_js).collect();
        tasks.obey(envelope, blobs);
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    post(&FromWorker::Ready);
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(message: &FromWorker) {
    let (json, texts) = beside::pack(|| serde_json::to_string(message).expect("a message is plain data"));
    let texts: Array = texts.iter().map(|text| Uint8Array::from(text.as_bytes()).buffer()).collect();
    scope()
        .post_message_with_transfer(&Array::of2(&json.into(), &texts), &texts)
        .expect("text and bytes can be cloned");
}

//! Small services of the browser.

use std::cell::Cell;

use js_sys::{Array, Promise};
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, ResizeObserver, Storage, Url};

/// What outlasts a visit, unless the browser forbids it.
pub fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

/// What is stored under a key.
pub fn stored(key: &str) -> Option<String> {
    storage()?.get_item(key).ok()?
}

/// The address of a file of this very build: the worker, or anything in `public/`.
pub fn asset(path: &str) -> String {
    let folder = document().document_element().and_then(|root| root.get_attribute("data-assets"));
    format!("{}{path}", folder.unwrap_or_default())
}

/// Saves `blob` among the user's downloads.
pub fn download(name: &str, blob: &Blob) {
    let Ok(url) = Url::create_object_url_with_blob(blob) else { return };
    if let Ok(anchor) = document().create_element("a") {
        let anchor: HtmlAnchorElement = anchor.unchecked_into();
        anchor.set_href(&url);
        anchor.set_download(name);
        anchor.click();
    }
    // Safari reads the blob only once the user has allowed the download.
    set_timeout(move || drop(Url::revoke_object_url(&url)), std::time::Duration::from_secs(60));
}

/// Saves `text` among the user's downloads.
pub fn download_text(name: &str, media_type: &str, text: &str) {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    if let Ok(blob) = Blob::new_with_str_sequence_and_options(&Array::of1(&text.into()), &options) {
        download(name, &blob);
    }
}

/// Whether the user has asked for less motion.
pub fn reduced_motion() -> bool {
    window().match_media("(prefers-reduced-motion: reduce)").ok().flatten().is_some_and(|it| it.matches())
}

/// Milliseconds since the page was loaded.
pub fn now() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}

/// Lets the page draw and listen during long work.
pub struct Pacer(Cell<f64>);

impl Pacer {
    /// How many milliseconds work may go on without a pause.
    const TURN: f64 = 25.0;

    /// One whose turn starts now.
    pub fn new() -> Self {
        Self(Cell::new(now()))
    }

    /// Gives the page a turn, if it has waited long enough for one.
    pub async fn pause(&self) {
        if now() - self.0.get() >= Self::TURN {
            self.give_way().await;
        }
    }

    /// Gives the page a turn.
    pub async fn give_way(&self) {
        let _ =
            JsFuture::from(Promise::new(&mut |resolve, _| _ = window().set_timeout_with_callback(&resolve)))
                .await;
        self.0.set(now());
    }
}

/// The inner width and height of an element in CSS pixels; zero until it is laid out.
pub fn use_size(node: NodeRef<Div>) -> Memo<(f64, f64)> {
    let size = RwSignal::new((0.0, 0.0));
    let watching = StoredValue::new_local(None);
    node.on_load(move |element| {
        let measured = element.clone();
        let callback = Closure::<dyn Fn()>::new(move || {
            let inner = (f64::from(measured.client_width()), f64::from(measured.client_height()));
            // A change of layout within the callback would be reported as a loop.
            request_animation_frame(move || {
                size.try_set(inner);
            });
        });
        if let Ok(observer) = ResizeObserver::new(callback.as_ref().unchecked_ref()) {
            observer.observe(&element);
            watching.set_value(Some(Watch { observer, _callback: callback }));
        }
    });
    Memo::new(move |_| size.get())
}

/// The inner width of an element in CSS pixels; zero until it is laid out.
pub fn use_width(node: NodeRef<Div>) -> Memo<f64> {
    let size = use_size(node);
    Memo::new(move |_| size.get().0)
}

struct Watch {
    observer: ResizeObserver,
    _callback: Closure<dyn Fn()>,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

/// What a failed call of the browser's has to say.
pub fn describe(error: &JsValue) -> String {
    let message = js_sys::Reflect::get(error, &"message".into()).ok().and_then(|it| it.as_string());
    message.or_else(|| error.as_string()).unwrap_or_else(|| "the browser gave no reason".into())
}

/// Tells the user that the page itself has failed, without any help from Leptos.
pub fn report_crash(reason: &str) {
    leptos::logging::error!("{reason}");
    if let Some(banner) = document().get_element_by_id("crash") {
        banner.set_text_content(Some(&format!("Swiftscope has stopped. Reload the page to go on. {reason}")));
    }
}

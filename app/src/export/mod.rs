//! Slides leave the page: as pictures, as a film, or as one HTML file. All are frames of a [`Film`].

mod gif;
mod html;
mod mp4;
mod stills;

use std::sync::Arc;

use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use leptos::task::spawn_local;
pub use stills::{png, save};
use swiftscope_model::Progress;
use swiftscope_stage::{Picture, Theme, svg};
use swiftscope_tour::{Film, FilmOptions, Slide};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use crate::browser::{self, Pacer};
use crate::stage::{shows_details, stage_theme};
use crate::ui::{Menu, Notices, ProgressLine};

/// Why there is no file.
pub enum Failure {
    /// The reader said so, or left.
    Cancelled,
    /// What the browser or an encoder said.
    Failed(String),
}

impl From<JsValue> for Failure {
    fn from(error: JsValue) -> Self {
        Self::Failed(browser::describe(&error))
    }
}

fn failed(error: impl ToString) -> Failure {
    Failure::Failed(error.to_string())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Svg,
    Png,
    SvgZip,
    PngZip,
    Html,
    Gif,
    Mp4,
}

/// Each format's menu item and file name extension.
const FORMATS: [(Format, &str, &str); 7] = [
    (Format::Svg, "This step as SVG", "svg"),
    (Format::Png, "This step as PNG", "png"),
    (Format::SvgZip, "Every step as SVG, in a zip", "zip"),
    (Format::PngZip, "Every step as PNG, in a zip", "zip"),
    (Format::Mp4, "Film for Keynote (MP4)", "mp4"),
    (Format::Gif, "Film for anywhere (GIF)", "gif"),
    (Format::Html, "Web page that plays (HTML)", "html"),
];

/// One export under way.
struct Export {
    films: Vec<Film>,
    theme: Theme,
    pacer: Pacer,
    /// Empty once it is cancelled.
    progress: RwSignal<Option<Progress>>,
}

/// A frame of a film: its slide, its position in that, and how many seconds it stays.
type Moment<'a> = (&'a Film, f64, f64);

impl Export {
    /// The frames of all the slides at about that rate. A rate of 0 gives the steps alone.
    fn moments(&self, per_second: f64) -> Vec<Moment<'_>> {
        let of_film =
            |film| Film::moments(film, per_second).into_iter().map(move |(at, stay)| (film, at, stay));
        self.films.iter().flat_map(of_film).collect()
    }

    /// The picture of one of `moments`, once the page has had its turn.
    async fn frame(&self, moments: &[Moment<'_>], index: usize) -> Result<Picture, Failure> {
        self.reach(index, moments.len()).await?;
        Ok(moments[index].0.frame(moments[index].1))
    }

    /// Shows how far the work has come, and ends that if it is cancelled.
    async fn reach(&self, done: usize, total: usize) -> Result<(), Failure> {
        self.pacer.pause().await;
        let note = |progress: &mut Option<Progress>| {
            progress.as_mut().map(|it| (it.done, it.total) = (done as u64, total as u64))
        };
        self.progress.try_update(note).flatten().ok_or(Failure::Cancelled)
    }

    async fn bytes(&self, format: Format, step: usize) -> Result<Vec<u8>, Failure> {
        let still = || self.films[0].frame(step as f64);
        match format {
            Format::Svg => Ok(svg::document(&still(), &self.films[0].slide.title, self.theme).into()),
            Format::Png => png(&still(), 2.0, self.theme).await,
            Format::SvgZip | Format::PngZip => stills::zip(self, format == Format::PngZip).await,
            Format::Html => html::page(self).await,
            Format::Gif => gif::film(self).await,
            Format::Mp4 => mp4::film(self).await,
        }
    }
}

/// The bytes of a `Blob`, or of anything else that a `Response` can hold.
async fn bytes_of(body: &JsValue) -> Result<Vec<u8>, JsValue> {
    let response: web_sys::Response = construct("Response", body)?.into();
    Ok(Uint8Array::new(&JsFuture::from(response.array_buffer()?).await?).to_vec())
}

/// `new Class(argument)`, which fails where the browser lacks the class.
fn construct(class: &str, argument: &JsValue) -> Result<JsValue, JsValue> {
    js_sys::Reflect::construct(&js_sys::Reflect::get(&window(), &class.into())?.into(), &Array::of1(argument))
}

/// A title as part of a file's name.
fn file_name(title: &str) -> String {
    let words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "slide".into() } else { format!("{:.60}", words.join("-")) }
}

/// Saves slides in any format, with progress and a way to stop.
#[component]
pub fn ExportMenu(
    slides: Callback<(), Vec<Arc<Slide>>>,
    /// The step on show, if there is one slide.
    #[prop(optional, into)]
    step: Option<Signal<usize>>,
    #[prop(default = "Export")] label: &'static str,
) -> impl IntoView {
    let (notices, page_theme) = (expect_context::<Notices>(), stage_theme());
    let [caption, legend, details, is_dark] = [true, false, false, false].map(RwSignal::new);
    Effect::new(move || is_dark.set(page_theme.get() == Theme::Dark));
    Effect::new(move || details.set(shows_details()));
    let progress = RwSignal::new(None);
    let start = move |format: Format, extension: &'static str| {
        let options = FilmOptions {
            size: Film::SIZE,
            caption: caption.get(),
            legend: legend.get(),
            details: details.get(),
        };
        let films: Vec<_> = slides.run(()).into_iter().map(|slide| Film::new(slide, options)).collect();
        let step = step.map_or(0, |step| step.get());
        let name = match (&films[..], format) {
            ([], _) => return,
            ([film], Format::Svg | Format::Png) => format!("{}-{}", file_name(&film.slide.title), step + 1),
            ([film], _) => file_name(&film.slide.title),
            _ => "running-order".into(),
        };
        progress.set(Some(Progress { task: format!("Making {name}.{extension}"), ..Progress::default() }));
        let export = Export {
            films,
            theme: if is_dark.get() { Theme::Dark } else { Theme::Light },
            progress,
            pacer: Pacer::new(),
        };
        spawn_local(async move {
            let bytes = export.bytes(format, step).await;
            progress.try_set(None);
            save(&format!("{name}.{extension}"), bytes, notices);
        });
    };
    let switch = |(label, is_on): (&'static str, RwSignal<bool>)| {
        view! { <label><input type="checkbox" bind:checked=is_on />{label}</label> }
    };
    let item = move |(format, label, extension): (Format, &'static str, &'static str)| {
        view! { <button class="menu-item" on:click=move |_| start(format, extension)>{label}</button> }
    };
    let switches = [("Caption", caption), ("Legend", legend), ("Details", details), ("Dark", is_dark)];
    let formats = &FORMATS[if step.is_some() { 0 } else { 2 }..];
    let is_working = Memo::new(move |_| progress.read().is_some());
    let status = move || {
        let on_cancel = Callback::new(move |()| progress.set(None));
        let progress = Signal::derive(move || progress.get().unwrap_or_default());
        view! { <div class="working"><ProgressLine progress on_cancel /></div> }
    };
    view! {
        {move || is_working.get().then(status)}
        <div class="export" hidden=is_working>
            <Menu icon="download" label class=if step.is_some() { "upward" } else { "" }>
                <div class="export-switches">{switches.map(switch)}</div>
                {formats.iter().copied().map(item).collect_view()}
            </Menu>
        </div>
    }
}

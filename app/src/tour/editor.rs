//! Where a speaker arranges pinned slides, rewrites them, and saves and opens them as a file.

use leptos::ev::Event;
use leptos::prelude::*;
use leptos::task::spawn_local;
use swiftscope_tour::{Slide, Source};

use super::order::once;
use super::{Order, Place, Show, contents, figure};
use crate::export::ExportMenu;
use crate::shell::FileButton;
use crate::ui::{Icon, Prose};

/// Presenter mode has room for a caption of this length.
const LONGEST_CAPTION: usize = 240;
/// So many slides are listed one by one.
const PAGE: usize = 40;

/// The running order's screen.
pub fn editor(show: Show) -> AnyView {
    let Show { navigator, order, .. } = show;
    let count = Memo::new(move |_| order.len());
    let is_empty = Memo::new(move |_| count.get() == 0);
    let link = move |index: usize| {
        let is_here = move || (navigator.place.get() == Place::Own(index)).then_some("true");
        let title = Memo::new(move |_| order.slide(index).map(|slide| slide.title.clone()));
        let title = move || title.get().map(|text| view! { <Prose text /> });
        view! { <a href=navigator.href(Place::Own(index)) aria-current=is_here>{index + 1}". "{title}</a> }
    };
    let page =
        Memo::new(move |_| if let Place::Own(index) = navigator.place.get() { index / PAGE } else { 0 });
    // Each page of slides is reached by its first.
    let listed = move || {
        (0..count.get()).filter(|index| index / PAGE == page.get() || index % PAGE == 0).collect::<Vec<_>>()
    };
    let save = move |_| spawn_local(order.save());
    let slides = Callback::new(move |()| order.slides());
    let body = move || {
        match is_empty.get() {
        true => view! {
            <p class="tour-empty">
                "Press " <b>"Pin"</b> " under any scene or heatmap, of a sample or of your own app, and it is added "
                "here. Then rewrite its captions, paste your source beside it, and save the talk as a file that "
                "replays without the binary."
            </p>
        }
        .into_any(),
        false => (figure::figure(show), fields(show, order)).into_any(),
    }
    };
    view! {
        <nav class="tour-stops" aria-label="Slides"><For each=listed key=|index| *index children=link /></nav>
        <header class="tour-head">
            <h1>"Your running order"</h1>
            <button class="button" hidden=move || !order.can_undo() on:click=move |_| order.undo()>"Undo"</button>
            <button class="button" hidden=move || !(is_empty.get() && order.can_undo()) on:click=move |_| order.edit(|_| ())>
                "Delete for good"
            </button>
            <FileButton label="Open a running order…" />
            <button class="button" hidden=is_empty on:click=save><Icon name="download" />"Save"</button>
            {move || (!is_empty.get()).then(|| view! { <ExportMenu slides label="Export all" /> })}
            {move || (!is_empty.get()).then(|| contents::present_button(navigator))}
        </header>
        {body}
    }
    .into_any()
}

/// Rewrites the slide on show.
fn fields(show: Show, order: Order) -> AnyView {
    let index = move || if let Place::Own(index) = show.navigator.place.get() { index } else { 0 };
    let typed = move |change: fn(&mut Slide, usize, String)| {
        move |event: Event| {
            let (index, step) = (index(), show.step.get());
            order.edit(|slides| {
                slides[index].rewrite(|slide| change(slide, step, event_target_value(&event)))
            });
        }
    };
    let read = move |part: fn(&Slide, usize) -> Option<String>| {
        move || part(&show.slide.read(), show.step.get()).unwrap_or_default()
    };
    let set_source = |slide: &mut Slide, _, text: String| {
        slide.source = (!text.is_empty()).then(|| Source { name: "Your source".into(), text });
    };
    let set_line = |slide: &mut Slide, step: usize, number: String| {
        slide.lines[step] = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    };
    view! {
        <div class="tour-fields">
            <label>"Title"
                <input
                    maxlength="80"
                    prop:value=read(|slide, _| Some(slide.title.clone()))
                    on:input=typed(|slide, _, text| slide.title = text)
                />
            </label>
            <label>"Source line of this step"
                <input
                    type="number"
                    min="1"
                    prop:value=read(|slide, step| Some((*slide.lines.get(step)?)?.saturating_add(1).to_string()))
                    on:input=typed(set_line)
                />
            </label>
            <label>"Caption of this step"
                <textarea
                    rows="4"
                    maxlength=LONGEST_CAPTION
                    prop:value=read(|slide, step| Some(slide.scene.steps.get(step)?.caption.clone()))
                    on:input=typed(|slide, step, text| slide.scene.steps[step].caption = text)
                ></textarea>
            </label>
            <label>"Swift source beside this slide"
                <textarea
                    class="code"
                    rows="4"
                    spellcheck="false"
                    prop:value=read(|slide, _| Some(slide.source.as_ref()?.text.clone()))
                    on:input=typed(set_source)
                ></textarea>
            </label>
            <label>"Notes, for the speaker’s window"
                <textarea
                    rows="2"
                    prop:value=read(|slide, _| Some(slide.notes.clone()))
                    on:input=typed(|slide, _, text| slide.notes = text)
                ></textarea>
            </label>
        </div>
        {arrangers(show, order, index)}
    }
    .into_any()
}

fn arrangers(show: Show, order: Order, index: impl Fn() -> usize + Copy + Send + Sync + 'static) -> AnyView {
    let shift = move |label: &'static str, by: isize| {
        let target = move || index().checked_add_signed(by).filter(|&target| target < order.len());
        let swap = move |_| {
            let (from, Some(to)) = (index(), target()) else { return };
            order.edit(|slides| slides.swap(from, to));
            show.navigator.show(Place::Own(to));
        };
        view! { <button class="button" disabled=move || target().is_none() on:click=swap>{label}</button> }
    };
    let remove_step = once(move || {
        let (index, step) = (index(), show.step.get());
        order.cut(|slides| slides[index].rewrite(|slide| slide.remove_step(step)));
    });
    let remove_slide = once(move || {
        let index = index();
        order.cut(|slides| drop(slides.remove(index)));
    });
    let is_last_step = move || show.slide.read().scene.steps.len() < 2;
    view! {
        <div class="tour-arrange">
            {shift("Move earlier", -1)}
            {shift("Move later", 1)}
            <button class="button" disabled=is_last_step on:click=remove_step>"Remove this step"</button>
            <button class="button" on:click=remove_slide>"Remove this slide"</button>
            <button class="button" on:click=move |_| order.cut(Vec::clear)>"Remove all"</button>
        </div>
    }
    .into_any()
}

//! The order file: its linker, the user's own lines, the download and the settings that use it.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{
    BuildSetting, Choice, Fact, Figure, Heatmap, ImageId, Known, Linker, OrderFile, Os, Request, format,
};
use swiftscope_state::{Attachment, Purpose};

use crate::browser;
use crate::explorer::Facts;
use crate::route::use_router;
use crate::session::{Status, Work, use_opener, use_session};
use crate::shell::FileButton;
use crate::ui::{CopyButton, Icon, Name, Prose, Segmented, WorkStatus};

const LINKER: &str = "linker";
const APPLE: &str = "apple";
const LLD: &str = "lld";
const PREVIEW_LINES: usize = 8;

/// That of one image.
#[component]
pub fn OrderFilePanel(image: ImageId) -> impl IntoView {
    let (router, session) = (use_router(), use_session());
    let is_elf = untrack(|| session.image(image)).is_some_and(|image| image.platform.os == Os::Linux);
    let linker = router.select(move |route| {
        if is_elf || route.options.get(LINKER).is_some_and(|key| key == LLD) { LLD } else { APPLE }
    });
    let opener = use_opener();
    let own = Memo::new(move |_| opener.with(|it| it.order_file(image).cloned()));
    let file = session.ask::<OrderFile>(move || {
        let linker = if linker.get() == LLD { Linker::Lld } else { Linker::Apple };
        Some(Request::OrderFile { image, linker, merge: own.get().map(|own| own.text.clone()), traced: None })
    });
    // The prediction is in the platform's own pages, whichever size the heatmap is drawn at.
    let native = session.ask::<Heatmap>(move || {
        Some(Request::Heatmap(swiftscope_model::PagesQuery { image, page_size: None }))
    });
    let before = move || Some(native.value.get()?.grid.figures.scan_pages.before);
    let choices = vec![Choice::new(APPLE, "Apple’s linker"), Choice::new(LLD, "LLD")];
    let chosen = Signal::derive(move || linker.get().to_owned());
    let choose = move |key| router.go(|route| route.set_option(LINKER, Some(key)));
    let refusal = Memo::new(move |_| match file.work.status.get() {
        Status::Failed(reason) => Some(reason),
        _ => None,
    });
    let is_busy = Signal::derive(move || file.work.is_working());
    view! {
        <p class="lede">
            "An order file tells the linker to put this image’s conformance descriptors side by side, and \
             with a profile of a launch, the code that ran too. Each framework is linked on its own, so each has its own file."
        </p>
        <div class="order-controls">
            {(!is_elf).then(|| view! { <Segmented label="Linker" choices chosen on_choose=choose /> })}
            {move || view! { <Merge image name=own.get().map(|own| own.name.clone()) /> }}
        </div>
        {move || match refusal.get() {
            Some(reason) => view! { <NoFile reason is_elf work=file.work /> }.into_any(),
            None => view! { <WorkStatus work=file.work /> }.into_any(),
        }}
        {move || file.value.get().zip(before()).map(|(file, before)| view! { <Generated file before is_busy /> })}
    }
}

/// Nearly always the cause is that the image's names are stripped.
#[component]
fn NoFile(reason: String, is_elf: bool, work: Work) -> impl IntoView {
    let purpose = Purpose::Attach;
    let pickers = if is_elf {
        view! { <FileButton label="Choose an unstripped build or debug file…" class="primary" purpose /> }
            .into_any()
    } else {
        view! {
            <FileButton label="Choose a dSYM folder…" class="primary" folder=true purpose />
            <FileButton label="Choose a link map or build…" purpose />
        }
        .into_any()
    };
    view! {
        <section class="card">
            <h2>"No order file yet"</h2>
            <p><Prose text=format!("{}.", reason.trim_end_matches('.')) /></p>
            <div class="order-controls">
                {pickers}
                <button class="link" on:click=move |_| work.retry()>"Try again"</button>
            </div>
        </section>
    }
}

#[component]
fn Merge(image: ImageId, name: Option<String>) -> impl IntoView {
    let opener = use_opener();
    let Some(name) = name else {
        return view! { <FileButton label="Merge with your order file…" purpose=Purpose::Attach /> }
            .into_any();
    };
    let (label, text) = (format!("Stop merging with {name}"), format!("Merged after {name}"));
    let attachment = Attachment::OrderFile { image, name };
    view! {
        <button class="chip on" aria-label=label on:click=move |_| opener.remove(&attachment)>
            <Name text />
            <Icon name="close" />
        </button>
    }
    .into_any()
}

#[component]
fn Generated(file: Arc<OrderFile>, before: u64, is_busy: Signal<bool>) -> impl IntoView {
    let notes = file.code_pages.iter().flat_map(|code| &code.notes).chain(&file.notes);
    let notes = notes.cloned().map(|text| view! { <li><Prose text /></li> }).collect_view();
    let mut facts = vec![
        Fact::new("Pages in a scan now", Figure::count(before, Known::Read)),
        Fact::new("With this file", Figure::count(file.predicted_scan_pages, Known::Modelled)),
        Fact::new(
            format!("Descriptors named, of {}", format::count(file.descriptors)),
            Figure::count(file.named, Known::Read),
        ),
    ];
    facts.extend((file.slots > 0).then(|| Fact::new("Slot names", Figure::count(file.slots, Known::Read))));
    if let Some(code) = &file.code_pages {
        facts.push(Fact::new("Pages of code now", Figure::count(code.before, Known::Read)));
        facts.push(Fact::new("Ordered", Figure::count(code.after, Known::Modelled)));
    }
    let preview: Vec<_> =
        file.text.lines().take(PREVIEW_LINES).map(|line| format::shorten(line, 200)).collect();
    let (preview, lines) = (preview.join("\n"), format::counted(file.text.lines().count() as u64, "line"));
    let setting = |BuildSetting { tool, text }| {
        view! {
            <div class="setting">
                <h3>{tool}</h3>
                <CopyButton text=text.clone() />
                <pre tabindex="0">{text}</pre>
            </div>
        }
    };
    let (name, settings) = (file.file_name.clone(), file.settings.clone());
    let download = move |_| browser::download_text(&file.file_name, "application/octet-stream", &file.text);
    view! {
        <Facts facts />
        <section class="card order-file">
            <header>
                <h2><Name text=name /></h2>
                <span class="note">{lines}</span>
                <button class="button primary" disabled=is_busy on:click=download>
                    <Icon name="download" />
                    "Download"
                </button>
            </header>
            <pre tabindex="0">{preview}</pre>
        </section>
        <ul class="note">{notes}</ul>
        <section class="section">
            <h2>"Pass it to the linker"</h2>
            {settings.into_iter().map(setting).collect_view()}
        </section>
    }
}

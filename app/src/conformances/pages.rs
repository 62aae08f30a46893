//! The heatmap, with its headline and its verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{
    Choice, Detail, Filter, Heatmap, ImageId, Item, ListKind, LitPage, Ordering, PagePanel, Request,
    Selection, format,
};
use swiftscope_tour::Slide;

use super::headline::Headline;
use super::lookup_choice::watch;
use super::state::*;
use super::verdict::{Background, Verdict};
use crate::explorer::{Facts, Heading, Sections};
use crate::export::ExportMenu;
use crate::page_grid::{GridExport, PageGrid, PageTable};
use crate::route::{Route, use_router};
use crate::session::{Sample, use_session};
use crate::tour::PinButton;
use crate::ui::{Icon, Menu, Picker, WorkStatus};

const PAGE_SIZES: [u64; 3] = [4 << 10, 16 << 10, 64 << 10];

#[component]
pub(super) fn Pages(state: State, heatmap: Memo<Arc<Heatmap>>) -> impl IntoView {
    let (router, session) = (use_router(), use_session());
    let map = Memo::new(move |_| Arc::new(heatmap.read().grid.map()));
    let lit = session.ask::<Vec<LitPage>>(move || {
        let selection = Some(state.lit.get()).filter(|selection| *selection != Selection::default())?;
        Some(Request::Lit(state.pages.get(), state.ordering.get(), selection))
    });
    let subset = Memo::new(move |_| {
        Some(lit.value.get()?.iter().map(|lit| (lit.page, lit.count)).collect::<BTreeMap<_, _>>())
    });
    let id =
        router.select(move |route| route.item.clone().filter(|_| state.list.get() == ListKind::Conformances));
    let own_page = session.ask::<Vec<LitPage>>(move || {
        let selection = Selection { filters: vec![Filter::Id(id.get()?)], ..Selection::default() };
        Some(Request::Lit(state.pages.get(), state.ordering.get(), selection))
    });
    let label = Signal::derive(move || heatmap.read().grid.summary(state.ordering.get()));
    let panel = Signal::derive(move || {
        let own_page = own_page.value.get().and_then(|lit| Some(lit.first()?.page));
        let ringed = state.page.get().into_iter().chain(own_page).collect();
        PagePanel { ringed, ..heatmap.read().grid.panel(state.ordering.get()) }
    });
    let choose_ordering = move |ordering| {
        router.go(|route| route.set_option(ORDERING, Some(names(&ORDERINGS, ordering).0.into())));
    };
    let choose_page = move |page: u64| {
        let select = |route: &mut Route| {
            set_filter(route, BY_PAGE, Some(&page.to_string()));
            if state.list.get_untracked() != ListKind::Conformances {
                route.search.clear();
            }
            set_list(route, ListKind::Conformances);
            route.item = None;
        };
        // One Back leaves the pages, however many were looked at.
        if state.page.get_untracked().is_some() { router.replace(select) } else { router.go(select) }
    };
    let (export, as_table) = (GridExport::default(), RwSignal::new(false));
    view! {
        <Verdict heatmap />
        <Headline heatmap ordering=state.ordering on_choose=choose_ordering />
        <PageGrid map panel label bars=true height=250.0 subset on_page=choose_page export />
        <WorkStatus work=lit.work />
        <Tools state heatmap export as_table />
        {move || as_table.get().then(|| view! { <PageTable map=map.get() /> })}
        <OneConformance image=state.image.get_untracked() id />
        <Background heatmap />
    }
}

#[component]
fn Tools(
    state: State,
    heatmap: Memo<Arc<Heatmap>>,
    export: GridExport,
    as_table: RwSignal<bool>,
) -> impl IntoView {
    let (router, session) = (use_router(), use_session());
    let choices = Memo::new(move |_| {
        // A link may name any other size.
        let sizes =
            BTreeSet::from_iter(PAGE_SIZES.into_iter().chain([heatmap.read().grid.figures.page_size]));
        let label = |size: u64| if size < 1024 { format::bytes(size) } else { format!("{} KiB", size >> 10) };
        sizes.into_iter().map(|size| Choice::new(size.to_string(), label(size))).collect::<Vec<_>>()
    });
    let chosen = Signal::derive(move || heatmap.read().grid.figures.page_size.to_string());
    let choose_size = move |size| {
        router.go(|route| {
            route.set_option(PAGE_SIZE, Some(size));
            set_filter(route, BY_PAGE, None);
        });
    };
    let save = move |extension: &str| {
        let (figures, ordering) = (heatmap.read().grid.figures, state.ordering.get());
        let image = session.image(state.image.get()).map(|image| image.name).unwrap_or_default();
        let (key, label) = names(&ORDERINGS, ordering);
        let title = format!(
            "{}: a scan touches {}",
            format::shorten(&image, 32),
            format::counted(figures.scan_pages.of(ordering), "page")
        );
        let predicted = if ordering == Ordering::Before { "" } else { ", predicted" };
        let caveat = session.app.get().and_then(|app| Sample::of(&app.origin)?.caveat).unwrap_or_default();
        export.save(
            format!("{image}-pages-{key}.{extension}"),
            [title, format!("{label}{predicted}. {caveat}")],
        );
    };
    let slide = Callback::new(move |()| {
        let image = session.image(state.image.get()).map(|image| image.name).unwrap_or_default();
        Slide::of_heatmap(&image, &heatmap.read())
    });
    view! {
        <div class="grid-tools">
            <Picker label="Page size" choices chosen on_choose=choose_size />
            <button
                class="button quiet"
                aria-pressed=move || as_table.get().to_string()
                on:click=move |_| as_table.set(!as_table.get())
            >
                <Icon name="table" />
                "Table"
            </button>
            <Menu icon="download" label="Save picture">
                <button class="menu-item" on:click=move |_| save("svg")>"As SVG"</button>
                <button class="menu-item" on:click=move |_| save("png")>"As PNG"</button>
            </Menu>
            <ExportMenu slides=Callback::new(move |()| vec![slide.run(()).into()]) label="Export animation" />
            <PinButton slide />
        </div>
    }
}

/// The conformance that is selected in the list, if one is.
#[component]
fn OneConformance(image: ImageId, id: Memo<Option<String>>) -> impl IntoView {
    let router = use_router();
    let kind = ListKind::Conformances;
    let detail =
        use_session().ask::<Detail>(move || Some(Request::Detail(Item { image, kind, id: id.get()? })));
    let card = move |detail: Arc<Detail>| {
        let (facts, sections) = (detail.facts.clone(), detail.sections.clone());
        let title = detail.full_name.clone().unwrap_or_default();
        let open_lookup = move |_| router.go(|route| watch(route, &title));
        view! {
            <section class="card one-conformance">
                <header class="detail-head"><Heading detail /><Facts facts /></header>
                <Sections sections />
                <button class="button" on:click=open_lookup>"Watch the runtime look it up"</button>
            </section>
        }
    };
    view! {
        <WorkStatus work=detail.work />
        {move || detail.value.get().map(card)}
    }
}

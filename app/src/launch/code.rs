//! The pages of the code that ran in one image, as linked and ordered.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{CodePages, ImageId, Known, PageMap, PagePanel, ProcessLaunch, format};
use swiftscope_state::Purpose;

use super::image_name;
use crate::conformances::ORDER_FILE;
use crate::page_grid::{GridExport, PageGrid, TableForm};
use crate::route::{Route, use_router};
use crate::shell::FileButton;
use crate::ui::{Menu, Prose};

const ORDERING: &str = "ordering";
const ORDERED: &str = "code";

#[component]
pub(super) fn Code(launch: Arc<ProcessLaunch>, image: ImageId) -> impl IntoView {
    let own = launch.images.iter().find(|(id, _)| *id == image).map(|(_, launch)| launch);
    if let Some((pages, map)) = own.and_then(|own| own.code_pages.clone().zip(own.code_map.clone())) {
        return view! { <Heatmap pages map=Arc::new(map) name=image_name(image) /> }.into_any();
    }
    let text = match launch.samples {
        Some(_) => format!("No sample of this profile is in {}.", format::code(&image_name(image))),
        None => {
            "Add a profile of a launch, or a list of the symbols that ran, to see the pages of that code and \
                 pack them with an order file."
                .into()
        }
    };
    view! {
        <p class="order-offer">
            <span><Prose text /></span>
            <FileButton label="Choose a profile or list…" purpose=Purpose::Attach />
        </p>
    }
    .into_any()
}

#[component]
fn Heatmap(pages: CodePages, map: Arc<PageMap>, name: String) -> impl IntoView {
    let (router, export) = (use_router(), GridExport::default());
    let is_ordered = router.select(|route| route.options.get(ORDERING).is_some_and(|it| it == ORDERED));
    let (bands, page_size, before, after) = (map.bands.len(), map.page_size, pages.before, pages.after);
    let panel = Signal::derive(move || {
        let packed = (0..bands).filter(|_| is_ordered.get()).collect();
        PagePanel { packed, ..PagePanel::default() }
    });
    let label = Signal::derive(move || {
        format!(
            "the code that ran lies on {}",
            format::counted(if is_ordered.get() { after } else { before }, "page")
        )
    });
    let card = move |(title, count, orders): (&'static str, u64, bool)| {
        let saved = (before.saturating_sub(count) * 100 + before / 2) / before.max(1);
        let known = if orders { Known::Modelled } else { Known::Read };
        let choose = move |_| router.go(|route| route.set_option(ORDERING, orders.then(|| ORDERED.into())));
        view! {
            <button aria-pressed=move || (is_ordered.get() == orders).to_string() data-known=known.label() on:click=choose>
                <span class="label">{title}</span>
                <span class="pages">
                    <strong>{format::count(count)}</strong>
                    {if count == 1 { " page " } else { " pages " }}
                    {(saved > 0).then(|| view! { <em>{format!("−{saved}%")}</em> })}
                </span>
                <span class="size">{format::bytes(count * page_size)}{orders.then_some(" predicted")}</span>
            </button>
        }
    };
    let heading = format!("The code that ran in {name}");
    let name = StoredValue::new(name);
    let save = move |extension: &str| {
        let (name, standing) =
            (name.get_value(), if is_ordered.get() { "Ordered, predicted" } else { "As linked" });
        let title = format!("{}: {}", format::shorten(&name, 32), label.get());
        export.save(format!("{name}-code-pages.{extension}"), [title, standing.into()]);
    };
    let order_file = router.select(|route| Route { scene: Some(ORDER_FILE.into()), ..route.clone() }.href());
    let size = format!("{}, {}", format::counted(pages.functions, "function"), format::bytes(pages.bytes));
    let notes = pages.notes.into_iter().map(|text| view! { <li><Prose text /></li> });
    view! {
        <section class="section launch-code" aria-label="Code that ran">
            <header class="section-head">
                <h2>{heading}" "<small class="note">{size}</small></h2>
                <Menu icon="download" label="Save picture">
                    <button class="menu-item" on:click=move |_| save("svg")>"As SVG"</button>
                    <button class="menu-item" on:click=move |_| save("png")>"As PNG"</button>
                </Menu>
                <a class="button" class:primary={after < before} href=order_file>"Get the order file"</a>
            </header>
            <div class="orderings" role="group" aria-label="Ordering">
                {[("As linked", before, false), ("Ordered", after, true)].map(card).into_iter().collect_view()}
            </div>
            <PageGrid map=map.clone() panel label height=250.0 export />
            <ul class="note">{notes.collect_view()}</ul>
            <TableForm map />
        </section>
    }
}

//! The Conformances view: the pages that a scan touches, the order file that packs them, and `as?` at work.

mod headline;
mod lookup;
mod lookup_choice;
mod order_file;
mod pages;
mod side_list;
mod state;
mod verdict;

use std::sync::Arc;

pub use headline::Headline;
use leptos::prelude::*;
pub use order_file::OrderFilePanel;
use state::State;
pub use state::aim;
use swiftscope_model::{AppSummary, Choice, Heatmap, ImageId, Request, SceneKey, format};

use crate::route::{Route, use_router};
use crate::session::use_session;
use crate::ui::{Picker, Segmented, WorkStatus};

pub const ORDER_FILE: &str = "order-file";
const LOOKUP: &str = "lookup";

/// The lists of these images, beside the heatmap of one of them.
#[component]
pub fn Conformances(images: Vec<ImageId>) -> impl IntoView {
    let (router, session) = (use_router(), use_session());
    let state = State::new();
    let image = state.image;
    let asked = session.ask::<Heatmap>(move || Some(Request::Heatmap(state.pages.get())));
    let heatmap =
        Memo::new(move |old: Option<&Arc<Heatmap>>| asked.value.get().or(old.cloned()).unwrap_or_default());
    let has_records = Memo::new(move |_| asked.value.get().map(|it| it.grid.figures.conformances > 0));
    const SCENES: [SceneKey; 3] = [SceneKey::Pages, SceneKey::OrderFile, SceneKey::Lookup];
    let scene = router.select(|route| SceneKey::among(&SCENES, route.scene.as_deref()));
    let choices = SCENES.map(SceneKey::choice).to_vec();
    let open = move |key| router.go(|route| (route.scene, route.step) = (Some(key), 0));
    let summary = Memo::new(move |_| session.image(image.get()));
    let title = move || summary.get().map(|image| format::counted(image.conformances, "conformance"));
    let subtitle = move || summary.get().map(|image| format!("in {} · {}", image.name, image.platform));
    let body = move || match (has_records.get(), scene.get(), image.get()) {
        (None, ..) => ().into_any(),
        (Some(false), _, image) => view! { <NoRecords image /> }.into_any(),
        (_, Err(error), _) => {
            view! { <p class="work failed" role="alert">{error.to_string()}</p> }.into_any()
        }
        (_, Ok(SceneKey::OrderFile), image) => view! { <OrderFilePanel image /> }.into_any(),
        (_, Ok(SceneKey::Lookup), _) => view! { <lookup::LookupScene state heatmap /> }.into_any(),
        _ => view! { <pages::Pages state heatmap /> }.into_any(),
    };
    view! {
        <div class="split picture-first">
            <side_list::SideList state images=images.clone() page_size=Memo::new(move |_| heatmap.read().grid.figures.page_size) />
            <article class="pane conformances" aria-label="Heatmap" tabindex="0">
                <header class="pane-head">
                    <div class="heading"><h1>{title}</h1><p>{subtitle}</p></div>
                    {image_picker(&images, image)}
                    <Segmented
                        label="Scene" choices
                        chosen=Signal::derive(move || scene.get().map(|key| key.to_string()).unwrap_or_default())
                        on_choose=open
                    />
                </header>
                <WorkStatus work=asked.work />
                {body}
            </article>
        </div>
    }
}

/// Each image is linked on its own, so each of those on show has a heatmap and an order file of its own.
fn image_picker(images: &[ImageId], image: Memo<ImageId>) -> Option<impl IntoView + use<>> {
    let (router, app) = (use_router(), use_session().app.get_untracked()?);
    let choice = |id: ImageId| {
        let image = &app.summary.images[id];
        Choice::new(id.to_string(), format!("{} ({})", image.name, format::count(image.conformances)))
    };
    let choices: Vec<_> = images.iter().copied().map(choice).collect();
    let choose = move |id: String| {
        router.go(|route| {
            *route = Route { scene: route.scene.take(), ..route.to(route.screen) };
            router.aim(route, id.parse().unwrap_or_default());
        });
    };
    let chosen = Signal::derive(move || image.get().to_string());
    (choices.len() > 1).then(|| view! { <Picker label="Linked into" choices chosen on_choose=choose /> })
}

/// Stands in for the heatmap of an image without conformances.
#[component]
pub fn NoRecords(image: ImageId) -> impl IntoView {
    let app = use_session().app.get_untracked()?;
    let AppSummary { images, refused, .. } = &app.summary;
    let (image, dylib) = (images.get(image)?, format!("{}.debug.dylib", images.get(image)?.name));
    let text = if images.iter().any(|it| it.name == dylib) || refused.iter().any(|it| it.file_name() == dylib)
    {
        format!("This is only the stub of a debug build. Its conformances are in {dylib}.")
    } else if image.has_swift {
        "This image declares no conformances, so there is nothing to scan or order.".into()
    } else {
        "This image holds no Swift, so there is nothing to scan or order. Choose another image, or drop an app \
         written in Swift."
            .into()
    };
    Some(view! { <p class="callout">{text}</p> })
}

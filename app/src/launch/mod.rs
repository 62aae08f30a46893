//! The Launch view: the costs of all images ranked together, and the code that ran, before and after ordering.

mod code;
mod costs;
mod images;
mod tables;

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{Choice, CostKind, Hue, ImageId, LaunchQuery, ProcessLaunch, Request, format};

use crate::conformances::{ORDER_FILE, OrderFilePanel};
use crate::explorer::Sections;
use crate::route::use_router;
use crate::session::{use_opener, use_session};
use crate::ui::{Picker, Prose, Segmented, WorkStatus};

/// How many casts of each image the page is sent.
const MOST_CASTS: usize = 200;

/// The launch of a process, or of one image.
#[component]
pub fn Launch(images: Vec<ImageId>) -> impl IntoView {
    let (router, session, opener) = (use_router(), use_session(), use_opener());
    let (image, picker) = (router.image(), image_picker(&images));
    let traced = Memo::new(move |_| opener.with(|it| it.order_file(image.get()).cloned()));
    let request = Callback::new(move |most_casts| {
        let traced = traced.get().map(|file| (image.get(), file.text.to_string()));
        Request::Launch(LaunchQuery { images: images.clone(), traced, most_casts })
    });
    // Casts take all the code to find, so the rest is shown meanwhile.
    let first = session.ask::<ProcessLaunch>(move || Some(request.run(0)));
    let has_first = Memo::new(move |_| first.value.read().is_some());
    let whole = session.ask::<ProcessLaunch>(move || has_first.get().then(|| request.run(MOST_CASTS)));
    let launch = Memo::new(move |_| whole.value.get().or_else(|| first.value.get()));

    let scene = router.select(|route| route.scene.clone().filter(|it| it == ORDER_FILE).unwrap_or_default());
    let choices = vec![Choice::new("", "Costs"), Choice::new(ORDER_FILE, "Order file")];
    let open = move |key: String| router.go(|route| route.scene = Some(key).filter(|key| !key.is_empty()));
    let costs = move |launch: Arc<ProcessLaunch>| {
        view! {
            <Totals launch=launch.clone() />
            <costs::Ranking launch=launch.clone() />
            <code::Code launch=launch.clone() image=image.get() />
            <images::Images launch=launch.clone() />
            <Sections sections=tables::sections(&launch) />
        }
    };
    let body = move || match scene.read().is_empty() {
        true => (move || launch.get().map(costs)).into_any(),
        false => view! { <OrderFilePanel image=image.get() /> }.into_any(),
    };
    view! {
        <article class="pane overview launch" aria-label="Launch" tabindex="0">
            <header class="pane-head">
                <div class="heading"><h1>"Launch"</h1></div>
                {picker}
                <Segmented label="Scene" choices chosen=scene on_choose=open />
            </header>
            <WorkStatus work=first.work />
            <WorkStatus work=whole.work />
            {body}
        </article>
    }
}

/// Each image is linked on its own, and so has its own code to order.
fn image_picker(images: &[ImageId]) -> Option<impl IntoView + use<>> {
    let (router, image) = (use_router(), use_router().image());
    let choices: Vec<_> = images.iter().map(|id| Choice::new(id.to_string(), image_name(*id))).collect();
    let choose = move |id: String| router.go(|route| router.aim(route, id.parse().unwrap_or_default()));
    let chosen = Signal::derive(move || image.get().to_string());
    (choices.len() > 1)
        .then(|| view! { <Picker label="Order the code of" choices chosen on_choose=choose /> })
}

#[component]
fn Totals(launch: Arc<ProcessLaunch>) -> impl IntoView {
    let sum =
        |of: fn(&swiftscope_model::Launch) -> u64| launch.at_launch().map(|(_, it)| of(it)).sum::<u64>();
    let figures = [
        ("Images", sum(|_| 1)),
        ("Initializers", sum(|it| it.initializers.len() as u64)),
        ("+load methods", sum(|it| it.load_methods.len() as u64)),
        ("Pages touched", sum(|it| it.all_pages())),
    ];
    let figures = figures.into_iter().chain(launch.samples.map(|samples| ("Samples", samples)));
    let fact = |(label, value)| view! { <div><dt>{label}</dt><dd>{format::count(value)}</dd></div> };
    view! {
        <div class="totals">
            <dl>{figures.map(fact).collect_view()}</dl>
            <p class="lede"><Prose text=launch.summary() /></p>
        </div>
    }
}

fn image_name(image: ImageId) -> String {
    untrack(|| use_session().image(image)).map(|image| image.name).unwrap_or_default()
}

fn hue(kind: CostKind) -> &'static str {
    let hue = match kind {
        CostKind::Fixups => Hue::Reference,
        CostKind::Scan | CostKind::Cast => Hue::Metadata,
        CostKind::Code | CostKind::Initializer | CostKind::LoadMethod => Hue::Code,
    };
    hue.key()
}

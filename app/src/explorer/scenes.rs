//! An item's animations, with scene, options and step kept in the route.

use leptos::prelude::*;
use swiftscope_model::{Choice, Item, Link, Request, Scene};
use swiftscope_tour::Slide;

use crate::route::{Route, use_router};
use crate::session::use_session;
use crate::stage::Stage;
use crate::tour::PinButton;
use crate::ui::{Segmented, WorkStatus};

#[component]
pub(super) fn Scenes(shown: Memo<Option<(Item, Vec<Choice>)>>) -> impl IntoView {
    let router = use_router();
    let choices = Memo::new(move |_| shown.get().map(|(_, scenes)| scenes).unwrap_or_default());
    let chosen = router.select(move |route| {
        let choices = choices.read();
        let named = choices.iter().find(|choice| Some(&choice.key) == route.scene.as_ref());
        named.or(choices.first()).map(|choice| choice.key.clone())
    });
    let options = router.select(|route| route.options.clone());
    let scene = use_session().ask::<Scene>(move || {
        Some(Request::Scene(Link {
            item: shown.get()?.0,
            scene: Some(chosen.get()?),
            options: options.get(),
        }))
    });

    // The top row is selected without the route saying so, but a link to a step must name its item.
    let pin = move |route: &mut Route| {
        route.item = route.item.take().or(shown.get_untracked().map(|(item, _)| item.id))
    };
    let choose = move |key| {
        router.go(|route| {
            pin(route);
            (route.scene, route.step) = (Some(key), 0);
            route.options.clear();
        });
    };
    let on_step = Callback::new(move |step| {
        router.replace(|route| {
            pin(route);
            route.step = step;
        });
    });
    let on_option = Callback::new(move |(key, value): (String, String)| {
        router.go(|route| {
            pin(route);
            route.step = 0;
            route.set_option(&key, Some(value));
        });
    });
    let on_link = Callback::new(move |link: Link| router.follow(&link));

    let latest =
        Memo::new(move |old: Option<&_>| scene.value.get().or_else(|| old.cloned()).unwrap_or_default());
    let step = router.select(move |route| route.step.min(latest.read().steps.len().saturating_sub(1)));
    let has_scene = Memo::new(move |_| scene.value.read().is_some());
    let tabs = move || {
        let chosen = Signal::derive(move || chosen.get().unwrap_or_default());
        view! { <Segmented label="Scene" choices chosen on_choose=choose /> }
    };
    let slide = Callback::new(move |()| Slide::of_scene(Scene::clone(&latest.read_untracked())));
    let stage =
        move || view! { <Stage scene=latest step on_step on_option on_link><PinButton slide /></Stage> };
    let has_tabs = Memo::new(move |_| choices.read().len() > 1);
    view! {
        <section class="scenes" aria-label="Scenes" hidden=move || choices.read().is_empty()>
            {move || has_tabs.get().then(tabs)}
            <WorkStatus work=scene.work />
            {move || has_scene.get().then(stage)}
        </section>
    }
}

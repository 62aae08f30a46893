//! An item's animations, with scene, options and step kept in the route.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{Detail, Item, Link, OptionKey, Options, Request, Scene, SceneKey};
use swiftscope_tour::Slide;

use super::source::{RunningLine, use_fresh_source};
use crate::route::{Route, use_router};
use crate::session::use_session;
use crate::stage::Stage;
use crate::ui::{Segmented, WorkStatus};

#[component]
pub(super) fn Scenes(
    shown: Memo<Option<(Item, Vec<SceneKey>)>>,
    detail: RwSignal<Option<Arc<Detail>>>,
) -> impl IntoView {
    let router = use_router();
    let choices = Memo::new(move |_| {
        let choices = |(_, keys): (Item, Vec<SceneKey>)| keys.iter().map(|key| key.choice()).collect();
        shown.get().map_or(Vec::new(), choices)
    });
    let route = router.select(Route::clone);
    let link = Memo::new(move |old: Option<&Option<Result<Link, String>>>| {
        let (route, old) = (route.read(), old.cloned().flatten());
        let (item, offered) = shown.get().filter(|(_, offered)| !offered.is_empty())?;
        if route.item.as_ref().is_some_and(|id| *id != item.id) {
            // The detail of the route's row is on its way.
            return old;
        }
        // A scene stays from row to row, and gives way in a row that lacks it.
        let carried = old.and_then(|old| old.ok()?.scene).filter(|key| !offered.contains(key));
        if carried.is_some() && carried.map(|key| key.to_string()) == route.scene {
            request_animation_frame(move || router.replace(|route| route.scene = None));
            return Some(Ok(Link { item, scene: offered.first().copied(), options: Options::new() }));
        }
        Some(link_of(&route, item, &offered))
    });
    let chosen = Memo::new(move |_| Some(link.get()?.ok()?.scene?.to_string()));
    let fault = Memo::new(move |_| link.get()?.err());
    let scene = use_session().ask::<Scene>(move || link.get()?.ok().map(Request::Scene));

    // The top row is selected without the route saying so, but a link to a step must name its item.
    let pin = move |route: &mut Route| {
        if let Some((item, _)) = shown.get_untracked().filter(|_| route.item.is_none()) {
            router.aim(route, item.image);
            route.item = Some(item.id);
        }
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
    let has_chosen = RwSignal::new(false);
    let on_option = Callback::new(move |(key, value): (OptionKey, String)| {
        has_chosen.set(true);
        router.go(|route| {
            pin(route);
            route.step = 0;
            route.set_option(&key.to_string(), Some(value));
        });
    });
    let on_link = Callback::new(move |link: Link| router.follow(&link));

    let latest =
        Memo::new(move |old: Option<&_>| scene.value.get().or_else(|| old.cloned()).unwrap_or_default());
    let step = router.select(move |route| route.step.min(latest.read().steps.len().saturating_sub(1)));
    let has_scene = Memo::new(move |_| scene.value.read().is_some() && fault.read().is_none());
    let tabs = move || {
        let chosen = Signal::derive(move || chosen.get().unwrap_or_default());
        view! { <Segmented label="Scene" choices chosen on_choose=choose /> }
    };
    let line = Memo::new(move |_| {
        let own = latest.read().steps.get(step.get()).and_then(|step| step.source.clone());
        own.or_else(|| detail.get()?.source.clone())
    });
    let text = use_fresh_source(line, detail);
    let slide = Callback::new(move |()| {
        let mut scene = Scene::clone(&latest.get());
        let Some((line, text)) = line.get().zip(text.get()) else { return Slide::of_scene(scene) };
        let declared = detail.get().and_then(|detail| detail.source.clone());
        scene.steps.iter_mut().for_each(|step| step.source = step.source.take().or_else(|| declared.clone()));
        Slide::with_source(scene, &line.file, &text)
    });
    let stage = move || view! { <RunningLine line text /><Stage scene=latest step on_step on_option on_link slide /> };
    // A choice may rule out an earlier one, which is no news to whoever has just made it.
    let ignored = move || {
        let text =
            Some(latest.read().ignored.join(" ")).filter(|text| !text.is_empty() && !has_chosen.get())?;
        Some(view! { <p class="callout warning" role="alert">{text}</p> })
    };
    let has_tabs = Memo::new(move |_| choices.read().len() > 1 || fault.read().is_some());
    view! {
        <section class="scenes" aria-label="Scenes" hidden=move || choices.read().is_empty()>
            {move || has_tabs.get().then(tabs)}
            {move || fault.get().map(|fault| view! { <p class="work failed" role="alert">{fault}</p> })}
            {ignored}
            <WorkStatus work=scene.work />
            {move || has_scene.get().then(stage)}
        </section>
    }
}

/// The scene and the options that a route names, or why the row has none such.
fn link_of(route: &Route, item: Item, offered: &[SceneKey]) -> Result<Link, String> {
    let scene = SceneKey::among(offered, route.scene.as_deref()).map_err(|error| error.to_string())?;
    let options = route.options.iter().map(|(key, choice)| Ok((key.parse()?, choice.clone())));
    Ok(Link { item, scene: Some(scene), options: options.collect::<Result<_, String>>()? })
}

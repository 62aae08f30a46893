//! The `as?` lookup: a form for the cast, and its scene.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{Heatmap, Link, ListKind, OptionKey, Request, Scene, SceneKey};

use super::lookup_choice::{CastFields, use_cast};
use super::state::State;
use super::verdict::{ScenarioPicker, use_scenario};
use crate::route::use_router;
use crate::session::use_session;
use crate::stage::Stage;
use crate::ui::WorkStatus;

#[component]
pub(super) fn LookupScene(state: State, heatmap: Memo<Arc<Heatmap>>) -> impl IntoView {
    let (router, cast, scenario) = (use_router(), use_cast(state), use_scenario(heatmap));
    let asked = use_session().ask::<Scene>(move || {
        let ((type_name, protocol), pages) = (cast.get()?, state.pages.get());
        let mut link = Link::to(pages.image, ListKind::Conformances, "").scene(SceneKey::Lookup);
        link.options.extend(pages.page_size.map(|size| (OptionKey::PageSize, size.to_string())));
        let link = link.option(OptionKey::Type, type_name).option(OptionKey::Protocol, protocol);
        Some(Request::Scene(link.option(OptionKey::Scenario, scenario.get()?.key)))
    });
    let step = router.select(|route| route.step);
    let on_step = Callback::new(move |step| router.replace(|route| route.step = step));
    let on_link = Callback::new(move |link: Link| router.follow(&link));
    view! {
        <div class="lookup-controls">
            <CastFields cast />
            <ScenarioPicker heatmap scenario />
        </div>
        <WorkStatus work=asked.work />
        {move || asked.value.get().map(|scene| view! { <Stage scene step on_step on_link /> })}
    }
}

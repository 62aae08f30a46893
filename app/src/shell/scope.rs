//! Choosing the images and the slice to show.

use leptos::prelude::*;
use swiftscope_model::{Arch, Choice, ImageRole, Os, Process, format};

use crate::route::{Route, use_router};
use crate::session::{OpenApp, use_session};
use crate::ui::Picker;

/// A longer menu is slow to make and of no use. The Overview's table leads to every image.
const MOST_OFFERED: usize = 200;

/// Each process as a whole, and under it each of its images alone.
#[component]
pub(super) fn ImagePicker() -> impl IntoView {
    let (router, session) = (use_router(), use_session());
    let shown =
        router.select(move |route| session.app.get().map(|app| app.images(route)).unwrap_or_default());
    let far = Memo::new(move |_| shown.read().first().copied().filter(|id| *id >= MOST_OFFERED));
    let is_offered = move |id: usize| id < MOST_OFFERED || far.get() == Some(id);
    let group = move |app: &OpenApp, (index, process): (usize, &Process)| {
        let name = (index > 0).then(|| process.name.clone());
        let option = |label: String, images: Vec<usize>, image: Option<String>| {
            // The value is the scope as a link, which is read back when it is chosen.
            let value = Route { process: name.clone(), image, ..Route::default() }.href();
            view! { <option value=value prop:selected=move || shown.read() == images>{label}</option> }
        };
        let alone = |id: &usize| {
            let label = format::shorten(&app.summary.images[*id].name, 72).into_owned();
            option(label, vec![*id], app.key_of(*id).map(Into::into))
        };
        let whole = (process.images.len() > 1).then(|| {
            let of = name.as_ref().map(|name| format!(" of {name}")).unwrap_or_default();
            option(format!("All {} images{of}", process.images.len()), process.images.clone(), None)
        });
        let offered = process.images.iter().filter(|id| is_offered(**id));
        view! { <optgroup label=kind_of(app, process)>{whole}{offered.map(alone).collect_view()}</optgroup> }
    };
    let choose = move |scope: String| {
        let Route { process, image, .. } = Route::parse(&scope).0;
        router.go(|route| {
            *route = Route { process, image, search: route.search.clone(), ..route.to(route.screen) }
        });
    };
    move || {
        let app = session.app.get().filter(|app| app.summary.images.len() > 1)?;
        let groups = app
            .summary
            .processes
            .iter()
            .enumerate()
            .filter(|(_, it)| it.images.iter().any(|id| is_offered(*id)))
            .map(|process| group(&app, process))
            .collect_view();
        Some(view! {
            <label class="picker">
                <select aria-label="Image" on:change:target=move |event| choose(event.target().value())>{groups}</select>
            </label>
        })
    }
}

fn kind_of(app: &OpenApp, process: &Process) -> &'static str {
    match process.role {
        ImageRole::DebugDylib | ImageRole::Main => "App",
        ImageRole::Library => "Libraries",
        ImageRole::Extension => "Extension",
        ImageRole::NestedApp if app.summary.images[process.images[0]].platform.os == Os::Watchos => {
            "Watch app"
        }
        ImageRole::NestedApp => "Nested app or tool",
    }
}

/// The slices of the image on show.
#[component]
pub(super) fn SlicePicker() -> impl IntoView {
    let (router, session) = (use_router(), use_session());
    let image = router.image();
    let choices = Memo::new(move |_| {
        let arches = session.image(image.get()).into_iter().flat_map(|image| image.arches);
        arches.map(|arch| Choice::new(arch.name(), arch.name())).collect::<Vec<_>>()
    });
    // While another slice is being opened, the route has that one; if that fails, it goes back.
    let chosen = router.select(move |route| {
        let open = || session.image(image.get()).map(|image| image.arch);
        route.arch.or_else(open).map(Arch::name).unwrap_or_default().to_owned()
    });
    let choose = move |name: String| {
        let arch = Arch::ALL.into_iter().find(|arch| arch.name() == name);
        router.go(|route| *route = route.in_slice(arch));
    };
    move || match choices.read().len() {
        0 | 1 => view! { <span class="tag">{chosen}</span> }.into_any(),
        _ => view! { <Picker label="Architecture" choices chosen on_choose=choose /> }.into_any(),
    }
}

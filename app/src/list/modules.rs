//! Narrowing every list to the user's own modules.

use leptos::prelude::*;
use swiftscope_model::{Request, format};

use crate::route::Router;
use crate::session::use_session;
use crate::ui::{Menu, Name, WorkStatus};

/// The modules that lists keep, as the route has them; all, if it is empty.
#[derive(Clone, Copy)]
pub struct OwnModules(Memo<Vec<String>>, Router);

impl OwnModules {
    /// Those of that router.
    pub fn of(router: Router) -> Self {
        Self(router.select(|route| route.modules.clone()), router)
    }

    /// The modules' names.
    pub fn get(self) -> Vec<String> {
        self.0.get()
    }

    pub(super) fn clear(self) {
        self.1.go(|route| route.modules.clear());
    }

    fn keep(self, name: &str, keep: bool) {
        self.1.go(|route| {
            route.modules.retain(|other| other != name);
            route.modules.extend(keep.then(|| name.to_owned()));
        });
    }
}

/// A menu to tick one's own modules in, among those of the images on show.
#[component]
pub fn ModulesMenu() -> impl IntoView {
    let own: OwnModules = expect_context();
    let label = Signal::derive(move || match own.0.read().as_slice() {
        [] => "All modules".into(),
        [only] => format::shorten(only, 16).into_owned(),
        several => format::counted(several.len() as u64, "module"),
    });
    view! { <Menu icon="filter" label class="modules"><ModuleChoices own /></Menu> }
}

#[component]
fn ModuleChoices(own: OwnModules) -> impl IntoView {
    let defined = use_session().ask::<Vec<String>>(move || Some(Request::Modules(own.1.images())));
    let words = RwSignal::new(String::new());
    let names = move || {
        // Those ticked in another image stay on offer, so that they can be unticked.
        let mut names = [&own.0.get_untracked()[..], &defined.value.get().unwrap_or_default()].concat();
        names.retain(|name| name.to_lowercase().contains(&words.read().to_lowercase()));
        tiny_sort::stable::sort(&mut names);
        names.dedup();
        names
    };
    let choice = move |name: String| {
        let (text, own_name) = (name.clone(), name.clone());
        view! {
            <label>
                <input
                    type="checkbox"
                    prop:checked=move || own.0.read().contains(&own_name)
                    on:change:target=move |event| own.keep(&name, event.target().checked())
                />
                <Name text />
            </label>
        }
    };
    view! {
        <p class="note">"Tick your own modules. Every list keeps to them."</p>
        <input type="search" aria-label="Find a module" placeholder="Find a module" bind:value=words />
        <div class="module-choices">{move || names().into_iter().map(choice).collect_view()}</div>
        <WorkStatus work=defined.work />
        <button class="menu-item" on:click=move |_| own.clear()>"Show all modules"</button>
    }
}

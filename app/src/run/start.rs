//! Where a run starts: at the entry point, or at a function with typed arguments.

use std::sync::Arc;

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use swiftscope_model::{Choice, RunStart, Runnable, Starts};

use crate::route::use_router;
use crate::ui::Picker;

#[component]
pub(super) fn Chooser(
    start: Memo<RunStart>,
    starts: RwSignal<Option<Arc<Starts>>>,
    /// What the functions on offer are searched for.
    words: RwSignal<String>,
) -> impl IntoView {
    let router = use_router();
    let go = move |function, arguments| {
        router.go(|route| *route = route.running(RunStart { function, arguments, ..start.get_untracked() }));
    };
    let function = Memo::new(move |_| starts.get()?.chosen.clone());
    let choices = Memo::new(move |_| {
        let starts = starts.get().unwrap_or_default();
        let first =
            Choice::new("", if starts.has_entry_point { "The entry point" } else { "Choose a function" });
        let unlisted = starts.chosen.iter().filter(|chosen| !starts.functions.contains(chosen));
        let functions = unlisted.chain(&starts.functions).map(|it| Choice::new(&it.key, &it.name));
        std::iter::once(first).chain(functions).collect::<Vec<_>>()
    });
    let chosen = Signal::derive(move || function.get().map(|it| it.key).unwrap_or_default());
    let on_choose = move |key: String| {
        let starts = starts.get_untracked().unwrap_or_default();
        let found = starts.functions.iter().find(|it| it.key == key);
        let examples = found.iter().flat_map(|it| &it.parameters).map(|it| it.example.clone());
        go(found.map(|it| it.key.clone()), examples.collect());
    };
    let is_searchable =
        Memo::new(move |_| !words.read().is_empty() || starts.get().is_some_and(|it| it.has_more));
    let search = move || {
        let label = "Find a function";
        view! { <input type="search" aria-label=label placeholder=label bind:value=words /> }
    };
    let arguments = move |Runnable { key, parameters, .. }| {
        let given = start.get_untracked().arguments;
        let typed: Vec<_> = (0..parameters.len())
            .map(|at| RwSignal::new(given.get(at).cloned().unwrap_or_default()))
            .collect();
        let fields = parameters.into_iter().zip(typed.clone()).map(|(parameter, text)| {
            view! {
                <label>
                    <code>{parameter.label}":"</code>
                    <input type="text" spellcheck="false" placeholder=parameter.type_name bind:value=text />
                </label>
            }
        });
        let fields = fields.collect_view();
        let submit = move |event: SubmitEvent| {
            event.prevent_default();
            go(Some(key.clone()), typed.iter().map(|text| text.get_untracked()).collect());
        };
        view! { <form on:submit=submit>{fields}<button class="button">"Run"</button></form> }
    };
    view! {
        <Picker label="Start at" choices chosen on_choose />
        {move || is_searchable.get().then(search)}
        {move || function.get().filter(|it| !it.parameters.is_empty()).map(arguments)}
    }
}

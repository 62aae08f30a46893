//! Choosing the type and the protocol of a cast.

use leptos::prelude::*;
use swiftscope_model::{Filter, ListKind, ListPage, ListQuery, Request, Row, Selection};

use super::LOOKUP;
use super::state::{PROTOCOL, State, TYPE};
use crate::route::{Route, use_router};
use crate::session::use_session;

const SUGGESTIONS: usize = 30;

/// For a type that has no conformance to serve as the example.
const ANY_PROTOCOL: &str = "Swift.Hashable";

/// The type and the protocol in the title of a row of [`ListKind::Conformances`].
fn names_in(title: &str) -> Option<(String, String)> {
    title.rsplit_once(": ").map(|(type_name, protocol)| (type_name.into(), protocol.into()))
}

/// Opens the lookup of the conformance with that title.
pub(super) fn watch(route: &mut Route, title: &str) {
    let (type_name, protocol) = names_in(title).unzip();
    route.set_option(TYPE, type_name);
    route.set_option(PROTOCOL, protocol);
    (route.scene, route.step) = (Some(LOOKUP.into()), 0);
}

/// The type and the protocol that the route names. What it leaves out comes from a real conformance, if
/// there is one.
pub(super) fn use_cast(state: State) -> Memo<Option<(String, String)>> {
    let router = use_router();
    let (type_name, protocol) = (router.option(TYPE), router.option(PROTOCOL));
    let example = use_session().ask::<ListPage>(move || {
        let selection = match (type_name.get(), protocol.get()) {
            (Some(_), Some(_)) => return None,
            (None, None) => Selection { search: String::new(), ..state.lit.get() },
            (Some(search), None) => Selection { search, ..Selection::default() },
            (None, Some(name)) => Selection { filters: vec![Filter::Protocol(name)], ..Selection::default() },
        };
        Some(Request::List(ListQuery::top(1, vec![state.image.get()], ListKind::Conformances, selection)))
    });
    Memo::new(move |_| {
        type_name.get().zip(protocol.get()).or_else(|| {
            let page = example.value.get().filter(|_| !example.work.is_working())?;
            let (any_type, any_protocol) = page.rows.first().and_then(|row| names_in(&row.title)).unzip();
            Some((
                type_name.get().or(any_type)?,
                protocol.get().or(any_protocol).unwrap_or(ANY_PROTOCOL.into()),
            ))
        })
    })
}

/// `TYPE as? any PROTOCOL`, with both names to be typed or picked.
#[component]
pub(super) fn CastFields(cast: Memo<Option<(String, String)>>) -> impl IntoView {
    let router = use_router();
    let choose = move |key: &'static str| {
        Callback::new(move |name: String| {
            router.go(|route| {
                // The other name stays as it is shown, even if it was only an example.
                if let Some((type_name, protocol)) = cast.get_untracked() {
                    route.set_option(TYPE, Some(type_name));
                    route.set_option(PROTOCOL, Some(protocol));
                }
                route.set_option(key, Some(name.trim().to_owned()).filter(|name| !name.is_empty()));
                route.step = 0;
            });
        })
    };
    let (own_type, own_protocol) = (router.option(TYPE), router.option(PROTOCOL));
    let type_name = Memo::new(move |_| own_type.get().or(cast.get().map(|cast| cast.0)).unwrap_or_default());
    let protocol =
        Memo::new(move |_| own_protocol.get().or(cast.get().map(|cast| cast.1)).unwrap_or_default());
    let hint = move || {
        let text = match (own_type.get(), cast.get()) {
            (Some(_), _) => return None,
            (None, Some(_)) => "The type is an example. Enter any other.",
            (None, None) => "Enter the type of the value that is cast.",
        };
        Some(view! { <span class="note">{text}</span> })
    };
    view! {
        <div class="cast-fields">
            <NameField label="Type" kind=ListKind::Types name=type_name on_choose=choose(TYPE) />
            <code>"as? any"</code>
            <NameField
                label="Protocol"
                kind=ListKind::ConformanceProtocols
                name=protocol
                on_choose=choose(PROTOCOL)
            />
            {hint}
        </div>
    }
}

#[component]
fn NameField(
    label: &'static str,
    kind: ListKind,
    name: Memo<String>,
    on_choose: Callback<String>,
) -> impl IntoView {
    let (typed, images) = (RwSignal::new(None), use_router().images());
    let matches = use_session().ask::<ListPage>(move || {
        let selection = Selection { search: typed.get()?, ..Selection::default() };
        Some(Request::List(ListQuery::top(SUGGESTIONS, images.clone(), kind, selection)))
    });
    let suggestion = move |row: &Row| {
        let name = match &row.module {
            _ if kind == ListKind::ConformanceProtocols => row.id.clone(),
            Some(module) if !row.title.starts_with(&format!("{module}.")) => {
                format!("{module}.{}", row.title)
            }
            _ => row.title.clone(),
        };
        view! { <option value=name></option> }
    };
    let list = format!("suggested-{label}");
    view! {
        <input
            type="text"
            spellcheck="false"
            autocomplete="off"
            aria-label=label
            placeholder=label
            list=list.clone()
            prop:value=name
            on:focus:target=move |event| {
                event.target().select();
                typed.set(Some(String::new()));
            }
            on:input:target=move |event| typed.set(Some(event.target().value()))
            // Chromium also fires this while a half-typed field is being removed.
            on:change:target=move |event| _ = on_choose.try_run(event.target().value())
        />
        <datalist id=list>
            {move || matches.value.get().map(|page| page.rows.iter().map(suggestion).collect_view())}
        </datalist>
    }
}

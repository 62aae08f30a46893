//! The selected row: its name, its figures, its scenes and the rest.

use std::sync::Arc;

use leptos::html;
use leptos::prelude::*;
use swiftscope_model::{Detail, Fact, Item, Known, ListKind, Request, SourceLine, format};

use super::Sections;
use super::costs::CostsView;
use super::scenes::Scenes;
use crate::route::use_router;
use crate::session::use_session;
use crate::ui::{CopyButton, Name, Prose, WorkStatus};

#[component]
pub(super) fn DetailPane(item: Memo<Option<Item>>) -> impl IntoView {
    let detail = use_session().ask::<Detail>(move || item.get().map(Request::Detail));
    let node = NodeRef::<html::Article>::new();
    // The item that the detail at hand is of: scenes are asked for only once both agree.
    let shown = Memo::new(move |_| {
        let detail = detail.value.get()?;
        Some((item.get_untracked()?, detail.scenes.clone()))
    });
    // A function opens on its costs and a cast on its sites, unless a scene or a step of one was asked for.
    let router = use_router();
    let names_scene = router.select(|route| route.scene.is_some());
    let scene_leads =
        Memo::new(move |_| shown.read().is_none() || names_scene.get() || router.now().step > 0);
    let is_cast = Memo::new(move |_| item.get().is_some_and(|item| item.kind == ListKind::Casts));
    let costs = move |above: bool| {
        let detail = detail.value.get().filter(|_| above != scene_leads.get())?;
        let (costs, declared) = (detail.costs.clone()?, detail.source.clone());
        Some(view! { <CostsView costs declared /> })
    };
    let sections = move |above: bool| {
        let detail = detail.value.get().filter(|_| above == (is_cast.get() && !scene_leads.get()))?;
        Some(view! { <Sections sections=detail.sections.clone() /> })
    };
    Effect::new(move || {
        shown.track();
        scene_leads.track();
        if let Some(pane) = node.get_untracked() {
            pane.set_scroll_top(0);
        }
    });
    let head = move |detail: Arc<Detail>| {
        let facts = detail.facts.clone();
        view! { <header class="detail-head"><Heading detail /><Facts facts /></header> }
    };
    view! {
        <article node_ref=node class="pane detail" aria-label="Details" tabindex="0">
            <WorkStatus work=detail.work />
            {move || detail.value.get().map(head)}
            {move || costs(true)}
            {move || sections(true)}
            <Scenes shown detail=detail.value />
            {move || costs(false)}
            {move || sections(false)}
        </article>
    }
}

/// An item's name on one line, with the whole of it and its symbol a click away.
#[component]
pub fn Heading(detail: Arc<Detail>) -> impl IntoView {
    let Detail { title, subtitle, full_name, symbol, source, .. } = &*detail;
    let is_open = RwSignal::new(false);
    let names = [
        ("Name", Some(full_name.as_ref().unwrap_or(title).clone())),
        ("Symbol", symbol.clone()),
        ("Source", source.as_ref().map(SourceLine::in_full)),
    ];
    let entry = |(label, text): (&'static str, Option<String>)| {
        text.map(|text| view! { <dt>{label}</dt><dd><code>{text.clone()}</code><CopyButton text /></dd> })
    };
    let in_full =
        move || view! { <dl class="full-names">{names.clone().map(entry).into_iter().collect_view()}</dl> };
    view! {
        <div class="heading">
            <h1><Name text=title.clone() /></h1>
            <p>
                <span><Prose text=format::shorten(subtitle, 160) /></span>
                {source.as_ref().map(|line| view! { <code>{line.to_string()}</code> })}
                <button
                    class="link"
                    aria-expanded=move || is_open.get().to_string()
                    on:click=move |_| is_open.set(!is_open.get())
                >
                    "Full name"
                </button>
            </p>
            {move || is_open.get().then(&in_full)}
        </div>
    }
}

/// Headline figures. One that is exact wears no label, and a reason is given once.
#[component]
pub fn Facts(facts: Vec<Fact>) -> impl IntoView {
    let reason_of = |fact: &Fact| Some((fact.figure.known, fact.figure.reason.clone()?));
    let mut reasons: Vec<_> = facts.iter().filter_map(reason_of).collect();
    tiny_sort::stable::sort(&mut reasons);
    reasons.dedup();
    let fact = |Fact { label, figure }| {
        let needs_label = figure.known == Known::Modelled && figure.reason.is_none();
        view! {
            <div data-known=figure.known.label()>
                <dt><Prose text=label /></dt>
                <dd>
                    <strong>{figure.to_string()}</strong>
                    {needs_label.then(|| view! { <small>{figure.known.label()}</small> })}
                </dd>
            </div>
        }
    };
    let reason = |group: &[(Known, String)]| {
        let (known, text) =
            (group[0].0, group.iter().map(|(_, text)| &**text).collect::<Vec<_>>().join("; "));
        let question = if known == Known::Modelled { "Why modelled?" } else { "Why unknown?" };
        view! { <details class="note reason"><summary>{question}</summary><Prose text /></details> }
    };
    view! {
        <dl class="facts">{facts.into_iter().map(fact).collect_view()}</dl>
        {reasons.chunk_by(|one, next| one.0 == next.0).map(reason).collect_view()}
    }
}

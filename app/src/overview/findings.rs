//! Findings by symptom, which fill in as the analyses finish.

use leptos::prelude::*;
use swiftscope_model::{
    Contents, Finding, FindingItem, FindingsPart, Heatmap, ImageId, NOT_A_PROFILE, NOTHING_WORTH_DOING,
    Priority, ReportRequest, Request, Symptom, format,
};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use crate::list::{ExportMenu, ModulesMenu, OwnModules};
use crate::route::use_router;
use crate::session::{Asked, Status, use_session};
use crate::ui::{FigureText, Icon, Name, Prose, WorkStatus};

/// How many items a finding shows until it is opened.
const FIRST_ITEMS: usize = 3;

/// The findings of one image, as far as they have come.
#[derive(Clone, Copy)]
pub(super) struct Search {
    image: ImageId,
    parts: [Asked<Vec<Finding>>; 3],
    can_narrow: bool,
    modules: Memo<Vec<String>>,
}

/// How far the search for one symptom's findings is.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Complete,
    Looking,
    /// An analysis failed or was cancelled.
    Stopped,
}

/// Whether a question has its answer, or never will.
fn has_ended<T: Send + Sync + 'static>(asked: Asked<T>) -> Memo<bool> {
    Memo::new(move |had: Option<&bool>| {
        had == Some(&true)
            || asked.value.read().is_some()
            || matches!(*asked.work.status.read(), Status::Failed(_))
    })
}

impl Search {
    /// It starts once the heatmap is there, and takes one analysis at a time, so the quickest are never held
    /// up.
    pub fn after(heatmap: Asked<Heatmap>, image: ImageId) -> Self {
        let (session, own_modules) = (use_session(), expect_context::<OwnModules>());
        let can_narrow = untrack(|| session.contents()) != Contents::TrimmedReport;
        let modules = Memo::new(move |_| if can_narrow { own_modules.get() } else { Vec::new() });
        let mut turn = has_ended(heatmap);
        let parts = FindingsPart::ALL.map(|part| {
            let is_due = turn;
            let request = move || Request::Report(ReportRequest::Findings(image, part, modules.get()));
            let asked = session.ask(move || is_due.get().then(request));
            turn = has_ended(asked);
            asked
        });
        Self { image, parts, can_narrow, modules }
    }

    fn found(self, symptom: Symptom) -> Memo<Vec<Finding>> {
        Memo::new(move |_| {
            let answers = self.parts.iter().filter_map(|part| part.value.get());
            let mut found: Vec<_> =
                answers.flat_map(|findings| findings.to_vec()).filter(|it| it.symptom == symptom).collect();
            tiny_sort::stable::sort_by_key(&mut found, |finding| finding.priority);
            found
        })
    }

    fn standing(self, symptom: Symptom) -> Memo<Standing> {
        let needed = move || self.parts.into_iter().take(symptom.last_part() as usize + 1);
        let has_stopped =
            |part: Asked<_>| matches!(*part.work.status.read(), Status::Failed(_) | Status::Cancelled);
        Memo::new(move |_| match needed().all(|part| part.value.read().is_some()) {
            true => Standing::Complete,
            false if needed().any(has_stopped) => Standing::Stopped,
            false => Standing::Looking,
        })
    }
}

fn tone(priority: Priority) -> &'static str {
    match priority {
        Priority::High => "high",
        Priority::Medium => "medium",
        Priority::Low => "low",
    }
}

fn anchor(symptom: Symptom) -> String {
    format!("symptom-{}", symptom as u8)
}

/// A tile for each symptom, which leads down to its findings.
#[component]
pub(super) fn Glance(search: Search) -> impl IntoView {
    let tile = move |symptom: Symptom| {
        let (found, standing) = (search.found(symptom), search.standing(symptom));
        let top = move || found.with(|found| found.first().map(|finding| finding.priority));
        let text = move || match (found.read().len(), standing.get()) {
            (0, Standing::Complete) => "Nothing to do".into(),
            (0, Standing::Looking) => "Looking…".into(),
            (0, Standing::Stopped) => "Not looked at".into(),
            (count, _) => format::counted(count as u64, "finding"),
        };
        let go = move |_| {
            if let Some(section) = document().get_element_by_id(&anchor(symptom)) {
                section.scroll_into_view();
                let _ = section.unchecked_into::<HtmlElement>().focus();
            }
        };
        view! {
            <button data-priority=move || top().map(tone) on:click=go>
                <strong>{symptom.title()}</strong>
                <span>{text}</span>
                {move || top().map(|priority| view! { <span class="priority">{priority.label()}</span> })}
            </button>
        }
    };
    let tiles = Symptom::ALL.map(tile).into_iter().collect_view();
    view! { <nav class="glance" aria-label="Symptoms">{tiles}</nav> }
}

#[component]
pub(super) fn Findings(search: Search) -> impl IntoView {
    let (session, Search { image, parts, can_narrow, modules }) = (use_session(), search);
    let name = move || session.image(image).map(|image| image.name).unwrap_or_default();
    let has_several =
        session.app.with_untracked(|app| app.as_ref().is_some_and(|it| it.summary.images.len() > 1));
    let export = Callback::new(move |format| {
        let request = ReportRequest::ExportFindings(image, modules.get(), format);
        Some((Request::Report(request), format!("{}-findings", name())))
    });
    view! {
        <section class="section findings" aria-label="Findings">
            <header class="section-head">
                <h2>"Findings"{move || has_several.then(|| format!(" in {}", name()))}</h2>
                {can_narrow.then(|| view! { <ModulesMenu /> })}
                <ExportMenu export />
            </header>
            <p class="note">{NOT_A_PROFILE}</p>
            {parts.map(|part| view! { <WorkStatus work=part.work /> }).into_iter().collect_view()}
            {Symptom::ALL.map(|symptom| group(symptom, search)).into_iter().collect_view()}
        </section>
    }
}

fn group(symptom: Symptom, search: Search) -> impl IntoView {
    let (found, standing) = (search.found(symptom), search.standing(symptom));
    let remark = move || match standing.get() {
        Standing::Complete if found.read().is_empty() => {
            view! { <p class="standing clear"><Icon name="check" />{NOTHING_WORTH_DOING}</p> }.into_any()
        }
        Standing::Complete => ().into_any(),
        Standing::Looking => view! { <p class="standing">"Still looking…"</p> }.into_any(),
        Standing::Stopped => {
            view! { <p class="standing">"Not all of this has been looked at."</p> }.into_any()
        }
    };
    // A card stays as it is while others arrive, and is made anew when narrowing changes it.
    let key = |finding: &Finding| serde_json::to_string(finding).unwrap_or_default();
    view! {
        <section class="symptom" id=anchor(symptom) aria-label=symptom.title() tabindex="-1">
            <header>
                <h3>{symptom.title()}</h3>
                <p class="note"><Prose text=symptom.blind_spots() /></p>
            </header>
            <For each=move || found.get() key=key children=card />
            {remark}
        </section>
    }
}

fn card(finding: Finding) -> impl IntoView {
    let Finding {
        priority, title, figure, figure_label, module, evidence, advice, link, items, omitted, ..
    } = finding;
    let is_open = RwSignal::new(false);
    let largest = items.iter().filter_map(|item| item.figure.value).max().unwrap_or(0).max(1);
    let rows = move || {
        let shown = items.iter().take(if is_open.get() { usize::MAX } else { FIRST_ITEMS });
        shown.map(|item| item_row(item.clone(), largest)).collect_view()
    };
    let more = move || {
        (is_open.get() && omitted > 0)
            .then(|| format!("And {} more, which Export lists.", format::count(omitted as u64)))
    };
    view! {
        <article class="finding" data-priority=tone(priority)>
            <p class="amount"><FigureText figure /><small>{figure_label}</small></p>
            <div class="about">
                <h4><Prose text=title /></h4>
                <p class="labels">
                    <span class="priority">{priority.label()}</span>
                    {module.map(|text| view! { <Name text /> })}
                </p>
                <p hidden=move || !is_open.get()><Prose text=evidence /></p>
                <p><Prose text=advice /></p>
                <p class="actions">
                    {link.map(|link| view! { <a class="link" href=use_router().href(&link)>"Show me"</a> })}
                    <button
                        class="link"
                        aria-expanded=move || is_open.get().to_string()
                        on:click=move |_| is_open.set(!is_open.get())
                    >
                        {move || if is_open.get() { "Less" } else { "Why, and more" }}
                    </button>
                </p>
            </div>
            <div class="items">
                <ol>{rows}</ol>
                {move || more().map(|text| view! { <p class="note">{text}</p> })}
            </div>
        </article>
    }
}

fn item_row(item: FindingItem, largest: u64) -> impl IntoView {
    let FindingItem { name, module, figure, note, link } = item;
    let width = format!("{:.1}%", figure.value.unwrap_or(0) as f64 * 100.0 / largest as f64);
    let context: Vec<_> = module.into_iter().filter(|module| *module != name).chain(note).collect();
    let label = match link {
        Some(link) => view! { <a href=use_router().href(&link)><Name text=name /></a> }.into_any(),
        None => view! { <Name text=name /> }.into_any(),
    };
    let (known, is_zero) = (figure.known.label(), figure.value == Some(0));
    view! {
        <li>
            {label}
            <FigureText figure />
            <small><Name text=context.join(" · ") /></small>
            <span class="meter" data-known=known><i hidden=is_zero style:width=width></i></span>
        </li>
    }
}

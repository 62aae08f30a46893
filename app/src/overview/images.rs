//! The app's images by process, with their total, and the files that were left out.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{Choice, ImageId, ImageRole, ImageSummary, Process, format};

use crate::route::{Route, use_router};
use crate::session::OpenApp;
use crate::ui::{RefusalText, Segmented};

/// Some apps have dozens of frameworks.
const FIRST_IMAGES: usize = 8;
/// How many more a click shows.
const MORE_IMAGES: usize = 200;
/// The switch has room for so many. The table leads to the others.
const MOST_PROCESSES: usize = 16;

/// A switch between the app and its extensions, whose findings are apart.
#[component]
pub(super) fn Processes(app: Arc<OpenApp>, shown: Vec<ImageId>) -> impl IntoView {
    let (router, processes) = (use_router(), &app.summary.processes);
    // Links leave the main process unnamed.
    let key =
        |(index, process): (usize, &Process)| if index == 0 { String::new() } else { process.name.clone() };
    let choice =
        |it: (usize, &Process)| Choice::new(key(it), format::shorten(&it.1.name, 32).replace('`', "'"));
    let offered =
        processes.iter().enumerate().filter(|(index, it)| *index < MOST_PROCESSES || it.images == shown);
    let choices: Vec<_> = offered.map(choice).collect();
    let chosen = processes.iter().enumerate().find(|(_, process)| process.images == shown).map(key);
    let choose = move |name: String| {
        let process = Some(name).filter(|name| !name.is_empty());
        router.go(|route| *route = Route { process, image: None, ..route.to(route.screen) });
    };
    let chosen = chosen.filter(|_| processes.len() > 1)?;
    Some(view! { <Segmented label="Process" choices chosen on_choose=choose /> })
}

#[component]
pub(super) fn Images(app: Arc<OpenApp>) -> impl IntoView {
    let router = use_router();
    let (images, processes) = (&app.summary.images, &app.summary.processes);
    let most = RwSignal::new(FIRST_IMAGES);
    let row = move |images: &[ImageSummary], id: ImageId| {
        let image = &images[id];
        let conformances =
            if image.has_swift { format::count(image.conformances) } else { "no Swift".into() };
        let names =
            (!image.names_from.is_empty()).then(|| format!(", names from {}", file_names(&image.names_from)));
        view! {
            <tr>
                <th scope="row">
                    <a href=move || router.href_of_image(id) title=image.path.clone()>{image.name.clone()}</a>
                </th>
                <td class="wide-only">{role(image.role)}{names}</td>
                <td class="wide-only">{format!("{} · {}", image.platform, image.arch.name())}</td>
                <td class="number">{format::bytes(image.bytes)}</td>
                <td class="number">{conformances}</td>
            </tr>
        }
    };
    let has_groups = processes.len() > 1 && processes.iter().any(|process| process.images.len() > 1);
    let longest = processes.iter().map(|process| process.images.len()).fold(processes.len(), usize::max);
    let listed = Arc::clone(&app);
    let group = move |position: usize| {
        let (app, process) = (Arc::clone(&listed), &listed.summary.processes[position]);
        let heading = has_groups.then(|| {
            view! { <tr class="process"><th scope="rowgroup" colspan="5">"Runs as "{process.name.clone()}</th></tr> }
        });
        let ids = process.images.clone();
        let shown = move || ids[..most.get().min(ids.len())].to_vec();
        view! { <tbody>{heading}<For each=shown key=|id| *id children=move |id| row(&app.summary.images, id) /></tbody> }
    };
    let groups = processes.len();
    let more = match longest {
        ..=MORE_IMAGES => format!("Show all {} images", images.len()),
        _ => format!("Show more of the {} images", format::count(images.len() as u64)),
    };
    let refusal = |refusal| view! { <li><RefusalText refusal /></li> };
    let refused = app.summary.refused.iter().cloned().map(refusal).collect_view();
    view! {
        <section class="section">
            <h2>"Images"</h2>
            <table>
                <thead>
                    <tr>
                        <th scope="col">"Name"</th>
                        <th scope="col" class="wide-only">"Kind"</th>
                        <th scope="col" class="wide-only">"Built for"</th>
                        <th scope="col" class="number">"Size"</th>
                        <th scope="col" class="number">"Conformances"</th>
                    </tr>
                </thead>
                <For each=move || 0..most.get().min(groups) key=|position| *position children=group />
                <tfoot hidden=images.len() == 1>
                    <tr>
                        <th scope="row">"Total"</th>
                        <td class="wide-only" colspan="2"></td>
                        <td class="number">{format::bytes(images.iter().map(|image| image.bytes).sum())}</td>
                        <td class="number">
                            {format::count(images.iter().map(|image| image.conformances).sum())}
                        </td>
                    </tr>
                </tfoot>
            </table>
            <button class="link" hidden=move || { most.get() >= longest } on:click=move |_| *most.write() += MORE_IMAGES>
                {more}
            </button>
        </section>
        {(!refused.is_empty()).then(|| view! {
            <section class="section"><h2>"Not opened"</h2><ul class="callout warning">{refused}</ul></section>
        })}
    }
}

fn role(role: ImageRole) -> &'static str {
    match role {
        ImageRole::DebugDylib => "The debug build’s code",
        ImageRole::Main => "Executable",
        ImageRole::Library => "Library",
        ImageRole::Extension => "Extension",
        ImageRole::NestedApp => "Nested app or tool",
    }
}

fn file_names(paths: &[String]) -> String {
    paths
        .iter()
        .filter_map(|path| path.split('/').find(|part| part.ends_with(".dSYM")).or(path.rsplit('/').next()))
        .collect::<Vec<_>>()
        .join(", ")
}

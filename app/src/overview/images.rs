//! The app's images with their total, and the files that were left out.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{ImageId, ImageRole, ImageSummary, format};

use crate::route::use_router;
use crate::session::OpenApp;
use crate::ui::RefusalText;

/// An app with dozens of frameworks would push its findings out of sight.
const FIRST_IMAGES: usize = 6;

#[component]
pub(super) fn Images(app: Arc<OpenApp>, current: ImageId) -> impl IntoView {
    let router = use_router();
    let images = &app.summary.images;
    let shows_all = RwSignal::new(images.len() <= FIRST_IMAGES);
    let row = |(id, image): (ImageId, &ImageSummary)| {
        let href = router.href_of_image(id);
        let conformances =
            if image.has_swift { format::count(image.conformances) } else { "no Swift".into() };
        let names =
            (!image.names_from.is_empty()).then(|| format!(", names from {}", file_names(&image.names_from)));
        let is_hidden = move || id >= FIRST_IMAGES && id != current && !shows_all.get();
        view! {
            <tr hidden=is_hidden>
                <th scope="row">
                    <a href=href title=image.path.clone() aria-current=(id == current).then_some("true")>
                        {image.name.clone()}
                    </a>
                </th>
                <td class="wide-only">{role(image.role)}{names}</td>
                <td class="wide-only">{format!("{} · {}", image.platform, image.arch.name())}</td>
                <td class="number">{format::bytes(image.bytes)}</td>
                <td class="number">{conformances}</td>
            </tr>
        }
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
                <tbody>{images.iter().enumerate().map(row).collect_view()}</tbody>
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
            <button class="link" hidden=shows_all on:click=move |_| shows_all.set(true)>
                "Show all "{images.len()}" images"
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

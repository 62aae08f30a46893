//! The page. A [`session`] holds the open app's worker, the [`route`] says what to show of it, and the
//! [`shell`] frames one of the views.

mod browser;
mod compare;
mod conformances;
mod explorer;
mod export;
mod launch;
mod list;
mod overview;
mod page_grid;
mod profile;
mod route;
mod run;
mod session;
mod shell;
mod stage;
mod tour;
mod ui;

use leptos::prelude::document;

fn main() {
    std::panic::set_hook(Box::new(|panic| browser::report_crash(&panic.to_string())));
    if let Some(splash) = document().get_element_by_id("splash") {
        splash.remove();
    }
    leptos::mount::mount_to_body(shell::Shell);
}

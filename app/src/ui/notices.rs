//! The one message that the page has for the user, over whichever view is open.

use leptos::prelude::*;
use swiftscope_model::{Refusal, format};

use super::{Icon, RefusalText};

/// A folder of a thousand unusable files needs no thousand lines.
const MOST_LINES: usize = 6;

#[derive(Clone)]
struct Notice {
    /// `news`, `warning` or `failure`: its class.
    tone: &'static str,
    title: String,
    /// Each with the file that it is about, if any.
    lines: Vec<Refusal>,
}

/// Posts notices. Each replaces the last, and stays until it is dismissed or other files are opened.
#[derive(Clone, Copy, Default)]
pub struct Notices(RwSignal<Option<Notice>>);

impl Notices {
    /// Says that something worked.
    pub fn tell(self, title: impl Into<String>, text: impl Into<String>) {
        self.post("news", title.into(), text.into());
    }

    /// Says that something was left out.
    pub fn warn(self, title: impl Into<String>, text: impl Into<String>) {
        self.post("warning", title.into(), text.into());
    }

    /// Says that something failed.
    pub fn fail(self, title: impl Into<String>, text: impl Into<String>) {
        self.post("failure", title.into(), text.into());
    }

    /// Says why files were of no use.
    pub fn refuse(self, title: impl Into<String>, lines: Vec<Refusal>) {
        self.0.set(Some(Notice { tone: "failure", title: title.into(), lines }));
    }

    /// Takes the notice away.
    pub fn clear(self) {
        self.0.set(None);
    }

    /// Takes away good news, which the view that it was told over no longer needs.
    pub fn clear_news(self) {
        self.0.update(|notice| _ = notice.take_if(|notice| notice.tone == "news"));
    }

    /// Takes away what was said of earlier files. A warning may be about the link that is being followed.
    pub fn clear_outcome(self) {
        self.0.update(|notice| _ = notice.take_if(|notice| notice.tone != "warning"));
    }

    fn post(self, tone: &'static str, title: String, message: String) {
        self.0.set(Some(Notice { tone, title, lines: vec![Refusal { message, ..Refusal::default() }] }));
    }
}

/// Shows the present notice.
#[component]
pub fn NoticeBoard(notices: Notices) -> impl IntoView {
    let card = move |Notice { tone, title, lines }| {
        let more = lines.len().saturating_sub(MOST_LINES);
        let line = |refusal| view! { <p><RefusalText refusal /></p> };
        let lines = lines.into_iter().take(MOST_LINES).map(line).collect_view();
        view! {
            <div class=format!("notice {tone}") role="alert">
                <Icon name=if tone == "news" { "check" } else { "warning" } />
                <div>
                    <h2>{title}</h2>
                    {lines}
                    {(more > 0).then(|| view! {
                        <p>"And "{format::counted(more as u64, "more file")}"."</p>
                    })}
                </div>
                <button class="button quiet" aria-label="Dismiss" on:click=move |_| notices.clear()>
                    <Icon name="close" />
                </button>
            </div>
        }
    };
    move || notices.0.get().map(card)
}

//! What the page shows, as the URL's fragment says it: `#/types?sample=large&item=12&scene=copy&step=3`.

mod fragment;
mod router;

pub use router::{Router, use_router};
use swiftscope_model::{Arch, ImageId, Item, Link, ListKind};

/// A screen of the page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Screen {
    /// The landing page.
    #[default]
    Home,
    /// The app at a glance.
    Overview,
    /// The heatmap, the order file and the `as?` lookup.
    Conformances,
    /// Layouts.
    Types,
    /// Method tables.
    Dispatch,
    /// Frames and calls.
    Functions,
    /// The second tab of [`Screen::Functions`].
    Casts,
    /// Contexts and boxes.
    Closures,
    /// Two builds.
    Compare,
    /// The guided tour.
    Tour,
}

impl Screen {
    const ALL: [Self; 10] = [
        Self::Home,
        Self::Overview,
        Self::Conformances,
        Self::Types,
        Self::Dispatch,
        Self::Functions,
        Self::Casts,
        Self::Closures,
        Self::Compare,
        Self::Tour,
    ];

    /// What links and icons call it.
    pub fn key(self) -> &'static str {
        self.names().0
    }

    /// What the reader sees.
    pub fn title(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Home => ("", "Home"),
            Self::Overview => ("overview", "Overview"),
            Self::Conformances => ("conformances", "Conformances"),
            Self::Types => ("types", "Types"),
            Self::Dispatch => ("dispatch", "Dispatch"),
            Self::Functions => ("functions", "Functions"),
            Self::Casts => ("casts", "Casts"),
            Self::Closures => ("closures", "Closures"),
            Self::Compare => ("compare", "Compare"),
            Self::Tour => ("tour", "Tour"),
        }
    }
}

/// Where an app came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The sample with this key.
    Sample(String),
    /// The user's own file or folder of this name.
    File(String),
}

/// One place in the page. Text that is empty and numbers that are zero are left out of links.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route {
    /// The screen.
    pub screen: Screen,
    /// The app; whichever is open, if none.
    pub origin: Option<Origin>,
    /// The slice, if the user chose one.
    pub arch: Option<Arch>,
    /// The image.
    pub image: ImageId,
    /// The words that the list is searched for.
    pub search: String,
    /// The column that the list is ranked by.
    pub sort: Option<String>,
    /// The list's filters that are on.
    pub filters: Vec<String>,
    /// The id of the selected row.
    pub item: Option<String>,
    /// The key of the scene.
    pub scene: Option<String>,
    /// The scene's options.
    pub options: std::collections::BTreeMap<String, String>,
    /// The step, from 0.
    pub step: usize,
}

impl Route {
    /// The start of another screen, on the same image.
    pub fn to(&self, screen: Screen) -> Self {
        Self { screen, origin: self.origin.clone(), arch: self.arch, image: self.image, ..Self::default() }
    }

    /// Where one of the analyzer's links leads, in the same app.
    pub fn following(&self, link: &Link) -> Self {
        let Item { image, kind, id } = &link.item;
        let screen = match kind {
            ListKind::Conformances | ListKind::ConformanceModules | ListKind::ConformanceProtocols => {
                Screen::Conformances
            }
            ListKind::Types => Screen::Types,
            ListKind::Dispatch => Screen::Dispatch,
            ListKind::Functions => Screen::Functions,
            ListKind::Closures => Screen::Closures,
            ListKind::Casts => Screen::Casts,
        };
        let mut route = Self {
            image: *image,
            item: (!id.is_empty()).then(|| id.clone()),
            scene: link.scene.map(|key| key.to_string()),
            options: link.options.iter().map(|(key, value)| (key.to_string(), value.clone())).collect(),
            ..self.to(screen)
        };
        if screen == Screen::Conformances {
            crate::conformances::aim(&mut route, *kind);
        }
        route
    }

    /// Sets an option, or takes it away.
    pub fn set_option(&mut self, key: &str, value: Option<String>) {
        match value {
            Some(value) => self.options.insert(key.into(), value),
            None => self.options.remove(key),
        };
    }
}

//! What the page shows, as the URL's fragment says it: `#/types?sample=large&item=12&scene=copy&step=3`.

use std::collections::BTreeMap;

use strum::{EnumString, IntoStaticStr};
use swiftscope_model::{Arch, Link, ListKind};

/// A screen of the page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Screen {
    /// The landing page.
    #[default]
    #[strum(serialize = "")]
    Home,
    /// The app at a glance.
    Overview,
    /// What a launch costs, and the order of its code.
    Launch,
    /// What Swift's mechanisms cost in the attached profile.
    Profile,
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
    /// The app's own code, step by step.
    Run,
    /// Two builds.
    Compare,
    /// The guided tour.
    Tour,
}

impl Screen {
    /// What links and icons call it.
    pub fn key(self) -> &'static str {
        self.into()
    }

    /// What the reader sees.
    pub fn title(self) -> String {
        format!("{self:?}")
    }

    /// Whether it is a view of the open app.
    pub fn shows_app(self) -> bool {
        !matches!(self, Self::Home | Self::Tour)
    }

    /// The screen whose list a search from this one goes through.
    pub fn searched(self) -> Self {
        if matches!(self, Self::Overview | Self::Launch | Self::Profile | Self::Run | Self::Compare) {
            Self::Types
        } else {
            self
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
///
/// An image is given by its [key](crate::OpenApp::key_of), or by its position from 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route {
    /// The screen.
    pub screen: Screen,
    /// The app; whichever is open, if none.
    pub origin: Option<Origin>,
    /// Its [build](crate::OpenApp::build); any, if none.
    pub build: Option<String>,
    /// The slice, if the user chose one.
    pub arch: Option<Arch>,
    /// The process whose images are shown; the main one, if none.
    pub process: Option<String>,
    /// The one image to show, in place of a process.
    pub image: Option<String>,
    /// The modules that lists keep; all, if empty.
    pub modules: Vec<String>,
    /// The words that the list is searched for.
    pub search: String,
    /// The column that the list is ranked by.
    pub sort: Option<String>,
    /// The list's filters that are on.
    pub filters: Vec<String>,
    /// The image of the selected row or of the heatmap; the leading one, if none.
    pub item_image: Option<String>,
    /// The id of the selected row.
    pub item: Option<String>,
    /// The key of the scene.
    pub scene: Option<String>,
    /// The scene's options.
    pub options: BTreeMap<String, String>,
    /// The step, from 0.
    pub step: usize,
}

impl Route {
    /// The start of another screen, on the same images and modules.
    pub fn to(&self, screen: Screen) -> Self {
        let Self { origin, build, arch, process, image, modules, .. } = self.clone();
        Self { screen, origin, build, arch, process, image, modules, ..Self::default() }
    }

    /// This screen in another slice, which is another build with other rows.
    pub fn in_slice(&self, arch: Option<Arch>) -> Self {
        let start = Self { arch, build: None, ..self.to(self.screen) };
        match self.screen {
            Screen::Conformances => {
                Self { item_image: self.item_image.clone(), scene: self.scene.clone(), ..start }
            }
            _ => start,
        }
    }

    /// Where one of the analyzer's links leads, in the same app.
    pub fn following(&self, link: &Link) -> Self {
        let screen = match link.item.kind {
            ListKind::Conformances | ListKind::ConformanceModules | ListKind::ConformanceProtocols => {
                Screen::Conformances
            }
            ListKind::Types => Screen::Types,
            ListKind::Dispatch => Screen::Dispatch,
            ListKind::Functions => Screen::Functions,
            ListKind::Closures => Screen::Closures,
            ListKind::Casts => Screen::Casts,
        };
        Self {
            item_image: Some(link.item.image.to_string()),
            item: Some(link.item.id.clone()).filter(|id| !id.is_empty()),
            scene: link.scene.map(|key| key.to_string()),
            options: link.options.iter().map(|(key, value)| (key.to_string(), value.clone())).collect(),
            ..self.to(screen)
        }
    }

    /// The place after a keystroke in the search, and whether Back should return from it.
    pub fn searching(&self, words: String) -> (Self, bool) {
        let mut route = match self.screen.searched() {
            screen if screen != self.screen => self.to(screen),
            Screen::Conformances => self.clone(),
            _ => Self { item_image: None, item: None, step: 0, options: BTreeMap::new(), ..self.clone() },
        };
        let leaves_place = self.search.is_empty() || route != *self;
        route.search = words;
        (route, leaves_place)
    }

    /// Sets an option, or takes it away.
    pub fn set_option(&mut self, key: &str, value: Option<String>) {
        match value {
            Some(value) => self.options.insert(key.into(), value),
            None => self.options.remove(key),
        };
    }
}

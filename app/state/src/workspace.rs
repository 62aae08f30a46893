//! All that is open or on its way, and where each drop and link leads.

use std::sync::Arc;

use swiftscope_model::{AppSummary, Arch, Contents, ProfileChoice};

use crate::{CrashReport, LinkFault, OpenApp, OrderFile, Origin, Route, Screen};

/// A file that the user gave. `B` is a handle to its bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct File<B> {
    /// Its path, from the dropped folder's name on.
    pub path: String,
    /// Its bytes.
    pub blob: B,
}

impl<B> File<B> {
    /// The name of the file or folder that was dropped.
    pub fn root(&self) -> &str {
        root_of(&self.path)
    }
}

pub(crate) fn root_of(path: &str) -> &str {
    path.split('/').next().unwrap_or(path)
}

/// Tells apart the apps that were opened in one visit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InputId(pub(crate) usize);

/// An app's files with what belongs to them in any slice: all that it takes to open the app again.
#[derive(Clone, Debug)]
pub struct Input<B> {
    /// Where it came from.
    pub origin: Origin,
    /// What was dropped as the app.
    pub files: Vec<File<B>>,
    /// The dSYMs, link maps and unstripped builds that came later.
    pub names: Vec<File<B>>,
    /// Its profile, and which samples of that count.
    pub profile: Option<(File<B>, ProfileChoice)>,
    pub(crate) sources: Vec<File<B>>,
    pub(crate) order_files: Vec<Arc<OrderFile>>,
    pub(crate) crash_report: Option<Arc<CrashReport>>,
    /// The build of each slice that was opened.
    builds: Vec<String>,
}

/// A place for an open build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// The app that the views show.
    App,
    /// The build that it is compared with.
    Other,
}

/// Why files are being read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// They go where their kind belongs, and a build among them into this slot.
    Open(Slot),
    /// They were picked to go with the app, and never take its place.
    Attach,
    /// The route asks for them.
    Link,
}

/// Counts loads in the order in which they began.
pub type LoadId = u32;

/// Files that are being read. It changes nothing until it has succeeded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Load {
    /// Which one.
    pub id: LoadId,
    /// What to call the files.
    pub name: String,
    /// What they are for.
    pub purpose: Purpose,
}

/// What it takes to show a route.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Linked {
    /// Nothing more.
    Open,
    /// Opening these files again.
    Reopen(InputId),
    /// Fetching the sample with this key.
    Sample(String),
    /// A file that only the user has.
    Missing,
}

/// What the page has open.
#[derive(Debug)]
pub struct Workspace<B> {
    /// Every app of this visit, so that Back can return to it. Files are only handles.
    pub(crate) inputs: Vec<Input<B>>,
    pub(crate) app: Option<Arc<OpenApp>>,
    pub(crate) other: Option<Arc<OpenApp>>,
    /// Whether the other build is the newer of the two.
    pub other_is_newer: bool,
    loads: Vec<Load>,
    last_load: LoadId,
}

impl<B> Default for Workspace<B> {
    fn default() -> Self {
        Self {
            inputs: Vec::new(),
            app: None,
            other: None,
            other_is_newer: true,
            loads: Vec::new(),
            last_load: 0,
        }
    }
}

impl<B> Workspace<B> {
    /// The build in a slot.
    pub fn get(&self, slot: Slot) -> Option<&Arc<OpenApp>> {
        match slot {
            Slot::App => self.app.as_ref(),
            Slot::Other => self.other.as_ref(),
        }
    }

    pub(crate) fn slot_mut(&mut self, slot: Slot) -> &mut Option<Arc<OpenApp>> {
        match slot {
            Slot::App => &mut self.app,
            Slot::Other => &mut self.other,
        }
    }

    /// An app's files.
    pub fn input(&self, id: InputId) -> &Input<B> {
        &self.inputs[id.0]
    }

    /// The loads that are still wanted, the oldest first.
    pub fn loads(&self) -> &[Load] {
        &self.loads
    }

    /// Starts a load. Files may be of any kind or of no use, so only a link calls off those before it.
    pub fn begin(&mut self, name: String, purpose: Purpose) -> LoadId {
        if purpose == Purpose::Link {
            self.loads.clear();
        }
        self.last_load += 1;
        self.loads.push(Load { id: self.last_load, name, purpose });
        self.last_load
    }

    /// Takes a load off the list, whether it is done, has failed or was cancelled.
    pub fn end(&mut self, id: LoadId) {
        self.loads.retain(|load| load.id != id);
    }

    /// Says what a new route needs, and calls off what the one before it asked for.
    pub fn follow(&mut self, route: &Route) -> Linked {
        self.loads.retain(|load| load.purpose != Purpose::Link);
        let Some(origin) = &route.origin else { return Linked::Open };
        let is_build = |input: &Input<B>| route.build.as_ref().is_none_or(|it| input.builds.contains(it));
        match (self.app.as_ref().filter(|app| app.answers(route)), origin) {
            (Some(app), _) if app.arch == route.arch => Linked::Open,
            (Some(app), _) => Linked::Reopen(app.input),
            (None, Origin::Sample(key)) => Linked::Sample(key.clone()),
            (None, Origin::File(_)) => {
                let earlier =
                    self.inputs.iter().rposition(|input| input.origin == *origin && is_build(input));
                // The build may be a slice of the open files that has not been opened yet.
                let open = self.app.as_ref().filter(|app| app.origin == *origin && app.arch != route.arch);
                earlier.map(InputId).or(open.map(|app| app.input)).map_or(Linked::Missing, Linked::Reopen)
            }
        }
    }

    fn is_awaited(&self, route: &Route) -> bool {
        route.origin.is_some() && self.app.as_ref().is_none_or(|app| !app.answers(route))
    }

    /// What a drop anywhere on the window is for.
    pub fn purpose_of_drop(&self, route: &Route) -> Purpose {
        let compares = route.screen == Screen::Compare && self.app.is_some() && !self.is_awaited(route);
        Purpose::Open(if compares { Slot::Other } else { Slot::App })
    }

    /// The slice to open dropped files in: that of a link that waits for them.
    pub fn slice_of_drop(&self, route: &Route) -> Option<Arch> {
        route.arch.filter(|_| self.is_awaited(route))
    }

    /// The slot that dropped binaries go into. None if they only hold names for a build that is open.
    pub fn destination(&self, purpose: Purpose, dropped: &AppSummary) -> Option<Slot> {
        let Purpose::Open(slot) = purpose else { return None };
        (!self.app.iter().chain(&self.other).any(|open| open.is_stripped_from(dropped))).then_some(slot)
    }

    /// Keeps the files of an app that has opened.
    pub fn remember(&mut self, origin: Origin, files: Vec<File<B>>) -> InputId {
        self.inputs.push(Input {
            origin,
            files,
            names: Vec::new(),
            profile: None,
            sources: Vec::new(),
            order_files: Vec::new(),
            crash_report: None,
            builds: Vec::new(),
        });
        InputId(self.inputs.len() - 1)
    }

    /// Puts what a load has opened into a slot. A new build overtakes those that were dropped before it.
    pub fn adopt(&mut self, load: LoadId, slot: Slot, app: OpenApp) {
        self.inputs[app.input.0].builds.push(app.build.clone());
        if self.get(slot).is_none_or(|open| open.input != app.input) {
            self.loads.retain(|it| it.id >= load || slot == Slot::Other && it.purpose != Purpose::Open(slot));
            self.other = None;
            // A report beside a binary is its baseline. Otherwise the build that came first is the old one.
            let is_binary = |app: &OpenApp| app.summary.contents == Contents::Binary;
            self.other_is_newer = is_binary(&app) || !self.app.as_deref().is_some_and(is_binary);
        }
        *self.slot_mut(slot) = Some(Arc::new(app));
    }

    /// Where the page goes from `route` when the user's files open as `app`. Ask before adopting it.
    pub fn arrival(&self, route: &Route, app: &OpenApp) -> (Route, Option<LinkFault>) {
        let (is_awaited, has_name) = (self.is_awaited(route), route.origin.as_ref() == Some(&app.origin));
        match &route.build {
            // A file may have been renamed on its way to whoever follows the link.
            Some(build) if is_awaited && *build == app.build => {
                (Route { origin: Some(app.origin.clone()), ..route.clone() }, None)
            }
            None if is_awaited && has_name => (route.clone(), None),
            build => {
                let fault = build.clone().filter(|_| is_awaited && has_name).map(LinkFault::OtherBuild);
                (app.route(Screen::Overview), fault)
            }
        }
    }

    /// The slice to open the other build in again, so that it is compared like with like.
    pub fn slice_for_other(&self) -> Option<Arch> {
        let (own, other) =
            (self.app.as_ref()?.summary.images.first()?, self.other.as_ref()?.summary.images.first()?);
        (own.arch != other.arch && other.arches.contains(&own.arch)).then_some(own.arch)
    }
}

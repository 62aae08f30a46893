//! One open build, and what a [`Route`] means in it.

use swiftscope_model::{
    AppSummary, Arch, Contents, ImageId, ImageRole, ImageSummary, Process, ProfileSummary,
};

use crate::{InputId, Origin, Route, Screen};

/// One slice of an app, as a worker holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenApp {
    /// The files that it was opened from.
    pub input: InputId,
    /// Where they came from.
    pub origin: Origin,
    /// What links know it by: its main image's UUID, and a checksum of the other images'.
    pub build: String,
    /// The slice that was asked for.
    pub arch: Option<Arch>,
    /// What it holds.
    pub summary: AppSummary,
    /// The profile that its worker has laid over it.
    pub profile: Option<ProfileSummary>,
}

/// Why a link does not lead where it says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkFault {
    /// It was made in the build of this name.
    OtherBuild(String),
    /// The app has no image or process of this name.
    NoSuchImage(String),
}

impl OpenApp {
    /// What a worker made of an input.
    pub fn new(input: InputId, origin: Origin, arch: Option<Arch>, summary: AppSummary) -> Self {
        Self { input, origin, build: build_of(&summary.images), arch, summary, profile: None }
    }

    /// The start of a screen, on the main process.
    pub fn route(&self, screen: Screen) -> Route {
        let (origin, build) = (Some(self.origin.clone()), Some(self.build.clone()));
        Route { screen, origin, build, arch: self.arch, ..Route::default() }
    }

    /// Whether the route is into this app. A sample has no other build that could be opened.
    pub fn answers(&self, route: &Route) -> bool {
        route.origin.as_ref().is_none_or(|origin| *origin == self.origin)
            && (self.is_build_of(route) || matches!(self.origin, Origin::Sample(_)))
    }

    pub(crate) fn is_build_of(&self, route: &Route) -> bool {
        route.build.as_ref().is_none_or(|build| *build == self.build)
    }

    /// What links call an image, whichever slice is open: its name, or its path if another file has that name.
    pub fn key_of(&self, image: ImageId) -> Option<&str> {
        let AppSummary { images, refused, .. } = &self.summary;
        let ImageSummary { name, path, .. } = images.get(image)?;
        let paths = images.iter().map(|image| &image.path).chain(refused.iter().map(|file| &file.path));
        let has_namesake =
            paths.filter(|other| *other != path).any(|other| file_name(other) == file_name(path));
        Some(if has_namesake { path } else { name })
    }

    /// The image that a link calls `key`.
    pub fn image_called(&self, key: &str) -> Option<ImageId> {
        let AppSummary { images, refused, .. } = &self.summary;
        let at_path = images.iter().position(|image| image.path == key);
        // Each slice of an .xcframework has a folder of its own.
        let named = || images.iter().position(|image| image.name == file_name(key));
        let is_left_out = key.contains('/') && refused.iter().any(|file| file.path == key);
        let counted = || key.parse().ok().filter(|position| *position < images.len());
        at_path.or_else(|| named().filter(|_| !is_left_out)).or_else(counted)
    }

    /// The process that a route shows, or that its one image runs in.
    pub fn process(&self, route: &Route) -> &Process {
        let processes = &self.summary.processes;
        let named = processes.iter().find(|process| Some(&process.name) == route.process.as_ref());
        let around =
            || processes.iter().find(|it| self.only(route).is_some_and(|id| it.images.contains(&id)));
        named.or_else(around).unwrap_or(&processes[0])
    }

    fn only(&self, route: &Route) -> Option<ImageId> {
        self.image_called(route.image.as_ref()?)
    }

    /// The images that a route shows together.
    pub fn images(&self, route: &Route) -> Vec<ImageId> {
        self.only(route).map_or_else(|| self.process(route).images.clone(), |image| vec![image])
    }

    /// The image of a route's selected row or heatmap.
    pub fn image(&self, route: &Route) -> ImageId {
        let named = route.item_image.as_ref().and_then(|key| self.image_called(key));
        named.unwrap_or_else(|| self.lead(route))
    }

    /// Of the images on show, the one with the executable's own code.
    fn lead(&self, route: &Route) -> ImageId {
        let images = self.images(route);
        let own = images.iter().filter(|id| self.summary.images[**id].role != ImageRole::Library);
        *own.rev().max_by_key(|id| self.summary.images[**id].conformances).unwrap_or(&images[0])
    }

    /// Makes `image` that of the route's row or heatmap, and shows its process if it is not on show.
    pub fn aim(&self, route: &mut Route, image: ImageId) {
        if !self.images(route).contains(&image) {
            let processes = &self.summary.processes;
            let process = processes.iter().position(|process| process.images.contains(&image));
            route.process = process.filter(|at| *at > 0).map(|at| processes[at].name.clone());
            route.image = None;
        }
        route.item_image = self.key_of(image).filter(|_| image != self.lead(route)).map(Into::into);
    }

    /// A route that this app [answers](Self::answers), with the build and the images named in full.
    pub fn spell_out(&self, route: &Route) -> Result<Route, LinkFault> {
        if let Some(build) = route.build.clone().filter(|_| !self.is_build_of(route)) {
            return Err(LinkFault::OtherBuild(build));
        }
        let missing = |key: &String| LinkFault::NoSuchImage(key.clone());
        let find = |key: &String| self.image_called(key).ok_or_else(|| missing(key));
        if let Some(name) = route.process.as_ref().filter(|name| self.process(route).name != **name) {
            return Err(missing(name));
        }
        let Route { origin, build, arch, .. } = self.route(route.screen);
        let image =
            route.image.as_ref().map(find).transpose()?.and_then(|id| self.key_of(id)).map(Into::into);
        let mut full = Route { origin, build, arch, image, ..route.clone() };
        if let Some(key) = &route.item_image {
            self.aim(&mut full, find(key)?);
        }
        Ok(full)
    }

    /// Whether each image of `dropped` is one of this app's with more in it, which can only be names.
    pub(crate) fn is_stripped_from(&self, dropped: &AppSummary) -> bool {
        let is_twin = |new: &ImageSummary| {
            new.uuid.is_some()
                && self.summary.images.iter().any(|old| old.uuid == new.uuid && old.bytes < new.bytes)
        };
        [self.summary.contents, dropped.contents] == [Contents::Binary; 2]
            && dropped.images.iter().all(is_twin)
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A framework can be rebuilt while the executable keeps its UUID.
fn build_of(images: &[ImageSummary]) -> String {
    let identity = |image: &ImageSummary| image.uuid.clone().unwrap_or_else(|| format!("{:X}", image.bytes));
    match images {
        [] => String::new(),
        [only] => identity(only),
        [main, others @ ..] => {
            let hash = |text: String| {
                text.bytes().fold(0_u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()))
            };
            let checksum = others.iter().map(identity).map(hash).fold(0, u32::wrapping_add);
            format!("{}.{checksum:08X}", identity(main))
        }
    }
}

//! What the user has added to the open app.

use std::sync::Arc;

use swiftscope_model::{AppSummary, ImageId, LongText, ProfileChoice, ProfileSummary};

use crate::workspace::root_of;
use crate::{File, InputId, OpenApp, Slot, Workspace};

/// The user's own order file. Each image is linked on its own, so each may have one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OrderFile {
    /// The file's name.
    pub name: String,
    /// Its lines.
    pub text: LongText,
    /// The key of its image.
    image: String,
}

/// A report of one of the app's crashes.
#[derive(Debug, PartialEq, Eq)]
pub struct CrashReport {
    /// The file's name.
    pub name: String,
    /// Its contents.
    pub text: String,
}

/// Something that the user has added, and can remove.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Attachment {
    /// A file or folder that gives a build its names.
    Names { slot: Slot, name: String },
    /// A Swift file, or a folder of them.
    Source { name: String },
    /// The order file of an image.
    OrderFile { image: ImageId, name: String },
    /// The crash that the Overview shows.
    CrashReport { name: String },
    /// The samples of a run.
    Profile { name: String },
    /// The build that the app is compared with.
    OtherBuild { name: String },
}

impl Attachment {
    /// The name of its file or folder.
    pub fn name(&self) -> &str {
        let (Self::Names { name, .. }
        | Self::Source { name }
        | Self::OrderFile { name, .. }
        | Self::CrashReport { name }
        | Self::Profile { name }
        | Self::OtherBuild { name }) = self;
        name
    }
}

impl<B> Workspace<B> {
    /// Notes that a build has taken names from some of these files, and is now as `summary` says.
    pub fn add_names(&mut self, slot: Slot, mut files: Vec<File<B>>, summary: AppSummary) {
        let Some(open) = self.slot_mut(slot) else { return };
        let sources = name_sources(&summary);
        files.retain(|file| sources.contains(&file.root()));
        Arc::make_mut(open).summary = summary;
        let input = open.input;
        let names = &mut self.inputs[input.0].names;
        names.retain(|old| files.iter().all(|new| new.path != old.path));
        names.extend(files);
    }

    /// Gives an order file to the image that it is named after, or else to the one on show.
    pub fn add_order_file(&mut self, name: String, text: String, shown: ImageId) -> Option<ImageId> {
        let app = self.app.as_ref()?;
        let images = &app.summary.images;
        let id =
            images.iter().position(|image| name.strip_suffix(".order") == Some(&image.name)).unwrap_or(shown);
        let image = app.key_of(id)?.to_owned();
        let files = &mut self.inputs[app.input.0].order_files;
        files.retain(|file| app.image_called(&file.image) != Some(id));
        files.push(Arc::new(OrderFile { name, text: text.into(), image }));
        Some(id)
    }

    /// The order file of one of the app's images.
    pub fn order_file(&self, image: ImageId) -> Option<&Arc<OrderFile>> {
        let app = self.app.as_ref()?;
        self.input(app.input).order_files.iter().find(|file| app.image_called(&file.image) == Some(image))
    }

    /// Gives a crash report to the app that it was found to fit, in place of any other.
    pub fn add_crash_report(&mut self, input: InputId, report: CrashReport) {
        self.inputs[input.0].crash_report = Some(Arc::new(report));
    }

    /// That of the open app.
    pub fn crash_report(&self) -> Option<&Arc<CrashReport>> {
        self.input(self.app.as_ref()?.input).crash_report.as_ref()
    }

    /// Gives an app that is yet to open the source and the profile that it comes with.
    pub fn furnish(&mut self, input: InputId, sources: Vec<File<B>>, profile: Option<File<B>>) {
        let input = &mut self.inputs[input.0];
        (input.sources, input.profile) = (sources, profile.map(|file| (file, ProfileChoice::default())));
    }

    /// Notes that the open app has taken a profile, in place of any other.
    pub fn add_profile(&mut self, file: File<B>, summary: ProfileSummary) {
        let Some(app) = &mut self.app else { return };
        self.inputs[app.input.0].profile = Some((file, summary.choice.clone()));
        Arc::make_mut(app).profile = Some(summary);
    }

    /// All that is attached to the open app.
    pub fn attachments(&self) -> Vec<Attachment> {
        let Some(app) = &self.app else { return Vec::new() };
        let order_files = (0..app.summary.images.len()).filter_map(|image| {
            Some(Attachment::OrderFile { image, name: self.order_file(image)?.name.clone() })
        });
        let sources =
            self.input(app.input).sources.iter().map(|file| Attachment::Source { name: file.root().into() });
        let mut attachments: Vec<_> =
            self.names_of(Slot::App, app).chain(sources).chain(order_files).collect();
        attachments.dedup();
        attachments.extend(self.crash_report().map(|it| Attachment::CrashReport { name: it.name.clone() }));
        attachments.extend(app.profile.iter().map(|it| Attachment::Profile { name: it.file.clone() }));
        if let Some(other) = &self.other {
            attachments.push(Attachment::OtherBuild { name: other.summary.name.clone() });
            attachments.extend(self.names_of(Slot::Other, other));
        }
        attachments
    }

    /// The dSYMs inside an archive are part of the app.
    fn names_of<'a>(&'a self, slot: Slot, app: &'a OpenApp) -> impl Iterator<Item = Attachment> {
        let came_later = |root: &str| self.input(app.input).names.iter().any(|file| file.root() == root);
        let sources = name_sources(&app.summary).into_iter();
        let apart = sources.filter(move |root| came_later(root) || !holds_images(app, root));
        apart.map(move |root| Attachment::Names { slot, name: root.into() })
    }

    /// Takes an attachment away, and says which build must be opened again to be rid of it.
    pub fn remove(&mut self, attachment: &Attachment) -> Option<Slot> {
        match attachment {
            Attachment::Names { slot, name } => {
                let app = self.get(*slot)?.clone();
                let input = &mut self.inputs[app.input.0];
                input.names.retain(|file| file.root() != name);
                if !holds_images(&app, name) {
                    input.files.retain(|file| file.root() != name);
                }
                return Some(*slot);
            }
            Attachment::Source { name } => {
                self.inputs[self.app.as_ref()?.input.0].sources.retain(|file| file.root() != name);
            }
            Attachment::OrderFile { image, .. } => {
                let (removed, input) = (self.order_file(*image)?.clone(), self.app.as_ref()?.input);
                self.inputs[input.0].order_files.retain(|file| file.image != removed.image);
            }
            Attachment::CrashReport { .. } => self.inputs[self.app.as_ref()?.input.0].crash_report = None,
            Attachment::Profile { .. } => {
                let app = Arc::make_mut(self.app.as_mut()?);
                (app.profile, self.inputs[app.input.0].profile) = (None, None);
            }
            Attachment::OtherBuild { .. } => self.other = None,
        }
        None
    }
}

/// The dropped files and folders that names were taken from, each once.
fn name_sources(summary: &AppSummary) -> Vec<&str> {
    let mut roots = Vec::new();
    for root in summary.images.iter().flat_map(|image| &image.names_from).map(|path| root_of(path)) {
        if !roots.contains(&root) {
            roots.push(root);
        }
    }
    roots
}

fn holds_images(app: &OpenApp, root: &str) -> bool {
    app.summary.images.iter().any(|image| root_of(&image.path) == root)
}

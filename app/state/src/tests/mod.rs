//! Visits to the page, with the summaries that a worker would send.

mod drops;
mod links;
mod source;

use swiftscope_model::{AppSummary, Arch, Contents, ImageRole, ImageSummary, Os, Platform, Process};

use crate::{File, LoadId, OpenApp, Origin, Purpose, Route, Slot, Workspace};

type Page = Workspace<()>;

/// A bundle whose first image is its executable. The images' UUIDs are their names, followed by `version`.
fn bundle(name: &str, images: &[&str], version: u32) -> AppSummary {
    let image = |(index, image): (usize, &&str)| ImageSummary {
        name: (*image).into(),
        path: format!("{name}/{image}"),
        role: match index {
            0 => ImageRole::Main,
            _ if image.ends_with("Widget") => ImageRole::Extension,
            _ => ImageRole::Library,
        },
        arch: Arch::Arm64,
        arches: vec![Arch::Arm64, Arch::X86_64],
        platform: Platform { os: Os::Ios, simulator: false, minimum: None },
        uuid: Some(format!("{image}-{version}")),
        bytes: 100,
        has_swift: true,
        conformances: 1,
        names_from: Vec::new(),
    };
    let images: Vec<_> = images.iter().enumerate().map(image).collect();
    let processes = Process::by_roles(&images);
    AppSummary { name: name.into(), images, processes, refused: Vec::new(), contents: Contents::Binary }
}

fn shop(version: u32) -> AppSummary {
    bundle("Shop.app", &["Shop", "Ads", "Kit", "ShopWidget"], version)
}

fn files(paths: &[&str]) -> Vec<File<()>> {
    paths.iter().map(|path| File { path: (*path).into(), blob: () }).collect()
}

fn route(link: &str) -> Route {
    let (route, fault) = Route::parse(link);
    assert_eq!(fault, None, "{link}");
    route
}

impl Page {
    fn with(summary: AppSummary) -> Self {
        let mut page = Self::default();
        page.open(Slot::App, summary);
        page
    }

    fn app(&self) -> &OpenApp {
        self.get(Slot::App).unwrap()
    }

    fn opened(&mut self, summary: AppSummary) -> OpenApp {
        let origin = Origin::File(summary.name.clone());
        OpenApp::new(self.remember(origin.clone(), files(&[&summary.name])), origin, None, summary)
    }

    fn finish(&mut self, load: LoadId, slot: Slot, app: OpenApp) {
        self.adopt(load, slot, app);
        self.end(load);
    }

    fn open(&mut self, slot: Slot, summary: AppSummary) {
        let (load, app) = (self.begin(summary.name.clone(), Purpose::Open(slot)), self.opened(summary));
        self.finish(load, slot, app);
    }

    /// Opens the Intel slices of a slot's files, of which `summary` says what images there are.
    fn open_intel(&mut self, slot: Slot, mut summary: AppSummary) {
        for image in &mut summary.images {
            (image.arch, image.uuid) = (Arch::X86_64, Some(format!("{}-intel", image.name)));
        }
        let OpenApp { input, origin, .. } = OpenApp::clone(self.get(slot).unwrap());
        let load = self.begin(summary.name.clone(), Purpose::Open(slot));
        self.finish(load, slot, OpenApp::new(input, origin, Some(Arch::X86_64), summary));
    }

    fn loading(&self) -> Vec<&str> {
        self.loads().iter().map(|load| load.name.as_str()).collect()
    }

    fn attached(&self) -> Vec<String> {
        self.attachments().iter().map(|attachment| attachment.name().into()).collect()
    }

    fn shown(&self, route: &Route) -> Vec<&str> {
        self.app().images(route).iter().map(|id| self.app().summary.images[*id].name.as_str()).collect()
    }
}

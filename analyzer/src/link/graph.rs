//! Which dropped image each load command means, and so which images share a process.

use rustc_hash::{FxHashMap, FxHashSet};
use swiftscope_model::{ImageId, ImageRole, Os, Process};

use crate::image::{FileKind, Image, LinkedLibrary};
use crate::input::Origin;

/// The bundles whose executable runs in a process of its own.
const PROCESS_BUNDLES: [&str; 4] = [".app/", ".appex/", ".xpc/", ".systemextension/"];

/// How an app's images link each other.
pub(crate) struct LinkGraph {
    /// For each image, what each of its [`Image::libraries`] is, if that was dropped too.
    pub(super) linked: Vec<Vec<Option<ImageId>>>,
    pub(super) processes: Vec<Process>,
    /// For each image, the positions of the processes that load it.
    pub(super) hosts: Vec<Vec<usize>>,
}

type Member<'a> = (&'a Origin, &'a Image);

impl LinkGraph {
    pub(crate) fn new(images: &[Member<'_>]) -> Self {
        let mut graph =
            Self { linked: link(images), processes: Vec::new(), hosts: vec![Vec::new(); images.len()] };
        graph.processes = graph.group(images);
        for (position, process) in graph.processes.iter().enumerate() {
            process.images.iter().for_each(|image| graph.hosts[*image].push(position));
        }
        graph
    }

    /// An image and all that it links, directly or not, breadth first as a loader searches them.
    pub(super) fn load_order(&self, root: ImageId) -> Vec<ImageId> {
        let (mut order, mut seen) = (vec![root], FxHashSet::from_iter([root]));
        let mut next = 0;
        while let Some(&image) = order.get(next) {
            order.extend(self.linked[image].iter().flatten().filter(|library| seen.insert(**library)));
            next += 1;
        }
        order
    }

    fn group(&self, images: &[Member<'_>]) -> Vec<Process> {
        let started_by = |id: ImageId| Process {
            name: images[id].0.name.clone(),
            role: images[id].0.role,
            images: self.load_order(id),
        };
        let executables = (0..images.len()).filter(|id| images[*id].1.kind == FileKind::Executable);
        let mut processes: Vec<_> = executables.map(started_by).collect();
        let mut placed: FxHashSet<_> = processes.iter().flat_map(|it| it.images.iter().copied()).collect();

        let identity = |id: ImageId| {
            Some((images[id].1.install_name.as_deref()?, images[id].0.path.rsplit('/').next()?))
        };
        let names = |(host, process): (usize, &Process)| {
            Vec::from_iter(process.images.iter().filter_map(|id| Some((host, identity(*id)?))))
        };
        let mut loaded: FxHashSet<_> = processes.iter().enumerate().flat_map(names).collect();

        // What nothing links is there to be opened at run time, by the nearest bundle around it, unless it is another
        // build of a library that is loaded there.
        for (id, (origin, image)) in images.iter().enumerate() {
            if placed.contains(&id) {
                continue;
            }
            let home = |process: &Process| bundle_of(&images[process.images[0]].0.path);
            let could_open = |process: &Process| {
                home(process) == bundle_of(&origin.path) && can_link(images[process.images[0]].1, image)
            };
            let own = started_by(id);
            placed.extend(&own.images);
            let is_new = |host: &usize| identity(id).is_none_or(|it| !loaded.contains(&(*host, it)));
            let host = processes.iter().position(could_open).filter(is_new).unwrap_or(processes.len());
            loaded.extend(names((host, &own)));
            match processes.get_mut(host) {
                Some(host) => host.images.extend(own.images),
                None => processes.push(own),
            }
        }
        for process in &mut processes {
            tiny_sort::stable::sort_by_key(&mut process.images, |id| {
                (images[*id].0.role == ImageRole::Library, *id)
            });
            process.images.dedup();
        }
        tiny_sort::stable::sort_by_key(&mut processes, |process| (process.images[0], process.role));
        processes
    }
}

fn link(images: &[Member<'_>]) -> Vec<Vec<Option<ImageId>>> {
    let mut by_file_name = FxHashMap::<&str, Vec<ImageId>>::default();
    for (id, (origin, image)) in images.iter().enumerate() {
        if image.kind == FileKind::Library {
            let name = image.install_name.as_deref().unwrap_or(&origin.path);
            by_file_name.entry(name.rsplit('/').next().unwrap_or_default()).or_default().push(id);
        }
    }
    let find = |user: ImageId, library: &LinkedLibrary| {
        let (origin, image) = images[user];
        let namesakes = by_file_name.get(library.file_name())?.iter().copied();
        // A nested app may have its own copy of a framework, which its run paths find first.
        let rank = |id: &ImageId| {
            let home = bundle_of(&images[*id].0.path);
            let is_named_so = images[*id].1.install_name.as_ref() == Some(&library.name);
            (is_named_so, origin.path.starts_with(home).then_some(home.len()))
        };
        namesakes.filter(|id| *id != user && can_link(image, images[*id].1)).rev().max_by_key(rank)
    };
    let links_of = |id: ImageId| images[id].1.libraries.iter().map(|library| find(id, library)).collect();
    (0..images.len()).map(links_of).collect()
}

/// The system's own libraries are arm64e under an arm64 app, and macOS's under a Catalyst app.
fn can_link(one: &Image, other: &Image) -> bool {
    let os = |image: &Image| if image.platform.os == Os::Catalyst { Os::Macos } else { image.platform.os };
    one.arch.is_arm() == other.arch.is_arm() && os(one) == os(other)
}

/// The innermost app, extension or service around a path; empty if there is none.
fn bundle_of(path: &str) -> &str {
    let ends = PROCESS_BUNDLES.into_iter().filter_map(|suffix| Some(path.rfind(suffix)? + suffix.len()));
    &path[..ends.max().unwrap_or(0)]
}

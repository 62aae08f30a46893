//! Which open image a module of a profile is: by UUID, or else by name.

use rustc_hash::FxHashMap;
use swiftscope_model::ImageId;

use crate::input::profile::{Module, ProfileError};
use crate::{App, Binary};

pub(super) struct Images<'a> {
    by_uuid: FxHashMap<&'a str, &'a Binary>,
    by_name: FxHashMap<&'a str, &'a Binary>,
}

impl<'a> Images<'a> {
    pub fn of(app: &'a App) -> Self {
        let (mut by_uuid, mut by_name) = (FxHashMap::default(), FxHashMap::default());
        // Of several with one name, the first is the main process's.
        for binary in app.binaries.iter().rev() {
            by_uuid.extend(binary.image.uuid.as_deref().map(|uuid| (uuid, binary)));
            let paths = binary.image.install_name.iter().chain([&binary.origin.path]);
            by_name.extend(paths.filter_map(|path| Some((path.rsplit('/').next()?, binary))));
        }
        Self { by_uuid, by_name }
    }

    pub fn find(&self, module: &Module) -> Result<Option<ImageId>, ProfileError> {
        if let Some(binary) = module.uuid.as_deref().and_then(|uuid| self.by_uuid.get(uuid)) {
            return Ok(Some(binary.id));
        }
        let Some(namesake) = self.by_name.get(module.name()) else { return Ok(None) };
        let Some((profiled, open)) = module.uuid.as_ref().zip(namesake.image.uuid.as_ref()) else {
            return Ok(Some(namesake.id));
        };
        // The system has its own copies of libraries that an app brings for older systems.
        if ["/usr/lib/", "/System/Library/"].iter().any(|system| module.path.contains(system)) {
            return Ok(None);
        }
        let slices = if namesake.origin.arches.len() > 1 { ", though another slice may fit" } else { "" };
        Err(ProfileError::OtherBuild {
            image: namesake.origin.name.clone(),
            evidence: format!("its UUID is {profiled}, and the open one has {open}{slices}"),
        })
    }
}

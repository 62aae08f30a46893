//! Code that a drop promises and does not hold. Without a word, the rest would pass for the whole app.

use std::collections::BTreeSet;

use super::scan::BinaryFile;
use super::{FoundImage, Rejection, Rejections, bundle};

/// Refuses each of the apps and extensions that has no executable, not even one that is refused already.
pub(super) fn executables(
    mut programs: BTreeSet<String>,
    binaries: &[BinaryFile],
    rejections: &mut Rejections,
) {
    let files = binaries.iter().map(|file| file.path.as_str()).chain(rejections.paths());
    files.filter_map(bundle::program_of).for_each(|program| _ = programs.remove(program));
    programs.iter().for_each(|program| rejections.add(program, Rejection::NoExecutable));
}

/// Since Xcode 16 a debug build's executable only loads `NAME.debug.dylib`, which lies beside it.
pub(super) fn debug_dylibs(images: &[FoundImage], rejections: &mut Rejections) {
    for FoundImage { origin, names } in images {
        let linked = names.image().libraries.iter().map(|library| library.file_name());
        for dylib in linked.filter(|name| name.ends_with(".debug.dylib")) {
            let stub = bundle::file_name(&origin.path);
            let path = format!("{}{dylib}", &origin.path[..origin.path.len() - stub.len()]);
            let is_open = images.iter().any(|image| bundle::file_name(&image.origin.path) == dylib);
            if !is_open && !rejections.covers(&path) {
                rejections.add(&path, Rejection::NoDebugDylib(stub.into()));
            }
        }
    }
}

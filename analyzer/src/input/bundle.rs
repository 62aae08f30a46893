//! What a path says about a file's place in a bundle.

use swiftscope_model::ImageRole;

use crate::image::FileKind;

const BUNDLES: &[&str] =
    &["app", "appex", "bundle", "framework", "plugin", "systemextension", "xctest", "xpc"];

const ASSET_FOLDERS: &[&str] =
    &["lproj", "mlmodelc", "momd", "nib", "storyboardc", "swiftmodule", "xcassets"];

const ASSETS: &[&str] = &[
    "aac",
    "aif",
    "aiff",
    "astc",
    "bcsymbolmap",
    "c",
    "caf",
    "car",
    "cer",
    "cpp",
    "css",
    "csv",
    "db",
    "der",
    "gif",
    "h",
    "heic",
    "hpp",
    "htm",
    "html",
    "icns",
    "jpeg",
    "jpg",
    "js",
    "jsbundle",
    "json",
    "ktx",
    "lottie",
    "m",
    "m4a",
    "m4v",
    "md",
    "metallib",
    "mm",
    "mobileprovision",
    "modulemap",
    "mov",
    "mp3",
    "mp4",
    "nib",
    "ogg",
    "otf",
    "pdf",
    "plist",
    "png",
    "sqlite",
    "strings",
    "stringsdict",
    "svg",
    "swift",
    "swiftdoc",
    "swiftinterface",
    "swiftmodule",
    "symbols",
    "tflite",
    "tiff",
    "ttc",
    "ttf",
    "usdz",
    "wav",
    "webm",
    "webp",
    "woff",
    "woff2",
    "xcprivacy",
    "xml",
    "yaml",
    "yml",
];

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, found)| extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
}

fn folders(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.rsplit_once('/').into_iter().flat_map(|(folders, _)| folders.split('/'))
}

fn bundles(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    folders(path).filter(|folder| has_extension(folder, BUNDLES))
}

/// Whether a file has the name of the bundle around it, as its executable nearly always does.
pub(super) fn is_namesake(path: &str) -> bool {
    bundles(path)
        .next_back()
        .and_then(|bundle| bundle.rsplit_once('.'))
        .is_some_and(|(stem, _)| stem == file_name(path))
}

/// Whether its name alone says that a file should be a binary.
pub(super) fn promises_code(path: &str) -> bool {
    let is_resource = folders(path).next_back() == Some("Resources")
        || bundles(path).next_back().is_some_and(|bundle| has_extension(bundle, &["bundle"]));
    is_namesake(path) && !is_resource || has_extension(file_name(path), &["dylib", "so"])
}

/// Whether a file has an extension, and not that of a binary or of an archive that holds one.
pub(super) fn is_named_as_document(path: &str) -> bool {
    file_name(path).contains('.') && !has_extension(path, &["ipa", "zip"]) && !promises_code(path)
}

/// The apps and extensions around a file, as paths, the outermost first.
pub(super) fn programs_around(path: &str) -> impl Iterator<Item = &str> {
    let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    folders.filter(|folder| has_extension(file_name(folder), &["app", "appex"]))
}

/// The app or extension whose executable a file could be.
pub(super) fn program_of(path: &str) -> Option<&str> {
    let program = programs_around(path).last()?;
    let inner = &path[program.len() + 1..];
    let is_in_place = !inner.strip_prefix("Contents/MacOS/").unwrap_or(inner).contains('/');
    (is_in_place && !has_extension(inner, &["dylib"])).then_some(program)
}

/// Whether a symbolic link in a zip leads out of the outermost bundle around it, or else out of the zip.
pub(super) fn link_leaves(link: &str, target: &str) -> bool {
    let outside = folders(link).position(|folder| has_extension(folder, BUNDLES)).map_or(0, |at| at + 1);
    let step = |depth: usize, part| match part {
        ".." => depth.checked_sub(1),
        "." | "" => Some(depth),
        _ => Some(depth + 1),
    };
    target.starts_with('/') || target.split('/').try_fold(folders(link).count() - outside, step).is_none()
}

/// Whether a file in a folder or an archive is plainly an asset or Finder's litter, and is not even looked at.
pub(super) fn is_ignored(path: &str) -> bool {
    let name = file_name(path);
    let is_litter = name.starts_with("._") || folders(path).any(|folder| folder == "__MACOSX");
    let is_asset = has_extension(name, ASSETS)
        || folders(path).any(|folder| has_extension(folder, ASSET_FOLDERS) || folder == "_CodeSignature");
    path.contains('/') && (is_litter || is_asset && !is_namesake(path))
}

/// Whether an archive at that path may hold the app, and is not one of the app's resources.
pub(super) fn may_hold_app(path: &str) -> bool {
    !path.contains('/') || has_extension(path, &["ipa", "zip"]) && bundles(path).next().is_none()
}

/// The `.xcframework` that holds one build of this file for each platform.
pub(super) fn xcframework(path: &str) -> Option<&str> {
    path.rfind(".xcframework/").map(|end| &path[..end])
}

pub(super) fn role(path: &str, kind: FileKind) -> ImageRole {
    let mut around = bundles(path).rev();
    let (innermost, is_nested) = (around.next(), around.next().is_some());
    let is_in = |extensions| innermost.is_some_and(|bundle| has_extension(bundle, extensions));
    let is_top = !is_nested && !is_in(&["framework"]);
    let is_debug_dylib = path.ends_with(".debug.dylib");
    match kind {
        FileKind::Executable if is_top => ImageRole::Main,
        _ if is_debug_dylib && is_top => ImageRole::DebugDylib,
        _ if is_nested && innermost.is_some() && !is_in(&["app", "framework"]) => ImageRole::Extension,
        FileKind::Executable => ImageRole::NestedApp,
        _ if is_debug_dylib => ImageRole::NestedApp,
        _ => ImageRole::Library,
    }
}

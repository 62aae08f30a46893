//! Dropped files become named images, with names from dSYMs and link maps.

mod archive;
mod bundle;
mod choose;
pub mod crash_report;
mod document;
pub mod limits;
mod link_map;
mod missing;
mod names;
mod order_file;
pub mod profile;
mod rejection;
mod scan;
mod sniff;

use std::rc::Rc;

use swiftscope_model::{Arch, ImageRole, OpenFailure, Refusal};

pub use document::read_documents;
pub use names::Names;
use names::{NameSource, NameTable};
pub(crate) use order_file::ensure_order_file;
use rejection::{Rejection, Rejections};
use scan::Candidate;

use crate::Job;
use crate::image::Image;
use crate::source::Bytes;
use crate::swift::sections;

/// A file that the user gave, alone or in a folder.
#[derive(Clone)]
pub struct DroppedFile {
    /// Its name, after those of the dropped folders around it, with `/` between them.
    pub path: String,
    /// Its contents.
    pub bytes: Bytes,
}

/// Where an image came from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// Its file name, made unique within the app.
    pub name: String,
    /// Where it was found.
    pub path: String,
    /// What it is to the app.
    pub role: ImageRole,
    /// The slices that its file has.
    pub arches: Vec<Arch>,
}

pub(crate) struct FoundImage {
    pub origin: Origin,
    pub names: Names,
}

pub(crate) struct Opened {
    pub name: String,
    pub images: Vec<FoundImage>,
    pub refused: Vec<Refusal>,
}

pub(crate) async fn open(
    files: Vec<DroppedFile>,
    arch: Option<Arch>,
    job: &Job,
) -> Result<Opened, OpenFailure> {
    let roots = root_names(&files);
    let mut rejections = Rejections::default();
    let scan::Found { binaries, mut name_sources, programs } = scan::scan(files, &mut rejections, job).await;
    missing::executables(programs, &binaries, &mut rejections);

    let mut chosen = choose::images(binaries, arch, &mut name_sources, &mut rejections);
    let packed = chosen.iter().map(|(candidate, _)| &candidate.bytes).filter(|bytes| bytes.is_packed());
    // An image past its own limit is refused alone, and not inflated.
    if packed.map(Bytes::len).filter(|len| *len <= limits::IMAGE_BYTES).sum::<u64>() > limits::UNPACKED_BYTES
    {
        rejections.add(&roots.join(", "), Rejection::UnpacksTooLarge);
        chosen.clear();
    }
    let mut images = Vec::new();
    for (candidate, origin) in chosen {
        match load(candidate, job).await {
            Ok(image) => images.push(FoundImage { origin, names: Names::new(image) }),
            Err(rejection) => rejections.add(&origin.path, rejection),
        }
    }

    if images.is_empty() {
        let only_names = rejections.is_empty() && !name_sources.is_empty();
        if rejections.is_empty() {
            name_sources
                .iter()
                .for_each(|source| rejections.add(&source.path, Rejection::Alone(source.kind())));
        }
        return Err(rejections.into_failure(&roots, Rejection::NoBinaries, only_names));
    }
    missing::debug_dylibs(&images, &mut rejections);
    attach(&mut images, name_sources, &mut rejections);
    let name = images[0].origin.path.split('/').next().unwrap_or_default().into();
    Ok(Opened { name, images, refused: rejections.into_refusals() })
}

/// Gives back the files that were of no use, if some were.
pub(crate) async fn add_names(
    images: &mut [FoundImage],
    files: Vec<DroppedFile>,
    job: &Job,
) -> Result<Vec<Refusal>, OpenFailure> {
    let roots = root_names(&files);
    let mut rejections = Rejections::default();
    let scan::Found { binaries, mut name_sources, .. } = scan::scan(files, &mut rejections, job).await;
    name_sources.extend(binaries.into_iter().map(|file| NameSource::from_slices(file.path, file.slices)));
    match attach(images, name_sources, &mut rejections) {
        0 => Err(rejections.into_failure(&roots, Rejection::NoNames, false)),
        _ => Ok(rejections.into_refusals()),
    }
}

fn root_names(files: &[DroppedFile]) -> Vec<String> {
    let roots = files.iter().filter_map(|file| file.path.split('/').next());
    roots.collect::<std::collections::BTreeSet<_>>().into_iter().map(Into::into).collect()
}

async fn load(Candidate { bytes, mut image }: Candidate, job: &Job) -> Result<Image, Rejection> {
    let is_swift = sections::stable_sections(&image).next().is_some();
    let hides_metadata = |section: &crate::image::Section| {
        let holds_descriptors = is_swift && section.name.starts_with("__const");
        section.is_encrypted
            && (holds_descriptors
                || section.name.starts_with("__swift5")
                || section.name == "__objc_methname")
    };
    if image.sections().iter().any(hides_metadata) {
        return Err(Rejection::Encrypted);
    }
    if bytes.len() > limits::IMAGE_BYTES {
        return Err(Rejection::TooLarge(limits::IMAGE_BYTES, "one image"));
    }
    bytes.verify(job).await?;
    if bytes.is_packed() {
        image = Image::open(&bytes.unpacked(job).await?)?;
    }
    if sections::predates_stable_abi(&image) {
        return Err(Rejection::OldSwift);
    }
    Ok(image)
}

/// Gives each image the tables that describe it, and counts the files that were of use.
fn attach(images: &mut [FoundImage], sources: Vec<NameSource>, rejections: &mut Rejections) -> usize {
    let mut used = 0;
    for source in sources {
        let (kind, uuids) = (source.kind(), source.uuids());
        let tables: Vec<Rc<NameTable>> = source.tables.into_iter().map(Rc::new).collect();
        let mut matched = false;
        for image in images.iter_mut() {
            if let Some(table) = tables.iter().find(|table| table.describes(image.names.image())) {
                image.names.add(&source.path, Rc::clone(table));
                matched = true;
            }
        }
        let is_for_other_platform = bundle::xcframework(&source.path).is_some_and(|root| {
            images.iter().any(|image| bundle::xcframework(&image.origin.path) == Some(root))
        });
        if matched {
            used += 1;
        } else if !rejections.covers(&source.path) && !is_for_other_platform {
            let namesake = images.iter().find(|image| bundle::file_name(&source.path) == image.origin.name);
            let expected = namesake.unwrap_or(&images[0]);
            let (image, expected) = (expected.origin.name.clone(), expected.names.image().uuid.clone());
            rejections.add(&source.path, Rejection::Mismatch { kind, uuids, image, expected });
        }
    }
    used
}

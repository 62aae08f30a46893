//! Which slice of which file becomes an image, in which order, and under which name.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use swiftscope_model::{Arch, ImageRole, Os};

use super::names::{NameSource, is_same_build};
use super::scan::{BinaryFile, Candidate};
use super::{Origin, Rejection, Rejections, bundle};

/// The images to open, the main one first. A second copy of a build goes to `name_sources` instead.
pub(super) fn images(
    files: Vec<BinaryFile>,
    arch: Option<Arch>,
    name_sources: &mut Vec<NameSource>,
    rejections: &mut Rejections,
) -> Vec<(Candidate, Origin)> {
    let mut chosen = Vec::new();
    for variants in group_variants(files) {
        chosen.extend(best_slice(variants, arch, rejections));
    }
    // Stable, so that files dropped side by side keep their order.
    tiny_sort::stable::sort_by_key(&mut chosen, |(candidate, origin)| {
        let in_bundle = origin.path.contains('/');
        let size = if in_bundle && origin.role == ImageRole::Main { candidate.bytes.len() } else { 0 };
        let depth = origin.path.matches('/').count();
        (
            origin.role,
            !bundle::is_namesake(&origin.path),
            depth,
            Reverse(size),
            in_bundle.then(|| origin.path.clone()),
        )
    });

    let mut images: Vec<(Candidate, Origin)> = Vec::new();
    let (mut by_uuid, mut roots_with_main) = (FxHashMap::<_, Vec<usize>>::default(), FxHashSet::default());
    for (candidate, mut origin) in chosen {
        let alike = by_uuid.entry(candidate.image.uuid.clone()).or_default();
        match alike.iter().map(|at| &images[*at].0).find(|it| is_same_build(&it.image, &candidate.image)) {
            // A symbolic link, or a plain copy.
            Some(first) if first.bytes.len() == candidate.bytes.len() => {}
            Some(_) => name_sources.push(NameSource::from_slices(origin.path, vec![candidate])),
            None => {
                let root = origin.path.split('/').next().map(String::from);
                if origin.role == ImageRole::Main && !roots_with_main.insert(root) {
                    origin.role = ImageRole::NestedApp;
                }
                alike.push(images.len());
                images.push((candidate, origin));
            }
        }
    }
    tiny_sort::stable::sort_by_key(&mut images, |(_, origin)| origin.role);
    make_names_unique(images.iter_mut().map(|(_, origin)| origin));
    images
}

/// The builds of one library in an .xcframework form a group; every other file is alone in its own.
fn group_variants(files: Vec<BinaryFile>) -> Vec<Vec<BinaryFile>> {
    let mut groups: Vec<Vec<BinaryFile>> = Vec::new();
    let mut positions = FxHashMap::default();
    for file in files {
        let key = bundle::xcframework(&file.path)
            .map(|root| (root.to_owned(), bundle::file_name(&file.path).to_owned()));
        let position = key.map_or(groups.len(), |key| *positions.entry(key).or_insert(groups.len()));
        match groups.get_mut(position) {
            Some(group) => group.push(file),
            None => groups.push(vec![file]),
        }
    }
    groups
}

fn best_slice(
    variants: Vec<BinaryFile>,
    arch: Option<Arch>,
    rejections: &mut Rejections,
) -> Option<(Candidate, Origin)> {
    let first_path = variants.first()?.path.clone();
    let mut slices: Vec<(String, Candidate)> = Vec::new();
    for BinaryFile { path, slices: candidates } in variants {
        slices.extend(candidates.into_iter().map(|candidate| (path.clone(), candidate)));
    }
    let arches: Vec<_> = Arch::ALL
        .into_iter()
        .filter(|arch| slices.iter().any(|(_, slice)| slice.image.arch == *arch))
        .collect();
    if let Some(wanted) = arch.filter(|wanted| !arches.contains(wanted)) {
        let has = arches.iter().map(|arch| arch.name()).collect::<Vec<_>>().join(" and ");
        rejections.add(&first_path, Rejection::NoSuchArch { wanted: wanted.name(), has });
        return None;
    }

    slices.retain(|(_, slice)| arch.is_none_or(|wanted| slice.image.arch == wanted));
    tiny_sort::stable::sort_by_key(&mut slices, |(path, Candidate { image, .. })| {
        (image.platform.simulator, image.arch, image.platform.os != Os::Ios, path.len(), path.clone())
    });
    let mut slices = slices.into_iter();
    let (path, best) = slices.next()?;
    let mut seen = FxHashSet::from_iter([best.image.platform.os]);
    for (path, other) in slices.filter(|(_, other)| !other.image.platform.simulator) {
        if seen.insert(other.image.platform.os) {
            rejections.add(&path, Rejection::OtherVariant(other.image.platform.to_string()));
        }
    }
    let origin = Origin {
        name: bundle::file_name(&path).into(),
        role: bundle::role(&path, best.image.kind),
        path,
        arches,
    };
    Some((best, origin))
}

fn make_names_unique<'a>(origins: impl Iterator<Item = &'a mut Origin>) {
    let (mut taken, mut copies) = (FxHashSet::default(), FxHashMap::default());
    for origin in origins {
        let plain = origin.name.clone();
        let copy = copies.entry(plain.clone()).or_insert(1);
        while !taken.insert(origin.name.clone()) {
            *copy += 1;
            origin.name = format!("{plain} ({copy})");
        }
    }
}

//! The function that a profile means by a name alone, mangled or not.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use swiftscope_demangle::{Style, Tree};
use swiftscope_model::ImageId;

use crate::image::Address;
use crate::{App, Job, Subject};

/// By the hash of a name. None where functions of one image share it.
type Index = FxHashMap<u64, Option<(ImageId, Address)>>;

/// Each index is made when a name first needs it.
#[derive(Default)]
pub(super) struct Names {
    symbols: Option<Index>,
    demangled: Option<Index>,
}

impl Names {
    pub async fn find(&mut self, app: &App, name: &str, job: &Job) -> Option<(ImageId, Address)> {
        let is_demangled = !name.starts_with(['$', '_']) && name.contains(['.', '(', ' ']);
        if self.symbols.is_none() {
            self.symbols = Some(index(app, |symbol| vec![symbol.into()], job).await);
        }
        let symbol = self.symbols.as_ref()?.get(&hash(name.strip_prefix("_$").map_or(name, |_| &name[1..])));
        if symbol.is_some() || !is_demangled {
            return *symbol?;
        }
        if self.demangled.is_none() {
            self.demangled = Some(index(app, spellings, job).await);
        }
        *self.demangled.as_ref()?.get(&hash(name))?
    }
}

fn hash(name: &str) -> u64 {
    FxBuildHasher.hash_one(name)
}

/// As `swift demangle` prints a symbol, and as the scripts that fold stacks leave that: without the parameters.
fn spellings(symbol: &str) -> Vec<String> {
    let Ok(tree) = Tree::symbol(symbol) else { return Vec::new() };
    let whole = [Style::Full, Style::Simplified].map(|style| tree.root().print(style));
    let cut: Vec<_> = whole.iter().filter_map(|name| Some(name.split_once('(')?.0.into())).collect();
    // Only our own simplified style marks existentials.
    let unmarked = whole[1].replace("any ", "");
    whole.into_iter().chain(cut).chain([unmarked]).collect()
}

async fn index(app: &App, spellings: fn(&str) -> Vec<String>, job: &Job) -> Index {
    let mut index = Index::default();
    for binary in &app.binaries {
        let bounds = Subject { app, binary, image: &binary.image, job }.bounds().await;
        for position in 0..bounds.len() {
            job.tick("Reading names", position, bounds.len()).await;
            let place = (binary.id, bounds.range(position).start);
            for name in
                binary.names.at(place.1).flat_map(|symbol| spellings(binary.image.unprefixed(symbol.name)))
            {
                let known = index.entry(hash(&name)).or_insert(Some(place));
                // Each program of an app has a `main`, and the first image is the likeliest to have been profiled.
                *known = known.filter(|known| *known == place || known.0 != place.0);
            }
        }
    }
    index
}

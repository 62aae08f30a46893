//! The arguments that say what to analyse.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use swiftscope_analyzer::{App, Binary};
use swiftscope_model::{Arch, ImageId};

use crate::app::explain;
use crate::{files, output, progress};

/// What every command that reads an app takes.
#[derive(clap::Args)]
pub struct Input {
    /// A Mach-O, ELF or .ipa, or an .app, .framework, .xcframework or .xcarchive, zipped or not
    pub path: PathBuf,
    #[command(flatten)]
    pub options: InputOptions,
}

/// How to read an app.
#[derive(clap::Args)]
pub struct InputOptions {
    /// Only the image with this name
    #[arg(long, value_name = "NAME")]
    pub image: Option<String>,
    /// The slice to read [default: arm64 if there is one, and a device's build before a simulator's]
    #[arg(long, value_parser = arch_parser())]
    pub arch: Option<Arch>,
    /// Take names from a dSYM, link map or unstripped build of the same link
    #[arg(long, value_name = "DSYM|MAP|BINARY")]
    pub symbols: Vec<PathBuf>,
}

fn arch_parser() -> impl TypedValueParser<Value = Arch> {
    PossibleValuesParser::new(Arch::ALL.map(Arch::name))
        .try_map(|name| Arch::ALL.into_iter().find(|arch| arch.name() == name).ok_or("no such architecture"))
}

impl Input {
    /// Opens the app.
    pub fn open(&self) -> Result<App> {
        self.options.open(&self.path)
    }

    /// The images that `--image` keeps, the main one first. Never empty.
    pub fn images<'a>(&self, app: &'a App) -> Result<Vec<&'a Binary>> {
        self.options.images(app)
    }
}

impl InputOptions {
    /// Opens the app at `path`, and warns of each file in it that cannot be used.
    pub fn open(&self, path: &Path) -> Result<App> {
        let dropped = files::gather(path)?;
        let mut app = progress::run(async |job| App::open(dropped, self.arch, job).await).map_err(explain)?;
        for path in &self.symbols {
            let dropped = files::gather(path)?;
            app = progress::run(async |job| app.with_names(dropped, job).await).map_err(explain)?;
        }
        app.refused.iter().for_each(|refusal| output::warn(&refusal.message));
        Ok(app)
    }

    /// The images that `--image` keeps, the main one first. Never empty.
    pub fn images<'a>(&self, app: &'a App) -> Result<Vec<&'a Binary>> {
        let Some(wanted) = &self.image else { return Ok(app.binaries.iter().collect()) };
        let images: Vec<_> =
            app.binaries.iter().map(|binary| (&*binary.origin.name, &*binary.origin.path)).collect();
        Ok(vec![&app.binaries[find_image(&app.name, &images, wanted)?]])
    }
}

/// The position of the image that is wanted, among an app's images as their names and paths.
pub fn find_image(app: &str, images: &[(&str, &str)], wanted: &str) -> Result<ImageId> {
    images.iter().position(|(name, path)| [*name, *path].contains(&wanted)).ok_or_else(|| {
        let names: Vec<_> = images.iter().map(|(name, _)| *name).collect();
        anyhow!("{app} has no image called {wanted}. It has: {}", names.join(", "))
    })
}

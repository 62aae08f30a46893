//! An app or a saved report, opened and questioned through the analyzer's door as the page's worker does.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Serialize, Serializer};
use swiftscope_analyzer::{Job, Opened, Report, SCHEMA};
use swiftscope_model::{
    Answer, AppSummary, Arch, Contents, ImageId, ListKind, OpenFailure, Process, Refusal, Request,
};

use crate::input::Input;
use crate::{files, output, progress};

/// What a command works on.
pub struct OpenApp {
    pub opened: Opened,
    pub summary: AppSummary,
    /// The files and folders that it is read from.
    pub inputs: Vec<PathBuf>,
    job: Job,
}

impl OpenApp {
    /// Opens an app or a saved report, and warns of each file in it that cannot be used.
    pub fn open(path: &Path, arch: Option<Arch>, symbols: &[PathBuf]) -> Result<Self> {
        let mut inputs = vec![path.to_owned()];
        let mut opened = open_together(&inputs, arch)?;
        if let Some(dylib) = debug_dylib_beside(path, &opened.summary().refused) {
            inputs.push(dylib);
            opened = open_together(&inputs, arch)?;
        }
        inputs.extend_from_slice(symbols);
        for path in symbols {
            let dropped = files::gather(path)?;
            opened = progress::run(async |job| opened.with_names(dropped, job).await).map_err(explain)?;
        }
        let summary = opened.summary();
        summary.refused.iter().for_each(|refusal| output::warn(&refusal.message));
        Ok(Self { opened, summary, inputs, job: Job::default() })
    }

    /// The same for a command that a saved report is of no use to.
    pub fn open_binary(Input { path, options }: &Input) -> Result<Self> {
        let app = Self::open(path, options.arch, &options.symbols)?;
        ensure!(
            app.summary.contents == Contents::Binary,
            "{} is a saved report, which holds no binary. Give it to `report`, `diff` or `check`",
            app.summary.name
        );
        Ok(app)
    }

    /// The answer to a request, with a progress bar meanwhile.
    pub fn ask<T: Answer>(&self, request: Request) -> Result<T> {
        let response = progress::run(async |job| self.opened.answer(request, job).await)?;
        T::take(response).context("the analyzer answered another question")
    }

    /// Every row of one image's list, as the fields that `--json` gives it.
    pub fn json(&self, image: ImageId, kind: ListKind) -> Result<impl Serialize> {
        Ok(progress::watch(&self.job, self.opened.json(image, kind, &self.job))?)
    }

    /// The report of the image with that name, or else of all.
    pub fn report(&self, image: Option<&str>) -> Result<Report> {
        let only = self.image(image)?;
        Ok(progress::run(async |job| self.opened.report(only, job).await)?)
    }

    /// The image that `--image` names by its name or path, if it was given.
    pub fn image(&self, wanted: Option<&str>) -> Result<Option<ImageId>> {
        let AppSummary { name, images, .. } = &self.summary;
        let find = |wanted| {
            images.iter().position(|image| image.name == wanted || image.path == wanted).ok_or_else(|| {
                let names: Vec<_> = images.iter().map(|image| image.name.as_str()).collect();
                anyhow!("{name} has no image called {wanted}. It has: {}", names.join(", "))
            })
        };
        wanted.map(find).transpose()
    }

    /// That image, or else all, the main one first. Never empty.
    pub fn images(&self, wanted: Option<&str>) -> Result<Vec<ImageId>> {
        Ok(self.image(wanted)?.map_or_else(|| (0..self.summary.images.len()).collect(), |image| vec![image]))
    }

    /// That image as if it ran alone, or else every process, the main one first. Never empty.
    pub fn processes(&self, wanted: Option<&str>) -> Result<Vec<Process>> {
        let Some(id) = self.image(wanted)? else { return Ok(self.summary.processes.clone()) };
        let image = &self.summary.images[id];
        Ok(vec![Process { name: image.name.clone(), role: image.role, images: vec![id] }])
    }

    /// Prints `{"schema": 1, "images": […]}`, each image with its own fields.
    pub fn print_images<T: Serialize>(&self, entries: impl IntoIterator<Item = (ImageId, T)>) -> Result<()> {
        self.print_document((), entries)
    }

    /// The same, with the fields of `whole` at the top level.
    pub fn print_document<T: Serialize>(
        &self,
        whole: impl Serialize,
        entries: impl IntoIterator<Item = (ImageId, T)>,
    ) -> Result<()> {
        #[derive(Serialize)]
        struct Document<'a, W, T> {
            schema: u32,
            #[serde(flatten)]
            whole: W,
            images: Vec<ImageEntry<'a, T>>,
            refused: &'a [Refusal],
        }

        #[derive(Serialize)]
        struct ImageEntry<'a, T> {
            name: &'a str,
            path: &'a str,
            arch: Arch,
            uuid: Option<&'a str>,
            #[serde(flatten)]
            fields: T,
            /// Last, since writing the fields can find more.
            problems: Problems<'a>,
        }

        let mut images = Vec::new();
        for (id, fields) in entries {
            let (image, problems) = (&self.summary.images[id], Problems(self, id));
            let (name, path, uuid) = (&image.name, &image.path, image.uuid.as_deref());
            images.push(ImageEntry { name, path, arch: image.arch, uuid, problems, fields });
        }
        output::print_json(&Document { schema: SCHEMA, whole, images, refused: &self.summary.refused })
    }
}

/// What is unreadable in an image, as far as is known when this is written.
struct Problems<'a>(&'a OpenApp, ImageId);

impl Serialize for Problems<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let problems: Vec<String> =
            self.0.ask(Request::Problems(self.1)).map_err(serde::ser::Error::custom)?;
        problems.serialize(serializer)
    }
}

fn open_together(paths: &[PathBuf], arch: Option<Arch>) -> Result<Opened> {
    let dropped = paths.iter().map(|path| files::gather(path)).collect::<Result<Vec<_>>>()?.concat();
    progress::run(async |job| Opened::open(dropped, arch, job).await).map_err(explain)
}

/// The library that holds the code of a stub that was given alone.
fn debug_dylib_beside(stub: &Path, refused: &[Refusal]) -> Option<PathBuf> {
    let missing = refused.iter().find(|it| it.path.ends_with(".debug.dylib") && it.path == it.file_name())?;
    Some(stub.canonicalize().ok()?.with_file_name(&missing.path)).filter(|dylib| dylib.is_file())
}

/// Why nothing was opened. All causes but the last are printed here, so that each has a line of its own.
pub fn explain(OpenFailure { mut refused, .. }: OpenFailure) -> anyhow::Error {
    let last = refused.pop().unwrap_or_default();
    refused.iter().for_each(|refusal| output::warn(&refusal.message));
    anyhow!(last.message)
}

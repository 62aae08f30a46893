//! A binary or a saved report, behind one set of questions.

use std::borrow::Cow;

use swiftscope_model::{
    AppSummary, CompareQuery, Comparison, Hotspots, ImageId, ImageSummary, OrderAudit, Refusal,
};

use super::inventory::NAMED_FRAME_BYTES;
use super::saved::{Report, SCHEMA, Snapshot};
use super::{diff, findings, gather, order_audit};
use crate::analysis::profile;
use crate::input::ensure_order_file;
use crate::{App, Error, Job, Result, Subject, view};

/// One build of an app.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Build<'a> {
    App(&'a App),
    Saved(&'a Report),
}

impl<'a> Build<'a> {
    /// The app, unless only its report is at hand.
    pub fn app(self) -> Result<&'a App> {
        if let Self::App(app) = self { Ok(app) } else { Err(Error::NeedsBinary) }
    }

    pub(super) fn summary(self) -> AppSummary {
        match self {
            Self::App(app) => app.summary(),
            Self::Saved(report) => report.summary(&report.app),
        }
    }

    /// One of its images, to analyse.
    pub fn subject(self, image: ImageId, job: &'a Job) -> Result<Subject<'a>> {
        Subject::new(self.app()?, image, job)
    }

    /// One image. A binary names its frames from `named_frame_bytes` up; a report has the names that it has.
    pub async fn snapshot(
        self,
        image: ImageId,
        named_frame_bytes: u64,
        job: &Job,
    ) -> Result<Cow<'a, Snapshot>> {
        match self {
            Self::App(app) => {
                gather::snapshot(Subject::new(app, image, job)?, named_frame_bytes).await.map(Cow::Owned)
            }
            Self::Saved(report) => report.image(image).map(Cow::Borrowed),
        }
    }

    /// Where the samples of its profile went, if it has one.
    pub async fn hotspots(self, job: &Job) -> Result<Option<Hotspots>> {
        match self {
            Self::App(app) => match profile::attached(app) {
                Some(profile) => view::profile::hotspots(app, &profile, job).await.map(Some),
                None => Ok(None),
            },
            Self::Saved(report) => Ok(report.profile.clone()),
        }
    }

    /// The report of one image, or else of all.
    pub async fn report(self, only: Option<ImageId>, named_frame_bytes: u64, job: &Job) -> Result<Report> {
        let AppSummary { images: all, processes, refused, .. } = self.summary();
        let mut images = Vec::new();
        for image in only.map_or_else(|| (0..all.len()).collect(), |image| vec![image]) {
            let mut snapshot = self.snapshot(image, named_frame_bytes, job).await?.into_owned();
            if self
                .app()
                .ok()
                .and_then(profile::attached)
                .is_some_and(|it| !it.image(image).functions.is_empty())
            {
                snapshot.findings = findings::to_save_by_samples(self, image, job).await?;
            }
            images.push(snapshot);
        }
        let (refused, processes) = match only {
            Some(only) => (left_out(&all, only, refused), Report::processes_by_roles(&images)),
            None => (refused, processes),
        };
        let app = match self {
            Self::App(app) => app.name.clone(),
            Self::Saved(report) => report.app.clone(),
        };
        let profile = self.hotspots(job).await?.map(Hotspots::without_links);
        Ok(Report { schema: SCHEMA, app, refused, processes, profile, images })
    }

    /// What became of each line of an order file.
    pub async fn audit(self, image: ImageId, order_file: &str, job: &Job) -> Result<OrderAudit> {
        ensure_order_file(order_file)?;
        order_audit::audit(self.subject(image, job)?, order_file).await
    }

    /// What changed between some images of this build and another build.
    pub async fn compare(self, query: &CompareQuery, job: &Job) -> Result<Comparison> {
        let other = Report::parse(query.other.as_bytes()).map_err(Error::OtherBuild)?;
        let (own_side, other_side) = (usize::from(!query.other_is_new), usize::from(query.other_is_new));
        let mut apps = [self.summary(), other.summary(&other.app)];
        apps.swap(0, own_side);

        // What only the other build has belongs to a whole process, and to no single image.
        let is_process = apps[own_side].processes.iter().any(|process| process.images == query.images);
        let (mut kept, mut elsewhere) = (Vec::new(), Vec::new());
        for group in diff::by_process(&apps) {
            let is_asked =
                is_process && group.iter().any(|ids| ids[own_side] == query.images.first().copied());
            for ids in group {
                let is_kept = ids[own_side].map_or(is_asked, |id| query.images.contains(&id));
                if is_kept { &mut kept } else { &mut elsewhere }.push(ids);
            }
        }
        tiny_sort::stable::sort_by_key(&mut kept, |ids| {
            ids[own_side].is_none() || ids[own_side] != query.images.first().copied()
        });
        if kept.is_empty() {
            return Err(Error::NotFound("such image".into()));
        }

        let mut snapshots = Vec::new();
        for ids in &kept {
            snapshots.push(match ids[own_side] {
                Some(id) => Some(self.snapshot(id, NAMED_FRAME_BYTES, job).await?),
                None => None,
            });
        }
        let pairs = kept.iter().zip(&snapshots).map(|(ids, own)| {
            let (own, other) = (own.as_deref(), ids[other_side].map(|id| &other.images[id]));
            let (old, new) = if query.other_is_new { (own, other) } else { (other, own) };
            diff::Pair { old, new, link_to: ids[own_side] }
        });
        let scope = diff::Scope { modules: &query.modules, is_relink: query.is_relink };
        let mut comparison = diff::compare(&pairs.collect::<Vec<_>>(), scope);
        comparison.lacks(diff::refusals([&apps[0].refused, &apps[1].refused]));
        comparison.warnings.extend(diff::differing_elsewhere(&apps, &elsewhere));
        Ok(comparison)
    }
}

/// What the report of one image lacks. Other images are none of its business, unless it is only the stub of one.
fn left_out(images: &[ImageSummary], only: ImageId, mut refused: Vec<Refusal>) -> Vec<Refusal> {
    let stub = &images[only].name;
    let dylib = format!("{stub}.debug.dylib");
    refused.retain(|refusal| refusal.file_name() == dylib);
    refused.extend(images.iter().find(|image| image.name == dylib).map(|image| Refusal {
        path: image.path.clone(),
        message: format!("{dylib} is left out. It holds the code of {stub}, so choose it as the image."),
        lacks_image: true,
    }));
    refused
}

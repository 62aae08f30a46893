//! The slides of the conformance scan.

use swiftscope_model::*;

use crate::resolve::{Analyzer, list, unexpected};
use crate::{Pages, PagesFrame, Sample, Slide};

const PAGES: PagesQuery = PagesQuery { image: 0, page_size: None };
const NOTE: &str = "This sample is generated, and C constants were put between its objects to scatter it.";

async fn heatmap(analyzer: &impl Analyzer, sample: Sample) -> Result<Heatmap, String> {
    match analyzer.ask(sample, Request::Heatmap(PAGES)).await? {
        Response::Heatmap(heatmap) => Ok(heatmap),
        _ => Err(unexpected()),
    }
}

/// A sample, before and after ordering.
pub async fn ordering(analyzer: &impl Analyzer, sample: Sample) -> Result<Slide, String> {
    let mut slide = Slide::of_heatmap(sample.label(), &heatmap(analyzer, sample).await?);
    if sample == Sample::Large {
        slide.scene.note = slide.scene.note.map(|note| format!("{NOTE} {note}"));
    }
    Ok(slide)
}

/// A cast that succeeds in the large sample, lighting each page as the scan first reads it.
pub async fn lookup(analyzer: &impl Analyzer, scenario: &str) -> Result<Slide, String> {
    let selection = Selection { search: "Trackable".into(), ..Selection::default() };
    let rows = list(analyzer, Sample::Large, ListKind::Conformances, selection).await?;
    let (type_name, protocol) = rows
        .iter()
        .rev()
        .find_map(|row| row.title.rsplit_once(": "))
        .ok_or("The sample has no conformance.")?;
    let query = LookupQuery {
        pages: PAGES,
        type_name: type_name.into(),
        protocol: protocol.into(),
        scenario: scenario.into(),
    };
    let Response::Lookup(lookup) = analyzer.ask(Sample::Large, Request::Lookup(query)).await? else {
        return Err(unexpected());
    };

    let sweep = lookup.sweeps.iter().find(|sweep| sweep.ordering == Ordering::Before);
    let (mut steps, mut frames) = (Vec::new(), Vec::new());
    for LookupStep { caption, scanned, .. } in lookup.steps {
        let reached = |touches: &[Touch]| {
            touches.iter().filter(|touch| touch.record < scanned).map(|touch| touch.page).collect()
        };
        let (lit, ringed): (Vec<_>, _) =
            sweep.map(|sweep| (reached(&sweep.touches), reached(&sweep.matches))).unwrap_or_default();
        let counters = vec![
            Counter { label: "Records read".into(), value: scanned.into() },
            Counter { label: "Pages read".into(), value: lit.len() as u64 },
        ];
        steps.push(Step { caption, counters, ..Step::default() });
        frames.push(PagesFrame { ordering: Ordering::Before, lit: Some(lit), ringed });
    }
    let scene = Scene { title: lookup.title, note: Some(NOTE.into()), steps, ..Scene::default() };
    Ok(Slide {
        pages: Some(Pages { grid: heatmap(analyzer, Sample::Large).await?.grid, frames }),
        ..Slide::of_scene(scene)
    })
}

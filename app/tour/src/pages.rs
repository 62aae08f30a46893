//! The slides of the conformance scan.

use swiftscope_model::*;

use crate::resolve::{Analyzer, list, unexpected};
use crate::{Sample, Slide};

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
    let link =
        lookup_link(0, scenario).option(OptionKey::Type, type_name).option(OptionKey::Protocol, protocol);
    let Response::Scene(mut scene) = analyzer.ask(Sample::Large, Request::Scene(link)).await? else {
        return Err(unexpected());
    };
    // The tour comes to ordering later.
    scene.steps.iter_mut().for_each(|step| step.panels.truncate(1));
    Ok(Slide::of_scene(Scene { note: Some(NOTE.into()), ..scene }))
}

/// The `as?` lookup of an image, in a scenario.
pub fn lookup_link(image: ImageId, scenario: &str) -> Link {
    Link::to(image, ListKind::Conformances, "").scene(SceneKey::Lookup).option(OptionKey::Scenario, scenario)
}

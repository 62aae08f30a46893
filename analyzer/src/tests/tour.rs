//! The tour names things in the samples. Each must be there, and make a slide that can be read.

use crate::tests::support;
use std::collections::{HashMap, HashSet};

use crate::Job;
use crate::Opened;
use crate::job::finish;
use swiftscope_model::{ListQuery, Request, Response, Selection};
use swiftscope_tour::{
    Analyzer, CHAPTERS, FIRST_ROWS, Film, FilmOptions, Named, Play, RunningOrder, Sample, Stop, Subject,
    find_example, resolve,
};

struct Samples(HashMap<Sample, Opened>);

impl Samples {
    fn open() -> Self {
        let open = |(sample, extension): (Sample, &str)| {
            let path = support::checkout(&format!("public/samples/{}.{extension}", sample.key()));
            (sample, finish(async |job| Opened::open(support::dropped(&path), None, job).await).unwrap())
        };
        let files = [
            (Sample::Debug, "zip"),
            (Sample::Release, "zip"),
            (Sample::Lessons, "zip"),
            (Sample::Large, "ipa"),
            (Sample::SwiftLint, "json"),
        ];
        Self(files.map(open).into())
    }
}

impl Analyzer for Samples {
    async fn ask(&self, sample: Sample, request: Request) -> Result<Response, String> {
        self.0[&sample].answer(request, &Job::default()).await.map_err(|error| error.to_string())
    }
}

fn stops() -> impl Iterator<Item = (String, &'static Stop)> {
    CHAPTERS
        .iter()
        .flat_map(|chapter| chapter.stops.iter().map(|stop| (format!("{}/{}", chapter.key, stop.key), stop)))
}

#[test]
fn every_stop_makes_a_legible_slide_that_survives_a_file() {
    let samples = Samples::open();
    let (mut slides, mut faults) = (Vec::new(), Vec::new());
    for (name, stop) in stops() {
        match finish(async |_| resolve(&samples, stop).await) {
            Ok((slide, _)) => {
                let found = swiftscope_stage::check(&slide.scene).err().unwrap_or_default();
                faults.extend(found.iter().map(|fault| format!("{name}: {fault}")));
                for size in [(1280.0, 720.0), (390.0, 800.0)] {
                    let film =
                        Film::new(slide.clone().into(), FilmOptions { size, ..FilmOptions::default() });
                    faults.extend(film.faults().iter().map(|fault| format!("{name}: {fault}")));
                }
                slides.push(slide);
            }
            Err(fault) => faults.push(format!("{name}: {fault}")),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    let order = RunningOrder { slides };
    assert!(RunningOrder::from_json(&order.to_json()) == Ok(order));
}

#[test]
fn every_stop_has_its_own_link_and_every_chapter_ends_with_something_to_try() {
    assert_eq!(stops().map(|(name, _)| name).collect::<HashSet<_>>().len(), stops().count());
    for chapter in &CHAPTERS {
        assert!(matches!(chapter.stops.last().unwrap().subject, Subject::Card(_)), "{}", chapter.key);
    }
}

#[test]
fn an_example_of_every_scene_is_found_without_its_name() {
    let samples = Samples::open();
    for (name, stop) in stops() {
        let sample = match stop.subject {
            Subject::Scene(Play { of, .. }) => of.0,
            Subject::Run(_) => Sample::Debug,
            _ => continue,
        };
        let ask = async |request| samples.ask(sample, request).await;
        let link = finish(async |_| find_example(stop, 0, ask).await).unwrap().expect(&name);
        let scene = finish(async |_| ask(Request::Scene(link)).await);
        assert!(matches!(scene, Ok(Response::Scene(_))), "{name}");
    }
}

#[test]
fn every_row_that_a_sample_opens_on_is_there() {
    let samples = Samples::open();
    for Named(sample, kind, title) in FIRST_ROWS {
        let query =
            ListQuery::top(200, vec![0], kind, Selection { search: title.into(), ..Selection::default() });
        let answer = finish(async |_| samples.ask(sample, Request::List(query)).await);
        assert!(
            matches!(answer, Ok(Response::List(page)) if page.rows.iter().any(|row| row.title == title)),
            "{title}"
        );
    }
}

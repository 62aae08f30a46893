//! The apps that come with the page.

use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Response;

use super::Dropped;
use crate::browser;
use crate::route::Origin;

/// An app in `public/samples/`.
pub struct Sample {
    /// What links call it.
    pub key: &'static str,
    /// What the reader sees.
    pub title: &'static str,
    /// What it is.
    pub description: &'static str,
    /// What must be said wherever it is shown.
    pub caveat: Option<&'static str>,
    file: &'static str,
    /// A real recording of it.
    pub profile: Option<&'static str>,
    /// The Swift files that the tour does not bring.
    pub(super) sources: &'static [&'static str],
}

/// Every sample.
pub static SAMPLES: [Sample; 7] = [
    Sample {
        key: "large",
        title: "Large app",
        description: "Thousands of conformances. It is generated, with C constants put between its objects \
                      to scatter them.",
        caveat: Some("This sample is generated, and C constants were put between its objects to scatter it."),
        file: "large.ipa",
        profile: None,
        sources: &[],
    },
    Sample {
        key: "swiftlint",
        title: "SwiftLint",
        description: "A real program, as a saved report: the heatmap and findings of version 0.57.1 for macOS.",
        caveat: None,
        file: "swiftlint.json",
        profile: None,
        sources: &[],
    },
    Sample {
        key: "depot",
        title: "Slow loops",
        description: "A small Linux program with its source, and a real `perf` profile of it.",
        caveat: None,
        file: "depot/depot",
        profile: Some("depot/perf-script.txt"),
        sources: &["depot/Depot.swift"],
    },
    Sample {
        key: "teaching-debug",
        title: "Small app, debug",
        description: "A few types written for teaching, built with `-Onone`, so every step is there to see.",
        caveat: None,
        file: "teaching-debug.zip",
        profile: None,
        sources: &[],
    },
    Sample {
        key: "teaching-release",
        title: "Small app, release",
        description: "The same source built with `-O`, to see what the optimizer takes away.",
        caveat: None,
        file: "teaching-release.zip",
        profile: None,
        sources: &[],
    },
    Sample {
        key: "lessons-debug",
        title: "Short programs, debug",
        description: "Programs to run, built with `-Onone`.",
        caveat: None,
        file: "lessons-debug.zip",
        profile: None,
        sources: &[],
    },
    Sample {
        key: "lessons-release",
        title: "Short programs, release",
        description: "The same, built with `-O`.",
        caveat: None,
        file: "lessons-release.zip",
        profile: None,
        sources: &[],
    },
];

impl Sample {
    /// The sample that an app came from, if it is one.
    pub fn of(origin: &Origin) -> Option<&'static Self> {
        let Origin::Sample(key) = origin else { return None };
        SAMPLES.iter().find(|sample| sample.key == key)
    }

    /// The other build of the same source, if there is one.
    pub fn twin(&self) -> Option<&'static Self> {
        let family = |sample: &Self| sample.key.split_once('-').map(|(family, _)| family);
        SAMPLES
            .iter()
            .find(|other| other.key != self.key && family(other).is_some() && family(other) == family(self))
    }

    /// Whether it is there to be run, rather than to be looked into.
    pub fn is_for_running(&self) -> bool {
        self.key.starts_with("lessons-")
    }

    /// What links call it.
    pub fn origin(&self) -> Origin {
        Origin::Sample(self.key.into())
    }

    pub(super) async fn fetch(&self) -> Result<Dropped, String> {
        fetch(self.file).await
    }
}

/// A file of `public/samples/`, as if it had been dropped.
pub(super) async fn fetch(path: &str) -> Result<Dropped, String> {
    let fetched = async {
        let url = browser::asset(&format!("samples/{path}"));
        let response: Response =
            JsFuture::from(leptos::prelude::window().fetch_with_str(&url)).await?.unchecked_into();
        if !response.ok() {
            return Err(JsValue::from(format!("the server answered {}", response.status())));
        }
        JsFuture::from(response.blob()?).await
    };
    match fetched.await {
        Ok(blob) => {
            Ok(Dropped { path: path.rsplit('/').next().unwrap_or(path).into(), blob: blob.unchecked_into() })
        }
        Err(error) => Err(format!("The sample could not be fetched: {}.", browser::describe(&error))),
    }
}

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
}

/// Every sample.
pub static SAMPLES: [Sample; 4] = [
    Sample {
        key: "large",
        title: "Large app",
        description: "Thousands of conformances. It is generated, with C constants put between its objects \
                      to scatter them.",
        caveat: Some("This sample is generated, and C constants were put between its objects to scatter it."),
        file: "large.ipa",
    },
    Sample {
        key: "swiftlint",
        title: "SwiftLint",
        description: "A real program, as a saved report: the heatmap and findings of version 0.57.1 for macOS.",
        caveat: None,
        file: "swiftlint.json",
    },
    Sample {
        key: "teaching-debug",
        title: "Small app, debug",
        description: "A few types written for teaching, built with `-Onone`, so every step is there to see.",
        caveat: None,
        file: "teaching-debug.zip",
    },
    Sample {
        key: "teaching-release",
        title: "Small app, release",
        description: "The same source built with `-O`, to see what the optimizer takes away.",
        caveat: None,
        file: "teaching-release.zip",
    },
];

impl Sample {
    /// The sample that an app came from, if it is one.
    pub fn of(origin: &Origin) -> Option<&'static Self> {
        let Origin::Sample(key) = origin else { return None };
        SAMPLES.iter().find(|sample| sample.key == key)
    }

    /// What links call it.
    pub fn origin(&self) -> Origin {
        Origin::Sample(self.key.into())
    }

    pub(super) async fn fetch(&self) -> Result<Dropped, String> {
        let fetched = async {
            let url = browser::asset(&format!("samples/{}", self.file));
            let response: Response =
                JsFuture::from(leptos::prelude::window().fetch_with_str(&url)).await?.unchecked_into();
            if !response.ok() {
                return Err(JsValue::from(format!("the server answered {}", response.status())));
            }
            JsFuture::from(response.blob()?).await
        };
        match fetched.await {
            Ok(blob) => Ok(Dropped { path: self.file.into(), blob: blob.unchecked_into() }),
            Err(error) => Err(format!("The sample could not be fetched: {}.", browser::describe(&error))),
        }
    }
}

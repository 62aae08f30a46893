//! How many of the functions of real Xcode builds run to their end. `--nocapture` ranks why the others stop, and
//! `SWIFTSCOPE_MORE_APPS` adds a list of paths.

use std::collections::HashMap;

use crate::run::{self, Options, Signatures, Start};
use crate::tests::support::{analyze, corpus, open};
use crate::{Ended, Subject};

/// Those with arm64 code and symbols, each with a floor for the share of its functions that end.
const INPUTS: [(&str, f64); 2] = [("expo-core", 0.6), ("sentry", 0.75)];

/// Starts every function that can be, with the examples for its arguments. It gives why each stopped, if it did.
async fn stops(subject: Subject<'_>) -> Vec<Option<String>> {
    let (mut signatures, bounds) = (Signatures::of(subject).await.unwrap(), subject.bounds().await);
    let mut stops = Vec::new();
    for function in (0..bounds.len()).map(|index| bounds.range(index).start) {
        let Ok(parameters) = signatures.parameters(function) else { continue };
        let arguments = parameters.into_iter().map(|parameter| parameter.example).collect();
        let options = Options { most_instructions: 1_000_000, is_for_stepping: false };
        let trace =
            run::record_with(subject, &Start { function: Some(function), arguments }, options).await.unwrap();
        stops.push(trace.ending.reason.filter(|_| trace.ending.kind == Ended::Stopped));
    }
    stops
}

#[test]
fn most_functions_of_real_builds_run_to_their_end() {
    let more = std::env::var_os("SWIFTSCOPE_MORE_APPS").unwrap_or_default();
    let more = std::env::split_paths(&more).filter(|path| path.exists()).map(|path| (path, 0.0));
    let mut reasons = HashMap::<String, usize>::new();
    for (path, least) in INPUTS.map(|(id, least)| (corpus(id), least)).into_iter().chain(more) {
        let stops = analyze(&open(&path), async |subject| stops(subject).await);
        let ended = stops.iter().filter(|stop| stop.is_none()).count();
        println!("{}: {ended} of {} end", path.display(), stops.len());
        assert!(ended as f64 >= least * stops.len() as f64, "{}", path.display());
        stops.into_iter().flatten().for_each(|reason| *reasons.entry(reason).or_default() += 1);
    }
    let mut ranked = Vec::from_iter(reasons.into_iter().map(|(reason, count)| (count, reason)));
    ranked.sort();
    ranked.iter().rev().for_each(|(count, reason)| println!("{count:5} {reason}"));
}

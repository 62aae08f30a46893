//! How much of the corpus's Swift code the processor can execute.

use swiftscope_model::Arch;

use crate::job::finish;
use crate::tests::support::{analyze, corpus, dropped};
use crate::{App, Subject};

/// Those with arm64 code and the symbols that tell Swift's functions from the rest.
const INPUTS: [&str; 9] = [
    "swiftlint-macos",
    "expo-ui",
    "expo-ui-debug",
    "expo-ui-simulator",
    "expo-core",
    "sentry",
    "detox",
    "peregrine-linux-arm64",
    "swiftcore-linux-arm64",
];

/// How many words the Swift functions have, and those of them that cannot be executed.
async fn survey(subject: Subject<'_>) -> (usize, Vec<u32>) {
    let (Subject { binary, image, .. }, bounds) = (subject, subject.bounds().await);
    let data = image.data_in_code().unwrap();
    let (mut count, mut lacking) = (0, Vec::new());
    for range in (0..bounds.len()).map(|index| bounds.range(index)) {
        let is_swift =
            binary.names.first_at(range.start).is_some_and(|name| image.unprefixed(name).starts_with("$s"));
        // Jump tables follow the code.
        let table = data.get(data.partition_point(|table| table.start < range.start));
        let end = table.map_or(range.end, |table| table.start.min(range.end));
        let Some(section) = image.section_at(range.start).filter(|_| is_swift) else { continue };
        let [start, end] = [range.start, end].map(|address| address.since(section.address).unwrap() as usize);
        let words = section.data().unwrap()[start..end].as_chunks().0;
        count += words.len();
        lacking.extend(
            words
                .iter()
                .map(|word| u32::from_le_bytes(*word))
                .filter(|word| !swiftscope_cpu::can_execute(*word)),
        );
    }
    (count, lacking)
}

#[test]
fn nearly_every_instruction_of_real_swift_code_can_be_executed() {
    let mut total = 0;
    for id in INPUTS {
        let app = finish(async |job| App::open(dropped(&corpus(id)), Some(Arch::Arm64), job).await).unwrap();
        let (count, lacking) = analyze(&app, async |subject| survey(subject).await);
        println!(
            "{id}: {} of {count} cannot, such as {:08x?}",
            lacking.len(),
            &lacking[..lacking.len().min(12)]
        );
        assert!(lacking.len() * 1000 <= count, "{id}");
        total += count;
    }
    assert!(total > 3_000_000, "{total}");
}

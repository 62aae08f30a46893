//! A launch and the order of its code, against LLVM's tools, LLD's relinks and a program's trace of itself.

use serde_json::Value;

use super::support::{analyze, corpus, dropped, fixture, open, open_files, table};
use crate::analysis::code_order::{CertainCalls, Lists, code_order};
use crate::analysis::launch::loading;
use crate::analysis::order_file::order_file;
use crate::image::Address;
use crate::{App, Subject};
use swiftscope_model::Linker;

const LINKS: [&str; 4] = ["arm64", "x86_64", "elf", "elf-shared-sections"];

fn built(name: &str) -> String {
    std::fs::read_to_string(fixture("ordering/built").join(name)).unwrap()
}

fn program(name: &str) -> App {
    open(fixture("ordering/built").join(name))
}

#[test]
fn the_corpus_has_llvms_counts() {
    for row in table(&fixture("launch/corpus.tsv")) {
        let launch = analyze(&open(corpus(&row["name"])), async |subject| loading(subject).await);
        let counts = [launch.initializers.len() as u64, launch.fixups.unwrap(), launch.fixup_pages.unwrap()];
        let expected = ["initializers", "fixups", "fixup_pages"].map(|key| row[key].parse::<u64>().unwrap());
        assert_eq!(counts, expected, "{}", row["name"]);
    }
}

#[test]
fn each_function_is_predicted_where_lld_puts_it() {
    let ran = built("ran.txt");
    let lists = Lists { own: None, traced: Some(&ran) };
    for name in LINKS {
        let measured: Value = serde_json::from_str(&built(&format!("{name}.json"))).unwrap();
        let files = [name.into(), format!("{name}.map")].map(|file| fixture("ordering/built").join(file));
        let files = files.iter().filter(|path| path.exists()).flat_map(|path| dropped(path));
        analyze(&open_files(files.collect()), async |subject| {
            let file = order_file(subject, Linker::Lld, lists).await.unwrap();
            assert_eq!(file.text, built(&format!("{name}.order")), "{name} was linked with another file");
            let order = code_order(subject, lists).await.unwrap();
            let map = order.map(subject.image);
            let sides = [
                ("before", order.pages.before, &map.bands[0].before),
                ("after", order.pages.after, &map.bands[0].after),
            ];
            for (index, (side, pages, drawn)) in sides.into_iter().enumerate() {
                let mut starts: Vec<_> = order.moves.iter().map(|places| places[index].start.0).collect();
                starts.sort_unstable();
                assert_eq!(Value::from(starts), measured[side]["starts"], "{name} {side}");
                assert_eq!(pages, measured[side]["pages"], "{name} {side}");
                assert_eq!(drawn.iter().filter(|functions| **functions > 0).count() as u64, pages);
            }
            let advises_sections =
                order.pages.notes.iter().any(|note| note.contains("functions share sections"));
            assert_eq!(advises_sections, name == "elf-shared-sections");
        });
    }
}

#[test]
fn without_a_link_map_padding_gives_the_same_pages() {
    let ran = built("ran.txt");
    for name in ["elf", "elf-shared-sections"] {
        let measured: Value = serde_json::from_str(&built(&format!("{name}.json"))).unwrap();
        analyze(&program(name), async |subject| {
            let pages = code_order(subject, Lists { own: None, traced: Some(&ran) }).await.unwrap().pages;
            assert_eq!(pages.after, measured["after"]["pages"], "{name}");
            assert!(pages.notes.iter().any(|note| note.contains("link map")));
        });
    }
}

fn start_of(subject: Subject<'_>, part: &str) -> Address {
    subject.binary.names.iter().find(|symbol| symbol.name.contains(part)).unwrap().address
}

#[test]
fn what_is_certain_to_be_called_really_ran() {
    let ran = built("ran.txt");
    for name in LINKS {
        analyze(&program(name), async |subject| {
            let bounds = subject.bounds().await;
            let mut calls = CertainCalls::new(subject.decoder(&bounds));
            let certain = calls.below(start_of(subject, "launchyyF"), &mut Default::default());
            let has_run = |start: &Address| {
                let mut names = subject.binary.names.at(*start).map(|it| subject.image.unprefixed(it.name));
                // The compiler's helpers and the trace's own functions write no line.
                names.any(|name| {
                    ["note", "setting", "__swift_"].iter().any(|it| name.starts_with(it))
                        || ran.lines().any(|line| line == name)
                })
            };
            assert!(certain.iter().all(has_run), "{name}");
            let is_certain = |part| certain.contains(&start_of(subject, part));
            assert_eq!(["readSettings", "hot3_a", "firstScreen"].map(is_certain), [true; 3], "{name}");
            assert_eq!(["migrate", "warmUp", "start_b"].map(is_certain), [false; 3], "{name}");
        });
    }
}

#[test]
fn a_sample_makes_the_calls_on_its_path_certain() {
    for name in LINKS {
        analyze(&program(name), async |subject| {
            let (bounds, launch) = (subject.bounds().await, start_of(subject, "launchyyF"));
            let [migrate, warm_up] = ["migrate", "warmUp"].map(|part| start_of(subject, part));
            let trace = subject.decoder(&bounds).trace_at(launch).unwrap();
            let call = trace.calls.iter().find(|call| call.callee.and_then(|it| it.local()) == Some(warm_up));
            let mut calls = CertainCalls::new(subject.decoder(&bounds));
            calls.ran_through(launch, [call.unwrap().site].into_iter());
            let callees = calls.of(launch);
            assert!(callees.certain.contains(&warm_up) && callees.possible == [migrate], "{name}");
        });
    }
}

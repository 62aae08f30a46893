//! `order-file --profile`, `launch --profile` and `diff --order-file`, against LLD's relinks.

use serde_json::Value;

use crate::support::{Folder, json, root, stdout};

const BUILT: &str = "fixtures/ordering/built";

fn built(name: &str) -> String {
    std::fs::read_to_string(root().join(BUILT).join(name)).unwrap()
}

fn with_program(name: &str) -> Folder {
    Folder::with(&[("app", &format!("{BUILT}/{name}"))])
}

#[test]
fn diff_confirms_a_relink_and_notices_a_lost_order_file() {
    for name in ["arm64", "elf-shared-sections"] {
        let measured: Value = serde_json::from_str(&built(&format!("{name}.json"))).unwrap();
        let [old, new, file] = ["", "-ordered", ".order"].map(|end| format!("{BUILT}/{name}{end}"));
        let audit = &json(&["diff", &old, &new, "--order-file", &file])["images"][0]["order_file"];
        let pages = ["before", "predicted", "measured"].map(|key| &audit["code_pages"][key]);
        assert_eq!(pages, ["before", "after", "after"].map(|side| &measured[side]["pages"]), "{name}");
        let mut idle =
            audit["lines"].as_array().unwrap().iter().filter(|line| line["outcome"] != "took_effect");
        assert!(idle.all(|line| line["symbol"].as_str().unwrap().ends_with("Mc")), "{name}: {audit}");

        let launch = json(&["launch", &old, "--profile", &format!("{BUILT}/ran.txt")]);
        assert_eq!(["before", "after"].map(|key| &launch["images"][0]["code_pages"][key]), pages[..2]);
        let unordered = stdout(&["diff", &old, &old, "--order-file", &file]);
        assert!(unordered.split_whitespace().collect::<Vec<_>>().join(" ").contains("Nothing was gained"));
    }
}

#[test]
fn a_list_as_people_save_it_gives_the_same_file() {
    let (folder, ran) = (with_program("arm64"), built("ran.txt"));
    let prefixed: String = ran.lines().map(|line| format!("_{line} \r\n\r\n")).collect();
    folder.write("list", format!("\u{feff}# A trace\r\n{prefixed}{ran}_malloc"));
    let run = folder.run("order-file app --linker lld --profile list");
    assert_eq!(run.stdout, built("arm64.order"));
    assert!(run.stderr.contains("1 name of no function"), "{}", run.stderr);

    folder.run("order-file app --profile list --to 1").assert_unusable("no threads or times");
    folder.run("order-file app --profile list -o list").assert_unusable("is not overwritten");
    folder.write("other", "_malloc\n_free\n");
    for command in ["order-file", "launch"] {
        folder.run(&format!("{command} app --profile other")).assert_unusable("other has no function of app");
    }
}

#[test]
fn the_users_lines_come_first_then_the_code_and_then_the_conformances() {
    let folder = with_program("elf");
    folder.write("own", "cold1_b\nhot1_a\n");
    folder.write("stacks", "main;start_b;hot3_b 2\nmain;$s4Shop6warmUpyyF 1\n");
    let file: Value =
        serde_json::from_str(&folder.run("order-file app --profile stacks --merge own --json").stdout)
            .unwrap();
    let file = &file["images"][0];
    let lines: Vec<_> = file["text"].as_str().unwrap().lines().collect();
    let place =
        |name| lines.iter().position(|line| *line == name).unwrap_or_else(|| panic!("{name}: {lines:?}"));
    assert_eq!(lines[..2], ["cold1_b", "hot1_a"]);
    let order = ["frame_dummy", "main", "hot5_a", "start_b", "hot5_b", "hot3_b", "$s4Shop6warmUpyyF"];
    assert!(order.map(place).is_sorted(), "{lines:?}");
    assert!(lines[lines.len() - 2..].iter().all(|line| line.ends_with("Mc")));
    assert_eq!(lines.iter().filter(|line| **line == "hot1_a" || line.contains("migrate")).count(), 1);
    let completeness = &file["code_pages"]["completeness"];
    assert_eq!(["listed", "sampled", "seen_once"].map(|key| &completeness[key]), [2, 4, 1]);
}

#[test]
fn the_planted_lookup_leads_the_casts_of_a_real_profile() {
    let sample = "public/samples/depot";
    let launch =
        json(&["launch", &format!("{sample}/depot"), "--profile", &format!("{sample}/perf-script.txt")]);
    let image = &launch["images"][0];
    let (cast, source) =
        (&image["casts"][0], std::fs::read_to_string(root().join(sample).join("Depot.swift")).unwrap());
    let line = source.lines().nth(cast["source"]["line"].as_u64().unwrap() as usize - 1).unwrap();
    assert!(line.contains(" any ") && cast["samples"].as_u64() > Some(0), "{cast}: {line}");
    assert!(image["code_pages"]["completeness"]["certain"].as_u64() > Some(0));
}

//! Exports in Instruments' form, written here around the sites of the iOS build.

use swiftscope_model::{ListKind, Mechanism};

use super::*;
use crate::image::Address;
use crate::tests::support::{dropped, link_to, open_files};

const LOADED_AT: u64 = 0x1_02af_4000;

fn ios() -> App {
    open_files(
        ["Depot-ios", "Depot-ios.dSYM"].map(|name| dropped(&fixture("profile/built").join(name))).concat(),
    )
}

/// Five samples: three in a cast, one of them in its conformance lookup, one in `weigh` itself, and one in dyld.
fn export(app: &App) -> String {
    let image = &app.binaries[0].image;
    let site = Address::parse(&link_to(app, ListKind::Casts, "as Bicycle").item.id).unwrap();
    let after_call = site.0 - image.base.0 + LOADED_AT + 4;
    let row = |id: u32, thread: &str, stack: &str| {
        format!(
            r#"<row><sample-time id="{id}" fmt="">{id}000000</sample-time>{thread}<weight ref="9"/>{stack}</row>"#
        )
    };
    let main = r#"<thread id="2" fmt="Main Thread  0x2a (Depot, pid: 7)"><tid id="3" fmt="0x2a">42</tid><process id="4"><pid id="5">7</pid></process></thread>"#;
    let first = format!(
        r#"<backtrace id="10"><frame id="11" name="swift_dynamicCast" addr="0x18d3df0f1"><binary id="12" name="libswiftCore.dylib" UUID="0" load-addr="0x18d36e000" path="/usr/lib/swift/libswiftCore.dylib"/></frame><frame id="13" name="weigh(_:rounds:) &amp; co" addr="{after_call:#x}"><binary id="14" name="Depot" UUID="{}" arch="arm64" load-addr="{LOADED_AT:#x}" path="/Apps/Depot-ios"/><source line="1"><path id="15">/a</path></source></frame></backtrace>"#,
        image.uuid.as_ref().unwrap()
    );
    let lookup = r#"<tagged-backtrace id="20"><backtrace id="21"><frame id="22" name="swift_conformsToProtocolMaybeInstantiateSuperclasses(int)" addr="0x18d3d0001"><binary ref="12"/></frame><frame ref="11"/><frame ref="13"/></backtrace><uint64 id="23">0</uint64></tagged-backtrace>"#;
    let own = format!(
        r#"<tagged-backtrace id="30"><frame id="31" name="weigh" addr="{:#x}"><binary ref="14"/></frame></tagged-backtrace>"#,
        after_call + 1
    );
    let (again, worker) = (
        r#"<thread ref="2"/>"#,
        r#"<thread id="6" fmt="Depot  0x2b (Depot, pid: 7)"><tid id="7">43</tid></thread>"#,
    );
    let rows = [
        row(100, main, &first),
        row(101, again, r#"<backtrace ref="10"/>"#),
        row(102, again, lookup),
        row(103, worker, &own),
        row(104, again, "<sentinel/>"),
        row(
            105,
            again,
            r#"<backtrace id="40"><frame id="41" name="0x1047b15cd" addr="0x1047b15cd"/></backtrace>"#,
        ),
    ];
    format!(
        "<?xml version=\"1.0\"?>\n<trace-query-result><node>{}</node></trace-query-result>\n",
        rows.join("\n")
    )
}

#[test]
fn samples_are_placed_by_uuid_and_load_address() {
    let app = ios();
    let hotspots = attach(&app, export(&app).replace("/Apps/Depot-ios", "/Apps/Renamed"));
    assert_eq!((hotspots.summary.samples, hotspots.summary.matched_samples, hotspots.own_samples), (5, 4, 1));
    let costs: Vec<_> = hotspots.mechanisms.iter().map(|cost| (cost.kind, cost.samples)).collect();
    assert_eq!(costs, [(Mechanism::Casts, 2), (Mechanism::ConformanceLookup, 1)]);
    assert_eq!(costliest_line(&hotspots), Some(planted_line("casts")));

    let choice = ProfileChoice { thread: Some("Main Thread".into()), from: Some(101_000), to: Some(104_000) };
    assert_eq!(attach_chosen(&app, export(&app), &choice).unwrap().summary.samples, 2);
}

#[test]
fn another_builds_export_and_a_damaged_one_are_refused() {
    let app = ios();
    let (export, uuid) = (export(&app), app.binaries[0].image.uuid.clone().unwrap());
    let message = refusal(&app, export.replace(&uuid, "0A"));
    assert!(
        message.contains(&format!("another build of Depot-ios: its UUID is 0A, and the open one has {uuid}"))
    );
    assert!(refusal(&app, &export[..export.len() / 2]).contains("cut short or damaged"));
    assert!(refusal(&app, export.replace("ref=\"13\"", "ref=\"99\"")).contains("refers to none before it"));
}

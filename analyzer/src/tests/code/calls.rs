//! Call sites, by how the source makes them.

use crate::analysis::functions::{Counted, Summary, Uncounted};
use swiftscope_model::{Content, ListKind};

use super::{BUILDS, built, named, summaries};
use crate::tests::support::{detail, link_to};

const INDIRECT: [Counted; 5] =
    [Counted::Table, Counted::Message, Counted::Closure, Counted::Unclassified, Counted::ValueWitness];

fn indirect_calls(function: &Summary) -> Vec<(Counted, u32)> {
    let counts = INDIRECT.map(|kind| (kind, function.calls.unwrap()[kind]));
    counts.into_iter().filter(|(_, count)| *count > 0).collect()
}

#[test]
fn each_kind_of_call_is_told_apart() {
    for build in BUILDS {
        let functions = summaries(&built(build));
        for (name, kind) in [
            ("viaVTable(_:)", Counted::Table),
            ("viaExistential(_:)", Counted::Table),
            ("viaGeneric(_:)", Counted::Table),
            ("viaClosure(_:)", Counted::Closure),
            ("viaValueWitness(_:)", Counted::ValueWitness),
            ("viaPointer(_:)", Counted::Unclassified),
        ] {
            assert_eq!(indirect_calls(named(&functions, name)), [(kind, 1)], "{name} in {build}");
        }
        let switching = indirect_calls(named(&functions, "jumpTable(_:_:)"));
        assert!(switching.iter().all(|(kind, _)| *kind == Counted::ValueWitness), "{build}");
        if build != "arm64-outlined" {
            assert_eq!(indirect_calls(named(&functions, "waits(_:)")), [(Counted::Closure, 1)], "{build}");
        }
    }
}

#[test]
fn retains_releases_and_allocations_are_counted() {
    for build in BUILDS.into_iter().filter(|build| !build.ends_with("Onone")) {
        let functions = summaries(&built(build));
        let keeps = named(&functions, "keeps(_:)").calls.unwrap();
        assert_eq!((keeps[Counted::Retain], keeps[Counted::Release]), (1, 1), "{build}");
        assert_eq!(named(&functions, "throwing(_:)").calls.unwrap()[Counted::Allocation], 1, "{build}");
    }
}

#[test]
fn signing_probes_stubs_and_islands_are_seen_through() {
    let app = built("arm64-odd");
    let functions = summaries(&app);
    assert_eq!(indirect_calls(named(&functions, "signed_vtable_call")), [(Counted::Table, 1)]);
    assert_eq!(named(&functions, "darwin_probe").calls, Some(Default::default()));
    assert_eq!(named(&functions, "retains_through_island").calls.unwrap()[Counted::Retain], 1);

    let sections = detail(&app, &link_to(&app, ListKind::Functions, "sends")).sections;
    let sites = sections.iter().find(|section| section.title == "Call sites").unwrap();
    let Content::Table(sites) = &sites.content else { panic!("the sites are no table") };
    assert_eq!(sites.rows[0][1].link.as_ref().unwrap().item.id, "selector:refresh");
}

#[test]
fn a_call_through_an_overwritten_slot_is_not_direct() {
    for (build, name) in [
        ("arm64-odd", "after_atomic_store"),
        ("arm64-odd", "after_vector_store"),
        ("c-dwarf-none", "after_string_store"),
    ] {
        let calls = indirect_calls(named(&summaries(&built(build)), name));
        assert_eq!(calls, [(Counted::Unclassified, 1)], "{name}");
    }
}

#[test]
fn a_dispatch_thunk_is_a_table_call() {
    assert_eq!(indirect_calls(named(&summaries(&built("helpers-O")), "viaThunk(_:)")), [(Counted::Table, 1)]);
}

#[test]
fn an_outlined_copy_counts_in_its_caller() {
    for build in ["helpers-O", "helpers-O-stripped"] {
        let calls = named(&summaries(&built(build)), "keepsPayload(_:)").calls.unwrap();
        // The largest case has three references, and the others share its calls.
        assert_eq!((calls[Counted::Retain], calls[Counted::Release]), (3, 3), "{build}");
    }
}

#[test]
fn a_direct_retain_is_known_with_or_without_its_name() {
    for build in ["arm64-odd", "arm64-odd-stripped"] {
        let calls = named(&summaries(&built(build)), "retains_directly").calls.unwrap();
        assert_eq!(calls[Counted::Retain], 2, "{build}");
    }
}

#[test]
fn retains_and_casts_are_unknown_where_a_static_runtime_is_stripped() {
    let counts = |build| {
        let functions = summaries(&built(build));
        let calls = named(&functions, "twice(_:)").calls.unwrap();
        [Counted::Direct, Counted::Retain, Counted::Cast].map(|kind| calls.get(kind))
    };
    assert_eq!(counts("static-runtime"), [Ok(1), Ok(1), Ok(0)]);
    let unknown = Err(Uncounted::UnnamedRuntime);
    assert_eq!(counts("static-runtime-stripped"), [Ok(1), unknown, unknown]);
}

//! Casts, against what the source casts to.

use crate::App;
use crate::analysis::casts::{self, Summary};
use swiftscope_model::{Content, ListKind, OptionKey, SceneKey};

use super::{BUILDS, STRIPPED, built};
use crate::tests::support::{analyze, corpus, detail, fixture, link_to, open};

fn summaries(app: &App) -> Vec<Summary> {
    analyze(app, async |subject| casts::summaries(subject).await.collect())
}

#[test]
fn targets_are_those_of_the_source() {
    for build in BUILDS {
        let casts = summaries(&built(build));
        let only_cast = |function: &str| {
            let found: Vec<_> =
                casts.iter().filter(|cast| cast.function.as_deref() == Some(function)).collect();
            assert_eq!(found.len(), 1, "{function} in {build}");
            found[0]
        };
        for (function, target, protocols) in [
            ("toProtocol(_:)", Some("Code.Shape"), &["Code.Shape"][..]),
            ("toComposition(_:)", Some("Code.Named & Code.Shape"), &["Code.Named", "Code.Shape"]),
            ("typeToProtocol(_:)", Some("Code.Named"), &["Code.Named"]),
            ("jumpTable(_:_:)", Some("Code.Named"), &["Code.Named"]),
            ("toStruct(_:)", Some("Code.Square"), &[]),
            ("toImported(_:)", Some("Swift.Int"), &[]),
            ("toArray(_:)", Some("[Code.Square]"), &[]),
            ("toClass(_:)", Some("Code.Animal"), &[]),
            ("toParameter(_:_:)", None, &[]),
        ] {
            let cast = only_cast(function);
            assert_eq!((cast.target.as_deref(), cast.indirect), (target, false), "{function} in {build}");
            assert_eq!(cast.protocols, protocols, "{function} in {build}");
        }
        for (function, via) in [("describes(_:)", "String(describing:)"), ("prints(_:)", "print")] {
            let cast = only_cast(function);
            assert_eq!((cast.via.as_str(), cast.indirect), (via, true), "{function} in {build}");
        }
    }
}

#[test]
fn a_cast_helper_gives_all_its_protocols() {
    let casts = summaries(&built("helpers-Onone"));
    for (function, via, protocols) in [
        ("toBoth(_:)", "dynamic_cast_existential_2_conditional", &["Helpers.Left", "Helpers.Right"][..]),
        ("toSubclass(_:)", "dynamic_cast_existential_1_superclass_conditional", &["Helpers.Left"]),
    ] {
        let cast = casts.iter().find(|cast| cast.function.as_deref() == Some(function)).unwrap();
        assert_eq!(cast.via, via);
        assert_eq!(cast.protocols, protocols);
    }
}

#[test]
fn stripping_loses_no_runtime_call_and_no_target() {
    for build in STRIPPED {
        let casts = |name: &str| -> Vec<_> {
            // The compiler's own cast helper is known only by its name; the lookup inside it remains.
            let casts =
                summaries(&built(name)).into_iter().filter(|cast| !cast.via.starts_with("dynamic_cast_"));
            casts.map(|cast| (cast.address, cast.target)).collect()
        };
        assert_eq!(casts(build), casts(&format!("{build}-stripped")), "{build}");
    }
}

#[test]
fn a_cast_to_a_protocol_opens_its_lookup() {
    let app = built("arm64-O");
    let detail = detail(&app, &link_to(&app, ListKind::Casts, "as any Shape"));
    let Content::Table(table) = &detail.sections[0].content else { panic!("the target is no table") };
    let link = table.rows.last().unwrap()[1].link.as_ref().unwrap();
    assert_eq!(link.options[&OptionKey::Protocol], "Code.Shape");
    assert_eq!((link.item.kind, link.scene), (ListKind::Conformances, Some(SceneKey::Lookup)));
}

#[test]
fn most_real_casts_have_a_target() {
    for (id, percent) in [
        ("swiftlint-macos", 92),
        ("swiftlint-linux", 93),
        ("macros-stripped", 94),
        ("expo-core", 84),
        ("xcodegen", 89),
    ] {
        let direct: Vec<_> = summaries(&open(corpus(id))).into_iter().filter(|cast| !cast.indirect).collect();
        let known = direct.iter().filter(|cast| cast.target.is_some()).count();
        assert!(
            direct.len() > 100 && known * 100 >= direct.len() * percent,
            "{id}: {known} of {}",
            direct.len()
        );
    }
}

#[test]
fn a_cast_to_an_objc_protocol_looks_up_no_conformance() {
    let all = summaries(&open(fixture("advice/built/advice.dylib")));
    let protocols = |function: &str| {
        let cast = all.iter().find(|cast| cast.function.as_deref() == Some(function)).unwrap();
        assert!(cast.target.is_some(), "{function}");
        cast.protocols.clone()
    };
    assert_eq!(["pinger(_:)", "pingers(_:)", "isPonger(_:)"].map(protocols), [[""; 0]; 3]);
    assert_eq!(protocols("shape(_:)"), ["Advice.Shape"]);
}

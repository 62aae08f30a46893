//! Which images a bundle has, and in which order.

use swiftscope_model::{Arch, ImageRole, Os};

use super::make::*;
use crate::tests::support::{self, corpus};

fn app_files() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("Payload/Shop.app/Frameworks/Kit.framework/Versions/A/Kit", built("libKit.dylib")),
        // What a browser makes of a symbolic link.
        ("Payload/Shop.app/Frameworks/Kit.framework/Kit", built("libKit.dylib")),
        ("Payload/Shop.app/PlugIns/Widget.appex/Widget", built("client")),
        ("Payload/Shop.app/Watch/Wrist.app/Wrist", built("arm64-opcodes")),
        ("Payload/Shop.app/Shop", built("arm64-chained")),
        ("Payload/Shop.app/Info.plist", b"<plist/>".into()),
        ("Payload/Shop.app/PkgInfo", b"APPL????".into()),
        ("Payload/Shop.app/disguised.png", built("objc-only")),
        ("Payload/Shop.app/resources.zip", zipped(&[("tool", built("objc-only"))])),
        ("Payload/Shop.app/._Shop", built("objc-only")),
        ("Payload/__MACOSX/Shop.app/Shop", built("objc-only")),
    ]
}

#[test]
fn a_folder_an_ipa_and_a_zipped_ipa_have_the_same_images() {
    let ipa = zipped(&app_files());
    let drops = [
        app_files(),
        vec![("no-extension", ipa.clone())],
        vec![("build.zip", zipped(&[("out/Shop.ipa", ipa)]))],
    ];
    for drop in drops {
        let app = open(&drop);
        assert_eq!(image_names(&app), ["Shop", "Kit", "Widget", "Wrist"]);
        let roles: Vec<_> = app.binaries.iter().map(|binary| binary.origin.role).collect();
        assert_eq!(roles, [ImageRole::Main, ImageRole::Library, ImageRole::Extension, ImageRole::NestedApp]);
        assert_eq!(app.refused, []);
    }
}

#[test]
fn the_debug_dylib_comes_first() {
    let app =
        open(&[("Shop.app/Shop", built("objc-only")), ("Shop.app/Shop.debug.dylib", built("libKit.dylib"))]);
    assert_eq!(image_names(&app), ["Shop.debug.dylib", "Shop"]);
}

#[test]
fn an_executable_named_like_an_asset_is_found() {
    assert_eq!(image_names(&open(&[("Chart.js.framework/Chart.js", built("libKit.dylib"))])), ["Chart.js"]);
    assert_eq!(image_names(&open(&[("photo.png", built("client"))])), ["photo.png"]);
}

#[test]
fn files_dropped_together_keep_their_order_and_get_distinct_names() {
    let app = open(&[("b", built("client")), ("a", built("arm64-chained")), ("a", built("arm64-opcodes"))]);
    assert_eq!(image_names(&app), ["b", "a", "a (2)"]);
}

#[test]
fn arm64_wins_unless_another_slice_is_asked_for() {
    let universal = [("universal", built("universal"))];
    let app = open(&universal);
    assert_eq!(
        (app.binaries[0].image.arch, &*app.binaries[0].origin.arches),
        (Arch::Arm64, &[Arch::Arm64, Arch::X86_64][..])
    );
    assert_eq!(try_open(&universal, Some(Arch::X86_64)).unwrap().binaries[0].image.arch, Arch::X86_64);
    let missing = try_open(&universal, Some(Arch::Arm64e)).err().unwrap();
    assert!(missing.refused[0].message.contains("has no arm64e code, only arm64 and x86_64"));

    let packed = open(&[("universal.zip", zipped(&universal))]);
    assert_eq!(order_file(&packed).unwrap(), order_file(&app).unwrap());
}

#[test]
fn an_xcframework_opens_its_device_build() {
    let app = open(&[
        ("Kit.xcframework/a-simulator/Kit.framework/Kit", for_platform(built("libKit.dylib"), 7)),
        ("Kit.xcframework/b-macos/Kit.framework/Kit", built("libKit.dylib")),
        ("Kit.xcframework/c-ios/Kit.framework/Kit", for_platform(built("libKit.dylib"), 2)),
    ]);
    let platforms: Vec<_> = app
        .binaries
        .iter()
        .map(|binary| (binary.image.platform.os, binary.image.platform.simulator))
        .collect();
    assert_eq!(platforms, [(Os::Ios, false)]);
    assert!(app.refused[0].message.contains("is left out: it is the macOS"), "{:?}", app.refused);
}

#[test]
fn a_real_xcframework_takes_names_from_its_dsyms_without_complaint() {
    let binary = corpus("expo-core").canonicalize().unwrap();
    let app = support::open(binary.ancestors().nth(3).unwrap());
    let summary = app.summary();
    assert_eq!((image_names(&app), &summary.refused[..]), (vec!["ExpoModulesCore"], &[][..]));
    assert!(summary.images[0].path.contains("/ios-arm64/"));
    assert_eq!(summary.images[0].names_from.len(), 1);
}

#[test]
fn a_real_app_folder_lists_every_image() {
    let app = support::open(corpus("detox-runner-app"));
    let expected = [
        "DetoxXCUITestRunner-Runner",
        "Testing",
        "XCTAutomationSupport",
        "XCTest",
        "XCTestCore",
        "XCTestSupport",
        "XCUIAutomation",
        "XCUnit",
        "libXCTestSwiftSupport.dylib",
        "DetoxXCUITestRunner",
        "libswift_Concurrency.dylib",
    ];
    let mut found = image_names(&app);
    assert_eq!(found[0], expected[0]);
    found.sort_unstable();
    assert_eq!(found, std::collections::BTreeSet::from(expected).into_iter().collect::<Vec<_>>());
}

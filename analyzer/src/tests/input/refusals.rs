//! Each kind of unusable input has a message of its own.

use std::io::{Cursor, Write};

use swiftscope_model::Arch;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::make::*;
use crate::tests::support::corpus;

#[track_caller]
fn assert_refused(bytes: Vec<u8>, cause: &str) {
    let message = refusal(&[("Input", bytes)]);
    assert!(message.contains(cause), "{message}");
}

#[test]
fn what_is_no_linked_binary_is_named() {
    assert_refused(Vec::new(), "Input is empty");
    assert_refused(b"hello\n".into(), "is text, not a binary");
    assert_refused(b"\xca\xfe\xba\xbe\0\0\0\x41".into(), "is a Java class");
    assert_refused(b"\x1f\x8b\x08".into(), "is a gzip archive");
    assert_refused(b"# ours\n[growth]\nmax_frame_bytes = 1\n".into(), "is a budget");
    assert_refused(b"\xff\xfe{\0".into(), "is text in UTF-16");
    assert_refused(built("object.o"), "is an object file");
    assert_refused(built("archive.a"), "is a static archive");
    assert_refused(built("arm64-chained.map"), "is a link map: it has names, but not the code");
    assert_refused(zipped(&[("notes/a.txt", b"a".into())]), "holds no Mach-O or ELF binary");
}

#[test]
fn the_corpus_refusals_are_clear() {
    for (id, cause) in [
        ("ocmock-archive", "is a static archive"),
        ("wallpaper-swift4", "Swift 4"),
        ("expo-core-dsym", "is a dSYM"),
    ] {
        assert_refused(std::fs::read(corpus(id)).unwrap(), cause);
    }
}

#[test]
fn only_a_drop_of_names_alone_is_offered_to_the_open_app() {
    assert!(try_open(&[("App", built(DSYM))], None).err().unwrap().only_names);
    assert!(!try_open(&[("App", built("object.o"))], None).err().unwrap().only_names);
}

#[test]
fn thirty_two_bit_code_is_named() {
    let (mut macho, mut elf) = (built("client"), built("elf-x86_64"));
    (macho[0], elf[4]) = (0xce, 1);
    assert_refused(macho, "is 32-bit code");
    assert_refused(elf, "is 32-bit code");
}

#[test]
fn a_file_cut_anywhere_is_truncated() {
    for name in ["arm64-chained", "arm64-opcodes", "elf-x86_64"] {
        let whole = built(name);
        for length in [8, 100, 5000, whole.len() / 2, whole.len() - 1] {
            assert_refused(whole[..length].into(), "is truncated");
        }
    }
    let universal = built("universal");
    assert_refused(universal[..universal.len() - 1].into(), "is truncated");
    assert_refused(universal[..20].into(), "is truncated");
}

#[test]
fn a_cut_or_corrupted_zip_is_named() {
    let mut zip = zipped(&[("App.app/App", built("arm64-chained"))]);
    assert_refused(zip[..zip.len() / 2].into(), "is a truncated or damaged zip");
    let checksum = memchr::memmem::rfind(&zip, b"PK\x01\x02").unwrap() + 16;
    zip[checksum] ^= 1;
    assert_refused(zip, "the checksum is wrong");
}

#[test]
fn encryption_counts_only_where_it_covers_the_metadata() {
    let with = |offset, size, cryptid| encrypted(built("arm64-chained"), offset, size, cryptid);
    assert_refused(with(0x1000, 0x3000, 1), "is encrypted by the App Store");
    for readable in [with(0x1000, 0x3000, 0), with(0x1000, 0x100, 1)] {
        assert!(order_file(&open(&[("App", readable)])).unwrap().named > 0);
    }
}

#[test]
fn an_encrypted_executable_leaves_its_frameworks_open() {
    let app = open(&[
        ("App.app/App", encrypted(built("arm64-chained"), 0x1000, 0x3000, 1)),
        ("App.app/Frameworks/Kit.framework/Kit", built("libKit.dylib")),
    ]);
    assert_eq!(image_names(&app), ["Kit"]);
    assert!(app.refused[0].message.starts_with("App is encrypted"));
}

#[test]
fn a_binary_without_swift_opens() {
    let image = open(&[("tool", built("objc-only"))]).summary().images.remove(0);
    assert_eq!((image.has_swift, image.conformances), (false, 0));
}

#[test]
fn a_wrong_checksum_is_found_however_the_entry_is_packed() {
    for method in [CompressionMethod::Stored, CompressionMethod::Deflated] {
        // The first of the universal file's two slices ends before the entry does.
        for (name, arch) in [("arm64-chained", None), ("universal", Some(Arch::X86_64))] {
            let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
            zip.start_file("App", SimpleFileOptions::default().compression_method(method)).unwrap();
            zip.write_all(&built(name)).unwrap();
            let mut zip = zip.finish().unwrap().into_inner();
            assert!(try_open(&[("a.zip", zip.clone())], arch).is_ok());
            let checksum = memchr::memmem::rfind(&zip, b"PK\x01\x02").unwrap() + 16;
            zip[checksum] ^= 1;
            let failure = try_open(&[("a.zip", zip)], arch).err().unwrap();
            assert!(failure.refused[0].message.contains("the checksum is wrong"), "{failure:?}");
        }
    }
}

#[test]
fn what_stands_in_for_a_binary_in_a_bundle_is_named() {
    let pointer = b"version https://git-lfs.github.com/spec/v1\n".to_vec();
    let kit = ("A.app/Frameworks/Kit.framework/Kit", built("libKit.dylib"));
    let main = ("A.app/A", built("arm64-chained"));
    for (files, cause) in [
        (vec![("A.app/A", pointer.clone())], "A is a Git LFS pointer"),
        (vec![("A.app/Contents/MacOS/A", vec![0; 100])], "A is data of an unknown kind"),
        (vec![("A.app/Renamed", pointer.clone())], "A.app holds no executable"),
        (vec![], "A.app holds no executable"),
        (vec![main.clone(), ("A.app/PlugIns/W.appex/PkgInfo", vec![1])], "W.appex holds no executable"),
        (vec![main.clone(), ("A.app/Frameworks/libB.dylib", pointer.clone())], "libB.dylib is a Git LFS"),
    ] {
        let refused = open(&[files, vec![kit.clone()]].concat()).refused;
        assert!(
            matches!(&refused[..], [one] if one.lacks_image && one.message.starts_with(cause)),
            "{refused:?}"
        );
    }
    assert_eq!(
        open(&[main, ("A.app/Fonts.bundle/Fonts", pointer.clone()), ("A.app/level", pointer)]).refused,
        []
    );
}

#[test]
fn a_stray_file_beside_an_app_leaves_out_no_image() {
    let (budget, pointer) = ("max_conformances = 1", "version https://git-lfs.github.com/spec/v1");
    for (name, text, lacks_image) in [
        ("LICENSE", "Do as you like.", false),
        ("budget.toml", budget, false),
        ("notes.txt", "", false),
        ("Helper", "", true),
        ("Other.ipa", pointer, true),
        ("libKit.dylib", "Not found", true),
    ] {
        let refused = open(&[("A.app/A", built("arm64-chained")), (name, text.into())]).refused;
        assert_eq!(refused.iter().map(|it| it.lacks_image).collect::<Vec<_>>(), [lacks_image], "{name}");
    }
}

#[test]
fn a_link_out_of_a_zipped_bundle_is_named() {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("Payload/A.app/A", SimpleFileOptions::default()).unwrap();
    zip.write_all(&built("arm64-chained")).unwrap();
    for (link, target) in [("In", "../A"), ("Up.framework", "../../K.framework"), ("Far.framework", "/K")] {
        zip.add_symlink(format!("Payload/A.app/Frameworks/{link}"), target, SimpleFileOptions::default())
            .unwrap();
    }
    let refused = open(&[("A.ipa", zip.finish().unwrap().into_inner())]).refused;
    assert_eq!(
        refused.iter().map(|it| it.file_name()).collect::<Vec<_>>(),
        ["Up.framework", "Far.framework"]
    );
    assert!(refused[0].message.contains("is a symbolic link to something outside"));
}

#[test]
fn a_static_xcframework_is_refused_once() {
    let paths = ["ios", "macos", "tvos"].map(|platform| format!("K.xcframework/{platform}/K.framework/K"));
    assert!(refusal(&paths.each_ref().map(|path| (&**path, built("archive.a")))).contains("static archive"));
}

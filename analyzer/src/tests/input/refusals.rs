//! Each kind of unusable input has a message of its own.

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

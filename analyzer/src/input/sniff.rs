//! Recognises a file by its first bytes.

use swiftscope_model::DocumentKind;

use super::Rejection;
use super::profile::{ProfileError, format_of};
use super::rejection::TEXT;

/// How many bytes [`sniff`] wants. A link map may start with a few comments.
pub(super) const HEAD_SIZE: u64 = 4096;

pub(super) enum Content {
    Binary,
    Zip,
    LinkMap,
    /// Of no use, for that reason.
    Other(Rejection),
}

pub(super) fn sniff(head: &[u8]) -> Content {
    let other = |what| Content::Other(Rejection::NotABinary(what));
    let archive = |what| Content::Other(Rejection::OtherArchive(what));
    match head {
        [] => Content::Other(Rejection::Empty),
        [0xcf | 0xce, 0xfa, 0xed, 0xfe, ..]
        | [0xfe, 0xed, 0xfa, 0xcf | 0xce, ..]
        | [0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, 1..45, ..]
        | [0x7f, b'E', b'L', b'F', ..] => Content::Binary,
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Content::Zip,
        _ if head.starts_with(b"!<arch>\n") || head.starts_with(b"!<thin>\n") => {
            Content::Other(Rejection::StaticArchive)
        }
        [0x1f, 0x8b, ..] => archive("a gzip archive"),
        [b'B', b'Z', b'h', ..] | [0xfd, b'7', b'z', ..] | [b'7', b'z', 0xbc, ..] => {
            archive("a compressed archive")
        }
        [b'x', b'a', b'r', b'!', ..] => archive("an installer package"),
        _ if head.get(257..262) == Some(b"ustar") => archive("a tar archive"),
        [0xca, 0xfe, 0xba, 0xbe, ..] => other("a Java class"),
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => other("LLVM bitcode"),
        [0, b'a', b's', b'm', ..] => other("a WebAssembly module"),
        [b'M', b'Z', ..] => other("a Windows program"),
        [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] => other("a picture"),
        [b'%', b'P', b'D', b'F', ..] => other("a PDF"),
        [b'#', b'!', ..] => other("a script"),
        [0xff, 0xfe, _, 0, ..] | [0xfe, 0xff, 0, ..] => Content::Other(Rejection::Utf16),
        _ if head.starts_with(b"{\"schema\":") => Content::Other(Rejection::SavedReport),
        _ if head.starts_with(b"version https://git-lfs") => other("a Git LFS pointer"),
        _ if super::link_map::is_link_map(head) => Content::LinkMap,
        _ if super::crash_report::has_header(head) => Content::Other(Rejection::CrashReport),
        _ if is_budget(head) => Content::Other(Rejection::Budget),
        _ if head.starts_with(b"PERFILE") => Content::Other(Rejection::Recording(ProfileError::PerfData)),
        _ if format_of(head).is_some() => Content::Other(Rejection::Profile),
        _ if !head.contains(&0) => other(TEXT),
        _ => other("data of an unknown kind"),
    }
}

fn is_budget(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(head);
    let keys =
        text.trim_start_matches('\u{feff}').lines().filter_map(|line| Some(line.split_once('=')?.0.trim()));
    keys.filter_map(|key| key.rsplit('.').next()?.strip_prefix("max_")).any(|key| {
        key.contains("conformances") || ["_bytes", "_pages", "_types"].iter().any(|end| key.ends_with(end))
    })
}

/// What a file that holds no build is for, if the page keeps such files.
pub(super) fn document_kind(name: &str, head: &[u8]) -> Option<DocumentKind> {
    let Content::Other(rejection) = sniff(head) else { return None };
    let text = String::from_utf8_lossy(head);
    let text = text.trim_start_matches('\u{feff}').trim_start();
    // Console's translation puts the header past the head, and a report that is not read deserves its reason.
    let is_named_crash = [".ips", ".crash"].iter().any(|extension| name.ends_with(extension));
    if matches!(rejection, Rejection::CrashReport) || is_named_crash || text.contains("Translated Report") {
        return Some(DocumentKind::CrashReport);
    }
    if text.starts_with('{') {
        return text.contains("\"swiftscope-running-order\"").then_some(DocumentKind::RunningOrder);
    }
    // Any word can be the name of a C function in an ELF, so a list of words is not enough.
    let is_mangled = |line: &str| line.rsplit(':').next().is_some_and(|it| it.starts_with(['_', '$']));
    let is_telling = name.to_lowercase().contains("order") || text.lines().any(is_mangled);
    (is_telling && super::ensure_order_file(text).is_ok()).then_some(DocumentKind::OrderFile)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_is_known_by_what_it_holds() {
        let order_files = [
            ("launch.txt", "\u{feff}# hot\r\n_main\r\narm64:My App.o:_$s3App1fyyF\r\n-[View set:to:]\r\n"),
            ("order.txt", "main\nstart"),
            ("App.order", "# nothing yet\n"),
            ("cut", &"My App.o:_start\n_x\n".repeat(300)[..HEAD_SIZE as usize]),
        ];
        for (name, text) in order_files {
            assert_eq!(document_kind(name, text.as_bytes()), Some(DocumentKind::OrderFile), "{name}");
        }
        let talk = br#"{ "format": "swiftscope-running-order", "version": 1"#;
        assert_eq!(document_kind("talk", talk), Some(DocumentKind::RunningOrder));
        for (name, head) in
            [("a.txt", r#"{"bug_type":"309"}"#), ("a.txt", "---\nTranslated Report"), ("a.ips", "")]
        {
            assert_eq!(document_kind(name, head.as_bytes()), Some(DocumentKind::CrashReport), "{head}");
        }

        let others: [(_, &[u8]); 5] = [
            ("order.txt", b"Remember the milk.\n"),
            ("words", b"milk\neggs\n"),
            ("report.order", br#"{"schema":1"#),
            ("binary.order", b"\x7fELF"),
            ("void", b""),
        ];
        for (name, head) in others {
            assert_eq!(document_kind(name, head), None, "{name}");
        }
    }
}

//! Recognises a file by its first bytes.

use super::Rejection;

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
        _ if head.starts_with(b"{\"schema\":") => Content::Other(Rejection::SavedReport),
        _ if head.starts_with(b"version https://git-lfs") => other("a Git LFS pointer"),
        _ if super::link_map::is_link_map(head) => Content::LinkMap,
        _ if !head.contains(&0) => other("text"),
        _ => other("data of an unknown kind"),
    }
}

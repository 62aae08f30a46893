//! Why a file cannot be used. Each message says what the file is, and what to drop instead.

use rustc_hash::FxHashSet;
use swiftscope_model::{OpenFailure, Refusal, format};

use super::profile::ProfileError;
use super::{bundle, limits};
use crate::image::ImageError;

const WHAT_TO_DROP: &str =
    "Drop an .ipa, .app, .framework, .xcframework, .xcarchive, or a Mach-O or ELF binary";

/// What a file of any words is called.
pub(super) const TEXT: &str = "text";

/// Each text follows the file's name.
#[derive(Debug, thiserror::Error)]
pub(super) enum Rejection {
    #[error("is empty (0 bytes). Build or copy it again")]
    Empty,
    #[error("is {0}, not a binary. {WHAT_TO_DROP}")]
    NotABinary(&'static str),
    #[error("is {0}, which cannot be opened here. Unpack it, and drop the app or binary inside")]
    OtherArchive(&'static str),
    #[error(
        "is a saved report, which holds findings and figures but no binary. Drop it alone on the page, \
         or give it to `report`, `diff` or `check`"
    )]
    SavedReport,
    #[error("is a crash report. Drop it by itself on its open app, or give both to `swiftscope crash`")]
    CrashReport,
    #[error("is a profile. Drop it with or after its app, or give it to `--profile`")]
    Profile,
    #[error(transparent)]
    Recording(ProfileError),
    #[error("is a budget. The command holds an app against it: `swiftscope check APP --budget FILE`")]
    Budget,
    #[error(
        "is text in UTF-16. If it is a saved report, a link map, an order file or a profile, save it as UTF-8"
    )]
    Utf16,
    #[error(
        "is a static archive, whose object files have no addresses or pages until they are linked. \
         Drop the app or dynamic framework that links it"
    )]
    StaticArchive,
    #[error(transparent)]
    Image(#[from] ImageError),
    #[error(
        "is encrypted by the App Store (cryptid is not 0), and that covers its metadata. \
         Drop the .xcarchive, or an .ipa exported from Xcode"
    )]
    Encrypted,
    #[error(
        "was built with Swift 4 or earlier, before the stable ABI, and its metadata has another format. \
         Drop a build made with Swift 5 or later"
    )]
    OldSwift,
    #[error("has no {wanted} code, only {has}. Choose that architecture, or drop another build")]
    NoSuchArch { wanted: &'static str, has: String },
    #[error("is left out: it is the {0} build of a library that is open. Drop its folder alone to open it")]
    OtherVariant(String),
    #[error(
        "is {0}: it has names, but not the code and metadata. Drop it with or after the app that it belongs to"
    )]
    Alone(&'static str),
    #[error("{}", mismatch(kind, uuids, image, expected.as_deref()))]
    Mismatch { kind: &'static str, uuids: Vec<String>, image: String, expected: Option<String> },
    #[error("is a truncated or damaged zip ({0}). Download or export it again")]
    DamagedZip(String),
    #[error("is in a zip that {0}. Unpack the zip, and drop the folder")]
    UnsupportedZip(&'static str),
    #[error("cannot be read: {0}. Drop it again, or a fresh copy")]
    Unreadable(#[from] crate::Error),
    #[error("holds no Mach-O or ELF binary. {WHAT_TO_DROP}")]
    NoBinaries,
    #[error("holds no dSYM, link map or unstripped build. Drop one from the same build as the app")]
    NoNames,
    #[error("holds no executable. Build or copy it again")]
    NoExecutable,
    #[error("is a symbolic link to something outside the bundle. Put a copy of its target in its place")]
    LinkOut,
    #[error(
        "is missing. It holds the code of {0}, which is only the stub of a debug build. Drop the whole app"
    )]
    NoDebugDylib(String),
    #[error("is larger than the limit of {} for {}", format::bytes(*.0), .1)]
    TooLarge(u64, &'static str),
    #[error(
        "unpacks past the limit of {}. Unpack the zip, and drop the folder",
        format::bytes(limits::UNPACKED_BYTES)
    )]
    UnpacksTooLarge,
    #[error("unpacks to over {} times its size, as a zip bomb does and no binary", limits::COMPRESSION_RATIO)]
    Bomb,
    #[error("lists more bytes than it holds: it is damaged, or a zip bomb. Download or export it again")]
    Overlapping,
    #[error("goes past the limit of {} {} in one drop. Drop the app alone", format::count(*.0 as u64), .1)]
    TooMany(usize, &'static str),
    #[error(
        "lies past the limit of {} archives within each other. Unpack the outer ones",
        limits::ARCHIVE_DEPTH
    )]
    NestedTooDeep,
}

impl Rejection {
    /// Whether the app may be short of an image without that file.
    fn lacks_image(&self, path: &str) -> bool {
        match self {
            Self::Alone(_) | Self::Mismatch { .. } | Self::Profile | Self::Recording(_) => false,
            Self::SavedReport | Self::CrashReport | Self::Budget | Self::Utf16 | Self::NotABinary(TEXT) => {
                bundle::promises_code(path)
            }
            Self::Empty | Self::NotABinary(_) => !bundle::is_named_as_document(path),
            _ => true,
        }
    }
}

fn mismatch(kind: &str, uuids: &[String], image: &str, expected: Option<&str>) -> String {
    let evidence = match expected {
        Some(expected) if !uuids.is_empty() => {
            format!("its UUID is {}, and {image} has {expected}", uuids.join(" or "))
        }
        _ => format!("its addresses are not those of {image}"),
    };
    format!("is {kind} that does not match the app: {evidence}. Drop the one from the same build")
}

/// The refusals of one drop.
#[derive(Default)]
pub(super) struct Rejections {
    all: Vec<Refusal>,
    /// An .xcframework has each file once for every platform.
    said_of_xcframework: FxHashSet<(String, String)>,
}

impl Rejections {
    pub(super) fn add(&mut self, path: &str, rejection: Rejection) {
        // A newline in a name would pass for the start of another message.
        let message = format::printable(&format!("{} {rejection}.", bundle::file_name(path)));
        let lacks_image = rejection.lacks_image(path);
        if bundle::xcframework(path)
            .is_none_or(|root| self.said_of_xcframework.insert((root.into(), message.clone())))
        {
            self.all.push(Refusal { path: path.into(), message, lacks_image });
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|refusal| refusal.path.as_str())
    }

    /// Whether a file of the same name is refused already, which explains why its dSYM matches nothing.
    pub(super) fn covers(&self, path: &str) -> bool {
        self.all.iter().any(|refusal| refusal.file_name() == bundle::file_name(path))
    }

    pub(super) fn into_refusals(self) -> Vec<Refusal> {
        self.all
    }

    /// A failure always names a cause: `fallback`, if no single file gave one.
    pub(super) fn into_failure(
        mut self,
        roots: &[String],
        fallback: Rejection,
        only_names: bool,
    ) -> OpenFailure {
        if self.is_empty() {
            self.add(&if roots.is_empty() { "The drop".into() } else { roots.join(", ") }, fallback);
        }
        OpenFailure { refused: self.all, only_names }
    }
}

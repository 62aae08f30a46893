//! What was opened.

use serde::{Deserialize, Serialize};

use crate::format;

/// The position of an image in [`AppSummary::images`].
pub type ImageId = usize;

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Arch {
    /// 64-bit Arm, which ELF calls aarch64.
    Arm64,
    /// 64-bit Arm with pointer authentication.
    Arm64e,
    /// 64-bit Intel.
    #[serde(rename = "x86_64")]
    X86_64,
}

impl Arch {
    /// Every architecture, the preferred one first.
    pub const ALL: [Self; 3] = [Self::Arm64, Self::Arm64e, Self::X86_64];

    /// The name that Apple's tools use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Arm64 => "arm64",
            Self::Arm64e => "arm64e",
            Self::X86_64 => "x86_64",
        }
    }

    /// Whether the instructions are Arm's.
    pub fn is_arm(self) -> bool {
        self != Self::X86_64
    }
}

/// An operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Os {
    Ios,
    Macos,
    Tvos,
    Watchos,
    Visionos,
    Catalyst,
    /// Any ELF platform.
    Linux,
    /// A Mach-O that names no platform, or one that is not listed here.
    Unknown,
}

/// Where an image runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Platform {
    /// The operating system.
    pub os: Os,
    /// Whether it is built for that system's simulator.
    pub simulator: bool,
    /// The oldest version that it runs on, as (major, minor).
    pub minimum: Option<(u16, u8)>,
}

impl std::fmt::Display for Platform {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self.os {
            Os::Ios => "iOS",
            Os::Macos => "macOS",
            Os::Tvos => "tvOS",
            Os::Watchos => "watchOS",
            Os::Visionos => "visionOS",
            Os::Catalyst => "Mac Catalyst",
            Os::Linux => "Linux",
            Os::Unknown => "unknown platform",
        })?;
        if let Some((major, minor)) = self.minimum {
            write!(f, " {major}.{minor}+")?;
        }
        f.write_str(if self.simulator { " simulator" } else { "" })
    }
}

/// What an image is to its app, in the order in which images are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImageRole {
    /// The library that holds the code of an Xcode 16 debug build.
    DebugDylib,
    /// The main executable.
    Main,
    /// A framework or other library.
    Library,
    /// An app extension or plug-in, which runs in a process of its own.
    Extension,
    /// The executable of an app inside the app, or a helper tool.
    NestedApp,
}

/// One linked binary.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageSummary {
    /// Its file name, made unique within the app.
    pub name: String,
    /// Where it was found among the dropped files.
    pub path: String,
    /// What it is to the app.
    pub role: ImageRole,
    /// The slice that is open.
    pub arch: Arch,
    /// Every slice that could be opened.
    pub arches: Vec<Arch>,
    /// Where it runs.
    pub platform: Platform,
    /// Its Mach-O UUID or ELF build ID.
    pub uuid: Option<String>,
    /// The size of the slice.
    pub bytes: u64,
    /// Whether it holds any Swift metadata.
    pub has_swift: bool,
    /// The number of non-null conformance records.
    pub conformances: u64,
    /// The dSYMs, link maps and unstripped builds that supply its names.
    pub names_from: Vec<String>,
}

/// Images that run together: an executable with its libraries, or libraries that were dropped without one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    /// The name of its executable, or else of its first library.
    pub name: String,
    /// What that image is to the app.
    pub role: ImageRole,
    /// Its own code first, then its libraries. Never empty. A framework that an extension links too is in both.
    pub images: Vec<ImageId>,
}

impl Process {
    /// The groups as far as roles tell, where the load commands are not at hand: each executable has its own,
    /// and a library goes with the first image of its platform.
    pub fn by_roles(images: &[ImageSummary]) -> Vec<Self> {
        let mut processes: Vec<Self> = Vec::new();
        for (id, image) in images.iter().enumerate() {
            let joins = |process: &&mut Self| {
                images[process.images[0]].platform.os == image.platform.os
                    && match image.role {
                        ImageRole::Library | ImageRole::DebugDylib => true,
                        ImageRole::Main => process.role == ImageRole::DebugDylib,
                        ImageRole::Extension | ImageRole::NestedApp => false,
                    }
            };
            match processes.iter_mut().find(joins) {
                Some(process) if image.role == ImageRole::Main => {
                    process.images.push(id);
                    (process.name, process.role) = (image.name.clone(), image.role);
                }
                Some(process) => process.images.push(id),
                None => processes.push(Self { name: image.name.clone(), role: image.role, images: vec![id] }),
            }
        }
        processes
    }
}

/// A dropped file, or a file in a bundle, that could not be used.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    /// Where it was found.
    pub path: String,
    /// What it is, and what to drop instead.
    pub message: String,
    /// Whether the app is short of an image for it, and not just of names.
    pub lacks_image: bool,
}

impl Refusal {
    /// The file's own name.
    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Its message as a sentence in which backticks mark code, as they do the file's name.
    pub fn prose(&self) -> String {
        let name = format::printable(self.file_name());
        match self.message.strip_prefix(&name) {
            Some(rest) => format!("{}{}", format::code(&name), rest.replace('`', "'")),
            None => format::code(&self.message),
        }
    }
}

/// Everything that one drop opened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AppSummary {
    /// The name of what was dropped.
    pub name: String,
    /// Its images, the main one first. Never empty.
    pub images: Vec<ImageSummary>,
    /// The groups of images that run together. The first holds the main image, and each image is in one or more.
    pub processes: Vec<Process>,
    /// What could not be used.
    pub refused: Vec<Refusal>,
    /// Whether it is a binary, or only a saved report of one.
    pub contents: Contents,
}

/// How much of an app is at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Contents {
    /// The app itself.
    Binary,
    /// A saved report: findings, heatmaps, and the names and sizes that comparisons need.
    Report,
    /// A saved report of findings and heatmaps alone.
    TrimmedReport,
}

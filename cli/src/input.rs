//! The arguments that say what to analyse.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use swiftscope_model::Arch;

/// What every command that reads an app takes.
#[derive(clap::Args)]
pub struct Input {
    /// A Mach-O, ELF or .ipa, or an .app, .framework, .xcframework or .xcarchive, zipped or not
    pub path: PathBuf,
    #[command(flatten)]
    pub options: InputOptions,
}

/// How to read an app.
#[derive(clap::Args)]
pub struct InputOptions {
    /// Only the image with this name
    #[arg(long, value_name = "NAME")]
    pub image: Option<String>,
    /// The slice to read [default: arm64 if there is one, and a device's build before a simulator's]
    #[arg(long, value_parser = arch_parser())]
    pub arch: Option<Arch>,
    /// Take names from a dSYM, link map or unstripped build of the same link
    #[arg(long, value_name = "DSYM|MAP|BINARY")]
    pub symbols: Vec<PathBuf>,
}

fn arch_parser() -> impl TypedValueParser<Value = Arch> {
    PossibleValuesParser::new(Arch::ALL.map(Arch::name))
        .try_map(|name| Arch::ALL.into_iter().find(|arch| arch.name() == name).ok_or("no such architecture"))
}

//! One module for each subcommand.

mod casts;
mod closures;
mod conformances;
mod demangle;
mod functions;
mod order_file;
mod scene;

use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// The pages that a conformance scan touches, before and after ordering
    Conformances(conformances::Args),
    /// Write the order file that packs an image's conformances
    OrderFile(order_file::Args),
    /// Functions, ranked by their stack frames or their call sites
    Functions(functions::Args),
    /// The sites that cast, and the types that they cast to
    Casts(casts::Args),
    /// Demangle Swift symbols, given as arguments or found in standard input
    Demangle(demangle::Args),
    /// The sites that allocate closure contexts and boxes, and what each captures
    Closures(closures::Args),
    /// One row of a list in detail, or one of its animations, as JSON
    Scene(scene::Args),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Conformances(args) => conformances::run(&args)?,
            Self::OrderFile(args) => order_file::run(&args)?,
            Self::Functions(args) => functions::run(&args)?,
            Self::Casts(args) => casts::run(&args)?,
            Self::Demangle(args) => demangle::run(&args)?,
            Self::Closures(args) => closures::run(&args)?,
            Self::Scene(args) => scene::run(&args)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

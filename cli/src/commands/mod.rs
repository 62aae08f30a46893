//! One module for each subcommand.

mod conformances;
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
    /// One row of a list in detail, or one of its animations, as JSON
    Scene(scene::Args),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Conformances(args) => conformances::run(&args)?,
            Self::OrderFile(args) => order_file::run(&args)?,
            Self::Scene(args) => scene::run(&args)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

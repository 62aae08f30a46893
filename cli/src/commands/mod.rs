//! One module for each subcommand.

mod scene;

use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// One row of a list in detail, or one of its animations, as JSON
    Scene(scene::Args),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Scene(args) => scene::run(&args)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

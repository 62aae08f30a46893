//! `swiftscope completions`: a script that teaches a shell the commands and options.

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;

use crate::{Cli, output};

const EXAMPLES: &str = "\
Examples:
  swiftscope completions zsh > \"${fpath[1]}/_swiftscope\"
  swiftscope completions bash > ~/.local/share/bash-completion/completions/swiftscope
  swiftscope completions fish > ~/.config/fish/completions/swiftscope.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell to write for
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Result<()> {
    // The generator panics if a write fails, so it is kept away from pipes.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), env!("CARGO_BIN_NAME"), &mut script);
    let mut out = output::stdout();
    out.write_all(&script)?;
    Ok(out.flush()?)
}

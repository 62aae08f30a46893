//! The `swiftscope` command: the page's queries, for terminals and CI.

mod app;
mod commands;
mod files;
mod input;
mod mapped;
mod output;
mod profile;
mod progress;
mod reports;
mod table;

use std::process::ExitCode;

use clap::Parser;

/// Unusable input or usage. Clap exits with the same code.
const UNUSABLE: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  swiftscope report App.xcarchive
  swiftscope conformances App.ipa
  swiftscope order-file App.xcarchive -o conformances.order
  swiftscope types App.app --image Checkout --filter Cart
  swiftscope functions App --symbols App.dSYM --json
  swiftscope report App.xcarchive --json > baseline.json
  swiftscope diff baseline.json App.xcarchive --markdown
  swiftscope check App.xcarchive --budget budget.toml --baseline baseline.json

Exit codes: 0 done, 1 over budget, 2 unusable input or usage, or a limit that could not be applied.";

#[derive(Parser)]
#[command(version, about, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    #[cfg(unix)]
    mapped::explain_bus_errors();
    match Cli::parse().command.run() {
        Ok(code) => code,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::warn(&format!("{error:#}"));
            ExitCode::from(UNUSABLE)
        }
    }
}

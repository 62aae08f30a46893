//! One module for each subcommand.

mod calls;
mod check;
mod completions;
mod conformances;
mod crash;
mod demangle;
mod diff;
mod launch;
mod list;
mod order_file;
mod report;
mod run;
mod scene;
mod stack;

use std::process::ExitCode;

use anyhow::Result;
use swiftscope_model::ListKind;

#[derive(clap::Subcommand)]
pub enum Command {
    /// What is most worth doing; with --json, a saved report to compare later builds with
    Report(report::Args),
    /// What was added, removed or grew between two builds, and whether the linker obeyed an order file
    Diff(diff::Args),
    /// Hold an app against a budget, and exit 1 if it is over, or 2 if a limit cannot be applied
    Check(check::Args),
    /// The frames of a crash report's crashed thread, and whether they used up its stack
    Crash(crash::Args),
    /// The images that load before main, the pages that their fixups dirty, and the code that runs early
    Launch(launch::Args),
    /// The pages that a conformance scan touches, before and after ordering
    Conformances(conformances::Args),
    /// Write the order file that packs an image's conformances
    OrderFile(order_file::Args),
    /// The size, padding and retains of each type, and whether an existential boxes it
    Types(list::Args),
    /// Functions, ranked by their stack frames, their call sites or a profile's samples
    Functions(list::ProfiledArgs),
    /// Who calls a function, and what each of its calls may reach
    Calls(calls::Args),
    /// Recursion, and the deepest chains of calls
    Stack(stack::Args),
    /// Run an arm64 program, or one of its functions, in an interpreter
    Run(run::Args),
    /// The sites that cast, and the types that they cast to
    Casts(list::Args),
    /// Demangle Swift symbols, given as arguments or found in standard input
    Demangle(demangle::Args),
    /// The sites that allocate closure contexts and boxes, and what each captures
    Closures(list::Args),
    /// Vtables, witness tables and Objective-C classes, by size
    Dispatch(list::Args),
    /// One row of a list in detail, or one of its animations, as JSON
    Scene(scene::Args),
    /// Print a script that completes commands and options in a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Report(args) => report::run(&args)?,
            Self::Diff(args) => diff::run(&args)?,
            Self::Check(args) => return check::run(&args),
            Self::Crash(args) => crash::run(&args)?,
            Self::Completions(args) => completions::run(&args)?,
            Self::Conformances(args) => conformances::run(&args)?,
            Self::Launch(args) => launch::run(&args)?,
            Self::OrderFile(args) => order_file::run(&args)?,
            Self::Functions(args) => list::run_with_profile(&args, ListKind::Functions)?,
            Self::Calls(args) => calls::run(&args)?,
            Self::Stack(args) => stack::run(&args)?,
            Self::Run(args) => run::run(&args)?,
            Self::Casts(args) => list::run(&args, ListKind::Casts)?,
            Self::Demangle(args) => demangle::run(&args)?,
            Self::Closures(args) => list::run(&args, ListKind::Closures)?,
            Self::Types(args) => list::run(&args, ListKind::Types)?,
            Self::Dispatch(args) => list::run(&args, ListKind::Dispatch)?,
            Self::Scene(args) => scene::run(&args)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

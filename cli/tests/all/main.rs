//! The command as users run it, as one executable.

mod calls;
#[cfg(unix)]
mod check;
mod closures;
mod code_order;
mod conformances;
mod crash;
mod demangle;
mod dispatch;
#[cfg(unix)]
mod files;
#[cfg(target_os = "linux")]
mod launch;
mod limits;
mod profile;
mod reports;
mod run;
mod support;
mod types;

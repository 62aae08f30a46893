//! Standard output, standard error and files.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
pub use swiftscope_model::format::printable;

/// Buffered standard output. Flush it, so that a failed write is seen.
pub fn stdout() -> impl Write {
    BufWriter::with_capacity(64 << 10, io::stdout().lock())
}

/// Prints a message on standard error.
pub fn warn(message: &str) {
    for line in message.lines() {
        // There is nowhere left to report a failure to.
        let _ = writeln!(io::stderr(), "swiftscope: {}", printable(line));
    }
}

/// Whether the reader went away, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Prints a value as one line of JSON.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    let mut out = stdout();
    serde_json::to_writer(&mut out, value).map_err(io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// Replaces a file in one step, so that a failure leaves the old one whole.
pub fn write_file(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let existing = path.metadata().ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return std::fs::write(path, contents);
        }
        // Through a symbolic link, not over it.
        let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
        let mut file = tempfile::Builder::new()
            .make_in(path.parent().unwrap_or(&path), |path| std::fs::File::create_new(path))?;
        file.write_all(contents)?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

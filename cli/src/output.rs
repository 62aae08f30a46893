//! Standard output, standard error and files.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
pub use swiftscope_model::format::printable;
use swiftscope_model::{SourceLine, format};

/// Buffered standard output. Flush it, so that a failed write is seen.
pub fn stdout() -> impl Write {
    BufWriter::with_capacity(64 << 10, io::stdout().lock())
}

/// Prints a message on one line of standard error.
pub fn warn(message: &str) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "swiftscope: {}", printable(message));
}

/// Prints an `error` or a `warning` on standard error, in the form that GitHub Actions, or else Xcode, shows at that line.
pub fn annotate(level: &str, SourceLine { file, line }: &SourceLine, message: &str) {
    let annotation = match std::env::var_os("GITHUB_ACTIONS") {
        Some(_) => {
            let file = file.replace('%', "%25").replace(':', "%3A").replace(',', "%2C");
            format!("::{level} file={file},line={line}::{}", message.replace('%', "%25"))
        }
        None => format!("{file}:{line}: {level}: {message}"),
    };
    let _ = writeln!(io::stderr(), "{}", printable(&annotation));
}

/// Whether the reader went away, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Compact JSON, with an escape for each character that a terminal would act on.
struct PrintableJson;

impl serde_json::ser::Formatter for PrintableJson {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        out.write_all(format::escape_unprintable_json(text).as_bytes())
    }
}

/// Prints a value as one line of JSON.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    let mut out = stdout();
    let mut serializer = serde_json::Serializer::with_formatter(&mut out, PrintableJson);
    value.serialize(&mut serializer).map_err(io::Error::from)?;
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
        // A rename asks only the folder for permission.
        if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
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

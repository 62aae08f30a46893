//! Runs the command from the root of the checkout.

use std::path::{Path, PathBuf};
use std::process::Command;

/// What one run left behind.
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// It exited 2, and said why.
    #[track_caller]
    pub fn assert_unusable(&self, cause: &str) {
        assert!(
            self.code == Some(2) && self.stderr.contains(cause),
            "{:?}: {}{}",
            self.code,
            self.stdout,
            self.stderr
        );
    }
}

/// A folder of its own to run the command in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    /// With copies of these files of the checkout, each after its new name.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(name, source)| folder.write(name, std::fs::read(root().join(source)).unwrap()));
        folder
    }

    /// `A.app`, whose executable links the `A.debug.dylib` beside it, as Xcode's debug builds do.
    pub fn debug_build() -> Self {
        let folder = Self::with(&[]);
        for (name, source) in [("A.app/A", "client"), ("A.app/A.debug.dylib", "libKit.dylib")] {
            let mut bytes = std::fs::read(root().join("fixtures/formats/built").join(source)).unwrap();
            let start = bytes.windows(19).position(|window| window == b"@rpath/libKit.dylib").unwrap();
            bytes[start..][..20].copy_from_slice(b"@rpath/A.debug.dylib");
            folder.write(name, bytes);
        }
        folder
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.join(name).parent().unwrap()).unwrap();
        std::fs::write(self.join(name), contents).unwrap();
    }

    /// The command with the words of that line, not yet started.
    pub fn command(&self, line: &str) -> Command {
        let mut command = command(&line.split_whitespace().collect::<Vec<_>>());
        command.current_dir(&self.0);
        command
    }

    pub fn run(&self, line: &str) -> Run {
        finish(&mut self.command(line))
    }
}

/// The root of the checkout.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The command with those arguments, not yet started.
pub fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_swiftscope"));
    command.args(arguments).current_dir(root());
    command
}

/// Runs the command to its end.
pub fn run(arguments: &[&str]) -> Run {
    finish(&mut command(arguments))
}

/// Runs any command to its end.
pub fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// The standard output of a run that must succeed.
pub fn stdout(arguments: &[&str]) -> String {
    let run = run(arguments);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    run.stdout
}

/// What a run that must succeed prints with `--json`.
pub fn json(arguments: &[&str]) -> serde_json::Value {
    serde_json::from_str(&stdout(&[arguments, &["--json"]].concat())).unwrap()
}

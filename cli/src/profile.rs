//! The options that lay a profile over the app.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use swiftscope_analyzer::ProfileFile;
use swiftscope_model::{ImageId, ProfileChoice, ProfileSummary};

use crate::app::OpenApp;
use crate::progress;

/// The help for `--profile` where it says which code a launch ran.
pub const OF_A_LAUNCH: &str = "A profile of a launch: an Instruments export, `perf script` output, folded stacks, \
                               or the symbols that ran, one to a line; - reads standard input";

/// Which profile, and which of its samples.
#[derive(clap::Args)]
pub struct ProfileOptions {
    /// Add the samples of an Instruments export, `perf script` output or folded stacks; - reads standard input
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// Only the samples of the thread with this name or id
    #[arg(long, value_name = "NAME|ID", requires = "profile")]
    thread: Option<String>,
    /// Only the samples from so many seconds into the recording
    #[arg(long, value_name = "SECONDS", requires = "profile", value_parser = microseconds)]
    from: Option<u64>,
    /// Only the samples before that time
    #[arg(long, value_name = "SECONDS", requires = "profile", value_parser = microseconds)]
    to: Option<u64>,
}

impl ProfileOptions {
    /// Reads the profile, if one was given. Every later answer of the app has its samples.
    pub fn attach(&self, app: &OpenApp) -> Result<Option<ProfileSummary>> {
        self.file()?.map(|file| self.attach_file(app, file)).transpose()
    }

    /// The same, unless the file is a list of symbols. It then gives that.
    pub fn attach_or_list(&self, app: &OpenApp) -> Result<Option<String>> {
        let Some(mut file) = self.file()? else { return Ok(None) };
        let list = file.symbol_list()?;
        match list {
            None => drop(self.attach_file(app, file)?),
            Some(_) => ensure!(
                self.thread.is_none() && self.from.or(self.to).is_none(),
                "{} is a list of symbols, which has no threads or times to choose from",
                file.name
            ),
        }
        Ok(list)
    }

    /// The error for a profile or a list that has no function of an image.
    pub fn names_nothing_in(&self, app: &OpenApp, image: ImageId) -> String {
        format!(
            "{} has no function of {}. Choose the image with --image, and give a stripped one its --symbols",
            self.profile.clone().unwrap_or_default().display(),
            app.summary.images[image].name
        )
    }

    fn file(&self) -> Result<Option<ProfileFile>> {
        let Some(path) = &self.profile else { return Ok(None) };
        ensure!(self.to.is_none_or(|to| self.from.unwrap_or(0) < to), "--to must be later than --from");
        open(path).map(Some).with_context(|| format!("cannot read {}", path.display()))
    }

    fn attach_file(&self, app: &OpenApp, file: ProfileFile) -> Result<ProfileSummary> {
        let choice = ProfileChoice { thread: self.thread.clone(), from: self.from, to: self.to };
        Ok(progress::run(async |job| app.opened.attach_profile(file, &choice, job).await)?)
    }
}

/// A profile is read and not mapped, so that it can be piped, and takes no more memory for being large.
fn open(path: &Path) -> io::Result<ProfileFile> {
    let name = path.file_name().unwrap_or(path.as_os_str()).display().to_string();
    let (name, len, reader): (_, _, Box<dyn Read>) = match path {
        _ if path == Path::new("-") => ("Standard input".into(), 0, Box::new(io::stdin())),
        // A recording of Instruments is a folder, which the analyzer knows by its name.
        _ if path.is_dir() && name.ends_with(".trace") => (name, 0, Box::new(io::empty())),
        _ => (name, path.metadata()?.len(), Box::new(File::open(path)?)),
    };
    Ok(ProfileFile { name, len, reader })
}

fn microseconds(seconds: &str) -> Result<u64, &'static str> {
    let seconds = seconds.parse().ok().filter(|seconds: &f64| seconds.is_finite() && *seconds >= 0.0);
    Ok((seconds.ok_or("give a number of seconds, such as 1.5")? * 1e6).round() as u64)
}

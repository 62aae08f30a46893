//! Counts every sample by thread and time, and says which are chosen.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use swiftscope_model::{ProfileChoice, ProfileFormat, ProfileSummary, ProfileThread, Timeline, format};

use super::{ProfileError, Result};

const MOST_THREADS: usize = 4096;
const MOST_INTERVALS: u64 = 128;
const SHORTEST_INTERVAL: u64 = 1000;

/// What is known of a profile's samples, apart from their stacks.
pub struct Census {
    choice: ProfileChoice,
    format: ProfileFormat,
    chosen_id: Option<u64>,
    recorded: u64,
    of_chosen_thread: u64,
    chosen: u64,
    threads: FxHashMap<u64, ProfileThread>,
    /// The clock at the start of the recording.
    origin: Option<u64>,
    timeline: Timeline,
    /// Lines that fit no part of the format.
    pub(super) unread_lines: u64,
    /// The event whose samples count, and how many samples are of others.
    pub(super) other_events: Option<(String, u64)>,
}

impl Census {
    pub(super) fn new(choice: ProfileChoice, format: ProfileFormat) -> Self {
        let id = |thread: &str| {
            if thread.starts_with("0x") { super::hexadecimal(thread) } else { thread.parse().ok() }
        };
        Self {
            chosen_id: choice.thread.as_deref().and_then(id),
            choice,
            format,
            recorded: 0,
            of_chosen_thread: 0,
            chosen: 0,
            threads: FxHashMap::default(),
            // Instruments counts from the start, and perf from when the machine did.
            origin: (format == ProfileFormat::Instruments).then_some(0),
            timeline: Timeline { interval_microseconds: SHORTEST_INTERVAL, samples: Vec::new() },
            unread_lines: 0,
            other_events: None,
        }
    }

    /// Counts samples of a thread, taken at a time in microseconds, and says whether they are chosen.
    pub(super) fn admit(
        &mut self,
        name: &[u8],
        id: Option<u64>,
        time: Option<u64>,
        samples: u64,
    ) -> Result<bool> {
        // Every other sum is then safe, in JavaScript too.
        const MOST_SAMPLES: u64 = 1 << 53;
        self.recorded = self.recorded.saturating_add(samples);
        if self.recorded > MOST_SAMPLES {
            return Err(ProfileError::Damaged("its counts are impossibly large".into()));
        }
        if let Some(id) = id.filter(|id| self.threads.len() < MOST_THREADS || self.threads.contains_key(id)) {
            let thread =
                self.threads.entry(id).or_insert(ProfileThread { id, name: String::new(), samples: 0 });
            thread.samples += samples;
            if thread.name.as_bytes() != name {
                thread.name = format::shorten(&String::from_utf8_lossy(name), 256).into();
            }
        }
        let time = time.map(|time| time.saturating_sub(*self.origin.get_or_insert(time)));
        let is_it = |wanted: &String| {
            id.is_some() && id == self.chosen_id || wanted.as_bytes().eq_ignore_ascii_case(name)
        };
        if !self.choice.thread.as_ref().is_none_or(is_it) {
            return Ok(false);
        }
        self.of_chosen_thread += samples;
        let ProfileChoice { from, to, .. } = self.choice;
        let is_chosen = match time {
            Some(time) => {
                self.plot(time, samples);
                from.is_none_or(|from| time >= from) && to.is_none_or(|to| time < to)
            }
            None if from.or(to).is_some() => return Err(ProfileError::NoTimes),
            None => true,
        };
        self.chosen += if is_chosen { samples } else { 0 };
        Ok(is_chosen)
    }

    fn plot(&mut self, time: u64, count: u64) {
        let Timeline { interval_microseconds: interval, samples } = &mut self.timeline;
        while time / *interval >= MOST_INTERVALS {
            *interval *= 2;
            *samples = samples.chunks(2).map(|pair| pair.iter().sum()).collect();
        }
        let index = (time / *interval) as usize;
        samples.resize(samples.len().max(index + 1), 0);
        samples[index] += count;
    }

    /// The summary of a profile that has been read to its end, or why it has no chosen sample.
    pub fn finish(self, file: String) -> Result<ProfileSummary> {
        let mut threads: Vec<_> = self.threads.into_values().collect();
        tiny_sort::stable::sort_by_key(&mut threads, |thread| (Reverse(thread.samples), thread.id));
        if self.recorded == 0 {
            return Err(ProfileError::NoSamples);
        }
        if let Some(wanted) = self.choice.thread.clone().filter(|_| self.of_chosen_thread == 0) {
            let busiest: Vec<_> =
                threads.iter().take(8).map(|it| format!("{} ({})", it.name, it.id)).collect();
            let known = match busiest.is_empty() {
                true => "Its stacks do not say which thread they are of".into(),
                false => format!("The busiest are {}", busiest.join(", ")),
            };
            return Err(ProfileError::NoSuchThread { wanted, known });
        }
        if self.chosen == 0 {
            let end = self.timeline.interval_microseconds.saturating_mul(self.timeline.samples.len() as u64);
            return Err(ProfileError::NoneInRange(format::seconds(end)));
        }
        let unread = (self.unread_lines > 0).then(|| {
            format!("Left out, as no part of a sample: {}.", format::counted(self.unread_lines, "line"))
        });
        let others = self.other_events.map(|(event, samples)| {
            format!(
                "Left out, as of other events than {}: {}.",
                format::code(&event),
                format::counted(samples, "sample")
            )
        });
        Ok(ProfileSummary {
            file,
            format: self.format,
            choice: self.choice,
            samples: self.chosen,
            matched_samples: 0,
            recorded_samples: self.recorded,
            threads,
            timeline: Some(self.timeline).filter(|timeline| !timeline.samples.is_empty()),
            notes: unread.into_iter().chain(others).collect(),
        })
    }
}

//! A crashed thread's frames, with the sizes and names that the app's images give them.

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};
use swiftscope_model::{ImageId, Known, SourceLine};

use super::functions::{self, FunctionName};
use super::source;
use crate::code::Growth;
use crate::image::Address;
use crate::input::crash_report::{CrashReport, CrashReportError, ListedFrame, StackEntry, UsedImage};
use crate::{App, Error, Job, Result, Subject};

/// The most frames that one turn of folded recursion has.
const LONGEST_TURN: usize = 64;

/// A crash, as the fields of `crash --json`.
#[derive(Serialize)]
pub struct Crash {
    /// Such as `EXC_BAD_ACCESS`.
    pub exception: Option<String>,
    /// The number of the thread that crashed.
    pub thread: usize,
    /// Whether its stack ran out.
    pub stack_overflow: bool,
    /// The size of its stack, if it did.
    pub stack_size: Option<u64>,
    /// The sum of the frames whose size is known.
    pub stack_bytes: u64,
    /// How many frames the report leaves out that could not be put back.
    pub missing_frames: u64,
    /// The innermost first.
    pub frames: Stack,
}

/// A stack of up to millions of frames, of which few differ.
pub struct Stack {
    listed: Vec<CrashFrame>,
    entries: Vec<StackEntry>,
}

/// One frame of a crashed thread.
#[derive(Serialize)]
pub struct CrashFrame {
    /// Its function, by the app or else by the report.
    pub name: Option<String>,
    /// Its image.
    pub image: Option<String>,
    /// That image, if it is open.
    #[serde(skip)]
    pub open_image: Option<ImageId>,
    /// Where it was in that image's file, if the image is open.
    pub address: Option<Address>,
    /// Where its function starts.
    pub function_address: Option<Address>,
    /// Its fixed size.
    pub frame_bytes: Option<u32>,
    /// Whether it may have taken more than that.
    pub at_least: bool,
    /// Whether it is an async caller, which waits in its task and takes no stack.
    pub suspended: bool,
    /// Its line.
    pub source: Option<SourceLine>,
}

impl CrashFrame {
    /// Its function's image and start, if the app has it.
    pub fn function(&self) -> Option<(ImageId, Address)> {
        self.open_image.zip(self.function_address)
    }

    /// What to call its function.
    pub fn title(&self) -> String {
        let by_address = || Some(format!("function at {}", self.function_address?));
        self.name.clone().or_else(by_address).unwrap_or_else(|| "an unnamed function".into())
    }
}

/// One frame, or several that repeat.
pub struct Run<'a> {
    /// The number of its innermost frame.
    pub first: u64,
    /// The frames of one turn.
    pub turn: Vec<&'a CrashFrame>,
    /// How many turns.
    pub turns: u64,
    /// How many of all its frames the report elides.
    pub restored: u64,
}

/// What all the frames of one function take.
pub struct Share<'a> {
    /// The innermost of them.
    pub frame: &'a CrashFrame,
    /// How many they are.
    pub count: u64,
    /// Their sum.
    pub bytes: u64,
}

impl Stack {
    /// Each frame, and whether the report elides it.
    pub fn iter(&self) -> impl Iterator<Item = (&CrashFrame, bool)> {
        self.entries.iter().map(|entry| (&self.listed[entry.listed], entry.is_restored))
    }

    /// The frames, with each stretch of recursion as one turn and a count.
    pub fn runs(&self) -> impl Iterator<Item = Run<'_>> {
        let mut first_at = FxHashMap::default();
        let listed = self.listed.iter().enumerate();
        let places: Vec<_> = listed
            .map(|(index, it)| *first_at.entry((&it.image, it.address, &it.name)).or_insert(index))
            .collect();
        let mut first = 0;
        std::iter::from_fn(move || {
            let rest = Some(&self.entries[first..]).filter(|rest| !rest.is_empty())?;
            let turns_of = |length: usize| {
                let pairs = rest.iter().zip(&rest[length..]);
                1 + pairs.take_while(|(one, next)| places[one.listed] == places[next.listed]).count() / length
            };
            // Of the turns that cover most, the shortest.
            let lengths = (1..=LONGEST_TURN.min(rest.len() / 2)).rev();
            let repeating = lengths.map(|length| (length, turns_of(length))).filter(|(_, turns)| *turns > 1);
            let (length, turns) = repeating.max_by_key(|(length, turns)| length * turns).unwrap_or((1, 1));
            let run = Run {
                first: first as u64,
                turn: rest[..length].iter().map(|entry| &self.listed[entry.listed]).collect(),
                turns: turns as u64,
                restored: rest[..length * turns].iter().filter(|entry| entry.is_restored).count() as u64,
            };
            first += length * turns;
            Some(run)
        })
    }

    /// The functions whose frames are known, the one that takes most first.
    pub fn shares(&self) -> Vec<Share<'_>> {
        let (mut shares, mut positions) = (Vec::<Share<'_>>::new(), FxHashMap::default());
        for (frame, _) in self.iter() {
            let Some(bytes) = frame.frame_bytes.filter(|bytes| *bytes > 0) else { continue };
            let position = *positions.entry(frame.function()).or_insert_with(|| {
                shares.push(Share { frame, count: 0, bytes: 0 });
                shares.len() - 1
            });
            shares[position].count += 1;
            shares[position].bytes += u64::from(bytes);
        }
        tiny_sort::stable::sort_by_key(&mut shares, |share| std::cmp::Reverse(share.bytes));
        shares
    }
}

impl Serialize for Stack {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Entry<'a> {
            #[serde(flatten)]
            frame: &'a CrashFrame,
            restored: bool,
            known: Known,
        }

        serializer.collect_seq(self.iter().map(|(frame, restored)| {
            let known = match frame.frame_bytes {
                None => Known::Unknown,
                Some(_) if restored => Known::Modelled,
                Some(_) => Known::Read,
            };
            Entry { frame, restored, known }
        }))
    }
}

/// Lays a crash report over the app.
pub async fn crash(app: &App, report: &str, job: &Job) -> Result<Crash> {
    let report = CrashReport::parse(report)?;
    let open = open_images(app, &report.images)?;
    let mut listed = Vec::with_capacity(report.listed.len());
    for (index, frame) in report.listed.iter().enumerate() {
        job.tick("Reading frames", index, report.listed.len()).await;
        let reported = CrashFrame {
            name: frame.symbol.clone(),
            image: report.images.get(frame.image_index).and_then(|image| image.name.clone()),
            open_image: None,
            address: None,
            function_address: None,
            frame_bytes: None,
            at_least: false,
            suspended: false,
            source: None,
        };
        listed.push(match open.get(frame.image_index).copied().flatten() {
            Some(image) => in_image(Subject::new(app, image, job)?, frame, index == 0, reported).await,
            None => reported,
        });
    }
    let frames = Stack { listed, entries: report.stack };
    Ok(Crash {
        exception: report.exception,
        thread: report.thread,
        stack_overflow: report.is_stack_overflow,
        stack_size: report.stack_size,
        stack_bytes: frames.iter().filter_map(|(frame, _)| frame.frame_bytes).map(u64::from).sum(),
        missing_frames: report.missing_frames,
        frames,
    })
}

/// The open image that each of the report's is. Offsets into another build would give frames that look right.
fn open_images(app: &App, used: &[UsedImage]) -> Result<Vec<Option<ImageId>>> {
    let uuid_of = |image: &UsedImage| image.uuid.as_deref().map(str::to_uppercase);
    let by_uuid: FxHashMap<_, _> =
        app.binaries.iter().filter_map(|it| Some((it.image.uuid.clone()?, it.id))).collect();
    let by_name: FxHashMap<_, _> = app.binaries.iter().map(|binary| (&*binary.origin.name, binary)).collect();
    let open: Vec<_> = used.iter().map(|image| by_uuid.get(&uuid_of(image)?).copied()).collect();

    // The system has its own copies of libraries that an app brings for older systems.
    let is_own = |image: &&UsedImage| {
        !image.path.as_ref().is_some_and(|it| it.starts_with("/usr/lib/") || it.starts_with("/System/"))
    };
    let unmatched =
        || used.iter().zip(&open).filter(|(_, open)| open.is_none()).map(|(image, _)| image).filter(is_own);
    let namesakes = unmatched().find_map(|image| Some((image, *by_name.get(image.name.as_deref()?)?)));
    let strangers = || Some((unmatched().next().or(used.first())?, &app.binaries[0]));
    let Some((crashed, binary)) =
        namesakes.or_else(|| strangers().filter(|_| open.iter().all(Option::is_none)))
    else {
        return Ok(open);
    };
    let image = crashed.name.clone().unwrap_or_else(|| "image".into());
    let is_other_slice = |arch: &String| {
        arch != binary.image.arch.name() && binary.origin.arches.iter().any(|it| it.name() == arch)
    };
    Err(Error::CrashReport(match crashed.arch.clone().filter(is_other_slice) {
        Some(arch) => CrashReportError::OtherSlice { image, arch },
        None => {
            let [crashed, open] =
                [uuid_of(crashed), binary.image.uuid.clone()].map(|it| it.unwrap_or_else(|| "none".into()));
            CrashReportError::OtherBuild { image, crashed, open }
        }
    }))
}

async fn in_image(
    subject: Subject<'_>,
    listed: &ListedFrame,
    is_innermost: bool,
    reported: CrashFrame,
) -> CrashFrame {
    let functions = functions::functions(subject).await;
    let address = subject.image.base + listed.image_offset;
    // A return address follows its call, and so may be the start of the next function.
    let site = if is_innermost { address } else { Address(address.0.saturating_sub(1)) };
    let located = CrashFrame {
        image: Some(subject.binary.origin.name.clone()),
        open_image: Some(subject.binary.id),
        address: Some(address),
        ..reported
    };
    let Some(index) = functions.bounds.containing(site) else { return located };

    let start = functions.bounds.range(index).start;
    // The report gives the function that an async caller goes on with, and adds one as if it were a return address.
    let suspended = !is_innermost && site == start;
    let frame = functions.all[index].frame.ok().filter(|_| functions.bounds.are_complete());
    let name = FunctionName::at(subject, start);
    CrashFrame {
        name: if name.symbol.is_some() { name.name() } else { located.name.clone().or_else(|| name.name()) },
        function_address: Some(start),
        frame_bytes: if suspended { Some(0) } else { frame.map(|frame| frame.bytes) },
        at_least: !suspended && frame.is_some_and(|frame| frame.growth != Growth::None),
        suspended,
        source: source::of_site(subject.binary, site),
        ..located
    }
}

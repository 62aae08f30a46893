//! What changed between two builds of an app, and whether the linker obeyed an order file.

use serde::{Deserialize, Serialize};

use crate::{Arch, CodeRelink, Figure, Known, Link, PageGrid, Platform, Unit, format};

/// What a [`Change`] is to, in the order in which changes are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// The number of conformances that a module declares.
    Module,
    /// The number of conformances to a protocol.
    Protocol,
    /// One type's conformance to one protocol.
    Conformance,
    /// An image that loads before `main`.
    LaunchImage,
    /// A library that an image links.
    Library,
    /// A static initializer.
    Initializer,
    /// A `+load` method.
    LoadMethod,
    /// The number of pages that an image's fixups dirty.
    FixupPages,
    /// A type that an existential held inline, and now boxes.
    NewlyBoxed,
    /// The size of a value, or of a class's object.
    Type,
    /// A function's fixed frame.
    Frame,
    /// An async function's context.
    AsyncContext,
    /// A closure's context on the heap.
    ClosureContext,
    /// The stack that one turn of recursion takes.
    Recursion,
    /// The number of sites in a function's loops that allocate, cast to a protocol or call a witness.
    LoopSite,
    /// The number of sites in a function that allocate.
    Allocation,
    /// The number that cast.
    Cast,
    /// The number that call what is picked at run time.
    DynamicCall,
    /// The number that call a value witness.
    ValueWitnessCall,
}

impl ChangeKind {
    /// The heading of such changes.
    pub fn title(self) -> &'static str {
        match self {
            Self::Module => "Conformances by module",
            Self::Protocol => "Conformances by protocol",
            Self::Conformance => "Conformances",
            Self::LaunchImage => "Images that load before main",
            Self::Library => "Linked libraries",
            Self::Initializer => "Initializers",
            Self::LoadMethod => "+load methods",
            Self::FixupPages => "Fixup pages",
            Self::NewlyBoxed => "Types that went from inline to boxed",
            Self::Type => "Types",
            Self::Frame => "Frames",
            Self::AsyncContext => "Async contexts",
            Self::ClosureContext => "Closure contexts",
            Self::Recursion => "Recursion, by the turn",
            Self::LoopSite => "Costly sites in loops",
            Self::Allocation => "Allocation sites",
            Self::Cast => "Cast sites",
            Self::DynamicCall => "Dynamic call sites",
            Self::ValueWitnessCall => "Value witness call sites",
        }
    }

    /// What their figures count.
    pub fn unit(self) -> Unit {
        if (Self::NewlyBoxed..=Self::Recursion).contains(&self) { Unit::Bytes } else { Unit::Count }
    }
}

/// Which way something changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Direction {
    Grew,
    Added,
    Boxed,
    Shrank,
    Removed,
}

impl Direction {
    /// What the reader sees.
    pub fn label(self) -> &'static str {
        match self {
            Self::Grew => "grew",
            Self::Added => "added",
            Self::Boxed => "boxed",
            Self::Shrank => "shrank",
            Self::Removed => "removed",
        }
    }

    /// Whether the new build has more of it.
    pub fn is_increase(self) -> bool {
        self < Self::Shrank
    }
}

/// One thing that differs between two builds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// What it is.
    pub kind: ChangeKind,
    /// Which way it changed.
    pub change: Direction,
    /// Its name.
    pub name: String,
    /// Its module, if it has one and that is known.
    pub module: Option<String>,
    /// Its image, where several are compared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// Its size or count in the old build, if it is there.
    pub old: Option<u64>,
    /// The same in the new build.
    pub new: Option<u64>,
    /// Whether `old` is only the part that the binary gives.
    pub old_at_least: bool,
    /// Whether `new` is.
    pub new_at_least: bool,
    /// Whether `old` rests on the size of a system type, which the binary does not confirm.
    pub old_modelled: bool,
    /// Whether `new` does.
    pub new_modelled: bool,
    /// Its scene, if one of the two builds is an open binary that has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
}

impl Change {
    /// Its old and its new figure.
    pub fn figures(&self) -> [Option<Figure>; 2] {
        let exact = if matches!(self.kind, ChangeKind::Type | ChangeKind::NewlyBoxed) {
            Known::Computed
        } else {
            Known::Read
        };
        let sides = [
            (self.old, self.old_at_least, self.old_modelled),
            (self.new, self.new_at_least, self.new_modelled),
        ];
        sides.map(|(value, at_least, modelled)| {
            let known = if modelled { Known::Modelled } else { exact };
            let (value, unit) = (value?, self.kind.unit());
            Some(match at_least {
                true => {
                    Figure::unknown(unit, Some(value).filter(|&it| it > 0), "the binary gives only a part")
                }
                false => Figure { value: Some(value), unit, known, reason: None },
            })
        })
    }

    /// How far it moved, either way.
    pub fn magnitude(&self) -> u64 {
        self.new.unwrap_or(0).abs_diff(self.old.unwrap_or(0))
    }

    /// `+32 B`.
    pub fn difference(&self) -> String {
        difference(self.old.unwrap_or(0), self.new.unwrap_or(0), self.kind.unit())
    }
}

/// `+3`, `−16 KiB`, or nothing if the two are equal.
pub fn difference(old: u64, new: u64, unit: Unit) -> String {
    let sign = match new.cmp(&old) {
        std::cmp::Ordering::Equal => return String::new(),
        std::cmp::Ordering::Greater => '+',
        std::cmp::Ordering::Less => '−',
    };
    match unit {
        Unit::Count => format!("{sign}{}", format::count(old.abs_diff(new))),
        Unit::Bytes => format!("{sign}{}", format::bytes(old.abs_diff(new))),
    }
}

/// How many changes of one kind go one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct ChangeCount {
    pub kind: ChangeKind,
    pub change: Direction,
    pub count: u64,
}

/// One of two builds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ComparedImage {
    /// The image's name.
    pub name: String,
    /// Its architecture.
    pub arch: Arch,
    /// Where it runs.
    pub platform: Platform,
    /// Its size.
    pub bytes: u64,
    /// Its conformance pages.
    pub grid: PageGrid,
}

/// The pages of a scan in a relinked build, beside what the build before it predicted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relink {
    /// Measured in the old build.
    pub before: u64,
    /// Predicted from the old build, with its descriptors ordered.
    pub predicted: u64,
    /// Predicted with its slots ordered as well.
    pub predicted_with_slots: u64,
    /// Measured in the new build.
    pub measured: u64,
    /// What that means, in a sentence or two.
    pub summary: String,
}

/// Two builds of one image.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImagePair {
    /// None if only the new app has this image.
    pub old: Option<ComparedImage>,
    /// None if only the old app has it.
    pub new: Option<ComparedImage>,
    /// Present if the new build looks like a relink of the old.
    pub relink: Option<Relink>,
    /// How many of the changes are in it.
    pub changes: u64,
}

/// A figure that adds up over images, in the old and in the new build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Total {
    pub label: &'static str,
    pub unit: Unit,
    pub old: u64,
    pub new: u64,
}

impl Total {
    /// Those of some images together.
    pub fn of(pairs: &[ImagePair]) -> [Self; 3] {
        let total = |label, unit, figure: fn(&ComparedImage) -> u64| Self {
            label,
            unit,
            old: pairs.iter().flat_map(|pair| &pair.old).map(figure).sum(),
            new: pairs.iter().flat_map(|pair| &pair.new).map(figure).sum(),
        };
        [
            total("Conformances", Unit::Count, |image| image.grid.figures.conformances),
            total("Scan pages", Unit::Count, |image| image.grid.figures.scan_pages.before),
            total("Binary size", Unit::Bytes, |image| image.bytes),
        ]
    }

    /// Its old and its new figure as text.
    pub fn texts(&self) -> [String; 2] {
        [self.old, self.new].map(if self.unit == Unit::Bytes { format::bytes } else { format::count })
    }

    /// `+32 B`.
    pub fn difference(&self) -> String {
        difference(self.old, self.new, self.unit)
    }
}

impl ImagePair {
    /// Its name in the new build, or else in the old.
    pub fn name(&self) -> &str {
        self.new.as_ref().or(self.old.as_ref()).map_or("", |image| &image.name)
    }

    /// Whether it is in one build alone.
    pub fn direction(&self) -> Option<Direction> {
        match (&self.old, &self.new) {
            (None, _) => Some(Direction::Added),
            (_, None) => Some(Direction::Removed),
            _ => None,
        }
    }

    /// Its own figures.
    pub fn totals(&self) -> [Total; 3] {
        Total::of(std::slice::from_ref(self))
    }
}

/// Two builds of some images, usually those of one process.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    /// The images, the main one first. Never empty.
    pub images: Vec<ImagePair>,
    /// Why the comparison may mislead.
    pub warnings: Vec<String>,
    /// What the changes leave out.
    pub notes: Vec<String>,
    /// Whether names were compared, and not just totals.
    pub by_name: bool,
    /// Whether an image, or a part of one, could not be compared.
    pub is_partial: bool,
    /// How many changes there are, including any that `changes` leaves out.
    pub counts: Vec<ChangeCount>,
    /// By kind; within one, increases before decreases, and the largest first.
    pub changes: Vec<Change>,
}

impl Comparison {
    /// Adds a warning for each image that a build is short of.
    pub fn lacks(&mut self, warnings: Vec<String>) {
        self.is_partial |= !warnings.is_empty();
        self.warnings.splice(..0, warnings);
    }

    /// The images that differ in anything, the one whose size moved most first.
    pub fn changed_images(&self) -> Vec<&ImagePair> {
        let differs = |pair: &&ImagePair| pair.changes > 0 || pair.totals().iter().any(|it| it.old != it.new);
        let mut changed: Vec<_> = self.images.iter().filter(differs).collect();
        changed.sort_by_key(|pair| pair.totals().map(|it| std::cmp::Reverse(it.old.abs_diff(it.new)))[2]);
        changed
    }

    /// The kinds that have changes, each with those that are listed.
    pub fn by_kind(&self) -> impl Iterator<Item = (ChangeKind, &[Change])> {
        self.changes.chunk_by(|one, next| one.kind == next.kind).map(|changes| (changes[0].kind, changes))
    }

    /// How many changes of a kind there are, listed or not.
    pub fn count_of(&self, kind: ChangeKind) -> u64 {
        self.counts.iter().filter(|count| count.kind == kind).map(|count| count.count).sum()
    }

    /// `2 grew, 1 added`.
    pub fn tally(&self, kind: ChangeKind) -> String {
        let counts = self.counts.iter().filter(|count| count.kind == kind);
        counts
            .map(|it| format!("{} {}", format::count(it.count), it.change.label()))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// What became of one line of an order file, the most worrying first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LineOutcome {
    /// The image has nothing of that name.
    MatchedNothing,
    /// The image has it, but not among the listed things that open its section.
    NotMoved,
    /// No symbol has that name, but the image is partly stripped.
    Unknown,
    /// It is among the listed things that open its section.
    TookEffect,
}

impl LineOutcome {
    /// What the reader sees.
    pub fn label(self) -> &'static str {
        match self {
            Self::MatchedNothing => "matched nothing",
            Self::NotMoved => "did not move",
            Self::Unknown => "cannot be told",
            Self::TookEffect => "took effect",
        }
    }
}

/// One line of an order file that names a symbol.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OrderLine {
    /// Its number, from 1.
    pub line: usize,
    /// The symbol.
    pub symbol: String,
    /// What became of it.
    pub outcome: LineOutcome,
}

/// An order file held against the build that was linked with it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OrderAudit {
    /// How many lines took effect.
    pub took_effect: u64,
    /// How many name something that is not at the start of its section.
    pub not_moved: u64,
    /// How many name nothing in the image.
    pub matched_nothing: u64,
    /// How many cannot be judged, because the image is partly stripped.
    pub unknown: u64,
    /// The pages of the functions that it names, once the caller has held both builds against it.
    pub code_pages: Option<CodeRelink>,
    /// By outcome, then by number. The page is sent only the first of each outcome.
    pub lines: Vec<OrderLine>,
}

impl OrderAudit {
    /// `13 lines: 12 took effect, 1 matched nothing.`
    pub fn summary(&self) -> String {
        let counts = [
            (LineOutcome::TookEffect, self.took_effect),
            (LineOutcome::NotMoved, self.not_moved),
            (LineOutcome::MatchedNothing, self.matched_nothing),
            (LineOutcome::Unknown, self.unknown),
        ];
        let parts =
            counts.iter().filter(|(outcome, count)| *count > 0 || *outcome == LineOutcome::TookEffect);
        let parts: Vec<_> =
            parts.map(|(outcome, count)| format!("{} {}", format::count(*count), outcome.label())).collect();
        let stripped = match self.unknown {
            0 => "",
            _ => " The build is partly stripped: add its dSYM or link map to judge those.",
        };
        let total = format::counted(counts.iter().map(|(_, count)| count).sum(), "line");
        format!("{total}: {}.{stripped}", parts.join(", "))
    }
}

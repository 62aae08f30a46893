//! What the runtime finds when it asks whether a type conforms to a protocol.

use swiftscope_model::ImageId;

use super::conformances::{self, Record};
use super::dispatch::messages::Level;
use super::dispatch::{Base, Lineage, SwiftClass};
use crate::image::{FileKind, Pointer};
use crate::link::Found;
use crate::link::system::{self, Kind};
use crate::swift::conformance::Conformance;
use crate::swift::context::without_module;
use crate::swift::type_descriptor::TypeDescriptor;
use crate::{Error, Result, Subject};

const NS_OBJECT: &str = "__C.NSObject";

/// A record that names the protocol, and the type or one of its superclasses.
pub struct Match {
    /// Its position in the scan.
    pub position: usize,
    /// The record.
    pub record: Record,
    /// The position of its type in [`Search::lineage`].
    pub generation: usize,
}

/// How a cast ends, from the best end to the worst.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The scanned image has the conformance: [`Search::winner`].
    Succeeds,
    /// That image of the same process has it.
    SucceedsIn(ImageId),
    /// No image of the app has it, but the cast may still succeed. The text is a clause that says why.
    Unknown(String),
    /// Nothing that can be loaded has it, so the cast gives `nil`.
    Fails,
}

/// The outcome of scanning one image's records.
pub struct Search {
    /// The type's name, then those of its superclasses as far as they are known.
    pub lineage: Vec<String>,
    /// Whether no type was given, so that this one is only an example.
    pub is_example: bool,
    /// The protocol's qualified name. Of several, it is the one that decides the outcome.
    pub protocol: String,
    /// The rest of a composition such as `Codable`, each of which takes a lookup of its own.
    pub other_protocols: Vec<String>,
    /// How many records name the protocol, and so have their type read.
    pub of_protocol: usize,
    /// The records that match, in scan order.
    pub matches: Vec<Match>,
    /// How the cast ends.
    pub outcome: Outcome,
}

impl Search {
    /// The most derived class wins, and for one type the first record.
    pub fn winner(&self) -> Option<&Match> {
        self.matches.iter().min_by_key(|found| found.generation)
    }
}

/// The type of the value that is cast.
struct CastValue {
    found: Found,
    lineage: Vec<String>,
    /// Whether it may inherit from, or be bridged to, classes that `lineage` lacks.
    has_hidden_classes: bool,
    /// Whether it, or a class above it, belongs to a library outside the app.
    is_partly_outside: bool,
}

/// Searches for a pair of names as people type them. With no type given, it takes one that conforms, or else any.
pub async fn search(subject: Subject<'_>, type_name: &str, protocol: &str) -> Result<Search> {
    let mut protocols = subject.find_protocols(protocol).await?;
    let is_marker =
        |found: &Found| system::entry(&found.name, true).is_some_and(|it| it.kind == Kind::Marker);
    protocols.retain(|found| !is_marker(found));
    let first = protocols.first().ok_or_else(|| {
        Error::Refused("a marker protocol has no conformances at run time, so no cast can ask for one".into())
    })?;
    let is_example = type_name.trim().is_empty();
    let found =
        if is_example { example(subject, &first.name).await? } else { subject.find_type(type_name).await? };
    let value = CastValue::new(subject, found)?;

    let mut searches = Vec::new();
    for protocol in &protocols {
        let candidates = candidates(subject, &protocol.name).await;
        let matches = candidates.iter().filter_map(|(position, record, name)| {
            let generation = value.lineage.iter().position(|class| class == name)?;
            Some(Match { position: *position, record: *record, generation })
        });
        let matches: Vec<_> = matches.collect();
        let others = protocols.iter().filter(|other| other.name != protocol.name);
        searches.push(Search {
            lineage: value.lineage.clone(),
            is_example,
            protocol: protocol.name.clone(),
            other_protocols: others.map(|other| other.name.clone()).collect(),
            of_protocol: candidates.len(),
            outcome: if matches.is_empty() {
                beyond_image(subject, &value, protocol).await
            } else {
                Outcome::Succeeds
            },
            matches,
        });
    }
    let worst = searches.into_iter().rev().max_by(|one, other| one.outcome.cmp(&other.outcome));
    worst.ok_or_else(|| Error::NotFound("protocol to look up".into()))
}

/// The records of a protocol, each with its position and the name of its type.
async fn candidates(subject: Subject<'_>, protocol: &str) -> Vec<(usize, Record, String)> {
    let (records, attribution) =
        (conformances::records(subject).await, conformances::attribution(subject).await);
    let mut candidates = Vec::new();
    for (position, record) in records.0.iter().enumerate() {
        subject.job.tick("Scanning conformances", position, records.0.len()).await;
        if attribution.protocols.name_of(position) == protocol {
            candidates.push((position, *record, conformances::type_name(subject, record)));
        }
    }
    candidates
}

async fn example(subject: Subject<'_>, protocol: &str) -> Result<Found> {
    let conforming = candidates(subject, protocol).await.first().map(|(_, record, _)| *record);
    let record = conforming.or(conformances::records(subject).await.0.first().copied());
    let record = record.ok_or_else(|| Error::NotFound("conformances to look up".into()))?;
    let name = conformances::type_name(subject, &record);
    Ok(subject.find_type(&name).await.unwrap_or(Found { name, declaration: None }))
}

/// What comes of a cast that the image's own records do not settle.
async fn beyond_image(subject: Subject<'_>, value: &CastValue, protocol: &Found) -> Outcome {
    let mut foreign_class = None;
    for image in subject.search_order() {
        for (_, record, name) in candidates(image, &protocol.name).await {
            if value.lineage.contains(&name) {
                return Outcome::SucceedsIn(image.binary.id);
            }
            let conformance = Conformance::read(image.image, record.descriptor);
            let is_own = conformance
                .and_then(|it| it.conforming_type())
                .is_ok_and(|it| it.local_descriptor().is_some());
            let may_be_class = !is_own && system::entry(&name, true).is_none();
            foreign_class = foreign_class.or(may_be_class.then_some(name));
        }
    }
    let (name, short) = (without_module(&value.found.name), without_module(&protocol.name));
    let is_executable = |image: ImageId| subject.app.binaries[image].image.kind == FileKind::Executable;
    // No library can name what an executable declares.
    let is_private =
        [&value.found, protocol].iter().any(|it| it.declaration.is_some_and(|it| is_executable(it.image)));
    let missing = subject.search_order().flat_map(Subject::missing_libraries).next();
    Outcome::Unknown(match (foreign_class, missing) {
        _ if value.found.name == "Swift.Optional" => "a cast goes on to the value inside an optional".into(),
        _ if value.is_partly_outside && protocol.declaration.is_none() => {
            "a library outside this app may declare it".into()
        }
        (Some(class), _) if value.has_hidden_classes => format!(
            "`{}` conforms to `{short}`, and this app does not say whether `{name}` counts as one",
            without_module(&class)
        ),
        _ if is_private => return Outcome::Fails,
        (_, Some(library)) => format!("`{}` was not dropped, and may declare it", library.file_name()),
        _ if subject.search_order().any(|image| is_executable(image.binary.id)) => return Outcome::Fails,
        _ => "the app that loads this library may declare it".into(),
    })
}

impl CastValue {
    fn new(subject: Subject<'_>, found: Found) -> Result<Self> {
        let (mut lineage, mut base) = (vec![found.name.clone()], None);
        let (mut has_hidden_classes, mut is_partly_outside) = (false, false);
        match found.declaration.map(|it| (subject.with_image(it.image), it.descriptor)) {
            Some((home, descriptor)) if TypeDescriptor::read(home.image, descriptor)?.class().is_some() => {
                let classes = Lineage::read(home, descriptor)?;
                lineage.extend(classes.classes.iter().rev().skip(1).map(SwiftClass::qualified_name));
                lineage.extend(classes.base.name().map(String::from));
                is_partly_outside = classes.base != Base::None;
                has_hidden_classes = matches!(classes.base, Base::Missing(_));
                base = matches!(classes.base, Base::Objc(_)).then_some(home);
            }
            Some(_) => {}
            None => {
                (has_hidden_classes, is_partly_outside) = (true, true);
                base = subject.objc_class_named(&found.name).map(|(home, _)| home);
            }
        }
        if let Some(home) = base {
            if let Some((owner, class)) = home.objc_class_named(&lineage[lineage.len() - 1]) {
                let levels = Level::read(owner, Pointer::Local(class))?.with_ancestors()?;
                lineage.extend(levels.into_iter().skip(1).map(|level| level.qualified_name));
            }
            has_hidden_classes = lineage[lineage.len() - 1] != NS_OBJECT;
        }
        Ok(Self { found, lineage, has_hidden_classes, is_partly_outside })
    }
}

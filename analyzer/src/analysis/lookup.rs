//! What the runtime finds when it asks whether a type conforms to a protocol.

use super::conformances::{self, Record};
use crate::image::{Address, Image};
use crate::swift::context::{self, Context};
use crate::swift::mangled;
use crate::swift::type_descriptor::MOST_SUPERCLASSES;
use crate::swift::type_descriptor::TypeDescriptor;
use crate::{Error, Result, Subject};

/// A record that names the protocol, and the type or one of its superclasses.
pub struct Match {
    /// Its position in the scan.
    pub position: usize,
    /// The record.
    pub record: Record,
    /// The position of its type in [`Search::lineage`].
    pub generation: usize,
}

/// The outcome of scanning one image's records.
pub struct Search {
    /// The type's name, then those of its superclasses as far as the app defines them.
    pub lineage: Vec<String>,
    /// Whether the app defines the type. If not, its superclasses are unknown, and the name may be mistyped.
    pub is_defined: bool,
    /// How many records name the protocol, and so have their type read.
    pub of_protocol: usize,
    /// The records that match, in scan order.
    pub matches: Vec<Match>,
}

impl Search {
    /// The most derived class wins, and for one type the first record.
    pub fn winner(&self) -> Option<&Match> {
        self.matches.iter().min_by_key(|found| found.generation)
    }
}

/// Searches for a pair of qualified names. With no type given, it takes one that conforms, or else any.
pub async fn search(subject: Subject<'_>, type_name: &str, protocol: &str) -> Result<Search> {
    let (records, attribution) =
        (conformances::records(subject).await, conformances::attribution(subject).await);
    let mut candidates = Vec::new();
    for (position, record) in records.0.iter().enumerate() {
        subject.job.tick("Scanning conformances", position, records.0.len()).await;
        if attribution.protocols.name_of(position) == protocol {
            candidates.push((position, *record, conformances::type_name(subject, record)));
        }
    }
    let type_name = Some(type_name.to_owned())
        .filter(|name| !name.is_empty())
        .or_else(|| Some(candidates.first()?.2.clone()))
        .or_else(|| Some(conformances::type_name(subject, records.0.first()?)));
    let lineage =
        lineage(subject, type_name.ok_or_else(|| Error::NotFound("conformances to look up".into()))?).await?;

    let matches = candidates.iter().filter_map(|(position, record, name)| {
        Some(Match {
            position: *position,
            record: *record,
            generation: lineage.iter().position(|class| class == name)?,
        })
    });
    let is_defined = find_type(subject, &lineage[0]).await.is_some();
    Ok(Search { is_defined, of_protocol: candidates.len(), matches: matches.collect(), lineage })
}

async fn lineage(subject: Subject<'_>, type_name: String) -> Result<Vec<String>> {
    let mut lineage = vec![type_name];
    while let Some(superclass) = superclass_of(subject, &lineage[lineage.len() - 1]).await? {
        if lineage.len() == MOST_SUPERCLASSES {
            return Err(Error::malformed(format!("the superclasses of {} form a cycle", lineage[0])));
        }
        lineage.push(superclass);
    }
    Ok(lineage)
}

async fn superclass_of(subject: Subject<'_>, name: &str) -> Result<Option<String>> {
    let Some((image, descriptor)) = find_type(subject, name).await else { return Ok(None) };
    let superclass = TypeDescriptor::read(image, descriptor)?.class().and_then(|class| class.superclass);
    superclass.map(|name| Ok(context::nominal_name(&mangled::type_at(image, name)?))).transpose()
}

async fn find_type<'a>(subject: Subject<'a>, name: &str) -> Option<(&'a Image, Address)> {
    for owner in [subject].into_iter().chain(subject.siblings()) {
        if let Some(descriptor) = find_own_type(owner, name).await {
            return Some((owner.image, descriptor));
        }
    }
    None
}

async fn find_own_type(Subject { binary, image, job, .. }: Subject<'_>, name: &str) -> Option<Address> {
    let descriptors = binary.type_descriptors();
    for (index, descriptor) in descriptors.iter().enumerate() {
        job.tick("Reading types", index, descriptors.len()).await;
        if Context::read(image, *descriptor).is_ok_and(|context| name.ends_with(context.name))
            && context::qualified_name(image, *descriptor).is_ok_and(|found| found == name)
        {
            return Some(*descriptor);
        }
    }
    None
}

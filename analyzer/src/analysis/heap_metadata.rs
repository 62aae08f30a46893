//! The metadata records of closure contexts and boxes, which no section lists.

use std::rc::Rc;

use crate::Subject;
use crate::image::Address;
use crate::swift::capture::HeapMetadata;

/// The metadata records of an image's contexts and boxes, by address.
#[derive(Default)]
pub struct Records(pub Vec<HeapMetadata>);

impl Records {
    /// The record at an address.
    pub fn at(&self, address: Address) -> Option<&HeapMetadata> {
        // Most addresses that code forms are far from any record.
        if address < self.0.first()?.address || address > self.0.last()?.address {
            return None;
        }
        self.0.binary_search_by_key(&address, |record| record.address).ok().map(|index| &self.0[index])
    }
}

/// Finds the metadata records. This reads no code.
pub async fn records(Subject { binary, image, job, .. }: Subject<'_>) -> Rc<Records> {
    let find = async {
        let mut records = Records::default();
        for section in image.sections().iter().filter(|section| HeapMetadata::may_be_in(section)) {
            job.checkpoint("Finding closures", 0, 1).await;
            let found = binary.checked("the constants", section.address, HeapMetadata::find(image, section));
            records.0.extend(found.unwrap_or_default());
        }
        records
    };
    binary.cached(find).await
}

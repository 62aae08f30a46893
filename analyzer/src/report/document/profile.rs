//! The picture of a profile in a report: a bar for each mechanism.

use swiftscope_model::format::{code, count, shorten};
use swiftscope_model::{Hotspot, Hotspots};

use super::Column::{Name, Number, Words};
use super::{Block, Document};

const WHOLE_BAR: u64 = 24;
const LONGEST_PLACE: usize = 48;

impl Document {
    pub(super) fn profile(&mut self, hotspots: &Hotspots) {
        let summary = &hotspots.summary;
        let mechanisms = hotspots.mechanisms.iter().map(|it| (it.kind.title(), it.samples, it.sites.first()));
        let rest = [
            ("Your own code", hotspots.own_samples, hotspots.own_lines.first()),
            ("Other libraries and the kernel", hotspots.other_samples(), None),
        ];
        let row = |(title, samples, first): (&str, u64, Option<&Hotspot>)| {
            let bar = samples.min(summary.samples).saturating_mul(WHOLE_BAR).div_ceil(summary.samples.max(1));
            let place = first.map(|site| shorten(&site.place(), LONGEST_PLACE).into_owned());
            [
                summary.share(samples),
                count(samples),
                "█".repeat(bar as usize),
                title.into(),
                place.unwrap_or_default(),
            ]
        };
        let mut part =
            Self(vec![Block::Lead(format!("Measured in {}: {}", code(&summary.file), summary.extent()))]);
        let columns = [Number("Share"), Number("Samples"), Words(""), Words("In"), Name("Most of all at")];
        part.table(
            columns,
            mechanisms.chain(rest).filter(|(_, samples, _)| *samples > 0).map(row),
            usize::MAX,
            0,
        );
        summary.notes.iter().for_each(|note| part.say(note));
        self.0.push(Block::Part(part.0));
    }
}

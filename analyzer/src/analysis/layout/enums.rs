//! How an enum tells its cases apart: with tag bytes, its payload's invalid values, or spare bits.

use std::rc::Rc;

use swiftscope_model::format;

use super::{Layout, Shape, SpareBits};
use crate::swift::sizes::MAX_EXTRA_INHABITANTS;

/// One case of an enum.
#[derive(Clone, Debug)]
pub struct Case {
    /// None if the binary was built without field names.
    pub name: Option<Rc<str>>,
    /// What the enum holds for it. For an indirect case, that is the reference to its box.
    pub payload: Option<Rc<Layout>>,
    /// Whether the payload is in a box.
    pub indirect: bool,
}

impl Case {
    /// Its name, or a stand-in for it.
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or("(unnamed)")
    }
}

/// The cases of an enum, and where its tag is.
#[derive(Clone, Debug, Default)]
pub struct EnumShape {
    /// In tag order: those with a payload first.
    pub cases: Vec<Case>,
    /// How many of them are laid out as having a payload. One of no size is not.
    pub payload_cases: usize,
    /// The size of the largest payload.
    pub payload_size: u64,
    /// How many bytes follow the payload to hold the tag.
    pub tag_bytes: u64,
    /// The payloads' spare bits that hold the tag.
    pub tag_bits: SpareBits,
    /// How many cases are stored as invalid values of the only payload.
    pub inhabitants_used: u64,
    /// Whether the four figures above can be trusted.
    pub tag_known: bool,
    /// How many bits of the payload's room number the cases that share a tag.
    numbering_bits: u64,
}

impl EnumShape {
    /// One sentence on how its cases are told apart, for an enum of several whose tag is known.
    pub fn explain(&self) -> String {
        let cases = format::counted(self.cases.len() as u64, "case");
        let tag =
            if self.tag_bytes == 1 { "tag byte".into() } else { format!("{}-byte tag", self.tag_bytes) };
        let bits = format::counted(self.tag_bits.count().into(), "spare bit");
        match (self.payload_cases, self.tag_bytes, self.tag_bits.count()) {
            (0, ..) => format!("With no payloads, the value is only a tag that numbers its {cases}."),
            (1, 0, _) => {
                "The other cases are bit patterns that the payload never has, so it needs no tag.".into()
            }
            (1, ..) => format!(
                "The payload has too few invalid bit patterns for the other cases, so a {tag} follows it."
            ),
            (_, 0, _) => format!("The tag takes no room: it hides in {bits} that no payload uses."),
            (_, _, 0) => format!(
                "No spare bits of the payloads can be used, so a {tag} after them tells its {cases} apart."
            ),
            _ => format!(
                "The tag is split between a {tag} after the payloads and {bits} that none of them uses."
            ),
        }
    }

    /// How the case at a position is stored, such as `tag 2, number 1`.
    pub fn encoding(&self, index: usize) -> Option<String> {
        let empty = index.checked_sub(self.payload_cases).map(|empty| empty as u64);
        let numbered = |first_tag: u64, empty: u64| {
            let per_tag = 1 << self.numbering_bits.min(32);
            format!("tag {}, number {}", first_tag + empty / per_tag, empty % per_tag)
        };
        self.tag_known.then(|| match (self.payload_cases, empty) {
            _ if self.cases.len() == 1 => "no tag".into(),
            (1, None) if self.tag_bytes == 0 => "any valid payload".into(),
            (0, _) | (_, None) => format!("tag {index}"),
            (1, Some(empty)) if empty < self.inhabitants_used => format!("invalid payload {empty}"),
            (1, Some(empty)) => numbered(1, empty - self.inhabitants_used),
            (payloads, Some(empty)) => numbered(payloads as u64, empty),
        })
    }

    /// The case with the most retains, and among those the largest payload.
    pub fn heaviest(&self) -> Option<(&Case, &Rc<Layout>)> {
        let payloads = self.cases.iter().rev().filter_map(|case| Some((case, case.payload.as_ref()?)));
        payloads.max_by_key(|(_, payload)| (payload.retains, payload.size))
    }
}

/// Whether an enum with several payloads may keep its tag in their spare bits.
pub(super) enum Packing {
    /// The runtime lays it out, and knows of no spare bits.
    TagBytes,
    /// The compiler laid it out. It may have recorded which bits the payloads have in common.
    SpareBits { recorded: Option<SpareBits> },
}

/// Lays out an enum whose first `payload_cases` cases have a payload.
pub(super) fn lay_out(cases: Vec<Case>, payload_cases: usize, packing: Packing) -> Layout {
    let payloads: Vec<Rc<Layout>> =
        cases.iter().take(payload_cases).filter_map(|case| case.payload.clone()).collect();
    let empty_cases = (cases.len() - payloads.len()) as u64;
    let mut whole = Layout::plain(0, 1);
    for payload in &payloads {
        whole.absorb(payload);
        whole.size = whole.size.max(payload.size);
        whole.retains = whole.retains.max(payload.retains);
    }
    whole.retains_vary |= whole.retains > 0 && cases.len() > 1;
    let mut shape = EnumShape {
        cases,
        payload_cases: payloads.len(),
        payload_size: whole.size,
        tag_known: whole.unknown.is_none(),
        ..EnumShape::default()
    };
    match payloads.as_slice() {
        [] => no_payload(&mut whole, &mut shape, empty_cases),
        [payload] => single_payload(&mut whole, &mut shape, payload, empty_cases),
        _ => multi_payload(&mut whole, &mut shape, &payloads, empty_cases, packing),
    }
    whole.size = whole.size.saturating_add(shape.tag_bytes);
    Layout { shape: Shape::Enum(shape), ..whole }
}

fn no_payload(whole: &mut Layout, shape: &mut EnumShape, cases: u64) {
    let bits = bits_for(cases);
    shape.tag_bytes = bytes_for(bits);
    whole.alignment = shape.tag_bytes.max(1);
    whole.spare_bits = SpareBits::above(bits.into(), shape.tag_bytes);
    if cases > 1 {
        whole.extra_inhabitants = unused_patterns(shape.tag_bytes as u32 * 8, cases);
    }
}

fn single_payload(whole: &mut Layout, shape: &mut EnumShape, payload: &Layout, empty_cases: u64) {
    whole.padding = payload.padding;
    if empty_cases == 0 {
        whole.spare_bits = payload.spare_bits.clone();
        whole.extra_inhabitants = payload.extra_inhabitants;
        return;
    }
    shape.inhabitants_used = empty_cases.min(payload.extra_inhabitants.into());
    whole.extra_inhabitants = payload.extra_inhabitants - shape.inhabitants_used as u32;
    let left_over = empty_cases - shape.inhabitants_used;
    if left_over > 0 && payload.hidden_inhabitants.is_some() {
        whole.unknown = whole.unknown.take().or_else(|| payload.hidden_inhabitants.clone());
        shape.tag_known = false;
    }
    // A payload of unknown layout may have inhabitants enough, so the lower bound has no tag.
    if left_over > 0 && whole.unknown.is_none() {
        shape.numbering_bits = payload.size.saturating_mul(8);
        let bits = bits_for(1 + tags_for(left_over, shape.numbering_bits));
        shape.tag_bytes = bytes_for(bits);
        whole.spare_bits.append(payload.size, &SpareBits::above(bits.into(), shape.tag_bytes));
    }
}

fn multi_payload(
    whole: &mut Layout,
    shape: &mut EnumShape,
    payloads: &[Rc<Layout>],
    empty_cases: u64,
    packing: Packing,
) {
    whole.hidden_inhabitants = None;
    let at_run_time = matches!(packing, Packing::TagBytes);
    let mut common = match packing {
        Packing::SpareBits { recorded } if whole.loadable => {
            let computed = common_spare_bits(payloads, whole.size);
            recorded.filter(|_| computed.is_partial()).unwrap_or(computed)
        }
        _ => SpareBits::default(),
    };
    shape.tag_known &= !common.is_partial();
    if whole.unknown.is_some() {
        shape.tag_bytes = at_run_time.into();
        return;
    }
    let spare = common.count();
    shape.numbering_bits = whole.size.saturating_mul(8).saturating_sub(spare.into());
    let tags = payloads.len() as u64 + tags_for(empty_cases, shape.numbering_bits);
    let bits = bits_for(tags);
    let extra_bits = bits.saturating_sub(spare);
    shape.tag_bits = common.take_highest(bits);
    shape.tag_bytes = bytes_for(extra_bits);
    common.append(whole.size, &SpareBits::above(extra_bits.into(), shape.tag_bytes));
    whole.spare_bits = common;
    whole.extra_inhabitants = unused_patterns(spare + shape.tag_bytes as u32 * 8, tags);
}

fn common_spare_bits(payloads: &[Rc<Layout>], size: u64) -> SpareBits {
    let largest = payloads.iter().find(|payload| payload.size == size);
    let mut common = largest.map(|payload| payload.spare_bits.clone()).unwrap_or_default();
    for payload in payloads {
        common.intersect(&payload.spare_bits, payload.size);
    }
    common
}

/// How many tags `cases` empty cases need, when the payload's bits number them within each tag.
fn tags_for(cases: u64, payload_bits: u64) -> u64 {
    cases.div_ceil(1 << payload_bits.min(32))
}

fn bits_for(values: u64) -> u32 {
    values.next_power_of_two().ilog2()
}

fn bytes_for(bits: u32) -> u64 {
    match bits {
        0 => 0,
        1..=8 => 1,
        9..=16 => 2,
        _ => 4,
    }
}

fn unused_patterns(bits: u32, used: u64) -> u32 {
    match bits {
        32.. => MAX_EXTRA_INHABITANTS,
        _ => (1u64 << bits).saturating_sub(used).min(MAX_EXTRA_INHABITANTS.into()) as u32,
    }
}

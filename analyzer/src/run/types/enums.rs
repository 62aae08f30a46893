//! How the runtime lays out enums and finds their cases (`docs/ABI/TypeLayout.rst`).
//!
//! It never uses spare bits. An empty case takes an extra inhabitant of a single payload, or else a tag after the
//! payload together with up to four of the payload's bytes.

use super::Layout;
use super::witnesses::{Family, Operation, Witness};
use crate::run::{Machine, Outcome};
use crate::swift::sizes::{INLINE_BUFFER, MAX_EXTRA_INHABITANTS};

/// Who knows a payload's extra inhabitants.
#[derive(Clone, Copy)]
pub(in crate::run) enum Inhabitants {
    Of(Family),
    /// A function that the compiler wrote.
    Compiled(u64),
}

/// The tag after a payload.
#[derive(Clone, Copy)]
struct Tag {
    payload_size: u64,
    /// How many values it has.
    count: u64,
}

impl Tag {
    fn new(payload_size: u64, payload_cases: u64, empty_cases: u64) -> Self {
        let tag = Self { payload_size, count: 0 };
        Self { count: payload_cases + empty_cases.div_ceil(tag.cases_per_value()), ..tag }
    }

    fn cases_per_value(self) -> u64 {
        1 << (8 * self.payload_size.min(4))
    }

    fn size(self) -> u64 {
        match self.count {
            ..2 => 0,
            2..256 => 1,
            256..65_536 => 2,
            _ => 4,
        }
    }

    /// How many values its bytes could have.
    fn capacity(self) -> u64 {
        1 << (8 * self.size())
    }

    fn read(self, m: &Machine, value: u64) -> Outcome<u64> {
        read_number(m, value + self.payload_size, self.size())
    }

    fn write(self, m: &mut Machine, value: u64, tag: u64) -> Outcome {
        Ok(m.cpu.memory.write(value + self.payload_size, &tag.to_le_bytes()[..self.size() as usize])?)
    }

    /// Which of the empty cases is there, whose tags start at `first`.
    fn empty_case(self, m: &Machine, value: u64, first: u64) -> Outcome<u64> {
        let low = read_number(m, value, self.payload_size.min(4))?;
        Ok((self.read(m, value)? - first) * self.cases_per_value() + low)
    }

    fn store_empty_case(self, m: &mut Machine, value: u64, first: u64, case: u64) -> Outcome {
        m.cpu.memory.fill(value, self.payload_size, 0)?;
        m.cpu.memory.write(value, &case.to_le_bytes()[..self.payload_size.min(4) as usize])?;
        self.write(m, value, first + case / self.cases_per_value())
    }
}

fn read_number(m: &Machine, address: u64, size: u64) -> Outcome<u64> {
    let mut bytes = [0; 8];
    m.cpu.memory.read(address, &mut bytes[..size as usize])?;
    Ok(u64::from_le_bytes(bytes))
}

fn single_payload_tag(payload: Layout, empty_cases: u32) -> Tag {
    Tag::new(payload.size, 1, empty_cases.saturating_sub(payload.extra_inhabitants).into())
}

/// The layout of an enum with one payload.
pub(in crate::run) fn single_payload_layout(payload: Layout, empty_cases: u32) -> Layout {
    let size = payload.size + single_payload_tag(payload, empty_cases).size();
    Layout { size, extra_inhabitants: payload.extra_inhabitants.saturating_sub(empty_cases), ..payload }
}

/// 0 for the payload, and the empty cases from 1.
pub(in crate::run) fn single_payload_case(
    m: &mut Machine,
    value: u64,
    empty_cases: u32,
    ty: u64,
    inhabitants: Inhabitants,
) -> Outcome<u32> {
    let payload = m.layout(ty)?;
    let (tag, count) = (single_payload_tag(payload, empty_cases), payload.extra_inhabitants);
    if tag.read(m, value)? > 0 {
        return Ok((tag.empty_case(m, value, 1)? + u64::from(count) + 1) as u32);
    }
    if count == 0 || empty_cases == 0 {
        return Ok(0);
    }
    Ok(match inhabitants {
        Inhabitants::Compiled(function) => m.call(function, &[value, count.into(), ty])?[0],
        Inhabitants::Of(Family::Tuple) => {
            let [element, offset] = roomiest_element(m, ty)?;
            let witness = m.value_witness(element, Operation::GetEnumTagSinglePayload)?;
            m.call(witness, &[value.wrapping_add(offset), count.into(), element])?[0]
        }
        Inhabitants::Of(Family::MultiPayloadEnum) => {
            let tag = MultiPayload::of(m, ty)?.tag;
            Some(tag.capacity() - tag.read(m, value)?).filter(|case| *case <= count.into()).unwrap_or(0)
        }
        Inhabitants::Of(family) => {
            Some(m.word(pointer_in(family, value))?).filter(|it| *it < count.into()).map_or(0, |it| it + 1)
        }
    } as u32)
}

/// The inverse of [`single_payload_case`].
pub(in crate::run) fn store_single_payload_case(
    m: &mut Machine,
    value: u64,
    case: u32,
    empty_cases: u32,
    ty: u64,
    inhabitants: Inhabitants,
) -> Outcome {
    let payload = m.layout(ty)?;
    let (tag, count) = (single_payload_tag(payload, empty_cases), u64::from(payload.extra_inhabitants));
    let case = u64::from(case);
    if case > count {
        return tag.store_empty_case(m, value, 1, case - count - 1);
    }
    tag.write(m, value, 0)?;
    match inhabitants {
        _ if case == 0 => Ok(()),
        Inhabitants::Compiled(function) => m.call(function, &[value, case, count, ty]).map(drop),
        Inhabitants::Of(Family::Tuple) => {
            let [element, offset] = roomiest_element(m, ty)?;
            let witness = m.value_witness(element, Operation::StoreEnumTagSinglePayload)?;
            m.call(witness, &[value.wrapping_add(offset), case, count, element]).map(drop)
        }
        Inhabitants::Of(Family::MultiPayloadEnum) => {
            let tag = MultiPayload::of(m, ty)?.tag;
            tag.write(m, value, tag.capacity().wrapping_sub(case))
        }
        Inhabitants::Of(family) => m.set_word(pointer_in(family, value), case - 1),
    }
}

/// Where a value has the pointer whose lowest values are its extra inhabitants.
fn pointer_in(family: Family, value: u64) -> u64 {
    if family == Family::Existential { value + INLINE_BUFFER } else { value }
}

/// The first element with the most extra inhabitants, and its offset.
fn roomiest_element(m: &Machine, tuple: u64) -> Outcome<[u64; 2]> {
    let most = m.layout(tuple)?.extra_inhabitants;
    let is_roomiest =
        |[element, _]: &[u64; 2]| m.layout(*element).is_ok_and(|it| it.extra_inhabitants == most);
    Ok(m.tuple_elements(tuple)?.into_iter().find(is_roomiest).unwrap_or_default())
}

/// An enum with several payloads.
pub(in crate::run) struct MultiPayload {
    tag: Tag,
    payload_cases: u64,
}

impl MultiPayload {
    /// From `TargetEnumDescriptor`: the cases with and without a payload, and where the metadata has its size.
    fn counts(m: &Machine, ty: u64) -> Outcome<[u64; 3]> {
        let descriptor = m.pointer(ty + 8)?;
        let first = m.half(descriptor + 20)?;
        Ok([first & 0xff_ffff, m.half(descriptor + 24)?, ty + 8 * (first >> 24)])
    }

    pub fn of(m: &Machine, ty: u64) -> Outcome<Self> {
        let [payload_cases, empty_cases, payload_size] = Self::counts(m, ty)?;
        Ok(Self { tag: Tag::new(m.half(payload_size)?, payload_cases, empty_cases), payload_cases })
    }

    /// `swift_initEnumMetadataMultiPayload`
    pub fn initialize(m: &mut Machine, ty: u64, payloads: &[Layout]) -> Outcome {
        let mut whole = Layout::default();
        payloads.iter().for_each(|payload| whole.absorb(*payload));
        let largest = payloads.iter().map(|payload| payload.size).max().unwrap_or(0);
        m.set_word(Self::counts(m, ty)?[2], largest)?;
        let tag = Self::of(m, ty)?.tag;
        whole.size = largest + tag.size();
        whole.extra_inhabitants =
            tag.capacity().saturating_sub(tag.count).min(MAX_EXTRA_INHABITANTS.into()) as u32;
        let table = m.set_layout(ty, whole)?;
        for operation in [Operation::GetEnumTagSinglePayload, Operation::StoreEnumTagSinglePayload] {
            let witness = m.program.host.address_of_witness(Witness(Family::MultiPayloadEnum, operation));
            m.set_word(table + 8 * operation as u64, witness)?;
        }
        Ok(())
    }

    /// Those with a payload come first.
    pub fn case(&self, m: &Machine, value: u64) -> Outcome<u64> {
        match self.tag.read(m, value)? {
            tag if tag < self.payload_cases => Ok(tag),
            _ => Ok(self.payload_cases + self.tag.empty_case(m, value, self.payload_cases)?),
        }
    }

    pub fn store_case(&self, m: &mut Machine, value: u64, case: u64) -> Outcome {
        match case.checked_sub(self.payload_cases) {
            None => self.tag.write(m, value, case),
            Some(empty) => self.tag.store_empty_case(m, value, self.payload_cases, empty),
        }
    }
}
